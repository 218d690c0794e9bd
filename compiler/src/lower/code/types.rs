//! The types that declarations write: a name, and brackets for arrays and lists.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::hpts::tree::{self, Dimension};
use crowdc_grammar::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use super::Code;
use super::items::constant_words;
use crate::compounds::{Member, Shape};
use crate::ir::Expr;
use crate::lower::context::demand::Lazy;
use crate::lower::context::symbols::NamedType;
use crate::lower::context::unit::Unit;
use crate::lower::context::value::Expected;
use crate::{EnumId, Type, limits};

pub fn named_type(unit: &mut Unit, name: &Name) -> Type {
    match unit.symbols.resolve_type_name(unit.scripts.script_of(name.span), name, &mut unit.reporter) {
        NamedType::Simple(ty) => ty,
        NamedType::Struct(index) => struct_type(unit, index),
    }
}

/// `may_be_open` allows a first `[]` with no items to count.
pub fn declared_type(code: &mut Code, tree: &tree::Variable, may_be_open: bool) -> Type {
    let mut ty = named_type(code.unit, &tree.ty);
    if tree.dimensions.len() > limits::DIMENSIONS {
        let message = format!("`{}` has more than {} pairs of brackets", tree.name.text, limits::DIMENSIONS);
        return code.fail(Diagnostic::error("too-deep", tree.name.span, message)).ty;
    }
    for (depth, &dimension) in tree.dimensions.iter().enumerate().rev() {
        let listed = tree.initial.and_then(|id| match &code.syntax(id).kind {
            ExprKind::Items(items) if depth == 0 && !items.is_empty() => Some(items.len() as u32),
            _ => None,
        });
        let shape = match dimension {
            Dimension::Exactly(id) if let Some(keys) = enum_named_by(code, id) => {
                let length = code.unit.program.enums[keys.0 as usize].variants.len().max(1) as u32;
                Some(Shape::Array { item: ty, length, keys: Some(keys) })
            }
            Dimension::Exactly(id) => {
                length(code, id, "an array has").map(|length| Shape::Array { item: ty, length, keys: None })
            }
            Dimension::AtMost(id) => {
                length(code, id, "a list has room for").map(|capacity| Shape::List { item: ty, capacity })
            }
            Dimension::Open(_) if may_be_open && depth == 0 => Some(Shape::Open { item: ty }),
            Dimension::Open(_) if let Some(length) = listed => {
                Some(Shape::Array { item: ty, length, keys: None })
            }
            Dimension::Open(span) => {
                let error =
                    Diagnostic::error("missing-part", span, format!("`{}` needs a length", tree.name.text));
                code.fail(error.help("write `[3]` for an array, or `[..8]` for a list of at most 8; only a FUNCTION takes any with `[]`"));
                None
            }
        };
        ty = match shape {
            Some(shape) if fits_frame(code.unit, &shape, &tree.name) => code.unit.sequence(shape),
            _ => Type::Invalid,
        };
    }
    ty
}

/// The enum that an expression names, if it is a word that no variable or constant has.
pub fn enum_named_by(code: &mut Code, id: ExprId) -> Option<EnumId> {
    let syntax = code.syntax(id);
    let ExprKind::Name(word) = &syntax.kind else { return None };
    let found =
        code.unit.symbols.enum_named(code.script, word).filter(|_| !code.is_variable_or_constant(word))?;
    code.unit.reporter.refer(syntax.span, code.unit.symbols.types.span(code.script, word));
    Some(found)
}

fn length(code: &mut Code, id: ExprId, subject: &str) -> Option<u32> {
    let value = code.constant(id, Expected::Type(Type::Integer));
    match value.words[0] {
        _ if value.ty == Type::Invalid => None,
        Expr::Integer(length) if (1..=i64::from(limits::ARRAY_LENGTH)).contains(&length) => {
            Some(length as u32)
        }
        ref other => {
            let message = format!("{subject} from 1 to {} items, not {other}", limits::ARRAY_LENGTH);
            code.fail(Diagnostic::error("bad-value", code.syntax(id).span, message));
            None
        }
    }
}

fn fits_frame(unit: &mut Unit, shape: &Shape, name: &Name) -> bool {
    let words = shape.words().min(u32::MAX.into()) as u32;
    unit.reporter.check_frame_size(name, words, "make the arrays shorter");
    words <= limits::FRAME_WORDS
}

/// The type, unless its values are too large to pass. Then it is `Invalid`, after an error.
pub fn check_passed(unit: &mut Unit, ty: Type, span: Span) -> Type {
    if ty.words() <= limits::PASSED_WORDS {
        return ty;
    }
    let message = format!(
        "{} holds {} values, and at most {} can be passed at once",
        unit.program.a_type(ty),
        ty.words(),
        limits::PASSED_WORDS
    );
    let help =
        "keep it in a variable or a GLOBAL; a FUNCTION reads an array or a list of any length as `items[]`";
    unit.reporter.report(Diagnostic::error("too-large", span, message).help(help));
    Type::Invalid
}

/// Lays a struct out when it is first needed. `index` is into `Symbols::structs`.
pub fn struct_type(unit: &mut Unit, index: usize) -> Type {
    let tree = unit.symbols.structs[index].tree;
    match unit.symbols.structs[index].ty {
        Lazy::Done(ty) => return ty,
        Lazy::Underway => {
            let message = format!("a struct cannot hold itself: {}", unit.demands.cycle_through(&tree.name));
            let help = "keep such structs in a list, and let them hold each other's indices";
            unit.reporter.report(Diagnostic::error("cycle", tree.name.span, message).help(help));
            return Type::Invalid;
        }
        Lazy::Waiting => unit.symbols.structs[index].ty = Lazy::Underway,
    }
    let members = unit.on_demand(&tree.name, |unit| members_of(unit, tree)).flatten();
    let ty = match members.map(Shape::Struct) {
        Some(shape) if fits_frame(unit, &shape, &tree.name) => {
            unit.program.add_compound(unit.symbols.structs[index].key.clone(), shape)
        }
        _ => Type::Invalid,
    };
    unit.symbols.structs[index].ty = Lazy::Done(ty);
    ty
}

/// Gives `None` after reporting an error.
fn members_of(unit: &mut Unit, tree: &tree::Struct) -> Option<Vec<Member>> {
    let mut code = Code::new(unit, unit.scripts.script_of(tree.span));
    let mut members = Vec::new();
    let mut seen = FxHashMap::default();
    let mut offset: u32 = 0;
    for field in &tree.fields {
        if let Some(first) = seen.insert(&field.name.text, field.name.span) {
            code.unit.reporter.report_duplicate("a field", &field.name, first);
        }
        let ty = declared_type(&mut code, field, false);
        let default = field.initial.map(|value| constant_words(&mut code, value, ty));
        members.push(Member { name: field.name.text.clone(), ty, offset, default });
        offset = offset.saturating_add(ty.words());
    }
    if members.is_empty() && !code.unit.scripts.damaged {
        let error =
            Diagnostic::error("missing-part", tree.name.span, format!("`{}` has no fields", tree.name.text));
        code.fail(error.help("list at least one, as in `float price`"));
    }
    let depth = members.iter().map(|it| depth_of(code.unit, it.ty)).max()?;
    if depth >= limits::NESTING {
        code.unit.reporter.report_nesting(&tree.name);
    }
    (depth < limits::NESTING && members.iter().all(|it| it.ty != Type::Invalid)).then_some(members)
}

/// How many structs lie within each other in the type.
fn depth_of(unit: &Unit, ty: Type) -> u32 {
    match unit.program.compounds.shape(ty) {
        Some(Shape::Struct(members)) => 1 + members.iter().map(|it| depth_of(unit, it.ty)).max().unwrap_or(0),
        shape => shape.and_then(Shape::item).map_or(0, |item| depth_of(unit, item)),
    }
}

/// Where a field of a struct is declared.
pub fn field_span(unit: &Unit, ty: Type, field: &str) -> Option<Span> {
    let declared = unit.symbols.structs.iter().find(|it| matches!(it.ty, Lazy::Done(own) if own == ty))?;
    declared.tree.fields.iter().find(|it| it.name.text == field).map(|it| it.name.span)
}
