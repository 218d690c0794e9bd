//! Events on their way, and the record of those that have arrived.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::stage::Handle;

/// One sending of an event.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Letter {
    pub event: u32,
    pub sender: Handle,
    /// The step in which it arrives.
    pub step: u64,
    /// Later letters have higher numbers.
    pub number: u64,
}

/// The last letter of each event that has reached someone.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Heard(ThinVec<Letter>);

impl Heard {
    pub fn letters(&self) -> &[Letter] {
        &self.0
    }

    /// The letters of an event with no new number are forgotten.
    pub fn renumber(&mut self, event: impl Fn(u32) -> Option<u32>) {
        self.0.retain_mut(|letter| event(letter.event).map(|new| letter.event = new).is_some());
    }

    pub fn last(&self, event: u32) -> Option<&Letter> {
        self.0.iter().find(|letter| letter.event == event)
    }

    pub fn add(&mut self, letter: Letter) {
        match self.0.iter_mut().find(|old| old.event == letter.event) {
            Some(old) if old.number < letter.number => *old = letter,
            Some(_) => {}
            None => self.0.push(letter),
        }
    }
}

/// The letters to all, which each agent looks up for itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Mail {
    /// All that were ever sent to all.
    pub to_all: Heard,
    /// Of those, the events that arrive in this step.
    pub arriving: Vec<u32>,
    /// The step after the one in which the last arrives, or 0.
    pub quiet_from: u64,

    sent: u64,
}

impl Mail {
    pub fn letter(&mut self, event: u32, sender: Handle, step: u64) -> Letter {
        self.sent += 1;
        Letter { event, sender, step, number: self.sent }
    }

    pub fn send_to_all(&mut self, letter: Letter) {
        self.to_all.add(letter);
        self.quiet_from = letter.step + 1;
        if !self.arriving.contains(&letter.event) {
            self.arriving.push(letter.event);
        }
    }
}
