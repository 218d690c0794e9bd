//! The part of the world that stands still while agents decide, and that all of them read.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crowdc_compiler::ir::{Checked, GlobalWrite};
use crowdc_compiler::program::MachineId;
use crowdc_compiler::{Program, limits};
use crowdc_motion::{Location, Motion, PlaceId, Slot, Target};
use glam::DVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::externs::HostFunction;
use crate::groups::Groups;
use crate::kin::{Kin, Roster};
use crate::mail::Mail;

/// A script's reference to an agent: its id, and the slot of its body. Ids are never used again,
/// so the id tells whether the slot is still that agent's. Handles are ordered as their ids are.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Handle(pub u64);

impl Handle {
    pub const NONE: Handle = Handle(0);
    const SLOT_BITS: u32 = limits::AGENTS.ilog2() + 1;

    pub fn new(id: u64, slot: Slot) -> Handle {
        Handle((id << Handle::SLOT_BITS) | u64::from(slot.0))
    }

    pub fn id(self) -> u64 {
        self.0 >> Handle::SLOT_BITS
    }

    pub fn slot(self) -> Slot {
        Slot((self.0 & ((1 << Handle::SLOT_BITS) - 1)) as u32)
    }
}

/// A target as a script gives it.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Destination {
    Nowhere,
    Place(PlaceId),
    Point(Location),
    Agent(Handle),
}

/// Who has a body's slot, and where the rest of that agent is kept.
#[derive(Copy, Clone, Default, Serialize, Deserialize)]
pub struct Resident {
    pub agent: Handle,
    /// A slot of `Stage::groups`.
    pub group: Option<u32>,
    pub herd: u32,
    pub row: u32,
}

pub struct Stage {
    pub program: Arc<Program>,
    pub step: u64,
    pub motion: Motion,
    /// For each place, the corners of a box around it.
    pub place_bounds: Vec<[DVec2; 2]>,
    /// Written only by scenarios and by landing effects, when nothing else runs.
    pub globals: Vec<AtomicU64>,
    /// The states of the smart objects. They are written only while nothing else runs.
    pub objects: Vec<AtomicU64>,
    /// By slot.
    pub residents: Vec<Resident>,
    /// By id.
    pub slots: FxHashMap<u64, Slot>,
    /// For each of the program's, unless there is no host.
    pub externs: Vec<Option<HostFunction>>,
    /// By herd.
    pub rosters: Vec<Roster>,
    /// By slot, as far as any agent is in a pattern.
    pub kin: Vec<Kin>,
    /// Those who have a machine from `direct`.
    pub directed: BTreeSet<Handle>,
    /// Those with a body.
    pub population: usize,
    pub groups: Groups,
    pub mail: Mail,
    pub tracing: bool,
}

impl Stage {
    /// `None` for `none`, and for an agent that has left.
    pub fn resident(&self, agent: Handle) -> Option<&Resident> {
        self.residents
            .get(agent.slot().0 as usize)
            .filter(|resident| resident.agent == agent && agent != Handle::NONE)
    }

    /// The slot must hold a body.
    pub fn resident_in(&self, slot: Slot) -> Resident {
        self.residents[slot.0 as usize]
    }

    pub fn agent_in(&self, slot: Slot) -> Handle {
        self.resident_in(slot).agent
    }

    /// There is a herd for each scenario, then one for each machine, then one for agents with no machine.
    pub fn machine_of(&self, herd: u32) -> Option<MachineId> {
        let scenarios = &self.program.scene.scenarios;
        match scenarios.get(herd as usize) {
            Some(launch) => Some(launch.machine),
            None => Some(MachineId(herd - scenarios.len() as u32))
                .filter(|id| (id.0 as usize) < self.program.machines.len()),
        }
    }

    pub fn closed_places(&self) -> impl Iterator<Item = PlaceId> {
        (0..self.program.scene.places.len() as u32).map(PlaceId).filter(|&place| self.motion.is_closed(place))
    }

    pub fn present(&self) -> impl Iterator<Item = &Resident> {
        self.residents.iter().filter(|resident| resident.agent != Handle::NONE)
    }

    pub fn by_id(&self, id: u64) -> Option<&Resident> {
        self.slots.get(&id).map(|slot| &self.residents[slot.0 as usize])
    }

    pub fn embodied(&self) -> impl Iterator<Item = &Resident> {
        self.present().filter(|resident| !self.is_bodiless(resident.agent))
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
            Destination::Agent(agent) => self.resident(agent).map(|_| Target::Body(agent.slot())),
        }
    }

    pub fn location_of(&self, target: Target) -> Location {
        match target {
            Target::Place(place) => self.motion.place_location(place),
            Target::Point(location) | Target::Spot(location) => location,
            Target::Body(slot) => self.motion.location(slot),
        }
    }

    /// As `location_of`, but one who is on stairs counts as on the floor at their nearer end.
    pub fn storey_location_of(&self, target: Target) -> Location {
        match target {
            Target::Body(slot) => Location::new(self.motion.storey(slot), self.motion.position(slot)),
            _ => self.location_of(target),
        }
    }

    /// A point on the floor of that place.
    pub fn beside(&self, place: u32, point: DVec2) -> Location {
        Location::new(self.program.scene.places[place as usize].floor, point)
    }

    /// A floor as scripts see it.
    pub fn floor_number(&self, floor: u32) -> u64 {
        self.program.scene.floors[floor as usize].number as u64
    }

    /// In a straight line to its region, or to its position if it has none, whatever the floors.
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
            && from == self.beside(place, from.position)
            && self.distance_to_place(from.position, place) <= range
    }

    /// Fails with the reason if an integer overflows.
    pub fn write_global(&self, offset: usize, how: GlobalWrite, value: u64) -> Result<(), String> {
        let global = &self.globals[offset];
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
