//! Events on their way, and the record of those that have arrived.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::state::handle::Handle;
use crate::state::sendings::Sending;

/// One sending of an event.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct SentEvent {
    pub event: u32,
    pub sender: Handle,
    /// The step in which it arrives.
    pub step: u64,
    /// Later events have higher numbers.
    pub number: u64,
}

/// The last event of each event that has reached someone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Inbox(ThinVec<SentEvent>);

impl Inbox {
    pub fn events(&self) -> &[SentEvent] {
        &self.0
    }

    /// The events of an event with no new number are forgotten.
    pub fn renumber(&mut self, event: impl Fn(u32) -> Option<u32>) {
        self.0.retain_mut(|sent| event(sent.event).map(|new| sent.event = new).is_some());
    }

    pub fn last(&self, event: u32) -> Option<&SentEvent> {
        self.0.iter().find(|sent| sent.event == event)
    }

    pub fn add(&mut self, sent: SentEvent) {
        match self.0.iter_mut().find(|old| old.event == sent.event) {
            Some(old) if old.number < sent.number => *old = sent,
            Some(_) => {}
            None => self.0.push(sent),
        }
    }
}

/// The events to all, which each agent looks up for itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Broadcasts {
    /// The last sending of each event that was ever sent to all.
    pub to_all: Inbox,
    /// The events to all that arrive in this step.
    pub arriving: Vec<u32>,
    /// The step after the one in which the last arrives, or 0.
    pub quiet_from: u64,

    sent: u64,
    /// The sendings with values that someone has yet to read, in the order sent.
    #[serde(default)]
    pub sendings: Vec<Sending>,
}

impl Broadcasts {
    /// Numbers an event that is about to be sent.
    pub fn stamp(&mut self, event: u32, sender: Handle, step: u64) -> SentEvent {
        self.sent += 1;
        SentEvent { event, sender, step, number: self.sent }
    }

    pub fn send_to_all(&mut self, sent: SentEvent, sending: Option<&Sending>) {
        self.sendings.extend(sending.cloned());
        self.to_all.add(sent);
        self.quiet_from = sent.step + 1;
        if !self.arriving.contains(&sent.event) {
            self.arriving.push(sent.event);
        }
    }
}
