//! The keywords of `.vic`, and the two readings that need more context than the grammar has.

use crate::parsing::input::Input;
use crate::token::{Kind, Token};

/// Never names. A release adds nothing here, since that would take a name from a script.
pub const RESERVED: &[&str] = &["ALL", "PERCENTAGE", "TRUE", "FALSE", "NONE"];

/// Keywords only where the grammar expects them. Each is also an alternative of its `Name` rule.
#[rustfmt::skip]
const CONTEXTUAL: &[&str] = &[
    "IMPORT", "CONST", "SIMULATION", "STEP", "DURATION", "SEED", "UNITS", "WALKABLE", "OBSTACLE", "FILE",
    "POSITION", "ORIENTATION", "REGION", "ASSOCIATED_REGION", "PTS", "TAG", "SCENARIO",
    "GROUP", "SIZE", "IN", "AT", "RATE", "POISSON", "FROM", "UNTIL", "ON", "SPEED", "RADIUS", "RUNS",
];

/// The keywords that begin an item. A place begins with its name.
pub const ITEMS: &[&str] =
    &["IMPORT", "CONST", "SIMULATION", "UNITS", "WALKABLE", "OBSTACLE", "GROUP", "SCENARIO"];

pub fn all() -> impl Iterator<Item = &'static str> {
    RESERVED.iter().chain(CONTEXTUAL).copied()
}

pub fn find(word: &str) -> Option<&'static str> {
    all().find(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// Joins numbers to their signs, and turns a keyword that names a new place into a plain word.
pub fn mark(input: Input) -> Vec<Token> {
    let mut marked: Vec<Token> = Vec::with_capacity(input.tokens.len());
    for (at, &token) in input.tokens.iter().enumerate() {
        match marked.last_mut() {
            Some(sign) if token.kind.is_number() && is_sign(input, at - 1) => {
                *sign = sign.through(token, token.kind)
            }
            _ if token.kind.is_one_of(CONTEXTUAL) && names_place(input, at) => {
                marked.push(token.retagged(Kind::Word))
            }
            _ => marked.push(token),
        }
    }
    marked
}

/// `(10-2)` is a sum, which is refused, and not the point `(10 -2)`.
fn is_sign(input: Input, at: usize) -> bool {
    let follows_value = input.kind_before(at).is_some_and(|kind| {
        (kind == Kind::Word || kind == Kind::CloseParen || kind.is_number()) && input.touches_next(at - 1)
    });
    matches!(input.kind(at), Some(Kind::Minus | Kind::Plus)) && input.touches_next(at) && !follows_value
}

/// Whether the word at `at` comes before the first clause of a place.
pub fn names_place(input: Input, at: usize) -> bool {
    let is_called = input.is_one_of(at, &["RUNS", "SCENARIO"]) && input.touches_next(at + 1);
    match (input.kind(at + 1), input.kind(at + 2)) {
        (Some(Kind::Keyword("POSITION" | "ORIENTATION" | "REGION")), Some(Kind::OpenParen)) => !is_called,
        (Some(Kind::Keyword("ASSOCIATED_REGION")), Some(Kind::Integer)) => input.is_one_of(at + 3, &["PTS"]),
        (Some(Kind::Keyword("TAG")), Some(Kind::Word)) => input.starts_line(at) && !input.starts_line(at + 2),
        _ => false,
    }
}
