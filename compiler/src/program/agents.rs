//! Agent types and patterns, as the runtime needs them.
//!
//! An *archetype* ([`Archetype`]) is the mix of types that an agent has. It is a root machine, whose frame holds the
//! agent's attributes, its queue of actions and the machines that it `RUNS`.

use crate::Span;
use crate::frame::MachineId;
use crate::ir::FunctionId;

/// The words of an archetype's frame that follow a machine's header.
pub mod words {
    use crate::frame::header;

    /// The archetype's own `MachineId`.
    pub const ARCHETYPE: u32 = header::SIZE;
    /// An attribute lies at the same offset in every archetype that has it.
    pub const ATTRIBUTES: u32 = ARCHETYPE + 1;
}

#[derive(Clone, Debug, Default)]
pub struct Agents {
    /// For each agent type or pattern, its archetypes.
    pub breeds_of: Vec<Vec<MachineId>>,
    /// For each agent type or pattern, where its name is declared.
    pub type_names: Vec<Span>,
    /// The name and the offset of each attribute and sensor.
    pub attributes: Vec<(String, u32)>,
    pub patterns: Vec<Pattern>,
    /// The bodies of patterns' lines, each with the least size of the frame that it runs on.
    pub bodies: Vec<(FunctionId, usize)>,
    /// Whether any code calls `direct`.
    pub directs: bool,
}

#[derive(Clone, Debug)]
pub struct Archetype {
    /// Draws the attributes.
    pub initialise: FunctionId,
    /// For each agent type or pattern, whether the archetype has it.
    pub is_of: Vec<bool>,
    /// The offsets of the words that others can read, of which the world keeps a copy.
    pub published: Vec<u32>,
    /// For each attribute that others can read, where it begins in `published`, if the archetype has it.
    pub published_at: Vec<Option<u32>>,
}

/// What a group's members are.
#[derive(Copy, Clone, Debug)]
pub enum Kind {
    Archetype(MachineId),
    /// The archetype of the group's own agent, and an index into `Agents::patterns`.
    Pattern(MachineId, u32),
}

/// A pattern, as one group of the scene uses it.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    /// The name by which an edit finds the pattern again.
    pub key: String,
    pub parts: Vec<Part>,
    /// An index into `parts` for each member from the first. The last `period` of them repeat.
    pub members: Vec<u32>,
    pub period: usize,
    /// Its highest `MEMBER` number, which is the size of a subgroup.
    pub highest: usize,
    /// The members that have a role, counted from 0.
    pub roles: Vec<usize>,
}

impl Pattern {
    /// The part of a member, counted from 0.
    pub fn part(&self, member: usize) -> &Part {
        let first = self.members.len() - self.period;
        &self.parts[self.members[if member < first { member } else { first + (member - first) % self.period }]
            as usize]
    }
}

/// What the lines of a pattern make of a member.
#[derive(Clone, Debug)]
pub struct Part {
    pub archetype: MachineId,
    pub bodies: Vec<FunctionId>,
    /// The pattern of its subgroup.
    pub leads: Option<u32>,
}
