//! Puts a sketch's lines and areas together as ground, as obstacles or as places.

mod loops;
mod nesting;
mod places;
mod rings;
mod strokes;

use i_overlay::core::fill_rule::FillRule;

#[cfg(feature = "drawings")]
pub(super) use nesting::Nest;
pub use places::{DrawnPlace, region_of, words};
pub(super) use rings::{check_tangles, filled};

use super::{Fault, Figure, Point, Polygon, Purpose, Sketch};
use crate::Diagnostic;
use crate::expression::FilePath;

/// A closed polyline that is at least this wide, in metres, is a wall. A thinner one is an outline in a bold pen.
const WALL_WIDTH: f64 = 0.05;

/// A space within an obstacle that is narrower than this, in metres, is part of the obstacle: the inside of a column
/// or of a wall that is drawn as two lines. Nobody should appear there.
const CAVITY_WIDTH: f64 = 0.6;

pub struct Assembled<T> {
    pub parts: Vec<T>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A point on each figure that has been passed over.
type Leftovers = Vec<Point>;

impl Sketch {
    /// The polygons of a `WALKABLE` or an `OBSTACLE`. With a thickness, every line is a strip of that width.
    pub fn polygons(&self, purpose: Purpose, thickness: Option<f64>, file: &FilePath) -> Assembled<Polygon> {
        let mut leftovers = Leftovers::new();
        let polygons = self.assemble(purpose == Purpose::Obstacles, thickness, &mut leftovers);
        self.outcome(polygons, &leftovers, purpose, thickness.is_some(), file)
    }

    fn assemble(
        &self,
        is_solid: bool,
        thickness: Option<f64>,
        leftovers: &mut Leftovers,
    ) -> Result<Vec<Polygon>, Fault> {
        let mut areas = Vec::new();
        let mut outlines = Vec::new();
        let mut loose = Vec::new();
        let mut strips = Vec::new();
        for piece in &self.pieces {
            match piece.figure {
                Figure::Area(ref polygon) => areas.push(polygon.clone()),
                Figure::Point(point) => leftovers.push(point),
                Figure::Line { ref points, .. } if points.len() < 2 => leftovers.extend(points),
                Figure::Line { ref points, is_closed, width } => {
                    let is_wall =
                        is_solid && width > 0.0 && (width >= WALL_WIDTH || thickness.is_none() && !is_closed);
                    match is_wall.then_some(width).or(thickness) {
                        Some(width) => {
                            strips.push(strokes::Strip { points: points.clone(), is_closed, width })
                        }
                        None if !is_closed => loose.push(points.clone()),
                        None if rings::is_flat(points) => leftovers.push(points[0]),
                        None => outlines.push(points.clone()),
                    }
                }
            }
        }
        outlines.extend(loops::enclosed(loose, leftovers));
        if self.is_drawing {
            drop_boundaries(&mut outlines, &areas);
        }
        let mut drawn = nesting::Nest::of(outlines, is_solid)?.polygons();
        let strips = strokes::outlines(strips);
        check_tangles(strips.iter().map(Vec::as_slice))?;
        drawn.extend(filled(&strips, FillRule::NonZero));
        if is_solid {
            for polygon in &mut drawn {
                polygon.holes.retain(|hole| rings::mean_width(hole) >= CAVITY_WIDTH);
            }
        }
        areas.extend(drawn);
        Ok(areas)
    }

    /// Adds the notes on what has been passed over. Only obstacles may come to nothing.
    fn outcome<T>(
        &self,
        parts: Result<Vec<T>, Fault>,
        leftovers: &[Point],
        purpose: Purpose,
        has_thickness: bool,
        file: &FilePath,
    ) -> Assembled<T> {
        let parts = match parts {
            Ok(parts) => parts,
            Err(fault) => return Assembled { parts: Vec::new(), diagnostics: vec![fault.at(file)] },
        };
        let (path, span) = (&file.path, file.span);
        let mut diagnostics = Vec::new();
        if !self.unread.is_empty() {
            let message = format!("`{path}` has entities here that are not read: {}", self.unread.join(", "));
            let help = "explode them into lines, or bind the external reference, and save the drawing again";
            diagnostics.push(Diagnostic::warning("passed-over", span, message).help(help));
        }
        if !self.other_layers.is_empty() {
            let message = format!("`{path}` has blocks here that draw only on other layers");
            let help = format!("to take them in, add to the `LAYER`: {}", self.other_layers.join(", "));
            diagnostics.push(Diagnostic::warning("passed-over", span, message).help(help));
        }
        let help = match purpose {
            _ if leftovers.is_empty() && self.is_drawing => &format!("its layers are {}", self.used_layers),
            _ if leftovers.is_empty() => "pick another part of it",
            _ if has_thickness => "a point gets no thickness; draw an outline round it",
            Purpose::Obstacles => "if these are walls, add `THICKNESS 0.2`; if they are outlines, close them",
            Purpose::Ground => "close the outline, or add `THICKNESS 2` to make paths of lines",
            Purpose::Places => "close the outline, or add `THICKNESS 0.5` to make a place of each line",
        };
        let first = leftovers.first().map(|&point| self.shown(point));
        let message = match (leftovers.len(), first) {
            (1, Some(point)) => format!("a line or a point of `{path}` encloses nothing, at {point}"),
            (count, Some(point)) => {
                format!("{count} lines or points of `{path}` enclose nothing, the first at {point}")
            }
            (_, None) if parts.is_empty() => format!("this part of `{path}` has no outline"),
            (_, None) => return Assembled { parts, diagnostics },
        };
        diagnostics.push(match parts.is_empty() && purpose != Purpose::Obstacles {
            true => Diagnostic::error("bad-plan", span, message).help(help),
            false => Diagnostic::warning("passed-over", span, message).help(help),
        });
        Assembled { parts, diagnostics }
    }
}

/// Leaves out the outlines that only repeat the edge of a hatch with islands, since they could fill the islands.
fn drop_boundaries(outlines: &mut Vec<Vec<Point>>, hatches: &[Polygon]) {
    let holed = hatches.iter().filter(|hatch| !hatch.holes.is_empty());
    let boundaries = holed.flat_map(|hatch| hatch.holes.iter().chain([&hatch.outline]));
    let index = rings::EdgeIndex::new(boundaries.flat_map(|ring| rings::edges(ring)));
    let is_repeated = |edge: rings::Edge| index.touches(edge.from) && index.touches(rings::middle(edge));
    outlines.retain(|ring| !rings::edges(ring).all(is_repeated));
}
