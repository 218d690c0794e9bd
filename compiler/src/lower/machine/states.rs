//! A machine's step, and what its states do on entry, in each step, and on exit.

use crowdc_grammar::Diagnostic;
use crowdc_grammar::hpts::tree::{Control, State};
use rustc_hash::FxHashMap;

use super::MachineLowering;
use super::children::{control_children, start_child, step_children};
use crate::Type;
use crate::frame::header;
use crate::ir::{Area, Expr, Slot, Stmt};
use crate::lower::code::Code;
use crate::lower::code::coroutine::DoBody;
use crate::lower::code::frame_words::word;
use crate::lower::context::unit::Unit;
use crate::merged_machine::child_name;

impl<'a> MachineLowering<'a> {
    /// A switch on the current state. Each case gets its index and its `DO`.
    pub fn by_state(
        &self,
        code: &mut Code<'_, 'a>,
        mut lower: impl FnMut(&mut Code<'_, 'a>, usize, &'a State, Option<(DoBody, u32)>),
    ) {
        code.switch(
            word(header::STATE),
            self.shape.tree.states.iter().enumerate(),
            |code, (index, state)| {
                code.at(state.name.span, |code| {
                    code.scoped(|code| lower(code, index, state, self.do_bodies[index]))
                });
            },
        );
    }

    /// Makes the machine's step function. Gives whether any guard names an event.
    pub fn step(&self, unit: &mut Unit<'a>) -> bool {
        let shape = &self.shape;
        let mut code = self.code(unit);
        code.mark_running();
        let has_turn = self.has_turn(&mut code);
        let in_its_turn = |code: &mut Code, block| match &has_turn {
            Some(has_turn) => code.when(has_turn.clone(), |code| code.append(block)),
            None => code.append(block),
        };
        let (moving, hears) = code.captured(|code| code.scoped(|code| self.moves(code)));
        let acting = code.block(|code| self.act(code));
        in_its_turn(&mut code, [moving, acting].concat());
        self.await_next_turn(&mut code);
        step_children(&mut code, shape, |_, _| {});
        if !shape.tree.integrate.is_empty() {
            let integrating = code.block(|code| {
                code.mark_running();
                code.wake_next_step();
                code.bodies(&shape.tree.integrate);
            });
            in_its_turn(&mut code, integrating);
        }
        code.finish(shape.functions.step, self.name("step"));
        hears
    }

    fn act(&self, code: &mut Code<'_, 'a>) {
        let shape = &self.shape;
        self.by_state(code, |code, index, state, work| {
            if state.act.as_ref().is_some_and(|body| !body.statements.is_empty()) {
                code.wake_next_step();
                code.optional_body(&state.act);
            }
            if let Some((work, _)) = work {
                code.call(work.run, 0);
            }
            if shape.finals.contains(&index) {
                code.call(shape.functions.stop, 0);
                code.emit(Stmt::Return);
            }
        });
    }

    pub fn enter(&self, unit: &mut Unit<'a>) {
        let shape = &self.shape;
        let mut code = self.code(unit);
        let state = code.parameter(Type::Integer, shape.tree.name.span);
        code.store(Slot::frame(header::STATE), state.value().word());
        code.store(Slot::frame(header::ENTERED_AT), code.now());
        code.store(Slot::frame(header::MAX_AT), header::NEVER);
        for unset in [header::MIN_AT, header::WAITING, header::DUE_AT, shape.work] {
            code.store(Slot::frame(unset), 0);
        }
        let has_urgent = shape.tree.transitions.iter().any(|(_, transition)| transition.urgent);
        let holds_ever = shape.needs.holds_ever();
        self.by_state(&mut code, |code, index, state, work| {
            if holds_ever {
                self.withdraw(code);
                self.hold(code, Some(index));
            }
            if let Some((_, end)) = work {
                code.emit(Stmt::Clear {
                    area: Area::Frame,
                    offset: shape.work,
                    length: end.saturating_sub(shape.work),
                });
            }
            let may_fail = state.stay.is_some() || !state.runs.is_empty() || state.entry.is_some();
            if may_fail {
                code.store(Slot::frame(header::DUE_AT), header::ENTERING);
            }
            if let Some(stay) = state.stay {
                let min = code.deadline(stay.min);
                code.store(Slot::frame(header::MIN_AT), min);
                let max = stay.max.map_or(word(header::MIN_AT), |max| code.deadline(max));
                code.store(Slot::frame(header::MAX_AT), max);
            }
            if state.stay.is_some() && !has_urgent {
                // No guard is tested before `min`. But a parent's may read what has changed here.
                code.wake_at(word(header::MIN_AT));
                code.when(Expr::FrameOffset.not_zero(), |code| code.wake_next_step());
            } else {
                code.wake_next_step();
            }
            self.check_runs(code, state);
            for child in &state.runs {
                start_child(code, shape, child);
            }
            code.optional_body(&state.entry);
            if may_fail {
                code.store(Slot::frame(header::DUE_AT), 0);
            }
        });
        code.finish(shape.functions.enter, self.name("enter"));
    }

    /// Reports two children of a state with one name, since the second would kill the first at once.
    fn check_runs(&self, code: &mut Code, state: &State) {
        let mut seen = FxHashMap::default();
        for name in state.runs.iter().map(child_name) {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let message = format!("`{}` already runs a child `{}`", state.name.text, name.text);
                let error = Diagnostic::error("duplicate-name", name.span, message);
                code.fail(error.related(first, "the first one is here").help("give each a name with AS"));
            }
        }
    }

    pub fn exit(&self, unit: &mut Unit<'a>) {
        let shape = &self.shape;
        let mut code = self.code(unit);
        self.by_state(&mut code, |code, _, state, work| {
            if let Some((work, _)) = work {
                code.call(work.cancel, 0);
            }
            let mut runs: Vec<_> =
                state.runs.iter().flat_map(|child| shape.children_named(&child_name(child).text)).collect();
            runs.sort_by_key(|instance| instance.offset);
            control_children(code, Control::Kill, runs, true);
            code.optional_body(&state.exit);
        });
        code.finish(shape.functions.exit, self.name("exit"));
    }
}
