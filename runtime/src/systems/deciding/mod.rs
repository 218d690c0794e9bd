//! The phase in which scenarios, and then agents in parallel, run their machines.

pub mod chunk;
mod due;
mod prefetch;
mod recovery;
mod round;
pub mod scheduler;
mod turns;

use std::sync::Mutex;
use std::time::Instant;

use crate::engine::Engine;
use crate::engine::effects::{Batch, Steering};
use crate::engine::threads::with_deep_stack;
use crate::engine::worker::Worker;
use crate::state::errors::Culprit;
use crate::state::focus::Foci;
use crate::state::handle::Handle;
use crate::state::shared::Shared;
use crate::state::table::Tables;
use crate::systems::deciding::chunk::Chunk;
use crate::systems::deciding::round::Round;
use crate::systems::deciding::scheduler::Scheduler;

/// How many agents a worker takes at a time, at the least. A smaller crowd decides on one thread.
const LEAST_CHUNK: usize = 256;

/// Runs machines. Each agent writes only to its own row of a table, and to its worker's list of effects.
pub struct Deciding<'w> {
    pub shared: &'w Shared,
    pub engine: &'w Engine,
    pub foci: &'w Foci,
    pub sleep: bool,
    pub tables: &'w mut Tables,
    pub scheduler: &'w mut Scheduler,
    pub workers: &'w mut [Worker],
}

/// Returns what is left of the chunks.
fn run_chunks<'a, Chunks: Iterator<Item = Chunk<'a>> + Send>(
    chunks: Chunks,
    round: &Round,
    workers: &mut [Worker],
) -> Option<Chunks> {
    let chunks = Mutex::new(chunks);
    crowdc_jobs::for_each(workers, |_, worker| {
        with_deep_stack(|| {
            while let Some(chunk) = chunks.lock().ok().and_then(|mut chunks| chunks.next()) {
                round.run(chunk, worker);
            }
            // The commit then has only to merge the workers' batches.
            worker.scratch.effects.batches.sort_unstable_by_key(Batch::order);
        })
    });
    chunks.into_inner().ok()
}

impl Deciding<'_> {
    pub fn run_scenario(&mut self, index: usize) {
        let mut round = Round::new(self.shared, self.engine, self.foci, self.sleep, false);
        let interruption = self.shared.errors.interruption.as_ref();
        round.is_retaking =
            interruption.is_some_and(|it| it.failed.contains_key(&Culprit::Scenario(index as u32)));
        round.run(Chunk::of(index, &mut self.tables[index]), &mut self.workers[0]);
    }

    /// Gives these agents a turn each, whatever the budget and the level of detail. Their ids must rise.
    pub fn run_again(&mut self, agents: impl Iterator<Item = Handle>) {
        let everywhere = Foci::default();
        let mut round = Round::new(self.shared, self.engine, &everywhere, self.sleep, false);
        round.is_retaking = true;
        let worker = &mut self.workers[0];
        for resident in agents.filter_map(|agent| self.shared.resident(agent)) {
            let table = &mut self.tables[resident.table as usize];
            if !table.wake(resident.row).is_led {
                // The body of a runaway has not been told of its order.
                worker.scratch.effects.steerings.push((resident.agent.slot(), Steering::Order));
            }
            let mut rows = Chunk::of(resident.table as usize, table);
            rows.take(resident.row as usize);
            round.run(rows.take(1), worker);
        }
    }
}

impl Deciding<'_> {
    pub fn run_agents(&mut self, began: Instant) {
        let shared = &self.shared;
        let scheduler = &mut self.scheduler;
        let round = Round::new(shared, self.engine, self.foci, self.sleep, scheduler.is_capped());
        if let (Some(count), None) = (scheduler.budget.agents, scheduler.budget.time) {
            scheduler.pick(count, shared, self.tables);
        }
        let tables = self.tables.iter_mut().enumerate().skip(shared.program.scene.scenarios.len());
        let running = tables.filter(|(_, table)| table.machine.is_some() || shared.program.agents.directs);
        let wholes = running.map(|(index, table)| Chunk::of(index, table));
        let busy = shared.population.div_ceil(LEAST_CHUNK).clamp(1, self.workers.len());
        let workers = &mut self.workers[..busy];
        // Among sleepers, a small chunk has too few who wake to be worth taking.
        let rows = if busy == 1 { usize::MAX } else { LEAST_CHUNK.max(shared.population / (16 * busy)) };
        match (scheduler.budget.time, scheduler.budget.agents) {
            (None, None) => _ = run_chunks(wholes.flat_map(|whole| whole.pieces(rows)), &round, workers),
            (None, Some(_)) => {
                run_chunks(
                    wholes
                        .flat_map(|whole| scheduler.picked_of(whole))
                        .flat_map(|run| run.pieces(LEAST_CHUNK)),
                    &round,
                    workers,
                );
            }
            (Some(time), _) => {
                let decisions =
                    |workers: &[Worker]| workers.iter().map(|worker| worker.decisions).sum::<u64>();
                let before = decisions(workers);
                let dealt = Instant::now();
                let dealer =
                    run_chunks(scheduler.deal(wholes, shared.state.step, began, time), &round, workers);
                scheduler.note_round(
                    dealer.and_then(|it| it.next),
                    decisions(workers) - before,
                    dealt.elapsed() * workers.len() as u32,
                );
            }
        }
    }
}
