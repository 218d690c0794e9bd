//! The top of the report: what went wrong, and the options side by side.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::charts::{self, Series};
use super::figures::{Runs, cell, counted, difference_cell, number, table};
use super::survey::Findings;
use crate::{Comparison, Ending, Estimate, Interval, Summary};

/// A run's causes of trouble beyond this many are summed up.
const MOST_CAUSES: usize = 8;
/// A chart has this many of an option's other runs.
const MOST_CURVES: usize = 20;

type Figure = fn(&Findings) -> Option<f64>;

/// A run that has not emptied has no such time.
fn all_out(findings: &Findings) -> Option<f64> {
    let everybody = &findings.journeys.everybody;
    findings.journeys.last_out().filter(|_| everybody.left == everybody.came)
}

const FIGURES: [(&str, Figure); 5] = [
    ("All out, s", all_out),
    ("Mean journey, s", |it| Some(it.journeys.everybody.time?.mean)),
    ("95% of journeys within, s", |it| Some(it.journeys.everybody.time?.p95)),
    ("Mean delay, s", |it| Some(it.journeys.everybody.delay)),
    ("Mean time at level E or F, s", |it| {
        let seconds: f64 = it.densities.floors.iter().flat_map(|floor| &floor.seconds[4..]).sum();
        (it.journeys.everybody.came > 0).then(|| seconds / it.journeys.everybody.came as f64)
    }),
];

/// Who was trapped or stuck, which runs were cut short or are missing, and what is doubtful about the plan.
pub fn warnings(comparison: &Comparison, options: &[Runs]) -> Markup {
    let missing: usize = comparison.options.iter().map(|option| option.study.missing.len()).sum();
    let has_people = options.iter().flat_map(|runs| &runs.all).any(|(run, _)| run.spawned > 0);
    let is_clean = |runs: &Runs| runs.option.study.unfinished.is_empty() && cut_runs(runs).is_empty();
    html! {
        @for runs in options { (troubles(runs)) }
        @for runs in options { (cut_short(runs)) }
        @if missing > 0 {
            div.caution { "The study was stopped, and lacks " (counted(missing, "run", "runs")) ". All figures are from the others." }
        }
        (doubts(options))
        @if has_people && missing == 0 && options.iter().all(is_clean) { p.fine { "Nobody was trapped or stuck at the end of any run." } }
    }
}

/// What `crowdc check` says about the plan, since the figures may rest on a wrong one.
fn doubts(options: &[Runs]) -> Markup {
    let all: BTreeSet<_> = options.iter().flat_map(|runs| &runs.all[0].1.doubts).collect();
    html! {
        @if !all.is_empty() {
            div.caution {
                strong { "The plan may not be as it was meant." }
                ul {
                    @for doubt in all.iter().take(MOST_CAUSES) { li { (with_names(doubt)) } }
                    @if all.len() > MOST_CAUSES { li { "and " (all.len() - MOST_CAUSES) " more" } }
                }
            }
        }
    }
}

/// A message whose names stand between backticks.
fn with_names(message: &str) -> Markup {
    html! { @for (index, part) in message.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

fn in_runs(runs: &Runs, count: usize) -> Markup {
    html! {
        @if runs.all.len() > 1 { " in " (count) " of " (runs.all.len()) " runs" }
        @if !runs.name.is_empty() { " with " code { (runs.name) } }
    }
}

fn troubles(runs: &Runs) -> Markup {
    let study = &runs.option.study;
    let size = |run: &&Summary| run.trapped.len() + run.stuck.len();
    let Some(worst) = study.runs.iter().rev().max_by_key(size).filter(|run| size(run) > 0) else {
        return html! {};
    };
    let elsewhere: usize = worst.troubles.iter().skip(MOST_CAUSES).map(|trouble| trouble.count).sum();
    html! {
        div.alarm {
            strong { "People" @if !worst.traffic.is_empty() { " or vehicles" } " were trapped or stuck" (in_runs(runs, study.unfinished.len())) "." }
            @if runs.all.len() > 1 { " The worst run had the seed " (worst.seed) ":" }
            ul {
                @for trouble in worst.troubles.iter().take(MOST_CAUSES) {
                    li {
                        (number(trouble.count as f64, 0)) @if trouble.is_trapped { " trapped" } @else { " stuck" }
                        " near " (trouble.place) ", "
                        (with_names(&trouble.cause))
                    }
                }
                @if elsewhere > 0 { li { "and " (number(elsewhere as f64, 0)) " more elsewhere" } }
            }
        }
    }
}

/// How many were still on their way at the end.
fn underway(run: &Summary) -> usize {
    (run.alive as usize).saturating_sub(run.trapped.len() + run.stuck.len())
}

/// The runs that were stopped while people were on their way.
fn cut_runs<'c>(runs: &Runs<'c>) -> Vec<&'c Summary> {
    let is_cut = |run: &&Summary| underway(run) > 0 && !matches!(run.ended, Ending::Empty | Ending::Finish);
    runs.option.study.runs.iter().filter(is_cut).collect()
}

fn cut_short(runs: &Runs) -> Markup {
    let cut = cut_runs(runs);
    let Some(most) = cut.iter().map(|run| underway(run)).max() else { return html! {} };
    html! {
        div.caution {
            @match cut[0].ended {
                Ending::Time => "The time ran out",
                Ending::Error => "An error stopped the run",
                _ => "The run was interrupted",
            }
            (in_runs(runs, cut.len())) ", while " @if cut.len() > 1 { "up to " } (counted(most, "person was", "people were"))
            " still there. Journey times count only those who left."
        }
    }
}

pub fn name_cell(runs: &Runs) -> Markup {
    html! { @if !runs.name.is_empty() { th { @for part in runs.name.split_inclusive('=') { (part) wbr; } } } }
}

/// A table with a row for each option, which is named if there are several.
fn by_option(options: &[Runs], headings: &[&str], rows: Markup) -> Markup {
    let first = if options[0].name.is_empty() { &[][..] } else { &["Option"] };
    table(&[first, headings].concat(), rows)
}

pub fn results(options: &[Runs]) -> Markup {
    let headings = FIGURES.map(|(heading, _)| heading);
    let emptied = |runs: &Runs| runs.each(all_out).len();
    let rows = html! {
        @for runs in options {
            tr {
                (name_cell(runs))
                (runs.cell(0, |it| Some(it.journeys.everybody.came as f64)))
                (runs.cell(0, |it| Some(it.journeys.everybody.left as f64)))
                @match emptied(runs) {
                    0 => td { "not reached" },
                    count if count < runs.all.len() => td { "in only " (count) " of " (runs.all.len()) " runs" },
                    _ => (runs.cell(1, all_out)),
                }
                @for (_, figure) in &FIGURES[1..] { (runs.cell(1, figure)) }
            }
        }
    };
    let always_empties = |runs: &Runs| emptied(runs) == runs.all.len();
    let differences = html! {
        @for runs in &options[1..] {
            tr {
                (name_cell(runs))
                (difference_cell(runs.less(&options[0], all_out).filter(|_| always_empties(runs) && always_empties(&options[0])), 1))
                @for (_, figure) in &FIGURES[1..] { (difference_cell(runs.less(&options[0], figure), 1)) }
            }
        }
    };
    let times: Vec<_> = options
        .iter()
        .filter(|it| always_empties(it))
        .map(|it| (it.name.clone(), it.each(all_out)))
        .collect();
    let populations: Vec<_> = options.iter().map(population).collect();
    html! {
        h2 { "Results" }
        (by_option(options, &[&["People", "Left"][..], &headings].concat(), rows))
        @if options.len() > 1 {
            section {
                h3 { "Compared with " code { (options[0].name) } }
                (by_option(options, &headings, differences))
                @if options[0].all.len() > 1 {
                    p.note { "A difference in bold is more than chance: its interval does not include 0." }
                } @else {
                    p.note { "One run of each option cannot tell a real difference from chance." }
                }
            }
        }
        @if times.iter().map(|(_, each)| each.len()).sum::<usize>() > 1 {
            section {
                h3 { "When the last person left" }
                (charts::strips("When the last person left, in each run", &times))
                p.note { "Each dot is a run. The cross marks the mean and its interval." }
            }
        }
        section {
            h3 { "People present" }
            (charts::curves("People present over time", &populations))
            @if options[0].all.len() > 1 { p.note { "The strong line is the typical run, and the faint lines are other runs." } }
        }
    }
}

fn population<'c>(runs: &Runs<'c>) -> Series<'c> {
    let others =
        runs.all.iter().take(MOST_CURVES).map(|(_, findings)| &findings.journeys.population).collect();
    Series { name: runs.name.clone(), curve: &runs.typical().1.journeys.population, others }
}

pub fn records(options: &[Runs]) -> Markup {
    let names: BTreeSet<_> = options.iter().flat_map(|runs| runs.option.study.records.keys()).collect();
    let mean = |estimate: &Estimate| Interval { mean: estimate.mean, ci95: estimate.ci95 };
    let mut headings = vec!["Record", "Mean", "Median", "95th percentile"];
    if options.len() > 1 {
        headings.insert(1, "Option");
        headings.push("Mean less that of the first option");
    }
    let rows = html! {
        @for &name in &names {
            @for (index, runs) in options.iter().enumerate() {
                @let estimate = runs.option.study.records.get(name);
                tr {
                    th { @if index == 0 { (name) } }
                    (name_cell(runs))
                    (cell(estimate.map(mean), 2)) (cell(estimate.map(|it| it.p50), 2)) (cell(estimate.map(|it| it.p95), 2))
                    @if options.len() > 1 { (difference_cell(runs.option.difference.records.get(name).map(mean), 2)) }
                }
            }
        }
    };
    html! { @if !names.is_empty() { section { h3 { "What the scripts recorded" } (table(&headings, rows)) } } }
}
