//! The state of motion: saving it, loading it, and showing it to the world's hash.
//!
//! The serialised names of everything in [`Bodies`] are part of the snapshot format.

use crowdc_locomotion::{Avoids, Crowd, Flags, Slot, Style, Walker};
use crowdc_navigation::{PlaceId, PlaceSetId};

use serde::{Deserialize, Serialize};

use crate::hindrances::Hindrances;
use crate::holds::Hold;
use crate::motion::Motion;
use crate::order::{Order, Target};
use crate::routing::orders;
use crate::routing::state::{RouteState, Routes};
use crate::routing::trips::Trips;
use crate::streets;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bodies {
    bodies: Vec<Saved>,
    vacant: Vec<Slot>,
    trips: Trips,
    #[serde(default)]
    hindrances: Hindrances,
    rebuilt: Vec<u16>,
    /// A hash of the navmeshes, since the saved paths refer to their triangles.
    #[serde(rename = "meshes")]
    navmesh_digest: u64,
    #[serde(default)]
    streets: Option<streets::Saved>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Saved {
    walker: Walker,
    route: RouteState,
    #[serde(rename = "shunned")]
    avoided: Vec<PlaceId>,
    passing: Option<u32>,
    height: Option<f64>,
    #[serde(default)]
    style: Option<Style>,
    #[serde(default)]
    hold: Option<Hold>,
    /// Its number in the traffic.
    #[serde(default)]
    vehicle: Option<u32>,
}

impl Bodies {
    /// Whether the saved bodies have exactly these slots, and every other slot is vacant. `slots` must be in rising
    /// order.
    pub fn are_those_of(&self, slots: impl Iterator<Item = Slot>) -> bool {
        let mut own: Vec<_> = self.bodies.iter().map(|body| body.walker.slot.0).collect();
        own.sort_unstable();
        let are_those = own.iter().copied().eq(slots.map(|slot| slot.0));
        own.extend(self.vacant.iter().map(|slot| slot.0));
        own.sort_unstable();
        let mut vehicles: Vec<_> =
            self.bodies.iter().filter_map(|it| Some((it.vehicle?, it.walker.slot.0))).collect();
        vehicles.sort_unstable();
        let driven = self.streets.iter().flat_map(streets::Saved::vehicles);
        are_those && own.iter().copied().eq(0..own.len() as u32) && driven.eq(vehicles)
    }

    /// For bodies that were saved with no gait: each goes on at the velocity of its last step.
    pub fn assume_steady_gaits(&mut self) {
        for Saved { walker, .. } in &mut self.bodies {
            walker.gait.velocity = walker.velocity;
            walker.gait.pace = walker.velocity.length();
        }
    }

    /// Adapts the bodies to a layout whose places and owners have other numbers. A body that heads for a place that
    /// is gone stands.
    pub fn renumber(
        &mut self,
        place: impl Fn(PlaceId) -> Option<PlaceId>,
        set: impl Fn(PlaceSetId) -> Option<PlaceSetId>,
        owner: impl Fn(u32) -> Option<u32>,
    ) {
        self.trips.renumber_companions(&place);
        for Saved { walker, route, avoided, passing, .. } in &mut self.bodies {
            if let Order::GoTo(Target::Place(old)) = route.order {
                route.order = place(old).map_or(Order::Stand, |new| Order::GoTo(Target::Place(new)));
                route.place = route.place.and_then(&place);
                if route.order == Order::Stand {
                    walker.stand();
                }
            }
            if let Order::GoTo(Target::AnyOf(old)) = route.order {
                let new = set(old);
                route.order = new.map_or(Order::Stand, |new| Order::GoTo(Target::AnyOf(new)));
                route.place = new.and(route.place).and_then(&place);
                if new.is_none() {
                    walker.stand();
                }
            }
            *avoided = avoided.iter().filter_map(|&old| place(old)).collect();
            if avoided.is_empty() {
                walker.avoids = Avoids::Nothing;
            }
            *passing = passing.and_then(&owner);
            walker.flags.set(Flags::PASSING, passing.is_some());
        }
    }
}

impl Motion {
    pub fn save(&self) -> Bodies {
        // Each state is behind a lock, which would keep the cache misses of the loop below from overlapping.
        let mut routes = self.routes.all_states();
        let mut bodies = Vec::with_capacity(self.crowd.stored().len());
        for walker in self.crowd.walkers().chain(self.crowd.outsiders()) {
            let route =
                std::mem::replace(&mut routes[walker.slot.0 as usize], RouteState::standing(0.0, 0.0));
            bodies.push(self.saved(walker, route));
        }
        Bodies {
            bodies,
            vacant: self.crowd.vacant_slots().to_vec(),
            trips: self.routes.trips.clone(),
            hindrances: self.routes.hindrances.clone(),
            rebuilt: self.routes.rebuilt.clone(),
            navmesh_digest: self.navmesh_digest(),
            streets: self.streets.as_ref().map(|streets| streets.save()),
        }
    }

    #[inline]
    fn saved(&self, walker: &Walker, route: RouteState) -> Saved {
        let slot = walker.slot;
        let avoided = self.plan().avoid_sets.places(self.routes.avoid_set(slot));
        Saved {
            walker: *walker,
            route,
            avoided: avoided.iter().copied().map(PlaceId).collect(),
            passing: self.routes.passing(slot),
            height: self.heights.get(&slot.0).copied(),
            style: self.crowd.own_style(slot),
            hold: self.holds.get(&slot.0).copied(),
            vehicle: self.crowd.outsider(slot),
        }
    }

    /// Replaces all bodies with the saved ones. Closed places and footprints must be set first.
    ///
    /// On the same ground the bodies go on bit for bit. On any other they find their routes again.
    pub fn load(&mut self, saved: Bodies, is_same_ground: bool) {
        let keeps_routes = is_same_ground
            && saved.navmesh_digest == self.navmesh_digest()
            && saved.trips.lines.len() == self.routes.trips.lines.len()
            && saved.trips.links().all(|link| (link as usize) < self.plan().links.len());
        for walker in self.crowd.walkers() {
            self.routes.set_avoided(&mut self.navigation.plan, walker.slot, &[]);
        }
        self.heights.clear();
        self.holds.clear();
        self.neighbour_counts = Default::default();
        self.note_change();
        self.crowd = Crowd::with_slots(saved.bodies.len() + saved.vacant.len(), saved.vacant);
        let trips = if keeps_routes { saved.trips } else { self.routes.trips.emptied() };
        let mut hindrances = if keeps_routes { saved.hindrances } else { Hindrances::default() };
        hindrances.surfaces = std::mem::take(&mut self.routes.hindrances.surfaces);
        self.routes = Routes::new(trips, hindrances, self.routes.kerbs.take());
        self.routes.rebuilt = saved.rebuilt;

        for Saved { mut walker, mut route, avoided, passing, height, style, hold, vehicle } in saved.bodies {
            let slot = walker.slot;
            if let Some(number) = vehicle {
                self.crowd.restore_outsider(number, walker);
                self.routes.insert(slot, route);
                continue;
            }
            // An edit may have taken the chosen place out of the set.
            let places = route.order.choices(self.plan()).map_or(&[][..], |set| self.plan().places_of(set));
            if route.place.map_or(!places.is_empty(), |place| !places.contains(&place)) {
                route.place = places.first().copied();
                orders::reroute(&mut walker, &mut self.routes.trips);
            }
            if !keeps_routes {
                route.follower.forget_path();
                route.itinerary = None;
                self.routes.trips.is_in_use |= route.place.is_some();
                walker.must_check_walls = true;
                walker.slack = 0.0;
                self.routes.trips.begin(slot);
            }
            self.crowd.restore(walker, style.unwrap_or(Style::USUAL));
            self.routes.insert(slot, route);
            self.routes.set_avoided(&mut self.navigation.plan, slot, &avoided);
            self.routes.set_passing(slot, passing);
            self.heights.extend(height.map(|height| (slot.0, height)));
            self.holds.extend(hold.map(|hold| (slot.0, hold)));
        }
        self.crowd.settle();
        self.load_streets(saved.streets, keeps_routes);
        self.count_zones();
    }

    /// All that a body keeps from step to step.
    pub fn state_of(&self, slot: Slot) -> impl Serialize {
        let trips = &self.routes.trips;
        let saved = self.saved(self.crowd.walker(slot), self.routes.state(slot).clone());
        (
            saved,
            trips.companions(slot),
            trips.is_in_use.then(|| (trips.of(slot), trips.refusals(slot), trips.preferences(slot))),
        )
    }

    /// The state that belongs to no body: the lines, the hindrances, the footprints that may change, the zones and the traffic.
    pub fn state_of_fixtures(&self) -> impl Serialize {
        let footprints = self.plan().footprints.list.iter().filter(|footprint| footprint.may_change);
        let footprints: Vec<_> = footprints.map(|it| (it.shape.floor, &it.shape.ring, it.is_solid)).collect();
        (
            &self.routes.trips.lines,
            &self.routes.hindrances,
            footprints,
            self.zones.words().collect::<Vec<_>>(),
            self.streets.as_ref().map(|streets| streets.hashed()),
        )
    }

    fn navmesh_digest(&self) -> u64 {
        let triangles =
            (0..self.plan().floors() as u16).flat_map(|floor| &self.plan().terrain(floor).navmesh.triangles);
        let words = triangles
            .flat_map(|triangle| triangle.corners)
            .flat_map(|corner| corner.to_array().map(f64::to_bits));
        words.fold(0, |digest, word| (digest ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29))
    }
}
