//! The two ways to run the IR. They share one frame layout, and give the same bits.

pub mod background;
#[cfg(feature = "codegen")]
pub mod codegen;
pub mod context;
pub mod effects;
pub mod hosted;
pub mod interpreter;
pub mod native;
pub mod scripts;
pub mod threads;
pub mod worker;

use std::sync::Arc;

use crowdc_compiler::Program;
use crowdc_compiler::ir::FunctionId;
use crowdc_compiler::program::MachineId;

use crate::engine::context::Context;
use crate::engine::native::precompiled::Linked;
use crate::engine::native::sweep::Sweep;
use crate::error::Faulted;
use crate::state::shared::Shared;

#[derive(Copy, Clone, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Native code: the host's precompiled code, or else the JIT's. Without either, the interpreter stands in.
    #[default]
    Jit,
    Interpreter,
}

pub enum Engine {
    Interpreter(Arc<Program>),
    Native(Box<native::Native>),
}

/// One worker's room for running code.
pub struct Stacks {
    /// The interpreter's locals and arguments.
    locals: Vec<u64>,
    pub scratch: Vec<u64>,
}

impl Stacks {
    pub fn new(program: &Program) -> Stacks {
        Stacks { locals: Vec::new(), scratch: vec![0; program.scratch_words] }
    }
}

impl Engine {
    /// The program, unless it runs as native code.
    pub fn interpreted(&self) -> Option<&Arc<Program>> {
        match self {
            Engine::Interpreter(program) => Some(program),
            Engine::Native(_) => None,
        }
    }

    /// Fails if the system forbids the JIT.
    pub fn new(program: &Arc<Program>, backend: Backend, linked: Option<Linked>) -> Result<Engine, String> {
        Ok(match (backend, linked) {
            (Backend::Jit, Some(linked)) => Engine::Native(Box::new(linked.native(program))),
            #[cfg(feature = "jit")]
            (Backend::Jit, None) => {
                Engine::Native(Box::new(codegen::jit::compile(program).map_err(|error| error.to_string())?))
            }
            _ => Engine::Interpreter(program.clone()),
        })
    }

    /// It is the interpreter if that runs any of the machines.
    pub fn backend(&self) -> Backend {
        match self {
            Engine::Native(native) if native.covers_machines() => Backend::Jit,
            _ => Backend::Interpreter,
        }
    }

    pub fn sweep<'a>(&'a self, machine: MachineId, shared: &'a Shared) -> Option<Sweep<'a>> {
        if let Engine::Native(native) = self { native.sweep(machine, shared) } else { None }
    }

    /// Runs one of `Program::entries` on its root's frame. `argument` is for the one that takes one.
    #[inline]
    pub fn run(
        &self,
        function: FunctionId,
        argument: Option<u64>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        self.ready(function, frame.len(), context.shared).run(argument, frame, stacks, context)
    }

    /// Prepares a function for many calls on frames of that many words.
    #[inline]
    pub fn ready<'a>(&'a self, function: FunctionId, frame_words: usize, shared: &'a Shared) -> Ready<'a> {
        match self {
            Engine::Interpreter(program) => Ready::Interpreter(program, function),
            Engine::Native(native) => native
                .ready(function, frame_words, shared)
                .map_or(Ready::Interpreter(&native.program, function), Ready::Native),
        }
    }
}

#[derive(Copy, Clone)]
pub enum Ready<'a> {
    Interpreter(&'a Program, FunctionId),
    Native(native::Ready<'a>),
}

impl Ready<'_> {
    #[inline(always)]
    pub fn run(
        &self,
        argument: Option<u64>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        match self {
            Ready::Interpreter(program, function) => {
                interpreter::run(program, *function, argument, frame, 0, stacks, context)
            }
            Ready::Native(native) => native.run(argument, frame, &mut stacks.scratch, context),
        }
    }
}
