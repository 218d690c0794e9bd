//! Finds what separates a table's cells, and the row that names its columns.

use super::records::{Field, Records, is_blank};
use super::values::is_numeric;
use crate::source::normalised;
use crate::{Diagnostic, FileId, Name, Span};

/// Of those that fit equally well, the last wins. A comma comes first, as it also stands in titles and decimals.
const DELIMITERS: [u8; 4] = *b",|;\t";

/// How many rows from the top are looked at.
const SAMPLE: usize = 200;

/// The delimiter, and how many records come before the header.
pub fn find(file: FileId, text: &str) -> Result<(u8, usize), Box<Diagnostic>> {
    let reading = |delimiter| {
        let rows: Vec<_> = Records::new(file, text, delimiter).take(SAMPLE).map_while(Result::ok).collect();
        let header = header_among(text, &rows)?;
        let width = rows[header].len();
        let fitting = rows[header..].iter().filter(|row| row.len() == width).count();
        Some(((filled(&rows[header]) > 1, fitting), (delimiter, header)))
    };
    let best = DELIMITERS.into_iter().filter_map(reading).max_by_key(|&(fit, _)| fit);
    best.map(|(_, found)| found).ok_or_else(|| {
        let first = text.lines().next().unwrap_or_default();
        let span = Span::new(file, 0, first.floor_char_boundary(80) as u32);
        let error = Diagnostic::error("bad-table", span, "this table has no row that names its columns");
        error.help("begin it with one such as `origin,people,rate`").into()
    })
}

fn filled(row: &[Field]) -> usize {
    row.iter().filter(|field| field.is_filled()).count()
}

/// The header is the first of the widest rows of words above the numbers. A title may be as wide, but then an empty row
/// follows it.
fn header_among(text: &str, rows: &[Vec<Field>]) -> Option<usize> {
    let written = || (0..rows.len()).filter(|&index| !is_blank(&rows[index]));
    let has_number = |index: usize| rows[index].iter().any(|field| is_numeric(&field.text));
    let mut widths: Vec<_> = written().map(|index| filled(&rows[index])).collect();
    widths.sort_unstable();
    let usual = *widths.get(widths.len() / 2)?;
    let is_apart = |index: usize| {
        let next = rows.get(index + 1).filter(|next| !is_blank(next));
        let end = rows[index][rows[index].len() - 1].span.end as usize;
        next.is_none_or(|next| text[end..next[0].span.start as usize].matches('\n').count() > 1)
    };
    // A title may hold a number too, but it has a row of words below it.
    let first_words = written().find(|&index| !has_number(index) && filled(&rows[index]) >= usual.min(2))?;
    let numbers =
        written().find(|&index| index > first_words && has_number(index) && filled(&rows[index]) >= usual);
    let words = || written().take_while(|&index| Some(index) != numbers).filter(|&index| !has_number(index));
    let widest = words().map(|index| filled(&rows[index])).max()?;
    let candidates = || words().filter(|&index| filled(&rows[index]) == widest);
    candidates().find(|&index| !is_apart(index)).or(candidates().last())
}

/// What scripts call a column: its heading in lower case, without a unit in brackets, and with `_` between its words.
pub fn column_name(text: &str, heading: &Field) -> Name {
    let Span { start, end, .. } = heading.span;
    let written = text[start as usize..end as usize].split(['(', '[']).next().unwrap_or_default().trim_end();
    let lower = normalised(written).to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    Name {
        text: words.collect::<Vec<_>>().join("_"),
        span: Span { end: start + written.len() as u32, ..heading.span },
    }
}
