//! Starts and ends walks, and keeps a body's route in step with what happens to the body.

use crowdc_locomotion::{Crowd, Flags, Retreat, Slot, Walker};
use crowdc_navigation::Goal;
use crowdc_navigation::plan::Plan;
use glam::DVec2;

use super::state::Routes;
use super::trips::Trips;
use crate::order::{Order, Outcome, Target};

/// A body that has arrived makes room by going further into a region, if there is ground so many metres on.
const ONE_PACE: f64 = 0.6;

/// The order's target must be [resolved](Target::resolved). Repeating an order changes nothing.
pub fn give(crowd: &mut Crowd, routes: &mut Routes, slot: Slot, order: Order) {
    let leader = match order {
        Order::GoTo(Target::Body(leader)) => crowd.living(leader).map_or(u64::MAX, |leader| leader.id),
        _ => 0,
    };
    let state = routes.state_mut(slot);
    if state.order == order && state.leader == leader {
        return;
    }
    // A path to a point may still serve the next point, if that is near.
    let keeps_path =
        matches!((state.order, order), (Order::GoTo(Target::Point(_)), Order::GoTo(Target::Point(_))));
    if !keeps_path {
        state.follower.forget_path();
    }
    state.order = order;
    state.place = None;
    state.second_thoughts = 0;
    state.leader = leader;
    let walker = crowd.walker_mut(slot);
    walker.flags.set(Flags::ON_FOOT, false);
    obey(walker, order, state.speed);
    if let Order::GoTo(target) = order {
        walker.goal_digest = target.digest(leader);
    }
    if !keeps_path {
        routes.set_itinerary(slot, None);
    }
    routes.trips.begin(slot);
}

/// Sets a walker's mode and speed from an order. A carried body stands, whatever its order.
pub fn obey(walker: &mut Walker, order: Order, speed: f64) {
    match order {
        _ if walker.flags.has(Flags::CARRIED) => walker.stand(),
        Order::Stand => walker.stand(),
        Order::Steer(velocity) => walker.steer(velocity),
        Order::GoTo(Target::Body(_)) => walker.chase(speed),
        Order::GoTo(_) => walker.walk(speed),
    }
}

/// Makes the body stand. If it has arrived, it also learns where to make room for others.
pub fn end_walk(plan: &Plan, crowd: &mut Crowd, routes: &mut Routes, slot: Slot, outcome: Outcome) {
    let goal = routes.state_mut(slot).goal(crowd);
    give(crowd, routes, slot, Order::Stand);
    let Some(goal) = goal.filter(|_| outcome == Outcome::Arrived) else { return };
    let walker = crowd.walker_mut(slot);
    walker.retreat = Retreat::Outward;
    match goal {
        Goal::Place(place) => {
            let site = plan.site(place);
            if site.has_region() {
                let inward = site.inward(walker.position);
                let further_in = walker.position + inward * ONE_PACE;
                if plan.terrain(walker.floor).fits(further_in, 0.0) {
                    walker.retreat = Retreat::Onward;
                    walker.aim = inward;
                } else {
                    // The rest of the region lies in a wall.
                    walker.aim = further_in;
                }
            } else {
                walker.aim = site.position;
            }
            if let Some(orientation) = site.orientation {
                walker.gait.facing = orientation.as_vec2();
            }
        }
        Goal::Point(point) | Goal::Spot(point) => walker.aim = point.position,
        Goal::Disc { position, .. } => walker.aim = position,
    }
}

/// Puts a body anywhere. It keeps its order, and finds a new path.
pub fn relocate(crowd: &mut Crowd, routes: &mut Routes, slot: Slot, floor: u16, position: DVec2) {
    routes.state_mut(slot).follower.forget_path();
    routes.set_itinerary(slot, None);
    crowd.relocate(slot, floor, position);
}

/// Has a body that is on a walk choose its link and its aim again, before it next moves.
pub fn reroute(walker: &mut Walker, trips: &mut Trips) {
    trips.reopen(walker.slot);
    if walker.has_goal() {
        walker.slack = 0.0;
        walker.flags.set(Flags::ON_FOOT, false);
    }
}
