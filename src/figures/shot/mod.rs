//! A run as one file of a 3D format, with the set and the skinned crowd.

mod fleet;
mod gltf;
mod spool;
mod take;
mod tracks;
mod usd;

use std::fmt;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use self::take::Take;
use crate::{Error, ErrorKind, Recorder, Update, World};

const FRAME_RATES: RangeInclusive<f64> = 0.01..=1000.0;
/// The most people and frames. Beyond that many frames, glTF's times would run together.
const MOST_PEOPLE: usize = 20_000;
const MOST_FRAMES: u32 = 1_000_000;
/// A frame within this many steps of a step's end counts as at that end.
const TOLERANCE: f64 = 1e-6;

/// The format of a [`Shot`].
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Binary glTF 2.0, of up to 4 GB.
    Glb,
    /// glTF 2.0 as JSON with its data embedded, of up to 500 MB.
    Gltf,
    /// USD as text, with UsdSkel, of up to 4 GB.
    Usd,
}

/// Records the set and the animated crowd, as `crowdc run --gltf` and `--usd` do. Frames wait in a temporary file, so
/// memory does not grow with the length of the run.
///
/// ```
/// use crowdc::figures::{Format, Shot};
///
/// # let program = crowdc::Scripts::new().text("a.vic", "GROUP g SIZE 3  SIMULATION DURATION 2").compile()?;
/// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let mut shot = Shot::new(Format::Glb, 24.0)?;
/// let mut recording = crowdc::Recording::new(&world);
/// recording.add(&world, &mut shot)?;
/// recording.complete(&mut world)?;
///
/// let mut file = Vec::new();
/// shot.write(&mut file)?;
/// assert!(file.starts_with(b"glTF"));
/// # Ok::<(), crowdc::Error>(())
/// ```
pub struct Shot {
    format: Format,
    fps: f64,
    span: RangeInclusive<f64>,
    max_bytes: u64,
    has_instances: bool,
    folder: PathBuf,
    /// The second of the first frame, and the number of the next frame, which is negative before the span.
    start: f64,
    next: i64,
    take: Option<Take>,
    failure: Option<Error>,
}

impl Shot {
    /// Makes a shot with that many frames a second, which need not divide the step.
    pub fn new(format: Format, fps: f64) -> Result<Shot, Error> {
        if !FRAME_RATES.contains(&fps) {
            let why = format!(
                "a shot has from {} to {} frames a second, not {fps}",
                FRAME_RATES.start(),
                FRAME_RATES.end()
            );
            return Err(Error::new(ErrorKind::Argument, why));
        }
        let max_bytes = if format == Format::Gltf { 500_000_000 } else { 4_000_000_000 };
        let (span, folder) = (0.0..=f64::INFINITY, std::env::temp_dir());
        Ok(Shot {
            format,
            fps,
            span,
            max_bytes,
            has_instances: true,
            folder,
            start: 0.0,
            next: 0,
            take: None,
            failure: None,
        })
    }

    /// Keeps only those seconds of the run. The file's own time begins at the first of them.
    #[must_use]
    pub fn span(self, seconds: RangeInclusive<f64>) -> Shot {
        Shot { span: seconds, ..self }
    }

    /// Lowers the size at which the shot fails.
    #[must_use]
    pub fn max_bytes(self, bytes: u64) -> Shot {
        Shot { max_bytes: bytes.min(self.max_bytes), ..self }
    }

    /// Has the people of a USD file refer to their meshes without being instances, which Blender cannot animate.
    #[must_use]
    pub fn without_instances(self) -> Shot {
        Shot { has_instances: false, ..self }
    }

    /// Puts the temporary file in that folder, in place of the system's. It grows to about twice the size of a GLB.
    #[must_use]
    pub fn spool_in(self, folder: impl Into<PathBuf>) -> Shot {
        Shot { folder: folder.into(), ..self }
    }

    /// The images that a USD file names, each with its path from that file's folder. glTF holds its own.
    pub fn textures(&self) -> Vec<(String, &[u8])> {
        self.take.iter().filter(|_| self.format == Format::Usd).flat_map(usd::textures).collect()
    }

    /// Up to 40 names of actions and postures for which a figure had no motion, so that it just stood or walked. Each
    /// comes after the name of its `CHARACTER`, unless the figure is the built-in one.
    pub fn unplayed(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.take.iter().flat_map(|take| {
            let character =
                |figure: usize| (figure > 0).then(|| take.poser.cast.figures[figure].name.as_str());
            take.unplayed.iter().map(move |(figure, name)| (character(*figure), name.as_str()))
        })
    }

    /// Writes what has been recorded. Call it once, after the run.
    pub fn write(&mut self, writer: impl Write) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let Some(take) = self.take.as_mut().filter(|take| take.frames > 0) else {
            let why = format!("no frame of the run lies in the span that begins at {} s", self.span.start());
            return Err(Error::new(ErrorKind::Output, why));
        };
        match self.format {
            Format::Glb | Format::Gltf => {
                Ok(gltf::write(take, self.fps, self.format == Format::Glb, writer)?)
            }
            Format::Usd => Ok(usd::write(take, self.fps, self.has_instances, writer)?),
        }
    }

    fn film(&mut self, world: &World) -> Result<(), Error> {
        let (steps, dt) = (world.steps() as f64, world.dt());
        loop {
            let time = self.start + self.next as f64 / self.fps;
            if time / dt > steps + TOLERANCE || (time - self.span.end()) / dt > TOLERANCE {
                return Ok(());
            }
            let take = match &mut self.take {
                Some(take) => take,
                None => self.take.insert(Take::new(world, &self.folder)?),
            };
            let share = time / dt - (steps - 1.0);
            if self.next < 0 {
                take.rehearse(world, share)
            } else {
                take.add_frame(world, share)?
            }
            self.next += 1;
            self.check_size(time)?;
        }
    }

    fn check_size(&self, time: f64) -> Result<(), Error> {
        let Some(take) = &self.take else { return Ok(()) };
        let bytes = match self.format {
            Format::Glb => gltf::size_of(take),
            Format::Gltf => gltf::size_of(take) / 3 * 4,
            Format::Usd => usd::size_of(take),
        };
        let (limit, remedy) = if take.people.len() > MOST_PEOPLE {
            (format!("{MOST_PEOPLE} people"), "take a shorter span, or a smaller crowd")
        } else if take.frames > MOST_FRAMES {
            (format!("{MOST_FRAMES} frames"), "take fewer frames a second, or a shorter span")
        } else if bytes > self.max_bytes {
            (
                format!("{} MB", self.max_bytes as f64 / 1e6),
                "take fewer frames a second, a shorter span, or a smaller crowd",
            )
        } else {
            return Ok(());
        };
        let why = format!(
            "the shot passes {limit} at {time:.1} s, with {} people at {} fps; {remedy}",
            take.people.len(),
            self.fps
        );
        Err(Error::new(ErrorKind::Output, why))
    }
}

impl Recorder for Shot {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        self.start = self.span.start().max(world.time());
        self.next = -((self.start - world.time()) * self.fps + TOLERANCE) as i64;
        self.film(world).inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        if update.has_jumped {
            self.failure = Some(Error::new(
                ErrorKind::Output,
                "a shot cannot follow a rewind, or a step that it has missed",
            ));
        }
        self.failure.clone().map_or(Ok(()), Err)?;
        if !update.has_stepped || world.time() - world.dt() > *self.span.end() {
            return Ok(());
        }
        if let Some(take) = &mut self.take {
            take.record(world);
        }
        self.film(world).inspect_err(|error| self.failure = Some(error.clone()))
    }
}

impl fmt::Debug for Shot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Shot").field("format", &self.format).field("fps", &self.fps).finish_non_exhaustive()
    }
}
