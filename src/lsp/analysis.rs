//! One program as the compiler last saw it, and a place in it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crowdc_compiler::notes::Notes;
use crowdc_compiler::typed::Typed;
use crowdc_compiler::{
    Diagnostic, FileId, Files, Language, Options, Parsed, Program, Reference, Severity, Source, Span,
    compile_again,
};
use crowdc_grammar::token::Token;
use crowdc_grammar::{hpts, sobj, vic};
use crowdc_runtime::BUILTINS;
use lsp_types::{Location, Range, Uri};

use super::documents::{Documents, identity};
use super::index::Index;
use super::lines::Lines;
use super::{scenes, shelf, uri};

pub const LIBRARY: &str = "std/";

pub struct File {
    /// As the compiler reached it, or the copy of a file of the library.
    pub path: PathBuf,
    pub identity: PathBuf,
    pub in_library: bool,
    lines: OnceCell<Lines>,
}

#[derive(Default)]
pub struct Analysis {
    /// The scripts that import all the others.
    pub entries: Vec<PathBuf>,
    pub sources: Arc<Vec<Source>>,
    /// One for each source.
    pub files: Vec<File>,
    pub diagnostics: Vec<Diagnostic>,
    /// What setting the scene up last showed, as far as the text that it points at is still there.
    pub scene: Vec<Diagnostic>,
    pub references: Vec<Reference>,
    pub notes: Notes,
    pub program: Option<Arc<Program>>,
    pub parsed: Parsed,
    /// Diagnostics do not wait for it.
    index: OnceCell<Index>,
}

impl Analysis {
    pub fn new(entries: Vec<PathBuf>, files: &dyn Files) -> Analysis {
        Analysis { entries, ..Analysis::default() }.again(files)
    }

    /// The same program, as it is now. This one gives up its trees.
    pub fn again(&mut self, files: &dyn Files) -> Analysis {
        let (mut options, mut entries) = (Options::new(&BUILTINS), Vec::new());
        for entry in &self.entries {
            // Only an import makes a file one of the library's.
            match shelf::library_name(&files.identity(entry)) {
                Some(name) => options
                    .typed
                    .push(Typed::Declarations(Language::Hpts, format!("IMPORT \"{LIBRARY}{name}\";").into())),
                None => entries.push(entry.clone()),
            }
        }
        let mut parsed = std::mem::take(&mut self.parsed);
        let compiled = compile_again(files, &entries, &options, &mut parsed);
        let mut paths = compiled.paths.into_iter();
        let file = |source: &Source| {
            let name = source.name.strip_prefix(LIBRARY);
            let path = name.map(shelf::library_path).or_else(|| paths.next()).unwrap_or_default();
            let identity = if name.is_some() { path.clone() } else { files.identity(&path) };
            File { path, identity, in_library: name.is_some(), lines: OnceCell::new() }
        };
        let mut scene = scenes::carried(&self.scene, &self.sources, &compiled.sources);
        scene.retain(|found| compiled.program.as_ref().is_none_or(|it| !it.brief.allowed.covers(found)));
        Analysis {
            entries: self.entries.clone(),
            files: compiled.sources.iter().map(file).collect(),
            scene,
            sources: Arc::new(compiled.sources),
            diagnostics: compiled.diagnostics,
            references: compiled.references,
            notes: compiled.notes,
            program: compiled.program.map(Arc::new),
            parsed,
            index: OnceCell::new(),
        }
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self))
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|it| it.severity == Severity::Error)
    }

    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn find(&self, identity: &Path) -> Option<FileId> {
        self.file_ids().find(|&file| self.file(file).identity == identity)
    }

    pub fn file(&self, file: FileId) -> &File {
        &self.files[file.0 as usize]
    }

    pub fn language(&self, file: FileId) -> Option<Language> {
        Language::of(&self.file(file).path)
    }

    pub fn whole_text(&self, file: FileId) -> &str {
        &self.sources[file.0 as usize].text
    }

    pub fn text(&self, span: Span) -> &str {
        self.whole_text(span.file).get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// Comments too.
    pub fn tokens(&self, file: FileId) -> Vec<Token> {
        match self.language(file) {
            Some(Language::Hpts) => hpts::tokens(self.whole_text(file)),
            Some(Language::Vic) => vic::tokens(self.whole_text(file)),
            Some(Language::Sobj) => sobj::tokens(self.whole_text(file)),
            None => Vec::new(),
        }
    }

    pub fn lines(&self, file: FileId) -> &Lines {
        self.file(file).lines.get_or_init(|| Lines::new(self.whole_text(file)))
    }

    pub fn range(&self, span: Span) -> Range {
        self.lines(span.file).range(span)
    }

    pub fn uri(&self, file: FileId, documents: &Documents) -> Option<Uri> {
        let file = self.file(file);
        uri_for(&file.path, &file.identity, documents)
    }

    pub fn location(&self, span: Span, documents: &Documents) -> Option<Location> {
        Some(Location::new(self.uri(span.file, documents)?, self.range(span)))
    }
}

/// What the editor calls a file, or will when it opens it.
pub fn uri_for(path: &Path, own: &Path, documents: &Documents) -> Option<Uri> {
    if let Some(document) = documents.of(own) {
        return Some(document.uri.clone());
    }
    uri::uri_of(&match shelf::library_name(own) {
        Some(name) => shelf::stock(name)?,
        None => Some(uri::tidy(path)).filter(|tidy| identity(tidy) == own).unwrap_or_else(|| own.into()),
    })
}

#[derive(Copy, Clone)]
pub struct Cursor<'a> {
    pub analysis: &'a Analysis,
    pub file: FileId,
    pub offset: u32,
}

impl<'a> Cursor<'a> {
    pub fn span(self, token: Token) -> Span {
        Span::new(self.file, token.start, token.end)
    }

    pub fn spelling(self, token: Token) -> &'a str {
        self.analysis.text(self.span(token))
    }

    pub fn index(self) -> &'a Index {
        self.analysis.index()
    }

    pub fn language(self) -> Option<Language> {
        self.analysis.language(self.file)
    }

    pub fn starts_line(self, token: Token) -> bool {
        let (start, _) = self.analysis.lines(self.file).around(token.start);
        self.analysis.text(Span::new(self.file, start, token.start)).trim_end().is_empty()
    }

    /// The word that it is in, or at an end of.
    pub fn word(self, tokens: &[Token]) -> Option<usize> {
        let first = tokens.partition_point(|token| token.end < self.offset);
        let mut near = (first..tokens.len()).take_while(|&at| tokens[at].start <= self.offset);
        near.find(|&at| tokens[at].kind.is_word())
    }
}
