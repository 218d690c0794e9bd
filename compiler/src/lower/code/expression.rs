//! Lowers expressions. Whatever has an effect is emitted as a statement, in the order written.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::{Diagnostic, Span};

use super::Code;
use super::access::{Access, Operand};
use super::agent_calls::is_of_type;
use super::coroutine::Coroutine;
use super::items::{fill, lower_items, type_of_items};
use super::landmarks::lower_near;
use super::machine_tests::machine_test;
use super::open_lists::as_open;
use super::operands::Operands;
use super::strings::storable;
use super::wholes::{can_copy, clear, copied};
use crate::ir::{Block, Expr, Host, Stmt};
use crate::lower::context::value::{Expected, Value, Variable, in_metres};
use crate::{Type, limits};

const TAKE_AN_ITEM: &str = "take an item with `[…]`, or go through them with `for`";

impl Code<'_, '_> {
    /// Lowers an expression, and converts it to what its position expects.
    pub fn value(&mut self, id: ExprId, expected: Expected) -> Value {
        let span = self.syntax(id).span;
        match expected {
            Expected::Type(ty) if self.unit.program.compounds.is_open(ty) => self.items_as(id, ty),
            Expected::Type(ty) if self.unit.program.compounds.item(ty).is_some() => {
                self.with_lists(|code| code.items_as(id, ty))
            }
            _ => {
                let value = self.expression(id, expected);
                self.convert(value, expected, span)
            }
        }
    }

    /// An array or a list as a value of that type. An open list stays until the caller drops it.
    fn items_as(&mut self, id: ExprId, ty: Type) -> Value {
        let span = self.syntax(id).span;
        let operand = self.operand(id, Expected::Type(ty));
        let compounds = &self.unit.program.compounds;
        match operand.ty() {
            own if own == ty => operand.load(self, span),
            own if !can_copy(compounds, own, ty) => self.convert(Value::zero(own), Expected::Type(ty), span),
            _ if compounds.is_open(ty) => as_open(self, operand, span),
            _ => copied(self, operand, ty, span).load(self, span),
        }
    }

    /// As `locate`, but the expression may also be a query, or more items in braces than a value can have. The caller
    /// must be `with_lists`.
    pub fn operand(&mut self, id: ExprId, hint: Expected) -> Operand {
        if let Some(list) = self.query(id) {
            return Operand::Access(list);
        }
        let syntax = self.syntax(id);
        let ExprKind::Items(items) = &syntax.kind else { return self.locate(id, hint) };
        let ty = type_of_items(self, items, hint, syntax.span);
        if ty.words() <= limits::PASSED_WORDS {
            return self.locate(id, Expected::Type(ty));
        }
        let room = Access::whole(Variable { writable: false, ..self.room_for(ty, syntax.span) });
        clear(self, &room.variable);
        fill(self, &room, items, syntax.span);
        Operand::Access(room)
    }

    /// Runs `lower`, and then drops the open lists that it has made.
    pub fn with_lists(&mut self, lower: impl FnOnce(&mut Self) -> Value) -> Value {
        let before = self.flow.lists.len();
        let value = lower(self);
        let Some(first) = self.flow.lists.drain(before..).next() else { return value };
        let value = self.keep(value);
        self.host(Host::DropList, [first], Span::default());
        value
    }

    pub fn word(&mut self, id: ExprId, ty: Type) -> Expr {
        self.value(id, Expected::Type(ty)).word()
    }

    pub fn condition(&mut self, id: ExprId) -> Expr {
        let syntax = self.syntax(id);
        if let ExprKind::Assign { operator: None, .. } = syntax.kind {
            let error = Diagnostic::error("misplaced", syntax.span, "a condition cannot be an assignment");
            return self.fail(error.help("compare with `==`")).word();
        }
        self.word(id, Type::Boolean)
    }

    /// Lowers an expression of any type. `hint` only settles what bare words mean.
    pub fn expression(&mut self, id: ExprId, hint: Expected) -> Value {
        let syntax = self.syntax(id);
        let span = syntax.span;
        if let Some(value) = self.value_in_turn(id, hint) {
            return value;
        }
        match &syntax.kind {
            ExprKind::Invalid => Value::invalid(),
            ExprKind::Integer(value) => Value::new(Type::Integer, *value),
            ExprKind::Float(value) => Value::new(Type::Float, *value),
            ExprKind::Boolean(value) => Value::new(Type::Boolean, i64::from(*value)),
            ExprKind::String(text) => Value::new(Type::String, Expr::number(self.unit.pools.string(text))),
            ExprKind::None => Value::zero(Type::None),
            ExprKind::Name(_) | ExprKind::Field { .. } | ExprKind::Index { .. } => {
                self.locate(id, hint).load(self, span)
            }
            ExprKind::Items(items) => lower_items(self, items, hint, span),
            ExprKind::Point { x, height, y } => self.point(*x, *height, *y),
            ExprKind::Call { callee, arguments } => self.named_call(callee, arguments, span),
            ExprKind::Negate(operand) => self.negate(*operand, span),
            ExprKind::Not(operand) => Value::new(Type::Boolean, self.condition(*operand).equals_zero()),
            ExprKind::Binary { operator, left, right } => self.binary(*operator, *left, *right, span),
            ExprKind::Conditional { condition, then, otherwise } => {
                let condition = self.condition(*condition);
                let arms = [*then, *otherwise].map(|arm| self.captured(|code| code.expression(arm, hint)));
                self.choose(condition, arms, span)
            }
            ExprKind::Near { left, right, range } => lower_near(self, *left, *right, *range, span),
            ExprKind::Assign { .. } | ExprKind::Increment { .. } => self.assignment(id, true),
            ExprKind::Is { agent, ty } => is_of_type(self, *agent, ty, span),
            ExprKind::Wanted(_)
            | ExprKind::Timeout
            | ExprKind::Done
            | ExprKind::Event(_)
            | ExprKind::Ended(_)
            | ExprKind::EndedAny
            | ExprKind::EndedAll => machine_test(self, syntax),
        }
    }

    /// Lowers one more operand. If it has effects, those before it are evaluated first.
    pub fn push_operand(&mut self, operands: &mut Operands, lower: impl FnOnce(&mut Self) -> Value) {
        let points = self.coroutine.as_ref().map(Coroutine::points);
        let last_join = self.last_join;
        let (effects, value) = self.captured(lower);
        if let Some(coroutine) = self.coroutine.as_ref().filter(|it| Some(it.points()) != points) {
            // A joined string does not outlast the step.
            let wait = coroutine.layout.waits.last().copied().unwrap_or_default();
            for earlier in operands.values.iter_mut().filter(|earlier| earlier.ty == Type::Text) {
                self.last_join = operands.join;
                *earlier = storable(self, earlier.clone(), operands.join.unwrap_or(wait));
            }
        } else if value.ty == Type::Text && self.last_join != last_join {
            operands.join = self.last_join;
        }
        if !effects.is_empty() {
            // The effects may have used the spare locals, and they run after these are filled.
            let spare = std::mem::take(&mut self.spare);
            for earlier in &mut operands.values[operands.kept..] {
                *earlier = self.keep(std::mem::replace(earlier, Value::void()));
            }
            self.spare = spare;
            operands.kept = operands.values.len();
            self.append(effects);
        }
        operands.values.push(value);
    }

    /// Lowers expressions from left to right.
    pub fn values(&mut self, list: impl IntoIterator<Item = (ExprId, Expected)>) -> Vec<Value> {
        let mut operands = Operands::default();
        for (id, expected) in list {
            self.push_operand(&mut operands, |code| code.value(id, expected));
        }
        operands.values
    }

    /// One of two values, each with the statements that must run before it.
    pub fn choose(&mut self, condition: Expr, arms: [(Block, Value); 2], span: Span) -> Value {
        let [(mut first, then), (mut second, otherwise)] = arms;
        let Some(ty) = common_type(then.ty, otherwise.ty) else {
            let [then, otherwise] = [then.ty, otherwise.ty].map(|ty| self.unit.program.a_type(ty));
            let message = format!("one side of `?:` gives {then}, and the other {otherwise}");
            return self
                .fail(Diagnostic::error("type-mismatch", span, message).help("give both the same type"));
        };
        let then = then.widened(ty);
        let otherwise = otherwise.widened(ty);
        if first.is_empty() && second.is_empty() && ty != Type::Void {
            let condition = if ty.words() > 1 { self.shared(Type::Boolean, condition) } else { condition };
            let words =
                then.words.into_iter().zip(otherwise.words).map(|(a, b)| condition.clone().select(a, b));
            return Value { ty, words: words.collect() };
        }
        let slots = self.locals(ty);
        for (block, value) in [(&mut first, then), (&mut second, otherwise)] {
            block.extend(slots.iter().zip(value.words).map(|(slot, word)| Stmt::Store(slot.clone(), word)));
        }
        self.emit(Stmt::If(condition, first, second));
        self.loaded(ty, slots)
    }

    /// A point's x, y and height, in metres. Gives `None` after reporting an error.
    pub fn coordinates(&mut self, x: ExprId, height: Option<ExprId>, y: ExprId) -> Option<[Expr; 3]> {
        let parts = [Some(x), height, Some(y)].into_iter().flatten();
        let values = self.values(parts.map(|id| (id, Expected::Number)));
        if values.iter().any(|value| value.ty == Type::Invalid) {
            return None;
        }
        let words =
            values.into_iter().map(|value| self.shared(Type::Float, value.widened(Type::Float).word()));
        let point = Value { ty: Type::Vec, words: words.collect() };
        let mut words = in_metres(self.script, point).words;
        let height = if height.is_some() { words.remove(1) } else { Expr::Float(0.0) };
        words.into_iter().chain([height]).collect::<Vec<_>>().try_into().ok()
    }

    /// A point as a vec, which drops its height.
    pub fn point(&mut self, x: ExprId, height: Option<ExprId>, y: ExprId) -> Value {
        self.coordinates(x, height, y)
            .map_or_else(Value::invalid, |[x, y, _]| Value { ty: Type::Vec, words: vec![x, y] })
    }

    /// Makes a value what its position needs, or reports why it cannot be.
    pub fn convert(&mut self, value: Value, expected: Expected, span: Span) -> Value {
        let is_open = self.unit.program.compounds.is_open(value.ty);
        let value = if !expected.accepts(value.ty) {
            let mismatch = self.mismatch(value.ty, expected, span);
            self.fail(mismatch)
        } else if value.ty == Type::Text && matches!(expected, Expected::Any | Expected::Type(Type::String)) {
            storable(self, value, span)
        } else if is_open && expected == Expected::Any {
            self.fail(
                Diagnostic::error("type-mismatch", span, "expected one value, found a list")
                    .help(TAKE_AN_ITEM),
            )
        } else {
            value
        };
        if let Expected::Type(ty) = expected { value.widened(ty) } else { value }
    }

    fn mismatch(&self, found: Type, expected: Expected, span: Span) -> Diagnostic {
        let wanted = match expected {
            Expected::Any => "a value".into(),
            Expected::Type(ty) => self.unit.program.a_type(ty),
            Expected::Number => "a number".into(),
            Expected::Located => "a place, an agent, an object or a group".into(),
            Expected::Target => "a place, a vec, an agent or an object".into(),
            Expected::Goal => "a place, a tag, a vec, an agent or an object".into(),
        };
        let help = match (found, expected) {
            (Type::Void, _) => Some("this gives no result: make it a statement of its own"),
            (ty, Expected::Type(wanted)) if self.unit.program.compounds.item(ty) == Some(wanted) => {
                Some(TAKE_AN_ITEM)
            }
            (ty, Expected::Type(wanted))
                if self.unit.program.compounds.item(wanted).is_some_and(|item| ty.fits(item)) =>
            {
                Some("list its items in braces: `{a, b}`")
            }
            (Type::Enum(_), Expected::Number | Expected::Type(Type::Integer)) => {
                Some("`int(…)` gives its position")
            }
            (Type::Float, Expected::Type(Type::Integer)) => {
                Some("convert it with `int`, `floor`, `ceil` or `round`")
            }
            (Type::Integer | Type::Float, Expected::Type(Type::Boolean)) => Some("compare it, as in `… > 0`"),
            (ty, Expected::Type(Type::Boolean)) if ty.has_none() => Some("compare it, as in `… != none`"),
            (ty, Expected::Type(Type::Vec) | Expected::Target | Expected::Goal) if ty.is_located() => {
                Some("take its `.position`")
            }
            (Type::Boolean, Expected::Number | Expected::Type(Type::Integer | Type::Float)) => {
                Some("write `… ? 1 : 0`")
            }
            (Type::Tag, Expected::Target | Expected::Type(Type::Place)) => {
                Some("pick one with `nearest_place` or `random_place`")
            }
            (Type::Tag, Expected::Type(Type::Object)) => Some("pick one with `nearest_object`"),
            (Type::Vec, Expected::Number | Expected::Type(Type::Float)) => {
                Some("take its `length(…)`, `.x` or `.y`")
            }
            (
                Type::String,
                Expected::Target
                | Expected::Goal
                | Expected::Type(Type::Event | Type::Place | Type::Object | Type::Tag),
            ) => Some("write its name without quotes"),
            _ => None,
        };
        let found = self.unit.program.a_type(found);
        let error = Diagnostic::error("type-mismatch", span, format!("expected {wanted}, found {found}"));
        Diagnostic { help: help.map(String::from), ..error.label(format!("this gives {found}")) }
    }
}

/// The type that both convert to by themselves.
pub fn common_type(a: Type, b: Type) -> Option<Type> {
    match (a, b) {
        (Type::Invalid, _) | (_, Type::Invalid) => Some(Type::Invalid),
        _ if a.fits(b) => Some(b),
        _ => b.fits(a).then_some(a),
    }
}
