//! What a scene has picked from a plan, before its lines and areas are put together.

use glam::DVec2;

use super::{Fault, MAX_COORDINATE, Point, Polygon, Projection};
use crate::{Diagnostic, Span, crossing};

/// Ends that lie this near, in metres, are taken to meet.
pub(super) const TOLERANCE: f64 = 0.01;

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Purpose {
    Ground,
    Obstacles,
    Places,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    /// What is filled: a polygon of WKT or GeoJSON, a hatch, a solid.
    Area(Polygon),
    /// A closed line does not repeat its first point. Only a DXF polyline has a width.
    Line {
        points: Vec<Point>,
        is_closed: bool,
        width: f64,
    },
    Point(Point),
}

impl Figure {
    pub(super) fn paths(&self) -> impl Iterator<Item = &[Point]> {
        let (first, holes): (&[Point], &[Vec<Point>]) = match self {
            Figure::Area(polygon) => (&polygon.outline, &polygon.holes),
            Figure::Line { points, .. } => (points, &[]),
            Figure::Point(point) => (std::slice::from_ref(point), &[]),
        };
        std::iter::once(first).chain(holes.iter().map(Vec::as_slice))
    }

    pub fn corners(&self) -> usize {
        self.paths().map(<[_]>::len).sum()
    }

    pub(super) fn points_mut(&mut self) -> impl Iterator<Item = &mut Point> {
        let (first, holes): (&mut [Point], &mut [Vec<Point>]) = match self {
            Figure::Area(polygon) => (&mut polygon.outline, &mut polygon.holes),
            Figure::Line { points, .. } => (points, &mut []),
            Figure::Point(point) => (std::slice::from_mut(point), &mut []),
        };
        first.iter_mut().chain(holes.iter_mut().flatten())
    }

    /// Drops a line's repeated points, and closes it if its ends meet.
    fn tidy(&mut self) {
        let Figure::Line { points, is_closed, .. } = self else { return };
        points.dedup();
        if let [first, _, _, .., last] = points[..]
            && DVec2::from(first).distance(last.into()) <= TOLERANCE
        {
            points.pop();
            *is_closed = true;
        }
        *is_closed &= points.len() > 2;
    }
}

#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub figure: Figure,
    /// Its feature's `name`.
    pub name: Option<String>,
    /// Where it stands, if its file is one that messages quote.
    pub span: Option<Span>,
}

/// The first line of a text in a drawing.
#[derive(Clone, Debug)]
pub(super) struct Label {
    pub text: String,
    pub point: Point,
    pub height: f64,
    /// Whether it lies on one of the layers that were picked.
    pub is_picked: bool,
    /// The number of its layer, and how many words that layer's name shares with a picked one's.
    pub layer: usize,
    pub kinship: usize,
}

/// Its figures are in metres, once it has been projected if it needs to be.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub(super) pieces: Vec<Piece>,
    pub(super) labels: Vec<Label>,
    /// The kinds of a drawing's entities that may enclose something, but are not read.
    pub(super) unread: Vec<String>,
    /// The layers on which the blocks of the picked layers draw, if they draw nothing on those.
    pub(super) other_layers: Vec<String>,
    /// A drawing's layers that have figures, as a message lists them.
    pub(super) used_layers: String,
    /// How many of the file's units make a metre.
    pub(super) per_metre: f64,
    pub(super) is_in_degrees: bool,
    pub(super) projection: Option<Projection>,
    /// Whether it is a drawing's, whose hatches often repeat its outlines.
    pub(super) is_drawing: bool,
    /// The unit that the drawing gave itself, such as "millimetres", if that was used.
    pub own_unit: Option<(&'static str, f64)>,
    /// The least and the greatest height, in metres, if the file has any.
    pub heights: Option<[f64; 2]>,
}

impl Sketch {
    fn points(&self) -> impl Iterator<Item = Point> {
        self.pieces.iter().flat_map(|piece| piece.figure.paths().flatten().copied())
    }

    /// The projection about its south-west corner, if it is in degrees.
    pub fn own_projection(&self) -> Option<Projection> {
        let corner = self.points().map(DVec2::from).reduce(DVec2::min).filter(|_| self.is_in_degrees)?;
        Some(Projection::about(corner.into()))
    }

    /// Turns its degrees into metres, if it has any, and checks its coordinates.
    pub fn settle(&mut self, projection: Option<Projection>) -> Result<(), Fault> {
        self.projection = projection.filter(|_| self.is_in_degrees);
        for piece in &mut self.pieces {
            for point in piece.figure.points_mut() {
                if let Some(projection) = self.projection {
                    *point = projection.to_metres(*point)?;
                }
                if !point.iter().all(|part| part.abs() <= MAX_COORDINATE) {
                    return Err(Fault::out_of_range());
                }
            }
            piece.figure.tidy();
        }
        if self.pieces.iter().all(|piece| piece.span.is_some()) {
            return Ok(());
        }
        super::assembly::check_tangles(self.pieces.iter().flat_map(|piece| piece.figure.paths()))
    }

    /// An error for each outline that crosses itself. Lines are no outlines if they get a thickness.
    pub fn crossings(&self, has_thickness: bool, file: Span) -> impl Iterator<Item = Diagnostic> {
        let outlines = self.pieces.iter().filter(move |piece| match piece.figure {
            Figure::Line { is_closed, .. } => is_closed && !has_thickness,
            _ => true,
        });
        outlines.filter_map(move |piece| {
            let point = piece.figure.paths().find_map(crossing::find)?;
            Some(crossing::error(&self.shown(point), piece.span.unwrap_or(file)))
        })
    }

    /// A point as the file has it.
    pub(super) fn shown(&self, point: Point) -> String {
        match self.projection {
            Some(projection) => crossing::shown(projection.to_degrees(point), 1e6),
            None => crossing::shown(point.map(|part| part * self.per_metre), 1e3),
        }
    }
}
