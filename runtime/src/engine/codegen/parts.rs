//! Splits a very long function, since Cranelift's time grows faster than a function's size.
//!
//! Runs of statements and of cases become functions of their own, the *parts*. The skeleton that is left holds the
//! locals on its stack, and carries out any `Leave` or `Return` that ends a part.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Value};
use crowdc_compiler::ir::{Block, Label, Stmt, size_of};

use super::memory::WORD;
use super::translator::{Locals, Role, Status, Translator};

/// The most nodes of a function that is compiled whole, and of a part.
pub const LARGEST: usize = 2500;
/// Fewer nodes than this take less room than the call of a part.
const LEAST: usize = 12;

#[derive(Copy, Clone)]
pub enum Part<'f> {
    Statements(&'f [Stmt]),
    /// Some cases of a switch. The part is given the index, counted from the first of them.
    Cases(&'f [Block]),
}

/// Cuts items into runs of at most `LARGEST` nodes, each with its size. A larger item is a run by itself.
fn runs<T>(mut items: &[T], size: impl Fn(&T) -> usize) -> impl Iterator<Item = (&[T], usize)> {
    std::iter::from_fn(move || {
        let mut total = size(items.first()?);
        let mut count = 1;
        while let Some(more) = items.get(count).map(&size).filter(|more| total + more <= LARGEST) {
            total += more;
            count += 1;
        }
        Some((items.split_off(..count)?, total))
    })
}

/// Adds the ways in which the statements can be left early. `inner` has the labels of their own open scopes.
fn exits(statements: &[Stmt], inner: &mut Vec<Label>, found: &mut Vec<Status>) {
    for statement in statements {
        let exit = match statement {
            Stmt::Return => Some(Status::Returned),
            Stmt::Leave(label) if !inner.contains(label) => Some(Status::Left(*label)),
            _ => None,
        };
        found.extend(exit.filter(|exit| !found.contains(exit)));
        let depth = inner.len();
        if let Stmt::Scope(label, _) = statement {
            inner.push(*label);
        }
        for block in statement.blocks() {
            exits(block, inner, found);
        }
        inner.truncate(depth);
    }
}

impl<'f> Translator<'_, '_, 'f> {
    pub fn become_skeleton(&mut self) {
        let bytes = self.function.locals.len().max(1) as u32 * WORD as u32;
        let slot =
            self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 3));
        self.locals = Locals::Shared(self.builder.ins().stack_addr(I64, slot, 0));
        self.role = Role::Skeleton;
    }

    /// Translates a part, which takes the skeleton's locals and an index after the words of an `Entry`.
    pub fn part(mut self, part: Part<'f>) {
        self.locals = Locals::Shared(self.given[4]);
        self.role = Role::Part;
        let ends = match part {
            Part::Statements(statements) => self.block(statements),
            Part::Cases(cases) => self.switch(self.given[5], cases),
        };
        if ends {
            self.give(Status::Done);
        }
        self.finish(|this| this.give(Status::Faulted));
    }

    /// Returns whether the block's end can be reached.
    pub fn block_in_parts(&mut self, block: &'f [Stmt]) -> bool {
        runs(block, Stmt::size).all(|(run, size)| {
            if !(LEAST..=LARGEST).contains(&size) {
                return run.iter().all(|statement| self.statement(statement));
            }
            let no_index = self.builder.ins().iconst(I64, 0);
            self.call_part(Part::Statements(run), no_index);
            true
        })
    }

    pub fn switch_in_parts(&mut self, index: Value, cases: &'f [Block]) {
        let after = self.builder.create_block();
        let mut first = 0;
        for (run, size) in runs(cases, |case| 1 + size_of(case)) {
            let [chosen, next] = [(); 2].map(|()| self.builder.create_block());
            let inside = self.builder.ins().iadd_imm_s(index, -first);
            let is_inside = self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, inside, run.len() as i64);
            self.builder.ins().brif(is_inside, chosen, &[], next, &[]);
            self.enter(chosen);
            if size <= LARGEST {
                self.call_part(Part::Cases(run), inside);
            }
            if size <= LARGEST || self.block(&run[0]) {
                self.builder.ins().jump(after, &[]);
            }
            self.enter(next);
            first += run.len() as i64;
        }
        self.builder.ins().jump(after, &[]);
        self.enter(after);
    }

    fn call_part(&mut self, part: Part<'f>, index: Value) {
        let Locals::Shared(locals) = self.locals else { unreachable!("only a skeleton has parts") };
        let declared = self.unit.declare([I64; 2]);
        self.parts.push((declared, part));
        let arguments = [self.context, self.root, self.frame_offset, self.scratch, locals, index];
        let status = self.call_declared(declared, &arguments);

        let mut found = Vec::new();
        match part {
            Part::Statements(statements) => exits(statements, &mut Vec::new(), &mut found),
            Part::Cases(cases) => {
                for case in cases {
                    exits(case, &mut Vec::new(), &mut found);
                }
            }
        }
        for exit in found {
            let [taken, next] = [(); 2].map(|()| self.builder.create_block());
            let is_taken = self.builder.ins().icmp_imm_s(IntCC::Equal, status, exit.code());
            self.builder.ins().brif(is_taken, taken, &[], next, &[]);
            self.enter(taken);
            match exit {
                Status::Left(label) => self.leave(label),
                _ => self.leave_function(),
            }
            self.enter(next);
        }
        self.jump_if(status, self.faulted);
    }
}
