//! `crowdc run` with `--seeds` or `--sweep`: one run for each seed and option, spread over the cores.

mod closing;
mod runner;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use crowdc::{Comparison, Constants, Diagnostic, Error, Program, Sweep, World};
use runner::Runner;

use super::outputs::{self, Paths, Report, ResultPaths, ShotPaths};
use super::progress::Progress;
use super::run;
use super::signals::{self, SecondCtrlC};
use super::{Failure, assignment, output_error, report, tell};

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
    /// Try each value of a CONST, in every mix with other sweeps; `{NAME}` in an output's name is filled in
    #[arg(long, value_name = "NAME=A,B,C", value_parser = values, conflicts_with_all = ["restore", "view"])]
    #[arg(help_heading = "Studies")]
    sweep: Vec<(String, Vec<String>)>,
    #[command(flatten)]
    results: ResultPaths,
    #[command(flatten)]
    shots: ShotPaths,
}

fn range(text: &str) -> Result<RangeInclusive<u64>, String> {
    let ends =
        text.split_once("..").and_then(|(first, last)| first.parse::<u64>().ok().zip(last.parse().ok()));
    match ends {
        Some((first, last)) if first <= last && last - first < MAX_RUNS => Ok(first..=last),
        _ => Err(format!("write it as 1..30, with the lower seed first and at most {MAX_RUNS} of them")),
    }
}

/// A comma in a string or in brackets is part of its value.
fn values(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (name, list) = assignment(text).map_err(|_| "write it as NAME=A,B,C")?;
    let mut depth = 0;
    let mut is_in_string = false;
    let values = list.split(|sign| {
        match sign {
            '"' => is_in_string = !is_in_string,
            '(' | '[' | '{' if !is_in_string => depth += 1,
            ')' | ']' | '}' if !is_in_string => depth -= 1,
            _ => {}
        }
        sign == ',' && depth == 0 && !is_in_string
    });
    Ok((name, values.map(|value| value.trim().into()).collect()))
}

pub fn run(Arguments { mut run, seeds, sweep, results, shots }: Arguments) -> Result<(), Failure> {
    run.outputs.results = results;
    run.outputs.shots = shots;
    if seeds.is_none() && sweep.is_empty() {
        return run::run(&run);
    }
    if let Some((name, _)) = sweep.iter().find(|(name, _)| run.scripts.set.iter().any(|(set, _)| set == name))
    {
        return Err(Failure::Call(format!("`{name}` is given to both `--set` and `--sweep`")));
    }
    let sweep =
        sweep.into_iter().try_fold(Sweep::new(), |sweep, (name, values)| sweep.vary(&name, values))?;
    let options = sweep.options();
    if seeds.as_ref().is_some_and(|seeds| (seeds.end() - seeds.start() + 1) * options.len() as u64 > MAX_RUNS)
    {
        return Err(Failure::Call(format!("the seeds and the options make more than {MAX_RUNS} runs")));
    }
    let mut marks: Vec<_> = seeds.iter().map(|_| SEED.to_string()).collect();
    marks.extend(sweep.names().map(|name| format!("{{{name}}}")));
    let mut each = run.outputs.clone();
    let whole = Whole::take_from(&mut each, &marks);
    check_marks(each.all_mut().map(|path| &*path).chain(&run.save), &marks, &options)?;

    let began = Instant::now();
    let (programs, first_seed) = prepare(&run, &options, seeds.as_ref().map(|seeds| *seeds.start()))?;
    let seeds = seeds.unwrap_or(first_seed..=first_seed);
    let mut inputs = run.inputs(programs.iter().flat_map(Program::files));
    let title = run.outputs.results.title(&inputs);
    let whole_paths: Vec<_> =
        [&whole.summary, &whole.table, &whole.report].into_iter().flatten().cloned().collect();
    outputs::check_names(&whole_paths, &inputs)?;
    let files = whole.open()?;
    inputs.extend(whole_paths);

    signals::catch(SecondCtrlC::Exits);
    let progress = Progress::new((seeds.end() - seeds.start() + 1) * options.len() as u64);
    let runner = Runner::new(
        &run,
        each,
        inputs,
        &options,
        seeds.clone(),
        progress.bar.clone(),
        files.report.is_some(),
    );
    let (comparison, outcome) =
        Comparison::run(&sweep, &programs, &run.settings(), seeds, |option, world| runner.run(option, world));
    progress.finish();
    let written = files.write(&comparison, &title);
    if let (Err(error), Some((option, seed))) = (outcome, comparison.first_missing()) {
        let failure = runner.report_failure(option, seed, error);
        return Err(written.map_or_else(Failure::from, |()| failure));
    }
    written?;
    closing::tell_of(&comparison, began.elapsed());
    Ok(())
}

/// Fails if two runs would write to one file.
fn check_marks<'p>(
    paths: impl Iterator<Item = &'p PathBuf>,
    marks: &[String],
    options: &[Constants],
) -> Result<(), Failure> {
    for path in paths {
        let lacking: Vec<_> =
            marks.iter().filter(|mark| !path.to_string_lossy().contains(*mark)).cloned().collect();
        let names: BTreeSet<_> = options.iter().map(|set| filled_in(path, set, 0)).collect();
        let path = path.display();
        if !lacking.is_empty() {
            return Err(Failure::Call(format!(
                "each run would write over {path}; put {} in its name",
                lacking.join(" and ")
            )));
        } else if names.len() < options.len() {
            return Err(Failure::Call(format!(
                "two options would give {path} the same name; put a sign between the values"
            )));
        }
    }
    Ok(())
}

/// An output's path for one run. Signs that a file's name should not have are left out of the values.
fn filled_in(path: &Path, set: &Constants, seed: u64) -> PathBuf {
    let mut name = path.to_string_lossy().replace(SEED, &seed.to_string());
    for (constant, value) in &set.0 {
        let words = value.split(|sign: char| !sign.is_alphanumeric() && !"._-".contains(sign));
        let words: Vec<_> = words.filter(|word| word.contains(|sign| sign != '.')).collect();
        name = name.replace(&format!("{{{constant}}}"), &words.join("_"));
    }
    name.into()
}

/// Compiles each option and sets its scene up, so that what is wrong shows before any file is touched. Also returns
/// the seed of the first run.
fn prepare(
    run: &run::Arguments,
    options: &[Constants],
    seed: Option<u64>,
) -> Result<(Vec<Program>, u64), Failure> {
    let mut seed = seed.or(run.seed);
    let mut shown = BTreeSet::new();
    let mut programs = Vec::new();
    for set in options {
        let mut warn = |mut warnings: Vec<Diagnostic>| {
            warnings.retain(|warning| shown.insert(warning.to_string()));
            report::show_diagnostics(&warnings);
            !warnings.is_empty()
        };
        let mut try_out = || {
            let program = run.compile(None, set)?;
            let has_warned = warn(program.warnings());
            let trial = World::new(&program, &seed.map_or(run.settings(), |seed| run.settings().seed(seed)))?;
            let has_warned = warn(trial.warnings()) || has_warned;
            Ok::<_, Failure>((program, trial, has_warned))
        };
        let outcome = try_out();
        if !set.0.is_empty() && matches!(outcome, Ok((_, _, true)) | Err(Failure::Scripts | Failure::Fault)) {
            tell(format_args!("note: that was with `{}`", flags_for(set).join(" ")));
        }
        let (program, trial, _) = outcome?;
        for note in run.advice(&trial).into_iter().filter(|note| shown.insert(note.clone())) {
            tell(format_args!("note: {note}"));
        }
        seed.get_or_insert(trial.seed());
        programs.push(program);
    }
    Ok((programs, seed.unwrap_or_default()))
}

/// The flags that give one run that option.
fn flags_for(set: &Constants) -> Vec<String> {
    set.0.iter().map(|(name, value)| format!("--set {name}={value}")).collect()
}

/// The outputs that cover all runs: first their paths, and then their open files.
struct Whole<F> {
    summary: Option<F>,
    table: Option<F>,
    report: Option<F>,
}

impl Whole<PathBuf> {
    /// Takes those whose names have none of the marks.
    fn take_from(each: &mut Paths, marks: &[String]) -> Whole<PathBuf> {
        let is_shared = |path: &mut PathBuf| !marks.iter().any(|mark| path.to_string_lossy().contains(mark));
        Whole {
            summary: each.summary.take_if(is_shared),
            table: each.results.table.take_if(is_shared),
            report: each.results.report.take_if(is_shared),
        }
    }

    fn open(&self) -> Result<Whole<Report>, Error> {
        let open = |path: &Option<PathBuf>| path.as_deref().map(Report::open).transpose();
        Ok(Whole { summary: open(&self.summary)?, table: open(&self.table)?, report: open(&self.report)? })
    }
}

impl Whole<Report> {
    /// A file that cannot be written does not keep the others from it. With no run, the old files stay.
    fn write(self, comparison: &Comparison, title: &str) -> Result<(), Error> {
        let first = &comparison.options[0];
        let write = |file: Option<Report>, fill: &dyn Fn(&mut Vec<u8>) -> Result<(), Error>| {
            let Some(file) = file.filter(|_| !first.study.runs.is_empty()) else { return Ok(()) };
            let mut bytes = Vec::new();
            fill(&mut bytes)?;
            file.write(&bytes)
        };
        let summary = write(self.summary, &|bytes| {
            let written = match first.set.0[..] {
                [] => serde_json::to_writer_pretty(&mut *bytes, &first.study),
                _ => serde_json::to_writer_pretty(&mut *bytes, comparison),
            };
            bytes.push(b'\n');
            written.map_err(|error| output_error(error.to_string()))
        });
        let table = write(self.table, &|bytes| comparison.write_table(bytes));
        summary.and(table).and(write(self.report, &|bytes| comparison.write_report(title, bytes)))
    }
}
