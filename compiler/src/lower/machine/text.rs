//! A machine's text, with all that it has by `EXTENDS`.

use std::rc::Rc;

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::hpts::tree::{self, Body, State, Transition, Variable, Write};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use crate::lower::{Lazy, Unit};
use crate::program::MachineId;

/// Its parts may stand in several files.
#[derive(Clone)]
pub struct Text<'a> {
    pub name: &'a Name,
    pub owner: Option<&'a Name>,
    pub parameters: Vec<&'a Variable>,
    pub inputs: Vec<&'a Variable>,
    pub variables: Vec<&'a Variable>,
    pub outputs: Vec<&'a Name>,
    /// Each with the name of the machine that has it.
    pub frequency: Option<(ExprId, Span)>,
    pub priority: Option<(ExprId, Span)>,
    pub initial: Option<&'a Name>,
    pub finals: Vec<&'a Name>,
    pub timegate: bool,
    pub on_start: Vec<&'a Body>,
    pub on_suspend: Vec<&'a Body>,
    pub on_resume: Vec<&'a Body>,
    pub on_terminate: Vec<&'a Body>,
    pub on_finish: Vec<&'a Body>,
    pub integrate: Vec<&'a Body>,
    pub states: Vec<&'a State>,
    /// In the order in which they are tested, each with its name.
    pub transitions: Vec<(String, &'a Transition)>,
    /// Where it starts children, in the order in which those step.
    pub starts: Vec<&'a tree::Child>,
    pub broken: bool,
    /// The machines that it is made of, inherited ones first.
    pub sources: Vec<&'a tree::Machine>,
}

/// Puts each of `own` in the place of the inherited one of its name, and gives the others. Of two with one name
/// the second is among those, to be reported.
fn replace<T>(inherited: &mut [T], own: impl IntoIterator<Item = T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    let mut places: FxHashMap<_, _> =
        inherited.iter().enumerate().map(|(index, it)| (name(it).to_string(), index)).collect();
    let mut new = Vec::new();
    for item in own {
        match places.remove(name(&item)) {
            Some(index) => inherited[index] = item,
            None => new.push(item),
        }
    }
    new
}

fn started_by(transition: &Transition) -> impl Iterator<Item = &tree::Child> {
    transition
        .writes
        .iter()
        .filter_map(|write| if let Write::Start(child) = write { Some(child) } else { None })
}

impl<'a> Text<'a> {
    /// That of a breed.
    pub fn with_starts(name: &'a Name, starts: Vec<&'a tree::Child>) -> Text<'a> {
        Text { starts, ..Text::named(name) }
    }

    fn named(name: &'a Name) -> Text<'a> {
        let (parameters, inputs, variables, outputs, finals, states, transitions, starts, sources) =
            Default::default();
        let [on_start, on_suspend, on_resume, on_terminate, on_finish, integrate] = Default::default();
        Text {
            name,
            owner: None,
            parameters,
            inputs,
            variables,
            outputs,
            frequency: None,
            priority: None,
            initial: None,
            finals,
            timegate: false,
            on_start,
            on_suspend,
            on_resume,
            on_terminate,
            on_finish,
            integrate,
            states,
            transitions,
            starts,
            broken: false,
            sources,
        }
    }

    fn add(&mut self, tree: &'a tree::Machine, transition_names: Vec<String>) {
        (self.name, self.owner) = (&tree.name, tree.owner.as_ref().or(self.owner));
        for (inherited, own) in [
            (&mut self.parameters, &tree.parameters),
            (&mut self.inputs, &tree.inputs),
            (&mut self.variables, &tree.variables),
        ] {
            let new = replace(inherited, own, |variable| &variable.name.text);
            inherited.extend(new);
        }
        for (inherited, own) in [
            (&mut self.on_start, &tree.on_start),
            (&mut self.on_suspend, &tree.on_suspend),
            (&mut self.on_resume, &tree.on_resume),
            (&mut self.on_terminate, &tree.on_terminate),
            (&mut self.on_finish, &tree.on_finish),
            (&mut self.integrate, &tree.integrate),
        ] {
            inherited.extend(own);
        }
        self.outputs.extend(&tree.outputs);
        self.finals.extend(&tree.finals);
        self.frequency = tree.frequency.zip(Some(tree.name.span)).or(self.frequency);
        self.priority = tree.priority.zip(Some(tree.name.span)).or(self.priority);
        self.initial = tree.initial.as_ref().or(self.initial);
        self.timegate |= tree.timegate;
        self.broken |= tree.broken;
        let new = replace(&mut self.states, &tree.states, |state| &state.name.text);
        self.states.extend(new);
        let new = replace(
            &mut self.transitions,
            transition_names.into_iter().zip(&tree.transitions),
            |(name, _)| name,
        );
        self.transitions.splice(..0, new);
        self.sources.push(tree);
        let started = self.transitions.iter().flat_map(|(_, transition)| started_by(transition));
        self.starts = self.states.iter().flat_map(|state| &state.runs).chain(started).collect();
        // A machine's text runs from its name up to the next machine's.
        let generation = |span: Span| {
            let above = self
                .sources
                .iter()
                .enumerate()
                .filter(|(_, it)| it.name.span.file == span.file && it.name.span < span);
            above.max_by_key(|(_, it)| it.name.span).map(|(index, _)| index)
        };
        self.starts.sort_by_cached_key(|child| (generation(child.call.span), child.call.span));
    }
}

impl<'a> Unit<'a> {
    /// The text of the machine that is named at `used`. `None` has been reported.
    pub(super) fn machine_text(&mut self, id: MachineId, used: Span) -> Option<Rc<Text<'a>>> {
        let declared = &mut self.machines[id.0 as usize];
        let tree = declared.tree;
        match &declared.text {
            Lazy::Done(text) => return Some(text.clone()),
            Lazy::Underway => {
                let message = format!("a machine cannot extend itself: {}", self.cycle_through(&tree.name));
                self.report(Diagnostic::error("cycle", used, message).help("take one EXTENDS out"));
                return None;
            }
            Lazy::Waiting => declared.text = Lazy::Underway,
        }
        let base = tree.base.as_ref().map(|name| {
            let base = self.resolve_machine(name)?;
            self.machines[base.0 as usize].is_started = true;
            let base = self.on_demand(&tree.name, |unit| unit.machine_text(base, name.span)).flatten()?;
            if base.sources.len() > crate::limits::NESTING as usize {
                self.report_nesting(&tree.name);
                return None;
            }
            Some(base)
        });
        let mut text = match base {
            Some(Some(base)) => {
                self.check_overrides(&base, tree);
                (*base).clone()
            }
            Some(None) => {
                // Any name that is unknown from here on may be one of the base's.
                self.excuse("import");
                Text { broken: true, ..Text::named(&tree.name) }
            }
            None => Text::named(&tree.name),
        };
        text.add(tree, self.transition_names(tree));
        let text = Rc::new(text);
        self.machines[id.0 as usize].text = Lazy::Done(text.clone());
        Some(text)
    }

    /// The inherited text was written for variables of its own types.
    fn check_overrides(&mut self, base: &Text<'a>, tree: &tree::Machine) {
        let inherited = base.parameters.iter().chain(&base.inputs).chain(&base.variables);
        let inherited: FxHashMap<_, _> = inherited.map(|variable| (&variable.name.text, *variable)).collect();
        for own in tree.parameters.iter().chain(&tree.inputs).chain(&tree.variables) {
            let Some(&old) = inherited.get(&own.name.text) else { continue };
            let [was, is] = [old, own]
                .map(|it| (self.resolve_type(self.script_of(it.ty.span), &it.ty), it.length.is_some()));
            if was != is && ![was.0, is.0].contains(&crate::Type::Invalid) {
                let message = format!("`{}` has another type in `{}`", own.name.text, base.name.text);
                let error = Diagnostic::error("type-mismatch", own.name.span, message);
                self.report(
                    error.related(old.name.span, "it is declared here").help("keep its type, or rename it"),
                );
            }
        }
    }

    fn transition_names(&mut self, machine: &tree::Machine) -> Vec<String> {
        let mut named = FxHashMap::default();
        for name in machine.transitions.iter().flat_map(|transition| &transition.name) {
            if let Some(first) = named.insert(&name.text, name.span) {
                self.report_duplicate("a transition", name, first);
            }
        }
        crate::typed::transition_names(&machine.transitions)
    }
}
