//! A world that can be edited by typing, and rewound.

mod drawing;
mod drawn_text;
mod editing;
mod history;
mod memory;
mod parts;
mod questions;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use crowdc_runtime::Whom;
pub use drawing::Drawing;
use drawing::DrawnLines;
use history::History;

use super::project::{Compiled, Project};
use super::snippet::{self, Snippet};
use super::{Error, Report, Scripts, Settings, Snapshot, World};

/// A change from outside between two steps. The history logs these, to apply them again after a rewind.
#[derive(Clone)]
enum Order {
    Edit(Box<Project>),
    Execute { statements: Arc<str> },
    Set { whom: Whom, variable: Arc<str>, expression: Arc<str> },
    Send { event: Arc<str> },
    Guide { whom: Whom, lines: Arc<str> },
}

/// A world with a history. It can be rewound, and it takes edits and code as text. `crowdc repl` is built on it.
///
/// The session logs each edit and order. After a rewind, it applies them again as their steps come round. A new edit
/// or order drops the logged ones of later steps. The history takes at most about 256 MB, and then forgets its oldest
/// steps.
///
/// ```
/// use crowdc::{Scripts, Session, Settings};
///
/// let counter = "GLOBAL integer n; SMACHINE Main; { INITIAL s; STATES { s; {{ n += 1; }} } }";
/// let (mut session, _report) = Session::new(&Scripts::new().text("a.hpts", counter), &Settings::new())?;
/// for _ in 0..10 {
///     session.step()?;
/// }
/// session.rewind(4)?;
/// assert_eq!(session.evaluate("n")?, "6");
/// # Ok::<(), crowdc::Error>(())
/// ```
pub struct Session {
    world: World,
    /// The scripts that the next edit builds on. They differ from the world's only after a rewind.
    latest: Project,
    /// The scripts from before each edit, oldest first.
    undo_stack: Vec<Project>,
    /// The files that the last reload read, if it was refused.
    refused_files: Vec<PathBuf>,
    drawn: DrawnLines,
    history: History,
}

impl Session {
    /// Compiles the scripts and makes their world. A session may start with no scripts at all.
    pub fn new(scripts: &Scripts, settings: &Settings) -> Result<(Session, Report), Error> {
        Session::start(scripts, settings, None)
    }

    /// As [`new`](Session::new), but the world goes on from a snapshot.
    pub fn resume(
        scripts: &Scripts,
        settings: &Settings,
        snapshot: Snapshot,
    ) -> Result<(Session, Report), Error> {
        Session::start(scripts, settings, Some(snapshot))
    }

    fn start(
        scripts: &Scripts,
        settings: &Settings,
        from: Option<Snapshot>,
    ) -> Result<(Session, Report), Error> {
        let (world, report) = World::start(scripts.project()?.keeping_trees(), settings, from)?;
        let session = Session {
            latest: world.project.clone(),
            undo_stack: Vec::new(),
            refused_files: Vec::new(),
            drawn: DrawnLines::new(),
            history: History::new(&world),
            world,
        };
        Ok((session, report))
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for calls such as [`take_printed`](World::take_printed) and [`why`](World::why).
    ///
    /// The session does not log what you change through this, so a rewind may lose such a change.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The files that the scripts were read from, with their imports and plans.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.latest.paths()
    }

    /// Takes one step. After a run-time error the world is put back to before the step, so you can edit and go on.
    pub fn step(&mut self) -> Result<(), Error> {
        self.prepare_step()?;
        let began = Instant::now();
        if let Err(error) = self.world.step() {
            self.go_to(self.world.steps())?;
            self.quietly(Session::prepare_step)?;
            return Err(error);
        }
        self.history.note_step(&self.world, began.elapsed());
        if self.history.was_edited_in(self.world.steps() - 1) {
            memory::release_free_pages();
        }
        Ok(())
    }

    /// Applies the logged edits and orders that are due before the next step. [`step`](Session::step) does this too,
    /// so call it only to see the world as that step will find it.
    pub fn prepare_step(&mut self) -> Result<(), Error> {
        while let Some(order) = self.history.take_due(self.world.steps()) {
            self.apply(&order)?;
        }
        Ok(())
    }

    /// Goes back that many steps, or to the first step that the history still has.
    pub fn rewind(&mut self, steps: u64) -> Result<(), Error> {
        self.go_to(self.world.steps().saturating_sub(steps).max(self.history.first_step()))
    }

    /// The step of the next logged edit or order that a rewind has taken back, if there is one.
    pub fn next_logged_step(&self) -> Option<u64> {
        self.history.pending().first().map(|next| next.step)
    }

    /// Replaces the world's state with a snapshot's, under the latest scripts. The history starts again from there.
    pub fn restore(&mut self, snapshot: Snapshot) -> Result<Report, Error> {
        let mut scripts = self.latest.clone();
        scripts.adopt_additions(&snapshot.0);
        let compiled = scripts.compile_edit().try_into()?;
        let notes = self.load_state(scripts, compiled, snapshot.0)?;
        self.history = History::new(&self.world);
        Ok(Report { notes, warnings: Vec::new() })
    }

    /// The value of a `.hpts` expression, as `print` writes it. The world does not change.
    pub fn evaluate(&mut self, expression: &str) -> Result<String, Error> {
        let code = Snippet::function("void", "print(", expression, ");");
        let Compiled { program, sources, .. } = self.compile_with(&code)?;
        match self.world.runtime.ask(program, snippet::FUNCTION) {
            Ok(printed) => Ok(printed.trim_end_matches('\n').into()),
            Err(error) => Err(code.localise(Error::from_start(&sources, error))),
        }
    }

    /// Runs `.hpts` statements, as a scenario would.
    pub fn execute(&mut self, statements: &str) -> Result<Report, Error> {
        self.give(Order::Execute { statements: statements.into() })
    }

    /// Sets a variable to the value of a `.hpts` expression. `who` is an agent's id, or the name of a scenario or an
    /// object.
    pub fn set_variable(
        &mut self,
        who: impl ToString,
        name: &str,
        expression: &str,
    ) -> Result<Report, Error> {
        let whom = Whom::parse(&who.to_string());
        self.give(Order::Set { whom, variable: name.into(), expression: expression.into() })
    }

    /// Raises an event for all, as [`World::send`] does.
    pub fn send(&mut self, event: &str) -> Result<Report, Error> {
        self.give(Order::Send { event: event.into() })
    }

    /// Gives an order, as [`World::guide`] does. `who` is an agent's id or a group's name.
    pub fn guide(&mut self, who: impl ToString, lines: &str) -> Result<Report, Error> {
        self.give(Order::Guide { whom: Whom::parse(&who.to_string()), lines: lines.into() })
    }

    /// Applies an order and logs it.
    fn give(&mut self, order: Order) -> Result<Report, Error> {
        let before = self.world.project.clone();
        let report = self.apply(&order)?;
        Ok(self.log(order, &before, report))
    }

    fn log(&mut self, order: Order, before: &Project, mut report: Report) -> Report {
        let dropped = self.history.pending().len();
        if dropped > 0 {
            let notes = &mut report.notes;
            notes.push(format!("the edits and orders of later steps will not be given again ({dropped})"));
            if !self.latest.is_same(&self.world.project) {
                notes.push(
                    "the scripts are as they were at this step; `:reload` brings the latest back".into(),
                );
            }
        }
        let bytes = match &order {
            Order::Edit(scripts) => scripts.bytes_beyond(before),
            Order::Execute { statements: text }
            | Order::Set { expression: text, .. }
            | Order::Send { event: text }
            | Order::Guide { lines: text, .. } => text.len(),
        };
        self.history.record(self.world.steps(), order, bytes);
        report
    }

    fn apply(&mut self, order: &Order) -> Result<Report, Error> {
        match order {
            Order::Edit(new) => {
                let mut scripts = (**new).clone();
                let compiled = scripts.compile_edit().try_into()?;
                return self.world.change_to(scripts, compiled);
            }
            Order::Send { event } => self.world.send(event)?,
            Order::Execute { statements } => {
                self.run_code(&Snippet::function("void", "", statements, ""), None)?
            }
            Order::Set { whom, variable, expression } => {
                let ty = self.world.runtime.type_of_variable(whom, variable).map_err(Error::refused)?;
                self.run_code(&Snippet::function(&ty, "return", expression, ";"), Some((whom, variable)))?;
            }
            Order::Guide { whom, lines } => self.world.give_order(whom, lines)?,
        }
        Ok(Report::default())
    }

    fn compile_with(&self, code: &Snippet) -> Result<Compiled, Error> {
        self.world
            .project
            .clone()
            .compile(Some(code.typed()))
            .try_into()
            .map_err(|error| code.localise(error))
    }

    /// Runs the code, and stores its result in the variable `into` if that is given.
    fn run_code(&mut self, code: &Snippet, into: Option<(&Whom, &str)>) -> Result<(), Error> {
        let Compiled { program, sources, .. } = self.compile_with(code)?;
        self.world.name_events();
        let outcome = self.world.runtime.carry_out(program, snippet::FUNCTION, into);
        outcome.map_err(|error| code.localise(Error::from_start(&sources, error)))?;
        self.world.sources = sources;
        Ok(())
    }

    /// Loads the last checkpoint that is no later than `step`, and replays from there.
    fn go_to(&mut self, step: u64) -> Result<(), Error> {
        let checkpoint = self.history.checkpoint_for(step);
        let orders_applied = checkpoint.orders;
        let mut scripts = checkpoint.scripts.clone();
        let snapshot = crowdc_runtime::Snapshot::from_bytes(&checkpoint.bytes).map_err(Error::refused)?;
        let compiled = scripts.compile(None).try_into()?;
        self.load_state(scripts, compiled, snapshot)?;
        self.history.applied = orders_applied;
        self.quietly(|session| {
            while session.world.steps() < step {
                session.prepare_step()?;
                session.world.step()?;
                session.discard_output();
            }
            Ok(())
        })
    }

    /// Returns a note on each thing that had to be reset.
    fn load_state(
        &mut self,
        scripts: Project,
        Compiled { program, sources, .. }: Compiled,
        snapshot: crowdc_runtime::Snapshot,
    ) -> Result<Vec<String>, Error> {
        self.world.name_events();
        let notes = self
            .world
            .runtime
            .restore(program, snapshot)
            .map_err(|error| Error::from_start(&sources, error))?;
        self.world.project = scripts;
        self.world.sources = sources;
        Ok(notes)
    }

    /// Does work that has been done before, so its prints and events are discarded.
    fn quietly(&mut self, work: impl FnOnce(&mut Session) -> Result<(), Error>) -> Result<(), Error> {
        let outcome = work(self);
        self.discard_output();
        outcome
    }

    fn discard_output(&mut self) {
        self.world.runtime.drain_printed();
        self.world.take_events();
        self.world.take_stopped();
        self.world.take_losses();
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Session").field(&self.world).finish()
    }
}
