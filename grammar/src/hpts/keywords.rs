//! The keywords of `.hpts`.

/// Never names. A release adds nothing here, since that would take a name from a script.
#[rustfmt::skip]
pub const RESERVED: &[&str] = &[
    "SMACHINE", "TRANSITION", "TIMEGATE", "TIMEOUT", "DONE", "EVENT", "ENDED", "ANY", "ALL", "AND", "OR", "NOT",
    "if", "else", "while", "for", "break", "continue", "return", "true", "false", "none",
];

/// Keywords only where the grammar expects them. Elsewhere its `Name` rule or `marking` makes names of them.
#[rustfmt::skip]
const CONTEXTUAL: &[&str] = &[
    "IMPORT", "CONST", "GLOBAL", "ENUM", "FUNCTION", "ACTION", "PRE", "POST", "DURATION",
    "PARAMS", "VARIABLES", "OUT", "INITIAL", "FINAL", "MODE", "ON", "TERMINATE", "INTEGRATE", "STATES",
    "RANDOM", "RUNS", "AS", "ENTRY", "EXIT", "DO", "ORIGIN", "EXTREMITY", "DELAY", "WEIGHT", "URGENT",
    "START", "SUSPEND", "RESUME", "KILL", "SEND", "TO", "GROUP", "WITHIN",
    "RESOURCES", "USES", "WANTED", "PRIORITY", "IN", "WITH", "FREQUENCY", "PERSISTENT", "EXTENDS", "FOR", "IS",
    "ABSTRACT", "AGENT", "ATTRIBUTES", "VOLATILE", "SENSORS", "SITUATION", "WHEN", "SCORE", "REACT", "QUEUE",
    "PATTERN", "DEFAULT", "EVERY", "FROM", "MEMBER", "EXTERN", "FINISH", "STRUCT", "TEST", "switch", "case", "default",
];

/// The words that begin an item of a write-expr.
pub const WRITES: &[&str] = &["START", "SUSPEND", "RESUME", "KILL", "SEND"];

pub fn all() -> impl Iterator<Item = &'static str> {
    RESERVED.iter().chain(CONTEXTUAL).copied()
}

pub fn find(word: &str) -> Option<&'static str> {
    all().find(|&keyword| keyword == word)
}
