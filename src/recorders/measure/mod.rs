//! The flow, density and speed in a place, for each second.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::mem;

use super::visits::{Counts, Visits};
use super::{Recorder, Update};
use crate::{Ending, Error, ErrorKind, Place, Summary, World};

/// Writes the flow, density and speed in a place's region as CSV, with a row for each second. This is
/// `crowdc run --measure`.
///
/// ```
/// use crowdc::{Measure, Recording};
///
/// let hall = "WALKABLE (0 0) (20 4)  gate REGION (9 0) (11 4)  exit REGION (19 0) (20 4)
///             GROUP g AT (1 2) GOES TO exit LEAVES";
/// # let program = crowdc::Scripts::new().text("a.vic", hall).compile()?;
/// # let mut world = crowdc::World::new(&program, &crowdc::Settings::new())?;
/// let mut csv = Vec::new();
/// let mut recording = Recording::new(&world);
/// recording.add(&world, Measure::new(&world, "gate", &mut csv)?)?;
/// recording.complete(&mut world)?;
/// assert!(csv.starts_with(b"time,flow,density,speed,entered\n"));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Debug)]
pub struct Measure<W> {
    writer: W,
    /// The place goes by its name, because an edit may change its index.
    place: String,
    visits: Visits,
    row: Row,
    /// The row as it was at each step, if the measure is to follow rewinds.
    history: Option<BTreeMap<u64, Row>>,
}

/// The sums over the steps that the next row covers.
#[derive(Copy, Clone, Debug, Default)]
struct Row {
    steps: u64,
    counts: Counts,
}

impl<W: Write + Send> Measure<W> {
    /// Makes a measure that goes to `writer`. It fails unless the place has a `REGION` on walkable ground.
    pub fn new(world: &World, place: &str, writer: W) -> Result<Measure<W>, Error> {
        let found = world.scene().place(place).map_err(|error| {
            let quoted = format!("`{place}`");
            Error::new(error.kind(), error.to_string().replacen(&quoted, &format!("{quoted} to measure"), 1))
        })?;
        if found.region().is_none() || found.area() <= 0.0 {
            let why = format!("`{place}` has no REGION on the walkable ground of a floor to measure in");
            return Err(Error::new(ErrorKind::Argument, why));
        }
        Ok(Measure {
            writer,
            place: place.into(),
            visits: Visits::default(),
            row: Row::default(),
            history: None,
        })
    }

    /// Makes the counts go back with a [rewind](crate::Session::rewind), at the cost of some memory for each step.
    /// Otherwise they start afresh after one. Rows that have been written stay in the writer either way.
    #[must_use]
    pub fn rewindable(mut self) -> Measure<W> {
        self.history = Some(BTreeMap::new());
        self
    }

    /// An edit may have removed the place.
    fn place<'w>(&self, world: &'w World) -> Option<Place<'w>> {
        world.scene().place(&self.place).ok()
    }

    fn start_afresh(&mut self, world: &World) {
        self.row = Row::default();
        self.visits = self.place(world).map(|place| Visits::new(world, place)).unwrap_or_default();
        if self.history.is_some() {
            self.visits.keep_history();
        }
    }

    fn follow_jump(&mut self, world: &World) {
        let step = world.steps();
        match self.history.as_mut().and_then(|history| history.split_off(&step).remove(&step)) {
            Some(row) => {
                self.row = row;
                self.visits.rewind(step);
            }
            None => self.start_afresh(world),
        }
    }

    /// Counts the step that has just ended, and writes a row if that step has completed a second.
    fn count_step(&mut self, world: &World) -> io::Result<()> {
        let Some(place) = self.place(world) else { return Ok(()) };
        self.visits.count_step(world, place, &mut self.row.counts);
        self.row.steps += 1;
        if world.scene().seconds_in(world.steps() - 1).floor() != world.time().floor() {
            self.write_row(world)?;
        }
        Ok(())
    }

    fn write_row(&mut self, world: &World) -> io::Result<()> {
        let Row { steps, counts: Counts { entered, passed, inside, speeds } } = mem::take(&mut self.row);
        let Some(place) = self.place(world).filter(|_| steps > 0) else { return Ok(()) };
        let flow = passed as f64 / world.scene().seconds_in(steps);
        let density = inside as f64 / steps as f64 / place.area();
        let speed = if inside == 0 { String::new() } else { format!("{:.3}", speeds / inside as f64) };
        writeln!(self.writer, "{},{flow:.3},{density:.3},{speed},{entered}", world.time())
    }
}

impl<W: Write + Send> Recorder for Measure<W> {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        self.start_afresh(world);
        Ok(writeln!(self.writer, "time,flow,density,speed,entered")?)
    }

    fn update(&mut self, world: &World, update: &Update) -> Result<(), Error> {
        if update.has_jumped {
            self.follow_jump(world);
        }
        if update.has_stepped {
            self.count_step(world)?;
        }
        if let Some(history) = &mut self.history {
            history.entry(world.steps()).or_insert(self.row);
        }
        Ok(())
    }

    /// The last row may cover less than a second.
    fn stop(&mut self, world: &World, _: Ending) -> Result<(), Error> {
        Ok(self.write_row(world)?)
    }

    fn finish(&mut self, _: &Summary) -> Result<(), Error> {
        Ok(self.writer.flush()?)
    }
}
