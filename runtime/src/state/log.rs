//! What a run has written and the host has not yet taken: printed text, the trace and warnings.

use std::sync::Arc;

use crowdc_compiler::Diagnostic;
use crowdc_compiler::program::MachineId;
use serde::{Deserialize, Serialize};

use crate::error::Fault;
use crate::state::groups::GroupName;
use crate::state::shared::Shared;

#[derive(Default)]
pub struct Log {
    pub printed: String,
    /// Each line with its step and its agent's id.
    pub trace: Vec<(u64, u64, Happening)>,
    pub warnings: Vec<Diagnostic>,
    /// The faults that have each stopped an agent.
    pub stopped: Vec<Fault>,
    pub losses: Vec<Loss>,
}

/// Something that an edit or a change of the level has taken away.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub step: u64,
    /// An id, or 0.
    pub agent: u64,
    pub lost: Lost,
}

/// `name` is that of the place, the tag or the object that is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lost {
    Ground,
    Goal { name: Option<String> },
    Variable { variable: String, name: String },
}

/// One line of the trace. Its numbers index the program's tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Happening {
    Spawn {
        group: Option<GroupName>,
    },
    Leave {
        group: Option<GroupName>,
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
    /// An action whose name was joined at run time.
    JoinedAction {
        name: Arc<str>,
        begins: bool,
    },
    Event {
        event: u32,
        group: GroupName,
    },
    Reaction {
        reaction: u32,
        group: GroupName,
    },
    Control {
        group: GroupName,
        mode: Control,
    },
    /// `behavior` is a string.
    Interaction {
        object: u32,
        behavior: u32,
        phase: Phase,
    },
}

/// What a group obeys.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Control {
    #[default]
    Scripted,
    Reactive,
    Guided,
}

/// How far an interaction has come.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Phase {
    Begin,
    End,
    Fail,
}

impl Log {
    /// Adds a line to the trace, if one is kept.
    pub fn record(&mut self, shared: &Shared, agent: u64, happening: Happening) {
        if shared.tracing {
            self.trace.push((shared.state.step, agent, happening));
        }
    }
}
