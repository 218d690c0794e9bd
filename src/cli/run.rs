//! `crowdc run`: compiles, and steps the world to its end.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use crowdc_compiler::{Options, Source, limits};
use crowdc_runtime::{Backend, Budget, Fault, Settings, Snapshot, StartError, World};

use super::outputs::{self, Outputs, Summary};
use super::progress::{self, Progress};
use super::report::{self, Format};
use super::view::View;
use super::{Failure, Scripts, compile, counted, tell};
use crate::disk;
use crate::session::{self, snapshots};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub scripts: Scripts,
    /// Run steps 0 to N-1
    #[arg(long, value_name = "N", conflicts_with = "duration")]
    steps: Option<u64>,
    /// Run the steps before this time [default: the scene's DURATION, or 600]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = |text: &str| seconds(text, 0.0, 1e15))]
    duration: Option<f64>,
    /// The length of a step [default: the scene's STEP, or 0.1]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| seconds(text, *limits::DT.start(), *limits::DT.end()))]
    dt: Option<f64>,
    /// The seed of all chance [default: the scene's SEED, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The engine; it changes no result
    #[arg(long, value_enum, default_value_t)]
    backend: Engine,
    /// How many threads to use; it changes no result [default: one on each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    threads: Option<u16>,
    /// Cap the deciding of each step at this time, round robin; it makes the run depend on the clock
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = milliseconds)]
    budget_ms: Option<Duration>,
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

fn seconds(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (least..=most).contains(seconds));
    seconds.ok_or_else(|| format!("expected a number of seconds from {least} to {most}"))
}

fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let given = text.parse::<f64>().ok().filter(|given| (0.001..=1e9).contains(given));
    given
        .map(|given| Duration::from_secs_f64(given / 1e3))
        .ok_or("expected a number of milliseconds from 0.001 to 1000000000")
}

pub static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let began = Instant::now();
    let snapshot = arguments.snapshot()?;
    let options = Options { must_run: true, ..arguments.options(snapshot.as_ref()) };
    let entries = arguments.scripts.entries()?;
    let mut compilation = compile(&entries, &options)?;
    if let Some(snapshot) =
        snapshot.as_ref().filter(|it| compilation.program.is_some() && it.orders().next().is_some())
    {
        let mut scripts = session::Scripts::new(&entries, options);
        scripts.adopt_orders(snapshot);
        compilation = scripts.compile_edit();
    }
    let sources = &compilation.sources;
    report::diagnostics(sources, &compilation.diagnostics, Format::Human)?;
    let Some(program) = compilation.program else {
        if let Some(scene) = disk::scenes_for(&entries).first() {
            tell(format_args!("note: {} imports this; did you mean to run that?", scene.display()));
        }
        return Err(Failure::Scripts);
    };
    let started = match snapshot {
        Some(snapshot) => World::restored(program, &arguments.settings(), snapshot),
        None => World::new(Arc::new(program), &arguments.settings()).map(|world| (world, Vec::new())),
    };
    let (mut world, notes) =
        started.map_err(|error| arguments.name_snapshot(start_failure(sources, error)))?;
    notes.iter().for_each(|note| tell(format_args!("note: {note}")));
    let (steps, dt) = (arguments.last_step(&world), world.program().scene.dt);
    report::diagnostics(sources, world.warnings(), Format::Human)?;
    world.prepare_ways();
    let compiling = began.elapsed();

    // Without the handler Ctrl-C still stops the run, only less tidily.
    _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            tell("error: interrupted in the middle of a step; the outputs may be cut short");
            std::process::exit(3);
        }
    });
    let mut outputs = Outputs::create(&arguments.outputs, &arguments.inputs(&compilation.paths), dt)?;
    let mut view = arguments.view.then(|| View::open(&compilation.paths, sources)).transpose()?;
    let mut progress = Progress::new(steps);
    let ending = world.on_own_thread(|world| simulate(world, steps, &mut outputs, &mut view, &mut progress));
    let taken = progress.finish();
    view.into_iter().for_each(|view| view.close(&world));
    outputs.write_last_frame(&world);
    let summary = Summary::new(&world, compiling);
    let closed = outputs.close(&summary);
    if let Some(fault) = ending? {
        report::diagnostics(sources, &[report::fault_diagnostic(&fault)], Format::Human)?;
        arguments.save.iter().for_each(|path| {
            tell(format_args!("note: {} is not written, as the last step is not whole", path.display()))
        });
        return closed.and(Err(Failure::Fault));
    }
    arguments
        .save
        .iter()
        .try_for_each(|path| snapshots::write(path, &world))
        .map_err(Failure::Call)
        .and(closed)?;
    if INTERRUPTED.load(Ordering::Relaxed) {
        tell("interrupted; what was written is whole");
    }
    if let skipped @ 1.. = world.tally().skipped_goals {
        tell(format_args!(
            "note: {} had no way or met a refusal, so the next came at once, even if that was to leave",
            counted(skipped, "walk")
        ));
    }
    progress::closing_lines(&summary, taken, arguments.settings().budget != Budget::default());
    Ok(())
}

impl Arguments {
    /// The one to go on from. It also sees that the one to write can be written, before the run is spent on it.
    pub fn snapshot(&self) -> Result<Option<Snapshot>, Failure> {
        self.save.iter().try_for_each(|path| snapshots::check_target(path)).map_err(Failure::Call)?;
        self.restore.as_deref().map(snapshots::read).transpose().map_err(Failure::Call)
    }

    pub fn name_snapshot(&self, failure: Failure) -> Failure {
        match (failure, &self.restore) {
            (Failure::Call(why), Some(path)) => {
                Failure::Call(format!("cannot restore {}: {why}", path.display()))
            }
            (failure, _) => failure,
        }
    }

    pub fn options(&self, snapshot: Option<&Snapshot>) -> Options {
        Options {
            dt: self.dt.or(snapshot.map(Snapshot::dt)),
            quiet: &["unused-name"],
            ..self.scripts.options()
        }
    }

    /// The files that no output may write over.
    pub fn inputs(&self, scripts: &[PathBuf]) -> Vec<PathBuf> {
        scripts.iter().chain(&self.restore).chain(&self.save).cloned().collect()
    }

    /// The step before which a world that has just started stops.
    pub fn last_step(&self, world: &World) -> u64 {
        let scene = &world.program().scene;
        self.steps.map_or_else(
            || scene.steps(self.duration.unwrap_or(scene.duration)),
            |more| world.steps().saturating_add(more),
        )
    }

    /// Whether that is for the scripts to say.
    pub fn ends_with_the_scene(&self) -> bool {
        self.steps.is_none() && self.duration.is_none()
    }

    pub fn settings(&self) -> Settings {
        Settings {
            seed: self.seed,
            backend: if let Engine::Jit = self.backend { Backend::Jit } else { Backend::Interpreter },
            threads: self.threads.map_or(0, usize::from),
            tracing: self.outputs.trace.is_some(),
            budget: Budget { agents: self.budget_agents, time: self.budget_ms },
            ..Settings::default()
        }
    }
}

fn start_failure(sources: &[Source], error: StartError) -> Failure {
    let (problems, failure) = match error {
        StartError::Scene(problems) => (problems, Failure::Scripts),
        StartError::Fault(fault) => (vec![report::fault_diagnostic(&fault)], Failure::Fault),
        StartError::System(why) | StartError::Refused(why) => return Failure::Call(why),
    };
    report::diagnostics(sources, &problems, Format::Human).err().unwrap_or(failure)
}

/// Gives the fault that ended the run, if one did.
fn simulate(
    world: &mut World,
    steps: u64,
    outputs: &mut Outputs,
    view: &mut Option<View<'_>>,
    progress: &mut Progress,
) -> Result<Option<Fault>, Failure> {
    let mut fault = None;
    loop {
        let printed = world.drain_printed();
        if !printed.as_str().is_empty() {
            progress
                .bar
                .suspend(|| io::stdout().write_all(printed.as_str().as_bytes()))
                .map_err(Failure::stdout)?;
        }
        drop(printed);
        outputs.write_trace(world)?;
        if fault.is_some() || world.steps() >= steps || world.is_over() || INTERRUPTED.load(Ordering::Relaxed)
        {
            return Ok(fault);
        }
        outputs.write_frame(world)?;
        view.iter_mut().for_each(|view| view.show(world, || INTERRUPTED.load(Ordering::Relaxed)));
        fault = world.step().err();
        progress.update(world);
    }
}
