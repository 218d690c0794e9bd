//! Places the smart objects of a scene.

use crowdc_grammar::expression::Binding;
use crowdc_grammar::vic::tree;
use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use super::floor_plan::FloorPlan;
use crate::input::scripts::Script;
use crate::limits;
use crate::lower::code::Code;
use crate::lower::context::object_types::{DeclaredThing, ObjectTypes, a_kind};
use crate::lower::context::reporter::Reporter;
use crate::lower::context::unit::Unit;
use crate::lower::object::blueprint::Blueprints;
use crate::objects::{Object, Outline, Passage, ThingKind, state};
use crate::program::floors::floor_at;
use crate::scene::{Floor, Point};

fn check_heights(name: &Name, passages: &[Passage], floors: &[Floor], reporter: &mut Reporter) {
    let is_astray = |&[x, y, height]: &[f64; 3]| {
        (floors[floor_at(floors, &[[x, y]], Some(height)) as usize].height_at([x, y]) - height).abs()
            > STEP_UP
    };
    if let Some([_, _, height]) = passages.iter().flat_map(|it| it.ends).find(is_astray) {
        let message =
            format!("a passage of `{}` ends at a height of {height} m, where no floor is", name.text);
        let warning = Diagnostic::warning("bad-value", name.span, message);
        reporter.report(warning.help("make it fit the floors, or add one with `WALKABLE HEIGHT h …`"));
    }
}

fn bound_things<'b>(
    ty: usize,
    bindings: &'b [Binding],
    objects: &ObjectTypes,
    reporter: &mut Reporter,
) -> Vec<(usize, &'b Binding)> {
    let mut bound: Vec<(usize, &Binding)> = Vec::new();
    for binding in bindings {
        let declared = &objects.types[ty];
        let name = &binding.name;
        let Some((index, thing)) = declared.thing(&name.text).map(|index| (index, &declared.things[index]))
        else {
            let message = format!("`{}` has no variable `{}`", declared.tree.name.text, name.text);
            let is_open =
                |thing: &&DeclaredThing| matches!(thing.kind, ThingKind::Variable | ThingKind::Position);
            let known: Vec<_> =
                declared.things.iter().filter(is_open).map(|thing| thing.name.text.clone()).collect();
            let help = if known.is_empty() {
                "it has none".into()
            } else {
                format!("it has `{}`", known.join("`, `"))
            };
            reporter.report_unknown(
                &name.text,
                Diagnostic::error("unknown-name", name.span, message).help(help),
                || known,
            );
            continue;
        };
        let kind = thing.kind;
        let span = thing.name.span;
        reporter.refer(name.span, Some(span));
        if !matches!(kind, ThingKind::Variable | ThingKind::Position) {
            let error =
                Diagnostic::error("read-only", name.span, format!("`{}` is {}", name.text, a_kind(kind)));
            reporter.report(error.help("WITH sets a VAR or a POS"));
        } else if let Some((_, first)) = bound.iter().find(|(own, _)| *own == index) {
            reporter.report_duplicate("a value for", name, first.name.span);
        } else {
            bound.push((index, binding));
        }
    }
    bound
}

/// How far the end of a passage may lie above or below its floor, in metres.
const STEP_UP: f64 = 0.5;

/// Where an object stands, and where its x axis points.
struct Pose {
    origin: [f64; 3],
    axis: Point,
}

impl Pose {
    fn apply(&self, [x, y, height]: [f64; 3]) -> [f64; 3] {
        let [x, y] = self.turn([x, y]);
        [x + self.origin[0], y + self.origin[1], height + self.origin[2]]
    }

    fn turn(&self, [x, y]: Point) -> Point {
        let [cosine, sine] = self.axis;
        [x * cosine - y * sine, x * sine + y * cosine]
    }

    pub fn place(&self, outline: &mut Outline) {
        for point in &mut outline.points {
            let [x, y, _] = self.apply([point[0], point[1], 0.0]);
            *point = [x, y];
        }
        outline.height += self.origin[2];
    }
}

fn spot_in(words: &[u64], offset: u32) -> [f64; 3] {
    [0, 1, 2].map(|axis| words.get(offset as usize + axis).map_or(0.0, |&word| f64::from_bits(word)))
}

fn put_floats(words: &mut [u64], offset: u32, floats: &[f64]) {
    for (word, float) in words.iter_mut().skip(offset as usize).zip(floats) {
        *word = float.to_bits();
    }
}

pub fn place_object<'a>(
    unit: &mut Unit<'a>,
    plan: &FloorPlan,
    blueprints: &mut Blueprints,
    script: &'a Script,
    tree: &tree::Object,
    index: usize,
) {
    let mut code = Code::new(unit, script);
    let location = tree.position.and_then(|id| plan.location(&mut code, id)).unwrap_or_default();
    let axis = tree
        .orientation
        .and_then(|id| code.fixed_point(id))
        .filter(|&axis| axis != [0.0; 2])
        .unwrap_or([1.0, 0.0]);
    let [x, y] = location.point;
    let length = libm::hypot(axis[0], axis[1]);
    let pose = Pose {
        origin: [x, y, plan.floors[location.floor as usize].height_at(location.point)],
        axis: axis.map(|part| part / length),
    };
    let Some(ty) = unit.type_of_object(index) else { return };
    let mut variables = FxHashMap::default();
    let mut positions = Vec::new();
    for (thing, binding) in bound_things(ty, &tree.with, &unit.objects, &mut unit.reporter) {
        match unit.objects.types[ty].things[thing].kind {
            ThingKind::Position => positions
                .extend(plan.location(&mut Code::new(unit, script), binding.value).map(|to| (thing, to))),
            _ => {
                variables.insert(thing, binding);
            }
        }
    }
    let mut blueprint = blueprints.own_blueprint(unit, ty, &variables, script, &tree.name);
    let words = &mut blueprint.words;
    let object = &mut blueprint.object;
    put_floats(words, state::ORIGIN, &pose.origin);
    put_floats(words, state::AXIS, &pose.axis);
    for (index, thing) in unit.program.objects.types[ty]
        .things
        .iter()
        .enumerate()
        .filter(|(_, it)| it.kind == ThingKind::Position)
    {
        let given = positions.iter().find(|(own, _)| *own == index).map(|(_, to)| to);
        let given =
            given.map(|to| [to.point[0], to.point[1], plan.floors[to.floor as usize].height_at(to.point)]);
        for offset in (thing.offset..).step_by(thing.stride as usize).take(thing.length.unwrap_or(1) as usize)
        {
            let spot = given.unwrap_or_else(|| pose.apply(spot_in(words, offset)));
            put_floats(words, offset, &spot);
        }
    }
    let outlines = object.footprints.iter_mut().map(|it| &mut it.outline);
    let outlines = outlines
        .chain(object.sensors.iter_mut().map(|it| &mut it.0))
        .chain(object.lines.iter_mut().map(|it| &mut it.0));
    for outline in outlines {
        pose.place(outline);
    }
    for (_, direction) in &mut object.orientations {
        *direction = pose.turn(*direction);
    }
    for (passage, ends) in object.passages.iter_mut().zip(&blueprint.ends) {
        passage.ends = ends.map(|offset| spot_in(words, offset));
    }
    check_heights(&tree.name, &object.passages, &plan.floors, &mut unit.reporter);

    let objects = &mut unit.program.objects;
    let base = objects.words.len();
    let name = tree.name.text.clone();
    if base + words.len() <= limits::OBJECT_WORDS {
        objects.words.append(words);
        objects.placed[index] =
            Object { name, span: tree.name.span, ty: ty as u32, base: base as u32, ..blueprint.object };
    } else if unit.reporter.diagnostics.last().is_none_or(|last| last.code != "too-large") {
        let message = format!("with `{name}` the objects hold more than {} values", limits::OBJECT_WORDS);
        unit.reporter.report(
            Diagnostic::error("too-large", tree.name.span, message).help("make their arrays shorter"),
        );
    }
}
