//! A world: making it, stepping it, and saving it.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crowdc_compiler::Source;
use crowdc_runtime::{self as runtime, Backend, Denial};

use super::level::Scheduled;
use super::project::{Compiled, Project};
use super::{Diagnostic, Error, Event, Program, Report, Settings, Snapshot, Stopped};

/// A running crowd. It has threads of its own, which end with it, and shares nothing that changes with any other
/// world. It can be sent to another thread.
///
/// The scripts see in the next step whatever the host has changed since the last one.
///
/// ```
/// use crowdc::{Scripts, Settings, World};
///
/// let program = Scripts::new()
///     .text("a.vic", r#"IMPORT "std/walking.hpts"  WALKABLE (0 0) (20 10)  exit REGION (19 4) (20 6)"#)
///     .compile()?;
/// let mut world = World::new(&program, &Settings::new())?;
/// let walker = world.spawn("Walker", &["exit".into()], [1.0, 5.0, 0.0])?;
/// for _ in 0..30 {
///     world.step()?;
/// }
/// assert!(world.agent(walker)?.position[0] > 3.0);
///
/// let (copy, _) = World::restore(&program, &Settings::new(), &world.save())?;
/// assert_eq!(copy.hash(), world.hash());
/// # Ok::<(), crowdc::Error>(())
/// ```
pub struct World {
    pub(super) runtime: runtime::World,
    /// The scripts that are in force.
    pub(super) project: Project,
    pub(super) sources: Arc<[Source]>,
    /// Events that have been given their names, and have not been taken yet.
    pub(super) events: Vec<Event>,
    pub(super) stopped: Vec<Stopped>,
    /// The changes of the level that are yet to come, in order.
    pub(super) scheduled: VecDeque<Scheduled>,
    /// How long it took to compile the scripts and set the scene up.
    pub(super) loading_time: Duration,
}

impl World {
    /// Meshes the plan, places the groups and makes native code. The world then stands before step 0.
    pub fn new(program: &Program, settings: &Settings) -> Result<World, Error> {
        let began = Instant::now();
        let runtime = runtime::World::new(program.program.clone(), &settings.0)
            .map_err(|error| Error::from_start(&program.sources, error))?;
        let mut world = World::wrap(runtime, program.project.clone(), program.sources.clone(), began);
        world.loading_time += program.compile_time;
        Ok(world)
    }

    /// Sets the scene up with all its groups empty, and needs none of the host's functions. Use it to look at a plan
    /// in which the people do not fit.
    pub fn without_people(program: &Program) -> Result<World, Error> {
        let mut emptied = crowdc_compiler::Program::clone(&program.program);
        for group in &mut emptied.scene.groups {
            group.size = Some(0);
            group.rate = None;
        }
        let mut settings = Settings::new().interpreted(true);
        settings.0.functions = None;
        World::new(&Program { program: Arc::new(emptied), ..program.clone() }, &settings)
    }

    /// Goes on from the bytes that [`save`](World::save) or `crowdc run --save` wrote, in this release or an earlier
    /// one. With the same scripts and release, the run continues bit for bit. Otherwise the world is as after an
    /// [`edit`](World::edit), and the notes say what had to be reset.
    pub fn restore(
        program: &Program,
        settings: &Settings,
        snapshot: &[u8],
    ) -> Result<(World, Vec<String>), Error> {
        let snapshot = runtime::Snapshot::from_bytes(snapshot)
            .map_err(|why| Error::refused(format!("cannot restore the snapshot: {why}")))?;
        World::resume(program, settings, Snapshot(snapshot))
    }

    /// As [`restore`](World::restore), from a snapshot that has been read already.
    pub fn resume(
        program: &Program,
        settings: &Settings,
        snapshot: Snapshot,
    ) -> Result<(World, Vec<String>), Error> {
        let (mut world, report) = World::start(program.project.clone(), settings, Some(snapshot))?;
        world.loading_time += program.compile_time;
        Ok((world, report.notes))
    }

    /// Compiles a project, and makes its world afresh or from a snapshot.
    pub(super) fn start(
        mut project: Project,
        settings: &Settings,
        from: Option<Snapshot>,
    ) -> Result<(World, Report), Error> {
        let began = Instant::now();
        if let Some(Snapshot(snapshot)) = &from {
            project.adopt_additions(snapshot);
            snapshot.adapt(&mut project.options);
        }
        let Compiled { program, sources, mut warnings } = project.compile_edit().try_into()?;
        let mut settings = settings.clone();
        if settings.0.precompiled.is_some() && !project.pieces.is_empty() {
            let mut bare = project.clone();
            bare.pieces.clear();
            settings.0.precompiled_from = Some(Arc::new(Compiled::try_from(bare.compile_edit())?.program));
        }
        let started = match from {
            Some(Snapshot(snapshot)) => runtime::World::restored(program, &settings.0, snapshot),
            None => runtime::World::new(Arc::new(program), &settings.0).map(|world| (world, Vec::new())),
        };
        let (runtime, notes) = started.map_err(|error| Error::from_start(&sources, error))?;
        warnings.extend_from_slice(runtime.warnings());
        let report = Report { notes, warnings: Diagnostic::list(&sources, &warnings) };
        Ok((World::wrap(runtime, project, sources, began), report))
    }

    fn wrap(mut runtime: runtime::World, project: Project, sources: Arc<[Source]>, began: Instant) -> World {
        runtime.prepare_routes();
        World {
            runtime,
            project,
            sources,
            events: Vec::new(),
            stopped: Vec::new(),
            scheduled: VecDeque::new(),
            loading_time: began.elapsed(),
        }
    }

    /// The warnings from setting the scene up, such as a goal that cannot be reached.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        Diagnostic::list(&self.sources, self.runtime.warnings())
    }

    /// The messages of all warnings about the plan.
    #[cfg(feature = "report")]
    pub(crate) fn doubts_of_plan(&self) -> Vec<String> {
        let all = self.runtime.program().brief.doubts.iter().chain(self.runtime.warnings());
        all.filter(|it| crowdc_compiler::lints::Brief::is_of_plan(it)).map(|it| it.message.clone()).collect()
    }

    /// Takes one step: the scripts decide, their effects are committed, and everybody moves.
    ///
    /// After a run-time error the world stands still in the middle of that step, and each further call gives the same
    /// error. It can still be read and saved. An [`edit`](World::edit) or a [`restore`](World::restore) lets it go
    /// on: the next call takes the turns that failed again, and completes that step.
    ///
    /// A change of the level that is [scheduled](World::schedule) for this step comes first. If it fails, it is dropped,
    /// this returns its error, and no step is taken.
    pub fn step(&mut self) -> Result<(), Error> {
        self.apply_due_changes()?;
        self.runtime.step().map_err(|fault| self.error(fault.into()))
    }

    /// Runs the `ON FINISH` of each scenario that has taken a step. It does so each time that it is called.
    pub fn report(&mut self) -> Result<(), Error> {
        self.runtime.finish().map_err(|fault| self.error(fault.into()))
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> u64 {
        self.runtime.steps()
    }

    /// The seconds of one step.
    pub fn dt(&self) -> f64 {
        self.runtime.program().scene.dt
    }

    /// The simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.scene().seconds_in(self.steps())
    }

    /// Whether the world keeps what happens: see [`Settings::tracing`].
    pub fn is_tracing(&self) -> bool {
        self.runtime.is_tracing()
    }

    /// The random seed of this run.
    pub fn seed(&self) -> u64 {
        self.runtime.seed()
    }

    /// How many agents there are, without the vehicles.
    pub fn population(&self) -> usize {
        self.runtime.population()
    }

    /// Whether a script has called `finish()`, or no agent, source or scenario is left. It can still be stepped.
    pub fn is_over(&self) -> bool {
        self.runtime.is_over()
    }

    /// A hash of the whole state. Within one release, equal runs give equal hashes on any machine.
    pub fn hash(&self) -> u64 {
        self.runtime.hash()
    }

    /// The whole state as the bytes of a snapshot file. The scripts are not in it, but the pieces that have been
    /// added to the level are.
    pub fn save(&self) -> Vec<u8> {
        let mut snapshot = self.runtime.snapshot();
        snapshot.pieces.clone_from(&self.project.pieces);
        snapshot.to_bytes()
    }

    /// Takes what the scripts have printed. It piles up until it is taken.
    pub fn take_printed(&mut self) -> String {
        self.runtime.drain_printed().as_str().into()
    }

    /// Whether the interpreter runs the scripts just now. It also does so after an edit, until native code is ready,
    /// and wherever the system forbids native code. With precompiled code, it is whether any machine is interpreted.
    pub fn is_interpreted(&self) -> bool {
        self.runtime.backend() == Backend::Interpreter
    }

    /// Changes the setting [`interpreted`](Settings::interpreted). When it is turned off, this waits for native code.
    pub fn set_interpreted(&mut self, is_on: bool) {
        self.runtime.set_backend(if is_on { Backend::Interpreter } else { Backend::Jit });
        self.runtime.await_backend();
    }

    /// Runs `work` on one of the world's threads. Each [`step`](World::step) is otherwise handed over to those threads
    /// and back, so a loop of short steps is quicker in here.
    pub fn on_own_thread<T: Send>(&mut self, work: impl FnOnce(&mut World) -> T + Send) -> T {
        self.runtime.threads().install(|| work(self))
    }

    pub(super) fn error(&self, denial: Denial) -> Error {
        Error::from_denial(&self.sources, denial)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("World")
            .field("steps", &self.steps())
            .field("agents", &self.runtime.population())
            .finish()
    }
}
