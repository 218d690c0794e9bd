//! The files that a run writes. They stream to disk, a whole step at a time, but for the replay.

mod summary;
mod trace;
mod trajectory;

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use crowdc_runtime::World;
pub use summary::Summary;

use super::Failure;
use crate::viewer::{self, Replay};

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
pub struct Paths {
    /// Write everyone's position in each step, as text that PedPy opens
    #[arg(long, value_name = "FILE")]
    trajectory: Option<PathBuf>,
    /// Write what happens, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write the run's figures, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Write one page that replays the run, thinned to 48 MB
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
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
    rows: trajectory::Rows,
}

impl Outputs {
    /// Empties the files only once all of them have been found fit to write.
    pub fn create(paths: &Paths, inputs: &[PathBuf], dt: f64) -> Result<Outputs, Failure> {
        let mut opened: [Option<Output>; 4] = Default::default();
        for (index, path) in
            [&paths.trajectory, &paths.trace, &paths.summary, &paths.html].into_iter().enumerate()
        {
            let Some(path) = path else { continue };
            let is_same =
                |other: &PathBuf| path.is_file() && same_file::is_same_file(path, other).unwrap_or(false);
            if inputs.iter().any(is_same) {
                return Err(Failure::Call(format!(
                    "{} is read by this run, so it cannot be an output",
                    path.display()
                )));
            }
            if opened.iter().flatten().any(|earlier| is_same(&earlier.path)) {
                return Err(Failure::Call(format!("{} is given for two outputs", path.display())));
            }
            opened[index] = Some(Output::open(path)?);
        }
        for output in opened.iter_mut().flatten().filter(|output| output.path.is_file()) {
            output.write(|writer| writer.get_ref().set_len(0))?;
        }
        let [mut trajectory, trace, summary, html] = opened;
        let html = html.map(|output| (output, Replay::new(&viewer::title(inputs), Replay::MOST_BYTES)));
        trajectory
            .iter_mut()
            .try_for_each(|output| output.write(|writer| trajectory::write_header(writer, dt)))?;
        Ok(Outputs { trajectory, trace, summary, html, rows: trajectory::Rows::default() })
    }

    /// Everyone's position before the next step.
    pub fn write_frame(&mut self, world: &World) -> Result<(), Failure> {
        self.html.iter_mut().for_each(|(_, replay)| replay.record(world));
        self.trajectory
            .iter_mut()
            .try_for_each(|output| output.write(|writer| self.rows.write(writer, world)))
    }

    /// The world after the last step, which only the replay shows.
    pub fn write_last_frame(&mut self, world: &World) {
        self.html.iter_mut().for_each(|(_, replay)| replay.record_last(world));
    }

    pub fn write_trace(&mut self, world: &mut World) -> Result<(), Failure> {
        self.trace.iter_mut().try_for_each(|output| output.write(|writer| trace::write(writer, world)))
    }

    /// Finishes each file that can be, and gives the first failure.
    pub fn close(mut self, summary: &Summary) -> Result<(), Failure> {
        let written =
            self.summary.iter_mut().try_for_each(|output| output.write(|writer| summary.write(writer)));
        let replayed = self.html.map_or(Ok(()), |(mut output, replay)| {
            output.write(|writer| replay.write(writer).and_then(|()| writer.flush()))
        });
        let flushed = [self.trajectory, self.trace, self.summary]
            .map(|output| output.map_or(Ok(()), |mut it| it.write(Write::flush)));
        written.and(replayed).and(flushed.into_iter().collect())
    }
}
