//! The text of a file, and places in it.

use std::borrow::Cow;
use std::sync::Arc;

use unicode_normalization::{UnicodeNormalization, is_nfc};

pub use crate::encoding::{BAD_BYTE, bad_byte_in, decode, encode_like};
use crate::turns::Turns;

/// A name as it is compared: in NFC, so that it does not matter how its accents are stored.
pub fn normalised(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) { name.into() } else { name.nfc().collect::<String>().into() }
}

/// A file's position in the list of loaded sources.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one file. Both ends lie between characters.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    /// Which copy of the text of a `.vic` loop is meant, among its file's [`Turns`]. It is 0 for the text as written.
    pub turn: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, start: u32, end: u32) -> Span {
        Span { file, turn: 0, start, end }
    }

    /// The same text, in no turn of a loop.
    pub fn as_written(self) -> Span {
        Span { turn: 0, ..self }
    }

    /// The span from the start of this one to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// A word as it was spelt, but `normalised`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A decoded file.
#[derive(Clone, Debug)]
pub struct Source {
    /// The path that messages show.
    pub name: String,
    pub text: String,
    /// The turns of a scene's loops.
    pub turns: Arc<Turns>,
    line_starts: Vec<u32>,
}

impl Source {
    pub fn new(name: String, text: String) -> Source {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Source { name, text, turns: Arc::default(), line_starts }
    }

    /// The bytes of the line in which one lies, with its line break.
    pub fn line_around(&self, offset: u32) -> std::ops::Range<u32> {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        self.line_starts[line - 1]..self.line_starts.get(line).copied().unwrap_or(self.text.len() as u32)
    }

    /// The line and column of a byte, both from 1. Columns count characters.
    pub fn line_and_column(&self, offset: u32) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let rest = &self.text[self.line_starts[line - 1] as usize..];
        let length = (offset - self.line_starts[line - 1]) as usize;
        (line, 1 + rest.char_indices().take_while(|&(at, _)| at < length).count())
    }
}
