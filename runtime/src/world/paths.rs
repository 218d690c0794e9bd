//! Finds the part of a frame that a host names, as in `basket[2].count`.

use crowdc_compiler::compounds::Shape;
use crowdc_compiler::frame::{Content, Layout};
use crowdc_compiler::{Program, Type};

/// A variable, or a part of one.
#[derive(Copy, Clone)]
pub struct Part {
    pub offset: u32,
    pub ty: Type,
    /// For an array that is so many values of `ty`.
    pub count: Option<u32>,
}

impl Part {
    pub fn words(self) -> usize {
        (self.ty.words() * self.count.unwrap_or(1)) as usize
    }
}

/// Splits a path after its first name.
pub fn split_head(path: &str) -> (&str, &str) {
    path.split_at(path.find(['[', '.']).unwrap_or(path.len()))
}

/// The rest of a path that begins with that name.
pub fn after_name<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    path.strip_prefix(name).filter(|rest| split_head(rest).0.is_empty())
}

/// Gives `None` if the layout has no variable of the path's first name. `word` reads the frame.
pub fn find_in(
    program: &Program,
    layout: &Layout,
    path: &str,
    word: &dyn Fn(u32) -> u64,
) -> Result<Option<Part>, String> {
    let found = layout.fields.iter().find_map(|field| match field.content {
        Content::Values { ty, count } if !field.key.starts_with('#') => {
            let part = Part { offset: field.offset, ty, count: (count > 1).then_some(count) };
            Some((part, after_name(path, &field.key)?))
        }
        _ => None,
    });
    let Some((mut part, mut rest)) = found else { return Ok(None) };
    while !rest.is_empty() {
        let whole = &path[..path.len() - rest.len()];
        if let Some(after) = rest.strip_prefix('.') {
            let (field, after) = split_head(after);
            part =
                field_of(program, part, field).ok_or_else(|| format!("`{whole}` has no field `{field}`"))?;
            rest = after;
        } else {
            let (index, after) = rest.strip_prefix('[').and_then(|it| it.split_once(']')).unwrap_or_default();
            part = item_of(program, part, index.trim(), whole, word)?;
            rest = after;
        }
    }
    Ok(Some(part))
}

fn field_of(program: &Program, whole: Part, name: &str) -> Option<Part> {
    let (ty, offset) = match (whole.ty, name) {
        _ if whole.count.is_some() => return None,
        (Type::Vec, "x") => (Type::Float, 0),
        (Type::Vec, "y") => (Type::Float, 1),
        (ty, _) => {
            program.compounds.members(ty).iter().find(|it| it.name == name).map(|it| (it.ty, it.offset))?
        }
    };
    Some(Part { offset: whole.offset + offset, ty, count: None })
}

/// `name` is the path of the whole.
fn item_of(
    program: &Program,
    whole: Part,
    index: &str,
    name: &str,
    word: &dyn Fn(u32) -> u64,
) -> Result<Part, String> {
    let (ty, first, size, keys) = match (whole.count, program.compounds.shape(whole.ty)) {
        (None, Some(&Shape::Array { item, length, keys })) => (item, 0, length, keys),
        (None, Some(&Shape::List { item, capacity })) => {
            (item, 1, word(whole.offset).min(capacity.into()) as u32, None)
        }
        // A frame does not tell an array of one from a single value.
        (count, _) => (whole.ty, 0, count.unwrap_or(1), None),
    };
    let keys = keys.map(|id| &program.enums[id.0 as usize].variants);
    let position = keys.and_then(|keys| keys.iter().position(|key| key == index)).map(|it| it as u32);
    match (position.or(index.parse().ok()), keys) {
        (Some(index), _) if index < size => {
            Ok(Part { offset: whole.offset + first + index * ty.words(), ty, count: None })
        }
        (_, Some(keys)) => Err(format!("the indices of `{name}` are {}", keys.join(", "))),
        _ if size == 0 => Err(format!("`{name}` is empty")),
        _ => Err(format!("name one item of `{name}`, from `{name}[0]` to `{name}[{}]`", size - 1)),
    }
}
