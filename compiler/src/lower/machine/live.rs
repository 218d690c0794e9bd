//! The functions by which an edit migrates a running machine, and by which its guards can be looked at.

use super::MachineLowering;
use super::children::adopt_child;
use super::sendings;
use super::transitions::{CheckedTransition, lower_guard};
use crate::Type;
use crate::frame::header;
use crate::ir::{Binary, Expr, FunctionId, Slot};
use crate::lower::code::Code;
use crate::lower::code::condition_parts::PartTests;
use crate::lower::code::frame_words::word;
use crate::lower::context::fingerprint::fingerprint;
use crate::lower::context::machines::MachineShape;
use crate::lower::context::unit::Unit;
use crate::merged_machine::child_name;
use crate::program::conditions::Parts;
use crate::program::{Guard, Live};

impl<'a> MachineLowering<'a> {
    pub fn function(
        &self,
        unit: &mut Unit<'a>,
        part: &str,
        lower: impl FnOnce(&mut Code<'_, 'a>),
    ) -> FunctionId {
        let id = unit.program.reserve_function();
        let mut code = self.code(unit);
        lower(&mut code);
        code.finish(id, self.name(part));
        id
    }

    pub fn finish(&self, unit: &mut Unit<'a>) -> Option<FunctionId> {
        let bodies = Some(&self.shape.tree.on_finish).filter(|bodies| !bodies.is_empty())?;
        Some(self.function(unit, "finish", |code| {
            code.mark_running();
            code.bodies(bodies);
        }))
    }

    /// Makes the functions for edits and questions. Their text has been lowered before, so nothing more is reported.
    pub fn live(&self, unit: &mut Unit<'a>) -> Live {
        let shape = &self.shape;
        let text = &self.shape.tree;
        let reported = unit.reporter.diagnostics.len();
        let mut live = Live {
            variables: text.variables.iter().map(|it| it.name.text.clone()).collect(),
            ..Live::default()
        };
        let own = unit.machines[shape.id.0 as usize].tree;
        live.text = std::iter::once(own.span)
            .chain(own.transitions.iter().map(|it| it.span).filter(|it| it.start >= own.span.end))
            .collect();
        for state in &text.states {
            let expressions = unit.scripts.script_of(state.name.span).tree.expressions();
            let bounds = state.stay.iter().flat_map(|stay| [stay.min, stay.max.unwrap_or(stay.min)]);
            let runs = state.runs.iter().map(|child| child_name(child).text.clone());
            live.states
                .push((fingerprint(unit.sources, bounds.map(|id| expressions[id].span)), runs.collect()));
        }
        let variables = shape.own_variables.iter().zip(text.variables.iter().copied());
        live.renew = Some(self.function(unit, "renew", |code| code.initialise_one(variables)));
        live.retime = Some(self.function(unit, "retime", |code| self.retime(code)));
        if shape.period.is_some() || shape.needs.holds_ever() || !shape.children.is_empty() {
            live.adopt = Some(self.function(unit, "adopt", |code| self.adopt(code)));
        }
        live.test = Some(self.function(unit, "test", |code| {
            let number = code.parameter(Type::Integer, text.name.span).value().word();
            code.mark_running();
            let transitions = self.transitions(code);
            code.switch(number.clone(), &transitions, |code, transition| {
                code.append(transition.guard.test.clone());
                code.return_integer(transition.guard.holds.clone());
            });
            live.parts = lower_parts(code, &self.shape, number, &transitions);
            for transition in transitions {
                let span = code.at(transition.tree.span, |code| code.syntax(transition.tree.guard).span);
                let span = Some(span)
                    .filter(|span| span.start < span.end && span.start > transition.tree.span.start);
                live.guards.push(Guard {
                    origins: transition.origins,
                    extremity: transition.extremity,
                    span,
                });
            }
        }));
        live.recover = Some(self.function(unit, "recover", |code| self.recover(code, &live.guards)));
        unit.reporter.diagnostics.truncate(reported);
        live
    }

    fn adopt(&self, code: &mut Code<'_, 'a>) {
        code.mark_running();
        if let Some(period) = self.shape.period {
            code.when(word(period).equals_zero(), |code| self.set_period(code));
        }
        self.by_state(code, |code, index, state, _| {
            if self.shape.needs.holds_in(index) {
                self.hold(code, Some(index));
            }
            for child in &state.runs {
                adopt_child(code, &self.shape, child);
            }
        });
    }

    fn retime(&self, code: &mut Code<'_, 'a>) {
        code.mark_running();
        let spent = code.kept(Type::Integer, code.now().binary(Binary::Subtract, word(header::ENTERED_AT)));
        code.store(Slot::frame(header::MIN_AT), 0);
        code.store(Slot::frame(header::MAX_AT), header::NEVER);
        self.by_state(code, |code, _, state, _| {
            let Some(stay) = state.stay else { return };
            let min = code.deadline(stay.min).binary(Binary::Subtract, spent.clone());
            code.store(Slot::frame(header::MIN_AT), min);
            let max = stay.max.map_or(word(header::MIN_AT), |max| {
                code.deadline(max).binary(Binary::Subtract, spent.clone())
            });
            code.store(Slot::frame(header::MAX_AT), max);
        });
    }
}

fn lower_parts(
    code: &mut Code,
    shape: &MachineShape,
    number: Expr,
    transitions: &[CheckedTransition],
) -> Vec<Option<Parts>> {
    let tried = sendings::room_to_try(code, shape);
    let mut tests = PartTests::after(transitions.len());
    let split = |it: &CheckedTransition| {
        let lower = |code: &mut Code, id| {
            let guard = lower_guard(code, shape, [it.tree.guard, id], &tried);
            code.append(guard.test);
            guard.holds
        };
        code.at(it.tree.span, |code| tests.split(code, it.tree.guard, &lower))
    };
    let parts = transitions.iter().map(split).collect();
    tests.emit(code, number);
    parts
}
