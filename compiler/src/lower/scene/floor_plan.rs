//! The floors with their walkable ground and obstacles, and which floor a point lies on.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::vic::tree::{Item, Shape};
use crowdc_grammar::{Diagnostic, Span};

use super::plan_files::{PlacedFile, bounds_of, polygons_of};
use crate::limits;
use crate::lower::code::Code;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::unit::Unit;
use crate::scene::{Floor, Location, Polygon, Stairs, floor_at};

/// A height that is further than this from all floors, in metres, may be a mistake.
pub const LEEWAY: f64 = 1.0;

/// How far the heights of one `WALKABLE` may differ, in metres: in a scene, and in a plan file.
const WRITTEN_UNEVENNESS: f64 = 0.01;

const SURVEYED_UNEVENNESS: f64 = 0.5;

/// A `HEIGHT` of this many metres has more likely been written in centimetres or millimetres.
const LOFTY: f64 = 250.0;

pub struct FloorPlan {
    /// The floors, of which there is at least one. The first is the ground.
    pub floors: Vec<Floor>,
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
        let floor = match (height, shape) {
            (Some(id), _) => self.floor_at_height(code, id),
            (None, Shape::Points(list)) => self.common_floor(code, &list.points),
            (None, Shape::File(_)) => 0,
        };
        if let (Shape::File(_), Some(bounds)) = (shape, bounds_of(&polygons)) {
            self.files.push(PlacedFile { span, floor, bounds, is_walkable });
        }
        let floor = &mut self.floors[floor as usize];
        if floor.walkable.is_empty() && (is_walkable || floor.obstacles.is_empty()) {
            floor.span = span;
        }
        if is_walkable { &mut floor.walkable } else { &mut floor.obstacles }.extend(polygons);
    }

    /// The floor that a `HEIGHT` picks.
    pub fn floor_at_height(&self, code: &mut Code, id: ExprId) -> u32 {
        fixed_height(code, id)
            .map_or(0, |height| self.floor_near(height, code.syntax(id).span, &mut code.unit.reporter))
    }

    fn floor_near(&self, height: f64, span: Span, reporter: &mut Reporter) -> u32 {
        let floor = floor_at(&self.floors, height);
        let found = self.floors[floor as usize].height;
        if (found - height).abs() > LEEWAY {
            let message =
                format!("there is no floor at a height of {height} m, so this lies on the one at {found} m");
            let warning = Diagnostic::warning("bad-value", span, message);
            reporter
                .report(warning.help("a point is `(x height y)`, and `WALKABLE HEIGHT h …` makes a floor"));
        }
        floor
    }

    /// The floor that a point's height picks, if it has one.
    fn picked_floor(&self, code: &mut Code, id: ExprId) -> Option<u32> {
        let syntax = code.syntax(id);
        let ExprKind::Point { height: Some(_), .. } = syntax.kind else { return None };
        let [_, _, height] = code.fixed_spot(id)?;
        // On a plan of one floor, the heights of points are only for show.
        Some(if self.floors.len() > 1 {
            self.floor_near(height, syntax.span, &mut code.unit.reporter)
        } else {
            0
        })
    }

    /// A constant point, with its floor. Gives `None` after reporting an error.
    pub fn location(&self, code: &mut Code, id: ExprId) -> Option<Location> {
        Some(Location { point: code.fixed_point(id)?, floor: self.picked_floor(code, id).unwrap_or(0) })
    }

    /// The floor of points that belong together. Those with no height go with the others.
    pub fn common_floor(&self, code: &mut Code, points: &[ExprId]) -> u32 {
        let floors: Vec<_> = points
            .iter()
            .filter_map(|&id| self.picked_floor(code, id).zip(Some(code.syntax(id).span)))
            .collect();
        let Some(&(first, first_span)) = floors.first() else { return 0 };
        if let Some(&(_, span)) = floors.iter().find(|(floor, _)| *floor != first) {
            let error =
                Diagnostic::error("bad-value", span, "this point lies on another floor than the first");
            code.fail(
                error
                    .related(first_span, "the first one is here")
                    .help("give them one height; STAIRS join floors"),
            );
        }
        first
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
    let mut heights = Vec::new();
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
    let Some(&ground) = heights.first() else { return vec![Floor::default()] };
    let rank = |height: f64| heights.iter().filter(|&&other| other < height).count() as i64;
    let floor = |&height: &f64| Floor { height, number: rank(height) - rank(ground), ..Floor::default() };
    heights.iter().map(floor).collect()
}

/// A constant `HEIGHT`. Gives `None` after reporting an error.
fn fixed_height(code: &mut Code, id: ExprId) -> Option<f64> {
    code.number_in(id, "HEIGHT", -limits::COORDINATE..=limits::COORDINATE)
}

/// Whether the points of a `WALKABLE` have one height. If not, this reports that.
fn is_level(code: &mut Code, shape: &Shape, span: Span) -> bool {
    let (heights, tolerance): (Vec<_>, _) = match shape {
        Shape::Points(list) => {
            let has_height =
                |&&id: &&ExprId| matches!(code.syntax(id).kind, ExprKind::Point { height: Some(_), .. });
            let given: Vec<_> = list.points.iter().filter(has_height).collect();
            (given.into_iter().filter_map(|&id| Some(code.fixed_spot(id)?[2])).collect(), WRITTEN_UNEVENNESS)
        }
        Shape::File(file) => {
            let heights = code.unit.scripts.plans.get(&file.path.span).and_then(|plan| plan.heights);
            (heights.into_iter().flatten().collect(), SURVEYED_UNEVENNESS)
        }
    };
    let [least, most] = [f64::min, f64::max].map(|pick| heights.iter().copied().reduce(pick).unwrap_or(0.0));
    if most - least > tolerance {
        let message = format!("this ground has heights from {least} to {most} m, and a floor must be level");
        let help = "give each floor a `WALKABLE HEIGHT h …` of its own, and join them by STAIRS, which also serve as ramps";
        code.fail(Diagnostic::error("bad-plan", span, message).help(help));
    }
    most - least <= tolerance
}
