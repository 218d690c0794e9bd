//! Finds the patches that lie over one another.

use crowdc_geometry::{BoxTree, edges};
use glam::DVec2;

use crate::patch::Patch;

/// An overlap of fewer metres is a stray of two outlines, with a wall between them.
const LEAST_DEPTH: f64 = 0.15;

/// For each patch, those above and below it.
pub fn overlaps(patches: &[Patch]) -> Vec<Vec<u32>> {
    let tree = BoxTree::new((0..).zip(patches.iter().map(Patch::bounds)));
    let of_patch = |(at, patch): (u32, &Patch)| {
        let bounds = patch.bounds();
        let range = bounds.size().length() / 2.0;
        let mut found = Vec::new();
        tree.search(bounds.centre(), range, |index| {
            let other = &patches[index as usize].ring;
            found.extend(
                (index != at && reaches_into(&patch.ring, other) && reaches_into(other, &patch.ring))
                    .then_some(index),
            );
            range
        });
        found.sort_unstable();
        found
    };
    (0..).zip(patches).map(of_patch).collect()
}

/// Whether no edge of one convex ring parts it from the other.
fn reaches_into(ring: &[DVec2], other: &[DVec2]) -> bool {
    edges(ring).all(|edge| {
        let normal = edge.left_normal();
        normal == DVec2::ZERO || other.iter().any(|&corner| normal.dot(corner - edge.from) > LEAST_DEPTH)
    })
}
