//! Agents who come into the world, and those who leave it.

pub mod agents;
pub mod leaving;
pub mod patterns;
pub mod placing;
pub mod sources;
pub mod vehicles;

use crate::engine::scripts::Scripts;
use crate::state::Tally;
use crate::state::crowd::Crowd;
use crate::state::focus::Foci;
use crate::state::log::Log;
use crate::state::objects::Objects;
use crate::state::population::Population;
use crate::state::records::Records;
use crate::state::shared::Shared;
use crate::state::table::Tables;
use crate::systems::commit::Commit;
use crate::systems::deciding::scheduler::Scheduler;
use crate::systems::groups::members::Members;
use crate::systems::objects::Processes;

/// Adds agents to the world, and removes them.
pub struct Spawning<'w> {
    pub shared: &'w mut Shared,
    pub tables: &'w mut Tables,
    pub crowd: &'w mut Crowd,
    pub objects: &'w mut Objects,
    pub log: &'w mut Log,
    pub scripts: &'w mut Scripts,
    pub population: &'w mut Population,
    pub foci: &'w mut Foci,
    pub records: &'w mut Records,
    pub tally: &'w mut Tally,
    pub scheduler: &'w mut Scheduler,
}

impl Spawning<'_> {
    pub fn commit(&mut self) -> Commit<'_> {
        Commit {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
            scripts: self.scripts,
            population: self.population,
            foci: self.foci,
            records: self.records,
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

    pub fn processes(&mut self) -> Processes<'_> {
        Processes {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
            scripts: self.scripts,
            population: self.population,
            foci: self.foci,
            records: self.records,
        }
    }
}
