//! The keywords of `.hpts`, and the few readings that need more context than the grammar has.

use crate::parsing::input::Input;
use crate::token::{Kind, Token};

/// Never names. A release adds nothing here, since that would take a name from a script.
#[rustfmt::skip]
pub const RESERVED: &[&str] = &[
    "SMACHINE", "TRANSITION", "TIMEGATE", "TIMEOUT", "DONE", "EVENT", "ENDED", "ANY", "ALL", "AND", "OR", "NOT",
    "if", "else", "while", "for", "break", "continue", "return", "true", "false", "none",
];

/// Keywords only where the grammar expects them. Elsewhere its `Name` rule or [`mark`] makes names of them.
#[rustfmt::skip]
const CONTEXTUAL: &[&str] = &[
    "IMPORT", "CONST", "GLOBAL", "ENUM", "FUNCTION", "ACTION", "PRE", "POST", "DURATION",
    "PARAMS", "VARIABLES", "OUT", "INITIAL", "FINAL", "MODE", "ON", "TERMINATE", "INTEGRATE", "STATES",
    "RANDOM", "RUNS", "AS", "ENTRY", "EXIT", "DO", "ORIGIN", "EXTREMITY", "DELAY", "WEIGHT", "URGENT",
    "START", "SUSPEND", "RESUME", "KILL", "SEND", "TO", "GROUP", "WITHIN",
    "RESOURCES", "USES", "WANTED", "PRIORITY", "IN", "WITH", "FREQUENCY", "PERSISTENT", "EXTENDS", "FOR", "IS",
    "ABSTRACT", "AGENT", "ATTRIBUTES", "VOLATILE", "SENSORS", "SITUATION", "WHEN", "SCORE", "REACT", "QUEUE",
    "PATTERN", "DEFAULT", "EVERY", "FROM", "MEMBER",
];

/// The words that begin an item of a write-expr.
pub const WRITES: &[&str] = &["START", "SUSPEND", "RESUME", "KILL", "SEND"];

/// These begin a clause of a long transition, where a guard may begin too.
const MODIFIERS: &[&str] = &["DELAY", "WEIGHT", "URGENT"];

/// The keywords that an expression follows.
#[rustfmt::skip]
const TAKE_VALUE: &[&str] = &[
    "NOT", "DELAY", "WEIGHT", "PRE", "POST", "DURATION", "WITHIN", "TO", "FREQUENCY", "PRIORITY", "WHEN", "SCORE",
    "EVERY", "FROM", "MEMBER",
];

pub fn all() -> impl Iterator<Item = &'static str> {
    RESERVED.iter().chain(CONTEXTUAL).copied()
}

pub fn find(word: &str) -> Option<&'static str> {
    all().find(|&keyword| keyword == word)
}

/// Marks the `/` before a write-expr and the commas between bindings, and turns keywords that are operands
/// into plain words.
pub fn mark(input: Input) -> Vec<Token> {
    let mut in_body = false;
    // How many brackets are open, from a `WITH` to the end of its phrase.
    let mut binding_depth = None;
    let mark = |(at, token): (usize, &Token)| {
        in_body = token.kind == Kind::OpenBody || in_body && token.kind != Kind::CloseBody;
        binding_depth = match token.kind {
            Kind::Keyword("WITH") if starts_binding(input, at + 1) => Some(0),
            Kind::OpenParen | Kind::OpenBracket => binding_depth.map(|depth| depth + 1),
            Kind::CloseParen | Kind::CloseBracket => binding_depth.map(|depth| depth - 1),
            Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace | Kind::OpenBody => None,
            _ => binding_depth,
        };
        token.retagged(match token.kind {
            Kind::Comma if binding_depth == Some(0) && starts_binding(input, at + 1) => Kind::Keyword("WITH"),
            Kind::Keyword("IS") if !tests_type(input, at) => Kind::Word,
            Kind::Keyword("WANTED") if !tests_resource(input, at) => Kind::Word,
            Kind::Keyword("PERSISTENT" | "VOLATILE") if !(input.is_word(at + 1) && input.is_word(at + 2)) => {
                Kind::Word
            }
            // As a plain word, it is offered the right case.
            Kind::Keyword("FOR") if in_body => Kind::Word,
            Kind::Slash if !in_body && starts_writes(input, at + 1) => Kind::WriteSlash,
            Kind::Keyword("GROUP") if input.kind_before(at) != Some(Kind::Keyword("TO")) => Kind::Word,
            kind if kind.is_one_of(MODIFIERS) && (in_body || is_operand(input, at)) => Kind::Word,
            kind => kind,
        })
    };
    input.tokens.iter().enumerate().map(mark).collect()
}

fn starts_binding(input: Input, at: usize) -> bool {
    input.is_word(at) && input.kind(at + 1) == Some(Kind::Assign)
}

fn is_name(input: Input, at: usize) -> bool {
    input.is_word(at) && !input.is_one_of(at, RESERVED)
}

/// Whether the `IS` at `at` stands between an operand and a name.
fn tests_type(input: Input, at: usize) -> bool {
    let follows_operand = match input.kind_before(at) {
        Some(Kind::Keyword(word)) if CONTEXTUAL.contains(&word) => {
            !WRITES.contains(&word) && is_operand(input, at - 1)
        }
        before => {
            matches!(before, Some(Kind::Word | Kind::CloseParen | Kind::CloseBracket | Kind::Keyword("none")))
        }
    };
    follows_operand && is_name(input, at + 1)
}

fn tests_resource(input: Input, at: usize) -> bool {
    is_name(input, at + 1) && !input.is_one_of(at + 1, MODIFIERS) && !input.is_one_of(at + 1, &["IS"])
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
        || before.is_some_and(|kind| kind.is_one_of(TAKE_VALUE))
}
