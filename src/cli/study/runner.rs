//! Takes one run of a study from its new world to its outputs.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use crowdc::report::Survey;
use crowdc::{Constants, Ending, Error, Outcome, Recording, World};
use indicatif::ProgressBar;

use super::{filled_in, flags_for};
use crate::cli::outputs::{Context, Paths, Printer, print_to_stdout};
use crate::cli::run::{self, RunFailure};
use crate::cli::{Failure, signals, snapshots, tell};

/// What the runs of a study share.
pub struct Runner<'r> {
    arguments: &'r run::Arguments,
    /// The outputs of each run, whose names are yet to be filled in.
    outputs: Paths,
    /// The files that no run may write.
    inputs: Vec<PathBuf>,
    options: &'r [Constants],
    seeds: RangeInclusive<u64>,
    bar: ProgressBar,
    /// Whether there is a report on the whole study.
    is_surveyed: bool,
    prints: Mutex<Prints>,
    /// The failures by option and seed. Only the first is shown, so the threads do not change what is said.
    failures: Mutex<BTreeMap<(usize, u64), RunFailure>>,
}

/// Puts what the runs print in their order.
#[derive(Default)]
struct Prints {
    next_turn: u64,
    /// The text of each run that has ended before its turn, and whether that run has succeeded.
    waiting: BTreeMap<u64, (String, bool)>,
}

impl Prints {
    /// Prints all that is due. Nothing is printed after a run that has failed.
    fn add(&mut self, turn: u64, text: String, has_succeeded: bool) -> Result<(), Error> {
        self.waiting.insert(turn, (text, has_succeeded));
        while let Some((text, has_succeeded)) = self.waiting.remove(&self.next_turn) {
            print_to_stdout(&text)?;
            self.next_turn += u64::from(has_succeeded);
        }
        Ok(())
    }
}

impl<'r> Runner<'r> {
    pub fn new(
        arguments: &'r run::Arguments,
        outputs: Paths,
        inputs: Vec<PathBuf>,
        options: &'r [Constants],
        seeds: RangeInclusive<u64>,
        bar: ProgressBar,
        is_surveyed: bool,
    ) -> Runner<'r> {
        Runner {
            arguments,
            outputs,
            inputs,
            options,
            seeds,
            bar,
            is_surveyed,
            prints: Mutex::default(),
            failures: Mutex::default(),
        }
    }

    pub fn run(&self, option: usize, world: &mut World) -> Result<Outcome, Error> {
        let mut printed = String::new();
        let outcome = self.simulate(option, world, &mut printed);
        if !outcome.as_ref().is_ok_and(|outcome| outcome.summary.ended == Ending::Interrupted) {
            self.bar.inc(1);
            let (first, last) = (*self.seeds.start(), *self.seeds.end());
            let turn = option as u64 * (last - first + 1) + (world.seed() - first);
            let mut prints = self.prints.lock().unwrap_or_else(PoisonError::into_inner);
            self.bar.suspend(|| prints.add(turn, printed, outcome.is_ok()))?;
        }
        outcome
    }

    fn simulate(&self, option: usize, world: &mut World, printed: &mut String) -> Result<Outcome, Error> {
        let seed = world.seed();
        let set = &self.options[option];
        let save = self.save_path(option, seed);
        if let Some(path) = &save {
            snapshots::check_target(path)?;
        }
        let mut outputs = self.outputs.clone();
        for path in outputs.all_mut() {
            *path = filled_in(path, set, seed);
        }
        let mut survey = self.is_surveyed.then(|| Survey::new(world));
        let mut recording = Recording::new(world);
        let keep = |text: &str| {
            printed.push_str(text);
            Ok(())
        };
        recording.add(world, Printer(keep))?;
        if let Some(survey) = &mut survey {
            recording.add(world, survey)?;
        }
        let context = Context { world, inputs: &self.inputs, set, save: save.as_deref(), may_rewind: false };
        outputs.add_to(&mut recording, &context)?;
        let ran = recording.run(world, self.arguments.last_step(world), |_| !signals::is_interrupted());
        let summary = run::conclude(recording, world, ran).map_err(|failure| {
            let error = failure.first().clone();
            self.failures.lock().unwrap_or_else(PoisonError::into_inner).insert((option, seed), failure);
            error
        })?;
        let outcome = Outcome::new(option, summary);
        Ok(match survey {
            Some(survey) => outcome.with_findings(survey.findings()),
            None => outcome,
        })
    }

    fn save_path(&self, option: usize, seed: u64) -> Option<PathBuf> {
        self.arguments.save.as_deref().map(|path| filled_in(path, &self.options[option], seed))
    }

    pub fn report_failure(&self, option: usize, seed: u64, error: Error) -> Failure {
        let known = self.failures.lock().unwrap_or_else(PoisonError::into_inner).remove(&(option, seed));
        let failure =
            known.unwrap_or(RunFailure::Other(error)).report(self.save_path(option, seed).as_deref());
        if !matches!(failure, Failure::Call(_)) {
            let mut flags = flags_for(&self.options[option]);
            flags.push(format!("--seed {seed}"));
            tell(format_args!("note: that was in the run with `{}`", flags.join(" ")));
        }
        failure
    }
}
