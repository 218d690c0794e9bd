//! Lets code read a scene's tables and numbered names, as constant arrays that count as the scene does.
//!
//! An array is laid out among the globals when code first names it, so one that no code reads costs nothing.

mod numbered;
mod rows;

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name};

use super::Code;
use super::access::{Access, Operand};
use crate::compounds::Shape;
use crate::ir::{Area, Binary, Expr, Unary};
use crate::lower::context::value::{Expected, Storage, Variable};
use crate::{Program, Type, limits};

struct SceneArray {
    variable: Variable,
    /// The least and the greatest value of each of its indices.
    bounds: Vec<[i64; 2]>,
}

/// The mistake in it has been reported.
struct Wrong;

/// What `gate`, `gate[i]`, `demand` or `demand[row]` stands for, if the word is the scene's.
pub fn locate_in_scene(code: &mut Code, id: ExprId, hint: Expected) -> Option<Operand> {
    let mut indices = Vec::new();
    let mut stem = code.syntax(id);
    while let ExprKind::Index { base, index } = stem.kind {
        indices.insert(0, index);
        stem = code.syntax(base);
    }
    let ExprKind::Name(word) = &stem.kind else { return None };
    let wanted_item = match hint {
        Expected::Type(ty) if indices.is_empty() => code.unit.program.compounds.item(ty).map(Expected::Type),
        _ => (!indices.is_empty()).then_some(hint),
    };
    let is_free = || hint == Expected::Any && !names_a_thing(code, word);
    if code.script.in_library || wanted_item.is_none() && !is_free() || code.is_variable_or_constant(word) {
        return None;
    }
    let name = Name { text: word.clone(), span: stem.span };
    let item = wanted_item.unwrap_or(Expected::Any);
    let array =
        rows::table(code, &name, item).or_else(|| numbered::family(code, &name, indices.len(), item))?;
    let Ok(SceneArray { variable, bounds }) = array else {
        code.check_only(&indices);
        return Some(Operand::invalid());
    };
    // A further index leads into an item, like any other.
    let own = bounds.get(..indices.len())?;
    let mut access = Access::whole(variable);
    for (&index, &bounds) in indices.iter().zip(own) {
        access = access.pinned(code);
        let position = code.keeping_index(access.bounds, |code| position(code, word, index, bounds));
        access = access.item(code, position);
    }
    Some(Operand::Access(access))
}

/// Whether the word is the scene's name for a table, or begins numbered names, and means nothing nearer.
pub fn names_items(code: &Code, word: &str) -> bool {
    !code.is_variable_or_constant(word)
        && (code.unit.top_values.scene.table_names.get(word).is_some() || numbered::is_stem(code, word))
}

fn names_a_thing(code: &Code, word: &str) -> bool {
    let symbols = &code.unit.symbols;
    symbols.values.get(code.script, word).is_some()
        || code.unit.program.emotion(word).is_some()
        || [&symbols.places, &symbols.objects, &symbols.groups, &symbols.tags]
            .iter()
            .any(|it| it.get(word).is_some())
}

/// An index as a position from 0. One that is out of bounds is an error now if it is constant, and else a fault.
fn position(code: &mut Code, word: &str, id: ExprId, [first, last]: [i64; 2]) -> Expr {
    let span = code.syntax(id).span;
    let value = code.expression(id, Expected::Type(Type::Integer));
    let is_valid = value.ty == Type::Integer;
    let index = code.convert(value, Expected::Type(Type::Integer), span).word();
    let index = code.kept(Type::Integer, index);
    let rule = format!("an index of `{word}` must be from {first} to {last}");
    match index {
        _ if !is_valid => return Expr::Integer(0),
        Expr::Integer(number) if !(first..=last).contains(&number) => {
            code.fail(Diagnostic::error("bad-value", span, format!("{rule}, not {number}")));
            return Expr::Integer(0);
        }
        Expr::Integer(_) => {}
        _ => {
            let fits = index
                .clone()
                .binary(Binary::GreaterOrEqual, first)
                .and(index.clone().binary(Binary::LessOrEqual, last));
            code.require(fits, &rule, index.clone().unary(Unary::FromInteger), span);
        }
    }
    index.plus(-first)
}

/// The type of an array or a list, unless it is too large for the globals.
fn sequence(code: &mut Code, name: &Name, shape: Shape) -> Result<Type, Wrong> {
    if shape.words() > limits::FRAME_WORDS.into() {
        return Err(too_large(code, name));
    }
    Ok(code.unit.sequence(shape))
}

fn too_large(code: &mut Code, name: &Name) -> Wrong {
    let message =
        format!("with `{}` the globals need room for more than {} values", name.text, limits::FRAME_WORDS);
    let help = "read fewer columns or rows in code, or loop over them in the scene";
    code.fail(Diagnostic::error("too-large", name.span, message).help(help));
    Wrong
}

/// The constant array of that name and type. `words` runs only when code first names it.
fn lay_out(
    code: &mut Code,
    name: &Name,
    ty: Type,
    words: impl FnOnce(&mut Code) -> Vec<u64>,
) -> Result<Variable, Wrong> {
    let key = format!("#{} {}", name.text.to_lowercase(), code.unit.program.type_name(ty));
    if let Some(known) = code.unit.top_values.scene.arrays.get(&key) {
        return Ok(known.clone());
    }
    let words = words(code);
    let Program { layouts, compounds, scene_arrays, .. } = &mut code.unit.program;
    let layout = &mut layouts[Program::GLOBALS.0 as usize];
    if u64::from(layout.size) + u64::from(ty.words()) > limits::FRAME_WORDS.into() {
        return Err(too_large(code, name));
    }
    let offset = layout.push_variable(key.clone(), ty, compounds);
    code.unit.top_values.constant_words.extend((offset..).zip(words.iter().copied()));
    scene_arrays.push((offset, words));
    let variable = Variable {
        ty,
        span: name.span,
        writable: false,
        storage: Storage::Memory { area: Area::Globals, offset },
    };
    code.unit.top_values.scene.arrays.insert(key, variable.clone());
    Ok(variable)
}
