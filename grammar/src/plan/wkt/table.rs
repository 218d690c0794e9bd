//! Finds the geometries in a table, as GIS tools, spreadsheets and databases export one.

use super::EXAMPLE;
use super::geometry::{Content, content_of};
use crate::diagnostic::Report;
use crate::parsing::wording::quoted;
use crate::{Diagnostic, Span};

const DELIMITERS: [u8; 4] = *b"\t|;,";

/// What exports write where a row has no geometry.
const NULLS: [&str; 5] = ["", "NULL", "\\N", "NA", "None"];

#[derive(Copy, Clone)]
struct Cell<'a> {
    text: &'a str,
    span: Span,
    content: Content,
}

pub struct Table<'a> {
    rows: Vec<Vec<Cell<'a>>>,
    /// The one with the geometries.
    column: usize,
}

impl<'a> Table<'a> {
    /// Reads the text as a table, with the delimiter by which the most cells begin as geometries. Gives `None` if
    /// none do.
    pub fn find(text: &'a str, whole: Span) -> Option<Table<'a>> {
        let readings = DELIMITERS.map(|delimiter| rows_of(text, whole, delimiter));
        let kinds = [Content::Area, Content::Other, Content::Hex];
        let counts = |rows: &[Vec<Cell>]| {
            let cells = || rows.iter().flatten();
            let is_closed = |cell: &&Cell| left_open(cell.text) == 0 && cell.text.ends_with(')');
            let whole = cells().filter(|cell| cell.content == Content::Area).filter(is_closed).count();
            (kinds.map(|kind| cells().filter(|cell| cell.content == kind).count()), whole)
        };
        let rows = readings.into_iter().max_by_key(|rows| counts(rows))?;
        let columns = 0..rows.iter().map(Vec::len).max()?;
        let votes = |column: usize| {
            kinds.map(|kind| {
                rows.iter().filter(|row| row.get(column).is_some_and(|it| it.content == kind)).count()
            })
        };
        let column = columns.max_by_key(|&column| votes(column)).filter(|&column| votes(column) != [0; 3])?;
        Some(Table { rows, column })
    }

    /// Whether each geometry ends in its cell.
    pub fn is_whole(&self) -> bool {
        self.rows.iter().flatten().all(|cell| cell.content == Content::Text || left_open(cell.text) == 0)
    }

    /// The cells to read, each with the others of its row by their headings. A row is passed over only if it is a
    /// heading, a footer or has no geometry.
    pub fn geometries(&self, report: &mut Report) -> Vec<(Span, Vec<(String, String)>)> {
        let is_data = |row: &Vec<Cell>| {
            row.get(self.column).is_some_and(|it| it.content != Content::Text || it.is_spoilt())
        };
        let first = self.rows.iter().position(is_data).unwrap_or(0);
        let header =
            self.rows[..first].iter().rfind(|row| row.get(self.column).is_some_and(|it| !it.is_filler()));
        let heading = |column: usize| header.and_then(|row| row.get(column)).map(|cell| cell.text);
        let mut spans = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let mut areas = (0..row.len()).filter(|&column| row[column].content == Content::Area);
            // A delimiter in a name may have moved the geometry along.
            let column = areas.next().unwrap_or(self.column);
            let rival = areas.next();
            if let Some(rival) = rival {
                let [one, other] =
                    [column, rival].map(|it| heading(it).map_or(format!("number {}", it + 1), quoted));
                let message = format!("the columns {one} and {other} both hold polygons");
                report.add(row[rival].error(message).help("export only the one that is the plan"));
                return Vec::new();
            }
            let own = row.get(column).filter(|cell| match cell.content {
                Content::Text => index >= first && !cell.is_filler() && Some(cell.text) != heading(column),
                _ => true,
            });
            let others =
                (0..row.len()).filter(|&other| other != column && row[other].content == Content::Text);
            let properties =
                others.filter_map(|other| Some((heading(other)?.into(), row[other].text.into())));
            spans.extend(own.map(|cell| (cell.span, properties.collect())));
            let is_own = |cell: &&Cell| own.is_some_and(|own| own.span == cell.span);
            let hides_one = |cell: &&Cell| cell.has_rings() && (own.is_none() || cell.text.contains('\n'));
            if let Some(cell) = row.iter().filter(|cell| !is_own(cell)).find(hides_one) {
                let error = cell.error(format!("cannot read the geometry in {}", quoted(cell.text)));
                report.add(error.help(if cell.text.contains('\n') {
                    "see that each `\"` is closed"
                } else {
                    EXAMPLE
                }));
            }
        }
        spans
    }
}

impl Cell<'_> {
    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error("bad-plan", self.span, message)
    }

    /// Whether it is a spreadsheet's error such as `#REF!`, or hexadecimal that is cut short. Neither is a heading.
    fn is_spoilt(&self) -> bool {
        self.text.starts_with('#') && self.text.ends_with(['!', '?'])
            || self.text == "#N/A"
            || self.text.starts_with("010")
    }

    fn has_rings(&self) -> bool {
        self.content == Content::Text && self.text.contains("((") && self.text.contains("))")
    }

    /// Whether it is empty, a ruled line, a comment, or a count such as `(3 rows)`.
    fn is_filler(&self) -> bool {
        let is_count =
            self.text.strip_prefix('(').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        NULLS.iter().any(|null| null.eq_ignore_ascii_case(self.text))
            || self.text.chars().all(|letter| "-+=:".contains(letter))
            || self.text.starts_with("# ")
            || is_count && !self.text.contains(',')
    }
}

/// How many parentheses.
fn left_open(text: &str) -> isize {
    text.matches('(').count() as isize - text.matches(')').count() as isize
}

fn rows_of(text: &str, whole: Span, delimiter: u8) -> Vec<Vec<Cell<'_>>> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let mut rows = Vec::new();
    let mut at = 0;
    let cell = |start: usize, end: usize| {
        let text = &text[start..end];
        let span = Span { start: start as u32, end: end as u32, ..whole };
        Cell { text, span, content: content_of(text) }
    };
    // Text that is in memory, in rows of any length, gives no error.
    while reader.read_record(&mut record).unwrap_or(false) {
        let end = text.ceil_char_boundary(reader.position().byte() as usize);
        let mut row = Vec::<Cell>::new();
        // The parentheses that the last cell leaves open, if it is a geometry whose commas no quotes protect.
        let mut open = 0;
        for field in record.iter().map(str::trim) {
            // The file doubles a quote within a field, and no geometry has one.
            let plain = field.split('"').next().unwrap_or_default();
            let (start, plain) = text[at..end].find(plain).map_or((at, ""), |offset| (at + offset, plain));
            let is_adjacent = !text[at..start].contains('"');
            at = start + plain.len();
            let balance = left_open(plain);
            match row.last_mut().filter(|_| open > 0 && delimiter == b',' && is_adjacent) {
                Some(last) => {
                    last.text = &text[last.span.start as usize..at];
                    last.span.end = at as u32;
                    open += balance;
                }
                None => {
                    let new = cell(start, at);
                    open = if new.content == Content::Text { 0 } else { balance };
                    row.push(new);
                }
            }
        }
        at = end;
        rows.push(row);
    }
    rows
}
