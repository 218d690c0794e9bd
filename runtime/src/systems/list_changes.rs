//! Commits the pushes and removals of shared lists after all other effects, so that until then each item lies where
//! the agents saw it.

use std::cell::Cell;
use std::collections::BTreeMap;

use crowdc_compiler::ir::ListEdit;

use crate::engine::effects::{Batch, Effect, Effects, Origin};
use crate::state::handle::Handle;
use crate::state::shared::Shared;
use crate::state::shared_lists::{ListChange, SharedList};
use crate::state::table::Tables;
use crate::systems::commit::Commit;

/// An agent's handle and its attribute, or `None` for the globals.
type Owner = Option<(u64, u32)>;

#[derive(Default)]
struct Changes<'e> {
    /// By index, so an item that several remove goes once.
    removals: BTreeMap<usize, Asked<'e>>,
    pushes: Vec<Asked<'e>>,
}

type Asked<'e> = (ListChange<'e>, &'e Batch, Origin);

/// By each list's owner and offset.
#[derive(Default)]
pub struct ListChanges<'e>(BTreeMap<(Owner, usize), Changes<'e>>);

/// `None` if its owner has left.
fn list_at<'w>(
    shared: &'w Shared,
    tables: &'w mut Tables,
    owner: Owner,
    offset: usize,
) -> Option<SharedList<'w>> {
    let Some((agent, attribute)) = owner else {
        return Some(SharedList::Global(&shared.state.globals[offset..]));
    };
    let resident = shared.resident(Handle(agent))?;
    let first = shared.program.agents.attributes[attribute as usize].1 as usize + offset;
    let table = &mut tables[resident.table as usize];
    table.wake(resident.row);
    Some(SharedList::Attribute(Cell::from_mut(&mut table.parts(resident.row).0[first..]).as_slice_of_cells()))
}

impl<'e> ListChanges<'e> {
    /// Notes those among some effects, of which none has been committed yet.
    pub fn gather(&mut self, batch: &'e Batch, list: &[Effect], effects: &'e Effects) {
        for effect in list {
            match *effect {
                Effect::EditList { owner, ref change, origin } => {
                    let change = ListChange::read(&effects.words[change.clone()]);
                    let owner = owner.map(|(agent, attribute)| (agent.0, attribute));
                    let changes = self.0.entry((owner, change.offset)).or_default();
                    match change.edit {
                        ListEdit::Push => changes.pushes.push((change, batch, origin)),
                        ListEdit::Remove => {
                            _ = changes.removals.insert(change.index, (change, batch, origin))
                        }
                    }
                }
                // To write a list's size is to clear or replace it, with all that was done to it before.
                Effect::WriteGlobal { offset, .. } => _ = self.0.remove(&(None, offset as usize)),
                Effect::WriteAttribute { agent, attribute, word, .. } => {
                    self.0.remove(&(Some((agent.0, attribute)), word as usize));
                }
                _ => {}
            }
        }
    }

    /// The changes of code that has run by itself.
    pub fn of(batch: &'e Batch, effects: &'e Effects) -> ListChanges<'e> {
        let mut changes = ListChanges::default();
        if effects.changes_lists {
            changes.gather(batch, &effects.list, effects);
        }
        changes
    }

    /// An agent changes its own list at once, while the others decide. So the items that they remove may have moved.
    pub fn follow_owners(&mut self, commit: &mut Commit) {
        for (&(owner, offset), changes) in self.0.iter_mut().filter(|((owner, _), _)| owner.is_some()) {
            let list = list_at(commit.shared, commit.tables, owner, offset);
            let moved = |(change, batch, origin)| {
                let index = list?.find(change)?;
                Some((index, (ListChange { index, ..change }, batch, origin)))
            };
            changes.removals =
                std::mem::take(&mut changes.removals).into_values().filter_map(moved).collect();
        }
    }

    /// A change that fails is raised as a fault.
    pub fn commit(self, commit: &mut Commit) {
        // A list inside an item of another comes first, before that item moves.
        for ((owner, offset), Changes { removals, pushes }) in self.0.into_iter().rev() {
            for (change, batch, origin) in removals.into_values().rev().chain(pushes) {
                let list = list_at(commit.shared, commit.tables, owner, offset);
                if let Some(Err(why)) = list.map(|list| list.apply(change)) {
                    let fault = commit.fault_of(batch, origin, why);
                    commit.shared.errors.raise(fault);
                }
            }
            if let Some(&resident) = owner.and_then(|(agent, _)| commit.shared.resident(Handle(agent))) {
                commit.publish(resident.table, resident.row);
            }
        }
    }
}
