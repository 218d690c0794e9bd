//! Declares variables, finds room for them, and gives them their first values.

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::hpts::tree;
use crowdc_grammar::{Name, Span};

use super::Code;
use super::access::{Access, Operand};
use super::items::fill;
use super::types::declared_type;
use super::wholes::{clear, store_defaults};
use crate::compounds::Shape;
use crate::ir::{Area, Expr, Stmt};
use crate::lower::context::value::{Expected, Storage, Variable};
use crate::{Type, limits};

/// A struct of up to this many words, with no array or list in it, is kept in locals.
const SMALL_STRUCT: u32 = 16;

impl<'a> Code<'_, 'a> {
    pub fn declare(&mut self, tree: &'a tree::Variable) {
        let ty = declared_type(self, tree, false);
        let variable = self.room_named(ty, &tree.name);
        self.scoped(|code| code.initialise(&variable, tree));
        self.bind(&tree.name, variable);
    }

    /// A variable with no name and no value yet, which lasts to the end of the scope.
    pub fn room_for(&mut self, ty: Type, span: Span) -> Variable {
        self.room_named(ty, &Name { text: "this".into(), span })
    }

    fn room_named(&mut self, ty: Type, name: &Name) -> Variable {
        let compounds = &self.unit.program.compounds;
        let is_small = ty.words() <= SMALL_STRUCT && !compounds.has_items(ty);
        let storage = match &mut self.coroutine {
            _ if !ty.is_compound() || compounds.is_open(ty) => Storage::Locals(self.locals(ty)),
            // There it has its type, so an edit can keep its fields.
            Some(coroutine) => {
                Storage::Memory { area: Area::Frame, offset: coroutine.add_variable(ty, compounds) }
            }
            None if is_small => Storage::Locals(self.locals(ty)),
            None => {
                let offset = self.function.scratch;
                self.function.scratch = (offset + ty.words()).min(limits::FRAME_WORDS + 1);
                if offset < self.function.scratch {
                    let help = "the limit is for all the arrays of a body together; make them shorter";
                    self.unit.reporter.check_frame_size(name, self.function.scratch, help);
                }
                Storage::Memory { area: Area::Scratch, offset }
            }
        };
        Variable { ty, span: name.span, writable: true, storage }
    }

    /// A function's parameter, moved to where an index can reach into it, if one may.
    pub fn indexable(&mut self, parameter: Variable) -> Variable {
        let compounds = &self.unit.program.compounds;
        if !compounds.has_items(parameter.ty) || compounds.is_open(parameter.ty) {
            return Variable { writable: !compounds.is_open(parameter.ty), ..parameter };
        }
        let span = parameter.span;
        Variable {
            writable: true,
            ..Operand::Access(Access::whole(parameter)).indexable(self, span).variable
        }
    }

    /// Gives variables that are all zero their first values, in order. One with a condition keeps its value
    /// unless that holds.
    pub fn initialise_all(&mut self, all: &[(&Variable, &tree::Variable, Option<Expr>)]) {
        self.unset.extend(
            all.iter().filter(|(_, tree, _)| tree.initial.is_some()).map(|(variable, ..)| variable.span),
        );
        for (variable, tree, condition) in all {
            let block = self.block(|code| {
                code.at(tree.name.span, |code| code.scoped(|code| code.give_declared(variable, tree)))
            });
            match condition {
                Some(condition) if !block.is_empty() => {
                    self.emit(Stmt::If(condition.clone(), block, Vec::new()))
                }
                _ => self.append(block),
            }
            self.unset.remove(&variable.span);
        }
    }

    /// Gives one variable its first value: the one whose index is the function's parameter. The text has been lowered
    /// before, so its mistakes are not reported again.
    pub fn initialise_one<'v>(&mut self, all: impl IntoIterator<Item = (&'v Variable, &'v tree::Variable)>) {
        let index = self.parameter(Type::Integer, Span::default()).value().word();
        let reported = self.unit.reporter.diagnostics.len();
        self.mark_running();
        self.switch(index, all, |code, (variable, tree)| {
            code.at(tree.name.span, |code| code.scoped(|code| code.initialise(variable, tree)))
        });
        self.unit.reporter.diagnostics.truncate(reported);
    }

    /// Gives a variable the value that its declaration says, or else its type's default.
    pub fn initialise(&mut self, variable: &Variable, tree: &tree::Variable) {
        if tree.initial.is_none() || self.unit.program.compounds.has_items(variable.ty) {
            clear(self, variable);
        }
        self.give_declared(variable, tree);
    }

    fn give_declared(&mut self, variable: &Variable, tree: &tree::Variable) {
        match tree.initial {
            Some(value) => self.give_first(&unshared(variable), value),
            None => store_defaults(self, &unshared(variable), tree.name.span),
        }
    }

    /// Gives a value to a variable. If that is an array and the value is one item, each item gets one.
    pub fn initialise_each(&mut self, variable: &Variable, value: ExprId) {
        let target = unshared(variable);
        let Some(&Shape::Array { item, length, .. }) = self.unit.program.compounds.shape(variable.ty) else {
            return self.give_first(&target, value);
        };
        let given = self.captured(|code| code.locate(value, Expected::Type(item)).ty()).1;
        if given == variable.ty {
            return self.give_first(&target, value);
        }
        self.count_up(i64::from(length).into(), self.syntax(value).span, |code, index| {
            code.give_first(&target.item(code, index), value)
        });
    }

    /// Gives a value to a target that nothing has read yet. If it has items, it must be all zero.
    pub fn give_first(&mut self, target: &Access, id: ExprId) {
        let syntax = self.syntax(id);
        match &syntax.kind {
            ExprKind::Items(items) => fill(self, target, items, syntax.span),
            _ => self.assign(target, id),
        }
    }
}

/// A first value is written at once, even to a global.
fn unshared(variable: &Variable) -> Access {
    Access::whole(Variable { writable: false, ..variable.clone() })
}
