//! Lowers expressions. Whatever has an effect is emitted as a statement, in the order written.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Span};

use super::{Code, Value, Want};
use crate::Type;
use crate::ir::{Block, Expr, Stmt};

impl Code<'_, '_> {
    /// An expression as its position needs it.
    pub fn value(&mut self, id: ExprId, want: Want) -> Value {
        let value = self.expression(id, want);
        self.convert(value, want, self.syntax(id).span)
    }

    pub fn word(&mut self, id: ExprId, ty: Type) -> Expr {
        self.value(id, Want::Type(ty)).word()
    }

    pub fn condition(&mut self, id: ExprId) -> Expr {
        let syntax = self.syntax(id);
        if let ExprKind::Assign { operator: None, .. } = syntax.kind {
            let error = Diagnostic::error("misplaced", syntax.span, "a condition cannot be an assignment");
            return self.fail(error.help("compare with `==`")).word();
        }
        self.word(id, Type::Boolean)
    }

    /// A value that is known without running anything. After an error its type is `Invalid`.
    pub fn constant(&mut self, id: ExprId, want: Want) -> Value {
        let (statements, value) = self.captured(|code| code.expression(id, want));
        let span = self.syntax(id).span;
        if value.ty == Type::Invalid || !want.accepts(value.ty) {
            self.convert(value, want, span);
            return Value::invalid();
        }
        if statements.is_empty() && value.words.iter().all(|word| word.constant().is_some()) {
            return self.convert(value, want, span);
        }
        self.fail(match value.words.iter().find_map(Expr::certain_failure) {
            Some(failure) => Diagnostic::error("bad-value", span, failure),
            None => Diagnostic::error("not-constant", span, "this must be known before the run").help(
                "use numbers, constants and the built-in maths; a GLOBAL can hold what is drawn or changes",
            ),
        })
    }

    /// An expression of whatever type it has. `hint` only settles what bare words mean.
    pub fn expression(&mut self, id: ExprId, hint: Want) -> Value {
        let syntax = self.syntax(id);
        let span = syntax.span;
        match &syntax.kind {
            ExprKind::Invalid => Value::invalid(),
            ExprKind::Integer(value) => Value::new(Type::Integer, *value),
            ExprKind::Float(value) => Value::new(Type::Float, *value),
            ExprKind::Boolean(value) => Value::new(Type::Boolean, i64::from(*value)),
            ExprKind::String(text) => Value::new(Type::String, Expr::number(self.unit.string(text))),
            ExprKind::None => Value::zero(Type::None),
            ExprKind::Name(word) => self.named_value(word, span, hint),
            ExprKind::Point { x, height, y } => self.point(*x, *height, *y),
            ExprKind::Call { callee, arguments } => self.named_call(callee, arguments, span),
            ExprKind::Field { base, field } => self.field(id, *base, field),
            ExprKind::Index { base, index } => self.indexed(*base, *index, span),
            ExprKind::Negate(operand) => self.negate(*operand, span),
            ExprKind::Not(operand) => Value::new(Type::Boolean, self.condition(*operand).equals_zero()),
            ExprKind::Binary { operator, left, right } => self.binary(*operator, *left, *right, span),
            ExprKind::Conditional { condition, then, otherwise } => {
                let condition = self.condition(*condition);
                let arms = [*then, *otherwise].map(|arm| self.captured(|code| code.expression(arm, hint)));
                self.choose(condition, arms, span)
            }
            ExprKind::Near { left, right, range } => self.near(*left, *right, *range, span),
            ExprKind::Assign { .. } | ExprKind::Increment { .. } => self.assignment(id, true),
            ExprKind::Is { agent, ty } => self.is_of_type(*agent, ty, span),
            ExprKind::Wanted(_)
            | ExprKind::Timeout
            | ExprKind::Done
            | ExprKind::Event(_)
            | ExprKind::Ended(_)
            | ExprKind::EndedAny
            | ExprKind::EndedAll => self.machine_test(syntax),
        }
    }

    /// Lowers one more operand. If it has effects, those before it are evaluated first.
    pub(super) fn push_operand(&mut self, operands: &mut Operands, lower: impl FnOnce(&mut Self) -> Value) {
        let (effects, value) = self.captured(lower);
        if !effects.is_empty() {
            for earlier in &mut operands.values[operands.kept..] {
                *earlier = self.keep(std::mem::replace(earlier, Value::void()));
            }
            operands.kept = operands.values.len();
            self.append(effects);
        }
        operands.values.push(value);
    }

    /// Lowers expressions from left to right.
    pub fn values(&mut self, list: impl IntoIterator<Item = (ExprId, Want)>) -> Vec<Value> {
        let mut operands = Operands::default();
        for (id, want) in list {
            self.push_operand(&mut operands, |code| code.value(id, want));
        }
        operands.values
    }

    /// One of two values, each with the statements that must run before it.
    pub fn choose(&mut self, condition: Expr, arms: [(Block, Value); 2], span: Span) -> Value {
        let [(mut first, then), (mut second, otherwise)] = arms;
        let Some(ty) = common_type(then.ty, otherwise.ty) else {
            let [then, otherwise] = [then.ty, otherwise.ty].map(|ty| self.unit.a_type(ty));
            let message = format!("one side of `?:` gives {then}, and the other {otherwise}");
            return self
                .fail(Diagnostic::error("type-mismatch", span, message).help("give both the same type"));
        };
        let (then, otherwise) = (then.widened(ty), otherwise.widened(ty));
        if first.is_empty() && second.is_empty() && ty != Type::Void {
            let condition = if ty == Type::Vec { self.shared(Type::Boolean, condition) } else { condition };
            let words =
                then.words.into_iter().zip(otherwise.words).map(|(a, b)| condition.clone().select(a, b));
            return Value { ty, words: words.collect() };
        }
        let slots = self.locals(ty);
        for (block, value) in [(&mut first, then), (&mut second, otherwise)] {
            block.extend(slots.iter().zip(value.words).map(|(slot, word)| Stmt::Store(slot.clone(), word)));
        }
        self.emit(Stmt::If(condition, first, second));
        Value::load(ty, slots)
    }
}

/// Values that are lowered one after another.
#[derive(Default)]
pub(super) struct Operands {
    pub values: Vec<Value>,
    /// How many of them are safe from later effects.
    kept: usize,
}

impl Operands {
    /// The last two.
    pub fn pair(mut self) -> (Value, Value) {
        let mut last = || self.values.pop().unwrap_or_else(Value::invalid);
        let right = last();
        (last(), right)
    }
}

/// The type that both convert to by themselves.
pub(super) fn common_type(a: Type, b: Type) -> Option<Type> {
    match (a, b) {
        (Type::Invalid, _) | (_, Type::Invalid) => Some(Type::Invalid),
        _ if a.fits(b) => Some(b),
        _ => b.fits(a).then_some(a),
    }
}
