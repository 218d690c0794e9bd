//! Cuts arcs, ellipses and splines into straight edges.

use std::f64::consts::TAU;

use glam::DVec2;

use super::Fields;
use crate::plan::MAX_CORNERS;

/// The fewest and the most edges of a whole circle.
const CIRCLE_EDGES: [f64; 2] = [12.0, 720.0];

/// How often a piece of a spline may be halved.
const MAX_HALVINGS: u32 = 6;

const MAX_DEGREE: usize = 25;

/// The points of a curve so far. It takes no more once it has too many for any plan.
pub struct Path {
    pub points: Vec<DVec2>,
    /// How far an edge may lie from the curve, in the entity's own units.
    tolerance: f64,
}

pub fn direction(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

/// The angle from one direction counter-clockwise to another. From a direction to itself it is a whole turn.
pub fn sweep(from: f64, to: f64) -> f64 {
    let angle = (to - from).rem_euclid(TAU);
    if angle < 1e-9 { TAU } else { angle }
}

impl Path {
    pub fn new(tolerance: f64) -> Path {
        Path { points: Vec::new(), tolerance }
    }

    fn is_full(&self) -> bool {
        self.points.len() > MAX_CORNERS
    }

    /// An arc of the ellipse with those two half axes, with both its ends.
    pub fn add_arc(&mut self, centre: DVec2, [major, minor]: [DVec2; 2], from: f64, sweep: f64) {
        if self.is_full() {
            return;
        }
        let radius = major.length().max(minor.length());
        let [fewest, most] = CIRCLE_EDGES;
        let whole = (TAU * (radius / (8.0 * self.tolerance)).sqrt()).clamp(fewest, most);
        let edges = ((whole * sweep.abs() / TAU).ceil() as usize).max(1);
        for corner in 0..=edges {
            let DVec2 { x, y } = direction(from + sweep * corner as f64 / edges as f64);
            self.points.push(centre + major * x + minor * y);
        }
    }

    /// A polyline. Each vertex has its point, and the bulge of the edge that begins there: the tangent of a quarter of
    /// its arc's angle.
    pub fn add_polyline(&mut self, vertices: &[Fields], is_closed: bool) {
        let ends = vertices.iter().chain(vertices.first().filter(|_| is_closed)).skip(1);
        self.points.extend(vertices.first().map(|it| it.point(10)));
        for (vertex, next) in vertices.iter().zip(ends) {
            let (from, to, bulge) = (vertex.point(10), next.point(10), vertex.number(42));
            if bulge.abs() > 1e-6 && from != to {
                let centre = from.midpoint(to) + (to - from).perp() * (1.0 / bulge - bulge) / 4.0;
                self.points.pop();
                let first = self.points.len();
                self.add_arc(centre, [from - centre, (from - centre).perp()], 0.0, 4.0 * libm::atan(bulge));
                self.points.pop();
                if let Some(start) = self.points.get_mut(first) {
                    *start = from;
                }
            }
            self.points.push(to);
        }
    }

    /// A spline, by its control points or else by its fit points. Gives whether it is well formed.
    pub fn add_spline(&mut self, fields: Fields, degree: usize, weights: &[f64], is_closed: bool) -> bool {
        let controls = fields.points(10);
        if controls.is_empty() {
            let tangents = [12, 13].map(|code| fields.point(code).try_normalize());
            self.add_fitted(fields.points(11), tangents, is_closed);
            return true;
        }
        let knots: Vec<_> = fields.all(40).collect();
        if !(1..=MAX_DEGREE).contains(&degree) || knots.len() != controls.len() + degree + 1 || !knots.is_sorted() {
            return false;
        }
        let weight = |at: usize| if weights.len() == controls.len() { weights[at] } else { 1.0 };
        for span in (degree..controls.len()).filter(|&span| knots[span] < knots[span + 1]) {
            // De Boor's algorithm, in homogeneous coordinates.
            self.add_piece(degree, &|share| {
                let t = knots[span] + share * (knots[span + 1] - knots[span]);
                let mut points: Vec<_> = (span - degree..=span).map(|at| controls[at].extend(1.0) * weight(at)).collect();
                for round in 1..=degree {
                    for at in (round..=degree).rev() {
                        let [from, to] = [knots[at + span - degree], knots[at + span + 1 - round]];
                        points[at] = points[at - 1].lerp(points[at], (t - from) / (to - from));
                    }
                }
                points[degree].truncate() / points[degree].z
            });
        }
        true
    }

    /// The cubic spline through some points, by the lengths of its chords, as CAD programs draw it.
    fn add_fitted(&mut self, mut points: Vec<DVec2>, given: [Option<DVec2>; 2], is_closed: bool) {
        points.extend(points.first().copied().filter(|_| is_closed));
        points.dedup();
        let chords: Vec<_> = points.windows(2).map(|ends| (ends[1] - ends[0]).normalize_and_length()).collect();
        let last = chords.len();
        if last == 0 {
            return self.points.append(&mut points);
        }
        // Each round of Gauss-Seidel at least halves the error of the tangents.
        let mut tangents = vec![DVec2::ZERO; last + 1];
        for at in (0..30).flat_map(|_| 0..=last) {
            tangents[at] = match at {
                0 if !is_closed => given[0].unwrap_or((3.0 * chords[0].0 - tangents[1]) / 2.0),
                _ if at == last && !is_closed => given[1].unwrap_or((3.0 * chords[at - 1].0 - tangents[at - 1]) / 2.0),
                _ => {
                    let (before, after) = ((at + last - 1) % last, at % last);
                    let ((incoming, back), (outgoing, ahead)) = (chords[before], chords[after]);
                    (ahead * (3.0 * incoming - tangents[before]) + back * (3.0 * outgoing - tangents[after + 1]))
                        / (2.0 * (back + ahead))
                }
            };
        }
        for (at, &(chord, length)) in chords.iter().enumerate() {
            self.add_piece(3, &|t| {
                let bend = (1.0 - t) * (tangents[at] - chord) - t * (tangents[at + 1] - chord);
                points[at].lerp(points[at + 1], t) + length * t * (1.0 - t) * bend
            });
        }
    }

    /// A piece of a spline, as its parameter runs from 0 to 1. It may bend to and fro as often as its degree allows.
    fn add_piece(&mut self, degree: usize, curve: &dyn Fn(f64) -> DVec2) {
        if self.points.is_empty() {
            self.points.push(curve(0.0));
        }
        for part in 0..degree {
            self.subdivide(curve, [part, part + 1].map(|it| it as f64 / degree as f64), MAX_HALVINGS);
        }
    }

    fn subdivide(&mut self, curve: &dyn Fn(f64) -> DVec2, [from, to]: [f64; 2], halvings: u32) {
        if self.is_full() {
            return;
        }
        let half = from.midpoint(to);
        let [start, middle, end] = [from, half, to].map(curve);
        if halvings > 0 && middle.distance(start.midpoint(end)) > self.tolerance {
            self.subdivide(curve, [from, half], halvings - 1);
            self.subdivide(curve, [half, to], halvings - 1);
        } else {
            self.points.push(end);
        }
    }
}
