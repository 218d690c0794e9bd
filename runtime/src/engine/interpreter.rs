//! Walks the IR's trees. It needs no compiling, so a change of program takes effect at once.

use std::sync::atomic::Ordering;

use crowdc_compiler::Program;
use crowdc_compiler::ir::{Area, Block, Expr, FunctionId, Label, Slot, Stmt};

use super::Stacks;
use crate::builtins::entry_for;
use crate::engine::context::Context;
use crate::error::Faulted;

/// The function's frame lies at `offset` in the root's.
pub fn run(
    program: &Program,
    function: FunctionId,
    argument: Option<u64>,
    root: &mut [u64],
    offset: u32,
    stacks: &mut Stacks,
    context: &mut Context,
) -> Result<(), Faulted> {
    let Stacks { locals, scratch } = stacks;
    let mut walker = Walker { program, root, locals, scratch, context, call: Call::default() };
    if let Some(word) = argument {
        walker.stack(0, word);
    }
    walker.call(function, offset)
}

/// Where the words of the running call lie.
#[derive(Copy, Clone, Default)]
struct Call {
    frame: usize,
    locals: usize,
    scratch: usize,
    /// Where those of a callee would begin.
    locals_end: usize,
    scratch_end: usize,
}

/// Why a block ended early.
enum Exit {
    Leave(Label),
    Return,
    Faulted,
}

impl From<Faulted> for Exit {
    fn from(_: Faulted) -> Exit {
        Exit::Faulted
    }
}

struct Walker<'a, 'c> {
    program: &'a Program,
    root: &'a mut [u64],
    locals: &'a mut Vec<u64>,
    scratch: &'a mut [u64],
    context: &'a mut Context<'c>,
    call: Call,
}

impl Walker<'_, '_> {
    /// Puts an argument where the callee's locals will begin.
    fn stack(&mut self, index: usize, word: u64) {
        let at = self.call.locals_end + index;
        if self.locals.len() <= at {
            self.locals.resize(at + 1, 0);
        }
        self.locals[at] = word;
    }

    fn stack_all(&mut self, arguments: &[Expr]) -> Result<(), Faulted> {
        for (index, argument) in arguments.iter().enumerate() {
            let word = self.evaluate(argument)?;
            self.stack(index, word);
        }
        Ok(())
    }

    fn call(&mut self, function: FunctionId, frame: u32) -> Result<(), Faulted> {
        let function = &self.program.functions[function.0 as usize];
        let caller = self.call;
        self.call = Call {
            frame: caller.frame + frame as usize,
            locals: caller.locals_end,
            scratch: caller.scratch_end,
            locals_end: caller.locals_end + function.locals.len(),
            scratch_end: caller.scratch_end + function.scratch as usize,
        };
        if self.locals.len() < self.call.locals_end {
            self.locals.resize(self.call.locals_end, 0);
        }
        let ending = self.block(&function.body);
        self.call = caller;
        if let Err(Exit::Faulted) = ending { Err(Faulted) } else { Ok(()) }
    }

    fn block(&mut self, block: &Block) -> Result<(), Exit> {
        for statement in block {
            match statement {
                Stmt::Store(slot, value) => self.store(slot, value)?,
                Stmt::Clear { area, offset, length } => self.clear(*area, *offset as usize, *length as usize),
                Stmt::If(condition, then, otherwise) => {
                    let taken = if self.evaluate(condition)? != 0 { then } else { otherwise };
                    if !taken.is_empty() {
                        self.block(taken)?;
                    }
                }
                Stmt::Switch(index, cases) => {
                    if let Some(case) = cases.get(self.evaluate(index)? as usize) {
                        self.block(case)?;
                    }
                }
                Stmt::Scope(label, body) => match self.block(body) {
                    Err(Exit::Leave(left)) if left == *label => {}
                    ending => ending?,
                },
                Stmt::Repeat(body) => loop {
                    self.block(body)?;
                },
                Stmt::Leave(label) => return Err(Exit::Leave(*label)),
                Stmt::Return => return Err(Exit::Return),
                Stmt::Call { function, frame, arguments } => {
                    self.stack_all(arguments)?;
                    self.call(*function, *frame)?;
                }
                Stmt::Host { host, arguments, site } => {
                    self.stack_all(arguments)?;
                    let words = &self.locals[self.call.locals_end..][..arguments.len()];
                    (entry_for(*host).interpreted)(self.context, words, *site)?;
                }
            }
        }
        Ok(())
    }

    fn clear(&mut self, area: Area, offset: usize, length: usize) {
        for at in offset..offset + length {
            self.write(area, at, 0);
        }
    }

    fn write(&mut self, area: Area, at: usize, word: u64) {
        match area {
            Area::Frame => self.root[self.call.frame + at] = word,
            Area::Root => self.root[at] = word,
            Area::Globals => self.context.shared.state.globals[at].store(word, Ordering::Relaxed),
            Area::Objects => self.context.shared.state.object_words[at].store(word, Ordering::Relaxed),
            Area::Scratch => self.scratch[self.call.scratch + at] = word,
            Area::Lists => self.context.scratch.lists[at] = word,
            Area::Results => self.context.scratch.results.0[at] = word,
        }
    }

    #[inline]
    fn store(&mut self, slot: &Slot, value: &Expr) -> Result<(), Faulted> {
        match slot {
            Slot::Local(local) => self.locals[self.call.locals + local.0 as usize] = self.evaluate(value)?,
            Slot::Register(register) => self.context.registers[*register as usize] = self.evaluate(value)?,
            Slot::Memory { area, offset, index } => {
                let at = self.position(*offset, index)?;
                let word = self.evaluate(value)?;
                self.write(*area, at, word);
            }
        }
        Ok(())
    }

    #[inline]
    fn position(&mut self, offset: u32, index: &Option<Box<Expr>>) -> Result<usize, Faulted> {
        Ok(offset as usize + index.as_ref().map_or(Ok(0), |index| self.evaluate_inner(index))? as usize)
    }

    /// Most nodes are leaves, so those are evaluated without a call.
    #[inline(always)]
    fn evaluate(&mut self, expr: &Expr) -> Result<u64, Faulted> {
        Ok(match expr {
            Expr::Integer(value) => *value as u64,
            Expr::Float(value) => value.to_bits(),
            Expr::Load(_, Slot::Local(local)) => self.locals[self.call.locals + local.0 as usize],
            Expr::Load(_, Slot::Memory { area: Area::Frame, offset, index: None }) => {
                self.root[self.call.frame + *offset as usize]
            }
            _ => self.evaluate_inner(expr)?,
        })
    }

    fn evaluate_inner(&mut self, expr: &Expr) -> Result<u64, Faulted> {
        Ok(match expr {
            Expr::Integer(_) | Expr::Float(_) | Expr::Load(_, Slot::Local(_)) => self.evaluate(expr)?,
            Expr::Load(_, Slot::Register(register)) => self.context.get(*register),
            Expr::Load(_, Slot::Memory { area, offset, index }) => {
                let at = self.position(*offset, index)?;
                match area {
                    Area::Frame => self.root[self.call.frame + at],
                    Area::Root => self.root[at],
                    Area::Globals => self.context.shared.state.globals[at].load(Ordering::Relaxed),
                    Area::Objects => self.context.shared.state.object_words[at].load(Ordering::Relaxed),
                    Area::Scratch => self.scratch[self.call.scratch + at],
                    Area::Lists => self.context.scratch.lists[at],
                    Area::Results => self.context.scratch.results.0[at],
                }
            }
            Expr::FrameOffset => self.call.frame as u64,
            Expr::Unary(operation, operand) => operation.apply(self.evaluate(operand)?),
            Expr::Binary(operation, operands) => {
                operation.apply(self.evaluate(&operands[0])?, self.evaluate(&operands[1])?)
            }
            Expr::Checked(operation, operands, site) => {
                let left = self.evaluate(&operands[0])?;
                let right = self.evaluate(&operands[1])?;
                match operation.apply(left, right) {
                    Some(value) => value as u64,
                    None => {
                        return self.context.fail(operation.failure(left, right), *site).and(Err(Faulted));
                    }
                }
            }
            Expr::Select(parts) => {
                let taken = if self.evaluate(&parts[0])? != 0 { 1 } else { 2 };
                self.evaluate(&parts[taken])?
            }
        })
    }
}
