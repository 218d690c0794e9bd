//! How the `.vic` parser gets past a mistake: what might have been meant, and what to skip.

use super::keywords::{self, ITEMS, RESERVED, names_place};
use super::messages::{Extent, stray_word, unsupported_word};
use crate::parsing::input::Input;
use crate::parsing::repair::{Edit, Repair, Site};
use crate::token::Kind::*;

pub fn repairs(site: &Site) -> Vec<Repair> {
    let mut repairs = Vec::new();
    repairs.extend(site.join_decimal_comma());
    for at in site.recent(1) {
        repairs.extend(site.respell(at, keywords::all().filter(|word| !RESERVED.contains(word))));
    }
    repairs.extend(site.unreserve(RESERVED));
    if matches!(site.found(), Some(Semicolon | Comma | Colon | Assign | Invalid)) {
        repairs.push(site.remove(site.at));
    }
    repairs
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
        let from = line_of_lost_item(site, start).unwrap_or(site.at.max(start + 1));
        let item =
            (from..input.tokens.len()).find(|&at| starts_item(input, at)).unwrap_or(input.tokens.len());
        let clauses = (from..item).filter(|&at| !is_item && matches!(input.kind(at), Some(Keyword(_))));
        skips.extend(clauses.take(4).map(|end| site.fold(start..end, Skipped).proof(2)));
        if start < item {
            skips.push(site.fold(start..item, Skipped).proof(0));
        }
    }
    skips
}

/// An item that begins a line inside an unclosed `(` has been read as a few more coordinates.
pub fn line_of_lost_item(site: &Site, start: usize) -> Option<usize> {
    (start + 1..site.at).find(|&at| site.input.starts_line(at) && starts_item(site.input, at))
}

fn starts_item(input: Input, at: usize) -> bool {
    let follows =
        |words: &[&str]| at > 0 && words.iter().any(|word| input.spelling(at - 1).eq_ignore_ascii_case(word));
    let is_named =
        !input.starts_line(at) && follows(&["OF", "TAG", "TYPE", "TO", "IN", "APPLIES", "NEAR", "TARGET"]);
    !is_named && (input.is_one_of(at, ITEMS) || input.kind(at) == Some(Word) && names_place(input, at))
}
