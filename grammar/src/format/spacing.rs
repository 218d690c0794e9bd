//! Says which neighbours in a row have a space between them.

use std::collections::HashSet;

use super::page::{Lane, Page};
use crate::expression::{ExprKind, Expressions};
use crate::hpts::tree::{Item, Module};
use crate::token::Kind::*;

pub fn in_hpts(page: &mut Page, module: &Module) {
    let expressions = &module.expressions;
    let operand_ends: HashSet<u32> = expressions.0.iter().map(|operand| operand.span.end).collect();
    let machines =
        module.items.iter().filter_map(|it| if let Item::Machine(it) = it { Some(it) } else { None });
    let stays = machines.flat_map(|machine| &machine.states).filter_map(|state| state.stay);
    let bounds: HashSet<u32> = stays.map(|stay| expressions[stay.min].span.start).collect();
    let infixes = infixes(page, expressions);
    let case_ends: HashSet<u32> = module.statements.cases().map(|case| case.head.end).collect();

    let code = page.code();
    let mut in_body = false;
    let mut follows_prefix = false;
    for (index, pair) in code.windows(2).enumerate() {
        let last = page.pieces[pair[0]].token;
        let piece = &page.pieces[pair[1]];
        let follows_operand = operand_ends.contains(&last.end);
        let begins_bounds =
            || code.get(index + 2).is_some_and(|&it| bounds.contains(&page.pieces[it].token.start));
        let before = last.kind;
        let kind = piece.token.kind;
        let is_spaced = match (before, kind) {
            // These would run together.
            (Minus, Minus | MinusMinus) | (Plus, Plus | PlusPlus) | (Integer | Float, Dot) => true,
            (WriteSlash, _) => true,
            (Semicolon, Semicolon) => piece.written_gap > 0,
            _ if follows_prefix => false,
            (OpenParen | OpenBracket | OpenItems | Dot | DotDot, _) => false,
            (_, CloseParen | CloseBracket | CloseItems | Dot | Comma | Semicolon) => false,
            (OpenBrace, _) | (_, CloseBrace) => true,
            (_, Colon) if case_ends.contains(&piece.token.end) => false,
            (_, Colon) => in_body || infixes.contains(&pair[1]),
            (_, PlusPlus | MinusMinus) => !follows_operand,
            (_, OpenBracket) => begins_bounds(),
            (Word, OpenParen) => false,
            (
                Keyword(
                    "if" | "else" | "while" | "for" | "switch" | "case" | "return" | "AND" | "OR" | "NOT",
                ),
                OpenParen,
            ) => true,
            // Any other keyword may be a name that is called.
            (Keyword(_), OpenParen) => piece.written_gap > 0,
            _ => true,
        };
        follows_prefix =
            kind == Not || matches!(kind, Plus | Minus | PlusPlus | MinusMinus) && !follows_operand;
        in_body = kind == OpenBody || in_body && kind != CloseBody;
        page.pieces[pair[1]].gap = is_spaced.into();
    }
    around_comments(page);
}

/// For `.vic` and `.sobj`, where it matters whether a sign or a `(` touches its neighbour.
pub fn among_words(page: &mut Page, expressions: &Expressions) {
    let infixes = infixes(page, expressions);
    let points = expressions.0.iter().filter(|it| matches!(it.kind, ExprKind::Point { .. }));
    let points: HashSet<u32> = points.map(|point| point.span.start).collect();
    for pair in page.code().windows(2) {
        let piece = &page.pieces[pair[1]];
        let is_spaced = match (page.kind(pair[0]), piece.token.kind) {
            _ if pair.iter().any(|at| infixes.contains(at)) => true,
            (Float, DotDot) | (DotDot, Float) => true,
            (DotDot, _) | (_, DotDot) => false,
            (OpenParen | OpenBracket, _) | (_, CloseParen | CloseBracket | Comma | Semicolon | Colon) => {
                false
            }
            (Comma | Semicolon | Colon | String, _) | (CloseParen, OpenParen | Word | Keyword(_)) => true,
            (Keyword(_), String) => true,
            (Assign | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, _) => true,
            (_, Assign | Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual) => true,
            _ => {
                piece.written_gap > 0 || piece.token.kind == OpenParen && points.contains(&piece.token.start)
            }
        };
        page.pieces[pair[1]].gap = is_spaced.into();
    }
    around_comments(page);
}

/// The operators that stand between two operands.
fn infixes(page: &Page, expressions: &Expressions) -> HashSet<usize> {
    let left_operands = expressions.0.iter().flat_map(|expression| match expression.kind {
        ExprKind::Binary { left, .. } => [Some(left), None],
        ExprKind::Conditional { condition, then, .. } => [Some(condition), Some(then)],
        _ => [None, None],
    });
    let after = |end| (page.piece_at(end)..page.pieces.len()).find(|&at| page.kind(at) != Comment);
    left_operands.flatten().filter_map(|left| after(expressions[left].span.end)).collect()
}

fn around_comments(page: &mut Page) {
    for at in 1..page.pieces.len() {
        let before = page.kind(at - 1);
        let row = page.row_of(at);
        let is_first = row.pieces.start == at;
        let is_trailing = row.pieces.end == at + 1 && row.lead.is_some();
        let piece = &mut page.pieces[at];
        match (before, piece.token.kind) {
            _ if is_first => piece.gap = 0,
            (_, Comment) if is_trailing => {
                piece.gap = 1;
                piece.may_stand_apart = true;
                piece.lane = Some(Lane::Comments);
            }
            (OpenParen | OpenBracket, Comment) | (Comment, CloseParen | CloseBracket | Comma | Semicolon) => {
                piece.gap = 0;
            }
            (Comment, _) | (_, Comment) => piece.gap = 1,
            _ => {}
        }
    }
}
