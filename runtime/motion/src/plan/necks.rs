//! Adds a wall point opposite each corner that narrows a passage.
//!
//! Every neck then becomes an edge of the Delaunay mesh, so one mesh serves all radii:
//! a body can follow a chain of triangles exactly when each edge that it crosses is as long as it is wide.

use glam::DVec2;

use super::clearance::MAX_RADIUS;
use super::walls::Walls;
use crate::geometry::{Segment, edges};

/// A foot this near a wall's end, in metres, would only make a sliver: the end serves as well.
const NEAR_END: f64 = 1e-3;

/// `walls` must be those of `rings`.
pub fn mark_necks(rings: &[Vec<DVec2>], walls: &Walls) -> Vec<Vec<DVec2>> {
    let mut feet: Vec<Vec<DVec2>> = vec![Vec::new(); walls.segments.len()];
    for ring in rings {
        for (edge, &after) in edges(ring).zip(ring.iter().cycle().skip(2)) {
            if edge.side(after) >= 0.0 {
                continue;
            }
            let corner = edge.to;
            for (index, foot) in walls.near(corner, 2.0 * MAX_RADIUS) {
                let (wall, across) = (walls.segments[index], foot - corner);
                let faces_corner = wall.side(corner) > 0.0
                    && across.dot(edge.from - corner) <= NEAR_END * across.length()
                    && across.dot(after - corner) <= NEAR_END * across.length();
                if faces_corner && is_interior(wall, foot) && !feet[index].contains(&foot) {
                    let radius = across.length() / 2.0;
                    if !walls.any_near(corner + across / 2.0, radius - 1e-6) {
                        feet[index].push(foot);
                    }
                }
            }
        }
    }

    let mut feet = feet.into_iter();
    let mark_ring = |ring: &Vec<DVec2>| {
        let mut marked = Vec::new();
        for (wall, mut feet) in edges(ring).zip(&mut feet) {
            feet.sort_by(|a, b| a.distance_squared(wall.from).total_cmp(&b.distance_squared(wall.from)));
            feet.dedup_by(|a, b| a.distance(*b) < NEAR_END);
            marked.push(wall.from);
            marked.append(&mut feet);
        }
        marked
    };
    rings.iter().map(mark_ring).collect()
}

fn is_interior(wall: Segment, foot: DVec2) -> bool {
    foot.distance(wall.from) > NEAR_END && foot.distance(wall.to) > NEAR_END
}
