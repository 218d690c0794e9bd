//! Finds the call whose arguments are being typed. It goes by tokens, as such text seldom parses.

use crowdc_compiler::Language;
use crowdc_compiler::builtins::{Builtin, Parameter};
use crowdc_grammar::token::{Kind as Lexeme, Token};

use super::analysis::Cursor;
use super::hover::builtin_named;
use super::index::{Declaration, Kind};

pub enum Callee<'a> {
    Declared(&'a Declaration),
    BuiltIn(&'static Builtin),
}

pub struct Call<'a> {
    pub callee: Callee<'a>,
    /// The position of its `(` among the tokens.
    pub open: usize,
    /// From 0.
    pub argument: usize,
    /// Whether its first argument is an agent type, which some built-ins take before their own.
    pub has_type: bool,
}

/// The tokens that begin before the cursor, but for comments.
pub fn tokens_before(cursor: Cursor) -> Vec<Token> {
    let mut tokens = cursor.analysis.tokens(cursor.file);
    tokens.retain(|token| token.kind != Lexeme::Comment && token.start < cursor.offset);
    tokens
}

/// The position of the bracket that the last of the tokens closes.
pub fn opener(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += nesting(token.kind);
        depth >= 0
    })
}

fn nesting(kind: Lexeme) -> isize {
    match kind {
        Lexeme::OpenParen | Lexeme::OpenBracket => 1,
        Lexeme::CloseParen | Lexeme::CloseBracket => -1,
        _ => 0,
    }
}

/// The brackets that are open after the tokens, the innermost first: where each is, and the commas since.
pub fn open_brackets(cursor: Cursor, tokens: &[Token]) -> Vec<(usize, usize)> {
    let (mut found, mut depth, mut commas) = (Vec::new(), 0, 0);
    for (at, &token) in tokens.iter().enumerate().rev() {
        let ends_statement = match token.kind {
            Lexeme::Semicolon | Lexeme::OpenBrace | Lexeme::CloseBrace => true,
            Lexeme::Keyword(_) => cursor.language() != Some(Language::Hpts) && cursor.starts_line(token),
            _ => false,
        };
        if ends_statement {
            break;
        }
        depth += nesting(token.kind);
        commas += usize::from(depth == 0 && token.kind == Lexeme::Comma);
        if depth > 0 {
            found.push((at, std::mem::take(&mut commas)));
            depth = 0;
        }
    }
    found
}

/// The innermost call that is open after the tokens.
pub fn enclosing<'a>(cursor: Cursor<'a>, tokens: &[Token]) -> Option<Call<'a>> {
    open_brackets(cursor, tokens).into_iter().find_map(|(open, argument)| {
        let first = tokens.get(open + 1).filter(|first| first.kind.is_word());
        let has_type = first.is_some_and(|&first| {
            cursor
                .index()
                .find(Kind::AgentType, cursor.spelling(first))
                .is_some_and(|it| it.name == cursor.spelling(first))
        });
        Some(Call { callee: callee(cursor, &tokens[..=open])?, open, argument, has_type })
    })
}

/// What the `(` at the end of the tokens calls.
pub fn callee<'a>(cursor: Cursor<'a>, tokens: &[Token]) -> Option<Callee<'a>> {
    let [before @ .., name, open] = tokens else { return None };
    let kinds: &[Kind] = match before.last().map(|token| token.kind) {
        Some(Lexeme::Keyword("USE")) => &[Kind::Template],
        Some(Lexeme::Keyword("DoBehavior" | "BEHAVIOR")) => &[Kind::Behavior],
        Some(Lexeme::Keyword("RUNS" | "START" | "SCENARIO")) => &[Kind::Machine],
        // Elsewhere a `(` after a space begins a point or a value of its own.
        _ if cursor.language() != Some(Language::Hpts) && !name.touches(*open) => return None,
        _ => &[Kind::Function, Kind::Action, Kind::Struct],
    };
    if open.kind != Lexeme::OpenParen || !name.kind.is_word() {
        return None;
    }
    let (index, span, word) = (cursor.index(), cursor.span(*name), cursor.spelling(*name));
    if index.declared_at(span).any(|it| !it.is_implied) {
        return None;
    }
    let is_spelt = |it: &&Declaration| {
        it.name == word || !matches!(it.kind, Kind::Function | Kind::Action | Kind::Struct)
    };
    let declared = index.guess(span, word, |kind| kinds.contains(&kind)).filter(|it| it.kind.is_callable());
    // `spawn` takes a call of a machine, and `interact` one of a behaviour.
    let any = || index.declarations.iter().find(|it| it.kind.is_callable() && it.name == word);
    (declared.filter(is_spelt).map(Callee::Declared))
        .or_else(|| builtin_named(cursor, word).map(Callee::BuiltIn))
        .or_else(|| any().map(Callee::Declared))
}

impl Call<'_> {
    /// What a built-in takes as the argument that is being typed.
    pub fn built_in_parameter(&self) -> Option<Parameter> {
        let Callee::BuiltIn(builtin) = self.callee else { return None };
        let own = self.argument.saturating_sub(usize::from(self.has_type && takes_type(builtin)));
        builtin.parameters.get(own).map(|&(_, parameter)| parameter)
    }
}

pub fn takes_type(builtin: &Builtin) -> bool {
    builtin.signature().contains("([Type]")
}
