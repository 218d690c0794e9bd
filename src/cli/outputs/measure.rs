//! `--measure`: the flow, density and speed in a place, for each second.

use std::io::{self, Write};
use std::path::PathBuf;

use crowdc_grammar::diagnostic::nearest;
use rustc_hash::FxHashSet;

use crate::World;

/// One has passed through when it is this far out again, in metres. So one who is jostled at the edge counts once.
const CLEAR: f64 = 0.3;

#[derive(Clone)]
pub struct Measure {
    pub place: String,
    pub path: PathBuf,
}

impl From<&str> for Measure {
    fn from(text: &str) -> Measure {
        let (place, path) =
            text.split_once('=').map_or((text, format!("{text}.csv")), |(place, path)| (place, path.into()));
        Measure { place: place.into(), path: path.into() }
    }
}

pub fn write_header(writer: &mut impl Write) -> io::Result<()> {
    writeln!(writer, "time,flow,density,speed")
}

pub struct Gauge {
    /// An edit may give it another number.
    place: String,
    /// The ids of those who have come in, and are not yet clear of it.
    passing: FxHashSet<u64>,
    last_step: u64,
    sums: Sums,
}

/// Over the steps of one row.
#[derive(Default)]
struct Sums {
    steps: u64,
    passed: usize,
    inside: u64,
    speeds: f64,
}

fn number_of(name: &str, world: &World) -> Option<u32> {
    let places = &world.inner.program().scene.places;
    Some(places.iter().position(|place| place.name.to_lowercase() == name.to_lowercase())? as u32)
}

impl Gauge {
    /// Fails with why nothing can be measured there.
    pub fn new(name: &str, world: &World) -> Result<Gauge, String> {
        let places = &world.inner.program().scene.places;
        let Some(place) = number_of(name, world) else {
            let near = nearest(name, places.iter().map(|place| place.name.as_str()));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return Err(format!("there is no place `{name}` to measure{hint}"));
        };
        if places[place as usize].region.is_none() || world.inner.area_of(place) <= 0.0 {
            return Err(format!("`{name}` has no REGION on walkable ground to measure in"));
        }
        let mut gauge = Gauge {
            place: name.into(),
            passing: FxHashSet::default(),
            last_step: world.steps(),
            sums: Sums::default(),
        };
        gauge.look(world, place);
        gauge.sums = Sums::default();
        Ok(gauge)
    }

    fn look(&mut self, world: &World, place: u32) {
        let mut before = std::mem::take(&mut self.passing);
        for pose in world.inner.poses() {
            let Some(distance) = world.inner.distance_to(&pose, place, CLEAR) else { continue };
            if before.remove(&pose.id) || distance == 0.0 {
                self.passing.insert(pose.id);
            }
            if distance == 0.0 {
                self.sums.inside += 1;
                self.sums.speeds += f64::from(pose.velocity.length());
            }
        }
        self.sums.passed += before.len();
        self.sums.steps += 1;
    }

    /// Takes in the step that has just ended, and writes a row if a second has.
    pub fn read(&mut self, writer: &mut impl Write, world: &World, is_last: bool) -> io::Result<()> {
        let Some(place) = number_of(&self.place, world) else { return Ok(()) };
        let time = |step: u64| (step as f64 * world.dt() * 1e9).round() / 1e9;
        let (was, now) = (time(self.last_step), time(world.steps()));
        if std::mem::replace(&mut self.last_step, world.steps()) != world.steps() {
            self.look(world, place);
        }
        if self.sums.steps == 0 || !is_last && was.floor() == now.floor() {
            return Ok(());
        }
        let Sums { steps, passed, inside, speeds } = std::mem::take(&mut self.sums);
        let (flow, density) =
            (passed as f64 / time(steps), inside as f64 / steps as f64 / world.inner.area_of(place));
        let speed = if inside == 0 { String::new() } else { format!("{:.3}", speeds / inside as f64) };
        writeln!(writer, "{now},{flow:.3},{density:.3},{speed}")
    }
}
