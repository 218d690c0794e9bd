//! Indents `.sobj` by its blocks.

use crate::format::page::{Indent, Lane, Page};
use crate::token::Kind::*;

pub fn sobj(page: &mut Page) {
    let code = page.code();
    let starts_line = |pair: &[usize]| {
        let [last, next] = [pair[0], pair[1]].map(|at| page.pieces[at].token);
        next.kind != OpenParen && page.text[last.end as usize..next.start as usize].contains('\n')
    };
    let lines: Vec<&[usize]> = code.chunk_by(|&last, &next| !starts_line(&[last, next])).collect();
    let (mut depth, mut block, mut follows_prompt) = (0_usize, 0, false);
    for line in lines {
        let head = line[0];
        // A template's parameter may be spelt like a command.
        let command = if let (Keyword(word), false) = (page.kind(head), follows_prompt) { word } else { "" };
        let declares = matches!(command, "OBJECT" | "TEMPLATE" | "BEHAVIOR");
        let opens = declares || matches!(command, "If" | "Else" | "While" | "ON_CANCEL");
        let closes = matches!(command, "END" | "Else" | "EndIf" | "EndWhile");
        depth = depth.saturating_sub(closes.into());
        let indent = Indent::default().deeper(depth);
        if page.leads(head) {
            if closes {
                page.close(head, indent)
            } else {
                page.indent(head, indent)
            }
            page.rows[page.pieces[head].row].is_aside = opens || line.len() == 1;
        }
        for &at in &line[1..] {
            if page.leads(at) {
                page.wrap(at, head, indent.deeper(1));
            }
        }
        if let Some(&argument) = line.get(1).filter(|_| !opens) {
            page.pieces[argument].lane = Some(Lane::Arguments(block));
        }
        block = if declares { head } else { block };
        depth += usize::from(opens);
        follows_prompt = line.len() == 1 && page.kind(head) == String;
    }
}
