//! The flow, density, speed, queue and wait at one spot, for each second.

mod detector;
mod ledger;
mod subject;
mod visits;
mod waits;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::mem;

use detector::Detector;
use subject::Subject;
use visits::Visits;
use waits::Waits;

use super::{Recorder, Update};
use crate::{Ending, Error, ErrorKind, Summary, World};

/// Measures a place, a flight of stairs, an object or a line, and writes CSV with a row for each second. This is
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
/// assert!(csv.starts_with(b"time,flow,density,speed,entered,queue,wait\n"));
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Debug)]
pub struct Measure<W> {
    writer: W,
    /// The subject goes by its name, because an edit may change its index.
    subject: String,
    visits: Visits,
    waits: Waits,
    /// With this it measures vehicles, and not people.
    detector: Option<Detector>,
    row: Row,
    /// The row as it was at each step, if the measure is to follow rewinds.
    history: Option<BTreeMap<u64, Row>>,
}

/// The sums over the steps that the next row covers.
#[derive(Copy, Clone, Debug, Default)]
struct Row {
    steps: u64,
    entered: u64,
    passed: u64,
    inside: u64,
    speeds: f64,
    queueing: u64,
    /// The steps that those who have passed had spent in the queue.
    waited: u64,
}

impl<W: Write + Send> Measure<W> {
    /// Makes a measure that goes to `writer`. The subject is the name of a place, stairs or an object, or a line such
    /// as `(10 0) (10 4)`. A place needs a `REGION` on walkable ground, unless people stand in line for it.
    ///
    /// With `vehicles:` before a place or a line, it measures the vehicles there.
    pub fn new(world: &World, subject: &str, writer: W) -> Result<Measure<W>, Error> {
        let (subject, detector) = subject
            .strip_prefix("vehicles:")
            .map_or((subject, None), |rest| (rest, Some(Detector::default())));
        let found = Subject::find(world, subject)?;
        if detector.is_some() {
            if !matches!(&found, Subject::Region(region) if !region.corners.is_empty()) {
                let why =
                    format!("vehicles are measured in a REGION or at a line, and `{subject}` is neither");
                return Err(Error::new(ErrorKind::Argument, why));
            }
        } else if found.area(world).is_some_and(|area| area <= 0.0) {
            let lack = if subject.starts_with('(') { "does not lie" } else { "has no REGION" };
            let why = format!("`{subject}` {lack} on the walkable ground of a floor to measure in");
            return Err(Error::new(ErrorKind::Argument, why));
        }
        Ok(Measure {
            writer,
            subject: subject.into(),
            visits: Visits::default(),
            waits: Waits::default(),
            detector,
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

    /// An edit may have removed it.
    fn subject<'w>(&self, world: &'w World) -> Option<Subject<'w>> {
        Subject::find(world, &self.subject).ok()
    }

    /// Agents who are inside already do not count as having entered.
    fn start_afresh(&mut self, world: &World) {
        self.row = Row::default();
        self.visits = Visits::default();
        self.waits = Waits::default();
        if let Some(subject) = self.subject(world) {
            visits::follow(&mut self.visits, world, &subject);
        }
        if self.history.is_some() {
            self.visits.keep_history();
            self.waits.keep_history();
        }
    }

    /// Notes the vehicles that are there, and counts none.
    fn find_vehicles(&mut self, world: &World) {
        if let (Some(Subject::Region(region)), Some(detector)) = (self.subject(world), &mut self.detector) {
            detector.count(world, &region, &mut Row::default());
        }
    }

    fn follow_jump(&mut self, world: &World) {
        let step = world.steps();
        match self.history.as_mut().and_then(|history| history.split_off(&step).remove(&step)) {
            Some(row) => {
                self.row = row;
                self.visits.rewind(step);
                self.waits.rewind(step);
            }
            None => self.start_afresh(world),
        }
        self.find_vehicles(world);
    }

    /// Counts the step that has just ended, and writes a row if that step has completed a second.
    fn count_step(&mut self, world: &World) -> io::Result<()> {
        let Some(subject) = self.subject(world) else { return Ok(()) };
        self.row.steps += 1;
        match (&mut self.detector, &subject) {
            (Some(detector), Subject::Region(region)) => detector.count(world, region, &mut self.row),
            (Some(_), _) => {}
            (None, _) => self.count_people(world, &subject),
        }
        if world.scene().seconds_in(world.steps() - 1).floor() != world.time().floor() {
            self.write_row(world)?;
        }
        Ok(())
    }

    fn count_people(&mut self, world: &World, subject: &Subject) {
        let traffic = visits::follow(&mut self.visits, world, subject);
        let queue = waits::queue_for(world, subject);
        let row = &mut self.row;
        row.entered += traffic.entered;
        row.passed += traffic.passed.len() as u64;
        row.inside += traffic.inside;
        row.speeds += traffic.speeds;
        row.queueing += queue.len() as u64;
        row.waited += waits::follow(&mut self.waits, world, &queue, &self.visits, &traffic.passed);
    }

    fn write_row(&mut self, world: &World) -> io::Result<()> {
        let Row { steps, entered, passed, inside, speeds, queueing, waited } = mem::take(&mut self.row);
        let Some(subject) = self.subject(world).filter(|_| steps > 0) else { return Ok(()) };
        let per =
            |sum: f64, count: f64| if count > 0.0 { format!("{:.3}", sum / count) } else { String::new() };
        let flow = per(passed as f64, world.scene().seconds_in(steps));
        let density = per(inside as f64 / steps as f64, subject.area(world).unwrap_or(0.0));
        let speed = per(speeds, inside as f64);
        let queue = per(queueing as f64, steps as f64);
        if self.detector.is_some() {
            let inside = per(inside as f64, steps as f64);
            return writeln!(self.writer, "{},{flow},{inside},{speed},{entered},{queue}", world.time());
        }
        let wait = per(world.scene().seconds_in(waited), passed as f64);
        writeln!(self.writer, "{},{flow},{density},{speed},{entered},{queue},{wait}", world.time())
    }
}

impl<W: Write + Send> Recorder for Measure<W> {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        self.start_afresh(world);
        self.find_vehicles(world);
        let header = if self.detector.is_some() {
            "time,flow,inside,speed,entered,queue"
        } else {
            "time,flow,density,speed,entered,queue,wait"
        };
        Ok(writeln!(self.writer, "{header}")?)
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
