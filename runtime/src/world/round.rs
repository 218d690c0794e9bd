//! One agent's or scenario's turn: its letters, its machine, and any machine from `direct`.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use crowdc_compiler::frame::{Status, header};
use crowdc_compiler::ir::Register;
use crowdc_compiler::program::{Machine, MachineId};

use super::decide::Worker;
use super::herd::is_alive;
use super::share::Share;
use crate::context::{Context, Faulted};
use crate::effects::{Author, Batch, Effect};
use crate::engine::{Engine, Stacks};
use crate::focus::Foci;
use crate::mind::{Direction, Mind};
use crate::orders::{Level, Order, Wish};
use crate::stage::Stage;

pub struct Round<'a> {
    stage: &'a Stage,
    engine: &'a Engine,
    foci: &'a Foci,
    sleep: bool,
    /// Whether there is a budget.
    is_capped: bool,
    /// The lowest agent that has faulted. Those after it need not run, as nothing of theirs will land.
    first_fault: AtomicU64,
}

fn is_fresh(frame: &[u64]) -> bool {
    frame[header::STATUS as usize] == Status::Fresh as u64
}

impl<'a> Round<'a> {
    pub fn new(
        stage: &'a Stage,
        engine: &'a Engine,
        foci: &'a Foci,
        sleep: bool,
        is_capped: bool,
    ) -> Round<'a> {
        Round { stage, engine, foci, sleep, is_capped, first_fault: AtomicU64::new(u64::MAX) }
    }

    pub fn has_faulted(self) -> bool {
        self.first_fault.into_inner() != u64::MAX
    }

    pub fn run(&self, share: Share, worker: &mut Worker) {
        let (stage, step, herd, frame_size) = (self.stage, self.stage.step, share.herd, share.frame_size);
        let machine = stage.machine_of(herd).map(|id| stage.program.machine(id));
        let published =
            machine.and_then(|machine| machine.breed.as_ref()).map_or(&[][..], |breed| &breed.published);
        let (due, mut from) = (if self.sleep { step } else { u64::MAX }, 0);
        while from < share.wakes.len() {
            let rows;
            (rows, from) = share.next_due(from, due);
            for row in rows {
                let wake = &mut share.wakes[row];
                if *wake > due {
                    continue;
                }
                let (frame, mind) =
                    (&mut share.frames[row * frame_size..][..frame_size], &mut share.minds[row]);
                let since = if self.is_capped { share.unserved_from[row] } else { step };
                if !is_alive(frame) && mind.direction.is_none() {
                    *wake = u64::MAX;
                } else if mind.agent.0 <= self.first_fault.load(Ordering::Relaxed)
                    && (self.foci.lets_decide(stage, mind.agent, since) || is_fresh(frame))
                {
                    *wake = self.decide(herd, machine, frame, mind, worker);
                    for (at, &offset) in ((share.first_row + row) * published.len()..).zip(published) {
                        if frame[offset as usize] != stage.rosters[herd as usize].words[at] {
                            worker.desk.effects.publications.push((herd, at, frame[offset as usize]));
                        }
                    }
                }
            }
        }
        if self.is_capped {
            worker.turns += share.minds.len() as u64;
            for from in share.unserved_from {
                worker.longest_wait = worker.longest_wait.max(step - std::mem::replace(from, step + 1));
            }
        }
    }

    /// Gives the step in which it must run again.
    #[inline]
    fn decide(
        &self,
        herd: u32,
        machine: Option<&Machine>,
        frame: &mut [u64],
        mind: &mut Mind,
        worker: &mut Worker,
    ) -> u64 {
        let (agent, is_directed) = (mind.agent, mind.direction.is_some());
        let mut context = Context::new(self.stage, mind, &mut worker.desk);
        let ran = match machine {
            Some(machine) if !is_directed => self.step(machine, frame, &mut worker.stacks, &mut context),
            _ => self.step_directed(machine, frame, &mut worker.stacks, &mut context),
        };
        if ran.is_err() {
            self.first_fault.fetch_min(agent.0, Ordering::Relaxed);
        }
        context.mind.unread_from = self.stage.step + 1;
        if !is_alive(frame) {
            context.mind.orders.withdraw(Level::Scripted);
            context.mind.orders_changed = true;
        }
        if context.mind.orders_changed {
            context.pass_on_orders();
        }
        let (wake, first_effect) = (context.get(Register::Wake), context.first_effect);
        let effects = &mut worker.desk.effects;
        if effects.list.len() > first_effect {
            effects.batches.push(Batch {
                agent,
                author: Author::Herd(herd),
                effects: first_effect..effects.list.len(),
            });
        }
        worker.decisions += 1;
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
        if is_fresh(frame) {
            return self.first_step(machine, frame, stacks, context);
        }
        self.deliver(machine, context.mind.unread_from..u64::MAX, frame, stacks, context)?;
        self.engine.run(machine.step, None, frame, stacks, context)
    }

    /// Letters that came while it waited for its first turn are given after that, so that the children that it
    /// starts have them too. A breed has no guards but its children's.
    #[cold]
    fn first_step(
        &self,
        machine: &Machine,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let is_own = context.base == 0;
        if let Some(arguments) = context.mind.arguments.take_if(|_| is_own) {
            self.engine.run(arguments, None, frame, stacks, context)?;
        }
        let due = if is_own { context.mind.unread_from } else { frame[header::ENTERED_AT as usize] };
        let late = due + u64::from(machine.breed.is_none());
        self.deliver(machine, due..late, frame, stacks, context)?;
        self.engine.run(machine.step, None, frame, stacks, context)?;
        if is_alive(frame) { self.deliver(machine, late..u64::MAX, frame, stacks, context) } else { Ok(()) }
    }

    /// Gives a machine the letters that have arrived in those steps.
    #[inline]
    fn deliver(
        &self,
        machine: &Machine,
        steps: Range<u64>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        if steps.start >= self.stage.mail.quiet_from.max(context.mind.quiet_from) {
            return Ok(());
        }
        let to_all = self.stage.mail.to_all.letters();
        for index in 0..to_all.len() + context.mind.heard.letters().len() {
            let letter =
                *to_all.get(index).unwrap_or_else(|| &context.mind.heard.letters()[index - to_all.len()]);
            if steps.contains(&letter.step) {
                self.engine.run(machine.deliver, Some(letter.event.into()), frame, stacks, context)?;
            }
        }
        Ok(())
    }

    #[cold]
    fn step_directed(
        &self,
        own: Option<&Machine>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let Some(mut direction) = context.mind.direction.take() else { return Ok(()) };
        let own = own.filter(|_| is_alive(frame));
        context.mind.orders_changed = true;
        if direction.running.is_none() && direction.next.is_none() {
            context.mind.orders.withdraw(Level::Held);
            let Some(own) = own else { return Ok(()) };
            self.engine.run(own.resume, Some(1), frame, stacks, context)?;
            return self.step(own, frame, stacks, context);
        }
        let ran = self.hold_own(own, frame, stacks, context).and_then(|()| {
            std::mem::swap(&mut context.mind.resources, &mut direction.resources);
            context.base = Direction::BASE;
            let ran = self.follow(&mut direction, stacks, context);
            std::mem::swap(&mut context.mind.resources, &mut direction.resources);
            ran
        });
        context.mind.direction = Some(direction);
        ran
    }

    /// Keeps an agent's own machines suspended, with their events pending.
    fn hold_own(
        &self,
        own: Option<&Machine>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        context.mind.orders.give(Order::unowned(Wish::Stand, Level::Held));
        let Some(own) = own else { return Ok(()) };
        if is_fresh(frame) {
            self.first_step(own, frame, stacks, context)?;
        } else {
            self.deliver(own, context.mind.unread_from..u64::MAX, frame, stacks, context)?;
        }
        if is_alive(frame) && frame[header::FROZEN as usize] == 0 {
            self.engine.run(own.suspend, Some(1), frame, stacks, context)?;
        }
        Ok(())
    }

    fn follow(
        &self,
        direction: &mut Direction,
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        let machine = |id: &MachineId| self.stage.program.machine(*id);
        if direction.next.is_some() {
            if let Some((old, frame)) = &mut direction.running {
                self.engine.run(machine(old).stop, None, frame, stacks, context)?;
                context.mind.orders.withdraw(Level::Directed);
            }
            direction.running = direction.next.take();
        }
        let Some((id, frame)) = &mut direction.running else { return Ok(()) };
        self.step(machine(id), frame, stacks, context)?;
        if !is_alive(frame) {
            direction.running = None;
            context.mind.orders.withdraw(Level::Directed);
            context.effect(Effect::Released);
            context.set(Register::Wake, 0);
        }
        Ok(())
    }
}
