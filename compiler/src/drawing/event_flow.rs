//! Works out which events a stretch of text may send or await.
//!
//! An event is a value, so this follows it through variables, arguments and results, in no order and on all paths.

use std::collections::{BTreeMap, BTreeSet};

use crowdc_grammar::expression::{Binding, ExprId, ExprKind, MachineCall};
use crowdc_grammar::hpts::tree::{Child, Item, StmtKind, Variable, Write};
use crowdc_grammar::sobj::tree::{self as sobj, Command, Member};
use crowdc_grammar::{Span, vic};
use rustc_hash::FxHashMap;

use crate::analysis::Analysis;
use crate::input::scripts::{Script, Tree};

#[derive(Copy, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Sends,
    Awaits,
}

pub struct EventFlow<'u> {
    analysis: &'u Analysis<'u>,
    /// The number of each event, by its name in lower case.
    pub events: FxHashMap<String, usize>,
    /// What is sent or awaited, by where that stands.
    acts: BTreeMap<Span, BTreeSet<(Act, usize)>>,
    /// What each function, action and template sends or awaits, with all that it calls, by the span of its name.
    of_callees: Sets<(Act, usize)>,
}

/// A set for each name, by its span.
type Sets<T> = FxHashMap<Span, BTreeSet<T>>;

impl<'u> EventFlow<'u> {
    pub fn new(analysis: &'u Analysis<'u>) -> EventFlow<'u> {
        let events = analysis.program.events.iter().map(|name| name.to_lowercase()).zip(1..).collect();
        let mut flow = EventFlow { analysis, events, acts: BTreeMap::new(), of_callees: Sets::default() };
        let mut collector = FlowCollector { flow: &flow, found: Found::default() };
        collector.scripts();
        let Found { mut events, flows, acts, callees, .. } = collector.found;
        spread(&mut events, &flows);
        for (act, value) in acts {
            flow.acts
                .entry(value)
                .or_default()
                .extend(events.get(&value).into_iter().flatten().map(|&it| (act, it)));
        }
        let mut of_callees: Sets<_> =
            callees.iter().map(|(&text, &name)| (name, flow.within(text))).collect();
        let calls = callees
            .iter()
            .flat_map(|(&text, &name)| flow.declarations(text).map(move |called| (called, name)));
        spread(&mut of_callees, &calls.collect::<Vec<_>>());
        EventFlow { of_callees, ..flow }
    }

    /// What the names in some text mean.
    pub fn declarations(&self, text: Span) -> impl Iterator<Item = Span> + use<'u> {
        let references = &self.analysis.references;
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
    for &(from, to) in flows.iter() {
        onward.entry(from).or_default().push(to);
    }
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
    /// Each pair of places between which a value may flow.
    flows: Vec<(Span, Span)>,
    /// Each sending or awaiting, with the place of its event.
    acts: Vec<(Act, Span)>,
    /// The text of each function, action and template, and its name.
    callees: BTreeMap<Span, Span>,
    /// The parameters of each function, action, machine and template, by the span of its name.
    parameters: FxHashMap<Span, Vec<Span>>,
}

struct FlowCollector<'s, 'u> {
    flow: &'s EventFlow<'u>,
    found: Found,
}

impl FlowCollector<'_, '_> {
    fn scripts(&mut self) {
        let analysis = self.flow.analysis;
        for (_, item) in analysis.scripts.hpts_items() {
            let (name, parameters, text) = match item {
                Item::Function(it) => (&it.name, &it.parameters, it.body.span),
                Item::Action(it) => (&it.name, &it.parameters, it.span),
                _ => continue,
            };
            self.found.callees.insert(text, name.span);
            self.found.parameters.insert(name.span, parameters.iter().map(|it| it.name.span).collect());
        }
        for text in &analysis.machines {
            self.found
                .parameters
                .insert(text.name.span, text.parameters.iter().map(|it| it.name.span).collect());
        }
        for (_, item) in analysis.scripts.sobj_items() {
            let sobj::Item::Template(template) = item else { continue };
            self.found.callees.insert(template.span, template.name.span);
            self.found
                .parameters
                .insert(template.name.span, template.parameters.iter().map(|it| it.name.span).collect());
        }
        for script in &analysis.scripts.list {
            self.expressions(script);
            match &script.tree {
                Tree::Hpts(module) => {
                    for item in &module.items {
                        self.hpts_item(script, item);
                    }
                    for it in &module.statements.0 {
                        self.statement(script, &it.kind, it.span);
                    }
                }
                Tree::Vic(module) => {
                    for item in &module.items {
                        self.scene_item(script, item);
                    }
                }
                Tree::Sobj(module) => {
                    for item in &module.items {
                        self.object(script, item);
                    }
                }
            }
        }
    }

    /// Notes where the word at `at` has its value from.
    fn word(&mut self, at: Span, word: &str) -> Span {
        let known = self.found.flows.len();
        self.found.flows.extend(self.flow.declarations(at).map(|declared| (declared, at)));
        if self.found.flows.len() == known
            && let Some(&event) = self.flow.events.get(&word.to_lowercase())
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
            ExprKind::Items(items) => items.iter().flat_map(|&item| self.words(script, item)).collect(),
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
        for holder in self.flow.declarations(target) {
            self.give(script, value, holder);
        }
    }

    fn pass(&mut self, script: &Script, callee: Span, arguments: &[ExprId]) {
        for declared in self.flow.declarations(callee) {
            let parameters = self.found.parameters.get(&declared).cloned().unwrap_or_default();
            for (&value, holder) in arguments.iter().zip(parameters) {
                self.give(script, value, holder);
            }
        }
    }

    fn launch(&mut self, script: &Script, call: Option<&MachineCall>, bindings: &[Binding]) {
        if let Some(call) = call {
            self.pass(script, call.machine.span, &call.arguments);
        }
        for binding in bindings.iter() {
            self.assign(script, binding.value, binding.name.span);
        }
    }

    fn children<'c>(&mut self, script: &Script, children: impl IntoIterator<Item = &'c Child>) {
        for child in children {
            self.launch(script, Some(&child.call), &child.bindings);
        }
    }

    fn variables(&mut self, script: &Script, variables: &[Variable]) {
        for variable in variables {
            if let Some(value) = variable.initial {
                self.give(script, value, variable.name.span);
            }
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
                    for target in self.words(script, target) {
                        self.assign(script, value, target);
                    }
                }
                ExprKind::Call { callee, arguments } => {
                    let is_built_in = self.flow.declarations(callee.span).next().is_none();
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
            StmtKind::ForEach { ref item, source, .. } => self.give(script, source, item.name.span),
            StmtKind::Return(Some(value)) => {
                let function = self.found.callees.range(..span).next_back().map(|(_, &name)| name);
                if let Some(function) = function {
                    self.give(script, value, function);
                }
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
                for list in [&tree.attributes, &tree.sensors] {
                    self.variables(script, list);
                }
                self.children(script, &tree.runs);
                let responses = tree.situations.iter().flat_map(|situation| &situation.responses);
                for response in responses {
                    self.launch(script, Some(&response.call), &[]);
                }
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
