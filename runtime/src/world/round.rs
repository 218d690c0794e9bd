//! One agent's or scenario's turn: its letters, its machine, and any machine from `direct`.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use crowdc_compiler::frame::header;
use crowdc_compiler::ir::Register;
use crowdc_compiler::program::{Machine, MachineId};

use super::decide::Worker;
use super::herd::{is_alive, is_fresh};
use super::share::{Due, Share};
use crate::context::{Context, Faulted};
use crate::effects::{Author, Batch, Effect};
use crate::engine::{Engine, Ready, Stacks};
use crate::focus::Foci;
use crate::mind::{Direction, Mind};
use crate::orders::{Level, Order, Wish};
use crate::stage::{Handle, Stage};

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

    pub fn run(&self, mut share: Share, worker: &mut Worker) {
        let (stage, step, herd, frame_size) = (self.stage, self.stage.step, share.herd, share.frame_size);
        let machine = stage.machine_of(herd).map(|id| stage.program.machine(id));
        let published =
            machine.and_then(|machine| machine.breed.as_ref()).map_or(&[][..], |breed| &breed.published);
        let usual = machine.filter(|it| it.is_root).map(|it| self.engine.ready(it.step, frame_size, stage));
        let plain = usual.filter(|_| published.is_empty() && !self.is_capped && self.foci.all.is_empty());
        let (due, count, mut from) = (self.due(), share.wakes.len(), 0);
        let mut nobody = Mind::new(Handle::NONE, Default::default());
        while from < count {
            let mut found = Due::next(&share, from, due);
            from = found.run.end;
            if let Some(plain) = plain.filter(|_| !found.run.is_empty()) {
                found.run.start = self.run_plain(plain, &mut share, found.run.clone(), &mut nobody, worker);
            }
            let Worker { desk, stacks, decisions, .. } = worker;
            let (mut context, mut minds) = (Context::new(stage, &mut nobody, desk), &mut share.minds[..]);
            for row in found.rows() {
                if share.wakes[row] > due {
                    continue;
                }
                let skipped = row + minds.len() - count;
                let mind;
                (mind, minds) = minds[skipped..].split_first_mut().expect("the rows rise");
                let frame = &mut share.frames[row * frame_size..][..frame_size];
                let since = if self.is_capped { share.unserved_from[row] } else { step };
                if !is_alive(frame) && mind.direction.is_none() {
                    share.wakes[row] = u64::MAX;
                } else if mind.agent.0 <= self.first_fault.load(Ordering::Relaxed)
                    && (self.foci.lets_decide(stage, mind.agent, since) || is_fresh(frame))
                {
                    let is_usual = is_undisturbed(mind, stage.mail.quiet_from) && !is_fresh(frame);
                    context.turn_to(mind);
                    let ran = match &usual {
                        Some(usual) if is_usual => usual.run(None, frame, stacks, &mut context),
                        _ => self.step_unusual(machine, frame, stacks, &mut context),
                    };
                    share.wakes[row] = self.conclude(herd, ran, frame, &mut context);
                    *decisions += 1;
                    for (at, &offset) in ((share.first_row + row) * published.len()..).zip(published) {
                        if frame[offset as usize] != stage.rosters[herd as usize].words[at] {
                            context.desk.effects.publications.push((herd, at, frame[offset as usize]));
                        }
                    }
                }
            }
        }
        if self.is_capped {
            worker.turns += count as u64;
            for from in share.unserved_from {
                worker.longest_wait = worker.longest_wait.max(step - std::mem::replace(from, step + 1));
            }
        }
    }

    /// Who wakes by this step runs.
    fn due(&self) -> u64 {
        if self.sleep { self.stage.step } else { u64::MAX }
    }

    /// Runs rows for as long as they need their step and nothing else, and gives the first that it has left.
    /// It stands apart so that all it needs fits in the processor's registers.
    #[inline(never)]
    fn run_plain(
        &self,
        step: Ready,
        share: &mut Share,
        rows: Range<usize>,
        nobody: &mut Mind,
        worker: &mut Worker,
    ) -> usize {
        let (due, quiet_from, herd, mut decisions) = (self.due(), self.stage.mail.quiet_from, share.herd, 0);
        let frames = share.frames[rows.start * share.frame_size..].chunks_exact_mut(share.frame_size);
        let own = share.minds[rows.clone()].iter_mut().zip(&mut share.wakes[rows.clone()]).zip(frames);
        let (mut context, mut row) = (Context::new(self.stage, nobody, &mut worker.desk), rows.start);
        for ((mind, wake), frame) in own {
            if *wake <= due {
                let may_run = mind.agent.0 <= self.first_fault.load(Ordering::Relaxed);
                if !(may_run && is_alive(frame) && !is_fresh(frame) && is_undisturbed(mind, quiet_from)) {
                    break;
                }
                context.turn_to(mind);
                let ran = step.run(None, frame, &mut worker.stacks, &mut context);
                *wake = self.conclude(herd, ran, frame, &mut context);
                decisions += 1;
            }
            row += 1;
        }
        worker.decisions += decisions;
        row
    }

    #[inline(never)]
    fn step_unusual(
        &self,
        machine: Option<&Machine>,
        frame: &mut [u64],
        stacks: &mut Stacks,
        context: &mut Context,
    ) -> Result<(), Faulted> {
        // Not every entry sets these first, and they must not show who came before.
        [Register::Machine, Register::Owner].into_iter().for_each(|register| context.set(register, 0));
        match machine {
            Some(machine) if context.mind.direction.is_none() => self.step(machine, frame, stacks, context),
            _ => self.step_directed(machine, frame, stacks, context),
        }
    }

    /// Gives the step in which it must run again.
    #[inline(always)]
    fn conclude(&self, herd: u32, ran: Result<(), Faulted>, frame: &[u64], context: &mut Context) -> u64 {
        if ran.is_err() {
            self.first_fault.fetch_min(context.mind.agent.0, Ordering::Relaxed);
        }
        context.mind.unread_from = self.stage.step + 1;
        if !is_alive(frame) {
            context.mind.orders.withdraw(Level::Scripted);
            context.mind.orders_changed = true;
        }
        if context.mind.orders_changed {
            context.pass_on_orders();
        }
        let effects = context.first_effect..context.desk.effects.list.len();
        if !effects.is_empty() {
            context.desk.effects.batches.push(Batch {
                agent: context.mind.agent,
                author: Author::Herd(herd),
                effects,
            });
        }
        context.get(Register::Wake)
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

/// Whether it has no letters to read and no machine from `direct`. `quiet_from` is that of the letters to all.
#[inline(always)]
fn is_undisturbed(mind: &Mind, quiet_from: u64) -> bool {
    mind.unread_from >= quiet_from.max(mind.quiet_from) && mind.direction.is_none()
}
