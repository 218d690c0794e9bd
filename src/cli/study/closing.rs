//! The closing lines of a study.

use std::cmp::Reverse;
use std::time::Duration;

use crowdc::{Alternative, Comparison, Ending, Estimate, Interval, Study, Summary};

use crate::cli::{counted, progress, signals, tell};

pub fn tell_of(comparison: &Comparison, taken: Duration) {
    if signals::is_interrupted() {
        tell("interrupted; only the runs that came to their end are counted");
    }
    let runs = || comparison.options.iter().flat_map(|option| &option.study.runs);
    tell(format_args!("{} in {:.2} s", counted(runs().count() as u64, "run"), taken.as_secs_f64()));
    for option in comparison.options.iter().filter(|option| !option.study.runs.is_empty()) {
        if !option.set.0.is_empty() {
            tell(&option.set);
        }
        list_estimates(option);
        report_unfinished(&option.study);
        report_cut_short(&option.study);
    }
    progress::note_skipped_goals(runs().map(|run| run.skipped_goals).sum());
}

fn list_estimates(Alternative { study, difference, .. }: &Alternative) {
    let time = study.time.map(|time| ("simulated seconds", time, difference.time));
    let records =
        study.records.iter().map(|(name, &it)| (name.as_str(), it, difference.records.get(name).copied()));
    let lines: Vec<_> = time.into_iter().chain(records).collect();
    let width = lines.iter().map(|(name, ..)| name.chars().count()).max().unwrap_or(0);
    let margin = |ci95: Option<f64>| ci95.map(|half| format!(" ± {half:.3}")).unwrap_or_default();
    for (name, Estimate { runs, mean, ci95, p95, .. }, difference) in lines {
        let mut line = format!("  {name:width$}  {mean:.3}{}", margin(ci95));
        line += if ci95.is_some() { " (95%)" } else { "" };
        line += &format!(", from {}", counted(runs as u64, "run"));
        if p95.mean != mean {
            let Interval { mean, ci95, .. } = p95;
            line += &format!("; p95 {mean:.3}{}", margin(ci95));
        }
        if let Some(Estimate { mean, ci95, .. }) = difference {
            line += &format!("; {mean:+.3}{} against the first", margin(ci95));
        }
        tell(line);
    }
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
