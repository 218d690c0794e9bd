//! What deciding leaves behind, to be committed afterwards.

use std::ops::Range;

use crowdc_compiler::ir::{Ask, Audience, GlobalWrite, Site};
use crowdc_compiler::objects::RoutineId;
use crowdc_compiler::program::MachineId;
use crowdc_motion::{Cue, PlaceId, Slot, Target};
use glam::DVec2;

use crate::state::focus::Focus;
use crate::state::handle::Handle;
use crate::state::log::Happening;
use crate::state::population::SpawnOptions;

/// Where in the code something was asked for.
#[derive(Copy, Clone)]
pub struct Origin {
    pub site: Site,
    /// Where the running machine lies in its root's frame.
    pub machine: u32,
}

/// A change that is committed in the order of ids.
#[derive(Clone)]
pub enum Effect {
    /// A range of `Effects::text`.
    Print(Range<usize>),
    Trace(Happening),
    WriteGlobal {
        offset: u32,
        how: GlobalWrite,
        value: u64,
        origin: Origin,
    },
    /// `change` is a range of `Effects::words`. The list is in that attribute of that agent, or else in a global.
    EditList {
        owner: Option<(Handle, u32)>,
        change: Range<usize>,
        origin: Origin,
    },
    /// `values` is a range of `Effects::words`.
    Send {
        event: u32,
        audience: Audience,
        detail: u64,
        values: Range<usize>,
    },
    /// `arguments` is a range of `Effects::words`.
    Spawn {
        machine: MachineId,
        arguments: Range<usize>,
        at: Target,
        /// Boxed, since the largest effect sets the size of all.
        options: Box<SpawnOptions>,
        origin: Origin,
    },
    /// `arguments` is a range of `Effects::words`.
    Operate {
        object: u32,
        request: u32,
        arguments: Range<usize>,
        origin: Origin,
    },
    /// A call of a host's function. `arguments` is a range of `Effects::words`.
    Call {
        function: u32,
        arguments: Range<usize>,
        origin: Origin,
    },
    /// `name` is a range of `Effects::text`.
    Record {
        name: Range<usize>,
        value: f64,
        origin: Origin,
    },
    /// What a process wants of its object, with a range of `Effects::words`.
    Ask(Ask, Range<usize>),
    /// `word` counts from the attribute's first.
    WriteAttribute {
        agent: Handle,
        attribute: u32,
        word: u32,
        how: GlobalWrite,
        value: u64,
        origin: Origin,
    },
    /// `arguments` is a range of `Effects::words`.
    Direct {
        agent: Handle,
        machine: MachineId,
        arguments: Range<usize>,
    },
    /// The agent's machine from `direct` has ended.
    Released,
    /// Sets a point of interest, or removes it if there is no range.
    Focus(Focus, Option<f64>, Origin),
    Cue(Cue),
    Drive(Driving),
    /// With no phase, the signal goes back to its own plan.
    SetPhase(u32, Option<u8>),
    Leave,
    Membership(Membership),
    SetClosed(PlaceId, bool),
    SetSpeedFactor(PlaceId, f64),
    SetCost(PlaceId, f64),
    Finish,
    Fault(String, Origin),
}

/// What a driver has decided about its own vehicle.
#[derive(Copy, Clone)]
pub enum Driving {
    LimitFactor(f64),
    RunsAmber(bool),
    GivesUp(bool),
    DriveOff,
    /// Whether they are open.
    Doors(bool),
}

/// A change to an agent's group, or to which group that is.
#[derive(Copy, Clone)]
pub enum Membership {
    SetEmotion(u32),
    SetStatus(u32),
    Lead,
    /// The group's value.
    Join(u64),
    Leave,
}

/// A change to the agent's own body. Those of different agents can land in any order.
#[derive(Copy, Clone)]
pub enum Steering {
    /// The order and the speed are read from the agent's state at the commit, as a change of group may alter them
    /// first.
    Order,
    Speed,
    Face(DVec2),
    /// The agent's walk waits for a route.
    Waiting,
}

#[derive(Copy, Clone, PartialEq)]
pub enum Author {
    /// The machine of that table, which also tells scenarios apart.
    Table(u32),
    /// A rule's test, for that group or for all.
    Rule(Option<u32>),
    /// A process of that object.
    Process(u32, RoutineId),
}

/// The effects of one agent, scenario, test or process in one step.
#[derive(Clone)]
pub struct Batch {
    pub agent: Handle,
    pub author: Author,
    /// A range of `Effects::list`.
    pub effects: Range<usize>,
}

impl Batch {
    /// Batches are committed in this order.
    pub fn order(&self) -> (Handle, usize) {
        (self.agent, self.effects.start)
    }

    pub fn tested_group(&self) -> Option<u32> {
        if let Author::Rule(group) = self.author { group } else { None }
    }
}

/// One worker's effects in one step. The buffers are used again, so a steady step allocates nothing.
#[derive(Default)]
pub struct Effects {
    pub list: Vec<Effect>,
    pub batches: Vec<Batch>,
    pub steerings: Vec<(Slot, Steering)>,
    /// The attributes that have changed, each as its table, its index in that table's roster, and its new word.
    pub publications: Vec<(u32, usize, u64)>,
    /// What is printed, and the strings that have been joined.
    pub text: String,
    pub words: Vec<u64>,
    /// Whether `list` has an `EditList`.
    pub changes_lists: bool,
    /// Whether a turn has failed.
    pub has_fault: bool,
    /// The agents who have spent their fuel, if that stops the world.
    pub runaways: Vec<Handle>,
}

impl Effects {
    pub fn clear(&mut self) {
        self.list.clear();
        self.batches.clear();
        self.steerings.clear();
        self.publications.clear();
        self.text.clear();
        self.words.clear();
        self.changes_lists = false;
        self.has_fault = false;
        self.runaways.clear();
    }
}
