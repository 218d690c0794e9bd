//! Finds the words that begin a loop, a table, a character, `PLACES` or an item of the streets, and those that end a loop. Anywhere else they are names.

use crate::parsing::input::Input;
use crate::token::Kind::{self, *};
use crate::token::Token;
use crate::vic::keywords::{BEHAVIOURS, GOALS, TAKE_OPERAND, VEHICLES};
use crate::vic::lookahead::{is_named, is_spelt, names_place};

pub const STREET_HEADINGS: [&str; 9] =
    ["STREETS", "KEEP", "ROAD", "RAILS", "TRAFFIC", "SIGNALS", "ZEBRA", "GIVE_WAY", "ROUNDABOUT"];

pub fn mark(tokens: &mut [Token], file: Input) {
    let mut open_loops = 0;
    for at in 0..tokens.len() {
        let input = Input { tokens, ..file };
        tokens[at].kind = match input.tokens[at].kind {
            Keyword("FOR") if begins_loop(input, at) => {
                open_loops += 1;
                Loop
            }
            Word if open_loops > 0 && ends_loop(input, at) => {
                open_loops -= 1;
                Keyword("END")
            }
            Word if names_file(input, at, "TABLE") => Keyword("TABLE"),
            Word if names_file(input, at, "CHARACTER") && !is_operand(input, at) => Keyword("CHARACTER"),
            Word if begins_places(input, at) => Keyword("PLACES"),
            Word => street_heading(input, at).map_or(Word, Keyword),
            other => other,
        };
    }
}

fn street_heading(input: Input, at: usize) -> Option<&'static str> {
    let heading = STREET_HEADINGS.into_iter().find(|word| is_spelt(input, at, &[word]))?;
    let spelt =
        |ahead: usize, words: &[&str]| input.is_word(at + ahead) && is_spelt(input, at + ahead, words);
    let is_point = |ahead: usize| input.kind(at + ahead) == Some(OpenParen);
    // On a line of its own it may lack a word, which the grammar reports.
    let is_alone = input.starts_line(at) && !input.starts_line(at + 1) && !names_place(input, at);
    let is_named = input.kind(at + 1) == Some(Word) && !names_place(input, at + 1);
    let goes_on = match heading {
        "STREETS" => {
            spelt(1, &["FILE"]) && input.kind(at + 2) == Some(String)
                || spelt(1, &["GRID"]) && !names_place(input, at + 1)
                || is_alone && input.kind(at + 1) == Some(String)
        }
        "KEEP" => spelt(1, &["LEFT", "RIGHT"]) && !names_place(input, at + 1),
        "ROAD" | "RAILS" => {
            input.is_word(at + 1) && spelt(2, &["ALONG"]) || is_alone && is_named && is_point(2)
        }
        "TRAFFIC" => {
            input.is_word(at + 1) && spelt(2, &["OF"]) && spelt(3, VEHICLES)
                || is_named && spelt(2, &["OF", "SIZE", "RATE", "IN", "AT", "RUNS", "SERVES"]) && is_alone
        }
        _ => {
            spelt(1, &["AT"]) && is_point(2)
                || is_alone
                    && is_point(1)
                    && input.kind_before(at).is_none_or(|it| !it.is_one_of(TAKE_OPERAND))
        }
    };
    let follows_height = !input.starts_line(at) && is_spelt(input, at - 1, &["HEIGHT", "INTERACTS"]);
    let is_declared =
        matches!(input.kind_before(at), Some(Keyword("TABLE" | "CHARACTER" | "GROUP" | "TRAFFIC")));
    (goes_on && !is_operand(input, at) && !follows_height && !is_declared).then_some(heading)
}

/// `GOES TO for LEAVES IN hall` is no loop.
fn begins_loop(input: Input, at: usize) -> bool {
    let variable = at + 1;
    let is_clause = [GOALS, BEHAVIOURS, &["POISSON"]].iter().any(|words| input.is_one_of(variable, words));
    input.is_word(variable) && input.is_one_of(at + 2, &["IN"]) && !is_clause && !is_operand(input, at)
}

fn ends_loop(input: Input, at: usize) -> bool {
    is_spelt(input, at, &["END"]) && !is_operand(input, at) && !names_place(input, at)
}

/// Whether `heading name FILE "path"` begins here. `GOES TO table WALKABLE FILE "a.wkt"` is no table.
fn names_file(input: Input, at: usize, heading: &str) -> bool {
    let has_file = match input.kind(at + 2) {
        Some(Keyword("FILE")) => input.kind(at + 3) == Some(String),
        // This lacks its `FILE`, which the grammar reports.
        Some(String) => input.kind(at + 1) == Some(Word) && input.starts_line(at),
        _ => false,
    };
    has_file
        && is_spelt(input, at, &[heading])
        && input.is_word(at + 1)
        && !input.is_one_of(at + 1, &["WALKABLE", "OBSTACLE"])
}

/// `TABLE places FILE "a.csv"` names a table, `HEIGHT places FILE` a constant, and `places HEIGHT` may be two places.
fn begins_places(input: Input, at: usize) -> bool {
    let next = at + 1;
    is_spelt(input, at, &["PLACES"])
        && (input.starts_line(at) || !is_spelt(input, at - 1, &["HEIGHT"]))
        && !matches!(input.kind_before(at), Some(Keyword("TABLE" | "CHARACTER")))
        && match input.kind(next) {
            Some(Keyword("FILE")) => input.kind(next + 1) == Some(String),
            // This lacks its `FILE`, which the grammar reports.
            Some(String) => input.starts_line(at),
            _ => is_spelt(input, next, &["HEIGHT"]) && !names_place(input, next) && !is_operand(input, at),
        }
}

/// Whether a name or a value is due at `at`.
fn is_operand(input: Input, at: usize) -> bool {
    let is_listed = matches!(input.kind_before(at), Some(Comma | Assign | OpenParen | DotDot | Loop));
    let is_coordinate = input.kind(at + 1).is_some_and(|next: Kind| next.is_number() || next == CloseParen);
    is_listed || is_coordinate || is_named(input, at)
}
