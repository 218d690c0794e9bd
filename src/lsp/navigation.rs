//! From a name to its declaration, and to its uses.

use std::path::PathBuf;

use crowdc_compiler::{FileId, Span, Tree};
use crowdc_grammar::token;
use lsp_types::{DocumentHighlight, Location, Range, ReferenceParams};

use super::analysis::{Analysis, Cursor, LIBRARY, uri_for};
use super::documents::{Documents, identity};
use super::index::{Declaration, Kind};
use super::shelf;
use super::survey::Survey;
use super::workspace::Workspace;

pub fn definition(cursor: Cursor, documents: &Documents) -> Option<Vec<Location>> {
    if let Some(file) = file_named(cursor, documents) {
        return Some(vec![file]);
    }
    let (_, meanings) = meanings(cursor)?;
    let spans = meanings.into_iter().flat_map(|it| match it.kind {
        // Each place that sends or awaits it is as good as another.
        Kind::Event | Kind::Status if it.is_implied => cursor.index().symbols.of([it.span]),
        _ => vec![it.span],
    });
    let mut spans: Vec<_> = spans.collect();
    spans.dedup();
    Some(spans.into_iter().filter_map(|span| cursor.analysis.location(span, documents)).collect())
}

/// The name at the cursor, and what it means. In a program with errors that may be a guess.
pub fn meanings(cursor: Cursor<'_>) -> Option<(Span, Vec<&Declaration>)> {
    let index = cursor.index();
    if let Some(name) = index.symbols.at(cursor.file, cursor.offset) {
        return Some((name, index.meanings(name)));
    }
    cursor.analysis.errors().next()?;
    let tokens = cursor.analysis.tokens(cursor.file);
    let at = cursor.word(&tokens).filter(|&at| tokens[at].kind == token::Kind::Word)?;
    if tokens[..at].last().is_some_and(|before| before.kind == token::Kind::Dot) {
        return None;
    }
    let is_called = tokens.get(at + 1).is_some_and(|next| next.kind == token::Kind::OpenParen);
    let (span, spelling) = (cursor.span(tokens[at]), cursor.spelling(tokens[at]));
    let guess = index.guess(span, spelling, |kind| kind.is_callable() || !is_called)?;
    (guess.name == spelling).then(|| (span, vec![guess]))
}

/// `quoted` stands in the cursor's file.
fn path_of(cursor: Cursor, quoted: &str, is_import: bool) -> Option<PathBuf> {
    let written = quoted.trim_matches('"').replace('\\', "/");
    Some(match written.strip_prefix(LIBRARY).filter(|_| is_import) {
        Some(name) => shelf::library_path(name),
        None => cursor.analysis.file(cursor.file).path.parent()?.join(written),
    })
}

/// The file that the cursor's file imports under that alias.
pub fn aliased_file(cursor: Cursor, alias: &Declaration) -> Option<FileId> {
    let imports = cursor.analysis.parsed.tree(cursor.file)?.imports();
    let import = imports.iter().rfind(|import| import.span.start < alias.span.start)?;
    cursor.analysis.find(&identity(&path_of(cursor, cursor.analysis.text(import.span), true)?))
}

/// The script, plan or shape whose path the cursor is in.
fn file_named(cursor: Cursor, documents: &Documents) -> Option<Location> {
    let tokens = cursor.analysis.tokens(cursor.file);
    let is_here = |token: token::Token| (token.start..=token.end).contains(&cursor.offset);
    let pair = tokens.windows(2).find(|pair| pair[1].kind == token::Kind::String && is_here(pair[1]))?;
    let is_import = is_import(cursor.analysis, cursor.file, pair[1].start);
    if !is_import && !pair[0].kind.is_one_of(&["FILE"]) {
        return None;
    }
    let path = path_of(cursor, cursor.spelling(pair[1]), is_import)?;
    let own = identity(&path);
    cursor.analysis.find(&own)?;
    Some(Location::new(uri_for(&path, &own, documents)?, Range::default()))
}

fn is_import(analysis: &Analysis, file: FileId, offset: u32) -> bool {
    let imports = analysis.parsed.tree(file).map(Tree::imports).unwrap_or_default();
    imports.iter().any(|import| (import.span.start..import.span.end).contains(&offset))
}

pub fn references(workspace: &mut Workspace, asked: &ReferenceParams) -> Option<Vec<Location>> {
    let survey = Survey::new(workspace, &asked.text_document_position)?;
    let is_wanted = |&(analysis, span): &(&Analysis, Span)| {
        asked.context.include_declaration || analysis.index().declared_at(span).all(|it| it.is_implied)
    };
    let wanted = survey.each().filter(is_wanted);
    Some(wanted.filter_map(|(analysis, span)| analysis.location(span, &workspace.documents)).collect())
}

pub fn highlights(cursor: Cursor) -> Option<Vec<DocumentHighlight>> {
    let symbols = &cursor.index().symbols;
    let names = symbols.of([symbols.at(cursor.file, cursor.offset)?]);
    let own = names.into_iter().filter(|name| name.file == cursor.file);
    Some(own.map(|name| DocumentHighlight { range: cursor.analysis.range(name), kind: None }).collect())
}
