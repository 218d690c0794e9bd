//! A world that can be changed while it runs, and taken back in time. It knows of no terminal.

mod editing;
mod history;
mod memory;
mod parts;
mod scripts;
pub mod snapshots;
mod wrapping;

use std::sync::Arc;
use std::time::Instant;

use crowdc_compiler::{Compilation, Diagnostic, Language, Program, Severity, Source};
use crowdc_runtime::{Fault, Settings, Snapshot, StartError, Whom, World};
use history::History;
pub use scripts::Scripts;
use wrapping::{ERRAND, Wrapped};

/// Why nothing has changed.
pub enum Problem {
    Scripts(Arc<[Source]>, Vec<Diagnostic>),
    Fault(Arc<[Source]>, Box<Fault>),
    Other(String),
}

/// What comes from outside between two steps.
#[derive(Clone)]
pub enum Order {
    Edit(Box<Scripts>),
    /// Statements.
    Run(Arc<str>),
    /// Someone's variable, and an expression.
    Set(Whom, Arc<str>, Arc<str>),
    Raise(Arc<str>),
    /// A reaction's lines.
    Guide(Whom, Arc<str>),
}

/// What an order has to tell.
#[derive(Default)]
pub struct Report {
    pub notes: Vec<String>,
    /// Of the session's sources as they now are.
    pub warnings: Vec<Diagnostic>,
}

pub struct Session {
    pub world: World,
    /// Those that are in force, and their sources.
    scripts: Scripts,
    pub sources: Arc<[Source]>,
    /// Those that the next edit builds on. They differ only after a rewind.
    latest: Scripts,
    /// For `undo`, oldest first.
    earlier: Vec<Scripts>,
    history: History,
}

/// A program with what it was made from.
struct Compiled {
    program: Program,
    sources: Arc<[Source]>,
    warnings: Vec<Diagnostic>,
}

impl TryFrom<Compilation> for Compiled {
    type Error = Problem;

    fn try_from(
        Compilation { program, sources, mut diagnostics, refusals, .. }: Compilation,
    ) -> Result<Compiled, Problem> {
        match program {
            Some(program) => Ok(Compiled { program, sources: sources.into(), warnings: diagnostics }),
            None if !refusals.is_empty() => Err(Problem::Other(refusals.join("; "))),
            None => {
                diagnostics.retain(|found| found.severity == Severity::Error);
                Err(Problem::Scripts(sources.into(), diagnostics))
            }
        }
    }
}

fn problem(sources: &Arc<[Source]>, error: StartError) -> Problem {
    match error {
        StartError::Scene(diagnostics) => Problem::Scripts(sources.clone(), diagnostics),
        StartError::Fault(fault) => Problem::Fault(sources.clone(), fault.into()),
        StartError::System(why) | StartError::Refused(why) => Problem::Other(why),
    }
}

impl Session {
    pub fn start(
        mut scripts: Scripts,
        settings: &Settings,
        from: Option<Snapshot>,
    ) -> Result<(Session, Report), Problem> {
        from.iter().for_each(|snapshot| scripts.adopt_orders(snapshot));
        let Compiled { program, sources, mut warnings } = scripts.compile_edit().try_into()?;
        let started = match from {
            Some(snapshot) => World::restored(program, settings, snapshot),
            None => World::new(Arc::new(program), settings).map(|world| (world, Vec::new())),
        };
        let (mut world, notes) = started.map_err(|error| problem(&sources, error))?;
        warnings.extend_from_slice(world.warnings());
        world.prepare_ways();
        let (history, latest) = (History::new(&world, &scripts), scripts.clone());
        Ok((
            Session { world, scripts, sources, latest, earlier: Vec::new(), history },
            Report { notes, warnings },
        ))
    }

    /// Those that the next edit builds on.
    pub fn scripts(&self) -> &Scripts {
        &self.latest
    }

    /// Gives it now, and again whenever a rewind is followed by this step.
    pub fn give(&mut self, order: Order) -> Result<Report, Problem> {
        let before = self.scripts.clone();
        let report = self.apply(&order)?;
        Ok(self.record(order, &before, report))
    }

    fn record(&mut self, order: Order, before: &Scripts, mut report: Report) -> Report {
        if let dropped @ 1.. = self.history.to_come().len() {
            report
                .notes
                .push(format!("the edits and orders of later steps will not be given again ({dropped})"));
            if !self.latest.is_same(&self.scripts) {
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
        self.history.record(self.world.steps(), order, bytes);
        report
    }

    fn apply(&mut self, order: &Order) -> Result<Report, Problem> {
        match order {
            Order::Edit(new) => {
                let mut scripts = (**new).clone();
                let compiled = scripts.compile_edit().try_into()?;
                return self.change_to(scripts, compiled);
            }
            Order::Raise(event) => self.world.raise(event).map_err(Problem::Other),
            Order::Run(statements) => self.carry_out(&Wrapped::function("void", "", statements, ""), None),
            Order::Set(whom, name, value) => {
                let ty = self.world.type_of_variable(whom, name).map_err(Problem::Other)?;
                self.carry_out(&Wrapped::function(&ty, "return", value, ";"), Some((whom, name)))
            }
            Order::Guide(whom, lines) => self.guide(whom, lines),
        }
        .map(|()| Report::default())
    }

    /// The code's result may go into someone's variable.
    fn carry_out(&mut self, code: &Wrapped, into: Option<(&Whom, &str)>) -> Result<(), Problem> {
        let Compiled { program, sources, .. } =
            self.scripts.clone().compile(Some(code.errand())).try_into().map_err(|it| code.unwrap(it))?;
        self.world.carry_out(program, ERRAND, into).map_err(|error| code.unwrap(problem(&sources, error)))?;
        self.sources = sources;
        Ok(())
    }

    fn guide(&mut self, whom: &Whom, lines: &str) -> Result<(), Problem> {
        let name = format!("order_{:x}", xxhash_rust::xxh3::xxh3_64(lines.as_bytes()));
        let (reaction, mut scripts) =
            (Wrapped::new(Language::Vic, &format!("reaction {name}"), lines, ""), self.scripts.clone());
        let compiled =
            scripts.add_guide(reaction.errand()).then(|| Compiled::try_from(scripts.compile(None)));
        let (program, sources) = match compiled.transpose().map_err(|it| reaction.unwrap(it))? {
            Some(Compiled { program, sources, .. }) => (Some(program), sources),
            None => (None, self.sources.clone()),
        };
        self.world.guide(program, whom, &name).map_err(|error| problem(&sources, error))?;
        (self.scripts, self.sources) = (scripts, sources);
        Ok(())
    }

    fn change_to(
        &mut self,
        scripts: Scripts,
        Compiled { program, sources, mut warnings }: Compiled,
    ) -> Result<Report, Problem> {
        let notes = self.world.edit(program).map_err(|error| problem(&sources, error))?;
        warnings.extend_from_slice(self.world.warnings());
        (self.scripts, self.sources) = (scripts, sources);
        Ok(Report { notes, warnings })
    }

    /// The value of an expression, as `print` writes it. It changes nothing.
    pub fn evaluate(&mut self, expression: &str) -> Result<String, Problem> {
        let code = Wrapped::function("void", "print(", expression, ");");
        let Compiled { program, sources, .. } =
            self.scripts.clone().compile(Some(code.errand())).try_into().map_err(|it| code.unwrap(it))?;
        self.world.ask(program, ERRAND).map_err(|error| code.unwrap(problem(&sources, error)))
    }

    /// Gives again what was given before this step, if a rewind has taken that back. It has worked once already.
    pub fn prepare_step(&mut self) -> Result<(), Problem> {
        while let Some(order) = self
            .history
            .to_come()
            .first()
            .filter(|it| it.step <= self.world.steps())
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
        if let Err(fault) = self.world.step() {
            let problem = Problem::Fault(self.sources.clone(), fault.into());
            self.go_to(self.world.steps()).and_then(|()| self.quietly(Session::prepare_step))?;
            return Err(problem);
        }
        self.history.note_step(&self.world, &self.scripts, began.elapsed());
        if self.history.was_edited_in(self.world.steps() - 1) {
            memory::give_back();
        }
        Ok(())
    }

    /// Goes back as far as it can, up to that many steps. Gives the step of the next edit or order to come.
    pub fn rewind(&mut self, steps: u64) -> Result<Option<u64>, Problem> {
        self.go_to(self.world.steps().saturating_sub(steps).max(self.history.first_step()))?;
        Ok(self.history.to_come().first().map(|next| next.step))
    }

    fn go_to(&mut self, step: u64) -> Result<(), Problem> {
        let checkpoint = self.history.checkpoint_for(step);
        let (mut scripts, given) = (checkpoint.scripts.clone(), checkpoint.orders);
        let snapshot = Snapshot::from_bytes(&checkpoint.bytes).map_err(Problem::Other)?;
        let Compiled { program, sources, .. } = scripts.compile(None).try_into()?;
        self.world.restore(program, snapshot).map_err(|error| problem(&sources, error))?;
        (self.scripts, self.sources, self.history.given) = (scripts, sources, given);
        self.quietly(|session| {
            while session.world.steps() < step {
                session.prepare_step()?;
                session
                    .world
                    .step()
                    .map_err(|fault| Problem::Fault(session.sources.clone(), fault.into()))?;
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
        self.world.drain_printed();
        self.world.drain_trace();
    }

    /// Goes on from a snapshot, with the latest scripts. No rewind leads to before that.
    pub fn restore(&mut self, snapshot: Snapshot) -> Result<Report, Problem> {
        let mut scripts = self.latest.clone();
        scripts.adopt_orders(&snapshot);
        let Compiled { program, sources, .. } = scripts.compile_edit().try_into()?;
        let notes = self.world.restore(program, snapshot).map_err(|error| problem(&sources, error))?;
        (self.history, self.scripts, self.sources) = (History::new(&self.world, &scripts), scripts, sources);
        Ok(Report { notes, warnings: Vec::new() })
    }
}
