//! Groups: their rules, their reactions and their goals.
//!
//! They act on one thread, before agents decide. A group with nothing to do costs nothing.

pub mod beat;
pub mod blocked;
pub mod flocking;
pub mod formations;
pub mod goals;
pub mod lines;
pub mod meetings;
pub mod members;
pub mod membership;
pub mod prefetching;
pub mod reactions;
pub mod rules;
pub mod shares;
pub mod society;
pub mod stragglers;
pub mod tasks;
pub mod traits;
pub mod walking;

use crate::engine::Engine;
use crate::engine::scripts::Scripts;
use crate::engine::worker::Worker;
use crate::state::Tally;
use crate::state::crowd::Crowd;
use crate::state::log::Log;
use crate::state::objects::Objects;
use crate::state::population::Source;
use crate::state::random::Stream;
use crate::state::shared::Shared;
use crate::state::table::Tables;
use crate::systems::groups::members::Members;
use crate::systems::objects::mechanics::Mechanics;

/// Takes the members of each group through its goals and reactions.
pub struct Goals<'w> {
    pub shared: &'w mut Shared,
    pub tables: &'w mut Tables,
    pub crowd: &'w mut Crowd,
    pub objects: &'w mut Objects,
    pub log: &'w mut Log,
    pub scripts: &'w mut Scripts,
    pub tally: &'w mut Tally,
    pub sources: &'w [Source],
}

/// Tests the scene's rules for each group, and starts the reactions of those that match.
pub struct Rules<'w> {
    pub shared: &'w mut Shared,
    pub tables: &'w mut Tables,
    pub crowd: &'w mut Crowd,
    pub objects: &'w mut Objects,
    pub log: &'w mut Log,
    pub worker: &'w mut Worker,
    pub random: &'w mut Stream,
    pub engine: &'w Engine,
    pub sources: &'w [Source],
}

impl Goals<'_> {
    pub fn mechanics(&mut self) -> Mechanics<'_> {
        Mechanics {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
        }
    }

    pub fn members(&mut self) -> Members<'_> {
        Members {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
        }
    }
}

impl Rules<'_> {
    pub fn members(&mut self) -> Members<'_> {
        Members {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
        }
    }
}
