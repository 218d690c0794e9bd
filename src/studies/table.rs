//! The table of a study, with a row for each run.

use std::collections::BTreeSet;
use std::io::Write;

use super::Comparison;
use crate::spreadsheet::Sheet;
use crate::{Ending, Error, Fleet, Statistics, Summary};

type Column<T> = (&'static str, fn(&T) -> String);

const FIELDS: [Column<Summary>; 13] = [
    ("seed", |run| run.seed.to_string()),
    ("steps", |run| run.steps.to_string()),
    ("time", |run| run.time.to_string()),
    ("spawned", |run| run.spawned.to_string()),
    ("left", |run| run.left.to_string()),
    ("alive", |run| run.alive.to_string()),
    ("ended", |run| name_of(run.ended).into()),
    ("trapped", |run| run.trapped.len().to_string()),
    ("stuck", |run| run.stuck.len().to_string()),
    ("skipped_goals", |run| run.skipped_goals.to_string()),
    ("hash", |run| format!("{:016x}", run.hash)),
    ("agent_steps", |run| run.agent_steps.to_string()),
    ("longest_wait", |run| run.longest_wait.to_string()),
];

const FIGURES: [Column<Statistics>; 6] = [
    ("count", |record| record.count.to_string()),
    ("mean", |record| record.mean.to_string()),
    ("min", |record| record.min.to_string()),
    ("p50", |record| record.p50.to_string()),
    ("p95", |record| record.p95.to_string()),
    ("max", |record| record.max.to_string()),
];

const FLEET: [Column<Fleet>; 8] = [
    ("spawned", |fleet| fleet.spawned.to_string()),
    ("left", |fleet| fleet.left.to_string()),
    ("alive", |fleet| fleet.alive.to_string()),
    ("held_off", |fleet| fleet.held_off.to_string()),
    ("distance", |fleet| fleet.distance.to_string()),
    ("time", |fleet| fleet.time.to_string()),
    ("waited", |fleet| fleet.waited.to_string()),
    ("towed", |fleet| fleet.towed.to_string()),
];

fn name_of(ending: Ending) -> &'static str {
    match ending {
        Ending::Empty => "empty",
        Ending::Finish => "finish",
        Ending::Time => "time",
        Ending::Interrupted => "interrupted",
        Ending::Error => "error",
    }
}

pub fn write(comparison: &Comparison, writer: impl Write) -> Result<(), Error> {
    let records: BTreeSet<_> =
        comparison.options.iter().flat_map(|option| option.study.records.keys()).collect();
    let mut header = Vec::new();
    for (name, _) in &comparison.options[0].set.0 {
        let is_taken = FIELDS.iter().any(|(field, _)| field == name);
        header.push(if is_taken { format!("set.{name}") } else { name.clone() });
    }
    header.extend(FIELDS.map(|(field, _)| field.into()));
    header.extend(records.iter().flat_map(|name| FIGURES.map(|(figure, _)| format!("{name}.{figure}"))));
    let runs = comparison.options.iter().flat_map(|option| &option.study.runs);
    let fleets: BTreeSet<_> = runs.flat_map(|run| run.traffic.keys()).collect();
    header.extend(fleets.iter().flat_map(|name| FLEET.map(|(figure, _)| format!("{name}.{figure}"))));

    let mut sheet = Sheet::new(writer);
    sheet.add_row(header)?;
    for option in &comparison.options {
        for run in &option.study.runs {
            let mut row: Vec<_> = option.set.0.iter().map(|(_, value)| value.clone()).collect();
            row.extend(FIELDS.map(|(_, cell)| cell(run)));
            for &name in &records {
                row.extend(FIGURES.map(|(_, cell)| run.records.get(name).map(cell).unwrap_or_default()));
            }
            for &name in &fleets {
                row.extend(FLEET.map(|(_, cell)| run.traffic.get(name).map(cell).unwrap_or_default()));
            }
            sheet.add_row(row)?;
        }
    }
    sheet.finish()
}
