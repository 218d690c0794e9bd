//! Turns a behaviour into a routine, once for each list of the types of its arguments.

use crowdc_grammar::sobj::tree::{Command, Line};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::behavior::{BehaviorLowering, Undo, answer_probe, bind_local, lower_test};
use super::deadlocks::check_deadlocks;
use super::debug_info::lower_debug_info;
use crate::frame::Layout;
use crate::ir::{Area, Ending, Expr, FunctionId, Slot};
use crate::lower::code::Code;
use crate::lower::context::fingerprint::fingerprint;
use crate::lower::context::object_types::LoweredRoutine;
use crate::lower::context::routines::is_mark;
use crate::lower::context::unit::Unit;
use crate::lower::context::value::{Storage, Value, Variable};
use crate::objects::{Routine, RoutineId, process};
use crate::{Type, limits};

/// Splits a behaviour after the last of the `CheckVar`s with which it begins. Those say whether it is on offer.
fn split_top(body: &[Line]) -> (&[Line], &[Line]) {
    let top = body.iter().take_while(|line| {
        is_mark(line) || matches!(line.command, Command::CheckVar(_) | Command::Uninterrupted)
    });
    let last = top.enumerate().filter(|(_, line)| matches!(line.command, Command::CheckVar(_))).last();
    body.split_at(last.map_or(0, |(index, _)| index + 1))
}

fn spans_of(lines: &[Line]) -> Vec<Span> {
    let with_inner = |line: &Line| match &line.command {
        Command::If { then, otherwise, .. } => {
            [vec![line.span], spans_of(then), vec![line.span], spans_of(otherwise), vec![line.span]].concat()
        }
        Command::While { body, .. } | Command::OnCancel(body) => {
            [vec![line.span], spans_of(body), vec![line.span]].concat()
        }
        _ => vec![line.span],
    };
    lines.iter().flat_map(with_inner).collect()
}

/// Checks every behaviour, as far as that can be done without the types of its arguments.
pub fn lower_behaviors(unit: &mut Unit) {
    for ty in 0..unit.objects.types.len() {
        for behavior in 0..unit.objects.types[ty].behaviors.len() {
            let routine = unit.general_routine(ty, behavior);
            let tree = unit.objects.types[ty].behaviors[behavior].tree;
            let Some(always) = tree.body.iter().find(|line| matches!(line.command, Command::DoAlways)) else {
                continue;
            };
            let problem = match routine {
                _ if !tree.parameters.is_empty() => "nobody gives it arguments",
                Some(routine) if unit.objects.routines[routine.0 as usize].moves_agent => {
                    "it has no agent to move"
                }
                _ => {
                    if let Some(routine) = routine {
                        unit.program.objects.types[ty].always.push(routine);
                        unit.program.objects.routines[routine.0 as usize].is_root = true;
                    }
                    continue;
                }
            };
            let message = format!("`{}` runs by itself, so {problem}", tree.name.text);
            unit.reporter
                .report(Diagnostic::error("misplaced", always.span, message).help("take out `DoAlways`"));
        }
        unit.program.objects.types[ty].usual = unit.usual_routines(ty);
        check_deadlocks(unit, ty);
    }
}

pub fn lower_routine(unit: &mut Unit, ty: usize, behavior: usize, given: &[Type]) -> Option<RoutineId> {
    let types = unit
        .parameter_types(ty, behavior)
        .into_iter()
        .zip(given)
        .map(|(declared, &given)| (given, declared.unwrap_or(given)));
    let declared = &unit.objects.types[ty].behaviors[behavior];
    let tree = declared.tree;
    let scope = declared.scope;
    let own_name = declared.name.text.clone();
    let parameters: Vec<_> = tree.parameters.iter().map(|(_, name)| name).zip(types).collect();
    let name = format!("{}.{own_name}", unit.objects.types[ty].tree.name.text);
    let [run, cancel, offers] = [(); 3].map(|()| unit.program.reserve_function());
    let (top, rest) = split_top(&tree.body);
    let mut layout = Layout {
        name: name.clone(),
        size: process::SIZE,
        fingerprint: fingerprint(unit.sources, spans_of(&tree.body)),
        ..Layout::default()
    };

    let mut code = Code::for_object(unit, ty, scope);
    let mut variables = Vec::new();
    for &(name, (given, ty)) in &parameters {
        let storage = Storage::Memory { area: Area::Frame, offset: layout.push_values(&name.text, ty, 1) };
        variables.push((given, Variable { ty, span: name.span, writable: true, storage }));
    }
    let only_parameter = match &variables[..] {
        [(_, only)] => Some(only.clone()),
        _ => None,
    };
    let mut lowering = BehaviorLowering { only_parameter, ..BehaviorLowering::default() };
    let mut must_poll = false;
    let lowered = code.resumable(&mut layout, |code| {
        for ((name, _), (given, variable)) in parameters.iter().zip(variables) {
            if given != variable.ty {
                code.write(variable.slots(), Value::load(given, variable.slots()).widened(variable.ty));
            }
            bind_local(code, name, variable);
        }
        code.must_poll = false;
        for line in top {
            lowering.line(code, line, Ending::Refused);
        }
        must_poll = code.must_poll;
        answer_probe(code, Expr::Integer(1));
        for line in rest {
            lowering.line(code, line, Ending::Failed);
        }
    });
    code.append(lowered.body);
    code.return_integer(Ending::Done);

    code.finish(run, name.clone());

    let cancel_depth =
        lower_cancel(Code::for_object(unit, ty, scope), lowering.undos, &mut layout, cancel, &name);
    let depth = cancel_depth.max(lowering.depth) + 1;
    let before = unit.reporter.diagnostics.len();
    lower_offers(Code::for_object(unit, ty, scope), &parameters, top, offers, &name);
    let waits = (lowered.point, lowering.waits);
    let debug_info =
        lower_debug_info(Code::for_object(unit, ty, scope), tree, top, lowering.tests, waits, &name);
    unit.reporter.diagnostics.truncate(before);
    unit.reporter.check_frame_size(
        &tree.name,
        layout.size,
        "each `DoBehavior` has room of its own; make fewer",
    );
    if depth > limits::NESTING {
        unit.reporter.report_nesting(&tree.name);
    }
    let fits = layout.size <= limits::FRAME_WORDS && depth <= limits::NESTING;
    let layout = unit.program.add_layout(layout);
    let name = unit.pools.string(&own_name) as u32;
    unit.program.objects.routines.push(Routine {
        name,
        given: given.into(),
        ty: ty as u32,
        layout,
        run,
        cancel,
        is_root: false,
        must_poll,
        attaches: lowering.attaches,
        writes: lowering.writes,
        debug_info: debug_info.into(),
    });
    let BehaviorLowering { moves_agent, is_long, locks, .. } = lowering;
    unit.objects.routines.push(LoweredRoutine {
        offers,
        point: lowered.point,
        moves_agent,
        is_long,
        depth,
        locks,
    });
    fits.then_some(RoutineId(unit.objects.routines.len() as u32 - 1))
}

/// Makes the cancel function, which undoes last things first. Gives how deep the behaviours that it calls nest.
fn lower_cancel<'a>(
    mut code: Code<'_, 'a>,
    undos: Vec<Undo<'a>>,
    layout: &mut Layout,
    id: FunctionId,
    name: &str,
) -> u32 {
    let mut lowering =
        BehaviorLowering { cancelling: Some(std::mem::take(layout)), ..BehaviorLowering::default() };
    for undo in undos.into_iter().rev() {
        match undo {
            Undo::Routine(cancel, frame) => code.call(cancel, frame),
            Undo::Block(armed, lines, locals) => {
                code.inside().locals = locals;
                code.when(Slot::frame(armed).integer(), |code| lowering.lines(code, lines));
            }
        }
    }

    *layout = lowering.cancelling.unwrap_or_default();
    code.finish(id, format!("{name}.cancel"));
    lowering.depth
}

fn lower_offers(
    mut code: Code,
    parameters: &[(&Name, (Type, Type))],
    top: &[Line],
    id: FunctionId,
    name: &str,
) {
    code.inside().base = code.parameter(Type::Integer, Span::default()).value().word();
    let given: Vec<_> =
        parameters.iter().map(|(name, (given, _))| code.parameter(*given, name.span)).collect();
    for ((name, (_, ty)), given) in parameters.iter().zip(given) {
        let value = code.loaded(given.ty, given.slots());
        let slots = code.locals(*ty);
        code.write(slots.clone(), value.widened(*ty));
        bind_local(
            &mut code,
            name,
            Variable { ty: *ty, span: name.span, writable: true, storage: Storage::Locals(slots) },
        );
    }
    for line in top {
        if let Command::CheckVar(test) = &line.command {
            let holds = lower_test(&mut code, test);
            code.when(holds.equals_zero(), |code| code.return_integer(0));
        }
    }
    code.return_integer(1);
    code.finish(id, format!("{name}.offers"));
}
