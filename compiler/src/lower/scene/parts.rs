//! On uneven ground, the parts that an outline has on each floor.

use crowdc_geometry::ring_contains;
use crowdc_grammar::expression::ExprId;
use crowdc_levels::Level;
use glam::{DVec2, DVec3};

use super::floor_plan::fixed_height;
use crate::lower::code::Code;
use crate::lower::code::constants::corners;
use crate::scene::{Part, Place, Point};

/// A part with fewer square metres of ground is only rounding.
const CRUMB: f64 = 1e-3;

/// The corners of an outline with their heights, or none if it has no height. `points` are those that are written, and one
/// with no height has the mean of the others.
pub fn heights_of(code: &mut Code, points: &[ExprId], height: Option<ExprId>) -> Vec<DVec3> {
    if let Some(height) = height.and_then(|id| fixed_height(code, id)) {
        return vec![DVec3::Z * height];
    }
    let given: Vec<_> = points.iter().filter_map(|&id| code.written_height(id)).collect();
    let mean = given.iter().sum::<f64>() / given.len() as f64;
    let spot = |&id: &ExprId| {
        Some(DVec2::from(code.fixed_point(id)?).extend(code.written_height(id).unwrap_or(mean)))
    };
    let spots: Vec<_> = points.iter().filter_map(spot).collect();
    match spots[..] {
        _ if given.is_empty() => Vec::new(),
        // A box slopes along its diagonal.
        [from, to] => {
            let along = (to - from).truncate();
            let share = |corner: DVec2| along.dot(corner - from.truncate()) / along.length_squared();
            let all = corners(from.truncate().into(), to.truncate().into()).into_iter().map(DVec2::from);
            all.map(|corner| corner.extend(from.lerp(to, share(corner)).z)).collect()
        }
        _ => spots,
    }
}

/// Gives a place with a region its floor, and its `parts` if it is not simply all of that floor within the region.
pub fn lay_region(place: &mut Place, level: &Level, heights: &[DVec3]) {
    let Some(region) = place.region.clone() else { return };
    let whole = vec![region];
    let shapes = level.parts_of(&whole, heights);
    if let [(floor, shape)] = &shapes[..]
        && *shape == whole
    {
        place.floor = *floor;
        return;
    }
    let mut parts = Vec::new();
    for (floor, shape) in shapes {
        let [own, all] = level.areas_of(floor, &shape);
        if all >= CRUMB {
            parts.push((own, Part { floor, ring: one_ring(shape), own_share: (own / all).min(1.0) }));
        }
    }
    let holds_position = |(own, part): &(f64, Part)| {
        let ring = Vec::from_iter(part.ring.iter().copied().map(DVec2::from));
        *own >= CRUMB && place.position.is_some_and(|position| ring_contains(&ring, position.into()))
    };
    parts.sort_by(|a, b| holds_position(b).cmp(&holds_position(a)).then(b.0.total_cmp(&a.0)));
    place.parts = parts.into_iter().map(|(_, part)| part).collect();
    place.floor = place.parts.first().map_or(place.floor, |part| part.floor);
}

/// Joins each hole to the outline by a slit of no width.
fn one_ring(mut rings: Vec<Vec<Point>>) -> Vec<Point> {
    let mut ring = rings.remove(0);
    let first = ring[0];
    for hole in rings {
        ring.push(first);
        ring.extend(hole.iter().chain(&hole[..1]));
    }
    ring
}
