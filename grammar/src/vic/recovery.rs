//! How the `.vic` parser gets past a mistake: what might have been meant, and what to skip.

use super::keywords::{self, ITEMS, RESERVED, names_place};
use super::messages::{Extent, stray_word, unsupported_word};
use crate::Diagnostic;
use crate::parsing::input::Input;
use crate::parsing::repair::{Edit, Repair, Site};
use crate::parsing::wording::quoted;
use crate::token::Kind::*;

pub fn repairs(site: &Site) -> Vec<Repair> {
    let mut repairs = Vec::new();
    repairs.extend(site.join_decimal_comma());
    for at in site.recent(1) {
        repairs.extend(site.respell(at, keywords::all().filter(|word| !RESERVED.contains(word))));
    }
    repairs.extend(site.unreserve(RESERVED));
    let is_separator = matches!(site.found(), Some(Semicolon | Comma)) && site.expects("skipped");
    if is_separator || matches!(site.found(), Some(Colon | Assign | Invalid)) {
        repairs.push(site.remove(site.at));
    }
    repairs.extend(unfinished_line(site));
    repairs
}

/// A line that lacks its last name or value took the first word of the next line for it.
fn unfinished_line(site: &Site) -> Option<Repair> {
    let input = site.input;
    let next = site.recent(3).find(|&at| at < site.at && begins_line_of_its_own(input, at))?;
    let start = (site.floor..next).rfind(|&at| matches!(input.kind(at), Some(Keyword(_))))?;
    let message = format!("expected a name or a value after {}", quoted(input.spelling(next - 1)));
    let error = Diagnostic::error("syntax", input.span(next - 1), message);
    let is_unfinished = input.is_word(next - 1) || input.kind(next - 1) == Some(Assign);
    is_unfinished.then(|| Repair { edit: site.fold(start..next, Skipped).proof(1), error })
}

pub fn skips(site: &Site) -> Vec<Edit> {
    let input = site.input;
    let unsupported = unsupported_word(site);
    let culprit = unsupported.map(|(at, ..)| at).or(stray_word(site));
    // Keywords that were read as names are among these; the grammar refuses to skip from there.
    let keywords = (site.floor..site.at).rev().filter(|&at| matches!(input.kind(at), Some(Keyword(_))));
    let here = (input.is_word(site.at) || input.starts_line(site.at) && site.found() != Some(OpenParen))
        .then_some(site.at);
    let mut skips = Vec::new();
    for start in culprit.or(here).into_iter().chain(keywords.take(8)).chain([site.at, site.floor]) {
        let is_item = input.is_one_of(start, ITEMS) || matches!(unsupported, Some((_, _, Extent::Item)));
        let from = lost_line(site, start).unwrap_or(site.at.max(start + 1));
        let item =
            (from..input.tokens.len()).find(|&at| starts_item(input, at)).unwrap_or(input.tokens.len());
        let clauses = (from..item).filter(|&at| !is_item && matches!(input.kind(at), Some(Keyword(_))));
        skips.extend(clauses.take(4).map(|end| site.fold(start..end, Skipped)));
        if start < item {
            skips.push(site.fold(start..item, Skipped).proof(0));
        }
    }
    skips
}

/// A line after an unclosed `(` has been read as a few more coordinates.
pub fn lost_line(site: &Site, start: usize) -> Option<usize> {
    (start + 1..site.at).find(|&at| begins_line_of_its_own(site.input, at))
}

fn begins_line_of_its_own(input: Input, at: usize) -> bool {
    input.starts_line(at) && (matches!(input.kind(at), Some(Keyword(_))) || starts_item(input, at))
}

fn starts_item(input: Input, at: usize) -> bool {
    let follows =
        |words: &[&str]| at > 0 && words.iter().any(|word| input.spelling(at - 1).eq_ignore_ascii_case(word));
    let is_named =
        !input.starts_line(at) && follows(&["OF", "TAG", "TYPE", "TO", "IN", "APPLIES", "NEAR", "TARGET"]);
    !is_named && (input.is_one_of(at, ITEMS) || input.kind(at) == Some(Word) && names_place(input, at))
}
