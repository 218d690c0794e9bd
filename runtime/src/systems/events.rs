//! Takes events to the agents, scenarios, rules and sources that they are for.

use crowdc_compiler::ir::Audience;

use crate::engine::effects::{Author, Batch};
use crate::state::events::SentEvent;
use crate::state::handle::Handle;
use crate::state::sendings::{Sending, forget_before};
use crate::systems::commit::Commit;

impl Commit<'_> {
    /// An event that carries values and is given none gets the defaults.
    pub fn send(&mut self, from: &Batch, event: u32, audience: Audience, detail: u64, values: &[u64]) {
        let sent = self.shared.state.broadcasts.stamp(event, from.agent, self.shared.next_step());
        let sending = self.announce_event(sent, values);
        let sending = sending.as_ref();
        let group = from.tested_group().or_else(|| self.shared.group_of(from.agent));
        match (audience, group, from.author) {
            (Audience::All, ..) => self.shared.state.broadcasts.send_to_all(sent, sending),
            (Audience::Group, Some(group), _) | (Audience::Own, Some(group), Author::Rule(_)) => {
                self.members().notify_rules(group, event);
                if sending.is_none() {
                    return self.crowd.events.push((group, sent));
                }
                let group = &self.shared.state.groups[group];
                for member in group.members.iter().chain(&group.agent).copied().collect::<Vec<_>>() {
                    self.deliver_to(member, sent, sending);
                }
            }
            (Audience::Own | Audience::Group, _, Author::Table(table)) if from.agent == Handle::NONE => {
                self.hand_over(table, 0, sent, sending);
            }
            (Audience::Own | Audience::Group, ..) => self.deliver_to(from.agent, sent, sending),
            (Audience::Agent, ..) => self.deliver_to(Handle(detail), sent, sending),
            (Audience::Within, ..) => {
                let mut others = std::mem::take(&mut self.scripts.worker.scratch.lists);
                self.shared
                    .others_within(from.agent, f64::from_bits(detail), |_, other| others.push(other.0));
                for other in others.drain(..) {
                    self.deliver_to(Handle(other), sent, sending);
                }
                self.scripts.worker.scratch.lists = others;
            }
        }
    }

    /// Tells the sources of an event. Gives it with its values, if it is one that carries any.
    pub fn announce_event(&mut self, sent: SentEvent, values: &[u64]) -> Option<Sending> {
        for source in self.population.sources.iter_mut() {
            source.hear(sent.event);
        }
        let program = &self.shared.program;
        let ty = program.values_of(sent.event)?;
        Some(Sending {
            sent,
            values: if values.is_empty() {
                program.compounds.default_words(ty).into()
            } else {
                values.into()
            },
        })
    }

    /// Delivers an event to an agent, and to the rules of its group.
    pub fn deliver_to(&mut self, agent: Handle, sent: SentEvent, sending: Option<&Sending>) {
        if let Some(&resident) = self.shared.resident(agent) {
            self.hand_over(resident.table, resident.row, sent, sending);
            if let Some(group) = resident.group {
                self.members().notify_rules(group, sent.event);
            }
        }
    }

    fn hand_over(&mut self, table: u32, row: u32, sent: SentEvent, sending: Option<&Sending>) {
        let table = &mut self.tables[table as usize];
        table.wake(row).receive(sent);
        let Some(sending) = sending else { return };
        // One with nothing to run can still be directed in this step.
        let unread_from =
            if table.has_work(row) { table.agent_states[row as usize].unread_from } else { sent.step };
        let arrived = &mut table.wake(row).sendings.get_or_insert_default().arrived;
        forget_before(arrived, unread_from);
        arrived.push(sending.clone());
    }

    /// Drops the sendings to all that everyone has read.
    pub fn forget_read_sendings(&mut self) {
        if self.shared.state.broadcasts.sendings.is_empty() {
            return;
        }
        let readers = self.tables.iter().flat_map(|table| {
            (0..)
                .zip(&table.agent_states)
                .filter(|&(row, _)| table.has_work(row))
                .map(|(_, it)| it.unread_from)
        });
        let unread_from = readers.fold(self.shared.next_step(), u64::min);
        forget_before(&mut self.shared.state.broadcasts.sendings, unread_from);
    }

    /// Scenarios and sources hear of each event that has matched, for whichever group. They have heard of
    /// the first `known` ones.
    pub fn notify_scenarios(&mut self, known: usize) {
        for &(_, sent) in &self.crowd.events[known..] {
            let scenarios = &mut self.tables[..self.shared.program.scene.scenarios.len()];
            for scenario in scenarios.iter_mut() {
                scenario.wake(0).receive(sent);
            }
            for source in self.population.sources.iter_mut() {
                if source.reopening.is_none_or(|it| !it.is_held) {
                    source.hear(sent.event);
                }
            }
        }
        self.note_held_events();
    }

    /// Tells each source that opens each time whether its event still holds for any group that the rules test.
    fn note_held_events(&mut self) {
        let groups = &self.shared.state.groups;
        for source in self.population.sources.iter_mut().filter(|source| source.rate.reopens) {
            let rule = self.shared.program.crowd.rules.iter().find(|rule| Some(rule.event) == source.rate.on);
            let Some(word) = rule.and_then(|rule| rule.holds) else { continue };
            let peopled = (0..groups.0.len() as u32).filter(|&group| !groups[group].members.is_empty());
            let mut tested = source.listener().into_iter().chain(peopled);
            source.reopening.get_or_insert_default().is_held =
                tested.any(|group| self.crowd.frame(group)[word as usize] != 0);
        }
    }

    /// However many members send an event to their group, it is handed round once.
    pub fn notify_groups(&mut self) {
        let events = &mut self.crowd.events;
        events.sort_unstable_by_key(|(group, sent)| (*group, sent.event, std::cmp::Reverse(sent.number)));
        events.dedup_by_key(|(group, sent)| (*group, sent.event));
        for (group, sent) in events.drain(..) {
            for member in
                self.shared.state.groups[group].members.iter().chain(&self.shared.state.groups[group].agent)
            {
                let resident = self.shared.resident_in(member.slot());
                let table = &mut self.tables[resident.table as usize];
                if table.machine.is_some() || self.shared.state.directed.contains(member) {
                    table.wake(resident.row).receive(sent);
                }
            }
        }
    }

    /// Opens the sources whose events arrive in this step.
    pub fn call_sources(&mut self) {
        let now = self.shared.state.step as f64 * self.shared.program.scene.dt;
        for source in self.population.sources.iter_mut() {
            source.answer(&self.shared.program.scene, now);
        }
    }
}
