//! Finds the patches that lie over one another.

use crowdc_geometry::edges;
use glam::DVec2;

use crate::ground::Ground;
use crate::patch::{self, Patch};

/// An overlap of fewer metres is only rounding.
const LEAST_DEPTH: f64 = 0.005;
/// Two outlines may stray across the wall between them, by so many metres.
const STRAY: f64 = 0.15;

/// For each patch, the kept ones above and below it.
pub fn overlaps(ground: &Ground) -> Vec<Vec<u32>> {
    let of_patch = |(at, patch): (u32, &Patch)| {
        let mut found = ground.patches_by(patch.bounds());
        found.retain(|&other| other != at && overlap(patch, &ground.patches[other as usize]));
        found.sort_unstable();
        found
    };
    (0..).zip(&ground.patches).map(of_patch).collect()
}

fn overlap(one: &Patch, other: &Patch) -> bool {
    let is_by_walls = |corner: &DVec2| {
        [one, other]
            .iter()
            .all(|it| it.walls.iter().any(|wall| wall.distance_squared(*corner) <= STRAY * STRAY))
    };
    // Either order of the two must give the same answer.
    let is_more_than_a_stray = |[a, b]: [&Patch; 2]| {
        patch::shared(&a.ring, &b.ring).is_some_and(|ring| {
            !ring.iter().chain([&(ring.iter().sum::<DVec2>() / ring.len() as f64)]).all(is_by_walls)
        })
    };
    reaches_into(&one.ring, &other.ring)
        && reaches_into(&other.ring, &one.ring)
        && [[one, other], [other, one]].into_iter().any(is_more_than_a_stray)
}

/// Whether no edge of one convex ring parts it from the other.
fn reaches_into(ring: &[DVec2], other: &[DVec2]) -> bool {
    edges(ring).all(|edge| {
        let normal = edge.left_normal();
        normal == DVec2::ZERO || other.iter().any(|&corner| normal.dot(corner - edge.from) > LEAST_DEPTH)
    })
}
