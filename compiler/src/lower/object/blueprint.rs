//! Works out an object's first state and its geometry, in its own coordinates.

use crowdc_grammar::expression::{Binding, ExprId};
use crowdc_grammar::sobj::tree::Member;
use crowdc_grammar::vic::tree::Points;
use crowdc_grammar::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use super::hands::check_gesture;
use super::layout::fixed_offset;
use super::long_commands::check_durations;
use super::parts::{add_movement, form_of};
use super::ranges::{range_of, value_within};
use crate::Type;
use crate::input::scripts::Script;
use crate::ir::Expr;
use crate::lower::code::Code;
use crate::lower::code::behavior_calls::own_routine;
use crate::lower::code::object_scope::Selection;
use crate::lower::context::object_types::ScopedMember;
use crate::lower::context::unit::Unit;
use crate::lower::context::value::{Expected, Value};
use crate::objects::{Footprint, Object, Outline, Passage, ThingKind, state};
use crate::scene::Point;

const USUAL_COST: f64 = 3.0;

#[derive(Clone, Default)]
pub struct Blueprint {
    pub words: Vec<u64>,
    /// The object, still without a name or a place. The ends of its passages are yet to be read from its state.
    pub object: Object,
    /// The offsets of the positions at the ends of each passage.
    pub ends: Vec<[u32; 2]>,
}

impl Blueprint {
    /// Writes words of the first state. Those past its end are dropped, since a state that is too large has been
    /// reported.
    pub fn set(&mut self, offset: u32, words: impl IntoIterator<Item = u64>) {
        for (own, word) in self.words.iter_mut().skip(offset as usize).zip(words) {
            *own = word;
        }
    }
}

/// The blueprint of each type for objects that have no `WITH`, by type.
#[derive(Default)]
pub struct Blueprints {
    usual: FxHashMap<usize, Blueprint>,
}

impl Blueprints {
    /// Checks the geometry and first values of every type, also of those that no scene places.
    pub fn check_all(&mut self, unit: &mut Unit) {
        for ty in 0..unit.objects.types.len() {
            self.blueprint(unit, ty, &FxHashMap::default(), unit.objects.types[ty].scopes[0].script);
        }
    }

    /// The blueprint of a type. `with` overrides the first values of some `VAR`s, by their things, with text from
    /// `script`.
    pub fn blueprint<'a>(
        &mut self,
        unit: &mut Unit<'a>,
        ty: usize,
        with: &FxHashMap<usize, &Binding>,
        script: &'a Script,
    ) -> Blueprint {
        if let Some(usual) = self.usual.get(&ty).filter(|_| with.is_empty()) {
            return usual.clone();
        }
        let size = unit.program.size_of(unit.program.objects.types[ty].layout);
        let mut blueprint = Blueprint { words: vec![0; size], ..Blueprint::default() };
        let count = unit.objects.types[ty].things.len();
        let fittings = unit.objects.types[ty].fittings.clone();
        let mut code = Code::for_object(unit, ty, 0);
        let draws = code.block(|code| {
            for index in 0..count {
                code.scoped(|code| {
                    give_first_value(
                        code,
                        index,
                        with.get(&index).map(|it| (script, it.value)),
                        &mut blueprint,
                    )
                });
            }
        });
        for written in fittings {
            code.in_declaration(written, |code| {
                code.captured(|code| add_fitting(code, written, &mut blueprint))
            });
        }
        if !draws.is_empty() {
            let function = code.unit.program.reserve_function();
            blueprint.object.initialise = Some(function);
            code.append(draws);
            let name = format!("{}.initialise", code.unit.program.objects.types[ty].name);
            code.finish(function, name);
        }
        if with.is_empty() {
            self.usual.insert(ty, blueprint.clone());
        }
        blueprint
    }

    /// The blueprint of one object. A mistake that only its `WITH`s cause is reported at the object, and not in its
    /// type.
    pub fn own_blueprint<'a>(
        &mut self,
        unit: &mut Unit<'a>,
        ty: usize,
        with: &FxHashMap<usize, &Binding>,
        script: &'a Script,
        name: &Name,
    ) -> Blueprint {
        let usual = self.blueprint(unit, ty, &FxHashMap::default(), script);
        if with.is_empty() {
            return usual;
        }
        let before = unit.reporter.diagnostics.len();
        let blueprint = self.blueprint(unit, ty, with, script);
        let (known, own) = unit.reporter.diagnostics.split_at_mut(before);
        let is_new = |found: &&mut Diagnostic| {
            found.span.file != name.span.file && known.iter().all(|known| known.span != found.span)
        };
        for found in own.iter_mut().filter(is_new) {
            found.related.push((found.span, "it shows here, in its type".into()));
            found.message = format!("with the values given to `{}`, {}", name.text, found.message);
            found.span = name.span;
            found.label = None;
        }
        blueprint
    }
}

fn give_first_value<'a>(
    code: &mut Code<'_, 'a>,
    index: usize,
    other: Option<(&'a Script, ExprId)>,
    blueprint: &mut Blueprint,
) -> Option<()> {
    let ty = code.inside().ty;
    let written = code.unit.objects.types[ty].things[index].written[0];
    let thing = code.whole(index, code.unit.objects.types[ty].things[index].name.span)?;
    let offset = thing.offset.constant()? as u32;
    let count = thing.count() as usize;
    match written.member {
        Member::Variable { declared, values, least, most } => {
            let expected = Expected::Type(thing.variable.ty);
            let range =
                code.in_declaration(written, |code| range_of(code, thing.variable.ty, [*least, *most]));
            let name = &declared.name.text;
            for (item, &id) in values.iter().enumerate().take(if other.is_some() { 1 } else { count }) {
                let lower = |code: &mut Code<'_, 'a>| match other {
                    Some((script, id)) => {
                        outside_object(code, script, |code| value_within(code, id, expected, name, &range))
                    }
                    None => {
                        code.in_declaration(written, |code| value_within(code, id, expected, name, &range))
                    }
                };
                let is_for_all = values.len() == 1 || other.is_some();
                let items = if is_for_all { thing.clone() } else { code.item_of(&thing, Expr::number(item)) };
                first_value(code, &items, written, lower, blueprint);
            }
        }
        Member::Position { points, orientations, is_fixed, .. } => {
            if let Some(orientations) = orientations {
                let directions =
                    code.in_declaration(written, |code| fixed_directions(code, orientations, count));
                let offsets = (offset..).step_by(state::POSITION_WORDS as usize).take(count);
                blueprint.object.orientations.extend(offsets.zip(directions.into_iter().cycle()));
            }
            let spots: Vec<_> = code.in_declaration(written, |code| {
                points.points.iter().filter_map(|&id| code.fixed_spot(id)).collect()
            });
            let words = spots
                .iter()
                .cycle()
                .take(count)
                .flat_map(|spot| spot.iter().copied().chain([f64::from(!is_fixed)]));
            blueprint.set(offset, words.map(f64::to_bits));
        }
        Member::Part { form, .. } => {
            let form = code.in_declaration(written, |code| form_of(code, form.as_ref()?, count));
            blueprint.object.forms.push(form.unwrap_or_default().into());
            blueprint.set(offset, std::iter::repeat_n(1, count));
        }
        Member::Gesture { .. } => {
            check_durations(code, &thing);
            check_gesture(code, &thing);
        }
        Member::Command { .. } => {
            check_durations(code, &thing);
            let all = code.unit.objects.types[ty].things[index].written.clone();
            for (ordinal, written) in all.into_iter().enumerate() {
                code.in_declaration(written, |code| {
                    add_movement(code, index, ordinal == 0, written, blueprint)
                });
            }
            blueprint.set(offset + count as u32, std::iter::repeat_n(1f64.to_bits(), count));
        }
        Member::Sensor { points, is_fixed, .. } => {
            let outline = code.in_declaration(written, |code| fixed_region(code, points, *is_fixed))?;
            blueprint.object.sensors.push((outline, offset));
        }
        _ => {}
    }
    Some(())
}

/// The `ORIENTATION` of a `POS` with that many items: one direction for each, or one for all.
fn fixed_directions(code: &mut Code, written: &Points, items: usize) -> Vec<Point> {
    if ![1, items].contains(&written.points.len()) {
        let message = format!("there are {} directions for {items} of these", written.points.len());
        code.fail(
            Diagnostic::error("bad-value", written.span, message).help("give one for each, or one for all"),
        );
    }
    let mut directions = Vec::new();
    for &id in &written.points {
        let direction = code.fixed_point(id);
        if direction == Some([0.0; 2]) {
            let error = Diagnostic::error("bad-value", code.syntax(id).span, "(0 0) is no direction");
            code.fail(error.help("(1 0) is along the object's x axis"));
        }
        directions.extend(direction);
    }
    directions
}

/// Lowers text of a scene, which sees nothing of the object.
fn outside_object<'a, T>(
    code: &mut Code<'_, 'a>,
    script: &'a Script,
    lower: impl FnOnce(&mut Code<'_, 'a>) -> T,
) -> T {
    let inside = code.object.take();
    let own = std::mem::replace(&mut code.script, script);
    let result = lower(code);
    code.object = inside;
    code.script = own;
    result
}

/// Gives items their first value. A value that is not constant is drawn for each item when the run starts.
fn first_value<'a>(
    code: &mut Code<'_, 'a>,
    items: &Selection,
    written: ScopedMember,
    lower: impl FnOnce(&mut Code<'_, 'a>) -> Value,
    blueprint: &mut Blueprint,
) {
    let (effects, value) = code.captured(lower);
    match value.words.iter().map(Expr::constant).collect::<Option<Vec<_>>>().zip(items.offset.constant()) {
        Some((words, offset)) if effects.is_empty() => {
            blueprint
                .set(offset as u32, words.iter().copied().cycle().take(words.len() * items.count() as usize));
            let ty = code.inside().ty;
            if code.unit.program.objects.types[ty].things[items.index].length.is_none() {
                code.inside().known.insert(items.index, value);
            }
        }
        _ => code.for_items(items, written.span, |code, item, _| {
            code.append(effects);
            code.write(item.variable.slots(), value);
        }),
    }
}

/// The outline of a footprint or a sensor. Gives `None` after reporting an error.
fn fixed_region(code: &mut Code, points: &Points, is_fixed: bool) -> Option<Outline> {
    let outline = code.outline(points)?;
    Some(Outline { points: outline, height: code.fixed_spot(points.points[0])?[2], is_fixed })
}

fn add_fitting(code: &mut Code, written: ScopedMember, blueprint: &mut Blueprint) -> Option<()> {
    match written.member {
        Member::Blocks { points, is_fixed, condition, tall } => {
            let outline = fixed_region(code, points, *is_fixed);
            let tall = tall.and_then(|id| code.number_in(id, "TALL", crate::limits::TALL));
            let condition = condition.map_or(Some(None), |id| truth_offset(code, id).map(Some))?;
            blueprint.object.footprints.push(Footprint { outline: outline?, condition });
            blueprint.object.footprint_heights.push(tall.unwrap_or(f64::INFINITY));
        }
        Member::Line { points, thing } => {
            let spots: Vec<_> = points.points.iter().filter_map(|&id| code.fixed_spot(id)).collect();
            let thing = thing.map_or(Some(None), |id| {
                code.pick(id, None).and_then(|thing| fixed_offset(code, &thing, id)).map(Some)
            })?;
            let points = spots.iter().map(|&[x, y, _]| [x, y]).collect();
            blueprint
                .object
                .lines
                .push((Outline { points, height: spots.first()?[2], is_fixed: true }, thing));
        }
        Member::Passage { from, to, behavior, cost, condition } => {
            let exists = condition.map(|id| code.constant(id, Expected::Type(Type::Boolean)).word());
            let ends = [*from, *to].map(|id| {
                code.pick_one(id, ThingKind::Position).and_then(|end| fixed_offset(code, &end, id))
            });
            let cost = cost.map_or(Some(USUAL_COST), |id| code.number_in(id, "COST", 0.0..=1e6));
            let (routine, values) = own_routine(code, behavior)?;
            let Some(arguments) = values.iter().flat_map(|value| &value.words).map(Expr::constant).collect()
            else {
                let error = Diagnostic::error(
                    "not-constant",
                    behavior.span,
                    "the arguments of a passage must be known before the run",
                );
                code.fail(error.help("use numbers and constants"));
                return None;
            };
            if exists == Some(Expr::Integer(0)) {
                return None;
            }
            code.unit.program.objects.routines[routine.0 as usize].is_root = true;
            let ends = [ends[0]?, ends[1]?];
            let cost = cost?;
            blueprint.ends.push(ends);
            blueprint.object.passages.push(Passage { ends: [[0.0; 3]; 2], routine, arguments, cost });
        }
        _ => {}
    }
    Some(())
}

/// The offset of the boolean `VAR` that an expression names. Gives `None` after reporting an error.
fn truth_offset(code: &mut Code, id: ExprId) -> Option<u32> {
    let variable = code.pick_one(id, ThingKind::Variable)?;
    code.convert(variable.variable.value(), Expected::Type(Type::Boolean), code.syntax(id).span);
    fixed_offset(code, &variable, id)
}
