//! Works out which events a stretch of text may send or await.
//!
//! An event is a value, so this follows it through variables, arguments and results, in no order and on all paths.

use std::collections::{BTreeMap, BTreeSet};

use crowdc_grammar::expression::{Binding, ExprId, ExprKind, MachineCall};
use crowdc_grammar::hpts::tree::{Child, Initial, Item, StmtKind, Variable, Write};
use crowdc_grammar::sobj::tree::{self as sobj, Command, Member};
use crowdc_grammar::{Span, vic};
use rustc_hash::FxHashMap;

use crate::lower::Unit;
use crate::scripts::{Script, Tree};

#[derive(Copy, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Sends,
    Awaits,
}

pub struct Signals<'u> {
    unit: &'u Unit<'u>,
    /// By where they stand.
    acts: BTreeMap<Span, BTreeSet<(Act, usize)>>,
    /// Those of each function, action and template with all that it calls, by the span of its name.
    of_callees: Sets<(Act, usize)>,
}

/// A set for each name, by its span.
type Sets<T> = FxHashMap<Span, BTreeSet<T>>;

impl<'u> Signals<'u> {
    /// The unit's references must be in order.
    pub fn new(unit: &'u Unit<'u>) -> Signals<'u> {
        let mut signals = Signals { unit, acts: BTreeMap::new(), of_callees: Sets::default() };
        let mut survey = Survey { signals: &signals, found: Found::default() };
        survey.scripts();
        let Found { mut events, flows, acts, callees, .. } = survey.found;
        spread(&mut events, &flows);
        for (act, value) in acts {
            signals
                .acts
                .entry(value)
                .or_default()
                .extend(events.get(&value).into_iter().flatten().map(|&it| (act, it)));
        }
        let mut of_callees: Sets<_> =
            callees.iter().map(|(&text, &name)| (name, signals.within(text))).collect();
        let calls = callees
            .iter()
            .flat_map(|(&text, &name)| signals.declarations(text).map(move |called| (called, name)));
        spread(&mut of_callees, &calls.collect::<Vec<_>>());
        Signals { of_callees, ..signals }
    }

    /// What the names in some text mean.
    pub fn declarations(&self, text: Span) -> impl Iterator<Item = Span> + use<'u> {
        let references = &self.unit.references;
        let first = references.partition_point(|it| it.used < Span { end: 0, ..text });
        let inside = references[first..]
            .iter()
            .take_while(move |it| it.used.file == text.file && it.used.start < text.end);
        inside.map(|reference| reference.declared)
    }

    pub fn within(&self, text: Span) -> BTreeSet<(Act, usize)> {
        let own =
            self.acts.range(Span { end: 0, ..text }..Span { start: text.end, ..text }).map(|(_, acts)| acts);
        own.chain(self.declarations(text).filter_map(|it| self.of_callees.get(&it)))
            .flatten()
            .copied()
            .collect()
    }
}

/// Adds each set to those that it flows to, until none grows.
fn spread<T: Copy + Ord>(sets: &mut Sets<T>, flows: &[(Span, Span)]) {
    let mut onward = FxHashMap::<Span, Vec<Span>>::default();
    flows.iter().for_each(|&(from, to)| onward.entry(from).or_default().push(to));
    let mut due: Vec<_> = sets.iter().flat_map(|(&at, set)| set.iter().map(move |&it| (at, it))).collect();
    while let Some((from, item)) = due.pop() {
        let next = onward.get(&from).into_iter().flatten();
        due.extend(next.filter(|&&to| sets.entry(to).or_default().insert(item)).map(|&to| (to, item)));
    }
}

#[derive(Default)]
struct Found {
    /// The events that are named at each place.
    events: Sets<usize>,
    /// From where to where a value may go.
    flows: Vec<(Span, Span)>,
    /// Each with the place of its event.
    acts: Vec<(Act, Span)>,
    /// The text of each function, action and template, and its name.
    callees: BTreeMap<Span, Span>,
    /// The names of the parameters of whatever has any, by its own name.
    parameters: FxHashMap<Span, Vec<Span>>,
}

struct Survey<'s, 'u> {
    signals: &'s Signals<'u>,
    found: Found,
}

impl Survey<'_, '_> {
    fn scripts(&mut self) {
        let unit = self.signals.unit;
        let names = |list: &[Variable]| list.iter().map(|it| it.name.span).collect();
        for (name, parameters, text) in
            (unit.functions.iter().map(|it| (&it.tree.name, &it.tree.parameters, it.tree.body.span)))
                .chain(unit.actions.iter().map(|it| (&it.tree.name, &it.tree.parameters, it.tree.span)))
        {
            self.found.callees.insert(text, name.span);
            self.found.parameters.insert(name.span, names(parameters));
        }
        for machine in &unit.machines {
            self.found
                .parameters
                .insert(machine.tree.name.span, machine.parameters.iter().map(|it| it.name.span).collect());
        }
        for (_, template) in &unit.templates {
            self.found.callees.insert(template.span, template.name.span);
            self.found
                .parameters
                .insert(template.name.span, template.parameters.iter().map(|it| it.name.span).collect());
        }
        for script in &unit.scripts.list {
            self.expressions(script);
            match &script.tree {
                Tree::Hpts(module) => {
                    module.items.iter().for_each(|item| self.hpts_item(script, item));
                    module.statements.0.iter().for_each(|it| self.statement(script, &it.kind, it.span));
                }
                Tree::Vic(module) => module.items.iter().for_each(|item| self.scene_item(script, item)),
                Tree::Sobj(module) => module.items.iter().for_each(|item| self.object(script, item)),
            }
        }
    }

    /// Notes where the word at `at` has its value from.
    fn word(&mut self, at: Span, word: &str) -> Span {
        let known = self.found.flows.len();
        self.found.flows.extend(self.signals.declarations(at).map(|declared| (declared, at)));
        if self.found.flows.len() == known
            && let Some(&event) = self.signals.unit.events.get(&word.to_lowercase())
        {
            self.found.events.entry(at).or_default().insert(event);
        }
        at
    }

    /// The words whose values an expression may have.
    fn words(&mut self, script: &Script, id: ExprId) -> Vec<Span> {
        let expression = &script.tree.expressions()[id];
        match &expression.kind {
            ExprKind::Name(word) => vec![self.word(expression.span, word)],
            ExprKind::Field { field: name, .. } | ExprKind::Call { callee: name, .. } => {
                vec![self.word(name.span, "")]
            }
            &ExprKind::Index { base, .. } => self.words(script, base),
            &ExprKind::Conditional { then, otherwise, .. } => {
                [then, otherwise].map(|it| self.words(script, it)).concat()
            }
            _ => Vec::new(),
        }
    }

    fn give(&mut self, script: &Script, value: ExprId, holder: Span) {
        let words = self.words(script, value);
        self.found.flows.extend(words.into_iter().map(|word| (word, holder)));
    }

    fn assign(&mut self, script: &Script, value: ExprId, target: Span) {
        self.signals.declarations(target).for_each(|holder| self.give(script, value, holder));
    }

    fn pass(&mut self, script: &Script, callee: Span, arguments: &[ExprId]) {
        for declared in self.signals.declarations(callee) {
            let parameters = self.found.parameters.get(&declared).cloned().unwrap_or_default();
            arguments.iter().zip(parameters).for_each(|(&value, holder)| self.give(script, value, holder));
        }
    }

    fn launch(&mut self, script: &Script, call: Option<&MachineCall>, bindings: &[Binding]) {
        call.into_iter().for_each(|call| self.pass(script, call.machine.span, &call.arguments));
        bindings.iter().for_each(|binding| self.assign(script, binding.value, binding.name.span));
    }

    fn children<'c>(&mut self, script: &Script, children: impl IntoIterator<Item = &'c Child>) {
        children.into_iter().for_each(|child| self.launch(script, Some(&child.call), &child.bindings));
    }

    fn variables(&mut self, script: &Script, variables: &[Variable]) {
        for variable in variables {
            let values = match &variable.initial {
                Some(Initial::Value(value)) => std::slice::from_ref(value),
                Some(Initial::List(values, _)) => values,
                None => &[],
            };
            values.iter().for_each(|&value| self.give(script, value, variable.name.span));
        }
    }

    fn act(&mut self, act: Act, event: &crowdc_grammar::Name) {
        let word = self.word(event.span, &event.text);
        self.found.acts.push((act, word));
    }

    fn expressions(&mut self, script: &Script) {
        for expression in &script.tree.expressions().0 {
            match &expression.kind {
                ExprKind::Event(event) => self.act(Act::Awaits, event),
                &ExprKind::Assign { target, value, .. } => {
                    self.words(script, target)
                        .into_iter()
                        .for_each(|target| self.assign(script, value, target));
                }
                ExprKind::Call { callee, arguments } => {
                    let is_built_in = self.signals.declarations(callee.span).next().is_none();
                    let (act, event) = match (callee.text.as_str(), &arguments[..]) {
                        ("send" | "broadcast", &[event]) if is_built_in => (Act::Sends, event),
                        ("happened", &[event]) if is_built_in => (Act::Awaits, event),
                        _ => {
                            self.pass(script, callee.span, arguments);
                            continue;
                        }
                    };
                    let words = self.words(script, event);
                    self.found.acts.extend(words.into_iter().map(|word| (act, word)));
                }
                _ => {}
            }
        }
    }

    fn statement(&mut self, script: &Script, statement: &StmtKind, span: Span) {
        match *statement {
            StmtKind::Send(ref sending) => self.act(Act::Sends, &sending.event),
            StmtKind::Declare(ref variables) => self.variables(script, variables),
            StmtKind::ForEach { ref name, source, .. } => self.give(script, source, name.span),
            StmtKind::Return(Some(value)) => {
                let function = self.found.callees.range(..span).next_back().map(|(_, &name)| name);
                function.into_iter().for_each(|function| self.give(script, value, function));
            }
            _ => {}
        }
    }

    fn hpts_item(&mut self, script: &Script, item: &Item) {
        match item {
            Item::Const(variable) | Item::Global(variable) => {
                self.variables(script, std::slice::from_ref(variable))
            }
            Item::Machine(machine) => {
                self.variables(script, &machine.variables);
                self.children(script, machine.states.iter().flat_map(|state| &state.runs));
                for write in machine.transitions.iter().flat_map(|transition| &transition.writes) {
                    match write {
                        Write::Start(child) => self.children(script, [child]),
                        Write::Send(sending) => self.act(Act::Sends, &sending.event),
                        Write::Control(..) => {}
                    }
                }
            }
            Item::AgentType(tree) => {
                [&tree.attributes, &tree.sensors].into_iter().for_each(|list| self.variables(script, list));
                self.children(script, &tree.runs);
                let responses = tree.situations.iter().flat_map(|situation| &situation.responses);
                responses.for_each(|response| self.launch(script, Some(&response.call), &[]));
            }
            _ => {}
        }
    }

    fn scene_item(&mut self, script: &Script, item: &vic::tree::Item) {
        match item {
            vic::tree::Item::Group(group) => self.launch(script, group.runs.as_ref(), &group.with),
            vic::tree::Item::Scenario(call) => self.launch(script, Some(call), &[]),
            _ => {}
        }
    }

    fn object(&mut self, script: &Script, item: &sobj::Item) {
        let (sobj::Item::Object(object) | sobj::Item::Template(object)) = item else { return };
        let mut lines: Vec<&sobj::Line> = Vec::new();
        for (member, _) in &object.members {
            match member {
                Member::Behavior(behavior) => lines.extend(&behavior.body),
                Member::Use { template, arguments, .. } => self.pass(script, template.span, arguments),
                _ => {}
            }
        }
        while let Some(line) = lines.pop() {
            match &line.command {
                Command::Send { event, .. } => self.act(Act::Sends, event),
                Command::If { then, otherwise, .. } => lines.extend(then.iter().chain(otherwise)),
                Command::While { body, .. } | Command::OnCancel(body) => lines.extend(body),
                _ => {}
            }
        }
    }
}
