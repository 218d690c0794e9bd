//! Interns strings, events and statuses. None of them needs a declaration, so each gets its number at first use.

use rustc_hash::FxHashMap;

use crate::compounds::Shape;
use crate::{Program, Type};

pub struct Pools {
    /// String `n` is at `n`. The first is the empty string.
    pub strings: Vec<String>,
    string_ids: FxHashMap<String, usize>,
    /// Event `n` is at `n - 1`, spelt as at its first use.
    pub events: Vec<String>,
    /// The events' numbers, by their names in lower case.
    pub event_ids: FxHashMap<String, usize>,
    /// Status `n` is at `n - 1`, spelt as at its first use.
    pub statuses: Vec<String>,
    /// The statuses' numbers, by their names in lower case.
    pub status_ids: FxHashMap<String, usize>,
    /// The types of arrays and lists. Two with one shape are the same.
    pub sequences: FxHashMap<Shape, Type>,
}

impl Pools {
    pub fn new() -> Pools {
        Pools {
            strings: vec![String::new()],
            string_ids: FxHashMap::from_iter([(String::new(), 0)]),
            events: Vec::new(),
            event_ids: FxHashMap::default(),
            statuses: Vec::new(),
            status_ids: FxHashMap::default(),
            sequences: FxHashMap::default(),
        }
    }

    pub fn string(&mut self, text: &str) -> usize {
        *self.string_ids.entry(text.into()).or_insert_with(|| {
            self.strings.push(text.into());
            self.strings.len() - 1
        })
    }

    pub fn text_of(&self, string: usize) -> &str {
        &self.strings[string]
    }

    pub fn event(&mut self, name: &str) -> usize {
        let name = without_alias(name);
        *self.event_ids.entry(name.to_lowercase()).or_insert_with(|| {
            self.events.push(name.into());
            self.events.len()
        })
    }

    pub fn status(&mut self, name: &str) -> usize {
        *self.status_ids.entry(name.to_lowercase()).or_insert_with(|| {
            self.statuses.push(name.into());
            self.statuses.len()
        })
    }

    pub fn store_in(self, program: &mut Program) {
        program.strings = self.strings;
        program.events = self.events;
        program.crowd.statuses = self.statuses;
    }
}

/// All files share their events, so `x.alarm` is `alarm`.
pub fn without_alias(event: &str) -> &str {
    event.split_once('.').map_or(event, |(_, name)| name)
}
