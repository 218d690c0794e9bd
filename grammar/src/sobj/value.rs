//! Reads the values, things and points within a line.

use super::reader::{Read, Reader};
use super::tree::{BehaviorCall, Test};
use crate::diagnostic::nearest;
use crate::expression::{ExprId, ExprKind, FilePath, Operator};
use crate::parsing::wording::decimal_comma;
use crate::token::Kind::*;
use crate::vic::tree::Points;

impl Reader<'_> {
    pub fn value(&mut self) -> Read<ExprId> {
        let input = self.input;
        let from = self.at;
        let is_in_list = input.kind_before(from) == Some(Comma) || input.kind(from + 3) == Some(Comma);
        let number = from + usize::from(input.is_sign(from));
        if !self.is_done() && input.is_decimal_comma(number) && !is_in_list {
            let error = decimal_comma(input.spelling_of(from, number + 3), input.span_of(from, number + 3));
            return Err(self.report(error));
        }
        self.operand()
    }

    fn operand(&mut self) -> Read<ExprId> {
        let input = self.input;
        let from = self.at;
        let kind = match self.peek() {
            Some(OpenParen) => return self.parenthesised(),
            Some(Plus | Minus) if input.is_sign(from) => {
                self.at += 1;
                self.base().number(from + 1, input.spelling(from))
            }
            Some(Integer | Float) => self.base().number(from, ""),
            Some(String) => self.base().string(from),
            Some(Invalid) => ExprKind::Invalid,
            Some(Keyword(word @ ("true" | "false"))) => ExprKind::Boolean(word == "true"),
            Some(Keyword("none")) => ExprKind::None,
            Some(Word | Keyword(_)) if input.is_called(from) => {
                let kind = ExprKind::Call { callee: self.name()?, arguments: self.arguments()? };
                return Ok(self.node(from, kind));
            }
            Some(Word | Keyword(_)) => return self.field_path(),
            _ => return Err(self.expected("a value")),
        };
        self.at += 1;
        Ok(self.node(from, kind))
    }

    /// The token after the value that begins at `from`, if one does.
    fn end_of_value(&self, from: usize) -> Option<usize> {
        let input = self.input;
        let last = match input.kind(from)? {
            OpenParen => self.closers[from],
            Plus | Minus if input.is_sign(from) => from + 1,
            Word if input.is_called(from) || input.kind(from + 1) == Some(OpenBracket) => {
                self.closers[from + 1]
            }
            Word | Integer | Float | String | Invalid | Keyword("true" | "false" | "none") => from,
            Keyword("IS") if !input.is_word(from + 1) => from,
            _ => return None,
        };
        Some(last + 1)
    }

    /// Values side by side are a point, so `(a -1)` is one. Anything else is an expression, like `(a - 1)`.
    fn is_point(&self, open: usize) -> bool {
        let mut at = open + 1;
        let mut count = 0;
        while let Some(end) = self.end_of_value(at) {
            at = end + usize::from(self.input.kind(end) == Some(Comma));
            count += 1;
        }
        at == self.closers[open] && count > 1
    }

    fn parenthesised(&mut self) -> Read<ExprId> {
        let open = self.at;
        let close = self.closers[self.at];
        if !self.is_point(open) {
            let inner = self.expression(open, close);
            return Ok(self.base().enclose(open, inner, close + 1));
        }
        let mut coordinates = Vec::new();
        self.at += 1;
        while self.at < close {
            coordinates.push(self.operand()?);
            self.take(Comma);
        }
        self.at += 1;
        Ok(self.base().point(open, coordinates, close + 1))
    }

    /// The `.hpts` expression between two tokens. Reading goes on after the second.
    pub fn expression(&mut self, open: usize, close: usize) -> ExprId {
        self.at = close + 1;
        self.embedded.between(open, close).unwrap_or_else(|| self.node(open, ExprKind::Invalid))
    }

    /// `(a, b)`, if it comes. Commas part the arguments, so an expression needs no parentheses of its own.
    pub fn arguments(&mut self) -> Read<Vec<ExprId>> {
        let mut arguments = Vec::new();
        if !self.take(OpenParen) || self.take(CloseParen) {
            return Ok(arguments);
        }
        let close = self.closers[self.at - 1];
        while self.at <= close {
            let mut end = self.at;
            while end < close && self.input.kind(end) != Some(Comma) {
                let opens = matches!(self.input.kind(end), Some(OpenParen | OpenBracket));
                end = 1 + if opens { self.closers[end] } else { end };
            }
            let is_value = end == self.at || self.end_of_value(self.at) == Some(end);
            arguments.push(if is_value { self.operand()? } else { self.expression(self.at - 1, end) });
            self.at = end + 1;
        }
        Ok(arguments)
    }

    /// A name, as an expression.
    pub fn word(&mut self) -> Read<ExprId> {
        let from = self.at;
        let name = self.name()?;
        Ok(self.node(from, ExprKind::Name(name.text)))
    }

    /// `name`, `name[]` or `name[index]`
    pub fn thing(&mut self) -> Read<ExprId> {
        let from = self.at;
        let base = self.word()?;
        Ok(self.item_of(base, from))
    }

    /// A thing, or a field of one, such as `self.coins` or `self.stock[fish]`.
    pub fn field_path(&mut self) -> Read<ExprId> {
        let from = self.at;
        let mut whole = self.thing()?;
        while self.take(Dot) {
            let kind = ExprKind::Field { base: whole, field: self.name()? };
            let field = self.node(from, kind);
            whole = self.item_of(field, from);
        }
        Ok(whole)
    }

    /// `base`, which begins at the token `from`, with the `[index]` that may follow it.
    fn item_of(&mut self, base: ExprId, from: usize) -> ExprId {
        let open = self.at;
        if !self.take(OpenBracket) || self.take(CloseBracket) {
            return base;
        }
        let index = self.expression(open, self.closers[open]);
        self.node(from, ExprKind::Index { base, index })
    }

    /// A value that could be a point.
    pub fn point(&mut self) -> Read<ExprId> {
        match self.peek() {
            Some(OpenParen | Word | Keyword(_) | Invalid) => self.operand(),
            _ => Err(self.expected("a point such as `(0 0)`")),
        }
    }

    /// Reads one or more points, up to the end of the line or one of the keywords that may follow.
    pub fn points(&mut self, followers: &[&str]) -> Read<Points> {
        let input = self.input;
        let from = self.at;
        let is_follower = |at: usize| {
            // A short word is as like a name as it is like a keyword.
            let long = followers.iter().copied().filter(|follower| follower.len() > 3);
            followers.iter().any(|follower| follower.eq_ignore_ascii_case(input.spelling(at)))
                || input.kind_before(at) == Some(CloseParen) && nearest(input.spelling(at), long).is_some()
        };
        // A keyword that is all there is on the line, and needs more after it, is the name of a point.
        let is_name = from + 1 == self.end && input.spelling(from).eq_ignore_ascii_case("ORIENTATION");
        if !self.is_done() && is_follower(from) && !is_name {
            return Err(self.expected("a point such as `(0 0)`"));
        }
        let mut points = vec![self.point()?];
        while !self.is_done() && !is_follower(self.at) {
            self.take(Comma);
            points.push(self.point()?);
        }
        Ok(Points { points, span: input.span_of(from, self.at) })
    }

    pub fn test(&mut self) -> Read<Test> {
        let from = self.at;
        let left = self.value()?;
        let operator = match self.peek() {
            Some(Equal) => Some(Operator::Equal),
            Some(NotEqual) => Some(Operator::NotEqual),
            Some(Less) => Some(Operator::Less),
            Some(LessOrEqual) => Some(Operator::LessOrEqual),
            Some(Greater) => Some(Operator::Greater),
            Some(GreaterOrEqual) => Some(Operator::GreaterOrEqual),
            Some(Assign) => return Err(self.expected("`==` or a value")),
            _ => None,
        };
        self.at += usize::from(operator.is_some());
        let right = if operator.is_some() { Some(self.value()?) } else { self.optional(Self::value)? };
        let comparison = right.map(|right| (operator.unwrap_or(Operator::Equal), right));
        Ok(Test { left, comparison, span: self.input.span_of(from, self.at) })
    }

    pub fn behavior_call(&mut self) -> Read<BehaviorCall> {
        let from = self.at;
        let name = self.name()?;
        let arguments = self.arguments()?;
        Ok(BehaviorCall { name, arguments, span: self.input.span_of(from, self.at) })
    }

    pub fn path(&mut self) -> Read<FilePath> {
        let at = self.at;
        if self.take(String) { Ok(self.base().path(at)) } else { Err(self.expected("a file name in quotes")) }
    }

    /// An expression of the tokens from `from` that have been read.
    fn node(&mut self, from: usize, kind: ExprKind) -> ExprId {
        let to = self.at;
        self.base().expression(from, kind, to)
    }
}
