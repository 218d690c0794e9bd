//! Indents `.hpts` by its brackets, its statements and the parts of its states.

use std::collections::{HashMap, HashSet};

use crate::format::page::{FAR, Indent, Page};
use crate::hpts::tree::{Statements, StmtKind};
use crate::token::Kind::{self, *};

/// A line that is wrapped goes in by two levels, so that it does not look like a block.
const WRAPPED: usize = 2;

#[derive(Copy, Clone, Default, PartialEq)]
enum Holds {
    #[default]
    Declarations,
    States,
    Statements,
    /// What is in parentheses, square brackets or the braces of an array's values.
    Values,
}

/// The file, or a bracket that is open.
#[derive(Copy, Clone, Default)]
struct Block {
    holds: Holds,
    opener: Option<usize>,
    /// The indentation of the block's closer.
    outer: Indent,
    inner: Indent,
    hangs: bool,
    /// The first piece of the latest declaration or statement.
    phrase: usize,
    /// Whether that has yet to end.
    is_midway: bool,
}

struct Indenter<'p, 'a> {
    page: &'p mut Page<'a>,
    code: Vec<usize>,
    block: Block,
    around: Vec<Block>,
    /// For each `else`, and the start of each branch and loop body, the start of its `if`, `while` or `for`.
    /// For each statement of a case, the start of that.
    heads: HashMap<usize, usize>,
    /// Where the `:` of each case ends.
    case_ends: HashSet<u32>,
}

pub fn hpts(page: &mut Page, statements: &Statements) {
    let code = page.code();
    let heads = heads(page, statements);
    let case_ends = statements.cases().map(|case| case.head.end).collect();
    let mut indenter = Indenter { page, code, block: Block::default(), around: Vec::new(), heads, case_ends };
    let hanging = indenter.hanging_blocks();
    for index in 0..indenter.code.len() {
        if indenter.page.leads(indenter.code[index]) {
            indenter.indent(index);
        }
        indenter.pass(index, hanging.contains(&index));
    }
}

fn heads(page: &Page, statements: &Statements) -> HashMap<usize, usize> {
    let mut heads = HashMap::new();
    for statement in &statements.0 {
        let (first, second) = match statement.kind {
            StmtKind::If { then, otherwise, .. } => (then, otherwise),
            StmtKind::While { body, .. } | StmtKind::For { body, .. } | StmtKind::ForEach { body, .. } => {
                (body, None)
            }
            _ => continue,
        };
        let [first, second] =
            [Some(first), second].map(|it| it.map(|it| page.piece_at(statements[it].span.start)));
        let otherwise = second.and_then(|second| (0..second).rfind(|&at| page.kind(at) != Comment));
        let head = page.piece_at(statement.span.start);
        heads.extend([first, second, otherwise].into_iter().flatten().map(|part| (part, head)));
    }
    for case in statements.cases() {
        let head = page.piece_at(case.head.start);
        heads.extend(case.statements.iter().map(|&it| (page.piece_at(statements[it].span.start), head)));
    }
    heads
}

fn opens(kind: Kind) -> bool {
    matches!(kind, OpenParen | OpenBracket | OpenItems | OpenBrace | OpenBody)
}

fn closes(kind: Kind) -> bool {
    matches!(kind, CloseParen | CloseBracket | CloseItems | CloseBrace | CloseBody)
}

/// An `index` counts the pieces of code.
impl Indenter<'_, '_> {
    fn kind(&self, index: usize) -> Option<Kind> {
        self.code.get(index).map(|&at| self.page.kind(at))
    }

    fn kind_before(&self, index: usize) -> Option<Kind> {
        self.kind(index.checked_sub(1)?)
    }

    /// Whether a body begins here, with the word that may announce it in a state.
    fn begins_part(&self, index: usize) -> bool {
        let is_announced = self.kind(index).is_some_and(|kind| kind.is_one_of(&["ENTRY", "DO", "EXIT"]));
        self.kind(index + usize::from(is_announced)) == Some(OpenBody)
    }

    /// The braces that have their first phrase beside them, and the next row's right under that.
    fn hanging_blocks(&self) -> HashSet<usize> {
        let page = &*self.page;
        let mut hanging = HashSet::new();
        let mut undecided = Vec::new();
        for (index, &at) in self.code.iter().enumerate() {
            let kind = page.kind(at);
            let begins_phrase = matches!(self.kind_before(index), Some(Semicolon | CloseBrace | CloseBody))
                && !matches!(kind, Keyword("else") | OpenBrace | Skipped | Comma | Semicolon)
                && !self.begins_part(index);
            if closes(kind) {
                undecided.pop();
            } else if opens(kind) {
                let is_beside = self.code.get(index + 1).is_some_and(|&first| page.share_row(at, first));
                undecided.push(Some(index).filter(|_| is_beside && matches!(kind, OpenBrace | OpenBody)));
                hanging.extend(Some(index).filter(|_| is_beside && kind == OpenBrace && page.leads(at)));
            } else if begins_phrase
                && page.leads(at)
                && let Some(opener) = undecided.last_mut().and_then(Option::take)
            {
                let column = page.pieces[self.code[opener + 1]].column;
                hanging.extend(Some(opener).filter(|_| column < FAR && column == page.row_of(at).column));
            }
        }
        hanging
    }

    /// The indent of a phrase, which is its block's if it has no row of its own.
    fn level_of(&self, phrase: usize) -> Indent {
        let is_beside = self.block.opener.is_some_and(|opener| self.page.share_row(opener, phrase));
        if is_beside { self.block.inner } else { self.page.row_of(phrase).indent }
    }

    /// The start of the phrase that a brace belongs to. Outside bodies, a heading may end in `;`.
    fn owner(&self, index: usize) -> Option<usize> {
        let follows_heading =
            self.block.holds != Holds::Statements && self.kind_before(index) == Some(Semicolon);
        let phrase = Some(self.block.phrase).filter(|_| self.block.is_midway || follows_heading);
        self.heads.get(&self.code[index]).copied().or(phrase)
    }

    fn indent(&mut self, index: usize) {
        let at = self.code[index];
        let block = self.block;
        let kind = self.page.kind(at);
        let indent = match (kind, self.heads.get(&at)) {
            _ if closes(kind) => return self.page.close(at, block.outer),
            _ if block.holds == Holds::Values => return self.page.wrap(at, block.phrase, block.inner),
            (Keyword("else") | OpenBrace, Some(&head)) => self.level_of(head),
            (_, Some(&head)) => self.level_of(head).deeper(1),
            _ if block.holds == Holds::States && !block.is_midway => {
                block.inner.deeper(self.begins_part(index).into())
            }
            (OpenBrace | OpenItems | OpenBody, _) => self.owner(index).map_or(block.inner, |owner| {
                let is_effect =
                    self.page.kind(owner).is_one_of(&["TRANSITION", "DEFAULT", "EVERY", "MEMBER"]);
                self.level_of(owner).deeper((kind == OpenBody && is_effect).into())
            }),
            _ if block.is_midway => {
                return self.page.wrap(at, block.phrase, self.level_of(block.phrase).deeper(WRAPPED));
            }
            _ => block.inner,
        };
        self.page.indent(at, indent);
    }

    fn pass(&mut self, index: usize, hangs: bool) {
        let at = self.code[index];
        let kind = self.page.kind(at);
        if closes(kind) {
            let ends_phrase = self.block.holds != Holds::Values;
            self.block = self.around.pop().unwrap_or_default();
            self.block.is_midway &= !ends_phrase;
            return;
        }
        let opened = opens(kind).then(|| self.open(index, hangs));
        if self.block.holds != Holds::Values {
            if !self.block.is_midway || self.heads.contains_key(&at) {
                self.block.phrase = at;
            }
            let ends_head = self.case_ends.contains(&self.page.pieces[at].token.end);
            self.block.is_midway = !matches!(kind, Semicolon | Skipped) && !ends_head;
        }
        if let Some(opened) = opened {
            self.around.push(std::mem::replace(&mut self.block, opened));
        }
    }

    fn open(&mut self, index: usize, hangs: bool) -> Block {
        let at = self.code[index];
        let first = self.code[index + 1];
        let holds = match (self.kind_before(index), self.page.kind(at)) {
            (_, OpenParen | OpenBracket | OpenItems) => Holds::Values,
            (_, OpenBody) => Holds::Statements,
            _ if self.block.holds == Holds::Statements => Holds::Statements,
            (Some(Keyword("STATES")), _) => Holds::States,
            _ => Holds::Declarations,
        };
        let owner =
            self.owner(index).filter(|_| holds != Holds::Values && !self.page.leads(at)).unwrap_or(at);
        let outer = if self.block.hangs { self.level_of(owner) } else { self.page.row_of(owner).indent };
        let (inner, phrase) = match holds {
            Holds::Values if self.page.share_row(at, first) => (outer.deeper(WRAPPED), self.block.phrase),
            Holds::Values => (outer.deeper(1), at),
            _ if hangs => (self.page.anchor(first), at),
            _ => (outer.deeper(1), at),
        };
        let hangs = if holds == Holds::Values { false } else { hangs };
        Block { holds, opener: Some(at), outer, inner, hangs, phrase, is_midway: false }
    }
}
