//! Studies: one run for each seed, and what the runs record together.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Estimate;
use crate::api::run_in_order;
use crate::{Ending, Error, Program, Settings, Statistics, Summary, World};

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
    /// An estimate of how long a run lasts, in simulated seconds. It is `None` if there is no run.
    pub time: Option<Estimate>,
    /// An estimate for each name that the runs have recorded.
    pub records: BTreeMap<String, Estimate>,
    /// The seeds whose runs ended with anybody trapped or stuck.
    pub unfinished: Vec<u64>,
    /// The seeds that have no run here, because the study was interrupted or a run failed.
    pub missing: Vec<u64>,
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
        let planned: Vec<_> = seeds.iter().map(|&seed| (program, seed)).collect();
        let (runs, outcome) = run_in_order(&planned, settings, |_, world| {
            Ok(Some(simulate(world)?).filter(|summary| summary.ended != Ending::Interrupted))
        });
        (Study::from_runs(seeds, runs), outcome)
    }

    /// Gathers runs that the host has made itself. `seeds` are all those that were planned.
    pub fn from_runs(seeds: impl IntoIterator<Item = u64>, runs: Vec<Summary>) -> Study {
        let mut records = BTreeMap::<&String, Vec<Statistics>>::new();
        for (name, &statistics) in runs.iter().flat_map(|run| &run.records) {
            records.entry(name).or_default().push(statistics);
        }
        let done: BTreeSet<u64> = runs.iter().map(|run| run.seed).collect();
        Study {
            time: Estimate::of(&runs.iter().map(|run| [run.time; 3]).collect::<Vec<_>>()),
            records: records
                .into_iter()
                .filter_map(|(name, all)| {
                    let samples: Vec<_> = all.iter().map(|it| [it.mean, it.p50, it.p95]).collect();
                    Some((name.clone(), Estimate::of(&samples)?))
                })
                .collect(),
            unfinished: runs.iter().filter(|run| !run.troubles.is_empty()).map(|run| run.seed).collect(),
            missing: seeds.into_iter().filter(|seed| !done.contains(seed)).collect(),
            runs,
        }
    }
}
