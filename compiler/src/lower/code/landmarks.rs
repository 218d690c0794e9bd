//! `NEAR` and `remembers`, which take a group as well as a place.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Span};

use super::builtin_calls::target_words;
use super::expression::Operands;
use super::{Code, Value, Want};
use crate::Type;
use crate::crowd::Crowd;
use crate::ir::{Expr, Host, Recollection};

impl Code<'_, '_> {
    /// A word that something can be near. Of a place and a group of one name, it is the place.
    pub fn landmark(&mut self, word: &str, span: Span) -> Value {
        let value = self.named_value(word, span, Want::Target);
        self.as_landmark(value, span)
    }

    fn as_landmark(&mut self, value: Value, span: Span) -> Value {
        if value.ty == Type::Group { value } else { self.convert(value, Want::Target, span) }
    }

    pub(super) fn near(&mut self, left: ExprId, right: ExprId, range: Option<ExprId>, span: Span) -> Value {
        let mut operands = Operands::default();
        for side in [left, right] {
            self.push_operand(&mut operands, |code| {
                let value = code.expression(side, Want::Target);
                code.as_landmark(value, code.syntax(side).span)
            });
        }
        let usual = Value::new(Type::Float, Crowd::NEAR);
        self.push_operand(&mut operands, |code| {
            range.map_or(usual, |range| code.value(range, Want::Type(Type::Float)))
        });
        let range = operands.values.pop().unwrap_or_else(Value::invalid);
        let (left, right) = operands.pair();
        self.is_near(left, right, range.word(), span)
    }

    pub fn is_near(&mut self, left: Value, right: Value, range: Expr, span: Span) -> Value {
        self.host(Host::Near, [target_words(left), target_words(right), vec![range]].concat(), span);
        self.result(Type::Boolean)
    }

    /// A word that a group can remember: a place or group if there is one of that name, else an event.
    pub fn memorable(&mut self, word: &str, span: Span) -> Value {
        let symbols = &self.unit.symbols;
        let is_declared = symbols.places.get(word).or(symbols.groups.get(word)).is_some()
            || self.is_variable_or_constant(word);
        // In a rule all events are known, so a word that is none of them is a mistake.
        let is_event = self.unit.events.contains_key(&word.to_lowercase()) || !self.unit.events_are_known;
        self.named_value(
            word,
            span,
            if !is_declared && is_event { Want::Type(Type::Event) } else { Want::Target },
        )
    }

    pub(super) fn call_remembers(&mut self, id: ExprId) -> Value {
        let syntax = self.syntax(id);
        let thing = match &syntax.kind {
            ExprKind::Name(word) => self.memorable(word, syntax.span),
            _ => self.value(id, Want::Any),
        };
        self.remembers(thing, syntax.span)
    }

    pub fn remembers(&mut self, thing: Value, span: Span) -> Value {
        let kind = match thing.ty {
            Type::Place | Type::Invalid => Recollection::Place,
            Type::Group => Recollection::Group,
            Type::Event => Recollection::Event,
            other => {
                let message =
                    format!("a group remembers places, groups and events, not {}", self.unit.a_type(other));
                return self.fail(Diagnostic::error("type-mismatch", span, message));
            }
        };
        self.unit.program.crowd.has_memory = true;
        self.host(Host::Remembers, [kind.into(), thing.word()], span);
        self.result(Type::Boolean)
    }
}
