//! The syntax trees of a program, with the plans, tables and shapes that they name.

use std::collections::BTreeMap;
use std::sync::Arc;

use crowdc_grammar::expression::{Expressions, FilePath};
use crowdc_grammar::plan::{DrawnPlace, Sketch};
use crowdc_grammar::table::Table;
use crowdc_grammar::{Diagnostic, FileId, Language, Span, hpts, sobj, vic};
use rustc_hash::FxHashMap;

use super::namespaces::{Namespace, SHARED};

/// An item of a script: the index of the script, and that of the item in it.
pub(crate) type Position = (usize, usize);

pub enum Tree {
    Hpts(hpts::tree::Module),
    Vic(vic::tree::Module),
    Sobj(sobj::tree::Module),
}

impl Tree {
    pub(crate) fn parse(
        language: Language,
        file: FileId,
        text: &str,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Tree {
        match language {
            Language::Hpts => Tree::Hpts(hpts::parse(file, text, diagnostics)),
            Language::Vic => Tree::Vic(vic::parse(file, text, diagnostics)),
            Language::Sobj => Tree::Sobj(sobj::parse(file, text, diagnostics)),
        }
    }

    pub fn expressions(&self) -> &Expressions {
        match self {
            Tree::Hpts(module) => &module.expressions,
            Tree::Vic(module) => &module.expressions,
            Tree::Sobj(module) => &module.expressions,
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Tree::Hpts(module) => module.items.len(),
            Tree::Vic(module) => module.items.len(),
            Tree::Sobj(module) => module.items.len(),
        }
    }

    pub fn skipped_words(&self) -> &[String] {
        match self {
            Tree::Hpts(module) => &module.skipped_words,
            Tree::Vic(module) => &module.skipped_words,
            Tree::Sobj(module) => &module.skipped_words,
        }
    }

    pub fn imports(&self) -> Vec<FilePath> {
        use {hpts::tree::Item as H, sobj::tree::Item as S, vic::tree::Item as V};
        match self {
            Tree::Hpts(module) => module
                .items
                .iter()
                .filter_map(|item| if let H::Import(path, _) = item { Some(path.clone()) } else { None })
                .collect(),
            Tree::Vic(module) => module
                .items
                .iter()
                .filter_map(|item| if let V::Import(path) = item { Some(path.clone()) } else { None })
                .collect(),
            Tree::Sobj(module) => module
                .items
                .iter()
                .filter_map(|item| if let S::Import(path) = item { Some(path.clone()) } else { None })
                .collect(),
        }
    }
}

pub(crate) struct Script {
    pub file: FileId,
    /// For typed text, its index in `Options::typed`.
    pub typed: Option<usize>,
    pub tree: Tree,
    /// The tree as it was parsed, if `tree` is that of an unrolled scene.
    pub written: Option<Tree>,
    pub in_library: bool,
    pub names: Namespace,
    /// How many of the units of its points make a metre.
    pub per_metre: f64,
}

impl Script {
    /// Whether its names are the program's own: it is not in the library, and is not known only by an alias.
    pub fn is_shared(&self) -> bool {
        self.names.own == SHARED
    }

    /// One of its names as a running world knows it.
    pub fn key_of(&self, name: &str) -> String {
        format!("{}{name}", self.names.prefix)
    }
}

#[derive(Default)]
pub(crate) struct Scripts {
    /// The scripts, each after those that it imports.
    pub list: Vec<Script>,
    /// Where in `list` each file is.
    pub by_file: FxHashMap<FileId, usize>,
    /// The items of all scripts, except those that typed text has replaced or taken out.
    pub items: Vec<Position>,
    /// The names of the library's files.
    pub library: Vec<String>,
    /// What each `WALKABLE` and `OBSTACLE` picks from a plan that could be read, by the span of the path.
    pub plans: BTreeMap<Span, Sketch>,
    /// By the span of the path.
    pub(crate) meshes: FxHashMap<Span, Arc<crowdc_levels::Mesh>>,
    /// The places of each `PLACES`, with their final names, by the span of `Places::each`'s name.
    pub places: BTreeMap<Span, Vec<DrawnPlace>>,
    /// The tables that could be read, by the span of the path that names them.
    pub tables: BTreeMap<Span, Arc<Table>>,
    /// The map of each `STREETS FILE`, by the span of its path.
    pub(crate) maps: BTreeMap<Span, Arc<super::maps::MapFile>>,
    /// The model of each `CHARACTER`, by the span of its path.
    pub(crate) models: FxHashMap<Span, Arc<crowdc_models::Model>>,
    /// The shape files, by the span of the path that names them.
    pub shapes: BTreeMap<Span, sobj::shape::Shape>,
    /// The `RUNS` of each group that is `OF` a type, as a child machine of its archetypes, by the span of the call.
    pub runs: BTreeMap<Span, hpts::tree::Child>,
    /// Whether an import could not be read. Any unknown name may then be one that it declares.
    pub incomplete: bool,
    /// Whether any text failed to parse.
    pub damaged: bool,
}

impl Scripts {
    /// The script in which some text stands.
    pub fn script_of(&self, text: Span) -> &Script {
        &self.list[self.by_file[&text.file]]
    }

    /// Adds the groups of a scene to `runs`.
    pub fn add_runs(&mut self, module: &vic::tree::Module) {
        for item in &module.items {
            if let vic::tree::Item::Group(vic::tree::Group { of: Some(_), runs: Some(call), .. }) = item {
                let child = hpts::tree::Child { call: call.clone(), alias: None, bindings: Vec::new() };
                self.runs.insert(call.span, child);
            }
        }
    }

    pub fn hpts_items(&self) -> impl Iterator<Item = (&Script, &hpts::tree::Item)> + Clone {
        self.items(|tree| if let Tree::Hpts(module) = tree { Some(&module.items) } else { None })
    }

    /// The tests of the given files, and of all that they import from outside the library.
    pub fn tests(&self) -> impl Iterator<Item = &hpts::tree::Test> {
        self.hpts_items().filter_map(|(script, item)| match item {
            hpts::tree::Item::Test(test) if !script.in_library => Some(test),
            _ => None,
        })
    }

    pub fn vic_items(&self) -> impl Iterator<Item = (&Script, &vic::tree::Item)> + Clone {
        self.items(|tree| if let Tree::Vic(module) = tree { Some(&module.items) } else { None })
    }

    pub fn sobj_items(&self) -> impl Iterator<Item = (&Script, &sobj::tree::Item)> + Clone {
        self.items(|tree| if let Tree::Sobj(module) = tree { Some(&module.items) } else { None })
    }

    fn items<'a, T: 'a>(
        &'a self,
        of: fn(&'a Tree) -> Option<&'a [T]>,
    ) -> impl Iterator<Item = (&'a Script, &'a T)> + Clone {
        self.items.iter().filter_map(move |&(script, item)| {
            Some((&self.list[script], &of(&self.list[script].tree)?[item]))
        })
    }
}
