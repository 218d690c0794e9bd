//! The state of smart objects, apart from their variables.

pub mod gates;
pub mod ground;
pub mod locks;
pub mod moving;
pub mod nearest;
pub mod players;
pub mod process;
pub mod queues;
pub mod refusals;

use std::collections::{BTreeMap, BTreeSet};

use crowdc_compiler::Program;
use crowdc_motion::Layout;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::state::handle::Handle;
use crate::state::objects::gates::Gates;
use crate::state::objects::ground::Ground;
use crate::state::objects::locks::Locks;
use crate::state::objects::moving::Moving;
use crate::state::objects::players::Player;
use crate::state::objects::process::{Cause, Process};
use crate::state::objects::queues::QueueKey;
use crate::state::objects::refusals::Refusals;
use crate::state::queue::Queue;
use crate::state::random::{Drawer, Stream};

impl Objects {
    pub fn has_walls_that_may_go(&self) -> bool {
        self.ground.cache.walls_that_may_go > 0
    }

    /// The objects with a footprint that is a wall now.
    pub fn solid_objects(&self) -> impl Iterator<Item = u32> {
        let ends = self.ground.cache.firsts.iter().skip(1).map(|it| it.0 as usize).chain([self
            .ground
            .cache
            .walls
            .len()]);
        let ranges = self.ground.cache.firsts.iter().zip(ends).map(|(first, end)| first.0 as usize..end);
        (0..)
            .zip(ranges)
            .filter(|(_, own)| self.ground.cache.walls[own.clone()].iter().any(Option::is_some))
            .map(|it| it.0)
    }
}

impl Objects {
    pub fn passage_of(&self, serial: Serial) -> Option<u32> {
        if let Cause::Passage(index, _) = self.processes[&serial].cause { Some(index) } else { None }
    }
}

/// Processes are numbered from 1 in the order in which they began, which is that in which they run.
pub type Serial = u64;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Objects {
    /// By object.
    pub sites: Vec<ObjectSite>,
    pub processes: FxHashMap<Serial, Process>,
    /// Each process that is due in some step.
    pub agenda: BTreeSet<(u64, Serial)>,
    pub begun: Serial,
    /// The last process that has had its turn in this step.
    pub turn: Serial,
    /// The size of all processes' frames.
    pub frame_bytes: u64,
    pub users: BTreeMap<Handle, User>,
    /// Agents whose orders may have begun or ended a process.
    pub unsettled: Vec<Handle>,
    /// What `operate` has asked for, with who did.
    pub operations: Vec<(Handle, Process)>,
    /// A process's ticket is the number of its claim.
    pub queues: BTreeMap<QueueKey, Queue<Serial>>,
    /// The objects whose locks may now be given to waiting processes.
    pub to_serve: BTreeSet<u32>,
    /// The objects at which people wait for room on the far side.
    #[serde(default)]
    pub holding_back: BTreeSet<u32>,
    /// The agents whom a passage has refused.
    #[serde(default)]
    pub refusals: BTreeMap<Handle, Refusals>,
    /// The refused agents who have begun another walk in this step.
    #[serde(skip)]
    pub setting_off: Vec<Handle>,
    /// The id of each agent whose behaviour has been completed in this step, with the object.
    #[serde(skip)]
    pub served: Vec<(u64, u32)>,
    /// Whether something has closed since the users were last checked.
    #[serde(default)]
    pub has_closed: bool,
    /// Whether an object has been changed from outside since the refusals were last reviewed.
    #[serde(default)]
    pub has_changed: bool,
    pub ground: Ground,
    pub gates: Gates,
    pub moving: Moving,
    #[serde(default)]
    pub players: BTreeMap<Handle, Player>,
}

/// What goes on at one object.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ObjectSite {
    pub random: Stream,
    pub locks: Locks,
    /// The processes that wait for its state to change.
    pub watchers: BTreeSet<Serial>,
    /// The processes at a `WaitVar` that will test it in their next turn whatever happens.
    #[serde(default)]
    pub testers: BTreeSet<Serial>,
    /// The last step in which it brought somebody's process to its end, or moved with riders.
    #[serde(default)]
    pub served_at: u64,
    /// Whether somebody has been late in one of its passages since it last had nobody waiting.
    #[serde(default)]
    pub is_jammed: bool,
}

impl Objects {
    pub fn new(program: &Program, layout: &Layout, seed: u64) -> Objects {
        let site =
            |index| ObjectSite { random: Stream::new(seed, Drawer::Object(index)), ..ObjectSite::default() };
        Objects {
            sites: (0..program.objects.placed.len()).map(site).collect(),
            ground: Ground::new(program, layout),
            gates: Gates::new(program),
            ..Objects::default()
        }
    }

    pub fn process(&mut self, serial: Serial) -> &mut Process {
        self.processes.get_mut(&serial).expect("a process that has ended is forgotten everywhere")
    }

    /// Sets the step of a process's next turn. With no step, the process sleeps until something wakes it.
    pub fn schedule(&mut self, serial: Serial, step: Option<u64>) {
        if let Some(old) = std::mem::replace(&mut self.process(serial).due, step) {
            self.agenda.remove(&(old, serial));
        }
        self.agenda.extend(step.map(|step| (step, serial)));
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct User {
    /// The process that its order has begun.
    pub interaction: Option<Serial>,
    /// The process of a passage on its way, which goes before that.
    pub passage: Option<Serial>,
    /// The objects that rules ask about, and that it has used since its whole group last had.
    pub has_used: SmallVec<[u32; 2]>,
}

impl Objects {
    /// An agent's processes: that of its passage, and then that of its interaction.
    pub fn processes_of(&self, agent: Handle) -> impl Iterator<Item = Serial> + use<> {
        self.users
            .get(&agent)
            .map_or([None; 2], |user| [user.passage, user.interaction])
            .into_iter()
            .flatten()
    }

    pub fn is_uninterrupted(&self, agent: Handle) -> bool {
        self.processes_of(agent).any(|serial| self.processes[&serial].is_uninterrupted)
    }

    /// Whether a process has led its agent into a passage, and must wait until it has come out.
    pub fn is_held_up(&self, serial: Serial) -> bool {
        self.processes_of(self.processes[&serial].agent).next().is_some_and(|foremost| foremost != serial)
    }

    pub fn carries(&self, agent: Handle) -> bool {
        self.moving.ride_of(agent).is_some()
    }

    pub fn leads(&self, agent: Handle) -> bool {
        !self.users.is_empty() && self.processes_of(agent).next().is_some()
    }
}
