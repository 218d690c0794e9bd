//! Indents `.vic`: an item at the margin or under its loop, and its further lines under it.

use crate::format::page::{Indent, Page};
use crate::token::Kind::*;
use crate::token::Token;
use crate::vic::keyword::Role;
use crate::vic::keywords::{self, GOALS};

pub fn vic(page: &mut Page, item_starts: &[Token]) {
    let mut item = 0;
    let mut in_semantic = false;
    let mut depth = 0;
    let mut loops = 0_usize;
    // The latest piece of the item that begins a row, and is not the rest of a clause.
    let mut clause = 0;
    for at in page.code() {
        let kind = page.kind(at);
        let start = page.pieces[at].token.start;
        let first = item_starts.binary_search_by_key(&start, |token| token.start).ok();
        let begins_item = first.is_some();
        if let Some(first) = first.map(|index| item_starts[index].kind) {
            let closes = first == Keyword("END");
            loops -= usize::from(closes);
            in_semantic &= keywords::with_role(Role::Section).any(|section| kind == Keyword(section));
            let indent = Indent::default().deeper(loops + usize::from(in_semantic));
            if page.leads(at) {
                if closes { page.close(at, indent) } else { page.indent(at, indent) }
            }
            loops += usize::from(first == Loop);
            in_semantic |= kind == Keyword("CROWD_SEMANTIC");
            item = at;
            clause = at;
        } else if page.leads(at) {
            let is_goal = page.kind(item) == Keyword("INTENTION") && kind.is_one_of(GOALS);
            let goes_on = depth > 0 || is_goal || !kind.is_word();
            let above = page.row_of(if goes_on { clause } else { item }).indent;
            match kind {
                CloseParen => page.close(at, above),
                _ => page.wrap(at, item, above.deeper(1)),
            }
            clause = if goes_on { clause } else { at };
        }
        // After a row's first word, a gap is the padding of a name.
        let is_clause = matches!(kind, Keyword(_)) && depth == 0 && at > 0 && !page.leads(at - 1);
        page.pieces[at].may_stand_apart = begins_item || is_clause;
        depth += i32::from(matches!(kind, OpenParen | OpenBracket))
            - i32::from(matches!(kind, CloseParen | CloseBracket));
    }
}
