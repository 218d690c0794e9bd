//! Makes a place of each outline, and finds its name.

use std::cmp::Reverse;

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;

use super::nesting::Nest;
use super::rings::{filled, is_flat, signed_area};
use super::strokes::Strip;
use super::{Assembled, Leftovers, loops};
use crate::expression::FilePath;
use crate::parsing::wording::quoted;
use crate::plan::sketch::Label;
use crate::plan::{Fault, Figure, Point, Polygon, Purpose, Sketch};
use crate::source::normalised;
use crate::{Diagnostic, MAX_NAME_LENGTH};

#[derive(Clone, Debug)]
pub struct DrawnPlace {
    /// Words that are joined by `_`. They may begin with a digit, and are empty if the plan gives no name.
    pub name: String,
    /// An area, a point, or a line that is to get a thickness.
    pub figure: Figure,
}

impl Sketch {
    /// Points are places only where there is nothing else, since they often just carry a label.
    pub fn places(&self, has_thickness: bool, file: &FilePath) -> Assembled<DrawnPlace> {
        let mut leftovers = Leftovers::new();
        let mut places = Vec::new();
        let mut loose = Vec::new();
        let has_only_points = self.pieces.iter().all(|it| matches!(it.figure, Figure::Point(_)));
        let area = |outline| Figure::Area(Polygon { outline, holes: Vec::new() });
        for piece in &self.pieces {
            let name = words(piece.name.as_deref().unwrap_or_default());
            match piece.figure.clone() {
                Figure::Point(point) if !has_only_points => leftovers.push(point),
                Figure::Line { points, .. } if points.len() < 2 => leftovers.extend(points),
                Figure::Line { points, is_closed: false, .. } if !has_thickness => loose.push(points),
                Figure::Area(Polygon { outline: points, .. })
                | Figure::Line { points, is_closed: true, .. }
                    if is_flat(&points) =>
                {
                    leftovers.push(points[0])
                }
                Figure::Line { points, is_closed: true, .. } => {
                    places.push(DrawnPlace { name, figure: area(points) })
                }
                figure => places.push(DrawnPlace { name, figure }),
            }
        }
        let enclosed = loops::enclosed(loose, &mut leftovers);
        places
            .extend(enclosed.into_iter().map(|ring| DrawnPlace { name: String::new(), figure: area(ring) }));
        let mut doubts = Vec::new();
        let places = if self.is_drawing { self.labelled(places, &mut doubts) } else { Ok(places) };
        let mut assembled = self.outcome(places, &leftovers, Purpose::Places, has_thickness, file);
        if let Some([chosen, other]) = doubts.first() {
            let [chosen, other, at] = [quoted(&chosen.text), quoted(&other.text), self.shown(chosen.point)];
            let message = format!(
                "an outline of `{}` at {at} is named {chosen}, but {other} lies in it too",
                file.path
            );
            let help =
                "if the texts are those of several storeys, add this storey's layer of texts to the `LAYER`";
            assembled.diagnostics.push(Diagnostic::warning("passed-over", file.span, message).help(help));
        }
        assembled
    }

    /// Names a drawing's places by its texts, and leaves out those that are drawn twice. A *doubt* is a chosen text
    /// with one on another layer that is as good.
    fn labelled<'s>(
        &'s self,
        places: Vec<DrawnPlace>,
        doubts: &mut Vec<[&'s Label; 2]>,
    ) -> Result<Vec<DrawnPlace>, Fault> {
        let (mut areas, others): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|it| matches!(it.figure, Figure::Area(_)));
        let nest =
            Nest::new(areas.iter().flat_map(|it| it.figure.paths().next()).map(<[_]>::to_vec).collect())?;
        // A room's name is larger than its other texts, and a text such as `speed=1.2` is data for another program.
        let mut labels: Vec<_> = self.labels.iter().filter(|it| !it.text.contains('=')).collect();
        let rank = |label: &Label| {
            (!label.is_picked, !label.text.starts_with(char::is_alphabetic), Reverse(label.kinship))
        };
        labels.sort_by(|a, b| rank(a).cmp(&rank(b)).then(b.height.total_cmp(&a.height)));
        let mut chosen: Vec<Option<&Label>> = vec![None; areas.len()];
        for label in labels {
            let Some(at) = nest.at(label.point) else { continue };
            if areas[at].name.is_empty() {
                areas[at].name = words(&label.text);
                chosen[at] = Some(label);
            } else if let Some(first) = chosen[at]
                && (rank(first), first.height) == (rank(label), label.height)
                && first.layer != label.layer
                && first.text != label.text
            {
                doubts.push([first, label]);
            }
        }
        let originals = areas.into_iter().zip(&nest.outlines).filter(|(_, outline)| !outline.is_copy);
        Ok(originals.map(|(place, _)| place).chain(others).collect())
    }
}

/// Some text as a name, or as the end of one: `Exit A (west)` is `Exit_A_west`.
pub fn words(text: &str) -> String {
    let text = normalised(text);
    let parts =
        text.split(|letter| !crate::table::is_one_word(&format!("_{letter}"))).filter(|it| !it.is_empty());
    parts.collect::<Vec<_>>().join("_").chars().take(MAX_NAME_LENGTH / 2).collect()
}

/// The one ring of a place's region, unless it is a point.
pub fn region_of(figure: &Figure, thickness: f64) -> Option<Vec<Point>> {
    match figure {
        Figure::Area(polygon) => Some(without_holes(polygon)),
        Figure::Line { points, .. } => {
            let strip = Strip { points: points.clone(), is_closed: false, width: thickness };
            filled(&strip.rings(), FillRule::NonZero).first().map(without_holes)
        }
        Figure::Point(_) => None,
    }
}

/// Joins each hole to the outline by a slit with no width. From east to west, no slit meets a hole that is yet to come.
fn without_holes(polygon: &Polygon) -> Vec<Point> {
    let mut ring = polygon.outline.clone();
    let mut holes = polygon.holes.clone();
    for hole in &mut holes {
        if (signed_area(hole) > 0.0) == (signed_area(&polygon.outline) > 0.0) {
            hole.reverse();
        }
        let eastmost = (0..hole.len()).max_by(|&a, &b| hole[a][0].total_cmp(&hole[b][0]));
        hole.rotate_left(eastmost.unwrap_or(0));
    }
    holes.sort_by(|a, b| b[0][0].total_cmp(&a[0][0]));
    for hole in holes {
        let gap = |at: &usize| DVec2::from(ring[*at]).distance(hole[0].into());
        let eastward = (0..ring.len()).filter(|&at| ring[at][0] >= hole[0][0]);
        let Some(at) = eastward.min_by(|a, b| gap(a).total_cmp(&gap(b))) else { continue };
        let ends = [hole[0], ring[at]];
        ring.splice(at + 1..at + 1, hole.into_iter().chain(ends));
    }
    ring.dedup();
    ring
}
