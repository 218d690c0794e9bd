//! The state of translating one function to Cranelift's IR, with its beginning and its ends.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self as clif, InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_module::FuncId;
use crowdc_compiler::ir::{Function, Host, Label, LocalId, Slot, size_of};

use super::memory::{Regions, WORD};
use super::parts::{LARGEST, Part};
use super::sweep::Turn;
use super::{Unit, machine_type};

/// What a function gives back. Only a part gives any but the first two.
#[derive(Copy, Clone, PartialEq)]
pub enum Status {
    Done,
    Faulted,
    Returned,
    Left(Label),
}

impl Status {
    pub fn code(self) -> i64 {
        match self {
            Status::Done => 0,
            Status::Faulted => 1,
            Status::Returned => 2,
            Status::Left(label) => 3 + i64::from(label.0),
        }
    }
}

pub enum Locals {
    Variables(Vec<Variable>),
    /// At that address, where a function and its parts all reach them.
    Shared(Value),
}

/// What kind of function is made.
#[derive(Copy, Clone)]
pub enum Role {
    Whole,
    /// What is left of a function that is too large, when its parts have been taken out.
    Skeleton,
    Part,
    Sweep(Turn),
}

pub struct Translator<'a, 'u, 'f> {
    pub builder: FunctionBuilder<'a>,
    pub unit: &'a mut Unit<'u>,
    pub function: &'f Function,
    pub role: Role,
    /// The function's arguments.
    pub given: Vec<Value>,
    pub locals: Locals,
    /// Where each open scope ends, and whether anything leaves it.
    pub labels: Vec<(Label, clif::Block, bool)>,
    /// The parts that a skeleton calls.
    pub parts: Vec<(FuncId, Part<'f>)>,
    pub context: Value,
    pub root: Value,
    pub frame: Value,
    pub frame_offset: Value,
    pub scratch: Value,
    pub regions: Regions,
    /// Where the arguments of the runtime's functions are put.
    pub arguments: StackSlot,
    /// Returns after a fault has been recorded.
    pub faulted: clif::Block,
    /// Takes `(operation, left, right, site)`, and records that fault.
    pub failed_operation: Option<clif::Block>,
}

impl<'a, 'u, 'f> Translator<'a, 'u, 'f> {
    pub fn new(
        unit: &'a mut Unit<'u>,
        function: &'f Function,
        target: &'a mut clif::Function,
        buffers: &'a mut FunctionBuilderContext,
    ) -> Self {
        let regions = Regions::new(target);
        let mut builder = FunctionBuilder::new(target, buffers);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        let given = builder.block_params(entry).to_vec();
        let [context, root, frame_offset, scratch] = [given[0], given[1], given[2], given[3]];
        let frame_bytes = builder.ins().imul_imm_s(frame_offset, i64::from(WORD));
        let frame = builder.ins().iadd(root, frame_bytes);
        let arguments =
            builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3));
        let faulted = builder.create_block();
        builder.set_cold_block(faulted);
        Translator {
            builder,
            unit,
            function,
            role: Role::Whole,
            given,
            locals: Locals::Variables(Vec::new()),
            labels: Vec::new(),
            parts: Vec::new(),
            context,
            root,
            frame,
            frame_offset,
            scratch,
            regions,
            arguments,
            faulted,
            failed_operation: None,
        }
    }

    /// Translates the function. If it is too large for that, this gives the parts that have yet to be translated.
    pub fn whole(mut self) -> Vec<(FuncId, Part<'f>)> {
        if size_of(&self.function.body) > LARGEST {
            self.become_skeleton();
        } else {
            self.declare_variables();
        }
        for index in 0..self.function.parameters {
            self.store(&Slot::Local(LocalId(index)), |this| this.given[4 + index as usize]);
        }
        if self.block(&self.function.body) {
            self.give(Status::Done);
        }
        let parts = std::mem::take(&mut self.parts);
        self.finish(|this| this.give(Status::Faulted));
        parts
    }

    pub fn declare_variables(&mut self) -> Vec<Variable> {
        let kinds = self.function.locals.iter();
        let variables: Vec<_> = kinds.map(|&kind| self.builder.declare_var(machine_type(kind))).collect();
        self.locals = Locals::Variables(variables.clone());
        variables
    }

    /// Adds the blocks that faults lead to.
    pub fn finish(mut self, after_fault: impl FnOnce(&mut Self)) {
        if let Some(block) = self.failed_operation {
            self.enter(block);
            let given = self.builder.block_params(block).to_vec();
            self.call_host(Host::FailOperation, &given[..3], given[3]);
        }
        self.enter(self.faulted);
        after_fault(&mut self);
        self.builder.finalize(self.unit.module.target_config());
    }

    /// Goes on in a block to which all jumps have been made.
    pub fn enter(&mut self, block: clif::Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    pub fn give(&mut self, status: Status) {
        let status = self.builder.ins().iconst(I32, status.code());
        self.builder.ins().return_(&[status]);
    }

    /// Jumps to `target` if the condition holds, and else goes on.
    pub fn jump_if(&mut self, condition: Value, target: clif::Block) {
        let after = self.builder.create_block();
        self.builder.ins().brif(condition, target, &[], after, &[]);
        self.enter(after);
    }
}
