//! References to agents and to targets.

use crowdc_compiler::limits;
use crowdc_motion::{Location, PlaceId, PlaceSetId, Slot};
use serde::{Deserialize, Serialize};

/// A script's reference to an agent: its id, and the slot of its body. Ids are never used again,
/// so the id tells whether the slot is still that agent's. Handles are ordered as their ids are.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Handle(pub u64);

impl Handle {
    pub const NONE: Handle = Handle(0);
    pub const SLOT_BITS: u32 = limits::AGENTS.ilog2() + 1;

    pub fn new(id: u64, slot: Slot) -> Handle {
        Handle((id << Handle::SLOT_BITS) | u64::from(slot.0))
    }

    pub fn id(self) -> u64 {
        self.0 >> Handle::SLOT_BITS
    }

    pub fn slot(self) -> Slot {
        Slot((self.0 & ((1 << Handle::SLOT_BITS) - 1)) as u32)
    }
}

/// A target as a script gives it.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Destination {
    Nowhere,
    Place(PlaceId),
    Point(Location),
    Agent(Handle),
    /// The quickest of the places with a tag.
    AnyOf(PlaceSetId),
}

/// Who has a body's slot, and where the rest of that agent is kept.
#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Resident {
    pub agent: Handle,
    /// A slot of `Shared::groups`.
    pub group: Option<u32>,
    pub table: u32,
    pub row: u32,
}
