//! Puts a transition of either form together from its clauses.

use super::builder::ModuleBuilder;
use super::tree::*;
use crate::expression::{ExprId, ExprKind};
use crate::parsing::builder::Once;
use crate::{Diagnostic, Name};

pub enum Clause {
    Origin(Origin),
    Extremity(Name),
    Urgent,
    Delay(ExprId),
    Weight(ExprId),
    Guard(ExprId),
    Writes(Vec<Write>),
    Timegate,
    Body(Body),
    Skipped,
}

impl ModuleBuilder<'_> {
    /// `None` if it lacks one of its ends, which has then been reported.
    pub fn transition(
        &mut self,
        from: usize,
        name: Option<Name>,
        clauses: impl Iterator<Item = (usize, Clause)>,
        to: usize,
    ) -> Option<Box<Transition>> {
        let (mut origin, mut extremity, mut body) = (Once::default(), Once::default(), Once::default());
        let (mut delay, mut weight, mut guards) = (Once::default(), Once::default(), Vec::new());
        let (mut writes, mut urgent, mut timegate, mut is_broken) = (Vec::new(), false, false, false);
        for (at, clause) in clauses {
            match clause {
                Clause::Origin(states) => self.base.set(&mut origin, states, at),
                Clause::Extremity(state) => self.base.set(&mut extremity, state, at),
                Clause::Urgent => urgent = true,
                Clause::Delay(value) => self.base.set(&mut delay, value, at),
                Clause::Weight(value) => self.base.set(&mut weight, value, at),
                Clause::Guard(value) => guards.push((at, value)),
                Clause::Writes(more) => writes.extend(more),
                Clause::Timegate => timegate = true,
                Clause::Body(statements) => self.base.set(&mut body, statements, at),
                Clause::Skipped => is_broken = true,
            }
        }
        let lacking = if origin.span().is_none() { "ORIGIN" } else { "EXTREMITY" };
        let (Some(origin), Some(extremity)) = (origin.take(), extremity.take()) else {
            if !is_broken {
                let span = self.base.input.span_of(from, from + 2);
                let error =
                    Diagnostic::error("incomplete", span, format!("this transition has no `{lacking}`"));
                self.base.report.add(error.help("name both of its states: `ORIGIN a; EXTREMITY b;`"));
            }
            (from..to).for_each(|at| self.skipped_part(at));
            return None;
        };
        // What is left of a wrong clause may read as a second guard.
        let is_repaired = (from..to).any(|at| self.base.input.spelling(at).is_empty());
        if guards.len() > 1 && (is_broken || is_repaired) {
            guards.clear();
            is_broken = true;
        }
        let mut guard = Once::default();
        for (at, value) in guards {
            guard.set(value, self.base.input.span(at), "the guard", &mut self.base.report);
        }
        let unwritten = if is_broken { ExprKind::Invalid } else { ExprKind::Boolean(true) };
        Some(Box::new(Transition {
            name,
            origin,
            extremity,
            urgent,
            delay: delay.take(),
            weight: weight.take(),
            guard: guard.take().unwrap_or_else(|| self.base.expression(from, unwritten, from + 1)),
            writes,
            timegate,
            body: body.take(),
            span: self.base.input.span_of(from, to),
        }))
    }
}
