//! Runs a world to its end, and keeps its outputs in memory.

use std::time::Instant;

use crowdc::report::Survey;
use crowdc::viewer::Replay;
use crowdc::{
    Error, Measure, Outcome, People, Recorder, Recording, Summary, Trace, Update, VehicleTrajectory, World,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::agents::by_id;
use crate::describe;
use crate::settings::Settings;
use crate::values::{self, Json};
use crate::world::SLICE;

/// The outputs to keep, from a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Wanted {
    outputs: Vec<String>,
    measures: Vec<String>,
    title: String,
    replay_bytes: Option<usize>,
}

impl Wanted {
    fn has(&self, output: &str) -> bool {
        self.outputs.iter().any(|wanted| wanted == output)
    }

    pub fn needs_tracing(&self) -> bool {
        ["events", "people", "report"].iter().any(|output| self.has(output))
    }
}

/// The rows of `--trajectory`, unrounded and with their floors, as columns.
#[derive(Default)]
struct Trajectory {
    /// The id, frame, x, y, z and floor.
    columns: [Vec<[u8; 8]>; 6],
    floor_numbers: Vec<i64>,
}

impl Recorder for Trajectory {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        self.floor_numbers = describe::floor_numbers(world.scene());
        Ok(())
    }

    fn before_step(&mut self, world: &World) -> Result<(), Error> {
        let frame = world.steps().to_ne_bytes();
        let rows = by_id(world.agent_views().map(|agent| {
            let body = agent.body();
            let [x, y, z] = body.position.map(f64::to_ne_bytes);
            (
                body.id,
                [body.id.to_ne_bytes(), frame, x, y, z, self.floor_numbers[agent.floor()].to_ne_bytes()],
            )
        }));
        for (index, column) in self.columns.iter_mut().enumerate() {
            column.extend(rows.iter().map(|row| row[index]));
        }
        Ok(())
    }
}

/// Hands on what the scripts print.
struct Printer(std::sync::mpsc::Sender<String>);

impl Recorder for Printer {
    fn update(&mut self, _: &World, update: &Update) -> Result<(), Error> {
        if !update.printed.is_empty() {
            _ = self.0.send(update.printed.into());
        }
        Ok(())
    }
}

#[derive(Default)]
struct Outputs {
    people: People,
    survey: Option<Survey>,
    trajectory: Trajectory,
    vehicles: Vec<u8>,
    events: Vec<u8>,
    replay: Vec<u8>,
    measures: Vec<Vec<u8>>,
}

impl Outputs {
    fn recording(
        &mut self,
        world: &World,
        wanted: &Wanted,
        printer: Printer,
    ) -> Result<Recording<'_>, Error> {
        let mut recording = Recording::new(world);
        recording.add(world, printer)?;
        if wanted.has("report") {
            recording.add(world, self.survey.insert(Survey::new(world)))?;
        } else if wanted.has("people") {
            recording.add(world, &mut self.people)?;
        }
        if wanted.has("trajectory") {
            recording.add(world, &mut self.trajectory)?;
        }
        if wanted.has("vehicles") {
            recording.add(world, VehicleTrajectory::new(&mut self.vehicles))?;
        }
        if wanted.has("events") {
            recording.add(world, Trace::new(&mut self.events))?;
        }
        if wanted.has("replay") {
            let replay = Replay::new(&wanted.title, &mut self.replay);
            recording.add(world, wanted.replay_bytes.into_iter().fold(replay, Replay::max_bytes))?;
        }
        self.measures.resize(wanted.measures.len(), Vec::new());
        for (name, csv) in wanted.measures.iter().zip(&mut self.measures) {
            recording.add(world, Measure::new(world, name, csv)?)?;
        }
        Ok(recording)
    }

    /// `outcome` is for a `Comparison`. `report` is the same with the survey's findings.
    fn into_dict<'py>(
        self,
        py: Python<'py>,
        wanted: &Wanted,
        summary: Summary,
    ) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        dict.set_item("summary", Json(describe::summary(&summary)))?;
        let outcome = Outcome::new(0, summary);
        if wanted.has("outcome") {
            dict.set_item("outcome", outcome.to_bytes())?;
        }
        if let Some(survey) = &self.survey {
            dict.set_item("report", outcome.with_findings(survey.findings()).to_bytes())?;
        }
        if wanted.has("people") {
            let people = self.survey.as_ref().map_or(&self.people, Survey::people).iter();
            let rows =
                people.map(|it| (it.id, it.group, it.entered, it.left, it.exit, it.distance, it.delay));
            dict.set_item("people", Vec::from_iter(rows))?;
        }
        if wanted.has("trajectory") {
            dict.set_item("trajectory", self.trajectory.columns.map(|column| values::buffer(py, &column)))?;
        }
        for (name, bytes) in [("vehicles", self.vehicles), ("events", self.events), ("replay", self.replay)] {
            if wanted.has(name) {
                dict.set_item(name, bytes)?;
            }
        }
        dict.set_item("measures", self.measures)?;
        Ok(dict)
    }
}

/// After each slice of time it calls `watch` with the steps so far and the new prints. An exception from that or from
/// Ctrl-C leaves the world between two steps.
pub fn run<'py>(
    world: &mut World,
    settings: &Settings,
    end: u64,
    wanted: &Wanted,
    watch: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyDict>> {
    let py = watch.py();
    let (sender, prints) = std::sync::mpsc::channel();
    let tell = |world: &World| watch.call1((world.steps(), String::from_iter(prints.try_iter())));
    let mut outputs = Outputs::default();
    let mut recording = settings.detached(py, || {
        let mut recording = outputs.recording(world, wanted, Printer(sender))?;
        recording.update(world).map(|()| recording)
    })?;
    while world.steps() < end && !world.is_over() {
        let stepped =
            settings.detached(py, || world.on_own_thread(|world| slice(world, &mut recording, end)));
        tell(world)?;
        stepped?;
        py.check_signals()?;
    }
    let summary = settings.detached(py, || recording.finish(world));
    tell(world)?;
    outputs.into_dict(py, wanted, summary?)
}

fn slice(world: &mut World, recording: &mut Recording, end: u64) -> Result<(), Error> {
    let began = Instant::now();
    while world.steps() < end && !world.is_over() && began.elapsed() < SLICE {
        recording.before_step(world)?;
        let stepped = world.step();
        // What a failed step has printed is passed on too.
        recording.update(world)?;
        stepped?;
    }
    Ok(())
}
