//! What a caller can ask of vehicles, and tell them.

use std::sync::Arc;

use crowdc_geometry::{Bounds, MAX_RADIUS};
use crowdc_locomotion::{Body, Slot};
use crowdc_navigation::{PlaceId, PlaceSetId};
use crowdc_traffic::{Goal, Kind, Manner, Measures, Origin, Spot, Traffic, Vehicle, VehicleId};
use glam::DVec2;

use super::waiting::is_waiting;
use super::{Driver, Service, Streets};
use crate::motion::Motion;
use crate::order::{Order, Target};
use crate::routing::state::RouteState;

/// Somebody who has waited at a kerb for so many seconds is stuck.
const LONGEST_RED: f64 = 240.0;
/// A place belongs to a signal that is within this many metres.
const AT_A_SIGNAL: f64 = 40.0;

/// Where some vehicles appear.
#[derive(Copy, Clone)]
pub enum Start {
    Anywhere,
    /// Where lanes come onto the map, or else anywhere.
    Entries,
    /// With true, they may also stand before a point, so that several fit.
    Place(PlaceId, bool),
    Point(DVec2),
    /// A line, and which of its fleet this is.
    Line(u32, u64),
}

impl Streets {
    fn goal_of(
        &self,
        id: VehicleId,
        target: Target,
        position_of: impl Fn(Slot) -> Option<DVec2>,
    ) -> Option<Arc<Goal>> {
        let (network, kind) = (self.traffic.network(), self.traffic.vehicle(id).measures.kind);
        let service = self.state.drivers[id.0 as usize].service;
        let stop = service.and_then(|it| self.timetables[it.line as usize].stops.get(it.next as usize));
        Some(match target {
            Target::Place(place) => match stop.filter(|stop| stop.place == place) {
                Some(stop) => Arc::new(Goal { halts: vec![stop.halt] }),
                None => self.goals.of_place(network, kind, place).clone(),
            },
            Target::AnyOf(set) => self.goals.of_set(network, kind, set).clone(),
            Target::Point(point) | Target::Spot(point) => {
                Arc::new(Goal::at_point(network, kind, point.position))
            }
            Target::Body(other) => Arc::new(Goal::at_point(network, kind, position_of(other)?)),
        })
    }
}

impl Motion {
    #[inline]
    pub fn traffic(&self) -> Option<&Traffic> {
        self.streets.as_deref().map(|streets| &streets.traffic)
    }

    #[inline]
    pub fn is_vehicle(&self, slot: Slot) -> bool {
        self.crowd.outsider(slot).is_some()
    }

    #[inline]
    fn driven(&self, slot: Slot) -> Option<(&Streets, VehicleId)> {
        Some((self.streets.as_deref()?, VehicleId(self.crowd.outsider(slot)?)))
    }

    #[inline]
    fn driven_mut(&mut self, slot: Slot) -> Option<(&mut Streets, VehicleId)> {
        Some((self.streets.as_deref_mut()?, VehicleId(self.crowd.outsider(slot)?)))
    }

    #[inline]
    pub fn vehicle(&self, slot: Slot) -> Option<&Vehicle> {
        self.driven(slot).map(|(streets, id)| streets.traffic.vehicle(id))
    }

    pub fn vehicle_count(&self) -> usize {
        self.traffic().map_or(0, Traffic::count)
    }

    /// In no particular order.
    pub fn vehicle_slots(&self) -> impl Iterator<Item = Slot> {
        self.crowd.outsiders().map(|walker| walker.slot)
    }

    pub fn origin(&self, start: Start, measures: &Measures) -> Origin {
        let Some(streets) = self.streets.as_deref() else { return Origin::default() };
        let network = streets.traffic.network();
        let unless_empty = |origin: Origin| Some(origin).filter(|it| !it.is_empty());
        match start {
            Start::Anywhere => Origin::anywhere(network, measures),
            Start::Entries => unless_empty(Origin::entries(network, measures, |_| true))
                .unwrap_or_else(|| Origin::anywhere(network, measures)),
            Start::Place(place, spreads) => {
                let ring = streets.goals.place(place).and_then(|it| it.region.as_deref());
                let entries = ring.filter(|_| !spreads).map(|_| {
                    Origin::entries(network, measures, |it| {
                        streets.goals.contains(place, network.track(it).line.start())
                    })
                });
                let inside =
                    || ring.map(|ring| Origin::in_region(network, measures, ring)).and_then(unless_empty);
                let near = || Origin::at_point(network, measures, streets.goals.point_of(place), spreads);
                entries.and_then(unless_empty).or_else(inside).unwrap_or_else(near)
            }
            Start::Point(point) => Origin::at_point(network, measures, point, false),
            Start::Line(line, turn) => {
                let timetable = &streets.timetables[line as usize];
                let halt = timetable.stops[timetable.begin(line, turn, 0.0).next as usize].halt;
                Origin::at_halt(network, measures, halt.lane, halt.station, timetable.round.is_some())
            }
        }
    }

    /// The spot must have been found since the last change. A vehicle of a line has that, and its turn in the fleet.
    pub fn add_vehicle(
        &mut self,
        id: u64,
        measures: Measures,
        manner: Manner,
        spot: Spot,
        line: Option<(u32, u64)>,
    ) -> Slot {
        let streets = self.streets.as_deref_mut().expect("a spot is on a street");
        let slot = self.crowd.next_slot();
        let vehicle = streets.traffic.add(slot.0, measures, manner, spot);
        let service = line
            .map(|(line, turn)| streets.timetables[line as usize].begin(line, turn, streets.traffic.now()));
        let drivers = &mut streets.state.drivers;
        drivers.resize(drivers.len().max(vehicle.0 as usize + 1), Driver::default());
        drivers[vehicle.0 as usize] = Driver { service, drives_off: false };
        let Vehicle { pose, speed, .. } = *streets.traffic.vehicle(vehicle);
        let radius = (measures.width / 2.0).min(MAX_RADIUS);
        let walker = self
            .crowd
            .add_outsider(vehicle.0, Body { id, position: pose.centre, radius, speed: manner.top_speed });
        walker.set_heading(pose.heading.as_vec2());
        walker.velocity = (pose.heading * speed).as_vec2();
        self.routes.insert(slot, RouteState::standing(radius, manner.top_speed));
        self.revision += 1;
        slot
    }

    pub(crate) fn remove_vehicle(&mut self, slot: Slot) {
        let Some(id) = self.crowd.outsider(slot).map(VehicleId) else { return };
        let Some(mut streets) = self.streets.take() else { return };
        self.empty_vehicle(&mut streets, id);
        streets.state.drivers[id.0 as usize] = Driver::default();
        streets.traffic.remove(id);
        self.streets = Some(streets);
    }

    fn goal_for(&self, slot: Slot, order: Order) -> Option<Arc<Goal>> {
        let (streets, id) = self.driven(slot)?;
        match order {
            Order::GoTo(target) => streets
                .goal_of(id, target, |other| Some(self.crowd.living(other)?.position))
                .or_else(|| Some(Arc::default())),
            _ if streets.state.drivers[id.0 as usize].drives_off => Some(
                streets
                    .goals
                    .off_the_map(streets.traffic.network(), streets.traffic.vehicle(id).measures.kind)
                    .clone(),
            ),
            Order::Stand | Order::Steer(_) => None,
        }
    }

    pub(super) fn has_goal_of(&self, slot: Slot, order: Order) -> bool {
        self.vehicle(slot).is_some_and(|it| {
            it.goal() == self.goal_for(slot, order).as_deref() || it.is_leaving() && order == Order::Stand
        })
    }

    pub(super) fn give_goal(&mut self, slot: Slot, order: Order) {
        let goal = self.goal_for(slot, order);
        if let Some((streets, id)) = self.driven_mut(slot) {
            streets.traffic.set_goal(id, goal);
        }
    }

    /// A vehicle cannot steer, so it stands instead.
    pub(crate) fn order_vehicle(&mut self, slot: Slot, order: Order) {
        if std::mem::replace(&mut self.routes.state_mut(slot).order, order) == order {
            return;
        }
        if let (Order::GoTo(_), Some((streets, id))) = (order, self.driven_mut(slot)) {
            let driver = &mut streets.state.drivers[id.0 as usize];
            driver.drives_off = false;
            driver.service.iter_mut().for_each(|service| service.doors_are_open = false);
        }
        self.give_goal(slot, order);
    }

    /// From now on it heads off the map, until it is sent somewhere else.
    pub fn drive_off(&mut self, slot: Slot) {
        let Some((streets, id)) = self.driven_mut(slot) else { return };
        streets.state.drivers[id.0 as usize].drives_off = true;
        if !streets.traffic.vehicle(id).has_goal() {
            self.give_goal(slot, Order::Stand);
        }
    }

    pub fn can_drive_off(&self, slot: Slot) -> bool {
        self.driven(slot).is_some_and(|(streets, id)| {
            let kind = streets.traffic.vehicle(id).measures.kind;
            streets.traffic.planner().can_reach(
                streets.traffic.vehicle(id),
                streets.goals.off_the_map(streets.traffic.network(), kind),
            )
        })
    }

    pub fn change_manner(&mut self, slot: Slot, change: impl FnOnce(&mut Manner)) {
        if let Some((streets, id)) = self.driven_mut(slot) {
            change(streets.traffic.manner_mut(id));
        }
    }

    pub(crate) fn vehicle_is_at(&self, slot: Slot, target: Target) -> bool {
        let Some((streets, id)) = self.driven(slot) else { return false };
        let is_inside = |&place: &PlaceId| streets.goals.contains(place, self.position(slot));
        let has_stopped = || {
            self.goal_for(slot, Order::GoTo(target))
                .is_some_and(|goal| streets.traffic.planner().is_at(streets.traffic.vehicle(id), &goal))
        };
        let is_its_stop = |place| self.next_stop(slot).is_some_and(|it| it.0 == place);
        match target {
            Target::Place(place) => !is_its_stop(place) && is_inside(&place) || has_stopped(),
            Target::AnyOf(set) => streets.goals.places_of(set).iter().any(is_inside) || has_stopped(),
            _ => has_stopped(),
        }
    }

    pub(crate) fn vehicle_can_reach(&self, slot: Slot, target: Target) -> bool {
        let goal = self.goal_for(slot, Order::GoTo(target));
        self.driven(slot).zip(goal).is_some_and(|((streets, id), goal)| {
            streets.traffic.planner().can_reach(streets.traffic.vehicle(id), &goal)
        })
    }

    /// The seconds and the metres of the route that a vehicle would take now.
    pub fn drive_to(&self, slot: Slot, target: Target) -> Option<[f64; 2]> {
        let (streets, id) = self.driven(slot)?;
        if self.vehicle_is_at(slot, target) {
            Some([0.0; 2])
        } else {
            streets.traffic.planner().estimate(
                streets.traffic.state(),
                streets.traffic.vehicle(id),
                &*self.goal_for(slot, Order::GoTo(target))?,
            )
        }
    }

    /// The place of a set that a vehicle's route ends at, or has ended at, or else the nearest.
    pub(crate) fn vehicles_place_among(&self, slot: Slot, set: PlaceSetId) -> Option<PlaceId> {
        let (streets, id) = self.driven(slot)?;
        let (vehicle, places) = (streets.traffic.vehicle(id), streets.goals.places_of(set).iter().copied());
        let halts =
            |place| &streets.goals.of_place(streets.traffic.network(), vehicle.measures.kind, place).halts;
        let chosen =
            vehicle.halt().and_then(|halt| places.clone().find(|&place| halts(place).contains(&halt)));
        let gap = |&place: &PlaceId| streets.goals.point_of(place).distance(vehicle.pose.centre);
        chosen.or_else(|| places.min_by(|a, b| gap(a).total_cmp(&gap(b))))
    }

    /// A random one of the streets' places that the body can reach and is not at. It is within `range` if any is.
    pub fn random_destination(
        &self,
        slot: Slot,
        range: f64,
        random: &mut dyn FnMut() -> f64,
    ) -> Option<PlaceId> {
        /// So many are tried at random before all are, and a person tries no more than so many.
        const TRIES: usize = 8;
        const MOST: usize = 2000;
        let streets = self.streets.as_deref()?;
        let tree = &streets.goals.destinations[usize::from(self.is_vehicle(slot))];
        let will_do = |&place: &PlaceId| {
            self.can_reach(slot, Target::Place(place)) && !self.is_at(slot, Target::Place(place))
        };
        [range, f64::INFINITY].into_iter().find_map(|range| {
            let mut near = Vec::new();
            tree.search(self.position(slot), range, |place| {
                near.push(PlaceId(place));
                range
            });
            let mut draw = |count: usize| ((random() * count as f64) as usize).min(count - 1);
            (!near.is_empty()).then_some(())?;
            (0..TRIES).map(|_| near[draw(near.len())]).find(will_do).or_else(|| {
                let possible: Vec<_> =
                    near.iter().copied().step_by(near.len().div_ceil(MOST)).filter(will_do).collect();
                (!possible.is_empty()).then(|| possible[draw(possible.len())])
            })
        })
    }

    /// Visits each vehicle whose middle is in a box, and some more.
    pub fn vehicles_near(&self, bounds: Bounds, mut visit: impl FnMut(Slot, &Vehicle)) {
        self.traffic().into_iter().for_each(|traffic| traffic.visit(bounds, |it| visit(Slot(it.owner), it)));
    }

    /// The signal that stands at a place.
    pub fn signal_at(&self, place: PlaceId) -> Option<u32> {
        let streets = self.streets.as_deref()?;
        streets.traffic.network().nearest_signal(streets.goals.point_of(place), AT_A_SIGNAL)
    }

    /// With no phase, the signal's own plan takes over again.
    pub fn set_phase(&mut self, signal: u32, phase: Option<u8>) {
        self.streets.iter_mut().for_each(|streets| streets.traffic.set_phase(signal, phase));
    }

    pub fn service(&self, slot: Slot) -> Option<Service> {
        self.driven(slot).and_then(|(streets, id)| streets.state.drivers[id.0 as usize].service)
    }

    /// With the seconds from now until it is due to leave there.
    pub fn next_stop(&self, slot: Slot) -> Option<(PlaceId, f64)> {
        let (streets, service) = self.streets.as_deref().zip(self.service(slot))?;
        let stop = streets.timetables[service.line as usize].stops.get(service.next as usize)?;
        Some((stop.place, service.began + stop.departure - streets.traffic.now()))
    }

    /// Closing them ends its call at that stop.
    pub fn set_doors(&mut self, slot: Slot, are_open: bool) {
        let Some((streets, id)) = self.driven_mut(slot) else { return };
        let Some(service) = &mut streets.state.drivers[id.0 as usize].service else { return };
        service.doors_are_open = are_open;
        if !are_open {
            let stop = service.next;
            streets.timetables[service.line as usize].go_on(service);
            streets.state.passengers.carry_on(id, stop, service.next);
        }
    }

    pub fn is_exchanging(&self, slot: Slot) -> bool {
        self.driven(slot).is_some_and(|(streets, id)| streets.is_exchanging(id))
    }

    pub fn passengers(&self, slot: Slot) -> usize {
        self.driven(slot).map_or(0, |(streets, id)| streets.state.passengers.count_in(id))
    }

    /// Whether a person waits at a kerb or a stop.
    #[inline]
    pub fn is_waiting(&self, slot: Slot) -> bool {
        self.streets.is_some() && is_waiting(self.crowd.walker(slot), &self.routes)
    }

    /// The vehicles that have long wanted to move, and the people who have waited as long at a kerb.
    pub fn stuck_in_traffic(&self) -> Vec<Slot> {
        let Some(streets) = self.streets.as_deref() else { return Vec::new() };
        let vehicles = streets.traffic.state().present().filter(|it| streets.traffic.is_stuck(it.0));
        let waiters = streets.state.waiters.0.values().flatten();
        let people = waiters.filter(|it| {
            streets.traffic.now() - it.since >= LONGEST_RED && it.is_there(&self.crowd, &self.routes)
        });
        vehicles.map(|it| Slot(it.1.owner)).chain(people.map(|it| it.slot)).collect()
    }

    /// Whether a vehicle of any kind could drive to a place.
    pub fn is_on_the_road(&self, place: PlaceId) -> bool {
        /// A lane is no further from the middle of its road.
        const NEAR: f64 = 15.0;
        self.streets.as_deref().is_some_and(|streets| {
            let network = streets.traffic.network();
            let halts =
                Kind::ALL.into_iter().flat_map(|kind| &streets.goals.of_place(network, kind, place).halts);
            halts.map(|halt| network.track(halt.lane).line.at(halt.station)).any(|it| {
                it.distance(streets.goals.point_of(place)) < NEAR || streets.goals.contains(place, it)
            })
        })
    }

    #[inline]
    pub(crate) fn crossing_at(&self, floor: u16, point: DVec2, range: f64) -> Option<u32> {
        self.routes.kerbs.as_deref()?.crossing_at(floor, point, range)
    }

    /// Drivers must look out for a body that has been put somewhere.
    pub(crate) fn note_appearance(&mut self, slot: Slot) {
        let Some(streets) = self.streets.as_deref_mut() else { return };
        let walker = self.crowd.walker(slot);
        let crossing = self
            .routes
            .kerbs
            .as_deref()
            .and_then(|it| it.crossing_at(walker.floor, walker.position, walker.radius()));
        crossing.into_iter().for_each(|crossing| streets.traffic.disturb_crossing(crossing));
    }

    pub(crate) fn close_road(&mut self, place: PlaceId, is_closed: bool) {
        let Some(Streets { traffic, goals, .. }) = self.streets.as_deref_mut() else { return };
        if let Some(ring) = goals.place(place).filter(|it| it.floor == 0).and_then(|it| it.region.as_deref())
        {
            traffic.set_closed(ring, is_closed);
        }
    }
}
