//! Takes events to the agents, scenarios, rules and sources that they are for.

use crowdc_compiler::ir::Audience;

use super::World;
use crate::effects::{Author, Batch};
use crate::mail::Letter;
use crate::stage::Handle;

impl World {
    pub(super) fn send(&mut self, from: &Batch, event: u32, audience: Audience, detail: u64) {
        let letter = self.stage.mail.letter(event, from.agent, self.next_step());
        self.sources.iter_mut().for_each(|source| source.hear(event));
        let group = from.tested_group().or_else(|| self.stage.group_of(from.agent));
        match (audience, group, from.author) {
            (Audience::All, ..) => self.stage.mail.send_to_all(letter),
            (Audience::Group, Some(group), _) | (Audience::Own, Some(group), Author::Rule(_)) => {
                self.crowd.letters.push((group, letter));
                self.tell_rules(group, event);
            }
            (Audience::Own | Audience::Group, _, Author::Herd(herd)) if from.agent == Handle::NONE => {
                self.herds[herd as usize].wake(0).receive(letter);
            }
            (Audience::Own | Audience::Group, ..) => self.hand_to(from.agent, letter),
            (Audience::Agent, ..) => self.hand_to(Handle(detail), letter),
            (Audience::Within, ..) => {
                let mut others = std::mem::take(&mut self.scribe.desk.lists);
                self.stage.others_within(from.agent, f64::from_bits(detail), |_, other| others.push(other.0));
                others.drain(..).for_each(|other| self.hand_to(Handle(other), letter));
                self.scribe.desk.lists = others;
            }
        }
    }

    /// It also reaches the rules of the agent's group.
    pub(super) fn hand_to(&mut self, agent: Handle, letter: Letter) {
        if let Some(&resident) = self.stage.resident(agent) {
            self.herds[resident.herd as usize].wake(resident.row).receive(letter);
            resident.group.into_iter().for_each(|group| self.tell_rules(group, letter.event));
        }
    }

    /// Scenarios and sources hear of each event that has matched, for whichever group.
    pub(super) fn tell_scenarios(&mut self) {
        for &(_, letter) in &self.crowd.letters {
            let scenarios = &mut self.herds[..self.stage.program.scene.scenarios.len()];
            scenarios.iter_mut().for_each(|scenario| scenario.wake(0).receive(letter));
            self.sources.iter_mut().for_each(|source| source.hear(letter.event));
        }
    }

    /// However many members send an event to their group, it is handed round once.
    pub(super) fn tell_groups(&mut self) {
        let letters = &mut self.crowd.letters;
        letters
            .sort_unstable_by_key(|(group, letter)| (*group, letter.event, std::cmp::Reverse(letter.number)));
        letters.dedup_by_key(|(group, letter)| (*group, letter.event));
        for (group, letter) in letters.drain(..) {
            for member in self.stage.groups[group].members.iter().chain(&self.stage.groups[group].agent) {
                let resident = self.stage.resident_in(member.slot());
                let herd = &mut self.herds[resident.herd as usize];
                if herd.machine.is_some() || self.stage.directed.contains(member) {
                    herd.wake(resident.row).receive(letter);
                }
            }
        }
    }
}
