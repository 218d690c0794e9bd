//! What one compilation has parsed, for the next: an editor then pays only for the file that changed.

use std::sync::Arc;

use crowdc_grammar::plan::{self, Document, Fault, Format};
use crowdc_grammar::table::{self, Table};
use crowdc_grammar::{Diagnostic, FileId};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

use super::scripts::{Scripts, Tree};
use crate::Language;

/// The trees, plans and tables of the last compilation. Spans hold the number of their file, so a file whose number has
/// changed is parsed again.
#[derive(Default)]
pub struct Parsed {
    /// The trees by file. A compilation takes them out while it runs.
    trees: FxHashMap<FileId, Tree>,
    scripts: FxHashMap<FileId, Seen<Language>>,
    plans: FxHashMap<FileId, Seen<Option<Arc<Document>>>>,
    /// The files of DXF and GeoJSON, with the hashes of their bytes.
    drawings: FxHashMap<FileId, (u128, Result<Arc<Document>, Fault>)>,
    tables: FxHashMap<FileId, Seen<Option<Arc<Table>>>>,
}

struct Seen<T> {
    hash: u128,
    diagnostics: Vec<Diagnostic>,
    read_as: T,
}

impl Parsed {
    /// The tree of a script of the last compilation.
    pub fn tree(&self, file: FileId) -> Option<&Tree> {
        self.trees.get(&file)
    }

    pub(crate) fn script(
        &mut self,
        language: Language,
        file: FileId,
        text: &str,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Tree {
        let hash = xxh3_128(text.as_bytes());
        let seen = self.scripts.get(&file).filter(|seen| (seen.hash, seen.read_as) == (hash, language));
        if let Some((seen, tree)) = seen.zip(self.trees.remove(&file)) {
            diagnostics.extend_from_slice(&seen.diagnostics);
            return tree;
        }
        let before = diagnostics.len();
        let tree = Tree::parse(language, file, text, diagnostics);
        self.scripts
            .insert(file, Seen { hash, diagnostics: diagnostics[before..].into(), read_as: language });
        tree
    }

    /// For a script that has been parsed elsewhere.
    pub(crate) fn forget(&mut self, file: FileId) {
        self.scripts.remove(&file);
    }

    /// A plan in WKT, unless it has mistakes.
    pub(crate) fn plan(
        &mut self,
        file: FileId,
        text: &str,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Arc<Document>> {
        read_once(&mut self.plans, file, text, diagnostics, |file, text, diagnostics| {
            let features = plan::parse(file, text, diagnostics);
            diagnostics.is_empty().then(|| Arc::new(Document::Features { features, is_in_degrees: false }))
        })
    }

    /// A scene names a drawing once for each of its layers, and it is read only for the first.
    pub(crate) fn drawing(
        &mut self,
        file: FileId,
        format: Format,
        bytes: &[u8],
    ) -> Result<Arc<Document>, Fault> {
        let hash = xxh3_128_with_seed(bytes, format as u64);
        let known = self.drawings.values().find(|it| it.0 == hash).map(|it| it.1.clone());
        let document = known.unwrap_or_else(|| Document::read(format, bytes).map(Arc::new));
        self.drawings.insert(file, (hash, document.clone()));
        document
    }

    pub(crate) fn table(
        &mut self,
        file: FileId,
        text: &str,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Arc<Table>> {
        read_once(&mut self.tables, file, text, diagnostics, |file, text, diagnostics| {
            table::parse(file, text, diagnostics).map(Arc::new)
        })
    }

    pub(crate) fn keep(&mut self, scripts: Scripts) {
        self.trees = scripts
            .list
            .into_iter()
            .map(|script| (script.file, script.written.unwrap_or(script.tree)))
            .collect();
    }
}

/// What `parse` makes of a file of data. It runs only if the text has changed.
fn read_once<T: Clone>(
    known: &mut FxHashMap<FileId, Seen<T>>,
    file: FileId,
    text: &str,
    diagnostics: &mut Vec<Diagnostic>,
    parse: fn(FileId, &str, &mut Vec<Diagnostic>) -> T,
) -> T {
    let hash = xxh3_128(text.as_bytes());
    if known.get(&file).is_none_or(|seen| seen.hash != hash) {
        let mut diagnostics = Vec::new();
        let read_as = parse(file, text, &mut diagnostics);
        known.insert(file, Seen { hash, diagnostics, read_as });
    }
    diagnostics.extend_from_slice(&known[&file].diagnostics);
    known[&file].read_as.clone()
}
