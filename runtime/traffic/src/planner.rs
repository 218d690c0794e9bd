//! [`Planner`]: whether and how a vehicle can get to a goal, on the tracks that are open.

use std::sync::{Arc, Mutex, PoisonError};

use crowdc_streets::{Kind, Network, Role, TrackId};

use crate::closures::Closures;
use crate::goal::{Arrival, Goal, Halt};
use crate::lane_changing::changes_within;
use crate::routing::{Route, Router, Search, Start};
use crate::state::State;
use crate::vehicle::{Leg, Vehicle, VehicleId};

/// Vehicles are routed in chunks of so many.
const CHUNK: usize = 16;

pub struct Planner {
    network: Arc<Network>,
    closures: Closures,
    pub(crate) router: Router,
    /// Those that no thread is using.
    searches: Mutex<Vec<Search>>,
}

impl Planner {
    pub(crate) fn new(network: Arc<Network>) -> Planner {
        let closures = Closures::new(&network);
        let router = Router::new(network.clone(), closures.closed(&network));
        Planner { network, closures, router, searches: Mutex::default() }
    }

    /// Those whose routes it cuts get new ones.
    pub(crate) fn set_closed(&mut self, state: &mut State, tracks: &[TrackId], is_closed: bool) {
        if tracks.is_empty() {
            return;
        }
        self.closures.count(tracks, is_closed);
        self.router = Router::new(self.network.clone(), self.closures.closed(&self.network));
        let is_cut = |it: &Vehicle| it.journey.route.iter().any(|&turn| self.router.closed[turn as usize]);
        for id in Vec::from_iter(state.present().filter(|it| is_cut(it.1)).map(|it| it.0)) {
            state.reroute(id);
        }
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

    pub fn can_reach(&self, vehicle: &Vehicle, goal: &Goal) -> bool {
        !vehicle.legs.is_empty()
            && goal.halts.iter().any(|halt| self.leads_to(vehicle, self.start_of(vehicle), halt))
    }

    /// Whether it has stopped, or is leaving the map, at one of the goal's halts.
    pub fn is_at(&self, vehicle: &Vehicle, goal: &Goal) -> bool {
        let stands_there = || {
            let stops = goal.halts.iter().filter(|halt| halt.arrival == Arrival::Stop);
            self.halt_ahead(vehicle, stops).is_some_and(|(at, _)| at < vehicle.odometer + 0.1)
        };
        vehicle.journey.reached.is_some_and(|halt| {
            halt.arrival != Arrival::Pass && (goal.halts.contains(&halt) || stands_there())
        })
    }

    fn route(&self, state: &State, vehicle: &Vehicle, goal: &Goal) -> Option<Route> {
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
        let route = self.with_search(|search| self.router.route(kind, start, &halts, Some(state), search))?;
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
    pub fn estimate(&self, state: &State, vehicle: &Vehicle, goal: &Goal) -> Option<[f64; 2]> {
        let route = (!vehicle.legs.is_empty()).then(|| self.route(state, vehicle, goal))??;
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
    pub fn time_between(&self, kind: Kind, from: &Halt, to: &Halt) -> Option<f64> {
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

    /// Routes those that need it. Gives those that have no way, each with whether it has only missed its lane.
    pub(crate) fn route_all(&self, state: &mut State) -> Vec<(VehicleId, bool)> {
        let mut waiting: Vec<(VehicleId, Option<Route>)> =
            state.unrouted.drain(..).map(|id| (id, None)).collect();
        waiting.sort_by_key(|it| it.0.0);
        waiting.dedup_by_key(|it| it.0);
        waiting.retain(|it| state.vehicles[it.0].journey.needs_route);
        crowdc_jobs::for_each(waiting.chunks_mut(CHUNK), |_, chunk| {
            for (id, route) in chunk {
                let vehicle = &state.vehicles[*id];
                let Some(goal) = &vehicle.journey.goal else { continue };
                *route = self.route(state, vehicle, goal);
            }
        });
        let mut lost = Vec::new();
        for (id, route) in waiting {
            let vehicle = &mut state.vehicles[id];
            (vehicle.journey.needs_route, vehicle.looks_at) = (false, 0.0);
            let is_astray = std::mem::take(&mut vehicle.journey.is_astray);
            let Some(Route { turns, halt, .. }) = route else {
                lost.push((id, is_astray && !vehicle.manner.gives_up));
                continue;
            };
            (vehicle.journey.route, vehicle.journey.halt) = (turns, Some(halt));
            vehicle.aim_at_halt(&self.network);
            vehicle.renew_events(&self.network);
        }
        lost
    }
}
