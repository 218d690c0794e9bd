//! The vehicles' trajectory, as CSV.

use std::io::Write;

use super::Recorder;
use super::trajectory::push_decimal;
use crate::{Error, Summary, Vehicle, World};

/// Writes a row for each rigid section of each vehicle before each step, as `crowdc run --vehicles` does. The columns
/// are `id,frame,x,y,heading,length,width`, and `z` where the streets have a bridge or a tunnel.
#[derive(Debug)]
pub struct VehicleTrajectory<W> {
    writer: W,
    has_heights: bool,
    /// Buffers for one frame.
    rows: Vec<Vehicle>,
    text: Vec<u8>,
}

impl<W: Write + Send> VehicleTrajectory<W> {
    /// Makes a trajectory that goes to `writer`.
    pub fn new(writer: W) -> VehicleTrajectory<W> {
        VehicleTrajectory { writer, has_heights: false, rows: Vec::new(), text: Vec::new() }
    }
}

impl<W: Write + Send> Recorder for VehicleTrajectory<W> {
    fn start(&mut self, world: &World) -> Result<(), Error> {
        let streets = &world.scene().program().scene.streets;
        self.has_heights = streets.as_ref().is_some_and(|it| it.streets.network.has_heights);
        Ok(writeln!(
            self.writer,
            "id,frame,x,y,heading,length,width{}",
            if self.has_heights { ",z" } else { "" }
        )?)
    }

    fn before_step(&mut self, world: &World) -> Result<(), Error> {
        self.rows.clear();
        self.rows.extend(world.vehicle_views().flat_map(|view| view.sections()));
        self.rows.sort_by_key(|row| row.id);

        let frame = format!(",{}", world.steps());
        self.text.clear();
        for &Vehicle { id, position: [x, y, z], heading, length, width, .. } in &self.rows {
            self.text.extend(itoa::Buffer::new().format(id).as_bytes());
            self.text.extend(frame.as_bytes());
            let numbers = [x, y, libm::atan2(heading[1], heading[0]), length, width];
            for number in numbers.into_iter().chain(self.has_heights.then_some(z)) {
                push_decimal(&mut self.text, b',', number);
            }
            self.text.push(b'\n');
        }
        Ok(self.writer.write_all(&self.text)?)
    }

    fn finish(&mut self, _: &Summary) -> Result<(), Error> {
        Ok(self.writer.flush()?)
    }
}
