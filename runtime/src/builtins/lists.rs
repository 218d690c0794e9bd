//! The lists that last for one step, and changes to those that agents share.
//!
//! The former lie one after another, and the last is dropped first.

use std::marker::PhantomData;

use crowdc_compiler::ir::Site;
use crowdc_compiler::limits;

use crate::builtins::agents::published;
use crate::builtins::types::{Fallible, List, Word};
use crate::engine::context::Context;
use crate::engine::effects::Effect;
use crate::state::handle::Handle;
use crate::state::shared_lists::{ListChange, SharedList};

pub fn list<T: Word>(context: &mut Context, items: impl IntoIterator<Item = T>) -> List<T> {
    let lists = &mut context.scratch.lists;
    let start = lists.len();
    lists.extend(items.into_iter().map(T::to_word));
    List(start..lists.len(), PhantomData)
}

pub fn list_by_id(context: &mut Context, agents: impl IntoIterator<Item = Handle>) -> List<Handle> {
    let agents = list(context, agents);
    context.scratch.lists[agents.0.clone()].sort_unstable();
    agents
}

/// Adds so many words, and gives where they begin.
pub fn reserve(context: &mut Context, words: usize) -> Fallible<usize> {
    let lists = &mut context.scratch.lists;
    let start = lists.len();
    if (start + words) as u64 > limits::SCRATCH_WORDS {
        return Err(format!(
            "the lists that are being passed would hold more than {} values",
            limits::SCRATCH_WORDS
        ));
    }
    lists.resize(start + words, 0);
    context.list_items = lists.as_mut_ptr();
    Ok(start)
}

/// `attribute` counts from 1, and is 0 for a global. A scenario's change to a global is immediate.
pub fn edit(context: &mut Context, agent: Handle, attribute: u32, words: &[u64], site: Site) -> Fallible {
    let owner = attribute.checked_sub(1).map(|attribute| (agent, attribute));
    if let Some((agent, attribute)) = owner {
        published(context, agent, attribute)?;
    } else if context.agent_state.agent == Handle::NONE {
        let change = ListChange::read(words);
        return SharedList::Global(&context.shared.state.globals[change.offset..]).apply(change);
    }
    let change = context.keep_words(words);
    context.scratch.effects.changes_lists = true;
    context.effect(Effect::EditList { owner, change, origin: context.origin(site) });
    Ok(())
}

/// Forgets the list that begins at `start`, and all later ones.
pub fn forget(context: &mut Context, start: usize) {
    context.scratch.lists.truncate(start);
}
