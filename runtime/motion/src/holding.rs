//! Bodies that the caller moves: a player, or a crowd under other physics.

use crowdc_geometry::{Bounds, Location, Segment, confine, edges};
use crowdc_locomotion::{Flags, Slot, Walker, least_wall_distance};
use glam::{DVec2, Vec2};

use crate::holds::Hold;
use crate::motion::Motion;
use crate::routing::orders;

/// A move that is faster than this, in metres a second, counts as a jump.
const FASTEST: f64 = 15.0;
/// A point lies on stairs if it is this near to their height, in metres.
const NEAR_THE_STEPS: f64 = 1.0;
/// A body walks up to a gate if that is no further ahead of it than this, in metres.
const ARMS_LENGTH: f64 = 0.1;

impl Motion {
    /// The stairs at that point and height, if there are any.
    pub fn stairs_at(&self, point: DVec2, height: f64) -> Option<u32> {
        let mut flights = self.plan().flights.iter();
        let flight =
            flights.find(|it| it.covers(point) && (it.height(point) - height).abs() <= NEAR_THE_STEPS);
        flight.map(|flight| flight.floor.into())
    }

    /// The height of a floor or of stairs at a point, if they have ground there as they were drawn.
    pub fn ground_height(&self, floor: u32, point: DVec2) -> Option<f64> {
        let floor = self.plan().floor(floor)?;
        let has_ground = match self.plan().flight(floor) {
            Some(flight) => flight.covers(point),
            None => {
                self.plan().drawn(floor).is_bare() || self.plan().drawn(floor).navmesh.locate(point).is_some()
            }
        };
        has_ground.then(|| self.plan().height(floor, point))
    }

    /// The owner of the first gate that a body would run into on a straight way to a point, open or not.
    pub fn gate_ahead(&self, slot: Slot, to: DVec2) -> Option<u32> {
        let Walker { floor, position, .. } = *self.crowd.walker(slot);
        let onward = (to - position).try_normalize()? * (self.radius(slot) + ARMS_LENGTH);
        let path = Segment::new(position, to + onward);
        let bounds = Bounds::of(&[path.from, path.to]);
        let gates = self.plan().footprints.on(floor).filter(|footprint| {
            footprint.is_gate && footprint.shape.bounds.touches(bounds) && !footprint.shape.contains(position)
        });
        let sides = gates.flat_map(|gate| edges(&gate.shape.ring).map(|side| (side, gate.owner)));
        let met = sides.filter(|(side, _)| side.crosses(path));
        met.min_by_key(|(side, _)| side.distance_squared(position).to_bits()).map(|(_, owner)| owner)
    }

    /// Puts a body somewhere, as if it had walked there since the last step, and keeps it there. The body goes on
    /// following its route, which shows in its wish. A firm body makes way for nobody.
    pub fn hold(&mut self, slot: Slot, to: Location, is_firm: bool) {
        if self.is_vehicle(slot) {
            return;
        }
        let old = *self.crowd.walker(slot);
        let floor = self.plan().floor(to.floor).unwrap_or(old.floor);
        let position = confine(to.position);
        let distance = position.distance(old.position);
        let has_walked = distance <= FASTEST * self.dt;
        let least = least_wall_distance(&old);
        let is_in_the_open = || self.fits(to, least) && self.is_clear(old.location(), position, 0.0);
        if floor == old.floor && (distance == 0.0 || has_walked && is_in_the_open()) {
            self.crowd.replace(Walker { position, slack: old.slack - distance as f32, ..old });
        } else {
            orders::relocate(&mut self.crowd, &mut self.routes, slot, floor, position);
            if !has_walked {
                orders::reroute(self.crowd.walker_mut(slot), &mut self.routes.trips);
            }
        }
        self.note_change();
        self.note_appearance(slot);
        let hold =
            self.holds.entry(slot.0).or_insert(Hold { start: old.position, wish: Vec2::ZERO, heading: None });
        let walker = self.crowd.walker_mut(slot);
        if hold.velocity(walker, self.dt).length() > FASTEST {
            hold.start = position;
        }
        walker.velocity = hold.velocity(walker, self.dt).as_vec2();
        walker.flags.set(Flags::HELD, true);
        walker.flags.set(Flags::FIRM, is_firm);
        if is_firm {
            walker.set_heading(hold.heading.unwrap_or(walker.velocity.normalize_or(walker.heading)));
            walker.stop_making_way();
        }
    }

    /// Like `face`, but the body turns at once, and a held body keeps the heading. A zero direction makes it face where it goes again.
    pub fn turn(&mut self, slot: Slot, direction: DVec2) {
        self.face(slot, direction);
        if direction != DVec2::ZERO {
            let walker = self.crowd.walker_mut(slot);
            walker.set_heading(walker.gait.facing.normalize_or(walker.heading));
        }
        if let Some(hold) = self.holds.get_mut(&slot.0) {
            hold.heading = (direction != DVec2::ZERO).then_some(self.crowd.walker(slot).heading);
        }
    }

    /// Lets a held body walk by itself again.
    pub fn release(&mut self, slot: Slot) {
        self.holds.remove(&slot.0);
        let walker = self.crowd.walker_mut(slot);
        walker.flags.set(Flags::HELD, false);
        walker.flags.set(Flags::FIRM, false);
    }
}
