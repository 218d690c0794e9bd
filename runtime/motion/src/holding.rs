//! Bodies that the caller moves: a player, or a crowd under other physics.

use glam::DVec2;

use crate::crowd::model::WALL_GIVE;
use crate::crowd::walker::{Manners, Mode, Walker};
use crate::layout::confine;
use crate::plan::clearance::Clearance;
use crate::{Location, Motion, Order, Slot};

/// A faster move is a jump, in metres a second.
const FASTEST: f64 = 15.0;
/// A point lies on stairs if it is this near to their height, in metres.
const NEAR_THE_STEPS: f64 = 1.0;

impl Motion {
    /// The stairs at that point and height, if there are any.
    pub fn stairs_at(&self, point: DVec2, height: f64) -> Option<u32> {
        let mut flights = self.plan.flights.iter();
        let flight =
            flights.find(|it| it.covers(point) && (it.height(point) - height).abs() <= NEAR_THE_STEPS);
        flight.map(|flight| flight.floor.into())
    }

    /// Puts a body somewhere, as if it had come there in one step, and keeps it there. It goes on finding its way,
    /// and after a step its velocity is the one that it would have taken. A firm one makes way for nobody.
    pub fn hold(&mut self, slot: Slot, to: Location, is_firm: bool) {
        let old = *self.crowd.walker(slot);
        let (floor, position) = (self.plan.floor(to.floor).unwrap_or(old.floor), confine(to.position));
        let distance = position.distance(old.position);
        let has_walked = distance <= FASTEST * self.stepper.dt;
        let least = Clearance::of(old.radius()).radius() - 1.1 * WALL_GIVE;
        let is_in_the_open = || self.fits(to, least) && self.is_clear(old.location(), position, 0.0);
        if floor == old.floor && (distance == 0.0 || has_walked && is_in_the_open()) {
            self.crowd.replace(Walker { position, slack: old.slack - distance as f32, ..old });
        } else {
            self.crowd.relocate(slot, floor, position);
            if !has_walked {
                self.crowd.trips.reopen(slot);
                self.crowd.look_again(slot);
            }
        }
        self.nearby.forget();
        let velocity = if has_walked { (position - old.position) / self.stepper.dt } else { DVec2::ZERO };
        let walker = self.crowd.walker_mut(slot);
        walker.velocity = velocity.as_vec2();
        walker.manners.set(Manners::HELD, true);
        walker.manners.set(Manners::FIRM, is_firm);
        if is_firm && (walker.mode == Mode::Stand || walker.manners.has(Manners::DRIVEN)) {
            walker.obey(Order::Steer(velocity), 0.0);
            walker.manners.set(Manners::DRIVEN, walker.mode == Mode::Steer);
            walker.heading = walker.velocity.normalize_or(walker.heading);
            (walker.nudge, walker.pressure) = Default::default();
        }
    }

    /// The body walks by itself again.
    pub fn release(&mut self, slot: Slot) {
        let walker = self.crowd.walker_mut(slot);
        walker.stay_at(walker.position);
        walker.manners.set(Manners::HELD, false);
        walker.manners.set(Manners::FIRM, false);
    }
}
