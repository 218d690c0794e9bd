//! Goes through the machines that have no errors, and finds the states that cannot be reached.

use std::collections::BTreeMap;

use crowdc_grammar::hpts::tree::{State, Transition};
use rustc_hash::FxHashSet;

use super::guards::{self, Guard};
use super::{Subject, Warnings, dead_transitions, timegates};
use crate::lower::Text;
use crate::program::Machine;
use crate::{Diagnostic, Span};

/// A machine with all that it inherits, as a graph.
pub struct Chart<'c, 'a> {
    pub text: &'c Text<'a>,
    pub edges: Vec<Edge<'a>>,
    /// By state, the indices of the edges that leave it, in the order in which they are tested. A `FINAL` has none.
    pub leaving: Vec<Vec<usize>>,
}

pub struct Edge<'a> {
    pub tree: &'a Transition,
    pub guard: Guard,
    pub extremity: usize,
}

/// Inherited text is judged once for each machine that has it. A finding stands only if none of them clears it.
#[derive(Default)]
pub struct Verdicts(BTreeMap<(Span, &'static str), Option<Diagnostic>>);

impl Verdicts {
    pub fn clear(&mut self, code: &'static str, span: Span) {
        self.0.insert((span, code), None);
    }

    pub fn accuse(&mut self, warning: Diagnostic) {
        self.0.entry((warning.span, warning.code)).or_insert(Some(warning));
    }
}

/// `errors` are in order.
pub(super) fn lint(subject: &Subject, errors: &[Span], warnings: &mut Warnings) {
    let has_error = |text: Span| {
        let first =
            errors.get(errors.partition_point(|error| (error.file, error.start) < (text.file, text.start)));
        first.is_some_and(|error| error.file == text.file && error.start < text.end)
    };
    let machines = subject.machines.iter().zip(&subject.program.machines);
    let machines: Vec<_> = machines.filter_map(|(text, machine)| Some((text.as_deref()?, machine))).collect();
    // What extends a machine may clear its text, so an error in one spares its bases too.
    let mut spared = FxHashSet::default();
    for (text, machine) in &machines {
        let transitions = text.sources.iter().flat_map(|tree| &tree.transitions).map(|it| it.span);
        let is_lowered = machine.live.guards.len() == text.transitions.len() && !text.states.is_empty();
        if !is_lowered || text.sources.iter().map(|tree| tree.span).chain(transitions).any(has_error) {
            spared.extend(text.sources.iter().map(|tree| tree.span));
        }
    }
    let (reader, mut verdicts) = (guards::Reader::new(subject), Verdicts::default());
    let body_tests = dead_transitions::state_tests(subject);
    for (text, machine) in machines {
        if text.sources.iter().all(|tree| !spared.contains(&tree.span)) {
            let chart = Chart::new(text, machine, &reader);
            chart.judge_states(&mut verdicts);
            dead_transitions::judge(&chart, &body_tests, &mut verdicts);
            dead_transitions::judge_bounds(subject, &chart, &mut verdicts);
            timegates::judge(subject, &chart, &mut verdicts);
        }
    }
    if subject.is_whole() && errors.is_empty() {
        judge_reports(subject, &mut verdicts);
    }
    verdicts.0.into_values().flatten().for_each(|warning| warnings.add(warning));
}

fn judge_reports(subject: &Subject, verdicts: &mut Verdicts) {
    let scenarios: FxHashSet<_> = subject.program.scene.scenarios.iter().map(|it| it.machine.0).collect();
    for (index, text) in (0..).zip(&subject.machines) {
        for body in text.iter().flat_map(|text| &text.on_finish) {
            let warning = Diagnostic::warning(
                "no-effect",
                body.span,
                "this `ON FINISH` never runs, as its machine is no scenario",
            );
            match scenarios.contains(&index) {
                true => verdicts.clear("no-effect", body.span),
                false => verdicts.accuse(warning.help("move it to a machine that a SCENARIO line names")),
            }
        }
    }
}

impl<'c, 'a> Chart<'c, 'a> {
    fn new(text: &'c Text<'a>, machine: &Machine, reader: &guards::Reader) -> Self {
        let finals: FxHashSet<_> = text.finals.iter().map(|name| &name.text).collect();
        let (mut edges, mut leaving) = (Vec::new(), vec![Vec::new(); text.states.len()]);
        for (&(_, tree), lowered) in text.transitions.iter().zip(&machine.live.guards) {
            let origins =
                lowered.origins.iter().filter(|&&state| !finals.contains(&text.states[state].name.text));
            origins.for_each(|&state| leaving[state].push(edges.len()));
            edges.push(Edge { tree, guard: reader.guard(tree), extremity: lowered.extremity });
        }
        leaving.iter_mut().for_each(|list| list.sort_by_key(|&edge| !edges[edge].tree.urgent));
        Chart { text, edges, leaving }
    }

    pub fn states(&self) -> impl Iterator<Item = (&'a State, &[usize])> {
        self.text.states.iter().copied().zip(self.leaving.iter().map(Vec::as_slice))
    }

    /// Guards do not count, so that one mistake in a guard is not reported again for each state behind it.
    fn judge_states(&self, verdicts: &mut Verdicts) {
        let (states, initial) = (&self.text.states, self.text.initial.map(|name| &name.text));
        let mut open = Vec::from_iter(states.iter().position(|state| Some(&state.name.text) == initial));
        let mut reached = FxHashSet::default();
        while let Some(state) = open.pop() {
            if reached.insert(&states[state].name.text) {
                open.extend(self.leaving[state].iter().map(|&edge| self.edges[edge].extremity));
            }
        }
        // A state that is replaced by one that is reached has served as its placeholder.
        for state in self.text.sources.iter().flat_map(|tree| &tree.states) {
            if reached.contains(&state.name.text) {
                verdicts.clear("unreachable-state", state.name.span);
            }
        }
        for name in states.iter().map(|state| &state.name).filter(|name| !reached.contains(&name.text)) {
            let message = format!("`{}` can never reach the state `{}`", self.text.name.text, name.text);
            let warning = Diagnostic::warning("unreachable-state", name.span, message);
            verdicts
                .accuse(warning.help("add a transition to it from a state that is reached, or take it out"));
        }
    }
}
