//! Finds the braces around the items of an array or a list, which may look like those of a body: `{{1, 2}, {3, 4}}`.

use crate::parsing::input::Input;
use crate::token::Kind::*;
use crate::token::Token;

pub fn mark(input: Input) -> Vec<Token> {
    let mut tokens = input.tokens.to_vec();
    // The braces of this phrase that stand where a value is due, and are still open.
    let mut open = Vec::new();
    let mut parentheses = 0;
    for at in 0..tokens.len() {
        match tokens[at].kind {
            OpenParen => parentheses += 1,
            CloseParen => parentheses -= 1,
            Semicolon => {
                open.clear();
                parentheses = 0;
            }
            OpenBrace => match input.kind_before(at) {
                // Nothing else can be meant here, so this holds even if the `}` is missing.
                Some(Assign) if !input.is_double(at, OpenBrace) => {
                    tokens[at].kind = OpenItems;
                    open.push(at);
                }
                Some(Assign | OpenParen | Comma | Equal | NotEqual | Question | Keyword("return")) => {
                    open.push(at)
                }
                Some(Colon) if parentheses > 0 || at > 1 && tokens[at - 2].kind == CloseItems => {
                    open.push(at)
                }
                Some(OpenBrace) if !open.is_empty() => open.push(at),
                _ => open.clear(),
            },
            CloseBrace => {
                if let Some(opener) = open.pop() {
                    tokens[opener].kind = OpenItems;
                    tokens[at].kind = CloseItems;
                }
            }
            _ => {}
        }
    }
    tokens
}
