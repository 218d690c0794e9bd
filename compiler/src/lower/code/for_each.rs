//! `for (type item : …)`, over an array, a list or the values of an enum.

use crowdc_grammar::Span;
use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::hpts::tree::{self, StmtId};

use super::Code;
use super::access::{Access, Operand};
use super::scene_arrays::names_items;
use super::types::{declared_type, enum_named_by};
use super::wholes::clear;
use crate::Type;
use crate::compounds::Shape;
use crate::ir::{Binary, Expr};
use crate::lower::context::value::{Expected, Storage, Value};

enum Source {
    /// The type of an enum, and the number of its values.
    Enum(Type, usize),
    Items(Access),
}

pub fn lower_for_each<'a>(
    code: &mut Code<'_, 'a>,
    item: &'a tree::Variable,
    source: ExprId,
    body: StmtId,
    span: Span,
) {
    let declared = declared_type(code, item, true);
    let source_span = code.syntax(source).span;
    code.with_lists(|code| {
        let source = lower_source(code, source, declared);
        let position = code.local(Type::Integer);
        code.store(position.clone(), 0);
        // The size is read in each turn, since the body may change the list.
        let test = |code: &mut Code| {
            let size = match &source {
                Source::Enum(_, count) => Expr::number(*count),
                Source::Items(items) => items.size(code, span),
            };
            position.integer().binary(Binary::Less, size)
        };
        let turn = |code: &mut Code<'_, 'a>| {
            let next = match &source {
                Source::Enum(ty, _) => Operand::Value(Value::new(*ty, position.integer())),
                Source::Items(items) => Operand::Access(items.item(code, position.integer())),
            };
            // With `[]`, it has the type of the rows that it goes through.
            let compounds = &code.unit.program.compounds;
            let is_row = compounds.is_open(declared) && compounds.item(next.ty()) == compounds.item(declared);
            let variable = code.room_for(if is_row { next.ty() } else { declared }, item.name.span);
            if code.unit.program.compounds.has_items(variable.ty) {
                clear(code, &variable);
            }
            code.give(&Access::whole(variable.clone()), next, source_span);
            code.bind(&item.name, variable);
            code.inner(body);
        };
        let advance = |code: &mut Code| code.store(position.clone(), position.integer().plus(1));
        let repeat = |code: &mut Code<'_, 'a>| code.repeat(span, test, turn, advance);
        match &source {
            Source::Items(items) if matches!(items.variable.storage, Storage::Object { .. }) => {
                code.keeping_offset(repeat)
            }
            Source::Items(items) => code.keeping_index(items.bounds, repeat),
            Source::Enum(ty, _) => {
                code.keeping_index(code.unit.program.shape_fingerprint(*ty) as u32, repeat)
            }
        };
        Value::void()
    });
}

fn lower_source(code: &mut Code, id: ExprId, item: Type) -> Source {
    if let Some(id) = enum_named_by(code, id) {
        return Source::Enum(Type::Enum(id), code.unit.program.enums[id.0 as usize].variants.len());
    }
    let takes_type = match &code.syntax(id).kind {
        ExprKind::Items(_) => true,
        ExprKind::Name(word) => names_items(code, word),
        _ => false,
    };
    let hint = match takes_type && !code.unit.program.compounds.is_open(item) {
        true => Expected::Type(code.unit.sequence(Shape::Open { item })),
        false => Expected::Any,
    };
    let operand = code.operand(id, hint);
    match code.sequence(operand, id) {
        Some(items) => Source::Items(items.pinned(code)),
        None => Source::Enum(Type::Invalid, 0),
    }
}
