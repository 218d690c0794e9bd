//! A world: making it, stepping it, and saving it.

use std::fmt;
use std::sync::Arc;

use crowdc_compiler::Source;
use crowdc_runtime::{self as runtime, Denial, Snapshot};

use super::project::{Compiled, Project};
use super::{Diagnostic, Error, ErrorKind, Event, Problem, Program, Report, Settings};

/// A running crowd. It has threads of its own, which end with it, and shares nothing that changes with any other
/// world. It can be sent to another thread.
///
/// What is done to it between two steps is seen by the scripts in the next.
///
/// ```
/// use crowdc::{Scripts, Settings, World};
///
/// let program = Scripts::new()
///     .text("a.vic", r#"IMPORT "std/walking.hpts"  WALKABLE (0 0) (20 10)  exit REGION (19 4) (20 6)"#)
///     .compile()?;
/// let mut world = World::new(&program, &Settings::new())?;
/// let walker = world.spawn("Walker", &["exit".into()], [1.0, 5.0, 0.0])?;
/// for _ in 0..20 {
///     world.step()?;
/// }
/// assert!(world.agent(walker)?.position[0] > 3.0);
///
/// let (copy, _) = World::restore(&program, &Settings::new(), &world.save())?;
/// assert_eq!(copy.hash(), world.hash());
/// # Ok::<(), crowdc::Error>(())
/// ```
pub struct World {
    #[doc(hidden)]
    pub inner: runtime::World,
    /// The scripts that are in force, and their sources.
    pub(crate) project: Project,
    pub(crate) sources: Arc<[Source]>,
    /// Those that were traced under an earlier program.
    pub(super) events: Vec<Event>,
}

impl World {
    /// Meshes the plan, places the groups and makes native code. The world then stands before step 0.
    pub fn new(program: &Program, settings: &Settings) -> Result<World, Error> {
        let inner = runtime::World::new(program.program.clone(), &settings.0);
        let inner = inner.map_err(|error| Error::of(Problem::of(&program.sources, error)))?;
        Ok(World::ready(inner, program.project.clone(), program.sources.clone()))
    }

    /// Goes on from what [`save`](World::save) or `crowdc run --save` gave, in this release or an earlier one. With
    /// the same scripts and release it does so bit for bit. Otherwise it is as after an [`edit`](World::edit), and
    /// this also gives a note on each thing that had to be reset.
    pub fn restore(
        program: &Program,
        settings: &Settings,
        snapshot: &[u8],
    ) -> Result<(World, Vec<String>), Error> {
        let snapshot = Snapshot::from_bytes(snapshot);
        let snapshot = snapshot
            .map_err(|why| Error::new(ErrorKind::Refused, format!("cannot restore the snapshot: {why}")))?;
        let (world, report) =
            World::start(program.project.clone(), &settings.0, Some(snapshot)).map_err(Error::of)?;
        Ok((world, report.notes))
    }

    pub(crate) fn start(
        mut project: Project,
        settings: &runtime::Settings,
        from: Option<Snapshot>,
    ) -> Result<(World, Report), Problem> {
        if let Some(snapshot) = &from {
            project.adopt_orders(snapshot);
            snapshot.adapt(&mut project.options);
        }
        let Compiled { program, sources, mut warnings } = project.compile_edit().try_into()?;
        let started = match from {
            Some(snapshot) => runtime::World::restored(program, settings, snapshot),
            None => runtime::World::new(Arc::new(program), settings).map(|world| (world, Vec::new())),
        };
        let (inner, notes) = started.map_err(|error| Problem::of(&sources, error))?;
        warnings.extend_from_slice(inner.warnings());
        Ok((World::ready(inner, project, sources), Report { notes, warnings }))
    }

    fn ready(mut inner: runtime::World, project: Project, sources: Arc<[Source]>) -> World {
        inner.prepare_ways();
        World { inner, project, sources, events: Vec::new() }
    }

    /// What setting the scene up has shown, such as a goal that cannot be reached.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        Diagnostic::list(&self.sources, self.inner.warnings())
    }

    /// Takes one step: the scripts decide, their effects land, and everybody moves.
    ///
    /// After a run-time error the world stands still in the middle of that step, and each further one gives the same
    /// error. It can still be read and saved. An [`edit`](World::edit) or a [`restore`](World::restore) lets it go
    /// on: that step is then taken again, by agents of whom some have had their turn in it already.
    pub fn step(&mut self) -> Result<(), Error> {
        self.inner.step().map_err(|fault| self.denied(fault.into()))
    }

    /// Runs the `ON FINISH` of each scenario that has taken a step. It does so each time that it is called.
    pub fn report(&mut self) -> Result<(), Error> {
        self.inner.finish().map_err(|fault| self.denied(fault.into()))
    }

    /// How many steps have been taken.
    pub fn steps(&self) -> u64 {
        self.inner.steps()
    }

    /// The seconds of one step.
    pub fn dt(&self) -> f64 {
        self.inner.program().scene.dt
    }

    /// Whether a script has called `finish()`, or no agent, source or scenario is left. It can still be stepped.
    pub fn is_over(&self) -> bool {
        self.inner.is_over()
    }

    /// Stands for the whole state. Within one release, it is equal for equal runs on any machine.
    pub fn hash(&self) -> u64 {
        self.inner.hash()
    }

    /// The whole state, without the scripts, as a snapshot file has it.
    pub fn save(&self) -> Vec<u8> {
        self.inner.snapshot().to_bytes()
    }

    /// Takes what the scripts have printed. It piles up until it is taken.
    pub fn take_printed(&mut self) -> String {
        self.inner.drain_printed().as_str().into()
    }

    /// Runs `work` on one of the world's threads, so that its steps need not be handed over one by one.
    pub(crate) fn on_own_thread<T: Send>(&mut self, work: impl FnOnce(&mut World) -> T + Send) -> T {
        self.inner.threads().install(|| work(self))
    }

    pub(super) fn denied(&self, denial: Denial) -> Error {
        Error::denied(&self.sources, denial)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("World")
            .field("steps", &self.steps())
            .field("agents", &self.inner.population())
            .finish()
    }
}
