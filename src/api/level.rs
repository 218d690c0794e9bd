//! Changes of the level: scheduling one, preparing it on any thread, and applying it at its step.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crowdc_compiler::Source;
use crowdc_runtime::{Prepared, Preparer};

use super::project::{Compiled, Project};
use super::{Error, ErrorKind, LevelChange, World};

/// The slow work of a [`LevelChange`]: compiling, meshing, building the routes that are in use, and making native code. Send
/// it to any thread, and [`run`](Preparation::run) it there while the world steps.
///
/// ```
/// use crowdc::{LevelChange, Scripts, Settings, World};
///
/// let program = Scripts::new().text("a.vic", "WALKABLE (0 0) (20 10)").compile()?;
/// let mut world = World::new(&program, &Settings::new())?;
/// let preparation = world.schedule(LevelChange::new().piece("east", "WALKABLE (20 0) (40 10)  far POSITION (39 5)"), 5)?;
/// let loader = std::thread::spawn(move || preparation.run());
/// for _ in 0..6 {
///     world.step()?;
/// }
/// assert!(world.scene().place("far").is_ok());
/// loader.join().unwrap()?;
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone)]
pub struct Preparation(Arc<Mutex<Job>>);

struct Job {
    /// The scripts and pieces that the world is expected to have after the change.
    project: Project,
    preparer: Preparer,
    /// It is `None` until the work is done. The world takes what is inside.
    outcome: Option<Result<Option<Ready>, Error>>,
}

struct Ready {
    project: Project,
    sources: Arc<[Source]>,
    prepared: Prepared,
}

pub(super) struct Scheduled {
    step: u64,
    change: LevelChange,
    /// The job's project, which can be read without waiting for the job.
    expected: Project,
    preparation: Preparation,
}

fn prepare(mut project: Project, preparer: &Preparer) -> Result<Ready, Error> {
    let Compiled { program, sources, .. } = project.compile_edit().try_into()?;
    let prepared = preparer.prepare(program).map_err(|error| Error::from_start(&sources, error))?;
    Ok(Ready { project, sources, prepared })
}

impl Preparation {
    /// Does the work on the calling thread, or waits for the thread that is doing it. It fails if the level would have
    /// errors, which [`World::step`] also returns at the change's step.
    pub fn run(&self) -> Result<(), Error> {
        self.finished().outcome.as_ref().and_then(|it| it.as_ref().err()).cloned().map_or(Ok(()), Err)
    }

    fn finished(&self) -> MutexGuard<'_, Job> {
        let mut job = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if job.outcome.is_none() {
            job.outcome = Some(prepare(job.project.clone(), &job.preparer).map(Some));
        }
        job
    }

    fn take(&self) -> Result<Option<Ready>, Error> {
        match &mut self.finished().outcome {
            Some(Ok(ready)) => Ok(ready.take()),
            Some(Err(error)) => Err(error.clone()),
            None => Ok(None),
        }
    }
}

impl fmt::Debug for Preparation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Preparation").finish_non_exhaustive()
    }
}

impl World {
    /// Has the level change right before the step with that number, counted as [`steps`](World::steps) does. Changes for
    /// one step come in the order of these calls.
    ///
    /// The step waits for the preparation, and does it itself if nobody has. So the run is the same however long that
    /// takes. It also prepares anew if the scripts or the level are not what they were expected to be.
    pub fn schedule(&mut self, change: LevelChange, step: u64) -> Result<Preparation, Error> {
        if step < self.steps() {
            let why = format!("step {step} has been taken; the next is {}", self.steps());
            return Err(Error::new(ErrorKind::Argument, why));
        }
        let index = self.scheduled.partition_point(|other| other.step <= step);
        let mut expected = self.project.clone();
        for earlier in self.scheduled.range(..index) {
            // One that cannot be applied will change nothing.
            if let Ok(pieces) = earlier.change.applied_to(&expected.pieces) {
                expected.pieces = pieces;
            }
        }
        expected.pieces = change.applied_to(&expected.pieces)?;
        let job = Job { project: expected.clone(), preparer: self.runtime.preparer(), outcome: None };
        let preparation = Preparation(Arc::new(Mutex::new(job)));
        self.scheduled.insert(index, Scheduled { step, change, expected, preparation: preparation.clone() });
        Ok(preparation)
    }

    /// The names of the pieces, obstacles and objects that changes have put, in order.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.project.pieces.iter().map(|piece| piece.name.as_str())
    }

    pub(super) fn apply_due_changes(&mut self) -> Result<(), Error> {
        let step = self.steps();
        // After a run-time error, a change waits for the edit that mends the world.
        while let Some(due) =
            self.scheduled.pop_front_if(|next| next.step <= step && self.runtime.require_whole().is_ok())
        {
            let mut wanted = self.project.clone();
            wanted.pieces = due.change.applied_to(&wanted.pieces)?;
            let ready = if wanted.has_same_inputs(&due.expected) { due.preparation.take()? } else { None };
            let Ready { project, sources, prepared } =
                ready.map_or_else(|| prepare(wanted, &self.runtime.preparer()), Ok)?;
            self.name_events();
            self.runtime.change_level(prepared).map_err(|error| Error::from_start(&sources, error))?;
            self.project = project;
            self.sources = sources;
        }
        Ok(())
    }
}
