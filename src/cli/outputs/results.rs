//! The outputs that sum up a whole run: its people, its row of the table, and its report.

use std::path::{Path, PathBuf};

use clap::Args;
use crowdc::report::Survey;
use crowdc::{
    Comparison, Constants, Ending, Error, Outcome, People, Recorder, Summary, Sweep, Update, World, viewer,
};

use super::Context;
use super::file_recorder::Buffer;

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Studies")]
pub struct ResultPaths {
    /// Write a CSV row for each person: when they came and left, their exit, distance and delay
    #[arg(long, value_name = "FILE")]
    pub people: Option<PathBuf>,
    /// Write a CSV row for each run
    #[arg(long, value_name = "FILE")]
    pub table: Option<PathBuf>,
    /// Write one page with the exits, journeys, queues and levels of service, and the options side by side
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// The heading of the report [default: the scene's name]
    #[arg(long, value_name = "TEXT", requires = "report")]
    pub title: Option<String>,
}

impl ResultPaths {
    /// By default, the name of the scene's file without its ending.
    pub fn title(&self, inputs: &[PathBuf]) -> String {
        let stem =
            || Path::new(&viewer::title(inputs)).file_stem().unwrap_or_default().to_string_lossy().into();
        self.title.clone().unwrap_or_else(stem)
    }
}

fn alone(set: &Constants, outcome: Outcome) -> Result<Comparison, Error> {
    let sweep = set.0.iter().try_fold(Sweep::new(), |sweep, (name, value)| sweep.vary(name, [value]))?;
    Ok(Comparison::from_outcomes(&sweep, [outcome.summary.seed], [outcome]))
}

pub struct PeopleFile {
    file: Buffer,
    people: People,
}

impl PeopleFile {
    pub fn new(file: Buffer) -> PeopleFile {
        PeopleFile { file, people: People::new() }
    }
}

impl Recorder for PeopleFile {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        self.people.start(world)
    }

    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        self.people.update(world, update)
    }

    fn finish(&mut self, _: &Summary) -> Result<(), Error> {
        self.people.write_csv(&mut self.file)
    }
}

pub struct TableFile {
    file: Buffer,
    set: Constants,
}

impl TableFile {
    pub fn new(file: Buffer, set: &Constants) -> TableFile {
        TableFile { file, set: set.clone() }
    }
}

impl Recorder for TableFile {
    fn finish(&mut self, summary: &Summary) -> Result<(), Error> {
        alone(&self.set, Outcome::new(0, summary.clone()))?.write_table(&mut self.file)
    }
}

pub struct ReportFile {
    file: Buffer,
    set: Constants,
    title: String,
    survey: Survey,
}

impl ReportFile {
    pub fn new(file: Buffer, title: String, context: &Context) -> ReportFile {
        ReportFile { file, set: context.set.clone(), title, survey: Survey::new(context.world) }
    }
}

impl Recorder for ReportFile {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        self.survey.start(world)
    }

    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        self.survey.update(world, update)
    }

    fn stop(&mut self, world: &World, ending: Ending) -> Result<(), Error> {
        self.survey.stop(world, ending)
    }

    fn finish(&mut self, summary: &Summary) -> Result<(), Error> {
        let outcome = Outcome::new(0, summary.clone()).with_findings(self.survey.findings());
        alone(&self.set, outcome)?.write_report(&self.title, &mut self.file)
    }
}
