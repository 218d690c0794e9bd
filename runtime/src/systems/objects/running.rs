//! Runs each process that is due, up to its next long command.

use crowdc_compiler::ir::{Ask, Cue, Ending, FunctionId, Register};
use crowdc_compiler::limits;
use crowdc_compiler::objects::{Object, process as words};

use crate::engine::context::{Context, Scratch};
use crate::engine::effects::{Author, Batch, Effect, Effects};
use crate::error::{Fault, Faulted};
use crate::state::agent::AgentState;
use crate::state::errors::Culprit;
use crate::state::handle::Handle;
use crate::state::log::Phase;
use crate::state::objects::Serial;
use crate::state::objects::process::{Awaiting, Cause, Process};
use crate::systems::list_changes::ListChanges;
use crate::systems::objects::Processes;

/// How often a process looks whether its agent has come out of a passage, in seconds.
const HELD_UP_LOOK: f64 = 0.5;
/// How many loop turns a long command counts as when it is over at once.
const ASKING_FUEL: u64 = 100;

impl Processes<'_> {
    /// Draws the first values that are not constant.
    pub fn draw_object(&mut self, index: u32) -> Result<(), Fault> {
        let &Object { initialise: Some(function), base, span, .. } = self.shared.object(index) else {
            return Ok(());
        };
        let mut frame = [0; words::SIZE as usize];
        frame[words::BASE as usize] = base.into();
        let mut random = self.objects.sites[index as usize].random;
        self.scripts.evaluate_on(self.shared, self.log, function, &mut frame, &mut random, span)?;
        self.objects.sites[index as usize].random = random;
        self.mechanics().note_change(index);
        Ok(())
    }

    /// Moves the things that move, and begins and ends processes as the orders say.
    pub fn prepare_objects(&mut self) {
        if self.objects.sites.is_empty() {
            return;
        }
        self.objects.turn = 0;
        self.objects.served.clear();
        self.mechanics().move_things();
        self.dismiss_leavers();
        self.check_users();
        self.begin_processes();
        self.mechanics().look_for_room();
    }

    /// A fault that stops the world leaves the rest on the agenda, for another call.
    pub fn run_objects(&mut self) {
        if self.objects.sites.is_empty() {
            return;
        }
        loop {
            if self.shared.errors.fatal.is_some() {
                return;
            }
            self.mechanics().serve_waiting();
            let first = self.objects.agenda.first();
            let Some(&(_, serial)) = first.filter(|(step, _)| *step <= self.shared.state.step) else { break };
            self.objects.turn = serial;
            self.objects.schedule(serial, None);
            if self.attend_process(serial).is_err() {
                self.set_aside(serial);
            }
        }
        self.objects.turn = Serial::MAX;
        self.mechanics().update_ground();
        self.review_all_refusals();
        self.mechanics().update_gates();
        self.mechanics().carry_riders();
    }

    /// A process whose code has faulted fails with its agent, or else has its turn again when the step goes on.
    fn set_aside(&mut self, serial: Serial) {
        if self.shared.errors.stops(self.objects.process(serial).agent) {
            self.mechanics().give_up(serial);
        } else {
            self.mechanics().stop_awaiting(serial);
            self.objects.schedule(serial, Some(self.shared.state.step));
        }
    }

    fn attend_process(&mut self, serial: Serial) -> Result<(), Faulted> {
        let is_held_up = self.objects.is_held_up(serial);
        let goes_on = match self.objects.process(serial).awaiting {
            Awaiting::Things(claim, line) => {
                if let Some(line) = line {
                    self.mechanics().close_up(line, claim);
                }
                false
            }
            _ if is_held_up => {
                self.objects
                    .schedule(serial, Some(self.shared.state.step + self.shared.period(HELD_UP_LOOK)));
                false
            }
            Awaiting::Nothing | Awaiting::Change | Awaiting::Gesture(_) => true,
            Awaiting::Walk(spot, looks) => {
                let has_arrived = self.mechanics().look_at_walk(serial, spot, looks);
                if !has_arrived && self.mechanics().look_for_jam(serial) {
                    self.break_off(serial);
                }
                has_arrived
            }
            Awaiting::Lining(line) => self.mechanics().come_to_queue(serial, line),
            Awaiting::Cancelling => {
                self.cancel_process(serial, true);
                false
            }
            Awaiting::Exit { has_arrived } => {
                if self.mechanics().look_at_exit(serial, has_arrived) {
                    self.mechanics().forget_process(serial, Ending::Done);
                }
                false
            }
        };
        if goes_on { self.run_process(serial) } else { Ok(()) }
    }

    fn run_process(&mut self, serial: Serial) -> Result<(), Faulted> {
        let mut fuel = limits::FUEL as u64;
        loop {
            self.mechanics().stop_awaiting(serial);
            if let Process { agent, facing: Some(direction), .. } = *self.objects.process(serial)
                && agent != Handle::NONE
            {
                self.shared.motion.face(agent.slot(), direction);
            }
            let (ending, effects) = match self.objects.process(serial).has_begun() {
                true => self.run_routine(serial, &mut fuel),
                false => self.begin_routine(serial, &mut fuel)?,
            };
            let goes_on = self.commit_process(serial, effects)?;
            let process = self.objects.process(serial);
            let cause = process.cause;
            let began = process.began;
            let agent = process.agent;
            match (ending, cause) {
                (Ending::Underway, _) if goes_on => fuel = fuel.saturating_sub(ASKING_FUEL),
                (Ending::Underway, _) => {
                    self.mechanics().lead_body(agent);
                    return Ok(());
                }
                (_, Cause::Always) => {
                    self.mechanics().let_go(serial);
                    self.mechanics().drop_frame(serial);
                    if began == self.shared.state.step {
                        self.mechanics().await_next_round(serial, ending);
                        return Ok(());
                    }
                }
                _ => {
                    self.end_process(serial, ending);
                    return Ok(());
                }
            }
        }
    }

    /// Tries its routines in turn, up to the first that is on offer.
    fn begin_routine(&mut self, serial: Serial, fuel: &mut u64) -> Result<(Ending, Effects), Faulted> {
        let program = self.shared.program.clone();
        let process = self.objects.process(serial);
        process.began = self.shared.state.step;
        let span = self.shared.object(process.object).span;
        let routines = process.routines.clone();
        for &routine in &routines {
            let size = program.size_of(program.objects.routine(routine).layout);
            if self.objects.frame_bytes + 8 * size as u64 > limits::CROWD_BYTES {
                let message =
                    format!("the processes' variables would take more than {} GB", limits::CROWD_BYTES >> 30);
                let fault = self.shared.scene_fault(message, span);
                self.shared.errors.raise(fault);
                return Err(Faulted);
            }
            self.objects.frame_bytes += 8 * size as u64;
            self.objects.process(serial).begin(self.shared, routine);
            let (ending, effects) = self.run_routine(serial, fuel);
            if ending != Ending::Refused {
                self.mechanics().trace_process(serial, Phase::Begin);
                return Ok((ending, effects));
            }
            self.commit_process(serial, effects)?;
            self.mechanics().drop_frame(serial);
        }
        self.objects.process(serial).routines = routines;
        Ok((Ending::Refused, std::mem::take(&mut self.scripts.worker.scratch.effects)))
    }

    fn run_routine(&mut self, serial: Serial, fuel: &mut u64) -> (Ending, Effects) {
        let routine = self.objects.process(serial).routines[0];
        self.run_on_frame(serial, self.shared.program.objects.routine(routine).run, fuel)
    }

    /// The code draws from its agent's stream, or else from its object's. A fault is among the effects.
    fn run_on_frame(&mut self, serial: Serial, function: FunctionId, fuel: &mut u64) -> (Ending, Effects) {
        let process = self.objects.processes.get_mut(&serial).expect("only a process runs on a frame");
        let site = &mut self.objects.sites[process.object as usize];
        let mut own = AgentState::new(Handle::NONE, site.random);
        let agent_state = match self.shared.resident(process.agent) {
            Some(resident) => &mut self.tables[resident.table as usize].agent_states[resident.row as usize],
            None => &mut own,
        };
        let mut context = Context::new(self.shared, agent_state, &mut self.scripts.worker.scratch);
        context.object = Some(process.object);
        context.scratch.written_attributes.clear();
        context.set(Register::Fuel, *fuel);
        let cue = &mut process.frame[words::CUE as usize];
        if *cue == Cue::Asked as u64 {
            *cue = Cue::Run as u64;
        }
        let ran = self.scripts.engine.run(
            function,
            None,
            &mut process.frame,
            &mut self.scripts.worker.stacks,
            &mut context,
        );
        if context.agent_state.orders_changed {
            context.pass_on_orders();
        }
        *fuel = context.get(Register::Fuel);
        let ending = ran.map_or(Ending::Failed, |()| Ending::from_code(context.get(Register::First)));
        site.random = own.random;
        let object = process.object;
        let is_from_outside = !matches!(process.cause, Cause::Passage(..));
        let effects = std::mem::take(&mut self.scripts.worker.scratch.effects);
        if std::mem::take(&mut process.frame[words::CHANGED as usize]) != 0 {
            self.show_pulses(object, &effects);
            self.mechanics().note_change(object);
            if is_from_outside {
                self.mechanics().end_pauses(object);
            }
        }
        (ending, effects)
    }

    /// Whether the test holds that a process has come to. It is given a copy, since its frame is spoilt.
    pub fn probe(&mut self, copy: &mut Process) -> bool {
        let mut own = AgentState::new(Handle::NONE, self.objects.sites[copy.object as usize].random);
        let agent_state = match self.shared.resident(copy.agent) {
            Some(resident) => &mut self.tables[resident.table as usize].agent_states[resident.row as usize],
            None => &mut own,
        };
        let mut scratch = Scratch::default();
        let mut context = Context::new(self.shared, agent_state, &mut scratch);
        context.object = Some(copy.object);
        copy.frame[words::CUE as usize] = Cue::Probe as u64;
        let run = self.shared.program.objects.routine(copy.routines[0]).run;
        let ran = self.scripts.engine.run(
            run,
            None,
            &mut copy.frame,
            &mut self.scripts.worker.stacks,
            &mut context,
        );
        ran.is_ok() && copy.frame[words::CUE as usize] == Cue::Pass as u64
    }

    /// Returns whether what it last asked for is over already. Any fault is raised, but only one of its code fails it.
    fn commit_process(&mut self, serial: Serial, mut effects: Effects) -> Result<bool, Faulted> {
        let has_failed = matches!(effects.list.last(), Some(Effect::Fault(..)));
        if has_failed || self.shared.errors.interruption.is_some() {
            self.reconcile(serial, &mut effects, has_failed);
        }
        let mut is_over = false;
        let mut batch = None;
        for effect in &effects.list {
            if let Effect::Ask(Ask::Wrote, _) = effect {
                continue;
            }
            if let Effect::Ask(ask, words) = effect {
                is_over = self.mechanics().answer(serial, *ask, &effects.words[words.clone()]);
            } else {
                let process = self.objects.process(serial);
                let author = Author::Process(process.object, process.routines[0]);
                let batch = batch.insert(Batch { agent: process.agent, author, effects: 0..0 });
                if let Err(fault) = self.commit().commit_effect(effect, batch, &effects) {
                    self.shared.errors.raise(fault);
                }
            }
        }
        if let Some(batch) = &batch {
            ListChanges::of(batch, &effects).commit(&mut self.commit());
        }
        self.commit().commit_steerings(&effects);
        effects.clear();
        self.scripts.worker.scratch.effects = effects;
        if has_failed { Err(Faulted) } else { Ok(is_over) }
    }

    /// Leaves out the effects that it had before it failed, and remembers those that it has before it fails now.
    #[cold]
    fn reconcile(&mut self, serial: Serial, effects: &mut Effects, has_failed: bool) {
        let (program, errors) = (&self.shared.program, &mut self.shared.errors);
        let culprit = Culprit::Process(serial);
        let earlier = errors.interruption.as_mut().and_then(|it| it.failed.remove(&culprit));
        let mut committed = earlier.unwrap_or_default();
        let turn = 0..effects.list.len();
        committed.blank_repeats(program, effects, turn.clone());
        if has_failed && !errors.stops(self.objects.process(serial).agent) {
            committed.remember(program, effects, turn);
            errors.interrupt().failed.insert(culprit, committed);
        }
    }

    fn end_process(&mut self, serial: Serial, ending: Ending) {
        self.mechanics().trace_process(serial, if ending == Ending::Done { Phase::End } else { Phase::Fail });
        self.mechanics().let_go(serial);
        self.mechanics().drop_frame(serial);
        let process = self.objects.process(serial);
        process.has_place = false;
        process.waiting_since = None;
        if let (Ending::Done, Process { agent, object, .. }) = (ending, &*process)
            && *agent != Handle::NONE
        {
            let (id, object) = (agent.id(), *object);
            self.objects.served.push((id, object));
            self.objects.sites[object as usize].served_at = self.shared.state.step;
            self.note_use(serial);
        }
        if ending != Ending::Done || !self.mechanics().leads_out(serial) {
            self.mechanics().forget_process(serial, ending);
        }
    }

    /// Ends a process, and lets its agent's orders go on: it finds another route, or begins the behaviour again.
    pub fn break_off(&mut self, serial: Serial) {
        let agent = self.objects.process(serial).agent;
        self.objects.unsettled.push(agent);
        self.cancel_process(serial, false);
    }

    /// Runs the `ON_CANCEL` blocks that are armed. Unless it `has_failed`, its order may begin it again.
    pub fn cancel_process(&mut self, serial: Serial, has_failed: bool) {
        self.mechanics().stop_awaiting(serial);
        let process = self.objects.process(serial);
        if process.has_begun() {
            let cancel = self.shared.program.objects.routine(process.routines[0]).cancel;
            let (_, effects) = self.run_on_frame(serial, cancel, &mut (limits::FUEL as u64));
            // A fault has been raised, and the process goes all the same.
            _ = self.commit_process(serial, effects);
            self.mechanics().trace_process(serial, Phase::Fail);
        }
        self.mechanics().let_go(serial);
        self.mechanics().drop_frame(serial);
        self.mechanics().forget_process(serial, if has_failed { Ending::Failed } else { Ending::Underway });
    }
}
