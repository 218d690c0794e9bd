//! The part of the world that every agent reads, and that stands still while agents decide.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use crowdc_compiler::ir::{Checked, GlobalWrite};
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Program, Span};
use crowdc_motion::{AvoidedLinks, Location, Motion, PlaceId, Sight, Slot, Target};
use glam::DVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::error::Fault;
use crate::externs::HostFunction;
use crate::state::census::Census;
use crate::state::errors::Errors;
use crate::state::events::Broadcasts;
use crate::state::groups::Groups;
use crate::state::handle::{Destination, Handle, Resident};
use crate::state::kin::{Kin, Roster};
use crate::state::objects::nearest::ObjectIndex;
use crate::state::places::Resurfacing;

/// The part of `Shared` that is saved and hashed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SharedState {
    pub seed: u64,
    pub step: u64,
    /// The id of the newest agent.
    pub last_id: u64,
    /// Whether a script has called `finish()`.
    pub is_finished: bool,
    /// Whether a wall has gone in this step.
    pub has_opened: bool,
    pub globals: Words,
    /// The variables of all smart objects.
    pub object_words: Words,
    /// By slot.
    pub residents: Vec<Resident>,
    /// By slot, as far as any agent is in a pattern.
    pub kin: Vec<Kin>,
    /// The agents who have a machine from `direct`.
    pub directed: BTreeSet<Handle>,
    pub groups: Groups,
    pub broadcasts: Broadcasts,
    /// By place.
    #[serde(default)]
    pub surfaces: BTreeMap<u32, Resurfacing>,
    /// By slot, as far as any agent has been a vehicle.
    #[serde(default)]
    pub vehicles: Vec<bool>,
}

/// Words that code writes through a shared reference. It does so only while no other code runs.
#[derive(Default, Serialize, Deserialize)]
pub struct Words(Vec<AtomicU64>);

/// The shared state, with the program, the bodies, and caches that `World::rebuild_caches` works out from the state.
pub struct Shared {
    pub state: SharedState,
    pub program: Arc<Program>,
    pub motion: Motion,
    /// One for each that the program declares. They are `None` if there is no host.
    pub externs: Vec<Option<HostFunction>>,
    pub tracing: bool,
    /// It stays true while a step is interrupted.
    pub is_stepping: bool,
    pub errors: Errors,
    /// For each place, the corners of a box around it.
    pub place_bounds: Vec<[DVec2; 2]>,
    pub census: Census,
    pub object_index: ObjectIndex,
    /// Built when somebody first looks, and kept for as long as the motion and every `TALL` are.
    pub sight: OnceLock<Sight>,
    /// For each of the scene's groups, the links that its `AVOIDS` names.
    pub avoided_links: Vec<AvoidedLinks>,
    /// Where vehicles appear, by their declared group and a number for that spot. Each is worked out on first use.
    pub vehicle_origins: FxHashMap<(usize, u64), Arc<crowdc_motion::traffic::Origin>>,
    /// By id.
    pub slots: FxHashMap<u64, Slot>,
    /// By table.
    pub rosters: Vec<Roster>,
    /// How many people there are.
    pub population: usize,
    /// False only if no machine's walk waits for a route.
    pub may_have_waiters: bool,
}

impl Shared {
    /// `None` for `none`, and for an agent that has left.
    pub fn resident(&self, agent: Handle) -> Option<&Resident> {
        self.state
            .residents
            .get(agent.slot().0 as usize)
            .filter(|resident| resident.agent == agent && agent != Handle::NONE)
    }

    /// The slot must hold a body.
    pub fn resident_in(&self, slot: Slot) -> Resident {
        self.state.residents[slot.0 as usize]
    }

    pub fn agent_in(&self, slot: Slot) -> Handle {
        self.resident_in(slot).agent
    }

    /// There is a table for each scenario, then one for each machine, then one for agents with no machine.
    pub fn machine_of(&self, table: u32) -> Option<MachineId> {
        let scenarios = &self.program.scene.scenarios;
        match scenarios.get(table as usize) {
            Some(launch) => Some(launch.machine),
            None => Some(MachineId(table - scenarios.len() as u32))
                .filter(|id| (id.0 as usize) < self.program.machines.len()),
        }
    }

    pub fn closed_places(&self) -> impl Iterator<Item = PlaceId> {
        (0..self.program.scene.places.len() as u32).map(PlaceId).filter(|&place| self.motion.is_closed(place))
    }

    pub fn present(&self) -> impl Iterator<Item = &Resident> {
        self.state.residents.iter().filter(|resident| resident.agent != Handle::NONE)
    }

    pub fn by_id(&self, id: u64) -> Option<&Resident> {
        self.slots.get(&id).map(|slot| &self.state.residents[slot.0 as usize])
    }

    #[inline]
    pub fn is_vehicle(&self, agent: Handle) -> bool {
        agent != Handle::NONE && self.state.vehicles.get(agent.slot().0 as usize) == Some(&true)
    }

    /// Whether it is neither a vehicle nor a group's own agent.
    #[inline]
    pub fn is_person(&self, agent: Handle) -> bool {
        !self.is_bodiless(agent) && !self.is_vehicle(agent)
    }

    pub fn vehicles(&self) -> impl Iterator<Item = &Resident> {
        self.state
            .residents
            .iter()
            .zip(&self.state.vehicles)
            .filter(|(_, is_vehicle)| **is_vehicle)
            .map(|(resident, _)| resident)
    }

    pub fn people(&self) -> impl Iterator<Item = &Resident> {
        self.present().filter(|resident| self.is_person(resident.agent))
    }

    /// Visits the others within `range` of an agent, in any order, with their squared distances.
    pub fn others_within(&self, own: Handle, range: f64, mut visit: impl FnMut(f64, Handle)) {
        if range >= 0.0 {
            self.motion.within(self.motion.location(own.slot()), range, |slot, squared| {
                if slot != own.slot() {
                    visit(squared, self.agent_in(slot));
                }
            });
        }
    }

    pub fn target(&self, destination: Destination) -> Option<Target> {
        match destination {
            Destination::Nowhere => None,
            Destination::Place(place) => Some(Target::Place(place)),
            Destination::Point(point) => Some(Target::Point(point)),
            Destination::AnyOf(tag) => Some(Target::AnyOf(tag)),
            Destination::Agent(agent) => self.resident(agent).map(|_| Target::Body(agent.slot())),
        }
    }

    /// The place that an agent has come to or heads for, if its destination is a place or a tag.
    pub fn place_of(&self, agent: Handle, destination: Destination) -> Option<PlaceId> {
        match destination {
            Destination::Place(place) => Some(place),
            Destination::AnyOf(tag) => self.motion.place_among(agent.slot(), tag),
            _ => None,
        }
    }

    /// A tag stands for its first place.
    pub fn location_of(&self, target: Target) -> Location {
        match target {
            Target::AnyOf(tag) => {
                let first = self.program.scene.tags[tag.0 as usize].places.first();
                first.map_or(Location::default(), |&place| self.motion.place_location(PlaceId(place)))
            }
            Target::Place(place) => self.motion.place_location(place),
            Target::Point(location) | Target::Spot(location) => location,
            Target::Body(slot) => self.motion.location(slot),
        }
    }

    /// Like `location_of`, but an agent on stairs counts as on the floor at their nearer end.
    pub fn storey_location_of(&self, target: Target) -> Location {
        match target {
            Target::Body(slot) => Location::new(self.motion.storey(slot), self.motion.position(slot)),
            _ => self.location_of(target),
        }
    }

    /// A point on the floor of that place.
    pub fn beside(&self, place: u32, point: DVec2) -> Location {
        self.motion.beside(PlaceId(place), point)
    }

    /// A floor as scripts see it.
    pub fn floor_number(&self, floor: u32) -> u64 {
        self.program.scene.floors[floor as usize].number as u64
    }

    /// The straight distance to a place's region, or to its position if it has none. Floors are ignored.
    pub fn distance_to_place(&self, point: DVec2, place: u32) -> f64 {
        match &self.program.scene.places[place as usize].region {
            None => point.distance(self.motion.place_position(PlaceId(place))),
            Some(_) if self.motion.contains(PlaceId(place), self.beside(place, point)) => 0.0,
            Some(corners) => {
                let edges = corners
                    .iter()
                    .zip(corners.iter().cycle().skip(1))
                    .map(|(&a, &b)| (DVec2::from(a), DVec2::from(b)));
                let nearest = edges.map(|(a, b)| {
                    a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))
                });
                nearest.map(|on_edge| on_edge.distance_squared(point)).fold(f64::INFINITY, f64::min).sqrt()
            }
        }
    }

    /// A quick test of the box around a place, which may also hold for a point somewhat further off.
    pub fn is_by_place(&self, point: DVec2, place: u32, range: f64) -> bool {
        let [least, most] = self.place_bounds[place as usize];
        (least - point).max(point - most).max_element() <= range
    }

    pub fn is_near_place(&self, from: Location, place: u32, range: f64) -> bool {
        self.is_by_place(from.position, place, range)
            && self.motion.is_level_with(PlaceId(place), from)
            && self.distance_to_place(from.position, place) <= range
    }

    /// Writes or adds to a global. It fails if an integer overflows.
    pub fn write_global(&self, offset: usize, how: GlobalWrite, value: u64) -> Result<(), String> {
        let global = &self.state.globals[offset];
        global.store(written(global.load(Ordering::Relaxed), how, value)?, Ordering::Relaxed);
        Ok(())
    }
}

/// What a shared word becomes. Fails with the reason if an integer overflows.
pub fn written(old: u64, how: GlobalWrite, value: u64) -> Result<u64, String> {
    let checked =
        |operation: Checked| operation.apply(old, value).ok_or_else(|| operation.failure(old, value));
    Ok(match how {
        GlobalWrite::Set => value,
        GlobalWrite::AddInteger => checked(Checked::Add)? as u64,
        GlobalWrite::SubtractInteger => checked(Checked::Subtract)? as u64,
        GlobalWrite::AddFloat => (f64::from_bits(old) + f64::from_bits(value)).to_bits(),
    })
}

impl Words {
    pub fn new(words: Vec<u64>) -> Words {
        Words(words.into_iter().map(AtomicU64::new).collect())
    }

    pub fn to_vec(&self) -> Vec<u64> {
        self.iter().map(|word| word.load(Ordering::Relaxed)).collect()
    }
}

impl Clone for Words {
    fn clone(&self) -> Words {
        Words::new(self.to_vec())
    }
}

impl Deref for Words {
    type Target = [AtomicU64];

    fn deref(&self) -> &[AtomicU64] {
        &self.0
    }
}

impl Shared {
    /// How many steps a duration is; at least one.
    pub fn period(&self, seconds: f64) -> u64 {
        self.program.scene.steps(seconds).max(1)
    }

    pub fn scene_fault(&self, message: impl Into<String>, span: Span) -> Fault {
        Fault {
            message: message.into(),
            span,
            step: self.state.step,
            agent: None,
            machine: None,
            behavior: None,
        }
    }

    /// The step in which what is committed now is first seen.
    pub fn next_step(&self) -> u64 {
        self.state.step + u64::from(self.is_stepping)
    }
}
