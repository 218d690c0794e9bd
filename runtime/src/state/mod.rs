//! The state of a world, as plain data.
//!
//! A field of any type here is saved, hashed and kept over an edit by its serde derive alone. Caches are marked
//! `#[serde(skip)]`.

pub mod agent;
pub mod archetypes;
pub mod body_language;
pub mod census;
pub mod crowd;
pub mod errors;
pub mod events;
pub mod fleets;
pub mod floors;
pub mod focus;
pub mod groups;
pub mod handle;
pub mod hashing;
pub mod kin;
pub mod log;
pub mod object_words;
pub mod objects;
pub mod orders;
pub mod patterns;
pub mod places;
pub mod population;
pub mod queue;
pub mod random;
pub mod records;
pub mod resources;
pub mod sendings;
pub mod senses;
pub mod shared;
pub mod shared_lists;
pub mod sight;
pub mod table;

use std::time::Duration;

use crowdc_motion::{Bodies, PlaceId};
use serde::{Deserialize, Serialize};

use crate::state::crowd::Crowd;
use crate::state::errors::Interruption;
use crate::state::focus::Foci;
use crate::state::handle::Handle;
use crate::state::objects::Objects;
use crate::state::population::Population;
use crate::state::random::Stream;
use crate::state::records::Records;
use crate::state::shared::SharedState;
use crate::state::table::Tables;

/// All that the systems own. The rest of a world's state is in `SharedState`, and the bodies are in `Motion`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct State {
    pub tables: Tables,
    pub crowd: Crowd,
    pub objects: Objects,
    pub population: Population,
    pub foci: Foci,
    #[serde(default)]
    pub records: Records,
    pub tally: Tally,
    /// The stream that the tests of rules draw from.
    pub rule_random: Stream,
}

/// What a run has done so far.
#[derive(Copy, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub spawned: u64,
    pub left: u64,
    pub agent_steps: u64,
    /// How many turns a budget has given to agents.
    pub turns: u64,
    /// How often a member has passed over a goal, as it had no route there or an object refused it.
    pub skipped_goals: u64,
    /// On the clock, with the commit of effects.
    #[serde(skip)]
    pub deciding: Duration,
    #[serde(skip)]
    pub moving: Duration,
}

/// The whole state of a world, as a snapshot holds it and an edit migrates it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    pub shared: SharedState,
    pub systems: State,
    pub bodies: Bodies,
    pub closed: Vec<PlaceId>,
    /// Under a budget: the last agent to have had a turn, and the table and the row of the next.
    pub turn: Option<(Handle, (u32, usize))>,
    /// Whether a fault has stopped the world.
    #[serde(default)]
    pub is_torn: bool,
    /// A torn state that has none takes its whole step again.
    #[serde(default)]
    pub interruption: Option<Interruption>,
}
