//! Making groups and ending them, and who is in which.

use crowdc_compiler::crowd::{Trait, words};

use super::{Conduct, Cursor, Member};
use crate::effects::Membership;
use crate::groups::{Group, GroupName, Groups};
use crate::random::{Drawer, Stream};
use crate::stage::Handle;
use crate::world::{Fault, World};

impl World {
    pub(in crate::world) fn declare_group(&mut self, family: u32) {
        self.occupy(family, 0, GroupName { family: Some(family), ordinal: 0 });
    }

    /// Makes an empty group with no traits, which comes from that declared one.
    pub(super) fn new_group(&mut self, family: Option<u32>) -> u32 {
        let crowd = &mut self.crowd;
        let index = family.map_or(crowd.offspring.len() - 1, |family| family as usize);
        crowd.offspring[index] += 1;
        crowd.groups_made += 1;
        let (name, made) = (GroupName { family, ordinal: crowd.offspring[index] }, crowd.groups_made);
        let slot = crowd.free_slots.pop().unwrap_or(crowd.conducts.len() as u32);
        self.occupy(slot, made, name);
        slot
    }

    pub(super) fn new_party(&mut self, family: u32) -> u32 {
        let party = self.new_group(Some(family));
        self.stage.groups[family].parties.push(party);
        self.stage.groups[party].party_of = Some(family);
        party
    }

    fn occupy(&mut self, slot: u32, made: u64, name: GroupName) {
        let value = Groups::value_for(slot, made);
        let group = Group::new(value, name, self.stage.program.crowd.default_emotion());
        let conduct =
            Conduct { random: Stream::new(self.seed, Drawer::Conduct(value)), ..Conduct::default() };
        if slot as usize == self.crowd.conducts.len() {
            self.stage.groups.0.push(group);
            self.crowd.conducts.push(conduct);
            self.crowd.wakes.push(0);
            self.crowd.frames.resize(self.crowd.conducts.len() * self.crowd.frame_size, 0);
        } else {
            (self.stage.groups[slot], *self.crowd.conduct(slot)) = (group, conduct);
        }
        self.reset_frame(slot);
    }

    /// Forgets which rules have held.
    fn reset_frame(&mut self, slot: u32) {
        let (group, frame) = (&self.stage.groups[slot], self.crowd.frame(slot));
        frame.fill(0);
        frame[words::GROUP as usize] = group.value;
        frame[words::FAMILY as usize] = group.name.family.map_or(0, |family| u64::from(family) + 1);
        self.show_beliefs(slot);
    }

    /// Copies a group's emotion and status to where its rules read them.
    pub(super) fn show_beliefs(&mut self, slot: u32) {
        let (group, frame) = (&self.stage.groups[slot], self.crowd.frame(slot));
        frame[words::EMOTION as usize] = self.stage.program.crowd.level(group.emotion).to_bits();
        frame[words::STATUS as usize] = group.status.into();
    }

    /// Gives a new agent its part, in a group or in none.
    pub(in crate::world) fn enrol(&mut self, agent: Handle, group: Option<u32>) -> Result<(), Fault> {
        let members = &mut self.crowd.members;
        members.resize(members.len().max(agent.slot().0 as usize + 1), Member::default());
        let mut random = Stream::new(self.seed, Drawer::Errands(agent.id()));
        let family = group.and_then(|group| self.stage.groups[group].name.family);
        let domination =
            match family.and_then(|family| self.stage.program.scene.groups[family as usize].domination) {
                Some(amount) => self.draw(amount, &mut random)?,
                None => random.unit(),
            };
        let home = group.map_or(0, |group| self.stage.groups[group].value);
        *self.crowd.member(agent) = Member { random, domination, family, home, ..Member::default() };
        if let Some(group) = group.filter(|&group| !self.crowd.conduct(group).has_had_members) {
            // Rules that held while it waited to appear are news to it.
            self.reset_frame(group);
        }
        self.set_group(agent, group);
        Ok(())
    }

    /// The lists of members follow in `update_groups`.
    pub(in crate::world) fn set_group(&mut self, agent: Handle, group: Option<u32>) {
        let old = std::mem::replace(&mut self.stage.residents[agent.slot().0 as usize].group, group);
        if old == group {
            return;
        }
        self.drop_errands(agent);
        for changed in old.into_iter().chain(group) {
            if !std::mem::replace(&mut self.crowd.conduct(changed).is_changed, true) {
                self.crowd.changed.push(changed);
            }
        }
        if let Some(group) = group {
            self.stage.groups[group].members.push(agent);
            self.crowd.conduct(group).has_had_members = true;
        }
        self.pass_on_traits(agent, old, group);
    }

    /// One who joins takes up the errands where the group is.
    pub(super) fn join(&mut self, agent: Handle, group: u32) {
        if self.stage.resident_in(agent.slot()).group != Some(group) {
            self.set_group(agent, Some(group));
            let cursors = self.crowd.conducts[group as usize].layers.iter();
            let cursors = cursors.map(|layer| Cursor::new(layer.serial, layer.slowest));
            self.crowd.members[agent.slot().0 as usize].cursors.extend(cursors);
        }
    }

    /// What a machine, or a rule of that group, has asked for.
    pub(in crate::world) fn change_membership(
        &mut self,
        agent: Handle,
        tested: Option<u32>,
        change: Membership,
    ) {
        let own = |world: &mut World| match tested.or_else(|| world.stage.group_of(agent)) {
            Some(group) => group,
            None => {
                let group = world.new_group(None);
                world.join(agent, group);
                group
            }
        };
        match change {
            // A group's own agent is no member, and never becomes one.
            _ if self.stage.is_bodiless(agent) && self.stage.group_of(agent).is_none() => {}
            Membership::Lead | Membership::Join(_) | Membership::Leave if self.stage.is_bodiless(agent) => {}
            Membership::SetEmotion(emotion) => {
                let group = own(self);
                self.give_trait(group, &Trait::Emotion(emotion), false);
            }
            Membership::SetStatus(status) => {
                let group = own(self);
                self.give_trait(group, &Trait::Status(status), false);
            }
            Membership::Lead => {
                let group = own(self);
                self.stage.groups[group].leader = Some(agent);
                self.wake_members(group);
            }
            Membership::Leave => self.set_group(agent, None),
            Membership::Join(value) => {
                if let Some(slot) = self.stage.groups.slot_of(value) {
                    self.join(agent, self.stage.groups.speaker(slot));
                }
            }
        }
    }

    /// Brings the lists and leaders of the groups that have changed up to date.
    pub(in crate::world) fn update_groups(&mut self) {
        let mut changed = std::mem::take(&mut self.crowd.changed);
        for slot in changed.drain(..) {
            self.update_group(slot);
        }
        self.crowd.changed = changed;
    }

    pub(super) fn update_group(&mut self, slot: u32) {
        let mut members = std::mem::take(&mut self.stage.groups[slot].members);
        members.retain(|&member| {
            self.stage.resident(member).is_some_and(|resident| resident.group == Some(slot))
        });
        members.sort();
        members.dedup();
        let (group, conduct) = (&mut self.stage.groups[slot], self.crowd.conduct(slot));
        let chosen = conduct.wanted_leader.and_then(|index| members.get(index as usize).copied());
        if chosen.is_some() {
            (group.leader, conduct.wanted_leader) = (chosen, None);
        } else if group.leader.is_some_and(|leader| members.binary_search(&leader).is_err()) {
            group.leader = members.first().copied();
            conduct.wanted_leader = members.is_empty().then_some(0);
        }
        group.members = members;
        group.forget_centre();
        (conduct.needs_election, conduct.is_changed) = (true, false);
        self.crowd.wakes[slot as usize] = 0;
        if let Some(family) = group.name.family {
            self.stage.groups[family].forget_centre();
        }
        self.match_uses(slot);
    }

    /// Frees the slot of a group that was made during the run, once its last member has gone.
    pub(super) fn dissolve_if_empty(&mut self, slot: u32) {
        let group = &mut self.stage.groups[slot];
        let conduct = &mut self.crowd.conducts[slot as usize];
        let is_coming =
            || self.sources.iter().any(|source| source.parties.front().is_some_and(|party| party.0 == slot));
        if group.name.ordinal > 0
            && group.value != 0
            && group.members.is_empty()
            && conduct.has_had_members
            && !is_coming()
        {
            (group.value, *conduct) = (0, Conduct::default());
            if let Some(family) = group.party_of {
                let parties = &mut self.stage.groups[family].parties;
                parties.iter().position(|&party| party == slot).map(|index| parties.remove(index));
            }
            self.crowd.free_slots.push(slot);
        }
    }

    pub(super) fn wake_members(&mut self, group: u32) {
        self.stage.groups[group].members.iter().for_each(|&member| self.crowd.member(member).wake = 0);
        self.crowd.wakes[group as usize] = 0;
    }
}
