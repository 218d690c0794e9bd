//! How the `.vic` parser gets past a mistake: what might have been meant, and what to skip.

use super::keywords::{self, ITEMS, RESERVED, TAKE_OPERAND};
use super::lookahead::{is_named, names_place};
use super::messages::stray_word;
use crate::Diagnostic;
use crate::parsing::input::Input;
use crate::parsing::repair::{Edit, Repair, Site};
use crate::parsing::wording::quoted;
use crate::token::Kind::*;

pub fn repairs(site: &Site) -> Vec<Repair> {
    let mut repairs = Vec::new();
    repairs.extend(site.join_decimal_comma());
    // In a `WHO`, a misspelt keyword and the name after it pass for two groups.
    let is_recent = |&at: &usize| at + 1 >= site.at || site.input.kind(at) == Some(GroupName);
    // `GROUP_4` is a crowd's group, however like `GROUP` it looks.
    let is_numbered = |at| site.input.spelling(at).ends_with(|c: char| c.is_ascii_digit());
    for at in site.recent(2).filter(is_recent).filter(|&at| !is_numbered(at)) {
        let respelt = site.respell(at, keywords::all().filter(|word| !RESERVED.contains(word)));
        repairs.extend(respelt.into_iter().map(|repair| with_name(site, repair)));
    }
    repairs.extend(site.unreserve(RESERVED));
    let is_separator = matches!(site.found(), Some(Semicolon | Comma)) && site.expects("skipped");
    if is_separator || matches!(site.found(), Some(Colon | Assign | Invalid)) {
        repairs.push(site.remove(site.at));
    }
    repairs.extend(unfinished_line(site).unwrap_or_default());
    repairs
}

/// After a misspelt keyword, its name may have been taken for a group's.
fn with_name(site: &Site, mut repair: Repair) -> Repair {
    let edit = &mut repair.edit;
    if edit.tokens[0].kind.is_one_of(TAKE_OPERAND) && site.input.kind(edit.range.end) == Some(GroupName) {
        edit.tokens.push(site.input.tokens[edit.range.end].retagged(Word));
        edit.range.end += 1;
    }
    repair
}

/// A line that lacks its last name or value took the first word of the next line for it.
fn unfinished_line(site: &Site) -> Option<Vec<Repair>> {
    let input = site.input;
    let next = site.recent(3).find(|&at| 0 < at && at < site.at && begins_line_of_its_own(input, at))?;
    let starts = (site.floor..next).rev().filter(|&at| starts_clause(input, at)).take(3);
    let message = format!("expected a name or a value after {}", quoted(input.spelling(next - 1)));
    let error = Diagnostic::error("syntax", input.span(next - 1), message);
    let is_unfinished = input.is_word(next - 1) || input.kind(next - 1) == Some(Assign);
    let repair = |start| Repair { edit: site.fold(start..next, Skipped).proof(1), error: error.clone() };
    is_unfinished.then(|| starts.map(repair).collect())
}

pub fn skips(site: &Site) -> Vec<Edit> {
    let input = site.input;
    // Keywords that were read as names are among these; the grammar refuses to skip from there.
    let keywords =
        (site.floor..site.at).rev().filter(|&at| matches!(input.kind(at), Some(Keyword(_) | Loop)));
    let here = (input.is_word(site.at) || input.starts_line(site.at) && site.found() != Some(OpenParen))
        .then_some(site.at)
        .filter(|&at| !starts_item(input, at));
    let mut skips = Vec::new();
    for start in stray_word(site).or(here).into_iter().chain(keywords.take(8)).chain([site.at, site.floor]) {
        let is_item = input.is_one_of(start, ITEMS) || input.kind(start) == Some(Loop);
        let from = lost_line(site, start).unwrap_or(site.at.max(start + 1));
        let item =
            (from..input.tokens.len()).find(|&at| starts_item(input, at)).unwrap_or(input.tokens.len());
        let clauses = (from..item).filter(|&at| !is_item && starts_clause(input, at));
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

fn starts_clause(input: Input, at: usize) -> bool {
    matches!(input.kind(at), Some(Keyword(_))) && !is_named(input, at)
}

fn starts_item(input: Input, at: usize) -> bool {
    let is_object = input.kind_before(at) == Some(Keyword("INTERACTION"));
    let is_place = input.kind(at) == Some(Word) && names_place(input, at);
    !is_named(input, at)
        && !is_object
        && (input.is_one_of(at, ITEMS) || is_place || input.kind(at) == Some(Loop))
}
