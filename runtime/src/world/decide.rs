//! Phases 2 and 3: scenarios and rules run one by one, groups direct their members, and then agents in parallel.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crowdc_compiler::Program;
use crowdc_compiler::ir::Register;
use crowdc_compiler::program::Machine;
use rayon::prelude::*;

use super::herd::{Herd, is_alive};
use super::{Fault, World};
use crate::context::{Context, Desk, Faulted};
use crate::effects::{Author, Batch};
use crate::engine::{Engine, Stacks};
use crate::mind::Mind;
use crate::orders::Level;
use crate::stage::Stage;

/// How many agents a worker takes at a time. A smaller crowd decides on one thread.
const SHARE: usize = 256;

/// One thread's buffers, on cache lines of their own.
#[repr(align(128))]
pub struct Worker {
    pub desk: Desk,
    pub stacks: Stacks,
}

impl Worker {
    pub fn new(program: &Program) -> Worker {
        Worker { desk: Desk::default(), stacks: Stacks::new(program) }
    }
}

/// Some rows of one herd.
struct Share<'a> {
    herd: u32,
    machine: &'a Machine,
    frames: &'a mut [u64],
    minds: &'a mut [Mind],
    wakes: &'a mut [u64],
}

/// `first` is the index of the first herd.
fn shares<'a>(program: &'a Program, herds: &'a mut [Herd], first: usize) -> impl Iterator<Item = Share<'a>> {
    let running = (first as u32..)
        .zip(herds)
        .filter_map(|(index, herd)| Some((index, program.machine(herd.machine?), herd)));
    running.flat_map(|(index, machine, herd)| {
        let rows = herd.minds.chunks_mut(SHARE).zip(herd.wakes.chunks_mut(SHARE));
        let parts = herd.frames.chunks_mut(SHARE * herd.frame_size).zip(rows);
        parts.map(move |(frames, (minds, wakes))| Share { herd: index, machine, frames, minds, wakes })
    })
}

struct Round<'a> {
    stage: &'a Stage,
    engine: &'a Engine,
    sleep: bool,
    /// The lowest agent that has faulted. Those after it need not run, as nothing of theirs will land.
    first_fault: AtomicU64,
}

impl World {
    /// A fault of a machine or a rule is among the effects. One in an errand is returned.
    pub(super) fn decide(&mut self) -> Result<(), Fault> {
        if self.run_scenarios_and_rules().is_ok() {
            self.direct_groups()?;
            self.run_agents();
        }
        Ok(())
    }

    fn run_scenarios_and_rules(&mut self) -> Result<(), Faulted> {
        self.turn_events();
        let program = self.stage.program.clone();
        let mut chapters = program.crowd.chapters.iter().peekable();
        for index in 0..program.scene.scenarios.len() {
            chapters
                .next_if(|chapter| chapter.after == index)
                .map_or(Ok(()), |chapter| self.run_rules(chapter))?;
            let round = Round::new(&self.stage, &self.engine, self.sleep);
            shares(&program, &mut self.herds[index..=index], index)
                .for_each(|share| round.run(share, &mut self.workers[0]));
            if round.first_fault.into_inner() == 0 {
                return Err(Faulted);
            }
        }
        chapters.try_for_each(|chapter| self.run_rules(chapter))
    }

    fn run_agents(&mut self) {
        let (stage, round) = (&self.stage, Round::new(&self.stage, &self.engine, self.sleep));
        let first_herd = stage.program.scene.scenarios.len();
        let agents = &mut self.herds[first_herd..];
        let shares = Mutex::new(shares(&stage.program, agents, first_herd));
        let work = |worker: &mut Worker| {
            while let Some(share) = shares.lock().ok().and_then(|mut shares| shares.next()) {
                round.run(share, worker);
            }
        };
        match &mut self.workers[..stage.population.div_ceil(SHARE).clamp(1, rayon::current_num_threads())] {
            [only] => work(only),
            workers => workers.par_iter_mut().for_each(work),
        }
    }
}

impl<'a> Round<'a> {
    fn new(stage: &'a Stage, engine: &'a Engine, sleep: bool) -> Round<'a> {
        Round { stage, engine, sleep, first_fault: AtomicU64::new(u64::MAX) }
    }

    fn run(&self, share: Share, worker: &mut Worker) {
        let Share { herd, machine, frames, minds, wakes } = share;
        let frame_size = frames.len() / minds.len();
        let due = if self.sleep && self.stage.mail.arriving.is_empty() { self.stage.step } else { u64::MAX };
        for (row, wake) in wakes.iter_mut().enumerate().filter(|(_, wake)| **wake <= due) {
            let (frame, mind) = (&mut frames[row * frame_size..][..frame_size], &mut minds[row]);
            if !is_alive(frame) {
                *wake = u64::MAX;
            } else if mind.agent.0 <= self.first_fault.load(Ordering::Relaxed) {
                *wake = self.decide(herd, machine, frame, mind, worker);
            }
        }
    }

    /// Gives the step in which it must run again.
    #[inline]
    fn decide(
        &self,
        herd: u32,
        machine: &Machine,
        frame: &mut [u64],
        mind: &mut Mind,
        worker: &mut Worker,
    ) -> u64 {
        let (agent, first_effect) = (mind.agent, worker.desk.effects.list.len());
        let mut context = Context::new(self.stage, mind, &mut worker.desk);
        if self.step(machine, frame, &mut worker.stacks, &mut context).is_err() {
            self.first_fault.fetch_min(agent.0, Ordering::Relaxed);
        }
        if !is_alive(frame) {
            context.mind.orders.withdraw(Level::Scripted);
            context.mind.orders_changed = true;
        }
        if context.mind.orders_changed {
            context.pass_on_orders();
        }
        let wake = context.get(Register::Wake);
        let effects = &mut worker.desk.effects;
        if effects.list.len() > first_effect {
            effects.batches.push(Batch {
                agent,
                author: Author::Herd(herd),
                effects: first_effect..effects.list.len(),
            });
        }
        wake
    }

    #[inline]
    fn step(
        &self,
        machine: &Machine,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        if let Some(arguments) = context.mind.arguments {
            self.engine.run(arguments, None, frame, stacks, context)?;
            context.mind.arguments = None;
        }
        for &event in &self.stage.mail.arriving {
            self.engine.run(machine.deliver, Some(event.into()), frame, stacks, context)?;
        }
        if context.mind.mail_step == self.stage.step {
            for index in 0..context.mind.heard.letters().len() {
                let letter = context.mind.heard.letters()[index];
                if letter.step == self.stage.step {
                    self.engine.run(machine.deliver, Some(letter.event.into()), frame, stacks, context)?;
                }
            }
        }
        self.engine.run(machine.step, None, frame, stacks, context)
    }
}
