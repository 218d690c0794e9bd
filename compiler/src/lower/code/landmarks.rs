//! `NEAR` and `remembers`, which take a group as well as a place.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::builtin_calls::target_words;
use super::expression::Operands;
use super::{Code, Value, Want};
use crate::Type;
use crate::crowd::{Crowd, words};
use crate::ir::{Binary, Block, Expr, Host, Kind, Recollection, Slot, Unary};

impl Code<'_, '_> {
    /// `WHO NEAR`. Every group is tested in every step, so the box around a place is tested in
    /// line, and the runtime is asked only if that does not settle it.
    pub fn group_is_near(&mut self, name: &Name, range: f64) -> Expr {
        // Of a place and a group of one name, it is the place.
        let other = self.named_value(&name.text, name.span, Want::Target);
        let other = self.as_landmark(other, name.span);
        let place = other.words[0].constant().filter(|&value| other.ty == Type::Place && value > 0);
        let place = place
            .map(|value| &self.unit.program.scene.places[value as usize - 1])
            .map(|it| (it.bounds(), it.is_box() && self.unit.program.scene.floors.len() == 1));
        let own = Value::load(Type::Group, [Slot::frame(words::GROUP)]);
        let ask = |code: &mut Self| code.is_near(own, other, Expr::Float(range), name.span);
        let Some(([least, most], is_box)) = place else { return ask(self).word() };
        self.unit.program.crowd.reads_position = true;
        let [x, y] = [0, 1].map(|axis| {
            let (middle, half) = (least[axis].midpoint(most[axis]), (most[axis] - least[axis]) / 2.0);
            let offset = Expr::Load(Kind::Float, Slot::frame(words::POSITION + axis as u32))
                .binary(Binary::FloatSubtract, middle);
            let gap = self.kept(Type::Float, offset.unary(Unary::Abs).binary(Binary::FloatSubtract, half));
            // Twice the gap outside the box, and 0 inside it, with no branch.
            let doubled = self.kept(Type::Float, gap.clone().binary(Binary::FloatAdd, gap.unary(Unary::Abs)));
            doubled.clone().binary(Binary::FloatMultiply, doubled)
        });
        let is_by_box = x.binary(Binary::FloatAdd, y).binary(Binary::FloatLessOrEqual, 4.0 * range * range);
        if is_box {
            return is_by_box;
        }
        let arms = [self.captured(ask), (Block::new(), Value::zero(Type::Boolean))];
        self.choose(is_by_box, arms, name.span).word()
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

    fn is_near(&mut self, left: Value, right: Value, range: Expr, span: Span) -> Value {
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

    /// What kind of thing it is to remember. `None` has been reported.
    pub fn recollection(&mut self, thing: &Value, span: Span) -> Option<Recollection> {
        self.unit.program.crowd.has_memory = true;
        match thing.ty {
            Type::Place | Type::Invalid => Some(Recollection::Place),
            Type::Group => Some(Recollection::Group),
            Type::Event => Some(Recollection::Event),
            other => {
                let message =
                    format!("a group remembers places, groups and events, not {}", self.unit.a_type(other));
                self.fail(Diagnostic::error("type-mismatch", span, message));
                None
            }
        }
    }

    pub fn remembers(&mut self, thing: Value, span: Span) -> Value {
        let Some(kind) = self.recollection(&thing, span) else { return Value::invalid() };
        self.host(Host::Remembers, [kind.into(), thing.word()], span);
        self.result(Type::Boolean)
    }
}
