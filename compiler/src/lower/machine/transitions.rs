//! Checks a machine's transitions, and lowers what happens when one fires.

use crowdc_grammar::Diagnostic;
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::hpts::tree::{self, Origin, Write};

use super::MachineLowering;
use super::children::{control_children, start_child};
use super::layout::resolve_state;
use super::sendings;
use crate::frame::header;
use crate::ir::{Binary, Block, Expr, Host, Kind, Label, Register, Slot, Stmt};
use crate::lower::code::frame_words::word;
use crate::lower::code::machine_tests::{resolve_child, timed_out};
use crate::lower::code::{Code, GuardUses};
use crate::lower::context::machines::{Heard, MachineShape};
use crate::{Type, limits};

/// A lowered guard. Its code can stand in several states, since its locals die with it.
pub struct Guard {
    pub test: Block,
    pub holds: Expr,
    pub events: Vec<Expr>,
    /// The events with values among them, each with the local that says which sending the guard held on.
    pub sendings: Vec<(Heard, Slot)>,
}

/// Lowers a part of a guard, or the whole. `tried` has room for a sending of each event with values.
pub fn lower_guard(
    code: &mut Code,
    shape: &MachineShape,
    [whole, id]: [ExprId; 2],
    tried: &[Heard],
) -> Guard {
    let named = sendings::named_in(code.unit, code.script.tree.expressions(), whole);
    let heard = tried.iter().filter(|it| named.contains(&it.event));
    let sendings: Vec<_> = heard.map(|it| (it.clone(), Slot::Local(code.new_local(Kind::Integer)))).collect();
    code.guard = Some(GuardUses::default());
    let (test, (holds, uses)) = code.captured(|code| {
        code.scoped(|code| {
            let (test, holds) = code
                .captured(|code| sendings::try_each(code, shape, &sendings, &mut |code| code.awaited(id)));
            let uses = code.guard.take().unwrap_or_default();
            if uses.timeout {
                code.when(timed_out(code.now()).equals_zero(), |code| code.wake_at(word(header::MAX_AT)));
            }
            code.append(test);
            (holds, uses)
        })
    });
    Guard { test, holds, events: uses.events, sendings }
}

pub struct CheckedTransition<'a> {
    pub tree: &'a tree::Transition,
    /// Its position in the machine, from 1.
    pub number: i64,
    pub origins: Vec<usize>,
    pub extremity: usize,
    /// Whether the transition may wait, for a delay or for resources.
    pub may_wait: bool,
    pub guard: Guard,
    /// The statements that work out its weight, and the weight.
    pub weight: (Block, Expr),
}

impl<'a> MachineLowering<'a> {
    pub fn transitions(&self, code: &mut Code<'_, 'a>) -> Vec<CheckedTransition<'a>> {
        let shape = &self.shape;
        let mut guards = 0;
        let mut transitions = Vec::new();
        let tried = sendings::room_to_try(code, shape);
        for (number, &(_, tree)) in (1..).zip(&shape.tree.transitions) {
            let extremity = resolve_state(shape, &tree.extremity, &mut code.unit.reporter).unwrap_or(0);
            let mut origins: Vec<_> = match &tree.origin {
                _ if guards > limits::GUARDS => Vec::new(),
                Origin::Any => (0..shape.tree.states.len()).filter(|&state| state != extremity).collect(),
                Origin::States(names) => names
                    .iter()
                    .filter_map(|name| resolve_state(shape, name, &mut code.unit.reporter))
                    .collect(),
            };
            origins.sort_unstable();
            origins.dedup();
            guards += origins.len();
            code.script = code.unit.scripts.script_of(tree.span);
            let guard = lower_guard(code, shape, [tree.guard; 2], &tried);
            code.heard = guard.sendings.iter().map(|(heard, _)| heard.clone()).collect();
            let may_wait = tree.delay.is_some() || shape.needs.holds_in(extremity);
            let weight = code.captured(|code| {
                code.scoped(|code| {
                    tree.weight.map_or(Expr::Float(1.0), |weight| code.word(weight, Type::Float))
                })
            });
            code.heard.clear();
            transitions.push(CheckedTransition { tree, number, origins, extremity, may_wait, guard, weight });
        }
        if guards > limits::GUARDS {
            let message = format!("`{}` has more than {} guards", shape.tree.name.text, limits::GUARDS);
            let error = Diagnostic::error("too-large", shape.tree.name.span, message);
            code.fail(
                error.help("a transition counts once for each origin; split the machine into children"),
            );
        }
        transitions
    }

    /// Lowers what follows the choice of a transition: its events are used up, and it fires or begins to wait.
    /// `is_due` says that it has waited already.
    pub fn take(
        &self,
        code: &mut Code<'_, 'a>,
        transition: &CheckedTransition<'a>,
        is_due: &Slot,
        moved: Label,
    ) {
        if transition.may_wait {
            code.wake_next_step();
        }
        let guard = &transition.guard;
        let taken =
            self.shape.taken.iter().filter(|it| guard.sendings.iter().any(|(own, _)| own.event == it.event));
        code.heard = taken.cloned().collect();
        let chosen_now = code.block(|code| {
            let has_values =
                |event: &Expr| guard.sendings.iter().any(|(it, _)| *event == Expr::number(it.event));
            for event in guard.events.iter().filter(|event| !has_values(event)) {
                sendings::use_up(code, &self.shape, event);
            }
            for (taken, (_, index)) in code.heard.clone().iter().zip(&guard.sendings) {
                sendings::take(code, &self.shape, taken, index);
            }
            self.withdraw(code);
            if let Some(delay) = transition.tree.delay {
                let due = code.deadline(delay);
                code.store(Slot::frame(header::DUE_AT), due);
                code.when(code.now().binary(Binary::Less, word(header::DUE_AT)), |code| {
                    code.store(Slot::frame(header::WAITING), transition.number);
                    code.emit(Stmt::Leave(moved));
                });
            }
        });
        match transition.may_wait {
            true => code.when(is_due.integer().equals_zero(), |code| code.append(chosen_now)),
            false => code.append(chosen_now),
        }
        if self.shape.needs.holds_in(transition.extremity) {
            let is_granted =
                self.request(code, transition.extremity, Some((transition.tree, &transition.origins)));
            code.when(is_granted.equals_zero(), |code| {
                code.store(Slot::frame(header::WAITING), transition.number);
                code.store(Slot::frame(header::DUE_AT), 0);
                code.emit(Stmt::Leave(moved));
            });
        }
        self.fire(code, transition.tree, transition.number, transition.extremity);
        code.heard.clear();
        if transition.tree.timegate {
            code.emit(Stmt::Leave(moved));
        }
    }

    pub fn fire(&self, code: &mut Code<'_, 'a>, tree: &'a tree::Transition, number: i64, extremity: usize) {
        let shape = &self.shape;
        let extremity = Expr::number(extremity);
        code.when(Register::Tracing.integer(), |code| {
            let arguments = [Expr::Integer(shape.id.0.into()), word(header::STATE), extremity.clone()];
            code.host(Host::TraceTransition, arguments, tree.span);
        });
        let does_anything =
            |state: &&tree::State| state.exit.is_some() || state.work.is_some() || !state.runs.is_empty();
        if tree.body.is_some() || !tree.writes.is_empty() || shape.tree.states.iter().any(does_anything) {
            code.store(Slot::frame(header::WAITING), number);
            code.store(Slot::frame(header::DUE_AT), header::FIRING);
        }
        code.call(shape.functions.exit, 0);
        for write in &tree.writes {
            code.scoped(|code| match write {
                Write::Start(child) => start_child(code, shape, child),
                Write::Control(control, None) => control_children(code, *control, &shape.children, true),
                Write::Control(control, Some(name)) => {
                    let children = resolve_child(shape, name, &mut code.unit.reporter);
                    control_children(code, *control, children, true);
                }
                Write::Send(sending) => code.sending(sending),
            });
        }
        code.optional_body(&tree.body);
        code.emit(Stmt::Call { function: shape.functions.enter, frame: 0, arguments: vec![extremity] });
    }
}
