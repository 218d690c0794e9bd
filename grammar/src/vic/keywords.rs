//! The keywords of `.vic`, and what each says of the words around it.

use crate::parsing::input::Input;
use crate::token::Kind;

/// Never names. A release adds nothing here, since that would take a name from a script.
pub const RESERVED: &[&str] = &["ALL", "PERCENTAGE", "TRUE", "FALSE", "NONE"];

/// Keywords only where the grammar expects them. Each is also an alternative of its `Name` rule.
#[rustfmt::skip]
pub const CONTEXTUAL: &[&str] = &[
    "IMPORT", "CONST", "SIMULATION", "STEP", "DURATION", "SEED", "UNITS", "WALKABLE", "OBSTACLE", "FILE",
    "POSITION", "ORIENTATION", "REGION", "ASSOCIATED_REGION", "PTS", "TAG", "SCENARIO",
    "TYPE", "ACTION", "PARAMETERS", "KEYFRAME",
    "GROUP", "SIZE", "IN", "AT", "RATE", "POISSON", "FROM", "UNTIL", "ON", "SPEED", "RADIUS", "RUNS",
    "PARTIES", "EMOTION", "STATUS", "LEADER", "DOMINATION", "RELATIONSHIP", "MEMORY", "OF", "WITH",
    "GOES", "TO", "APPLIES", "WAITS", "DOES", "NOTHING", "LEAVES", "REPEATS", "INTERACTS",
    "FLOCKING", "FOLLOWING", "GOAL_CHANGING", "ATTRACTION", "REPULSION", "SPLIT", "ADAPTABILITY",
    "SAFE_WANDERING", "FORMATION", "TARGET", "LOOK_AT", "TEMPORARY", "OFF",
    "LINE", "COLUMN", "WEDGE", "CIRCLE",
    "CROWD", "GROUPS", "EMOTIONS", "CROWD_EMOTION", "CROWD_STATUS", "CROWD_SEMANTIC", "INTENTION", "FOR",
    "BELIEFS", "GROUP_BEHAVIORS", "GROUP_BEHAVIOURS", "SET", "SOCIOLOGICAL_EFFECTS",
    "EVENT", "WHO", "WHEN", "AND", "OR", "NOT", "ALL_GROUPS", "NEAR", "WITHIN", "GROUP_STATUS", "REMEMBERS",
    "TIME", "EVERY", "RANDOM", "CONDITION", "MATCHED",
    "REACTION", "MOTION", "GO", "LEAVE", "POSTURE", "CHANGE_EMOTION", "ACTIVATE",
    "SOBJ", "STAIRS", "INTERACTION", "ATTACH", "DETACH",
];

/// Keywords only in one kind of item, where `marking` finds them. Elsewhere they are plain words, which much of
/// `marking` tells from keywords, so a word that a release adds belongs here.
pub const LOCAL: &[&str] = &["HEIGHT", "WIDTH", "SPEED_FACTOR", "BELT", "HEADWAY", "SPACING"];

/// The keywords that begin an item. A place begins with its name.
#[rustfmt::skip]
pub const ITEMS: &[&str] = &[
    "IMPORT", "CONST", "SIMULATION", "UNITS", "WALKABLE", "OBSTACLE", "GROUP", "SCENARIO", "SOBJ", "STAIRS",
    "CROWD", "EMOTIONS", "CROWD_EMOTION", "CROWD_STATUS", "CROWD_SEMANTIC", "INTENTION", "BELIEFS",
    "GROUP_BEHAVIORS", "GROUP_BEHAVIOURS", "SET", "EVENT", "REACTION",
];

#[rustfmt::skip]
pub const BEHAVIOURS: &[&str] = &[
    "FLOCKING", "FOLLOWING", "GOAL_CHANGING", "ATTRACTION", "REPULSION", "SPLIT", "ADAPTABILITY",
    "SAFE_WANDERING", "FORMATION",
];

pub const GOALS: &[&str] = &["GOES", "APPLIES", "INTERACTS", "WAITS", "DOES", "LEAVES", "REPEATS"];

/// The keywords that begin a clause of a group, besides goals and behaviours.
#[rustfmt::skip]
pub const GROUP_CLAUSES: &[&str] = &[
    "SIZE", "IN", "AT", "RATE", "POISSON", "FROM", "UNTIL", "ON", "SPEED", "RADIUS", "RUNS", "GROUPS", "PARTIES",
    "EMOTION", "STATUS", "LEADER", "DOMINATION", "RELATIONSHIP", "MEMORY", "OF", "WITH", "HEADWAY", "SPACING",
];

/// The keywords that begin a line of a reaction, besides behaviours.
pub const LINES: &[&str] =
    &["MOTION", "ACTION", "POSTURE", "ACTIVATE", "CHANGE_EMOTION", "GROUP_STATUS", "STATUS"];

pub const BEHAVIOUR_PARTS: &[&str] = &["ON", "OFF", "TARGET", "LOOK_AT", "TEMPORARY"];

pub const SHAPES: &[&str] = &["LINE", "COLUMN", "WEDGE", "CIRCLE"];

/// The keywords that begin a test.
#[rustfmt::skip]
pub const TESTS: &[&str] = &[
    "NOT", "ALL_GROUPS", "NEAR", "GROUP_STATUS", "STATUS", "EMOTION", "REMEMBERS", "TIME", "EVERY", "RANDOM",
    "CONDITION", "INTERACTION",
];

pub const BELIEFS: &[&str] = &["EMOTION", "STATUS", "LEADER"];

/// The keywords that a name or a value follows.
#[rustfmt::skip]
pub const TAKE_OPERAND: &[&str] = &[
    "IMPORT", "CONST", "STEP", "DURATION", "SEED", "UNITS", "FILE", "TAG", "SCENARIO", "TYPE", "KEYFRAME",
    "GROUP", "SIZE", "IN", "RATE", "FROM", "UNTIL", "ON", "SPEED", "RADIUS", "RUNS", "PARTIES", "EMOTION",
    "STATUS", "LEADER", "DOMINATION", "RELATIONSHIP", "MEMORY", "OF", "WITH", "TO", "APPLIES", "WAITS",
    "INTERACTS", "TARGET", "LOOK_AT", "GROUPS", "EMOTIONS", "PERCENTAGE", "FOR", "EVENT", "NEAR", "WITHIN",
    "GROUP_STATUS", "REMEMBERS", "TIME", "EVERY", "RANDOM", "REACTION", "POSTURE", "CHANGE_EMOTION",
    "ACTIVATE", "SOBJ", "STAIRS", "ATTACH", "HEIGHT", "WIDTH", "SPEED_FACTOR", "BELT", "HEADWAY", "SPACING",
];

pub fn all() -> impl Iterator<Item = &'static str> {
    RESERVED.iter().chain(CONTEXTUAL).chain(LOCAL).copied()
}

pub fn find(word: &str) -> Option<&'static str> {
    all().find(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// Like [`find`], for the keywords that are not [`LOCAL`].
pub fn find_general(word: &str) -> Option<&'static str> {
    find(word).filter(|keyword| !LOCAL.contains(keyword))
}

/// Whether the word at `at` comes before the first clause of a place.
pub fn names_place(input: Input, at: usize) -> bool {
    let is_called = input.is_one_of(at, &["RUNS", "SCENARIO"]) && input.touches_next(at + 1);
    match (input.kind(at + 1), input.kind(at + 2)) {
        (Some(Kind::Keyword("POSITION" | "ORIENTATION" | "REGION")), Some(Kind::OpenParen)) => !is_called,
        (Some(Kind::Keyword("ASSOCIATED_REGION")), Some(Kind::Integer)) => input.is_one_of(at + 3, &["PTS"]),
        (Some(Kind::Keyword("TAG")), Some(Kind::Word)) => input.starts_line(at) && !input.starts_line(at + 2),
        (Some(Kind::Keyword("TYPE")), _) => {
            is_spelt(input, at + 2, &["INDIVIDUAL", "SHARED"]) && input.starts_line(at)
        }
        (Some(Kind::Keyword("TAG" | "ACTION")), _) | (Some(Kind::Keyword("LINE")), Some(Kind::OpenParen)) => {
            input.kind(at) == Some(Kind::Word) && input.starts_line(at) && !input.starts_line(at + 1)
        }
        _ => false,
    }
}

pub fn is_spelt(input: Input, at: usize, words: &[&str]) -> bool {
    words.iter().any(|word| input.spelling(at).eq_ignore_ascii_case(word))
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
        || input.is_one_of(at, ITEMS) && (input.starts_line(at) || goes_on())
}
