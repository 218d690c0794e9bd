//! Hashes of all that native code is made from. Code that was built ahead of time is found by them, so it can only
//! run in place of the very IR that it was compiled from.

use std::mem::offset_of;

use crowdc_compiler::ir::{self, Block, Expr, FunctionId, Host, Slot, Stmt};
use crowdc_compiler::{Program, limits};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::Export;
use super::imports::Import;
use super::sweep::Rows;
use crate::engine::context::Context;
use crate::state::agent::AgentState;
use crate::state::handle::Handle;

/// To be raised with any change to how native code and the runtime call each other that `interface` cannot see.
const CONVENTIONS: u32 = 3;

/// A hash of what native code assumes about the runtime. It tells apart two builds that have one version number.
pub fn interface() -> u64 {
    let offsets = [
        offset_of!(Context, globals),
        offset_of!(Context, objects),
        offset_of!(Context, list_items),
        offset_of!(Context, imports),
        offset_of!(Context, agent_state),
        offset_of!(AgentState, agent),
    ];
    let mut text =
        format!("{CONVENTIONS} {offsets:?} {} {} {}", size_of::<Rows>(), Handle::SLOT_BITS, limits::FUEL);
    for import in Import::all() {
        match import {
            Import::Host(Host::Builtin(builtin)) => text += &format!(" {}", builtin.name),
            Import::Host(host) => text += &format!(" {host:?}"),
            _ => text += " -",
        }
    }
    xxh3_64(text.as_bytes())
}

/// Works out the digests of a program's exports.
pub struct Digests<'a> {
    program: &'a Program,
    /// Each function's own hash, and the functions that it calls.
    known: FxHashMap<FunctionId, (u64, Vec<FunctionId>)>,
}

impl<'a> Digests<'a> {
    pub fn new(program: &'a Program) -> Digests<'a> {
        Digests { program, known: FxHashMap::default() }
    }

    /// It covers the function and all that it can call. Those count by the order in which they are met, so an edit
    /// that only renumbers them changes nothing.
    pub fn of(&mut self, export: Export) -> u64 {
        let (first, stride) = match export {
            Export::Entry(function, _) => (function, 0),
            Export::Sweep(machine) => (self.program.machine(machine).step, self.program.frame_size(machine)),
        };
        let mut hasher = Hasher::default();
        hasher.add([stride as u64]);
        let mut met = vec![first];
        let mut ordinals = FxHashMap::from_iter([(first, 0)]);
        let mut next = 0;
        while let Some(&id) = met.get(next) {
            next += 1;
            let function = &self.program.functions[id.0 as usize];
            let (own, callees) = self.known.entry(id).or_insert_with(|| own_digest(function));
            hasher.add([*own]);
            for &callee in &*callees {
                hasher.add([*ordinals.entry(callee).or_insert_with(|| {
                    met.push(callee);
                    met.len() as u64 - 1
                })]);
            }
        }
        hasher.0.digest()
    }
}

fn own_digest(function: &ir::Function) -> (u64, Vec<FunctionId>) {
    let mut hasher = Hasher::default();
    hasher.add([function.parameters.into(), function.scratch.into(), function.locals.len() as u64]);
    for &kind in &function.locals {
        hasher.add([kind as u64]);
    }
    hasher.block(&function.body);
    let mut callees = Vec::new();
    ir::callees(&function.body, &mut callees);
    (hasher.0.digest(), callees)
}

/// Each node is a tag and its fields, and each list begins with its length, so no two trees give the same words.
#[derive(Default)]
struct Hasher(Xxh3);

impl Hasher {
    fn add<const N: usize>(&mut self, words: [u64; N]) {
        self.0.update(words.map(u64::to_le_bytes).as_flattened());
    }

    fn block(&mut self, block: &Block) {
        self.add([block.len() as u64]);
        for statement in block {
            match statement {
                Stmt::Store(slot, _) => {
                    self.add([0]);
                    self.slot(slot);
                }
                Stmt::Clear { area, offset, length } => {
                    self.add([1, *area as u64, (*offset).into(), (*length).into()])
                }
                Stmt::If(..) => self.add([2]),
                Stmt::Switch(_, cases) => self.add([3, cases.len() as u64]),
                Stmt::Scope(label, _) => self.add([4, label.0.into()]),
                Stmt::Repeat(_) => self.add([5]),
                Stmt::Leave(label) => self.add([6, label.0.into()]),
                Stmt::Return => self.add([7]),
                Stmt::Call { frame, arguments, .. } => self.add([8, (*frame).into(), arguments.len() as u64]),
                Stmt::Host { host, arguments, site } => {
                    self.add([9, Import::Host(*host).index() as u64, site.0.into(), arguments.len() as u64])
                }
            }
            for expr in statement.expressions() {
                self.expression(expr);
            }
            for inner in statement.blocks() {
                self.block(inner);
            }
        }
    }

    fn slot(&mut self, slot: &Slot) {
        match slot {
            Slot::Local(local) => self.add([0, local.0.into()]),
            Slot::Register(register) => self.add([1, *register as u64]),
            Slot::Memory { area, offset, index } => {
                self.add([2, *area as u64, (*offset).into(), index.is_some().into()])
            }
        }
    }

    fn expression(&mut self, expr: &Expr) {
        match expr {
            Expr::Integer(value) => self.add([0, *value as u64]),
            // Processors differ in the NaN that they fold `0.0 / 0` to, and no script can tell one from another.
            Expr::Float(value) if value.is_nan() => self.add([8]),
            Expr::Float(value) => self.add([1, value.to_bits()]),
            Expr::Load(kind, slot) => {
                self.add([2, *kind as u64]);
                self.slot(slot);
            }
            Expr::FrameOffset => self.add([3]),
            Expr::Unary(operation, _) => self.add([4, *operation as u64]),
            Expr::Binary(operation, _) => self.add([5, *operation as u64]),
            Expr::Checked(operation, _, site) => self.add([6, *operation as u64, site.0.into()]),
            Expr::Select(_) => self.add([7]),
        }
        for operand in expr.operands() {
            self.expression(operand);
        }
    }
}
