//! Gives the rows of a chunk their turns: by a sweep in native code where it can, and else one by one.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use crowdc_compiler::ir::Register;
use crowdc_compiler::program::Machine;

use crate::engine::context::Context;
use crate::engine::effects::Effects;
use crate::engine::native::sweep::Sweep;
use crate::engine::worker::Worker;
use crate::engine::{Engine, Ready, Stacks};
use crate::error::Faulted;
use crate::state::agent::AgentState;
use crate::state::focus::Foci;
use crate::state::handle::Handle;
use crate::state::orders::Level;
use crate::state::shared::Shared;
use crate::state::table::{Table, is_alive, is_fresh};
use crate::systems::deciding::chunk::Chunk;
use crate::systems::deciding::due::Due;

/// The loop turns that an agent gets after another has spent all its own.
const TRIAL_FUEL: u64 = 1000;

pub struct Round<'a> {
    pub(super) shared: &'a Shared,
    pub(super) engine: &'a Engine,
    foci: &'a Foci,
    sleep: bool,
    /// Whether there is a budget.
    is_capped: bool,
    /// Whether its turns have failed before in this step.
    pub(super) is_retaking: bool,
    /// The lowest agent that has spent its fuel, if that stops the world. Each of those after it might take as long, so
    /// they get only a trial. If that is not enough, it is undone, and the agent has its turn when the step goes on.
    first_spent: AtomicU64,
}

/// What all the rows of one table run.
struct TableCode<'a> {
    machine: Option<&'a Machine>,
    step: Option<Ready<'a>>,
    /// The offsets of the attributes that others read.
    published: &'a [u32],
}

impl<'a> Round<'a> {
    pub fn new(
        shared: &'a Shared,
        engine: &'a Engine,
        foci: &'a Foci,
        sleep: bool,
        is_capped: bool,
    ) -> Round<'a> {
        let first_spent = AtomicU64::new(u64::MAX);
        Round { shared, engine, foci, sleep, is_capped, is_retaking: false, first_spent }
    }

    pub fn run(&self, mut chunk: Chunk, worker: &mut Worker) {
        let shared = self.shared;
        let id = shared.machine_of(chunk.table);
        let machine = id.map(|id| shared.program.machine(id));
        let archetype = machine.and_then(|machine| machine.archetype.as_ref());
        let code = TableCode {
            machine,
            step: machine
                .filter(|it| it.is_root && !self.is_retaking)
                .map(|it| self.engine.ready(it.step, chunk.frame_size, shared)),
            published: archetype.map_or(&[], |archetype| &archetype.published),
        };
        let is_scenario = (chunk.table as usize) < shared.program.scene.scenarios.len();
        let sweep =
            id.filter(|_| !is_scenario && self.may_sweep()).and_then(|id| self.engine.sweep(id, shared));
        let mut nobody = AgentState::new(Handle::NONE, Default::default());
        let count = chunk.wakes.len();
        // Each search comes a turn early, so that its rows are on their way while those before it run.
        let search = |chunk: &Chunk, from: usize| {
            let found = (from < count).then(|| Due::next(chunk.wakes, from, self.due()))?;
            for &row in found.apart() {
                chunk.prefetch(row..row + 1, true);
            }
            Some(found)
        };
        let mut upcoming = search(&chunk, 0);
        while let Some(found) = upcoming {
            upcoming = search(&chunk, found.run.end);
            if found.run.is_empty() {
                self.take_turns(&code, &mut chunk, found.apart().iter().copied(), &mut nobody, worker);
                continue;
            }
            let stretch = chunk.rows_at_once();
            let mut with_agent_states = false;
            for first in found.run.clone().step_by(stretch) {
                chunk.prefetch(first + 2 * stretch..first + 3 * stretch, with_agent_states);
                let rows = first..found.run.end.min(first + stretch);
                worker.scratch.ended_turns = 0;
                match &sweep {
                    Some(sweep) => self.sweep(sweep, &code, &mut chunk, rows, &mut nobody, worker),
                    None => self.take_turns(&code, &mut chunk, rows, &mut nobody, worker),
                }
                with_agent_states = 2 * worker.scratch.ended_turns > stretch;
            }
        }
        if self.is_capped {
            let step = shared.state.step;
            worker.turns += count as u64;
            for from in chunk.unserved_from {
                worker.longest_wait = worker.longest_wait.max(step - std::mem::replace(from, step + 1));
            }
        }
    }

    /// Who wakes by this step runs.
    fn due(&self) -> u64 {
        if self.sleep { self.shared.state.step } else { u64::MAX }
    }

    /// Whether a row's wake alone says if it runs, and what it needs.
    fn may_sweep(&self) -> bool {
        let state = &self.shared.state;
        self.sleep
            && !self.is_capped
            && !self.shared.tracing
            && self.foci.all.is_empty()
            && state.broadcasts.quiet_from <= state.step
    }

    fn sweep(
        &self,
        sweep: &Sweep,
        code: &TableCode,
        chunk: &mut Chunk,
        rows: Range<usize>,
        nobody: &mut AgentState,
        worker: &mut Worker,
    ) {
        if !self.shared.state.directed.is_empty() {
            for row in rows.clone() {
                if chunk.wakes[row] <= self.due() && chunk.agent_states[row].direction.is_some() {
                    chunk.wakes[row] = Table::DISTURBED;
                }
            }
        }
        let Range { start: mut row, end } = rows;
        while row < end {
            let left_out = match self.first_spent.load(Ordering::Relaxed) {
                u64::MAX => {
                    chunk.wakes[row..end].iter().take_while(|&&wake| wake == Table::DISTURBED).count()
                }
                _ => end - row,
            };
            if left_out > 0 {
                self.take_turns(code, chunk, row..row + left_out, nobody, worker);
                row += left_out;
                continue;
            }
            let first = row;
            let mut context = Context::new(self.shared, nobody, &mut worker.scratch);
            let swept = sweep.run(
                chunk.table,
                &mut chunk.wakes[row..end],
                &mut chunk.frames[row * chunk.frame_size..end * chunk.frame_size],
                &mut chunk.agent_states[row..end],
                &mut worker.stacks.scratch,
                &mut context,
            );
            row += swept.rows;
            worker.decisions += swept.turns;
            if let Some(ran) = swept.unconcluded {
                let frame = &chunk.frames[row * chunk.frame_size..][..chunk.frame_size];
                chunk.wakes[row] = self.conclude(chunk.table, ran, frame, &mut context);
                worker.decisions += 1;
                row += 1;
            }
            for row in (first..row).take_while(|_| !code.published.is_empty()) {
                let frame = &chunk.frames[row * chunk.frame_size..][..chunk.frame_size];
                self.publish(code, chunk.table, chunk.first_row + row, frame, &mut worker.scratch.effects);
            }
        }
    }

    /// The rows must rise.
    fn take_turns(
        &self,
        code: &TableCode,
        chunk: &mut Chunk,
        rows: impl Iterator<Item = usize>,
        nobody: &mut AgentState,
        worker: &mut Worker,
    ) {
        let shared = self.shared;
        let due = self.due();
        let count = chunk.wakes.len();
        let Worker { scratch, stacks, decisions, .. } = worker;
        let mut context = Context::new(shared, nobody, scratch);
        let mut agent_states = &mut chunk.agent_states[..];
        for row in rows {
            if chunk.wakes[row] > due {
                continue;
            }
            let skipped = row + agent_states.len() - count;
            let agent_state;
            (agent_state, agent_states) = agent_states[skipped..].split_first_mut().expect("the rows rise");
            let frame = &mut chunk.frames[row * chunk.frame_size..][..chunk.frame_size];
            let since = if self.is_capped { chunk.unserved_from[row] } else { shared.state.step };
            if !is_alive(frame) && agent_state.direction.is_none() {
                chunk.wakes[row] = u64::MAX;
            } else if self.foci.lets_decide(shared, agent_state.agent, since) || is_fresh(frame) {
                let is_usual = self.is_usual(agent_state, frame);
                context.turn_to(agent_state);
                if context.agent_state.agent.0 > self.first_spent.load(Ordering::Relaxed) {
                    chunk.wakes[row] = self.take_trial(code, chunk.table, frame, stacks, &mut context);
                    self.publish(
                        code,
                        chunk.table,
                        chunk.first_row + row,
                        frame,
                        &mut context.scratch.effects,
                    );
                    continue;
                }
                let ran = match &code.step {
                    Some(step) if is_usual => step.run(None, frame, stacks, &mut context),
                    _ => self.step_unusual(code.machine, frame, stacks, &mut context),
                };
                chunk.wakes[row] = self.conclude(chunk.table, ran, frame, &mut context);
                *decisions += 1;
                self.publish(code, chunk.table, chunk.first_row + row, frame, &mut context.scratch.effects);
            }
        }
    }

    /// Returns the row's new wake.
    #[cold]
    fn take_trial(
        &self,
        code: &TableCode,
        table: u32,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> u64 {
        let (frame_before, state_before) = (frame.to_vec(), context.agent_state.clone());
        context.set(Register::Fuel, TRIAL_FUEL);
        let ran = self.step_unusual(code.machine, frame, stacks, context);
        let is_spent = ran.is_err() && (context.get(Register::Fuel) as i64) < 0;
        let wake = self.conclude(table, ran, frame, context);
        if is_spent {
            frame.copy_from_slice(&frame_before);
            *context.agent_state = state_before;
        }
        wake
    }

    /// Whether its turn is just its machine's step: that runs, and it has no events to read or machine from `direct`.
    #[inline(always)]
    fn is_usual(&self, agent_state: &AgentState, frame: &[u64]) -> bool {
        agent_state.unread_from >= self.shared.state.broadcasts.quiet_from.max(agent_state.quiet_from)
            && agent_state.direction.is_none()
            && is_alive(frame)
            && !is_fresh(frame)
    }

    /// Returns the row's new wake.
    #[inline(always)]
    fn conclude(&self, table: u32, ran: Result<(), Faulted>, frame: &[u64], context: &mut Context) -> u64 {
        if ran.is_err() {
            let agent = context.agent_state.agent;
            context.scratch.effects.has_fault = true;
            if (context.get(Register::Fuel) as i64) < 0 && !self.shared.errors.stops(agent) {
                self.first_spent.fetch_min(agent.0, Ordering::Relaxed);
                context.scratch.effects.runaways.push(agent);
            }
        }
        context.agent_state.unread_from = self.shared.state.step + 1;
        if !is_alive(frame) {
            context.agent_state.orders.withdraw(Level::Scripted);
            context.agent_state.orders_changed = true;
        }
        context.end_turn(table);
        let wake = context.get(Register::Wake);
        if self.is_usual(context.agent_state, frame) {
            wake.max(Table::AWAKE)
        } else if context.agent_state.direction.is_some() {
            wake
        } else {
            Table::DISTURBED
        }
    }

    /// Notes the attributes of that row of the table that have changed.
    #[inline(always)]
    fn publish(&self, code: &TableCode, table: u32, row: usize, frame: &[u64], effects: &mut Effects) {
        for (at, &offset) in (row * code.published.len()..).zip(code.published) {
            if frame[offset as usize] != self.shared.rosters[table as usize].words[at] {
                effects.publications.push((table, at, frame[offset as usize]));
            }
        }
    }
}
