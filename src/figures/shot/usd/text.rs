//! Names and numbers as USD's text has them.

use std::fmt::Write;
use std::sync::LazyLock;

use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::figures::shot::tracks::{Packed, UNIT};

/// A string literal that holds any text.
pub fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' => literal.extend(['\\', letter]),
            '\0' => literal.push(char::REPLACEMENT_CHARACTER),
            ..' ' | '\x7f' => _ = write!(literal, "\\x{:02x}", letter as u32),
            _ => literal.push(letter),
        }
    }
    literal + "\""
}

/// Deals out the identifiers of siblings.
#[derive(Default)]
pub struct Names(FxHashSet<String>);

impl Names {
    /// One that is like the text, and has not been dealt yet.
    pub fn deal(&mut self, text: &str) -> String {
        let mut stem: String =
            text.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '_' }).collect();
        if !stem.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_') {
            stem.insert(0, '_');
        }
        let (mut name, mut number) = (stem.clone(), self.0.len() + stem.len());
        while !self.0.insert(name.clone()) {
            name = format!("{stem}_{number}");
            number += 1;
        }
        name
    }
}

/// The text of each number of ten-thousandths up to 1, with its length.
static FRACTIONS: LazyLock<Vec<([u8; 8], u8)>> = LazyLock::new(|| {
    let entry = |parts: u32| {
        let text = (f64::from(parts) / 1e4).to_string();
        (std::array::from_fn(|at| text.as_bytes().get(at).copied().unwrap_or(0)), text.len() as u8)
    };
    (0..=10_000).map(entry).collect()
});

/// Most of a file is rotations, so they do not go through `fmt`.
pub struct Text {
    pub bytes: Vec<u8>,
    fractions: &'static [([u8; 8], u8)],
}

impl Text {
    pub fn new() -> Text {
        Text { bytes: Vec::new(), fractions: &FRACTIONS }
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
    }

    pub fn integer(&mut self, number: u32) {
        self.push(itoa::Buffer::new().format(number));
    }

    /// To four decimals, with the real part first.
    #[inline]
    pub fn rotation(&mut self, [x, y, z, w]: Packed) {
        let (mut text, mut length) = ([0; 48], 0);
        for (before, part) in [(b'(', w), (b',', x), (b',', y), (b',', z)] {
            let parts = (f32::from(part.unsigned_abs()) * (1e4 / UNIT) + 0.5) as usize;
            let (digits, count) = self.fractions[parts.min(10_000)];
            text[length..][..2].copy_from_slice(&[before, b'-']);
            length += 1 + usize::from(part < 0 && parts > 0);
            text[length..][..8].copy_from_slice(&digits);
            length += usize::from(count);
        }
        text[length] = b')';
        let end = self.bytes.len() + length + 1;
        self.bytes.extend_from_slice(&text);
        self.bytes.truncate(end);
    }

    /// To four decimals.
    pub fn number(&mut self, number: f32) {
        let parts = (f64::from(number.abs()) * 1e4 + 0.5) as u64;
        self.bytes.extend((number < 0.0 && parts > 0).then_some(b'-'));
        self.push(itoa::Buffer::new().format(parts / 10_000));
        let (digits, count) = self.fractions[(parts % 10_000) as usize];
        self.bytes.extend_from_slice(&digits[1..count.into()]);
    }

    pub fn tuple(&mut self, numbers: &[f32]) {
        self.list_in("()", numbers, |text, &number| text.number(number));
    }

    pub fn point(&mut self, point: Vec3) {
        self.tuple(&point.to_array());
    }

    #[inline]
    fn list_in<T>(
        &mut self,
        brackets: &str,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Text, T),
    ) {
        self.push(&brackets[..1]);
        for item in items {
            write(self, item);
            self.push(",");
        }
        self.bytes.pop_if(|last| *last == b',');
        self.push(&brackets[1..]);
    }

    #[inline]
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl FnMut(&mut Text, T)) {
        self.list_in("[]", items, write);
    }

    /// A line that gives an attribute a list. `after` is its metadata, if it has any.
    pub fn array<T>(
        &mut self,
        head: &str,
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut Text, T),
        after: &str,
    ) {
        self.push(&format!("{head} = "));
        self.list(items, write);
        self.push(&format!("{after}\n"));
    }

    /// An attribute's value in each of some frames.
    #[inline]
    pub fn samples<T>(
        &mut self,
        head: &str,
        keys: impl IntoIterator<Item = (u32, T)>,
        mut write: impl FnMut(&mut Text, T),
    ) {
        self.push(&format!("{head}.timeSamples = {{\n"));
        for (frame, value) in keys {
            self.integer(frame);
            self.push(":");
            write(self, value);
            self.push(",\n");
        }
        self.push("}\n");
    }
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push(text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn a_name_is_dealt_even_if_its_next_numbers_are_taken() {
        let mut names = Names::default();
        let dealt = ["a", "a 4", "a 6", "a"].map(|text| names.deal(text));
        assert_eq!(dealt, ["a", "a_4", "a_6", "a_5"]);
    }
}
