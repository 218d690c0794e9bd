//! Changes of lane: those that a route needs, and those by choice, which follow MOBIL (Kesting, Treiber and Helbing).

use crowdc_streets::{Kind, Measures, Network, Stretch, TrackId};

use crate::claims::{CLOSEST, Gap, SAME};
use crate::following::{CREEP, Seen, safe_speed};
use crate::goal::Arrival;
use crate::permits::turn_like;
use crate::routing::Router;
use crate::state::{Claim, State};
use crate::vehicle::{Change, Leg, Vehicle, VehicleId, Yield};

/// A change takes this many seconds, and at most so many metres.
const DURATION: f64 = 2.5;
const LONGEST: f64 = 50.0;
/// The metres a second that a change must gain, and that keeping to the kerb is worth on a road with so many metres left.
const THRESHOLD: f64 = 1.0;
const KERB_BIAS: f64 = 1.2;
const LONG_ROAD: f64 = 120.0;
/// The share of the follower's loss that a driver counts as its own.
const POLITENESS: f64 = 0.5;
/// The seconds between two changes by choice.
const SETTLING: f64 = 5.0;
/// The two lanes may differ in length by so many metres during a change.
const DRIFT: f64 = 0.5;
/// Bays that end within so many metres of each other end at one line.
const ASKEW: f64 = 10.0;

fn shortest(measures: &Measures) -> f64 {
    (1.3 * measures.length).clamp(8.0, 16.0)
}

/// The metres that a vehicle needs ahead of it for a change.
fn room_to_pull_out(measures: &Measures) -> f64 {
    shortest(measures) + measures.length
}

/// The metres that it leaves for that behind a parked vehicle.
pub fn gap_to_pull_out(measures: &Measures) -> f64 {
    room_to_pull_out(measures) + 2.0 * measures.overhang() + 1.0
}

/// How many changes fit into so many metres. Trams and bicycles keep their lane.
pub fn changes_within(metres: f64, measures: &Measures) -> u32 {
    let may_change = !matches!(measures.kind, Kind::Tram | Kind::Bicycle);
    if may_change { (metres / (room_to_pull_out(measures) + 0.5)) as u32 } else { 0 }
}

pub struct LaneChanger<'a> {
    pub network: &'a Network,
    pub router: &'a Router,
    pub state: &'a mut State,
    pub id: VehicleId,
}

struct Plan {
    lane: TrackId,
    /// The station of the front on that lane.
    front: f64,
    bay: Stretch,
    metres: f64,
    /// Whether the road and the queues ahead leave room for it.
    fits: bool,
}

impl LaneChanger<'_> {
    fn vehicle(&self) -> &Vehicle {
        &self.state.vehicles[self.id]
    }

    /// Whether somebody has parked so soon after a crossing or a side road that it could not pull out there.
    fn is_blocked(&self, lane: TrackId) -> bool {
        let vehicle = self.vehicle();
        let reach = vehicle.limit - vehicle.lane().start;
        let later =
            self.network.track(lane).bays_for(vehicle.measures.length).find(|bay| bay.from > reach + DRIFT);
        later.filter(|_| vehicle.journey.halt_at.is_none()).is_some_and(|bay| {
            let claims = self.state.claims(lane);
            let parked = claims.iter().rposition(|claim| self.state.vehicles[claim.vehicle].can_be_passed);
            parked.is_some_and(|rank| !self.state.has_room(&claims[..=rank], bay, &vehicle.measures))
        })
    }

    /// Whether the route can go on from a lane.
    fn serves(&self, lane: TrackId) -> bool {
        let (journey, measures) = (&self.vehicle().journey, &self.vehicle().measures);
        let Some(&wanted) = journey.route.last() else {
            return journey.halt.is_none_or(|halt| halt.arrival != Arrival::Stop || halt.lane == lane);
        };
        turn_like(self.network, measures.kind, lane, wanted).is_some_and(|turn| {
            let [own, wanted] = [turn, wanted].map(|turn| self.network.track(turn).next[0]);
            let longest = self.network.track(own).bays.iter().map(|bay| bay.length()).fold(0.0, f64::max);
            own.abs_diff(wanted) <= changes_within(longest - measures.length, measures) / 2
                && journey.halt.is_none_or(|halt| self.router.leads_on(measures.kind, own, &halt))
        })
    }

    /// The nearest lane that is not blocked and serves the route, unless that is its own.
    pub fn needed_lane(&self) -> Option<TrackId> {
        let own = self.vehicle().lane().track;
        let lanes = self.network.link_of(own).lanes.clone();
        if lanes.len() == 1 || self.vehicle().journey.keeps_lane || self.serves(own) && !self.is_blocked(own)
        {
            return None;
        }
        let best =
            lanes.min_by_key(|&lane| (self.is_blocked(lane), !self.serves(lane), lane.abs_diff(own)))?;
        Some(best).filter(|&lane| lane != own)
    }

    /// The odometer by which it must begin to change to a lane. It is infinite if a later bay has room for that.
    pub fn last_chance(&self, lane: TrackId) -> f64 {
        let vehicle = self.vehicle();
        let Leg { track, start, .. } = *vehicle.lane();
        let needed = f64::from(lane.abs_diff(track)) * (room_to_pull_out(&vehicle.measures) + 0.2);
        let end = vehicle.journey.halt_at.unwrap_or(f64::INFINITY);
        let has_room = |bay: &Stretch| {
            start + bay.from > vehicle.limit
                && bay.to.min(end - start) - bay.from > needed + vehicle.measures.length + 2.0
        };
        if self.network.track(track).bays.iter().any(has_room) && !self.is_blocked(track) {
            f64::INFINITY
        } else {
            // Before a crossing that lies askew, the bays beside it end sooner.
            let on_the_way = (lane.min(track)..=lane.max(track))
                .filter(|&it| it != track)
                .map(|it| self.network.track(it));
            let ends = on_the_way.flat_map(|it| {
                it.bays.iter().map(|bay| start + self.network.track(track).line.project(it.line.at(bay.to)).0)
            });
            ends.filter(|&it| it > vehicle.limit - ASKEW).fold(vehicle.limit.min(end), f64::min) - needed
        }
    }

    /// The odometer at which it must stop if it is to pull out round a parked vehicle. It is infinite if none is ahead,
    /// or if it is too near already.
    pub fn stop_to_pull_out(&self) -> f64 {
        let (vehicle, own) = (self.vehicle(), self.vehicle().lane());
        let ahead = self.state.claims(own.track).iter().take_while(|claim| claim.vehicle != self.id);
        let parked = ahead.filter(|claim| self.state.vehicles[claim.vehicle].can_be_passed).last();
        let wall = |claim: &Claim| {
            Seen::of(&self.state.vehicles[claim.vehicle]).rear - claim.start + own.start - vehicle.least_gap()
        };
        let is_in_time = |wall: &f64| {
            vehicle.change.is_none() && wall - vehicle.odometer > room_to_pull_out(&vehicle.measures)
        };
        let stop = parked.map(wall).filter(is_in_time).map(|wall| wall - gap_to_pull_out(&vehicle.measures));
        stop.map_or(f64::INFINITY, |stop| stop.max(vehicle.in_bay_at).max(vehicle.odometer))
    }

    /// `more` is how many changes must follow this one.
    fn plan(&self, lane: TrackId, more: u32) -> Option<Plan> {
        let vehicle = self.vehicle();
        let (own, track) = (vehicle.lane(), self.network.track(lane));
        let measures = &vehicle.measures;
        let may_begin = vehicle.change.is_none()
            && vehicle.odometer >= vehicle.in_bay_at
            && changes_within(1e3, measures) > 0;
        if !may_begin
            || !track.kinds.has(measures.kind)
            || self.router.closed[lane as usize] && !self.router.closed[own.track as usize]
        {
            return None;
        }
        let beside =
            |odometer: f64| track.line.project(self.network.track(own.track).line.at(odometer - own.start)).0;
        let front = beside(vehicle.odometer);
        let bay = *track.bays.iter().find(|bay| bay.from <= front - measures.length && front <= bay.to)?;
        let end = vehicle
            .limit
            .min(vehicle.journey.halt_at.filter(|_| vehicle.is_parking).unwrap_or(f64::INFINITY));
        // It must be sure to finish, or it would take the room that others have been promised.
        let free = |lane: TrackId, front: f64, bay: Stretch| {
            let claims = self.state.claims(lane);
            let ahead = claims.partition_point(|claim| {
                self.state.vehicles[claim.vehicle].odometer - claim.start > front + SAME
            });
            let end = self.state.end_of_queue(&claims[..ahead], bay, (lane != own.track).then_some(measures));
            if end < bay.to { end - front - measures.overhang() - 2.0 * CREEP } else { end - front }
        };
        let own_bay = Stretch { from: vehicle.rear() - own.start, to: vehicle.limit - own.start };
        let room = free(lane, front, bay)
            .min(free(own.track, vehicle.odometer - own.start, own_bay))
            .min(end - vehicle.odometer);
        let spare = (room - measures.length)
            .min((room / f64::from(more + 1) - measures.length).max(shortest(measures)));
        let metres = (DURATION * vehicle.speed).clamp(shortest(measures), LONGEST).min(spare);
        let drift = beside(vehicle.odometer + metres + measures.length) - front - metres - measures.length;
        let fits = metres >= shortest(measures)
            && drift.abs() < DRIFT
            && vehicle.braking_distance() < bay.to - front;
        Some(Plan { lane, front, bay, metres, fits })
    }

    fn gap_for(&self, plan: &Plan) -> Option<Gap> {
        plan.fits.then_some(())?;
        self.state
            .gap_at(plan.lane, plan.bay, plan.front, self.vehicle())
            .filter(|gap| gap.suits(self.vehicle().speed))
    }

    /// Begins a change toward a lane, or else asks somebody there to leave a gap.
    pub fn head_for(&mut self, needed: TrackId) {
        let own = self.vehicle().lane().track;
        let Some(plan) = self.plan(if needed > own { own + 1 } else { own - 1 }, needed.abs_diff(own) - 1)
        else {
            return;
        };
        if let Some(gap) = self.gap_for(&plan) {
            return self.begin(&plan, &gap);
        }
        // Beside a queue, it asks only once it stands at its last chance. The queue then drains ahead of it, and nobody else joins that.
        if !plan.fits && self.vehicle().waited == 0.0 {
            return;
        }
        if self.state.is_promised(plan.lane, plan.bay, &self.vehicle().measures) {
            self.state.call(plan.lane, self.vehicle().waited);
        }
        let seen = Seen::of(self.vehicle());
        let start = self.vehicle().odometer - plan.front;
        let helper = self.state.claims(plan.lane).iter().find_map(|&claim| {
            let other = &self.state.vehicles[claim.vehicle];
            let offset = claim.start - start - other.least_gap() - 0.5;
            let metres = seen.rear + offset - other.odometer;
            let can_wait = metres >= CLOSEST * other.speed
                && safe_speed(&other.measures, metres, seen) > other.speed - 1.0;
            let is_free =
                (self.state.reach_of(claim) - plan.bay.to).abs() < SAME && other.odometer >= other.in_bay_at;
            (can_wait && is_free).then_some((claim.vehicle, offset))
        });
        if let Some((helper, offset)) = helper {
            let courtesy =
                Yield { other: self.id, offset, floor: f64::NEG_INFINITY, until: self.state.now + 1.0 };
            self.state.vehicles[helper].courtesy = Some(Box::new(courtesy));
            self.state.vehicles[helper].is_busy = true;
        }
    }

    /// Changes to a lane beside it that serves as well, if that gains enough.
    pub fn seek_speed(&mut self) {
        let vehicle = self.vehicle();
        let own = vehicle.lane();
        let lanes = &self.network.link_of(own.track).lanes;
        if lanes.len() == 1 || self.state.now < vehicle.settled_at {
            return;
        }
        let wished = vehicle.wished_speed(self.network);
        let present = own.leader.map_or(wished, |leader| {
            let leader = &self.state.vehicles[leader];
            let spare = if leader.can_be_passed { room_to_pull_out(&vehicle.measures) } else { 0.0 };
            let leader = Seen::of(leader);
            // A slow leader counts before it makes the follower brake.
            safe_speed(
                &vehicle.measures,
                (leader.rear + own.offset - vehicle.odometer - spare).max(0.0) / 2.0,
                leader,
            )
            .min(wished)
        });
        let bias = if vehicle.limit - vehicle.odometer > LONG_ROAD { KERB_BIAS } else { 0.0 };
        for (lane, bias) in [(own.track.wrapping_sub(1), bias), (own.track + 1, -bias)] {
            if lanes.contains(&lane)
                && wished - present + bias > THRESHOLD
                && self.serves(lane)
                && !self.is_blocked(lane)
            {
                let Some(plan) = self.plan(lane, 0) else { continue };
                let Some(gap) = self.gap_for(&plan) else { continue };
                let there = gap.safe_speed.midpoint(gap.leader_speed.min(gap.safe_speed)).min(wished);
                if there - present - POLITENESS * gap.follower_loses + bias > THRESHOLD {
                    return self.begin(&plan, &gap);
                }
            }
        }
    }

    fn begin(&mut self, plan: &Plan, gap: &Gap) {
        let now = self.state.now;
        let vehicle = &mut self.state.vehicles[self.id];
        let (old, from) = (*vehicle.lane(), vehicle.odometer);
        let start = from - plan.front;
        let to = from + plan.metres;
        vehicle.change = Some(Box::new(Change { old, from, to }));
        vehicle.legs.pop();
        vehicle.legs.push(Leg {
            track: plan.lane,
            start,
            leader: None,
            offset: 0.0,
            floor: f64::NEG_INFINITY,
        });
        vehicle.limit = start + plan.bay.to;
        vehicle.settled_at = now + SETTLING;
        if let Some(rank) = self.state.rank(old.track, self.id) {
            self.state.tracks[old.track as usize].claims[rank].is_leaving = true;
        }
        self.state.claim(plan.lane, gap.index, Claim { vehicle: self.id, is_leaving: false, start });
    }
}
