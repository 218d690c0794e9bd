//! Read-only views of a world.

pub mod activities;
pub mod agents;
pub mod body_states;
pub mod conditions;
pub mod delays;
pub mod doings;
pub mod islands;
pub mod lints;
pub mod objects;
pub mod parts;
pub mod pending;
pub mod processes;
mod senses;
pub mod troubles;
pub mod vehicles;
pub mod viewpoint;
pub mod whom;
pub mod why;

use crate::state::crowd::Crowd;
use crate::state::objects::Objects;
use crate::state::shared::Shared;
use crate::state::table::Tables;

/// Answers questions about a world, and changes nothing.
pub struct Inspector<'w> {
    pub shared: &'w Shared,
    pub tables: &'w Tables,
    pub crowd: &'w Crowd,
    pub objects: &'w Objects,
}
