//! A world that can be changed while it runs, and taken back in time. It knows of no terminal.

mod editing;
mod history;
mod memory;
mod parts;
pub mod snapshots;

use std::sync::Arc;
use std::time::Instant;

use crowdc_runtime::{Settings, Snapshot, Whom};
use history::History;

use crate::World;
use crate::api::project::Compiled;
pub use crate::api::project::Project;
use crate::api::wrapping::{ERRAND, Wrapped};
pub use crate::api::{Problem, Report};

/// What comes from outside between two steps.
#[derive(Clone)]
pub enum Order {
    Edit(Box<Project>),
    /// Statements.
    Run(Arc<str>),
    /// Someone's variable, and an expression.
    Set(Whom, Arc<str>, Arc<str>),
    Raise(Arc<str>),
    /// A reaction's lines.
    Guide(Whom, Arc<str>),
}

pub struct Session {
    pub world: World,
    /// The scripts that the next edit builds on. They differ from the world's only after a rewind.
    latest: Project,
    /// For `undo`, oldest first.
    earlier: Vec<Project>,
    history: History,
}

impl Session {
    pub fn start(
        project: Project,
        settings: &Settings,
        from: Option<Snapshot>,
    ) -> Result<(Session, Report), Problem> {
        let (world, report) = World::start(project, settings, from)?;
        let (history, latest) = (History::new(&world.inner, &world.project), world.project.clone());
        Ok((Session { world, latest, earlier: Vec::new(), history }, report))
    }

    /// The scripts that the next edit builds on.
    pub fn latest(&self) -> &Project {
        &self.latest
    }

    /// Gives it now, and again whenever a rewind is followed by this step.
    pub fn give(&mut self, order: Order) -> Result<Report, Problem> {
        let before = self.world.project.clone();
        let report = self.apply(&order)?;
        Ok(self.record(order, &before, report))
    }

    fn record(&mut self, order: Order, before: &Project, mut report: Report) -> Report {
        if let dropped @ 1.. = self.history.to_come().len() {
            report
                .notes
                .push(format!("the edits and orders of later steps will not be given again ({dropped})"));
            if !self.latest.is_same(&self.world.project) {
                report.notes.push(
                    "the scripts are as they were at this step; `:reload` brings the latest back".into(),
                );
            }
        }
        let bytes = match &order {
            Order::Edit(scripts) => scripts.bytes_beyond(before),
            Order::Run(text) | Order::Set(_, _, text) | Order::Raise(text) | Order::Guide(_, text) => {
                text.len()
            }
        };
        self.history.record(self.world.inner.steps(), order, bytes);
        report
    }

    fn apply(&mut self, order: &Order) -> Result<Report, Problem> {
        match order {
            Order::Edit(new) => {
                let mut scripts = (**new).clone();
                let compiled = scripts.compile_edit().try_into()?;
                return self.world.change_to(scripts, compiled);
            }
            Order::Raise(event) => self.world.send(event).map_err(|error| error.problem),
            Order::Run(statements) => self.carry_out(&Wrapped::function("void", "", statements, ""), None),
            Order::Set(whom, name, value) => {
                let ty = self.world.inner.type_of_variable(whom, name).map_err(Problem::Other)?;
                self.carry_out(&Wrapped::function(&ty, "return", value, ";"), Some((whom, name)))
            }
            Order::Guide(whom, lines) => self.world.give_lines(whom, lines),
        }
        .map(|()| Report::default())
    }

    fn compile_with(&self, code: &Wrapped) -> Result<Compiled, Problem> {
        self.world.project.clone().compile(Some(code.errand())).try_into().map_err(|it| code.unwrap(it))
    }

    /// The code's result may go into someone's variable.
    fn carry_out(&mut self, code: &Wrapped, into: Option<(&Whom, &str)>) -> Result<(), Problem> {
        let Compiled { program, sources, .. } = self.compile_with(code)?;
        self.world
            .inner
            .carry_out(program, ERRAND, into)
            .map_err(|error| code.unwrap(Problem::of(&sources, error)))?;
        self.world.sources = sources;
        Ok(())
    }

    /// The value of an expression, as `print` writes it. It changes nothing.
    pub fn evaluate(&mut self, expression: &str) -> Result<String, Problem> {
        let code = Wrapped::function("void", "print(", expression, ");");
        let Compiled { program, sources, .. } = self.compile_with(&code)?;
        self.world.inner.ask(program, ERRAND).map_err(|error| code.unwrap(Problem::of(&sources, error)))
    }

    /// Gives again what was given before this step, if a rewind has taken that back. It has worked once already.
    pub fn prepare_step(&mut self) -> Result<(), Problem> {
        while let Some(order) = self
            .history
            .to_come()
            .first()
            .filter(|it| it.step <= self.world.inner.steps())
            .map(|it| it.order.clone())
        {
            self.history.given += 1;
            self.apply(&order)?;
        }
        Ok(())
    }

    /// After a run-time error the world is back at the last whole step.
    pub fn step(&mut self) -> Result<(), Problem> {
        self.prepare_step()?;
        let began = Instant::now();
        if let Err(fault) = self.world.inner.step() {
            let problem = Problem::Fault(self.world.sources.clone(), fault.into());
            self.go_to(self.world.inner.steps()).and_then(|()| self.quietly(Session::prepare_step))?;
            return Err(problem);
        }
        self.history.note_step(&self.world.inner, &self.world.project, began.elapsed());
        if self.history.was_edited_in(self.world.inner.steps() - 1) {
            memory::give_back();
        }
        Ok(())
    }

    /// Goes back as far as it can, up to that many steps. Gives the step of the next edit or order to come.
    pub fn rewind(&mut self, steps: u64) -> Result<Option<u64>, Problem> {
        self.go_to(self.world.inner.steps().saturating_sub(steps).max(self.history.first_step()))?;
        Ok(self.history.to_come().first().map(|next| next.step))
    }

    fn go_to(&mut self, step: u64) -> Result<(), Problem> {
        let checkpoint = self.history.checkpoint_for(step);
        let (mut scripts, given) = (checkpoint.scripts.clone(), checkpoint.orders);
        let snapshot = Snapshot::from_bytes(&checkpoint.bytes).map_err(Problem::Other)?;
        let Compiled { program, sources, .. } = scripts.compile(None).try_into()?;
        self.world.inner.restore(program, snapshot).map_err(|error| Problem::of(&sources, error))?;
        (self.world.project, self.world.sources, self.history.given) = (scripts, sources, given);
        self.quietly(|session| {
            while session.world.inner.steps() < step {
                session.prepare_step()?;
                session
                    .world
                    .inner
                    .step()
                    .map_err(|fault| Problem::Fault(session.world.sources.clone(), fault.into()))?;
                session.forget_output();
            }
            Ok(())
        })
    }

    /// What has been printed and traced once is not so again.
    fn quietly(&mut self, work: impl FnOnce(&mut Session) -> Result<(), Problem>) -> Result<(), Problem> {
        let done = work(self);
        self.forget_output();
        done
    }

    fn forget_output(&mut self) {
        self.world.inner.drain_printed();
        self.world.take_events();
    }

    /// Goes on from a snapshot, with the latest scripts. No rewind leads to before that.
    pub fn restore(&mut self, snapshot: Snapshot) -> Result<Report, Problem> {
        let mut scripts = self.latest.clone();
        scripts.adopt_orders(&snapshot);
        let Compiled { program, sources, .. } = scripts.compile_edit().try_into()?;
        let notes =
            self.world.inner.restore(program, snapshot).map_err(|error| Problem::of(&sources, error))?;
        (self.history, self.world.project, self.world.sources) =
            (History::new(&self.world.inner, &scripts), scripts, sources);
        Ok(Report { notes, warnings: Vec::new() })
    }
}
