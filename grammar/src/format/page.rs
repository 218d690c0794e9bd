//! A script as rows of pieces: where each was written, and where it is to go.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::token::{Kind, Token};

/// From this column on nothing is lined up, which bounds the padding.
pub const FAR: usize = 1000;
const TAB: usize = 4;

/// A token or a comment.
pub struct Piece {
    pub token: Token,
    pub row: usize,
    pub width: usize,
    /// The column in which the piece was written, or `FAR` if that says nothing of what it lines up with.
    pub column: usize,
    /// The width of the white space that was written before it in its row.
    pub written_gap: usize,
    /// The spaces that are to come before it.
    pub gap: usize,
    /// Whether a wider gap before it sets it apart, and so stays two spaces wide.
    pub may_stand_apart: bool,
    /// Whether a row hangs under it.
    pub is_anchor: bool,
    pub lane: Option<Lane>,
}

/// Pieces that line up with each other even across other rows.
#[derive(Copy, Clone, PartialEq, Eq, Hash)]
pub enum Lane {
    /// The comments that end rows of code.
    Comments,
    /// The arguments with one number, of the commands in the block that begins at a piece.
    Arguments { block: usize, number: usize },
}

/// A line that is not blank. A comment of several lines lies in one row.
pub struct Row {
    pub pieces: Range<usize>,
    /// Its first piece that is no comment.
    pub lead: Option<usize>,
    pub follows_blank: bool,
    /// The column in which the row was written.
    pub column: usize,
    pub indent: Indent,
    /// Whether it ends a block, to which a comment above it belongs.
    pub closes: bool,
    /// Whether the rows around it line up as if it were not there.
    pub is_aside: bool,
}

/// So many spaces from the margin, or from under a piece.
#[derive(Copy, Clone, Default, PartialEq)]
pub struct Indent {
    pub under: Option<usize>,
    pub spaces: usize,
}

impl Indent {
    pub const STEP: usize = 2;

    pub fn deeper(self, levels: usize) -> Indent {
        Indent { spaces: self.spaces + levels * Indent::STEP, ..self }
    }
}

pub struct Page<'a> {
    pub text: &'a str,
    pub pieces: Vec<Piece>,
    pub rows: Vec<Row>,
    /// The pieces that the next row could hang under, from left to right.
    hooks: Vec<usize>,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str, tokens: Vec<Token>) -> Page<'a> {
        let mut pieces = Vec::<Piece>::new();
        let mut rows = Vec::<Row>::new();
        let mut end = 0;
        let mut column = 0;
        for (at, token) in tokens.into_iter().enumerate() {
            let between = &text[end..token.start as usize];
            let breaks = between.matches('\n').count();
            let begins_row = at == 0 || breaks > 0;
            let from = if begins_row { 0 } else { column };
            let blank = between.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{FEFF}');
            column =
                blank.chars().fold(from, |at, it| if it == '\t' { (at / TAB + 1) * TAB } else { at + 1 });
            if begins_row {
                let follows_blank = at > 0 && breaks > 1;
                let indent = Indent::default();
                let closes = false;
                let is_aside = false;
                rows.push(Row {
                    pieces: at..at,
                    lead: None,
                    follows_blank,
                    column,
                    indent,
                    closes,
                    is_aside,
                });
            }
            let row = rows.len() - 1;
            rows[row].pieces.end = at + 1;
            rows[row].lead = rows[row].lead.or((token.kind != Kind::Comment).then_some(at));
            let spelling = token.spelling(text);
            let width = if spelling.contains('\n') { FAR } else { spelling.width() };
            pieces.push(Piece {
                token,
                row,
                width,
                column: column.min(FAR),
                written_gap: if begins_row {
                    0
                } else {
                    (column - from).max(usize::from(!between.is_empty()))
                },
                gap: 0,
                may_stand_apart: false,
                is_anchor: false,
                lane: None,
            });
            end = token.end as usize;
            column += width;
        }
        Page { text, pieces, rows, hooks: Vec::new() }
    }

    pub fn kind(&self, at: usize) -> Kind {
        self.pieces[at].token.kind
    }

    pub fn spelling(&self, at: usize) -> &'a str {
        self.pieces[at].token.spelling(self.text)
    }

    pub fn row_of(&self, at: usize) -> &Row {
        &self.rows[self.pieces[at].row]
    }

    pub fn leads(&self, at: usize) -> bool {
        self.row_of(at).lead == Some(at)
    }

    pub fn share_row(&self, one: usize, other: usize) -> bool {
        self.pieces[one].row == self.pieces[other].row
    }

    /// The pieces that are no comments.
    pub fn code(&self) -> Vec<usize> {
        (0..self.pieces.len()).filter(|&at| self.kind(at) != Kind::Comment).collect()
    }

    /// The piece that starts at a byte.
    pub fn piece_at(&self, offset: u32) -> usize {
        self.pieces.partition_point(|piece| piece.token.start < offset)
    }

    pub fn anchor(&mut self, at: usize) -> Indent {
        self.pieces[at].is_anchor = true;
        Indent { under: Some(at), spaces: 0 }
    }

    /// Indents the row that `lead` leads. Rows are indented from the top down.
    pub fn indent(&mut self, lead: usize, indent: Indent) {
        let row = &mut self.rows[self.pieces[lead].row];
        row.indent = indent;
        // Columns are settled from left to right, which has to be the order in which they depend on each other.
        if indent.under.is_some_and(|anchor| row.column < self.pieces[anchor].column) {
            for piece in self.pieces[row.pieces.clone()].iter_mut() {
                piece.column = FAR;
            }
        }
        self.hooks.retain(|&hook| Some(hook) <= indent.under);
        let is_hook = |&at: &usize| {
            let opens = matches!(
                self.pieces[at - 1].token.kind,
                Kind::OpenParen | Kind::OpenBracket | Kind::OpenItems | Kind::OpenBrace
            );
            let piece = &self.pieces[at];
            piece.column < FAR && piece.token.kind != Kind::Comment && (piece.gap > 0 || opens)
        };
        self.hooks.extend((lead + 1..row.pieces.end).filter(is_hook));
    }

    /// Indents a row that goes on from `phrase`. If it was written right under a piece of that, it stays there.
    pub fn wrap(&mut self, lead: usize, phrase: usize, otherwise: Indent) {
        let column = self.row_of(lead).column;
        let hook =
            self.hooks.iter().copied().find(|&hook| hook > phrase && self.pieces[hook].column == column);
        let indent = hook.map_or(otherwise, |hook| self.anchor(hook));
        self.indent(lead, indent);
    }

    /// Indents a row that ends a block.
    pub fn close(&mut self, lead: usize, indent: Indent) {
        self.rows[self.pieces[lead].row].closes = true;
        self.indent(lead, indent);
    }
}
