//! Finds the stretches of text in which a test has narrowed down what an agent can be.

use crowdc_grammar::expression::{ExprId, ExprKind, Expressions, Operator};
use crowdc_grammar::hpts::tree::{self as hpts, Body, Item, Module, StmtId, StmtKind};
use crowdc_grammar::sobj::tree::{Command, Line, Test};
use rustc_hash::FxHashMap;

use super::population::{Kinds, Population};
use super::subjects::{Subject, Subjects, behaviors, blocks_of, contains, extent, machines};
use crate::Span;
use crate::analysis::Analysis;
use crate::input::scripts::Tree;

/// What follows from a condition: each subject is of one of those kinds.
type Facts = Vec<(Subject, Kinds)>;

#[derive(Default)]
struct Known {
    /// Each holds in its stretch, up to an assignment.
    narrowings: Vec<(Span, Kinds)>,
    /// In the order of the text.
    assignments: Vec<Span>,
    /// Tests that protect code elsewhere, as a transition's guard protects a state. Outside such a test, the subject
    /// is trusted.
    distant_tests: Vec<Span>,
}

pub struct Guards<'g> {
    analysis: &'g Analysis<'g>,
    population: &'g Population<'g>,
    subjects: &'g Subjects<'g>,
    known: FxHashMap<Subject, Known>,
}

impl<'g> Guards<'g> {
    pub fn new(analysis: &'g Analysis, population: &'g Population, subjects: &'g Subjects) -> Guards<'g> {
        let mut guards = Guards { analysis, population, subjects, known: FxHashMap::default() };
        for script in &analysis.scripts.list {
            guards.read_expressions(script.tree.expressions());
        }
        for behavior in behaviors(analysis) {
            guards.read_lines(analysis.expressions_at(behavior.name.span), &behavior.body);
        }
        for known in guards.known.values_mut() {
            known.assignments.sort_unstable();
        }
        for script in &analysis.scripts.list {
            if let Tree::Hpts(module) = &script.tree {
                guards.read_statements(module);
            }
        }
        for machine in machines(analysis) {
            guards.read_machine(machine);
        }
        for (_, item) in analysis.scripts.hpts_items() {
            guards.read_item(item);
        }
        guards
    }

    /// The kinds that the tests around some text let a subject be.
    pub fn allowed(&self, subject: &Subject, text: Span) -> Kinds {
        let Some(known) = self.known.get(subject) else { return Kinds::MAX };
        if known.distant_tests.iter().any(|&test| !contains(test, text)) {
            return 0;
        }
        let in_force = known.narrowings.iter().filter(|&&(stretch, _)| {
            contains(stretch, text) && !known.is_assigned_in(Span { end: text.start, ..stretch })
        });
        in_force.fold(Kinds::MAX, |allowed, (_, kinds)| allowed & kinds)
    }

    /// What follows if the condition has that value.
    fn facts(&self, expressions: &Expressions, condition: ExprId, holds: bool) -> Facts {
        let subject = |id| self.subjects.subject(expressions, id);
        match &expressions[condition].kind {
            ExprKind::Is { agent, ty } => {
                let kinds = self.analysis.declaration_of(ty.span).map_or(0, |it| self.population.of_type(it));
                vec![(subject(*agent), if holds { kinds } else { !kinds })]
            }
            ExprKind::Not(operand) => self.facts(expressions, *operand, !holds),
            &ExprKind::Binary { operator: operator @ (Operator::And | Operator::Or), left, right } => {
                let [left, right] = [left, right].map(|id| self.facts(expressions, id, holds));
                if holds == (operator == Operator::And) {
                    [left, right].concat()
                } else {
                    either(left, &right)
                }
            }
            // A test of the group or the id may well stand for one of the type.
            &ExprKind::Binary { operator: Operator::Equal | Operator::NotEqual, left, right } => {
                let member = |id: ExprId| match &expressions[id].kind {
                    ExprKind::Field { base, field } if ["group", "id"].contains(&field.text.as_str()) => {
                        Some((subject(*base), 0))
                    }
                    _ => None,
                };
                [left, right].into_iter().filter_map(member).collect()
            }
            // So may a function of the scripts.
            ExprKind::Call { callee, arguments } if self.analysis.declaration_of(callee.span).is_some() => {
                arguments.iter().map(|&argument| (subject(argument), 0)).collect()
            }
            _ => Facts::new(),
        }
    }

    fn narrow(&mut self, facts: Facts, stretch: Span) {
        for (subject, kinds) in facts {
            self.known.entry(subject).or_default().narrowings.push((stretch, kinds));
        }
    }

    /// Notes that the condition has that value all through a stretch.
    fn assume(&mut self, expressions: &Expressions, condition: ExprId, holds: bool, stretch: Span) {
        self.narrow(self.facts(expressions, condition, holds), stretch);
    }

    fn tested(&self, expressions: &Expressions, condition: ExprId) -> Vec<Subject> {
        let facts = [true, false].map(|holds| self.facts(expressions, condition, holds));
        facts.into_iter().flatten().map(|(subject, _)| subject).collect()
    }

    /// `within` is any text of the condition's file.
    fn trust_outside(&mut self, condition: ExprId, within: Span) {
        let expressions = self.analysis.expressions_at(within);
        for subject in self.tested(expressions, condition) {
            self.known.entry(subject).or_default().distant_tests.push(expressions[condition].span);
        }
    }

    fn note_assignment(&mut self, expressions: &Expressions, target: ExprId, span: Span) {
        self.known.entry(self.subjects.subject(expressions, target)).or_default().assignments.push(span);
    }

    fn read_expressions(&mut self, expressions: &Expressions) {
        for expression in &expressions.0 {
            match expression.kind {
                ExprKind::Binary { operator: operator @ (Operator::And | Operator::Or), left, right } => {
                    self.assume(expressions, left, operator == Operator::And, expressions[right].span);
                }
                ExprKind::Conditional { condition, then, otherwise } => {
                    self.assume(expressions, condition, true, expressions[then].span);
                    self.assume(expressions, condition, false, expressions[otherwise].span);
                }
                ExprKind::Assign { target, operator: None, .. } => {
                    self.note_assignment(expressions, target, expression.span);
                }
                _ => {}
            }
        }
    }

    fn read_statements(&mut self, module: &Module) {
        let Module { expressions, statements, .. } = module;
        for statement in &statements.0 {
            match statement.kind {
                StmtKind::If { condition, then, otherwise } => {
                    self.assume(expressions, condition, true, statements[then].span);
                    if let Some(otherwise) = otherwise {
                        self.assume(expressions, condition, false, statements[otherwise].span);
                    }
                    // As in `if (!(a IS Fox)) a = none;`, which leaves only foxes in the variable.
                    for subject in self.tested(expressions, condition) {
                        let known = self.known.entry(subject).or_default();
                        if known.is_assigned_in(statements[then].span) {
                            known.distant_tests.push(statement.span);
                        }
                    }
                }
                StmtKind::While { condition, body }
                | StmtKind::For { condition: Some(condition), body, .. } => {
                    self.assume(expressions, condition, true, statements[body].span);
                }
                StmtKind::Block(ref list) => self.read_block(module, list),
                StmtKind::Switch { ref cases, .. } => {
                    cases.iter().for_each(|it| self.read_block(module, &it.statements))
                }
                _ => {}
            }
        }
    }

    fn read_block(&mut self, module: &Module, list: &[StmtId]) {
        for pair in list.windows(2) {
            let rest = module.statements[pair[1]].span.to(module.statements[list[list.len() - 1]].span);
            self.narrow(self.facts_after(module, pair[0]), rest);
        }
    }

    /// What holds whenever the code goes on past a statement.
    fn facts_after(&self, module: &Module, statement: StmtId) -> Facts {
        let expressions = &module.expressions;
        match module.statements[statement].kind {
            StmtKind::If { condition, then, otherwise } if always_jumps(module, then) => {
                let mut facts = self.facts(expressions, condition, false);
                facts.extend(otherwise.into_iter().flat_map(|it| self.facts_after(module, it)));
                facts
            }
            StmtKind::If { condition, otherwise: Some(otherwise), .. } if always_jumps(module, otherwise) => {
                self.facts(expressions, condition, true)
            }
            StmtKind::While { condition, .. } => self.facts(expressions, condition, false),
            StmtKind::Expression(id) => match &expressions[id].kind {
                ExprKind::Call { callee, arguments }
                    if ["assert", "wait_until"].contains(&callee.text.as_str()) =>
                {
                    arguments.first().map_or_else(Facts::new, |&it| self.facts(expressions, it, true))
                }
                _ => Facts::new(),
            },
            _ => Facts::new(),
        }
    }

    fn read_bodies<'b>(&mut self, bodies: impl IntoIterator<Item = &'b Body>) {
        for body in bodies {
            if let Tree::Hpts(module) = &self.analysis.scripts.script_of(body.span).tree {
                self.read_block(module, &body.statements);
            }
        }
    }

    fn read_machine(&mut self, machine: &hpts::Machine) {
        let hpts::Machine { on_start, on_suspend, on_resume, on_terminate, on_finish, integrate, .. } =
            machine;
        self.read_bodies(
            [on_start, on_suspend, on_resume, on_terminate, on_finish, integrate].into_iter().flatten(),
        );
        for state in &machine.states {
            self.read_bodies([&state.entry, &state.act, &state.work, &state.exit].into_iter().flatten());
        }
        for transition in &machine.transitions {
            self.read_bodies(&transition.body);
            self.trust_outside(transition.guard, transition.span);
        }
    }

    fn read_item(&mut self, item: &Item) {
        match item {
            Item::Function(function) => self.read_bodies([&function.body]),
            Item::Test(test) => self.read_bodies([&test.body]),
            Item::Action(action) => {
                self.read_bodies([&action.entry, &action.work, &action.exit].into_iter().flatten());
                for condition in [action.pre, action.post].into_iter().flatten() {
                    self.trust_outside(condition, action.span);
                }
            }
            Item::AgentType(ty) => {
                for when in ty.situations.iter().filter_map(|situation| situation.when) {
                    self.trust_outside(when, ty.span);
                }
            }
            Item::Pattern(pattern) => self.read_bodies(pattern.castings.iter().flat_map(|it| &it.body)),
            _ => {}
        }
    }

    fn read_lines(&mut self, expressions: &Expressions, lines: &[Line]) {
        for (index, line) in lines.iter().enumerate() {
            let mut assume = |test: &Test, holds, lines: &[Line]| {
                if let (None, Some(stretch)) = (test.comparison, extent(lines)) {
                    self.assume(expressions, test.left, holds, stretch);
                }
            };
            match &line.command {
                Command::CheckVar(test) | Command::WaitVar(test) => assume(test, true, &lines[index + 1..]),
                Command::While { test, body } => assume(test, true, body),
                Command::If { test, then, otherwise } => {
                    assume(test, true, then);
                    assume(test, false, otherwise);
                }
                Command::SetVar(target, _) => self.note_assignment(expressions, *target, line.span),
                _ => {}
            }
            for block in blocks_of(line) {
                self.read_lines(expressions, block);
            }
        }
    }
}

impl Known {
    fn is_assigned_in(&self, stretch: Span) -> bool {
        let first =
            self.assignments.partition_point(|it| (it.file, it.start) < (stretch.file, stretch.start));
        self.assignments.get(first).is_some_and(|&assignment| contains(stretch, assignment))
    }
}

/// What follows if one of two sets of facts holds.
fn either(left: Facts, right: &Facts) -> Facts {
    let widened = left.into_iter().filter_map(|(subject, kinds)| {
        let (_, others) = right.iter().find(|(other, _)| *other == subject)?;
        Some((subject, kinds | others))
    });
    widened.collect()
}

/// Whether a statement never lets the one after it run.
fn always_jumps(module: &Module, statement: StmtId) -> bool {
    match module.statements[statement].kind {
        StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) => true,
        StmtKind::Block(ref list) => list.iter().any(|&inner| always_jumps(module, inner)),
        StmtKind::If { then, otherwise: Some(otherwise), .. } => {
            always_jumps(module, then) && always_jumps(module, otherwise)
        }
        _ => false,
    }
}
