//! Wakes the sleeping agents whose senses would now give another answer.
//!
//! It runs just before the agents decide, on the world that they will see. So an agent that sleeps does what it would
//! have done by asking in every step. None of this is state: a world that is loaded wakes everyone, and they ask again.

use std::collections::BTreeMap;

use crate::engine::worker::Worker;
use crate::state::handle::Handle;
use crate::state::senses::{Effort, FEW, Watch};
use crate::state::shared::Shared;
use crate::state::table::Tables;

/// How many watches one job tests.
const CHUNK: usize = 512;
/// Where a type has so many watches for each of its agents, those who are near them are found from their side.
const WATCHES_EACH: usize = 8;

#[derive(Default)]
pub struct Lookouts {
    /// Each with the step in which it was collected.
    watches: Vec<(Watch, u64)>,
    /// By slot: the step in which its latest watches were collected. Older ones are from an earlier turn.
    collected: Vec<u64>,
    /// By slot: the last step in which it was found near an agent of a type that many watch for.
    near: Vec<u64>,
    /// The watches to test in this step, each with whether its answer has changed.
    tests: Vec<(Watch, bool)>,
}

/// Those who watch for one type.
#[derive(Default)]
struct Watchers {
    count: usize,
    reach: f64,
    are_marked: bool,
}

impl Lookouts {
    pub fn wake_watchers(&mut self, shared: &Shared, tables: &mut Tables, workers: &mut [Worker]) {
        self.collect(shared, workers);
        if self.watches.is_empty() {
            return;
        }
        let step = shared.state.step;
        // One who is due anyway will ask again, if it still cares.
        self.watches.retain(|&(Watch { sensing, .. }, since)| {
            let resident = shared.resident(sensing.agent);
            since == self.collected[sensing.agent.slot().0 as usize]
                && resident.is_some_and(|it| tables[it.table as usize].wakes[it.row as usize] > step)
        });
        self.choose_tests(shared);
        crowdc_jobs::for_each(self.tests.chunks_mut(CHUNK), |_, tests| {
            for (watch, has_changed) in tests {
                *has_changed = watch.sensing.nearest(shared, &mut Effort::default()) != watch.answer;
            }
        });
        for (watch, _) in self.tests.drain(..).filter(|&(_, has_changed)| has_changed) {
            let resident = shared.resident_in(watch.sensing.agent.slot());
            tables[resident.table as usize].wake(resident.row);
        }
    }

    fn collect(&mut self, shared: &Shared, workers: &mut [Worker]) {
        let step = shared.state.step;
        for watch in workers.iter_mut().flat_map(|worker| worker.scratch.watches.drain(..)) {
            let slot = watch.sensing.agent.slot().0 as usize;
            self.collected.resize(self.collected.len().max(slot + 1), 0);
            self.collected[slot] = step;
            self.watches.push((watch, step));
        }
    }

    /// Leaves out the watches that sensed nobody, and have nobody of their type within reach now.
    fn choose_tests(&mut self, shared: &Shared) {
        let step = shared.state.step;
        let mut by_type = BTreeMap::<u32, Watchers>::new();
        for (Watch { sensing, .. }, _) in &self.watches {
            if let Some(ty) = sensing.among {
                let watchers = by_type.entry(ty).or_default();
                watchers.count += 1;
                watchers.reach = watchers.reach.max(sensing.reach(shared));
            }
        }
        self.near.resize(shared.state.residents.len(), u64::MAX);
        for (&ty, watchers) in &mut by_type {
            // Looking round costs as much as there are people about, but a few agents cost a watcher almost nothing.
            let count = shared.count_of(ty);
            watchers.are_marked = count * WATCHES_EACH <= watchers.count
                && (count > FEW || 4 * watchers.count >= shared.population);
            for body in shared.bodies_of(ty).take_while(|_| watchers.are_marked) {
                let mark = |slot: crowdc_motion::Slot, _| self.near[slot.0 as usize] = step;
                shared.motion.within_view(shared.motion.location(body), watchers.reach, mark);
            }
        }
        let may_change = |&Watch { sensing, answer }: &Watch| {
            answer != Handle::NONE
                || sensing.among.is_none_or(|ty| !by_type[&ty].are_marked)
                || self.near[sensing.agent.slot().0 as usize] == step
                // Nobody finds a group's own agent.
                || shared.is_bodiless(sensing.agent)
        };
        self.tests
            .extend(self.watches.iter().map(|&(watch, _)| watch).filter(may_change).map(|it| (it, false)));
    }
}
