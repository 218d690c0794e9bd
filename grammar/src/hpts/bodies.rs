//! Finds the `{{` and `}}` of bodies among single braces.
//!
//! A parser would notice a missing or extra brace only far from it, so a body whose braces do not
//! match is reported here, and becomes one token.

use crate::Diagnostic;
use crate::diagnostic::Report;
use crate::parsing::input::Input;
use crate::token::{Kind, Token};

pub fn mark(input: Input, report: &mut Report) -> Vec<Token> {
    let tokens = input.tokens;
    let lacks_closers = input.brace_surplus() > 0;
    let mut marked = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while at < tokens.len() {
        if !input.is_double(at, Kind::OpenBrace) {
            marked.push(tokens[at]);
            at += 1;
            continue;
        }
        let (end, error) = find_end(input, at, lacks_closers);
        if let Some(error) = error {
            let is_cut_by_comment = |known: &Diagnostic| known.span.start >= tokens[end - 1].end;
            if end < tokens.len() || !report.errors().iter().any(is_cut_by_comment) {
                report.add(error);
            }
            marked.push(tokens[at].through(tokens[end - 1], Kind::BrokenBody));
        } else {
            marked.push(tokens[at].through(tokens[at + 1], Kind::OpenBody));
            marked.extend(&tokens[at + 2..end - 2]);
            marked.push(tokens[end - 2].through(tokens[end - 1], Kind::CloseBody));
        }
        at = end;
    }
    marked
}

/// Whether these tokens could not be in a body, even one with a mistake.
fn is_outside(input: Input, at: usize) -> bool {
    let opens_braces = ["ENTRY", "EXIT", "DO", "INTEGRATE", "STATES", "VARIABLES", "ATTRIBUTES", "SENSORS"];
    input.is_one_of(at, &["SMACHINE", "TRANSITION", "FUNCTION", "ACTION", "ON"])
        && input.is_word(at + 1)
        && input.starts_line(at)
        || input.is_one_of(at, &opens_braces) && input.kind(at + 1) == Some(Kind::OpenBrace)
}

/// The position after the body that opens at `start`, and what is wrong with its braces.
fn find_end(input: Input, start: usize, lacks_closers: bool) -> (usize, Option<Diagnostic>) {
    let mut open = Vec::new();
    let mut blocks = Vec::new();
    let mut at = start + 2;
    let starts_next = |at| lacks_closers && input.is_double(at, Kind::OpenBrace);
    while at < input.tokens.len() && !is_outside(input, at) && !starts_next(at) {
        match input.tokens[at].kind {
            Kind::OpenBrace => open.push(at),
            Kind::CloseBrace => match open.pop() {
                Some(opener) => blocks.push((opener, at)),
                None => return close(input, start, at, &blocks, lacks_closers),
            },
            _ => {}
        }
        at += 1;
    }
    overrun(input, start, at, &blocks).unwrap_or_else(|| {
        let error =
            Diagnostic::error("unclosed", input.span_of(start, start + 2), "this `{{` is never closed");
        (at, Some(error.help("end the body with `}}`")))
    })
}

/// The end of a body whose own `}}`, before `limit`, was taken to close blocks that were left open.
fn overrun(
    input: Input,
    start: usize,
    limit: usize,
    blocks: &[(usize, usize)],
) -> Option<(usize, Option<Diagnostic>)> {
    let end = (start + 2..limit).rfind(|&at| input.is_double(at, Kind::CloseBrace))?;
    let (opener, _) =
        misaligned(input, blocks).or(blocks.iter().copied().find(|&(_, closer)| closer == end))?;
    let error = Diagnostic::error("unclosed", input.span(opener), "this `{` is never closed");
    Some((end + 2, Some(error.help("end the block with `}`"))))
}

/// Decides what the `}` at `at` means, which closes none of the body's `blocks`.
fn close(
    input: Input,
    start: usize,
    at: usize,
    blocks: &[(usize, usize)],
    lacks_closers: bool,
) -> (usize, Option<Diagnostic>) {
    if input.is_double(at, Kind::CloseBrace) {
        return (at + 2, None);
    }
    if (lacks_closers || input.is_double(at - 1, Kind::CloseBrace))
        && let Some(end) = overrun(input, start, at, blocks)
    {
        return end;
    }
    let is_limit = |&ahead: &usize| is_outside(input, ahead) || input.is_double(ahead, Kind::OpenBrace);
    let mut ahead = (at + 1..input.tokens.len()).take_while(|ahead| !is_limit(ahead));
    if !lacks_closers && let Some(end) = ahead.find(|&ahead| input.is_double(ahead, Kind::CloseBrace)) {
        let extra = misaligned(input, blocks).map_or(at, |(_, closer)| closer);
        let error = Diagnostic::error("syntax", input.span(extra), "this `}` closes nothing");
        return (end + 2, Some(error.help("remove it, or add the `{` that it belongs to")));
    }
    if !lacks_closers && input.kind(at + 1) == Some(Kind::CloseBrace) {
        return (at + 2, None);
    }
    let error = Diagnostic::error("syntax", input.span(at), "expected `}}`, found `}`")
        .related(input.span_of(start, start + 2), "the body opens here");
    (at + 1, Some(error.help("a body ends with two braces")))
}

/// The first block whose braces are on lines of different indentation: they were not meant as a pair.
fn misaligned(input: Input, blocks: &[(usize, usize)]) -> Option<(usize, usize)> {
    const LONGEST_LINE: usize = 200;
    let indentation = |at: usize| {
        let first = (0..=at).rev().take(LONGEST_LINE).find(|&at| input.starts_line(at))?;
        let before = &input.text[..input.tokens[first].start as usize];
        before.chars().rev().take(LONGEST_LINE).position(|c| c == '\n')
    };
    blocks.iter().copied().find(|&(opener, closer)| indentation(opener) != indentation(closer))
}
