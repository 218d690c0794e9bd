//! The state of one vehicle. The serialised names are part of the snapshot format.

use std::sync::Arc;

use crowdc_streets::{Measures, Network, TrackId};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::goal::{Goal, Halt};
use crate::pose::Pose;

/// A track stays claimed until the rear is this many metres beyond it, so that a follower sees the vehicle until it
/// sees it on the next.
pub const CLAIM_MARGIN: f64 = 4.5;

/// It is stable while the vehicle lives, and is reused afterwards.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VehicleId(pub u32);

/// How its driver likes to drive.
#[derive(Copy, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manner {
    pub top_speed: f64,
    /// It drives at this multiple of the speed limit.
    pub limit_factor: f64,
    /// Whether it goes on at amber, although it could stop.
    pub runs_amber: bool,
    /// Whether it takes a way out of a jam even if that does not lead to its goal.
    #[serde(default)]
    pub gives_up: bool,
}

/// What a vehicle has done since it appeared.
#[derive(Copy, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Log {
    pub metres: f64,
    pub seconds: f64,
    /// The seconds in which it has stood, though it had a goal.
    pub waited: f64,
    /// How often it has been taken out of a gridlock, or off a lane that does not lead to its goal.
    pub towed: u64,
}

impl std::ops::AddAssign for Log {
    fn add_assign(&mut self, other: Log) {
        self.metres += other.metres;
        self.seconds += other.seconds;
        self.waited += other.waited;
        self.towed += other.towed;
    }
}

/// Why a vehicle has no permit to go on.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hold {
    Nothing,
    /// The vehicle ahead has none either.
    Queue,
    Signal,
    Priority,
    NoRoom,
    People,
    ClosedRoad,
    WrongLane,
}

/// A track that a vehicle has claimed.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Leg {
    pub track: TrackId,
    /// The vehicle before it among the track's claims.
    pub leader: Option<VehicleId>,
    /// The odometer when the front is at the track's start.
    pub start: f64,
    /// These two are as in [`Yield`].
    pub offset: f64,
    pub floor: f64,
}

/// The front stays short of `floor`, or of the other's rear plus `offset`, until that rear has passed `until`.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Yield {
    pub other: VehicleId,
    pub offset: f64,
    pub floor: f64,
    pub until: f64,
}

/// A crossing that a permit leads over, from where the front reaches it to where the rear has left it.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct CrossingAhead {
    pub index: u32,
    pub from: f64,
    pub until: f64,
}

/// A change of lane, during which the vehicle has a claim on both.
#[derive(Copy, Clone, Serialize, Deserialize)]
pub struct Change {
    pub old: Leg,
    /// Each end of the vehicle moves over while its odometer goes from `from` to `to`.
    pub from: f64,
    pub to: f64,
}

/// Where a vehicle is going.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Journey {
    /// With none, it stops.
    pub goal: Option<Arc<Goal>>,
    pub needs_route: bool,
    /// The turns that it has no permit for yet, the next one last.
    pub route: Vec<TrackId>,
    /// Where the route ends.
    pub halt: Option<Halt>,
    /// The odometer there, once the lane is claimed.
    pub halt_at: Option<f64>,
    /// Where it has last arrived, until it gets another goal.
    pub reached: Option<Halt>,
    /// It has given up changing to the lane that its route needs.
    pub keeps_lane: bool,
    /// It needs a route because it could not follow the last.
    #[serde(default)]
    pub is_astray: bool,
}

/// The fields that each step reads come first.
#[derive(Clone, Serialize, Deserialize)]
#[repr(C)]
pub struct Vehicle {
    /// That of its front. It only grows, also when another vehicle gets this one's id.
    pub(crate) odometer: f64,
    pub speed: f64,
    /// The end of the last bay that it has a permit for.
    pub(crate) limit: f64,
    /// Where it means to stop.
    pub(crate) stop_at: f64,
    /// When, and at which odometer, its driver next looks round.
    pub(crate) looks_at: f64,
    pub(crate) event_at: f64,
    /// When it last moved, or had no wish to.
    pub(crate) moved_at: f64,
    pub log: Log,
    pub measures: Measures,
    pub manner: Manner,
    pub pose: Pose,
    pub(crate) is_present: bool,
    /// Whether it stands, or is about to, for a reason of its own.
    pub(crate) is_parking: bool,
    /// Whether it is parking, and has a lane beside it.
    #[serde(default)]
    pub(crate) can_be_passed: bool,
    /// Whether any of `yields`, `crossings`, `change` and `courtesy` is there.
    pub(crate) is_busy: bool,
    /// Whether its front has come to where its lane leaves the map.
    pub(crate) is_at_the_edge: bool,
    /// Whether it has driven off the map, or has no road to stand on.
    pub has_left: bool,
    pub hold: Hold,
    /// The caller's number for it.
    pub owner: u32,
    /// From the rearmost. The last is a lane. It is empty while the vehicle is on no network.
    pub(crate) legs: SmallVec<[Leg; 3]>,
    pub(crate) yields: Vec<Yield>,
    pub(crate) crossings: Vec<CrossingAhead>,
    pub(crate) change: Option<Box<Change>>,
    /// It leaves a gap for somebody who must change lanes. Here `until` is a time.
    pub(crate) courtesy: Option<Box<Yield>>,
    /// From this odometer on, it is wholly in its last bay.
    pub(crate) in_bay_at: f64,
    /// The seconds for which it has stood first at its limit.
    pub(crate) waited: f64,
    pub(crate) looked_at: f64,
    /// It changes lanes by choice only after this time.
    pub(crate) settled_at: f64,
    pub(crate) journey: Journey,
}

impl Vehicle {
    /// It is on no lane yet.
    pub(crate) fn new(owner: u32, measures: Measures, manner: Manner, now: f64) -> Vehicle {
        Vehicle {
            odometer: 0.0,
            speed: 0.0,
            limit: 0.0,
            stop_at: 0.0,
            looks_at: 0.0,
            event_at: 0.0,
            moved_at: now,
            log: <_>::default(),
            measures,
            manner,
            pose: <_>::default(),
            is_present: true,
            is_parking: false,
            can_be_passed: false,
            is_busy: false,
            is_at_the_edge: false,
            has_left: false,
            hold: Hold::Nothing,
            owner,
            legs: <_>::default(),
            yields: Vec::new(),
            crossings: Vec::new(),
            change: None,
            courtesy: None,
            in_bay_at: 0.0,
            waited: 0.0,
            looked_at: now,
            settled_at: 0.0,
            journey: <_>::default(),
        }
    }

    #[inline]
    pub(crate) fn rear(&self) -> f64 {
        self.odometer - self.measures.length
    }

    /// The last lane that it has a permit for.
    #[inline]
    pub(crate) fn lane(&self) -> &Leg {
        &self.legs[self.legs.len() - 1]
    }

    /// The leg that has the point at an odometer.
    #[inline]
    pub(crate) fn leg_at(&self, odometer: f64) -> &Leg {
        self.legs.iter().rev().find(|leg| leg.start <= odometer).unwrap_or(&self.legs[0])
    }

    pub(crate) fn braking_distance(&self) -> f64 {
        self.speed * self.speed / (2.0 * self.measures.braking)
    }

    /// The gap that it adds to the leader's own overhang.
    pub(crate) fn least_gap(&self) -> f64 {
        self.measures.overhang() + 1.0
    }

    /// The speed at which it would drive on a straight with that limit.
    #[inline]
    pub(crate) fn speed_under(&self, limit: f64) -> f64 {
        (limit * self.manner.limit_factor).min(self.manner.top_speed)
    }

    /// The speed limit where its front is.
    pub fn speed_limit(&self, network: &Network) -> f64 {
        if self.legs.is_empty() { 0.0 } else { network.track(self.leg_at(self.odometer).track).limit }
    }

    pub fn wished_speed(&self, network: &Network) -> f64 {
        self.speed_under(self.speed_limit(network))
    }

    pub fn goal(&self) -> Option<&Goal> {
        self.journey.goal.as_deref()
    }

    /// Where its route ends, or has ended.
    pub fn halt(&self) -> Option<Halt> {
        self.journey.halt.or(self.journey.reached)
    }

    /// Whether it has been let onto a lane that leads off the map, or has no road to stand on.
    pub fn is_leaving(&self) -> bool {
        self.limit == f64::INFINITY || self.legs.is_empty()
    }

    pub fn has_goal(&self) -> bool {
        self.journey.goal.is_some()
    }

    /// The leg by which it has a claim on a track.
    pub(crate) fn leg_on(&mut self, track: TrackId) -> Option<&mut Leg> {
        let old = self.change.as_deref_mut().map(|change| &mut change.old);
        self.legs.iter_mut().chain(old).find(|leg| leg.track == track)
    }

    /// Works out what follows from its legs, its goal and all that it heeds.
    pub(crate) fn renew_events(&mut self, network: &Network) {
        let length = self.measures.length;
        let first = &self.legs[0];
        let end = first.start + network.track(first.track).length();
        let release = if self.legs.len() > 1 { end + length + CLAIM_MARGIN } else { f64::INFINITY };
        let lane = self.lane();
        let exit = (self.limit == f64::INFINITY).then(|| lane.start + network.track(lane.track).length());
        let events = self
            .crossings
            .iter()
            .map(|it| it.until)
            .chain(exit)
            .chain(self.change.as_ref().map(|it| it.to + length));
        self.event_at = events.chain(self.journey.halt_at.map(|at| at - 0.05)).fold(release, f64::min);
        // One that has just appeared has yet to decide.
        self.can_be_passed =
            self.is_parking && self.log.seconds > 1.0 && network.link_of(self.lane().track).lanes.len() > 1;
        self.is_busy = !self.yields.is_empty()
            || !self.crossings.is_empty()
            || self.change.is_some()
            || self.courtesy.is_some();
    }
}
