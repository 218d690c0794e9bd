//! Finds what a bare word means. If it names several things, it means the one that its position needs.

use crowdc_grammar::{Diagnostic, Span};

use super::Code;
use super::access::{Access, Operand};
use super::attributes::{attribute_words, misplaced_attribute, own_attribute};
use super::maths::built_in_constant;
use crate::Type;
use crate::input::scripts::Tree;
use crate::ir::{Expr, Register};
use crate::lower::context::resolution::resolve_emotion;
use crate::lower::context::symbols::ValueSymbol;
use crate::lower::context::value::{Expected, Meaning, Value, Variable};
use crate::notes::Word;

/// The places where a word is looked for, nearest first.
#[derive(Copy, Clone)]
pub enum Tier {
    Variables,
    Script,
    SceneConstants,
    Scene,
    Library,
    BuiltIn,
}

const TIERS: [Tier; 6] =
    [Tier::Variables, Tier::Script, Tier::SceneConstants, Tier::Scene, Tier::Library, Tier::BuiltIn];

impl Code<'_, '_> {
    /// A local, a parameter, one of the machine's variables or one of the agent's attributes.
    pub fn variable(&self, word: &str) -> Option<Variable> {
        let local = self.names.get(word).and_then(|meanings| meanings.last()).map(|(variable, _)| variable);
        local
            .or_else(|| self.machine.as_ref()?.variables.get(word))
            .cloned()
            .or_else(|| own_attribute(self, word))
    }

    pub fn meaning(&mut self, word: &str, span: Span, expected: Expected) -> Meaning {
        let mut misfit = None;
        let mut misfit_declaration = None;
        if let Some(meaning) = self.in_object(word, span, expected) {
            if expected.accepts(meaning.ty()) {
                return self.if_set(meaning, word, span);
            }
            misfit = Some(meaning);
        }
        for tier in TIERS {
            let (mut fitting, others): (Vec<_>, Vec<_>) =
                self.meanings_in(tier, word).into_iter().partition(|meaning| expected.accepts(meaning.ty()));
            // For a walk, a place beats an object of its name, and both beat a tag.
            for loser in [Type::Tag, Type::Object] {
                if matches!(expected, Expected::Target | Expected::Goal) && fitting.len() > 1 {
                    fitting.retain(|meaning| meaning.ty() != loser);
                }
            }
            match fitting.len() {
                0 if misfit.is_some() => {}
                0 => {
                    misfit = others.into_iter().next();
                    misfit_declaration = misfit.as_ref().and_then(|it| self.declaration(tier, word, it));
                }
                1 => {
                    self.unit.reporter.refer(span, self.declaration(tier, word, &fitting[0]));
                    if matches!(tier, Tier::BuiltIn) && fitting[0].ty() == Type::Emotion {
                        self.unit.reporter.mention(span, Word::Emotion);
                    }
                    return self.if_set(fitting.remove(0), word, span);
                }
                _ => return Meaning::Constant(self.ambiguous(word, span, &fitting)),
            }
        }
        if expected == Expected::Type(Type::Event) {
            return Meaning::Constant(Value::new(
                Type::Event,
                Expr::number(self.unit.named_event(word, span)),
            ));
        }
        if expected == Expected::Type(Type::Status) {
            self.unit.reporter.mention(span, Word::Status);
            return Meaning::Constant(Value::new(Type::Status, Expr::number(self.unit.pools.status(word))));
        }
        if expected == Expected::Type(Type::Emotion) && misfit.is_none() {
            resolve_emotion(word, span, &self.unit.program, &mut self.unit.reporter);
            return Meaning::Constant(Value::invalid());
        }
        // A scene ignores case, and so do the cells of its tables.
        if let (Expected::Type(ty @ Type::Enum(id)), Tree::Vic(_), None) =
            (expected, &self.script.tree, &misfit)
            && let Some(position) = self.unit.program.enums[id.0 as usize]
                .variants
                .iter()
                .position(|it| it.to_lowercase() == word.to_lowercase())
        {
            self.unit.reporter.refer(span, Some(self.unit.symbols.variants[id.0 as usize][position]));
            return Meaning::Constant(Value::new(ty, Expr::number(position)));
        }
        self.unit.reporter.refer(span, misfit_declaration);
        misfit.unwrap_or_else(|| Meaning::Constant(self.unknown(word, span, expected)))
    }

    pub fn declaration(&self, tier: Tier, word: &str, meaning: &Meaning) -> Option<Span> {
        let symbols = &self.unit.symbols;
        let value = match meaning {
            Meaning::Variable(variable) => return Some(variable.span),
            Meaning::Constant(value) => value,
        };
        match (tier, value.ty, symbols.values.in_tier(self.script, matches!(tier, Tier::Library), word)) {
            (Tier::Script | Tier::Library, Type::Enum(id), Some(ValueSymbol::Variants(_))) => {
                Some(symbols.variants[id.0 as usize][value.words[0].constant()? as usize])
            }
            (Tier::Script | Tier::Library, _, Some(&ValueSymbol::Top(index))) => {
                Some(self.unit.top_values.declared[index].declaration.name().span)
            }
            (Tier::SceneConstants, ..) => symbols.scene_constants.span(word),
            (Tier::Scene, Type::Place, _) => symbols.places.span(word),
            (Tier::Scene, Type::Object, _) => symbols.objects.span(word),
            (Tier::Scene, Type::Group, _) => symbols.groups.span(word),
            (Tier::Scene, ..) => symbols.tags.span(word),
            _ => None,
        }
    }

    /// Whether a word has a type of its own, whatever its position needs.
    pub fn is_variable_or_constant(&self, word: &str) -> bool {
        let symbols = &self.unit.symbols;
        let top = matches!(symbols.values.get(self.script, word), Some(ValueSymbol::Top(_)));
        top || word == "self"
            || self.is_in_object(word)
            || self.variable(word).is_some()
            || symbols.scene_constants.get(word).is_some()
    }

    fn meanings_in(&mut self, tier: Tier, word: &str) -> Vec<Meaning> {
        let symbols = &self.unit.symbols;
        let constant = |ty, value: usize| Meaning::Constant(Value::new(ty, Expr::number(value)));
        let top = match tier {
            Tier::Variables => return self.variable(word).map(Meaning::Variable).into_iter().collect(),
            Tier::BuiltIn if word == "self" => {
                return vec![Meaning::Constant(Value::new(Type::Agent, Register::Agent.integer()))];
            }
            Tier::BuiltIn => {
                let level =
                    self.unit.program.emotion(word).map(|emotion| self.unit.program.crowd.level(emotion));
                let emotion = level.map(|level| Value::new(Type::Emotion, level));
                let value = emotion.or_else(|| built_in_constant(self.script, word));
                return value.map(Meaning::Constant).into_iter().collect();
            }
            // The library's objects have tags, which its machines may ask for.
            Tier::Scene if self.script.in_library => {
                return symbols.tags.get(word).map(|tag| constant(Type::Tag, tag + 1)).into_iter().collect();
            }
            Tier::Script | Tier::SceneConstants if self.script.in_library => None,
            Tier::SceneConstants => symbols.scene_constants.get(word),
            Tier::Scene => {
                let kinds = [
                    (Type::Place, &symbols.places),
                    (Type::Object, &symbols.objects),
                    (Type::Group, &symbols.groups),
                    (Type::Tag, &symbols.tags),
                ];
                return kinds
                    .iter()
                    .filter_map(|(ty, names)| Some(constant(*ty, names.get(word)? + 1)))
                    .collect();
            }
            Tier::Script | Tier::Library => {
                match symbols.values.in_tier(self.script, matches!(tier, Tier::Library), word) {
                    Some(ValueSymbol::Top(index)) => Some(*index),
                    Some(ValueSymbol::Variants(all)) => {
                        return all.iter().map(|&(id, index)| constant(Type::Enum(id), index)).collect();
                    }
                    None => None,
                }
            }
        };
        top.map(|index| self.unit.top_value(index)).into_iter().collect()
    }

    /// Passes a meaning on, but reports a variable whose first value is yet to be worked out.
    fn if_set(&mut self, meaning: Meaning, word: &str, span: Span) -> Meaning {
        match meaning {
            Meaning::Variable(variable) if self.unset.contains(&variable.span) => {
                let error = Diagnostic::error("misplaced", span, format!("`{word}` has no value yet"));
                let error = error.related(variable.span, "it gets its value here");
                Meaning::Constant(self.fail(error.help("declare it above those that use it")))
            }
            meaning => meaning,
        }
    }

    fn ambiguous(&mut self, word: &str, span: Span, meanings: &[Meaning]) -> Value {
        let kinds: Vec<_> = meanings.iter().map(|meaning| self.unit.program.a_type(meaning.ty())).collect();
        let help = match meanings[0].ty() {
            ty @ Type::Enum(_) => format!("write `{}.{word}`", self.unit.program.type_name(ty)),
            _ => "rename one of them, or put it in a variable of the type that you mean".into(),
        };
        let message = format!("`{word}` is {}, and either fits here", kinds.join(" and "));
        self.fail(Diagnostic::error("ambiguous-name", span, message).help(help))
    }

    fn unknown(&mut self, word: &str, span: Span, expected: Expected) -> Value {
        let (code, what, help) = match expected {
            Expected::Type(Type::Group) => {
                ("unknown-group", "group or variable", "a `.vic` file declares groups, with GROUP")
            }
            Expected::Type(Type::Place) | Expected::Target | Expected::Goal | Expected::Located => (
                "unknown-place",
                "place or variable",
                "a `.vic` file declares places, as in `name REGION (0 0) (4 2)`",
            ),
            Expected::Type(Type::Object) => {
                ("unknown-object", "object or variable", "a `.vic` file places objects, with SOBJ")
            }
            Expected::Type(Type::Tag) => {
                ("unknown-tag", "tag", "a place or an object gets one with `TAG name`")
            }
            _ if self.object.is_some() => {
                ("unknown-name", "variable or constant", "declare it with VAR or `Local`")
            }
            _ => ("unknown-name", "variable or constant", "declare it before it is used"),
        };
        if expected == Expected::Type(Type::Boolean)
            && self.guard.is_some()
            && self.unit.pools.event_ids.contains_key(&word.to_lowercase())
        {
            let error = Diagnostic::error(code, span, format!("`{word}` is an event, not a condition"));
            return self.fail(error.help(format!("write `EVENT {word}`")));
        }
        if self.machine.is_some() && ["done", "timeout"].contains(&word.to_lowercase().as_str()) {
            let error = Diagnostic::error(code, span, format!("there is no {what} `{word}`"));
            return self.fail(error.help(format!("case matters: write `{}`", word.to_uppercase())));
        }
        if let Some(help) =
            misplaced_attribute(self, word).filter(|_| !self.unit.reporter.is_suppressed(word))
        {
            return self
                .fail(Diagnostic::error(code, span, format!("there is no {what} `{word}` here")).help(help));
        }
        let is_callable = self.unit.symbols.callables.get(self.script, word).is_some();
        if is_callable
            || self.unit.options.builtins.named(word).is_some() && !self.unit.reporter.is_suppressed(word)
        {
            let error = Diagnostic::error(code, span, format!("there is no {what} `{word}`"));
            return self.fail(error.help(format!("to call the function of that name, write `{word}(…)`")));
        }
        let error =
            Diagnostic::error(code, span, format!("there is no {what} `{word}`")).label("not declared");
        let own = [self.object_words(), attribute_words(self)].concat();
        let locals = &self.names;
        let machine = &self.machine;
        let symbols = &self.unit.symbols;
        self.unit.reporter.report_unknown(word, error.help(help), || {
            let locals = locals.iter().filter(|(_, meanings)| !meanings.is_empty()).map(|(name, _)| name);
            let variables = locals.chain(machine.iter().flat_map(|shape| shape.variables.keys()));
            let scene =
                [&symbols.scene_constants, &symbols.places, &symbols.objects, &symbols.tags, &symbols.groups];
            let words =
                variables.chain(&["self", "true", "false", "none", "PI"]).map(|name| name.to_string());
            words
                .chain(own)
                .chain(symbols.values.words(self.script))
                .chain(scene.into_iter().flat_map(|names| names.words()))
                .collect()
        });
        Value::invalid()
    }

    pub fn named_value(&mut self, word: &str, span: Span, expected: Expected) -> Value {
        let meaning = self.meaning(word, span, expected);
        self.reach(meaning, span).load(self, span)
    }

    /// What a meaning stands for, now that code names it.
    pub fn reach(&mut self, meaning: Meaning, span: Span) -> Operand {
        match meaning {
            Meaning::Constant(value) => {
                if let (Type::Place, Some(number @ 1..)) = (value.ty, value.words[0].constant()) {
                    self.unit.program.scene.places[number as usize - 1].named_in_code = true;
                }
                if let (Type::Tag, Some(number @ 1..)) = (value.ty, value.words[0].constant()) {
                    self.unit.program.scene.tags[number as usize - 1].named_in_code = true;
                }
                Operand::Value(value)
            }
            Meaning::Variable(variable) => Operand::Access(Access::named(self, variable, span)),
        }
    }
}
