//! Keeps agents and their processes in step: a process lasts while its agent's orders call for it, and leads
//! its body meanwhile.

use crowdc_compiler::ir::{Ending, Progress};
use crowdc_motion as motion;
use crowdc_motion::Outcome;

use crate::state::handle::{Destination, Handle};
use crate::state::log::Phase;
use crate::state::objects::Serial;
use crate::state::objects::process::{Awaiting, Cause, Process};
use crate::state::orders::Wish;
use crate::systems::objects::mechanics::Mechanics;
use crate::systems::orders::follow_orders;

impl Mechanics<'_> {
    /// Tells a body what its foremost process wants, or gives it back to its own orders.
    pub fn lead_body(&mut self, agent: Handle) {
        let Some(&resident) = self.shared.resident(agent) else { return };
        let foremost = self.objects.processes_of(agent).next();
        let is_riding = self.objects.moving.ride_of(agent).is_some();
        let keeps_place = foremost.is_some_and(|serial| self.keeps_place(serial));
        self.shared.motion.set_firm(agent.slot(), keeps_place);
        let table = &mut self.tables[resident.table as usize];
        let agent_state = &mut table.agent_states[resident.row as usize];
        let is_in_passage = self.objects.users.get(&agent).is_some_and(|user| user.passage.is_some());
        agent_state.is_led = foremost.is_some() || is_riding;
        if agent_state.is_led {
            let walk = foremost.filter(|_| !is_riding).and_then(|serial| self.objects.process(serial).walk);
            if agent_state.trapped.is_some()
                && walk.is_some_and(|target| self.shared.motion.can_reach(agent.slot(), target))
                && !is_in_passage
            {
                agent_state.set_trapped(None);
            }
            agent_state.body_order = walk.map_or(motion::Order::Stand, motion::Order::GoTo);
            self.shared.motion.order(agent.slot(), agent_state.body_order);
        } else {
            let agent_state = table.wake(resident.row);
            follow_orders(agent_state, self.shared, self.objects);
            self.shared.motion.order(agent.slot(), agent_state.body_order);
            if let Some(group) = resident.group {
                self.crowd.wake(agent, group);
            }
        }
    }

    /// Whether a process has brought its agent to a position that it must keep. An agent who waits for a passage to
    /// open must still make way for people coming out.
    fn keeps_place(&self, serial: Serial) -> bool {
        let process = &self.objects.processes[&serial];
        let has_passages = !self.shared.object(process.object).passages.is_empty();
        process.has_place && process.walk.is_none() && !(has_passages && process.waiting_since.is_some())
    }

    /// Returns whether the end of a walk is an object's affair.
    pub fn takes_outcome(&mut self, agent: Handle, outcome: Outcome) -> bool {
        let foremost = self.objects.processes_of(agent).next();
        let has_arrived = match (outcome, foremost) {
            (Outcome::AtPassage(index), _) if self.enters_passage(agent, index, foremost) => return true,
            (_, None) => {
                self.note_end_of_walk(agent);
                return false;
            }
            _ => outcome == Outcome::Arrived,
        };
        for serial in foremost.into_iter() {
            let process = self.objects.process(serial);
            let walk = process.walk.take();
            let is_interaction = matches!(process.cause, Cause::Order(_));
            match process.awaiting {
                Awaiting::Things(claim, line) => {
                    if let Some(line) = line {
                        self.face_along(line, claim, agent);
                    }
                }
                Awaiting::Exit { .. } if has_arrived => {
                    process.awaiting = Awaiting::Exit { has_arrived };
                    self.wake_process(serial);
                }
                Awaiting::Cancelling => {}
                _ => {
                    process.awaiting = if has_arrived { Awaiting::Nothing } else { Awaiting::Cancelling };
                    self.wake_process(serial);
                    if !has_arrived && is_interaction {
                        let goal = walk.map(|target| Destination::Point(self.shared.location_of(target)));
                        self.tables.agent_mut(self.shared, agent).set_trapped(goal);
                    }
                }
            }
        }
        self.tables.agent_mut(self.shared, agent).body_order = motion::Order::Stand;
        true
    }

    /// A process is over. If it is still `Underway`, it has been interrupted.
    pub fn release_user(&mut self, process: &Process, ending: Ending) {
        let agent = process.agent;
        let Some(user) = self.objects.users.get_mut(&agent) else { return };
        match process.cause {
            Cause::Passage(index, _) => {
                user.passage = None;
                self.leave_passage(agent, index, ending);
            }
            Cause::Order(wish) => {
                user.interaction = None;

                if ending != Ending::Underway {
                    let progress = if ending == Ending::Done { Progress::Arrived } else { Progress::Failed };
                    let resident = self.shared.resident_in(agent.slot());
                    self.tables[resident.table as usize]
                        .wake(resident.row)
                        .orders
                        .conclude_wish(Wish::Use(wish), progress);
                    if let Some(group) = resident.group {
                        self.crowd.wake(agent, group);
                    }
                }
            }
            _ => {}
        }
        if self.objects.users[&agent].passage.is_none() {
            self.shared.motion.set_passing(agent.slot(), None);
        }
        if process.has_attached && ending != Ending::Done {
            self.set_ride(agent, None);
        }
        self.end_gestures(agent);
        // Orders that it held up count now.
        self.objects.unsettled.extend((ending != Ending::Underway).then_some(agent));
        self.lead_body(agent);
        if ending == Ending::Done {
            self.shared.motion.give_precedence(agent.slot());
        }
    }

    pub fn abandon(&mut self, serial: Serial) {
        let process = self.objects.process(serial);
        let agent = process.agent;
        let cause = process.cause;
        let due = process.due;
        match process.awaiting {
            Awaiting::Things(claim, Some(line)) => {
                process.awaiting = Awaiting::Things(claim, None);
                self.leave_queue(line, claim);
            }
            Awaiting::Gesture(_) => {
                self.stop_awaiting(serial);
                self.objects.schedule(serial, due);
            }
            Awaiting::Walk(..) | Awaiting::Lining(_) => {
                self.stop_awaiting(serial);
                self.wake_process(serial);
            }
            _ => {}
        }
        self.trace_process(serial, Phase::Fail);
        let user = self.objects.users.entry(agent).or_default();
        let process = self.objects.processes.get_mut(&serial);
        for own in [&mut user.passage, &mut user.interaction] {
            own.take_if(|own| *own == serial);
        }
        if let Some(process) = process {
            (process.agent, process.cause) = (Handle::NONE, Cause::Abandoned);
        }
        if let Cause::Passage(index, _) = cause {
            self.leave_passage(agent, index, Ending::Underway);
        }
    }
}
