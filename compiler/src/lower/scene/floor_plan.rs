//! The floors with their walkable ground and obstacles, and which floor a point lies on.

use std::sync::Arc;

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::vic::tree::{Item, Shape};
use crowdc_grammar::{Diagnostic, Span};
use crowdc_levels::Level;

use super::parts::heights_of;
use super::plan_files::{PlacedFile, bounds_of, polygons_of};
use crate::limits;
use crate::lower::code::Code;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::unit::Unit;
use crate::program::floors::{floor_at, samples_of};
use crate::scene::{Floor, Location, Point, Polygon, Stairs};

/// A height that is further than this from all floors, in metres, may be a mistake.
pub const LEEWAY: f64 = 1.0;

/// How far the heights of one `WALKABLE` may differ, in metres: in a scene, and in a plan file.
pub const UNEVENNESS: f64 = 0.01;

const SURVEYED_UNEVENNESS: f64 = 0.5;

/// A `HEIGHT` of this many metres has more likely been written in centimetres or millimetres.
const LOFTY: f64 = 250.0;

#[derive(Default)]
pub struct FloorPlan {
    /// The floors, of which there is at least one. The first is the ground.
    pub floors: Vec<Floor>,
    /// Whether the scene has meshes or ramps. Their `level` is missing if they have a mistake.
    pub is_level: bool,
    pub level: Option<Arc<Level>>,
    pub stairs: Vec<Stairs>,
    pub files: Vec<PlacedFile>,
}

impl FloorPlan {
    pub fn add_shape(&mut self, code: &mut Code, shape: &Shape, height: Option<ExprId>, is_walkable: bool) {
        let (span, polygons): (_, Vec<_>) = match shape {
            Shape::Points(list) => (
                list.span,
                code.outline(list)
                    .map(|outline| Polygon { outline, holes: Vec::new() })
                    .into_iter()
                    .collect(),
            ),
            Shape::File(file) => (file.path.span, polygons_of(code, file, is_walkable)),
        };
        if is_walkable && !polygons.is_empty() && !is_level(code, shape, span) {
            return;
        }
        let first = polygons.first().map_or(&[][..], |polygon| &polygon.outline);
        let floor = match (height, shape) {
            (None, Shape::Points(list)) => self.common_floor(code, &list.points, first),
            _ => self.floor_at_height(code, height, first),
        };
        if let (Shape::File(_), Some(bounds)) = (shape, bounds_of(&polygons)) {
            self.files.push(PlacedFile { span, floor, bounds, is_walkable });
        }
        if self.floors[floor as usize].walkable.is_empty()
            && (is_walkable || self.floors[floor as usize].obstacles.is_empty())
        {
            self.floors[floor as usize].span = span;
        }
        let points = if let Shape::Points(list) = shape { &list.points[..] } else { &[] };
        let level = self.level.clone().map(|level| (level, heights_of(code, points, height)));
        for polygon in polygons {
            let parts = level.as_ref().map_or_else(Vec::new, |(level, heights)| {
                level.parts_of(
                    &std::iter::once(&polygon.outline).chain(&polygon.holes).cloned().collect(),
                    heights,
                )
            });
            if parts.is_empty() {
                let floor = &mut self.floors[floor as usize];
                if is_walkable { &mut floor.walkable } else { &mut floor.obstacles }.push(polygon);
            }
            for (floor, mut rings) in parts {
                self.floors[floor as usize]
                    .obstacles
                    .push(Polygon { outline: rings.remove(0), holes: rings });
            }
        }
    }

    /// The floor that a `HEIGHT`, or the lack of one, picks for an outline or a point.
    pub fn floor_at_height(&self, code: &mut Code, id: Option<ExprId>, outline: &[Point]) -> u32 {
        match id.and_then(|id| Some((fixed_height(code, id)?, code.syntax(id).span))) {
            Some((height, span)) => self.floor_near(outline, height, span, &mut code.unit.reporter),
            None => self.floor_with_no_height(outline),
        }
    }

    fn floor_with_no_height(&self, outline: &[Point]) -> u32 {
        if self.is_level { floor_at(&self.floors, &samples_of(outline), None) } else { 0 }
    }

    fn floor_near(&self, outline: &[Point], height: f64, span: Span, reporter: &mut Reporter) -> u32 {
        let samples = if self.is_level { samples_of(outline) } else { Vec::new() };
        let floor = floor_at(&self.floors, &samples, Some(height));
        let found = self.floors[floor as usize].height;
        // On uneven ground, a height need only be nearer to one level than to another.
        if !self.is_level && (found - height).abs() > LEEWAY {
            let message =
                format!("there is no floor at a height of {height} m, so this lies on the one at {found} m");
            let warning = Diagnostic::warning("bad-value", span, message);
            reporter
                .report(warning.help("a point is `(x height y)`, and `WALKABLE HEIGHT h …` makes a floor"));
        }
        floor
    }

    /// A constant point, with its floor. Gives `None` after reporting an error.
    pub fn location(&self, code: &mut Code, id: ExprId) -> Option<Location> {
        let point = code.fixed_point(id)?;
        Some(Location { point, floor: self.common_floor(code, &[id], &[point]) })
    }

    /// The floor of points that belong together, and that make up an outline. Those with no height go with the others.
    pub fn common_floor(&self, code: &mut Code, points: &[ExprId], outline: &[Point]) -> u32 {
        let written = |&id: &ExprId| Some((code.written_height(id)?, code.syntax(id).span));
        let heights: Vec<_> = points.iter().filter_map(written).collect();
        // On a plan of one floor, the heights of points are only for show.
        let Some(&(_, first_span)) = heights.first().filter(|_| self.floors.len() > 1) else {
            return self.floor_with_no_height(outline);
        };
        let reporter = &mut code.unit.reporter;
        if self.is_level {
            let mean = heights.iter().map(|(height, _)| height).sum::<f64>() / heights.len() as f64;
            return self.floor_near(outline, mean, first_span, reporter);
        }
        let floors: Vec<_> = heights
            .iter()
            .map(|&(height, span)| (self.floor_near(outline, height, span, reporter), span))
            .collect();
        if let Some(&(_, span)) = floors.iter().find(|(floor, _)| *floor != floors[0].0) {
            let error =
                Diagnostic::error("bad-value", span, "this point lies on another floor than the first");
            code.fail(
                error
                    .related(first_span, "the first one is here")
                    .help("give them one height; STAIRS join floors"),
            );
        }
        floors[0].0
    }

    pub fn check_corners(&self, reporter: &mut Reporter) {
        let corners_of =
            |polygon: &Polygon| polygon.outline.len() + polygon.holes.iter().map(Vec::len).sum::<usize>();
        for floor in &self.floors {
            let count: usize = floor.walkable.iter().chain(&floor.obstacles).map(corners_of).sum();
            if count > limits::CORNERS {
                let message = format!("this floor has {count} corners, and the limit is {}", limits::CORNERS);
                let error = Diagnostic::error("too-large", floor.span, message);
                return reporter.report(error.help("export its curves with fewer points"));
            }
        }
    }
}

/// Each `HEIGHT` of a `WALKABLE` makes a floor. The ground is one too, unless all of them have a height.
pub fn floors_of(unit: &mut Unit) -> Vec<Floor> {
    let mut heights = Vec::from_iter(super::streets::has_streets(unit).then_some(0.0));
    for (script, item) in unit.scripts.vic_items() {
        let Item::Walkable(shape, height) = item else { continue };
        let mut code = Code::new(unit, script);
        let (height, span) = match (height, shape) {
            (Some(id), _) => (fixed_height(&mut code, *id), code.syntax(*id).span),
            (None, Shape::Points(list)) => (Some(0.0), list.span),
            (None, Shape::File(file)) => (Some(0.0), file.path.span),
        };
        if let Some(height) = height.filter(|height| !heights.contains(height)) {
            if script.per_metre > 1.0 && height.abs() >= LOFTY {
                let message = format!("this floor lies at a height of {height} m");
                let help = "a `HEIGHT` is in metres, whatever the `UNITS`";
                unit.reporter.report(Diagnostic::warning("plan-size", span, message).help(help));
            }
            if heights.len() == limits::FLOORS {
                unit.reporter.report(Diagnostic::error(
                    "too-large",
                    span,
                    format!("there are more than {} floors", limits::FLOORS),
                ));
                break;
            }
            heights.push(height);
        }
    }
    heights.sort_by(|a, b| a.abs().total_cmp(&b.abs()).then(b.total_cmp(a)));
    if heights.is_empty() {
        return vec![Floor::default()];
    }
    number_floors(heights.into_iter().map(|height| Floor { height, ..Floor::default() }).collect())
}

/// Numbers the floors from the first, upward and downward by their heights.
pub fn number_floors(mut floors: Vec<Floor>) -> Vec<Floor> {
    let mut order = Vec::from_iter(0..floors.len());
    order.sort_by(|&a, &b| floors[a].height.total_cmp(&floors[b].height));
    let below = order.iter().position(|&index| index == 0).unwrap_or(0) as i64;
    for (rank, index) in (0..).zip(order) {
        floors[index].number = rank - below;
    }
    floors
}

/// A constant `HEIGHT`. Gives `None` after reporting an error.
pub fn fixed_height(code: &mut Code, id: ExprId) -> Option<f64> {
    code.number_in(id, "HEIGHT", -limits::COORDINATE..=limits::COORDINATE)
}

/// Whether the points of a `WALKABLE` have one height. If not, this reports that.
pub fn is_level(code: &mut Code, shape: &Shape, span: Span) -> bool {
    let (heights, tolerance): (Vec<_>, _) = match shape {
        Shape::Points(list) => {
            (list.points.iter().filter_map(|&id| code.written_height(id)).collect(), UNEVENNESS)
        }
        Shape::File(file) => {
            let heights = code.unit.scripts.plans.get(&file.path.span).and_then(|plan| plan.heights);
            (heights.into_iter().flatten().collect(), SURVEYED_UNEVENNESS)
        }
    };
    let [least, most] = [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick).unwrap_or(0.0));
    if most - least > tolerance {
        let message = format!("this ground has heights from {least} to {most} m, and a floor must be level");
        let help = "give each floor a `WALKABLE HEIGHT h …` of its own, and join them by STAIRS or by a ramp, which has points and no `HEIGHT`";
        code.fail(Diagnostic::error("bad-plan", span, message).help(help));
    }
    most - least <= tolerance
}
