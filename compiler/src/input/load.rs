//! Reads and parses the given files and all that they import.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crowdc_grammar::expression::FilePath;
use crowdc_grammar::plan::{Document, Format};
use crowdc_grammar::{Diagnostic, FileId, Language, Severity, Source, Span, hpts, sobj, source, vic};
use crowdc_levels::{Mesh, Recent};
use crowdc_models::{FileError, Model, Neighbours};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::maps;
use super::namespaces::{self, Namespace};
use super::plans::{self, Request, mesh_error};
use super::scripts::{Script, Scripts, Tree};
use crate::typed::{self, Fate, Typed};
use crate::{Parsed, limits};

/// Where scripts come from: a disk, an editor's buffers, strings.
pub trait Files {
    /// The file's bytes, or why they cannot be had. It may stop after `limit` of them.
    fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>, String>;

    /// A key that is the same for any two paths to one file.
    fn identity(&self, path: &Path) -> PathBuf;

    /// The built-in library: each file's name under `std/`, and its text.
    fn library(&self) -> Vec<(&str, &str)>;
}

/// Scripts that are given as strings: each one's path and text. Those under `std/` are the library.
pub struct Texts<'a>(pub &'a [(&'a str, &'a str)]);

impl Files for Texts<'_> {
    fn read(&self, path: &Path, _limit: usize) -> Result<Vec<u8>, String> {
        let found = self.0.iter().find(|(name, _)| Path::new(name) == path);
        found.map(|(_, text)| text.as_bytes().to_vec()).ok_or_else(|| "no such file".into())
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.into()
    }

    fn library(&self) -> Vec<(&str, &str)> {
        self.0.iter().filter_map(|(name, text)| Some((name.strip_prefix(LIBRARY_PREFIX)?, *text))).collect()
    }
}

#[derive(Default)]
pub(crate) struct Loaded {
    pub fates: Vec<Fate>,
    pub scripts: Scripts,
    pub sources: Vec<Source>,
    pub paths: Vec<PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
    pub refusals: Vec<String>,
}

const LIBRARY_PREFIX: &str = "std/";

pub(crate) fn load(files: &dyn Files, entries: &[PathBuf], typed: &[Typed], parsed: &mut Parsed) -> Loaded {
    let mut loader = Loader {
        files,
        parsed,
        seen: FxHashMap::default(),
        links: BTreeMap::new(),
        plans: Vec::new(),
        loaded: Loaded::default(),
    };
    for entry in entries {
        let opened = loader.open_entry(entry);
        loader.follow_imports(opened);
    }
    for (number, text) in typed.iter().enumerate() {
        let mut opened = match text {
            Typed::Declarations(language, text) | Typed::Order(language, text) => {
                let file = loader.add_source("typed".into(), text.to_string());
                let folder = entries.first().map(|it| folder_of(it));
                Some(loader.parse_typed(*language, file, folder.unwrap_or_default()))
            }
            Typed::File(path) => loader.open_entry(path),
            Typed::Drop(_) => None,
        };
        if let Some(opened) = &mut opened {
            opened.script.typed = Some(number);
        }
        loader.follow_imports(opened);
    }
    let mut loaded = loader.loaded;
    loaded.scripts.by_file = loaded.scripts.list.iter().map(|script| script.file).zip(0..).collect();
    namespaces::assign(&mut loaded.scripts, &loader.links, &mut loaded.diagnostics);
    (loaded.scripts.items, loaded.fates) = typed::arrange(&loaded.scripts.list, typed);
    loaded.scripts.library = files.library().iter().map(|(name, _)| name.to_string()).collect();
    plans::pick_all(&loader.plans, &mut loaded.scripts, &mut loaded.diagnostics);
    loaded.scripts.damaged = loaded.diagnostics.iter().any(|found| found.severity == Severity::Error);

    loaded
}

/// The files that a script imports directly, outside the library. The list is empty if the script cannot be read.
pub fn imports_of(files: &dyn Files, path: &Path) -> Vec<PathBuf> {
    let text = files.read(path, limits::FILE_BYTES).ok().and_then(|bytes| source::decode(&bytes).ok());
    let Some((language, text)) = Language::of(path).zip(text) else { return Vec::new() };
    let imports = Tree::parse(language, FileId(0), &text, &mut Vec::new()).imports();
    let paths = imports.iter().map(with_slashes).filter(|written| !written.starts_with(LIBRARY_PREFIX));
    paths.map(|written| folder_of(path).join(written)).collect()
}

fn with_slashes(written: &FilePath) -> String {
    written.path.replace('\\', "/")
}

fn folder_of(path: &Path) -> PathBuf {
    path.parent().map(Path::to_path_buf).unwrap_or_default()
}

struct Open {
    script: Script,
    folder: PathBuf,
    imports: std::vec::IntoIter<FilePath>,
}

struct Loader<'a> {
    files: &'a dyn Files,
    parsed: &'a mut Parsed,
    /// The scripts by their identity, and whether they are in the library.
    seen: FxHashMap<(PathBuf, bool), Option<FileId>>,
    /// The file that each import names, by the span of its path.
    links: BTreeMap<Span, FileId>,
    plans: Vec<Request>,
    loaded: Loaded,
}

impl Loader<'_> {
    fn follow_imports(&mut self, first: Option<Open>) {
        // The scripts that are open, each with the imports that it has yet to follow.
        let mut open: Vec<Open> = first.into_iter().collect();
        while let Some(last) = open.last_mut() {
            match last.imports.next() {
                Some(import) => {
                    let next = self.open_import(&last.folder, last.script.in_library, &import);
                    open.extend(next);
                }
                None => self.loaded.scripts.list.extend(open.pop().map(|done| done.script)),
            }
        }
    }

    fn open_entry(&mut self, path: &Path) -> Option<Open> {
        let opened = self.open_file(path);
        opened
            .map_err(|why| self.loaded.refusals.push(format!("cannot read {}: {why}", path.display())))
            .ok()?
    }

    fn open_import(&mut self, folder: &Path, from_library: bool, import: &FilePath) -> Option<Open> {
        let written = with_slashes(import);
        let in_library = written.strip_prefix(LIBRARY_PREFIX).or(from_library.then_some(&written));
        let opened = match in_library {
            Some(name) => self.open_library(name, import.span),
            None => self.open_file(&folder.join(&written)).map_err(|why| Box::new(unreadable(import, &why))),
        };
        let identity = in_library
            .map_or_else(|| (self.files.identity(&folder.join(&written)), false), |name| (name.into(), true));
        self.links.extend(self.seen.get(&identity).and_then(|&file| Some((import.span, file?))));
        opened.unwrap_or_else(|diagnostic| {
            self.loaded.scripts.incomplete = true;
            self.loaded.diagnostics.push(*diagnostic);
            None
        })
    }

    fn open_library(&mut self, name: &str, span: Span) -> Result<Option<Open>, Box<Diagnostic>> {
        let library = self.files.library();
        let found = library.iter().find(|(known, _)| *known == name).zip(Language::of(Path::new(name)));
        let Some(((_, text), language)) = found else {
            let names: Vec<_> = library.iter().map(|(name, _)| format!("{LIBRARY_PREFIX}{name}")).collect();
            let error =
                Diagnostic::error("unreadable-file", span, format!("the library has no file `{name}`"));
            return Err(Box::new(error.help(format!("it has {}", names.join(", ")))));
        };
        if self.seen.contains_key(&(name.into(), true)) {
            return Ok(None);
        }
        let file = self.add_source(format!("{LIBRARY_PREFIX}{name}"), text.to_string());
        self.seen.insert((name.into(), true), Some(file));
        Ok(Some(self.parse(language, file, PathBuf::new(), true)))
    }

    fn open_file(&mut self, path: &Path) -> Result<Option<Open>, String> {
        let language = Language::of(path).ok_or("a script's name ends in .hpts, .vic or .sobj")?;
        let identity = (self.files.identity(path), false);
        if self.seen.contains_key(&identity) {
            return Ok(None);
        }
        let file = self.read(path)?;
        self.seen.insert(identity, file);
        self.loaded.scripts.incomplete |= file.is_none();
        Ok(file.map(|file| self.parse(language, file, folder_of(path), false)))
    }

    /// Reads a file into the sources. Gives `None` after reporting one that is too large or is not text.
    fn read(&mut self, path: &Path) -> Result<Option<FileId>, String> {
        let bytes = self.read_bytes(path)?;
        Ok(self.add_text(path, &bytes))
    }

    /// It reads one byte more than a file may have.
    fn read_bytes(&mut self, path: &Path) -> Result<Vec<u8>, String> {
        if self.loaded.sources.len() >= limits::FILES {
            return Err(format!("a project has at most {} files", limits::FILES));
        }
        let bytes = self.files.read(path, limits::FILE_BYTES + 1)?;
        self.loaded.paths.push(path.to_path_buf());
        Ok(bytes)
    }

    fn add_text(&mut self, path: &Path, bytes: &[u8]) -> Option<FileId> {
        let name = path.display().to_string();
        let (code, why) = if bytes.len() > limits::FILE_BYTES {
            ("too-large", format!("the file is larger than {} MB", limits::FILE_BYTES >> 20))
        } else {
            match source::decode(bytes) {
                Ok(text) => return Some(self.add_source(name, text)),
                Err(why) => ("not-text", why.to_string()),
            }
        };
        let file = self.add_source(name, String::new());
        self.loaded.diagnostics.push(Diagnostic::error(code, Span::new(file, 0, 0), why));
        None
    }

    fn add_source(&mut self, name: String, text: String) -> FileId {
        self.loaded.sources.push(Source::new(name, text));
        FileId(self.loaded.sources.len() as u32 - 1)
    }

    fn parse(&mut self, language: Language, file: FileId, folder: PathBuf, in_library: bool) -> Open {
        let text = &self.loaded.sources[file.0 as usize].text;
        let tree = self.parsed.script(language, file, text, &mut self.loaded.diagnostics);
        self.open_tree(tree, file, folder, in_library)
    }

    /// Typed code can use the aliases of the scripts before it.
    fn parse_typed(&mut self, language: Language, file: FileId, folder: PathBuf) -> Open {
        let Loaded { scripts, sources, diagnostics, .. } = &mut self.loaded;
        let aliases: Vec<_> =
            scripts.list.iter().flat_map(namespaces::aliases_of).map(|(_, alias)| &alias.text).collect();
        if language != Language::Hpts || aliases.is_empty() {
            return self.parse(language, file, folder, false);
        }
        let is_alias = |word: &str| aliases.iter().any(|alias| *alias == word);
        let module = hpts::parse_with_aliases(file, &sources[file.0 as usize].text, &is_alias, diagnostics);
        self.parsed.forget(file);
        self.open_tree(Tree::Hpts(module), file, folder, false)
    }

    fn open_tree(&mut self, tree: Tree, file: FileId, folder: PathBuf, in_library: bool) -> Open {
        let per_metre = match &tree {
            Tree::Hpts(_) => None,
            Tree::Vic(module) => self.read_scene(&folder, module),
            Tree::Sobj(module) => self.read_shapes(&folder, module),
        };
        let imports = tree.imports().into_iter();
        Open {
            imports,
            script: Script {
                file,
                typed: None,
                tree,
                written: None,
                in_library,
                names: Namespace::default(),
                per_metre: per_metre.unwrap_or(1.0),
            },
            folder,
        }
    }

    /// Reads the plans and tables that a scene names. Gives how many of the scene's units make a metre, if it says.
    fn read_scene(&mut self, folder: &Path, module: &vic::tree::Module) -> Option<f64> {
        use vic::tree::Item;
        let units = module.items.iter().rev().find_map(|item| match item {
            Item::Units { per_metre, .. } => Some(*per_metre),
            _ => None,
        });
        for item in &module.items {
            if let Some(request) = Request::of(item, units) {
                let document = self.read_plan(folder, &request.file.path);
                self.plans.push(Request { document, ..request });
            } else if let Item::Mesh(tree) = item {
                let mesh = self.read_3d(folder, &tree.path, Mesh::read);
                self.loaded.scripts.meshes.extend(mesh.map(|mesh| (tree.path.span, Arc::new(mesh))));
            } else if let Item::Character(tree) = item {
                let model = self.read_3d(folder, &tree.file, read_model);
                self.loaded.scripts.models.extend(model.map(|model| (tree.file.span, model)));
            } else if let Item::Streets(vic::tree::Streets {
                source: vic::tree::StreetSource::File(path),
                ..
            }) = item
            {
                self.read_map(folder, path);
            } else if let Item::Table { file: path, .. } = item
                && let Some(file) = self.read_data(folder, path)
            {
                let text = &self.loaded.sources[file.0 as usize].text;
                let table = self.parsed.table(file, text, &mut self.loaded.diagnostics);
                self.loaded.scripts.tables.extend(table.map(|table| (path.span, table)));
            }
        }
        self.loaded.scripts.add_runs(module);
        units
    }

    /// Gives `None` after reporting an error.
    fn read_plan(&mut self, folder: &Path, written: &FilePath) -> Option<Arc<Document>> {
        let path = folder.join(with_slashes(written));
        let read = self.read_bytes(&path);
        let bytes = read.map_err(|why| self.loaded.diagnostics.push(unreadable(written, &why))).ok()?;
        let format = Format::of(&path, &bytes);
        if format.as_ref().is_ok_and(|&it| it == Format::Wkt || bytes.len() > limits::FILE_BYTES) {
            let file = self.add_text(&path, &bytes)?;
            return self.parsed.plan(
                file,
                &self.loaded.sources[file.0 as usize].text,
                &mut self.loaded.diagnostics,
            );
        }
        // Messages do not quote a drawing, so its source is empty.
        let file = self.add_source(path.display().to_string(), String::new());
        let document = format.and_then(|format| self.parsed.drawing(file, format, &bytes));
        document.map_err(|fault| self.loaded.diagnostics.push(fault.at(written))).ok()
    }

    fn read_map(&mut self, folder: &Path, written: &FilePath) {
        let path = folder.join(with_slashes(written));
        let bytes = self.read_bytes(&path).map_err(|why| Box::new(unreadable(written, &why)));
        if bytes.is_ok() {
            // Messages do not quote a map, so its source is empty.
            self.add_source(path.display().to_string(), String::new());
        }
        match bytes.and_then(|bytes| maps::read_map(written, &bytes)) {
            Ok(map) => _ = self.loaded.scripts.maps.insert(written.span, map),
            Err(error) => self.loaded.diagnostics.push(*error),
        }
    }

    /// Reads a mesh or a model, which may name files beside it. Gives `None` after reporting an error.
    fn read_3d<T>(
        &mut self,
        folder: &Path,
        written: &FilePath,
        parse: impl FnOnce(&[u8], Neighbours) -> Result<T, FileError>,
    ) -> Option<T> {
        let path = folder.join(with_slashes(written));
        let mut read = |path: &Path| {
            let bytes = self.read_bytes(path)?;
            // Messages do not quote such a file, so its source is empty.
            self.add_source(path.display().to_string(), String::new());
            let too_large = || format!("it is larger than {} MB", limits::FILE_BYTES >> 20);
            if bytes.len() > limits::FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
        };
        let error = match read(&path).map(|bytes| parse(&bytes, &mut |name| read(&path.with_file_name(name))))
        {
            Ok(Ok(parsed)) => return Some(parsed),
            Ok(Err(error)) => mesh_error(written, error),
            Err(why) => unreadable(written, &why),
        };
        self.loaded.diagnostics.push(error);
        None
    }

    /// Reads the shape files that objects name. Gives how many of the file's units make a metre, if it says.
    fn read_shapes(&mut self, folder: &Path, module: &sobj::tree::Module) -> Option<f64> {
        use sobj::tree::{Item, Member};
        let mut units = None;
        for item in &module.items {
            let members = match item {
                Item::Object(object) | Item::Template(object) => &object.members,
                Item::Import(_) => continue,
                Item::Units { per_metre, .. } => {
                    units = Some(*per_metre);
                    continue;
                }
            };
            for (member, _) in members {
                let Member::Shape { file: path, .. } = member else { continue };
                let Some(file) = self.read_data(folder, path) else { continue };
                match sobj::shape::parse(file, &self.loaded.sources[file.0 as usize].text) {
                    Ok(shape) => {
                        self.loaded.scripts.shapes.insert(path.span, shape);
                    }
                    Err(error) => self.loaded.diagnostics.push(error),
                }
            }
        }
        units
    }

    /// Reads a table or a shape file. Gives `None` after reporting an error.
    fn read_data(&mut self, folder: &Path, written: &FilePath) -> Option<FileId> {
        let read = self.read(&folder.join(with_slashes(written)));
        read.map_err(|why| self.loaded.diagnostics.push(unreadable(written, &why))).ok()?
    }
}

/// Reading a model is slow beside an edit, so one that stands alone is kept for as long as a program holds it.
fn read_model(bytes: &[u8], neighbours: Neighbours) -> Result<Arc<Model>, FileError> {
    static RECENT: Recent<Model> = Recent::new();
    let alone = RECENT.get_or_make(xxh3_128(bytes), || Model::read(bytes, &mut |_| Err(String::new())));
    alone.or_else(|_| Model::read(bytes, neighbours).map(Arc::new))
}

fn unreadable(written: &FilePath, why: &str) -> Diagnostic {
    Diagnostic::error("unreadable-file", written.span, format!("cannot read `{}`: {why}", written.path))
        .help("a path is relative to the file that it stands in")
}
