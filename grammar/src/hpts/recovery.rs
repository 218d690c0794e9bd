//! How the `.hpts` parser gets past a mistake: what might have been meant, and what to skip.

use super::keywords::{self, RESERVED, WRITES};
use super::messages;
use crate::Diagnostic;
use crate::parsing::input::Input;
use crate::parsing::repair::{Edit, Repair, Site};
use crate::token::Kind::{self, *};

pub fn repairs(site: &Site) -> Vec<Repair> {
    let mut repairs = Vec::new();
    repairs.extend(site.join_decimal_comma());
    let start = phrase_starts(site).next().filter(|&start| start + 2 < site.at);
    for at in site.recent(2).chain(start) {
        repairs.extend(
            site.respell(at, keywords::all()).into_iter().map(|repair| with_write_slash(site, repair)),
        );
    }
    let surplus = site.input.brace_surplus();
    if surplus > 0 {
        repairs.extend(
            site.recent(1)
                .filter(|&at| site.input.kind(at) == Some(OpenBrace) && opens_twice(site.input, at))
                .map(|at| site.remove(at)),
        );
    }
    repairs.extend(single_braces(site));
    if surplus <= -2 {
        repairs.extend(unopened_body(site));
    }
    if site.input.starts_line(site.at) {
        repairs.extend(missing_semicolon(site));
        repairs.extend(site.unreserve(RESERVED));
    } else {
        repairs.extend(site.unreserve(RESERVED));
        repairs.extend(missing_semicolon(site));
    }
    repairs.extend(missing_punctuation(site));
    if site.found() == Some(Invalid) || site.found() == Some(Semicolon) && site.expects("skipped") {
        repairs.push(site.remove(site.at));
    }
    repairs.extend(unmatched_braces(site, surplus));
    repairs
}

/// Before a misspelt `SEND`, the `/` was taken for a division.
fn with_write_slash(site: &Site, mut repair: Repair) -> Repair {
    let edit = &mut repair.edit;
    if edit.tokens[0].kind.is_one_of(WRITES) && site.input.kind_before(edit.range.start) == Some(Slash) {
        edit.range.start -= 1;
        edit.tokens.insert(0, site.input.tokens[edit.range.start].retagged(WriteSlash));
    }
    repair
}

fn opens_twice(input: Input, at: usize) -> bool {
    [input.kind_before(at), input.kind(at + 1)].iter().any(|kind| matches!(kind, Some(OpenBrace | OpenBody)))
}

fn single_braces(site: &Site) -> Option<Repair> {
    let input = site.input;
    let open = site.recent(1).find(|&at| input.kind(at) == Some(OpenBrace))?;
    let mut close = input.closer(open, CloseBrace)?;
    if input.tokens[open..close].iter().any(|token| token.kind == OpenBody) {
        return None;
    }
    if input.is_double(close, CloseBrace) && input.brace_surplus() < 0 {
        close += 1;
    }
    let error = Diagnostic::error("syntax", input.span(open), "expected `{{`, found `{`");
    let edit = site.fold(open..close + 1, BrokenBody).proof(1);
    Some(Repair { edit, error: error.help("a body has double braces: `{{ … }}`") })
}

fn unopened_body(site: &Site) -> Option<Repair> {
    let input = site.input;
    let start = if site.expects("{{") { site.at } else { phrase_starts(site).next()? };
    let mut ahead =
        (site.at..input.tokens.len()).take_while(|&at| !matches!(input.kind(at), Some(OpenBody | CloseBody)));
    let end = ahead.find(|&at| input.is_double(at, CloseBrace))?;
    let error = Diagnostic::error("syntax", input.span(start), "expected `{{` before these statements");
    let error = error.related(input.span_of(end, end + 2), "the body ends here");
    Some(Repair { edit: site.fold(start..end + 2, BrokenBody).proof(1), error })
}

fn missing_semicolon(site: &Site) -> Option<Repair> {
    // Between two operands on one line, an operator or a comma is as likely to be missing.
    let ends_here = site.input.starts_line(site.at)
        || !site.expects("*") && !site.expects("=")
        || matches!(site.found(), Some(CloseBrace | CloseBody | Keyword(_)))
        || site.found() == Some(Word)
            && (site.input.kind_before(site.at) == Some(CloseParen)
                || site.input.kind(site.at + 1) == Some(Assign)
                || begins_declaration(site.input, site.at));
    let mut repair = site.supply(&[Semicolon], site.missing("`;`").help("add `;`")).filter(|_| ends_here)?;
    if site.input.starts_line(site.at) || matches!(site.found(), Some(CloseBrace | CloseBody)) {
        repair.edit.proof = 1;
    }
    Some(repair)
}

/// A type and a name, unless the first is a keyword in the wrong case, as in `a and b`.
fn begins_declaration(input: Input, at: usize) -> bool {
    input.is_word(at + 1) && keywords::find(&input.spelling(at).to_uppercase()).is_none()
}

fn missing_punctuation(site: &Site) -> Vec<Repair> {
    let mut repairs = Vec::new();
    let mut offer = |kinds: &[Kind], what: &str| repairs.extend(site.supply(kinds, site.missing(what)));
    if site.input.starts_line(site.at) || matches!(site.found(), Some(Semicolon | OpenBrace | OpenBody)) {
        offer(&[CloseParen], "`)`");
        offer(&[CloseBracket], "`]`");
        offer(&[CloseItems], "`}`");
    }
    if !site.expects("*") {
        offer(&[Colon], "`:`");
        offer(&[Comma], "`,`");
    }
    if matches!(site.found(), Some(Semicolon | Comma | CloseParen | CloseBracket)) && !site.expects("skipped")
    {
        repairs.extend(site.supply(&[Invalid], messages::explain(site, None)));
    }
    repairs
}

fn unmatched_braces(site: &Site, surplus: isize) -> Vec<Repair> {
    let input = site.input;
    let mut repairs = Vec::new();
    if surplus <= 0 {
        repairs.extend(site.supply(&[OpenBrace], site.missing("`{`")).filter(|_| surplus < 0));
        repairs.extend(
            site.recent(2).filter(|&at| input.kind(at) == Some(CloseBrace)).map(|at| site.remove(at)),
        );
    }
    // Otherwise a declaration in the wrong place would seem to end the machine around it.
    if (surplus > 0 || site.found() == Some(Keyword("SMACHINE")))
        && let Some(opener) = input.unclosed(0..site.at, OpenBrace, CloseBrace)
    {
        let error = Diagnostic::error("unclosed", input.span(opener), "this `{` is never closed")
            .related(input.span(site.at), "expected `}` by here")
            .help("add the `}` that ends it");
        repairs.extend(site.supply(&[CloseBrace], error.clone()));
        repairs.extend(site.supply(&[CloseBrace, CloseBrace], error));
    }
    repairs
}

pub fn skips(site: &Site) -> Vec<Edit> {
    let mut skips = Vec::new();
    for start in phrase_starts(site).take(4) {
        skips.extend(skip_condition(site, start));
        if start < site.at && site.input.starts_line(site.at) {
            skips.push(site.fold(start..site.at, Skipped).proof(3));
        }
        let end = phrase_end(site, start);
        if start < end {
            skips.push(site.fold(start..end, Skipped).proof(0));
        }
    }
    skips
}

/// Keeps an `if` or `while` whose condition is wrong, so that the statements under it are read.
fn skip_condition(site: &Site, start: usize) -> Option<Edit> {
    let input = site.input;
    let keyword = (start..site.at).rfind(|&at| input.is_one_of(at, &["if", "while"]))?;
    let close =
        (input.kind(keyword + 1) == Some(OpenParen)).then(|| input.closer(keyword + 1, CloseParen))??;
    let is_plain = input.tokens[keyword..close].iter().all(|token| !is_boundary(token.kind));
    (is_plain && site.at <= close && keyword + 2 < close).then(|| site.fold(keyword + 2..close, Invalid))
}

fn is_boundary(kind: Kind) -> bool {
    matches!(kind, Semicolon | OpenBrace | CloseBrace | OpenBody | CloseBody | BrokenBody | Skipped)
}

/// Where the statement, section or item with the mistake may begin, the nearest first.
pub fn phrase_starts<'a>(site: &'a Site) -> impl Iterator<Item = usize> + 'a {
    let input = site.input;
    (site.floor..=site.at).rev().filter(move |&at| {
        at == site.floor
            || input.kind_before(at).is_some_and(is_boundary)
            || at < site.at && input.is_one_of(at, &["TRANSITION", "SMACHINE"])
    })
}

/// After the phrase's `;` or its braces, or before a brace that it did not open or the next item.
fn phrase_end(site: &Site, start: usize) -> usize {
    let input = site.input;
    let mut braces = 0;
    let mut parentheses = 0;
    let mut in_for = false;
    for at in start..input.tokens.len() {
        let kind = input.tokens[at].kind;
        let is_past = at >= site.at && at > start;
        match kind {
            _ if is_past && starts_item(input, at, braces) => return at,
            OpenBody | BrokenBody if is_past && braces == 0 => return at,
            CloseBrace | CloseBody if is_past && braces == 0 => return at,
            OpenBrace | OpenBody => (braces, in_for) = (braces + 1, false),
            CloseBrace | CloseBody => braces = 0.max(braces - 1),
            Keyword("for") => (parentheses, in_for) = (0, true),
            OpenParen => parentheses += 1,
            CloseParen => (parentheses, in_for) = (parentheses - 1, in_for && parentheses > 1),
            _ => {}
        }
        let goes_on = match (kind, input.kind(at + 1)) {
            (_, Some(Keyword("else"))) | (CloseBrace, Some(Semicolon)) => true,
            // The braces after a header such as `SMACHINE name;`.
            (Semicolon, Some(OpenBrace)) => true,
            (Semicolon, _) => in_for,
            _ => !matches!(kind, CloseBrace | CloseBody | BrokenBody),
        };
        if at >= site.at && braces == 0 && !goes_on {
            return at + 1;
        }
    }
    input.tokens.len()
}

fn starts_item(input: Input, at: usize, braces: i32) -> bool {
    #[rustfmt::skip]
    let items = [
        "TRANSITION", "IMPORT", "CONST", "GLOBAL", "ENUM", "FUNCTION", "ACTION", "STATES", "VARIABLES",
        "RESOURCES", "ABSTRACT", "AGENT", "PATTERN", "ATTRIBUTES", "SENSORS", "SITUATION", "EXTERN", "STRUCT", "TEST",
    ];
    input.starts_line(at)
        && (input.is_one_of(at, &["SMACHINE"]) || braces == 0 && input.is_one_of(at, &items))
}
