//! Lists declarations: a file's as a tree, and those of all open programs by name.

use std::collections::BTreeSet;

use lsp_types::{DocumentSymbol, OneOf, WorkspaceSymbol};

use super::analysis::{Analysis, Cursor};
use super::index::{Declaration, Kind};
use super::workspace::Workspace;

const MOST_FOUND: usize = 500;

fn is_listed(it: &Declaration) -> bool {
    it.kind == Kind::Transition
        || it.kind == Kind::Test
        || !it.is_implied && !matches!(it.kind, Kind::Local | Kind::Child | Kind::Parameter)
}

pub fn of_document(start: Cursor) -> Vec<DocumentSymbol> {
    let own =
        start.index().declarations.iter().filter(|it| it.span.file == start.file && it.parent.is_none());
    symbols(start.analysis, own)
}

fn symbols<'a>(
    analysis: &'a Analysis,
    declarations: impl Iterator<Item = &'a Declaration>,
) -> Vec<DocumentSymbol> {
    let mut listed: Vec<_> = declarations.filter(|it| is_listed(it) && !it.name.is_empty()).collect();
    listed.sort_by_key(|it| it.span);
    #[expect(deprecated, reason = "the type has no other way to leave that field out")]
    let symbol = |it: &'a Declaration| DocumentSymbol {
        name: it.name.clone(),
        detail: Some(it.signature.clone()).filter(|detail| *detail != it.name && !it.is_implied),
        kind: it.kind.looks().0,
        tags: None,
        deprecated: None,
        range: analysis.range(it.extent),
        selection_range: analysis.range(it.span),
        children: Some(symbols(analysis, analysis.index().own_members(it))).filter(|all| !all.is_empty()),
    };
    listed.into_iter().map(symbol).collect()
}

/// Those whose names hold the letters of the query in their order.
pub fn search(workspace: &Workspace, query: &str) -> Vec<WorkspaceSymbol> {
    let fits = |name: &str| {
        let mut letters = name.chars().flat_map(char::to_lowercase);
        query.chars().flat_map(char::to_lowercase).all(|wanted| letters.any(|letter| letter == wanted))
    };
    let mut seen = BTreeSet::new();
    let all =
        workspace.analyses.iter().flat_map(|it| it.index().declarations.iter().map(move |own| (it, own)));
    let found = all.filter(|&(analysis, it)| {
        let file = analysis.file(it.span.file);
        is_listed(it)
            && !it.is_implied
            && !file.in_library
            && fits(&it.name)
            && seen.insert((&file.identity, it.span.start))
    });
    let symbol = |(analysis, it): (&Analysis, &Declaration)| {
        Some(WorkspaceSymbol {
            name: it.name.clone(),
            kind: it.kind.looks().0,
            tags: None,
            container_name: analysis.index().parent(it).map(|parent| parent.name.clone()),
            location: OneOf::Left(analysis.location(it.span, &workspace.documents)?),
            data: None,
        })
    };
    found.filter_map(symbol).take(MOST_FOUND).collect()
}
