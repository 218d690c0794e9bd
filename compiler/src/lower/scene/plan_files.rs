//! What a scene's `FILE` gives: its polygons, turned and moved into place.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::plan::Purpose;
use crowdc_grammar::vic::tree::{Placement, PlanFile};

use crate::lower::code::Code;
use crate::lower::context::reporter::Reporter;
use crate::scene::{Floor, Point, Polygon};
use crate::{Diagnostic, Span, limits};

/// Two files whose ground lies this many metres apart hardly share an origin.
const APART: f64 = 10_000.0;

/// Where the polygons of one `FILE` have come to lie.
pub struct PlacedFile {
    pub span: Span,
    pub floor: u32,
    pub bounds: [Point; 2],
    pub is_walkable: bool,
}

pub fn polygons_of(code: &mut Code, file: &PlanFile, is_walkable: bool) -> Vec<Polygon> {
    let thickness = file.thickness.map(|id| thickness_of(code, id));
    let place = placing(code, file.placement);
    let Some(sketch) = code.unit.scripts.plans.get(&file.path.span) else { return Vec::new() };
    let purpose = if is_walkable { Purpose::Ground } else { Purpose::Obstacles };
    let mut assembled = sketch.polygons(purpose, thickness, &file.path);
    for diagnostic in assembled.diagnostics {
        code.unit.reporter.report(diagnostic);
    }
    for polygon in &mut assembled.parts {
        polygon.outline.iter_mut().chain(polygon.holes.iter_mut().flatten()).for_each(&place);
    }
    assembled.parts
}

/// A `THICKNESS`. After reporting an error, this gives any.
pub fn thickness_of(code: &mut Code, id: ExprId) -> f64 {
    code.number_in(id, "THICKNESS, which is in metres,", limits::THICKNESS).unwrap_or(1.0)
}

/// Takes a point of a file to the scene.
pub fn placing(code: &mut Code, Placement { rotation, offset }: Placement) -> impl Fn(&mut Point) + use<> {
    let degrees = rotation.and_then(|id| code.number_in(id, "ROTATION", -360.0..=360.0)).unwrap_or(0.0);
    let (sin, cos) = libm::sincos(degrees.to_radians());
    let [right, up] = offset.and_then(|id| code.fixed_point(id)).unwrap_or_default();
    move |point| {
        let [x, y] = *point;
        *point = [cos * x - sin * y + right, sin * x + cos * y + up];
    }
}

pub fn bounds_of(polygons: &[Polygon]) -> Option<[Point; 2]> {
    let points = polygons.iter().flat_map(|polygon| &polygon.outline).map(|&point| [point; 2]);
    points.reduce(|[[x0, y0], [x1, y1]], [[x, y], _]| [[x0.min(x), y0.min(y)], [x1.max(x), y1.max(y)]])
}

/// Warns of obstacles that miss their floor, and of ground that lies far from the first file's.
pub fn check_origins(files: &[PlacedFile], floors: &[Floor], reporter: &mut Reporter) {
    let first = files.iter().find(|file| file.is_walkable).map(|file| file.bounds);
    for file in files {
        let (ground, leeway, what) = match file.is_walkable {
            true => (first, APART, "this ground lies far from that of the first file"),
            false => {
                (bounds_of(&floors[file.floor as usize].walkable), 0.0, "these obstacles miss their floor")
            }
        };
        let Some([least, most]) = ground else { continue };
        let [own_least, own_most] = file.bounds;
        if (0..2).any(|axis| (least[axis] - own_most[axis]).max(own_least[axis] - most[axis]) > leeway) {
            let [[x, y], [x0, y0]] = [own_least, least];
            let message =
                format!("{what}: the corners are at ({x:.0} {y:.0}) and ({x0:.0} {y0:.0}), in metres");
            let help = "move a file with `OFFSET (x y)`, and see that its units are right";
            reporter.report(Diagnostic::warning("passed-over", file.span, message).help(help));
        }
    }
}
