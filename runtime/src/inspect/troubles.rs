//! Who is trapped or stuck, where, and for what they wait.

use std::collections::BTreeMap;

use crowdc_motion::{Location, Target};
use glam::DVec2;

use crate::inspect::Inspector;
use crate::inspect::vehicles::hold_text;
use crate::state::handle::{Destination, Handle};
use crate::state::objects::refusals::Refusals;
use crate::text::shown;

/// Those who wait for an object or a line are stuck when it has served nobody for this many seconds.
const UNSERVED: f64 = 120.0;
/// Those who have one trouble within a square of this side, in metres, are taken to meet one barrier.
const NEIGHBOURHOOD: f64 = 4.0;
/// A point within this many metres of an object goes by its name.
const AT_AN_OBJECT: f64 = 1.5;

/// People who have the same trouble on one floor.
#[derive(Clone, Debug, PartialEq)]
pub struct Trouble {
    pub count: usize,
    /// Whether they are trapped, and not stuck.
    pub is_trapped: bool,
    /// Where the one in their middle stands, as a scene would write it.
    pub place: String,
    pub cause: String,
}

impl Inspector<'_> {
    /// The objects whose passages are ruled out for an agent.
    fn refusers_of(&self, agent: Handle) -> impl Iterator<Item = u32> {
        let passages = self.objects.refusals.get(&agent).into_iter().flat_map(Refusals::in_force);
        passages.map(|passage| self.objects.gates.owner(passage).0)
    }

    /// The agents who wait for an object that has served nobody for that many steps, each with the object.
    fn waiting_in_vain(&self, steps: u64) -> Vec<(Handle, u32)> {
        let mut by_object = BTreeMap::<u32, Vec<(u64, Handle)>>::new();
        for process in self.objects.processes.values().filter(|it| it.agent != Handle::NONE) {
            if let Some(since) = process.waiting_since {
                by_object.entry(process.object).or_default().push((since, process.agent));
            }
        }
        by_object.retain(|&object, waiters| {
            let first = waiters.iter().map(|&(since, _)| since).min().unwrap_or(u64::MAX);
            self.shared.state.step.saturating_sub(first.max(self.objects.sites[object as usize].served_at))
                >= steps
        });
        let waiters = by_object.into_iter();
        waiters.flat_map(|(object, all)| all.into_iter().map(move |(_, agent)| (agent, object))).collect()
    }

    /// The largest first.
    pub fn troubles(&self) -> Vec<Trouble> {
        let mut all = BTreeMap::<_, Vec<DVec2>>::new();
        let mut causes = BTreeMap::new();
        let mut add = |agent: Handle, is_trapped: bool, cause| {
            let Location { floor, position } = self.shared.storey_location_of(Target::Body(agent.slot()));
            all.entry((!is_trapped, cause, floor)).or_default().push(position);
        };
        for (agent, goal) in self.all_trapped() {
            let Location { floor, position } = self.shared.motion.location(agent.slot());
            let name = self.goal_text(goal);
            let square = (position / NEIGHBOURHOOD).floor().as_i64vec2().to_array();
            let cause = causes.entry((name.clone(), floor, square)).or_insert_with(|| {
                format!("with no way to {name}{}", self.barrier_text(agent, goal).unwrap_or_default())
            });
            add(agent, true, cause.clone());
        }
        for (agent, cause) in self.all_stuck() {
            add(agent, false, cause);
        }
        let mut troubles = Vec::new();
        for ((is_stuck, cause, floor), positions) in all {
            let centre = positions.iter().sum::<DVec2>() / positions.len() as f64;
            let middle = positions.iter().min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre)));
            let place =
                shown(&self.shared.program.scene, Location::new(floor, middle.copied().unwrap_or(centre)));
            troubles.push(Trouble { count: positions.len(), is_trapped: !is_stuck, place, cause });
        }
        troubles.sort_by_key(|trouble| std::cmp::Reverse(trouble.count));
        troubles
    }

    pub fn all_trapped(&self) -> BTreeMap<Handle, Destination> {
        let agents = self.shared.people().chain(self.shared.vehicles()).map(|resident| resident.agent);
        agents
            .filter_map(|agent| Some((agent, *self.tables.agent(self.shared, agent).trapped.as_deref()?)))
            .collect()
    }

    pub fn all_stuck(&self) -> BTreeMap<Handle, String> {
        let agents = self.shared.people().map(|resident| resident.agent);
        let held_up = agents.filter(|agent| self.shared.motion.is_stuck(agent.slot()));
        let mut stuck: BTreeMap<_, _> =
            held_up.map(|agent| (agent, "held up for 30 s or more".to_string())).collect();
        for slot in self.shared.motion.stuck_in_traffic() {
            let cause = match self.shared.motion.vehicle(slot) {
                Some(vehicle) => format!(
                    "standing for 300 s or more, {}",
                    hold_text(vehicle.hold).unwrap_or("behind something")
                ),
                None => "waiting to cross for 240 s or more".into(),
            };
            stuck.insert(self.shared.agent_in(slot), cause);
        }
        let unserved =
            |name: &str| format!("waiting for `{name}`, which has served nobody for {UNSERVED} s or more");
        for (agent, object) in self.waiting_in_vain(self.shared.period(UNSERVED)) {
            stuck.insert(agent, unserved(&self.shared.object(object).name));
        }
        for (line, place) in self.crowd.lines.iter().zip(&self.shared.program.scene.places) {
            if self.shared.state.step.saturating_sub(line.moved_at) >= self.shared.period(UNSERVED) {
                stuck.extend(line.queue.members().map(|agent| (agent, unserved(&place.name))));
            }
        }
        stuck.retain(|&agent, _| {
            self.tables.agent(self.shared, agent).trapped.is_none() && !self.shared.is_bodiless(agent)
        });
        stuck
    }

    fn goal_text(&self, goal: Destination) -> String {
        match goal {
            Destination::Place(place) => {
                format!("`{}`", self.shared.program.scene.places[place.0 as usize].name)
            }
            Destination::AnyOf(tag) => {
                format!("any of `{}`", self.shared.program.scene.tags[tag.0 as usize].name)
            }
            Destination::Agent(other) => format!("#{}", other.id()),
            Destination::Point(point) => self.object_at(point).map_or_else(
                || shown(&self.shared.program.scene, point),
                |object| format!("`{}`", self.shared.object(object).name),
            ),
            Destination::Nowhere => "their goal".into(),
        }
    }

    /// The object that an agent who stands at the point is probably using.
    fn object_at(&self, point: Location) -> Option<u32> {
        let shared = &self.shared;
        let count = self.shared.program.objects.placed.len() as u32;
        let level = (0..count).filter(|&object| shared.object_location(object).floor == point.floor);
        let gaps = level.map(|object| (shared.least_walk_to(object, point.position, 0.0), object));
        gaps.filter(|&(gap, _)| gap <= AT_AN_OBJECT)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, object)| object)
    }

    /// The closed or avoided place, or the object, that lies nearest to where an agent's way is barred.
    fn barrier_text(&self, agent: Handle, goal: Destination) -> Option<String> {
        let shared = &self.shared;
        let places = &self.shared.program.scene.places;
        let spot = shared.motion.obstruction(agent.slot(), shared.target(goal)?);
        let avoided =
            shared.group_of(agent).map_or(&[][..], |it| &self.crowd.conducts[it as usize].manners.avoids);
        let Some(spot) = spot else {
            return avoided.first().map(|place| format!(": they shun `{}`", places[place.0 as usize].name));
        };
        let closed = shared.closed_places().map(|place| {
            (shared.distance_to_place(spot.position, place.0), &places[place.0 as usize].name, "is closed")
        });
        let object = |index: u32, state| {
            (shared.least_walk_to(index, spot.position, 0.0), &shared.object(index).name, state)
        };
        let refusers = self.refusers_of(agent).map(|index| object(index, "has refused them"));
        let solids = self.objects.solid_objects().filter(|&index| shared.object(index).passages.is_empty());
        let barriers = closed.chain(refusers).chain(solids.map(|index| object(index, "is in the way")));
        barriers.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name, state)| format!(": `{name}` {state}"))
    }
}
