//! Offers the words that can stand at the cursor. The tokens before it say which, as such text seldom parses.

mod fields;
mod hpts;
mod offers;
mod paths;
mod sobj;
mod values;
mod vic;

use crowdc_compiler::Language;
use crowdc_grammar::token::{Kind as Lexeme, Token};
pub use fields::type_before_dot;
use lsp_types::CompletionItem;
use offers::Offers;

use super::analysis::{Analysis, Cursor};
use super::documents::{Documents, Drafts};

pub fn complete(cursor: Cursor, documents: &Documents) -> Vec<CompletionItem> {
    let mut tokens = cursor.analysis.tokens(cursor.file);
    tokens.truncate(tokens.partition_point(|token| token.start < cursor.offset));
    let within = tokens.last().copied().filter(|last| cursor.offset <= last.end);
    tokens.retain(|token| token.kind != Lexeme::Comment);
    let is_in_word = within.is_some_and(|token| token.kind.is_word());
    let is_past =
        |token: Token, end: &str| cursor.offset == token.end && cursor.spelling(token)[1..].ends_with(end);
    match within.map(|token| (token, token.kind)) {
        Some((token, Lexeme::Comment)) if !is_past(token, "*/") => return Vec::new(),
        Some((token, Lexeme::String | Lexeme::Invalid)) if cursor.spelling(token).starts_with('"') => {
            return if is_past(token, "\"") { Vec::new() } else { paths::complete(cursor, &tokens) };
        }
        // A `/` sets completion off for the sake of paths.
        Some((_, Lexeme::Integer | Lexeme::Float | Lexeme::Invalid | Lexeme::Slash)) => return Vec::new(),
        Some((_, kind)) if kind.is_word() => _ = tokens.pop(),
        _ => {}
    }
    let is_broken = cursor.analysis.errors().any(|error| error.span.file == cursor.file);
    let filled = (is_broken && !is_in_word).then(|| with_a_word(cursor, documents));
    // The word may have spoilt an import, and so the numbers of the files.
    let filled =
        filled.filter(|filled| filled.find(&cursor.analysis.file(cursor.file).identity) == Some(cursor.file));
    let mut offers = Offers::new(Cursor { analysis: filled.as_ref().unwrap_or(cursor.analysis), ..cursor });
    match (tokens.split_last(), cursor.language()) {
        (Some((last, before)), _) if last.kind == Lexeme::Dot => fields::complete(&mut offers, before),
        (_, Some(Language::Hpts)) => hpts::complete(&mut offers, &tokens),
        (_, Some(Language::Vic)) => vic::complete(&mut offers, &tokens),
        (_, Some(Language::Sobj)) => sobj::complete(&mut offers, &tokens),
        (_, None) => {}
    }
    offers.items
}

/// The program with a word at the cursor. Without one, the parser may take what follows for the missing name.
fn with_a_word(Cursor { analysis, file, offset }: Cursor, documents: &Documents) -> Analysis {
    let mut text = analysis.whole_text(file).to_string();
    text.insert(offset as usize, '_');
    let texts = [(analysis.file(file).identity.clone(), text)].into();
    Analysis::new(analysis.entries.clone(), &Drafts { documents, texts })
}

/// The keyword that a token is, or nothing.
fn keyword(token: Option<&Token>) -> &'static str {
    if let Some(Token { kind: Lexeme::Keyword(word), .. }) = token { word } else { "" }
}
