//! Constants and globals. Each is worked out when it is first needed, so their order is free.

use crowdc_grammar::expression::ExprId;
use crowdc_grammar::hpts::tree::{self, Initial};
use crowdc_grammar::{Diagnostic, Name};

use super::code::{Code, Home, Meaning, Value, Variable, Want};
use super::{Lazy, Unit};
use crate::ir::{Area, Expr};
use crate::scripts::Script;
use crate::{Program, Type};

pub(super) struct TopValue<'a> {
    pub script: &'a Script,
    pub declaration: Declaration<'a>,
    pub meaning: Lazy<Meaning>,
}

#[derive(Copy, Clone)]
pub(super) enum Declaration<'a> {
    Const(&'a tree::Variable),
    Global(&'a tree::Variable),
    /// A `.vic` file's `CONST`, whose type is that of its value.
    Scene(&'a Name, ExprId),
}

impl<'a> Declaration<'a> {
    pub fn name(self) -> &'a Name {
        match self {
            Declaration::Const(variable) | Declaration::Global(variable) => &variable.name,
            Declaration::Scene(name, _) => name,
        }
    }

    /// Whether `--set word=…` means this one.
    fn is_set_by(self, word: &str) -> bool {
        match self {
            Declaration::Const(variable) => variable.length.is_none() && variable.name.text == word,
            Declaration::Global(_) => false,
            Declaration::Scene(name, _) => name.text.to_lowercase() == word.to_lowercase(),
        }
    }
}

impl<'a> Unit<'a> {
    /// Checks them all, and makes the function that gives the globals their values.
    pub(super) fn lower_top_values(&mut self) {
        let Some(first) = self.scripts.list.first() else { return };
        let meanings: Vec<_> = (0..self.top_values.len()).map(|index| self.top_value(index)).collect();
        self.refuse_unknown_constants();
        let mut all = Vec::new();
        for (top, meaning) in self.top_values.iter().zip(&meanings) {
            if let (Declaration::Const(tree) | Declaration::Global(tree), Meaning::Variable(variable)) =
                (top.declaration, meaning)
            {
                all.push((variable, tree, None));
            }
        }
        // Constant arrays come first, so that any global can use them.
        all.sort_by_key(|(variable, ..)| variable.writable);
        self.program.globals_span = all.last().map(|(variable, ..)| variable.span).unwrap_or_default();
        let mut code = Code::new(self, first);
        code.initialise_all(&all);
        code.finish(Program::INITIALISE, "GLOBAL.initialise".into());
        self.program.globals =
            all.iter().map(|(variable, tree, _)| (tree.name.text.clone(), !variable.writable)).collect();
        let mut code = Code::new(self, first);
        code.initialise_one(all.iter().map(|&(variable, tree, _)| (variable, tree)));
        code.finish(Program::RENEW, "GLOBAL.renew".into());
    }

    pub(super) fn top_value(&mut self, index: usize) -> Meaning {
        let TopValue { script, declaration, .. } = self.top_values[index];
        let name = declaration.name();
        match &self.top_values[index].meaning {
            Lazy::Done(meaning) => return meaning.clone(),
            Lazy::Underway => {
                let message = format!("`{}` is defined by itself: {}", name.text, self.cycle_through(name));
                self.report(
                    Diagnostic::error("cycle", name.span, message)
                        .help("give one of them a value of its own"),
                );
                return Meaning::Constant(Value::invalid());
            }
            Lazy::Waiting => self.top_values[index].meaning = Lazy::Underway,
        }
        let meaning = self.on_demand(name, |unit| unit.work_out(script, declaration));
        let meaning = meaning.unwrap_or(Meaning::Constant(Value::invalid()));
        self.top_values[index].meaning = Lazy::Done(meaning.clone());
        meaning
    }

    fn work_out(&mut self, script: &'a Script, declaration: Declaration<'a>) -> Meaning {
        let value = match declaration {
            Declaration::Scene(name, value) => {
                let value = Code::new(self, script).constant(value, Want::Any);
                self.notes.infer(name.span, value.ty, &self.program);
                value
            }
            Declaration::Const(variable) if variable.length.is_none() => {
                let ty = self.resolve_type(script, &variable.ty);
                match &variable.initial {
                    Some(Initial::Value(value)) => Code::new(self, script).constant(*value, Want::Type(ty)),
                    _ => {
                        let message = format!("the constant `{}` needs one value", variable.name.text);
                        let help = format!("write `CONST {} {} = …;`", variable.ty.text, variable.name.text);
                        self.report(
                            Diagnostic::error("missing-part", variable.name.span, message).help(help),
                        );
                        Value::invalid()
                    }
                }
            }
            Declaration::Const(variable) => {
                return Meaning::Variable(self.lay_out_global(script, variable, false));
            }
            Declaration::Global(variable) => {
                return Meaning::Variable(self.lay_out_global(script, variable, true));
            }
        };
        Meaning::Constant(self.overridden(script, declaration, value))
    }

    fn lay_out_global(&mut self, script: &'a Script, tree: &'a tree::Variable, writable: bool) -> Variable {
        let (ty, length) = Code::new(self, script).declared_type(tree);
        let mut words = Vec::new();
        if let (false, Some(Initial::List(items, _))) = (writable, &tree.initial) {
            let mut code = Code::new(self, script);
            let fitting = items.iter().take(length.unwrap_or(0) as usize);
            words.extend(fitting.flat_map(|&item| code.constant(item, Want::Type(ty)).widened(ty).words));
        }
        let layout = &mut self.program.layouts[Program::GLOBALS.0 as usize];
        let offset = layout.push_values(&tree.name.text, ty, length.unwrap_or(1));
        let size = layout.size;
        self.constant_words.extend((offset..).zip(words));
        if offset < size {
            self.check_frame_size(
                &tree.name,
                size,
                "the limit is for all globals together; make the arrays shorter",
            );
        }
        Variable {
            ty,
            span: tree.name.span,
            writable,
            home: Home::Memory { area: Area::Globals, offset, length },
        }
    }

    fn overridden(&mut self, script: &Script, declaration: Declaration, value: Value) -> Value {
        let given = self.options.constants.iter().rev().find(|(word, _)| declaration.is_set_by(word));
        let Some((word, text)) = given.filter(|_| value.ty != Type::Invalid) else { return value };
        let untyped = matches!(declaration, Declaration::Scene(..));
        let parsed = match self.parse_value(text, value.ty) {
            None if untyped && value.ty == Type::Integer => self.parse_value(text, Type::Float),
            Some(point) if point.ty == Type::Vec => Some(super::scene::in_metres(script, point)),
            parsed => parsed,
        };
        parsed.unwrap_or_else(|| {
            let wanted =
                if untyped && value.ty == Type::Integer { "a number".into() } else { self.a_type(value.ty) };
            self.refusals.push(format!("cannot set `{word}` to `{text}`: it must be {wanted}"));
            value
        })
    }

    fn parse_value(&mut self, text: &str, ty: Type) -> Option<Value> {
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
            Type::String => Expr::number(self.string(text)),
            Type::Event => Expr::number(self.named_event(word, Default::default())),
            Type::Status => Expr::number(self.status(word)),
            Type::Emotion => Expr::Float(self.program.crowd.level(self.emotion(word)?)),
            Type::Place => from_one(self.symbols.places.get(word))?,
            Type::Object => from_one(self.symbols.objects.get(word))?,
            Type::Group => from_one(self.symbols.groups.get(word))?,
            Type::Tag => from_one(self.symbols.tags.get(word))?,
            Type::Enum(id) => Expr::number(
                self.program.enums[id.0 as usize].variants.iter().position(|variant| variant == word)?,
            ),
            Type::Vec => {
                let parts = word.trim_matches(['(', ')']).split([' ', ',']).filter(|part| !part.is_empty());
                let words: Vec<_> = parts.map(|part| float(part).map(Expr::Float)).collect::<Option<_>>()?;
                return (words.len() == 2).then_some(Value { ty, words });
            }
            Type::Agent | Type::None | Type::Void | Type::Invalid => return None,
        };
        Some(Value::new(ty, word))
    }

    fn refuse_unknown_constants(&mut self) {
        for (word, _) in &self.options.constants {
            if self.top_values.iter().any(|top| top.declaration.is_set_by(word)) || self.is_excused(word) {
                continue;
            }
            let names =
                self.top_values.iter().map(|top| (top.declaration, top.declaration.name().text.as_str()));
            let settable =
                names.filter(|(declaration, name)| declaration.is_set_by(name)).map(|(_, name)| name);
            let near = crowdc_grammar::diagnostic::nearest(word, settable);
            let why = match (self.top_values.iter().find(|top| top.declaration.name().text == *word), near) {
                (Some(TopValue { declaration: Declaration::Global(_), .. }), _) => {
                    "it is a GLOBAL, not a CONST".into()
                }
                (Some(_), _) => "it is an array".into(),
                (None, Some(near)) => format!("the scripts have no such CONST; did you mean `{near}`?"),
                (None, None) => "the scripts have no such CONST".into(),
            };
            self.refusals.push(format!("cannot set `{word}`: {why}"));
        }
    }
}
