//! Merges each machine with the one that it `EXTENDS`.

use std::rc::Rc;

use crowdc_grammar::hpts::tree;
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use crate::input::scripts::Scripts;
use crate::lower::context::demand::{DemandStack, Lazy};
use crate::lower::context::machines::DeclaredMachine;
use crate::lower::context::reporter::Reporter;
use crate::lower::context::symbols::{NamedType, Parameter, Symbols};
use crate::merged_machine::MergedMachine;
use crate::{Program, Type, limits};

/// Merges all machines, and fills in the names of their states and transitions in the program.
pub fn merge_machines<'a>(
    trees: &[&'a tree::Machine],
    symbols: &Symbols<'a>,
    scripts: &Scripts,
    program: &mut Program,
    reporter: &mut Reporter,
) -> Vec<DeclaredMachine<'a>> {
    let mut merger = Merger {
        trees,
        symbols,
        scripts,
        reporter,
        merged: vec![Lazy::Waiting; trees.len()],
        is_extended: vec![false; trees.len()],
        demands: DemandStack::default(),
    };
    let mut machines = Vec::new();
    for (index, &tree) in trees.iter().enumerate() {
        let text = merger.merged(index, tree.name.span).expect("only a base can be part of a cycle");
        let parameters = Parameter::untyped(text.parameters.iter().copied());
        let machine = &mut program.machines[index];
        let name = &tree.name.text;
        if scripts.script_of(tree.name.span).in_library && symbols.machines.is_shared(name) {
            machine.key = format!("std/{name}");
        }
        machine.states = text.states.iter().map(|state| state.name.text.clone()).collect();
        machine.transitions = text.transitions.iter().map(|(name, _)| name.clone()).collect();
        machines.push(DeclaredMachine { tree, text, parameters, is_started: false });
    }
    for (machine, is_extended) in machines.iter_mut().zip(merger.is_extended) {
        machine.is_started = is_extended;
    }
    machines
}

struct Merger<'m, 'a> {
    trees: &'m [&'a tree::Machine],
    symbols: &'m Symbols<'a>,
    scripts: &'m Scripts,
    reporter: &'m mut Reporter,
    merged: Vec<Lazy<Rc<MergedMachine<'a>>>>,
    is_extended: Vec<bool>,
    demands: DemandStack<'a>,
}

impl<'a> Merger<'_, 'a> {
    /// The text of the machine that is named at `used`. Gives `None` after reporting a cycle.
    fn merged(&mut self, index: usize, used: Span) -> Option<Rc<MergedMachine<'a>>> {
        let tree = self.trees[index];
        match &self.merged[index] {
            Lazy::Done(text) => return Some(text.clone()),
            Lazy::Underway => {
                let message =
                    format!("a machine cannot extend itself: {}", self.demands.cycle_through(&tree.name));
                self.reporter.report(Diagnostic::error("cycle", used, message).help("take one EXTENDS out"));
                return None;
            }
            Lazy::Waiting => self.merged[index] = Lazy::Underway,
        }
        let mut text = match tree.base.as_ref().map(|name| self.base(&tree.name, name)) {
            Some(Some(base)) => {
                self.check_overrides(&base, tree);
                (*base).clone()
            }
            Some(None) => {
                // Any name that is unknown from here on may be one of the base's.
                self.reporter.suppress_all();
                MergedMachine { broken: true, ..MergedMachine::named(&tree.name) }
            }
            None => MergedMachine::named(&tree.name),
        };
        text.add(tree, self.transition_names(tree));
        let text = Rc::new(text);
        self.merged[index] = Lazy::Done(text.clone());
        Some(text)
    }

    /// The text of the machine that `heir` extends. Gives `None` after an error.
    fn base(&mut self, heir: &'a Name, name: &Name) -> Option<Rc<MergedMachine<'a>>> {
        let index = self.symbols.resolve_machine(name, self.scripts, self.reporter)?.0 as usize;
        self.is_extended[index] = true;
        if !self.demands.enter(heir, self.reporter) {
            return None;
        }
        let base = self.merged(index, name.span);
        self.demands.leave();
        let base = base?;
        if base.sources.len() > limits::NESTING as usize {
            self.reporter.report_nesting(heir);
            return None;
        }
        Some(base)
    }

    /// Checks that a machine keeps the types of the variables that it overrides, since the inherited text needs them.
    fn check_overrides(&mut self, base: &MergedMachine<'a>, tree: &tree::Machine) {
        let inherited = base.parameters.iter().chain(&base.inputs).chain(&base.variables);
        let inherited: FxHashMap<_, _> = inherited.map(|variable| (&variable.name.text, *variable)).collect();
        for own in tree.parameters.iter().chain(&tree.inputs).chain(&tree.variables) {
            let Some(&old) = inherited.get(&own.name.text) else { continue };
            let [was, is] = [old, own].map(|it| {
                (
                    self.symbols.resolve_type_name(self.scripts.script_of(it.ty.span), &it.ty, self.reporter),
                    it.dimensions.len(),
                )
            });
            if was != is && ![was.0, is.0].contains(&NamedType::Simple(Type::Invalid)) {
                let message = format!("`{}` has another type in `{}`", own.name.text, base.name.text);
                let error = Diagnostic::error("type-mismatch", own.name.span, message);
                self.reporter.report(
                    error.related(old.name.span, "it is declared here").help("keep its type, or rename it"),
                );
            }
        }
    }

    fn transition_names(&mut self, machine: &tree::Machine) -> Vec<String> {
        let mut named = FxHashMap::default();
        for name in machine.transitions.iter().flat_map(|transition| &transition.name) {
            if let Some(first) = named.insert(&name.text, name.span) {
                self.reporter.report_duplicate("a transition", name, first);
            }
        }
        crate::typed::transition_names(&machine.transitions)
    }
}
