//! The trajectory: `id frame x y z`, as PedPy reads it.

use std::io::{self, Write};

use crate::{Agent, World};

pub fn write_header(writer: &mut impl Write, dt: f64) -> io::Result<()> {
    writeln!(writer, "# framerate: {}\n# id frame x/m y/m z/m", 1.0 / dt)
}

/// The buffers for one frame.
#[derive(Default)]
pub struct Rows {
    agents: Vec<Agent>,
    text: Vec<u8>,
}

impl Rows {
    pub fn write(&mut self, writer: &mut impl Write, world: &World) -> io::Result<()> {
        self.agents.extend(world.agents());
        self.agents.sort_unstable_by_key(|agent| agent.id);
        self.text.clear();
        let frame = format!(" {}", world.steps());
        for Agent { id, position: [x, y, height], .. } in self.agents.drain(..) {
            self.text.extend(itoa::Buffer::new().format(id).as_bytes());
            self.text.extend(frame.as_bytes());
            [x, y].into_iter().for_each(|part| push_metres(&mut self.text, part));
            if height == 0.0 {
                self.text.extend(b" 0")
            } else {
                push_metres(&mut self.text, height)
            }
            self.text.push(b'\n');
        }
        writer.write_all(&self.text)
    }
}

/// To a tenth of a millimetre. Formatting a float in the usual way costs more than moving the agent.
fn push_metres(text: &mut Vec<u8>, metres: f64) {
    let units = (metres.abs() * 1e4 + 0.5) as u64;
    text.extend(if metres < 0.0 && units > 0 { &b" -"[..] } else { b" " });
    text.extend(itoa::Buffer::new().format(units / 10_000).as_bytes());
    text.push(b'.');
    text.extend([1000, 100, 10, 1].map(|place| b'0' + (units / place % 10) as u8));
}
