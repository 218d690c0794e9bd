//! `size`, and the calls that change a list: `push`, `pop`, `remove` and `clear`.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::{Diagnostic, Span};

use super::Code;
use super::access::{Access, Operand};
use super::attributes::word_of_attribute;
use super::types::{check_passed, enum_named_by};
use super::wholes::{copy, require_room};
use crate::Type;
use crate::compounds::Shape;
use crate::ir::{Binary, Checked, Expr, Host, ListEdit, Unary};
use crate::lower::context::value::{Expected, Value};

pub fn size(code: &mut Code, id: ExprId, span: Span) -> Value {
    if let Some(id) = enum_named_by(code, id) {
        return Value::new(
            Type::Integer,
            Expr::number(code.unit.program.enums[id.0 as usize].variants.len()),
        );
    }
    code.with_lists(|code| {
        let operand = code.operand(id, Expected::Any);
        let Some(items) = code.sequence(operand, id) else { return Value::invalid() };
        let items = items.pinned(code);
        Value::new(Type::Integer, items.size(code, span))
    })
}

/// A list that is about to change. It is pinned.
struct List {
    access: Access,
    item: Type,
    capacity: u32,
    span: Span,
}

impl List {
    /// Gives `None` after reporting an error.
    fn new(code: &mut Code, given: &[ExprId], span: Span) -> Option<List> {
        let found =
            code.assignable(given[0]).and_then(|access| match code.unit.program.compounds.shape(access.ty) {
                Some(&Shape::List { item, capacity }) => Some(List { access, item, capacity, span }),
                _ => {
                    let message = format!("expected a list, found {}", code.unit.program.a_type(access.ty));
                    let error = Diagnostic::error("type-mismatch", code.syntax(given[0]).span, message);
                    code.fail(error.help("a list is declared with its most items, as in `float gaps[..8];`"));
                    None
                }
            });
        if found.is_none() {
            code.check_only(&given[1..]);
        }
        found
    }

    fn size(&self, code: &mut Code) -> Expr {
        let size = self.access.size(code, self.span);
        code.kept(Type::Integer, size)
    }

    fn resize(&self, code: &mut Code, size: Expr) {
        self.access.part(Type::Integer, 0).store(code, Value::new(Type::Integer, size), self.span);
    }

    /// Leaves the change to the world, so that those of many agents in one step all count.
    fn edit_shared(&self, code: &mut Code, edit: ListEdit, index: Expr, item: Value) {
        let slot = self.access.slot(0);
        let at = match self.access.remote() {
            Some((agent, attribute)) => {
                let [agent, attribute, word] = word_of_attribute(agent, attribute, &slot, &code.unit.agents);
                [agent, attribute.plus(1), word]
            }
            None => [0.into(), 0.into(), slot.position(0)],
        };
        let how = [i64::from(self.capacity).into(), edit.into(), index];
        code.host(Host::EditList, [&at[..], &how, &item.words].concat(), self.span);
    }

    /// `index` is in range, and cheap to use twice.
    fn remove(&self, code: &mut Code, index: Expr, size: Expr, is_last: bool) {
        let span = self.span;
        if self.access.is_shared() {
            let item = self.access.item(code, index.clone()).load(code, span);
            return self.edit_shared(code, ListEdit::Remove, index, item);
        }
        let left = size.binary(Binary::Subtract, 1);
        if !is_last {
            code.count_up(left.clone().binary(Binary::Subtract, index.clone()), span, |code, moved| {
                let to = index.plus(moved);
                let from = Operand::Access(self.access.item(code, to.clone().plus(1)));
                copy(code, &self.access.item(code, to), from, span);
            });
        }
        self.resize(code, left);
    }
}

pub fn push(code: &mut Code, given: &[ExprId], span: Span) {
    let Some(list) = List::new(code, given, span) else { return };
    let item = check_passed(code.unit, list.item, span);
    let item = code.keeping_index(list.access.bounds, |code| code.value(given[1], Expected::Type(item)));
    let item = code.share(item);
    if list.access.is_shared() {
        return list.edit_shared(code, ListEdit::Push, 0.into(), item);
    }
    let size = list.size(code);
    require_room(code, list.capacity, size.clone().plus(1), span);
    list.access.item(code, size.clone()).store(code, item, span);
    list.resize(code, size.plus(1));
}

pub fn pop(code: &mut Code, given: &[ExprId], span: Span) -> Value {
    let Some(list) = List::new(code, given, span) else { return Value::invalid() };
    let size = list.size(code);
    code.require(
        size.clone().not_zero(),
        "`pop` needs a list of at least 1 item",
        size.clone().unary(Unary::FromInteger),
        span,
    );
    let last = size.clone().binary(Binary::Subtract, 1);
    let item = list.access.item(code, last.clone()).load(code, span);
    let item = code.keep(item);
    list.remove(code, last, size, true);
    item
}

pub fn remove(code: &mut Code, given: &[ExprId], span: Span) {
    let Some(list) = List::new(code, given, span) else { return };
    let index = code.keeping_index(list.access.bounds, |code| code.word(given[1], Type::Integer));
    let size = list.size(code);
    let index = index.checked(Checked::ListIndex, size.clone(), code.unit.program.site(span));
    let index = code.kept(Type::Integer, index);
    list.remove(code, index, size, false);
}

pub fn clear(code: &mut Code, given: &[ExprId], span: Span) {
    if let Some(list) = List::new(code, given, span) {
        list.resize(code, 0.into());
    }
}
