//! What others can see of agents that have a type: who they are, their attributes, and their parents.

use crowdc_compiler::agents::Breed;
use crowdc_compiler::program::MachineId;
use serde::{Deserialize, Serialize};

use crate::stage::{Handle, Resident, Stage};

/// The agents of one breed, in the order of its herd's rows.
#[derive(Default)]
pub struct Roster {
    pub agents: Vec<Handle>,
    /// How many of them have a body.
    pub embodied: usize,
    /// Their published words, as those were when the last effects landed.
    pub words: Vec<u64>,
}

impl Roster {
    pub fn remove(&mut self, row: usize) {
        let size = self.words.len() / self.agents.len();
        let last = self.words.len() - size;
        self.words.copy_within(last.., row * size);
        self.words.truncate(last);
        self.agents.swap_remove(row);
    }
}

/// An agent's place in a pattern.
#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Kin {
    pub parent: Handle,
    /// Its group's own agent, which has no body.
    pub head: Handle,
    /// For that one: the value of its group, and how many of those that it is the head of are there.
    pub group: u64,
    pub members: u32,
}

impl Stage {
    pub fn breed_of(&self, resident: &Resident) -> Option<&Breed> {
        self.program.machine(self.machine_of(resident.herd)?).breed.as_ref()
    }

    pub fn is_of(&self, resident: &Resident, ty: u32) -> bool {
        self.breed_of(resident).is_some_and(|breed| breed.is_of[ty as usize])
    }

    /// Of each breed of the type.
    pub fn rosters_of(&self, ty: u32) -> impl Iterator<Item = &Roster> {
        let first = self.program.scene.scenarios.len();
        self.program.agents.breeds_of[ty as usize]
            .iter()
            .map(move |&MachineId(id)| &self.rosters[first + id as usize])
    }

    /// Where in its roster's words an agent's attribute begins.
    pub fn published_at(&self, resident: &Resident, attribute: u32) -> Option<usize> {
        let breed = self.breed_of(resident)?;
        Some(resident.row as usize * breed.published.len() + breed.published_at[attribute as usize]? as usize)
    }

    pub fn kin_of(&self, agent: Handle) -> Kin {
        self.kin.get(agent.slot().0 as usize).copied().unwrap_or_default()
    }

    pub fn is_bodiless(&self, agent: Handle) -> bool {
        agent != Handle::NONE && self.kin_of(agent).head == agent
    }

    /// When the leader of its subgroup has left, it is the group's own agent.
    pub fn parent_of(&self, agent: Handle) -> Handle {
        let kin = self.kin_of(agent);
        if kin.parent == Handle::NONE || self.resident(kin.parent).is_some() { kin.parent } else { kin.head }
    }

    /// The slot of the group that an agent is in, or is the own agent of.
    pub fn group_of(&self, agent: Handle) -> Option<u32> {
        self.resident(agent)?.group.or_else(|| self.groups.slot_of(self.kin_of(agent).group))
    }
}
