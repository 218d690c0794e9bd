//! Tells where a `.vic` item begins, by looking a few tokens ahead.

use super::keyword::Reach;
use super::keywords::{BEHAVIOUR_PARTS, BEHAVIOURS, ITEMS, SHAPES, TAKE_OPERAND, row};
use crate::parsing::input::Input;
use crate::token::Kind;

/// The local keywords that a `SPEED_FACTOR` or a `COST` may follow. A place can have the name of any other.
#[rustfmt::skip]
const BEFORE_A_SURFACE: &[&str] = &[
    "HEIGHT", "WIDTH", "SPEED_FACTOR", "COST", "UP", "DOWN", "BELT", "HEADWAY", "SPACING", "AVOIDS", "ANY", "EACH", "TABLE", "END",
];

/// Whether the word at `at` comes before the first clause of a place.
pub fn names_place(input: Input, at: usize) -> bool {
    let is_called = input.is_one_of(at, &["RUNS", "SCENARIO"]) && input.touches_next(at + 1);
    match (input.kind(at + 1), input.kind(at + 2)) {
        // As in `WHERE tag = "exit"`.
        (_, Some(Kind::Assign)) => false,
        (Some(Kind::Keyword("POSITION" | "ORIENTATION" | "REGION")), Some(Kind::OpenParen)) => !is_called,
        (Some(Kind::Keyword("REGION")), _) => is_drawn_region(input, at + 1),
        (Some(Kind::Keyword("ASSOCIATED_REGION")), Some(Kind::Integer)) => input.is_one_of(at + 3, &["PTS"]),
        (Some(Kind::Keyword("TAG")), Some(Kind::Word)) => input.starts_line(at) && !input.starts_line(at + 2),
        (Some(Kind::Keyword("TYPE")), _) => {
            is_spelt(input, at + 2, &["INDIVIDUAL", "SHARED"]) && input.starts_line(at)
        }
        (Some(Kind::Keyword("TAG" | "ACTION")), _) | (Some(Kind::Keyword("LINE")), Some(Kind::OpenParen)) => {
            input.kind(at) == Some(Kind::Word) && input.starts_line(at) && !input.starts_line(at + 1)
        }
        (Some(Kind::Word), _)
            if input.starts_line(at) && is_spelt(input, at + 1, &["SPEED_FACTOR", "COST"]) =>
        {
            let is_operand =
                at > 0 && row(input.spelling(at - 1)).is_some_and(|before| before.takes_operand());
            input.kind(at) == Some(Kind::Word)
                && !input.starts_line(at + 1)
                && !is_operand
                && row(input.spelling(at))
                    .is_none_or(|it| it.reach == Reach::Local && !is_spelt(input, at, BEFORE_A_SURFACE))
        }
        _ => false,
    }
}

/// Whether `FILE "path"` or `HEIGHT h FILE` follows the `REGION` at `at`.
pub fn is_drawn_region(input: Input, at: usize) -> bool {
    let is_file = |at| input.is_one_of(at, &["FILE"]) && input.kind(at + 1) == Some(Kind::String);
    let mut rest_of_line =
        (at + 2..at + 32).take_while(|&at| input.kind(at).is_some() && !input.starts_line(at));
    is_file(at + 1) || is_spelt(input, at + 1, &["HEIGHT"]) && rest_of_line.any(is_file)
}

pub fn is_spelt(input: Input, at: usize, words: &[&str]) -> bool {
    words.iter().any(|word| input.spelling(at).eq_ignore_ascii_case(word))
}

/// Whether the word is the name that the keyword before it on its line asks for.
pub fn is_named(input: Input, at: usize) -> bool {
    let asks = |at| input.is_one_of(at, TAKE_OPERAND);
    !input.starts_line(at) && asks(at - 1) && (input.starts_line(at - 1) || !asks(at - 2))
}

/// Whether an item begins at `at`, where a group's name might stand as well.
pub fn begins_item(input: Input, at: usize) -> bool {
    let next = at + 1;
    let goes_on = || match input.kind(at) {
        Some(Kind::Keyword("SET")) => input.is_one_of(next, &["SOCIOLOGICAL_EFFECTS"]),
        Some(Kind::Keyword("CROWD")) => input.is_one_of(next, &["SIZE", "GROUPS", "IN", "AT", "RATE"]),
        Some(Kind::Keyword("GROUP" | "EVENT" | "REACTION" | "SCENARIO" | "UNITS" | "STAIRS")) => {
            let ends = [&["WHO", "WHEN", "AND", "OR", "NEAR"], BEHAVIOURS, BEHAVIOUR_PARTS, SHAPES, ITEMS];
            let is_name = input.is_word(next) && !ends.iter().any(|words| input.is_one_of(next, words));
            input.kind(next) == Some(Kind::Colon)
                || is_name && !input.starts_line(next) && !names_place(input, next)
        }
        _ => true,
    };
    input.is_word(at) && names_place(input, at)
        || input.kind(at) == Some(Kind::Loop)
        || input.is_one_of(at, ITEMS) && (input.starts_line(at) || goes_on())
}
