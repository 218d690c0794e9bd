//! Calls native code, whether the JIT has just made it or the host has linked it.
//!
//! The `unsafe` here rests on the IR's promise that no access leaves its area, which the interpreter checks on the
//! same trees in every test.
#![allow(unsafe_code)]

pub mod digest;
pub mod imports;
pub mod precompiled;
pub mod sweep;

use std::any::Any;
use std::sync::Arc;

use crowdc_compiler::Program;
use crowdc_compiler::ir::FunctionId;
use crowdc_compiler::program::MachineId;

use crate::engine::context::Context;
use crate::error::Faulted;
use crate::state::shared::Shared;
use sweep::Sweep;

/// `(context, root's frame, own frame's offset, scratch)`, giving whether it faulted.
type Entry = unsafe extern "C" fn(*mut Context, *mut u64, u64, *mut u64) -> u32;
type EntryWithArgument = unsafe extern "C" fn(*mut Context, *mut u64, u64, *mut u64, u64) -> u32;

/// A piece of native code that the world calls.
#[derive(Copy, Clone)]
pub enum Export {
    /// One of `Program::entries`, with the least size of the frame that it runs on.
    Entry(FunctionId, usize),
    /// The machine's step, in a loop over the rows of its table.
    Sweep(MachineId),
}

/// All the native code that a world of that program can use.
pub fn exports(program: &Program) -> impl Iterator<Item = Export> {
    let scene = &program.scene;
    let is_for_agents = |id: MachineId| {
        scene.scenarios.iter().all(|launch| launch.machine != id)
            || scene.groups.iter().flat_map(|group| &group.runs).any(|launch| launch.machine == id)
    };
    let machines = (0..program.machines.len() as u32).map(MachineId);
    let swept = machines.filter(move |&id| program.machine(id).is_root && is_for_agents(id));
    program.entries().map(|(id, frame_words)| Export::Entry(id, frame_words)).chain(swept.map(Export::Sweep))
}

/// The address of a function that has been compiled.
#[derive(Copy, Clone)]
#[repr(transparent)]
pub struct Code(pub *const u8);

// SAFETY: code is never written once it can be called.
unsafe impl Send for Code {}
// SAFETY: as for `Send`.
unsafe impl Sync for Code {}

#[derive(Copy, Clone)]
struct Compiled {
    code: Code,
    parameters: u32,
    /// The least size of the frame that it runs on.
    frame_words: usize,
}

pub struct Native {
    /// The interpreter runs those of its entries that have no code.
    pub program: Arc<Program>,
    /// By `FunctionId`.
    entries: Vec<Option<Compiled>>,
    /// By `MachineId`.
    sweeps: Vec<Option<Code>>,
    global_words: usize,
    /// Whatever must live for as long as the code is called.
    _memory: Box<dyn Any + Send + Sync>,
}

impl Native {
    /// # Safety
    /// Each code was compiled by this release from the IR that its export has in `program`, and lasts as long as
    /// `memory` does.
    pub unsafe fn new(
        program: &Arc<Program>,
        found: impl IntoIterator<Item = (Export, Code)>,
        memory: Box<dyn Any + Send + Sync>,
    ) -> Native {
        let mut entries = vec![None; program.functions.len()];
        let mut sweeps = vec![None; program.machines.len()];
        for (export, code) in found {
            match export {
                Export::Entry(FunctionId(index), frame_words) => {
                    let parameters = program.functions[index as usize].parameters;
                    entries[index as usize] = Some(Compiled { code, parameters, frame_words });
                }
                Export::Sweep(machine) => sweeps[machine.0 as usize] = Some(code),
            }
        }
        let global_words = program.size_of(Program::GLOBALS);
        Native { program: program.clone(), entries, sweeps, global_words, _memory: memory }
    }

    /// Whether the step of each machine that can run has code.
    pub fn covers_machines(&self) -> bool {
        let mut roots = self.program.machines.iter().filter(|machine| machine.is_root);
        roots.all(|machine| self.entries[machine.step.0 as usize].is_some())
    }

    /// For many calls on frames of one size.
    #[inline]
    pub fn ready<'a>(
        &'a self,
        function: FunctionId,
        frame_words: usize,
        shared: &'a Shared,
    ) -> Option<Ready<'a>> {
        let compiled = self.entries[function.0 as usize]?;
        assert!(frame_words >= compiled.frame_words);
        self.check_areas(shared);
        Some(Ready { compiled, frame_words, scratch_words: self.program.scratch_words, shared })
    }

    pub fn sweep<'a>(&'a self, machine: MachineId, shared: &'a Shared) -> Option<Sweep<'a>> {
        let code = self.sweeps[machine.0 as usize]?;
        self.check_areas(shared);
        let frame_words = self.program.frame_size(machine);
        Some(Sweep { code, frame_words, scratch_words: self.program.scratch_words, shared })
    }

    #[inline]
    fn check_areas(&self, shared: &Shared) {
        assert!(
            shared.state.globals.len() >= self.global_words
                && shared.state.object_words.len() >= self.program.objects.words.len()
        );
    }
}

/// An entry whose areas have been found large enough.
#[derive(Copy, Clone)]
pub struct Ready<'a> {
    compiled: Compiled,
    frame_words: usize,
    scratch_words: usize,
    shared: &'a Shared,
}

impl Ready<'_> {
    #[inline(always)]
    pub fn run(
        &self,
        argument: Option<u64>,
        frame: &mut [u64],
        scratch: &mut [u64],
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let code = self.compiled.code.0;
        assert!(frame.len() == self.frame_words && scratch.len() >= self.scratch_words);
        assert!(
            std::ptr::eq(context.shared, self.shared)
                && self.compiled.parameters == u32::from(argument.is_some())
        );
        let frame = frame.as_mut_ptr();
        let scratch = scratch.as_mut_ptr();
        // SAFETY: the code was compiled with the signature that it is given here, and lives as long as
        // `self`. The areas are as large as the program needs, and are borrowed for the call; the
        // globals and objects are atomics, and only a call that runs alone stores to them.
        let faulted = unsafe {
            match argument {
                None => std::mem::transmute::<*const u8, Entry>(code)(context, frame, 0, scratch),
                Some(word) => std::mem::transmute::<*const u8, EntryWithArgument>(code)(
                    context, frame, 0, scratch, word,
                ),
            }
        };
        if faulted == 0 { Ok(()) } else { Err(Faulted) }
    }
}
