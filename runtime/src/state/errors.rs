//! Run-time errors on their way to the host, and what is left of a step that one has interrupted.
//!
//! A system does not give up in the middle of its work. It raises the fault here, and stops where it can go on later.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::Fault;
use crate::state::handle::Handle;
use crate::state::objects::Serial;

#[derive(Default)]
pub struct Errors {
    /// Whether an agent's fault stops that agent, and not the world.
    pub stops_agents: bool,
    /// The first fault that stops the world.
    pub fatal: Option<Fault>,
    /// By id, the first fault of each agent that is about to be stopped.
    pub of_agents: BTreeMap<u64, Fault>,
    pub interruption: Option<Interruption>,
}

/// What is left to do of a step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Interruption {
    pub stage: Stage,
    /// The turns to take again, each with the effects that it has had already.
    pub failed: BTreeMap<Culprit, Committed>,
    pub rules: Option<RuleCursor>,
    /// Whether some groups have yet to be taken through their goals.
    pub has_goals_left: bool,
    /// What was printed after the error. It comes out when the step goes on.
    pub printed: String,
}

/// The parts of a step that run scripts, in order.
#[derive(Copy, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    Deciding,
    Objects,
    Population,
}

#[derive(Copy, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Culprit {
    Rules,
    Scenario(u32),
    Agent(Handle),
    Process(Serial),
}

/// How often a turn has had each effect, by that effect's digest.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Committed(pub BTreeMap<u64, u32>);

/// Where the testing of the rules goes on.
#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct RuleCursor {
    pub chapter: usize,
    pub group: u32,
    /// The event of the last rule that has matched for that group, or 0.
    pub event: u32,
}

impl Errors {
    pub fn stops(&self, agent: Handle) -> bool {
        self.stops_agents && agent != Handle::NONE
    }

    #[cold]
    pub fn raise(&mut self, fault: Fault) {
        match fault.agent.filter(|_| self.stops_agents) {
            Some(id) => _ = self.of_agents.entry(id).or_insert(fault),
            None => _ = self.fatal.get_or_insert(fault),
        }
    }

    /// Fails with any fault that has been raised. It is for work that is undone if it fails, such as an edit.
    pub fn refuse(&mut self) -> Result<(), Fault> {
        let of_agents = std::mem::take(&mut self.of_agents);
        self.fatal.take().or(of_agents.into_values().next()).map_or(Ok(()), Err)
    }

    /// Notes that the step will not be completed.
    pub fn interrupt(&mut self) -> &mut Interruption {
        self.interruption.get_or_insert_default()
    }
}
