//! The agents that run-time errors have stopped.

use super::{Diagnostic, World};

/// An agent that a run-time error has stopped, under [`Settings::isolate_errors`](crate::Settings::isolate_errors).
///
/// ```
/// use crowdc::{Scripts, Settings, World};
///
/// let machine = "SMACHINE M; { INITIAL s; STATES { s; {{ assert(self.id != 2); }} } }";
/// let program = Scripts::new().text("a.vic", "GROUP g SIZE 3 RUNS M").text("a.hpts", machine).compile()?;
/// let mut world = World::new(&program, &Settings::new().isolate_errors(true))?;
/// world.step()?;
/// let stopped = world.take_stopped();
/// assert_eq!((stopped.len(), stopped[0].agent, stopped[0].diagnostic.line), (1, 2, 1));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stopped {
    /// The agent's id.
    pub agent: u64,
    /// The step in which, or before which, it was stopped.
    pub step: u64,
    /// The error, as it would have stopped the world.
    pub diagnostic: Diagnostic,
}

impl World {
    /// Takes the agents that errors have stopped, in order. They pile up until they are taken.
    pub fn take_stopped(&mut self) -> Vec<Stopped> {
        self.locate_stopped();
        std::mem::take(&mut self.stopped)
    }

    /// The runtime's faults point into the running program's text, so call this before the program is replaced.
    pub(super) fn locate_stopped(&mut self) {
        for fault in self.runtime.drain_stopped() {
            let (agent, step) = (fault.agent.unwrap_or(0), fault.step);
            let located = Diagnostic::list(&self.sources, &[fault.diagnostic()]);
            self.stopped.extend(located.into_iter().map(|diagnostic| Stopped { agent, step, diagnostic }));
        }
    }
}
