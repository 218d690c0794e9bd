//! The agents that run one machine. Their frames lie together, in no particular order.

use crowdc_compiler::Program;
use crowdc_compiler::frame::{Status, header};
use crowdc_compiler::program::MachineId;
use serde::{Deserialize, Serialize};

use crate::mind::Mind;
use crate::random::{Drawer, Stream};
use crate::stage::Handle;

#[derive(Clone, Serialize, Deserialize)]
pub struct Herd {
    pub machine: Option<MachineId>,
    pub frame_size: usize,
    pub frames: Vec<u64>,
    pub minds: Vec<Mind>,
    /// The first step in which each must run. It is apart, since for a sleeper it is all that is read.
    pub wakes: Vec<u64>,
    /// Under a budget: the first step since its last turn.
    pub unserved_from: Vec<u64>,
}

pub fn is_alive(frame: &[u64]) -> bool {
    frame[header::STATUS as usize] >= Status::Fresh as u64
}

pub fn is_fresh(frame: &[u64]) -> bool {
    frame[header::STATUS as usize] == Status::Fresh as u64
}

/// Adds the frame of a machine that is yet to take its first step.
pub fn push_frame(frames: &mut Vec<u64>, size: usize, arguments: &[u64]) {
    let start = frames.len();
    frames.resize(start + size, 0);
    frames[start + header::STATUS as usize] = Status::Fresh as u64;
    frames[start + header::SIZE as usize..][..arguments.len()].copy_from_slice(arguments);
}

impl Herd {
    pub fn new(program: &Program, machine: Option<MachineId>) -> Herd {
        // With no machine, a frame is just the word that says that it has not started.
        let frame_size = machine.map_or(1, |machine| program.frame_size(machine));
        Herd {
            machine,
            frame_size,
            frames: Vec::new(),
            minds: Vec::new(),
            wakes: Vec::new(),
            unserved_from: Vec::new(),
        }
    }

    /// As `Stage::machine_of` has them, with each scenario about to take its first step in that one.
    pub fn all(program: &Program, seed: u64, step: u64) -> Vec<Herd> {
        let scenarios = program.scene.scenarios.iter().enumerate().map(|(ordinal, launch)| {
            let mut herd = Herd::new(program, Some(launch.machine));
            let mind = Mind::new(Handle::NONE, Stream::new(seed, Drawer::Scenario(ordinal)));
            herd.push(Mind { arguments: Some(launch.arguments), unread_from: step, ..mind }, &[]);
            herd
        });
        let machines = (0..program.machines.len() as u32).map(|index| Some(MachineId(index))).chain([None]);
        scenarios.chain(machines.map(|machine| Herd::new(program, machine))).collect()
    }

    pub fn frame(&self, row: u32) -> &[u64] {
        &self.frames[row as usize * self.frame_size..][..self.frame_size]
    }

    pub fn is_alive(&self, row: u32) -> bool {
        is_alive(self.frame(row))
    }

    /// Whether it has yet to give its variables their first values. A breed does that when it is born.
    pub fn is_unborn(&self, row: u32, program: &Program) -> bool {
        is_fresh(self.frame(row))
            && self.machine.is_some_and(|machine| program.machine(machine).breed.is_none())
    }

    /// Whether it has a machine to run, its own or one from `direct`.
    pub fn has_work(&self, row: u32) -> bool {
        self.is_alive(row) || self.minds[row as usize].direction.is_some()
    }

    pub fn parts(&mut self, row: u32) -> (&mut [u64], &mut Mind) {
        (&mut self.frames[row as usize * self.frame_size..][..self.frame_size], &mut self.minds[row as usize])
    }

    pub fn reserve(&mut self, more: usize) {
        self.frames.reserve(more * self.frame_size);
        self.minds.reserve(more);
    }

    /// Adds one whose machine is yet to take its first step, and gives its row.
    pub fn push(&mut self, mind: Mind, arguments: &[u64]) -> u32 {
        match self.machine {
            Some(_) => push_frame(&mut self.frames, self.frame_size, arguments),
            None => self.frames.push(Status::Unstarted as u64),
        }
        self.unserved_from.push(mind.unread_from);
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
        self.unserved_from.swap_remove(row as usize);
        self.minds.get(row as usize)
    }

    /// Makes it run in the next step, for the sake of what is about to be done to its mind.
    pub fn wake(&mut self, row: u32) -> &mut Mind {
        self.wakes[row as usize] = 0;
        &mut self.minds[row as usize]
    }
}
