//! The files that a run writes. They stream to disk, a whole step at a time, but for the replay.

mod measure;
mod summary;
mod trajectory;

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use measure::{Gauge, Measure};
use serde::Serialize;
pub use summary::Summary;

use super::Failure;
use crate::World;
use crate::viewer::{self, Replay};

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Outputs")]
pub struct Paths {
    /// Write everyone's position in each step, as text that PedPy opens
    #[arg(long, value_name = "FILE")]
    pub trajectory: Option<PathBuf>,
    /// Write what happens, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write the run's figures, as JSON
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
    /// Write one page that replays the run, thinned to 48 MB
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the flow, density and speed in a place for each second, as CSV [default file: PLACE.csv]
    #[arg(long, value_name = "PLACE[=FILE]")]
    pub measure: Vec<Measure>,
}

impl Paths {
    fn single(&self) -> [&Option<PathBuf>; 4] {
        [&self.trajectory, &self.trace, &self.summary, &self.html]
    }

    pub fn given(&self) -> impl Iterator<Item = &PathBuf> {
        self.single().into_iter().flatten().chain(self.measure.iter().map(|it| &it.path))
    }

    pub fn renamed(&self, rename: impl Fn(&Path) -> PathBuf) -> Paths {
        let [trajectory, trace, summary, html] = self.single().map(|path| path.as_deref().map(&rename));
        let measure =
            self.measure.iter().map(|it| Measure { place: it.place.clone(), path: rename(&it.path) });
        Paths { trajectory, trace, summary, html, measure: measure.collect() }
    }
}

struct Output {
    path: PathBuf,
    writer: BufWriter<File>,
}

impl Output {
    /// Opens it without touching what it holds.
    fn open(path: &Path) -> Result<Output, Failure> {
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(path);
        let file = file.map_err(|error| Failure::file("write", path, &error))?;
        Ok(Output { path: path.into(), writer: BufWriter::with_capacity(1 << 16, file) })
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<(), Failure> {
        write(&mut self.writer).map_err(|error| Failure::file("write", &self.path, &error))
    }
}

pub struct Outputs {
    trajectory: Option<Output>,
    trace: Option<Output>,
    summary: Option<Output>,
    html: Option<(Output, Replay)>,
    gauges: Vec<(Output, Gauge)>,
    rows: trajectory::Rows,
}

impl Outputs {
    /// Empties the files only once all of them have been found fit to write.
    pub fn create(paths: &Paths, inputs: &[PathBuf], world: &World) -> Result<Outputs, Failure> {
        let gauges = paths.measure.iter().map(|it| Gauge::new(&it.place, world).map_err(Failure::Call));
        let (gauges, mut opened) = (gauges.collect::<Result<Vec<_>, _>>()?, Vec::<Output>::new());
        for path in paths.given() {
            let is_same =
                |other: &PathBuf| path.is_file() && same_file::is_same_file(path, other).unwrap_or(false);
            if inputs.iter().any(is_same) {
                return Err(Failure::Call(format!(
                    "{} is read by this run, so it cannot be an output",
                    path.display()
                )));
            }
            if opened.iter().any(|earlier| is_same(&earlier.path)) {
                return Err(Failure::Call(format!("{} is given for two outputs", path.display())));
            }
            opened.push(Output::open(path)?);
        }
        for output in opened.iter_mut().filter(|output| output.path.is_file()) {
            output.write(|writer| writer.get_ref().set_len(0))?;
        }
        let mut opened = opened.into_iter();
        let [mut trajectory, trace, summary, html] =
            paths.single().map(|path| path.as_ref().and_then(|_| opened.next()));
        let mut gauges: Vec<_> = opened.zip(gauges).collect();
        gauges.iter_mut().try_for_each(|(output, _)| output.write(measure::write_header))?;
        let html = html.map(|output| (output, Replay::new(&viewer::title(inputs), Replay::MOST_BYTES)));
        trajectory
            .iter_mut()
            .try_for_each(|output| output.write(|writer| trajectory::write_header(writer, world.dt())))?;
        Ok(Outputs { trajectory, trace, summary, html, gauges, rows: trajectory::Rows::default() })
    }

    /// Everyone's position before the next step.
    pub fn write_frame(&mut self, world: &World) -> Result<(), Failure> {
        self.html.iter_mut().for_each(|(_, replay)| replay.record(&world.inner));
        self.measure(world, false)?;
        self.trajectory
            .iter_mut()
            .try_for_each(|output| output.write(|writer| self.rows.write(writer, world)))
    }

    /// The world after the last step, which is in no trajectory.
    pub fn write_last_frame(&mut self, world: &World) -> Result<(), Failure> {
        self.html.iter_mut().for_each(|(_, replay)| replay.record_last(&world.inner));
        self.measure(world, true)
    }

    fn measure(&mut self, world: &World, is_last: bool) -> Result<(), Failure> {
        self.gauges
            .iter_mut()
            .try_for_each(|(output, gauge)| output.write(|writer| gauge.read(writer, world, is_last)))
    }

    pub fn write_trace(&mut self, world: &mut World) -> Result<(), Failure> {
        let Some(output) = &mut self.trace else {
            world.take_events();
            return Ok(());
        };
        output.write(|writer| {
            world.take_events().iter().try_for_each(|event| {
                serde_json::to_writer(&mut *writer, event)?;
                writeln!(writer)
            })
        })
    }

    /// Finishes each file that can be, and gives the first failure.
    pub fn close(mut self, summary: &impl Serialize) -> Result<(), Failure> {
        let written = self.summary.iter_mut().try_for_each(|output| {
            output.write(|writer| {
                serde_json::to_writer_pretty(&mut *writer, summary)?;
                writeln!(writer)
            })
        });
        let replayed = self.html.map_or(Ok(()), |(mut output, replay)| {
            output.write(|writer| replay.write(writer).and_then(|()| writer.flush()))
        });
        let streamed = [self.trajectory, self.trace, self.summary].into_iter().flatten();
        let flushed =
            streamed.chain(self.gauges.into_iter().map(|it| it.0)).map(|mut it| it.write(Write::flush));
        flushed.fold(written.and(replayed), Result::and)
    }
}
