//! The agents that run one machine. Their frames lie together, in no particular order.

use crowdc_compiler::Program;
use crowdc_compiler::frame::{Status, header};
use crowdc_compiler::program::MachineId;

use crate::mind::Mind;

pub struct Herd {
    pub machine: Option<MachineId>,
    pub frame_size: usize,
    pub frames: Vec<u64>,
    pub minds: Vec<Mind>,
    /// The first step in which each must run. It is apart, since for a sleeper it is all that is read.
    pub wakes: Vec<u64>,
}

pub fn is_alive(frame: &[u64]) -> bool {
    frame[header::STATUS as usize] >= Status::Fresh as u64
}

impl Herd {
    pub fn new(program: &Program, machine: Option<MachineId>) -> Herd {
        let frame_size = machine.map_or(0, |machine| program.frame_size(machine));
        Herd { machine, frame_size, frames: Vec::new(), minds: Vec::new(), wakes: Vec::new() }
    }

    pub fn frame(&self, row: u32) -> &[u64] {
        &self.frames[row as usize * self.frame_size..][..self.frame_size]
    }

    pub fn is_alive(&self, row: u32) -> bool {
        self.machine.is_some() && is_alive(self.frame(row))
    }

    /// Adds one whose machine is yet to take its first step, and gives its row.
    pub fn push(&mut self, mind: Mind, arguments: &[u64]) -> u32 {
        let start = self.frames.len();
        self.frames.resize(start + self.frame_size, 0);
        if self.machine.is_some() {
            let frame = &mut self.frames[start..];
            frame[header::STATUS as usize] = Status::Fresh as u64;
            frame[header::SIZE as usize..][..arguments.len()].copy_from_slice(arguments);
        }
        self.minds.push(mind);
        self.wakes.push(0);
        self.minds.len() as u32 - 1
    }

    /// Takes a row out, and gives the mind that has moved into it.
    pub fn remove(&mut self, row: u32) -> Option<&Mind> {
        let last = self.frames.len() - self.frame_size;
        self.frames.copy_within(last.., row as usize * self.frame_size);
        self.frames.truncate(last);
        self.minds.swap_remove(row as usize);
        self.wakes.swap_remove(row as usize);
        self.minds.get(row as usize)
    }

    /// Makes it run in the next step, for the sake of what is about to be done to its mind.
    pub fn wake(&mut self, row: u32) -> &mut Mind {
        self.wakes[row as usize] = 0;
        &mut self.minds[row as usize]
    }
}
