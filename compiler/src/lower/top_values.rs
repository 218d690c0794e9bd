//! Constants and globals. Each is worked out when it is first needed, so their order is free.

use crowdc_grammar::diagnostic::nearest;
use crowdc_grammar::hpts::tree;

use super::code::Code;
use super::code::items::constant_words;
use super::code::types::declared_type;
use super::context::reporter::Reporter;
use super::context::top_values::{TopDeclaration, TopValue, TopValues};
use super::context::unit::Unit;
use super::context::value::{Expected, Meaning, Storage, Value, Variable, in_metres};
use crate::input::scripts::Script;
use crate::ir::{Area, Expr};
use crate::{Options, Program, Type};

fn refuse_unknown_constants(top_values: &TopValues, options: &Options, reporter: &mut Reporter) {
    for (word, _) in &options.constants {
        if top_values.declared.iter().any(|top| top.declaration.is_set_by(top.script, word))
            || reporter.is_suppressed(word)
        {
            continue;
        }
        let names =
            top_values.declared.iter().map(|top| (top, top.script.key_of(&top.declaration.name().text)));
        let settable = names.filter(|(top, name)| top.declaration.is_set_by(top.script, name));
        let settable: Vec<_> = settable.map(|(_, name)| name).collect();
        let near = nearest(word, settable.iter().map(String::as_str));
        let why = match (
            top_values.declared.iter().find(|top| top.script.key_of(&top.declaration.name().text) == *word),
            near,
        ) {
            (Some(TopValue { declaration: TopDeclaration::Global(_), .. }), _) => {
                "it is a GLOBAL, not a CONST".into()
            }
            (Some(_), _) => "it is an array".into(),
            (None, Some(near)) => format!("the scripts have no such CONST; did you mean `{near}`?"),
            (None, None) => "the scripts have no such CONST".into(),
        };
        reporter.refusals.push(format!("cannot set `{word}`: {why}"));
    }
}

/// Checks all constants and globals, and makes the functions that give the globals their values.
pub fn lower_top_values(unit: &mut Unit) {
    let Some(first) = unit.scripts.list.first() else { return };
    let meanings: Vec<_> = (0..unit.top_values.declared.len()).map(|index| unit.top_value(index)).collect();
    refuse_unknown_constants(&unit.top_values, unit.options, &mut unit.reporter);
    let mut all = Vec::new();
    for (top, meaning) in unit.top_values.declared.iter().zip(&meanings) {
        if let (TopDeclaration::Const(tree) | TopDeclaration::Global(tree), Meaning::Variable(variable)) =
            (top.declaration, meaning)
        {
            all.push((variable, tree, None));
        }
    }
    // Constant arrays come first, so that any global can use them.
    all.sort_by_key(|(variable, ..)| variable.writable);
    unit.program.globals_span = all.last().map(|(variable, ..)| variable.span).unwrap_or_default();
    let mut code = Code::new(unit, first);
    code.initialise_all(&all);
    code.finish(Program::INITIALISE, "GLOBAL.initialise".into());
    unit.program.globals = all
        .iter()
        .map(|(variable, tree, _)| {
            (unit.scripts.script_of(tree.name.span).key_of(&tree.name.text), !variable.writable)
        })
        .collect();
    let mut code = Code::new(unit, first);
    code.initialise_one(all.iter().map(|&(variable, tree, _)| (variable, tree)));
    code.finish(Program::RENEW, "GLOBAL.renew".into());
}

pub fn lower_top_value<'a>(
    unit: &mut Unit<'a>,
    script: &'a Script,
    declaration: TopDeclaration<'a>,
) -> Meaning {
    let value = match declaration {
        TopDeclaration::Scene(name, value) => {
            let value = Code::new(unit, script).constant(value, Expected::Any);
            unit.reporter.notes.infer(name.span, value.ty, &unit.program);
            value
        }
        TopDeclaration::Const(variable) => {
            let ty = declared_type(&mut Code::new(unit, script), variable, false);
            match variable.initial {
                Some(value) if variable.dimensions.is_empty() && !unit.program.compounds.has_items(ty) => {
                    Code::new(unit, script).constant(value, Expected::Type(ty))
                }
                _ => return Meaning::Variable(lay_out_global(unit, script, variable, ty, false)),
            }
        }
        TopDeclaration::Global(variable) => {
            let ty = declared_type(&mut Code::new(unit, script), variable, false);
            return Meaning::Variable(lay_out_global(unit, script, variable, ty, true));
        }
    };
    Meaning::Constant(overridden(unit, script, declaration, value))
}

fn lay_out_global<'a>(
    unit: &mut Unit<'a>,
    script: &'a Script,
    tree: &'a tree::Variable,
    ty: Type,
    writable: bool,
) -> Variable {
    let mut words = Vec::new();
    if let (false, Some(value)) = (writable, tree.initial) {
        words = constant_words(&mut Code::new(unit, script), value, ty);
    }
    let layout = &mut unit.program.layouts[Program::GLOBALS.0 as usize];
    let offset = layout.push_variable(script.key_of(&tree.name.text), ty, &unit.program.compounds);
    let size = layout.size;
    unit.top_values.constant_words.extend((offset..).zip(words).filter(|&(_, word)| word != 0));
    if offset < size {
        unit.reporter.check_frame_size(
            &tree.name,
            size,
            "the limit is for all globals together; make the arrays shorter",
        );
    }
    Variable { ty, span: tree.name.span, writable, storage: Storage::Memory { area: Area::Globals, offset } }
}

fn overridden(unit: &mut Unit, script: &Script, declaration: TopDeclaration, value: Value) -> Value {
    let given = unit.options.constants.iter().rev().find(|(word, _)| declaration.is_set_by(script, word));
    let Some((word, text)) = given.filter(|_| value.ty != Type::Invalid) else { return value };
    let untyped = matches!(declaration, TopDeclaration::Scene(..));
    let parsed = match parse_value(unit, text, value.ty) {
        None if untyped && value.ty == Type::Integer => parse_value(unit, text, Type::Float),
        Some(point) if point.ty == Type::Vec => Some(in_metres(script, point)),
        parsed => parsed,
    };
    parsed.unwrap_or_else(|| {
        let wanted = if untyped && value.ty == Type::Integer {
            "a number".into()
        } else {
            unit.program.a_type(value.ty)
        };
        unit.reporter.refusals.push(format!("cannot set `{word}` to `{text}`: it must be {wanted}"));
        value
    })
}

fn parse_value(unit: &mut Unit, text: &str, ty: Type) -> Option<Value> {
    let float = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let word = text.trim();
    let from_one = |index: Option<usize>| index.map(|index| Expr::number(index + 1));
    let word = match ty {
        Type::Integer => {
            let whole = || float(word).filter(|number| number.fract() == 0.0 && number.abs() < 9e15);
            Expr::Integer(word.parse().ok().or_else(|| whole().map(|number| number as i64))?)
        }
        Type::Float => Expr::Float(float(word)?),
        Type::Boolean => Expr::Integer(word.to_lowercase().parse::<bool>().ok()?.into()),
        Type::String => Expr::number(unit.pools.string(text)),
        Type::Event => Expr::number(unit.named_event(word, Default::default())),
        Type::Status => Expr::number(unit.pools.status(word)),
        Type::Emotion => Expr::Float(unit.program.crowd.level(unit.program.emotion(word)?)),
        Type::Place => from_one(unit.symbols.places.get(word))?,
        Type::Object => from_one(unit.symbols.objects.get(word))?,
        Type::Group => from_one(unit.symbols.groups.get(word))?,
        Type::Tag => from_one(unit.symbols.tags.get(word))?,
        Type::Enum(id) => Expr::number(
            unit.program.enums[id.0 as usize].variants.iter().position(|variant| variant == word)?,
        ),
        Type::Vec => {
            let parts = word.trim_matches(['(', ')']).split([' ', ',']).filter(|part| !part.is_empty());
            let words: Vec<_> = parts.map(|part| float(part).map(Expr::Float)).collect::<Option<_>>()?;
            return (words.len() == 2).then_some(Value { ty, words });
        }
        Type::Agent | Type::None | Type::Void | Type::Invalid | Type::Compound(_) | Type::Text => {
            return None;
        }
    };
    Some(Value::new(ty, word))
}
