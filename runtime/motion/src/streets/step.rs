//! The streets' part of a step, and of loading a state.

use crowdc_geometry::{Bounds, Location};
use crowdc_locomotion::{Flags, Slot, Walker};
use crowdc_traffic::{Outcome as Ending, VehicleId};

use super::kerbs::distance_to;
use super::{Saved, Streets};
use crate::motion::Motion;
use crate::order::{Order, Outcome, Target};

/// Those who wait, and those who steer, are looked at every so many seconds.
const NOW_AND_THEN: f64 = 0.5;
/// A crossing is seen to be clear within so many seconds.
const CLEARING_CHECK: f64 = 0.25;
/// Somebody whose centre is this near to a crossing is on it.
const ON_IT: f64 = 0.06;
/// Walkers mirror their vehicles in chunks of so many.
const CHUNK: usize = 4096;

impl Motion {
    /// Comes after the people and the vehicles have moved.
    pub(crate) fn step_streets(&mut self) {
        let Some(mut streets) = self.streets.take() else { return };
        streets.state.steps += 1;
        let is_due = streets.state.steps.is_multiple_of((NOW_AND_THEN / self.dt).ceil() as u64);
        self.share_crossings(&mut streets, is_due);
        let is_at_a_stop = |&mut (_, outcome): &mut (Slot, Outcome)| matches!(outcome, Outcome::AtPassage(link) if link >= streets.first_ride);
        for (slot, outcome) in Vec::from_iter(self.passes.ended.extract_if(.., is_at_a_stop)) {
            if let Outcome::AtPassage(link) = outcome {
                self.come_to_stop(&mut streets, slot, link);
            }
        }

        for &(owner, ending) in streets.traffic.outcomes() {
            let had_goal = matches!(self.routes.state_mut(Slot(owner)).order, Order::GoTo(_));
            let outcome = match ending {
                Ending::Left => Outcome::LeftTheMap,
                _ if !had_goal => continue,
                Ending::Arrived => Outcome::Arrived,
                Ending::Unreachable => Outcome::Unreachable,
            };
            self.routes.state_mut(Slot(owner)).order = Order::Stand;
            self.passes.ended.push((Slot(owner), outcome));
        }
        self.mirror_vehicles(&streets);

        if !streets.timetables.is_empty() {
            if is_due {
                self.look_after_stops(&mut streets);
            }
            for id in 0..streets.state.drivers.len() {
                if let Some(service) = streets.state.drivers[id].service.filter(|it| it.doors_are_open) {
                    self.exchange_passengers(&mut streets, VehicleId(id as u32), service);
                }
            }
            self.move_riders(&mut streets);
            self.crowd.settle();
        }
        self.streets = Some(streets);
    }

    fn share_crossings(&mut self, streets: &mut Streets, is_due: bool) {
        let (traffic, waiters) = (&mut streets.traffic, &mut streets.state.waiters);
        let Some(kerbs) = self.routes.kerbs.as_deref_mut() else { return };
        if is_due {
            kerbs.watch_steerers(&self.crowd);
        }
        for ask in kerbs.take_asks() {
            waiters.hear(ask, traffic, &mut self.crowd);
        }
        if is_due {
            waiters.forget_the_gone(&self.crowd, &self.routes);
            waiters.0.keys().for_each(|&crossing| traffic.ask_to_cross(crossing));
        }
        self.crowd.settle();
        let network = traffic.network().clone();
        let (steps, period) = (streets.state.steps, (CLEARING_CHECK / self.dt).ceil() as u64);
        traffic.update_crossings(self.dt, |index| {
            if !(steps + u64::from(index)).is_multiple_of(period) {
                return true;
            }
            let corners = &network.crossings[index as usize].corners;
            let (bounds, mut is_occupied) = (Bounds::of(corners).grown(ON_IT), false);
            self.crowd.visit(0, bounds, |walker| {
                let is_absent = walker.flags.has(Flags::GHOST) || walker.flags.has(Flags::CARRIED);
                is_occupied = is_occupied
                    || bounds.contains(walker.position)
                        && !is_absent
                        && distance_to(corners, walker.position) < ON_IT;
            });
            is_occupied
        });
        waiters.release(&mut self.crowd, &mut self.routes, |crossing| traffic.is_crossing_open(crossing));
        self.show_crossings(streets);
    }

    fn show_crossings(&mut self, streets: &Streets) {
        if let Some(kerbs) = &mut self.routes.kerbs {
            kerbs.is_open.fill(false);
            streets.traffic.open_crossings().for_each(|index| kerbs.is_open[index as usize] = true);
        }
    }

    fn mirror_vehicles(&mut self, streets: &Streets) {
        let chunks =
            self.crowd.outsiders_mut().chunks_mut(CHUNK).zip(streets.traffic.state().all().chunks(CHUNK));
        crowdc_jobs::for_each(chunks, |_, (walkers, vehicles)| {
            for (walker, vehicle) in walkers.iter_mut().zip(vehicles) {
                walker.position = vehicle.pose.centre;
                walker.heading = vehicle.pose.heading.as_vec2();
                walker.velocity = (vehicle.pose.heading * vehicle.speed).as_vec2();
            }
        });
    }

    /// Comes after the bodies have been loaded. Unless it `keeps_routes`, people choose theirs anew.
    pub(crate) fn load_streets(&mut self, saved: Option<Saved>, keeps_routes: bool) {
        let Some(mut streets) = self.streets.take() else {
            if let Some(mut saved) = saved {
                saved.state.waiters.release(&mut self.crowd, &mut self.routes, |_| true);
                self.send_passengers_on(saved.state.passengers);
            }
            return;
        };
        let lines: Vec<_> = streets.timetables.iter().map(|it| it.identity).collect();
        let Saved { traffic, mut state } =
            saved.unwrap_or_else(|| Saved { traffic: <_>::default(), state: <_>::default() });
        let is_same_network = streets.traffic.load(traffic);
        if !is_same_network {
            state.waiters.release(&mut self.crowd, &mut self.routes, |_| true);
            self.clear_the_road();
        }
        if state.lines != lines {
            self.send_passengers_on(std::mem::take(&mut state.passengers));
            for service in state.drivers.iter_mut().map(|driver| &mut driver.service) {
                *service = service.and_then(|old| {
                    let identity = state.lines.get(old.line as usize)?;
                    let line = lines.iter().position(|it| it.name == identity.name)? as u32;
                    let anew = || streets.timetables[line as usize].begin(line, 0, streets.traffic.now());
                    Some(if lines[line as usize] == *identity {
                        super::Service { line, ..old }
                    } else {
                        anew()
                    })
                });
            }
            state.lines = lines;
        } else if !keeps_routes {
            self.send_passengers_on(state.passengers.forget_waiting());
        }
        streets.state = state;
        self.show_crossings(&streets);
        self.mirror_vehicles(&streets);
        self.streets = Some(streets);

        // The places may have moved.
        for slot in Vec::from_iter(self.vehicle_slots()) {
            let order = self.routes.state_mut(slot).order;
            let has_moving_goal = matches!(order, Order::GoTo(Target::Body(_)));
            if !is_same_network || !has_moving_goal && !self.has_goal_of(slot, order) {
                self.give_goal(slot, order);
            }
        }
    }

    /// Drivers see people only at crossings, so nobody may walk to the kerb from where a new road lies.
    fn clear_the_road(&mut self) {
        let is_off = |it: &&Walker| {
            it.floor == 0 && !it.is_gone && !it.flags.has(Flags::CARRIED) && !self.fits(it.location(), 0.0)
        };
        let mut strays: Vec<_> =
            self.crowd.stored().iter().filter(is_off).map(|it| (it.id, it.slot)).collect();
        strays.sort_unstable_by_key(|stray| stray.0);
        for (_, slot) in strays {
            self.carry(slot, Location::new(0, self.ground_near(self.crowd.walker(slot))), 0.0);
        }
    }
}
