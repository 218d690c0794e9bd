//! Copies, compares and clears structs, arrays and lists as wholes. The code loops, so its length does not grow with
//! theirs.

use crowdc_grammar::Span;

use super::Code;
use super::access::{Access, Operand};
use super::operators::are_equal;
use crate::Type;
use crate::compounds::{Compounds, Shape};
use crate::ir::{Binary, Expr, Stmt, Unary};
use crate::lower::context::value::{Storage, Value, Variable};

/// Up to this many words are copied with no loop.
const FEW_WORDS: u32 = 16;

/// Whether a value of one type can be copied to the other. A list takes the items of any array or list.
pub fn can_copy(compounds: &Compounds, from: Type, to: Type) -> bool {
    let takes_any = matches!(compounds.shape(to), Some(Shape::List { .. } | Shape::Open { .. }));
    from == to || takes_any && compounds.item(from) == compounds.item(to)
}

pub fn can_compare(compounds: &Compounds, a: Type, b: Type) -> bool {
    match (compounds.item(a), compounds.item(b)) {
        (Some(a), Some(b)) => can_compare(compounds, a, b),
        _ => a.fits(b) || b.fits(a),
    }
}

/// `target` must be pinned, and its type one that the source can be copied to.
pub fn copy(code: &mut Code, target: &Access, source: Operand, span: Span) {
    let is_value = matches!(source, Operand::Value(_));
    let shape = code.unit.program.compounds.shape(target.ty).cloned();
    match shape.filter(|_| source.ty() != target.ty || !is_value && target.ty.words() > FEW_WORDS) {
        None => {
            let value = source.load(code, span);
            target.store(code, value, span);
        }
        Some(Shape::Struct(members)) => {
            let source = source.indexable(code, span).pinned(code);
            for member in members {
                let part = Operand::Access(source.part(member.ty, member.offset));
                code.scoped(|code| copy(code, &target.part(member.ty, member.offset), part, span));
            }
        }
        Some(shape) => {
            let source = source.indexable(code, span).pinned(code);
            let size = source.size(code, span);
            let size = code.kept(Type::Integer, size);
            if let Shape::List { capacity, .. } = shape {
                require_room(code, capacity, size.clone(), span);
                target.part(Type::Integer, 0).store(code, Value::new(Type::Integer, size.clone()), span);
            }
            copy_items(code, target, &source, size, span);
        }
    }
}

/// Copies the first items. Both must be pinned.
pub fn copy_items(code: &mut Code, target: &Access, source: &Access, count: Expr, span: Span) {
    code.count_up(count, span, |code, index| {
        let [to, from] = [target, source].map(|access| access.item(code, index.clone()));
        copy(code, &to, Operand::Access(from), span);
    });
}

/// Emits a fault unless a list has room for so many items.
pub fn require_room(code: &mut Code, capacity: u32, size: Expr, span: Span) {
    let fits = size.clone().binary(Binary::LessOrEqual, i64::from(capacity));
    if fits != Expr::Integer(1) {
        let what = format!(
            "the list is full: it has room for {capacity} item{}",
            if capacity == 1 { "" } else { "s" }
        );
        code.require(fits, &what, size.unary(Unary::FromInteger), span);
    }
}

/// A copy in a variable with no name, which nothing can change.
pub fn copied(code: &mut Code, source: Operand, ty: Type, span: Span) -> Access {
    let room = Access::whole(Variable { writable: false, ..code.room_for(ty, span) });
    if source.ty() != ty || ty.words() > FEW_WORDS {
        clear(code, &room.variable);
    }
    copy(code, &room, source, span);
    room
}

/// Sets all words of a variable in locals or in memory to zero.
pub fn clear(code: &mut Code, variable: &Variable) {
    match variable.storage {
        Storage::Memory { area, offset } if variable.ty.is_compound() => {
            code.emit(Stmt::Clear { area, offset, length: variable.ty.words() })
        }
        _ => {
            let zeros = code.constant_of(variable.ty, &vec![0; variable.ty.words() as usize]);
            code.write(variable.slots(), zeros);
        }
    }
}

fn has_defaults(compounds: &Compounds, ty: Type) -> bool {
    match compounds.shape(ty) {
        Some(Shape::Struct(members)) => {
            members.iter().any(|it| it.default.is_some() || has_defaults(compounds, it.ty))
        }
        Some(&Shape::Array { item, .. }) => has_defaults(compounds, item),
        _ => false,
    }
}

/// Gives each field in a target that is all zero the value that its struct declares.
pub fn store_defaults(code: &mut Code, target: &Access, span: Span) {
    if !has_defaults(&code.unit.program.compounds, target.ty) {
        return;
    }
    for member in code.unit.program.compounds.members(target.ty).to_vec() {
        let part = target.part(member.ty, member.offset);
        let Some(words) = &member.default else {
            store_defaults(code, &part, span);
            continue;
        };
        for (word, value) in (0..).zip(code.constant_of(member.ty, words).words) {
            if value.constant() != Some(0) {
                code.store(part.slot(word), value);
            }
        }
    }
    if let Some(&Shape::Array { length, .. }) = code.unit.program.compounds.shape(target.ty) {
        code.count_up(i64::from(length).into(), span, |code, index| {
            store_defaults(code, &target.item(code, index), span)
        });
    }
}

/// Whether two operands that can be compared are equal.
pub fn equal(code: &mut Code, a: Operand, b: Operand, span: Span) -> Expr {
    let Some(shape) = code.unit.program.compounds.shape(a.ty()).cloned() else {
        let [a, b] = [a, b].map(|side| side.load(code, span));
        return are_equal(code, a, b, span);
    };
    let same = code.local(Type::Boolean);
    let compare = |code: &mut Code, a, b| {
        let holds = equal(code, a, b, span);
        code.store(same.clone(), holds);
    };
    if let Shape::Struct(members) = shape {
        let [a, b] = [a, b]
            .map(|side| if let Operand::Access(it) = side { Operand::Access(it.pinned(code)) } else { side });
        code.store(same.clone(), 1);
        for it in members {
            code.when(same.integer(), |code| {
                compare(code, a.part(it.ty, it.offset), b.part(it.ty, it.offset))
            });
        }
        return same.integer();
    }
    let [a, b] = [a, b].map(|side| side.indexable(code, span).pinned(code));
    let [size, other] = [&a, &b].map(|side| side.size(code, span));
    code.store(same.clone(), size.clone().equals(other));
    code.count_up(same.integer().select(size, 0), span, |code, index| {
        let [a, b] = [&a, &b].map(|side| Operand::Access(side.item(code, index.clone())));
        compare(code, a, b);
    });
    same.integer()
}
