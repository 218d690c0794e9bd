//! Begins and ends processes as the agents' orders say.

use crate::state::handle::Handle;
use crate::state::objects::Serial;
use crate::state::objects::process::{Cause, Process};
use crate::state::orders::Wish;
use crate::systems::objects::Processes;

impl Processes<'_> {
    /// Ends and begins processes as this step's orders say, in the order of the agents' ids.
    pub fn begin_processes(&mut self) {
        let mut agents = std::mem::take(&mut self.objects.unsettled);
        agents.sort_unstable();
        agents.dedup();
        let mut operations = std::mem::take(&mut self.objects.operations);
        operations.sort_by_key(|&(by, _)| by);
        let mut operations = operations.into_iter().peekable();
        for agent in agents {
            while let Some((_, process)) = operations.next_if(|&(by, _)| by <= agent) {
                self.mechanics().add_process(process);
            }
            if self.shared.resident(agent).is_some() {
                self.settle(agent);
            }
        }
        for (_, process) in operations {
            self.mechanics().add_process(process);
        }
    }

    pub fn settle(&mut self, agent: Handle) {
        if self.objects.is_uninterrupted(agent) {
            return;
        }
        let wish = self.tables.agent(self.shared, agent).orders.current().map(|order| order.wish);
        self.mechanics().note_walk(agent, wish);
        let (interaction, passage) =
            self.objects.users.get(&agent).map_or((None, None), |it| (it.interaction, it.passage));
        let wanted = if let Some(Wish::Use(wish)) = wish { Some(wish) } else { None };
        if interaction
            .is_some_and(|serial| Some(self.objects.process(serial).cause) == wanted.map(Cause::Order))
        {
            return;
        }
        let target = if let Some(Wish::Reach(to)) = wish { self.shared.target(to) } else { None };
        let passage = passage
            .filter(|&serial| !target.is_some_and(|target| self.mechanics().still_helps(serial, target)));
        for serial in passage.into_iter().chain(interaction) {
            self.cancel_process(serial, false);
        }
        if let Some(wish) = wanted {
            let routines = self.shared.routines_for(wish.object, wish.request);
            let arguments = self.tables.agent(self.shared, agent).arguments_of(wish).to_vec();
            let serial = self.mechanics().add_process(Process::new(
                wish.object,
                agent,
                Cause::Order(wish),
                routines,
                arguments,
            ));
            self.objects.users.entry(agent).or_default().interaction = Some(serial);
            self.mechanics().lead_body(agent);
        }
    }

    /// Ends the processes of the agents who leave in this step. A process that cannot be interrupted goes on
    /// without its agent.
    pub fn dismiss_leavers(&mut self) {
        if self.objects.sites.is_empty() {
            return;
        }
        self.crowd.leavers.sort_unstable();
        // An `ON_CANCEL` may add to them.
        let mut index = 0;
        while let Some(&agent) = self.crowd.leavers.get(index) {
            index += 1;
            if self.shared.resident(agent).is_none() {
                continue;
            }
            self.tables.agent_mut(self.shared, agent).orders = Default::default();
            for serial in self.objects.processes_of(agent) {
                let process = self.objects.process(serial);
                if process.is_uninterrupted && process.has_begun() {
                    self.mechanics().abandon(serial);
                } else {
                    self.cancel_process(serial, false);
                }
            }
            self.mechanics().set_ride(agent, None);
            self.objects.users.remove(&agent);
            self.objects.refusals.remove(&agent);
        }
    }

    /// Keeps count for `INTERACTION SOBJ … MATCHED`.
    pub fn note_use(&mut self, serial: Serial) {
        let process = &self.objects.processes[&serial];
        let Some(user) = self.objects.users.get_mut(&process.agent) else { return };
        if self.shared.program.objects.asked.iter().any(|&(object, _)| object == process.object) {
            user.has_used.extend((!user.has_used.contains(&process.object)).then_some(process.object));
            if let Some(group) = self.shared.resident_in(process.agent.slot()).group {
                self.members().match_uses(group);
            }
        }
    }
}
