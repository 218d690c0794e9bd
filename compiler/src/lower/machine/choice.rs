//! The first part of a machine's step: its start, or the choice of a transition.

use crowdc_grammar::hpts::tree;

use super::MachineLowering;
use super::transitions::CheckedTransition;
use crate::frame::{Status, header};
use crate::ir::{Area, Binary, Expr, Host, Kind, Label, Slot, Stmt};
use crate::lower::code::Code;
use crate::lower::code::frame_words::word;
use crate::{Type, limits};

/// The locals and labels of one move.
pub struct Choice {
    /// The number of the chosen transition, or 0.
    chosen: Slot,
    /// Whether the chosen transition has waited out its delay.
    is_due: Slot,
    /// The weights of the true guards so far, in a `RANDOM` state.
    total_weight: Slot,
    /// Whether any guard of the machine names an event.
    hears: bool,
    /// The label to leave when the machine takes no more transitions in this step.
    moved: Label,
}

impl<'a> MachineLowering<'a> {
    /// Lowers the machine's start and its transitions. Gives whether any guard names an event.
    pub fn moves(&self, code: &mut Code<'_, 'a>) -> bool {
        let repeats = self.repeats();
        let [chosen, is_due, fired] = [(); 3].map(|()| code.local(Type::Integer));
        let total_weight = code.local(Type::Float);
        let transitions = self.transitions(code);
        let hears = transitions.iter().any(|transition| !transition.guard.events.is_empty());
        code.labelled(|code, moved| {
            code.when(word(header::STATUS).equals(Status::Fresh), |code| self.begin(code));
            code.when(word(header::STATE).equals(header::NO_STATE), |code| {
                if self.shape.needs.holds_in(self.shape.initial) {
                    code.wake_next_step();
                    let is_granted = self.request(code, self.shape.initial, None);
                    code.when(is_granted.equals_zero(), |code| code.emit(Stmt::Leave(moved)));
                }
                let arguments = vec![Expr::number(self.shape.initial)];
                code.emit(Stmt::Call { function: self.shape.functions.enter, frame: 0, arguments });
                if !repeats {
                    code.emit(Stmt::Leave(moved));
                }
            });
            let choice = Choice { chosen, is_due, total_weight, hears, moved };
            let one_move = code.block(|code| self.one_move(code, &transitions, &choice));
            if repeats {
                code.store(fired.clone(), 0);
                let counted = code.block(|code| self.count_transition(code, &fired));
                code.emit(Stmt::Repeat([one_move, counted].concat()));
            } else {
                code.append(one_move);
            }
        });
        hears
    }

    pub fn begin(&self, code: &mut Code<'_, 'a>) {
        let shape = &self.shape;
        code.store(Slot::frame(header::STATUS), Status::Running);
        code.store(Slot::frame(header::DUE_AT), header::STARTING);
        code.store(Slot::frame(header::STATE), Expr::number(shape.initial));
        code.store(Slot::frame(header::ENTERED_AT), code.now());
        // Nothing of an earlier run shows: not a later variable, a child that has ended, or a `DO`.
        if !shape.transient.is_empty() {
            code.emit(Stmt::Clear {
                area: Area::Frame,
                offset: shape.transient.start,
                length: shape.transient.len() as u32,
            });
        }
        for child in &shape.children {
            code.store(Slot::frame(child.offset + header::STATUS), Status::Unstarted);
        }
        code.store(Slot::frame(shape.work), 0);
        let is_first_run = |tree: &tree::Variable| {
            shape.has_run.filter(|_| tree.is_persistent).map(|at| word(at).equals_zero())
        };
        let variables = shape.own_variables.iter().zip(&shape.tree.variables);
        code.initialise_all(
            &variables.map(|(variable, &tree)| (variable, tree, is_first_run(tree))).collect::<Vec<_>>(),
        );
        if let Some(at) = shape.has_run {
            code.store(Slot::frame(at), 1);
        }
        self.set_period(code);
        code.bodies(&shape.tree.on_start);
        code.store(Slot::frame(header::STATE), header::NO_STATE);
        code.store(Slot::frame(header::DUE_AT), 0);
    }

    fn one_move(&self, code: &mut Code<'_, 'a>, transitions: &[CheckedTransition<'a>], choice: &Choice) {
        let mut leaving = vec![Vec::new(); self.shape.tree.states.len()];
        for transition in transitions {
            for &origin in &transition.origins {
                leaving[origin].push(transition);
            }
        }
        code.store(choice.chosen.clone(), 0);
        code.store(choice.is_due.clone(), 0);
        code.labelled(|code, decided| {
            code.switch(word(header::STATE), leaving.iter().enumerate(), |code, (state, leaving)| {
                if !self.shape.finals.contains(&state) {
                    code.scoped(|code| self.choose(code, state, leaving, choice, decided));
                }
            });
            code.emit(Stmt::Leave(choice.moved));
        });
        code.when(word(header::DUE_AT).equals(header::HAS_MOVED), |code| {
            code.wake_next_step();
            code.emit(Stmt::Leave(choice.moved));
        });
        code.switch(choice.chosen.integer().binary(Binary::Subtract, 1), transitions, |code, transition| {
            code.at(transition.tree.span, |code| {
                code.scoped(|code| self.take(code, transition, &choice.is_due, choice.moved))
            });
        });
    }

    /// Leaves `decided` if a transition out of that state is chosen or due.
    pub fn choose(
        &self,
        code: &mut Code<'_, 'a>,
        state: usize,
        leaving: &[&CheckedTransition<'a>],
        choice: &Choice,
        decided: Label,
    ) {
        let tree = &self.shape.tree.states[state];
        let (urgent, ordinary): (Vec<&CheckedTransition>, Vec<_>) =
            leaving.iter().partition(|transition| transition.tree.urgent);
        let first_true = |code: &mut Code, transitions: &[&CheckedTransition]| {
            for transition in transitions {
                code.append(transition.guard.test.clone());
                code.when(transition.guard.holds.clone(), |code| {
                    code.store(choice.chosen.clone(), transition.number);
                    code.emit(Stmt::Leave(decided));
                });
            }
        };
        let is_delayed = |transition: &&&CheckedTransition| transition.may_wait;

        code.labelled(|code, tested| {
            for transition in urgent.iter().filter(is_delayed) {
                code.when(word(header::WAITING).equals(transition.number), |code| {
                    code.emit(Stmt::Leave(tested))
                });
            }
            first_true(code, &urgent);
        });
        if leaving.iter().any(|transition| is_delayed(&transition)) {
            code.when(word(header::WAITING).not_zero(), |code| {
                hold_until(code, header::DUE_AT, choice);
                code.store(choice.chosen.clone(), word(header::WAITING));
                code.store(choice.is_due.clone(), 1);
                code.emit(Stmt::Leave(decided));
            });
        }
        if tree.stay.is_some() {
            hold_until(code, header::MIN_AT, choice);
        }
        if tree.random {
            draw(code, &ordinary, choice, decided);
        } else {
            first_true(code, &ordinary);
        }
        if choice.hears {
            self.forget_events(code);
        }
    }

    /// Clears the pending events. A set of several words takes a loop, or the code would grow with states times
    /// events.
    fn forget_events(&self, code: &mut Code<'_, 'a>) {
        let forget = |code: &mut Code, pending: Slot| {
            code.when(pending.integer().not_zero(), |code| {
                let has_moved = word(header::DUE_AT).equals(header::HAS_MOVED);
                code.when(has_moved.equals_zero(), |code| code.store(pending.clone(), 0));
                code.wake_next_step();
            })
        };
        let words = i64::from(code.unit.event_words);
        if words == 1 {
            return forget(code, Slot::frame(self.shape.pending));
        }
        let index = code.local(Type::Integer);
        code.store(index.clone(), 0);
        code.labelled(|code, forgotten| {
            let turn = code.block(|code| {
                forget(code, Slot::indexed(Area::Frame, self.shape.pending, index.integer()));
                code.store(index.clone(), index.integer().plus(1));
                code.when(index.integer().equals(words), |code| code.emit(Stmt::Leave(forgotten)));
            });
            code.emit(Stmt::Repeat(turn));
        });
    }

    /// Counts a transition against the step's limit. The last states are noted, so that the fault can name the cycle.
    fn count_transition(&self, code: &mut Code<'_, 'a>, fired: &Slot) {
        let span = self.shape.tree.name.span;
        let noted_from = limits::TRANSITIONS / 2;
        code.store(fired.clone(), fired.integer().binary(Binary::Add, 1));
        code.when(fired.integer().binary(Binary::GreaterOrEqual, noted_from), |code| {
            code.host(Host::NoteState, [word(header::STATE), fired.integer().equals(noted_from)], span);
            code.when(fired.integer().equals(limits::TRANSITIONS), |code| {
                code.host(Host::FailCycle, [Expr::Integer(self.shape.id.0.into())], span)
            });
        });
    }
}

/// Ends the move if the step in that header word has not come.
fn hold_until(code: &mut Code, step: u32, choice: &Choice) {
    code.when(code.now().binary(Binary::Less, word(step)), |code| {
        code.wake_at(word(step));
        code.emit(Stmt::Leave(choice.moved));
    });
}

/// Draws one of the true guards by weight, with weighted reservoir sampling: each replaces the choice so far with the
/// probability of its share of the weights so far.
fn draw(code: &mut Code, transitions: &[&CheckedTransition], choice: &Choice, decided: Label) {
    let total = || Expr::Load(Kind::Float, choice.total_weight.clone());
    code.store(choice.total_weight.clone(), 0.0);
    for transition in transitions {
        code.append(transition.guard.test.clone());
        code.when(transition.guard.holds.clone(), |code| {
            code.wake_next_step();
            code.append(transition.weight.0.clone());
            code.scoped(|code| {
                let weight = code.kept(Type::Float, transition.weight.1.clone());
                code.when(weight.clone().binary(Binary::FloatGreater, 0.0), |code| {
                    code.store(choice.total_weight.clone(), total().binary(Binary::FloatAdd, weight.clone()));
                    code.host(Host::Draw, [], transition.tree.span);
                    let drawn = code.result(Type::Float).word().binary(Binary::FloatMultiply, total());
                    let loses = drawn.binary(Binary::FloatGreaterOrEqual, weight.clone());
                    let is_all = weight.binary(Binary::FloatEqual, total());
                    code.when(is_all.or(loses.equals_zero()), |code| {
                        code.store(choice.chosen.clone(), transition.number)
                    });
                });
            });
        });
    }
    code.when(choice.chosen.integer().not_zero(), |code| code.emit(Stmt::Leave(decided)));
}
