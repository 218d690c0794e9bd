//! Changes to a list that several agents may change in one step: a global, or another agent's attribute.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use crowdc_compiler::ir::ListEdit;

#[derive(Copy, Clone)]
pub struct ListChange<'w> {
    /// Where the list begins among the globals, or in its attribute.
    pub offset: usize,
    pub capacity: usize,
    pub edit: ListEdit,
    /// Where the agent saw the item that it removes.
    pub index: usize,
    pub item: &'w [u64],
}

/// The words of a list, from its size on.
#[derive(Copy, Clone)]
pub enum SharedList<'w> {
    Global(&'w [AtomicU64]),
    Attribute(&'w [Cell<u64>]),
}

impl<'w> ListChange<'w> {
    /// The words are the last arguments of `Host::EditList`.
    pub fn read(words: &'w [u64]) -> ListChange<'w> {
        let [offset, capacity, _, index] = [0, 1, 2, 3].map(|at| words[at] as usize);
        ListChange { offset, capacity, edit: ListEdit::from_code(words[2]), index, item: &words[4..] }
    }

    fn start_of(self, index: usize) -> usize {
        1 + index * self.item.len()
    }
}

impl SharedList<'_> {
    fn get(self, at: usize) -> u64 {
        match self {
            SharedList::Global(words) => words[at].load(Ordering::Relaxed),
            SharedList::Attribute(words) => words[at].get(),
        }
    }

    fn set(self, at: usize, word: u64) {
        match self {
            SharedList::Global(words) => words[at].store(word, Ordering::Relaxed),
            SharedList::Attribute(words) => words[at].set(word),
        }
    }

    /// Where the item of a removal is now that the list's owner may have taken others out.
    pub fn find(self, change: ListChange) -> Option<usize> {
        let is_it = |index: &usize| {
            (change.start_of(*index)..).zip(change.item).all(|(at, &word)| self.get(at) == word)
        };
        (0..(self.get(0) as usize).min(change.index + 1)).rfind(is_it)
    }

    /// It fails if the list is full.
    pub fn apply(self, change: ListChange) -> Result<(), String> {
        let ListChange { capacity, item, index, .. } = change;
        let size = self.get(0) as usize;
        match change.edit {
            ListEdit::Push if size == capacity => {
                let noun = if capacity == 1 { "item" } else { "items" };
                return Err(format!("the list is full: it has room for {capacity} {noun}, not {}", size + 1));
            }
            ListEdit::Push => {
                (change.start_of(size)..).zip(item).for_each(|(at, &word)| self.set(at, word));
                self.set(0, size as u64 + 1);
            }
            ListEdit::Remove if index < size => {
                for at in change.start_of(index)..change.start_of(size - 1) {
                    self.set(at, self.get(at + item.len()));
                }
                self.set(0, size as u64 - 1);
            }
            ListEdit::Remove => {}
        }
        Ok(())
    }
}
