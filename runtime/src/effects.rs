//! What deciding leaves behind, to land afterwards.

use std::ops::Range;

use crowdc_compiler::ir::{Audience, GlobalWrite, Site};
use crowdc_compiler::program::MachineId;
use crowdc_motion::{self as motion, PlaceId, Slot, Target};
use glam::DVec2;

use crate::stage::Handle;

/// One line of the trace. Its numbers index the program's tables.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Happening {
    Spawn {
        group: Option<u32>,
    },
    Leave {
        group: Option<u32>,
    },
    Transition {
        machine: MachineId,
        from: u32,
        to: u32,
    },
    Arrive {
        place: u32,
    },
    /// `name` is a string.
    Action {
        name: u32,
        begins: bool,
    },
}

/// Where in the code something was asked for.
#[derive(Copy, Clone)]
pub struct Origin {
    pub site: Site,
    /// Where the running machine lies in its root's frame.
    pub machine: u32,
}

/// A change that lands in the order of ids.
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
    Send {
        event: u32,
        audience: Audience,
        detail: u64,
    },
    /// `arguments` is a range of `Effects::words`.
    Spawn {
        machine: MachineId,
        arguments: Range<usize>,
        at: Target,
        origin: Origin,
    },
    Leave,
    SetClosed(PlaceId, bool),
    Finish,
    Fault(String, Origin),
}

/// A change to the agent's own body. Those of different agents can land in any order.
#[derive(Copy, Clone)]
pub enum Steering {
    Order(motion::Order),
    Speed(f64),
    Face(DVec2),
}

/// The effects of one agent or scenario in one step.
#[derive(Clone)]
pub struct Batch {
    pub agent: Handle,
    /// Its herd, which tells scenarios apart.
    pub herd: u32,
    /// A range of `Effects::list`.
    pub effects: Range<usize>,
}

/// One worker's effects in one step. The buffers are used again, so a steady step allocates nothing.
#[derive(Default)]
pub struct Effects {
    pub list: Vec<Effect>,
    pub batches: Vec<Batch>,
    pub steerings: Vec<(Slot, Steering)>,
    pub text: String,
    pub words: Vec<u64>,
}

impl Effects {
    pub fn clear(&mut self) {
        self.list.clear();
        self.batches.clear();
        self.steerings.clear();
        self.text.clear();
        self.words.clear();
    }
}
