//! Values and positions as text.

use std::fmt;
use std::fmt::Write;
use std::ops::Range;

pub use crowdc_compiler::Decimal;
use crowdc_compiler::scene::Scene;
use crowdc_compiler::{Type, limits};
use crowdc_motion::Location;

use crate::state::handle::Handle;
use crate::state::shared::Shared;

/// A string as code passes it: an index into `Program::strings`, or a range of `Effects::text` if it was joined.
#[derive(Copy, Clone)]
pub struct Text(pub u64);

impl Text {
    const IS_JOINED: u64 = 1 << 63;
    const LENGTH_BITS: u32 = limits::JOINED_BYTES.ilog2() + 1;

    /// The range is no longer than `limits::JOINED_BYTES`.
    pub fn joined(range: Range<usize>) -> Text {
        Text(Text::IS_JOINED | (range.start as u64) << Text::LENGTH_BITS | range.len() as u64)
    }

    /// Where it lies in `Effects::text`, if it was joined.
    pub fn range(self) -> Option<Range<usize>> {
        let start = (self.0.checked_sub(Text::IS_JOINED)? >> Text::LENGTH_BITS) as usize;
        Some(start..start + (self.0 % (1 << Text::LENGTH_BITS)) as usize)
    }

    /// `joined` is the `Effects::text` of the code that passed it.
    pub fn read<'t>(self, shared: &'t Shared, joined: &'t str) -> &'t str {
        self.range().map_or_else(|| shared.program.strings[self.0 as usize].as_str(), |range| &joined[range])
    }
}

/// For a joined string, `text` must be the `Effects::text` that holds it.
pub fn write_value(text: &mut String, shared: &Shared, ty: Type, words: &[u64]) -> fmt::Result {
    let program = &shared.program;
    let float = |index: usize| f64::from_bits(words[index]);
    let word = words[0];
    let index = (word as usize).wrapping_sub(1);
    match ty {
        Type::Integer => write!(text, "{}", word as i64),
        Type::Float => write!(text, "{}", Decimal(float(0))),
        Type::Boolean => write!(text, "{}", word != 0),
        Type::Text if let Some(range) = Text(word).range() => {
            text.extend_from_within(range);
            Ok(())
        }
        Type::String | Type::Text => text.write_str(&program.strings[word as usize]),
        Type::Compound(_) => match program.compounds.item(ty) {
            Some(item) => {
                write_parts(text, shared, "[]", program.compounds.items(ty, words).map(|it| (item, it)))
            }
            None => {
                let members = program.compounds.members(ty).iter();
                write_parts(text, shared, "()", members.map(|it| (it.ty, &words[it.offset as usize..])))
            }
        },
        Type::Vec => write!(text, "({} {})", Decimal(float(0)), Decimal(float(1))),
        Type::Enum(id) => text.write_str(&program.enums[id.0 as usize].variants[word as usize]),
        Type::Agent if shared.resident(Handle(word)).is_some() => write!(text, "#{}", Handle(word).id()),
        Type::Object if word != 0 => text.write_str(&program.objects.placed[index].name),
        Type::Place if word != 0 => text.write_str(&program.scene.places[index].name),
        Type::Group => text.write_str(
            &shared
                .state
                .groups
                .slot_of(word)
                .map_or("none".into(), |slot| shared.state.groups[slot].name.text(program)),
        ),
        Type::Emotion => text.write_str(&program.crowd.emotions[program.crowd.emotion_at(float(0)) as usize]),
        Type::Status if word != 0 => text.write_str(&program.crowd.statuses[index]),
        Type::Tag if word != 0 => text.write_str(&program.scene.tags[index].name),
        Type::Event if word != 0 => text.write_str(&program.events[index]),
        _ => text.write_str("none"),
    }
}

/// Writes values between two brackets, with a space between them.
pub fn write_parts<'w>(
    text: &mut String,
    shared: &Shared,
    brackets: &str,
    parts: impl Iterator<Item = (Type, &'w [u64])>,
) -> fmt::Result {
    text.push_str(&brackets[..1]);
    for (index, (ty, words)) in parts.enumerate() {
        if index > 0 {
            text.push(' ');
        }
        write_value(text, shared, ty, words)?;
    }
    text.write_str(&brackets[1..])
}

/// A position as a scene would write it, in metres.
pub fn shown(scene: &Scene, Location { floor, position }: Location) -> String {
    let [x, y] = position.to_array().map(rounded);
    match scene.height_at(floor, position) {
        0.0 => format!("({x} {y})"),
        height => format!("({x} {} {y})", rounded(height)),
    }
}

pub fn rounded(metres: f64) -> Decimal {
    Decimal((metres * 100.0).round() / 100.0)
}

/// Writes the values of a `print` or a join, with `gap` between them. `format` is an index into `Program::formats`.
pub fn write_values(text: &mut String, shared: &Shared, format: usize, mut words: &[u64], gap: &str) {
    for (index, &ty) in shared.program.formats[format].iter().enumerate() {
        if index > 0 {
            text.push_str(gap);
        }
        _ = write_value(text, shared, ty, words);
        words = &words[ty.words() as usize..];
    }
}
