//! Agents who are yet to appear: the sources, and the spawns that wait for room.

use std::collections::VecDeque;

use crowdc_compiler::limits;
use crowdc_compiler::program::MachineId;
use crowdc_compiler::scene::{Rate, Scene};
use crowdc_motion::{Location, PlaceId, Target};
use serde::{Deserialize, Serialize};

use crate::state::fleets::Fleets;
use crate::state::patterns::PatternGroups;
use crate::state::random::Stream;
use crate::state::shared::Shared;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Population {
    pub sources: Vec<Source>,
    /// They are kept because an edit may give them more members.
    pub spent_sources: Vec<Source>,
    /// Spawns that have found no room yet.
    pub newcomers: Vec<Newcomer>,
    pub patterns: PatternGroups,
    #[serde(default)]
    pub fleets: Fleets,
    /// The size of all agents' frames.
    #[serde(skip)]
    pub frame_bytes: u64,
}

/// An agent that a script has spawned.
#[derive(Clone, Serialize, Deserialize)]
pub struct Newcomer {
    pub machine: MachineId,
    pub arguments: Vec<u64>,
    pub point: Location,
    /// The place to appear in, of which `point` is the position.
    pub place: Option<PlaceId>,
    #[serde(default)]
    pub options: SpawnOptions,
}

/// The arguments of `spawn` that a script may leave out.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct SpawnOptions {
    /// The group to join, as scripts hold it.
    pub group: u64,
    pub speed: f64,
    pub radius: f64,
}

impl Default for SpawnOptions {
    fn default() -> SpawnOptions {
        SpawnOptions { group: 0, speed: Scene::DEFAULT_SPEED, radius: Scene::DEFAULT_RADIUS }
    }
}

impl SpawnOptions {
    pub fn are_within_limits(&self) -> bool {
        limits::SPEED.contains(&self.speed) && limits::RADIUS.contains(&self.radius)
    }
}

impl Newcomer {
    pub fn new(
        shared: &Shared,
        machine: MachineId,
        arguments: &[u64],
        at: Target,
        options: SpawnOptions,
    ) -> Newcomer {
        let place = if let Target::Place(place) = at { Some(place) } else { None };
        Newcomer { machine, arguments: arguments.to_vec(), point: shared.location_of(at), place, options }
    }
}

/// A source that has more members to come.
#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub group: usize,
    #[serde(skip)]
    pub rate: Rate,
    pub made: u64,
    pub gate: SourceGate,
    /// When the next member is due, in mean gaps since the source opened.
    pub next: f64,
    pub random: Stream,
    /// The groups that its members are to be in, with their sizes. When it has none, it makes a party.
    pub parties: VecDeque<(u32, Option<u64>)>,
    /// Where the first of the party that is coming in appeared, and how many of it are there.
    pub coming: Option<(Location, u64)>,
    /// Only a source that opens each time has one, so that the others hash as they always have.
    #[serde(default)]
    pub reopening: Option<Reopening>,
}

#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Reopening {
    /// How many members belong to the openings before the latest.
    pub earlier: u64,
    /// Whether the event arrives again in the next step.
    pub is_called: bool,
    /// Whether the event's `WHEN` held in the last step. It then matches anew for each group that appears.
    pub is_held: bool,
}

#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
pub enum SourceGate {
    /// Until its event is sent.
    Shut,
    /// The source's event arrives in the next step.
    Called,
    /// Since that time.
    Open(f64),
}

impl Source {
    pub fn new(
        group: usize,
        rate: &Rate,
        parties: VecDeque<(u32, Option<u64>)>,
        mut random: Stream,
    ) -> Source {
        let gate = if rate.on.is_some() { SourceGate::Shut } else { SourceGate::Open(rate.from) };
        let next = if rate.poisson { random.exponential() } else { 0.0 };
        Source {
            group,
            rate: rate.clone(),
            made: 0,
            gate,
            next,
            random,
            parties,
            coming: None,
            reopening: None,
        }
    }

    /// While the source waits for its event: the empty group for which the rules must still be tested.
    pub fn listener(&self) -> Option<u32> {
        (self.gate == SourceGate::Shut || self.rate.reopens)
            .then(|| self.parties.front().map_or(self.group as u32, |&(group, _)| group))
    }

    /// Applies an edit that is made at the time `now`. A new rate counts from then.
    pub fn change_rate(&mut self, rate: Rate, old_per_second: f64, now: f64) {
        if let SourceGate::Open(since) = self.gate
            && rate.per_second != old_per_second
            && since < now
        {
            self.gate = SourceGate::Open(now);
            self.next = (self.next - (now - since) * old_per_second).max(0.0);
        }
        self.gate = match self.gate {
            SourceGate::Shut if rate.on.is_none() => SourceGate::Open(rate.from.max(now)),
            SourceGate::Open(since) if since > now => SourceGate::Open(rate.from.max(now)),
            gate => gate,
        };
        self.rate = rate;
    }

    /// Opens a spent source that an edit has given more to do. It does not make up for the time between.
    pub fn reopen(&mut self, now: f64) {
        if self.due().is_some_and(|due| due < now) {
            self.gate = SourceGate::Open(now);
            self.next = 0.0;
        }
    }

    pub fn hear(&mut self, event: u32) {
        match self.gate {
            _ if self.rate.on != Some(event) => {}
            SourceGate::Shut => self.gate = SourceGate::Called,
            SourceGate::Open(_) if self.rate.reopens => {
                self.reopening.get_or_insert_default().is_called = true
            }
            SourceGate::Open(_) | SourceGate::Called => {}
        }
    }

    /// Opens the source if its event arrives at this time. One that is still open gets as many more members.
    pub fn answer(&mut self, scene: &Scene, now: f64) {
        if self.gate == SourceGate::Called {
            self.gate = SourceGate::Open(now.max(self.rate.from));
            if let Some(reopening) = &mut self.reopening {
                reopening.earlier = self.made;
            }
        } else if let Some(reopening) = self.reopening.as_mut().filter(|it| it.is_called) {
            let earlier = reopening.earlier.saturating_add(scene.groups[self.group].size.unwrap_or(0));
            *reopening = Reopening { earlier, is_called: false, ..*reopening };
        }
    }

    /// How many members are still to come before the source shuts, if it has a size.
    pub fn members_left(&self, scene: &Scene) -> Option<u64> {
        let earlier = self.reopening.map_or(0, |it| it.earlier);
        scene.groups[self.group].size.map(|size| size.saturating_add(earlier).saturating_sub(self.made))
    }

    /// Shuts a source that opens each time, once all its members have come.
    pub fn shut_if_done(&mut self, scene: &Scene) {
        if self.rate.reopens && self.due().is_some() && self.members_left(scene) == Some(0) {
            let is_called = std::mem::take(&mut self.reopening.get_or_insert_default().is_called);
            self.gate = if is_called { SourceGate::Called } else { SourceGate::Shut };
            self.next = if self.rate.poisson { self.gap() } else { 0.0 };
        }
    }

    /// The time before the next member, in mean gaps. It does not depend on how many spots were tried for the
    /// earlier ones, so a seed gives the same arrivals on any plan.
    pub fn gap(&self) -> f64 {
        if self.rate.poisson { self.random.branch(self.made).exponential() } else { 1.0 }
    }

    /// The time at which the next member is due, or `None` while the source is not open.
    pub fn due(&self) -> Option<f64> {
        if let SourceGate::Open(since) = self.gate {
            Some(since + self.next / self.rate.per_second)
        } else {
            None
        }
    }

    /// How many were due before that step, and have found no room.
    pub fn backlog(&self, scene: &Scene, step: u64) -> u64 {
        let mut ahead = self.clone();
        let is_late = |it: &Source| {
            it.due().is_some_and(|due| scene.steps(due) < step) && it.members_left(scene) != Some(0)
        };
        while is_late(&ahead) && !ahead.is_spent(scene, step) && ahead.made - self.made < limits::AGENTS {
            ahead.made += 1;
            ahead.next += ahead.gap();
        }
        ahead.made - self.made
    }

    /// Whether the source has no more members to come. A member who was due before `UNTIL` still comes, however
    /// long it has waited for room.
    pub fn is_spent(&self, scene: &Scene, step: u64) -> bool {
        let due = self.due().unwrap_or(step as f64 * scene.dt);
        let is_late = due >= self.rate.until - 1e-9;
        is_late
            || self.rate.per_second == 0.0
            || scene.groups[self.group].size == Some(0)
            || !self.rate.reopens && self.members_left(scene) == Some(0)
    }
}
