//! Reads the boundaries of a `HATCH`.

use glam::DVec2;

use super::Fields;
use super::curves::{Path, direction, sweep};
use crate::plan::MAX_CORNERS;

/// Flags of a boundary. One round a text only keeps the pattern off the letters.
const POLYLINE: u32 = 2;
const TEXT_BOX: u32 = 8;

/// The rings of its outlines and islands, or `None` if a spline among them is malformed.
pub fn boundaries(hatch: Fields, tolerance: f64) -> Option<Vec<Vec<DVec2>>> {
    let mut rings = Vec::new();
    let mut corners = 0;
    // The style follows the last boundary, and seed points come after that.
    for boundary in hatch.before(75).before(98).runs(92).filter(|it| !it.has_flag(92, TEXT_BOX)) {
        let mut path = Path::new(tolerance);
        if boundary.has_flag(92, POLYLINE) {
            path.add_polyline(&boundary.runs(10).collect::<Vec<_>>(), true);
        } else {
            for (index, edge) in boundary.runs(72).enumerate() {
                if path.points.len() <= MAX_CORNERS {
                    append(&mut path.points, edge_of(edge, tolerance)?, index == 1);
                }
            }
        }
        corners += path.points.len();
        rings.push(path.points);
        if corners > MAX_CORNERS {
            break;
        }
    }
    Some(rings)
}

fn edge_of(edge: Fields, tolerance: f64) -> Option<Vec<DVec2>> {
    let mut path = Path::new(tolerance);
    let angles = [50, 51].map(|code| edge.number(code).to_radians());
    // The angles of a clockwise arc are measured clockwise too.
    let turn = if edge.get(73) == Some(0.0) { -1.0 } else { 1.0 };
    let mut add_arc = |major: DVec2, ratio: f64, [from, to]: [f64; 2]| {
        path.add_arc(edge.point(10), [major, major.perp() * ratio * turn], from, sweep(from, to));
    };
    match edge.number(72) as u8 {
        1 => return Some(vec![edge.point(10), edge.point(11)]),
        2 => add_arc(DVec2::X * edge.number(40), 1.0, angles),
        3 => {
            let ratio = edge.number(40);
            let parameters = angles.map(direction).map(|it| libm::atan2(it.y, it.x * ratio));
            add_arc(edge.point(11), ratio, parameters);
        }
        _ => {
            let weights: Vec<_> = edge.all(42).collect();
            path.add_spline(edge, edge.number(94) as usize, &weights, false).then_some(())?;
        }
    }
    Some(path.points)
}

/// Some programs write an edge from its end to its start. The second edge also shows which way the first one runs.
fn append(ring: &mut Vec<DVec2>, mut edge: Vec<DVec2>, is_second: bool) {
    if let (&[first, .., last], &[start, .., end]) = (&ring[..], &edge[..]) {
        let gap = |point: DVec2| point.distance(start).min(point.distance(end));
        let is_backward = is_second && gap(first) < gap(last) - 1e-6 * first.distance(last);
        let tail = if is_backward { first } else { last };
        if is_backward {
            ring.reverse();
        }
        if tail.distance(end) < tail.distance(start) {
            edge.reverse();
        }
    }
    ring.append(&mut edge);
}
