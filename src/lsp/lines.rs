//! Between byte offsets and the protocol's positions, whose columns count UTF-16 units.

use crowdc_compiler::Span;
use lsp_types::{Position, Range};

pub struct Lines {
    /// Where each begins, and where its text ends.
    bounds: Vec<(u32, u32)>,
    /// For each character outside ASCII: where it begins, and the offset and the count of units after it.
    wide: Vec<(u32, u32, u32)>,
}

impl Lines {
    /// A line ends in `\n`, `\r\n` or `\r`.
    pub fn new(text: &str) -> Lines {
        let (mut bounds, mut wide, mut start, mut surplus) = (Vec::new(), Vec::new(), 0, 0);
        for (at, character) in text.char_indices() {
            let end = (at + character.len_utf8()) as u32;
            match character {
                '\n' if text[..at].ends_with('\r') => start = end,
                '\n' | '\r' => bounds.push((std::mem::replace(&mut start, end), at as u32)),
                _ if character.is_ascii() => {}
                _ => {
                    surplus += (character.len_utf8() - character.len_utf16()) as u32;
                    wide.push((at as u32, end, end - surplus));
                }
            }
        }
        bounds.push((start, text.len() as u32));
        Lines { bounds, wide }
    }

    fn units_before(&self, offset: u32) -> u32 {
        let before = &self.wide[..self.wide.partition_point(|&(_, end, _)| end <= offset)];
        before.last().map_or(offset, |&(_, end, units)| units + offset - end)
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.bounds.partition_point(|&(start, _)| start <= offset) as u32 - 1
    }

    /// The start and the end of the line that holds an offset.
    pub fn around(&self, offset: u32) -> (u32, u32) {
        self.bounds[self.line_of(offset) as usize]
    }

    pub fn position(&self, offset: u32) -> Position {
        let (start, end) = self.around(offset);
        Position::new(self.line_of(offset), self.units_before(offset.min(end)) - self.units_before(start))
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// A position past an end means that end, and one inside a character its start.
    pub fn offset(&self, position: Position) -> u32 {
        let Some(&(start, end)) = self.bounds.get(position.line as usize) else {
            return self.bounds[self.bounds.len() - 1].1;
        };
        let wanted = self.units_before(start).saturating_add(position.character).min(self.units_before(end));
        let passed = self.wide.partition_point(|&(.., units)| units <= wanted);
        let offset = self.wide[..passed].last().map_or(wanted, |&(_, end, units)| end + wanted - units);
        self.wide.get(passed).map_or(offset, |&(next, ..)| offset.min(next))
    }
}
