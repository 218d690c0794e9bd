//! The trajectory: `id frame x y z`, as PedPy reads it.

use std::io::Write;

use super::Recorder;
use crate::{Error, Summary, World};

/// Writes every agent's position before each step, as `crowdc run --trajectory` does. PedPy opens the text.
/// [`Recording`](crate::Recording) has an example.
#[derive(Debug)]
pub struct Trajectory<W> {
    writer: W,
    floor: Option<usize>,
    /// Buffers for one frame: each agent's id and position, and their text.
    rows: Vec<(u64, [f64; 3])>,
    text: Vec<u8>,
}

impl<W: Write + Send> Trajectory<W> {
    /// Makes a trajectory of all floors, which goes to `writer`.
    pub fn new(writer: W) -> Trajectory<W> {
        Trajectory { writer, floor: None, rows: Vec::new(), text: Vec::new() }
    }

    /// Keeps only the agents on one floor, given as an index into [`Scene::floors`](crate::Scene::floors).
    #[must_use]
    pub fn on_floor(mut self, floor: usize) -> Trajectory<W> {
        self.floor = Some(floor);
        self
    }
}

impl<W: Write + Send> Recorder for Trajectory<W> {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        Ok(writeln!(self.writer, "# framerate: {}\n# id frame x/m y/m z/m", 1.0 / world.dt())?)
    }

    fn before_step(&mut self, world: &World) -> Result<(), Error> {
        self.rows.clear();
        for agent in world.agent_views() {
            if self.floor.is_none_or(|floor| agent.floor() == floor) {
                let body = agent.body();
                self.rows.push((body.id, body.position));
            }
        }
        self.rows.sort_unstable_by_key(|&(id, _)| id);

        let frame = format!(" {}", world.steps());
        self.text.clear();
        for &(id, [x, y, height]) in &self.rows {
            self.text.extend(itoa::Buffer::new().format(id).as_bytes());
            self.text.extend(frame.as_bytes());
            push_decimal(&mut self.text, b' ', x);
            push_decimal(&mut self.text, b' ', y);
            if height == 0.0 {
                self.text.extend(b" 0");
            } else {
                push_decimal(&mut self.text, b' ', height);
            }
            self.text.push(b'\n');
        }
        Ok(self.writer.write_all(&self.text)?)
    }

    fn finish(&mut self, _: &Summary) -> Result<(), Error> {
        Ok(self.writer.flush()?)
    }
}

/// Writes a separator, and a number with four decimals. Formatting a float in the usual way costs more than moving the agent.
pub(super) fn push_decimal(text: &mut Vec<u8>, separator: u8, number: f64) {
    let units = (number.abs() * 1e4 + 0.5) as u64;
    text.push(separator);
    text.extend((number < 0.0 && units > 0).then_some(b'-'));
    text.extend(itoa::Buffer::new().format(units / 10_000).as_bytes());
    text.push(b'.');
    text.extend([1000, 100, 10, 1].map(|place| b'0' + (units / place % 10) as u8));
}
