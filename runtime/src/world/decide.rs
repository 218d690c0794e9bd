//! Phases 2 and 3: scenarios and rules run one by one, groups direct their members, and then agents in parallel.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crowdc_compiler::Program;
use rayon::prelude::*;

use super::round::Round;
use super::share::Share;
use super::{Fault, World};
use crate::context::{Desk, Faulted};
use crate::engine::Stacks;

/// How many agents a worker takes at a time, at the least. A smaller crowd decides on one thread.
const SHARE: usize = 256;

/// One thread's buffers and counts, on cache lines of their own.
#[repr(align(128))]
pub struct Worker {
    pub desk: Desk,
    pub stacks: Stacks,
    /// How often it has run an agent's or a scenario's code.
    pub decisions: u64,
    /// Under a budget: how many turns it has given, and the most steps that one had waited for its turn.
    pub turns: u64,
    pub longest_wait: u64,
}

impl Worker {
    pub fn new(program: &Program) -> Worker {
        Worker {
            desk: Desk::default(),
            stacks: Stacks::new(program),
            decisions: 0,
            turns: 0,
            longest_wait: 0,
        }
    }
}

impl World {
    /// Gives how long the agents took. A fault of a machine or a rule is among the effects, and one in an errand
    /// is returned.
    pub(super) fn decide(&mut self, began: Instant) -> Result<Duration, Fault> {
        if !self.stage.mail.arriving.is_empty() {
            self.herds.iter_mut().for_each(|herd| herd.wakes.fill(0));
        }
        if self.run_scenarios_and_rules().is_err() {
            return Ok(Duration::ZERO);
        }
        self.direct_groups()?;
        self.foci.locate(&self.stage);
        let agents_began = Instant::now();
        self.run_agents(began);
        Ok(agents_began.elapsed())
    }

    fn run_scenarios_and_rules(&mut self) -> Result<(), Faulted> {
        self.turn_events();
        let program = self.stage.program.clone();
        let mut chapters = program.crowd.chapters.iter().peekable();
        for index in 0..program.scene.scenarios.len() {
            chapters
                .next_if(|chapter| chapter.after == index)
                .map_or(Ok(()), |chapter| self.run_rules(chapter))?;
            let round = Round::new(&self.stage, &self.engine, &self.foci, self.sleep, false);
            round.run(Share::of(index, &mut self.herds[index]), &mut self.workers[0]);
            if round.has_faulted() {
                return Err(Faulted);
            }
        }
        chapters.try_for_each(|chapter| self.run_rules(chapter))
    }

    fn run_agents(&mut self, began: Instant) {
        let (stage, rota) = (&self.stage, &mut self.rota);
        let round = Round::new(stage, &self.engine, &self.foci, self.sleep, rota.is_capped());
        if let (Some(count), None) = (rota.budget.agents, rota.budget.time) {
            rota.pick(count, stage, &self.herds);
        }
        let herds = self.herds.iter_mut().enumerate().skip(stage.program.scene.scenarios.len());
        let running = herds.filter(|(_, herd)| herd.machine.is_some() || stage.program.agents.directs);
        let wholes = running.map(|(index, herd)| Share::of(index, herd));
        let workers =
            &mut self.workers[..stage.population.div_ceil(SHARE).clamp(1, rayon::current_num_threads())];
        // Among sleepers, a small share has too few who wake to be worth taking.
        let rows = SHARE.max(stage.population / (32 * workers.len()));
        match (rota.budget.time, rota.budget.agents) {
            (None, None) => _ = work_off(wholes.flat_map(|whole| whole.pieces(rows)), &round, workers),
            (None, Some(_)) => {
                work_off(
                    wholes.flat_map(|whole| rota.picked_of(whole)).flat_map(|run| run.pieces(SHARE)),
                    &round,
                    workers,
                );
            }
            (Some(time), _) => {
                let decisions =
                    |workers: &[Worker]| workers.iter().map(|worker| worker.decisions).sum::<u64>();
                let (before, dealt) = (decisions(workers), Instant::now());
                let dealer = work_off(rota.deal(wholes, stage.step, began, time), &round, workers);
                rota.note_round(
                    dealer.and_then(|it| it.next),
                    decisions(workers) - before,
                    dealt.elapsed() * workers.len() as u32,
                );
            }
        }
    }
}

/// Gives what is left of the shares.
fn work_off<'a, Shares: Iterator<Item = Share<'a>> + Send>(
    shares: Shares,
    round: &Round,
    workers: &mut [Worker],
) -> Option<Shares> {
    let shares = Mutex::new(shares);
    let work = |worker: &mut Worker| {
        while let Some(share) = shares.lock().ok().and_then(|mut shares| shares.next()) {
            round.run(share, worker);
        }
    };
    match workers {
        [only] => work(only),
        workers => workers.par_iter_mut().for_each(work),
    }
    shares.into_inner().ok()
}
