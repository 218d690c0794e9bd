//! Events on their way, and the record of those that have arrived.

use crate::stage::Handle;

/// One sending of an event.
#[derive(Copy, Clone)]
pub struct Letter {
    pub event: u32,
    pub sender: Handle,
    /// The step in which it arrives.
    pub step: u64,
    /// Later letters have higher numbers.
    pub number: u64,
}

/// The last letter of each event that has reached someone.
#[derive(Default)]
pub struct Heard(Vec<Letter>);

impl Heard {
    pub fn letters(&self) -> &[Letter] {
        &self.0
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

/// The letters to many, which each agent looks up for itself.
#[derive(Default)]
pub struct Mail {
    /// All that were ever sent to all.
    pub to_all: Heard,
    /// Of those, the events that arrive in this step.
    pub arriving: Vec<u32>,
    /// What arrives in this step, for each group.
    pub to_groups: Vec<Heard>,
    /// Whether any of `to_groups` holds a letter.
    pub for_some_group: bool,
    sent: u64,
}

impl Mail {
    pub fn new(groups: usize) -> Mail {
        Mail { to_groups: (0..groups).map(|_| Heard::default()).collect(), ..Mail::default() }
    }

    pub fn letter(&mut self, event: u32, sender: Handle, step: u64) -> Letter {
        self.sent += 1;
        Letter { event, sender, step, number: self.sent }
    }

    pub fn send_to_all(&mut self, letter: Letter) {
        self.to_all.add(letter);
        if !self.arriving.contains(&letter.event) {
            self.arriving.push(letter.event);
        }
    }

    pub fn send_to_group(&mut self, group: usize, letter: Letter) {
        self.to_groups[group].add(letter);
        self.for_some_group = true;
    }

    /// Whether sleepers may have letters that did not wake them.
    pub fn is_for_many(&self) -> bool {
        self.for_some_group || !self.arriving.is_empty()
    }

    /// Forgets what has arrived in this step.
    pub fn clear_arrivals(&mut self) {
        self.arriving.clear();
        if std::mem::take(&mut self.for_some_group) {
            self.to_groups.iter_mut().for_each(|heard| heard.0.clear());
        }
    }
}
