//! Checks and lowers calls of built-ins, as their table says.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::hpts::tree::{self, Sending};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::Code;
use super::access::Access;
use super::agent_calls::{lower_direct, lower_spawn, split_type};
use super::attributes::lower_redraw;
use super::behavior_calls::{lower_offers_call, operate_object};
use super::event_values::{heard_sender, sent_values};
use super::landmarks::call_remembers;
use super::lists;
use super::maths::{lower_lerp, lower_maths};
use super::object_fields::line_length;
use super::open_lists::opened;
use super::operands::Operands;
use super::strings::shown;
use crate::builtins::{Builtin, Effect, Form, Maths, Outcome, Parameter};
use crate::crowd::words;
use crate::ir::{Audience, Binary, Expr, Host, Register, Slot};
use crate::lower::context::value::{Expected, Value, target_words};
use crate::{Type, limits};

impl Code<'_, '_> {
    pub fn call_builtin(&mut self, builtin: &'static Builtin, given: &[ExprId], span: Span) -> Value {
        let (only, given) = split_type(self, builtin, given);
        if !self.count_fits(builtin, given, span) {
            return Value::invalid();
        }
        self.must_poll |= match builtin.effect {
            Effect::Pure | Effect::Steady | Effect::Long => false,
            Effect::Senses => self.object.is_some(),
            Effect::Reads | Effect::Draws | Effect::Acts => true,
        };
        match (builtin.form, builtin.result) {
            // A rule's test has these two in its frame.
            (Form::Runtime(_), _) if self.tests_group && builtin.name == "emotion" => {
                return Value::load(Type::Emotion, [Slot::frame(words::EMOTION)]);
            }
            (Form::Runtime(_), _) if self.tests_group && builtin.name == "status" => {
                return Value::load(Type::Status, [Slot::frame(words::STATUS)]);
            }
            (Form::Runtime(_), _)
                if builtin.name == "sender"
                    && let Some(sender) = heard_sender(self, given[0]) =>
            {
                return sender;
            }
            (Form::Runtime(_), Outcome::Of(result)) => {
                self.call_runtime(builtin, only, given, span);
                return self.result(result);
            }
            (Form::Runtime(_), _) => {
                let error = Diagnostic::error(
                    "misplaced",
                    span,
                    format!("`{}` gives a list, not one value", builtin.name),
                );
                return self.fail(error.help(format!(
                    "take an item with `[…]`, or go through it: `for (… item : {}(…))`",
                    builtin.name
                )));
            }
            (Form::Maths(maths @ Maths::Whole(None)), _) => {
                let is_variant = matches!(&self.syntax(given[0]).kind, ExprKind::Name(word) if !self.is_variable_or_constant(word));
                let value =
                    self.expression(given[0], if is_variant { Expected::Any } else { Expected::Number });
                if let Type::Enum(_) = value.ty {
                    return Value { ty: Type::Integer, ..value };
                }
                let value = self.convert(value, Expected::Number, self.syntax(given[0]).span);
                return lower_maths(self, maths, builtin.result, vec![value], span);
            }
            (Form::Maths(maths), _) => {
                let values = self.builtin_values(builtin, given);
                return lower_maths(self, maths, builtin.result, values, span);
            }
            (Form::Lerp, _) => return lower_lerp(self, [given[0], given[1], given[2]]),
            (Form::Long(long), _) => return self.long_call(long, builtin, given, span),
            (Form::Step, _) => return Value::new(Type::Integer, Register::Step.integer()),
            (Form::Time, _) => return self.seconds(Register::Step.integer(), span),
            (Form::Dt, _) => return self.seconds(Expr::Integer(1), span),
            (Form::TimeInState, _) => return self.seconds(self.steps_in_state(), span),
            (Form::Size, _) => return lists::size(self, given[0], span),
            (Form::Pop, _) => return lists::pop(self, given, span),
            (Form::Push, _) => lists::push(self, given, span),
            (Form::Remove, _) => lists::remove(self, given, span),
            (Form::Clear, _) => lists::clear(self, given, span),
            (Form::Remembers, _) => return call_remembers(self, given[0]),
            (Form::Offers, _) => return lower_offers_call(self, given, span),
            (Form::LineLength, _) => return line_length(self, given[0], span),
            (Form::Operate, _) => operate_object(self, given, span),
            (Form::Direct, _) => lower_direct(self, given[0], given[1], span),
            (Form::Redraw, _) => lower_redraw(self, given[0]),
            (Form::Spawn, _) => lower_spawn(self, given, span),
            (Form::Send(audience), _) => {
                let event = self.word(given[0], Type::Event);
                self.host(Host::Send, [event, audience.into(), Expr::Integer(0)], span);
            }
            (Form::Print, _) => {
                let values = self.builtin_values(builtin, given);
                self.formatted(Host::Print, values, span);
            }
            (Form::Assert, _) => {
                let values = self.builtin_values(builtin, given);
                let mut values: Vec<_> = values.into_iter().map(|value| self.share(value)).collect();
                let holds = values.remove(0).word();
                self.when(holds.equals_zero(), |code| code.formatted(Host::FailAssertion, values, span));
            }
        }
        Value::void()
    }

    fn count_fits(&mut self, builtin: &Builtin, given: &[ExprId], span: Span) -> bool {
        let kinds = || builtin.parameters.iter().map(|(_, kind)| kind);
        let is_open = |kind: &Parameter| matches!(kind, Parameter::Values | Parameter::Behavior);
        let least = kinds()
            .filter(|kind| !is_open(kind) && !matches!(kind, Parameter::Optional(_) | Parameter::OrNone(_)))
            .count();
        let (most, wanted) = match builtin.parameters.len() {
            _ if kinds().any(is_open) => (limits::VALUES, format!("{least} to {}", limits::VALUES)),
            most if most == least => (most, most.to_string()),
            most => (most, format!("{least} to {most}")),
        };
        let fits = (least..=most).contains(&given.len());
        if !fits {
            self.wrong_count(builtin.name, &wanted, &builtin.signature(), given, span);
        }
        fits
    }

    /// The arguments, with defaults for those left out.
    pub fn builtin_values(&mut self, builtin: &Builtin, given: &[ExprId]) -> Vec<Value> {
        let expected = |index: usize| match builtin.parameters.get(index).map(|(_, kind)| kind) {
            Some(Parameter::Of(ty)) => Expected::Type(*ty),
            Some(Parameter::Optional(_)) => Expected::Type(Type::Float),
            Some(Parameter::Number) => Expected::Number,
            Some(Parameter::Target) => Expected::Target,
            Some(Parameter::Goal) => Expected::Goal,
            _ => Expected::Any,
        };
        let mut operands = Operands::default();
        for (index, &id) in given.iter().enumerate() {
            let kind = builtin.parameters.get(index).or(builtin.parameters.last()).map(|(_, kind)| kind);
            self.push_operand(&mut operands, |code| match kind {
                Some(Parameter::Values) => shown(code, id),
                // It stays a plain string if it is one.
                Some(Parameter::Of(Type::Text)) => match code.expression(id, Expected::Type(Type::Text)) {
                    value if value.ty.is_string() => value,
                    value => code.convert(value, Expected::Type(Type::String), code.syntax(id).span),
                },
                _ => code.value(id, expected(index)),
            });
        }
        let mut values = operands.values;
        for (_, kind) in builtin.parameters.iter().skip(given.len()) {
            if let Parameter::Optional(default) = kind {
                values.push(Value::new(Type::Float, *default));
            }
        }
        values
    }

    /// `only` is the agent type that the call names.
    fn call_runtime(&mut self, builtin: &'static Builtin, only: Option<usize>, given: &[ExprId], span: Span) {
        let mut words = Vec::new();
        if builtin.takes_type {
            words.push(Expr::number(only.map_or(0, |ty| ty + 1)));
        }
        let mut values = self.builtin_values(builtin, given).into_iter();
        for (_, kind) in &builtin.parameters {
            match kind {
                Parameter::Values => words.extend(self.with_format(values.by_ref().collect())),
                Parameter::Target | Parameter::Goal => {
                    words.extend(values.next().into_iter().flat_map(target_words))
                }
                _ => words.extend(values.next().into_iter().flat_map(|value| value.words)),
            }
        }
        self.host(Host::Builtin(builtin), words, span);
    }

    pub fn formatted(&mut self, host: Host, values: Vec<Value>, span: Span) {
        let words = self.with_format(values);
        self.host(host, words, span);
    }

    /// The index of the values' types in `Program::formats`, and then their words.
    fn with_format(&mut self, values: Vec<Value>) -> Vec<Expr> {
        let format = Expr::number(self.unit.program.formats.len());
        self.unit.program.formats.push(values.iter().map(|value| value.ty).collect());
        std::iter::once(format).chain(values.into_iter().flat_map(|value| value.words)).collect()
    }

    /// The built-in that an expression calls, with its arguments and the type of its items, if it gives a list.
    fn called_query(&self, id: ExprId) -> Option<(&'static Builtin, Vec<ExprId>, Type)> {
        let ExprKind::Call { callee, arguments } = &self.syntax(id).kind else { return None };
        let builtin = self.builtin(callee)?;
        if let Outcome::List(item) = builtin.result { Some((builtin, arguments.clone(), item)) } else { None }
    }

    /// Whether an expression calls a built-in whose effect is `Senses`.
    pub fn is_sensing(&self, id: ExprId) -> bool {
        let ExprKind::Call { callee, .. } = &self.syntax(id).kind else { return false };
        self.builtin(callee).is_some_and(|builtin| builtin.effect == Effect::Senses)
    }

    pub fn is_query(&self, id: ExprId) -> bool {
        self.called_query(id).is_some()
    }

    /// Makes the list, if the expression calls a built-in that gives one. The caller must be `with_lists`.
    pub fn query(&mut self, id: ExprId) -> Option<Access> {
        let (builtin, arguments, item) = self.called_query(id)?;
        let span = self.syntax(id).span;
        let (only, arguments) = split_type(self, builtin, &arguments);
        if self.count_fits(builtin, arguments, span) {
            self.call_runtime(builtin, only, arguments, span);
        }
        self.must_poll = true;
        let [start, end] = [Register::First, Register::Second].map(Register::integer);
        Some(opened(self, item, [start.clone(), end.binary(Binary::Subtract, start)], span))
    }

    pub fn sending(&mut self, sending: &Sending) {
        let mut operands = Operands::default();
        operands.values.push(self.event(&sending.event));
        self.push_operand(&mut operands, |code| sent_values(code, sending));
        let (audience, detail) = match sending.audience {
            tree::Audience::Own => (Audience::Own, None),
            tree::Audience::All => (Audience::All, None),
            tree::Audience::Group => (Audience::Group, None),
            tree::Audience::Agent(agent) => (Audience::Agent, Some((agent, Type::Agent))),
            tree::Audience::Within(range) => (Audience::Within, Some((range, Type::Float))),
        };
        self.push_operand(&mut operands, |code| match detail {
            Some((id, ty)) => code.value(id, Expected::Type(ty)),
            None => Value::zero(Type::Integer),
        });
        let event = operands.values.remove(0).word();
        let (values, detail) = operands.pair();
        self.host(
            Host::Send,
            [vec![event, audience.into(), detail.word()], values.words].concat(),
            sending.span,
        );
    }

    /// The event that a word names, or that a variable of that name holds.
    pub fn event(&mut self, name: &Name) -> Value {
        self.named_value(&name.text, name.span, Expected::Type(Type::Event)).widened(Type::Event)
    }
}
