//! Names such as `gate_1` and `gate_2`, or `seat_2_5`, as the array `gate` or `seat`.

use crowdc_grammar::{Diagnostic, Name};

use super::{SceneArray, Wrong, lay_out, sequence, too_large};
use crate::Type;
use crate::compounds::Shape;
use crate::ir::Expr;
use crate::lower::code::Code;
use crate::lower::context::symbols::{SceneNames, Symbols};
use crate::lower::context::value::{Expected, Meaning, Value};

/// One name of a family.
struct Member {
    name: Name,
    numbers: Vec<i64>,
    /// Its index in its namespace.
    index: usize,
}

/// The namespaces of a scene, each with the type of its names. That of a constant is its value's.
fn namespaces<'s>(symbols: &'s Symbols) -> [(Option<Type>, &'s SceneNames); 6] {
    [
        (Some(Type::Place), &symbols.places),
        (Some(Type::Object), &symbols.objects),
        (Some(Type::Group), &symbols.groups),
        (Some(Type::Tag), &symbols.tags),
        (Some(Type::Event), &symbols.events),
        (None, &symbols.scene_constants),
    ]
}

/// The names that are the stem and then numbers, in the order of their numbers.
fn members(names: &SceneNames, stem: &str) -> Vec<Member> {
    let prefix = format!("{}_", stem.to_lowercase());
    let number = |part: &str| part.parse::<i64>().ok().filter(|number| number.to_string() == part);
    let mut found = Vec::new();
    for (word, index, name) in names.entries() {
        let numbers = word.strip_prefix(&prefix).and_then(|rest| rest.split('_').map(number).collect());
        found.extend(numbers.map(|numbers| Member { name: name.clone(), numbers, index }));
    }
    found.sort_by(|a, b| a.numbers.cmp(&b.numbers));
    found
}

pub fn is_stem(code: &Code, word: &str) -> bool {
    namespaces(&code.unit.symbols).iter().any(|(_, names)| !members(names, word).is_empty())
}

/// The array of the names with that stem, if there are any. Of several families it takes the one that fits `item`,
/// and that has `indices` numbers in its names.
pub fn family(
    code: &mut Code,
    stem: &Name,
    indices: usize,
    item: Expected,
) -> Option<Result<SceneArray, Wrong>> {
    let all = namespaces(&code.unit.symbols).map(|(ty, names)| (ty, members(names, &stem.text)));
    // Of those that do not fit, an object is the likeliest to have a field read.
    let misfit = |ty: Option<Type>| ty.is_none_or(|ty| !item.accepts(ty)).then_some(ty != Some(Type::Object));
    let (ty, mut members) =
        all.into_iter().filter(|(_, it)| !it.is_empty()).min_by_key(|(ty, _)| misfit(*ty))?;
    let depth = members.iter().map(|it| it.numbers.len()).min_by_key(|&depth| (depth < indices, depth))?;
    members.retain(|member| member.numbers.len() == depth);
    Some(array_of(code, stem, ty, &members))
}

fn array_of(code: &mut Code, stem: &Name, ty: Option<Type>, members: &[Member]) -> Result<SceneArray, Wrong> {
    let values: Vec<_> = members.iter().map(|member| value_of(code, stem, ty, member)).collect();
    let item = common_type(code, stem, &values)?;
    let bounds_at = |level: usize| {
        let numbers = members.iter().map(|member| member.numbers[level]);
        numbers.fold([i64::MAX, 0], |[least, most], number| [least.min(number), most.max(number)])
    };
    let bounds: Vec<_> = (0..members[0].numbers.len()).map(bounds_at).collect();
    let mut ty = item;
    for [first, last] in bounds.iter().rev() {
        let length = u32::try_from((last - first).saturating_add(1)).map_err(|_| too_large(code, stem))?;
        ty = sequence(code, stem, Shape::Array { item: ty, length, keys: None })?;
    }
    // A number that no name has is left `none`, or zero.
    let variable = lay_out(code, stem, ty, |_| {
        let mut words = vec![0; ty.words() as usize];
        for (member, value) in members.iter().zip(values) {
            let places = member.numbers.iter().zip(&bounds);
            let position = places
                .fold(0, |outer, (number, [first, last])| outer * (last - first + 1) + (number - first));
            let own = words[position as usize * item.words() as usize..].iter_mut();
            for (word, given) in own.zip(value.widened(item).words) {
                *word = given.constant().unwrap_or(0);
            }
        }
        words
    })?;
    Ok(SceneArray { variable, bounds })
}

/// A member as code that names it would have it.
fn value_of(code: &mut Code, stem: &Name, ty: Option<Type>, member: &Member) -> Value {
    let meaning = match ty {
        Some(Type::Event) => {
            return Value::new(
                Type::Event,
                Expr::number(code.unit.named_event(&member.name.text, stem.span)),
            );
        }
        Some(ty) => Meaning::Constant(Value::new(ty, Expr::number(member.index + 1))),
        None => code.unit.top_value(member.index),
    };
    code.unit.reporter.refer(stem.span, Some(member.name.span));
    code.reach(meaning, stem.span).load(code, stem.span)
}

fn common_type(code: &mut Code, stem: &Name, values: &[Value]) -> Result<Type, Wrong> {
    let mut common = values[0].ty;
    for ty in values.iter().map(|value| value.ty) {
        if ty == Type::Invalid {
            return Err(Wrong);
        } else if common.fits(ty) {
            common = ty;
        } else if !ty.fits(common) {
            let [one, other] = [common, ty].map(|ty| code.unit.program.a_type(ty));
            let message = format!("one constant of `{}` is {one}, and another {other}", stem.text);
            code.fail(Diagnostic::error("type-mismatch", stem.span, message).help("give them all one type"));
            return Err(Wrong);
        }
    }
    Ok(common)
}
