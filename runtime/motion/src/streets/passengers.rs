//! People who wait for a bus or a tram, get on, ride and get off. They keep their orders throughout.

use std::collections::BTreeMap;

use crowdc_geometry::Location;
use crowdc_locomotion::{Flags, Slot, Walker};
use crowdc_navigation::PlaceId;
use crowdc_traffic::{Vehicle, VehicleId};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::waiting::{Waiter, step_to};
use super::{Service, Streets};
use crate::motion::Motion;
use crate::routing::orders;

/// The seconds that each passenger takes at a door. There is one in each section, and a second in a long one.
const SECONDS_EACH: f64 = 1.2;
/// Passengers walk to and from their seats at this speed.
const BOARDING_SPEED: f64 = 1.3;
/// A door that is further from the kerb than this is not walked to, since that would lead across other lanes. Nor is
/// one that is further from the passenger than that, and half the vehicle's length.
const AT_THE_KERB: f64 = 1.5;
const LONGEST_WALK: f64 = 9.0;
/// The doors open only within this many metres of the stop.
const AT_THE_STOP: f64 = 80.0;
/// Somebody who has waited for so many headways, and so many seconds more, takes another way.
const PATIENCE: [f64; 2] = [2.0, 120.0];
const FLOOR: f64 = 0.35;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Passengers {
    /// By line and stop, those who wait there, each with the link of its ride.
    waiting: BTreeMap<(u32, u32), Vec<(Waiter, u32)>>,
    riders: Vec<Rider>,
}

#[derive(Copy, Clone, Serialize, Deserialize)]
struct Rider {
    slot: Slot,
    id: u64,
    vehicle: VehicleId,
    /// The number of the stop at which it gets off.
    to: u32,
    seat: u32,
    stage: Stage,
}

#[derive(Copy, Clone, PartialEq, Serialize, Deserialize)]
enum Stage {
    ToDoor,
    ToSeat,
    Seated,
    FromSeat,
    /// To that spot.
    FromDoor(DVec2),
}

/// What somebody's route has come to, apart from walking.
#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Travel {
    AtKerb,
    /// An index into the layout's lines.
    AtStop {
        line: u32,
    },
    Riding {
        vehicle: Slot,
        to: Option<PlaceId>,
    },
}

/// A rider's door and seat, and the height of the road there.
fn places_in(vehicle: &Vehicle, streets: &Streets, seat: u32, toward: DVec2) -> (DVec2, DVec2, f64) {
    let (count, length) = (vehicle.measures.sections(), vehicle.section_length());
    let pose =
        vehicle.sections(streets.traffic.network()).nth((seat % count) as usize).unwrap_or(vehicle.pose);
    let rows = vehicle.measures.capacity.div_ceil(4 * count).max(1);
    let (row, file) = (seat / count / 4 % rows, seat / count % 4);
    let along = ((f64::from(row) + 0.5) / f64::from(rows) - 0.5) * (length - 1.2);
    let across = (f64::from(file) - 1.5) * (vehicle.measures.width - 0.7) / 3.0;
    let side = pose.heading.perp() * pose.heading.perp_dot(toward - pose.centre).signum();
    let door =
        pose.centre + pose.heading * along.signum() * length / 4.0 + side * vehicle.measures.width / 2.0;
    (door, pose.centre + pose.heading * along + pose.heading.perp() * across, pose.height.into())
}

impl Motion {
    /// For somebody whose route has come to the stop where a ride begins.
    pub(super) fn come_to_stop(&mut self, streets: &mut Streets, slot: Slot, link: u32) {
        let [line, from, _] = streets.rides[(link - streets.first_ride) as usize];
        let ride = &self.navigation.plan.links[link as usize];
        let walker = self.crowd.walker_mut(slot);
        let waiter = Waiter { slot, id: walker.id, since: streets.traffic.now() };
        if walker.flags.has(Flags::GHOST) {
            let to = ride.to.position;
            orders::relocate(&mut self.crowd, &mut self.routes, slot, 0, to);
            return self.walk_on(waiter);
        }
        let waiting = streets.state.passengers.waiting.entry((line, from)).or_default();
        match waiting.iter_mut().find(|it| it.0.id == waiter.id) {
            Some(known) => known.1 = link,
            None => waiting.push((waiter, link)),
        }
        // They spread along the kerb.
        let halt = streets.timetables[line as usize].stops[from as usize].halt;
        let lane = &streets.traffic.network().track(halt.lane).line;
        let along = lane.direction(halt.station);
        let reach = (1.0 + 0.25 * waiting.len() as f64).min(8.0);
        let spot = ride.from.position
            + along * reach * (f64::from(walker.id_hash()) / f64::from(u32::MAX) * 2.0 - 1.0);
        let (from, radius) = (walker.location(), walker.radius());
        if self.is_clear(from, spot, radius) && self.crossing_at(0, spot, 1.0).is_none() {
            step_to(self.crowd.walker_mut(slot), spot, -along);
        }
    }

    fn walk_on(&mut self, waiter: Waiter) {
        if waiter.is_there(&self.crowd, &self.routes) {
            waiter.release(&mut self.crowd, &mut self.routes);
            orders::reroute(self.crowd.walker_mut(waiter.slot), &mut self.routes.trips);
        }
    }

    /// Forgets those who have gone away, and sends on those who have waited in vain.
    pub(super) fn look_after_stops(&mut self, streets: &mut Streets) {
        let mut weary = Vec::new();
        streets.state.passengers.waiting.retain(|&(line, _), waiting| {
            let longest = PATIENCE[0] * streets.timetables[line as usize].headway + PATIENCE[1];
            waiting.retain(|(waiter, link)| {
                waiter.is_there(&self.crowd, &self.routes)
                    && self.routes.trips.of(waiter.slot).link == Some(*link)
            });
            weary.extend(
                waiting
                    .extract_if(.., |(waiter, _)| streets.traffic.now() - waiter.since > longest)
                    .map(|it| (it.0, line)),
            );
            !waiting.is_empty()
        });
        for (waiter, line) in weary {
            let rides =
                (streets.first_ride..).zip(&streets.rides).filter(|it| it.1[0] == line).map(|it| it.0);
            let mut refused: Vec<_> =
                self.routes.trips.refusals(waiter.slot).iter().copied().chain(rides).collect();
            refused.sort_unstable();
            refused.dedup();
            self.routes.trips.set_refusals(waiter.slot, refused);
            self.walk_on(waiter);
        }
    }

    /// Lets the next passenger off or on, at each vehicle whose doors are open.
    pub(super) fn exchange_passengers(&mut self, streets: &mut Streets, id: VehicleId, mut service: Service) {
        let now = streets.traffic.now();
        if now < service.free_at || !streets.is_at_stop(id, &service) {
            return;
        }
        let vehicle = streets.traffic.vehicle(id);
        let Passengers { waiting, riders } = &mut streets.state.passengers;
        let mut seats: Vec<_> = riders.iter().filter(|it| it.vehicle == id).map(|it| it.seat).collect();
        let waiting = waiting.entry((service.line, service.next)).or_default();
        waiting.retain(|it| it.0.is_there(&self.crowd, &self.routes));
        if let Some(rider) = riders
            .iter_mut()
            .find(|it| it.vehicle == id && it.stage == Stage::Seated && it.to == service.next)
        {
            rider.stage = Stage::FromSeat;
        } else if seats.len() < vehicle.measures.capacity as usize && !waiting.is_empty() {
            let (Waiter { slot, id: person, .. }, link) = waiting.remove(0);
            seats.sort_unstable();
            let seat =
                (0..).zip(&seats).find(|(free, taken)| free != *taken).map_or(seats.len() as u32, |it| it.0);
            let to = streets.rides[(link - streets.first_ride) as usize][2];
            riders.push(Rider { slot, id: person, vehicle: id, to, seat, stage: Stage::ToDoor });
            self.set_carried(slot, true);
        } else {
            return;
        }
        let doors =
            f64::from(vehicle.measures.sections()) * if vehicle.section_length() > 9.0 { 2.0 } else { 1.0 };
        service.free_at = now.max(service.free_at + self.dt) - self.dt + SECONDS_EACH / doors;
        streets.state.drivers[id.0 as usize].service = Some(service);
        if service.free_at <= now {
            self.exchange_passengers(streets, id, service);
        }
    }

    pub(super) fn move_riders(&mut self, streets: &mut Streets) {
        let mut riders = std::mem::take(&mut streets.state.passengers.riders);
        riders.retain_mut(|rider| {
            let is_there = |walker: &&crowdc_locomotion::Walker| {
                walker.id == rider.id && walker.flags.has(Flags::CARRIED)
            };
            self.crowd.living(rider.slot).filter(is_there).is_some() && self.move_rider(streets, rider)
        });
        streets.state.passengers.riders = riders;
    }

    /// Returns whether it still rides.
    fn move_rider(&mut self, streets: &Streets, rider: &mut Rider) -> bool {
        let vehicle = streets.traffic.vehicle(rider.vehicle);
        let service = streets.state.drivers[rider.vehicle.0 as usize].service;
        let (position, radius) = (self.position(rider.slot), self.radius(rider.slot));
        let stop = service.and_then(|it| streets.timetables[it.line as usize].stops.get(it.next as usize));
        let stop = stop.map_or(position, |stop| streets.goals.point_of(stop.place));
        let (door, seat, height) = places_in(vehicle, streets, rider.seat, stop);
        let (goal, is_inside) = match rider.stage {
            Stage::ToDoor | Stage::FromSeat => (door, rider.stage == Stage::FromSeat),
            Stage::ToSeat | Stage::Seated => (seat, true),
            Stage::FromDoor(spot) => (spot, false),
        };
        let is_in_reach = || {
            self.nearest_wall(Location::new(0, door)).is_some_and(|kerb| kerb.distance(door) < AT_THE_KERB)
                && position.distance(goal) < LONGEST_WALK + vehicle.measures.length / 2.0
        };
        let is_put = rider.stage == Stage::Seated || vehicle.speed > 0.0 || !is_inside && !is_in_reach();
        let next = if is_put { goal } else { position.move_towards(goal, BOARDING_SPEED * self.dt) };
        self.carry(rider.slot, Location::new(0, next), if is_inside { height + FLOOR } else { 0.0 });
        let facing = if rider.stage == Stage::Seated { vehicle.pose.heading } else { goal - position };
        self.face(rider.slot, facing);
        if next == goal {
            rider.stage = match rider.stage {
                Stage::ToDoor => Stage::ToSeat,
                Stage::ToSeat | Stage::Seated => Stage::Seated,
                Stage::FromSeat => {
                    let beside = stop + vehicle.pose.heading * vehicle.pose.heading.dot(door - stop);
                    let wanted =
                        if self.is_clear(Location::new(0, stop), beside, radius) { beside } else { stop };
                    Stage::FromDoor(self.free_spot_near(Location::new(0, wanted), radius).unwrap_or(stop))
                }
                Stage::FromDoor(_) => {
                    self.set_down(rider.slot, next);
                    return false;
                }
            };
        }
        true
    }

    fn set_down(&mut self, slot: Slot, spot: DVec2) {
        self.carry(slot, Location::new(0, spot), 0.0);
        self.set_carried(slot, false);
        self.give_precedence(slot);
    }

    /// Puts the riders of a vehicle that goes, or loses its line, on the nearest ground.
    pub(super) fn empty_vehicle(&mut self, streets: &mut Streets, id: VehicleId) {
        let riders: Vec<_> = streets.state.passengers.riders.extract_if(.., |it| it.vehicle == id).collect();
        riders.into_iter().for_each(|rider| self.put_off(rider));
    }

    fn put_off(&mut self, rider: Rider) {
        let Some(walker) = self.crowd.living(rider.slot).filter(|it| it.id == rider.id) else { return };
        self.set_down(rider.slot, self.ground_near(walker));
    }

    /// A free spot on the pavement, for somebody in the road.
    pub(super) fn ground_near(&self, walker: &Walker) -> DVec2 {
        let (at, radius) = (walker.location(), walker.radius());
        let kerb = self.nearest_wall(at).filter(|_| !self.fits(at, 0.0)).unwrap_or(at.position);
        self.free_spot_near(Location::new(0, kerb), radius).unwrap_or(kerb)
    }

    /// For lines that have changed or gone.
    pub(super) fn send_passengers_on(&mut self, passengers: Passengers) {
        passengers.waiting.into_values().flatten().for_each(|(waiter, _)| self.walk_on(waiter));
        passengers.riders.into_iter().for_each(|rider| self.put_off(rider));
    }

    #[inline]
    pub fn is_passenger(&self, slot: Slot) -> bool {
        self.streets.is_some()
            && self.crowd.walker(slot).flags.has(Flags::CARRIED)
            && self.travel_of(slot).is_some()
    }

    /// What a body waits for or rides in. It looks through all who do, if this body is one of them.
    pub fn travel_of(&self, slot: Slot) -> Option<Travel> {
        let streets = self.streets.as_deref().filter(|_| !self.is_vehicle(slot))?;
        let Passengers { waiting, riders } = &streets.state.passengers;
        if self.is_waiting(slot) {
            let stop = waiting.iter().find(|(_, all)| all.iter().any(|it| it.0.slot == slot));
            return Some(stop.map_or(Travel::AtKerb, |(&(line, _), _)| Travel::AtStop { line }));
        }
        let rider = self
            .crowd
            .walker(slot)
            .flags
            .has(Flags::CARRIED)
            .then(|| riders.iter().find(|it| it.slot == slot))??;
        let service = streets.state.drivers[rider.vehicle.0 as usize].service;
        let to = service.and_then(|it| streets.timetables[it.line as usize].stops.get(rider.to as usize));
        Some(Travel::Riding {
            vehicle: Slot(streets.traffic.vehicle(rider.vehicle).owner),
            to: to.map(|stop| stop.place),
        })
    }
}

impl Passengers {
    /// Those who wanted to get off at the stop that a vehicle leaves do so at the next.
    pub fn carry_on(&mut self, id: VehicleId, from: u32, to: u32) {
        self.riders.iter_mut().filter(|it| it.vehicle == id && it.to == from).for_each(|it| it.to = to);
    }

    /// Takes out those who wait, for when all routes are chosen anew.
    pub fn forget_waiting(&mut self) -> Passengers {
        Passengers { waiting: std::mem::take(&mut self.waiting), riders: Vec::new() }
    }

    pub fn count_in(&self, id: VehicleId) -> usize {
        self.riders.iter().filter(|it| it.vehicle == id).count()
    }
}

impl Streets {
    fn is_at_stop(&self, id: VehicleId, service: &Service) -> bool {
        let vehicle = self.traffic.vehicle(id);
        let stop = self.timetables[service.line as usize].stops.get(service.next as usize);
        let is_near = |stop: &super::lines::Stop| {
            self.goals.point_of(stop.place).distance(vehicle.pose.centre) < AT_THE_STOP
        };
        service.doors_are_open && vehicle.speed == 0.0 && stop.is_some_and(is_near)
    }

    /// Whether anybody is getting on or off, or is about to.
    pub(super) fn is_exchanging(&self, id: VehicleId) -> bool {
        let Some(service) = self.state.drivers[id.0 as usize].service else { return false };
        let Passengers { waiting, riders } = &self.state.passengers;
        let mut own = riders.iter().filter(|it| it.vehicle == id);
        let has_room = own.clone().count() < self.traffic.vehicle(id).measures.capacity as usize;
        let is_open = self.is_at_stop(id, &service);
        own.any(|it| !matches!(it.stage, Stage::Seated | Stage::ToSeat) || is_open && it.to == service.next)
            || is_open
                && has_room
                && waiting.get(&(service.line, service.next)).is_some_and(|it| !it.is_empty())
    }
}
