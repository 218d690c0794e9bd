//! The operands of one operation, while they are lowered from left to right.

use crowdc_grammar::Span;
use crowdc_grammar::expression::{ExprId, ExprKind};

use super::Code;
use crate::lower::context::value::Value;

/// Values that are lowered one after another.
#[derive(Default)]
pub struct Operands {
    pub values: Vec<Value>,
    /// How many of the values are safe from later effects.
    pub kept: usize,
    /// Where one of them joins strings at run time.
    pub join: Option<Span>,
}

impl Operands {
    /// Takes the last two values.
    pub fn pair(mut self) -> (Value, Value) {
        let mut last = || self.values.pop().unwrap_or_else(Value::invalid);
        let right = last();
        (last(), right)
    }
}

/// Whether evaluating the expression may change a variable.
pub fn has_effects(code: &Code, id: ExprId) -> bool {
    let kind = &code.syntax(id).kind;
    let mut found =
        matches!(kind, ExprKind::Call { .. } | ExprKind::Assign { .. } | ExprKind::Increment { .. });
    kind.for_each_operand(|operand| found = found || has_effects(code, operand));
    found
}
