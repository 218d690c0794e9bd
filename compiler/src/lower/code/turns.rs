//! What code in the loops of a scene needs beyond the copies that unrolling makes.

use crowdc_grammar::Diagnostic;
use crowdc_grammar::expression::ExprId;
use crowdc_grammar::table;

use super::Code;
use crate::Type;
use crate::ir::Expr;
use crate::lower::context::value::{Expected, Value};

impl Code<'_, '_> {
    /// The value of an expression, if the turn settles it. A word in a cell is a name, except where a string is due.
    pub fn value_in_turn(&mut self, id: ExprId, hint: Expected) -> Option<Value> {
        if let Some((_, value)) = self.given.iter().find(|(given, _)| *given == id) {
            return Some(value.clone());
        }
        let span = Some(self.syntax(id).span)
            .filter(|span| span.turn != 0 && matches!(hint, Expected::Type(ty) if ty.is_string()))?;
        let cell = self.unit.sources[span.file.0 as usize].turns.cell_at(span)?;
        (cell.value != table::Value::Empty)
            .then(|| Value::new(Type::String, Expr::number(self.unit.pools.string(&cell.text))))
    }

    /// A constant bound or index, which may be written as `1e3`. Gives `None` after reporting an error.
    pub fn whole_number(&mut self, id: ExprId, what: &str) -> Option<i64> {
        let value = self.constant(id, Expected::Number);
        match (value.ty, value.word()) {
            (Type::Integer, Expr::Integer(number)) => Some(number),
            (Type::Float, Expr::Float(number)) if number.fract() == 0.0 => Some(number as i64),
            (Type::Float, Expr::Float(number)) => {
                let message = format!("{what} must be a whole number, not {number}");
                let error = Diagnostic::error("bad-value", self.syntax(id).span, message);
                self.fail(error.help("convert it with `floor`, `ceil` or `round`"));
                None
            }
            _ => None,
        }
    }
}
