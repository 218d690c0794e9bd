//! Writes CSV in which no text can become a formula.

use std::io::{self, Write};

use crate::Error;

pub struct Sheet<W: Write>(csv::Writer<W>);

impl<W: Write> Sheet<W> {
    pub fn new(writer: W) -> Sheet<W> {
        Sheet(csv::Writer::from_writer(writer))
    }

    pub fn add_row(&mut self, cells: impl IntoIterator<Item: Into<String>>) -> Result<(), Error> {
        let cells = cells.into_iter().map(|cell| as_text(cell.into()));
        Ok(self.0.write_record(cells).map_err(io::Error::from)?)
    }

    pub fn finish(mut self) -> Result<(), Error> {
        Ok(self.0.flush()?)
    }
}

/// A spreadsheet works out what follows one of these signs, unless an apostrophe comes first. Where its cells are
/// parted by semicolons or tabs, a cell also begins after those.
fn as_text(cell: String) -> String {
    if cell.parse::<f64>().is_ok_and(f64::is_finite) {
        return cell;
    }
    let mut text = String::new();
    for part in cell.split_inclusive([';', '\t', '\r', '\n']) {
        if part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
            text.push('\'');
        }
        text.push_str(part);
    }
    text
}
