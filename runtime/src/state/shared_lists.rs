//! Changes to a list that several agents may change in one step: a global, or another agent's attribute.

use std::sync::atomic::Ordering;

use crowdc_compiler::ir::ListEdit;

use crate::state::shared::Shared;

#[derive(Copy, Clone)]
pub struct ListChange<'w> {
    /// Where the list begins among the globals, or in its attribute.
    pub offset: usize,
    capacity: usize,
    edit: ListEdit,
    /// Where the agent saw the item that it removes.
    index: usize,
    item: &'w [u64],
}

impl<'w> ListChange<'w> {
    /// The words are the last arguments of `Host::EditList`.
    pub fn read(words: &'w [u64]) -> ListChange<'w> {
        let [offset, capacity, _, index] = [0, 1, 2, 3].map(|at| words[at] as usize);
        ListChange { offset, capacity, edit: ListEdit::from_code(words[2]), index, item: &words[4..] }
    }

    /// Changes the list whose words `get` and `set` reach. It fails if the list is full.
    ///
    /// Others may have removed items since the agent looked, so its own is sought from where it was toward the front.
    /// If it has gone, nothing is removed.
    pub fn apply(self, get: impl Fn(usize) -> u64, mut set: impl FnMut(usize, u64)) -> Result<(), String> {
        let ListChange { capacity, item, .. } = self;
        let size = get(0) as usize;
        let start_of = |index: usize| 1 + index * item.len();
        if self.edit == ListEdit::Push {
            if size == capacity {
                let noun = if capacity == 1 { "item" } else { "items" };
                return Err(format!("the list is full: it has room for {capacity} {noun}, not {}", size + 1));
            }
            for (at, &word) in (start_of(size)..).zip(item) {
                set(at, word);
            }
            set(0, size as u64 + 1);
            return Ok(());
        }
        let is_it = |index: &usize| (start_of(*index)..).zip(item).all(|(at, &word)| get(at) == word);
        if let Some(index) = (0..size.min(self.index + 1)).rfind(is_it) {
            for at in start_of(index)..start_of(size - 1) {
                set(at, get(at + item.len()));
            }
            set(0, size as u64 - 1);
        }
        Ok(())
    }
}

impl Shared {
    pub fn edit_global_list(&self, change: ListChange) -> Result<(), String> {
        let words = &self.state.globals[change.offset..];
        change.apply(
            |at| words[at].load(Ordering::Relaxed),
            |at, word| words[at].store(word, Ordering::Relaxed),
        )
    }
}
