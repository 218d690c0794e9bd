//! The scripts of a world as they stand at one time: the files as they were read, and what has been typed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crowdc_compiler::typed::{Fate, Typed};
use crowdc_compiler::{
    Compilation, Diagnostic, Files, Options, Parsed, Program, Severity, Source, compile_again,
};
use crowdc_runtime::{Piece, Snapshot, with_standard_floats};

use super::{Error, pieces};
use crate::disk::Disk;

pub type Texts = BTreeMap<PathBuf, Arc<[u8]>>;

/// For each file that was reached by several paths, it maps the later paths to the first.
pub type Aliases = BTreeMap<PathBuf, PathBuf>;

/// The lines of this many orders stay compiled, because an order that is underway may need its code.
const MAX_GUIDES: usize = 16;

#[derive(Clone)]
pub struct Project {
    entries: Arc<[PathBuf]>,
    files: Arc<Texts>,
    /// The texts that the host has given in place of files.
    given: Arc<Texts>,
    aliases: Arc<Aliases>,
    /// Whether the given texts are all that there is, so that the disk is never asked.
    is_frozen: bool,
    pub options: Options,
    /// The orders that `guide` has compiled, oldest first.
    guides: Vec<Typed>,
    /// What the host has added to the level, in order.
    pub pieces: Vec<Piece>,
    /// In a session, the syntax trees of the last compilation. All versions of the project share them.
    parsed: Option<Arc<Mutex<Parsed>>>,
}

/// Reads from the disk only what has not been read before.
struct CachedFiles<'a> {
    project: &'a Project,
    read: RefCell<Texts>,
    /// The first path that led to each file on the disk.
    first_paths: RefCell<BTreeMap<PathBuf, PathBuf>>,
    aliases: RefCell<Aliases>,
}

impl Files for CachedFiles<'_> {
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, String> {
        if let Some(found) = pieces::read(&self.project.pieces, path) {
            return found;
        }
        let bytes = match self.project.files.get(path).or(self.project.given.get(path)) {
            Some(known) => known.clone(),
            None if self.project.is_frozen => return Err("it is not among the program's files".into()),
            None => Disk.read(path, limit)?.into(),
        };
        self.read.borrow_mut().insert(path.into(), bytes.clone());
        Ok(bytes.to_vec())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        if pieces::owner(&self.project.pieces, path).is_some() {
            return path.into();
        }
        if self.project.is_frozen {
            return self.project.aliases.get(path).cloned().unwrap_or_else(|| path.into());
        }
        let first = self.first_paths.borrow_mut().entry(Disk.identity(path)).or_insert(path.into()).clone();
        if first != path {
            self.aliases.borrow_mut().insert(path.into(), first.clone());
        }
        first
    }

    fn library(&self) -> Vec<(&str, &str)> {
        Disk.library()
    }
}

/// A program with what it was made from.
pub struct Compiled {
    pub program: Program,
    pub sources: Arc<[Source]>,
    pub warnings: Vec<Diagnostic>,
}

impl TryFrom<Compilation> for Compiled {
    type Error = Error;

    fn try_from(compilation: Compilation) -> Result<Compiled, Error> {
        let Compilation { program, sources, mut diagnostics, refusals, .. } = compilation;
        match program {
            Some(program) => Ok(Compiled { program, sources: sources.into(), warnings: diagnostics }),
            None if !refusals.is_empty() => Err(Error::refused(refusals.join("; "))),
            None => {
                diagnostics.retain(|found| found.severity == Severity::Error);
                Err(Error::in_scripts(&sources.into(), &diagnostics))
            }
        }
    }
}

impl Project {
    /// The `texts` stand in for the files that have their names.
    pub fn new(entries: &[PathBuf], texts: Texts, options: Options) -> Project {
        Project {
            entries: entries.into(),
            files: Arc::default(),
            given: Arc::new(texts),
            aliases: Arc::default(),
            is_frozen: false,
            options,
            guides: Vec::new(),
            pieces: Vec::new(),
            parsed: None,
        }
    }

    /// It will then have only the texts that it was given.
    pub fn frozen(self, aliases: Aliases) -> Project {
        Project { aliases: Arc::new(aliases), is_frozen: true, ..self }
    }

    /// All that the last compilation has learnt from the disk and from the given texts.
    pub fn contents(&self) -> (&Texts, &Aliases) {
        (&self.files, &self.aliases)
    }

    /// An edit will then parse only the text that it changes.
    pub fn keeping_trees(self) -> Project {
        Project { parsed: Some(Arc::default()), ..self }
    }

    /// With the guides and the pieces of `other`, which outlast an edit.
    pub fn with_additions_of(&self, other: &Project) -> Project {
        Project { guides: other.guides.clone(), pieces: other.pieces.clone(), ..self.clone() }
    }

    /// Whether both compile to the same program, but for the order of the guides.
    pub fn has_same_inputs(&self, other: &Project) -> bool {
        self.is_same(other)
            && (&self.entries, &self.pieces, self.options.dt)
                == (&other.entries, &other.pieces, other.options.dt)
            && self.options.is_hosted == other.options.is_hosted
            && self.guides.len() == other.guides.len()
            && self.guides.iter().all(|guide| other.guides.contains(guide))
    }

    /// The scripts that were named, without those that they import.
    pub fn entries(&self) -> &[PathBuf] {
        &self.entries
    }

    /// The entries come first.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let (entries, others): (Vec<_>, Vec<_>) = self.files.keys().partition(|it| self.entries.contains(it));
        entries.into_iter().chain(others).map(PathBuf::as_path)
    }

    /// About how much memory it takes beyond what it shares with `older`.
    pub fn bytes_beyond(&self, older: &Project) -> usize {
        let is_new = |(path, bytes): &(&PathBuf, &Arc<[u8]>)| {
            older.files.get(*path).is_none_or(|old| !Arc::ptr_eq(old, bytes))
        };
        let typed = self.options.typed.iter().filter(|typed| !older.options.typed.contains(typed));
        let typed = typed.map(|typed| if let Typed::Declarations(_, text) = typed { text.len() } else { 0 });
        self.files.iter().filter(is_new).map(|(_, bytes)| bytes.len()).chain(typed).sum()
    }

    pub fn is_same(&self, other: &Project) -> bool {
        (&self.files, &self.options.typed, &self.options.constants)
            == (&other.files, &other.options.typed, &other.options.constants)
    }

    /// Forgets each file that is no longer on the disk as it was read, and returns the names of those files.
    pub fn forget_changed(&mut self) -> Vec<String> {
        let has_changed = |path: &PathBuf, bytes: &mut Arc<[u8]>| {
            !self.given.contains_key(path) && Disk.read(path, bytes.len() + 1).ok().as_deref() != Some(bytes)
        };
        Arc::make_mut(&mut self.files)
            .extract_if(.., has_changed)
            .map(|(path, _)| path.display().to_string())
            .collect()
    }

    /// Returns whether the order is new, and so has yet to be compiled.
    pub fn add_guide(&mut self, text: Typed) -> bool {
        let is_new = self.guides.extract_if(.., |old| *old == text).count() == 0;
        self.guides.drain(..self.guides.len().saturating_sub(MAX_GUIDES));
        self.guides.push(text);
        is_new
    }

    /// Compiles the scripts with the guides and an optional snippet. The first `fates` are those of `options.typed`.
    pub fn compile(&mut self, snippet: Option<Typed>) -> Compilation {
        let mut options = self.options.clone();
        options.typed.extend(self.guides.iter().cloned().chain(snippet));
        let files = CachedFiles {
            project: self,
            read: RefCell::default(),
            first_paths: RefCell::default(),
            aliases: RefCell::default(),
        };
        let compilation = {
            let mut kept = self.parsed.as_ref().and_then(|parsed| parsed.try_lock().ok());
            let mut fresh = Parsed::default();
            let parsed = kept.as_deref_mut().unwrap_or(&mut fresh);
            options.pieces = self.pieces.iter().map(pieces::path_of).collect();
            let entries = [&self.entries[..], &options.pieces].concat();
            with_standard_floats(|| compile_again(&files, &entries, &options, parsed))
        };
        let (read, aliases) = (files.read.into_inner(), files.aliases.into_inner());
        if !self.is_frozen {
            self.aliases = Arc::new(aliases);
        }
        if read != *self.files {
            self.files = Arc::new(read);
        }
        if let Some(program) = &compilation.program {
            self.options.default_scenario.clone_from(&program.scene.default_scenario);
        }
        compilation
    }

    /// Compiles after an edit, and drops any guide that names something which the edit has removed.
    pub fn compile_edit(&mut self) -> Compilation {
        let compilation = self.compile(None);
        let errors = compilation.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let faulty: Vec<_> =
            errors.map(|found| &compilation.sources[found.span.file.0 as usize].text).collect();
        let is_faulty = |guide: &mut Typed| matches!(guide, Typed::Order(_, text) if faulty.iter().any(|own| ***own == **text));
        if self.guides.extract_if(.., is_faulty).count() > 0 { self.compile_edit() } else { compilation }
    }

    /// Takes on a snapshot's pieces, and the orders that may be underway in it.
    pub fn adopt_additions(&mut self, snapshot: &Snapshot) {
        self.pieces.clone_from(&snapshot.pieces);
        self.guides = snapshot.orders().collect();
    }

    /// Keeps the typed texts for which `keep` is true, and returns the others.
    pub fn retain_typed(&mut self, fates: &[Fate], keep: impl Fn(&Typed, &Fate) -> bool) -> Vec<Typed> {
        let mut fates = fates.iter();
        self.options
            .typed
            .extract_if(.., |typed| fates.next().is_some_and(|fate| !keep(typed, fate)))
            .collect()
    }
}
