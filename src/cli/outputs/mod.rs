//! The output flags, and the library's recorder for each.

mod file;
mod file_recorder;
mod results;
mod shots;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use crowdc::viewer::{self, Replay};
use crowdc::{
    Constants, Ending, Error, ErrorKind, Language, Measure, Recorder, Recording, SummaryJson, Trace,
    Trajectory, Update, VehicleTrajectory, World,
};
pub use file::{IN_USE, Report, is_same};
use file_recorder::{Buffer, FileRecorder, Timing};
pub use results::ResultPaths;
use results::{PeopleFile, ReportFile, TableFile};
use shots::ShotFile;
pub use shots::ShotPaths;

use super::atomic_file::destination;
use super::{output_error, snapshots, stdout_error};

/// With this in a trajectory's name, there is a file for each floor.
const FLOOR: &str = "{floor}";

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Outputs")]
pub struct Paths {
    /// Write everyone's position in each step, as text that PedPy opens; `{floor}` in the name gives a file for each floor
    #[arg(long, value_name = "FILE")]
    pub trajectory: Option<PathBuf>,
    /// Write every vehicle's position, heading and size in each step, as CSV
    #[arg(long, value_name = "FILE")]
    pub vehicles: Option<PathBuf>,
    /// Write what happens, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write the run's figures, as JSON
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
    /// Write one page that replays the run, thinned to 48 MB
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the flow, density, speed, queue and wait for each second, as CSV, at a place, stairs, an object, or a line
    /// such as '(10 0) (10 4)'; `vehicles:` before it measures those [default file: NAME.csv]
    #[arg(long, value_name = "NAME[=FILE]")]
    pub measure: Vec<MeasurePath>,
    /// Only `run` has these flags, as the files cannot follow a rewind.
    #[arg(skip)]
    pub results: ResultPaths,
    #[arg(skip)]
    pub shots: ShotPaths,
}

#[derive(Clone)]
pub struct MeasurePath {
    subject: String,
    path: PathBuf,
}

impl From<&str> for MeasurePath {
    fn from(text: &str) -> MeasurePath {
        let (subject, path) = text.split_once('=').unwrap_or((text, ""));
        let name = if text.contains('(') { "line" } else { text.rsplit(':').next().unwrap_or(text) };
        let path = if text.contains('=') { path.into() } else { format!("{name}.csv").into() };
        MeasurePath { subject: subject.into(), path }
    }
}

/// What the outputs need to know of their run.
pub struct Context<'c> {
    pub world: &'c World,
    /// The files that the run reads. No output may be one of them.
    pub inputs: &'c [PathBuf],
    /// In a sweep, the run's option.
    pub set: &'c Constants,
    /// Where to save a snapshot after the last step.
    pub save: Option<&'c Path>,
    /// Whether the world may go back in time, so that the files must follow it.
    pub may_rewind: bool,
}

impl Paths {
    /// Every path that was given.
    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let Paths {
            trajectory,
            vehicles,
            trace,
            summary,
            html,
            measure,
            results: ResultPaths { people, table, report, title: _ },
            shots: ShotPaths { gltf, usd, .. },
        } = self;
        let single = [trajectory, vehicles, trace, summary, html, people, table, report, gltf, usd]
            .into_iter()
            .flatten();
        single.chain(measure.iter_mut().map(|measure| &mut measure.path))
    }

    /// A recorder for each file. No file is touched yet.
    fn recorders(&self, context: &Context) -> Result<Vec<FileRecorder>, Error> {
        let mut all = Vec::new();
        let mut add = |path: &Path, timing, make: &dyn Fn(Buffer) -> Result<Box<dyn Recorder>, Error>| {
            FileRecorder::new(path, timing, make).map(|recorder| all.push(recorder))
        };
        let streamed = Timing::Streamed { may_rewind: context.may_rewind };
        if let Some(path) = &self.trajectory {
            let name = path.to_string_lossy();
            if name.contains(FLOOR) {
                for (index, floor) in context.world.scene().floors().enumerate() {
                    let path = PathBuf::from(name.replace(FLOOR, &floor.number.to_string()));
                    add(&path, streamed, &|file| Ok(Box::new(Trajectory::new(file).on_floor(index))))?;
                }
            } else {
                add(path, streamed, &|file| Ok(Box::new(Trajectory::new(file))))?;
            }
        }
        if let Some(path) = &self.vehicles {
            add(path, streamed, &|file| Ok(Box::new(VehicleTrajectory::new(file))))?;
        }
        if let Some(path) = &self.trace {
            add(path, streamed, &|file| Ok(Box::new(Trace::new(file))))?;
        }
        for MeasurePath { subject, path } in &self.measure {
            add(path, streamed, &|file| {
                let measure = Measure::new(context.world, subject, file)?;
                Ok(Box::new(if context.may_rewind { measure.rewindable() } else { measure }))
            })?;
        }
        if let Some(path) = &self.summary {
            add(path, Timing::AtEnd, &|file| Ok(Box::new(SummaryJson::new(file))))?;
        }
        if let Some(path) = &self.html {
            add(path, Timing::AtEnd, &|file| {
                Ok(Box::new(Replay::new(&viewer::title(context.inputs), file)))
            })?;
        }
        if let Some(path) = &self.results.people {
            add(path, Timing::AtEnd, &|file| Ok(Box::new(PeopleFile::new(file))))?;
        }
        if let Some(path) = &self.results.table {
            add(path, Timing::AtEnd, &|file| Ok(Box::new(TableFile::new(file, context.set))))?;
        }
        if let Some(path) = &self.results.report {
            add(path, Timing::AtEnd, &|file| {
                Ok(Box::new(ReportFile::new(file, self.results.title(context.inputs), context)))
            })?;
        }
        Ok(all)
    }

    /// Adds the outputs to a recording, and returns their paths. Streamed files are emptied, but only once every
    /// output has been found fit to write.
    pub fn add_to(&self, recording: &mut Recording, context: &Context) -> Result<Vec<PathBuf>, Error> {
        let recorders = self.recorders(context)?;
        let shots = self.shots.shots()?;
        let paths = recorders.iter().map(FileRecorder::path).chain(shots.iter().map(|(path, _)| &**path));
        let paths: Vec<_> = paths.map(Path::to_path_buf).collect();
        let taken: Vec<_> = context.inputs.iter().map(PathBuf::as_path).chain(context.save).collect();
        check_names(&paths, &taken)?;
        let opened = recorders.into_iter().map(FileRecorder::open).collect::<Result<Vec<_>, _>>()?;
        let shots = shots.into_iter().map(ShotFile::open).collect::<Result<Vec<_>, _>>()?;
        if let Some(path) = context.save {
            recording.add(context.world, SnapshotFile { path: path.into(), _lock: Report::open(path)? })?;
        }
        for recorder in opened {
            recording.add(context.world, recorder)?;
        }
        for shot in shots {
            recording.add(context.world, shot)?;
        }
        Ok(paths)
    }

    /// Whether any output needs the world's events.
    pub fn needs_tracing(&self) -> bool {
        self.trace.is_some() || self.results.people.is_some() || self.results.report.is_some()
    }

    /// Whether any file is written as the run goes.
    pub fn has_streams(&self) -> bool {
        let Paths { trajectory, vehicles, trace, measure, summary: _, html: _, results: _, shots: _ } = self;
        trajectory.is_some() || vehicles.is_some() || trace.is_some() || !measure.is_empty()
    }

    /// A note on each measure whose subject an edit has removed.
    pub fn lost_measures(&self, world: &World) -> Vec<String> {
        let lost = self.measure.iter().filter(|measure| {
            Measure::new(world, &measure.subject, io::sink()).is_err_and(|it| it.kind() == ErrorKind::NoName)
        });
        lost.map(|measure| {
            format!("`{}` is gone, so its measure gets no rows until it is back", measure.subject)
        })
        .collect()
    }

    /// A note if one trajectory has the people of several floors.
    pub fn advice(&self, world: &World) -> Option<String> {
        let floors = world.scene().floors().filter(|floor| !floor.is_apart).count();
        (floors > 1 && !self.trajectory.as_ref()?.to_string_lossy().contains(FLOOR)).then(|| {
            format!("the trajectory has all {floors} floors, which PedPy lays on one; {FLOOR} in its name gives a file for each")
        })
    }
}

/// Fails if an output would overwrite a script, another output, or one of the `taken` files.
pub fn check_names(outputs: &[PathBuf], taken: &[impl AsRef<Path>]) -> Result<(), Error> {
    for (index, path) in outputs.iter().enumerate() {
        let why = if taken.iter().any(|other| is_same(path, other.as_ref())) {
            "is used by this run, so it cannot be an output"
        } else if Language::of(path).or(Language::of(destination(path))).is_some() {
            "is a script's name, so it cannot be an output"
        } else if outputs[..index].iter().any(|earlier| is_same(path, earlier)) {
            "is given for two outputs"
        } else {
            continue;
        };
        return Err(output_error(format!("{} {why}", path.display())));
    }
    Ok(())
}

/// `--save`: writes a snapshot after the last step, unless that step has failed.
struct SnapshotFile {
    path: PathBuf,
    /// Keeps other runs off the file.
    _lock: Report,
}

impl Recorder for SnapshotFile {
    fn stop(&mut self, world: &World, ending: Ending) -> Result<(), Error> {
        if ending == Ending::Error { Ok(()) } else { snapshots::write(&self.path, world) }
    }
}

/// Hands what the scripts print to a function.
pub struct Printer<F>(pub F);

impl<F: FnMut(&str) -> Result<(), Error> + Send> Recorder for Printer<F> {
    fn update(&mut self, _: &World, update: &Update) -> Result<(), Error> {
        if update.printed.is_empty() { Ok(()) } else { self.0(update.printed) }
    }
}

pub fn print_to_stdout(text: &str) -> Result<(), Error> {
    io::stdout().write_all(text.as_bytes()).map_err(stdout_error)
}
