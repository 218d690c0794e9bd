//! The keywords of `.hpts`, and the few readings that need more context than the grammar has.

use crate::parsing::input::Input;
use crate::token::{Kind, Token};

/// Never names. A release adds nothing here, since that would take a name from a script.
#[rustfmt::skip]
pub const RESERVED: &[&str] = &[
    "SMACHINE", "TRANSITION", "TIMEGATE", "TIMEOUT", "DONE", "EVENT", "ENDED", "ANY", "ALL", "AND", "OR", "NOT",
    "if", "else", "while", "for", "break", "continue", "return", "true", "false", "none",
];

/// Keywords only where the grammar expects them. Each is also an alternative of its `Name` rule.
#[rustfmt::skip]
const CONTEXTUAL: &[&str] = &[
    "IMPORT", "CONST", "GLOBAL", "ENUM", "FUNCTION", "ACTION", "PRE", "POST", "DURATION",
    "PARAMS", "VARIABLES", "OUT", "INITIAL", "FINAL", "MODE", "ON", "TERMINATE", "INTEGRATE", "STATES",
    "RANDOM", "RUNS", "AS", "ENTRY", "EXIT", "DO", "ORIGIN", "EXTREMITY", "DELAY", "WEIGHT", "URGENT",
    "START", "SUSPEND", "RESUME", "KILL", "SEND", "TO", "GROUP", "WITHIN",
];

/// The words that begin an item of a write-expr.
pub const WRITES: &[&str] = &["START", "SUSPEND", "RESUME", "KILL", "SEND"];

/// These begin a clause of a long transition, where a guard may begin too.
const MODIFIERS: &[&str] = &["DELAY", "WEIGHT", "URGENT"];

pub fn all() -> impl Iterator<Item = &'static str> {
    RESERVED.iter().chain(CONTEXTUAL).copied()
}

pub fn find(word: &str) -> Option<&'static str> {
    all().find(|&keyword| keyword == word)
}

/// Marks the `/` before a write-expr, and turns keywords that are operands into plain words.
pub fn mark(input: Input) -> Vec<Token> {
    let mut in_body = false;
    let mark = |(at, token): (usize, &Token)| {
        in_body = token.kind == Kind::OpenBody || in_body && token.kind != Kind::CloseBody;
        token.retagged(match token.kind {
            Kind::Slash if !in_body && starts_writes(input, at + 1) => Kind::WriteSlash,
            Kind::Keyword("GROUP") if input.kind_before(at) != Some(Kind::Keyword("TO")) => Kind::Word,
            kind if kind.is_one_of(MODIFIERS) && (in_body || is_operand(input, at)) => Kind::Word,
            kind => kind,
        })
    };
    input.tokens.iter().enumerate().map(mark).collect()
}

fn starts_writes(input: Input, at: usize) -> bool {
    use Kind::*;
    matches!(input.kind(at), None | Some(Semicolon | OpenBrace | CloseBrace | OpenBody | BrokenBody))
        || input.is_one_of(at, &["TIMEGATE", "TRANSITION", "SMACHINE"])
        || input.is_one_of(at, WRITES)
            && input.is_word(at + 1)
            && !input.is_one_of(at + 1, &["AND", "OR", "TIMEGATE"])
}

fn is_operand(input: Input, at: usize) -> bool {
    use Kind::*;
    let is_infix = |kind: Option<Kind>| {
        matches!(
            kind,
            Some(Star | Slash | Percent | Assign | And | Or | Question | Comma | Dot | OpenBracket)
        ) || matches!(kind, Some(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual))
            || matches!(kind, Some(Keyword("AND" | "OR")))
    };
    let before = input.kind_before(at);
    is_infix(before)
        || is_infix(input.kind(at + 1))
        || input.kind(at + 1) == Some(CloseBrace) && input.spelling(at) != "URGENT"
        || matches!(before, Some(Plus | Minus | Not | Colon | OpenParen))
        || matches!(
            before,
            Some(Keyword("NOT" | "DELAY" | "WEIGHT" | "PRE" | "POST" | "DURATION" | "WITHIN" | "TO"))
        )
}
