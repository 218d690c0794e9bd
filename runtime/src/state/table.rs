//! The agents that run one machine. Their frames lie together, in no particular order.

use std::ops::{Deref, DerefMut};

use crowdc_compiler::Program;
use crowdc_compiler::frame::{Status, header};
use crowdc_compiler::program::MachineId;
use serde::{Deserialize, Serialize};

use crate::state::agent::{AgentState, Timing};
use crate::state::handle::Handle;
use crate::state::log::{Happening, Log};
use crate::state::random::{Drawer, Stream};
use crate::state::shared::Shared;

/// One table for each scenario, then one for each machine, then one for the agents with no machine.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tables(pub Vec<Table>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Table {
    pub machine: Option<MachineId>,
    pub frame_size: usize,
    pub frames: Vec<u64>,
    pub agent_states: Vec<AgentState>,
    /// The first step in which each must run, or `DISTURBED`. It is apart, since for a sleeper it is all that is read.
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

impl Table {
    /// The wake of a row that must run, and may need more than its machine's step: it is new, has an event to read,
    /// or has been changed from outside. With any other wake, only a machine from `direct` can be in the way.
    pub const DISTURBED: u64 = 0;
    /// The wake of a row that asks for the next step, and needs nothing else.
    pub const AWAKE: u64 = 1;

    pub fn new(program: &Program, machine: Option<MachineId>) -> Table {
        // With no machine, a frame is just the word that says that it has not started.
        let frame_size = machine.map_or(1, |machine| program.frame_size(machine));
        Table {
            machine,
            frame_size,
            frames: Vec::new(),
            agent_states: Vec::new(),
            wakes: Vec::new(),
            unserved_from: Vec::new(),
        }
    }

    /// Makes the tables of a program, with no agents. Each scenario is about to take its first step in `step`.
    pub fn all(program: &Program, seed: u64, step: u64) -> Vec<Table> {
        let scenarios = program.scene.scenarios.iter().enumerate().map(|(ordinal, launch)| {
            let mut table = Table::new(program, Some(launch.machine));
            let agent_state = AgentState::new(Handle::NONE, Stream::new(seed, Drawer::Scenario(ordinal)));
            table.push(
                AgentState { arguments: Some(launch.arguments), unread_from: step, ..agent_state },
                &[],
            );
            table
        });
        let machines = (0..program.machines.len() as u32).map(|index| Some(MachineId(index))).chain([None]);
        scenarios.chain(machines.map(|machine| Table::new(program, machine))).collect()
    }

    pub fn frame(&self, row: u32) -> &[u64] {
        &self.frames[row as usize * self.frame_size..][..self.frame_size]
    }

    pub fn is_alive(&self, row: u32) -> bool {
        is_alive(self.frame(row))
    }

    /// Whether it has yet to give its variables their first values. An archetype does that when it is born.
    pub fn is_unborn(&self, row: u32, program: &Program) -> bool {
        is_fresh(self.frame(row))
            && self.machine.is_some_and(|machine| program.machine(machine).archetype.is_none())
    }

    /// Whether it has a machine to run, its own or one from `direct`.
    pub fn has_work(&self, row: u32) -> bool {
        self.is_alive(row) || self.agent_states[row as usize].direction.is_some()
    }

    pub fn parts(&mut self, row: u32) -> (&mut [u64], &mut AgentState) {
        (
            &mut self.frames[row as usize * self.frame_size..][..self.frame_size],
            &mut self.agent_states[row as usize],
        )
    }

    pub fn reserve(&mut self, more: usize) {
        self.frames.reserve(more * self.frame_size);
        self.agent_states.reserve(more);
    }

    /// Adds one whose machine is yet to take its first step, and gives its row.
    pub fn push(&mut self, agent_state: AgentState, arguments: &[u64]) -> u32 {
        match self.machine {
            Some(_) => push_frame(&mut self.frames, self.frame_size, arguments),
            None => self.frames.push(Status::Unstarted as u64),
        }
        self.unserved_from.push(agent_state.unread_from);
        self.agent_states.push(agent_state);
        self.wakes.push(Table::DISTURBED);
        self.agent_states.len() as u32 - 1
    }

    /// Takes a row out, and gives the agent state that has moved into it.
    pub fn remove(&mut self, row: u32) -> Option<&AgentState> {
        let last = self.frames.len() - self.frame_size;
        self.frames.copy_within(last.., row as usize * self.frame_size);
        self.frames.truncate(last);
        self.agent_states.swap_remove(row as usize);
        self.wakes.swap_remove(row as usize);
        self.unserved_from.swap_remove(row as usize);
        self.agent_states.get(row as usize)
    }

    /// Makes it run in the next step, for the sake of what is about to be done to its state.
    pub fn wake(&mut self, row: u32) -> &mut AgentState {
        self.wakes[row as usize] = Table::DISTURBED;
        &mut self.agent_states[row as usize]
    }
}

impl Tables {
    /// The agent must be in the world.
    pub fn agent(&self, shared: &Shared, agent: Handle) -> &AgentState {
        let resident = shared.resident_in(agent.slot());
        &self[resident.table as usize].agent_states[resident.row as usize]
    }

    pub fn agent_mut(&mut self, shared: &Shared, agent: Handle) -> &mut AgentState {
        let resident = shared.resident_in(agent.slot());
        &mut self[resident.table as usize].agent_states[resident.row as usize]
    }

    /// Begins an action that no script plays, such as a gesture or a posture, or with no `steps` ends it. It takes 0 steps
    /// if its end is not known.
    pub fn note_action(
        &mut self,
        shared: &Shared,
        log: &mut Log,
        agent: Handle,
        name: u32,
        steps: Option<u64>,
    ) {
        if shared.resident(agent).is_some() {
            let timing = steps.map(|steps| Timing { began: shared.state.step, steps });
            self.agent_mut(shared, agent).note_action(name, None, timing);
        }
        log.record(shared, agent.id(), Happening::Action { name, begins: steps.is_some() });
    }
}

impl Deref for Tables {
    type Target = [Table];

    fn deref(&self) -> &[Table] {
        &self.0
    }
}

impl DerefMut for Tables {
    fn deref_mut(&mut self) -> &mut [Table] {
        &mut self.0
    }
}
