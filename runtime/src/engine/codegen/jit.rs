//! Compiles to this process's memory, for the processor that it runs on.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::sync::Arc;

use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use crowdc_compiler::Program;
use region::Protection;

use super::{Fallible, define_all, flags};
use crate::engine::native::{Code, Native, exports};

/// Address space, not memory. All of the code lies in it, so that a call can reach any function.
const ARENA_BYTES: usize = 256 << 20;

/// Frees the code when it is dropped.
struct Memory(ManuallyDrop<JITModule>);

// SAFETY: once `compile` has returned, the module is only dropped.
unsafe impl Send for Memory {}
// SAFETY: as for `Send`.
unsafe impl Sync for Memory {}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the module is not used again, and its code runs only while the `Native` that owns it is borrowed.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}

pub fn compile(program: &Arc<Program>) -> Fallible<Native> {
    let mut memory = Memory(ManuallyDrop::new(new_module()?));
    let exports: Vec<_> = exports(program).collect();
    let functions = define_all(&mut *memory.0, program, &exports)?;
    memory.0.finalize_definitions()?;
    let codes: Vec<_> = functions.into_iter().map(|id| Code(memory.0.get_finalized_function(id))).collect();
    // SAFETY: the code has just been compiled from that program, into that memory.
    Ok(unsafe { Native::new(program, exports.into_iter().zip(codes), Box::new(memory)) })
}

/// Fails where the system forbids it, which Cranelift would answer with a panic.
fn try_executable_memory() -> Result<(), region::Error> {
    let page = region::alloc(1, Protection::READ_WRITE)?;
    // SAFETY: the page is this function's own, and nothing reads, writes or runs it.
    unsafe { region::protect(page.as_ptr::<u8>(), page.len(), Protection::READ_EXECUTE) }
}

fn new_module() -> Fallible<JITModule> {
    try_executable_memory()?;
    let isa = cranelift_native::builder()?.finish(flags(false)?)?;
    let mut builder = JITBuilder::with_isa(isa, cranelift_module::default_libcall_names());
    builder.memory_provider(Box::new(ArenaMemoryProvider::new_with_size(ARENA_BYTES)?));
    Ok(JITModule::new(builder))
}
