//! What the vehicles of each `TRAFFIC` have done, and those that are owed to one.

use std::collections::BTreeMap;

use crowdc_motion::traffic::Log;
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fleets {
    /// By the name of the group, so that an edit need not renumber them.
    pub totals: BTreeMap<String, Fleet>,
    /// The declared group of each vehicle that has driven off the map and has not been replaced yet.
    pub replacements: Vec<u32>,
}

#[derive(Copy, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fleet {
    pub left: u64,
    /// The sums over those that have left.
    pub log: Log,
}

impl Fleets {
    pub fn of(&mut self, name: &str) -> &mut Fleet {
        self.totals.entry(name.into()).or_default()
    }
}

impl Fleet {
    pub fn add_gone(&mut self, log: Log) {
        self.left += 1;
        self.log += log;
    }
}
