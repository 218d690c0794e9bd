//! Giving a group a trait, and what its members get of it.

use std::sync::Arc;

use crowdc_compiler::crowd::{Amount, Crowd, Errand, Task, Trait};
use crowdc_compiler::ir::Recollection;
use crowdc_motion::{AvoidedLinks, PlaceId};
use smallvec::SmallVec;

use crate::state::crowd::{Following, Layer, LayerKind, Manners, NEVER};
use crate::state::handle::{Handle, Resident};
use crate::state::shared::Shared;
use crate::systems::groups::members::Members;

/// What the lowest and the highest emotion do to walking speed. The default one leaves it alone.
pub const SLOWEST: f64 = 0.7;
const FASTEST: f64 = 1.4;
/// A group that the scene tells to split does so between these times after it appears, in seconds.
const SPLIT_AFTER: [f64; 2] = [3.0, 10.0];
/// How many places a group draws for itself, and how long it stays at one that has no action.
const DRAWN_GOALS: usize = 6;
const DRAWN_STAY: [f64; 2] = [2.0, 8.0];

/// What takes a trait away again, if anything does.
fn undoing(given: &Trait) -> Option<Trait> {
    Some(match *given {
        Trait::Emotion(_) | Trait::Status(_) | Trait::Leader(_) => return None,
        Trait::Goals(_) => Trait::Goals(Arc::new(Errand::default())),
        Trait::Flocking(_) => Trait::Flocking(false),
        Trait::Following(_) => Trait::Following(None),
        Trait::GoalChanging(_) => Trait::GoalChanging(false),
        Trait::Attraction(_) => Trait::Attraction(None),
        Trait::Repulsion(..) => Trait::Repulsion(None, false),
        Trait::Split(_) => Trait::Split(false),
        Trait::Adaptability(_) => Trait::Adaptability(false),
        Trait::SafeWandering(_) => Trait::SafeWandering(true),
        Trait::Formation(_) => Trait::Formation(None),
    })
}

impl Members<'_> {
    /// `is_urged` says that a reaction gives it, so that it takes effect at once.
    pub fn give_trait(&mut self, slot: u32, given: &Trait, is_urged: bool) {
        let step = self.shared.state.step;
        let conduct = self.crowd.conduct(slot);
        let manners = &mut conduct.manners;
        match *given {
            Trait::Emotion(emotion) if emotion == self.shared.state.groups[slot].emotion => return,
            Trait::Emotion(emotion) => {
                let old = std::mem::replace(&mut self.shared.state.groups[slot].emotion, emotion);
                self.for_members(slot, |system, member| system.scale_speed(member, old, emotion));
                self.publish_beliefs(slot);
            }
            Trait::Status(status) => {
                self.shared.state.groups[slot].status = status;
                return self.publish_beliefs(slot);
            }
            Trait::Leader(index) => conduct.wanted_leader = Some(index),
            Trait::Goals(ref errand) => self.set_layer(slot, LayerKind::Goals, Some(errand.clone()), 0),
            Trait::Flocking(is_on) => manners.flocks = is_on,
            Trait::GoalChanging(is_on) => (manners.changes_goals, conduct.needs_election) = (is_on, true),
            Trait::Adaptability(is_on) => manners.adapts = is_on,
            Trait::Formation(formation) => manners.formation = formation,
            Trait::Split(is_on) => conduct.split_at = is_on.then_some(if is_urged { step } else { NEVER }),
            Trait::Following(target) => {
                let following = |(group, is_temporary)| match is_temporary {
                    // Its first spell begins at once.
                    true => Following { group, is_active: false, turns_at: step },
                    false => Following { group, is_active: true, turns_at: NEVER },
                };
                manners.following = target.map(following);
                conduct.next_thought = step;
                self.set_layer(slot, LayerKind::Borrowed, None, 0);
            }
            Trait::Attraction(target) => {
                let errand = target.map(|(place, look_at)| {
                    Arc::new(Errand { tasks: vec![Task::Gather { place, look_at }], repeats: false })
                });
                self.set_layer(slot, LayerKind::Leaning, errand.clone().filter(|_| !is_urged), 0);
                self.set_layer(slot, LayerKind::Attraction, errand.filter(|_| is_urged), 0);
            }
            Trait::SafeWandering(is_on) => {
                manners.is_non_colliding = !is_on;
                self.for_members(slot, |system, member| system.set_manner(member, Some(slot)));
            }
            Trait::Repulsion(place, is_on) => {
                manners.avoids.retain(|avoided| place.is_some_and(|place| place != avoided.0));
                manners.avoids.extend(place.filter(|_| is_on).map(PlaceId));
                self.for_members(slot, |system, member| system.set_manner(member, Some(slot)));
            }
        }
        self.wake_members(slot);
    }

    /// Visits each member, after bringing the list of members up to date.
    pub fn for_members(&mut self, slot: u32, mut visit: impl FnMut(&mut Self, Handle)) {
        if self.crowd.conduct(slot).is_changed {
            self.update_group(slot);
        }
        for index in 0..self.shared.state.groups[slot].members.len() {
            visit(self, self.shared.state.groups[slot].members[index]);
        }
    }

    /// Replaces the layer of that kind, or takes it away.
    pub fn set_layer(&mut self, slot: u32, kind: LayerKind, errand: Option<Arc<Errand>>, first: u64) {
        self.crowd.layers_made += 1;
        let serial = self.crowd.layers_made;
        let layers = &mut self.crowd.conduct(slot).layers;
        layers.retain(|layer| layer.kind != kind);
        if let Some(errand) = errand {
            let at = layers.partition_point(|layer| layer.kind < kind);
            layers.insert(
                at,
                Layer { serial, kind, errand, first, slowest: first, released: 0, last_awaited: u64::MAX },
            );
        }
        self.wake_members(slot);
    }

    /// Goals for a group that was given none: some of the scene's places, round and round.
    pub fn draw_goals(&mut self, slot: u32) {
        let places = &self.shared.program.scene.places;
        let random = &mut self.crowd.conducts[slot as usize].random;
        let mut chosen = Vec::new();
        while chosen.len() < places.len().min(DRAWN_GOALS) {
            let place = random.up_to(places.len() as u64 - 1) as u32;
            chosen.extend((!chosen.contains(&place)).then_some(place));
        }
        let mut errand = Errand { tasks: Vec::new(), repeats: chosen.len() > 1 };
        for place in chosen {
            match places[place as usize].service {
                Some(_) => errand.tasks.push(Task::Apply(place)),
                None => errand
                    .tasks
                    .extend([Task::GoTo(place), Task::Wait(Amount::Fixed(random.between(DRAWN_STAY)))]),
            }
        }
        self.set_layer(slot, LayerKind::Goals, Some(Arc::new(errand)), 0);
    }

    /// Some members, but not the leader, become a new group with goals of its own.
    pub fn split_when_due(&mut self, slot: u32, is_urged: bool) {
        let step = self.shared.state.step;
        let size = self.shared.state.groups[slot].members.len();
        let conduct = &mut self.crowd.conducts[slot as usize];
        match conduct.split_at {
            Some(NEVER) if size > 1 => {
                conduct.split_at =
                    Some(step + self.shared.program.scene.steps(conduct.random.between(SPLIT_AFTER)))
            }
            // Those who split off would drop a reaction that is underway.
            Some(due) if due <= step && (is_urged || !conduct.is_reacting()) => conduct.split_at = None,
            _ => return,
        }
        if conduct.split_at.is_some() || size < 2 {
            return;
        }
        let group = &self.shared.state.groups[slot];
        let mut leaving: Vec<_> =
            group.members.iter().copied().filter(|&member| Some(member) != group.head()).collect();
        conduct.random.shuffle(&mut leaving);
        leaving.truncate(1 + conduct.random.up_to(size as u64 - 2) as usize);

        let family = group.name.family;
        let emotion = group.emotion;
        let status = group.status;
        let memory = group.memory.clone();
        let manners = Manners { following: None, ..conduct.manners.clone() };
        let is_led = group.leader.is_some();
        let new = self.new_group(family);
        let group = &mut self.shared.state.groups[new];
        group.emotion = emotion;
        group.status = status;
        group.memory = memory;
        // It has seen what the old group has, so the rule that split that one does not split it too.
        let size = self.crowd.frame_size;
        let value = group.value;
        self.crowd.frames.copy_within(slot as usize * size..(slot as usize + 1) * size, new as usize * size);
        self.crowd.frame(new)[crowdc_compiler::crowd::words::GROUP as usize] = value;
        let conduct = self.crowd.conduct(new);
        conduct.manners = manners;
        conduct.wanted_leader = is_led.then_some(0);
        self.draw_goals(new);
        for member in leaving {
            self.join(member, new);
            self.crowd.member(member).home = value;
        }
        self.update_groups();
    }

    /// Changes the speed, the manners and the posture of an agent who goes from one group to another.
    pub fn pass_on_traits(&mut self, agent: Handle, old: Option<u32>, new: Option<u32>) {
        let usual = self.shared.program.crowd.default_emotion();
        let [from, to] =
            [old, new].map(|group| group.map_or(usual, |group| self.shared.state.groups[group].emotion));
        self.scale_speed(agent, from, to);
        self.set_manner(agent, new);
        let [from, to] = [old, new].map(|group| self.crowd.conducts[group? as usize].posture);
        self.change_posture(agent, from, to);
    }

    pub fn change_posture(&mut self, agent: Handle, old: Option<u32>, new: Option<u32>) {
        for (name, begins) in [(old, false), (new, true)].into_iter().filter(|_| old != new) {
            if let Some(name) = name {
                self.tables.note_action(self.shared, self.log, agent, name, begins.then_some(0));
            }
        }
    }

    fn scale_speed(&mut self, agent: Handle, old: u32, new: u32) {
        let factor_of = |emotion| match self.shared.mood(emotion) {
            mood if mood < 0.0 => 1.0 + mood * (1.0 - SLOWEST),
            mood => 1.0 + mood * (FASTEST - 1.0),
        };
        if old != new {
            let factor = factor_of(new) / factor_of(old);
            let agent_state = self.tables.agent_mut(self.shared, agent);
            agent_state.speed *= factor;
            let speed = agent_state.speed;
            self.shared.motion.set_speed(agent.slot(), speed);
        }
    }

    /// Tells motion what each agent avoids, since an edit may have changed that.
    pub fn renew_avoiding(&mut self) {
        for slot in 0..self.shared.state.residents.len() {
            let Resident { agent, group, .. } = self.shared.state.residents[slot];
            if agent != Handle::NONE && group.is_some() {
                self.set_avoiding(agent, group);
            }
        }
    }

    fn set_avoiding(&mut self, agent: Handle, group: Option<u32>) {
        let Shared { state, program, motion, avoided_links, .. } = &mut *self.shared;
        let family = group.and_then(|group| state.groups[group].name.family).map(|family| family as usize);
        let repelling = group.map_or(&[][..], |group| &self.crowd.conducts[group as usize].manners.avoids);
        let tagged = family.map_or(&[][..], |family| &program.scene.groups[family].avoids.places);
        let places: SmallVec<[PlaceId; 8]> =
            repelling.iter().copied().chain(tagged.iter().copied().map(PlaceId)).collect();
        motion.set_avoided(agent.slot(), &places);
        motion.set_avoided_links(
            agent.slot(),
            family.map_or(&AvoidedLinks::default(), |family| &avoided_links[family]),
        );
    }

    fn set_manner(&mut self, agent: Handle, group: Option<u32>) {
        self.set_avoiding(agent, group);
        let manners = group.map(|group| &self.crowd.conducts[group as usize].manners);
        self.shared
            .motion
            .set_non_colliding(agent.slot(), manners.is_some_and(|manners| manners.is_non_colliding));
    }

    /// Returns a group, and those that came from it, the kinds of traits that an edit has changed. An old one is `None` if it
    /// names something that is gone.
    pub fn change_traits(&mut self, family: u32, old: &[(Trait, Option<Trait>)], new: &[Trait]) -> bool {
        let has_changed = |kind: &Trait| {
            let was =
                old.iter().filter(|(own, _)| own.is_same_kind(kind)).map(|(_, carried)| carried.as_ref());
            !was.eq(new.iter().filter(|own| own.is_same_kind(kind)).map(Some))
        };
        let undone =
            old.iter().filter(|(given, _)| has_changed(given)).filter_map(|(given, _)| undoing(given));
        let changes: Vec<_> = undone.chain(new.iter().filter(|given| has_changed(given)).cloned()).collect();
        for slot in
            self.shared.state.groups.descent(family).filter(|_| !changes.is_empty()).collect::<Vec<_>>()
        {
            for given in changes.iter() {
                self.give_trait(slot, given, false);
            }
        }
        !changes.is_empty()
    }

    /// Has every group and member looked at in the next step.
    pub fn wake_groups(&mut self) {
        for group in 0..self.crowd.conducts.len() as u32 {
            self.wake_members(group);
        }
    }

    pub fn remember(&mut self, group: u32, thing: (Recollection, u64)) {
        if self.shared.program.crowd.has_memory {
            let capacity =
                self.shared.declared(group).map_or(Crowd::USUAL_MEMORY, |declared| declared.memory);
            self.shared.state.groups[group].remember(thing, capacity);
            for (asked, word) in &self.shared.program.crowd.asked {
                self.crowd.frame(group)[*word as usize] =
                    self.shared.state.groups[group].memory.contains(asked).into();
            }
        }
    }
}
