//! The surfaces of places, and questions about positions that several systems ask.

use crowdc_motion::{Location, PlaceId, Surface};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::state::handle::Handle;
use crate::state::shared::Shared;

/// How far from its `AT` point a member may appear. Further off, it waits for room.
const LEEWAY: f64 = 0.5;

/// What scripts have set for a place, in the stead of its `SPEED_FACTOR` and its `COST`.
#[derive(Copy, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Resurfacing {
    pub speed_factor: Option<f64>,
    pub cost: Option<f64>,
}

impl Shared {
    pub fn resurface(&mut self, place: PlaceId, change: impl FnOnce(&mut Resurfacing)) {
        let set = self.state.surfaces.entry(place.0).or_default();
        let before = *set;
        change(set);
        if *set != before {
            self.lay_surfaces();
        }
    }

    /// Tells motion the speed factor and the cost of every place.
    pub fn lay_surfaces(&mut self) {
        let surfaces = (0..).zip(&self.program.scene.places).map(|(index, place)| {
            let set = self.state.surfaces.get(&index).copied().unwrap_or_default();
            let speed_factor = set.speed_factor.unwrap_or(place.speed_factor);
            (PlaceId(index), Surface { speed_factor, cost: set.cost.unwrap_or(place.cost) })
        });
        self.motion.set_surfaces(surfaces);
    }
    /// Puts a group's own agent somewhere else.
    pub fn set_down(&mut self, head: Handle, to: Location) {
        let motion = &mut self.motion;
        let body = head.slot();
        motion.set_carried(body, true);
        motion.carry(body, to, self.program.scene.height_at(to.floor, to.position));
        motion.set_carried(body, false);
    }

    /// The first step in which a member can have come that many metres.
    pub fn soonest(&self, agent: Handle, metres: f64) -> u64 {
        let fastest = 1.5 * self.motion.speed(agent.slot()).max(1.0);
        self.state.step.saturating_add(((metres / (fastest * self.program.scene.dt)) as u64).max(1))
    }

    pub fn face_toward(&mut self, agent: Handle, point: DVec2) {
        if let Some(direction) = (point - self.motion.position(agent.slot())).try_normalize() {
            self.motion.face(agent.slot(), direction);
        }
    }

    pub fn room_at(&self, point: Location, radius: f64) -> Option<Location> {
        self.room_within(point, radius, LEEWAY.max(1.5 * radius))
    }

    pub fn room_within(&self, point: Location, radius: f64, range: f64) -> Option<Location> {
        let spot = self.motion.free_spot_near(point, radius)?;
        (spot.distance(point.position) <= range).then_some(Location::new(point.floor, spot))
    }
}
