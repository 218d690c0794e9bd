//! Joins strings, and turns values into text for `print`.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::{Diagnostic, Span};

use super::Code;
use super::access::Operand;
use super::open_lists::stacked;
use crate::ir::{Binary, Expr, Host};
use crate::lower::context::value::{Expected, Value};
use crate::{Decimal, Type, limits};

/// An expression of any type, for `print` or `+`. What is too large for a value has become text.
pub fn shown(code: &mut Code, id: ExprId) -> Value {
    let span = code.syntax(id).span;
    code.with_lists(|code| match code.operand(id, Expected::Any) {
        operand
            if code.unit.program.compounds.is_open(operand.ty())
                || operand.ty().words() > limits::PASSED_WORDS =>
        {
            show(code, operand, span)
        }
        operand => {
            let value = operand.load(code, span);
            if value.ty == Type::Text { value } else { code.convert(value, Expected::Any, span) }
        }
    })
}

fn show(code: &mut Code, operand: Operand, span: Span) -> Value {
    let ty = operand.ty();
    let words = match code.unit.program.compounds.is_open(ty) {
        true => operand.load(code, span).words,
        false => vec![stacked(code, operand, span), 1.into()],
    };
    code.must_poll = true;
    code.formatted(Host::Show, vec![Value { ty, words }], span);
    code.result(Type::Text)
}

pub fn join(code: &mut Code, left: Value, right: Value, span: Span) -> Value {
    if let [Some(first), Some(second)] = [&left, &right].map(|side| constant_text(code, side)) {
        if first.len() + second.len() > limits::JOINED_BYTES {
            let message = format!("this string would be longer than {} bytes", limits::JOINED_BYTES);
            return code.fail(Diagnostic::error("too-large", span, message));
        }
        return Value::new(Type::String, Expr::number(code.unit.pools.string(&(first + &second))));
    }
    // An agent that has left shows as `none`.
    code.must_poll = true;
    code.formatted(Host::Join, vec![left, right], span);
    code.last_join = Some(span);
    code.result(Type::Text)
}

/// A constant as `print` shows it, unless only the running world can tell.
fn constant_text(code: &Code, value: &Value) -> Option<String> {
    let words: Vec<_> = value.words.iter().map(Expr::constant).collect::<Option<_>>()?;
    let program = &code.unit.program;
    let float = |index: usize| Decimal(f64::from_bits(words[index]));
    let index = words[0] as usize;
    Some(match value.ty {
        Type::String => code.unit.pools.text_of(index).into(),
        Type::Integer => (words[0] as i64).to_string(),
        Type::Float => float(0).to_string(),
        Type::Boolean => (index != 0).to_string(),
        Type::Vec => format!("({} {})", float(0), float(1)),
        Type::Enum(id) => program.enums[id.0 as usize].variants.get(index)?.clone(),
        Type::Place => program.scene.places.get(index.checked_sub(1)?)?.name.clone(),
        Type::Object => program.objects.placed.get(index.checked_sub(1)?)?.name.clone(),
        _ => return None,
    })
}

/// Makes a plain string of one that may have been joined. Where the text does not tell, it is tested at run time.
pub fn storable(code: &mut Code, text: Value, span: Span) -> Value {
    if code.last_join == Some(span) {
        let message = "a string that is joined at run time cannot be stored, or held while code waits";
        let error = Diagnostic::error("misplaced", span, message);
        let help = "pass it to `print`, `play`, `record` or a FUNCTION, or store its parts";
        return code.fail(error.help(help));
    }
    let word = code.shared(Type::Text, text.word());
    code.when(word.clone().binary(Binary::Less, 0), |code| code.host(Host::FailJoined, [word.clone()], span));
    Value::new(Type::String, code.kept(Type::String, word))
}

/// Whether two strings are equal, of which either may have been joined.
pub fn same_text(code: &mut Code, left: Expr, right: Expr, span: Span) -> Expr {
    let [left, right] = [left, right].map(|word| code.shared(Type::Text, word));
    let same = code.local(Type::Boolean);
    code.store(same.clone(), left.clone().equals(right.clone()));
    code.when(left.clone().binary(Binary::Or, right.clone()).binary(Binary::Less, 0), |code| {
        code.host(Host::CompareStrings, [left, right], span);
        let order = code.result(Type::Integer).word();
        code.store(same.clone(), order.equals_zero());
    });
    same.integer()
}
