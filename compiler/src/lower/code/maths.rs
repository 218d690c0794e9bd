//! The built-in maths, written out in IR operations so that both engines and constants share it.

use crowdc_grammar::Span;
use crowdc_grammar::expression::ExprId;

use super::Code;
use crate::Type;
use crate::builtins::{Constant, Maths, Outcome};
use crate::input::scripts::{Script, Tree};
use crate::ir::{Binary, Checked, Expr, Unary};
use crate::lower::context::value::{Expected, Value};

/// The value of `PI` or its like.
pub fn built_in_constant(script: &Script, word: &str) -> Option<Value> {
    let constant = Constant::named(word, matches!(script.tree, Tree::Hpts(_)))?;
    Some(Value::new(Type::Float, constant.value))
}

pub fn lower_maths(code: &mut Code, maths: Maths, result: Outcome, values: Vec<Value>, span: Span) -> Value {
    if values.iter().any(|value| value.ty == Type::Invalid) {
        return Value::invalid();
    }
    let number =
        if values.iter().all(|value| value.ty == Type::Integer) { Type::Integer } else { Type::Float };
    let ty = if let Outcome::Of(ty) = result { ty } else { number };
    // Most of these use a word twice or out of order.
    let in_order = matches!(
        maths,
        Maths::Unary(_) | Maths::Binary(_) | Maths::Whole(_) | Maths::Scale(_) | Maths::Dot | Maths::Distance
    );
    let mut words = Vec::new();
    for value in values {
        let value = if value.ty.is_number() { value.widened(number) } else { value };
        words.extend(if in_order { value } else { code.share(value) }.words);
    }
    let word = |index: usize| words[index].clone();
    let site = code.unit.program.site(span);
    let single = match maths {
        Maths::Same => return Value { ty, words },
        Maths::Unary(operation) => word(0).unary(operation),
        Maths::Binary(operation) => word(0).binary(operation, word(1)),
        Maths::Whole(_) if number == Type::Integer => word(0),
        Maths::Whole(rounding) => {
            rounding.into_iter().fold(word(0), Expr::unary).checked(Checked::Truncate, 0, site)
        }
        Maths::Abs if ty == Type::Float => word(0).unary(Unary::Abs),
        Maths::Abs => {
            let negated = Expr::Integer(0).checked(Checked::Subtract, word(0), site);
            word(0).binary(Binary::Less, 0).select(negated, word(0))
        }
        Maths::Min => extreme(ty, false, word(0), word(1)),
        Maths::Max => extreme(ty, true, word(0), word(1)),
        Maths::Clamp => {
            let raised = code.shared(ty, extreme(ty, true, word(0), word(1)));
            extreme(ty, false, raised, word(2))
        }
        Maths::Length => length(word(0), word(1)),
        Maths::Dot => dot([word(0), word(1)], [word(2), word(3)]),
        Maths::Scale(factor) => word(0).binary(Binary::FloatMultiply, factor),
        Maths::Cross => cross([word(0), word(1)], [word(2), word(3)]),
        Maths::Angle => {
            let [from, to] = [[word(0), word(1)], [word(2), word(3)]];
            // Adding zero turns -0 into 0, so that a zero vec gives 0 and opposite ones give PI.
            let [sine, cosine] =
                [cross(from.clone(), to.clone()), dot(from, to)].map(|it| it.binary(Binary::FloatAdd, 0.0));
            sine.binary(Binary::Atan2, cosine)
        }
        Maths::Rotate => {
            let [sine, cosine] =
                [Unary::Sin, Unary::Cos].map(|it| code.shared(Type::Float, word(2).unary(it)));
            let [vec, turn] = [[word(0), word(1)], [sine, cosine]];
            return Value { ty, words: vec![cross(vec.clone(), turn.clone()), dot(vec, turn)] };
        }
        Maths::Distance => {
            let [x, y] =
                [0, 1].map(|at| code.shared(ty, word(at).binary(Binary::FloatSubtract, word(at + 2))));
            length(x, y)
        }
        Maths::Normalize => {
            let length = code.shared(Type::Float, length(word(0), word(1)));
            let is_zero = || length.clone().binary(Binary::FloatEqual, 0.0);
            let unit = |at| is_zero().select(0.0, word(at).binary(Binary::FloatDivide, length.clone()));
            return Value { ty, words: vec![unit(0), unit(1)] };
        }
    };
    Value::new(ty, single)
}

/// Mixes two numbers, or two vecs. The formula is exact at both ends.
pub fn lower_lerp(code: &mut Code, [a, b, t]: [ExprId; 3]) -> Value {
    let values = code.values([(a, Expected::Any), (b, Expected::Any), (t, Expected::Type(Type::Float))]);
    if values.iter().any(|value| value.ty == Type::Invalid) {
        return Value::invalid();
    }
    let ty = if values[..2].iter().any(|value| value.ty == Type::Vec) { Type::Vec } else { Type::Float };
    let mut operands = Vec::new();
    for ((value, id), ty) in values.into_iter().zip([a, b, t]).zip([ty, ty, Type::Float]) {
        let value = code.convert(value, Expected::Type(ty), code.syntax(id).span);
        operands.push(code.share(value).words);
    }
    let share_of_b = &operands[2][0];
    let share_of_a = Expr::Float(1.0).binary(Binary::FloatSubtract, share_of_b.clone());
    let mix = |(a, b): (&Expr, &Expr)| dot([a.clone(), b.clone()], [share_of_a.clone(), share_of_b.clone()]);
    Value { ty, words: operands[0].iter().zip(&operands[1]).map(mix).collect() }
}

fn cross([ax, ay]: [Expr; 2], [bx, by]: [Expr; 2]) -> Expr {
    ax.binary(Binary::FloatMultiply, by).binary(Binary::FloatSubtract, ay.binary(Binary::FloatMultiply, bx))
}

fn dot([ax, ay]: [Expr; 2], [bx, by]: [Expr; 2]) -> Expr {
    ax.binary(Binary::FloatMultiply, bx).binary(Binary::FloatAdd, ay.binary(Binary::FloatMultiply, by))
}

fn length(x: Expr, y: Expr) -> Expr {
    dot([x.clone(), y.clone()], [x, y]).unary(Unary::Sqrt)
}

/// The lesser or the greater of two shared words. Processors differ over NaN and over −0, so this
/// says in comparisons what happens.
fn extreme(ty: Type, greater: bool, a: Expr, b: Expr) -> Expr {
    let takes_b = if ty == Type::Integer {
        b.clone().binary(if greater { Binary::Greater } else { Binary::Less }, a.clone())
    } else {
        let beats =
            b.clone().binary(if greater { Binary::FloatGreater } else { Binary::FloatLess }, a.clone());
        beats.binary(Binary::Or, a.clone().binary(Binary::FloatNotEqual, a.clone()))
    };
    takes_b.select(b, a)
}
