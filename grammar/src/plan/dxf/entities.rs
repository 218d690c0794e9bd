//! Turns one entity into figures, in metres.

use std::f64::consts::TAU;

use glam::{DAffine2, DVec2, DVec3};
use i_overlay::core::fill_rule::FillRule;

use super::curves::{Path, sweep};
use super::{Entity, Fields, hatches};
use crate::plan::assembly::{Nest, check_tangles, filled};
use crate::plan::sketch::Label;
use crate::plan::{Fault, Figure, MAX_COORDINATE, MAX_CORNERS, Point, Polygon};

/// How far an edge may lie from its curve, in metres.
const CURVE_TOLERANCE: f64 = 0.005;

/// What is no part of a building, and so is left out without a note.
const ANNOTATIONS: [&str; 19] = [
    "TEXT", "MTEXT", "ATTRIB", "ATTDEF", "DIMENSION", "ARC_DIMENSION", "LARGE_RADIAL_DIMENSION", "LEADER", "MULTILEADER",
    "MLEADER", "TOLERANCE", "ACAD_TABLE", "IMAGE", "PDFUNDERLAY", "OLE2FRAME", "WIPEOUT", "VIEWPORT", "XLINE", "RAY",
];

/// Flags of a `POLYLINE`, and of a vertex that only steers a spline.
const CLOSED: u32 = 1;
const SPATIAL: u32 = 8;
const MESH: u32 = 16 | 64;
const FRAME_VERTEX: u32 = 16;

/// From an entity's own plane to the plan, by DXF's arbitrary axis algorithm. A mirrored entity often faces down.
pub fn plane_of(fields: Fields) -> DAffine2 {
    let normal = normal_of(fields);
    let is_upright = normal.x.abs().max(normal.y.abs()) < 1.0 / 64.0;
    let x = if is_upright { DVec3::Y } else { DVec3::Z }.cross(normal).normalize();
    let elevation = fields.get(38).unwrap_or(fields.number(30));
    DAffine2::from_cols(x.truncate(), normal.cross(x).truncate(), normal.truncate() * elevation)
}

fn normal_of(fields: Fields) -> DVec3 {
    DVec3::new(fields.number(210), fields.number(220), fields.number(230)).normalize_or(DVec3::Z)
}

impl Entity {
    pub fn is_annotation(&self) -> bool {
        ANNOTATIONS.contains(&&*self.kind)
    }

    /// `placement` leads from its block to the plan.
    pub fn label(&self, placement: DAffine2, is_picked: bool) -> Option<Label> {
        let fields = self.fields();
        let alignment = match &*self.kind {
            _ if self.text.is_empty() => return None,
            "ATTRIB" if fields.has_flag(70, 1) => return None,
            "MTEXT" => None,
            kind => Some((fields.number(72), fields.number(if kind == "TEXT" { 73 } else { 74 }))),
        };
        let [start, anchor] = [fields.point(10), fields.point(if fields.get(11).is_some() { 11 } else { 10 })];
        let point = match alignment {
            None => start,
            Some((0.0, 0.0)) => plane_of(fields).transform_point2(start),
            Some((3.0 | 5.0, _)) => plane_of(fields).transform_point2(start.midpoint(anchor)),
            Some(_) => plane_of(fields).transform_point2(anchor),
        };
        let point = Some(placement.transform_point2(point)).filter(|it| is_in_range(*it))?.into();
        let height = fields.number(40) * placement.matrix2.y_axis.length();
        Some(Label { text: self.text.clone(), point, height, is_picked })
    }

    /// Gives `None` for an entity that is not read.
    pub fn figures(&self, placement: DAffine2) -> Result<Option<Vec<Figure>>, Fault> {
        let fields = self.fields();
        let own = fields.before(0);
        let is_planar = match &*self.kind {
            "POLYLINE" => !own.has_flag(70, SPATIAL),
            kind => matches!(kind, "LWPOLYLINE" | "CIRCLE" | "ARC" | "SOLID" | "TRACE" | "HATCH"),
        };
        let pen = Pen(if is_planar { placement * plane_of(own) } else { placement });
        let mut path = Path::new(pen.tolerance());
        let circle = [DVec2::X, DVec2::Y].map(|axis| axis * fields.number(40));
        match &*self.kind {
            "LINE" => path.points = vec![fields.point(10), fields.point(11)],
            "CIRCLE" => path.add_arc(fields.point(10), circle, 0.0, TAU),
            "ARC" => {
                let [from, to] = [50, 51].map(|code| fields.number(code).to_radians());
                path.add_arc(fields.point(10), circle, from, if from == to { 0.0 } else { sweep(from, to) });
            }
            "ELLIPSE" => {
                let major = fields.point(11).extend(fields.number(31));
                let axes = [major, normal_of(fields).cross(major) * fields.number(40)].map(DVec3::truncate);
                path.add_arc(fields.point(10), axes, fields.number(41), sweep(fields.number(41), fields.number(42)));
            }
            "SPLINE" => {
                let (weights, is_closed) = (fields.all(41).collect::<Vec<_>>(), fields.has_flag(70, CLOSED));
                if !path.add_spline(fields, fields.number(71) as usize, &weights, is_closed) {
                    return Ok(None);
                }
                return Ok(Some(vec![pen.line(&path.points, is_closed, 0.0)?]));
            }
            "LWPOLYLINE" => return pen.polyline(fields, &fields.runs(10).collect::<Vec<_>>(), [43, 43]).map(Some),
            "POLYLINE" if !own.has_flag(70, MESH) => {
                let vertices: Vec<_> = fields.runs(0).filter(|it| !it.has_flag(70, FRAME_VERTEX)).collect();
                return pen.polyline(own, &vertices, [40, 41]).map(Some);
            }
            "SOLID" | "TRACE" | "3DFACE" => {
                let order = if self.kind == "3DFACE" { [10, 11, 12, 13] } else { [10, 11, 13, 12] };
                let corners = order.into_iter().filter(|&code| fields.get(code).is_some());
                return pen.fill(&[corners.map(|code| fields.point(code)).collect()], 0).map(Some);
            }
            "HATCH" => {
                let rings = hatches::boundaries(fields, pen.tolerance());
                return rings.map(|rings| pen.fill(&rings, fields.number(75) as u8)).transpose();
            }
            "MLINE" => return pen.multiline(fields).map(Some),
            "POINT" => return Ok(Some(vec![Figure::Point(pen.place(&[fields.point(10)])?[0])])),
            _ => return Ok(None),
        }
        Ok(Some(vec![pen.line(&path.points, false, 0.0)?]))
    }
}

fn is_in_range(point: DVec2) -> bool {
    point.x.abs() <= MAX_COORDINATE && point.y.abs() <= MAX_COORDINATE
}

pub fn too_many_corners() -> Fault {
    let message = format!("has more than {MAX_CORNERS} corners on these layers");
    Fault::new("too-large", message, "pick fewer layers, or purge the drawing of its detail")
}

/// Draws from an entity's coordinates into the plan.
struct Pen(DAffine2);

impl Pen {
    fn tolerance(&self) -> f64 {
        CURVE_TOLERANCE / self.0.matrix2.x_axis.length().max(self.0.matrix2.y_axis.length())
    }

    fn place(&self, points: &[DVec2]) -> Result<Vec<Point>, Fault> {
        let placed: Vec<_> = points.iter().map(|&point| self.0.transform_point2(point)).collect();
        if !placed.iter().copied().all(is_in_range) {
            return Err(Fault::out_of_range());
        }
        Ok(placed.into_iter().map(Into::into).collect())
    }

    fn line(&self, points: &[DVec2], is_closed: bool, width: f64) -> Result<Figure, Fault> {
        let width = width.abs() * self.0.matrix2.determinant().abs().sqrt();
        if !(0.0..=MAX_COORDINATE).contains(&width) {
            return Err(Fault::out_of_range());
        }
        Ok(Figure::Line { points: self.place(points)?, is_closed, width })
    }

    /// `defaults` are the codes of the widths that hold for a vertex which has none. If the edges differ in width,
    /// each is a line of its own, and one that tapers has its mean width.
    fn polyline(&self, head: Fields, vertices: &[Fields], defaults: [u16; 2]) -> Result<Vec<Figure>, Fault> {
        let is_closed = head.has_flag(70, CLOSED);
        let defaults = defaults.map(|code| head.number(code));
        let width = |it: &Fields| it.get(40).unwrap_or(defaults[0]).midpoint(it.get(41).unwrap_or(defaults[1]));
        let line = |vertices: &[Fields], is_closed| {
            let mut path = Path::new(self.tolerance());
            path.add_polyline(vertices, is_closed);
            self.line(&path.points, is_closed, vertices.first().map_or(0.0, width))
        };
        let starts = &vertices[..vertices.len().saturating_sub(usize::from(!is_closed))];
        if starts.iter().all(|it| width(it) == width(&starts[0])) {
            return Ok(vec![line(vertices, is_closed)?]);
        }
        let mut edges = Vec::new();
        let mut corners = 0;
        for (&from, &to) in starts.iter().zip(vertices.iter().cycle().skip(1)) {
            let edge = line(&[from, to], false)?;
            corners += edge.corners();
            if corners > MAX_CORNERS {
                return Err(too_many_corners());
            }
            edges.push(edge);
        }
        Ok(edges)
    }

    /// A hatch's `style` is 0 if islands alternate, 1 if only the outermost area is filled, and 2 if all is.
    fn fill(&self, rings: &[Vec<DVec2>], style: u8) -> Result<Vec<Figure>, Fault> {
        if rings.iter().map(Vec::len).sum::<usize>() > MAX_CORNERS {
            return Err(too_many_corners());
        }
        let rings = rings.iter().map(|ring| self.place(ring)).collect::<Result<Vec<_>, _>>()?;
        check_tangles(rings.iter().map(Vec::as_slice))?;
        let mut polygons = filled(&rings, FillRule::EvenOdd);
        if style != 0 && polygons.len() > 1 {
            let nest = Nest::new(polygons.iter().map(|it| it.outline.clone()).collect())?;
            let mut depths = nest.outlines.iter().map(|it| it.depth);
            polygons.retain(|_| depths.next() == Some(0));
        }
        let area = |it: Polygon| Figure::Area(if style == 2 { Polygon { holes: Vec::new(), ..it } } else { it });
        Ok(polygons.into_iter().map(area).collect())
    }

    /// The wall between the outermost lines of an `MLINE`. A vertex has a mitre, and how far along that each line lies.
    fn multiline(&self, fields: Fields) -> Result<Vec<Figure>, Fault> {
        let sides = |vertex: Fields| {
            let offsets = || vertex.runs(74).map(|line| line.number(41));
            [f64::min, f64::max].map(|pick| vertex.point(11) + vertex.point(13) * offsets().reduce(pick).unwrap_or(0.0))
        };
        let mut joints: Vec<_> = fields.runs(11).map(sides).collect();
        joints.extend(joints.first().copied().filter(|_| fields.has_flag(71, 2)));
        let mut figures = Vec::new();
        for pair in joints.windows(2) {
            figures.extend(self.fill(&[vec![pair[0][0], pair[1][0], pair[1][1], pair[0][1]]], 0)?);
        }
        Ok(figures)
    }
}
