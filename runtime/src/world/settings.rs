//! How to run a program.

use std::sync::Arc;

use crowdc_compiler::Program;

use crate::engine::Backend;
use crate::engine::hosted::HostThreads;
use crate::engine::native::precompiled::Precompiled;
use crate::externs::HostFunction;
use crate::systems::deciding::scheduler::Budget;

/// How to run a program. Only `seed`, `budget` and `stops_agents` change a result.
#[derive(Clone, Debug)]
pub struct Settings {
    /// A seed in place of the scene's.
    pub seed: Option<u64>,
    pub backend: Backend,
    /// Native code from `crowdc build`, in place of the JIT.
    pub precompiled: Option<&'static Precompiled>,
    /// The program that it must have been built from, if that is not the world's own.
    pub precompiled_from: Option<Arc<Program>>,
    /// 0 for one on each core.
    pub threads: usize,
    /// In place of `threads`: the world then starts none of its own.
    pub host_threads: Option<HostThreads>,
    /// Whether to keep a trace.
    pub tracing: bool,
    /// Whether a machine that only waits is left alone until it has something to do.
    pub sleep: bool,
    pub budget: Budget,
    /// Whether an agent's run-time error stops that agent, and not the world.
    pub stops_agents: bool,
    /// What the host provides. With `None`, a function is missed only when it is called.
    pub functions: Option<Vec<HostFunction>>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            seed: None,
            backend: Backend::Jit,
            precompiled: None,
            precompiled_from: None,
            threads: 0,
            host_threads: None,
            tracing: false,
            sleep: true,
            budget: Budget::default(),
            stops_agents: false,
            functions: Some(Vec::new()),
        }
    }
}
