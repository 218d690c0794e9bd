//! `crowdc run`: compiles, and steps the world to its end.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use crowdc::viewer::Status;
use crowdc::{
    Constants, Ending, Error, ErrorKind, Program, Purpose, Recording, Scripts, Settings, Snapshot, Summary,
    World,
};

use super::outputs::{self, Context, Printer, print_to_stdout};
use super::progress::{self, Progress};
use super::signals::{self, SecondCtrlC};
use super::view::View;
use super::{Failure, ScriptArguments, importers, report, snapshots, tell};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub scripts: ScriptArguments,
    /// Run steps 0 to N-1
    #[arg(long, value_name = "N", conflicts_with = "duration")]
    steps: Option<u64>,
    /// Run the steps before this time [default: the scene's DURATION, or 600]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = |text: &str| seconds(text, 0.0, 1e15))]
    duration: Option<f64>,
    /// The length of a step [default: the scene's STEP, or 0.1]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| seconds(text, *Scripts::DT_RANGE.start(), *Scripts::DT_RANGE.end()))]
    dt: Option<f64>,
    /// The seed of all chance [default: the scene's SEED, or 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The engine; it changes no result
    #[arg(long, value_enum, default_value_t)]
    backend: Engine,
    /// How many threads to use; it changes no result [default: one on each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    threads: Option<u16>,
    /// Cap the deciding of each step at this time, round robin; it makes the run depend on the clock
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = milliseconds)]
    pub budget_ms: Option<Duration>,
    /// Let only this many agents decide in each step, round robin
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    budget_agents: Option<u64>,
    /// Go on from a snapshot; `--steps` then counts from there
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    restore: Option<PathBuf>,
    /// Write a snapshot after the last step
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Show the run in a browser, at the pace of real time
    #[arg(long)]
    pub view: bool,
    #[command(flatten)]
    pub outputs: outputs::Paths,
}

#[derive(Copy, Clone, Default, ValueEnum)]
enum Engine {
    /// Native code
    #[default]
    Jit,
    /// The interpreter
    Interp,
}

pub fn seconds(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (least..=most).contains(seconds));
    seconds.ok_or_else(|| format!("expected a number of seconds from {least} to {most}"))
}

fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let given = text.parse::<f64>().ok().filter(|given| (0.001..=1e9).contains(given));
    given
        .map(|given| Duration::from_secs_f64(given / 1e3))
        .ok_or("expected a number of milliseconds from 0.001 to 1000000000")
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let snapshot = arguments.snapshot()?;
    let program = arguments.compile(snapshot.as_ref(), &Constants::default())?;
    report::show_diagnostics(&program.warnings());
    let (mut world, notes) = match snapshot {
        Some(snapshot) => World::resume(&program, &arguments.settings(), snapshot)
            .map_err(|error| arguments.blame_snapshot(error))?,
        None => (World::new(&program, &arguments.settings())?, Vec::new()),
    };
    for note in notes {
        tell(format_args!("note: {note}"));
    }
    report::show_diagnostics(&world.warnings());

    signals::catch(SecondCtrlC::Exits);
    let inputs = arguments.inputs(program.files());
    let save = arguments.save.as_deref();
    let end = arguments.last_step(&world);
    let mut progress = Progress::new(end);
    let bar = progress.bar.clone();
    let mut recording = Recording::new(&world);
    recording.add(&world, Printer(move |text: &str| bar.suspend(|| print_to_stdout(text))))?;
    arguments.outputs.add_to(
        &mut recording,
        &Context { world: &world, inputs: &inputs, set: &Constants::default(), save, may_rewind: false },
    )?;
    let mut view = if arguments.view { Some(View::open(program.files())?) } else { None };

    progress.restart_clock();
    let ran = recording.run(&mut world, end, |world| {
        progress.update(world);
        if let Some(view) = &mut view {
            view.show(world);
        }
        !signals::is_interrupted()
    });
    let taken = progress.finish();
    let outcome = conclude(recording, &mut world, ran);
    let status = last_status(&outcome);
    let outcome = outcome.map_err(|failed| failed.report(save));
    if let Ok(summary) = &outcome {
        tell_of_the_end(arguments, &world, summary, taken);
    }
    if let Some(view) = view {
        view.close(&mut world, status);
    }
    outcome.map(drop)
}

/// Why a run has failed.
pub enum RunFailure {
    /// A script has failed in the middle of a step. Closing the outputs may have failed too.
    InStep {
        fault: Error,
        closing: Option<Error>,
    },
    Other(Error),
}

impl RunFailure {
    pub fn first(&self) -> &Error {
        match self {
            RunFailure::InStep { fault: error, .. } | RunFailure::Other(error) => error,
        }
    }

    /// Shows the errors. `save` is the snapshot that the run was to write.
    pub fn report(self, save: Option<&Path>) -> Failure {
        match self {
            RunFailure::InStep { fault, closing } => {
                report::show_diagnostics(fault.diagnostics());
                if let Some(path) = save {
                    tell(format_args!(
                        "note: {} is not written, as the last step is not whole",
                        path.display()
                    ));
                }
                closing.map_or(Failure::Fault, Failure::from)
            }
            RunFailure::Other(error) => error.into(),
        }
    }
}

/// Finishes the outputs, however the steps have gone.
pub fn conclude(
    mut recording: Recording,
    world: &mut World,
    ran: Result<(), Error>,
) -> Result<Summary, RunFailure> {
    if signals::is_interrupted() {
        recording.interrupt();
    }
    match (ran, recording.finish(world)) {
        (Ok(()), Ok(summary)) => Ok(summary),
        (Err(fault), finished) if fault.kind() == ErrorKind::RunTime => {
            Err(RunFailure::InStep { fault, closing: finished.err() })
        }
        (Err(error), _) | (_, Err(error)) => Err(RunFailure::Other(error)),
    }
}

fn last_status(outcome: &Result<Summary, RunFailure>) -> Status {
    let mut status = Status::default();
    let halt = match outcome.as_ref().map(|summary| summary.ended) {
        Ok(Ending::Time) => "Ended: the time is up",
        Ok(Ending::Interrupted) => "Interrupted",
        Ok(_) => "Ended: the run is over",
        Err(failure) => {
            status.error = Some(report::render_error(failure.first()));
            "Stopped by an error"
        }
    };
    status.halt = Some(halt.into());
    status
}

fn tell_of_the_end(arguments: &Arguments, world: &World, summary: &Summary, taken: Duration) {
    if signals::is_interrupted() {
        tell(format_args!("interrupted at step {}; the outputs end there", world.steps()));
    }
    progress::note_skipped_goals(summary.skipped_goals);
    if arguments.ends_with_the_scene() && summary.ended == Ending::Time {
        tell("note: the time is up; `SIMULATION DURATION` in the scene, or `--duration`, gives it more");
    }
    progress::closing_lines(
        summary,
        taken,
        arguments.budget_agents.is_some() || arguments.budget_ms.is_some(),
    );
    for note in arguments.advice(world) {
        tell(format_args!("note: {note}"));
    }
}

impl Arguments {
    /// The snapshot to go on from. This also checks that `--save` can be written, before a run is spent on it.
    pub fn snapshot(&self) -> Result<Option<Snapshot>, Error> {
        if let Some(path) = &self.save {
            snapshots::check_target(path)?;
        }
        self.restore.as_deref().map(snapshots::read).transpose()
    }

    /// Names the file of `--restore` in an error from starting the world.
    pub fn blame_snapshot(&self, error: Error) -> Error {
        match &self.restore {
            Some(path) => snapshots::blame(path, error),
            None => error,
        }
    }

    pub fn scripts(&self, purpose: Purpose) -> Result<Scripts, Failure> {
        let mut scripts = self.scripts.scripts_of(&self.scripts.entries()?).purpose(purpose);
        if let Some(dt) = self.dt {
            scripts = scripts.dt(dt);
        }
        Ok(scripts)
    }

    /// Compiles the scripts with the constants of a sweep's option, and shows the errors.
    pub fn compile(&self, snapshot: Option<&Snapshot>, set: &Constants) -> Result<Program, Failure> {
        let scripts = set.applied_to(&self.scripts(Purpose::Run)?);
        let compiled = snapshot.map_or_else(|| scripts.compile(), |snapshot| scripts.compile_for(snapshot));
        compiled.map_err(|error| {
            let is_in_scripts = error.kind() == ErrorKind::Scripts;
            let failure = Failure::from(error);
            let scenes = importers::scenes_for(&self.scripts.entries().unwrap_or_default());
            if let Some(scene) = scenes.first().filter(|_| is_in_scripts) {
                tell(format_args!("note: {} imports this; did you mean to run that?", scene.display()));
            }
            failure
        })
    }

    /// All files that the run reads: the scripts' files, and the snapshot.
    pub fn inputs<'a>(&self, scripts: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
        scripts.map(PathBuf::from).chain(self.restore.clone()).collect()
    }

    /// Notes on anything that is not run or written as the user may expect.
    pub fn advice(&self, world: &World) -> Vec<String> {
        let mut notes = Vec::new();
        if cfg!(feature = "jit") && matches!(self.backend, Engine::Jit) && world.is_interpreted() {
            notes.push("this system allows no native code, so the slower interpreter runs".into());
        }
        notes.extend(self.outputs.advice(world));
        notes
    }

    /// The step before which a world that has just started is to stop.
    pub fn last_step(&self, world: &World) -> u64 {
        match self.steps {
            Some(more) => world.steps().saturating_add(more),
            None => world.scene().steps_in(self.duration.unwrap_or(world.scene().duration())),
        }
    }

    /// Whether the scene's `DURATION` ends the run, because no flag says when to.
    pub fn ends_with_the_scene(&self) -> bool {
        self.steps.is_none() && self.duration.is_none()
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::new()
            .interpreted(matches!(self.backend, Engine::Interp))
            .threads(self.threads.map_or(0, usize::from))
            .tracing(self.outputs.needs_tracing())
            .budget(self.budget_agents.unwrap_or(0), self.budget_ms.unwrap_or_default());
        if let Some(seed) = self.seed {
            settings = settings.seed(seed);
        }
        settings
    }
}
