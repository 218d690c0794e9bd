//! Printing, and the strings that are joined at run time. Those lie among the step's effects, and go with them.

use crowdc_compiler::limits;

use crate::builtins::costs::BYTE;
use crate::builtins::types::{Fallible, Text};
use crate::engine::context::Context;
use crate::engine::effects::Effect;
use crate::text::{write_parts, write_value, write_values};

/// `format` is an index into `Program::formats`.
pub fn print(context: &mut Context, format: usize, values: &[u64]) {
    let text = &mut context.scratch.effects.text;
    let start = text.len();
    write_values(text, context.shared, format, values, " ");
    text.push('\n');
    let line = start..text.len();
    context.charge(BYTE * line.len() as u64);
    context.effect(Effect::Print(line));
}

pub fn join(context: &mut Context, format: usize, values: &[u64]) -> Fallible<Text> {
    let start = context.scratch.effects.text.len();
    write_values(&mut context.scratch.effects.text, context.shared, format, values, "");
    joined_from(context, start)
}

/// The text of a value that begins at `first` in the lists, or of so many items there.
pub fn show(context: &mut Context, format: usize, first: usize, count: usize) -> Fallible<Text> {
    let shared = context.shared;
    let ty = shared.program.formats[format][0];
    let words = &context.scratch.lists[first..];
    let text = &mut context.scratch.effects.text;
    let start = text.len();
    _ = match shared.program.compounds.item(ty).filter(|_| shared.program.compounds.is_open(ty)) {
        Some(item) => write_parts(
            text,
            shared,
            "[]",
            words.chunks(item.words() as usize).take(count).map(|it| (item, it)),
        ),
        None => write_value(text, shared, ty, words),
    };
    joined_from(context, start)
}

fn joined_from(context: &mut Context, start: usize) -> Fallible<Text> {
    let range = start..context.scratch.effects.text.len();
    if range.len() > limits::JOINED_BYTES {
        return Err(format!("this string would be longer than {} bytes", limits::JOINED_BYTES));
    }
    context.charge(BYTE * range.len() as u64);
    Ok(Text::joined(range))
}

/// Negative, zero or positive.
pub fn compare(context: &Context, a: Text, b: Text) -> i64 {
    context.text(a).cmp(context.text(b)) as i64
}
