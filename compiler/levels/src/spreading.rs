//! An outline on one floor goes on across the seams that it covers. This finds what it covers of the other floors.

use std::collections::BTreeMap;

use crowdc_geometry::Bounds;
use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use rustc_hash::FxHashSet;

use crate::floors::{Level, Shape, difference};
use crate::joints::CRACK;
use crate::patch;
use crate::sheets::is_near;

/// A patch that an outline covers, less the parts that lie above or below ground that it has covered before.
struct Cover {
    patch: u32,
    shadows: Vec<Vec<DVec2>>,
}

impl Level {
    /// What a shape on one floor covers of each other floor.
    pub fn spread(&self, floor: u32, shape: &Shape) -> Vec<(u32, Shape)> {
        let outline = Vec::from_iter(shape[0].iter().copied().map(DVec2::from));
        let mut parts = BTreeMap::<u32, [Vec<Vec<DVec2>>; 2]>::new();
        for Cover { patch, shadows } in self.covers(floor, &outline) {
            for &other in self.floors_of[patch as usize].iter().filter(|&&it| it != floor) {
                let [ground, hidden] = parts.entry(other).or_default();
                let cracks = self.ground.borders[patch as usize].joints.iter().filter(|it| !it.is_tight);
                ground.extend(cracks.map(|it| patch::strip(it.edge, CRACK, CRACK)));
                ground.push(self.ground.patches[patch as usize].ring.clone());
                hidden.extend_from_slice(&shadows);
            }
        }
        let within = |(other, [ground, hidden]): (u32, [Vec<Vec<DVec2>>; 2])| {
            let shapes =
                difference(&ground, &hidden).overlay(shape, OverlayRule::Intersect, FillRule::EvenOdd);
            shapes.into_iter().map(move |part| (other, part))
        };
        parts.into_iter().flat_map(within).collect()
    }

    /// The floor's own patches under an outline, and those that can be reached from them without leaving it.
    fn covers(&self, floor: u32, outline: &[DVec2]) -> Vec<Cover> {
        let (ground, bounds) = (&self.ground, Bounds::of(outline));
        let ring_of = |patch: u32| &ground.patches[patch as usize].ring;
        let mut found = Vec::new();
        let range = bounds.size().length() / 2.0;
        ground.tree.search(bounds.centre(), range, |patch| {
            if self.floors_of[patch as usize].contains(&floor) && patch::meets(ring_of(patch), outline) {
                found.push(patch);
            }
            range
        });
        found.sort_unstable();
        let mut seen = FxHashSet::from_iter(found.iter().copied());
        let mut whole = seen.clone();
        let mut covers = Vec::new();
        while let Some(&patch) = found.get(covers.len()) {
            let stacked = ground.overlaps[patch as usize].iter().filter(|it| whole.contains(it));
            let shared = stacked.filter_map(|&other| patch::shared(ring_of(patch), ring_of(other)));
            let shadows: Vec<_> = shared.filter(|ring| patch::meets(ring, outline)).collect();
            if shadows.is_empty() {
                whole.insert(patch);
                let joints = ground.borders[patch as usize].joints.iter();
                let crossed = joints.filter(|it| is_near(outline, it.edge, 0.0) && seen.insert(it.other));
                found.extend(crossed.map(|it| it.other));
            }
            covers.push(Cover { patch, shadows });
        }
        covers
    }
}
