//! Writes to variables and their parts.

use crowdc_grammar::expression::{ExprId, ExprKind, Operator};
use crowdc_grammar::{Diagnostic, Name, Span};

use super::Code;
use super::access::{Access, Operand};
use super::operands::Operands;
use super::strings::shown;
use super::wholes::{can_copy, copy};
use crate::Type;
use crate::ir::{Area, GlobalWrite, Unary};
use crate::lower::context::value::{Expected, Storage, Value, Variable};

impl Code<'_, '_> {
    /// Lowers `=`, `+=`, `++` and their like. Gives the expression's value if that is `needed`.
    pub fn assignment(&mut self, id: ExprId, needed: bool) -> Value {
        let syntax = self.syntax(id);
        let span = syntax.span;
        let (target, operator, source, gives_old) = match syntax.kind {
            ExprKind::Assign { target, operator, value } => (target, operator, Some(value), false),
            ExprKind::Increment { target, operator, prefix } => (target, Some(operator), None, !prefix),
            _ => return self.expression(id, Expected::Any),
        };
        let (old, new) = self.change(target, operator, source, needed, span);
        if gives_old { old } else { new }
    }

    /// Assigns to a target. Gives its old and new values, if those are `needed`. With no `source`, it changes by 1.
    pub fn change(
        &mut self,
        target: ExprId,
        operator: Option<Operator>,
        source: Option<ExprId>,
        needed: bool,
        span: Span,
    ) -> (Value, Value) {
        let Some(target) = self.assignable(target) else {
            if let Some(source) = source {
                self.expression(source, Expected::Type(Type::Invalid));
            }
            return (Value::invalid(), Value::invalid());
        };
        let expected = Expected::Type(target.ty);
        let operator = match (operator, source) {
            (None, Some(source)) if needed => {
                let value = self.keeping_index(target.bounds, |code| code.value(source, expected));
                let value = self.keep(value);
                target.store(self, value.clone(), span);
                return (value.clone(), value);
            }
            (None, Some(source)) => {
                self.keeping_index(target.bounds, |code| code.assign_at(&target, source, span));
                return (Value::void(), Value::void());
            }
            (operator, _) => operator.unwrap_or(Operator::Add),
        };

        let mut operands = Operands::default();
        let old = target.clone().load(self, span);
        operands.values.push(if needed { self.keep(old) } else { old });
        let one = Value::new(Type::Integer, 1);
        self.push_operand(&mut operands, |code| {
            source.map_or(one, |source| {
                code.keeping_index(target.bounds, |code| match target.ty.is_string() {
                    true => shown(code, source),
                    false => code.value(source, Expected::Any),
                })
            })
        });
        let (old, change) = operands.pair();
        let adds_up = target.is_shared() && matches!(operator, Operator::Add | Operator::Subtract);
        let change = if adds_up { self.keep(change) } else { change };
        let new = self.operate(operator, old.clone(), change.clone(), span);
        let blamed = source.filter(|_| new.ty != Type::Text).map_or(span, |source| self.syntax(source).span);
        let new = self.convert(new, expected, blamed);
        let new = if needed { self.keep(new) } else { new };
        if adds_up && change.ty.fits(target.ty) {
            self.add_to_shared(&target, operator, change.widened(target.ty), span);
        } else {
            target.store(self, new.clone(), span);
        }
        (old, new)
    }

    /// Gives a value to what an expression names.
    pub fn set(&mut self, target: ExprId, value: Value, span: Span) {
        if let Some(access) = self.assignable(target) {
            let value = self.convert(value, Expected::Type(access.ty), self.syntax(target).span);
            access.store(self, value, span);
        }
    }

    /// Gives the value of an expression to a target that is pinned.
    pub fn assign(&mut self, target: &Access, source: ExprId) {
        self.assign_at(target, source, self.syntax(source).span);
    }

    /// A fault in the write is reported at `span`.
    fn assign_at(&mut self, target: &Access, source: ExprId, span: Span) {
        if !target.ty.is_compound() {
            let value = self.value(source, Expected::Type(target.ty));
            return target.store(self, value, span);
        }
        self.with_lists(|code| {
            let operand = code.operand(source, Expected::Type(target.ty));
            code.give(target, operand, code.syntax(source).span);
            Value::void()
        });
    }

    /// Copies an operand to a target that is pinned, or reports that it does not fit.
    pub fn give(&mut self, target: &Access, operand: Operand, span: Span) {
        let ty = operand.ty();
        if ty.is_compound() && can_copy(&self.unit.program.compounds, ty, target.ty) {
            return copy(self, target, operand, span);
        }
        let value = if ty.is_compound() { Value::zero(ty) } else { operand.load(self, span) };
        let value = self.convert(value, Expected::Type(target.ty), span);
        if !target.ty.is_compound() {
            target.store(self, value, span);
        }
    }

    fn add_to_shared(&mut self, target: &Access, operator: Operator, change: Value, span: Span) {
        for (index, word) in (0..target.ty.words()).zip(change.words) {
            let (how, word) = match (target.ty, operator) {
                (Type::Integer, Operator::Add) => (GlobalWrite::AddInteger, word),
                (Type::Integer, _) => (GlobalWrite::SubtractInteger, word),
                (_, Operator::Add) => (GlobalWrite::AddFloat, word),
                _ => (GlobalWrite::AddFloat, word.unary(Unary::Negate)),
            };
            target.write_shared(self, index, how, word, span);
        }
    }

    /// Lowers the target of a write, and pins it. Gives `None` after reporting an error.
    pub fn assignable(&mut self, id: ExprId) -> Option<Access> {
        self.must_poll = true;
        let access = match (self.locate(id, Expected::Any), &self.syntax(id).kind) {
            (operand, _) if operand.ty() == Type::Invalid => return None,
            (Operand::Access(access), _) => access,
            (_, ExprKind::Field { .. }) if self.names_world_field(id) => {
                return self.unassignable(
                    id,
                    "an agent changes itself with `go_to`, `steer`, `set_speed` and `face`",
                );
            }
            _ => {
                let help =
                    "only a variable can change; for one that all share, write GLOBAL in place of CONST";
                return self.unassignable(id, help);
            }
        };
        let variable = &access.variable;
        if variable.writable {
            return Some(access.pinned(self));
        }
        let is_input = self.machine.as_ref().is_some_and(|shape| shape.is_input(variable));
        let help = match variable.storage {
            Storage::Memory { area: Area::Globals, .. } => {
                "it is a CONST; write GLOBAL for an array that changes"
            }
            Storage::Object { .. } => self.how_to_change(variable),
            Storage::Attribute { .. } => {
                "a sensor, or a VOLATILE attribute, is worked out afresh; use a plain attribute"
            }
            _ if is_input => "the parent gives an IN its value, by WITH; copy it to a variable",
            Storage::Memory { area: Area::Frame, .. } if self.is_output(variable) => {
                "only the child can change its output; send it an event"
            }
            _ => "it can only be read; copy it to a variable",
        };
        self.unassignable(id, help)
    }

    fn is_output(&self, variable: &Variable) -> bool {
        let children = self.machine.iter().flat_map(|shape| &shape.children);
        children.flat_map(|child| child.shape.variables.values()).any(|own| own.span == variable.span)
    }

    fn unassignable(&mut self, id: ExprId, help: &str) -> Option<Access> {
        let syntax = self.syntax(id);
        let message = match &syntax.kind {
            ExprKind::Name(word) | ExprKind::Field { field: Name { text: word, .. }, .. } => {
                format!("`{word}` cannot be assigned to")
            }
            _ => "this cannot be assigned to".into(),
        };
        self.fail(Diagnostic::error("read-only", syntax.span, message).help(help));
        None
    }
}
