//! [`Traffic`]: adding, ordering and stepping vehicles, and reading their state.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use crowdc_geometry::Bounds;
use crowdc_streets::{Measures, Network, Role, TrackId};
use glam::DVec2;

use crate::closures::{lanes_barred_by, lanes_in};
use crate::detours::take_detour;
use crate::driving::Driving;
use crate::following::{Seen, Surroundings, advance};
use crate::goal::{Arrival, Goal, Halt};
use crate::gridlock::{ESCAPE_AFTER, TOW_AFTER, refuge, ring_of};
use crate::lane_changing::changes_within;
use crate::placing::{Origin, Spot};
use crate::routing::{Route, Router, Search, Start};
use crate::signals::{Light, SignalState};
use crate::state::{Claim, State};
use crate::vehicle::{Hold, Leg, Log, Manner, Vehicle, VehicleId};

/// The longest substep, in seconds.
const SUBSTEP: f64 = 0.25;
/// Vehicles move, and are routed, in chunks of so many.
const MOVING_CHUNK: usize = 2048;
const ROUTING_CHUNK: usize = 16;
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
    router: Router,
    /// By lane, how many closed regions it enters.
    closures: Vec<u32>,
    /// The metres of all bays.
    capacity: f64,
    /// By id: as they were before a substep, and as they are after it.
    seen: [Vec<Seen>; 2],
    /// By chunk, the vehicles whose drivers must look round.
    due: Vec<Vec<VehicleId>>,
    searches: Mutex<Vec<Search>>,
    outcomes: Vec<(u32, Outcome)>,
}

impl Traffic {
    pub fn new(network: Arc<Network>) -> Traffic {
        Traffic {
            state: State::empty(&network, 0.0),
            router: Router::new(network.clone(), vec![false; network.lane_count]),
            closures: vec![0; network.lane_count],
            capacity: network.lanes().flat_map(|(_, lane)| &lane.bays).map(|bay| bay.length()).sum(),
            network,
            seen: <_>::default(),
            due: Vec::new(),
            searches: Mutex::default(),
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
        self.seen[0] = self.state.vehicles.0.iter().map(Seen::of).collect();
        for (id, old) in (0..).map(VehicleId).zip(old.into_iter().flatten()).filter(|(_, it)| it.is_present) {
            let mut vehicle = Vehicle {
                pose: old.pose,
                log: old.log,
                odometer: old.odometer + GONE,
                ..self.blank(old.owner, old.measures, old.manner)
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

    fn blank(&self, owner: u32, measures: Measures, manner: Manner) -> Vehicle {
        Vehicle {
            odometer: 0.0,
            speed: 0.0,
            limit: 0.0,
            stop_at: 0.0,
            looks_at: 0.0,
            event_at: 0.0,
            moved_at: self.state.now,
            log: <_>::default(),
            measures,
            manner,
            pose: <_>::default(),
            is_present: true,
            is_parking: false,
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
            looked_at: self.state.now,
            settled_at: 0.0,
            journey: <_>::default(),
        }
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
            exits.iter().any(|exit| exit.lane == lane || self.router.leads_to(measures.kind, start, exit))
        };
        let is_open = |lane: TrackId| !self.router.closed[lane as usize] && (!is_full || leads_off(lane));
        origin.find(&self.network, &self.state, &self.blank(0, measures, manner), insists, is_open, random)
    }

    /// `owner` names it in outcomes. It has no goal.
    pub fn add(&mut self, owner: u32, measures: Measures, manner: Manner, spot: Spot) -> VehicleId {
        let mut vehicle = self.blank(owner, measures, manner);
        self.state.taken += measures.room();
        let id = self.state.vacant.pop().unwrap_or(VehicleId(self.state.vehicles.0.len() as u32));
        match self.state.vehicles.0.get_mut(id.0 as usize) {
            Some(old) => {
                vehicle.odometer = old.odometer + Measures::LONGEST;
                *old = vehicle;
            }
            None => self.state.vehicles.0.push(vehicle),
        }
        self.seen[0].resize(self.state.vehicles.0.len(), Seen::default());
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
        // Its driver has yet to decide, so nobody pulls out round it.
        vehicle.is_parking = false;
        vehicle.renew_pose(&self.network);
        vehicle.renew_events(&self.network);
        self.seen[0][id.0 as usize] = Seen::of(vehicle);
        self.state.claim(spot.lane, spot.rank, Claim { vehicle: id, is_leaving: false, start });
    }

    pub fn remove(&mut self, id: VehicleId) {
        let vehicle = &self.state.vehicles[id];
        let gone = Vehicle {
            is_present: false,
            odometer: vehicle.odometer + GONE,
            ..self.blank(0, vehicle.measures, vehicle.manner)
        };
        self.seen[0][id.0 as usize] = Seen::of(&gone);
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

    /// The nearest halt that it can still make on the last lane that it has a permit for.
    fn halt_ahead<'a>(
        &self,
        vehicle: &Vehicle,
        halts: impl Iterator<Item = &'a Halt>,
    ) -> Option<(f64, Halt)> {
        let ahead = halts.filter_map(|halt| {
            let at = vehicle.odometer_at(&self.network, vehicle.lane(), halt)?;
            let earliest = match halt.arrival {
                Arrival::Stop if vehicle.limit == f64::INFINITY => f64::INFINITY,
                Arrival::Stop => vehicle.odometer + vehicle.braking_distance() / 2.0 - 0.1,
                Arrival::Pass => vehicle.odometer,
                Arrival::Leave => f64::NEG_INFINITY,
            };
            (at >= earliest).then_some((at, *halt))
        });
        ahead.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn start_of(&self, vehicle: &Vehicle) -> Start {
        let Leg { track: lane, start, .. } = *vehicle.lane();
        let from = vehicle.odometer.max(vehicle.in_bay_at) + vehicle.braking_distance() / 2.0 - start;
        let rooms = self
            .network
            .track(lane)
            .bays
            .iter()
            .map(|bay| bay.to - from.max(bay.from + vehicle.measures.length));
        let changes = if vehicle.journey.keeps_lane {
            0
        } else {
            changes_within(rooms.fold(0.0, f64::max), &vehicle.measures)
        };
        Start { lane, changes }
    }

    fn leads_to(&self, vehicle: &Vehicle, start: Start, halt: &Halt) -> bool {
        self.halt_ahead(vehicle, [halt].into_iter()).is_some()
            || self.router.leads_to(vehicle.measures.kind, start, halt)
    }

    pub fn can_reach(&self, id: VehicleId, goal: &Goal) -> bool {
        let vehicle = self.vehicle(id);
        !vehicle.legs.is_empty()
            && goal.halts.iter().any(|halt| self.leads_to(vehicle, self.start_of(vehicle), halt))
    }

    /// Whether it has stopped, or is leaving the map, at one of the goal's halts.
    pub fn is_at(&self, id: VehicleId, goal: &Goal) -> bool {
        let vehicle = self.vehicle(id);
        let stands_there = || {
            let stops = goal.halts.iter().filter(|halt| halt.arrival == Arrival::Stop);
            self.halt_ahead(vehicle, stops).is_some_and(|(at, _)| at < vehicle.odometer + 0.1)
        };
        vehicle.journey.reached.is_some_and(|halt| {
            halt.arrival != Arrival::Pass && (goal.halts.contains(&halt) || stands_there())
        })
    }

    fn route(&self, vehicle: &Vehicle, goal: &Goal) -> Option<Route> {
        let start = self.start_of(vehicle);
        let has_best =
            goal.halts.iter().any(|halt| !halt.is_second_best && self.leads_to(vehicle, start, halt));
        let halts: Vec<_> =
            goal.halts.iter().copied().filter(|halt| !has_best || !halt.is_second_best).collect();
        let speed = vehicle.wished_speed(&self.network).max(0.1);
        if let Some((at, halt)) = self.halt_ahead(vehicle, halts.iter()) {
            return Some(Route {
                turns: Vec::new(),
                halt,
                seconds: (at - vehicle.odometer).max(0.0) / speed,
            });
        }
        let kind = vehicle.measures.kind;
        halts.iter().any(|halt| self.router.leads_to(kind, start, halt)).then_some(())?;
        let route =
            self.with_search(|search| self.router.route(kind, start, &halts, Some(&self.state), search))?;
        let end = vehicle.lane().start + self.network.track(start.lane).length();
        Some(Route { seconds: route.seconds + (end - vehicle.odometer) / speed, ..route })
    }

    fn with_search<T>(&self, work: impl FnOnce(&mut Search) -> T) -> T {
        let spare = || self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let search = spare().pop();
        let mut search = search.unwrap_or_default();
        let result = work(&mut search);
        spare().push(search);
        result
    }

    /// The seconds and the metres of the route that it would take now.
    pub fn estimate(&self, id: VehicleId, goal: &Goal) -> Option<[f64; 2]> {
        let vehicle = Some(self.vehicle(id)).filter(|it| !it.legs.is_empty())?;
        let route = self.route(vehicle, goal)?;
        let before = |&turn: &TrackId| match self.network.track(turn).role {
            Role::Turn { from, .. } => self.network.track(turn).length() + self.network.track(from).length(),
            Role::Lane { .. } => 0.0,
        };
        let metres = vehicle.lane().start - vehicle.odometer
            + route.turns.iter().map(before).sum::<f64>()
            + route.halt.station;
        Some([route.seconds, metres.max(0.0)])
    }

    /// The seconds from one halt to another on empty streets.
    pub fn time_between(&self, kind: crate::Kind, from: &Halt, to: &Halt) -> Option<f64> {
        let track = self.network.track(from.lane);
        let speed = track.limit.min(kind.usual_speed());
        if self.network.are_side_by_side(from.lane, to.lane) && to.station > from.station {
            return Some((to.station - from.station) / speed);
        }
        let start = Start {
            lane: from.lane,
            changes: changes_within(track.length() - from.station, &kind.usual_measures()),
        };
        let route = self.with_search(|search| self.router.route(kind, start, &[*to], None, search))?;
        Some(route.seconds + (track.length() - from.station) / speed)
    }

    fn route_all(&mut self) {
        let mut waiting: Vec<(VehicleId, Option<Route>)> =
            self.state.unrouted.drain(..).map(|id| (id, None)).collect();
        waiting.sort_by_key(|it| it.0.0);
        waiting.dedup_by_key(|it| it.0);
        waiting.retain(|it| self.state.vehicles[it.0].journey.needs_route);
        crowdc_jobs::for_each(waiting.chunks_mut(ROUTING_CHUNK), |_, chunk| {
            for (id, route) in chunk {
                let vehicle = self.vehicle(*id);
                let Some(goal) = &vehicle.journey.goal else { continue };
                *route = self.route(vehicle, goal);
            }
        });
        for (id, route) in waiting {
            let vehicle = &mut self.state.vehicles[id];
            (vehicle.journey.needs_route, vehicle.looks_at) = (false, 0.0);
            match route {
                Some(Route { turns, halt, .. }) => {
                    (vehicle.journey.route, vehicle.journey.halt) = (turns, Some(halt));
                    vehicle.aim_at_halt(&self.network);
                }
                None => {
                    vehicle.stand();
                    self.outcomes.push((vehicle.owner, Outcome::Unreachable));
                }
            }
            vehicle.renew_events(&self.network);
        }
    }

    /// Moves every vehicle, and returns the journeys that ended, each with its vehicle's owner.
    pub fn step(&mut self, dt: f64) -> &[(u32, Outcome)] {
        self.outcomes.clear();
        let substeps = (dt / SUBSTEP - 1e-9).ceil().max(1.0);
        for _ in 0..substeps as u64 {
            self.substep(dt / substeps);
        }
        // One who has arrived at the edge is gone a step later, so that its driver hears of it.
        self.outcomes.sort_by_key(|it| it.0);
        self.outcomes.dedup_by_key(|it| it.0);
        &self.outcomes
    }

    fn break_gridlocks(&mut self) {
        let now = self.state.now;
        let is_held = |it: &Vehicle| {
            it.has_goal()
                && it.hold != Hold::Queue
                && (it.waited > ESCAPE_AFTER || now - it.moved_at > TOW_AFTER)
        };
        let mut relieved = BTreeSet::new();
        for id in Vec::from_iter(self.state.present().filter(|it| is_held(it.1)).map(|it| it.0)) {
            let ring = |traffic: &Traffic, seconds| {
                ring_of(&traffic.network, &traffic.router.closed, &traffic.state, id, seconds)
            };
            if relieved.contains(&id.0) {
                continue;
            }
            if let Some(mut ring) = ring(self, TOW_AFTER).filter(|ring| self.tow(id, ring)) {
                relieved.append(&mut ring);
            } else if self.vehicle(id).waited > ESCAPE_AFTER
                && let Some(mut ring) = ring(self, ESCAPE_AFTER)
                && take_detour(&self.network, &self.router, &mut self.state, id, true)
            {
                relieved.append(&mut ring);
            }
        }
    }

    /// Returns whether there was a lane for it.
    fn tow(&mut self, id: VehicleId, ring: &BTreeSet<u32>) -> bool {
        let Some(spot) = refuge(&self.network, &self.router, &self.state, id, ring) else { return false };
        let Vehicle { owner, measures, manner, log, journey, .. } = self.vehicle(id).clone();
        self.remove(id);
        // It gets the id that has just come free.
        self.add(owner, measures, manner, spot);
        self.state.vehicles[id].log = Log { towed: log.towed + 1, ..log };
        self.set_goal(id, journey.goal);
        true
    }

    fn substep(&mut self, dt: f64) {
        if (self.state.now / PATROL).floor() < ((self.state.now + dt) / PATROL).floor() {
            self.break_gridlocks();
        }
        if !self.state.unrouted.is_empty() {
            self.route_all();
        }
        let State { now, vehicles, crossings, signals, .. } = &mut self.state;
        *now += dt;
        let (now, network) = (*now, &*self.network);
        signals.iter_mut().zip(&network.signals).for_each(|(state, signal)| state.pass_time(signal, now));

        let [before, after] = &mut self.seen;
        after.resize(before.len(), Seen::default());
        self.due.resize_with(vehicles.0.len().div_ceil(MOVING_CHUNK), Vec::new);
        let around = Surroundings { network, seen: before, crossings, now, dt };
        let chunks =
            vehicles.0.chunks_mut(MOVING_CHUNK).zip(after.chunks_mut(MOVING_CHUNK)).zip(&mut self.due);
        crowdc_jobs::for_each(chunks, |chunk, ((vehicles, after), due)| {
            for (at, (vehicle, seen)) in vehicles.iter_mut().zip(after).enumerate() {
                if !vehicle.legs.is_empty() && advance(vehicle, &around) {
                    vehicle.renew_pose(network);
                }
                if (now >= vehicle.looks_at || vehicle.odometer >= vehicle.event_at) && vehicle.is_present {
                    due.push(VehicleId((chunk * MOVING_CHUNK + at) as u32));
                }
                *seen = Seen::of(vehicle);
            }
        });
        self.seen.swap(0, 1);

        for id in self.due.iter_mut().flat_map(|due| due.drain(..)) {
            let vehicle = &mut self.state.vehicles[id];
            if vehicle.legs.is_empty() {
                vehicle.has_left = true;
                self.outcomes.push((vehicle.owner, Outcome::Left));
                continue;
            }
            Driving {
                network,
                router: &self.router,
                state: &mut self.state,
                outcomes: &mut self.outcomes,
                id,
            }
            .look_round();
            // What others see follows from the state alone, as it does after loading.
            self.seen[0][id.0 as usize] = Seen::of(&self.state.vehicles[id]);
        }
    }

    /// Visits each vehicle whose middle is in a box, once, and some that are beside it.
    pub fn visit(&self, bounds: Bounds, mut visit: impl FnMut(&Vehicle)) {
        /// The lane that a vehicle's front is on or has last left is no further from its middle.
        const NEAR: f64 = 90.0;
        let reach = bounds.size().length() / 2.0 + NEAR;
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

    /// Closes or opens the lanes that enter a ring. Nobody is let onto a closed lane, and those on it drive out.
    pub fn set_closed(&mut self, ring: &[DVec2], is_closed: bool) {
        self.count_closures(&lanes_in(&self.network, ring), is_closed);
    }

    /// Closes the lanes that any of some outlines stands in, for good.
    pub fn add_obstacles(&mut self, outlines: &[Vec<DVec2>]) {
        let lanes: Vec<_> =
            outlines.iter().flat_map(|outline| lanes_barred_by(&self.network, outline)).collect();
        self.count_closures(&lanes, true);
    }

    fn count_closures(&mut self, lanes: &[TrackId], is_closed: bool) {
        for &lane in lanes {
            self.closures[lane as usize] =
                self.closures[lane as usize].saturating_add_signed(if is_closed { 1 } else { -1 });
        }
        if !lanes.is_empty() {
            self.router =
                Router::new(self.network.clone(), self.closures.iter().map(|&count| count > 0).collect());
            let leads_there = |&turn: &TrackId| self.router.closed[self.network.track(turn).next[0] as usize];
            let misled = self.state.present().filter(|(_, it)| it.journey.route.iter().any(leads_there));
            for id in misled.map(|it| it.0).collect::<Vec<_>>() {
                self.state.reroute(id);
            }
        }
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

    /// How many vehicles have no permit yet and are within so many metres of the line, and how many crossings are
    /// wanted, of those that a phase lets go.
    pub fn demand(&self, signal: u32, phase: u8, range: f64) -> usize {
        let own = &self.network.signals[signal as usize];
        let waits = |lane: TrackId| {
            let track = self.network.track(lane);
            let line = track.bays.last().map_or(track.length(), |bay| bay.to);
            let near = move |claim: &&Claim| {
                self.vehicle(claim.vehicle).odometer - claim.start > line - range
                    && self.state.reach_of(**claim) < track.length()
            };
            self.state.claims(lane).iter().filter(near).count()
        };
        let walks = |&&index: &&u32| {
            self.network.crossings[index as usize].signal.is_some_and(|it| it.1 >> phase & 1 != 0)
        };
        let wanted =
            own.crossings.iter().filter(walks).filter(|&&index| self.state.crossings.is_wanted(index));
        own.phases[usize::from(phase)].lanes.iter().map(|&lane| waits(lane)).sum::<usize>() + wanted.count()
    }

    /// Whether people may step onto a crossing.
    #[inline]
    pub fn is_crossing_open(&self, index: u32) -> bool {
        self.state.crossings.is_open(index)
    }

    /// Somebody wants to cross. That must be said again about every second.
    pub fn ask_to_cross(&mut self, index: u32) {
        self.state.crossings.ask(index, self.state.now);
    }

    /// Somebody may have been put on a crossing.
    pub fn disturb_crossing(&mut self, index: u32) {
        self.state.crossings.disturb(index);
    }

    /// Call this in each step, after people have moved and before vehicles do.
    pub fn update_crossings(&mut self, dt: f64, is_occupied: impl Fn(u32) -> bool) {
        self.state.crossings.update(
            &self.network,
            &mut self.state.signals,
            [self.state.now, dt],
            is_occupied,
        );
    }
}
