//! Removes the agents who leave.

use crate::state::handle::{Handle, Resident};
use crate::state::log::Happening;
use crate::systems::spawning::Spawning;

impl Spawning<'_> {
    pub fn remove_leavers(&mut self) {
        loop {
            self.processes().dismiss_leavers();
            let mut leavers = std::mem::take(&mut self.crowd.leavers);
            leavers.sort_unstable();
            for agent in leavers.drain(..) {
                self.remove_agent(agent);
            }
            self.crowd.leavers = leavers;
            self.dismiss_heads();
            if self.crowd.leavers.is_empty() {
                return;
            }
        }
    }

    fn remove_agent(&mut self, agent: Handle) {
        let Some(&resident @ Resident { group, table, row, .. }) = self.shared.resident(agent) else {
            return;
        };
        let group = group.map(|group| self.shared.state.groups[group].name);
        let has_body = !self.shared.is_bodiless(agent);
        let is_person = self.shared.is_person(agent);
        if self.shared.is_vehicle(agent) {
            self.note_vehicle_leaving(agent);
            self.shared.state.vehicles[agent.slot().0 as usize] = false;
        }
        self.members().set_group(agent, None);
        self.leave_kin(agent);
        if self.shared.archetype_of(&resident).is_some() {
            self.shared.rosters[table as usize].remove(row as usize);
            self.shared.rosters[table as usize].embodied -= usize::from(is_person);
        }
        let table = &mut self.tables[table as usize];
        self.population.frame_bytes -= 8 * table.frame_size as u64;
        if let Some(moved) = table.remove(row) {
            self.shared.state.residents[moved.agent.slot().0 as usize].row = row;
        }
        self.shared.state.residents[agent.slot().0 as usize] = Resident::default();
        self.shared.slots.remove(&agent.id());
        self.shared.state.directed.remove(&agent);
        self.shared.motion.remove(agent.slot());
        self.shared.population -= usize::from(is_person);
        self.tally.left += u64::from(is_person);
        if has_body {
            self.log.record(self.shared, agent.id(), Happening::Leave { group });
        }
    }

    /// Takes an agent who leaves the world out of its pattern.
    fn leave_kin(&mut self, agent: Handle) {
        let Some(kin) = self.shared.state.kin.get_mut(agent.slot().0 as usize).map(std::mem::take) else {
            return;
        };
        if kin.head == agent {
            self.population.patterns.by_head.remove(&agent);
            if let Some(group) = self.shared.state.groups.slot_of(kin.group) {
                self.shared.state.groups[group].agent = None;
            }
        } else if self.shared.resident(kin.head).is_some() {
            let members = &mut self.shared.state.kin[kin.head.slot().0 as usize].members;
            *members -= 1;
            self.population.patterns.deserted.extend((*members == 0).then_some(kin.head));
        }
    }

    /// A group's own agent leaves after its last member, unless a source has more to come.
    fn dismiss_heads(&mut self) {
        let shared = &self.shared;
        let sources = &self.population.sources;
        let leavers = &mut self.crowd.leavers;
        self.population.patterns.deserted.retain(|&head| {
            let is_deserted = shared.resident(head).is_some() && shared.kin_of(head).members == 0;
            let is_awaiting = sources
                .iter()
                .filter_map(|source| source.parties.front())
                .any(|party| Some(party.0) == shared.group_of(head));
            leavers.extend((is_deserted && !is_awaiting).then_some(head));
            is_deserted && is_awaiting
        });
    }
}
