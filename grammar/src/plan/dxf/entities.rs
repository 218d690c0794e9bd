//! Turns one shape into figures, in metres.

use std::f64::consts::TAU;

use cadkit_core::{EntityKind, Vertex};
use glam::{DAffine3, DVec3};
use i_overlay::core::fill_rule::FillRule;

use super::curves::{Path, sweep};
use super::hatches::Islands;
use super::{Shape, axes_of, point_of, vector_of};
use crate::plan::assembly::{Nest, check_tangles, filled};
use crate::plan::{Fault, Figure, MAX_COORDINATE, MAX_CORNERS, Point, Polygon};

/// How far an edge may lie from its curve, in metres.
const CURVE_TOLERANCE: f64 = 0.005;

impl Shape {
    /// A measure of the work of drawing it.
    pub fn size(&self) -> usize {
        match self {
            Shape::Plain(EntityKind::Polyline { vertices, .. }) => vertices.len(),
            Shape::Plain(_) => 2,
            Shape::Spline(spline) => spline.size(),
            Shape::Hatch(hatch) => hatch.size(),
            Shape::Wall(joints) => 4 * joints.len(),
        }
    }
}

pub fn too_many_corners() -> Fault {
    let message = format!("has more than {MAX_CORNERS} corners on these layers");
    Fault::new("too-large", message, "pick fewer layers, or purge the drawing of its detail")
}

/// Draws from a block's coordinates into the plan, as seen from above.
pub struct Pen {
    placement: DAffine3,
    /// How many corners it has drawn.
    pub corners: usize,
}

impl Pen {
    pub fn new(placement: DAffine3) -> Pen {
        Pen { placement, corners: 0 }
    }

    pub fn draw(&mut self, shape: &Shape) -> Result<Vec<Figure>, Fault> {
        match shape {
            Shape::Plain(kind) => self.draw_plain(kind),
            Shape::Spline(spline) => {
                let mut path = Path::new(self.tolerance());
                path.add_spline(spline);
                Ok(vec![self.line(&path.points, false, 0.0)?])
            }
            Shape::Hatch(hatch) => self.fill(&hatch.rings(self.tolerance()), hatch.islands),
            Shape::Wall(joints) => {
                let mut figures = Vec::new();
                for pair in joints.windows(2) {
                    let corners = vec![pair[0][0], pair[1][0], pair[1][1], pair[0][1]];
                    figures.extend(self.fill(&[corners], Islands::Alternate)?);
                }
                Ok(figures)
            }
        }
    }

    fn draw_plain(&mut self, kind: &EntityKind) -> Result<Vec<Figure>, Fault> {
        let mut path = Path::new(self.tolerance());
        let circle = |normal, radius: f64| [0, 1].map(|axis| axes_of(normal)[axis] * radius);
        match *kind {
            EntityKind::Line { start, end } => path.points.extend([start, end].map(point_of)),
            EntityKind::Circle { center, radius, normal } => {
                path.add_arc(point_of(center), circle(normal, radius), 0.0, TAU);
            }
            EntityKind::Arc { center, radius, start_angle: from, end_angle: to, normal } => {
                let angle = if from == to { 0.0 } else { sweep(from, to) };
                path.add_arc(point_of(center), circle(normal, radius), from, angle);
            }
            EntityKind::Ellipse { center, major_axis, ratio, start_param: from, end_param: to, normal } => {
                let major = vector_of(major_axis);
                path.add_arc(
                    point_of(center),
                    [major, vector_of(normal).cross(major) * ratio],
                    from,
                    sweep(from, to),
                );
            }
            EntityKind::Polyline { ref vertices, closed, normal } => {
                return self.polyline(vertices, closed, vector_of(normal));
            }
            EntityKind::Face { ref points, .. } => {
                return self.fill(&[points.iter().copied().map(point_of).collect()], Islands::Alternate);
            }
            EntityKind::Point { position } => {
                return Ok(vec![Figure::Point(self.place(&[point_of(position)])?[0])]);
            }
            // A DXF file has no other kind.
            _ => {}
        }
        Ok(vec![self.line(&path.points, false, 0.0)?])
    }

    fn tolerance(&self) -> f64 {
        CURVE_TOLERANCE / self.placement.matrix3.x_axis.length().max(self.placement.matrix3.y_axis.length())
    }

    pub fn place(&mut self, points: &[DVec3]) -> Result<Vec<Point>, Fault> {
        self.corners += points.len();
        if self.corners > MAX_CORNERS {
            return Err(too_many_corners());
        }
        let placed: Vec<Point> =
            points.iter().map(|&it| self.placement.transform_point3(it).truncate().into()).collect();
        if !placed.iter().flatten().all(|part| part.abs() <= MAX_COORDINATE) {
            return Err(Fault::out_of_range());
        }
        Ok(placed)
    }

    /// A length in the block, in metres.
    pub fn scaled(&self, length: f64) -> f64 {
        length.abs() * self.placement.matrix3.x_axis.cross(self.placement.matrix3.y_axis).length().sqrt()
    }

    fn line(&mut self, points: &[DVec3], is_closed: bool, width: f64) -> Result<Figure, Fault> {
        let width = self.scaled(width);
        if !(0.0..=MAX_COORDINATE).contains(&width) {
            return Err(Fault::out_of_range());
        }
        Ok(Figure::Line { points: self.place(points)?, is_closed, width })
    }

    /// If the edges differ in width, each is a line of its own, and one that tapers has its mean width.
    fn polyline(
        &mut self,
        vertices: &[Vertex],
        is_closed: bool,
        normal: DVec3,
    ) -> Result<Vec<Figure>, Fault> {
        let width = |it: &Vertex| it.start_width.midpoint(it.end_width);
        let mut line = |vertices: &[Vertex], is_closed| {
            let mut path = Path::new(self.tolerance());
            path.add_polyline(vertices, is_closed, normal);
            self.line(&path.points, is_closed, vertices.first().map_or(0.0, width))
        };
        let starts = &vertices[..vertices.len().saturating_sub(usize::from(!is_closed))];
        if starts.iter().all(|it| width(it) == width(&starts[0])) {
            return Ok(vec![line(vertices, is_closed)?]);
        }
        starts
            .iter()
            .zip(vertices.iter().cycle().skip(1))
            .map(|(&from, &to)| line(&[from, to], false))
            .collect()
    }

    fn fill(&mut self, rings: &[Vec<DVec3>], islands: Islands) -> Result<Vec<Figure>, Fault> {
        let rings = rings.iter().map(|ring| self.place(ring)).collect::<Result<Vec<_>, _>>()?;
        check_tangles(rings.iter().map(Vec::as_slice))?;
        let mut polygons = filled(&rings, FillRule::EvenOdd);
        if islands != Islands::Alternate && polygons.len() > 1 {
            let nest = Nest::new(polygons.iter().map(|it| it.outline.clone()).collect())?;
            let mut depths = nest.outlines.iter().map(|it| it.depth);
            polygons.retain(|_| depths.next() == Some(0));
        }
        let area = |it: Polygon| {
            Figure::Area(if islands == Islands::All { Polygon { holes: Vec::new(), ..it } } else { it })
        };
        Ok(polygons.into_iter().map(area).collect())
    }
}
