//! Comparisons, and jumps on them.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{self as clif, InstBuilder, Value};
use crowdc_compiler::ir::{Binary, Expr};

use super::translator::Translator;

/// The most nodes of a comparison that is worth making when its result may not be needed.
const CHEAP: usize = 9;

pub enum Comparison {
    Integers(IntCC),
    Floats(FloatCC),
}

impl Comparison {
    pub fn of(operation: Binary) -> Option<Comparison> {
        use Comparison::{Floats, Integers};
        Some(match operation {
            Binary::Equal => Integers(IntCC::Equal),
            Binary::NotEqual => Integers(IntCC::NotEqual),
            Binary::Less => Integers(IntCC::SignedLessThan),
            Binary::LessOrEqual => Integers(IntCC::SignedLessThanOrEqual),
            Binary::Greater => Integers(IntCC::SignedGreaterThan),
            Binary::GreaterOrEqual => Integers(IntCC::SignedGreaterThanOrEqual),
            Binary::FloatEqual => Floats(FloatCC::Equal),
            Binary::FloatNotEqual => Floats(FloatCC::NotEqual),
            Binary::FloatLess => Floats(FloatCC::LessThan),
            Binary::FloatLessOrEqual => Floats(FloatCC::LessThanOrEqual),
            Binary::FloatGreater => Floats(FloatCC::GreaterThan),
            Binary::FloatGreaterOrEqual => Floats(FloatCC::GreaterThanOrEqual),
            _ => return None,
        })
    }
}

/// `min` or `max` of two floats as it is lowered: `b < a || a != a ? b : a`, or the same with `>`. Gives `a`, `b`, and
/// whether it is the greater that is chosen.
pub fn extreme(expr: &Expr) -> Option<([&Expr; 2], bool)> {
    let Expr::Select(parts) = expr else { return None };
    let [Expr::Binary(Binary::Or, tests), b, a] = &**parts else { return None };
    let [Expr::Binary(order, compared), Expr::Binary(Binary::FloatNotEqual, itself)] = &**tests else {
        return None;
    };
    // By their bits, since -0 equals 0.
    let is = |x: &Expr, y: &Expr| is_leaf(x) && x.constant() == y.constant() && x == y;
    let is_extreme = matches!(order, Binary::FloatLess | Binary::FloatGreater)
        && is(&compared[0], b)
        && [&compared[1], &itself[0], &itself[1]].into_iter().all(|it| is(it, a));
    is_extreme.then_some(([a, b], *order == Binary::FloatGreater))
}

/// Whether it is cheaper to evaluate than to branch around, and safe to.
pub fn is_leaf(expr: &Expr) -> bool {
    match expr {
        Expr::Load(_, slot) => slot.index().is_none(),
        _ => expr.constant().is_some(),
    }
}

/// Whether it takes a few quick instructions, and can neither fail nor read out of range.
fn is_quick(expr: &Expr) -> bool {
    use Binary::*;
    match expr {
        Expr::Binary(Add | Subtract | FloatAdd | FloatSubtract | FloatMultiply, operands) => {
            operands.iter().all(is_quick)
        }
        _ => is_leaf(expr),
    }
}

/// The two sides of an `&&`.
fn conjunction(expr: &Expr) -> Option<[&Expr; 2]> {
    match expr {
        Expr::Select(parts) if parts[2] == Expr::Integer(0) => Some([&parts[0], &parts[1]]),
        _ => None,
    }
}

/// Whether it is a cheap comparison, or an `&&` of such. An equality does not count as the first: it seldom holds,
/// so a jump on it is foreseen, and saves the rest.
fn is_plain_test(expr: &Expr, is_first: bool) -> bool {
    match (conjunction(expr), expr) {
        (Some([left, right]), _) => is_plain_test(left, is_first) && is_plain_test(right, false),
        (_, Expr::Binary(Binary::Equal | Binary::FloatEqual, _)) if is_first => false,
        (_, Expr::Binary(operation, operands)) => {
            Comparison::of(*operation).is_some() && expr.size() <= CHEAP && operands.iter().all(is_quick)
        }
        _ => false,
    }
}

impl Translator<'_, '_, '_> {
    /// Jumps on a condition, without making values of its `&&`, `||` and `!`.
    pub fn branch(&mut self, condition: &Expr, then: clif::Block, otherwise: clif::Block) {
        match condition {
            Expr::Binary(Binary::Equal, operands) if operands[1] == Expr::Integer(0) => {
                self.branch(&operands[0], otherwise, then)
            }
            // A guard is false in most steps, while each side of its `&&` may be anyone's guess. So one jump on the
            // whole is foreseen where two would not be.
            Expr::Select(_) if is_plain_test(condition, true) => {
                let holds = self.all_hold(condition);
                self.builder.ins().brif(holds, then, &[], otherwise, &[]);
            }
            Expr::Select(parts) => {
                let arms = [&parts[1], &parts[2]];
                let targets = arms.map(|arm| match arm.constant() {
                    Some(0) => otherwise,
                    Some(_) => then,
                    None => self.builder.create_block(),
                });
                self.branch(&parts[0], targets[0], targets[1]);
                for (target, arm) in targets.into_iter().zip(arms).filter(|(_, arm)| arm.constant().is_none())
                {
                    self.enter(target);
                    self.branch(arm, then, otherwise);
                }
            }
            _ => {
                let condition = self.value(condition);
                self.builder.ins().brif(condition, then, &[], otherwise, &[]);
            }
        }
    }

    fn all_hold(&mut self, test: &Expr) -> Value {
        let Some(sides) = conjunction(test) else {
            let holds = self.value(test);
            return self.builder.ins().ireduce(I8, holds);
        };
        let [left, right] = sides.map(|side| self.all_hold(side));
        self.builder.ins().band(left, right)
    }
}
