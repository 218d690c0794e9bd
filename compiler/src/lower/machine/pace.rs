//! `FREQUENCY`: a machine that moves, acts and integrates only in some steps.

use super::{Lowering, word};
use crate::frame::{Status, header};
use crate::ir::{Binary, Checked, Expr, Slot, Unary};
use crate::lower::code::Code;
use crate::{Type, limits};

impl<'a> Lowering<'a> {
    /// Works out the period, when the machine starts.
    pub(super) fn set_pace(&self, code: &mut Code<'_, 'a>) {
        let Some(((id, text), pace)) = self.shape.tree.frequency.zip(self.shape.pace) else { return };
        code.at(text, |code| {
            let (hertz, span) =
                (code.drawn(Some(id), 1.0, "FREQUENCY", 1e-9..=f64::INFINITY), code.syntax(id).span);
            code.require(
                hertz.clone().binary(Binary::FloatGreater, 0.0),
                "a FREQUENCY must be more than 0",
                hertz.clone(),
                span,
            );
            let turns = hertz.binary(Binary::FloatMultiply, code.unit.program.scene.dt);
            let steps = code
                .kept(Type::Float, Expr::Float(1.0).binary(Binary::FloatDivide, turns).unary(Unary::Round));
            let whole = steps.clone().checked(Checked::Truncate, 0, code.unit.site(span));
            let at_most =
                steps.clone().binary(Binary::FloatGreater, limits::STEPS as f64).select(limits::STEPS, whole);
            code.store(Slot::frame(pace), steps.binary(Binary::FloatLess, 1.0).select(1, at_most));
        });
        code.store(Slot::frame(pace + 1), code.now());
    }

    /// Whether this step is one of its turns, if not all are.
    pub(super) fn has_turn(&self, code: &mut Code) -> Option<Expr> {
        let is_due = code.now().binary(Binary::GreaterOrEqual, word(self.shape.pace? + 1));
        Some(code.kept(Type::Boolean, word(header::STATUS).equals(Status::Fresh).or(is_due)))
    }

    /// A turn that came late, as under a budget, does not shift those after it.
    pub(super) fn await_next_turn(&self, code: &mut Code) {
        let Some(pace) = self.shape.pace else { return };
        let site = code.unit.site(self.shape.tree.name.span);
        code.when(code.now().binary(Binary::GreaterOrEqual, word(pace + 1)), |code| {
            let late = code.now().binary(Binary::Subtract, word(pace + 1)).checked(
                Checked::Remainder,
                word(pace),
                site,
            );
            code.store(Slot::frame(pace + 1), code.now().plus(word(pace)).binary(Binary::Subtract, late));
        });
        code.wake_at(word(pace + 1));
    }
}
