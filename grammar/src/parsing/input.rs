//! Tokens together with their text. Parsers count positions in tokens.

use std::ops::Range;

use crate::token::{Kind, Token};
use crate::{FileId, Span};

#[derive(Copy, Clone)]
pub struct Input<'a> {
    pub file: FileId,
    pub text: &'a str,
    pub tokens: &'a [Token],
}

impl<'a> Input<'a> {
    /// `None` past either end.
    pub fn kind(self, at: usize) -> Option<Kind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    pub fn kind_before(self, at: usize) -> Option<Kind> {
        self.kind(at.checked_sub(1)?)
    }

    pub fn is_word(self, at: usize) -> bool {
        self.kind(at).is_some_and(Kind::is_word)
    }

    pub fn is_one_of(self, at: usize, keywords: &[&str]) -> bool {
        self.kind(at).is_some_and(|kind| kind.is_one_of(keywords))
    }

    pub fn spelling(self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.spelling(self.text))
    }

    /// The text of tokens `from..to`.
    pub fn spelling_of(self, from: usize, to: usize) -> &'a str {
        let span = self.span_of(from, to);
        &self.text[span.start as usize..span.end as usize]
    }

    pub fn span(self, at: usize) -> Span {
        self.span_of(at, at + 1)
    }

    /// The span of tokens `from..to`. Past the end, it is the place after the last token.
    pub fn span_of(self, from: usize, to: usize) -> Span {
        let end = self.tokens[..to.min(self.tokens.len())].last().map_or(0, |token| token.end);
        let start = self.tokens.get(from).map_or(end, |token| token.start.min(end));
        Span::new(self.file, start, end)
    }

    /// The end of the file counts as a new line.
    pub fn starts_line(self, at: usize) -> bool {
        at == 0
            || self.tokens.get(at).is_none_or(|token| {
                self.text[self.tokens[at - 1].end as usize..token.start as usize].contains('\n')
            })
    }

    pub fn touches_next(self, at: usize) -> bool {
        self.tokens.get(at + 1).is_some_and(|&next| self.tokens[at].touches(next))
    }

    /// Whether a `(` touches the word at `at`.
    pub fn is_called(self, at: usize) -> bool {
        self.kind(at + 1) == Some(Kind::OpenParen) && self.touches_next(at)
    }

    /// Whether the token is the sign of a number: `(10-2)` is a sum, and not the point `(10 -2)`.
    pub fn is_sign(self, at: usize) -> bool {
        use Kind::*;
        let follows_value = self.kind_before(at).is_some_and(|kind| {
            matches!(kind, Word | CloseParen | CloseBracket | Integer | Float) && self.touches_next(at - 1)
        });
        let precedes_number = self.touches_next(at) && self.kind(at + 1).is_some_and(Kind::is_number);
        matches!(self.kind(at), Some(Minus | Plus)) && precedes_number && !follows_value
    }

    /// Whether the tokens from `at` are like `1,5`.
    pub fn is_decimal_comma(self, at: usize) -> bool {
        [0, 1, 2].map(|ahead| self.kind(at + ahead)) == [Kind::Integer, Kind::Comma, Kind::Integer].map(Some)
            && self.touches_next(at)
            && self.touches_next(at + 1)
    }

    /// The token that closes the bracket at `at`, counting only brackets of its own kind.
    pub fn closer(self, at: usize, close: Kind) -> Option<usize> {
        let open = self.kind(at)?;
        let mut depth = 0;
        (at..self.tokens.len()).find(|&ahead| {
            depth += i32::from(self.tokens[ahead].kind == open) - i32::from(self.tokens[ahead].kind == close);
            depth == 0
        })
    }

    /// The last bracket among tokens `range` that is not closed among them.
    pub fn unclosed(self, range: Range<usize>, open: Kind, close: Kind) -> Option<usize> {
        let mut closed = 0;
        range.rev().find(|&at| {
            closed += i32::from(self.tokens[at].kind == close) - i32::from(self.tokens[at].kind == open);
            closed < 0
        })
    }

    /// How many more `{` there are than `}`.
    pub fn brace_surplus(self) -> isize {
        let count = |kind| self.tokens.iter().filter(|token| token.kind == kind).count() as isize;
        count(Kind::OpenBrace) - count(Kind::CloseBrace)
    }

    /// Whether two of these braces touch, from `at`.
    pub fn is_double(self, at: usize, brace: Kind) -> bool {
        self.kind(at) == Some(brace) && self.kind(at + 1) == Some(brace) && self.touches_next(at)
    }

    /// The tokens as a lalrpop parser takes them.
    pub fn stream(self) -> impl Iterator<Item = (usize, Kind, usize)> {
        self.tokens.iter().enumerate().map(|(at, token)| (at, token.kind, at + 1))
    }
}
