//! Fetches the next few groups from memory together, ahead of their turns.
//!
//! A turn follows a dozen pointers for each member. In a large crowd, waiting for each in turn would take most of
//! the step. No result depends on any of this.

use crowdc_jobs::prefetch;
use smallvec::SmallVec;

use crate::state::crowd::Crowd;
use crate::state::shared::Shared;
use crate::state::table::Tables;

const GROUPS_AT_ONCE: usize = 12;
const MOST_MEMBERS: usize = 16;
/// A smaller crowd stays in the processor's cache.
const FEWEST_AGENTS: usize = 2000;

/// Fetches some groups that are due, from `first` on. Returns the group after the last of them.
pub fn prefetch_groups(shared: &Shared, tables: &Tables, crowd: &Crowd, first: u32) -> u32 {
    if shared.population < FEWEST_AGENTS {
        return u32::MAX;
    }
    let wakes = (first..).zip(&crowd.wakes[first as usize..]);
    let due = wakes.filter(|&(_, &wake)| wake <= shared.state.step).map(|(group, _)| group);
    let groups: SmallVec<[u32; GROUPS_AT_ONCE]> = due.take(GROUPS_AT_ONCE).collect();
    // Each loop reads only what the one before has asked for.
    for &group in &groups {
        prefetch(&shared.state.groups[group]);
        prefetch(&crowd.conducts[group as usize]);
    }
    for &group in &groups {
        prefetch(shared.state.groups[group].members.as_ptr());
        prefetch(crowd.conducts[group as usize].layers.as_ptr());
    }
    let members =
        || groups.iter().flat_map(|&group| shared.state.groups[group].members.iter().take(MOST_MEMBERS));
    for member in members() {
        prefetch(&crowd.members[member.slot().0 as usize]);
        prefetch(&shared.state.residents[member.slot().0 as usize]);
        shared.motion.prefetch(member.slot());
    }
    for member in members() {
        let resident = shared.resident_in(member.slot());
        prefetch(&tables[resident.table as usize].agent_states[resident.row as usize]);
        prefetch(crowd.members[member.slot().0 as usize].cursors.as_ptr());
    }
    groups.last().map_or(u32::MAX, |last| last + 1)
}
