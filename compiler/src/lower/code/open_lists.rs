//! The lists that last for one step: those of queries, and the copies that parameters with `[]` read.
//!
//! They lie on a stack. `Code::with_lists` drops those that were made inside it.

use crowdc_grammar::Span;

use super::Code;
use super::access::{Access, Operand};
use super::wholes::{copy, copy_items};
use crate::Type;
use crate::compounds::Shape;
use crate::ir::{Area, Expr, Host, Register};
use crate::lower::context::value::{Storage, Value, Variable};

/// The list whose items begin at `start`, which is now the last on the stack.
pub fn opened(code: &mut Code, item: Type, [start, count]: [Expr; 2], span: Span) -> Access {
    let ty = code.unit.sequence(Shape::Open { item });
    let slots = [(); 2].map(|()| code.local(Type::Integer)).to_vec();
    code.store(slots[0].clone(), start);
    code.store(slots[1].clone(), count);
    code.flow.lists.push(slots[0].integer());
    Access::whole(Variable { ty, span, writable: false, storage: Storage::Locals(slots) })
}

/// The items of any array or list, as an open list.
pub fn as_open(code: &mut Code, items: Operand, span: Span) -> Value {
    let compounds = &code.unit.program.compounds;
    let Some(item) = compounds.item(items.ty()).filter(|_| !compounds.is_open(items.ty())) else {
        return items.load(code, span);
    };
    let source = items.indexable(code, span).pinned(code);
    let size = source.size(code, span);
    let size = code.kept(Type::Integer, size);
    code.host(Host::ReserveList, [size.clone().times(item.words())], span);
    let target = opened(code, item, [Register::First.integer(), size.clone()], span);
    copy_items(code, &target, &source, size, span);
    target.load(code, span)
}

/// Copies one value to the stack, and gives where it begins.
pub fn stacked(code: &mut Code, source: Operand, span: Span) -> Expr {
    let ty = source.ty();
    let source = Operand::Access(source.indexable(code, span).pinned(code));
    code.host(Host::ReserveList, [i64::from(ty.words()).into()], span);
    let start = code.kept(Type::Integer, Register::First.integer());
    code.flow.lists.push(start.clone());
    let variable =
        Variable { ty, span, writable: false, storage: Storage::Memory { area: Area::Lists, offset: 0 } };
    copy(code, &Access { index: start.clone(), ..Access::whole(variable) }, source, span);
    start
}
