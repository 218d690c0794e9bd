//! Finds a symbol in all the programs that it is part of, open or not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crowdc_compiler::Span;
use lsp_types::TextDocumentPositionParams;

use super::analysis::Analysis;
use super::importers::{is_scene, scripts_around};
use super::workspace::{Pool, Workspace};

pub struct Survey {
    pub analyses: Vec<Analysis>,
    /// By a file's identity and the bytes in it: one of the analyses, and the name's span there.
    pub names: BTreeMap<(PathBuf, u32, u32), (usize, Span)>,
}

impl Survey {
    /// `None` if no name stands there.
    pub fn new(workspace: &mut Workspace, at: &TextDocumentPositionParams) -> Option<Survey> {
        let cursor = workspace.cursor(at)?;
        let name = cursor.index().symbols.at(cursor.file, cursor.offset)?;
        let identity = cursor.analysis.file(cursor.file).identity.clone();
        let mut programs: BTreeSet<_> =
            workspace.holding(&identity).map(|(it, _)| it.entries.clone()).collect();
        let others = [workspace.open_paths(), scripts_around(&identity, &workspace.folders)].concat();
        let mut found = BTreeSet::from([(identity, name.start, name.end)]);
        let Workspace { importers, documents, folders, .. } = workspace;
        importers.doubt();
        let (mut pool, mut searched) = (Pool::default(), BTreeSet::new());
        // A name leads to the programs that hold its file, and those lead to more names.
        loop {
            let before = (programs.len(), found.len());
            let mut names = BTreeMap::new();
            for (number, entries) in programs.iter().enumerate() {
                let analysis = pool.get(entries, documents);
                let known = found.iter().filter_map(|(identity, start, end)| {
                    Some(Span::new(analysis.find(identity)?, *start, *end))
                });
                for span in analysis.index().symbols.of(known) {
                    let key = (analysis.file(span.file).identity.clone(), span.start, span.end);
                    found.insert(key.clone());
                    names.entry(key).or_insert((number, span));
                }
            }
            let files = names.values().filter_map(|&(number, span)| {
                let file = pool.current[programs.iter().nth(number)?].file(span.file);
                (!file.in_library && searched.insert(file.identity.clone())).then(|| file.path.clone())
            });
            for path in files.collect::<Vec<_>>() {
                let roots = importers.roots(documents, &path, &others, folders);
                if roots.iter().all(|root| root.parent() == path.parent())
                    && let Some(entries) = pool.folder_of(&path, importers, documents)
                {
                    programs.insert(entries);
                    continue;
                }
                let (scenes, rest): (Vec<_>, Vec<_>) = roots.into_iter().partition(|root| is_scene(root));
                programs.extend(rest.chunks(1).map(Vec::from));
                if !scenes.is_empty() {
                    programs.extend(pool.programs_of(scenes, documents));
                }
            }
            if before == (programs.len(), found.len()) {
                let analyses = programs.iter().filter_map(|entries| pool.current.remove(entries)).collect();
                return Some(Survey { analyses, names });
            }
        }
    }

    pub fn each(&self) -> impl Iterator<Item = (&Analysis, Span)> {
        self.names.values().map(|&(number, span)| (&self.analyses[number], span))
    }
}
