//! Agent types and patterns. Each mix of types that an agent can have becomes a root machine: a breed.

mod attributes;
mod breed;
mod lineage;
mod pattern;
mod queue;

use std::rc::Rc;

use crowdc_grammar::expression::MachineCall;
use crowdc_grammar::hpts::tree::{self, Item};
use crowdc_grammar::vic::tree::Group;
use crowdc_grammar::{Diagnostic, Name};
pub(super) use lineage::Lineage;
use rustc_hash::FxHashMap;

use super::{Lazy, Unit};
use crate::agents::Kind;
use crate::limits;
use crate::program::MachineId;

#[derive(Default)]
pub(super) struct Types<'a> {
    declared: Vec<Declared<'a>>,
    pub attributes: Vec<attributes::Attribute>,
    pub declarations: Vec<attributes::Declaration<'a>>,
    /// Each with the declarations that hold for it.
    breeds: Vec<(MachineId, Vec<usize>, Rc<Lineage<'a>>)>,
    /// Those that are yet to be lowered.
    unlowered: Vec<(MachineId, Rc<Lineage<'a>>, Option<&'a Group>)>,
    /// By action.
    jobs: FxHashMap<usize, queue::Job>,
}

/// An agent type, or a pattern, which as a type has only what it extends.
struct Declared<'a> {
    name: &'a Name,
    parents: &'a [tree::Parent],
    ty: Option<&'a tree::AgentType>,
    pattern: Option<&'a tree::Pattern>,
    /// Indices into `Types::declarations`.
    declarations: Vec<usize>,
    lineage: Lazy<Rc<Lineage<'a>>>,
    breed: Option<MachineId>,
    /// A pattern's.
    lines: Rc<Vec<pattern::Line<'a>>>,
}

impl<'a> Types<'a> {
    pub fn name(&self, ty: usize) -> &'a Name {
        self.declared[ty].name
    }
}

impl<'a> Unit<'a> {
    /// `None` has been reported.
    pub(super) fn declare_agent_type(&mut self, item: &'a Item) -> Option<usize> {
        let (name, parents, skipped, ty, pattern) = match item {
            Item::AgentType(it) => (&it.name, &it.parents, &it.skipped_words, Some(it), None),
            Item::Pattern(it) => (&it.name, &it.parents, &it.skipped_words, None, Some(it)),
            _ => return None,
        };
        skipped.iter().for_each(|word| self.excuse(word));
        if self.agents.declared.len() == limits::AGENT_TYPES {
            let message = format!("there are more than {} agent types and patterns", limits::AGENT_TYPES);
            self.report_unknown(&name.text, Diagnostic::error("too-large", name.span, message), |_| {
                Vec::new()
            });
            self.excuse("import");
            return None;
        }
        let (declarations, breed, lines) = Default::default();
        self.agents.declared.push(Declared {
            name,
            parents,
            ty,
            pattern,
            declarations,
            lineage: Lazy::Waiting,
            breed,
            lines,
        });
        Some(self.agents.declared.len() - 1)
    }

    /// `None` has been reported.
    pub(super) fn resolve_agent_type(&mut self, name: &Name) -> Option<usize> {
        let script = self.script_of(name.span);
        self.refer(name.span, self.symbols.agent_types.span(script, &name.text));
        let found = self.symbols.agent_types.get(script, &name.text).copied();
        if found.is_none() {
            let help = match self.symbols.machines.get(script, &name.text) {
                Some(_) => format!("that is a machine: write `RUNS {}`", name.text),
                None => "declare it with AGENT or PATTERN, or IMPORT the file that does".into(),
            };
            let error = Diagnostic::error(
                "unknown-type",
                name.span,
                format!("there is no agent type `{}`", name.text),
            );
            self.report_unknown(&name.text, error.help(help), |unit| {
                unit.symbols.agent_types.words().collect()
            });
        }
        found
    }

    /// What code that is `FOR` that type knows of its agent.
    pub(super) fn owner(&mut self, name: Option<&Name>) -> Option<Rc<Lineage<'a>>> {
        let name = name?;
        let lineage = self.resolve_agent_type(name).and_then(|ty| self.lineage(ty, name.span));
        if lineage.is_none() {
            // Any name that is unknown from here on may be one of its attributes.
            self.excuse("import");
        }
        lineage
    }

    /// Checks all types and patterns, also those that nothing runs.
    pub(super) fn lower_agent_types(&mut self) {
        self.lower_declarations();
        for ty in 0..self.agents.declared.len() {
            let is_real = self.agents.declared[ty].ty.is_some_and(|tree| !tree.is_abstract);
            if let Some(breed) = self.breed_of(ty).filter(|_| is_real) {
                self.program.machines[breed.0 as usize].spawned_with = Some(Vec::new());
            }
            self.lower_pattern_bodies(ty);
        }
        self.lower_breeds();
    }

    /// Reports an abstract type where there must be one that an agent can have.
    fn check_real(&mut self, ty: usize, used: &Name, deed: &str) -> bool {
        let declared = self.agents.name(ty);
        if !self.agents.declared[ty].ty.is_some_and(|tree| tree.is_abstract) {
            return true;
        }
        let heirs = (0..self.agents.declared.len())
            .filter(|&heir| self.agents.declared[heir].ty.is_some_and(|it| !it.is_abstract));
        let chain = heirs.filter_map(|heir| self.chain(heir, ty)).next();
        let help = match chain {
            Some(chain) => format!("use a type that extends it: {chain}"),
            None => format!("take out ABSTRACT, or declare `AGENT Name EXTENDS {}; {{ }}`", declared.text),
        };
        let error = Diagnostic::error(
            "abstract-type",
            used.span,
            format!("`{}` is ABSTRACT, so it cannot {deed}", used.text),
        );
        self.report(error.related(declared.span, "it is declared here").help(help));
        false
    }

    /// `None` has been reported.
    pub(super) fn spawned_breed(&mut self, call: &MachineCall) -> Option<MachineId> {
        let (name, ty) = (&call.machine, self.resolve_agent_type(&call.machine)?);
        let (code, problem, help) = if self.agents.declared[ty].pattern.is_some() {
            (
                "type-mismatch",
                "is a pattern, and `spawn` makes one agent",
                format!("write `GROUP … OF {}`, with a RATE if they come later", name.text),
            )
        } else if !call.arguments.is_empty() {
            ("argument-count", "is an agent type, which takes no arguments", "give it attributes".into())
        } else {
            let breed = self.breed_of(ty).filter(|_| self.check_real(ty, name, "be spawned"))?;
            self.program.machines[breed.0 as usize].is_root = true;
            return Some(breed);
        };
        self.report(Diagnostic::error(code, call.span, format!("`{}` {problem}", name.text)).help(help));
        None
    }

    /// What a group's `OF` and `WITH` make of its members. `size` is that of the group, or of each of its parties.
    pub(super) fn kind_of_group(&mut self, tree: &'a Group, size: Option<u64>) -> Option<Kind> {
        let Some(name) = &tree.of else {
            if let Some(first) = tree.with.first().filter(|_| !tree.broken) {
                let error = Diagnostic::error(
                    "missing-part",
                    first.name.span,
                    "only agents of a type have attributes to set",
                );
                self.report(error.help("add `OF Type`; a machine takes arguments: `RUNS Machine(…)`"));
            }
            return None;
        };
        let ty = self.resolve_agent_type(name).filter(|&ty| self.check_real(ty, name, "make up a group"))?;
        let (first_breed, lineage) = (self.agents.breeds.len(), self.lineage(ty, name.span)?);
        let key = format!("{} OF {}", tree.name.text, name.text);
        let kind = match self.agents.declared[ty].pattern {
            Some(_) => {
                let head = self.add_breed(key, lineage, Some(tree));
                Kind::Pattern(head, self.instantiate(ty, tree, size)?)
            }
            None if tree.with.is_empty() && tree.runs.is_none() => Kind::Breed(self.breed_of(ty)?),
            None => Kind::Breed(self.add_breed(key, lineage, Some(tree))),
        };
        self.lower_breeds();
        let (Kind::Breed(root) | Kind::Pattern(root, _)) = kind;
        self.program.machines[root.0 as usize].is_root = true;
        self.check_bindings(tree, first_breed);
        Some(kind)
    }

    /// Each `WITH` of a group must be for an attribute of one of its breeds, which are those from `first` on.
    fn check_bindings(&mut self, tree: &Group, first: usize) {
        let breeds = self.agents.breeds[first..].iter();
        let known: Vec<_> =
            breeds.flat_map(|(.., lineage)| lineage.knowledge.keys()).map(|it| it.to_string()).collect();
        for (index, binding) in tree.with.iter().enumerate() {
            let name = &binding.name;
            if let Some(first) = tree.with[..index].iter().find(|other| other.name.text == name.text) {
                self.report_duplicate("a value for", name, first.name.span);
            } else if !known.contains(&name.text) {
                let message = format!("nobody in `{}` has an attribute `{}`", tree.name.text, name.text);
                let error = Diagnostic::error("unknown-name", name.span, message)
                    .help("declare it among the type's ATTRIBUTES");
                self.report_unknown(&name.text, error, |_| known.clone());
            }
        }
    }
}
