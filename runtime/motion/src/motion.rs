//! [`Motion`]: adding, ordering and stepping bodies, and reading their state.

use crowdc_geometry::Location;
use crowdc_locomotion::{
    Avoids, Body, Crowd, Flags, Instructions, NeighbourCounts, Slot, Style, Walker, Zones,
};
use crowdc_navigation::placing::FreeSpotCache;
use crowdc_navigation::plan::Plan;
use crowdc_navigation::{Layout, Navigation, PlaceId, PlanError};
use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::cues::Cue;
use crate::hindrances::Hindrances;
use crate::holds;
use crate::holds::Holds;
use crate::order::{Order, Outcome};
use crate::pose::Pose;
use crate::replanning::Outlines;
use crate::routing::navigator::Navigator;
use crate::routing::new_walls;
use crate::routing::orders;
use crate::routing::state::{RouteState, Routes};
use crate::routing::trips::Trips;
use crate::step::Passes;
use crate::streets::kerbs::Kerbs;
use crate::streets::{StreetLayout, Streets};

/// So many vehicles are worth moving on another thread, while the people move.
const MANY_VEHICLES: usize = 500;

/// Every `&self` method may be called from many threads. A slot that holds no body is a bug in the caller.
pub struct Motion {
    /// The length of a step, in seconds.
    pub(crate) dt: f64,
    pub(crate) navigation: Navigation,
    pub(crate) crowd: Crowd,
    pub(crate) routes: Routes,
    pub(crate) zones: Zones,
    /// By slot, the heights of the carried bodies.
    pub(crate) heights: FxHashMap<u32, f64>,
    pub(crate) holds: Holds,
    /// For the next step.
    pub(crate) cues: Vec<(Slot, Cue)>,
    pub(crate) free_spots: FreeSpotCache,
    pub(crate) neighbour_counts: NeighbourCounts,
    /// See [`Motion::revision`].
    pub(crate) revision: u64,
    pub(crate) outlines: Outlines,
    pub(crate) passes: Passes,
    pub(crate) streets: Option<Box<Streets>>,
}

impl Motion {
    pub fn new(layout: &Layout, dt: f64) -> Result<Motion, PlanError> {
        Motion::with_streets(layout, None, dt)
    }

    pub fn with_streets(
        layout: &Layout,
        streets: Option<&StreetLayout>,
        dt: f64,
    ) -> Result<Motion, PlanError> {
        if !(1e-9..=3600.0).contains(&dt) {
            return Err(PlanError::new(format!("the step is {dt:e} s, and must be from 1e-9 to 3600 s")));
        }
        let (own, rides) = streets.map(|streets| Streets::new(streets, layout)).transpose()?.unzip();
        let with_rides =
            rides.filter(|rides| !rides.is_empty()).map(|rides| Layout { rides, ..layout.clone() });
        let layout = with_rides.as_ref().unwrap_or(layout);
        let navigation = Navigation::new(layout)?;
        let trips = Trips::new(navigation.plan.links.len(), layout.passages.len() + layout.rides.len());
        let kerbs = streets.map(|streets| Box::new(Kerbs::new(&streets.network)));
        Ok(Motion {
            dt,
            crowd: Crowd::default(),
            routes: Routes::new(trips, Hindrances::default(), kerbs),
            zones: Zones::new(&layout.zones, navigation.plan.floors()),
            navigation,
            heights: FxHashMap::default(),
            holds: Holds::default(),
            cues: Vec::new(),
            free_spots: FreeSpotCache::default(),
            neighbour_counts: NeighbourCounts::default(),
            revision: 1,
            outlines: Outlines::of(layout),
            passes: Passes::new(),
            streets: own.map(Box::new),
        })
    }

    #[inline]
    pub(crate) fn plan(&self) -> &Plan {
        &self.navigation.plan
    }

    #[inline]
    pub(crate) fn navigator(&self) -> Navigator<'_> {
        Navigator { navigation: &self.navigation, routes: &self.routes }
    }

    /// See [`Navigation::prepare`].
    pub fn prepare(&self, places: &[PlaceId], likely: &[PlaceId], radius: f64) {
        self.navigation.prepare(places, likely, radius);
    }

    /// See [`Navigation::expect_people`].
    pub fn expect_people(&mut self, people: usize) {
        self.navigation.expect_people(people);
    }

    pub fn set_instructions(&mut self, instructions: Instructions) {
        self.passes.stepper.instructions = instructions;
    }

    /// Adds a standing body. A body that is put in a wall walks out of it.
    pub fn add(&mut self, floor: u32, body: Body) -> Slot {
        assert!((floor as usize) < self.plan().floors(), "there is no floor {floor}");
        let body = body.clamped();
        self.revision += 1;
        let slot = self.crowd.add(floor as u16, body);
        self.routes.insert(slot, RouteState::standing(body.radius, body.speed));
        self.note_appearance(slot);
        slot
    }

    /// Removes a body. The walks of those who head for it end as unreachable in the next step.
    pub fn remove(&mut self, slot: Slot) {
        self.note_change();
        self.remove_vehicle(slot);
        self.routes.remove(&mut self.navigation.plan, slot);
        self.heights.remove(&slot.0);
        self.holds.remove(&slot.0);
        self.cues.retain(|&(cued, _)| cued != slot);
        self.crowd.remove(slot);
    }

    /// Repeating an order changes nothing.
    pub fn order(&mut self, slot: Slot, order: Order) {
        if self.is_vehicle(slot) {
            return self.order_vehicle(slot, order);
        }
        let order =
            if let Order::GoTo(target) = order { Order::GoTo(target.resolved(self.plan())) } else { order };
        if order != Order::Stand && std::mem::take(&mut self.routes.state_mut(slot).keeps_mark) {
            self.set_firm(slot, false);
        }
        orders::give(&mut self.crowd, &mut self.routes, slot, order);
        if let Some(set) = order.choices(self.plan()) {
            self.routes.trips.is_in_use = true;
            // Any will do until the body has chosen.
            let state = self.routes.state_mut(slot);
            state.place = state.place.or(self.navigation.plan.places_of(set).first().copied());
        }
    }

    pub fn set_speed(&mut self, slot: Slot, speed: f64) {
        let speed = speed.max(0.0);
        self.routes.state_mut(slot).speed = speed;
        self.crowd.walker_mut(slot).set_speed(speed);
        self.change_manner(slot, |manner| manner.top_speed = speed);
    }

    pub fn set_style(&mut self, slot: Slot, style: Style) {
        self.crowd.set_style(slot, style);
    }

    /// The body begins to turn that way. A zero direction is ignored.
    pub fn face(&mut self, slot: Slot, direction: DVec2) {
        if let Some(direction) = (direction / direction.abs().max_element()).try_normalize() {
            self.crowd.walker_mut(slot).gait.facing = direction.as_vec2();
        }
    }

    /// A closed place's region is a wall. The bodies inside it walk out.
    pub fn set_closed(&mut self, place: PlaceId, closed: bool) {
        if self.streets.is_some() && closed != self.is_closed(place) {
            self.close_road(place, closed);
        }
        for part in Vec::from_iter(self.plan().parts_of(place)) {
            if self.navigation.set_closed(part, closed) {
                self.note_change();
                let site = self.navigation.plan.site(part);
                new_walls::note_change(&mut self.crowd, &mut self.routes, site.floor, site.bounds);
            }
        }
    }

    /// Makes a body avoid these places: to it alone, they are as if closed. A place with no region counts as a disc
    /// of 3 m. Repeating a set, in any order, changes nothing.
    #[inline]
    pub fn set_avoided(&mut self, slot: Slot, places: &[PlaceId]) {
        if !self.is_vehicle(slot) && self.routes.set_avoided(&mut self.navigation.plan, slot, places) {
            let walker = self.crowd.walker_mut(slot);
            walker.avoids = if places.is_empty() { Avoids::Nothing } else { Avoids::Places };
            walker.must_check_walls = true;
        }
    }

    /// A non-colliding body and the others walk through each other. Walls still hold it, and queries see it.
    pub fn set_non_colliding(&mut self, slot: Slot, non_colliding: bool) {
        self.crowd.set_non_colliding(slot, non_colliding);
    }

    pub fn is_closed(&self, place: PlaceId) -> bool {
        self.plan().is_closed(place)
    }

    /// Lets `within` and `in_place` see the bodies that were added since the last step.
    pub fn settle(&mut self) {
        self.revision += 1;
        self.crowd.settle();
    }

    /// Call this once a step, before the agents decide. It settles, and answers what many are likely to ask.
    pub fn expect_queries(&mut self) {
        self.settle();
        self.neighbour_counts.take(&self.crowd, self.passes.stepper.instructions);
    }

    /// Moves every body, and returns the walks that ended. Those bodies now stand.
    pub fn step(&mut self) -> &[(Slot, Outcome)] {
        self.note_change();
        self.navigation.trim_cache();
        let cues = self.take_cues();
        holds::show_moves(&self.holds, &mut self.crowd, self.dt);
        let mut move_people =
            || self.passes.step(&self.navigation, &mut self.crowd, &mut self.routes, self.dt);
        match self.streets.as_deref_mut().map(|streets| &mut streets.traffic) {
            Some(traffic) if traffic.count() >= MANY_VEHICLES => {
                crowdc_jobs::overlap(|| traffic.step(self.dt), move_people)
            }
            traffic => {
                move_people();
                traffic.into_iter().for_each(|traffic| traffic.step(self.dt));
            }
        }
        self.navigation.plan.movers.clear();
        holds::take_wishes(&mut self.holds, &mut self.crowd, &self.routes, self.dt);
        self.undo_cues(cues);
        self.step_streets();
        self.zones.recount(&self.crowd);
        &self.passes.ended
    }

    /// Has the processor fetch what reading and ordering a body will need. It changes no result.
    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        self.crowd.prefetch(slot);
        self.routes.prefetch(slot);
        self.routes.trips.prefetch(slot);
    }

    #[inline]
    pub fn position(&self, slot: Slot) -> DVec2 {
        self.crowd.walker(slot).position
    }

    /// The mean velocity over the last step.
    #[inline]
    pub fn velocity(&self, slot: Slot) -> DVec2 {
        self.crowd.walker(slot).velocity.as_dvec2()
    }

    /// The direction in which the body faces, of unit length. It is kept while the body stands.
    pub fn heading(&self, slot: Slot) -> DVec2 {
        self.crowd.walker(slot).heading.as_dvec2().normalize_or(DVec2::X)
    }

    pub fn radius(&self, slot: Slot) -> f64 {
        self.routes.state(slot).radius
    }

    /// The speed at which the body wishes to walk.
    pub fn speed(&self, slot: Slot) -> f64 {
        self.routes.state(slot).speed
    }

    #[inline]
    pub fn id(&self, slot: Slot) -> u64 {
        self.crowd.walker(slot).id
    }

    pub fn floor(&self, slot: Slot) -> u32 {
        self.crowd.walker(slot).floor.into()
    }

    #[inline]
    pub fn location(&self, slot: Slot) -> Location {
        self.crowd.walker(slot).location()
    }

    /// The height of a floor, or of stairs, at a point.
    pub fn height_at(&self, point: Location) -> f64 {
        self.plan().height(point.floor as u16, point.position)
    }

    /// The height of the body's feet.
    pub fn height(&self, slot: Slot) -> f64 {
        self.vehicle(slot).map_or_else(|| self.height_of(self.crowd.walker(slot)), |it| it.pose.height.into())
    }

    #[inline]
    fn height_of(&self, walker: &Walker) -> f64 {
        let carried = walker.flags.has(Flags::CARRIED).then(|| self.heights.get(&walker.slot.0).copied());
        carried.flatten().unwrap_or_else(|| self.plan().height(walker.floor, walker.position))
    }

    #[inline]
    fn pose_of(&self, walker: &Walker, height: f64) -> Pose {
        let Walker { id, slot, position, heading, velocity, radius, .. } = *walker;
        let wish = if walker.flags.has(Flags::HELD) { self.holds[&slot.0].wish } else { velocity };
        Pose { id, slot, position, height, heading, velocity, wish, radius }
    }

    /// The poses of all bodies but ghosts, in the order in which they lie in memory.
    #[inline]
    pub fn poses(&self) -> impl Iterator<Item = Pose> {
        let is_level = self.heights.is_empty() && self.plan().flights.is_empty() && !self.plan().has_relief;
        let visible =
            self.crowd.stored().iter().filter(|walker| !walker.is_gone && !walker.flags.has(Flags::GHOST));
        visible.map(move |walker| {
            let height = if is_level { self.plan().level(walker.floor) } else { self.height_of(walker) };
            self.pose_of(walker, height)
        })
    }

    /// The id and the slot of each of the `poses`. It reads a third as much memory.
    #[inline]
    pub fn identities(&self) -> impl Iterator<Item = (u64, Slot)> {
        self.crowd
            .walkers()
            .filter(|walker| !walker.flags.has(Flags::GHOST))
            .map(|walker| (walker.id, walker.slot))
    }

    pub fn pose(&self, slot: Slot) -> Pose {
        self.pose_of(self.crowd.walker(slot), self.height(slot))
    }

    /// The body's real floor. On stairs, it is the floor at the nearer end.
    pub fn storey(&self, slot: Slot) -> u32 {
        let walker = self.crowd.walker(slot);
        self.plan()
            .flight(walker.floor)
            .map_or(walker.floor, |flight| flight.nearer_mouth(walker.position).floor)
            .into()
    }

    /// The number of triangles in the navmesh of the floor as it was drawn.
    pub fn triangles_on(&self, floor: u32) -> usize {
        self.plan().drawn(floor as u16).navmesh.triangles.len()
    }

    /// How many navmeshes and path maps have been built so far.
    pub fn path_maps_built(&self) -> u64 {
        self.navigation.builds()
    }

    /// Whether the body wants to move, and has got nowhere for 30 s.
    pub fn is_stuck(&self, slot: Slot) -> bool {
        self.crowd.walker(slot).is_stuck()
    }

    /// Whether others have kept the body to a small share of its speed for a while.
    pub fn is_crawling(&self, slot: Slot) -> bool {
        self.crowd.walker(slot).impatience >= 1.0
    }

    /// Whether the body is edging past people who cannot make way.
    pub fn is_edging(&self, slot: Slot) -> bool {
        self.crowd.walker(slot).is_edging()
    }

    /// The seconds for which the body has wanted to move and got nowhere.
    pub fn stalled(&self, slot: Slot) -> f64 {
        self.crowd.walker(slot).stalled.into()
    }
}
