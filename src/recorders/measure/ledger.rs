//! A value for each of some agents, which can go back with a rewind.

use rustc_hash::FxHashMap;

#[derive(Debug)]
pub struct Ledger<V> {
    values: FxHashMap<u64, V>,
    /// Each change, with its step, the agent's id and the value before.
    changes: Option<Vec<(u64, u64, Option<V>)>>,
}

impl<V> Default for Ledger<V> {
    fn default() -> Self {
        Ledger { values: FxHashMap::default(), changes: None }
    }
}

impl<V: Copy + PartialEq> Ledger<V> {
    /// Lets it be rewound as far as its present state.
    pub fn keep_history(&mut self) {
        self.changes.get_or_insert_default();
    }

    pub fn get(&self, id: u64) -> Option<V> {
        self.values.get(&id).copied()
    }

    /// In the order of the ids.
    pub fn entries(&self) -> Vec<(u64, V)> {
        let mut entries: Vec<_> = self.values.iter().map(|(&id, &value)| (id, value)).collect();
        entries.sort_unstable_by_key(|&(id, _)| id);
        entries
    }

    pub fn set(&mut self, step: u64, id: u64, value: Option<V>) {
        let before = self.replace(id, value);
        if let Some(changes) = self.changes.as_mut().filter(|_| before != value) {
            changes.push((step, id, before));
        }
    }

    /// Undoes the changes of later steps.
    pub fn rewind(&mut self, step: u64) {
        while let Some((_, id, before)) = self.changes.as_mut().and_then(|all| all.pop_if(|it| it.0 > step)) {
            self.replace(id, before);
        }
    }

    fn replace(&mut self, id: u64, value: Option<V>) -> Option<V> {
        match value {
            Some(value) => self.values.insert(id, value),
            None => self.values.remove(&id),
        }
    }
}
