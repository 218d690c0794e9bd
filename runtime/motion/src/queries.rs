//! What agents ask about their surroundings while they decide.

use crowdc_geometry::{Location, MAX_RADIUS, Segment, confine, edges, triangle_area};
use crowdc_locomotion::{Flags, Slot, TOP_SPEED, Walker};
use crowdc_navigation::routes::barrier::first_barrier;
use crowdc_navigation::routes::escape::has_route_after_escape;
use crowdc_navigation::routes::options::{RouteOptions, has_route};
use crowdc_navigation::{Goal, PlaceId, PlaceSetId, Remainder, Survey, Traveller};
use glam::DVec2;

use crate::motion::Motion;
use crate::order::{Order, Target};
use crate::routing::prospects::Prospects;
use crate::routing::queueing::{JAM_REACH, is_behind_a_crowd};
use crate::seams::visit_beyond_seams;

impl Motion {
    /// A set of places gives several, and a body that has gone gives none.
    #[inline]
    fn goals(&self, target: Target) -> impl Iterator<Item = Goal> {
        let set = target.choices(self.plan());
        let places = set.map_or(&[][..], |set| self.plan().places_of(set));
        let single = target.resolved(self.plan()).goal(&self.crowd).filter(|_| set.is_none());
        single.into_iter().chain(places.iter().copied().map(Goal::Place))
    }

    /// Like `goals`, with the nearest in a straight line first, and a lower bound of the metres to each.
    fn goals_by_distance<'a>(
        &self,
        from: Traveller<'a>,
        target: Target,
    ) -> impl Iterator<Item = (f64, Goal)> + use<'a> {
        let set = target.choices(self.plan());
        let places = set.into_iter().flat_map(move |set| from.places_by_distance(set));
        let single = target.resolved(self.plan()).goal(&self.crowd).filter(|_| set.is_none());
        let single = single.map(|goal| (from.distance_bound(goal), goal));
        single.into_iter().chain(places.map(|(bound, place)| (bound, Goal::Place(place))))
    }

    /// What the plan allows at best, with every door open.
    pub fn survey(&self) -> Survey<'_> {
        Survey::new(self.plan())
    }

    /// Whether the body is at the target, by the same test that ends a walk.
    pub fn is_at(&self, slot: Slot, target: Target) -> bool {
        if self.is_vehicle(slot) {
            return self.vehicle_is_at(slot, target);
        }
        if let Target::AnyOf(set) = target {
            return self.place_reached(slot, set).is_some();
        }
        self.goals(target).any(|goal| self.navigator().has_reached(self.crowd.walker(slot), goal, self.dt))
    }

    /// The first place or part of a set that the body is at.
    fn place_reached(&self, slot: Slot, set: PlaceSetId) -> Option<PlaceId> {
        /// Not even the widest body has arrived at a place that is so many metres off.
        const OUT_OF_REACH: f64 = 2.0 * MAX_RADIUS;
        let walker = self.crowd.walker(slot);
        let mut first = None;
        self.plan().tree_of(set)?.search(walker.position, OUT_OF_REACH, |place| {
            let is_earlier = first.is_none_or(|first| place < first);
            if is_earlier && self.navigator().has_reached(walker, Goal::Place(PlaceId(place)), self.dt) {
                first = Some(place);
            }
            OUT_OF_REACH
        });
        first.map(PlaceId)
    }

    /// The place of a set that the body is at. If it is at none, the one that it heads for, or else the nearest in a
    /// straight line.
    pub fn place_among(&self, slot: Slot, set: PlaceSetId) -> Option<PlaceId> {
        if self.is_vehicle(slot) {
            return self.vehicles_place_among(slot, set);
        }
        let traveller = self.navigator().traveller(self.crowd.walker(slot));
        let state = self.routes.state(slot);
        let chosen = state.place.filter(|_| state.order == Order::GoTo(Target::AnyOf(set)));
        let part = self
            .place_reached(slot, set)
            .or(chosen)
            .or_else(|| Some(traveller.places_by_distance(set).next()?.1));
        part.map(|part| self.plan().whole_of(part))
    }

    /// Whether the body has a route to the target: on foot, or by the links that it does not avoid and that have not refused it.
    pub fn can_reach(&self, slot: Slot, target: Target) -> bool {
        if self.is_vehicle(slot) {
            return self.vehicle_can_reach(slot, target);
        }
        self.can_reach_without(slot, target, &self.routes.trips.ruled_out(slot))
    }

    /// Whether the body would have a route if the passages that have refused it let it through.
    pub fn is_only_refused(&self, slot: Slot, target: Target) -> bool {
        !self.routes.trips.refusals(slot).is_empty()
            && self.can_reach_without(slot, target, self.routes.trips.avoided(slot))
    }

    fn can_reach_without(&self, slot: Slot, target: Target, refused: &[u32]) -> bool {
        let walker = self.crowd.walker(slot);
        // A passenger's route shows when it has got off.
        if self.is_passenger(slot) {
            return true;
        }
        let traveller = self.navigator().traveller(walker);
        self.goals(target).any(|goal| {
            if traveller.is_in_barred_place() {
                return traveller.is_at(goal) || has_route_after_escape(traveller, goal, refused);
            }
            walker.flags.has(Flags::PASSING) && self.navigator().local_traveller(walker).can_reach(goal)
                || has_route(traveller, goal, refused)
        })
    }

    /// Where a body with no route to the target can wait for the closed or locked thing that blocks it, if there is
    /// one.
    pub fn first_barrier(&self, slot: Slot, target: Target) -> Option<Location> {
        self.obstruction(slot, target).filter(|spot| self.plan().flight(spot.floor as u16).is_none())
    }

    /// Like `first_barrier`, but the point may be on stairs, where nobody should wait.
    pub fn obstruction(&self, slot: Slot, target: Target) -> Option<Location> {
        (!self.is_vehicle(slot)).then_some(())?;
        let trips = &self.routes.trips;
        let traveller = self.navigator().traveller(self.crowd.walker(slot));
        let mut goals = self.goals_by_distance(traveller, target);
        goals.find_map(|(_, goal)| first_barrier(traveller, goal, trips.refusals(slot), trips.avoided(slot)))
    }

    /// Whether others keep the body from coming nearer to a point.
    pub fn is_crowded_out(&self, slot: Slot, point: Location) -> bool {
        /// A body that cannot see the point may be in a jam that will clear, so it waits for this many seconds.
        const LONG_HELD_UP: f32 = 10.0;
        let walker = self.crowd.walker(slot);
        let is_in_sight =
            walker.location().floor == point.floor && self.is_clear(walker.location(), point.position, 0.0);
        let is_behind = || {
            walker.position.distance(point.position) <= JAM_REACH
                && is_behind_a_crowd(&self.crowd, walker, point.position)
        };
        walker.stalled >= LONG_HELD_UP || is_in_sight && (walker.is_held_up() || is_behind())
    }

    /// The length on the plan of the shortest path that admits the radius, to a point or to the edge of a region.
    /// Where there are stairs or passages, it is the length of the route that is quickest if nobody queues.
    pub fn path_length(&self, from: Location, radius: f64, target: Target) -> Option<f64> {
        let traveller =
            self.navigation.traveller(self.plan().floor(from.floor)?, confine(from.position), radius);
        let mut best: Option<Remainder> = None;
        for (least, goal) in self.goals_by_distance(traveller, target) {
            if best.is_some_and(|best| best.effort <= least * self.plan().least_slowness()) {
                break;
            }
            if self.plan().links.is_empty() && target.choices(self.plan()).is_none() {
                return traveller.path_length(goal);
            }
            let route = RouteOptions::new(traveller, goal, &[]).quickest().map(|option| option.whole);
            best = best.into_iter().chain(route).min_by(|a, b| a.effort.total_cmp(&b.effort));
        }
        best.map(|best| best.length)
    }

    /// The seconds that the route would take which the body would choose now, with its queues.
    pub fn travel_time(&self, slot: Slot, target: Target) -> Option<f64> {
        if self.is_vehicle(slot) {
            return self.drive_to(slot, target).map(|[seconds, _]| seconds);
        }
        let navigator = self.navigator();
        let speed = self.speed(slot);
        let walker = Walker { speed: speed.min(TOP_SPEED) as f32, ..*self.crowd.walker(slot) };
        if self.is_at(slot, target) {
            return Some(0.0);
        }
        let mut prospects = Prospects::new(None, true);
        match target.choices(self.plan()) {
            Some(set) => prospects.add_places(navigator, &walker, set),
            None => prospects.add_goal(navigator, &walker, self.goals(target).next()?, None),
        }
        let (_, estimate) = prospects.best(self.plan(), &self.routes, &walker).filter(|_| speed > 0.0)?;
        Some(estimate.seconds)
    }

    /// The places of a set, each with a lower bound on `path_length` to it, the least first.
    pub fn places_by_distance(
        &self,
        from: DVec2,
        radius: f64,
        set: PlaceSetId,
    ) -> impl Iterator<Item = (f64, PlaceId)> {
        let places = self.navigation.traveller(0, confine(from), radius).places_by_distance(set);
        places.map(move |(bound, place)| (bound - radius, self.plan().whole_of(place)))
    }

    /// Visits each body whose centre is no further than `range`, with the square of its distance.
    #[inline]
    pub fn within(&self, centre: Location, range: f64, mut visit: impl FnMut(Slot, f64)) {
        if let Some(floor) = self.plan().floor(centre.floor) {
            self.crowd
                .visit_disc(floor, centre.position, range, |walker, squared| visit(walker.slot, squared));
            self.beyond_seams(centre, range, visit);
        }
    }

    #[inline]
    fn beyond_seams(&self, centre: Location, range: f64, mut visit: impl FnMut(Slot, f64)) {
        if !self.plan().borders.is_empty() {
            visit_beyond_seams(self.plan(), &self.crowd, centre, range, &mut |it, squared| {
                visit(it.slot, squared)
            });
        }
    }

    /// How many other centres are no further than `range` from a body's.
    pub fn count_around(&self, slot: Slot, range: f64) -> u32 {
        if self.is_vehicle(slot) {
            let mut count = 0;
            self.within(self.location(slot), range, |_, _| count += 1);
            return count;
        }
        let mut count = self.neighbour_counts.count_around(&self.crowd, slot, range);
        if !self.plan().borders.is_empty() {
            self.beyond_seams(self.location(slot), range, |_, _| count += 1);
        }
        count
    }

    /// Replaces `found` with the other bodies within `range`, in any order, each with the square of its distance.
    pub fn list_around(&self, slot: Slot, range: f64, found: &mut Vec<(f64, Slot)>) {
        found.clear();
        let Walker { floor, position, .. } = *self.crowd.walker(slot);
        self.crowd.visit_disc(floor, position, range, |other, squared| {
            found.push((squared, other.slot));
            found.truncate(found.len() - usize::from(other.slot == slot));
        });
        self.beyond_seams(Location::new(floor.into(), position), range, |other, squared| {
            found.push((squared, other))
        });
    }

    /// The walkable area of a counter-clockwise box, which may be turned, on the plan as drawn.
    pub fn area_in(&self, floor: u32, corners @ [a, b, c, d]: [DVec2; 4]) -> f64 {
        let navmesh = &self.plan().drawn(floor as u16).navmesh;
        let mut area = 0.0;
        for index in navmesh.touching(corners) {
            for ring in [[a, b, c], [a, c, d]].map(|half| navmesh.overlap(index, half)) {
                area += edges(&ring).map(|edge| triangle_area([a, edge.from, edge.to])).sum::<f64>();
            }
        }
        area
    }

    /// The rings around a floor's walkable ground as drawn, which lies on their left.
    pub fn outline_of(&self, floor: u32) -> Vec<Vec<DVec2>> {
        let navmesh = &self.plan().drawn(floor as u16).navmesh;
        navmesh.rings_around(&Vec::from_iter(0..navmesh.triangles.len() as u32))
    }

    /// Finds the floor for a point that has none, as somebody at `near` would mean it.
    pub fn locate(&self, near: Location, point: DVec2) -> Location {
        self.plan().locate(near, point)
    }

    pub fn nearest_wall(&self, from: Location) -> Option<DVec2> {
        self.plan().terrain(self.plan().floor(from.floor)?).walls.nearest(confine(from.position))
    }

    /// Whether a body, or with no radius a ray, can go straight from one point to the other.
    pub fn is_clear(&self, from: Location, to: DVec2, radius: f64) -> bool {
        let Some(floor) = self.plan().floor(from.floor) else { return false };
        let terrain = self.plan().terrain(floor);
        let path = Segment::new(confine(from.position), confine(to));
        terrain.is_bare()
            || (terrain.walls.let_pass(path, radius) && terrain.navmesh.locate(path.at(0.5)).is_some())
    }

    /// Whether a body here would be clear of the walls.
    pub fn fits(&self, point: Location, radius: f64) -> bool {
        let floor = self.plan().floor(point.floor).filter(|_| point == point.confined());
        floor.is_some_and(|floor| self.plan().terrain(floor).fits(point.position, radius))
    }
}
