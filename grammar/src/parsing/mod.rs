//! What the parsers of all the languages share.
//!
//! The grammars accept only what is right. When one stops, [`recovery`] edits the tokens, by a small
//! repair or by folding a phrase into one `Skipped` token, until they parse. So a file with no
//! mistake is parsed once, and a tree is only ever built by a grammar.

pub mod builder;
mod geometry;
pub mod input;
pub mod lexer;
pub mod recovery;
pub mod repair;
pub mod wording;

use std::convert::Infallible;
use std::ops::Range;

use crate::diagnostic::Report;
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, Span};
use input::Input;
use repair::{Repair, Site};

pub trait Language {
    type Module;

    /// Runs the grammar once.
    fn attempt(input: Input) -> Attempt<Self::Module>;

    /// Small edits that might be what the author meant, the likeliest first.
    fn repairs(site: &Site) -> Vec<Repair>;

    /// Ways to pass over the mistake when no repair fits, the narrowest first.
    fn skips(site: &Site) -> Vec<repair::Edit>;

    /// The error for a mistake that is passed over by `skip`.
    fn explain(site: &Site, skip: Option<&repair::Edit>) -> Diagnostic;
}

pub struct Attempt<Module> {
    /// The items that were finished.
    pub module: Module,
    pub report: Report,
    /// Whole members of lists, without which the rest parses the same; inner ones first.
    pub settled: Vec<Range<usize>>,
    pub failure: Option<Failure>,
}

/// Where a grammar stopped.
pub struct Failure {
    pub at: usize,
    /// The names of the terminals that could have come.
    pub expected: Vec<String>,
}

impl From<lalrpop_util::ParseError<usize, Kind, Infallible>> for Failure {
    fn from(error: lalrpop_util::ParseError<usize, Kind, Infallible>) -> Failure {
        use lalrpop_util::ParseError::*;
        let (at, expected) = match error {
            UnrecognizedToken { token: (at, ..), expected } | UnrecognizedEof { location: at, expected } => {
                (at, expected)
            }
            ExtraToken { token: (at, ..) } | InvalidToken { location: at } => (at, Vec::new()),
        };
        Failure { at, expected: expected.iter().map(|name| name.trim_matches('"').to_string()).collect() }
    }
}

/// Takes the comments out of `tokens`.
pub fn take_comments(file: FileId, tokens: &mut Vec<Token>) -> Vec<Span> {
    let comments = tokens.extract_if(.., |token| token.kind == Kind::Comment);
    comments.map(|token| Span::new(file, token.start, token.end)).collect()
}

/// Returns the module, and the file's words if the parser could not reach its end.
pub fn parse<L: Language>(input: Input, report: &mut Report) -> (L::Module, Vec<String>) {
    let mut attempt = L::attempt(input);
    if attempt.failure.is_some() {
        let tokens = recovery::recover::<L>(input, report);
        attempt = L::attempt(Input { tokens: &tokens, ..input });
    }
    report.merge(attempt.report);
    let unread = attempt.failure.map(|_| lexer::words(input.text));
    (attempt.module, unread.unwrap_or_default())
}
