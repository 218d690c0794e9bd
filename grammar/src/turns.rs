//! The turns of a scene's loops. Each turn has its own copy of the loop's body, whose spans hold the turn's number.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::table::{Cell, Table};
use crate::{Diagnostic, Name, Source, Span};

/// The turns of one file's loops.
#[derive(Debug, Default)]
pub struct Turns {
    pub loops: Vec<Loop>,
    /// Turn `n` is at `n - 1`.
    pub list: Vec<Turn>,
    /// Each `row.column` as written, with the index of its loop and that of its column.
    pub cells: HashMap<Span, (usize, usize)>,
}

#[derive(Debug)]
pub struct Loop {
    pub variable: Name,
    /// The table whose rows it goes through.
    pub table: Option<Arc<Table>>,
    /// A `PLACES` is a loop through the outlines of a plan. These are their names.
    pub places: Vec<String>,
}

#[derive(Copy, Clone, Debug)]
pub struct Turn {
    /// The turn of the loop around its own, or 0.
    pub outer: u32,
    /// An index into `Turns::loops`.
    pub of: u32,
    /// The value of the loop's variable. Rows count from 1.
    pub value: i64,
}

impl Turns {
    /// A turn and those that it lies in, the innermost first.
    pub fn around(&self, turn: u32) -> impl Iterator<Item = Turn> {
        let numbered = |number: u32| self.list.get(number.checked_sub(1)? as usize).copied();
        std::iter::successors(numbered(turn), move |inner| numbered(inner.outer))
    }

    /// The cell that a `row.column` reads in its turn.
    pub fn cell_at(&self, span: Span) -> Option<&Cell> {
        let &(of, column) = self.cells.get(&span.as_written())?;
        let turn = self.around(span.turn).find(|turn| turn.of as usize == of)?;
        self.loops[of].table.as_ref()?.columns[column].cells.get(turn.value as usize - 1)
    }

    /// The name of the place that a turn of a `PLACES` makes.
    fn place_at(&self, turn: u32) -> Option<&String> {
        let turn = self.around(turn).next()?;
        self.loops[turn.of as usize].places.get(usize::try_from(turn.value).ok()?)
    }

    /// A turn in words, such as "`i` is 2 and `j` is 5".
    pub fn describe(&self, turn: u32) -> String {
        let part = |turn: Turn| format!("`{}` is {}", self.loops[turn.of as usize].variable.text, turn.value);
        let mut parts: Vec<_> = self.around(turn).map(part).collect();
        parts.reverse();
        parts.join(" and ")
    }

    /// Moves a diagnostic from a turn to the text as written: to the cell that it is about, or else to the loop's
    /// body, with the turn in its message.
    fn locate(&self, mut found: Diagnostic) -> Diagnostic {
        let span = found.span;
        if let Some(cell) = self.cell_at(span) {
            found.span = cell.span;
            return found.related(span.as_written(), "the cell is read here");
        }
        if let Some(place) = self.place_at(span.turn).map(|name| format!("`{name}`")) {
            if !found.message.contains(&place) {
                found.message += &format!(", for the place {place}");
            }
            return Diagnostic { span: span.as_written(), ..found };
        }
        if found.code == "duplicate-name"
            && found.related.iter().any(|it| it.0.as_written() == span.as_written())
        {
            found.related.clear();
            found.help = Some("give each turn a name of its own, as in `gate[i]`".into());
        }
        found.message += &format!(", in the turn where {}", self.describe(span.turn));
        found.span = span.as_written();
        for turn in self.around(span.turn) {
            let Some(table) = &self.loops[turn.of as usize].table else { continue };
            let [first, last] = [table.columns.first(), table.columns.last()]
                .map(|column| column.map_or(table.header, |it| it.cells[turn.value as usize - 1].span));
            found = found.related(first.to(last), "the row of that turn");
        }
        found
    }
}

/// Says where diagnostics in loops belong in the text as written. Of those that differ only in their turn, it keeps
/// the first. Each cell keeps its own.
pub fn locate(sources: &[Source], found: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let turns_of = |span: Span| &sources[span.file.0 as usize].turns;
    let mut seen = HashSet::new();
    let mut located = Vec::new();
    for mut diagnostic in found {
        let is_repeated = diagnostic.span.turn != 0;
        if is_repeated {
            diagnostic = turns_of(diagnostic.span).locate(diagnostic);
        }
        for (span, _) in diagnostic.related.iter_mut().filter(|(span, _)| span.turn != 0) {
            *span = turns_of(*span).cell_at(*span).map_or(span.as_written(), |cell| cell.span);
        }
        if !is_repeated || seen.insert((diagnostic.span, diagnostic.code)) {
            located.push(diagnostic);
        }
    }
    located
}
