//! The boundaries of a `HATCH`.

use cadkit_core::{HatchEdge, Vec3, Vertex};
use glam::DVec3;

use super::curves::{Path, Spline, direction, sweep};
use super::{axes_of, point_of, vector_of};
use crate::plan::MAX_CORNERS;

/// Which islands are filled.
#[derive(Copy, Clone, PartialEq)]
pub enum Islands {
    Alternate,
    None,
    All,
}

pub struct Hatch {
    boundaries: Vec<Vec<Edge>>,
    normal: DVec3,
    pub islands: Islands,
}

enum Edge {
    Line([DVec3; 2]),
    Arc { centre: DVec3, axes: [DVec3; 2], from: f64, to: f64 },
    Spline(Spline),
    Polyline(Vec<Vertex>),
}

impl Edge {
    fn new(edge: HatchEdge, normal: Vec3) -> Option<Edge> {
        let [x, _, z] = axes_of(normal);
        // The angles of a clockwise arc are measured clockwise too.
        let arc = |centre, major: DVec3, ratio: f64, is_ccw: bool, [from, to]: [f64; 2]| {
            let minor = z.cross(major) * if is_ccw { ratio } else { -ratio };
            Edge::Arc { centre: point_of(centre), axes: [major, minor], from, to }
        };
        Some(match edge {
            HatchEdge::Line { start, end } => Edge::Line([start, end].map(point_of)),
            HatchEdge::Arc { center, radius, start_angle, end_angle, ccw } => {
                arc(center, x * radius, 1.0, ccw, [start_angle, end_angle])
            }
            // Unlike those of an `ELLIPSE`, these are angles and not parameters.
            HatchEdge::Ellipse { center, major_axis, ratio, start_param, end_param, ccw } => {
                let [from, to] =
                    [start_param, end_param].map(direction).map(|it| libm::atan2(it.y, it.x * ratio));
                let is_whole = sweep(start_param, end_param) > std::f64::consts::TAU - 1e-5;
                arc(center, vector_of(major_axis), ratio, ccw, [from, if is_whole { from } else { to }])
            }
            HatchEdge::Spline { degree, knots, control_points, weights } => {
                Edge::Spline(Spline::controlled(degree, knots, control_points, weights)?)
            }
            HatchEdge::Polyline { vertices, .. } => Edge::Polyline(vertices),
        })
    }
}

impl Hatch {
    /// Gives `None` if a spline among its edges is malformed.
    pub fn new(boundaries: impl Iterator<Item = Vec<HatchEdge>>, normal: Vec3, style: u8) -> Option<Hatch> {
        let boundary =
            |edges: Vec<HatchEdge>| edges.into_iter().map(|edge| Edge::new(edge, normal)).collect();
        let islands = match style {
            1 => Islands::None,
            2 => Islands::All,
            _ => Islands::Alternate,
        };
        Some(Hatch {
            boundaries: boundaries.map(boundary).collect::<Option<_>>()?,
            normal: vector_of(normal),
            islands,
        })
    }

    /// A measure of the work of cutting it.
    pub fn size(&self) -> usize {
        let size = |edge: &Edge| match edge {
            Edge::Spline(spline) => spline.size(),
            Edge::Polyline(vertices) => vertices.len() + 1,
            _ => 2,
        };
        self.boundaries.len() + self.boundaries.iter().flatten().map(size).sum::<usize>()
    }

    /// The rings of its outlines and islands. It stops once they have too many corners for any plan.
    pub fn rings(&self, tolerance: f64) -> Vec<Vec<DVec3>> {
        let mut rings = vec![Vec::new(); self.boundaries.len()];
        let mut corners = 0;
        for (ring, boundary) in rings.iter_mut().zip(&self.boundaries) {
            for (index, edge) in boundary.iter().enumerate() {
                if corners > MAX_CORNERS {
                    break;
                }
                let mut path = Path::new(tolerance);
                match *edge {
                    Edge::Line(ends) => path.points.extend(ends),
                    Edge::Arc { centre, axes, from, to } => path.add_arc(centre, axes, from, sweep(from, to)),
                    Edge::Spline(ref spline) => path.add_spline(spline),
                    Edge::Polyline(ref vertices) => path.add_polyline(vertices, true, self.normal),
                }
                corners += path.points.len();
                append(ring, path.points, index == 1);
            }
        }
        rings
    }
}

/// Some programs write an edge from its end to its start. The second edge also shows which way the first one runs.
fn append(ring: &mut Vec<DVec3>, mut edge: Vec<DVec3>, is_second: bool) {
    if let (&[first, .., last], &[start, .., end]) = (&ring[..], &edge[..]) {
        let gap = |point: DVec3| point.distance(start).min(point.distance(end));
        let is_backward = is_second && gap(first) < gap(last) - 1e-6 * first.distance(last);
        let tail = if is_backward { first } else { last };
        if is_backward {
            ring.reverse();
        }
        if tail.distance(end) < tail.distance(start) - 1e-6 * start.distance(end).max(tail.distance(end)) {
            edge.reverse();
        }
    }
    ring.append(&mut edge);
}
