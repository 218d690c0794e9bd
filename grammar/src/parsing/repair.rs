//! Edits to the tokens around a mistake, and the repairs that suit every language.

use std::ops::Range;

use super::input::Input;
use super::wording::{decimal_comma, quoted};
use crate::Diagnostic;
use crate::diagnostic::nearest;
use crate::token::{Kind, Token};

/// The place where a parser stopped.
pub struct Site<'a> {
    pub input: Input<'a>,
    /// The token that it could not take, or the number of tokens at the end of the file.
    pub at: usize,
    /// The first token that may still be edited.
    pub floor: usize,
    pub expected: Vec<String>,
}

pub struct Edit {
    pub range: Range<usize>,
    pub tokens: Vec<Token>,
    /// How many tokens must parse after both the edit and the mistake for the edit to be believed.
    pub proof: usize,
}

pub struct Repair {
    pub edit: Edit,
    pub error: Diagnostic,
}

impl Edit {
    pub fn new(range: Range<usize>, tokens: Vec<Token>) -> Edit {
        Edit { range, tokens, proof: 2 }
    }

    pub fn proof(self, proof: usize) -> Edit {
        Edit { proof, ..self }
    }
}

impl Site<'_> {
    pub fn found(&self) -> Option<Kind> {
        self.input.kind(self.at)
    }

    pub fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|name| name == terminal)
    }

    /// The mistake's position and up to `count` before it, the nearest first.
    pub fn recent(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        (self.at.saturating_sub(count).max(self.floor)..(self.at + 1).min(self.input.tokens.len())).rev()
    }

    /// Replaces some tokens, at least one, with one.
    pub fn fold(&self, range: Range<usize>, kind: Kind) -> Edit {
        let span = self.input.span_of(range.start, range.end);
        Edit::new(range, vec![Token { kind, start: span.start, end: span.end }])
    }

    /// "expected …, found …"
    pub fn unexpected(&self, expectation: &str) -> Diagnostic {
        if self.found().is_none() {
            return self.missing(expectation);
        }
        let message = format!("expected {expectation}, found {}", quoted(self.input.spelling(self.at)));
        Diagnostic::error("syntax", self.input.span(self.at), message)
    }

    /// "expected … after …", on the last token that was right.
    pub fn missing(&self, expectation: &str) -> Diagnostic {
        let last = (0..self.at).rfind(|&at| !self.input.spelling(at).is_empty()).unwrap_or(0);
        let message = format!("expected {expectation} after {}", quoted(self.input.spelling(last)));
        Diagnostic::error("syntax", self.input.span(last), message)
    }

    /// Goes on as if these tokens had come before the mistake.
    pub fn supply(&self, kinds: &[Kind], error: Diagnostic) -> Option<Repair> {
        let before = self.input.tokens.get(self.at.checked_sub(1)?)?;
        let tokens = kinds.iter().map(|&kind| before.supplied_after(kind)).collect();
        Some(Repair { edit: Edit::new(self.at..self.at, tokens).proof(3), error })
    }

    /// Goes on without the token at `at`.
    pub fn remove(&self, at: usize) -> Repair {
        let message = format!("unexpected {}", quoted(self.input.spelling(at)));
        let error = Diagnostic::error("syntax", self.input.span(at), message).help("remove it");
        Repair { edit: Edit::new(at..at + 1, Vec::new()), error }
    }

    /// Reads the word at `at` as each keyword that it resembles, the closest first.
    pub fn respell(&self, at: usize, keywords: impl Iterator<Item = &'static str>) -> Vec<Repair> {
        let word = self.input.spelling(at);
        if !matches!(self.input.kind(at), Some(Kind::Word | Kind::GroupName | Kind::Label)) {
            return Vec::new();
        }
        let mut near: Vec<_> =
            keywords.filter(|&keyword| keyword != word && nearest(word, [keyword]).is_some()).collect();
        near.sort_by_key(|keyword| strsim::osa_distance(&word.to_lowercase(), &keyword.to_lowercase()));
        let repair = |keyword: &'static str| {
            let error = Diagnostic::error(
                "syntax",
                self.input.span(at),
                format!("{} is not a keyword", quoted(word)),
            );
            let help = match word.eq_ignore_ascii_case(keyword) {
                true => format!("case matters: write `{keyword}`"),
                false => format!("did you mean `{keyword}`?"),
            };
            Repair { edit: self.fold(at..at + 1, Kind::Keyword(keyword)), error: error.help(help) }
        };
        near.into_iter().map(repair).collect()
    }

    /// Reads a reserved word at the mistake or just before it as a name.
    pub fn unreserve(&self, reserved: &[&str]) -> Vec<Repair> {
        let repair = |at| {
            let word = self.input.spelling(at);
            let error = Diagnostic::error(
                "reserved-word",
                self.input.span(at),
                format!("`{word}` is a reserved word"),
            );
            let help = format!("choose another name, such as `{word}_`");
            Repair { edit: self.fold(at..at + 1, Kind::Word), error: error.help(help) }
        };
        let is_name =
            |&at: &usize| self.input.is_one_of(at, reserved) && self.input.kind(at + 1) != Some(Kind::Word);
        self.recent(1).filter(is_name).map(repair).collect()
    }

    /// Reads `1,5` at the mistake as one number.
    pub fn join_decimal_comma(&self) -> Option<Repair> {
        let at = self.recent(2).find(|&at| at < self.at && self.input.is_decimal_comma(at))?;
        let error = decimal_comma(self.input.spelling_of(at, at + 3), self.input.span_of(at, at + 3));
        Some(Repair { edit: self.fold(at..at + 3, Kind::Invalid).proof(1), error })
    }
}
