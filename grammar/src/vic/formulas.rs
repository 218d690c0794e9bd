//! Reads the formulas and computed names that the grammar has taken as one token each.
//!
//! The grammar leaves them unread because recovery runs it many times over.

use super::tree::Module;
use crate::Span;
use crate::diagnostic::Report;
use crate::expression::{Expr, ExprId, ExprKind};
use crate::hpts::embedded;
use crate::parsing::input::Input;
use crate::token::{Kind, Token};

/// Gives each of the `folded` tokens its expression.
pub fn read(module: &mut Module, folded: &[Token], lexed: Input, report: &mut Report) {
    let placeholders = module.expressions.0.len();
    let enclosed: Vec<_> = folded.iter().map(|&token| in_parentheses(token, lexed)).collect();
    let inputs: Vec<_> = enclosed.iter().map(|tokens| Input { tokens, ..lexed }).collect();
    let roots = embedded::conditions(&inputs, &mut module.expressions, report);
    let mut readings = Vec::new();
    for (token, root) in folded.iter().zip(roots) {
        let root = root.unwrap_or_else(|| {
            let span = Span::new(lexed.file, token.start, token.end);
            module.expressions.0.push(Expr { kind: ExprKind::Invalid, span });
            ExprId(module.expressions.0.len() as u32 - 1)
        });
        if token.kind != Kind::Formula {
            module.computed_names.insert(token.start, root);
        }
        readings.push(root);
    }
    for id in 0..placeholders {
        let Expr { kind: ExprKind::Name(_), span } = module.expressions.0[id] else { continue };
        if let Ok(index) = folded.binary_search_by_key(&span.start, |token| token.start) {
            module.expressions.0[id] = module.expressions[readings[index]].clone();
        }
    }
}

/// The tokens that one was folded from, between two that stand for parentheses. Messages quote the second.
fn in_parentheses(folded: Token, lexed: Input) -> Vec<Token> {
    let index = |offset| lexed.tokens.partition_point(|token| token.start < offset);
    let (from, to) = (index(folded.start), index(folded.end));
    if lexed.kind(from) == Some(Kind::OpenParen) && lexed.closer(from, Kind::CloseParen) == Some(to - 1) {
        return lexed.tokens[from..to].to_vec();
    }
    let open = Token { kind: Kind::OpenParen, end: folded.start, ..folded };
    let close = lexed.tokens.get(to).copied().unwrap_or(folded.supplied_after(Kind::CloseParen));
    [&[open], &lexed.tokens[from..to], &[close]].concat()
}
