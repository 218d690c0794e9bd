//! The top-level names of all scripts, gathered before anything is lowered.

use std::collections::hash_map::Entry;

use crowdc_grammar::hpts::tree::{self, Item};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use super::top_values::{Declaration, TopValue};
use super::{Lazy, Unit};
use crate::program::{Enum, MachineId};
use crate::scripts::Script;
use crate::{EnumId, Type, limits, types};

/// One namespace of `.hpts` names. A script's own hide the library's, which never sees them.
pub(super) struct Names<'a, T> {
    /// The scripts', then the library's.
    tiers: [FxHashMap<&'a str, (T, Span)>; 2],
}

impl<T> Default for Names<'_, T> {
    fn default() -> Self {
        Names { tiers: Default::default() }
    }
}

impl<'a, T> Names<'a, T> {
    /// If the name is taken, gives what has it.
    fn declare(&mut self, script: &Script, name: &'a Name, meaning: T) -> Option<&mut (T, Span)> {
        match self.tiers[usize::from(script.in_library)].entry(&name.text) {
            Entry::Occupied(taken) => Some(taken.into_mut()),
            Entry::Vacant(free) => {
                free.insert((meaning, name.span));
                None
            }
        }
    }

    pub fn in_tier(&self, library: bool, word: &str) -> Option<&T> {
        self.tiers[usize::from(library)].get(word).map(|(meaning, _)| meaning)
    }

    pub fn get(&self, from: &Script, word: &str) -> Option<&T> {
        self.in_tier(from.in_library, word).or_else(|| self.in_tier(true, word))
    }

    /// Where what `get` gives is declared.
    pub fn span(&self, from: &Script, word: &str) -> Option<Span> {
        self.tiers[usize::from(from.in_library)..]
            .iter()
            .find_map(|tier| tier.get(word))
            .map(|&(_, span)| span)
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        self.tiers.iter().flat_map(|tier| tier.keys()).map(|word| word.to_string())
    }
}

/// One namespace of `.vic` names, which ignore case. Each has an index.
#[derive(Default)]
pub(super) struct SceneNames(FxHashMap<String, (usize, Name)>);

impl SceneNames {
    /// If the name is taken, gives where.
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

    pub fn words(&self) -> impl Iterator<Item = String> {
        self.0.values().map(|(_, name)| name.text.clone())
    }
}

/// What a word means in a namespace where a script's own names hide the library's, and where that is declared.
pub(super) fn in_tiers(tiers: &[SceneNames; 2], from: &Script, word: &str) -> Option<(usize, Span)> {
    tiers[usize::from(from.in_library)..].iter().find_map(|names| names.get(word).zip(names.span(word)))
}

pub(super) enum ValueSymbol {
    /// An index into `Unit::top_values`.
    Top(usize),
    /// Several enums may share a word.
    Variants(Vec<(EnumId, usize)>),
}

#[derive(Copy, Clone)]
pub(super) enum Callable {
    Function(usize),
    Action(usize),
    Extern(usize),
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    pub values: Names<'a, ValueSymbol>,
    /// Where each value of each enum is declared.
    pub variants: Vec<Vec<Span>>,
    pub enums: Names<'a, EnumId>,
    pub callables: Names<'a, Callable>,
    pub machines: Names<'a, MachineId>,
    /// Patterns too.
    pub agent_types: Names<'a, usize>,
    pub resources: Names<'a, usize>,
    /// Indices into `Unit::top_values`.
    pub scene_constants: SceneNames,
    pub places: SceneNames,
    pub tags: SceneNames,
    pub groups: SceneNames,
    /// Only those that are declared.
    pub events: SceneNames,
    pub reactions: SceneNames,
    pub objects: SceneNames,
    pub stairs: SceneNames,
    /// The scripts', then the library's.
    pub object_types: [SceneNames; 2],
    /// The scripts', then the library's.
    pub templates: [SceneNames; 2],
}

/// A checked parameter of a function, action or machine.
#[derive(Copy, Clone)]
pub(super) struct Parameter<'a> {
    pub name: &'a Name,
    pub ty: Type,
}

impl<'a> Unit<'a> {
    pub(super) fn declare_all(&mut self) {
        let scripts = self.scripts;
        scripts.list.iter().flat_map(|script| script.tree.skipped_words()).for_each(|word| self.excuse(word));
        // Signatures name enums, so those come first.
        for (script, item) in scripts.hpts_items() {
            if let Item::Enum(declaration) = item {
                self.declare_enum(script, declaration);
            }
        }
        for (script, item) in scripts.hpts_items() {
            self.declare_item(script, item);
        }
        self.complete_machines();
        self.declare_object_types();
        self.declare_scene();
    }

    fn declare_item(&mut self, script: &'a Script, item: &'a Item) {
        let (what, name, taken) = match item {
            Item::Import(_) | Item::Enum(_) => return,
            Item::Resources(names) => {
                return names.iter().for_each(|name| self.declare_resource(script, name));
            }
            Item::AgentType(tree::AgentType { name, .. }) | Item::Pattern(tree::Pattern { name, .. }) => {
                let Some(index) = self.declare_agent_type(item) else { return };
                (
                    "an agent type or pattern",
                    name,
                    self.symbols.agent_types.declare(script, name, index).map(|first| first.1),
                )
            }
            Item::Const(variable) | Item::Global(variable) => {
                let declaration = match item {
                    Item::Const(_) => Declaration::Const(variable),
                    _ => Declaration::Global(variable),
                };
                let symbol = ValueSymbol::Top(self.top_values.len());
                self.top_values.push(TopValue { script, declaration, meaning: Lazy::Waiting });
                let taken = self.symbols.values.declare(script, &variable.name, symbol);
                ("a value named", &variable.name, taken.map(|first| first.1))
            }
            Item::Function(function) => {
                let symbol = Callable::Function(self.declare_function(script, function));
                let taken = self.symbols.callables.declare(script, &function.name, symbol);
                ("a function or action", &function.name, taken.map(|first| first.1))
            }
            Item::ExternEvents(names) => {
                return names.iter().for_each(|name| _ = self.named_event(&name.text, name.span));
            }
            Item::ExternFunction(function) => {
                let symbol = Callable::Extern(self.declare_extern(script, function));
                let taken = self.symbols.callables.declare(script, &function.name, symbol);
                ("a function or action", &function.name, taken.map(|first| first.1))
            }
            Item::Action(action) => {
                let symbol = Callable::Action(self.declare_action(script, action));
                let taken = self.symbols.callables.declare(script, &action.name, symbol);
                ("a function or action", &action.name, taken.map(|first| first.1))
            }
            Item::Machine(machine) => {
                let id = self.declare_machine(machine);
                let taken = self.symbols.machines.declare(script, &machine.name, id);
                ("a machine", &machine.name, taken.map(|first| first.1))
            }
        };
        if let Some(first) = taken {
            self.report_duplicate(what, name, first);
        }
    }

    /// Declaring one twice is harmless, as two files may both speak of the hands.
    fn declare_resource(&mut self, script: &Script, name: &'a Name) {
        let known = self.resources.iter().position(|known| known.text == name.text);
        if known.is_none() && self.resources.len() == limits::RESOURCES {
            let message = format!("there are more than {} resources", limits::RESOURCES);
            self.report_unknown(&name.text, Diagnostic::error("too-large", name.span, message), |_| {
                Vec::new()
            });
            return self.excuse("import");
        }
        self.symbols.resources.declare(script, name, known.unwrap_or(self.resources.len()));
        self.resources.extend(known.is_none().then_some(name));
    }

    fn declare_enum(&mut self, script: &'a Script, declaration: &'a tree::Enum) {
        let id = EnumId(self.program.enums.len() as u32);
        let variants = declaration.variants.iter().map(|variant| variant.text.clone()).collect();
        self.symbols.variants.push(declaration.variants.iter().map(|variant| variant.span).collect());
        self.program.enums.push(Enum { name: declaration.name.text.clone(), variants });
        if let Some(&mut (_, first)) = self.symbols.enums.declare(script, &declaration.name, id) {
            self.report_duplicate("an enum", &declaration.name, first);
        }
        if declaration.variants.is_empty() && !self.scripts.damaged {
            let message = format!("`{}` has no values", declaration.name.text);
            self.report(
                Diagnostic::error("missing-part", declaration.name.span, message).help("list at least one"),
            );
        }
        let mut seen = FxHashMap::default();
        for (index, variant) in declaration.variants.iter().enumerate() {
            if let Some(first) = seen.insert(&variant.text, variant.span) {
                self.report_duplicate("a value named", variant, first);
            } else if let Some((ValueSymbol::Variants(others), _)) =
                self.symbols.values.declare(script, variant, ValueSymbol::Variants(vec![(id, index)]))
            {
                others.push((id, index));
            }
        }
    }

    pub(super) fn resolve_type(&mut self, script: &Script, name: &Name) -> Type {
        if let Some(&id) = self.symbols.enums.get(script, &name.text) {
            self.refer(name.span, self.symbols.enums.span(script, &name.text));
            return Type::Enum(id);
        }
        if let Some(&(_, ty)) = types::NAMED.iter().find(|(word, _)| *word == name.text) {
            return ty;
        }
        let error = Diagnostic::error("unknown-type", name.span, format!("there is no type `{}`", name.text))
            .help("the types are integer, float, boolean, string, vec, agent, place, object, group, event, tag, emotion, status and enums");
        self.report_unknown(&name.text, error, |unit| {
            types::NAMED.iter().map(|(word, _)| word.to_string()).chain(unit.symbols.enums.words()).collect()
        });
        Type::Invalid
    }

    pub(super) fn resolve_parameters(
        &mut self,
        list: impl IntoIterator<Item = &'a tree::Variable>,
    ) -> Vec<Parameter<'a>> {
        let resolve = |variable: &'a tree::Variable| {
            let name = &variable.name;
            let mut ty = self.resolve_type(self.script_of(name.span), &variable.ty);
            if variable.length.is_some() {
                let error = Diagnostic::error("misplaced", name.span, "a parameter cannot be an array");
                self.report(error.help("pass one item, or keep the array in a GLOBAL or CONST"));
                ty = Type::Invalid;
            }
            Parameter { name, ty }
        };
        list.into_iter().map(resolve).collect()
    }

    pub(super) fn resolve_machine(&mut self, name: &Name) -> Option<MachineId> {
        let script = self.script_of(name.span);
        let found = self.symbols.machines.get(script, &name.text).copied();
        self.refer(name.span, self.symbols.machines.span(script, &name.text));
        if found.is_none() {
            let error = Diagnostic::error(
                "unknown-machine",
                name.span,
                format!("there is no machine `{}`", name.text),
            )
            .help(match self.symbols.agent_types.get(script, &name.text) {
                Some(_) => format!("that is an agent type or a pattern: write `OF {}` in a GROUP", name.text),
                None => "declare it with SMACHINE, or IMPORT the file that does".into(),
            });
            self.report_unknown(&name.text, error, |unit| unit.symbols.machines.words().collect());
        }
        found
    }
}
