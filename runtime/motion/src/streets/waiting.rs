//! People who wait at a kerb or at a stop. Such a body stands, and keeps its order.

use std::collections::BTreeMap;

use crowdc_geometry::Segment;
use crowdc_locomotion::{Crowd, Flags, Mode, Slot, Walker};
use crowdc_traffic::Traffic;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::kerbs::{Ask, distance_to};
use crate::order::Order;
use crate::routing::orders;
use crate::routing::state::Routes;

/// So many wait side by side at a kerb, in rows so many metres apart, of which there are at most so many.
const ABREAST: usize = 5;
const ROW: f64 = 0.5;
const ROWS: usize = 3;
/// Only those who stop this near to the kerb step along it.
const AT_THE_KERB: f64 = 1.5;

#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Waiter {
    pub slot: Slot,
    pub id: u64,
    /// The traffic's time.
    pub since: f64,
}

/// By crossing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Waiters(pub BTreeMap<u32, Vec<Waiter>>);

pub fn is_waiting(walker: &Walker, routes: &Routes) -> bool {
    walker.mode == Mode::Stand
        && !walker.flags.has(Flags::CARRIED)
        && matches!(routes.state(walker.slot).order, Order::GoTo(_))
}

impl Waiter {
    pub fn is_there(self, crowd: &Crowd, routes: &Routes) -> bool {
        crowd.living(self.slot).is_some_and(|walker| walker.id == self.id && is_waiting(walker, routes))
    }

    /// It goes on with its walk, if it is still there.
    pub fn release(self, crowd: &mut Crowd, routes: &mut Routes) {
        if self.is_there(crowd, routes) {
            let state = routes.state_mut(self.slot);
            orders::obey(crowd.walker_mut(self.slot), state.order, state.speed);
        }
    }
}

/// Has a standing body step to a spot, and face that way there.
pub fn step_to(walker: &mut Walker, spot: DVec2, facing: DVec2) {
    walker.gait.displacement = (walker.position - spot).as_vec2();
    walker.gait.timer = 0.0;
    walker.gait.facing = facing.as_vec2();
}

impl Waiters {
    pub fn hear(&mut self, ask: Ask, traffic: &mut Traffic, crowd: &mut Crowd) {
        traffic.ask_to_cross(ask.crossing);
        if !ask.waits || crowd.walker(ask.slot).mode != Mode::Stand {
            return;
        }
        let waiters = self.0.entry(ask.crossing).or_default();
        if waiters.iter().any(|it| it.id == ask.id) {
            return;
        }
        let corners = &traffic.network().crossings[ask.crossing as usize].corners;
        let position = crowd.walker(ask.slot).position;
        let [near, far] = [Segment::new(corners[0], corners[1]), Segment::new(corners[2], corners[3])];
        let is_near_side = |point: DVec2| near.distance_squared(point) < far.distance_squared(point);
        let kerb = if is_near_side(position) { near } else { far };
        let is_beside = |it: &&Waiter| {
            crowd.living(it.slot).is_some_and(|other| is_near_side(other.position) == is_near_side(position))
        };
        let before = waiters.iter().filter(is_beside).count();
        if before < ABREAST * ROWS && distance_to(corners, position) < AT_THE_KERB {
            // The first stands in the middle, and the next ones to either side.
            let along = 0.5 + 0.18 * [0.0, 1.0, -1.0, 2.0, -2.0][before % ABREAST];
            let walker = crowd.walker_mut(ask.slot);
            let back = walker.radius() + 0.25 + ROW * (before / ABREAST) as f64;
            step_to(walker, kerb.at(along) - kerb.left_normal() * back, kerb.left_normal());
        }
        waiters.push(Waiter { slot: ask.slot, id: ask.id, since: traffic.now() });
    }

    pub fn forget_the_gone(&mut self, crowd: &Crowd, routes: &Routes) {
        self.0.retain(|_, waiters| {
            waiters.retain(|waiter| waiter.is_there(crowd, routes));
            !waiters.is_empty()
        });
    }

    /// Lets those go whose crossing passes a test.
    pub fn release(&mut self, crowd: &mut Crowd, routes: &mut Routes, test: impl Fn(u32) -> bool) {
        self.0.retain(|&crossing, waiters| {
            if test(crossing) {
                waiters.drain(..).for_each(|waiter| waiter.release(crowd, routes));
            }
            !waiters.is_empty()
        });
    }
}
