//! Plans whose size suggests that they are in other units than their file says.

use crowdc_grammar::vic::tree::Item;

use super::warnings::Warnings;
use crate::Diagnostic;
use crate::analysis::Analysis;
use crate::scene::{Floor, Point};

/// The width of a plan, in metres, that has hardly room for one person to stand.
const TINY: f64 = 0.5;
/// The width, in metres, of a large hall whose metres have been taken for centimetres.
const SMALL: f64 = 2.0;
/// The width, in metres, of a large room whose centimetres have been taken for metres.
const LARGE: f64 = 1000.0;
/// The width of a plan, in metres, that takes hours to walk across.
const VAST: f64 = 20_000.0;
/// The length of a wall, in metres. Most of a town's are shorter.
const LONG_WALL: f64 = 30.0;
/// What one person needs, in square metres.
const STANDING_ROOM: f64 = 0.2;

pub(super) fn lint(analysis: &Analysis, warnings: &mut Warnings) {
    let floors = analysis.program.scene.floors.iter().filter(|floor| !floor.walkable.is_empty());
    let largest =
        floors.map(|floor| (floor, extent(floor))).max_by(|a, b| across(a.1).total_cmp(&across(b.1)));
    let Some((floor, size @ [width, depth])) = largest else { return };
    let has_units = analysis
        .scripts
        .vic_items()
        .any(|(script, item)| script.file == floor.span.file && matches!(item, Item::Units { .. }));
    let per_metre = analysis.scripts.script_of(floor.span).per_metre;
    let own_unit = analysis.scripts.plans.get(&floor.span).and_then(|sketch| sketch.own_unit);
    let is_too_large = |side| {
        !has_units
            && analysis.program.scene.streets.is_none()
            && (side > VAST || side > LARGE && is_coarse(analysis, floor, width * depth))
    };
    let help = match across(size) {
        0.0 => return,
        side if let Some((unit, per_metre)) = own_unit.filter(|_| side < SMALL || is_too_large(side)) => {
            let [metres, millimetres] =
                [1.0, 1000.0].map(|other| shown(size.map(|side| side * per_metre / other)));
            format!(
                "the drawing says that it is in {unit}; with `UNITS METERS` it is {metres}, and with `UNITS MM` {millimetres}"
            )
        }
        ..SMALL if per_metre > 1.0 => {
            format!("without its UNITS line it would be {}", shown(size.map(|side| side * per_metre)))
        }
        ..TINY => "a plan is in metres, and not in kilometres or degrees; scale or project it".into(),
        side if is_too_large(side) => {
            format!(
                "with `UNITS CM` it is {}, and with `UNITS MM` {}; if it is as large as it says, write `UNITS METERS`",
                shown(size.map(|side| side / 100.0)),
                shown(size.map(|side| side / 1000.0))
            )
        }
        _ => return,
    };
    let message = format!("the plan is {}, so its units may be wrong", shown(size));
    warnings.add(Diagnostic::warning("plan-size", floor.span, message).help(help));
}

/// Whether a floor has as little detail, and as few people, as a plan of a hundredth of its size would.
fn is_coarse(analysis: &Analysis, floor: &Floor, area: f64) -> bool {
    let scene = &analysis.program.scene;
    let polygons = floor.walkable.iter().chain(&floor.obstacles);
    let mut walls: Vec<_> =
        polygons.flat_map(|it| it.holes.iter().chain([&it.outline])).flat_map(|it| sides(it)).collect();
    // A bare box may well be an open field, so only its places can tell.
    if walls.len() <= 4 {
        walls = scene.places.iter().flat_map(|place| &place.region).flat_map(|it| sides(it)).collect();
    }
    walls.sort_by(f64::total_cmp);
    let people: u64 =
        scene.groups.iter().filter(|group| group.rate.is_none()).filter_map(|group| group.size).sum();
    walls.get(walls.len() / 2).is_some_and(|&usual| usual >= LONG_WALL)
        && people as f64 * STANDING_ROOM <= area / 1e4
}

fn sides(ring: &[Point]) -> impl Iterator<Item = f64> {
    let ends = ring.iter().zip(ring.iter().cycle().skip(1));
    ends.map(|([x0, y0], [x1, y1])| libm::hypot(x1 - x0, y1 - y0)).filter(|&length| length > 0.0)
}

fn extent(floor: &Floor) -> [f64; 2] {
    [0, 1].map(|axis| {
        let parts = || floor.walkable.iter().flat_map(|polygon| &polygon.outline).map(|point| point[axis]);
        parts().fold(f64::NAN, f64::max) - parts().fold(f64::NAN, f64::min)
    })
}

fn across([width, depth]: [f64; 2]) -> f64 {
    width.max(depth)
}

/// A length to three figures, or to the metre.
fn shown(size: [f64; 2]) -> String {
    let [width, depth] = size
        .map(|side| if side >= 100.0 { side.round() } else { format!("{side:.2e}").parse().unwrap_or(side) });
    format!("{width} by {depth} m")
}
