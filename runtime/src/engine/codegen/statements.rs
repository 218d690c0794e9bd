//! Translates an IR function's statements to Cranelift's.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, JumpTableData, Value};
use crowdc_compiler::ir::{Block, Expr, Label, Register, Slot, Stmt};

use super::translator::{Role, Status, Translator};
use crate::state::table::Table;

/// Up to this many, tests are quicker than a jump through a table.
const FEW_CASES: usize = 5;
const EMPTY: &Block = &Block::new();

impl<'f> Translator<'_, '_, 'f> {
    /// Returns whether its end can be reached.
    pub fn block(&mut self, block: &'f [Stmt]) -> bool {
        match self.role {
            Role::Skeleton => self.block_in_parts(block),
            _ => block.iter().all(|statement| self.statement(statement)),
        }
    }

    /// Translates each block in its target, and goes on where they meet, if any ends.
    fn branches(
        &mut self,
        branches: impl IntoIterator<Item = (clif::Block, &'f Block)>,
        after: clif::Block,
    ) -> bool {
        let mut reached = false;
        for (target, block) in branches {
            if target != after {
                self.enter(target);
                if !self.block(block) {
                    continue;
                }
                self.builder.ins().jump(after, &[]);
            }
            reached = true;
        }
        if reached {
            self.enter(after);
        }
        reached
    }

    fn target_for(&mut self, block: &Block, after: clif::Block) -> clif::Block {
        let Some(first) = block.first() else { return after };
        let target = self.builder.create_block();
        if matches!(first, Stmt::Host { host, .. } if host.always_fails()) {
            self.builder.set_cold_block(target);
        }
        target
    }

    pub fn statement(&mut self, statement: &'f Stmt) -> bool {
        match statement {
            // A sweep stores the wake as it is, and 0 would send the agent's next turn the long way.
            Stmt::Store(slot @ Slot::Register(Register::Wake), Expr::Integer(0))
                if matches!(self.role, Role::Sweep(_)) =>
            {
                self.store(slot, |this| this.builder.ins().iconst(I64, Table::AWAKE as i64))
            }
            Stmt::Store(slot, value) => self.store(slot, |this| this.value(value)),
            Stmt::Clear { area, offset, length } => self.clear(*area, *offset, *length),
            Stmt::If(condition, then, otherwise) => {
                let after = self.builder.create_block();
                let targets = [then, otherwise].map(|block| self.target_for(block, after));
                self.branch(condition, targets[0], targets[1]);
                return self.branches(targets.into_iter().zip([then, otherwise]), after);
            }
            Stmt::Switch(index, cases) => {
                let index = self.value(index);
                match self.role {
                    Role::Skeleton => self.switch_in_parts(index, cases),
                    _ => return self.switch(index, cases),
                }
            }
            Stmt::Scope(label, body) => {
                let after = self.builder.create_block();
                self.labels.push((*label, after, false));
                let ends = self.block(body);
                if ends {
                    self.builder.ins().jump(after, &[]);
                }
                let reached = self.labels.pop().is_some_and(|(_, _, is_left)| is_left) || ends;
                if reached {
                    self.enter(after);
                }
                return reached;
            }
            Stmt::Repeat(body) => {
                let head = self.builder.create_block();
                self.builder.ins().jump(head, &[]);
                self.builder.switch_to_block(head);
                if self.block(body) {
                    self.builder.ins().jump(head, &[]);
                }
                self.builder.seal_block(head);
                return false;
            }
            Stmt::Leave(label) => {
                self.leave(*label);
                return false;
            }
            Stmt::Return => {
                self.leave_function();
                return false;
            }
            Stmt::Call { function, frame, arguments } => self.call(*function, *frame, arguments),
            Stmt::Host { host, arguments, site } => {
                self.host(*host, arguments, *site);
                return !host.always_fails();
            }
        }
        true
    }

    pub fn leave(&mut self, label: Label) {
        match self.labels.iter_mut().rfind(|(open, ..)| *open == label) {
            Some((_, after, is_left)) => {
                *is_left = true;
                self.builder.ins().jump(*after, &[]);
            }
            // This is a part, and the scope is its skeleton's.
            None => self.give(Status::Left(label)),
        }
    }

    pub fn leave_function(&mut self) {
        match self.role {
            Role::Whole | Role::Skeleton => self.give(Status::Done),
            Role::Part => self.give(Status::Returned),
            Role::Sweep(turn) => _ = self.builder.ins().jump(turn.end, &[]),
        }
    }

    pub fn switch(&mut self, index: Value, cases: &'f [Block]) -> bool {
        if cases.iter().filter(|case| !case.is_empty()).count() <= FEW_CASES {
            return self.test_in_turn(index, cases);
        }
        let count = self.builder.ins().iconst(I64, cases.len() as i64);
        let index = self.builder.ins().umin(index, count);
        let index = self.builder.ins().ireduce(I32, index);
        let after = self.builder.create_block();
        let targets: Vec<_> = cases.iter().map(|case| self.target_for(case, after)).collect();
        let calls: Vec<_> =
            targets.iter().map(|&target| self.builder.func.dfg.block_call(target, &[])).collect();
        let otherwise = self.builder.func.dfg.block_call(after, &[]);
        let table = self.builder.create_jump_table(JumpTableData::new(otherwise, &calls));
        self.builder.ins().br_table(index, table);
        self.branches(targets.into_iter().zip(cases).chain([(after, EMPTY)]), after)
    }

    fn test_in_turn(&mut self, index: Value, cases: &'f [Block]) -> bool {
        let after = self.builder.create_block();
        let mut branches = Vec::new();
        for (number, case) in (0..).zip(cases).filter(|(_, case)| !case.is_empty()) {
            let target = self.target_for(case, after);
            let next = self.builder.create_block();
            let is_meant = self.builder.ins().icmp_imm_s(IntCC::Equal, index, number);
            self.builder.ins().brif(is_meant, target, &[], next, &[]);
            self.enter(next);
            branches.push((target, case));
        }
        self.builder.ins().jump(after, &[]);
        self.branches(branches.into_iter().chain([(after, EMPTY)]), after)
    }
}
