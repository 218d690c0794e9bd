//! Settles the readings of `.hpts` words that need more context than the grammar has.

use std::collections::HashSet;

use super::keywords::{RESERVED, WRITES};
use crate::parsing::input::Input;
use crate::token::Kind::{self, *};
use crate::token::Token;

/// These begin a clause of a long transition, where a guard may begin too.
const MODIFIERS: &[&str] = &["DELAY", "WEIGHT", "URGENT"];

/// The keywords that an expression follows, wherever they stand.
const TAKE_VALUE: &[&str] = &["NOT", "DELAY", "WEIGHT", "PRE", "POST", "DURATION", "WITHIN", "TO"];

/// The keywords that an expression follows outside transitions. In one they are names, as in `-> FROM DELAY 1`.
const TAKE_VALUE_ELSEWHERE: &[&str] = &["FREQUENCY", "PRIORITY", "WHEN", "SCORE", "EVERY", "FROM", "MEMBER"];

struct Marker<'a> {
    input: Input<'a>,
    in_body: bool,
    /// Inside a transition, whether the transition has braces.
    transition: Option<bool>,
    /// Where each open bracket is.
    open: Vec<usize>,
    /// The last token that ended the head of an `if`, `while` or `for`.
    head_end: Option<usize>,
    /// How many brackets were open at the `WITH` of this phrase.
    binding_depth: Option<usize>,
    /// For each open brace, whether it is a `switch`'s.
    braces: Vec<bool>,
    /// The `:` of each `case` and `default`.
    case_ends: HashSet<usize>,
    /// Where the last brace of a `switch` is.
    switch_brace: Option<usize>,
    /// The `(` of each `switch`. No call is followed by a brace, so these are known by theirs.
    subjects: HashSet<usize>,
}

/// Marks the `/` before a write-expr and the commas between bindings, and turns keywords that are names into
/// plain words.
pub fn mark(input: Input) -> Vec<Token> {
    let mut marker = Marker {
        input,
        in_body: false,
        transition: None,
        open: Vec::new(),
        head_end: None,
        binding_depth: None,
        braces: Vec::new(),
        case_ends: HashSet::new(),
        switch_brace: None,
        subjects: HashSet::new(),
    };
    let mark = |(at, token): (usize, &Token)| {
        marker.note(at, token.kind);
        token.retagged(marker.read(at, token.kind))
    };
    let mut tokens: Vec<_> = input.tokens.iter().enumerate().map(mark).collect();
    for open in marker.subjects {
        tokens[open - 1].kind = Keyword("switch");
    }
    tokens
}

impl Marker<'_> {
    fn note(&mut self, at: usize, kind: Kind) {
        let input = self.input;
        match kind {
            OpenBody | CloseBody => self.in_body = kind == OpenBody,
            OpenParen | OpenBracket | OpenItems => self.open.push(at),
            CloseParen | CloseBracket | CloseItems => {
                let open = self.open.pop();
                let before = open.and_then(|open| input.kind_before(open));
                if before.is_some_and(|kind| kind.is_one_of(&["if", "while", "for"])) {
                    self.head_end = Some(at);
                }
                if self.in_body && before == Some(Keyword("switch")) && input.kind(at + 1) == Some(OpenBrace)
                {
                    self.subjects.extend(open);
                    self.braces.push(true);
                    self.switch_brace = Some(at + 1);
                }
            }
            OpenBrace if self.switch_brace != Some(at) => self.braces.push(false),
            CloseBrace => _ = self.braces.pop(),
            Keyword("case" | "default") if self.begins_case(at) => {
                let mut ahead = at..input.tokens.len();
                self.case_ends
                    .extend(ahead.find(|&ahead| matches!(input.tokens[ahead].kind, Colon | Semicolon)));
            }
            Keyword("TRANSITION") => {
                self.transition = Some(matches!(input.kind(at + 2), Some(Semicolon | OpenBrace)));
            }
            Keyword("WITH") if self.begins_bindings(at) => self.binding_depth = Some(self.open.len()),
            _ => {}
        }
        if matches!(kind, Semicolon | OpenBrace | CloseBrace | OpenBody) {
            self.binding_depth = None;
            self.transition =
                self.transition.filter(|&is_long| is_long && (self.in_body || kind != CloseBrace));
        }
    }

    fn read(&self, at: usize, kind: Kind) -> Kind {
        let input = self.input;
        match kind {
            Comma if self.binding_depth == Some(self.open.len()) && starts_binding(input, at + 1) => {
                Keyword("WITH")
            }
            Keyword("IS") if !self.tests_type(at) => Word,
            Keyword("WANTED") if !self.tests_resource(at) => Word,
            Keyword("PERSISTENT" | "VOLATILE") if !(input.is_word(at + 1) && input.is_word(at + 2)) => Word,
            Keyword("STRUCT" | "TEST") if !self.begins_item(at) => Word,
            Keyword("switch") => Word,
            Keyword("case" | "default") if !self.begins_case(at) => Word,
            // As a plain word, it is offered the right case.
            Keyword("FOR") if self.in_body => Word,
            Slash if !self.in_body && starts_writes(input, at + 1) => WriteSlash,
            Keyword("GROUP") if input.kind_before(at) != Some(Keyword("TO")) => Word,
            _ if kind.is_one_of(MODIFIERS) && (self.in_body || self.is_operand(at)) => Word,
            _ => kind,
        }
    }

    fn begins_phrase(&self, at: usize) -> bool {
        matches!(
            self.input.kind_before(at),
            None | Some(Semicolon | OpenBrace | CloseBrace | CloseBody | BrokenBody)
        )
    }

    /// Whether a declaration begins here: at the top level, or in a shape that nothing else has.
    fn begins_item(&self, at: usize) -> bool {
        let input = self.input;
        let has_shape = input.kind(at + 1) == Some(String)
            || input.is_word(at + 1) && input.kind(at + 2) == Some(OpenBrace);
        !self.in_body
            && self.begins_phrase(at)
            && (self.braces.is_empty() || has_shape && self.transition.is_none())
    }

    /// Whether the word begins a phrase right inside a `switch`, and is not a variable that is written to.
    fn begins_case(&self, at: usize) -> bool {
        let input = self.input;
        let fits = match input.kind(at + 1) {
            next if input.spelling(at) == "default" => next == Some(Colon),
            Some(Assign | PlusAssign | MinusAssign | StarAssign | SlashAssign | PercentAssign) => false,
            next => !matches!(next, Some(PlusPlus | MinusMinus | Dot | OpenBracket)),
        };
        let follows_case = self.case_ends.contains(&at.wrapping_sub(1));
        fits && self.braces.last() == Some(&true) && (self.begins_phrase(at) || follows_case)
    }

    /// Whether the `WITH` follows a child, and is not the type of a declaration.
    fn begins_bindings(&self, at: usize) -> bool {
        let is_declared =
            |word| ["CONST", "GLOBAL", "PERSISTENT", "VOLATILE"].contains(&word) && self.transition.is_none();
        let follows_child = match self.input.kind_before(at) {
            Some(Keyword(word)) => !is_declared(word),
            before => matches!(before, Some(Word | CloseParen)),
        };
        follows_child && !self.in_body && starts_binding(self.input, at + 1)
    }

    /// Whether the `IS` stands between an operand and a name.
    fn tests_type(&self, at: usize) -> bool {
        let follows_operand = match self.input.kind_before(at) {
            Some(Keyword("RUNS" | "AS")) => false,
            Some(Keyword("STRUCT" | "TEST" | "switch" | "case" | "default")) => !self.begins_item(at - 1),
            Some(Keyword(word)) if !RESERVED.contains(&word) => {
                !WRITES.contains(&word) && self.is_operand(at - 1)
            }
            Some(CloseParen) => self.head_end != Some(at - 1),
            before => matches!(before, Some(Word | CloseBracket | Keyword("none"))),
        };
        follows_operand && is_name(self.input, at + 1)
    }

    /// Whether a name follows the `WANTED`, in a place where the two cannot declare a variable.
    fn tests_resource(&self, at: usize) -> bool {
        let input = self.input;
        let is_due = match input.kind_before(at) {
            _ if self.transition.is_some() && !self.in_body => true,
            Some(OpenParen) => {
                at > 1 && (!input.is_word(at - 2) || input.is_one_of(at - 2, &["if", "while"]))
            }
            Some(
                And
                | Or
                | Not
                | Assign
                | Question
                | Colon
                | OpenItems
                | Keyword("AND" | "OR" | "NOT" | "return"),
            ) => true,
            before => before == Some(Keyword("PRIORITY")),
        };
        is_due
            && is_name(input, at + 1)
            && !input.is_one_of(at + 1, MODIFIERS)
            && !input.is_one_of(at + 1, &["IS"])
    }

    fn is_operand(&self, at: usize) -> bool {
        let input = self.input;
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
            || input.kind(at + 1) == Some(CloseItems)
            || input.kind(at + 1) == Some(CloseBrace) && input.spelling(at) != "URGENT"
            || matches!(before, Some(Plus | Minus | Not | Colon | OpenParen | OpenItems))
            || before.is_some_and(|kind| kind.is_one_of(TAKE_VALUE))
            || self.transition.is_none() && before.is_some_and(|kind| kind.is_one_of(TAKE_VALUE_ELSEWHERE))
    }
}

fn starts_binding(input: Input, at: usize) -> bool {
    input.is_word(at) && input.kind(at + 1) == Some(Assign)
}

fn is_name(input: Input, at: usize) -> bool {
    input.is_word(at) && !input.is_one_of(at, RESERVED)
}

fn starts_writes(input: Input, at: usize) -> bool {
    matches!(input.kind(at), None | Some(Semicolon | OpenBrace | CloseBrace | OpenBody | BrokenBody))
        || input.is_one_of(at, &["TIMEGATE", "TRANSITION", "SMACHINE"])
        || input.is_one_of(at, WRITES)
            && input.is_word(at + 1)
            && !input.is_one_of(at + 1, &["AND", "OR", "TIMEGATE"])
}
