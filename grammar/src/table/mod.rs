//! Tables of data in CSV, as people and spreadsheets save them.

mod header;
mod records;
mod values;

use logos::Logos;
use records::{Field, Records};
pub use values::Value;

use crate::diagnostic::Report;
use crate::parsing::wording::quoted;
use crate::source::{bad_byte_in, normalised};
use crate::token::Kind;
use crate::{Diagnostic, FileId, Name, Span};

/// The most rows of data in a table.
pub const MAX_ROWS: usize = 1_000_000;
pub const MAX_COLUMNS: usize = 20_000;
/// The most cells in a table, with the empty ones.
pub const MAX_CELLS: usize = 10_000_000;

#[derive(Debug, Default)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// The span of the row that names the columns.
    pub header: Span,
}

#[derive(Debug)]
pub struct Column {
    /// What scripts call it: `arrival_time` for the heading `Arrival time (s)`.
    pub name: Name,
    /// One for each row.
    pub cells: Vec<Cell>,
}

#[derive(Debug)]
pub struct Cell {
    /// Its text, without quotes or the spaces around it.
    pub text: Box<str>,
    pub value: Value,
    pub span: Span,
}

impl Table {
    /// The position of the column with that name, in any case.
    pub fn column(&self, name: &Name) -> Result<usize, Box<Diagnostic>> {
        let wanted = name.text.to_lowercase();
        let mut found = (0..self.columns.len()).filter(|&index| self.columns[index].name.text == wanted);
        let error = match (found.next(), found.next()) {
            (Some(only), None) => return Ok(only),
            (Some(first), Some(second)) => {
                let message = format!("the table has two columns `{wanted}`");
                Diagnostic::error("bad-table", self.columns[second].name.span, message)
                    .related(self.columns[first].name.span, "the first one is here")
                    .help("rename one of them")
            }
            (None, _) => {
                let names =
                    || self.columns.iter().map(|it| it.name.text.as_str()).filter(|it| !it.is_empty());
                let listed: Vec<_> = names().take(12).collect();
                Diagnostic::error(
                    "unknown-field",
                    name.span,
                    format!("the table has no column `{}`", name.text),
                )
                .related(self.header, "this row is taken for its header")
                .help(format!("it has `{}`", listed.join("`, `")))
                .suggest(&wanted, names())
            }
        };
        Err(Box::new(error))
    }
}

impl Cell {
    /// Why no script can use the cell, if that is so. An unused cell may hold anything.
    pub fn problem(&self, column: &str) -> Option<Diagnostic> {
        let error = |message| Diagnostic::error("bad-table", self.span, message);
        let shown = || quoted(&self.text);
        match self.value {
            Value::Empty => Some(error(format!("this row has no `{column}`")).help("fill the cell in")),
            Value::Ambiguous => {
                let [decimal, whole] = [".", ""].map(|mark| self.text.replace(['.', ','], mark));
                let message = format!("{} may have a mark for decimals or for thousands", shown());
                let short = decimal.trim_end_matches('0').trim_end_matches('.');
                let decimal = if short == decimal { format!("{decimal}0") } else { short.into() };
                Some(error(message).help(format!("write `{decimal}` or `{whole}`")))
            }
            Value::BadTime => Some(
                error(format!("{} is no time of day", shown())).help("write one like `7:30` or `19:30:15`"),
            ),
            Value::Text => {
                bad_byte_in(&self.text, self.span).map(|error| Diagnostic { span: self.span, ..error })
            }
            Value::Integer(_) | Value::Float(_) | Value::Boolean(_) => None,
        }
    }

    pub fn name(&self) -> Option<String> {
        self.word().filter(|word| !word.starts_with(char::is_numeric))
    }

    /// The cell as a name, or as the end of one. Spaces and hyphens become `_`, so `North gate` is `North_gate`.
    pub fn word(&self) -> Option<String> {
        let parts: Vec<_> = self.text.split(|c: char| c.is_whitespace() || c == '-').collect();
        let word = normalised(&parts.join("_")).into_owned();
        let is_word = !parts.contains(&"") && is_one_word(&format!("_{word}"));
        (is_word && word.chars().count() <= crate::MAX_NAME_LENGTH).then_some(word)
    }
}

pub(crate) fn is_one_word(text: &str) -> bool {
    Kind::lexer(text).spanned().next() == Some((Ok(Kind::Word), 0..text.len()))
}

/// Reads one file. Gives `None` after adding its mistakes to `diagnostics`.
pub fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<Table> {
    let mut report = Report::default();
    let table = read(file, text, &mut report).map_err(|error| report.add(*error)).ok();
    let is_sound = report.errors().is_empty();
    report.deliver(diagnostics);
    table.filter(|_| is_sound)
}

fn read(file: FileId, text: &str, report: &mut Report) -> Result<Table, Box<Diagnostic>> {
    let (delimiter, position) = header::find(file, text)?;
    let mut records = Records::new(file, text, delimiter).skip(position);
    let headings = records.next().transpose()?.unwrap_or_default();
    let header = headings[0].span.to(headings[headings.len() - 1].span);
    let column = |heading| Column { name: header::column_name(text, heading), cells: Vec::new() };
    let mut table = Table { columns: headings.iter().map(column).collect(), rows: 0, header };
    let width = headings.iter().rposition(Field::is_filled).map_or(0, |last| last + 1);
    for fields in records {
        let fields = fields?;
        if records::is_blank(&fields) {
            continue;
        }
        table.rows += 1;
        if table.rows > MAX_ROWS || table.rows * headings.len() > MAX_CELLS {
            let message = format!("a table has at most {MAX_ROWS} rows and {MAX_CELLS} cells");
            return Err(Diagnostic::error("too-large", fields[0].span, message)
                .help("split the file")
                .into());
        }
        // A note beside the table is harmless, but after a stray comma every cell lies in the wrong column.
        if let Some(extra) =
            fields.iter().skip(width).find(|it| it.is_filled() && fields.len() > headings.len())
        {
            report.add(too_many_cells(extra.span, delimiter, header));
        }
        let end = fields[fields.len() - 1].span;
        let missing =
            std::iter::repeat_with(|| Field { text: "".into(), span: Span { start: end.end, ..end } });
        for (column, Field { text, span }) in table.columns.iter_mut().zip(fields.into_iter().chain(missing))
        {
            column.cells.push(Cell { text, value: Value::Empty, span });
        }
    }
    values::read_all(&mut table.columns, delimiter);
    Ok(table)
}

fn too_many_cells(extra: Span, delimiter: u8, header: Span) -> Diagnostic {
    let help = match delimiter {
        b',' => "put a cell with a comma in double quotes, or write decimals with a point",
        _ => "give the column a heading, or put a cell that holds the separator in double quotes",
    };
    Diagnostic::error("bad-table", extra, "this row has more cells than the header")
        .related(header, "this row is taken for the header")
        .help(help)
}
