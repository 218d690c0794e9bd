//! `crowdc run --seeds`: one run for each seed, spread over the cores, and what they record together.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use clap::Args;
use crowdc::{Ending, Error, Estimate, Recording, Study, Summary, World};
use indicatif::ProgressBar;

use super::outputs::{self, Context, Paths, Printer, Report, print_to_stdout};
use super::progress::{self, Progress};
use super::run::{self, RunFailure};
use super::signals::{self, SecondCtrlC};
use super::{Failure, counted, output_error, report, snapshots, tell};

const SEED: &str = "{seed}";
const MAX_RUNS: u64 = 1_000_000;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    run: run::Arguments,
    /// One run for each seed, both ends included; `{seed}` in an output's name is filled in
    #[arg(long, value_name = "A..B", value_parser = range, conflicts_with_all = ["seed", "restore", "view"])]
    #[arg(help_heading = "Studies")]
    seeds: Option<RangeInclusive<u64>>,
}

fn range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let ends =
        text.split_once("..").and_then(|(first, last)| first.parse::<u64>().ok().zip(last.parse().ok()));
    match ends {
        Some((first, last)) if first <= last && last - first < MAX_RUNS => Ok(first..=last),
        _ => Err(format!("write it as 1..30, with the lower seed first and at most {MAX_RUNS} of them")),
    }
}

pub fn run(Arguments { run, seeds }: &Arguments) -> Result<(), Failure> {
    let Some(seeds) = seeds else { return run::run(run) };
    // A summary with no `{seed}` in its name is that of the whole study.
    let is_shared = |path: &PathBuf| !path.to_string_lossy().contains(SEED);
    let mut each = run.outputs.clone();
    let whole = each.summary.take_if(|path| is_shared(path));
    if let Some(path) = each.all_mut().map(|path| &*path).chain(&run.save).find(|path| is_shared(path)) {
        return Err(Failure::Call(format!(
            "each run would write over {}; put {SEED} in its name",
            path.display()
        )));
    }
    let began = Instant::now();
    let program = run.compile(None)?;
    let mut inputs = run.inputs(program.files());

    // A trial world shows what is wrong with the scene or the call before any file is touched.
    let trial = World::new(&program, &run.settings().seed(*seeds.start()))?;
    report::show_diagnostics(&trial.warnings());
    outputs::check_names(whole.as_slice(), &inputs)?;
    let summary_file = whole.as_deref().map(Report::open).transpose()?;
    for note in run.advice(&trial) {
        tell(format_args!("note: {note}"));
    }
    drop(trial);

    signals::catch(SecondCtrlC::Exits);
    inputs.extend(whole);
    let progress = Progress::new(seeds.end() - seeds.start() + 1);
    let runner = Runner {
        arguments: run,
        outputs: each,
        inputs,
        bar: progress.bar.clone(),
        prints: Mutex::new(Prints { next_seed: *seeds.start(), waiting: BTreeMap::new() }),
        failures: Mutex::default(),
    };
    let (study, outcome) = Study::run(&program, &run.settings(), seeds.clone(), |world| runner.run(world));
    progress.finish();
    let written = match summary_file {
        Some(file) if !study.runs.is_empty() => write_summary(file, &study),
        _ => Ok(()),
    };
    if let Err(error) = outcome {
        return Err(runner.report_failure(study.missing[0], error));
    }
    written?;
    report_study(&study, began);
    Ok(())
}

fn write_summary(file: Report, study: &Study) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(study).map_err(|error| output_error(error.to_string()))?;
    file.write((json + "\n").as_bytes())
}

fn report_study(study: &Study, began: Instant) {
    if signals::is_interrupted() {
        tell("interrupted; only the runs that came to their end are counted");
    }
    tell(format_args!(
        "{} in {:.2} s",
        counted(study.runs.len() as u64, "run"),
        began.elapsed().as_secs_f64()
    ));
    let width = study.records.keys().map(|name| name.chars().count()).max().unwrap_or(0);
    for (name, Estimate { runs, mean, ci95, .. }) in &study.records {
        let interval = ci95.map(|half| format!(" ± {half:.3} (95%)")).unwrap_or_default();
        tell(format_args!("  {name:width$}  {mean:.3}{interval}, from {}", counted(*runs as u64, "run")));
    }
    report_unfinished(study);
    report_cut_short(study);
    progress::note_skipped_goals(study.runs.iter().map(|run| run.skipped_goals).sum());
}

/// Says which runs ended with people trapped or stuck, and gives the details of the worst.
fn report_unfinished(Study { runs, unfinished, .. }: &Study) {
    const MAX_SEEDS: usize = 10;
    let size = |run: &&Summary| (run.trapped.len() + run.stuck.len(), Reverse(run.seed));
    let Some(worst) = runs.iter().max_by_key(size).filter(|_| !unfinished.is_empty()) else { return };
    let mut seeds: Vec<_> = unfinished.iter().take(MAX_SEEDS).map(u64::to_string).collect();
    seeds.extend((unfinished.len() > MAX_SEEDS).then(|| "…".into()));
    tell(format_args!(
        "{} ended with people trapped or stuck (seed {}); with `--seed {}`, {} trapped and {} stuck:",
        counted(unfinished.len() as u64, "run"),
        seeds.join(", "),
        worst.seed,
        worst.trapped.len(),
        worst.stuck.len()
    ));
    progress::list_troubles(&worst.troubles);
}

/// Says how many runs were out of time while others of the study came to their end.
fn report_cut_short(Study { runs, .. }: &Study) {
    let count = |ended| runs.iter().filter(|run| run.ended == ended).count() as u64;
    if count(Ending::Time) > 0 && count(Ending::Time) < runs.len() as u64 {
        tell(format_args!(
            "note: {} ran out of time, so the records may lack the slowest; try a longer `--duration`",
            counted(count(Ending::Time), "run")
        ));
    }
}

fn with_seed(path: &Path, seed: u64) -> PathBuf {
    path.to_string_lossy().replace(SEED, &seed.to_string()).into()
}

/// What the runs of a study share.
struct Runner<'r> {
    arguments: &'r run::Arguments,
    /// The outputs of each run, with `{seed}` in their names.
    outputs: Paths,
    /// The files that no run may write.
    inputs: Vec<PathBuf>,
    bar: ProgressBar,
    prints: Mutex<Prints>,
    /// The failures by seed. Only that of the lowest seed is shown, so the threads do not change what is said.
    failures: Mutex<BTreeMap<u64, RunFailure>>,
}

/// Puts what the runs print in the order of their seeds.
struct Prints {
    next_seed: u64,
    /// The text of each run that has ended before its turn, and whether that run has succeeded.
    waiting: BTreeMap<u64, (String, bool)>,
}

impl Prints {
    /// Prints all that is due. Nothing is printed after a run that has failed.
    fn add(&mut self, seed: u64, text: String, has_succeeded: bool) -> Result<(), Error> {
        self.waiting.insert(seed, (text, has_succeeded));
        while let Some((text, has_succeeded)) = self.waiting.remove(&self.next_seed) {
            print_to_stdout(&text)?;
            self.next_seed = self.next_seed.saturating_add(has_succeeded.into());
        }
        Ok(())
    }
}

impl Runner<'_> {
    fn run(&self, world: &mut World) -> Result<Summary, Error> {
        let mut printed = String::new();
        let outcome = self.simulate(world, &mut printed);
        if !outcome.as_ref().is_ok_and(|summary| summary.ended == Ending::Interrupted) {
            self.bar.inc(1);
            let mut prints = self.prints.lock().unwrap_or_else(PoisonError::into_inner);
            self.bar.suspend(|| prints.add(world.seed(), printed, outcome.is_ok()))?;
        }
        outcome
    }

    fn simulate(&self, world: &mut World, printed: &mut String) -> Result<Summary, Error> {
        let seed = world.seed();
        let save = self.save_path(seed);
        if let Some(path) = &save {
            snapshots::check_target(path)?;
        }
        let mut outputs = self.outputs.clone();
        for path in outputs.all_mut() {
            *path = with_seed(path, seed);
        }
        let mut recording = Recording::new(world);
        let keep = |text: &str| {
            printed.push_str(text);
            Ok(())
        };
        recording.add(world, Printer(keep))?;
        let context = Context { world, inputs: &self.inputs, save: save.as_deref(), may_rewind: false };
        outputs.add_to(&mut recording, &context)?;
        let ran = recording.run(world, self.arguments.last_step(world), |_| !signals::is_interrupted());
        run::conclude(recording, world, ran).map_err(|failure| {
            let error = failure.first().clone();
            self.failures.lock().unwrap_or_else(PoisonError::into_inner).insert(seed, failure);
            error
        })
    }

    fn save_path(&self, seed: u64) -> Option<PathBuf> {
        self.arguments.save.as_deref().map(|path| with_seed(path, seed))
    }

    fn report_failure(&self, seed: u64, error: Error) -> Failure {
        let known = self.failures.lock().unwrap_or_else(PoisonError::into_inner).remove(&seed);
        let failure = known.unwrap_or(RunFailure::Other(error)).report(self.save_path(seed).as_deref());
        if !matches!(failure, Failure::Call(_)) {
            tell(format_args!("note: that was in the run with `--seed {seed}`"));
        }
        failure
    }
}
