//! Groups whose members come over time.

use std::collections::VecDeque;

use crowdc_compiler::scene::{Origin, Rate, Scene};
use crowdc_motion::{Location, PlaceId};
use serde::{Deserialize, Serialize};

use super::start::location_of;
use super::{Fault, World};
use crate::random::Stream;

/// How far from its `AT` point a member may appear. Further off, it waits for room.
const LEEWAY: f64 = 0.5;

/// How far from the first of its party the others may appear.
const PARTY_RANGE: f64 = 3.0;

/// A source that has more members to come.
#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub group: usize,
    #[serde(skip)]
    rate: Rate,
    pub made: u64,
    pub gate: Gate,
    /// When its next member is due, counted in mean gaps from its opening.
    pub next: f64,
    pub random: Stream,
    /// The groups that its members are to be in, with their sizes. When it has none, it makes a party.
    pub parties: VecDeque<(u32, Option<u64>)>,
    /// Where the first of the party that is coming in appeared, and how many of it are there.
    pub coming: Option<(Location, u64)>,
}

#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
pub enum Gate {
    /// Until its event is sent.
    Shut,
    /// Its event arrives in the next step.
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
        let gate = if rate.on.is_some() { Gate::Shut } else { Gate::Open(rate.from) };
        let next = if rate.poisson { random.exponential() } else { 0.0 };
        Source { group, rate: rate.clone(), made: 0, gate, next, random, parties, coming: None }
    }

    /// While it waits for its event: the group, with nobody in it yet, for which rules must be tested.
    pub fn listener(&self) -> Option<u32> {
        (self.gate == Gate::Shut).then(|| self.parties.front().map_or(self.group as u32, |&(group, _)| group))
    }

    /// For an edit at that time. A new rate counts from then.
    pub fn change_rate(&mut self, rate: Rate, old_per_second: f64, now: f64) {
        if let Gate::Open(since) = self.gate
            && rate.per_second != old_per_second
            && since < now
        {
            (self.gate, self.next) = (Gate::Open(now), (self.next - (now - since) * old_per_second).max(0.0));
        }
        self.gate = match self.gate {
            Gate::Shut if rate.on.is_none() => Gate::Open(rate.from.max(now)),
            Gate::Open(since) if since > now => Gate::Open(rate.from.max(now)),
            gate => gate,
        };
        self.rate = rate;
    }

    /// For one that was spent until an edit. It does not make up for the time since.
    pub fn reopen(&mut self, now: f64) {
        if self.due().is_some_and(|due| due < now) {
            (self.gate, self.next) = (Gate::Open(now), 0.0);
        }
    }

    pub fn hear(&mut self, event: u32) {
        if self.gate == Gate::Shut && self.rate.on == Some(event) {
            self.gate = Gate::Called;
        }
    }

    /// When its next member is due; `None` while it is not open.
    fn due(&self) -> Option<f64> {
        if let Gate::Open(since) = self.gate { Some(since + self.next / self.rate.per_second) } else { None }
    }

    /// One that was due before `UNTIL` still comes, however long it has waited for room.
    pub fn is_spent(&self, scene: &Scene, step: u64) -> bool {
        let due = self.due().unwrap_or(step as f64 * scene.dt);
        let is_late = due >= self.rate.until - 1e-9;
        is_late
            || self.rate.per_second == 0.0
            || scene.groups[self.group].size.is_some_and(|size| self.made >= size)
    }
}

impl World {
    /// Opens the sources whose events arrive in this step.
    pub(super) fn call_sources(&mut self) {
        let now = self.stage.step as f64 * self.stage.program.scene.dt;
        for source in self.sources.iter_mut().filter(|source| source.gate == Gate::Called) {
            source.gate = Gate::Open(now.max(source.rate.from));
        }
    }

    pub(super) fn run_sources(&mut self) -> Result<(), Fault> {
        let mut sources = std::mem::take(&mut self.sources);
        let ran = sources.iter_mut().try_for_each(|source| self.run_source(source));
        self.spent_sources.extend(
            sources.extract_if(.., |source| source.is_spent(&self.stage.program.scene, self.stage.step)),
        );
        self.sources = sources;
        ran
    }

    fn run_source(&mut self, source: &mut Source) -> Result<(), Fault> {
        loop {
            let (scene, step) = (&self.stage.program.scene, self.stage.step);
            if source.is_spent(scene, step) || source.due().is_none_or(|due| scene.steps(due) > step) {
                return Ok(());
            }

            let build = self.draw_build(source.group, source.made)?;
            let Some(position) = self.room_for(source, build.radius) else { return Ok(()) };
            let each = self.stage.program.scene.groups[source.group].parties;
            if source.parties.is_empty() {
                source.parties.push_back((self.form_late_party(source.group as u32), each));
            }
            let (group, size) = source.parties[0];
            self.add_member(source.group, group, position, build)?;
            source.made += 1;
            // A party comes at once, and the gap after it is as long as it is large.
            let (first, count) =
                source.coming.take().map_or((position, 1), |(first, count)| (first, count + 1));
            if each.is_some() && Some(count) != size {
                source.coming = Some((first, count));
                continue;
            }
            source.parties.drain(..usize::from(each.is_some()));
            source.next += count as f64 * if source.rate.poisson { source.random.exponential() } else { 1.0 };
        }
    }

    fn room_for(&self, source: &mut Source, radius: f64) -> Option<Location> {
        let (motion, random) = (&self.stage.motion, &mut || source.random.unit());
        if let Some((first, count)) = source.coming {
            return self.room_within(first, radius, PARTY_RANGE.max((count as f64).sqrt()));
        }
        match &self.stage.program.scene.groups[source.group].origin {
            Origin::Anywhere => Some(Location::new(0, motion.scatter(None, &[radius], random).ok()?.pop()?)),
            Origin::Place(place) => {
                Some(self.stage.beside(*place, motion.free_spot_in(PlaceId(*place), radius, random)?))
            }
            Origin::Points(points) => {
                self.room_at(location_of(points[(source.made % points.len() as u64) as usize].0), radius)
            }
        }
    }

    pub(super) fn room_at(&self, point: Location, radius: f64) -> Option<Location> {
        self.room_within(point, radius, LEEWAY.max(1.5 * radius))
    }

    fn room_within(&self, point: Location, radius: f64, range: f64) -> Option<Location> {
        let spot = self.stage.motion.free_spot_near(point, radius)?;
        (spot.distance(point.position) <= range).then_some(Location::new(point.floor, spot))
    }
}
