//! Compiles a program's IR with Cranelift, to memory or to an object file. Both get the same code.

mod calls;
mod conditions;
mod expressions;
#[cfg(feature = "jit")]
pub mod jit;
mod memory;
#[cfg(feature = "aot")]
pub mod object;
mod parts;
mod statements;
mod sweep;
mod translator;

use std::error::Error;

use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, Signature};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{FuncId, Module};
use crowdc_compiler::Program;
use crowdc_compiler::ir::{self, FunctionId, Kind, Optimiser};

use crate::engine::native::Export;
use translator::Translator;

type Fallible<T> = Result<T, Box<dyn Error>>;

fn flags(is_position_independent: bool) -> Fallible<settings::Flags> {
    let mut flags = settings::builder();
    let chosen = [
        ("is_pic", is_position_independent),
        ("enable_verifier", cfg!(debug_assertions)),
        ("enable_probestack", true),
        ("unwind_info", false),
    ];
    for (name, is_on) in chosen {
        flags.set(name, &is_on.to_string())?;
    }
    flags.set("opt_level", "speed")?;
    flags.set("probestack_strategy", "inline")?;
    Ok(settings::Flags::new(flags))
}

fn machine_type(kind: Kind) -> clif::Type {
    if kind == Kind::Float { F64 } else { I64 }
}

/// The module that is being filled, and the functions that it still lacks.
struct Unit<'a> {
    module: &'a mut dyn Module,
    program: &'a Program,
    /// By `FunctionId`.
    declared: Vec<Option<FuncId>>,
    undefined: Vec<(FunctionId, FuncId)>,
}

impl Unit<'_> {
    fn signature(&self, parameters: impl IntoIterator<Item = clif::Type>, result: clif::Type) -> Signature {
        let mut signature = self.module.make_signature();
        signature.params.extend(parameters.into_iter().map(AbiParam::new));
        signature.returns.push(AbiParam::new(result));
        signature
    }

    /// Declares a function that takes the four words of an `Entry` and then `own`, and gives a status.
    fn declare(&mut self, own: impl IntoIterator<Item = clif::Type>) -> FuncId {
        let signature = self.signature([I64; 4].into_iter().chain(own), I32);
        self.module.declare_anonymous_function(&signature).expect("a function with no name cannot clash")
    }

    /// The function's code, which will be compiled if it has not been.
    fn require(&mut self, id: FunctionId) -> FuncId {
        if let Some(declared) = self.declared[id.0 as usize] {
            return declared;
        }
        let function = &self.program.functions[id.0 as usize];
        let declared =
            self.declare(function.locals[..function.parameters as usize].iter().copied().map(machine_type));
        self.declared[id.0 as usize] = Some(declared);
        self.undefined.push((id, declared));
        declared
    }
}

/// Cranelift's buffers, which serve one function after another.
struct Buffers {
    context: cranelift_codegen::Context,
    builder: FunctionBuilderContext,
}

impl Buffers {
    fn define<'f, T>(
        &mut self,
        unit: &mut Unit,
        id: FuncId,
        function: &'f ir::Function,
        translate: impl FnOnce(Translator<'_, '_, 'f>) -> T,
    ) -> Fallible<T> {
        self.context.func.signature = unit.module.declarations().get_function_decl(id).signature.clone();
        let outcome = translate(Translator::new(unit, function, &mut self.context.func, &mut self.builder));
        unit.module.define_function(id, &mut self.context)?;
        unit.module.clear_context(&mut self.context);
        Ok(outcome)
    }
}

/// Defines the exports and all that they call. Gives the function of each.
fn define_all(module: &mut dyn Module, program: &Program, exports: &[Export]) -> Fallible<Vec<FuncId>> {
    let reachable = ir::reachable(&program.functions, program.entries().map(|(id, _)| id));
    let optimiser = Optimiser::new(&program.functions, &reachable);
    let mut buffers = Buffers { context: module.make_context(), builder: FunctionBuilderContext::new() };
    let mut unit =
        Unit { module, program, declared: vec![None; program.functions.len()], undefined: Vec::new() };
    let mut functions = Vec::new();
    for &export in exports {
        functions.push(match export {
            Export::Entry(id, _) => unit.require(id),
            Export::Sweep(machine) => {
                let id = unit.declare([]);
                let step = sweep::step_of(&optimiser, program.machine(machine).step);
                buffers.define(&mut unit, id, &step, |it| it.sweep(program.frame_size(machine)))?;
                id
            }
        });
    }
    while let Some((id, declared)) = unit.undefined.pop() {
        let function = optimiser.general(id);
        for (declared, part) in buffers.define(&mut unit, declared, &function, |it| it.whole())? {
            buffers.define(&mut unit, declared, &function, |it| it.part(part))?;
        }
    }
    Ok(functions)
}
