//! Finds the phrases that the grammar takes as one token: computed names such as `gate[i]`, and formulas.

use std::ops::Range;

use crate::parsing::input::Input;
use crate::token::Kind::*;
use crate::token::Token;

/// Makes one word of each `gate[i]` and `row.origin`. Also gives the first and last bytes of those words, in order.
pub fn fold_names(input: Input) -> (Vec<Token>, Vec<(u32, u32)>) {
    let brackets = Brackets::new(input);
    let mut tokens = Vec::with_capacity(input.tokens.len());
    let mut names = Vec::new();
    let mut at = 0;
    while let Some(&first) = input.tokens.get(at) {
        let mut last = at;
        while first.kind.is_word() && input.touches_next(last) {
            last = match (input.tokens[last + 1].kind, brackets.closers[last + 1]) {
                (OpenBracket, Some(close)) => close,
                (Dot, _) if input.touches_next(last + 1) && input.is_word(last + 2) => last + 2,
                _ => break,
            };
        }
        if last == at {
            tokens.push(first);
        } else {
            tokens.push(first.through(input.tokens[last], Word));
            names.push((first.start, input.tokens[last].end));
        }
        at = last + 1;
    }
    (tokens, names)
}

/// Tokens with their brackets paired.
pub struct Brackets<'a> {
    input: Input<'a>,
    /// For each opening bracket, the one that closes it.
    closers: Vec<Option<usize>>,
    /// Whether the file has a constant called `and`, `or` or `not`. Those words are then no operators.
    names_logic: bool,
}

/// What some tokens hold outside their inner brackets.
#[derive(Default)]
struct Contents {
    operands: usize,
    has_operator: bool,
    /// Whether two operands stand side by side or have a comma between them, as coordinates do.
    is_list: bool,
}

impl<'a> Brackets<'a> {
    pub fn new(input: Input<'a>) -> Brackets<'a> {
        let mut closers = vec![None; input.tokens.len()];
        let mut open = Vec::new();
        for (at, token) in input.tokens.iter().enumerate() {
            let opener = match token.kind {
                OpenParen | OpenBracket => {
                    open.push(at);
                    continue;
                }
                CloseParen => OpenParen,
                CloseBracket => OpenBracket,
                _ => continue,
            };
            if let Some(first) = open.pop().filter(|&first| input.tokens[first].kind == opener) {
                closers[first] = Some(at);
            }
        }
        let declares_logic =
            |at| input.is_one_of(at, &["CONST"]) && input.is_one_of(at + 1, &["AND", "OR", "NOT"]);
        Brackets { input, closers, names_logic: (0..input.tokens.len()).any(declares_logic) }
    }

    /// Where the formula ends that the `(` at `open` begins, unless that begins a point. Where only a point can
    /// stand, one number in parentheses is a point that lacks a coordinate.
    pub fn formula(&self, open: usize, is_point_due: bool) -> Option<usize> {
        let close = self.closers[open]?;
        let contents = self.contents(open + 1..close);
        let is_number = self.input.tokens[close - 1].kind.is_number();
        let is_one_value = contents.operands == 1 && !(is_point_due && is_number);
        (!contents.is_list && (contents.has_operator || is_one_value)).then_some(close + 1)
    }

    /// The arguments that have an operator, of the call whose `(` is at `open`: where each begins and ends.
    pub fn formulas_among_arguments(&self, open: usize) -> Vec<(usize, usize)> {
        let Some(close) = self.closers[open] else { return Vec::new() };
        let commas = self.outermost(open + 1..close).filter(|&at| self.input.tokens[at].kind == Comma);
        let mut formulas = Vec::new();
        let mut start = open + 1;
        for end in commas.chain([close]) {
            let contents = self.contents(start..end);
            if contents.has_operator && !contents.is_list {
                formulas.push((start, end));
            }
            start = end + 1;
        }
        formulas
    }

    /// The tokens that lie in no inner brackets. Of those brackets it gives only the opening ones.
    fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| Some(self.closers.get(at)?.unwrap_or(at) + 1);
        std::iter::successors(Some(range.start), next).take_while(move |&at| at < range.end)
    }

    /// A sign or a `(` after a space begins another operand, as in `(a -1)`. That makes no list, since with an
    /// operator anywhere it reads as in `.hpts`.
    fn contents(&self, range: Range<usize>) -> Contents {
        let input = self.input;
        let mut contents = Contents::default();
        let mut follows_operand = false;
        for at in self.outermost(range.clone()) {
            let may_be_logic = !self.names_logic && at + 1 < range.end;
            let is_operator = match input.tokens[at].kind {
                Comma => {
                    contents.is_list = true;
                    false
                }
                Plus | Minus if input.is_sign(at) => {
                    follows_operand = false;
                    continue;
                }
                OpenParen => {
                    contents.operands += usize::from(!(follows_operand && input.is_called(at - 1)));
                    false
                }
                Keyword("AND" | "OR") if may_be_logic && follows_operand => true,
                Keyword("NOT") if may_be_logic && !follows_operand => true,
                Word | Keyword(_) | Integer | Float | String | Invalid => {
                    contents.is_list |= follows_operand;
                    contents.operands += 1;
                    false
                }
                _ => true,
            };
            contents.has_operator |= is_operator;
            follows_operand = !is_operator;
        }
        contents
    }
}
