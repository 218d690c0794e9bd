//! Lowers each part of a condition by itself, as more cases of a test function. Only a debugger runs those.

use crowdc_grammar::expression::{ExprId, ExprKind, Operator};

use super::Code;
use crate::ir::{Binary, Block, Expr};
use crate::program::conditions::Parts;

pub struct PartTests {
    /// The test function's argument for the first part. Lower ones are for whole conditions.
    first: usize,
    cases: Vec<Block>,
}

type Lower<'l, 'a> = &'l dyn Fn(&mut Code<'_, 'a>, ExprId) -> Expr;

impl PartTests {
    pub fn after(whole_conditions: usize) -> PartTests {
        PartTests { first: whole_conditions, cases: Vec::new() }
    }

    /// The parts of a condition, if it has several. `lower` gives whether one holds.
    pub fn split<'a>(&mut self, code: &mut Code<'_, 'a>, id: ExprId, lower: Lower<'_, 'a>) -> Option<Parts> {
        let ExprKind::Binary { operator: operator @ (Operator::And | Operator::Or), left, right } =
            code.syntax(id).kind
        else {
            return None;
        };
        let sides = [left, right]
            .map(|side| self.split(code, side, lower).unwrap_or_else(|| self.add(code, side, lower)));
        Some(if operator == Operator::And { Parts::Both(sides.into()) } else { Parts::Either(sides.into()) })
    }

    fn add<'a>(&mut self, code: &mut Code<'_, 'a>, id: ExprId, lower: Lower<'_, 'a>) -> Parts {
        let argument = self.first + self.cases.len();
        self.cases.push(code.block(|code| {
            code.scoped(|code| {
                let holds = lower(code, id);
                code.return_integer(holds);
            })
        }));
        Parts::One(code.syntax(id).span, argument as u32)
    }

    /// Emits the choice among the parts, by the test function's argument.
    pub fn emit(self, code: &mut Code, argument: Expr) {
        code.switch(argument.binary(Binary::Subtract, Expr::number(self.first)), self.cases, Code::append);
    }
}
