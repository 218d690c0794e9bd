//! What a group does now and then: whom it follows, what it perceives, who leads it, who leaves it.

use std::sync::Arc;

use crowdc_compiler::crowd::{Crowd, Errand, Task};
use crowdc_compiler::ir::Recollection;
use crowdc_motion::Location;
use glam::DVec2;
use smallvec::SmallVec;

use crate::error::Fault;
use crate::state::crowd::{LayerKind, NEVER};
use crate::state::handle::Handle;
use crate::state::random::{Drawer, Stream};
use crate::systems::groups::Goals;
use crate::systems::groups::meetings::{Meeting, Meetings, Met, met_by};

/// How often a group looks about, and thinks of whom to follow and join, in seconds.
const THOUGHT: f64 = 2.0;
/// The mean length of a spell of temporary following, and of the pause between two.
const SPELL: f64 = 20.0;
/// How much one likes its own group, and the most that it can like another, if the scene does not say.
const LOYALTY: f64 = 0.5;
const MOST_FANCY: f64 = 0.53;

fn last_walk(errand: &Errand) -> u64 {
    errand
        .tasks
        .iter()
        .rposition(|task| matches!(task, Task::GoTo(_) | Task::GoToAny(_) | Task::Apply(_)))
        .unwrap_or(0) as u64
}

impl Goals<'_> {
    /// Returns the step in which to think again.
    pub fn think(&mut self, group: u32, meetings: &mut Meetings) -> Result<u64, Fault> {
        if self.shared.state.groups[group].members.is_empty() {
            return Ok(NEVER);
        }
        self.members().split_when_due(group, false);
        let step = self.shared.state.step;
        let crowd = &self.shared.program.crowd;
        let conduct = &self.crowd.conducts[group as usize];
        let is_social = crowd.sociology && conduct.manners.changes_goals;
        let has_memory = crowd.has_memory;
        let is_ranked = crowd.sociology
            && self.shared.declared(group).is_some_and(|declared| declared.domination.is_some());
        let thinks = is_social || has_memory || conduct.manners.following.is_some();
        if thinks && conduct.next_thought <= step {
            self.follow(group);
            if let Some(head) = self.shared.state.groups[group].head().filter(|_| is_social || has_memory) {
                let met = meetings.take(self.shared, head, group);
                if has_memory {
                    self.perceive(group, head, &met);
                }
                if is_social {
                    self.change_groups(group, head, met)?;
                }
            }
            self.crowd.conduct(group).next_thought = self.shared.next_beat(group, THOUGHT);
        }
        if std::mem::take(&mut self.crowd.conduct(group).needs_election) && (is_social || is_ranked) {
            self.elect(group);
        }
        let conduct = self.crowd.conduct(group);
        Ok([thinks.then_some(conduct.next_thought), conduct.split_at]
            .into_iter()
            .flatten()
            .min()
            .unwrap_or(NEVER))
    }

    /// Has a group take on the goals of the group that it follows, from the task that the followed group is at.
    pub fn follow(&mut self, group: u32) {
        let conduct = &mut self.crowd.conducts[group as usize];
        let Some(following) = &mut conduct.manners.following else { return };
        if following.turns_at <= self.shared.state.step {
            following.is_active = !following.is_active;
            following.turns_at = self.shared.state.step
                + self.shared.program.scene.steps(SPELL * (0.5 + conduct.random.unit()));
        }
        let following = *following;
        let borrowed = conduct
            .layers
            .iter()
            .find(|layer| layer.kind == LayerKind::Borrowed)
            .map(|layer| layer.errand.clone());
        let followed = self.shared.state.groups.speaker(following.group);
        let theirs = self.crowd.conducts[followed as usize]
            .layers
            .iter()
            .rfind(|layer| layer.kind <= LayerKind::Borrowed);
        let (errand, first) = match theirs.filter(|layer| !layer.errand.tasks.is_empty()) {
            _ if !following.is_active || followed == group => (None, 0),
            // One that is late for the last goal still goes there.
            Some(layer) if layer.is_finished() => (Some(layer.errand.clone()), last_walk(&layer.errand)),
            Some(layer) => (Some(layer.errand.clone()), layer.slowest),
            None if borrowed.as_ref().is_some_and(|errand| !matches!(errand.tasks[..], [Task::Trail(_)])) => {
                return;
            }
            None if self.shared.state.groups[followed].members.is_empty() => (None, 0),
            None => (Some(Arc::new(Errand { tasks: vec![Task::Trail(following.group)], repeats: false })), 0),
        };
        if errand != borrowed {
            self.members().set_layer(group, LayerKind::Borrowed, errand, first);
        }
    }

    /// Lets each member join a group that it meets and likes better than its own, unless a wall is between them. A
    /// member near the head, or near the last who searched, reuses that search.
    fn change_groups(&mut self, group: u32, head: Handle, met_by_head: Met) -> Result<(), Fault> {
        if self.crowd.conduct(group).is_reacting() {
            return Ok(());
        }
        let mut looks = [
            (self.shared.motion.location(head.slot()), met_by_head),
            (Location::new(0, DVec2::NAN), Met::new()),
        ];
        for index in 0..self.shared.state.groups[group].members.len() {
            let agent = self.shared.state.groups[group].members[index];
            let position = self.shared.motion.location(agent.slot());
            let shared = looks.iter().position(|(from, _)| {
                from.floor == position.floor && from.position.distance(position.position) <= Crowd::NEAR
            });
            if shared.is_none() {
                looks[1] = (position, met_by(self.shared, agent, group));
            }
            let met = &looks[shared.unwrap_or(1)].1;
            if met.is_empty() {
                continue;
            }
            let own = &self.shared.state.groups[group];
            let mut best = (self.liking(agent, own.value, own.name.family)?, group);
            for &Meeting { group: other, value, family, member, .. } in met {
                let liking = self.liking(agent, value, family)?;
                let motion = &self.shared.motion;
                // The member who was seen may have joined another group since.
                if liking > best.0
                    && self.shared.group_of(member) == Some(other)
                    && motion.is_clear(position, motion.position(member.slot()), 0.0)
                {
                    best = (liking, other);
                }
            }
            self.members().join(agent, best.1);
        }
        self.members().update_groups();
        Ok(())
    }

    /// How much an agent likes the group of that value, which comes from that family. The liking never changes, so nobody goes back and forth.
    fn liking(&mut self, agent: Handle, group: u64, family: Option<u32>) -> Result<f64, Fault> {
        let member = &self.crowd.members[agent.slot().0 as usize];
        let listed = member
            .family
            .map_or(&[][..], |family| &self.shared.program.scene.groups[family as usize].relationships);
        let random = |key| Stream::new(self.shared.state.seed, Drawer::Liking(agent.id(), key));
        match listed.iter().rfind(|(liked, _)| Some(*liked) == family) {
            Some(&(liked, amount)) => {
                self.scripts.draw(self.shared, self.log, amount, &mut random(liked.into()))
            }
            None if group == member.home => Ok(LOYALTY),
            None if listed.is_empty() => Ok(MOST_FANCY * random(group).unit()),
            None => Ok(0.0),
        }
    }

    /// The most dominant member leads; of two, the one with the lower id.
    fn elect(&mut self, group: u32) {
        let domination = |member: &Handle| self.crowd.members[member.slot().0 as usize].domination;
        let best = self.shared.state.groups[group]
            .members
            .iter()
            .copied()
            .min_by(|a, b| domination(b).total_cmp(&domination(a)));
        if std::mem::replace(&mut self.shared.state.groups[group].leader, best) != best {
            self.members().wake_members(group);
        }
    }

    fn perceive(&mut self, group: u32, head: Handle, met: &Met) {
        let shared = &self.shared;
        let position = self.shared.motion.location(head.slot());
        // Scripts name a party by the group that it came as.
        let named = |met: &Meeting| met.family.map_or(met.value, |family| u64::from(family) + 1);
        let mut seen: SmallVec<[_; 32]> = met.iter().map(|met| (Recollection::Group, named(met))).collect();
        seen.sort_unstable_by_key(|&(_, value)| value);
        seen.dedup();
        let near = (0..shared.program.scene.places.len() as u32)
            .filter(|&place| shared.is_near_place(position, place, Crowd::NEAR));
        seen.extend(near.map(|place| (Recollection::Place, u64::from(place) + 1)));
        // Only coming near counts, or what stays near would push all else out.
        let mut before = std::mem::take(&mut self.crowd.conduct(group).in_sight);
        for &thing in seen.iter().filter(|thing| !before.contains(thing)) {
            self.members().remember(group, thing);
        }
        before.clear();
        before.extend(seen);
        self.crowd.conduct(group).in_sight = before;
    }
}
