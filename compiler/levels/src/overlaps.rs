//! Finds the patches that lie over one another.

use crowdc_geometry::{BoxTree, edges};
use glam::DVec2;

use crate::patch::{self, Patch};

/// An overlap of fewer metres is only rounding.
const LEAST_DEPTH: f64 = 0.005;
/// Two outlines may stray across the wall between them, by so many metres.
const STRAY: f64 = 0.15;

/// For each patch, those above and below it.
pub fn overlaps(patches: &[Patch]) -> Vec<Vec<u32>> {
    let tree = BoxTree::new((0..).zip(patches.iter().map(Patch::bounds)));
    let of_patch = |(at, patch): (u32, &Patch)| {
        let bounds = patch.bounds();
        let range = bounds.size().length() / 2.0;
        let mut found = Vec::new();
        tree.search(bounds.centre(), range, |index| {
            found.extend((index != at && overlap(patch, &patches[index as usize])).then_some(index));
            range
        });
        found.sort_unstable();
        found
    };
    (0..).zip(patches).map(of_patch).collect()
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
