//! Scenes with meshes or ramps, whose floors are made from all their ground together.

use std::sync::Arc;

use crowdc_grammar::vic::tree::{self, Item, Points, Shape};
use crowdc_levels::{Flat, Input, Level, MAX_TRIANGLES, Triangle, Walker};
use glam::{DVec2, DVec3};

use super::floor_plan::{FloorPlan, UNEVENNESS, fixed_height, is_level, number_floors};
use super::plan_files::{placing, polygons_of};
use crate::input::plans::mesh_error;
use crate::lower::code::Code;
use crate::lower::context::unit::Unit;
use crate::scene::{Floor, Polygon};
use crate::{Diagnostic, Span, limits};

/// The most that a ramp may rise for each metre.
const STEEPEST_RAMP: f64 = 1.0;
/// Walls of so many metres have more likely been modelled in centimetres.
const TOWERING: f64 = 100.0;

pub fn has_level(unit: &mut Unit) -> bool {
    unit.scripts.vic_items().any(|(script, item)| match item {
        Item::Mesh(_) => true,
        Item::Walkable(Shape::Points(list), None) => {
            // Whatever is wrong with the points is reported when they are lowered.
            let mut code = Code::new(unit, script);
            let [least, most] = code.captured(|code| written_heights(code, list)).1.unwrap_or_default();
            most - least > UNEVENNESS
        }
        _ => false,
    })
}

/// The least and the greatest height that are written.
fn written_heights(code: &mut Code, list: &Points) -> Option<[f64; 2]> {
    let heights = list.points.iter().filter_map(|&id| Some([code.written_height(id)?; 2]));
    heights.reduce(|all, it| [all[0].min(it[0]), all[1].max(it[1])])
}

#[derive(Default)]
struct Gatherer<'a> {
    input: Input,
    /// The first `WALKABLE`, and the first `MESH`.
    span: Option<Span>,
    mesh: Option<&'a tree::Mesh>,
    /// The `SLOPE`, `CLIMB` and `HEADROOM`, each with where it was first given.
    given: [Option<(f64, Span)>; 3],
}

/// The floors, with all their walkable ground.
pub fn lower_level(unit: &mut Unit) -> FloorPlan {
    let mut gatherer = Gatherer::default();
    for (script, item) in unit.scripts.vic_items() {
        let code = &mut Code::new(unit, script);
        match item {
            Item::Mesh(mesh) => gatherer.add_mesh(code, mesh),
            Item::Walkable(shape, height) => {
                let height = height.and_then(|id| fixed_height(code, id));
                gatherer.add_shape(code, shape, height)
            }
            _ => {}
        }
    }
    let floors =
        gatherer.level(unit).map(|level| (floors_of(&level, gatherer.span.unwrap_or_default()), level));
    let (floors, level) = floors.unzip();
    unit.program.scene.scenery = Arc::new(gatherer.input.meshes);
    FloorPlan {
        floors: floors.unwrap_or(vec![Floor::default()]),
        level,
        is_level: true,
        ..FloorPlan::default()
    }
}

fn floors_of(level: &Level, span: Span) -> Vec<Floor> {
    let polygon = |rings: &Vec<Vec<_>>| Polygon { outline: rings[0].clone(), holes: rings[1..].to_vec() };
    let floor = |it: &crowdc_levels::Floor| Floor {
        height: it.height,
        relief: Some(it.relief.clone()),
        is_apart: !it.is_main,
        walkable: it.polygons.iter().map(polygon).collect(),
        span,
        ..Floor::default()
    };
    number_floors(level.floors.iter().map(floor).collect())
}

impl<'a> Gatherer<'a> {
    fn add_mesh(&mut self, code: &mut Code, tree: &'a tree::Mesh) {
        self.span.get_or_insert(tree.path.span);
        self.mesh = self.mesh.filter(|first| !first.is_baked).or(Some(tree));
        let clauses = [
            (tree.slope, "SLOPE", limits::SLOPE),
            (tree.climb, "CLIMB", limits::CLIMB),
            (tree.headroom, "HEADROOM", limits::HEADROOM),
        ];
        for ((id, word, range), first) in clauses.into_iter().zip(&mut self.given) {
            let Some(own) = id.and_then(|id| Some((code.number_in(id, word, range)?, code.syntax(id).span)))
            else {
                continue;
            };
            let (value, span) = *first.get_or_insert(own);
            if value != own.0 {
                let error =
                    Diagnostic::error("bad-value", own.1, format!("all meshes of a scene have one {word}"));
                code.fail(error.related(span, "another is given here"));
            }
        }
        let place = placing(code, tree.placement);
        let lift = tree.placement.offset.and_then(|id| code.fixed_spot(id)).map_or(0.0, |spot| spot[2]);
        let Some(mesh) = code.unit.scripts.meshes.get(&tree.path.span) else { return };
        let placed = |corner: DVec3| {
            let mut point = (corner.truncate() / code.script.per_metre).into();
            place(&mut point);
            DVec2::from(point).extend(corner.z / code.script.per_metre + lift)
        };
        let all = if tree.is_baked { &mut self.input.navmeshes } else { &mut self.input.meshes };
        let first = all.len();
        if first + mesh.triangles.len() > MAX_TRIANGLES {
            let message = format!("with this one, the meshes have more than {MAX_TRIANGLES} triangles");
            code.fail(Diagnostic::error("too-large", tree.path.span, message));
            return;
        }
        all.extend(mesh.triangles.iter().map(|triangle| triangle.map(placed)));
        if lies_on_its_side(&all[first..]) {
            let message = format!("`{}` seems to lie on its side", tree.path.path);
            let help = "crowdc takes y to be up; export it with y up, as Blender does by default";
            code.unit.reporter.report(Diagnostic::warning("plan-size", tree.path.span, message).help(help));
        } else if let Some(tall) = usual_wall(&all[first..]).filter(|&tall| tall >= TOWERING) {
            let message =
                format!("most walls of `{}` are {tall:.0} m tall, so its units may be wrong", tree.path.path);
            let help = "a mesh is in metres; if this one is in centimetres, write `UNITS CM`, or scale it as you export it";
            code.unit.reporter.report(Diagnostic::warning("plan-size", tree.path.span, message).help(help));
        }
    }

    fn add_shape(&mut self, code: &mut Code, shape: &Shape, height: Option<f64>) {
        let (span, polygons, written) = match shape {
            Shape::Points(list) => {
                let Some(outline) = code.outline(list) else { return };
                let [least, most] = written_heights(code, list).unwrap_or_default();
                if height.is_none() && most - least > UNEVENNESS {
                    self.span.get_or_insert(list.span);
                    return self.add_ramp(code, list);
                }
                (list.span, vec![Polygon { outline, holes: Vec::new() }], least)
            }
            Shape::File(file) => (file.path.span, polygons_of(code, file, true), 0.0),
        };
        self.span.get_or_insert(span);
        if polygons.is_empty() || !is_level(code, shape, span) {
            return;
        }
        let (height, flats) = (height.unwrap_or(written), &mut self.input.flats);
        let index = flats.iter().position(|flat| flat.height == height).unwrap_or_else(|| {
            flats.push(Flat { height, polygons: Vec::new() });
            flats.len() - 1
        });
        let rings = |polygon: Polygon| {
            let rings = [polygon.outline].into_iter().chain(polygon.holes);
            rings.map(|ring| ring.into_iter().map(DVec2::from).collect()).collect()
        };
        flats[index].polygons.extend(polygons.into_iter().map(rings));
    }

    fn add_ramp(&mut self, code: &mut Code, list: &Points) {
        let corners: Vec<_> =
            list.points.iter().filter_map(|&id| code.fixed_spot(id)).map(DVec3::from).collect();
        let mut sides = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| to - from);
        let (message, help) = if corners.len() < 3 {
            ("two corners do not say which way a ramp rises", "give all four corners, each as `(x height y)`")
        } else if sides.any(|side| side.z.abs() > STEEPEST_RAMP * side.truncate().length() + 1e-9) {
            ("this ramp is steeper than 45°", "a point is `(x height y)`, and one with no height is at 0")
        } else {
            return self.input.ramps.push(corners);
        };
        code.fail(Diagnostic::error("bad-plan", list.span, message).help(help));
    }

    /// Gives `None` after reporting an error.
    fn level(&mut self, unit: &mut Unit) -> Option<Arc<Level>> {
        let Walker { slope, climb, headroom } = Walker::default();
        let [slope, climb, headroom] = [(0, slope), (1, climb), (2, headroom)]
            .map(|(at, usual)| self.given[at].map_or(usual, |it| it.0));
        self.input.walker = Walker { slope, climb, headroom };
        self.input
            .flats
            .sort_by(|a, b| a.height.abs().total_cmp(&b.height.abs()).then(b.height.total_cmp(&a.height)));
        let Input { meshes, navmeshes, ramps, .. } = &self.input;
        if meshes.is_empty() && navmeshes.is_empty() && ramps.is_empty() {
            return None;
        }
        let span = self.mesh.map(|mesh| mesh.path.span).or(self.span)?;
        let error = match Level::of(&self.input, &unit.claims) {
            Ok(level) if level.floors.len() > limits::FLOORS => {
                let message = format!("this ground makes more than {} floors", limits::FLOORS);
                Diagnostic::error("too-large", span, message)
            }
            Ok(level)
                if !level.floors.is_empty() && level.floors.iter().all(|it| !it.polygons.is_empty()) =>
            {
                return Some(level);
            }
            Ok(_) => no_ground(span, &[&meshes[..], navmeshes].concat()),
            Err(error) => mesh_error(&self.mesh?.path, error),
        };
        unit.reporter.report(error);
        None
    }
}

fn size_of(triangles: &[Triangle]) -> DVec3 {
    let corners = || triangles.iter().flatten().copied();
    corners()
        .reduce(DVec3::max)
        .zip(corners().reduce(DVec3::min))
        .map_or(DVec3::ZERO, |(most, least)| most - least)
}

fn no_ground(span: Span, triangles: &[Triangle]) -> Diagnostic {
    if triangles.is_empty() {
        let help =
            "a floor has no ground within 2.1 m above or below a ramp, so make the floor reach beyond it";
        return Diagnostic::error("bad-plan", span, "a ramp leaves nothing of a floor").help(help);
    }
    let DVec3 { x, y, z } = size_of(triangles);
    let message = format!("nobody can walk on this mesh, which is {x:.2} by {y:.2} m and {z:.2} m tall");
    let help = "see that it is in metres and has y up, or raise the `SLOPE`, or lower the `HEADROOM`";
    Diagnostic::error("bad-plan", span, message).help(help)
}

/// Whether it is far taller than it is deep, and most of its surface faces north or south.
fn lies_on_its_side(triangles: &[Triangle]) -> bool {
    let facing: DVec3 = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).abs()).sum();
    let size = size_of(triangles);
    size.z > 2.0 * size.y && facing.y > 2.0 * facing.z
}

/// The median height of its upright faces, if it has any.
fn usual_wall(triangles: &[Triangle]) -> Option<f64> {
    let is_upright =
        |&&[a, b, c]: &&Triangle| (b - a).cross(c - a).try_normalize().is_some_and(|it| it.z.abs() < 0.1);
    let mut heights: Vec<_> = triangles.iter().filter(is_upright).map(|&it| size_of(&[it]).z).collect();
    let middle = heights.len().checked_sub(1)? / 2;
    Some(*heights.select_nth_unstable_by(middle, f64::total_cmp).1)
}
