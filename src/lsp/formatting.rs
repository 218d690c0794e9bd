//! Formats a document as `crowdc fmt` would.

use crowdc_compiler::Language;
use crowdc_grammar::format::format;
use lsp_types::{Range, TextEdit};

use super::documents::Document;
use super::lines::Lines;

/// `None` if it does not parse. The edit leaves out the lines at either end that stay as they are.
pub fn edits(document: &Document) -> Option<Vec<TextEdit>> {
    let (old, new) = (&document.text, format(Language::of(&document.path)?, &document.text).ok()?);
    let lines = |text| str::split_inclusive(text, '\n');
    let alike = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
        pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
    };
    let head = alike(&mut lines(old).zip(lines(&new)));
    let tail = alike(&mut lines(&old[head..]).rev().zip(lines(&new[head..]).rev()));
    let positions = Lines::new(old);
    let range = Range::new(positions.position(head as u32), positions.position((old.len() - tail) as u32));
    let edit = TextEdit::new(range, new[head..new.len() - tail].into());
    Some(if *old == new { Vec::new() } else { vec![edit] })
}
