//! Studies: one run for each seed, and what the runs record together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use crowdc_runtime::with_standard_floats;
use serde::Serialize;

use super::{Ending, Error, Program, Settings, Summary, World};

/// The results of running one program with many seeds. It serialises as `crowdc run --seeds --summary` writes it.
///
/// ```
/// use crowdc::{Recording, Scripts, Settings, Study};
///
/// let dice = r#"SMACHINE Main; { INITIAL s; STATES { s; {{ record("throw", uniform(1, 6)); finish(); }} } }"#;
/// let program = Scripts::new().text("dice.hpts", dice).compile()?;
/// let (study, outcome) = Study::run(&program, &Settings::new(), 1..=5, |world| Recording::new(world).complete(world));
/// outcome?;
/// assert_eq!(study.records["throw"].runs, 5);
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Study {
    /// The summary of each run.
    pub runs: Vec<Summary>,
    /// An estimate for each name that the runs have recorded.
    pub records: BTreeMap<String, Estimate>,
    /// The seeds whose runs ended with anybody trapped or stuck.
    pub unfinished: Vec<u64>,
    /// The seeds that have no run here, because the study was interrupted or a run failed.
    pub missing: Vec<u64>,
}

/// An estimate of a record's mean, in which each run's mean counts as one sample.
#[derive(Copy, Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// How many runs have recorded the name.
    pub runs: usize,
    /// The mean of their means.
    pub mean: f64,
    /// Half the width of the 95% confidence interval, by Student's *t*. A single run gives none.
    pub ci95: Option<f64>,
}

impl Study {
    /// Makes a world for each seed, and calls `simulate` to run it. The settings' threads are shared among the runs,
    /// so several calls are underway at once. With the host's threads or none, the runs take turns on the calling thread.
    ///
    /// The study stops at the first run that fails or is [interrupted](Ending::Interrupted), and keeps the runs of the
    /// earlier seeds. That run's seed is then the first of [`missing`](Study::missing), and its error is returned
    /// beside the study.
    pub fn run(
        program: &Program,
        settings: &Settings,
        seeds: impl IntoIterator<Item = u64>,
        simulate: impl Fn(&mut World) -> Result<Summary, Error> + Sync,
    ) -> (Study, Result<(), Error>) {
        let seeds: Vec<u64> = seeds.into_iter().collect();
        let threads = match settings.0.threads {
            0 => thread::available_parallelism().map_or(1, usize::from),
            count => count,
        };
        let at_once = if settings.0.host_threads.is_some() { 1 } else { threads.min(seeds.len()).max(1) };
        // The program was compiled once for all, so no run counts that time as its own.
        let program = Program { compile_time: Duration::ZERO, ..program.clone() };
        let run_one = |seed| {
            let mut settings = settings.clone().seed(seed);
            settings.0.threads = threads / at_once;
            simulate(&mut World::new(&program, &settings)?)
        };
        let mut runs = Vec::new();
        let mut outcome = Ok(());
        for result in run_in_parallel(&seeds, at_once, run_one) {
            if !is_complete(&result) {
                outcome = result.map(drop);
                break;
            }
            runs.extend(result);
        }
        (Study::from_runs(seeds, runs), outcome)
    }

    /// Gathers runs that the host has made itself. `seeds` are all those that were planned.
    pub fn from_runs(seeds: impl IntoIterator<Item = u64>, runs: Vec<Summary>) -> Study {
        let mut means = BTreeMap::<&String, Vec<f64>>::new();
        for (name, statistics) in runs.iter().flat_map(|run| &run.records) {
            means.entry(name).or_default().push(statistics.mean);
        }
        let done: BTreeSet<u64> = runs.iter().map(|run| run.seed).collect();
        Study {
            records: with_standard_floats(|| {
                means.into_iter().map(|(name, means)| (name.clone(), estimate(&means))).collect()
            }),
            unfinished: runs.iter().filter(|run| !run.troubles.is_empty()).map(|run| run.seed).collect(),
            missing: seeds.into_iter().filter(|seed| !done.contains(seed)).collect(),
            runs,
        }
    }
}

fn is_complete(result: &Result<Summary, Error>) -> bool {
    result.as_ref().is_ok_and(|summary| summary.ended != Ending::Interrupted)
}

/// Returns the results in the order of the seeds. No run starts after one has turned out incomplete.
fn run_in_parallel(
    seeds: &[u64],
    at_once: usize,
    run_one: impl Fn(u64) -> Result<Summary, Error> + Sync,
) -> Vec<Result<Summary, Error>> {
    let next = AtomicUsize::new(0);
    let must_stop = AtomicBool::new(false);
    // A parallel iterator would not do: a worker that waits for its world's threads would steal a second run.
    let take_seeds = || {
        let mut results = Vec::new();
        while !must_stop.load(Relaxed) {
            let index = next.fetch_add(1, Relaxed);
            let Some(&seed) = seeds.get(index) else { break };
            let result = run_one(seed);
            must_stop.fetch_or(!is_complete(&result), Relaxed);
            results.push((index, result));
        }
        results
    };
    if at_once == 1 {
        return take_seeds().into_iter().map(|(_, result)| result).collect();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(at_once);
    match pool.build_scoped(rayon::ThreadBuilder::run, |pool| pool.broadcast(|_| take_seeds())) {
        Ok(results) => results.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect(),
        Err(error) => vec![Err(Error::refused(format!("cannot start the study's threads: {error}")))],
    }
}

fn estimate(samples: &[f64]) -> Estimate {
    let runs = samples.len();
    let count = runs as f64;
    let mean = samples.iter().sum::<f64>() / count;
    let squares: f64 = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum();
    let ci95 = (runs > 1).then(|| student_t(runs - 1) * (squares / (count - 1.0) / count).sqrt());
    Estimate { runs, mean, ci95 }
}

/// The 97.5% quantile of Student's t. From five degrees of freedom on, a series in their inverse is right to 0.001.
///
/// It uses only division and addition, so it gives the same bits on every platform.
fn student_t(degrees: usize) -> f64 {
    const FIRST: [f64; 4] = [12.706_205, 4.302_653, 3.182_446, 2.776_445];
    const SERIES: [f64; 5] = [1.959_964, 2.372_271, 2.822_499, 2.555_850, 1.589_534];
    let by_series = || SERIES.iter().rev().fold(0.0, |sum, term| sum / degrees as f64 + term);
    FIRST.get(degrees - 1).copied().unwrap_or_else(by_series)
}
