//! Ends the walks and waits of processes that can no longer succeed, and lifts the refusals that no longer hold.

use crate::state::handle::Handle;
use crate::state::objects::Serial;
use crate::state::objects::process::{Awaiting, Cause, Process};
use crate::systems::objects::Processes;
use crate::systems::objects::refusals::Setback;

/// How often a trapped agent checks whether a passage is on offer again, in seconds.
const LOOK: f64 = 1.0;
/// How often all users are looked at, in seconds. They also are whenever something has closed.
const ROUND: f64 = 5.0;
/// Any other walk is given up when it has got nowhere for this many seconds.
const LONGEST_STALL: f64 = 60.0;

impl Processes<'_> {
    /// Reviews the refusals of the agents who have just begun another walk, and now and then those of all trapped
    /// agents.
    pub fn review_all_refusals(&mut self) {
        let is_due = std::mem::take(&mut self.objects.has_changed)
            || self.shared.state.step.is_multiple_of(self.shared.period(LOOK));
        let mut agents = std::mem::take(&mut self.objects.setting_off);
        if is_due {
            agents.extend(
                self.objects
                    .refusals
                    .keys()
                    .filter(|&&agent| self.tables.agent(self.shared, agent).trapped.is_some()),
            );
        }
        for agent in agents {
            self.review_refusals(agent);
        }
    }

    fn review_refusals(&mut self, agent: Handle) {
        let Some(mut refusals) = self.objects.refusals.remove(&agent) else { return };
        let mut has_lifted = false;
        for refusal in refusals.all.iter_mut().filter(|it| it.is_in_force) {
            if refusal.retry_at <= self.shared.state.step && self.is_on_offer(agent, refusal.passage) {
                refusal.is_in_force = false;
                has_lifted = true;
            }
        }
        refusals.all.retain(|refusal| refusal.is_in_force || refusal.failures > 0);
        self.objects.refusals.insert(agent, refusals);
        if has_lifted {
            self.mechanics().publish_refusals(agent);
            self.movement().retry_route(agent);
        }
    }

    /// Makes the tests at the top of a passage's behaviour, and nothing else.
    fn is_on_offer(&mut self, agent: Handle, index: u32) -> bool {
        let (object, ordinal) = self.objects.gates.owner(index);
        let passage = &self.shared.object(object).passages[ordinal];
        let mut trial =
            Process::new(object, agent, Cause::Abandoned, vec![passage.routine], passage.arguments.clone());
        trial.begin(self.shared, passage.routine);
        self.probe(&mut trial)
    }

    pub fn check_users(&mut self) {
        let is_due = self.shared.state.step.is_multiple_of(self.shared.period(ROUND));
        if !std::mem::take(&mut self.objects.has_closed) && !is_due {
            return;
        }
        let users = self.objects.users.iter();
        let foremost: Vec<_> =
            users.filter_map(|(&agent, it)| Some((agent, it.passage.or(it.interaction)?))).collect();
        for (agent, serial) in foremost {
            let is_overdue = self.is_overdue(serial);
            if self.objects.carries(agent) || !is_overdue && !self.is_cut_off(serial) {
                continue;
            }
            if let (Cause::Passage(index, _), true) = (self.objects.process(serial).cause, is_overdue) {
                self.mechanics().note_setback(agent, index, Setback::Timeout);
            }
            self.break_off(serial);
        }
    }

    fn is_overdue(&self, serial: Serial) -> bool {
        let process = &self.objects.processes[&serial];
        let is_walking = matches!(process.awaiting, Awaiting::Walk(..) | Awaiting::Exit { .. });
        is_walking
            && match process.deadline {
                Some(deadline) => self.shared.state.step >= deadline,
                None => self.shared.motion.stalled(process.agent.slot()) >= LONGEST_STALL,
            }
    }

    /// Whether a passage that the process's agent has yet to go through has closed, or is out of the agent's reach.
    fn is_cut_off(&self, serial: Serial) -> bool {
        let process = &self.objects.processes[&serial];
        let motion = &self.shared.motion;
        let (Cause::Passage(index, _), body) = (process.cause, process.agent.slot()) else { return false };
        match process.is_passing {
            _ if process.is_uninterrupted && process.has_begun() => false,
            true => !motion.is_passage_open(body, index),
            false => !motion.is_before_passage(body, index),
        }
    }
}
