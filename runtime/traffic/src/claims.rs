//! The order of the vehicles on each track, and the room between them.

use crowdc_streets::{Measures, Network, Stretch, TrackId};

use crate::following::{Seen, safe_speed};
use crate::lane_changing::gap_to_pull_out;
use crate::permits::NOTICE;
use crate::state::{Claim, State};
use crate::vehicle::{Vehicle, VehicleId};

/// Two stations within this many metres are the same limit.
pub const SAME: f64 = 0.01;
/// Nobody cuts in with a gap of under so many seconds.
pub const CLOSEST: f64 = 0.4;
/// A vehicle that cuts in may make another lose so many metres a second.
const SAFE_BRAKING: f64 = 2.0;

/// A place among a lane's claims.
pub struct Gap {
    pub index: usize,
    /// The highest speed that is safe behind the leader, and the leader's own.
    pub safe_speed: f64,
    pub leader_speed: f64,
    /// The speed that the follower would have to give up.
    pub follower_loses: f64,
}

impl State {
    /// The vehicle must have a leg on the track already.
    pub(crate) fn claim(&mut self, track: TrackId, index: usize, claim: Claim) {
        self.tracks[track as usize].claims.insert(index, claim);
        self.link(track, index);
        self.link(track, index + 1);
    }

    pub(crate) fn release(&mut self, track: TrackId, vehicle: VehicleId) {
        if let Some(index) = self.rank(track, vehicle) {
            self.tracks[track as usize].claims.remove(index);
            self.link(track, index);
        }
    }

    pub(crate) fn rank(&self, track: TrackId, vehicle: VehicleId) -> Option<usize> {
        self.claims(track).iter().position(|claim| claim.vehicle == vehicle)
    }

    /// Tells the vehicle at that rank whom it follows.
    fn link(&mut self, track: TrackId, index: usize) {
        let claims = &self.tracks[track as usize].claims;
        let Some(own) = claims.get(index) else { return };
        let vehicle = &mut self.vehicles[own.vehicle];
        let gap = vehicle.least_gap();
        let Some(leg) = vehicle.leg_on(track) else { return };
        let leader = claims[..index].last();
        leg.leader = leader.map(|leader| leader.vehicle);
        leg.offset = leader.map_or(0.0, |leader| own.start - leader.start - gap);
    }

    /// The station up to which a claim's vehicle may go on that lane.
    pub(crate) fn reach_of(&self, claim: Claim) -> f64 {
        let vehicle = &self.vehicles[claim.vehicle];
        let until =
            vehicle.change.as_ref().filter(|_| claim.is_leaving).map(|it| it.to + vehicle.measures.length);
        until.unwrap_or(vehicle.limit) - claim.start
    }

    /// The seconds that the vehicle has waited which the room on a lane must be left to.
    pub(crate) fn call_on(&self, lane: TrackId) -> f64 {
        let call = self.tracks[lane as usize].call.filter(|it| self.now < it.1 + NOTICE);
        call.map_or(0.0, |(waited, made)| waited + self.now - made)
    }

    /// Asks that the room on a lane be left to one who has waited for so many seconds. It must be asked again soon.
    pub(crate) fn call(&mut self, lane: TrackId, waited: f64) {
        if self.call_on(lane) <= waited + NOTICE {
            self.tracks[lane as usize].call = Some((waited, self.now));
        }
    }

    /// Whether a vehicle may be let onto a lane: into one of its bays, or with none all through it.
    pub(crate) fn admits(
        &self,
        network: &Network,
        lane: TrackId,
        bay: Option<Stretch>,
        vehicle: &Vehicle,
    ) -> bool {
        // One who is in the caller's way may go first. The call has been handed on to it, with a little lag.
        let is_called = self.call_on(lane) > vehicle.waited.max(self.call_on(vehicle.lane().track)) + NOTICE;
        !is_called
            && self.is_clear(
                self.claims(lane),
                bay,
                bay.map_or(network.track(lane).length(), |bay| bay.to),
                vehicle,
            )
    }

    /// Whether those ahead all have permits up to a station, and leave room in the bay.
    pub(crate) fn is_clear(
        &self,
        ahead: &[Claim],
        bay: Option<Stretch>,
        station: f64,
        vehicle: &Vehicle,
    ) -> bool {
        let staying = ahead.iter().rfind(|claim| !claim.is_leaving);
        staying.is_none_or(|&claim| self.reach_of(claim) > station - SAME)
            && bay.is_none_or(|bay| self.has_room(ahead, bay, &vehicle.measures))
    }

    /// Whether a bay will have room for one more, behind the vehicles of these claims.
    pub(crate) fn has_room(&self, claims: &[Claim], bay: Stretch, measures: &Measures) -> bool {
        self.end_of_queue(claims, bay, Some(measures)) - measures.length - measures.overhang() >= bay.from
            || claims.iter().all(|&claim| !self.stays_in(claim, bay))
    }

    /// Whether one more in a bay would take the room of somebody who is on the way to it.
    pub(crate) fn is_promised(&self, lane: TrackId, bay: Stretch, measures: &Measures) -> bool {
        let is_coming = |claim: &Claim| self.vehicles[claim.vehicle].rear() - claim.start < bay.from;
        self.claims(lane).last().is_some_and(is_coming) && !self.has_room(self.claims(lane), bay, measures)
    }

    fn stays_in(&self, claim: Claim, bay: Stretch) -> bool {
        let (vehicle, reach) = (&self.vehicles[claim.vehicle], self.reach_of(claim));
        let is_passing = reach > bay.to + SAME && vehicle.speed > 1.0;
        reach >= bay.from && vehicle.rear() - claim.start <= bay.to && !is_passing
    }

    /// The station in a bay that a follower of these vehicles is sure to get its overhang to. Given its measures, it
    /// keeps the room to pull out.
    pub(crate) fn end_of_queue(&self, claims: &[Claim], bay: Stretch, follower: Option<&Measures>) -> f64 {
        let (mut end, mut can_be_passed) = (bay.to, false);
        for &claim in claims.iter().filter(|&&claim| self.stays_in(claim, bay)) {
            let vehicle = &self.vehicles[claim.vehicle];
            if std::mem::replace(&mut can_be_passed, vehicle.can_be_passed) {
                end -= gap_to_pull_out(&vehicle.measures);
            }
            if vehicle.is_parking {
                end = end.min(vehicle.stop_at.max(vehicle.odometer) - claim.start);
            }
            end -= vehicle.measures.room();
        }
        end - follower.filter(|_| can_be_passed).map_or(0.0, gap_to_pull_out)
    }

    /// The place for a vehicle whose front would be at a station in a bay, unless that is taken or would make the
    /// follower brake hard.
    pub(crate) fn gap_at(&self, lane: TrackId, bay: Stretch, front: f64, vehicle: &Vehicle) -> Option<Gap> {
        let claims = self.claims(lane);
        let index =
            claims.partition_point(|claim| self.vehicles[claim.vehicle].odometer - claim.start > front);
        let mut gap =
            Gap { index, safe_speed: f64::INFINITY, leader_speed: f64::INFINITY, follower_loses: 0.0 };
        if let Some(claim) = claims[..index].last() {
            let leader = Seen::of(&self.vehicles[claim.vehicle]);
            let metres = leader.rear - claim.start - vehicle.least_gap() - front;
            (metres >= CLOSEST * vehicle.speed).then_some(())?;
            gap.safe_speed = safe_speed(&vehicle.measures, metres, leader);
            gap.leader_speed = leader.speed.into();
        }
        if let Some(&claim) = claims.get(index) {
            let follower = &self.vehicles[claim.vehicle];
            let own = Seen::of(vehicle);
            let metres = own.rear - vehicle.odometer + front
                - follower.least_gap()
                - (follower.odometer - claim.start);
            gap.follower_loses =
                (follower.speed - safe_speed(&follower.measures, metres.max(0.0), own)).max(0.0);
            // One who has a permit to go on must not come to wait for somebody who has none.
            let is_free = metres >= CLOSEST * follower.speed && self.reach_of(claim) <= bay.to + SAME;
            (is_free
                && !self.is_promised(lane, bay, &vehicle.measures)
                && gap.follower_loses <= SAFE_BRAKING)
                .then_some(())?;
        }
        Some(gap)
    }
}

impl Gap {
    pub fn suits(&self, speed: f64) -> bool {
        speed - self.safe_speed <= SAFE_BRAKING
    }
}
