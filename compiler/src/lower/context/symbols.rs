//! The symbol table: the top-level names of all scripts.

use std::collections::hash_map::Entry;

use crowdc_grammar::hpts::tree;
use crowdc_grammar::{Name, Span};
use rustc_hash::FxHashMap;

use super::demand::Lazy;
use crate::input::namespaces::{LIBRARY, SHARED};
use crate::input::scripts::Script;
use crate::program::MachineId;
use crate::{EnumId, Type};

/// One kind of `.hpts` names. A script's own hide the library's, which never sees them.
pub struct Names<'a, T> {
    /// By `Namespace::own`, and then by name.
    declared: FxHashMap<(usize, &'a str), (T, Span)>,
}

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Names { declared: FxHashMap::default() }
    }
}

impl<'a, T> Names<'a, T> {
    /// Declares a name. If it is taken, this gives the first declaration instead.
    pub fn declare(&mut self, script: &Script, name: &'a Name, meaning: T) -> Option<&mut (T, Span)> {
        match self.declared.entry((script.names.own, &name.text)) {
            Entry::Occupied(taken) => Some(taken.into_mut()),
            Entry::Vacant(free) => {
                free.insert((meaning, name.span));
                None
            }
        }
    }

    fn find<'s>(&'s self, from: &Script, library: bool, word: &'s str) -> Option<&'s (T, Span)> {
        let (spaces, name) =
            if library && !from.in_library { (&[LIBRARY][..], word) } else { from.names.for_word(word) };
        let declared: &FxHashMap<(usize, &str), _> = &self.declared;
        spaces.iter().find_map(|&space| declared.get(&(space, name)))
    }

    /// What a word means among a script's own names and those of its imports, or else among the library's.
    pub fn in_tier<'s>(&'s self, from: &Script, library: bool, word: &'s str) -> Option<&'s T> {
        self.find(from, library, word).map(|(meaning, _)| meaning)
    }

    pub fn get<'s>(&'s self, from: &Script, word: &'s str) -> Option<&'s T> {
        self.in_tier(from, false, word).or_else(|| self.in_tier(from, true, word))
    }

    /// Where what `get` gives is declared.
    pub fn span(&self, from: &Script, word: &str) -> Option<Span> {
        self.find(from, false, word).or_else(|| self.find(from, true, word)).map(|&(_, span)| span)
    }

    /// Whether the scripts that share their names have that one.
    pub fn is_shared(&self, word: &str) -> bool {
        let declared: &FxHashMap<(usize, &str), _> = &self.declared;
        declared.contains_key(&(SHARED, word))
    }

    /// All that a script can write.
    pub fn words(&self, from: &Script) -> impl Iterator<Item = String> {
        let names_in = |space| self.declared.keys().filter(move |(own, _)| *own == space);
        let words = from
            .names
            .visible()
            .flat_map(|(prefix, space)| names_in(space).map(move |(_, name)| format!("{prefix}{name}")));
        words.collect::<Vec<_>>().into_iter()
    }
}

/// One namespace of `.vic` names, which ignore case. Each has an index.
#[derive(Default)]
pub struct SceneNames(FxHashMap<String, (usize, Name)>);

impl SceneNames {
    /// Declares a name. If it is taken, this gives the span of the first declaration instead.
    pub fn declare(&mut self, name: &Name, index: usize) -> Option<Span> {
        let first = &self.0.entry(name.text.to_lowercase()).or_insert_with(|| (index, name.clone())).1;
        (first.span != name.span).then_some(first.span)
    }

    pub fn get(&self, word: &str) -> Option<usize> {
        self.0.get(&word.to_lowercase()).map(|&(index, _)| index)
    }

    pub fn span(&self, word: &str) -> Option<Span> {
        self.0.get(&word.to_lowercase()).map(|(_, name)| name.span)
    }

    /// Each name in lower case, with its index and its declaration.
    pub fn entries(&self) -> impl Iterator<Item = (&str, usize, &Name)> {
        self.0.iter().map(|(word, (index, name))| (word.as_str(), *index, name))
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        self.0.values().map(|(_, name)| name.text.clone())
    }
}

/// What a word means in a namespace where a script's own names hide the library's, and where that is declared.
pub fn in_tiers(tiers: &[SceneNames; 2], from: &Script, word: &str) -> Option<(usize, Span)> {
    tiers[usize::from(from.in_library)..].iter().find_map(|names| names.get(word).zip(names.span(word)))
}

pub enum ValueSymbol {
    /// An index into `TopValues::declared`.
    Top(usize),
    /// Several enums may share a word.
    Variants(Vec<(EnumId, usize)>),
}

#[derive(Copy, Clone)]
pub enum Callable {
    Function(usize),
    Action(usize),
    Extern(usize),
}

/// What the name of a type means.
#[derive(Copy, Clone, PartialEq)]
pub enum NamedType {
    Simple(Type),
    /// An index into `Symbols::structs`.
    Struct(usize),
}

pub struct DeclaredStruct<'a> {
    pub tree: &'a tree::Struct,
    /// The name of its type.
    pub key: String,
    pub ty: Lazy<Type>,
}

#[derive(Default)]
pub struct Symbols<'a> {
    pub values: Names<'a, ValueSymbol>,
    /// Where each value of each enum is declared.
    pub variants: Vec<Vec<Span>>,
    pub types: Names<'a, NamedType>,
    /// The structs, and the values of events.
    pub structs: Vec<DeclaredStruct<'a>>,
    /// For each event with values, its index in `structs`.
    pub event_values: FxHashMap<usize, usize>,
    pub callables: Names<'a, Callable>,
    pub machines: Names<'a, MachineId>,
    /// Agent types and patterns.
    pub agent_types: Names<'a, usize>,
    pub resources: Names<'a, usize>,
    /// The resources, in the order of their bits.
    pub resource_names: Vec<&'a Name>,
    /// Indices into `TopValues::declared`.
    pub scene_constants: SceneNames,
    pub places: SceneNames,
    pub tags: SceneNames,
    pub groups: SceneNames,
    /// The events that an `event` item declares.
    pub events: SceneNames,
    pub reactions: SceneNames,
    pub objects: SceneNames,
    pub stairs: SceneNames,
    /// The scripts' object types, then the library's.
    pub object_types: [SceneNames; 2],
    /// The scripts' templates, then the library's.
    pub templates: [SceneNames; 2],
}

/// A checked parameter of a function, action or machine.
#[derive(Copy, Clone)]
pub struct Parameter<'a> {
    pub name: &'a Name,
    pub ty: Type,
}

impl<'a> Parameter<'a> {
    /// Parameters whose types are yet to be worked out, since those may need constants.
    pub fn untyped(list: impl IntoIterator<Item = &'a tree::Variable>) -> Vec<Parameter<'a>> {
        list.into_iter().map(|it| Parameter { name: &it.name, ty: Type::Invalid }).collect()
    }
}
