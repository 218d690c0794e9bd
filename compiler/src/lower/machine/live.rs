//! The functions by which an edit mends a running machine, and by which its guards can be looked at.

use super::shape::{Shape, child_name};
use super::{Lowering, word};
use crate::Type;
use crate::frame::{Status, header};
use crate::ir::{Binary, Expr, FunctionId, Slot};
use crate::lower::Unit;
use crate::lower::code::Code;
use crate::program::{Guard, Live};

impl<'a> Code<'_, 'a> {
    /// Starts a child unless one has been started under its name.
    pub fn adopt(&mut self, shape: &Shape<'a>, child: &crowdc_grammar::hpts::tree::Child) {
        let unstarted = shape
            .children_named(&child_name(child).text)
            .map(|it| word(it.offset + header::STATUS).equals(Status::Unstarted));
        self.when(unstarted.fold(Expr::Integer(1), Expr::and), |code| code.start(shape, child));
    }
}

impl<'a> Lowering<'a> {
    fn function(&self, unit: &mut Unit<'a>, part: &str, lower: impl FnOnce(&mut Code<'_, 'a>)) -> FunctionId {
        let (id, mut code) = (unit.reserve_function(), self.code(unit));
        lower(&mut code);
        code.finish(id, self.name(part));
        id
    }

    pub(super) fn finish(&self, unit: &mut Unit<'a>) -> Option<FunctionId> {
        let bodies = Some(&self.shape.tree.on_finish).filter(|bodies| !bodies.is_empty())?;
        Some(self.function(unit, "finish", |code| {
            code.take_over();
            code.bodies(bodies);
        }))
    }

    /// All its text has been lowered once already, so nothing more is reported.
    pub(super) fn live(&self, unit: &mut Unit<'a>) -> Live {
        let (shape, text, reported) = (&self.shape, &self.shape.tree, unit.diagnostics.len());
        let mut live = Live {
            variables: text.variables.iter().map(|it| it.name.text.clone()).collect(),
            ..Live::default()
        };
        let own = unit.machines[shape.id.0 as usize].tree;
        live.text = std::iter::once(own.span)
            .chain(own.transitions.iter().map(|it| it.span).filter(|it| it.start >= own.span.end))
            .collect();
        for state in &text.states {
            let expressions = unit.script_of(state.name.span).tree.expressions();
            let bounds = state.stay.iter().flat_map(|stay| [stay.min, stay.max.unwrap_or(stay.min)]);
            let runs = state.runs.iter().map(|child| child_name(child).text.clone());
            live.states.push((unit.mark(bounds.map(|id| expressions[id].span)), runs.collect()));
        }
        let variables = shape.own_variables.iter().zip(text.variables.iter().copied());
        live.renew = Some(self.function(unit, "renew", |code| code.initialise_one(variables)));
        live.retime = Some(self.function(unit, "retime", |code| self.retime(code)));
        if shape.pace.is_some() || shape.needs.holds_ever() || !shape.children.is_empty() {
            live.adopt = Some(self.function(unit, "adopt", |code| self.adopt(code)));
        }
        live.test = Some(self.function(unit, "test", |code| {
            let number = code.parameter(Type::Integer, text.name.span).value().word();
            code.take_over();
            let transitions = self.transitions(code);
            code.switch(number, &transitions, |code, transition| {
                code.append(transition.guard.test.clone());
                code.give(transition.guard.holds.clone());
            });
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
        unit.diagnostics.truncate(reported);
        live
    }

    fn adopt(&self, code: &mut Code<'_, 'a>) {
        code.take_over();
        if let Some(pace) = self.shape.pace {
            code.when(word(pace).equals_zero(), |code| self.set_pace(code));
        }
        self.by_state(code, |code, index, state, _| {
            if self.shape.needs.holds_in(index) {
                self.hold(code, Some(index));
            }
            state.runs.iter().for_each(|child| code.adopt(&self.shape, child));
        });
    }

    fn retime(&self, code: &mut Code<'_, 'a>) {
        code.take_over();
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
