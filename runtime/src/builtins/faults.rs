//! The calls by which code stops the run, and their messages.

use crowdc_compiler::ir::Checked;
use crowdc_compiler::limits;
use crowdc_compiler::program::MachineId;

use crate::builtins::types::{Fallible, Object, Text};
use crate::engine::context::Context;
use crate::text::{Decimal, write_values};

/// Notes a state for the message of `cycle`.
pub fn note_state(context: &mut Context, state: u32, is_first: bool) {
    let cycle = &mut context.scratch.cycle;
    if is_first {
        cycle.clear();
    }
    if !cycle.contains(&state) {
        cycle.push(state);
    }
}

pub fn cycle(context: &Context, machine: MachineId) -> Fallible {
    let states = &context.shared.program.machine(machine).states;
    let names: Vec<_> = context.scratch.cycle.iter().map(|&state| states[state as usize].as_str()).collect();
    let chain = names.join("`, `");
    let count = limits::TRANSITIONS;
    Err(format!("{count} transitions in one step, through `{chain}`: one of them needs TIMEGATE"))
}

/// `operation` is an index into `Checked::ALL`.
pub fn operation(_: &Context, operation: usize, left: u64, right: u64) -> Fallible {
    Err(Checked::ALL[operation].failure(left, right))
}

pub fn assertion(context: &mut Context, format: usize, values: &[u64]) -> Fallible {
    let text = &mut context.scratch.effects.text;
    let start = text.len();
    text.push_str(if values.is_empty() { "assertion failed" } else { "assertion failed: " });
    write_values(text, context.shared, format, values, " ");
    Err(text.split_off(start))
}

pub fn joined(context: &Context, text: Text) -> Fallible {
    Err(format!("{:?} was joined at run time, so it cannot be stored", context.text(text)))
}

pub fn variable(context: &Context, object: Object, name: Text) -> Fallible {
    let object = object.0.map_or("none", |object| &context.shared.object(object).name);
    Err(format!("`{object}` has no variable `{}`", context.shared.program.strings[name.0 as usize]))
}

/// `wanted` says what the value must be.
pub fn value(context: &Context, wanted: Text, value: f64) -> Fallible {
    Err(format!("{}, not {}", context.shared.program.strings[wanted.0 as usize], Decimal(value)))
}

pub fn fuel(_: &Context) -> Fallible {
    let turns = limits::FUEL;
    Err(format!(
        "more than {turns} loop turns and calls in one step, with costly built-ins counting as several"
    ))
}

pub fn depth(_: &Context) -> Fallible {
    Err(format!("calls are nested more than {} deep", limits::CALL_DEPTH))
}
