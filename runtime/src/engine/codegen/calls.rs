//! Calls of the program's other functions, and of the runtime's.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, Value};
use cranelift_module::FuncId;
use crowdc_compiler::ir::{Expr, FunctionId, Host, Kind, Register, Site, Slot};

use super::memory::WORD;
use super::sweep::HELD;
use super::translator::{Role, Translator};
use crate::engine::context::Context;
use crate::engine::native::imports::Import;
use crate::state::handle::Handle;

impl Translator<'_, '_, '_> {
    pub fn call(&mut self, function: FunctionId, frame: u32, arguments: &[Expr]) {
        let own: Vec<_> = arguments.iter().map(|argument| self.value(argument)).collect();
        let frame = self.builder.ins().iadd_imm_s(self.frame_offset, i64::from(frame));
        let scratch =
            self.builder.ins().iadd_imm_s(self.scratch, i64::from(self.function.scratch) * i64::from(WORD));
        let callee = self.unit.require(function);
        self.show_agent();
        self.spill(&HELD);
        self.spill(&[Register::Agent]);
        let faulted =
            self.call_declared(callee, &[&[self.context, self.root, frame, scratch], &own[..]].concat());
        self.reload(&HELD);
        self.jump_if(faulted, self.faulted);
    }

    pub fn call_declared(&mut self, callee: FuncId, arguments: &[Value]) -> Value {
        let callee = self.unit.module.declare_func_in_func(callee, self.builder.func);
        let call = self.builder.ins().call(callee, arguments);
        self.builder.inst_results(call)[0]
    }

    pub fn call_import(&mut self, import: Import, arguments: &[Value], result: clif::Type) -> Value {
        let types = arguments.iter().map(|&argument| self.builder.func.dfg.value_type(argument));
        let signature = self.unit.signature(types, result);
        let signature = self.builder.import_signature(signature);
        let table = self.context_pointer(offset_of!(Context, imports));
        let address =
            self.builder.ins().load(I64, MemFlagsData::trusted(), table, import.index() as i32 * WORD);
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call)[0]
    }

    /// Calls a `HostEntry`, and gives whether it has faulted.
    pub fn call_entry(&mut self, import: Import, arguments: &[Value], site: Value) -> Value {
        let size = &mut self.builder.func.sized_stack_slots[self.arguments].size;
        *size = (*size).max(arguments.len().max(1) as u32 * WORD as u32);
        let start = self.builder.ins().stack_addr(I64, self.arguments, 0);
        for (index, &argument) in (0..).zip(arguments) {
            self.builder.ins().store(MemFlagsData::trusted(), argument, start, index * WORD);
        }
        let count = self.builder.ins().iconst(I64, arguments.len() as i64);
        self.call_import(import, &[self.context, start, count, site], I32)
    }

    /// A `Stmt::Host`.
    pub fn host(&mut self, host: Host, arguments: &[Expr], site: Site) {
        let site = self.builder.ins().iconst(I32, i64::from(site.0));
        if self.read_own_field(host, arguments, site) {
            return;
        }
        let arguments: Vec<_> = arguments.iter().map(|argument| self.value(argument)).collect();
        self.call_host(host, &arguments, site);
    }

    /// In a sweep: reads a field of the agent itself without calling the runtime, or with one call in a turn. Gives
    /// false for any other call.
    fn read_own_field(&mut self, host: Host, arguments: &[Expr], site: Value) -> bool {
        let own = Slot::Register(Register::Agent);
        let (Role::Sweep(turn), [Expr::Load(_, slot)]) = (self.role, arguments) else { return false };
        let results = [Register::First, Register::Second].map(Slot::Register);
        match host {
            Host::AgentId if *slot == own => self.store(&results[0], |this| {
                let agent = this.load(Kind::Integer, &own);
                this.builder.ins().ushr_imm_s(agent, i64::from(Handle::SLOT_BITS))
            }),
            Host::AgentPosition if *slot == own => {
                let [is_read, words @ ..] = turn.position;
                let [unread, after] = [(); 2].map(|()| self.builder.create_block());
                let was_read = self.builder.use_var(is_read);
                self.builder.ins().brif(was_read, after, &[], unread, &[]);
                self.enter(unread);
                let agent = self.load(Kind::Integer, &own);
                self.call_host(host, &[agent], site);
                let yes = self.builder.ins().iconst(I64, 1);
                self.builder.def_var(is_read, yes);
                for (word, result) in words.into_iter().zip(&results) {
                    let value = self.load(Kind::Integer, result);
                    self.builder.def_var(word, value);
                }
                self.builder.ins().jump(after, &[]);
                self.enter(after);
                for (word, result) in words.into_iter().zip(&results) {
                    self.store(result, |this| this.builder.use_var(word));
                }
            }
            _ => return false,
        }
        true
    }

    pub fn call_host(&mut self, host: Host, arguments: &[Value], site: Value) {
        let knows_caller = !host.is_lookup() && !host.always_fails();
        // Any fault names the running machine.
        self.spill(&[Register::Machine]);
        if knows_caller {
            self.show_agent();
            self.spill(&[Register::Owner, Register::Fuel]);
        }
        let faulted = self.call_entry(Import::Host(host), arguments, site);
        if knows_caller {
            self.reload(&[Register::Fuel]);
        }
        if host.always_fails() {
            self.builder.ins().jump(self.faulted, &[]);
        } else {
            self.jump_if(faulted, self.faulted);
        }
    }
}
