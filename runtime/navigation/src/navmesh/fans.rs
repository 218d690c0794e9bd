//! Breaks up fans of thin triangles.
//!
//! A long plain wall that faces many corners has only its two ends to join them to. Every walk along it would then
//! cross thousands of slivers. So such a wall gets vertices of its own.

use crowdc_geometry::edges;
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::triangle::Triangle;

/// A vertex with more triangles than this is the hub of a fan.
const MOST_AT_A_VERTEX: usize = 128;
/// Each piece of a wall is to have about so many of the fan's triangles, and at least so many metres.
const TRIANGLES_PER_PIECE: usize = 8;
const SHORTEST_PIECE: f64 = 8.0;

/// Returns the rings with the walls at each hub cut into pieces, or `None` if there is nothing to cut.
pub fn break_fans(rings: &[Vec<DVec2>], triangles: &[Triangle]) -> Option<Vec<Vec<DVec2>>> {
    let key = |point: DVec2| (point + 0.0).to_array().map(f64::to_bits);
    let mut degrees: FxHashMap<[u64; 2], usize> = FxHashMap::default();
    for &corner in triangles.iter().flat_map(|triangle| &triangle.corners) {
        *degrees.entry(key(corner)).or_default() += 1;
    }
    degrees.retain(|_, degree| *degree > MOST_AT_A_VERTEX);
    if degrees.is_empty() {
        return None;
    }
    let cut_ring = |ring: &Vec<DVec2>| {
        let mut cut = Vec::new();
        for wall in edges(ring) {
            let degree = [wall.from, wall.to].map(|end| degrees.get(&key(end)).copied().unwrap_or(0));
            let wanted = degree[0].max(degree[1]) / TRIANGLES_PER_PIECE;
            // A power of two stays the same when a place closes, so most triangles do.
            let pieces =
                1usize << wanted.min((wall.along().length() / SHORTEST_PIECE) as usize).max(1).ilog2();
            cut.push(wall.from);
            cut.extend((1..pieces).map(|piece| wall.at(piece as f64 / pieces as f64)));
        }
        cut
    };
    let cut: Vec<Vec<DVec2>> = rings.iter().map(cut_ring).collect();
    (cut != rings).then_some(cut)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::{Floor, Layout, Polygon};
    use crate::plan::Plan;

    #[test]
    fn a_corridor_of_a_thousand_recesses_has_no_long_triangles() {
        let mut outline = vec![DVec2::ZERO, DVec2::new(5000.0, 0.0)];
        for x in (0..1000).rev().map(|recess| 5.0 * f64::from(recess)) {
            outline.extend(
                [(3.0, 6.0), (3.0, 8.0), (2.0, 8.0), (2.0, 6.0)].map(|(on, y)| DVec2::new(x + on, y)),
            );
        }
        let floor = Floor { walkable: vec![Polygon { outline, holes: Vec::new() }], ..Floor::default() };
        let plan = Plan::new(&Layout { floors: vec![floor], ..Layout::default() }).unwrap();
        let sides = plan.terrain(0).navmesh.triangles.iter().flat_map(|triangle| edges(&triangle.corners));
        assert!(sides.map(|side| side.along().length()).fold(0.0, f64::max) < 100.0);
    }
}
