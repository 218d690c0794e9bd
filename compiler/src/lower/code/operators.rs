//! Arithmetic, comparisons and logic.

use crowdc_grammar::expression::{ExprId, ExprKind, Operator};
use crowdc_grammar::{Diagnostic, Span};

use super::Code;
use super::access::Operand;
use super::expression::common_type;
use super::operands::{Operands, has_effects};
use super::strings::{join, same_text, shown};
use super::wholes::{can_compare, copied, equal};
use crate::Type;
use crate::compounds::Shape;
use crate::ir::{Binary, Block, Checked, Expr, Host, Kind, Unary};
use crate::lower::context::value::{Expected, Value};

impl Code<'_, '_> {
    pub fn negate(&mut self, operand: ExprId, span: Span) -> Value {
        let value = self.expression(operand, Expected::Number);
        match value.ty {
            Type::Integer => {
                let site = self.unit.program.site(span);
                Value::new(Type::Integer, Expr::Integer(0).checked(Checked::Subtract, value.word(), site))
            }
            ty @ (Type::Float | Type::Vec) => {
                Value { ty, words: value.words.into_iter().map(|word| word.unary(Unary::Negate)).collect() }
            }
            _ => self.convert(value, Expected::Number, self.syntax(operand).span),
        }
    }

    pub fn binary(&mut self, operator: Operator, left: ExprId, right: ExprId, span: Span) -> Value {
        match operator {
            Operator::And | Operator::Or => {
                let condition = self.condition(left);
                let rest = self.captured(|code| Value::new(Type::Boolean, code.condition(right)));
                let settled = (Block::new(), Value::new(Type::Boolean, i64::from(operator == Operator::Or)));
                self.choose(
                    condition,
                    if operator == Operator::And { [rest, settled] } else { [settled, rest] },
                    span,
                )
            }
            Operator::Equal | Operator::NotEqual => {
                self.with_lists(|code| code.equality(operator, left, right, span))
            }
            _ => {
                let mut operands = Operands::default();
                for operand in [left, right] {
                    // What is added to a string is shown, however large it is.
                    let joins = operator == Operator::Add
                        && operands.values.first().is_some_and(|it| it.ty.is_string());
                    self.push_operand(&mut operands, |code| {
                        if joins {
                            return shown(code, operand);
                        }
                        let value = code.expression(operand, Expected::Any);
                        let span = code.syntax(operand).span;
                        if value.ty == Type::Text { value } else { code.convert(value, Expected::Any, span) }
                    });
                }
                let (left, right) = operands.pair();
                self.operate(operator, left, right, span)
            }
        }
    }

    /// Lowers `==` or `!=`. A side that is a bare word or in braces means what the other side needs.
    fn equality(&mut self, operator: Operator, left: ExprId, right: ExprId, span: Span) -> Value {
        let is_bare = |id| match &self.syntax(id).kind {
            ExprKind::Name(word) => !self.is_variable_or_constant(word),
            kind => matches!(kind, ExprKind::Items(_)),
        };
        let is_sensed = [left, right].into_iter().any(|id| self.is_sensing(id));
        let is_swapped = is_bare(left) && !is_bare(right);
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let first = self.operand(left, Expected::Any);
        let ty = first.ty();
        let hint = match (ty, &self.syntax(right).kind) {
            (Type::None, _) => Expected::Any,
            (_, ExprKind::Name(word)) if self.is_variable_or_constant(word) => Expected::Any,
            (_, ExprKind::Items(_)) if let Some(item) = self.unit.program.compounds.item(ty) => {
                Expected::Type(self.unit.sequence(Shape::Open { item }))
            }
            _ => Expected::Type(ty),
        };
        let [first, second] = if ty.is_compound() {
            let may_change = has_effects(self, right) && !self.unit.program.compounds.is_open(ty);
            let first = if may_change { Operand::Access(copied(self, first, ty, span)) } else { first };
            [first, self.operand(right, hint)]
        } else {
            let value = first.load(self, self.syntax(left).span);
            let value = if ty == Type::Text {
                value
            } else {
                self.convert(value, Expected::Any, self.syntax(left).span)
            };
            let mut operands = Operands { values: vec![value], ..Operands::default() };
            self.push_operand(&mut operands, |code| code.expression(right, hint));
            <[Value; 2]>::from(operands.pair()).map(Operand::Value)
        };
        let [left, right] = if is_swapped { [second, first] } else { [first, second] };
        if !can_compare(&self.unit.program.compounds, left.ty(), right.ty()) {
            return self.misapplied(operator, left.ty(), right.ty(), span);
        }
        let is_valid = ![left.ty(), right.ty()].contains(&Type::Invalid);
        let must_poll = self.must_poll;
        let is_against_none =
            [&left, &right].iter().any(|side| matches!(side, Operand::Value(it) if it.words.iter().all(|word| word.constant().is_some())));
        let holds = if is_valid { equal(self, left, right, span) } else { Expr::Integer(1) };
        // A sense wakes the machine when its agent leaves, so there is no need to look for that in every step.
        if is_sensed && is_against_none {
            self.must_poll = must_poll;
        }
        Value::new(Type::Boolean, if operator == Operator::Equal { holds } else { holds.equals_zero() })
    }

    /// Lowers arithmetic or an ordering.
    pub fn operate(&mut self, operator: Operator, left: Value, right: Value, span: Span) -> Value {
        use Operator::{Add, Divide, Multiply, Subtract};
        let is_valid = ![left.ty, right.ty].contains(&Type::Invalid);
        if operator == Add && is_valid && (left.ty.is_string() || right.ty.is_string()) {
            return join(self, left, right, span);
        }
        let meaning = operations(operator);
        let [left, right] =
            [left, right].map(|it| if it.ty == Type::Emotion { it.widened(Type::Float) } else { it });
        match (left.ty, right.ty, meaning) {
            (Type::Invalid, ..) | (_, Type::Invalid, _) => Value::invalid(),
            (Type::Integer, Type::Integer, Some(Operations::Arithmetic(integer, _))) => {
                let site = self.unit.program.site(span);
                Value::new(Type::Integer, left.word().checked(integer, right.word(), site))
            }
            (Type::Integer, Type::Integer, Some(Operations::Order(integer, _))) => {
                Value::new(Type::Boolean, left.word().binary(integer, right.word()))
            }
            (a, b, Some(Operations::Arithmetic(_, float) | Operations::Order(_, float)))
                if a.is_number() && b.is_number() =>
            {
                let ty =
                    if matches!(meaning, Some(Operations::Order(..))) { Type::Boolean } else { Type::Float };
                Value::new(
                    ty,
                    left.widened(Type::Float).word().binary(float, right.widened(Type::Float).word()),
                )
            }
            (Type::String | Type::Text, Type::String | Type::Text, Some(Operations::Order(integer, _))) => {
                self.host(Host::CompareStrings, [left.word(), right.word()], span);
                Value::new(Type::Boolean, self.result(Type::Integer).word().binary(integer, 0))
            }
            (Type::Vec, Type::Vec, Some(Operations::Arithmetic(_, float)))
                if matches!(operator, Add | Subtract) =>
            {
                let words = left.words.into_iter().zip(right.words).map(|(a, b)| a.binary(float, b));
                Value { ty: Type::Vec, words: words.collect() }
            }
            (Type::Vec, b, Some(Operations::Arithmetic(_, float)))
                if b.is_number() && matches!(operator, Multiply | Divide) =>
            {
                self.scale(left, float, right)
            }
            (a, Type::Vec, _) if a.is_number() && operator == Multiply => {
                self.scale(right, Binary::FloatMultiply, left)
            }
            (a, b, _) => self.misapplied(operator, a, b, span),
        }
    }

    fn scale(&mut self, vec: Value, operation: Binary, number: Value) -> Value {
        let factor = self.shared(Type::Float, number.widened(Type::Float).word());
        Value {
            ty: Type::Vec,
            words: vec.words.into_iter().map(|word| word.binary(operation, factor.clone())).collect(),
        }
    }

    fn misapplied(&mut self, operator: Operator, left: Type, right: Type, span: Span) -> Value {
        let help = match (left, right) {
            (Type::Enum(_), _) | (_, Type::Enum(_))
                if !matches!(operator, Operator::Equal | Operator::NotEqual) =>
            {
                Some("`int(…)` gives the position of an enum's value")
            }
            (Type::Vec, Type::Vec) if operator == Operator::Multiply => {
                Some("for the dot product, call `dot`")
            }
            (a, b)
                if [a, b].iter().all(|ty| ty.is_located() || *ty == Type::Vec)
                    && [a, b] != [Type::Vec; 2] =>
            {
                Some("an agent, a place or an object has a `.position`")
            }
            (Type::Boolean, number) if number.is_number() => {
                Some("comparisons do not chain: write `a < b && b < c`")
            }
            _ => None,
        };
        let [left, right] = [left, right].map(|ty| self.unit.program.a_type(ty));
        let message = format!("`{}` does not work on {left} and {right}", operator.symbol());
        self.fail(Diagnostic {
            help: help.map(String::from),
            ..Diagnostic::error("type-mismatch", span, message)
        })
    }
}

/// Whether two values are equal that are no compounds, and have a common type.
pub fn are_equal(code: &mut Code, left: Value, right: Value, span: Span) -> Expr {
    let ty = common_type(left.ty, right.ty).unwrap_or(Type::Invalid);
    let [mut left, mut right] = [left, right].map(|side| side.widened(ty));
    if ty == Type::Text {
        return same_text(code, left.word(), right.word(), span);
    }
    if ty == Type::Agent {
        left = present(code, left, span);
        right = present(code, right, span);
    }
    let test = if ty.kind() == Kind::Float { Binary::FloatEqual } else { Binary::Equal };
    let tests = left.words.into_iter().zip(right.words).map(|(a, b)| a.binary(test, b));
    tests.reduce(Expr::and).unwrap_or(Expr::Integer(0))
}

/// Turns an agent that has left into `none`, for a comparison.
fn present(code: &mut Code, agent: Value, span: Span) -> Value {
    if agent.words[0].constant().is_some() {
        return agent;
    }
    code.must_poll = true;
    code.host(Host::Present, agent.words, span);
    code.result(Type::Agent)
}

/// What an operator does to integers, and to floats.
#[derive(Copy, Clone)]
enum Operations {
    Arithmetic(Checked, Binary),
    Order(Binary, Binary),
}

fn operations(operator: Operator) -> Option<Operations> {
    use Operations::{Arithmetic, Order};
    Some(match operator {
        Operator::Add => Arithmetic(Checked::Add, Binary::FloatAdd),
        Operator::Subtract => Arithmetic(Checked::Subtract, Binary::FloatSubtract),
        Operator::Multiply => Arithmetic(Checked::Multiply, Binary::FloatMultiply),
        Operator::Divide => Arithmetic(Checked::Divide, Binary::FloatDivide),
        Operator::Remainder => Arithmetic(Checked::Remainder, Binary::FloatRemainder),
        Operator::Less => Order(Binary::Less, Binary::FloatLess),
        Operator::LessOrEqual => Order(Binary::LessOrEqual, Binary::FloatLessOrEqual),
        Operator::Greater => Order(Binary::Greater, Binary::FloatGreater),
        Operator::GreaterOrEqual => Order(Binary::GreaterOrEqual, Binary::FloatGreaterOrEqual),
        Operator::Equal | Operator::NotEqual | Operator::And | Operator::Or => return None,
    })
}
