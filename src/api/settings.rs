//! How a world is to run.

use std::sync::Arc;
use std::time::Duration;

use crowdc_runtime::{self as runtime, Backend, Budget, HostFunction, HostThreads};

use super::{Error, ErrorKind};
use crate::{Precompiled, Value};

const MOST_THREADS: usize = 512;

/// How a world is to run, and the functions that the host provides. Apart from those functions, only the seed,
/// the budget and the isolation of errors change a result.
///
/// ```
/// use crowdc::{Scripts, Settings, Value, World};
///
/// let script = "EXTERN FUNCTION float depth(vec at);
///               SMACHINE Main; { INITIAL s; STATES { s; {{ print(depth(vec(3, 4))); }} } }";
/// let settings = Settings::new().threads(1).function("float depth(vec)", |arguments| match arguments {
///     [Value::Vec([x, y])] => Ok(Value::Float(x + y)),
///     _ => Err("expected a vec".into()),
/// })?;
/// let mut world = World::new(&Scripts::new().text("a.hpts", script).compile()?, &settings)?;
/// world.step()?;
/// assert_eq!(world.take_printed(), "7\n");
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Settings(pub(super) runtime::Settings);

impl Settings {
    /// The scene's seed, a thread for each core, native code, no budget and no events.
    pub fn new() -> Settings {
        Settings::default()
    }

    /// Sets the random seed, in place of the scene's `SEED` or 1. A restored world keeps its own.
    pub fn seed(mut self, seed: u64) -> Settings {
        self.0.seed = Some(seed);
        self
    }

    /// Sets how many threads each world starts for itself, up to 512. With 0, it is one for each core.
    pub fn threads(mut self, count: usize) -> Settings {
        self.0.threads = count.min(MOST_THREADS);
        self.0.host_threads = None;
        self
    }

    /// Has each world start no thread, and do all its work on the thread that calls it.
    pub fn no_threads(mut self) -> Settings {
        self.0.host_threads = Some(HostThreads::NONE);
        self
    }

    /// Has each world start no thread, and share its work out through the host's job system, which has so many
    /// `threads`.
    ///
    /// `run(count, job)` calls `job` with each number below `count`, on any threads and in any order. No job calls
    /// `run` again. A job that `run` leaves out is done afterwards, on the calling thread.
    ///
    /// ```
    /// let settings = crowdc::Settings::new().job_system(2, |count, job| {
    ///     std::thread::scope(|scope| {
    ///         scope.spawn(|| (0..count / 2).for_each(job));
    ///         (count / 2..count).for_each(job);
    ///     })
    /// });
    /// ```
    pub fn job_system(
        mut self,
        threads: usize,
        run: impl Fn(usize, &(dyn Fn(usize) + Sync)) + Send + Sync + 'static,
    ) -> Settings {
        self.0.host_threads = Some(HostThreads::new(threads.clamp(1, MOST_THREADS), Arc::new(run)));
        self
    }

    /// Whether the interpreter runs the scripts, so that no native code is made.
    pub fn interpreted(mut self, is_on: bool) -> Settings {
        self.0.backend = if is_on { Backend::Interpreter } else { Backend::Jit };
        self
    }

    /// Has each world run the native code that `crowdc build` has written, and never use a JIT. It needs no feature.
    ///
    /// Making a world fails with [`ErrorKind::Refused`] unless this release has built the code from the same scripts,
    /// constants and step length. After an edit, the interpreter runs whatever no longer matches the code.
    pub fn precompiled(mut self, code: &'static Precompiled) -> Settings {
        self.0.precompiled = Some(code);
        self
    }

    /// Whether the world keeps what happens for [`World::take_events`](crate::World::take_events).
    pub fn tracing(mut self, is_on: bool) -> Settings {
        self.0.tracing = is_on;
        self
    }

    /// Whether a run-time error in an agent's code stops only that agent, while the world goes on. The agent's machines
    /// end, it leaves its group, and it stands until it is removed or directed. [`World::take_stopped`](crate::World::take_stopped)
    /// tells of it. An error that belongs to no agent, such as a scenario's, still stops the world.
    pub fn isolate_errors(mut self, is_on: bool) -> Settings {
        self.0.stops_agents = is_on;
        self
    }

    /// Caps the deciding of each step, round robin, at so many agents or so much time. Zero is no cap. Everyone still
    /// moves, and no event is lost. A time makes the results depend on the clock.
    pub fn budget(mut self, agents: u64, time: Duration) -> Settings {
        let time = Some(time.min(Duration::from_secs(1_000_000))).filter(|time| !time.is_zero());
        self.0.budget = Budget { agents: Some(agents).filter(|&agents| agents > 0), time };
        self
    }

    /// Provides an `EXTERN FUNCTION`. The signature is as in the script, with or without the names of the
    /// parameters. It is checked against the declaration when a world is made or edited, and the arguments then have
    /// those types.
    ///
    /// A function with a result is called while agents decide, on several threads at once, and not in any order. For a run
    /// to be repeatable it must change nothing, and answer alike throughout a step. A `void` function is called when
    /// effects are committed, one call at a time and in the order of the agents' ids. Both run on the world's threads.
    ///
    /// An `Err`, a panic or a result of the wrong type is a run-time error of the script that called it.
    pub fn function(
        mut self,
        signature: &str,
        function: impl Fn(&[Value]) -> Result<Value<'static>, String> + Send + Sync + 'static,
    ) -> Result<Settings, Error> {
        let function = HostFunction::new(signature, Arc::new(function));
        self.0
            .functions
            .get_or_insert_default()
            .push(function.map_err(|why| Error::new(ErrorKind::Argument, why))?);
        Ok(self)
    }
}
