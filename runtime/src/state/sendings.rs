//! The sendings of events that carry values. Each one counts, so they are kept here, and not as bits in a frame.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::state::events::SentEvent;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sending {
    pub sent: SentEvent,
    pub values: Arc<[u64]>,
}

/// Those of one agent or scenario.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sendings {
    /// Those to it alone, in the order sent. Some may have been given to its machines already.
    pub arrived: Vec<Sending>,
    pub backlogs: Vec<Backlog>,
}

/// What one machine has been given of one event, and has not taken. It counts only while the machine's bit for the
/// event is set.
#[derive(Clone, Serialize, Deserialize)]
pub struct Backlog {
    /// Where the machine lies in its root's frame.
    pub machine: u32,
    pub event: u32,
    /// The number of the last sending that it was given.
    pub last: u64,
    pub pending: VecDeque<Sending>,
}

impl Sendings {
    pub fn backlog(&self, machine: u32, event: u32) -> Option<&Backlog> {
        self.backlogs.iter().find(|it| (it.machine, it.event) == (machine, event))
    }

    pub fn backlog_mut(&mut self, machine: u32, event: u32) -> &mut Backlog {
        let found = self.backlogs.iter().position(|it| (it.machine, it.event) == (machine, event));
        let index = found.unwrap_or_else(|| {
            self.backlogs.push(Backlog { machine, event, last: 0, pending: VecDeque::new() });
            self.backlogs.len() - 1
        });
        &mut self.backlogs[index]
    }
}

/// Drops the sendings that arrived before that step.
pub fn forget_before(sendings: &mut Vec<Sending>, step: u64) {
    sendings.drain(..sendings.partition_point(|it| it.sent.step < step));
}
