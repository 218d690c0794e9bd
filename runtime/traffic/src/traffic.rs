//! [`Traffic`]: adding, ordering and stepping vehicles, and reading their state.

use std::sync::Arc;

use crowdc_geometry::Bounds;
use crowdc_streets::{Measures, Network, TrackId};
use glam::DVec2;

use crate::closures::{LONGEST_TURN, barred_by_obstacle, barred_by_region};
use crate::driving::Driving;
use crate::following::Seen;
use crate::goal::Goal;
use crate::gridlock::{refuge, relieve_gridlocks};
use crate::moving::{Mover, prefetch_looks};
use crate::placing::{Origin, Spot};
use crate::planner::Planner;
use crate::routing::Start;
use crate::signals::{Light, SignalState, demand};
use crate::state::{Claim, State};
use crate::vehicle::{Leg, Log, Manner, Vehicle, VehicleId};

/// The longest substep, in seconds.
const SUBSTEP: f64 = 0.25;
/// Where no road leads off the map, vehicles are added only until they would fill this share of all bays.
const FULLEST: f64 = 0.6;
/// A vehicle is stuck when it has not moved for this many seconds, though it wants to.
const STUCK_AFTER: f64 = 300.0;
/// Locked rings are looked for every so many seconds.
const PATROL: f64 = 5.0;
/// The odometer of a vehicle that is gone jumps by this, so that nobody yields to it any more.
const GONE: f64 = 1e4;

#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Arrived,
    Unreachable,
    /// It has driven off the map, and the caller must remove it.
    Left,
}

pub struct Traffic {
    network: Arc<Network>,
    state: State,
    /// All below follows from those two, or is working memory.
    planner: Planner,
    mover: Mover,
    /// The metres of all bays.
    capacity: f64,
    outcomes: Vec<(u32, Outcome)>,
}

impl Traffic {
    pub fn new(network: Arc<Network>) -> Traffic {
        Traffic {
            state: State::empty(&network, 0.0),
            planner: Planner::new(network.clone()),
            mover: Mover::default(),
            capacity: network.lanes().flat_map(|(_, lane)| &lane.bays).map(|bay| bay.length()).sum(),
            network,
            outcomes: Vec::new(),
        }
    }

    #[inline]
    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    #[inline]
    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    pub fn count(&self) -> usize {
        self.state.vehicles.0.len() - self.state.vacant.len()
    }

    pub fn now(&self) -> f64 {
        self.state.now
    }

    #[inline]
    pub fn vehicle(&self, id: VehicleId) -> &Vehicle {
        &self.state.vehicles[id]
    }

    /// Returns whether the vehicles go on as they were. On another network each is put on the nearest free lane, with no
    /// goal. One that finds none has left in the next step.
    pub fn load(&mut self, saved: State) -> bool {
        let fits = saved.fits(&self.network);
        let old = if fits { None } else { Some(saved.vehicles.0.clone()) };
        self.state = if fits {
            saved
        } else {
            State { vehicles: saved.vehicles, vacant: saved.vacant, ..State::empty(&self.network, saved.now) }
        };
        self.mover = Mover::default();
        (0..).map(VehicleId).zip(self.state.all()).for_each(|(id, vehicle)| self.mover.show(id, vehicle));
        for (id, old) in (0..).map(VehicleId).zip(old.into_iter().flatten()).filter(|(_, it)| it.is_present) {
            let mut vehicle = Vehicle {
                pose: old.pose,
                log: old.log,
                odometer: old.odometer + GONE,
                ..Vehicle::new(old.owner, old.measures, old.manner, self.state.now)
            };
            let near = Origin::at_point(&self.network, &old.measures, old.pose.centre, false);
            let before = || Origin::at_point(&self.network, &old.measures, old.pose.centre, true);
            let find = |origin: Origin| {
                origin.find(&self.network, &self.state, &vehicle, true, |_| true, &mut || 1.0)
            };
            let spot = find(near)
                .or_else(|| find(before()))
                .or_else(|| find(Origin::anywhere(&self.network, &old.measures)));
            vehicle.is_present = true;
            self.state.taken += vehicle.measures.room();
            self.state.vehicles[id] = vehicle;
            spot.into_iter().for_each(|spot| self.seat(id, spot));
        }
        fits
    }

    /// A free spot, which stays so until the next change. Unless it `insists`, only a few are tried.
    pub fn find_spot(
        &self,
        origin: &Origin,
        measures: Measures,
        manner: Manner,
        insists: bool,
        random: &mut dyn FnMut() -> f64,
    ) -> Option<Spot> {
        let is_full = self.state.taken + measures.room() > FULLEST * self.capacity && self.state.taken > 0.0;
        let exits = if is_full { Goal::off_the_map(&self.network, measures.kind).halts } else { Vec::new() };
        let leads_off = |lane: TrackId| {
            let start = Start { lane, changes: 0 };
            exits
                .iter()
                .any(|exit| exit.lane == lane || self.planner.router.leads_to(measures.kind, start, exit))
        };
        let is_open =
            |lane: TrackId| !self.planner.router.closed[lane as usize] && (!is_full || leads_off(lane));
        origin.find(
            &self.network,
            &self.state,
            &Vehicle::new(0, measures, manner, self.state.now),
            insists,
            is_open,
            random,
        )
    }

    /// `owner` names it in outcomes. It has no goal.
    pub fn add(&mut self, owner: u32, measures: Measures, manner: Manner, spot: Spot) -> VehicleId {
        let mut vehicle = Vehicle::new(owner, measures, manner, self.state.now);
        self.state.taken += measures.room();
        let id = self.state.vacant.pop().unwrap_or(VehicleId(self.state.vehicles.0.len() as u32));
        match self.state.vehicles.0.get_mut(id.0 as usize) {
            Some(old) => {
                vehicle.odometer = old.odometer + Measures::LONGEST;
                *old = vehicle;
            }
            None => self.state.vehicles.0.push(vehicle),
        }
        self.seat(id, spot);
        id
    }

    fn seat(&mut self, id: VehicleId, spot: Spot) {
        let vehicle = &mut self.state.vehicles[id];
        let start = vehicle.odometer - spot.front;
        vehicle.legs.push(Leg {
            track: spot.lane,
            start,
            leader: None,
            offset: 0.0,
            floor: f64::NEG_INFINITY,
        });
        (vehicle.speed, vehicle.limit, vehicle.in_bay_at) =
            (spot.speed, start + spot.bay.to, vehicle.odometer);
        vehicle.stand();
        vehicle.renew_pose(&self.network);
        vehicle.renew_events(&self.network);
        self.mover.show(id, vehicle);
        self.state.claim(spot.lane, spot.rank, Claim { vehicle: id, is_leaving: false, start });
    }

    pub fn remove(&mut self, id: VehicleId) {
        let vehicle = &self.state.vehicles[id];
        let gone = Vehicle {
            is_present: false,
            odometer: vehicle.odometer + GONE,
            ..Vehicle::new(0, vehicle.measures, vehicle.manner, self.state.now)
        };
        self.mover.show(id, &gone);
        let old = std::mem::replace(&mut self.state.vehicles[id], gone);
        for leg in old.legs.iter().chain(old.change.as_ref().map(|it| &it.old)) {
            let follower =
                self.state.rank(leg.track, id).and_then(|rank| self.state.claims(leg.track).get(rank + 1));
            follower.map(|it| it.vehicle).into_iter().for_each(|it| self.state.vehicles[it].looks_at = 0.0);
            self.state.release(leg.track, id);
        }
        old.crossings.iter().for_each(|it| self.state.crossings.count_permit(it.index, -1));
        self.state.taken -= old.measures.room();
        self.state.vacant.push(id);
    }

    /// With no goal it stops, once it has cleared any junction that it has been let into.
    pub fn set_goal(&mut self, id: VehicleId, goal: Option<Arc<Goal>>) {
        let vehicle = &mut self.state.vehicles[id];
        if vehicle.legs.is_empty() || vehicle.journey.goal.is_none() && goal.is_none() {
            return;
        }
        vehicle.stand();
        vehicle.renew_events(&self.network);
        if goal.is_some() {
            vehicle.journey.goal = goal;
            self.state.reroute(id);
        }
    }

    pub fn manner_mut(&mut self, id: VehicleId) -> &mut Manner {
        &mut self.state.vehicles[id].manner
    }

    /// The journeys that the last step ended, each with its vehicle's owner.
    pub fn outcomes(&self) -> &[(u32, Outcome)] {
        &self.outcomes
    }

    pub fn step(&mut self, dt: f64) {
        self.outcomes.clear();
        let substeps = (dt / SUBSTEP - 1e-9).ceil().max(1.0);
        for _ in 0..substeps as u64 {
            self.substep(dt / substeps);
        }
        // One who has arrived at the edge is gone a step later, so that its driver hears of it.
        self.outcomes.sort_by_key(|it| it.0);
        self.outcomes.dedup_by_key(|it| it.0);
    }

    /// Puts a vehicle on another spot, with all that it had.
    fn tow(&mut self, id: VehicleId, spot: Spot) {
        let Vehicle { owner, measures, manner, log, journey, .. } = self.vehicle(id).clone();
        self.remove(id);
        // It gets the id that has just come free.
        self.add(owner, measures, manner, spot);
        self.state.vehicles[id].log = Log { towed: log.towed + 1, ..log };
        self.set_goal(id, journey.goal);
    }

    fn substep(&mut self, dt: f64) {
        if (self.state.now / PATROL).floor() < ((self.state.now + dt) / PATROL).floor() {
            for (id, ring) in relieve_gridlocks(&self.network, &self.planner.router, &mut self.state) {
                refuge(&self.network, &self.planner.router, &self.state, id, &ring)
                    .into_iter()
                    .for_each(|spot| self.tow(id, spot));
            }
        }
        if !self.state.unrouted.is_empty() {
            for (id, is_astray) in self.planner.route_all(&mut self.state) {
                let way_back =
                    || refuge(&self.network, &self.planner.router, &self.state, id, &<_>::default());
                match is_astray.then(way_back).flatten() {
                    Some(spot) => self.tow(id, spot),
                    None => {
                        self.set_goal(id, None);
                        self.outcomes.push((self.vehicle(id).owner, Outcome::Unreachable));
                    }
                }
            }
        }
        self.state.now += dt;
        let (now, network) = (self.state.now, &*self.network);
        self.state
            .signals
            .iter_mut()
            .zip(&network.signals)
            .for_each(|(state, signal)| state.pass_time(signal, now));

        let due = self.mover.advance(network, &mut self.state, dt);
        for (turn, &id) in due.iter().enumerate() {
            prefetch_looks(network, &self.state, &due[turn..]);
            let vehicle = &mut self.state.vehicles[id];
            if vehicle.legs.is_empty() {
                vehicle.has_left = true;
                self.outcomes.push((vehicle.owner, Outcome::Left));
                continue;
            }
            Driving {
                network,
                router: &self.planner.router,
                state: &mut self.state,
                outcomes: &mut self.outcomes,
                id,
            }
            .look_round();
            // What others see follows from the state alone, as it does after loading.
            self.mover.show(id, &self.state.vehicles[id]);
        }
    }

    /// Visits each vehicle whose middle is in a box, once, and some that are beside it.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut(&Vehicle)) {
        let reach = bounds.size().length() / 2.0 + LONGEST_TURN;
        self.network.lane_tree.search(bounds.centre(), reach, |lane| {
            for &track in std::iter::once(&lane).chain(&self.network.track(lane).next) {
                let vehicles = self.state.claims(track).iter().map(|claim| self.vehicle(claim.vehicle));
                vehicles.filter(|it| it.leg_at(it.odometer).track == track).for_each(&mut visit);
            }
            reach
        });
    }

    /// The vehicle that leaves one the least room, of those that it follows or yields to.
    pub fn in_the_way_of(&self, vehicle: &Vehicle) -> Option<&Vehicle> {
        let leaders = vehicle.legs.iter().filter_map(|leg| Some((leg.leader?, leg.offset, leg.floor)));
        let all = leaders
            .chain(vehicle.yields.iter().map(|it| (it.other, it.offset, it.floor)))
            .filter(|it| self.vehicle(it.0).is_present);
        let walls =
            all.map(|(other, offset, floor)| (floor.max(Seen::of(self.vehicle(other)).rear + offset), other));
        walls.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, other)| self.vehicle(other))
    }

    pub fn is_stuck(&self, id: VehicleId) -> bool {
        self.vehicle(id).has_goal() && self.state.now - self.vehicle(id).moved_at >= STUCK_AFTER
    }

    /// Closes or opens the tracks that enter a ring. Nobody is let onto a closed one, and those on it drive out.
    pub fn set_closed(&mut self, ring: &[DVec2], is_closed: bool) {
        self.planner.set_closed(&mut self.state, &barred_by_region(&self.network, ring), is_closed);
    }

    /// Closes the tracks that any of some outlines stands in, for good.
    pub fn add_obstacles(&mut self, outlines: &[Vec<DVec2>]) {
        let tracks: Vec<_> =
            outlines.iter().flat_map(|outline| barred_by_obstacle(&self.network, outline)).collect();
        self.planner.set_closed(&mut self.state, &tracks, true);
    }

    pub fn signal(&self, index: u32) -> &SignalState {
        &self.state.signals[index as usize]
    }

    pub fn light(&self, signal: u32, phase: u8) -> Light {
        self.signal(signal).light(&self.network.signals[signal as usize], phase, self.state.now)
    }

    /// With no phase, the signal's own plan takes over again.
    pub fn set_phase(&mut self, signal: u32, phase: Option<u8>) {
        let state = &mut self.state.signals[signal as usize];
        state.is_scripted = phase.is_some();
        phase.into_iter().for_each(|phase| state.change_to(phase, self.state.now));
    }

    /// How many drivers within so many metres, and how many crossings, want a phase.
    pub fn demand(&self, signal: u32, phase: u8, range: f64) -> usize {
        demand(&self.network, &self.state, &self.network.signals[signal as usize], phase, range)
    }

    /// Whether people may step onto a crossing.
    #[inline]
    pub fn is_crossing_open(&self, index: u32) -> bool {
        self.state.crossings.is_open(index)
    }

    pub fn open_crossings(&self) -> impl Iterator<Item = u32> {
        self.state.crossings.open()
    }

    /// Somebody wants to cross. That must be said again about every second.
    pub fn ask_to_cross(&mut self, index: u32) {
        self.state.crossings.ask(index, self.state.now);
    }

    /// Somebody may have been put on a crossing.
    pub fn disturb_crossing(&mut self, index: u32) {
        self.state.crossings.disturb(index);
    }

    /// Call this after each step, once people have moved too.
    pub fn update_crossings(&mut self, dt: f64, is_occupied: impl Fn(u32) -> bool) {
        self.state.crossings.update(
            &self.network,
            &mut self.state.signals,
            [self.state.now, dt],
            is_occupied,
        );
    }
}
