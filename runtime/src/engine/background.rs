//! After an edit the interpreter runs at once, and native code takes over when it is ready.

use std::sync::Arc;

use crowdc_compiler::Program;

use crate::engine::native::precompiled::Linked;
use crate::engine::threads::{Thread, with_deep_stack};
use crate::engine::{Backend, Engine};

pub struct BackgroundCompiler {
    pub wanted: Backend,
    /// A world that has precompiled code never compiles any.
    pub linked: Option<Linked>,
    /// If not, native code is made at once, on the calling thread.
    may_start_thread: bool,
    /// At most one program is compiled at a time, however fast the edits come.
    underway: Option<(Arc<Program>, Thread<Option<Engine>>)>,
}

impl BackgroundCompiler {
    pub fn new(wanted: Backend, linked: Option<Linked>, may_start_thread: bool) -> BackgroundCompiler {
        BackgroundCompiler { wanted, linked, may_start_thread, underway: None }
    }

    #[inline]
    pub fn poll(&mut self, engine: &mut Engine) {
        if self.underway.as_ref().is_some_and(|(_, thread)| thread.is_finished()) {
            self.collect(engine);
        }
        let wants_native = (cfg!(feature = "jit") || self.linked.is_some()) && self.wanted == Backend::Jit;
        if let Some(program) = engine.interpreted().filter(|_| wants_native && self.underway.is_none()) {
            let own = program.clone();
            if self.linked.is_some() || !self.may_start_thread {
                match with_deep_stack(|| Engine::new(&own, Backend::Jit, self.linked)) {
                    Ok(native) => *engine = native,
                    Err(_) => self.wanted = Backend::Interpreter,
                }
                return;
            }
            let thread = Thread::spawn(move || Engine::new(&own, Backend::Jit, None).ok());
            self.may_start_thread = thread.is_ok();
            self.underway = thread.ok().map(|thread| (program.clone(), thread));
        }
    }

    /// If there is no native code to be had, the interpreter goes on: it gives the same results.
    pub fn collect(&mut self, engine: &mut Engine) {
        let Some((compiled, mut thread)) = self.underway.take().filter(|(_, it)| !it.is_lost()) else {
            return;
        };
        // This compares with the engine's program, since the shared state's is copied whenever a host adds a string.
        let is_current = engine.interpreted().is_some_and(|program| Arc::ptr_eq(&compiled, program));
        match thread.join().flatten() {
            Some(native) if is_current && self.wanted == Backend::Jit => *engine = native,
            None if is_current => self.wanted = Backend::Interpreter,
            _ => {}
        }
    }
}
