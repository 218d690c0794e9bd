//! Makes a machine's sweep: the loop that `native/sweep.rs` calls.
//!
//! Within it the context's registers are Cranelift's variables. They are written to the context only before a call
//! that reads them, so a turn that calls nothing costs no bookkeeping but its wake.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use crowdc_compiler::frame::{self, header};
use crowdc_compiler::ir::{Area, Function, FunctionId, Kind, Optimiser, Register, Slot, Stmt, size_of};
use crowdc_compiler::limits;

use super::memory::{WORD, offset_of_register};
use super::parts::LARGEST;
use super::translator::{Role, Translator};
use crate::engine::context::Context;
use crate::engine::native::imports::Import;
use crate::engine::native::sweep::{Rows, Stop};
use crate::state::agent::AgentState;
use crate::state::table::Table;

/// The registers that are variables in a sweep.
pub const HELD: [Register; 5] =
    [Register::Wake, Register::Fuel, Register::Depth, Register::Machine, Register::Owner];

/// What a sweep runs for each row: the machine's step itself, or a call of one that is too large to inline.
pub fn step_of(optimiser: &Optimiser, step: FunctionId) -> Function {
    let inlined = optimiser.usual_step(step);
    if size_of(&inlined.body) <= LARGEST {
        return inlined;
    }
    Function {
        body: vec![Stmt::Call { function: step, frame: 0, arguments: Vec::new() }],
        ..Function::default()
    }
}

/// What the code of one row's turn can use.
#[derive(Copy, Clone)]
pub struct Turn {
    step: Value,
    agent_state: Value,
    /// In the order of `HELD`.
    held: [Variable; HELD.len()],
    /// Whether the runtime has been shown the agent, and so may have left effects or orders.
    is_shown: Variable,
    /// Whether the agent's position has been read in this turn, and then its two words.
    pub position: [Variable; 3],
    /// Where `Return` leads.
    pub end: clif::Block,
}

impl Turn {
    pub fn variable(&self, register: Register) -> Option<Variable> {
        HELD.iter().position(|&held| held == register).map(|index| self.held[index])
    }

    /// The register's value, unless that is in the context.
    pub fn read(&self, register: Register, builder: &mut FunctionBuilder) -> Option<Value> {
        match register {
            Register::Step => Some(self.step),
            Register::Agent => {
                let offset = offset_of!(AgentState, agent) as i32;
                Some(builder.ins().load(I64, MemFlagsData::trusted(), self.agent_state, offset))
            }
            _ => self.variable(register).map(|variable| builder.use_var(variable)),
        }
    }
}

impl Translator<'_, '_, '_> {
    pub fn sweep(mut self, frame_words: usize) {
        let plain = MemFlagsData::trusted();
        let rows = self.given[2];
        let field = |this: &mut Self, offset: usize| this.builder.ins().load(I64, plain, rows, offset as i32);
        let [first_wake, last_wake, first_state, state_bytes] = [
            offset_of!(Rows, wake),
            offset_of!(Rows, end),
            offset_of!(Rows, agent_state),
            offset_of!(Rows, agent_state_bytes),
        ]
        .map(|offset| field(&mut self, offset));
        let step = self.load(Kind::Integer, &Slot::Register(Register::Step));
        let [head, due, not_due, asleep, next, stopped, exhausted, ended] =
            [(); 8].map(|()| self.builder.create_block());
        let [wake_at, frame, agent_state] = [(); 3].map(|()| self.builder.append_block_param(head, I64));
        for block in [stopped, exhausted, ended] {
            self.builder.set_cold_block(block);
        }
        self.builder.ins().jump(head, &[first_wake.into(), self.root.into(), first_state.into()]);

        self.builder.switch_to_block(head);
        let wake = self.builder.ins().load(I64, self.regions.wakes, wake_at, 0);
        // One test for both ends of the range, as `Table::DISTURBED` wraps round.
        let earlier = self.builder.ins().iadd_imm_s(wake, -(Table::AWAKE as i64));
        let is_due = self.builder.ins().icmp(IntCC::UnsignedLessThan, earlier, step);
        self.builder.ins().brif(is_due, due, &[], not_due, &[]);

        self.enter(not_due);
        self.builder.ins().brif(wake, asleep, &[], stopped, &[]);
        self.enter(asleep);
        let skipped = field(&mut self, offset_of!(Rows, skipped));
        let skipped = self.builder.ins().iadd_imm_s(skipped, 1);
        self.builder.ins().store(plain, skipped, rows, offset_of!(Rows, skipped) as i32);
        self.builder.ins().jump(next, &[]);

        self.enter(due);
        self.take_turn(step, frame, agent_state, ended);
        self.end_turn(rows);
        let wake = self.load(Kind::Integer, &Slot::Register(Register::Wake));
        self.builder.ins().store(self.regions.wakes, wake, wake_at, 0);
        self.builder.ins().jump(next, &[]);

        self.enter(next);
        let next_wake = self.builder.ins().iadd_imm_s(wake_at, i64::from(WORD));
        let next_frame = self.builder.ins().iadd_imm_s(frame, frame_words as i64 * i64::from(WORD));
        let next_state = self.builder.ins().iadd(agent_state, state_bytes);
        let is_last = self.builder.ins().icmp(IntCC::Equal, next_wake, last_wake);
        let arguments = [next_wake.into(), next_frame.into(), next_state.into()];
        self.builder.ins().brif(is_last, exhausted, &[], head, &arguments);
        self.builder.seal_block(head);

        let stop = |this: &mut Self, wake_at: Value, why: Stop| {
            if !matches!(why, Stop::Before) {
                this.show_agent();
                this.spill(&[Register::Wake, Register::Fuel]);
            }
            this.builder.ins().store(plain, wake_at, rows, offset_of!(Rows, wake) as i32);
            let why = this.builder.ins().iconst(I32, why as i64);
            this.builder.ins().return_(&[why]);
        };
        for (block, wake_at, why) in [
            (stopped, wake_at, Stop::Before),
            (exhausted, last_wake, Stop::Before),
            (ended, wake_at, Stop::Ended),
        ] {
            self.enter(block);
            stop(&mut self, wake_at, why);
        }
        self.finish(|this| stop(this, wake_at, Stop::Faulted));
    }

    /// Runs the step on that frame, and jumps to `ended` if the machine has ended.
    fn take_turn(&mut self, step: Value, frame: Value, agent_state: Value, ended: clif::Block) {
        (self.root, self.frame) = (frame, frame);
        let zero = self.builder.ins().iconst(I64, 0);
        self.frame_offset = zero;
        self.tell_frame_words_apart();
        // Each local is written before it is read, but Cranelift cannot tell, and would carry it round the loop.
        for (variable, kind) in self.declare_variables().into_iter().zip(&self.function.locals) {
            let blank = if *kind == Kind::Float { self.builder.ins().f64const(0.0) } else { zero };
            self.builder.def_var(variable, blank);
        }
        let mut variable = |first: i64| {
            let (variable, first) = (self.builder.declare_var(I64), self.builder.ins().iconst(I64, first));
            self.builder.def_var(variable, first);
            variable
        };
        let held = HELD.map(|register| match register {
            Register::Wake => variable(i64::MAX),
            Register::Fuel => variable(limits::FUEL),
            _ => variable(0),
        });
        let is_shown = variable(0);
        let position = [0; 3].map(variable);
        let end = self.builder.create_block();
        self.role = Role::Sweep(Turn { step, agent_state, held, is_shown, position, end });
        if self.block(&self.function.body) {
            self.builder.ins().jump(end, &[]);
        }
        self.enter(end);
        let status = Slot::Memory { area: Area::Frame, offset: header::STATUS, index: None };
        let status = self.load(Kind::Integer, &status);
        let has_ended = self.builder.ins().icmp_imm_s(IntCC::NotEqual, status, frame::Status::Running as i64);
        self.jump_if(has_ended, ended);
    }

    /// Has the runtime gather the turn's effects and orders, if it can have any.
    fn end_turn(&mut self, rows: Value) {
        let Role::Sweep(turn) = self.role else { return };
        let [shown, after] = [(); 2].map(|()| self.builder.create_block());
        let is_shown = self.builder.use_var(turn.is_shown);
        self.builder.ins().brif(is_shown, shown, &[], after, &[]);
        self.enter(shown);
        let table =
            self.builder.ins().load(I64, MemFlagsData::trusted(), rows, offset_of!(Rows, table) as i32);
        let no_site = self.builder.ins().iconst(I32, 0);
        let faulted = self.call_entry(Import::EndTurn, &[table], no_site);
        self.builder.ins().brif(faulted, self.faulted, &[], after, &[]);
        self.enter(after);
    }

    /// In a sweep: points the context at the row's agent.
    pub fn show_agent(&mut self) {
        let Role::Sweep(turn) = self.role else { return };
        let offset = offset_of!(Context, agent_state) as i32;
        self.builder.ins().store(self.regions.registers, turn.agent_state, self.context, offset);
        let yes = self.builder.ins().iconst(I64, 1);
        self.builder.def_var(turn.is_shown, yes);
    }

    /// In a sweep: writes those registers to the context.
    pub fn spill(&mut self, registers: &[Register]) {
        let Role::Sweep(turn) = self.role else { return };
        for &register in registers {
            if let Some(value) = turn.read(register, &mut self.builder) {
                self.builder.ins().store(
                    self.regions.registers,
                    value,
                    self.context,
                    offset_of_register(register),
                );
            }
        }
    }

    /// In a sweep: reads those registers back from the context.
    pub fn reload(&mut self, registers: &[Register]) {
        let Role::Sweep(_) = self.role else { return };
        for &register in registers {
            let offset = offset_of_register(register);
            let mut value = self.builder.ins().load(I64, self.regions.registers, self.context, offset);
            if register == Register::Wake {
                let awake = self.builder.ins().iconst(I64, Table::AWAKE as i64);
                value = self.builder.ins().umax(value, awake);
            }
            self.store(&Slot::Register(register), |_| value);
        }
    }
}
