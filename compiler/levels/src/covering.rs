//! The ground that a region or an obstacle covers, wherever the cuts between floors lie.
//!
//! It begins with the patches that are nearest to its heights, and goes on to all that can be reached within its outline.
//! Of ground over ground, it takes the nearer.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crowdc_geometry::{Bounds, edges};
use glam::{DVec2, DVec3};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::floors::{Level, Shape, difference};
use crate::joints::CRACK;
use crate::patch;
use crate::sheets::is_near;

/// Ground within so many metres of the written height is covered, even if it is joined to no other.
const AT_ITS_HEIGHT: f64 = 0.75;
/// A greater difference of height, in metres, parts two storeys.
const STOREY: f64 = 1.5;
/// The two sides of a ledge lie within so many metres of each other on the plan.
const LEDGE: f64 = 0.6;
/// An outline that ends within so many metres of the ground beyond a ledge only overhangs that.
const OVERHANG: f64 = 1.0;

type Ring = Vec<DVec2>;

/// A patch under an outline.
struct Candidate {
    /// The part of the outline that lies in it.
    piece: Ring,
    /// How far it is from the outline's height, where it comes nearest.
    gap: f64,
    /// It is large for a large piece with a small gap.
    weight: f64,
}

/// By covered patch, its parts that lie above or below nearer ground.
type Cover = BTreeMap<u32, Vec<Ring>>;

impl Level {
    /// What a shape covers of each floor, margins included. The floor with most of it comes first, and has the shape as it
    /// is unless some of its ground is to stay free. `heights` are the corners of the outline, if any has a height.
    pub fn parts_of(&self, shape: &Shape, heights: &[DVec3]) -> Vec<(u32, Shape)> {
        let outline = Vec::from_iter(shape[0].iter().copied().map(DVec2::from));
        let candidates = self.candidates(&outline, heights);
        let Some(home) = self.home_of(&candidates, !heights.is_empty()) else { return Vec::new() };
        let cover = self.cover(&outline, &candidates, home, !heights.is_empty());

        let mut free = Vec::new();
        let mut others = BTreeMap::<u32, [Vec<Ring>; 2]>::new();
        for &patch in candidates.keys() {
            for &floor in &self.floors_of[patch as usize] {
                match cover.get(&patch) {
                    None if floor == home => free.extend(self.rings_of(patch)),
                    None => {}
                    Some(shadows) if floor == home => free.extend_from_slice(shadows),
                    Some(shadows) => {
                        let [ground, hidden] = others.entry(floor).or_default();
                        ground.extend(self.rings_of(patch));
                        hidden.extend_from_slice(shadows);
                    }
                }
            }
        }
        let own = match free.is_empty() {
            true => vec![shape.clone()],
            false => shape.overlay(&difference(&free, &[]), OverlayRule::Difference, FillRule::EvenOdd),
        };
        let others = others.into_iter().map(|(floor, [ground, hidden])| {
            (floor, difference(&ground, &hidden).overlay(shape, OverlayRule::Intersect, FillRule::EvenOdd))
        });
        let all = std::iter::once((home, own)).chain(others);
        all.flat_map(|(floor, shapes)| shapes.into_iter().map(move |shape| (floor, shape))).collect()
    }

    /// The square metres of a floor's ground in a shape: without its margins, and with them.
    pub fn areas_of(&self, floor: u32, shape: &Shape) -> [f64; 2] {
        let outline = Vec::from_iter(shape[0].iter().copied().map(DVec2::from));
        let owned = self
            .ground
            .patches_by(Bounds::of(&outline))
            .into_iter()
            .filter(|&it| self.owners[it as usize] == floor);
        let owned = Vec::from_iter(owned.map(|it| self.ground.patches[it as usize].ring.clone()));
        [&difference(&owned, &[]), &self.floors[floor as usize].polygons].map(|ground| {
            let rings =
                ground.overlay(shape, OverlayRule::Intersect, FillRule::EvenOdd).into_iter().flatten();
            rings
                .map(|ring| patch::area_of(&Vec::from_iter(ring.into_iter().map(DVec2::from))))
                .sum::<f64>()
                .abs()
        })
    }

    /// A patch, and the cracks between it and its neighbours.
    fn rings_of(&self, patch: u32) -> impl Iterator<Item = Ring> {
        let cracks = self.ground.borders[patch as usize].joints.iter().filter(|it| !it.is_tight);
        let own = self.ground.patches[patch as usize].ring.clone();
        cracks.map(|it| patch::strip(it.edge, CRACK, CRACK)).chain([own])
    }

    fn candidates(&self, outline: &[DVec2], heights: &[DVec3]) -> BTreeMap<u32, Candidate> {
        let candidate = |index: u32| {
            let patch = &self.ground.patches[index as usize];
            let (piece, area) = patch::clip(outline, &patch.ring)?;
            let gap_at = |point: DVec2| patch.plane.height(point) - height_within(heights, point);
            let gaps = || piece.iter().copied().map(gap_at);
            let gap = 0f64.max(gaps().fold(f64::MAX, f64::min)).max(-gaps().fold(f64::MIN, f64::max));
            Some((index, Candidate { piece, gap, weight: area / (1.0 + gap * gap) }))
        };
        self.ground.patches_by(Bounds::of(outline)).into_iter().filter_map(candidate).collect()
    }

    /// The floor whose ground is nearest over most of the outline. With no height, a roof must be much nearer.
    fn home_of(&self, candidates: &BTreeMap<u32, Candidate>, has_heights: bool) -> Option<u32> {
        let mut scores = BTreeMap::<u32, f64>::new();
        for (&patch, candidate) in candidates {
            let floor = self.owners[patch as usize];
            let share = if has_heights || self.floors[floor as usize].is_main { 1.0 } else { 0.25 };
            *scores.entry(floor).or_default() += share * candidate.weight;
        }
        scores.into_iter().min_by(|a, b| b.1.total_cmp(&a.1)).map(|(floor, _)| floor)
    }

    fn cover(
        &self,
        outline: &[DVec2],
        candidates: &BTreeMap<u32, Candidate>,
        home: u32,
        has_heights: bool,
    ) -> Cover {
        let is_at_home = |patch: u32| self.owners[patch as usize] == home;
        let usual = usual_gap(candidates.iter().filter(|it| is_at_home(*it.0)).map(|it| it.1).collect());
        let is_first = |patch: u32, gap: f64| match has_heights {
            true => gap <= AT_ITS_HEIGHT + if is_at_home(patch) { usual } else { 0.0 },
            false => is_at_home(patch),
        };
        // The bits of a number that is not negative have its order.
        let entry = |patch: u32| Reverse((candidates[&patch].gap.to_bits(), patch));
        let mut seen: FxHashSet<_> =
            candidates.iter().filter(|it| is_first(*it.0, it.1.gap)).map(|it| *it.0).collect();
        let mut heap: BinaryHeap<_> = seen.iter().copied().map(entry).collect();
        let mut whole = FxHashMap::default();
        let mut cover = Cover::new();
        while let Some(Reverse((_, patch))) = heap.pop() {
            let candidate = &candidates[&patch];
            let is_by_a_side = || edges(outline).any(|side| is_near(&candidate.piece, side, OVERHANG));
            if has_heights
                && candidate.gap > STOREY
                && is_by_a_side()
                && self.is_beyond_a_ledge(patch, candidate, &whole)
            {
                continue;
            }
            let ring_of = |patch: u32| &self.ground.patches[patch as usize].ring;
            let stacked = self.ground.overlaps[patch as usize].iter().filter(|it| whole.contains_key(it));
            let shared = stacked.filter_map(|&other| patch::shared(ring_of(patch), ring_of(other)));
            let shadows: Vec<_> = shared.filter(|ring| patch::clip(outline, ring).is_some()).collect();
            if shadows.is_empty() {
                whole.insert(patch, candidate.gap);
                let joints = self.ground.borders[patch as usize].joints.iter();
                let crossed =
                    joints.filter(|it| candidates.contains_key(&it.other) && is_near(outline, it.edge, 0.0));
                heap.extend(crossed.filter(|it| seen.insert(it.other)).map(|it| entry(it.other)));
            }
            cover.insert(patch, shadows);
        }
        cover
    }

    /// Whether it lies a storey from some nearer ground beside it. `covered` has the gap of each patch.
    fn is_beyond_a_ledge(&self, patch: u32, candidate: &Candidate, covered: &FxHashMap<u32, f64>) -> bool {
        let own = &self.ground.patches[patch as usize];
        let around = Bounds::of(&candidate.piece).grown(LEDGE);
        self.ground.patches_by(around).into_iter().any(|index| {
            let other = &self.ground.patches[index as usize];
            let is_apart =
                |&point: &DVec2| (other.plane.height(point) - own.plane.height(point)).abs() > STOREY;
            covered.get(&index).is_some_and(|&gap| gap < candidate.gap)
                && candidate.piece.iter().all(is_apart)
                && edges(&candidate.piece).any(|edge| is_near(&other.ring, edge, LEDGE))
        })
    }
}

/// The median gap, by weight.
fn usual_gap(mut candidates: Vec<&Candidate>) -> f64 {
    candidates.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    let mut left = candidates.iter().map(|it| it.weight).sum::<f64>() / 2.0;
    let middle = candidates.into_iter().find(|it| {
        left -= it.weight;
        left <= 0.0
    });
    middle.map_or(0.0, |it| it.gap)
}

/// The height of an outline at a point within it: that of its sides, of which the nearest count most.
fn height_within(corners: &[DVec3], point: DVec2) -> f64 {
    if corners.iter().all(|corner| corner.z == corners[0].z) {
        return corners.first().map_or(0.0, |corner| corner.z);
    }
    let weighed = |(&from, &to): (&DVec3, &DVec3)| {
        let along = (to - from).truncate();
        let share = along.dot(point - from.truncate()) / along.length_squared().max(f64::MIN_POSITIVE);
        let nearest = from.lerp(to, share.clamp(0.0, 1.0));
        DVec2::new(nearest.z, 1.0) / (nearest.truncate().distance_squared(point) + 1e-6)
    };
    let sum: DVec2 = corners.iter().zip(corners.iter().cycle().skip(1)).map(weighed).sum();
    sum.x / sum.y
}
