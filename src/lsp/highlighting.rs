//! Semantic tokens. They cover keywords, literals and comments too, for editors that have no grammar.

use crowdc_compiler::{Language, NAMED_TYPES};
use crowdc_grammar::token::{Kind as Lexeme, Token};
use crowdc_grammar::vic::keywords::VEHICLES;
use lsp_types::{
    Position, SemanticToken, SemanticTokenModifier as Modifier, SemanticTokenType as Colour, SemanticTokens,
    SemanticTokensLegend,
};

use super::analysis::Cursor;
use super::hover::{builtin_named, constant_named};
use super::index::Kind;

#[rustfmt::skip]
const COLOURS: [Colour; 17] = [
    Colour::KEYWORD, Colour::COMMENT, Colour::STRING, Colour::NUMBER, Colour::TYPE, Colour::VARIABLE,
    Colour::PARAMETER, Colour::PROPERTY, Colour::ENUM, Colour::ENUM_MEMBER, Colour::FUNCTION, Colour::METHOD,
    Colour::CLASS, Colour::STRUCT, Colour::INTERFACE, Colour::NAMESPACE, Colour::EVENT,
];
const MODIFIERS: [Modifier; 3] = [Modifier::DECLARATION, Modifier::READONLY, Modifier::DEFAULT_LIBRARY];
/// Words of `.vic` and `.sobj` that are neither keywords nor names.
const CHOICES: [&str; 17] = [
    "LeftHand",
    "RightHand",
    "BothHands",
    "own_mouth",
    "own_side",
    "grasp",
    "point",
    "pinch",
    "flat",
    "fist",
    "SHARED",
    "INDIVIDUAL",
    "METERS",
    "CM",
    "MM",
    "FEET",
    "INCHES",
];
const DECLARATION: u32 = 1;
const READONLY: u32 = 2;
const LIBRARY: u32 = 4;

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend { token_types: COLOURS.into(), token_modifiers: MODIFIERS.into() }
}

pub fn tokens(start: Cursor) -> SemanticTokens {
    let (tokens, lines) = (start.analysis.tokens(start.file), start.analysis.lines(start.file));
    let (mut data, mut last) = (Vec::new(), Position::default());
    for (at, token) in tokens.iter().enumerate() {
        let Some((colour, token_modifiers_bitset)) = colour_of(start, &tokens, at) else { continue };
        let token_type = COLOURS.iter().position(|known| *known == colour).unwrap_or_default() as u32;
        // Not every editor takes a token of several lines.
        let mut offset = token.start;
        for line in start.spelling(*token).split('\n') {
            let (position, length) = (lines.position(offset), line.encode_utf16().count() as u32);
            offset += line.len() as u32 + 1;
            if length > 0 {
                let delta_line = position.line - last.line;
                let delta_start = position.character - if delta_line == 0 { last.character } else { 0 };
                data.push(SemanticToken {
                    delta_line,
                    delta_start,
                    length,
                    token_type,
                    token_modifiers_bitset,
                });
                last = position;
            }
        }
    }
    SemanticTokens { result_id: None, data }
}

fn colour_of(start: Cursor, tokens: &[Token], at: usize) -> Option<(Colour, u32)> {
    let colour = match tokens[at].kind {
        Lexeme::Comment => Colour::COMMENT,
        Lexeme::String => Colour::STRING,
        Lexeme::Integer | Lexeme::Float => Colour::NUMBER,
        Lexeme::Word | Lexeme::Keyword(_) => {
            return of_declared(start, tokens[at]).or_else(|| of_built_in(start, tokens, at));
        }
        _ => return None,
    };
    Some((colour, 0))
}

fn of_declared(start: Cursor, word: Token) -> Option<(Colour, u32)> {
    let span = start.span(word);
    let it = *start.index().meanings(span).first().filter(|it| it.kind != Kind::Crowd || it.span != span)?;
    let marks = [
        (DECLARATION, it.span == span && !it.is_implied),
        (READONLY, it.kind == Kind::Constant),
        (LIBRARY, start.analysis.file(it.span.file).in_library),
    ];
    Some((it.kind.looks().2, marks.iter().filter(|(_, holds)| *holds).map(|(bit, _)| bit).sum()))
}

fn of_built_in(start: Cursor, tokens: &[Token], at: usize) -> Option<(Colour, u32)> {
    let (token, word) = (tokens[at], start.spelling(tokens[at]));
    let is_keyword = token.kind != Lexeme::Word;
    let is_call = tokens
        .get(at + 1)
        .is_some_and(|&next| next.kind == Lexeme::OpenParen && (!is_keyword || token.touches(next)));
    let is_command = start.language() == Some(Language::Sobj) && is_keyword && start.starts_line(token);
    Some(if tokens[..at].last().is_some_and(|before| before.kind == Lexeme::Dot) {
        (Colour::PROPERTY, LIBRARY)
    } else if is_call && !is_command && builtin_named(start, word).is_some() {
        (Colour::FUNCTION, LIBRARY)
    } else if constant_named(start, word).is_some() {
        (Colour::VARIABLE, LIBRARY | READONLY)
    } else if is_keyword || ["self", "IS"].contains(&word) {
        (Colour::KEYWORD, 0)
    } else if word == "void" || NAMED_TYPES.iter().any(|(name, _)| *name == word) {
        (Colour::TYPE, LIBRARY)
    } else if start.language() != Some(Language::Hpts)
        && CHOICES.iter().chain(VEHICLES).chain(&["LEFT", "RIGHT"]).any(|it| it.eq_ignore_ascii_case(word))
    {
        (Colour::ENUM_MEMBER, LIBRARY)
    } else {
        return None;
    })
}
