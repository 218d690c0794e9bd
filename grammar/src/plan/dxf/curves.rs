//! Cuts arcs, ellipses and splines into straight edges. Angles go through `libm`, so that a drawing gives the same
//! bits on every platform.

use std::f64::consts::TAU;

use cadkit_core::geom_ops::{MAX_NURBS_DEGREE, nurbs_eval};
use cadkit_core::{Point3, Vertex};
use glam::{DVec2, DVec3};

use super::point_of;
use crate::plan::MAX_CORNERS;

/// The fewest and the most edges of a whole circle.
const CIRCLE_EDGES: [f64; 2] = [12.0, 720.0];

/// How often a piece of a spline may be halved.
const MAX_HALVINGS: u32 = 6;

pub enum Spline {
    /// A NURBS curve, which has a weight for each control point.
    Controlled { degree: usize, knots: Vec<f64>, controls: Vec<Point3>, weights: Vec<f64> },
    /// The cubic spline through some points, with its tangent at each.
    Fitted { points: Vec<DVec3>, tangents: Vec<DVec3> },
}

impl Spline {
    /// Gives `None` if the parts do not belong together.
    pub fn controlled(
        degree: u32,
        knots: Vec<f64>,
        controls: Vec<Point3>,
        mut weights: Vec<f64>,
    ) -> Option<Spline> {
        let degree = degree as usize;
        if weights.len() != controls.len() {
            weights = vec![1.0; controls.len()];
        }
        let is_sound = (1..=MAX_NURBS_DEGREE).contains(&degree)
            && degree < controls.len()
            && knots.len() == controls.len() + degree + 1
            && knots.is_sorted();
        is_sound.then_some(Spline::Controlled { degree, knots, controls, weights })
    }

    /// Its parameter is the length of its chords, as in CAD programs. An end whose direction is zero is not bent.
    pub fn fitted(through: &[Point3], directions: [DVec3; 2], is_closed: bool) -> Spline {
        let mut points: Vec<_> =
            through.iter().chain(through.first().filter(|_| is_closed)).map(|&it| point_of(it)).collect();
        points.dedup();
        let chords: Vec<_> =
            points.windows(2).map(|ends| (ends[1] - ends[0]).normalize_and_length()).collect();
        let [start, end] = directions.map(DVec3::try_normalize);
        let last = chords.len();
        let mut tangents = vec![DVec3::ZERO; last + 1];
        // Each round of Gauss-Seidel at least halves the error.
        let rounds = if chords.is_empty() { 0 } else { 30 };
        for at in (0..rounds).flat_map(|_| 0..=last) {
            tangents[at] = match at {
                0 if !is_closed => start.unwrap_or((3.0 * chords[0].0 - tangents[1]) / 2.0),
                _ if at == last && !is_closed => {
                    end.unwrap_or((3.0 * chords[at - 1].0 - tangents[at - 1]) / 2.0)
                }
                _ => {
                    let (before, after) = ((at + last - 1) % last, at % last);
                    let ((incoming, back), (outgoing, ahead)) = (chords[before], chords[after]);
                    (ahead * (3.0 * incoming - tangents[before])
                        + back * (3.0 * outgoing - tangents[after + 1]))
                        / (2.0 * (back + ahead))
                }
            };
        }
        Spline::Fitted { points, tangents }
    }

    /// A measure of the work of cutting it.
    pub fn size(&self) -> usize {
        match self {
            Spline::Controlled { degree, controls, .. } => controls.len() * degree * degree,
            Spline::Fitted { points, .. } => points.len(),
        }
    }
}

pub fn direction(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

/// The angle from one direction counter-clockwise to another. From a direction to itself it is a whole turn.
pub fn sweep(from: f64, to: f64) -> f64 {
    let angle = (to - from).rem_euclid(TAU);
    // Some programs round 2π up.
    if angle < 1e-5 && (angle == 0.0 || (to - from).abs() > 1.0) { TAU } else { angle }
}

/// The points of a curve so far. It takes no more once it has too many for any plan.
pub struct Path {
    pub points: Vec<DVec3>,
    /// How far an edge may lie from the curve, in the entity's own units.
    tolerance: f64,
}

impl Path {
    pub fn new(tolerance: f64) -> Path {
        Path { points: Vec::new(), tolerance }
    }

    fn is_full(&self) -> bool {
        self.points.len() > MAX_CORNERS
    }

    /// An arc of the ellipse with those two half axes, with both its ends.
    pub fn add_arc(&mut self, centre: DVec3, [major, minor]: [DVec3; 2], from: f64, sweep: f64) {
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

    /// A vertex has the bulge of the edge that begins there: the tangent of a quarter of its arc's angle.
    pub fn add_polyline(&mut self, vertices: &[Vertex], is_closed: bool, normal: DVec3) {
        let ends = vertices.iter().chain(vertices.first().filter(|_| is_closed)).skip(1);
        self.points.extend(vertices.first().map(|it| point_of(it.position)));
        for (&Vertex { position, bulge, .. }, next) in vertices.iter().zip(ends) {
            let [from, to] = [position, next.position].map(point_of);
            if bulge.abs() > 1e-6 && from != to && !self.is_full() {
                let centre = from.midpoint(to) + normal.cross(to - from) * (1.0 / bulge - bulge) / 4.0;
                let first = self.points.len();
                self.add_arc(
                    centre,
                    [from - centre, normal.cross(from - centre)],
                    0.0,
                    4.0 * libm::atan(bulge),
                );
                // The vertices are more exact than the arc's ends.
                self.points.remove(first);
                self.points.pop();
            }
            self.points.push(to);
        }
    }

    pub fn add_spline(&mut self, spline: &Spline) {
        match *spline {
            Spline::Controlled { degree, ref knots, ref controls, ref weights } => {
                for span in (degree..controls.len()).filter(|&span| knots[span] < knots[span + 1]) {
                    let near = span - degree..span + 1;
                    let (controls, weights) = (&controls[near.clone()], &weights[near]);
                    self.add_piece(degree, &|share| {
                        let t = knots[span] + share * (knots[span + 1] - knots[span]);
                        let knots = &knots[span - degree..=span + degree + 1];
                        nurbs_eval(degree, knots, controls, weights, t).map_or(DVec3::NAN, point_of)
                    });
                }
            }
            Spline::Fitted { ref points, ref tangents } => {
                for (ends, tangents) in points.windows(2).zip(tangents.windows(2)) {
                    let (chord, length) = (ends[1] - ends[0]).normalize_and_length();
                    self.add_piece(3, &|t| {
                        let bend = (1.0 - t) * (tangents[0] - chord) - t * (tangents[1] - chord);
                        ends[0].lerp(ends[1], t) + length * t * (1.0 - t) * bend
                    });
                }
            }
        }
    }

    /// A piece of a spline, as its parameter runs from 0 to 1. It may bend to and fro as often as its degree allows.
    fn add_piece(&mut self, degree: usize, curve: &dyn Fn(f64) -> DVec3) {
        if self.points.is_empty() {
            self.points.push(curve(0.0));
        }
        for part in 0..degree {
            self.subdivide(curve, [part, part + 1].map(|it| it as f64 / degree as f64), MAX_HALVINGS);
        }
    }

    fn subdivide(&mut self, curve: &dyn Fn(f64) -> DVec3, [from, to]: [f64; 2], halvings: u32) {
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
