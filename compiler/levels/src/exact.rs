//! The patches of ground that is taken as it is: baked navmeshes, ramps, and the level floors that they join.

use crowdc_geometry::{Span, edges};
use glam::{DVec2, DVec3};
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use rustc_hash::FxHashSet;

use crate::ground::Flat;
use crate::mesh::Triangle;
use crate::patch::{self, Patch};

/// A level floor has no ground where a slope runs less than this far above or below it, in metres. It is as for stairs.
const HEADROOM: f64 = 2.1;
/// Slopes are cut into squares of at least this side, in metres, so that a seam can lie anywhere on them.
const SIDE: f64 = 2.0;
const MOST_SQUARES: f64 = 40_000.0;

pub fn patches(slopes: &[Triangle], flats: &[Flat]) -> Vec<Patch> {
    let mut seen = FxHashSet::default();
    let is_new = |triangle: &&Triangle| {
        let mut key = triangle.map(|corner| corner.to_array().map(f64::to_bits));
        key.sort_unstable();
        seen.insert(key)
    };
    let slopes: Vec<_> = slopes.iter().filter(is_new).filter_map(|&it| Patch::new(it)).collect();
    let mut side = SIDE;
    let squares = |side: f64| -> f64 {
        let each =
            slopes.iter().map(|it| it.area() / (side * side) + it.bounds().size().element_sum() / side);
        each.sum()
    };
    while squares(side) > MOST_SQUARES + 2.0 * slopes.len() as f64 {
        side *= 2.0;
    }
    let mut patches = Vec::new();
    for (index, flat) in flats.iter().enumerate() {
        let own = triangles_of(flat, &slopes).into_iter().filter_map(Patch::new);
        patches.extend(own.map(|patch| Patch { flat: Some(index), ..patch }));
    }
    for slope in &slopes {
        for square in patch::squares(&slope.ring, side, 0.0) {
            let Some(ring) = patch::shared(&slope.ring, &patch::square(square, side).corners()) else {
                continue;
            };
            let surface = patch::fan(&ring, &slope.plane).collect();
            patches.push(Patch { ring, surface, walls: Vec::new(), ..*slope });
        }
    }
    patches
}

/// The triangles of a level floor, less what the slopes take from it.
pub fn triangles_of(flat: &Flat, slopes: &[Patch]) -> Vec<Triangle> {
    let plain = |ring: &[DVec2]| Vec::from_iter(ring.iter().map(DVec2::to_array));
    let wound = |ring: &Vec<DVec2>, is_outline: bool| {
        let mut wound = plain(ring);
        if (patch::area_of(ring) > 0.0) != is_outline {
            wound.reverse();
        }
        wound
    };
    let rings = flat.polygons.iter().flat_map(|it| it.iter().zip(0..).map(|(ring, at)| wound(ring, at == 0)));
    let taken: Vec<_> = slopes.iter().map(|slope| plain(&low_part(slope, flat.height))).collect();
    let shapes = Vec::from_iter(rings).overlay(&taken, OverlayRule::Difference, FillRule::NonZero);
    let lifted =
        |ring: &Vec<[f64; 2]>| Vec::from_iter(ring.iter().map(|&[x, y]| DVec3::new(x, y, flat.height)));
    let cut = |shape: &Vec<_>| {
        patch::triangulate(&lifted(&shape[0]), &Vec::from_iter(shape[1..].iter().map(lifted)))
    };
    shapes.iter().flat_map(cut).filter_map(patch::facet).map(|facet| facet.corners).collect()
}

/// The part of a slope that leaves no headroom on a floor at that height, or has none under it.
fn low_part(slope: &Patch, height: f64) -> Vec<DVec2> {
    let mut part = Vec::new();
    for (edge, at) in edges(&slope.ring).zip(0..) {
        let [from, to] = [at, (at + 1) % 3].map(|at| slope.plane.corners[at].z - height);
        let span = Span::WHOLE.keep(HEADROOM - from, HEADROOM - to).keep(HEADROOM + from, HEADROOM + to);
        part.extend(
            (!span.is_empty()).then(|| [edge.at(span.start), edge.at(span.end)]).into_iter().flatten(),
        );
    }
    part
}
