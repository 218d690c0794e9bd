//! The two ways to run the IR. They share one frame layout, and give the same bits.

pub mod interpreter;
#[cfg(feature = "jit")]
mod native;

use std::sync::Arc;

use crowdc_compiler::Program;
use crowdc_compiler::ir::FunctionId;

use crate::context::{Context, Faulted};

#[derive(Copy, Clone, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Native code, by Cranelift. Without the feature `jit`, the interpreter stands in.
    #[default]
    Jit,
    Interpreter,
}

pub enum Engine {
    Interpreter(Arc<Program>),
    #[cfg(feature = "jit")]
    Native(Box<native::Native>),
}

/// One worker's room for running code.
pub struct Stacks {
    /// The interpreter's locals and arguments.
    locals: Vec<u64>,
    scratch: Vec<u64>,
}

impl Stacks {
    pub fn new(program: &Program) -> Stacks {
        Stacks { locals: Vec::new(), scratch: vec![0; program.scratch_words] }
    }
}

impl Engine {
    pub fn new(program: &Arc<Program>, backend: Backend) -> Result<Engine, String> {
        Ok(match backend {
            #[cfg(feature = "jit")]
            Backend::Jit => Engine::Native(Box::new(native::Native::compile(program)?)),
            _ => Engine::Interpreter(program.clone()),
        })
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
        match self {
            Engine::Interpreter(program) => {
                interpreter::run(program, function, argument, frame, 0, stacks, context)
            }
            #[cfg(feature = "jit")]
            Engine::Native(native) => native.run(function, argument, frame, &mut stacks.scratch, context),
        }
    }
}
