//! A study for each option of a sweep, and how the options differ.

use std::collections::BTreeMap;
use std::io::Write;

use serde::Serialize;

use super::{Constants, Estimate, Study, Sweep, table};
use crate::api::run_in_order;
#[cfg(feature = "report")]
use crate::report::Findings;
use crate::{Ending, Error, ErrorKind, Program, Settings, Summary, World};

/// What a report needs of a run. Without that feature, there is nothing.
#[cfg(not(feature = "report"))]
type Findings = ();

/// The result of one run of a sweep.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// An index into [`Sweep::options`].
    pub option: usize,
    /// The run's figures, with its seed.
    pub summary: Summary,
    pub(crate) findings: Option<Findings>,
}

/// The options of a sweep, side by side. It serialises as `crowdc run --sweep --summary` writes it.
///
/// ```
/// use crowdc::{Comparison, Outcome, Recording, Scripts, Settings, Sweep};
///
/// let hall = "CONST far 5  WALKABLE (0 0) (30 5)  exit REGION (far 0) (30 5)  GROUP g AT (1 1) GOES TO exit LEAVES";
/// let scripts = Scripts::new().text("a.vic", hall);
/// let sweep = Sweep::new().vary("far", ["10", "20"])?;
/// let programs = sweep.options().iter().map(|it| it.applied_to(&scripts).compile()).collect::<Result<Vec<_>, _>>()?;
/// let (comparison, outcome) = Comparison::run(&sweep, &programs, &Settings::new(), 1..=3, |option, world| {
///     Ok(Outcome::new(option, Recording::new(world).complete(world)?))
/// });
/// outcome?;
/// assert!(comparison.options[1].difference.time.unwrap().mean > 7.0);
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// In the order of [`Sweep::options`]. There is at least one.
    pub options: Vec<Alternative>,
}

/// One option, with its runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Alternative {
    /// The values of the swept constants.
    pub set: Constants,
    /// Its runs, in the order of the seeds.
    #[serde(flatten)]
    pub study: Study,
    /// This option less the first. That of the first is empty.
    pub difference: Difference,
    /// By seed.
    #[serde(skip)]
    pub(crate) findings: BTreeMap<u64, Findings>,
}

/// One option less another. The runs are paired by their seeds, so the chance that both have in common drops out.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The difference in how long a run lasts. It is `None` if the options have no seed in common.
    pub time: Option<Estimate>,
    /// The difference in each record that both runs of some seed have.
    pub records: BTreeMap<String, Estimate>,
}

impl Outcome {
    /// A run of the option with that index.
    pub fn new(option: usize, summary: Summary) -> Outcome {
        Outcome { option, summary, findings: None }
    }

    /// Adds what a [`Survey`](crate::report::Survey) has found, for the report.
    #[cfg(feature = "report")]
    #[must_use]
    pub fn with_findings(self, findings: Findings) -> Outcome {
        Outcome { findings: Some(findings), ..self }
    }

    /// The outcome as bytes, with every bit of its figures, to send to another process. Only the same release reads them.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Outcome { option, summary, findings } = self;
        rmp_serde::to_vec(&(option, summary, &summary.troubles, findings))
            .expect("plain data always serialises")
    }

    /// Reads what [`to_bytes`](Outcome::to_bytes) has written.
    pub fn from_bytes(bytes: &[u8]) -> Result<Outcome, Error> {
        let (option, summary, troubles, findings) = rmp_serde::from_slice(bytes).map_err(|why| {
            Error::new(ErrorKind::Refused, format!("cannot read the outcome of a run: {why}"))
        })?;
        Ok(Outcome { option, summary: Summary { troubles, ..summary }, findings })
    }
}

impl Comparison {
    /// Runs each option with each seed, as [`Study::run`] does for one. `programs` has a program for each of the
    /// sweep's options, and `simulate` is given the option's index.
    ///
    /// The options take their turns in order. The first run that fails or is interrupted stops the comparison, which
    /// keeps the runs before it. [`first_missing`](Comparison::first_missing) then names that run.
    pub fn run(
        sweep: &Sweep,
        programs: &[Program],
        settings: &Settings,
        seeds: impl IntoIterator<Item = u64>,
        simulate: impl Fn(usize, &mut World) -> Result<Outcome, Error> + Sync,
    ) -> (Comparison, Result<(), Error>) {
        let seeds: Vec<u64> = seeds.into_iter().collect();
        let planned: Vec<_> =
            programs.iter().flat_map(|program| seeds.iter().map(move |&seed| (program, seed))).collect();
        let (outcomes, ending) = run_in_order(&planned, settings, |index, world| {
            let outcome = simulate(index / seeds.len(), world)?;
            Ok((outcome.summary.ended != Ending::Interrupted).then_some(outcome))
        });
        (Comparison::from_outcomes(sweep, seeds, outcomes), ending)
    }

    /// Gathers runs that the host has made itself, in any order. `seeds` are all those that were planned, and a run
    /// with another seed or option is left out.
    pub fn from_outcomes(
        sweep: &Sweep,
        seeds: impl IntoIterator<Item = u64>,
        outcomes: impl IntoIterator<Item = Outcome>,
    ) -> Comparison {
        let seeds: Vec<u64> = seeds.into_iter().collect();
        let mut outcomes: BTreeMap<_, _> =
            outcomes.into_iter().map(|it| ((it.option, it.summary.seed), it)).collect();
        let mut options = Vec::<Alternative>::new();
        for (index, set) in sweep.options().into_iter().enumerate() {
            let mut runs = Vec::new();
            let mut findings = BTreeMap::new();
            for outcome in seeds.iter().filter_map(|&seed| outcomes.remove(&(index, seed))) {
                findings.extend(outcome.findings.map(|found| (outcome.summary.seed, found)));
                runs.push(outcome.summary);
            }
            let study = Study::from_runs(seeds.iter().copied(), runs);
            let difference = options.first().map(|first| Difference::between(&study, &first.study));
            options.push(Alternative { set, study, difference: difference.unwrap_or_default(), findings });
        }
        Comparison { options }
    }

    /// The index of the first option that lacks a run, with that run's seed.
    pub fn first_missing(&self) -> Option<(usize, u64)> {
        (0..).zip(&self.options).find_map(|(index, option)| Some((index, *option.study.missing.first()?)))
    }

    /// Writes a CSV row for each run, as `crowdc run --table` does.
    pub fn write_table(&self, writer: impl Write) -> Result<(), Error> {
        table::write(self, writer)
    }

    /// Writes the report as one HTML page, as `crowdc run --report` does. Each run needs its
    /// [findings](Outcome::with_findings).
    #[cfg(feature = "report")]
    pub fn write_report(&self, title: &str, writer: impl Write) -> Result<(), Error> {
        crate::report::write(self, title, writer)
    }
}

impl Difference {
    /// `study` less `base`.
    pub fn between(study: &Study, base: &Study) -> Difference {
        let by_seed: BTreeMap<_, _> = base.runs.iter().map(|run| (run.seed, run)).collect();
        let pairs: Vec<_> =
            study.runs.iter().filter_map(|run| Some((run, *by_seed.get(&run.seed)?))).collect();
        let estimate = |name: &String| {
            let both =
                pairs.iter().filter_map(|(own, base)| own.records.get(name).zip(base.records.get(name)));
            let samples: Vec<_> =
                both.map(|(a, b)| [a.mean - b.mean, a.p50 - b.p50, a.p95 - b.p95]).collect();
            Some((name.clone(), Estimate::of(&samples)?))
        };
        Difference {
            time: Estimate::of(&Vec::from_iter(pairs.iter().map(|(own, base)| [own.time - base.time; 3]))),
            records: study.records.keys().filter_map(estimate).collect(),
        }
    }
}
