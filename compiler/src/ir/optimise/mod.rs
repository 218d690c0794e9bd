//! Rewrites a function for native code, by inlining and constant propagation.
//!
//! The interpreter runs the IR as it was lowered, so every test that compares the engines also tests this.

mod facts;
mod inlining;
mod rewriting;

use super::{Function, FunctionId, Register, Slot};
use crate::frame::{Status, header};
use facts::Facts;
use inlining::Inlining;
use rewriting::Rewriter;

pub struct Optimiser<'a> {
    functions: &'a [Function],
    inlining: Inlining,
}

impl<'a> Optimiser<'a> {
    /// `reachable` has all the functions that will be optimised, and all that they call.
    pub fn new(functions: &'a [Function], reachable: &[FunctionId]) -> Optimiser<'a> {
        Optimiser { functions, inlining: Inlining::new(functions, reachable) }
    }

    /// A function that does the same in every case.
    pub fn general(&self, id: FunctionId) -> Function {
        Rewriter::rewrite(self, id, false, Facts::default())
    }

    /// A machine's step for the usual case only: the machine is a root, it has taken its first step, and nobody
    /// reads the trace.
    pub fn usual_step(&self, id: FunctionId) -> Function {
        let mut facts = Facts::default();
        facts.learn(&Slot::frame(header::STATUS), Status::Running as i64);
        facts.learn(&Slot::Register(Register::Tracing), 0);
        Rewriter::rewrite(self, id, true, facts)
    }
}
