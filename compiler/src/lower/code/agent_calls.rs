//! The calls that name an agent type or a machine: `spawn`, `direct`, `IS`, and the queries for one type.

use crowdc_grammar::expression::{ExprId, ExprKind, MachineCall};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::Code;
use super::operands::Operands;
use crate::builtins::{Builtin, Constant, Parameter};
use crate::ir::{Expr, Host};
use crate::lower::context::unit::Unit;
use crate::lower::context::value::{Expected, Value, target_words};
use crate::program::MachineId;
use crate::scene::Scene;
use crate::{Type, limits};

/// Splits off the agent type that a query may have as its first argument. An unknown type is reported.
pub fn split_type<'g>(
    code: &mut Code,
    builtin: &Builtin,
    given: &'g [ExprId],
) -> (Option<usize>, &'g [ExprId]) {
    let required =
        builtin.parameters.iter().filter(|(_, kind)| !matches!(kind, Parameter::Optional(_))).count();
    if builtin.takes_type
        && (required + 1..=builtin.parameters.len() + 1).contains(&given.len())
        && let ExprKind::Name(word) = &code.syntax(given[0]).kind
        && (code.unit.symbols.agent_types.get(code.script, word).is_some()
            || !code.is_variable_or_constant(word) && Constant::named(word, false).is_none())
    {
        let name = Name { text: word.clone(), span: code.syntax(given[0]).span };
        return (
            code.unit.symbols.resolve_agent_type(&name, code.unit.scripts, &mut code.unit.reporter),
            &given[1..],
        );
    }
    (None, given)
}

pub fn is_of_type(code: &mut Code, agent: ExprId, ty: &Name, span: Span) -> Value {
    let agent = code.word(agent, Type::Agent);
    let ty =
        code.unit.symbols.resolve_agent_type(ty, code.unit.scripts, &mut code.unit.reporter).unwrap_or(0);
    code.must_poll = true;
    code.host(Host::Is, [agent, Expr::number(ty)], span);
    code.result(Type::Boolean)
}

/// Reads an argument as a machine with its own arguments. Gives `None` after reporting an error.
fn machine_call(code: &mut Code, id: ExprId, usage: &str) -> Option<MachineCall> {
    let syntax = code.syntax(id);
    let (machine, arguments) = match &syntax.kind {
        ExprKind::Call { callee, arguments } => (callee.clone(), arguments.clone()),
        ExprKind::Name(word) => (Name { text: word.clone(), span: syntax.span }, Vec::new()),
        ExprKind::Invalid => return None,
        _ => {
            let error = Diagnostic::error("type-mismatch", syntax.span, "expected a machine");
            code.fail(error.help(format!("write `{usage}`")));
            return None;
        }
    };
    Some(MachineCall { machine, arguments, span: syntax.span })
}

/// `given` is the machine, the target, and perhaps the group, the speed and the radius.
pub fn lower_spawn(code: &mut Code, given: &[ExprId], span: Span) {
    let Some(call) = machine_call(code, given[0], "spawn(Machine(arguments), where)") else { return };
    let symbols = &code.unit.symbols;
    let word = &call.machine.text;
    let is_own_machine = symbols.machines.in_tier(code.script, false, word).is_some();
    let launched = match symbols.agent_types.get(code.script, word) {
        Some(_) if !is_own_machine => {
            spawned_archetype(code.unit, &call).map(|archetype| (archetype, Vec::new()))
        }
        _ => code.launch(&call),
    };
    let mut operands = Operands::default();
    let words = launched.iter().flat_map(|(_, words)| words);
    operands.values.extend(words.map(|word| Value::new(Type::of(word.kind()), word.clone())));
    let argument_count = operands.values.len();
    code.push_operand(&mut operands, |code| code.value(given[1], Expected::Target));
    code.push_operand(&mut operands, |code| {
        given.get(2).map_or(Value::zero(Type::Group), |&id| code.value(id, Expected::Type(Type::Group)))
    });
    for (id, default, what, range) in [
        (given.get(3), Scene::DEFAULT_SPEED, "a speed", limits::SPEED),
        (given.get(4), Scene::DEFAULT_RADIUS, "a radius", limits::RADIUS),
    ] {
        code.push_operand(&mut operands, |code| {
            Value::new(Type::Float, code.drawn(id.copied(), default, what, range))
        });
    }
    let Some((id, _)) = launched else { return };
    let mut own = operands.values.split_off(argument_count);
    let mut words = vec![Expr::Integer(id.0.into())];
    words.extend(target_words(own.remove(0)));
    words.extend(own.into_iter().chain(operands.values).map(Value::word));
    code.host(Host::Spawn, words, span);
}

pub fn lower_direct(code: &mut Code, actor: ExprId, what: ExprId, span: Span) {
    let actor = code.word(actor, Type::Agent);
    let actor = code.kept(Type::Agent, actor);
    code.unit.program.agents.directs = true;
    let call = machine_call(code, what, "direct(agent, Machine(arguments))");
    if let Some((id, words)) = call.and_then(|call| code.launch(&call)) {
        code.host(Host::Direct, [vec![actor, Expr::Integer(id.0.into())], words].concat(), span);
    }
}

/// The archetype that `spawn` makes of an agent type. Gives `None` after reporting an error.
fn spawned_archetype(unit: &mut Unit, call: &MachineCall) -> Option<MachineId> {
    let name = &call.machine;
    let ty = unit.symbols.resolve_agent_type(&call.machine, unit.scripts, &mut unit.reporter)?;
    let (code, problem, help) = if unit.agents.declared[ty].pattern.is_some() {
        (
            "type-mismatch",
            "is a pattern, and `spawn` makes one agent",
            format!("write `GROUP … OF {}`, with a RATE if they come later", name.text),
        )
    } else if !call.arguments.is_empty() {
        ("argument-count", "is an agent type, which takes no arguments", "give it attributes".into())
    } else {
        let archetype = unit.agents.archetype_of(ty, &mut unit.program).filter(|_| {
            unit.agents.check_concrete(
                ty,
                name,
                "be spawned",
                &unit.symbols,
                unit.scripts,
                &mut unit.reporter,
            )
        })?;
        unit.program.machines[archetype.0 as usize].is_root = true;
        return Some(archetype);
    };
    unit.reporter.report(Diagnostic::error(code, call.span, format!("`{}` {problem}", name.text)).help(help));
    None
}
