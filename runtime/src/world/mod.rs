//! The world: the state, the systems that step it, and what a host can do between two steps.

mod editing;
mod errors;
mod hash;
mod host;
mod level;
mod loading;
mod orders;
mod paths;
mod players;
mod questions;
mod reading;
mod saving;
mod settings;
mod start;
mod step;
mod systems;
mod variables;

pub use level::{Prepared, Preparer};
pub use players::PlayerState;
pub use reading::{AgentPosition, GroupState};
pub use settings::Settings;

use std::sync::Arc;

use crowdc_compiler::Program;

use crate::engine::background::BackgroundCompiler;
use crate::engine::scripts::Scripts;
use crate::engine::threads::Threads;
use crate::engine::worker::Worker;
use crate::engine::{Backend, Engine};
use crate::error::Fault;
use crate::externs::HostFunction;
use crate::migrate::schema::Schema;
use crate::state::State;
use crate::state::log::{Happening, Log, Loss};
use crate::state::shared::Shared;
use crate::systems::commit::PendingEffects;
use crate::systems::deciding::scheduler::Scheduler;
use crate::systems::lookouts::Lookouts;

pub struct World {
    shared: Shared,
    state: State,
    log: Log,
    fault: Option<Fault>,
    /// The machinery below holds nothing that a result depends on.
    threads: Arc<Threads>,
    scripts: Scripts,
    compiler: BackgroundCompiler,
    workers: Vec<Worker>,
    pending: PendingEffects,
    scheduler: Scheduler,
    sleep: bool,
    lookouts: Lookouts,
    functions: Option<Vec<HostFunction>>,
    /// That of the program, as it was when it was loaded. A new world has none yet.
    schema: Option<Schema>,
}

impl World {
    /// The back end that runs now.
    pub fn backend(&self) -> Backend {
        self.scripts.engine.backend()
    }

    /// How many turns agents and scenarios have taken. A sleeper takes none.
    pub fn turns_taken(&self) -> u64 {
        self.workers.iter().map(|worker| worker.decisions).sum()
    }

    pub fn set_backend(&mut self, backend: Backend) {
        self.compiler.wanted = backend;
        if backend == Backend::Interpreter {
            self.scripts.engine = Engine::Interpreter(self.shared.program.clone());
        }
    }

    /// Waits for native code, if that is wanted.
    pub fn await_backend(&mut self) {
        // The first that is collected may be of an earlier program.
        for _ in 0..2 {
            self.compiler.poll(&mut self.scripts.engine);
            self.compiler.collect(&mut self.scripts.engine);
        }
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.shared.program
    }

    /// The number of the next step.
    pub fn steps(&self) -> u64 {
        self.shared.state.step
    }

    pub fn seed(&self) -> u64 {
        self.shared.state.seed
    }

    /// Takes out what the scripts have printed.
    pub fn drain_printed(&mut self) -> std::string::Drain<'_> {
        self.log.printed.drain(..)
    }

    /// Takes out what edits and changes of the level have taken away.
    pub fn drain_losses(&mut self) -> std::vec::Drain<'_, Loss> {
        self.log.losses.drain(..)
    }

    pub fn is_tracing(&self) -> bool {
        self.shared.tracing
    }

    pub fn set_tracing(&mut self, is_on: bool) {
        self.shared.tracing = is_on;
    }

    /// What `drain_trace` would take out.
    pub fn trace(&self) -> &[(u64, u64, Happening)] {
        &self.log.trace
    }

    /// Takes out the trace: for each line its step, its agent (0 for a scenario or a group) and what happened.
    pub fn drain_trace(&mut self) -> std::vec::Drain<'_, (u64, u64, Happening)> {
        self.log.trace.drain(..)
    }

    /// Whether a script has called `finish()`, or nothing is left that could act.
    pub fn is_over(&self) -> bool {
        let scenarios = &self.state.tables[..self.shared.program.scene.scenarios.len()];
        let is_empty = self.shared.population == 0
            && self.shared.motion.vehicle_slots().next().is_none()
            && self.state.population.fleets.replacements.is_empty()
            && self.state.population.newcomers.is_empty()
            && self.state.population.sources.is_empty();
        self.shared.state.is_finished || is_empty && !scenarios.iter().any(|scenario| scenario.is_alive(0))
    }

    /// Runs `work` on one of the world's own threads, so that its steps need not be handed over one by one.
    pub fn on_own_thread<T: Send>(&mut self, work: impl FnOnce(&mut World) -> T + Send) -> T {
        self.threads.clone().install(|| work(self))
    }

    /// The world's threads, for a caller whose work needs more than the world.
    pub fn threads(&self) -> Arc<Threads> {
        self.threads.clone()
    }
}
