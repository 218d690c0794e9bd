//! Bodies that the caller moves: a player, or a crowd under other physics.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::crowd::model::WALL_GIVE;
use crate::crowd::walker::{Manners, Mode, Walker};
use crate::layout::confine;
use crate::plan::clearance::Clearance;
use crate::{Location, Motion, Order, Slot};

/// A faster move is a jump, in metres a second.
const FASTEST: f64 = 15.0;
/// A point lies on stairs if it is this near to their height, in metres.
const NEAR_THE_STEPS: f64 = 1.0;

/// Others see one who is moved faster than this as coming at this speed, which adds no strides to a step.
const BRISK: f64 = 2.0;

#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Hold {
    /// Where it was after the last step.
    start: DVec2,
    pub wish: Vec2,
    /// Where the caller has turned it.
    heading: Option<Vec2>,
}

impl Hold {
    pub fn words(&self) -> [u64; 6] {
        let [[a, b], [c, d], [e, f]] =
            [self.start, self.wish.into(), self.heading.unwrap_or_default().into()].map(<[f64; 2]>::from);
        [a, b, c, d, e, f].map(f64::to_bits)
    }

    fn velocity(&self, walker: &Walker, dt: f64) -> DVec2 {
        (walker.position - self.start) / dt
    }
}

impl Motion {
    /// The stairs at that point and height, if there are any.
    pub fn stairs_at(&self, point: DVec2, height: f64) -> Option<u32> {
        let mut flights = self.plan.flights.iter();
        let flight =
            flights.find(|it| it.covers(point) && (it.height(point) - height).abs() <= NEAR_THE_STEPS);
        flight.map(|flight| flight.floor.into())
    }

    /// Puts a body somewhere, as if it had walked there since the last step, and keeps it there. It goes on finding
    /// its way and wishing. A firm one makes way for nobody.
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
        let hold =
            self.holds.entry(slot.0).or_insert(Hold { start: old.position, wish: Vec2::ZERO, heading: None });
        let walker = self.crowd.walker_mut(slot);
        if hold.velocity(walker, self.stepper.dt).length() > FASTEST {
            hold.start = position;
        }
        walker.velocity = hold.velocity(walker, self.stepper.dt).as_vec2();
        walker.manners.set(Manners::HELD, true);
        walker.manners.set(Manners::FIRM, is_firm);
        if is_firm {
            walker.heading = hold.heading.unwrap_or(walker.velocity.normalize_or(walker.heading));
            (walker.nudge, walker.pressure) = Default::default();
        }
    }

    /// As `face`, but one who is held keeps that heading. With a zero direction, it faces where it goes again.
    pub fn turn(&mut self, slot: Slot, direction: DVec2) {
        self.face(slot, direction);
        if let Some(hold) = self.holds.get_mut(&slot.0) {
            hold.heading = (direction != DVec2::ZERO).then_some(self.crowd.walker(slot).heading);
        }
    }

    /// The body walks by itself again.
    pub fn release(&mut self, slot: Slot) {
        self.holds.remove(&slot.0);
        let walker = self.crowd.walker_mut(slot);
        walker.manners.set(Manners::HELD, false);
        walker.manners.set(Manners::FIRM, false);
    }

    /// A firm body with no order steers for one step, so that the others see it coming.
    pub(crate) fn show_moves(&mut self) {
        for (&slot, hold) in &self.holds {
            let walker = self.crowd.walker_mut(Slot(slot));
            if walker.manners.has(Manners::FIRM) && walker.mode == Mode::Stand {
                walker
                    .obey(Order::Steer(hold.velocity(walker, self.stepper.dt).clamp_length_max(BRISK)), 0.0);
            }
        }
    }

    pub(crate) fn take_wishes(&mut self) {
        for (&slot, hold) in &mut self.holds {
            let is_shown = self.crowd.walker(Slot(slot)).mode == Mode::Steer
                && self.crowd.route(Slot(slot)).order == Order::Stand;
            let walker = self.crowd.walker_mut(Slot(slot));
            let velocity = hold.velocity(walker, self.stepper.dt).as_vec2();
            (hold.wish, hold.start) = (std::mem::replace(&mut walker.velocity, velocity), walker.position);
            if is_shown {
                walker.obey(Order::Stand, 0.0);
                walker.heading = velocity.normalize_or(walker.heading);
            }
            walker.heading = hold.heading.unwrap_or(walker.heading);
        }
    }
}
