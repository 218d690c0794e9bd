//! Cuts a table's text into rows of cells, each with its span.

use super::MAX_COLUMNS;
use crate::{Diagnostic, FileId, Span};

pub struct Field {
    pub text: Box<str>,
    pub span: Span,
}

impl Field {
    pub fn is_filled(&self) -> bool {
        !self.text.is_empty()
    }
}

/// Whether a row is empty, a ruled line, or a comment such as `# weekdays`.
pub fn is_blank(fields: &[Field]) -> bool {
    fields.iter().all(|field| field.text.chars().all(|letter| "-=".contains(letter)))
        || fields[0].text.starts_with("# ") && !fields[1..].iter().any(Field::is_filled)
}

/// The rows of a text, each with at least one cell. A line with nothing in it is no row.
pub struct Records<'a> {
    file: FileId,
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    record: csv::StringRecord,
}

impl<'a> Records<'a> {
    pub fn new(file: FileId, text: &'a str, delimiter: u8) -> Records<'a> {
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
        Records { file, text, reader, record: csv::StringRecord::new() }
    }

    fn offset(&self) -> usize {
        self.text.ceil_char_boundary(self.reader.position().byte() as usize)
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.file, start as u32, end as u32)
    }

    /// The cells of the record that has been read from the bytes `start..end`.
    fn fields(&self, start: usize, end: usize) -> Result<Vec<Field>, Box<Diagnostic>> {
        let line = self.text[start..end].trim_start_matches('\n');
        let mut at = end - line.len();
        if self.record.len() > MAX_COLUMNS {
            let message = format!("a table has at most {MAX_COLUMNS} columns");
            return Err(Diagnostic::error("too-large", self.span(at, at), message)
                .help("split the file")
                .into());
        }
        let mut fields = Vec::with_capacity(self.record.len());
        for raw in &self.record {
            let is_quoted = self.text[at..end].starts_with('"');
            // The file doubles each quote within quotes.
            let length = if is_quoted { raw.len() + raw.matches('"').count() } else { raw.len() };
            let inside = at + usize::from(is_quoted);
            let after = self.text.floor_char_boundary((inside + length).min(end));
            if is_quoted && raw.contains('\n') && !self.text[after..end].starts_with('"') {
                let error =
                    Diagnostic::error("bad-table", self.span(at, inside), "this `\"` is never closed");
                return Err(error.help("end the cell with `\"`, and double each `\"` within it").into());
            }
            // The reader takes quotes after a space for text.
            let text = raw.trim();
            let text = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(text, str::trim);
            let written = &self.text[inside..after];
            let (start, length) = written.find(text).map_or((0, written.len()), |start| (start, text.len()));
            fields
                .push(Field { text: text.into(), span: self.span(inside + start, inside + start + length) });
            at = self.text.floor_char_boundary((after + usize::from(is_quoted) + 1).min(end));
        }
        Ok(fields)
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Vec<Field>, Box<Diagnostic>>;

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.offset();
        // Text that is in memory, in rows of any length, gives no error.
        self.reader.read_record(&mut self.record).unwrap_or(false).then(|| self.fields(start, self.offset()))
    }
}
