//! Makes one word of a name and the alias of its import, so that `x.Name` can stand wherever a name can.

use crate::parsing::input::Input;
use crate::token::Kind::*;
use crate::token::Token;

/// `is_given` knows the aliases that the text has with no `IMPORT` of its own.
pub fn mark(input: Input, is_given: &dyn Fn(&str) -> bool) -> Vec<Token> {
    let tokens = input.tokens;
    let is_alias = |&at: &usize| {
        input.is_one_of(at, &["IMPORT"])
            && input.kind(at + 1) == Some(String)
            && input.is_one_of(at + 2, &["AS"])
    };
    let aliases: Vec<_> = (0..tokens.len()).filter(is_alias).map(|at| input.spelling(at + 3)).collect();
    let mut marked = Vec::with_capacity(tokens.len());
    let mut at = 0;
    while at < tokens.len() {
        let token = tokens[at];
        let is_qualified = token.kind.is_word()
            && input.kind(at + 1) == Some(Dot)
            && input.is_word(at + 2)
            && input.touches_next(at)
            && input.touches_next(at + 1)
            && input.kind_before(at) != Some(Dot)
            && (aliases.contains(&input.spelling(at)) || is_given(input.spelling(at)));
        if is_qualified {
            marked.push(token.through(tokens[at + 2], Word));
            at += 3;
        } else {
            marked.push(token);
            at += 1;
        }
    }
    marked
}
