//! A table as a list of structs. Each field is read from the column of its name.

use crowdc_grammar::table::{Cell, Column, Table, Value};
use crowdc_grammar::{Diagnostic, Name};

use super::{SceneArray, Wrong, lay_out, sequence};
use crate::compounds::{Member, Shape};
use crate::lower::code::Code;
use crate::lower::code::types::field_span;
use crate::lower::context::resolution::resolve_emotion;
use crate::lower::context::symbols::SceneNames;
use crate::lower::context::unit::Unit;
use crate::lower::context::value::Expected;
use crate::{Type, limits};

/// The rows of the table of that name, if there is one. They are structs of the type `item`, or else have a field for
/// each column.
pub fn table(code: &mut Code, name: &Name, item: Expected) -> Option<Result<SceneArray, Wrong>> {
    let scene = &code.unit.top_values.scene;
    let table = scene.tables[scene.table_names.get(&name.text)?].clone();
    code.unit.reporter.refer(name.span, scene.table_names.span(&name.text));
    Some(table.ok_or(Wrong).and_then(|table| rows_of(code, name, &table, item)))
}

fn rows_of(code: &mut Code, name: &Name, table: &Table, item: Expected) -> Result<SceneArray, Wrong> {
    let row = match item {
        Expected::Type(ty) if !code.unit.program.compounds.members(ty).is_empty() => ty,
        _ => own_struct(code.unit, name, table),
    };
    let ty = sequence(code, name, Shape::List { item: row, capacity: table.rows.max(1) as u32 })?;
    let variable = lay_out(code, name, ty, |code| {
        let mut words = vec![0; ty.words() as usize];
        words[0] = table.rows as u64;
        for member in code.unit.program.compounds.members(row).to_vec() {
            let declared = field_span(code.unit, row, &member.name).unwrap_or(name.span);
            let rows = words[1..].chunks_mut(row.words() as usize).take(table.rows);
            fill_field(code.unit, table, &member, &Name { text: member.name.clone(), span: declared }, rows);
        }
        words
    })?;
    Ok(SceneArray { variable, bounds: vec![[1, table.rows as i64]] })
}

/// The struct with a field for each column, whose type is the first that fits all its cells.
fn own_struct(unit: &mut Unit, name: &Name, table: &Table) -> Type {
    let key = format!("row of {}", name.text.to_lowercase());
    if let Some(&known) = unit.top_values.scene.rows.get(&key) {
        return known;
    }
    let named = table.columns.iter().filter(|column| table.column(&column.name).is_ok());
    let member = |(offset, column): (u32, &Column)| Member {
        name: column.name.text.clone(),
        ty: type_of(unit, column),
        offset,
        default: None,
    };
    let members = (0..).zip(named).map(member).collect();
    let ty = unit.program.add_compound(key.clone(), Shape::Struct(members));
    unit.top_values.scene.rows.insert(key, ty);
    let strays = table.columns.iter().filter_map(|it| Some(((ty, it.name.text.clone()), stray_in(it)?)));
    unit.top_values.scene.stray_cells.extend(strays);
    ty
}

/// What is wrong with a column that is mostly numbers, but not all. As strings, `+` would join them.
fn stray_in(column: &Column) -> Option<Diagnostic> {
    let count = |test: fn(Value) -> bool| column.cells.iter().filter(|cell| test(cell.value)).count();
    let numbers =
        count(|it| matches!(it, Value::Integer(_) | Value::Float(_) | Value::Ambiguous | Value::BadTime));
    let is_numeric = numbers > 0 && numbers >= count(|it| matches!(it, Value::Text | Value::Boolean(_)));
    let stray = column.cells.iter().find(|it| !matches!(it.value, Value::Integer(_) | Value::Float(_)))?;
    let as_text = "to have the column as text, read the rows into a struct with a `string` field";
    is_numeric
        .then(|| stray.problem(&column.name.text).unwrap_or_else(|| misfit("a number", stray).help(as_text)))
}

fn type_of(unit: &Unit, column: &Column) -> Type {
    let all = |test: &dyn Fn(&Cell) -> bool| column.cells.iter().all(test);
    let names = |known: &SceneNames| all(&|cell| cell.name().is_some_and(|name| known.get(&name).is_some()));
    match () {
        _ if all(&|cell| matches!(cell.value, Value::Integer(_))) => Type::Integer,
        _ if all(&|cell| matches!(cell.value, Value::Float(_))) => Type::Float,
        _ if all(&|cell| matches!(cell.value, Value::Boolean(_))) => Type::Boolean,
        _ if names(&unit.symbols.places) => Type::Place,
        _ if names(&unit.symbols.objects) => Type::Object,
        _ if names(&unit.symbols.groups) => Type::Group,
        _ => Type::String,
    }
}

/// Gives one field of each row its cell. A field with a default has that where its cell or its column is missing.
fn fill_field<'w>(
    unit: &mut Unit,
    table: &Table,
    member: &Member,
    field: &Name,
    rows: impl Iterator<Item = &'w mut [u64]>,
) {
    let column = match table.column(field) {
        Ok(index) => Some(&table.columns[index]),
        Err(_) if member.default.is_some() => None,
        Err(error) => return unit.reporter.report(*error),
    };
    let mut mistakes = 0;
    for (number, row) in rows.enumerate() {
        let cell = column.map(|column| &column.cells[number]);
        let words = &mut row[member.offset as usize..][..member.ty.words() as usize];
        match (cell, &member.default) {
            (None | Some(Cell { value: Value::Empty, .. }), Some(default)) => words.copy_from_slice(default),
            (Some(cell), _) if mistakes < limits::REPEATED_MISTAKES => {
                match word_of(unit, cell, member.ty, field) {
                    Some(word) => words[0] = word,
                    None => mistakes += 1,
                }
            }
            _ => {}
        }
    }
}

/// A cell as a value of one word. Gives `None` after reporting an error.
fn word_of(unit: &mut Unit, cell: &Cell, ty: Type, field: &Name) -> Option<u64> {
    let problem = cell.problem(&field.text).filter(|_| ty != Type::String || cell.value == Value::Text);
    let name = cell.name().map(|text| Name { text, span: cell.span });
    let Unit { symbols, reporter, program, pools, .. } = unit;
    let from_one = |index: u32| u64::from(index) + 1;
    let error = match (problem, ty, cell.value, &name) {
        (Some(problem), ..) => problem,
        (_, Type::Integer, Value::Integer(number), _) => return Some(number as u64),
        (_, Type::Integer, Value::Float(number), _) if number.fract() == 0.0 => {
            return Some(number as i64 as u64);
        }
        (_, Type::Float, Value::Integer(number), _) => return Some((number as f64).to_bits()),
        (_, Type::Float, Value::Float(number), _) => return Some(number.to_bits()),
        (_, Type::Boolean, Value::Boolean(truth), _) => return Some(truth.into()),
        (_, Type::String, ..) => return Some(pools.string(&cell.text) as u64),
        (_, Type::Place, _, Some(name)) => {
            let place = symbols.resolve_place(name, reporter)?;
            program.scene.places[place as usize].named_in_code = true;
            return Some(from_one(place));
        }
        (_, Type::Tag, _, Some(name)) => {
            let tag = symbols.resolve_tag(name, "a place or an object gets one with `TAG name`", reporter)?;
            program.scene.tags[tag as usize].named_in_code = true;
            return Some(from_one(tag));
        }
        (_, Type::Object, _, Some(name)) => return symbols.resolve_object(name, reporter).map(from_one),
        (_, Type::Group, _, Some(name)) => return symbols.resolve_group(name, reporter).map(from_one),
        (_, Type::Status, _, Some(name)) => return Some(pools.status(&name.text) as u64),
        (_, Type::Event, _, Some(name)) => return Some(unit.named_event(&name.text, name.span) as u64),
        (_, Type::Emotion, _, Some(name)) => {
            let emotion = resolve_emotion(&name.text, name.span, program, reporter)?;
            return Some(program.crowd.level(emotion).to_bits());
        }
        (_, Type::Enum(id), _, Some(name)) => {
            let variants = &program.enums[id.0 as usize].variants;
            let exact = variants.iter().position(|it| *it == name.text);
            let alike = || variants.iter().position(|it| it.to_lowercase() == name.text.to_lowercase());
            if let Some(position) = exact.or_else(alike) {
                reporter.refer(name.span, Some(symbols.variants[id.0 as usize][position]));
                return Some(position as u64);
            }
            misfit(&program.a_type(ty), cell).suggest(&name.text, variants.iter().map(String::as_str))
        }
        _ => misfit(&program.a_type(ty), cell),
    };
    unit.reporter.report(error.related(field.span, "the cell is read into this"));
    None
}

fn misfit(wanted: &str, cell: &Cell) -> Diagnostic {
    let shown = cell.text[..cell.text.floor_char_boundary(40)].escape_debug();
    Diagnostic::error("type-mismatch", cell.span, format!("expected {wanted}, found `{shown}`"))
}
