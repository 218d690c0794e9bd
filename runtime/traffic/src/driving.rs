//! What a vehicle does when its driver looks round: it gives up what lies behind it, arrives, changes lanes, and asks for
//! permits. Vehicles do so in turn.

use crowdc_streets::Network;

use crate::claims::SAME;
use crate::detours::take_detour;
use crate::goal::{Arrival, Halt};
use crate::gridlock::would_close_a_ring;
use crate::lane_changing::LaneChanger;
use crate::permits::{Passage, Request, time_to};
use crate::routing::{Router, Start};
use crate::state::State;
use crate::traffic::Outcome;
use crate::vehicle::{CLAIM_MARGIN, Hold, Vehicle, VehicleId};

/// The seconds between two looks: at a junction, on the way to one, and on the open road.
const OFTEN: f64 = 0.2;
const NOW_AND_THEN: f64 = 0.6;
const SELDOM: f64 = 2.0;
/// A driver asks for a permit so many seconds and metres before it would have to brake.
const AHEAD_SECONDS: f64 = 0.55;
const AHEAD_METRES: f64 = 2.0;
/// It tells those who must give way from so many seconds before.
const HORIZON: f64 = 8.0;
/// Nobody waits in a bay with less room than this if it can go on at once.
const SHORT_BAY: f64 = 12.0;
/// A driver waits so many seconds for a gap in the lane that it needs, and so many if no other leads to its goal.
const PATIENCE_FOR_A_LANE: f64 = 6.0;
const PATIENCE_FOR_THE_ONLY_LANE: f64 = 180.0;
/// One who has found no room for so many seconds looks for another way, and again after each period.
const DETOUR_AFTER: f64 = 30.0;
const DETOUR_PERIOD: f64 = 10.0;
/// After so many seconds, it is locked in.
const DESPAIR: f64 = 150.0;
/// A driver who stands at a signal sees the green after so many seconds.
const REACTION: f64 = 0.3;
/// A red light counts as waiting only for a driver who has been held for so many seconds of green.
const MISSED_GREEN: f64 = 6.0;

pub struct Driving<'a> {
    pub network: &'a Network,
    pub router: &'a Router,
    pub state: &'a mut State,
    pub outcomes: &'a mut Vec<(u32, Outcome)>,
    pub id: VehicleId,
}

impl Driving<'_> {
    fn vehicle(&self) -> &Vehicle {
        &self.state.vehicles[self.id]
    }

    fn vehicle_mut(&mut self) -> &mut Vehicle {
        &mut self.state.vehicles[self.id]
    }

    pub fn look_round(&mut self) {
        let now = self.state.now;
        if self.vehicle().odometer >= self.vehicle().event_at {
            self.leave_behind();
            self.arrive();
        }
        if now >= self.vehicle().looks_at {
            let seconds = if self.vehicle().has_goal() && !self.vehicle().journey.needs_route {
                self.go_on()
            } else {
                SELDOM
            };
            let vehicle = self.vehicle_mut();
            vehicle.courtesy.take_if(|it| it.until <= now);
            // Rounding must not put a look off by a step.
            (vehicle.looked_at, vehicle.looks_at) = (now, now + seconds - 1e-6);
        }
        let network = self.network;
        self.vehicle_mut().renew_events(network);
    }

    fn leave_behind(&mut self) {
        let (id, odometer, rear) = (self.id, self.vehicle().odometer, self.vehicle().rear());
        while let [first, _, ..] = self.vehicle().legs[..]
            && odometer
                >= first.start
                    + self.network.track(first.track).length()
                    + self.vehicle().measures.length
                    + CLAIM_MARGIN
        {
            self.vehicle_mut().legs.remove(0);
            self.state.release(first.track, id);
        }
        for passed in self.state.vehicles[id].crossings.extract_if(.., |it| odometer >= it.until) {
            self.state.crossings.count_permit(passed.index, -1);
        }
        if let Some(change) = self.vehicle_mut().change.take_if(|it| rear >= it.to - 1e-9) {
            self.state.release(change.old.track, id);
            self.vehicle_mut().looks_at = 0.0;
        }
    }

    fn arrive(&mut self) {
        let network = self.network;
        let vehicle = &mut self.state.vehicles[self.id];
        let end = vehicle.lane().start + network.track(vehicle.lane().track).length();
        let is_at_the_edge = vehicle.limit == f64::INFINITY && vehicle.odometer >= end;
        if is_at_the_edge {
            vehicle.odometer = end;
            vehicle.renew_pose(network);
        }
        let was_at_the_edge = std::mem::replace(&mut vehicle.is_at_the_edge, is_at_the_edge);
        let halt = vehicle.journey.halt;
        let is_let_off = vehicle.limit == f64::INFINITY || halt.is_none_or(|it| it.arrival != Arrival::Leave);
        let is_there =
            vehicle.journey.halt_at.is_some_and(|at| vehicle.odometer >= at - 0.05 && at <= vehicle.limit);
        if is_there && is_let_off && !was_at_the_edge {
            vehicle.stand();
            vehicle.journey.reached = halt;
            self.outcomes.push((vehicle.owner, Outcome::Arrived));
        } else if is_at_the_edge {
            vehicle.has_left = true;
            self.outcomes.push((vehicle.owner, Outcome::Left));
        }
    }

    /// Returns the seconds until it must look again.
    fn go_on(&mut self) -> f64 {
        let hold = self.choose_lane().unwrap_or(Hold::Nothing);
        let vehicle = self.vehicle();
        let halts_here = vehicle.is_parking && vehicle.stop_at <= vehicle.limit;
        if hold != Hold::Nothing
            || halts_here
            || vehicle.limit == f64::INFINITY
            || vehicle.journey.needs_route
        {
            self.note(hold);
            return if hold == Hold::Nothing { NOW_AND_THEN } else { OFTEN };
        }
        let wished = vehicle.wished_speed(self.network);
        let has_choice = self.network.link_of(vehicle.lane().track).lanes.len() > 1;
        let to_horizon = time_to(vehicle, vehicle.limit, wished) - HORIZON;
        let is_first = self.is_first();
        let asks_at =
            vehicle.limit - vehicle.braking_distance() - AHEAD_SECONDS * vehicle.speed - AHEAD_METRES;
        let is_in_short_bay = vehicle.limit - vehicle.in_bay_at < SHORT_BAY && to_horizon < 0.0;
        if !is_first || to_horizon > 0.0 && vehicle.odometer < asks_at {
            let is_queueing = !is_first && vehicle.speed < 1.0;
            // The leader wakes it when that gets a permit.
            let seconds =
                if is_first { to_horizon.min(time_to(vehicle, asks_at, wished) / 2.0) } else { SELDOM };
            self.note(if is_queueing { Hold::Queue } else { Hold::Nothing });
            return seconds.clamp(OFTEN, if has_choice && !is_queueing { 1.0 } else { SELDOM });
        }
        let is_due = vehicle.odometer >= asks_at || is_in_short_bay;
        // As it speeds up, it must ask from further off.
        let until_due = time_to(vehicle, asks_at, wished)
            / (1.0 + vehicle.measures.acceleration / vehicle.measures.braking);
        let mut least_wait = 0.0;
        let hold = self.ask(is_due, &mut least_wait).err().unwrap_or(Hold::Nothing);
        self.note(hold);
        match hold {
            Hold::Nothing if !is_due => until_due.clamp(OFTEN, NOW_AND_THEN),
            Hold::Signal => (least_wait + REACTION).max(2.0 * OFTEN),
            Hold::People if self.vehicle().speed == 0.0 => 2.0 * OFTEN,
            Hold::NoRoom => 2.0 * OFTEN,
            _ => OFTEN,
        }
    }

    /// Whether nobody ahead of it still waits for a permit.
    fn is_first(&self) -> bool {
        let vehicle = self.vehicle();
        let lane = vehicle.lane();
        let has_gone_on = |leader: VehicleId| {
            let start = lane.start - lane.offset - vehicle.least_gap();
            let leader = &self.state.vehicles[leader];
            leader.change.as_ref().is_none_or(|it| it.old.track != lane.track)
                && leader.limit - start > vehicle.limit - lane.start + SAME
        };
        lane.leader.is_none_or(has_gone_on)
    }

    /// Gives a hold while it needs another lane, and must not go on for that.
    fn choose_lane(&mut self) -> Option<Hold> {
        let (network, router, before) = (self.network, self.router, self.vehicle().lane().track);
        if network.link_of(before).lanes.len() == 1 || self.vehicle().limit == f64::INFINITY {
            return None;
        }
        let mut changer = LaneChanger { network, router, state: self.state, id: self.id };
        match changer.needed_lane() {
            Some(lane) => changer.head_for(lane),
            None => changer.seek_speed(),
        }
        if changer.state.vehicles[changer.id].lane().track != before {
            changer.state.vehicles[changer.id].aim_at_halt(network);
        }
        let own = changer.state.vehicles[changer.id].lane().track;
        let last_chance = changer.needed_lane().map(|lane| changer.last_chance(lane));
        let behind_parked = changer.stop_to_pull_out();
        let vehicle = self.vehicle_mut();
        vehicle.stop_at = vehicle.journey.halt_at.filter(|_| vehicle.is_parking).unwrap_or(behind_parked);
        let last_chance = last_chance.filter(|it| it.is_finite())?;
        let earliest = vehicle
            .change
            .as_ref()
            .map_or(vehicle.in_bay_at, |it| it.to + vehicle.measures.length)
            .max(vehicle.odometer);
        let is_too_late =
            last_chance < earliest.max(vehicle.odometer + vehicle.braking_distance() / 2.0) - 0.1;
        let (own, kind) = (Start { lane: own, changes: 0 }, vehicle.measures.kind);
        let has_another_way = || {
            vehicle.manner.gives_up || vehicle.journey.halt.is_none_or(|it| router.leads_to(kind, own, &it))
        };
        let has_waited = |seconds: f64| vehicle.hold == Hold::WrongLane && vehicle.waited > seconds;
        if is_too_late
            || has_waited(PATIENCE_FOR_THE_ONLY_LANE)
            || has_waited(PATIENCE_FOR_A_LANE) && has_another_way()
        {
            vehicle.journey.keeps_lane = true;
            vehicle.waited = 0.0;
            if !vehicle.journey.route.is_empty() {
                self.go_astray();
            }
            return None;
        }
        vehicle.stop_at = last_chance.max(earliest).min(behind_parked);
        Some(Hold::WrongLane)
    }

    /// Unless it `is_due`, it only tells others that it is coming. At a red light it sets `least_wait`.
    fn ask(&mut self, is_due: bool, least_wait: &mut f64) -> Result<(), Hold> {
        let (network, id) = (self.network, self.id);
        let passage = Passage::plan(network, &self.router.closed, self.vehicle()).ok_or(Hold::ClosedRoad)?;
        if passage.strays && passage.turns_taken == 0 && !self.vehicle().journey.keeps_lane {
            self.vehicle_mut().journey.keeps_lane = true;
            self.go_astray();
            return Ok(());
        }
        let is_moving = self.vehicle().speed > 1.0;
        let was_held = matches!(self.vehicle().hold, Hold::NoRoom | Hold::People);
        let mut request = Request { network, state: self.state, id, passage };
        let green = request.check_signal().inspect_err(|_| {
            request.call_for_room(true);
            *least_wait = request.least_wait();
        })?;
        if !is_due {
            if !was_held {
                request.announce();
                request.approach_crossings();
            }
            return Ok(());
        }
        request.check_room().inspect_err(|_| request.call_for_room(false))?;
        if would_close_a_ring(network, request.state, &request.state.vehicles[id], &request.passage) {
            return Err(Hold::NoRoom);
        }
        request.check_crossings().inspect_err(|_| request.call_for_room(true))?;
        let yields = request.check_priority(green);
        if yields.is_ok() || is_moving {
            request.announce();
        }
        let Passage { turns_taken, strays, .. } = request.passage;
        let (lane, is_new_lane) = (request.passage.tracks[0].0, request.passage.tracks.len() > 1);
        request.grant(yields?);

        let follower = self.state.rank(lane, id).and_then(|rank| self.state.claims(lane).get(rank + 1));
        if let Some(follower) = follower.map(|claim| claim.vehicle) {
            self.state.vehicles[follower].looks_at = 0.0;
        }
        let vehicle = self.vehicle_mut();
        vehicle.waited = 0.0;
        vehicle.journey.keeps_lane &= !is_new_lane;
        vehicle.journey.route.truncate(vehicle.journey.route.len() - turns_taken);
        vehicle.aim_at_halt(network);
        if strays || vehicle.journey.route.is_empty() && vehicle.journey.halt_at.is_none() {
            self.go_astray();
        }
        Ok(())
    }

    fn go_astray(&mut self) {
        self.vehicle_mut().journey.is_astray = true;
        self.state.reroute(self.id);
    }

    /// Counts how long it has waited, and tries another way after a while.
    fn note(&mut self, hold: Hold) {
        let now = self.state.now;
        let vehicle = self.vehicle_mut();
        let before = vehicle.waited;
        let is_at_the_line =
            vehicle.speed < 0.5 && vehicle.limit.min(vehicle.stop_at) - vehicle.odometer < 2.0 * AHEAD_METRES;
        let has_missed_its_green = vehicle.waited > MISSED_GREEN;
        if (vehicle.hold == Hold::WrongLane) != (hold == Hold::WrongLane) {
            vehicle.waited = 0.0;
        } else if is_at_the_line
            && !matches!(hold, Hold::Nothing | Hold::Queue)
            && (hold != Hold::Signal || has_missed_its_green)
        {
            vehicle.waited += now - vehicle.looked_at;
        }
        vehicle.hold = hold;
        let rounds = |waited: f64| ((waited - DETOUR_AFTER) / DETOUR_PERIOD).floor();
        let round = rounds(vehicle.waited);
        if round >= 0.0 && round > rounds(before) && hold != Hold::Priority {
            take_detour(self.network, self.router, self.state, self.id, before > DESPAIR);
        }
    }
}

impl Vehicle {
    /// It forgets its goal, and stops as soon as it is in nobody's way.
    pub(crate) fn stand(&mut self) {
        self.journey = Default::default();
        let after_change = self.change.as_ref().map_or(0.0, |it| it.to + self.measures.length);
        self.stop_at =
            (self.odometer + self.braking_distance()).max(self.in_bay_at).max(after_change).min(self.limit);
        self.is_parking = self.stop_at.is_finite();
        self.hold = Hold::Nothing;
        self.waited = 0.0;
    }

    /// The odometer of its front at a halt on one of its legs, if it has that leg.
    pub(crate) fn odometer_at(
        &self,
        network: &Network,
        leg: &crate::vehicle::Leg,
        halt: &Halt,
    ) -> Option<f64> {
        network.are_side_by_side(leg.track, halt.lane).then(|| {
            let (track, length) = (network.track(leg.track), self.measures.length);
            let station = if leg.track == halt.lane {
                halt.station
            } else {
                track.line.project(network.track(halt.lane).line.at(halt.station)).0
            };
            let stop =
                track.front_in_bay(station + length / 2.0, length).filter(|_| halt.arrival == Arrival::Stop);
            leg.start + stop.unwrap_or(station)
        })
    }

    /// Finds its halt among its legs, once its route has no turn left.
    pub(crate) fn aim_at_halt(&mut self, network: &Network) {
        let halt = self.journey.halt.filter(|_| self.journey.route.is_empty());
        let found = halt
            .and_then(|halt| self.legs.iter().rev().find_map(|leg| self.odometer_at(network, leg, &halt)));
        self.is_parking = found.is_some()
            && halt.is_some_and(|halt| halt.arrival == Arrival::Stop)
            && self.limit.is_finite();
        let after_change = self.change.as_ref().map_or(0.0, |it| it.to + self.measures.length);
        self.journey.halt_at =
            found.map(|at| if self.is_parking { at.max(self.in_bay_at).max(after_change) } else { at });
        self.stop_at = self.journey.halt_at.filter(|_| self.is_parking).unwrap_or(f64::INFINITY);
    }
}

impl State {
    pub(crate) fn reroute(&mut self, id: VehicleId) {
        if !std::mem::replace(&mut self.vehicles[id].journey.needs_route, true) {
            self.unrouted.push(id);
        }
    }
}
