//! Lowers bodies and their statements.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::hpts::tree::{self, Body, StmtId, StmtKind};
use crowdc_grammar::{Diagnostic, Span};

use super::for_each::lower_for_each;
use super::switch::lower_switch;
use super::{Code, Loop, result_slots};
use crate::Type;
use crate::input::scripts::Tree;
use crate::ir::{Binary, Expr, Host, Register, Stmt};
use crate::lower::context::value::{Expected, Value};

impl<'a> Code<'_, 'a> {
    pub fn optional_body(&mut self, body: &'a Option<Body>) {
        if let Some(body) = body {
            self.body_with_result(body, Type::Void);
        }
    }

    pub fn bodies(&mut self, bodies: &[&'a Body]) {
        for body in bodies.iter() {
            self.body_with_result(body, Type::Void);
        }
    }

    /// Lowers a body. Gives whether it can run to its end.
    pub fn body_with_result(&mut self, body: &'a Body, result: Type) -> bool {
        self.labelled(|code, end| {
            code.flow.body = Some((end, result));
            code.at(body.span, |code| code.statements(&body.statements))
        })
    }

    pub fn statements(&mut self, list: &'a [StmtId]) -> bool {
        self.scoped(|code| list.iter().filter(|&&id| !code.statement(id)).count() == 0)
    }

    pub fn inner(&mut self, id: StmtId) -> bool {
        self.scoped(|code| code.statement(id))
    }

    /// Lowers a statement. Gives whether the statement after it can be reached.
    fn statement(&mut self, id: StmtId) -> bool {
        let Tree::Hpts(module) = &self.script.tree else { return true };
        let statement = &module.statements[id];
        if let StmtKind::Declare(variables) = &statement.kind {
            for variable in variables.iter() {
                self.declare(variable);
            }
            return true;
        }
        self.scoped(|code| code.command(statement))
    }

    pub fn command(&mut self, statement: &'a tree::Stmt) -> bool {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Invalid(words) => {
                for word in words.iter() {
                    self.unit.reporter.suppress(word);
                }
                // The skipped statement may have been a `return`.
                return false;
            }
            StmtKind::Declare(_) => {}
            StmtKind::Expression(id) => self.effect(*id),
            StmtKind::Block(list) => return self.statements(list),
            StmtKind::If { condition, then, otherwise } => {
                let condition = self.condition(*condition);
                let (then, first_ends) = self.captured(|code| code.inner(*then));
                let (otherwise, second_ends) =
                    self.captured(|code| otherwise.is_none_or(|id| code.inner(id)));
                self.emit(Stmt::If(condition, then, otherwise));
                return first_ends || second_ends;
            }
            StmtKind::While { condition, body } => {
                return self.counted_loop(Some(*condition), &[], *body, span);
            }
            StmtKind::For { first, condition, next, body } => {
                if let Some(first) = *first {
                    self.statement(first);
                }
                return self.counted_loop(*condition, next, *body, span);
            }
            StmtKind::ForEach { item, source, body } => lower_for_each(self, item, *source, *body, span),
            StmtKind::Switch { subject, cases } => return lower_switch(self, *subject, cases),
            StmtKind::Break | StmtKind::Continue => {
                self.jump(matches!(statement.kind, StmtKind::Break), span);
                return false;
            }
            StmtKind::Return(value) => {
                self.leave_body(*value, span);
                return false;
            }
            StmtKind::Send(sending) => self.sending(sending),
        }
        true
    }

    /// An expression whose value is not used.
    pub fn effect(&mut self, id: ExprId) {
        let syntax = self.syntax(id);
        self.dropped_call = Some(syntax.span);
        let value = self.assignment(id, false);
        let help = match &syntax.kind {
            ExprKind::Assign { .. } | ExprKind::Increment { .. } => return,
            ExprKind::Binary { operator, .. } if operator.symbol() == "==" => Some("to assign, write `=`"),
            ExprKind::Name(_) | ExprKind::Field { .. } => Some("use it, or take it out"),
            _ => None,
        };
        if let Some(help) = help.filter(|_| value.ty != Type::Invalid) {
            let warning = Diagnostic::warning("unused-value", syntax.span, "this value is not used");
            self.unit.reporter.report(warning.help(help));
        }
        // The value is evaluated all the same, since that may fail.
        self.share(value);
    }

    fn jump(&mut self, is_break: bool, span: Span) {
        let Some(innermost) = self.flow.loops.iter_mut().rfind(|it| is_break || it.next_turn.is_some())
        else {
            let message = format!("`{}` is not in a loop", if is_break { "break" } else { "continue" });
            self.fail(Diagnostic::error("misplaced", span, message).help("`return;` ends a body"));
            return;
        };
        innermost.has_break |= is_break;
        let label = innermost.next_turn.filter(|_| !is_break).unwrap_or(innermost.end);
        self.emit(Stmt::Leave(label));
    }

    fn leave_body(&mut self, value: Option<ExprId>, span: Span) {
        let Some((end, result)) = self.flow.body else { return };
        let value = match (value, result) {
            (None, Type::Void | Type::Invalid) => Value::void(),
            (None, _) => {
                let message = format!("this function must return {}", self.unit.program.a_type(result));
                self.fail(Diagnostic::error("type-mismatch", span, message).help("write `return …;`"))
            }
            (Some(_), Type::Void) => {
                let error = Diagnostic::error("type-mismatch", span, "this body returns no value");
                self.fail(error.help("write `return;`, or use a FUNCTION with a result type"))
            }
            (Some(value), _) => self.value(value, Expected::Type(result)),
        };
        for (slot, word) in result_slots(value.ty).into_iter().zip(value.words) {
            self.store(slot, word);
        }
        if let Some(outermost) = self.flow.lists.first().cloned() {
            self.host(Host::DropList, [outermost], span);
        }
        self.emit(Stmt::Leave(end));
    }

    /// Counts one loop turn or call against the step's allowance.
    pub fn burn_fuel(&mut self, span: Span) {
        self.store(Register::Fuel, Register::Fuel.integer().binary(Binary::Subtract, 1));
        self.when(Register::Fuel.integer().binary(Binary::Less, 0), |code| {
            code.host(Host::FailFuel, [], span)
        });
    }

    /// A loop. `test` gives whether to go on, and `advance` ends each turn. Gives whether it can end.
    pub fn repeat(
        &mut self,
        span: Span,
        test: impl FnOnce(&mut Self) -> Expr,
        turn: impl FnOnce(&mut Self),
        advance: impl FnOnce(&mut Self),
    ) -> bool {
        self.labelled(|code, end| {
            let (block, can_end) = code.captured(|code| {
                let endless = code.scoped(|code| {
                    let go_on = test(code);
                    let endless = go_on == Expr::Integer(1);
                    code.when(go_on.equals_zero(), |code| code.emit(Stmt::Leave(end)));
                    endless
                });
                code.burn_fuel(span);
                let has_break = code.labelled(|code, next_turn| {
                    code.flow.loops.push(Loop { end, next_turn: Some(next_turn), has_break: false });
                    code.scoped(turn);
                    code.flow.loops.pop().is_some_and(|done| done.has_break)
                });
                code.scoped(advance);
                has_break || !endless
            });
            code.emit(Stmt::Repeat(block));
            can_end
        })
    }

    /// A loop over the indices below `length`, which is evaluated in each turn.
    pub fn count_up(&mut self, length: Expr, span: Span, turn: impl FnOnce(&mut Self, Expr)) {
        let index = self.local(Type::Integer);
        self.store(index.clone(), 0);
        self.repeat(
            span,
            |_| index.integer().binary(Binary::Less, length),
            |code| turn(code, index.integer()),
            |code| code.store(index.clone(), index.integer().plus(1)),
        );
    }

    fn counted_loop(&mut self, condition: Option<ExprId>, next: &[ExprId], body: StmtId, span: Span) -> bool {
        self.repeat(
            span,
            |code| condition.map_or(Expr::Integer(1), |condition| code.condition(condition)),
            |code| {
                code.statement(body);
            },
            |code| {
                for &id in next {
                    code.effect(id);
                }
            },
        )
    }
}
