//! The tokens that the languages share, and the logos rules that find them.

use logos::{Lexer, Logos};

/// Bytes `start..end` of a file. A token that the parser supplied itself is empty.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn spelling(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    pub fn touches(self, next: Token) -> bool {
        self.end == next.start
    }

    pub(crate) fn retagged(self, kind: Kind) -> Token {
        Token { kind, ..self }
    }

    /// One token that covers this one, `last` and all between them.
    pub(crate) fn through(self, last: Token, kind: Kind) -> Token {
        Token { kind, start: self.start, end: last.end }
    }

    /// A token that should have followed this one.
    pub(crate) fn supplied_after(self, kind: Kind) -> Token {
        Token { kind, start: self.end, end: self.end }
    }
}

#[derive(Logos, Copy, Clone, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{FEFF}\u{200B}\u{2060}]+")]
pub enum Kind {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word,
    /// A word of the language, in its standard spelling. Most may also serve as names.
    Keyword(&'static str),
    #[regex("[0-9]+")]
    Integer,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")]
    Float,
    #[regex("[\"'“”„‘’]", string)]
    String,
    #[token("//", rest_of_line)]
    #[token("#", rest_of_line)]
    #[token("/*", block_comment)]
    Comment,

    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token(",")]
    Comma,
    #[token(";")]
    Semicolon,
    #[token(":")]
    Colon,
    #[token(".")]
    Dot,
    #[token("..")]
    DotDot,
    /// The `1..` of `1..5`, which is no float. The lexer hands it on as two tokens.
    #[regex(r"[0-9]+\.\.")]
    IntegerAndDots,
    #[token("?")]
    Question,
    #[token("->")]
    Arrow,

    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("%")]
    Percent,
    #[token("++")]
    PlusPlus,
    #[token("--")]
    MinusMinus,
    #[token("=")]
    Assign,
    #[token("+=")]
    PlusAssign,
    #[token("-=")]
    MinusAssign,
    #[token("*=")]
    StarAssign,
    #[token("/=")]
    SlashAssign,
    #[token("%=")]
    PercentAssign,
    #[token("==")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterOrEqual,
    #[token("&&")]
    And,
    #[token("||")]
    Or,
    #[token("!")]
    Not,

    /// Text that is no token, and has been reported. It may stand for a value.
    Invalid,

    // The rest never come from a lexer, but from the passes between it and the parser.
    /// `{{`
    OpenBody,
    /// `}}`
    CloseBody,
    /// The `{` of a list of items, as in `{1, 2}`.
    OpenItems,
    CloseItems,
    /// A whole body whose braces do not match.
    BrokenBody,
    /// The `/` between a guard and a write-expr.
    WriteSlash,
    /// A word that may follow a name or a keyword and is not the start of a place, or a `HEIGHT`'s callee.
    Label,
    /// A group's name as a share or a test, where no keyword announces it.
    GroupName,
    /// The `ON` of a group behaviour, which no event follows.
    SwitchOn,
    /// A `(` around tests, which is not a call's or a point's.
    OpenTest,
    /// The `EVENT` of `EVENT e MATCHED`.
    EventTest,
    /// The `REACTION` of `REACTION r MATCHED`.
    ReactionTest,
    /// The parentheses after `CONDITION`, with all that is in them.
    Condition,
    /// A `.hpts` expression that stands for a value in a `.vic` file, with its parentheses if it has any.
    Formula,
    /// The `FOR` of a `.vic` loop, which no group's name follows.
    Loop,
    /// A whole statement, clause or item that has been reported.
    Skipped,
}

impl Kind {
    pub fn is_word(self) -> bool {
        matches!(self, Kind::Word | Kind::Keyword(_))
    }

    pub fn is_number(self) -> bool {
        matches!(self, Kind::Integer | Kind::Float)
    }

    pub fn is_one_of(self, keywords: &[&str]) -> bool {
        matches!(self, Kind::Keyword(word) if keywords.contains(&word))
    }
}

fn rest_of_line(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |at| at + 2));
}

/// A string that is never closed leaves the punctuation that ends its line, which is meant as code.
fn string(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    let length = closed_length(lexer.slice(), rest).unwrap_or_else(|| {
        let line = rest.split('\n').next().unwrap_or(rest);
        line.trim_end_matches(|c: char| c.is_whitespace() || ");}".contains(c)).len()
    });
    lexer.bump(length);
}

/// How much of `rest` belongs to a string that opened with `quote`, if it closes on its line.
pub(crate) fn closed_length(quote: &str, rest: &str) -> Option<usize> {
    let closers = match quote {
        "\"" => "\"",
        "'" | "‘" | "’" => "'‘’",
        _ => "\"“”",
    };
    let mut escaped = false;
    for (at, character) in rest.char_indices().take_while(|&(_, c)| c != '\n') {
        if !escaped && closers.contains(character) {
            return Some(at + character.len_utf8());
        }
        escaped = !escaped && character == '\\';
    }
    None
}
