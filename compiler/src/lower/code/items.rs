//! Values that are written out part by part: `{a, b}` for an array or a list, and `Order(fish, 2)` for a struct.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::Code;
use super::access::Access;
use super::operands::Operands;
use super::types::check_passed;
use super::wholes::store_defaults;
use crate::compounds::Shape;
use crate::ir::{Binary, Expr, Unary};
use crate::lower::context::symbols::Parameter;
use crate::lower::context::value::{Expected, Value};
use crate::{EnumId, Type, limits};

/// The type that items in braces have where `hint` is expected. It is `Invalid` after an error.
pub fn type_of_items(code: &mut Code, items: &[ExprId], hint: Expected, span: Span) -> Type {
    let count = items.len() as u32;
    let (message, help) = match hint {
        Expected::Type(Type::Invalid) => return Type::Invalid,
        Expected::Type(ty) => match code.unit.program.compounds.shape(ty) {
            Some(&Shape::Open { item }) => return list_of(code, item, count, span),
            Some(shape) if let Some(room) = shape.room() => {
                if count <= room {
                    return ty;
                }
                (
                    format!("{} has room for {room} items, not {count}", code.unit.program.a_type(ty)),
                    "make it longer".into(),
                )
            }
            shape => {
                let help = match shape {
                    Some(_) => format!("write `{}(…)`", code.unit.program.type_name(ty)),
                    None => "an array has a length, as in `name[3]`; a point is `vec(x, y)`".into(),
                };
                (format!("expected {}, found items in braces", code.unit.program.a_type(ty)), help)
            }
        },
        _ if items.is_empty() => ("nothing says what these items would be".into(), "declare a list".into()),
        _ => {
            let item = code.captured(|code| code.value(items[0], Expected::Any).ty).1;
            return list_of(code, item, count, span);
        }
    };
    code.fail(Diagnostic::error("type-mismatch", span, message).help(help)).ty
}

fn list_of(code: &mut Code, item: Type, count: u32, span: Span) -> Type {
    let shape = Shape::List { item, capacity: count.max(1) };
    if shape.words() > limits::FRAME_WORDS.into() {
        let message = format!("these items need room for more than {} values", limits::FRAME_WORDS);
        return code.fail(Diagnostic::error("too-large", span, message)).ty;
    }
    code.unit.sequence(shape)
}

pub fn lower_items(code: &mut Code, items: &[ExprId], hint: Expected, span: Span) -> Value {
    let ty = type_of_items(code, items, hint, span);
    let ty = check_passed(code.unit, ty, span);
    let Some(item) = code.unit.program.compounds.item(ty) else { return code.check_only(items) };
    let given = parts(code, items.iter().map(|&id| (id, item)));
    let mut bits = code.unit.program.compounds.default_words(ty);
    let first = first_item(code, ty, items.len(), &mut bits);
    let mut whole = code.constant_of(ty, &bits);
    whole.words.splice(first..first + given.len(), given);
    whole
}

/// Where the items begin in the words of an array or a list. A list's size is set.
fn first_item(code: &Code, ty: Type, count: usize, words: &mut [u64]) -> usize {
    let is_list = matches!(code.unit.program.compounds.shape(ty), Some(Shape::List { .. }));
    if is_list {
        words[0] = count as u64;
    }
    is_list.into()
}

/// The words of some values in a row. None of them can fail any more.
fn parts(code: &mut Code, given: impl Iterator<Item = (ExprId, Type)>) -> Vec<Expr> {
    let mut operands = Operands::default();
    for (id, ty) in given {
        code.push_operand(&mut operands, |code| {
            let value = code.value(id, Expected::Type(ty));
            code.share(value)
        });
    }
    operands.values.into_iter().flat_map(|value| value.words).collect()
}

/// Gives a target that is all zero the items one by one, so there can be any number of them. It must be pinned.
pub fn fill(code: &mut Code, target: &Access, items: &[ExprId], span: Span) {
    if type_of_items(code, items, Expected::Type(target.ty), span) == Type::Invalid {
        code.check_only(items);
        return;
    }
    if let Some(Shape::List { .. }) = code.unit.program.compounds.shape(target.ty) {
        code.store(target.slot(0), Expr::number(items.len()));
    }
    for (index, &id) in items.iter().enumerate() {
        code.scoped(|code| code.give_first(&target.item(code, Expr::number(index)), id));
    }
    if let Some(&Shape::Array { item, length, .. }) = code.unit.program.compounds.shape(target.ty)
        && item.is_compound()
    {
        let rest = i64::from(length) - items.len() as i64;
        code.count_up(rest.into(), span, |code, index| {
            store_defaults(code, &target.item(code, index.plus(Expr::number(items.len()))), span)
        });
    }
}

/// The words of a constant of any size. After an error they are zero.
pub fn constant_words(code: &mut Code, id: ExprId, ty: Type) -> Vec<u64> {
    let syntax = code.syntax(id);
    let ExprKind::Items(items) = &syntax.kind else {
        let value = code.constant(id, Expected::Type(ty)).widened(ty);
        return value.words.iter().filter_map(Expr::constant).collect();
    };
    let mut words = code.unit.program.compounds.default_words(ty);
    let own = type_of_items(code, items, Expected::Type(ty), syntax.span);
    if let Some(item) = code.unit.program.compounds.item(own) {
        let first = first_item(code, ty, items.len(), &mut words);
        let given: Vec<_> = items.iter().flat_map(|&id| constant_words(code, id, item)).collect();
        words[first..][..given.len()].copy_from_slice(&given);
    }
    words
}

/// `Order(fish, 2)`. The fields that are left out have their defaults.
pub fn construct(code: &mut Code, ty: Type, name: &Name, given: &[ExprId], span: Span) -> Value {
    let ty = check_passed(code.unit, ty, span);
    let members = code.unit.program.compounds.members(ty).to_vec();
    if ty == Type::Invalid {
        return code.check_only(given);
    }
    if given.len() > members.len() {
        let fields = members.iter().map(|it| (it.ty, it.name.as_str()));
        let signature = code.signature(&name.text, fields);
        return code.wrong_count(&name.text, &members.len().to_string(), &signature, given, span);
    }
    let words = parts(code, given.iter().zip(&members).map(|(&id, member)| (id, member.ty)));
    let mut whole = code.constant_of(ty, &code.unit.program.compounds.default_words(ty));
    whole.words.splice(..words.len(), words);
    whole
}

/// `Good(2)`: the value of an enum at that position.
pub fn enum_value(code: &mut Code, id: EnumId, name: &Name, given: &[ExprId], span: Span) -> Value {
    let position = Name { text: "position".into(), span };
    let Some(mut words) =
        code.arguments(name, &[Parameter { name: &position, ty: Type::Integer }], given, span)
    else {
        return Value::invalid();
    };
    let count = code.unit.program.enums[id.0 as usize].variants.len();
    let position = code.kept(Type::Integer, words.remove(0));
    let is_in_range = position
        .clone()
        .binary(Binary::Less, 0)
        .or(position.clone().binary(Binary::GreaterOrEqual, count as i64))
        .equals_zero();
    if is_in_range != Expr::Integer(1) {
        let what = format!(
            "the positions of `{}` are from 0 to {}",
            code.unit.program.type_name(Type::Enum(id)),
            count - 1
        );
        code.require(is_in_range, &what, position.clone().unary(Unary::FromInteger), span);
    }
    Value::new(Type::Enum(id), position)
}
