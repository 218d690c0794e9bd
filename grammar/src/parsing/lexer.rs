//! Cuts text into tokens, and reports what is wrong within one.

use logos::Logos;

use super::wording::quoted;
use crate::diagnostic::Report;
use crate::source::{BAD_BYTE, bad_byte_in, normalised};
use crate::token::{Kind, Token, closed_length};
use crate::{Diagnostic, FileId, MAX_NAME_LENGTH, Span};

/// All the tokens of a text, comments too. `keyword` gives the standard spelling of a keyword.
pub fn lex(
    file: FileId,
    text: &str,
    keyword: impl Fn(&str) -> Option<&'static str>,
    report: &mut Report,
) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for (kind, range) in Kind::lexer(text).spanned() {
        let end = text.ceil_char_boundary(range.end) as u32;
        let token = Token { kind: kind.unwrap_or(Kind::Invalid), start: range.start as u32, end };
        match tokens.last_mut() {
            _ if token.kind == Kind::IntegerAndDots => {
                tokens.push(Token { kind: Kind::Integer, end: end - 2, ..token });
                tokens.push(Token { kind: Kind::DotDot, start: end - 2, ..token });
            }
            Some(last) if last.touches(token) && runs_into(*last, token, text) => {
                *last = last.through(token, Kind::Invalid);
            }
            _ => tokens.push(token),
        }
    }
    for token in &mut tokens {
        let span = Span::new(file, token.start, token.end);
        let spelling = token.spelling(text);
        let bad_byte =
            matches!(token.kind, Kind::String | Kind::Invalid).then(|| bad_byte_in(spelling, span));
        if let Some(error) = bad_byte.flatten() {
            report.add(error);
            token.kind =
                if token.kind == Kind::String { check_string(spelling, span, report) } else { Kind::Word };
            continue;
        }
        match token.kind {
            Kind::Word if spelling.chars().count() > MAX_NAME_LENGTH => {
                let message = format!("{} is longer than {MAX_NAME_LENGTH} characters", quoted(spelling));
                report.add(Diagnostic::error("name-too-long", span, message).help("shorten the name"));
            }
            Kind::Word => token.kind = keyword(spelling).map_or(Kind::Word, Kind::Keyword),
            Kind::String => token.kind = check_string(spelling, span, report),
            Kind::Comment if spelling.strip_prefix("/*").is_some_and(|rest| !rest.ends_with("*/")) => {
                let opening = Span { end: span.start + 2, ..span };
                let error = Diagnostic::error("unclosed", opening, "this comment is never closed");
                report.add(error.help("end it with `*/`"));
            }
            Kind::Invalid => report.add(invalid(spelling, span)),
            _ => {}
        }
    }
    tokens
}

/// The words of a text that did not parse, each once.
pub fn words(text: &str) -> Vec<String> {
    let tokens = Kind::lexer(text).spanned();
    let mut words: Vec<&str> =
        tokens.filter(|(kind, _)| *kind == Ok(Kind::Word)).map(|(_, at)| &text[at]).collect();
    words.sort_unstable();
    words.dedup();
    words.into_iter().map(|word| normalised(word).into()).collect()
}

/// `3m`, `1.2.3`, `@@@` and a name with bad bytes are each one mistake.
fn runs_into(last: Token, next: Token, text: &str) -> bool {
    let is_numeric =
        last.kind.is_number() || last.kind == Kind::Invalid && starts_as_number(last.spelling(text));
    let is_spoilt = |token: Token| token.kind == Kind::Invalid && token.spelling(text).ends_with(BAD_BYTE);
    (is_numeric || is_spoilt(last)) && (next.kind == Kind::Word || next.kind.is_number())
        || last.kind == Kind::Word && is_spoilt(next)
        || last.kind == Kind::Invalid && next.kind == Kind::Invalid
}

fn starts_as_number(spelling: &str) -> bool {
    spelling.starts_with(|c: char| c.is_ascii_digit() || c == '.')
}

fn check_string(spelling: &str, span: Span, report: &mut Report) -> Kind {
    let (quote, rest) = spelling.split_at(spelling.ceil_char_boundary(1));
    let is_closed = closed_length(quote, rest).is_some();
    let straight = "write it between straight double quotes: \"…\"";
    let (code, message, help) = match quote {
        "\"" if is_closed => return Kind::String,
        "\"" if rest.contains(['“', '”']) => {
            ("bad-string", "this string ends with a curly quote", straight)
        }
        "\"" => ("unclosed", "this string is never closed", "end it with `\"` on the same line"),
        "'" => ("bad-string", "a string cannot have single quotes", straight),
        _ => ("bad-string", "a string cannot have curly quotes", straight),
    };
    report.add(Diagnostic::error(code, span, message).help(help));
    if is_closed { Kind::String } else { Kind::Invalid }
}

fn invalid(spelling: &str, span: Span) -> Diagnostic {
    if starts_as_number(spelling) {
        return Diagnostic::error("bad-number", span, format!("{} is not a number", quoted(spelling)))
            .help("write a number such as `12`, `0.5` or `1e6`, with no unit; a name starts with a letter");
    }
    let first = spelling.chars().next().unwrap_or_default();
    let shown = match first {
        _ if first.is_ascii_graphic() => format!("`{first}`"),
        _ if first.escape_debug().len() > 1 => format!("U+{:04X}", first as u32),
        _ => format!("`{first}` (U+{:04X})", first as u32),
    };
    let error = Diagnostic::error("bad-character", span, format!("unexpected character {shown}"));
    match first {
        '&' => error.help("write `&&` for \"and\""),
        '|' => error.help("write `||` for \"or\""),
        '^' => error.help("write `pow(a, b)` for a power"),
        '−' | '–' | '—' => error.help("write a plain `-`"),
        '×' => error.help("write `*`"),
        '→' => error.help("write `->`"),
        '≤' => error.help("write `<=`"),
        '≥' => error.help("write `>=`"),
        '≠' => error.help("write `!=`"),
        _ => error,
    }
}
