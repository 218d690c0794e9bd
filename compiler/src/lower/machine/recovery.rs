//! The function by which a machine goes on after a fault in the middle of a move.

use super::{MachineLowering, sendings};
use crate::frame::{Status, header};
use crate::ir::Slot;
use crate::ir::{Binary, Stmt};
use crate::lower::code::Code;
use crate::lower::code::frame_words::word;
use crate::program::Guard;

impl<'a> MachineLowering<'a> {
    /// Whether the machine may take several transitions in one step.
    pub fn repeats(&self) -> bool {
        let tree = &self.shape.tree;
        tree.timegate || tree.transitions.iter().any(|(_, transition)| transition.timegate)
    }

    /// Does again the start, the transition or the entry that was underway. `guards` has one for each transition.
    pub fn recover(&self, code: &mut Code<'_, 'a>, guards: &[Guard]) {
        let shape = &self.shape;
        let is_at = |mark: i64| word(header::DUE_AT).equals(mark);
        code.mark_running();
        code.when(is_at(header::STARTING), |code| {
            code.store(Slot::frame(header::STATUS), Status::Fresh);
            code.emit(Stmt::Return);
        });
        // An edit may have taken the state or the transition away.
        code.when(word(header::STATE).equals(header::NO_STATE), |code| code.emit(Stmt::Return));
        code.when(is_at(header::ENTERING), |code| {
            code.emit(Stmt::Call {
                function: shape.functions.enter,
                frame: 0,
                arguments: vec![word(header::STATE)],
            });
        });
        code.when(is_at(header::FIRING), |code| {
            let transitions = (1..).zip(&shape.tree.transitions).zip(guards);
            let index = word(header::WAITING).binary(Binary::Subtract, 1);
            code.switch(index, transitions, |code, ((number, &(_, tree)), guard)| {
                code.at(tree.span, |code| {
                    let named = sendings::named_in(code.unit, code.script.tree.expressions(), tree.guard);
                    code.heard = shape.taken.iter().filter(|it| named.contains(&it.event)).cloned().collect();
                    code.scoped(|code| self.fire(code, tree, number, guard.extremity));
                    code.heard.clear();
                });
            });
        });
        if !self.repeats() {
            code.when(word(header::ENTERED_AT).equals(code.now()), |code| {
                code.store(Slot::frame(header::DUE_AT), header::HAS_MOVED);
            });
        }
    }
}
