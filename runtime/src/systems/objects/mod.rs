//! Smart objects. Their processes run on one thread, after the agents' effects have been committed.
//!
//! A process sleeps until something wakes it, so an idle object costs nothing.

pub mod ground;
pub mod hands;
pub mod interactions;
pub mod jams;
pub mod lifecycle;
pub mod mechanics;
pub mod moving;
pub mod passages;
pub mod players;
pub mod pulses;
pub mod queues;
pub mod refusals;
pub mod requests;
pub mod running;
pub mod users;
pub mod watchdog;

use crate::engine::scripts::Scripts;
use crate::state::crowd::Crowd;
use crate::state::focus::Foci;
use crate::state::log::Log;
use crate::state::objects::Objects;
use crate::state::population::Population;
use crate::state::records::Records;
use crate::state::shared::Shared;
use crate::state::table::Tables;
use crate::systems::commit::Commit;
use crate::systems::groups::members::Members;
use crate::systems::movement::Movement;
use crate::systems::objects::mechanics::Mechanics;

/// Runs the behaviours of objects. Their effects are committed at once.
pub struct Processes<'w> {
    pub shared: &'w mut Shared,
    pub tables: &'w mut Tables,
    pub crowd: &'w mut Crowd,
    pub objects: &'w mut Objects,
    pub log: &'w mut Log,
    pub scripts: &'w mut Scripts,
    pub population: &'w mut Population,
    pub foci: &'w mut Foci,
    pub records: &'w mut Records,
}

impl Processes<'_> {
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

    pub fn movement(&mut self) -> Movement<'_> {
        Movement {
            shared: self.shared,
            tables: self.tables,
            crowd: self.crowd,
            objects: self.objects,
            log: self.log,
        }
    }
}
