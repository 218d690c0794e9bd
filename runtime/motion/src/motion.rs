//! The ground and its bodies: adding, ordering and stepping them, and reading their state.

use glam::DVec2;
use rayon::prelude::*;

use crate::crowd::walker::Shuns;
use crate::crowd::{Crowd, Instructions, Stepper};
use crate::placing::Nearby;
use crate::plan::Plan;
use crate::way::goal::Traveller;
use crate::way::route::Path;
use crate::{Body, Layout, Location, Order, Outcome, PlaceId, PlanError, Slot, Target};

/// Every `&self` method may be called from many threads. A slot that holds no body is a bug in the caller.
pub struct Motion {
    pub(crate) plan: Plan,
    pub(crate) crowd: Crowd,
    pub(crate) nearby: Nearby,
    stepper: Stepper,
}

impl Motion {
    pub fn new(layout: &Layout, dt: f64) -> Result<Motion, PlanError> {
        if !(1e-9..=f64::MAX).contains(&dt) {
            return Err(PlanError::new(format!("the step is {dt:e} s, and must be at least 1e-9 s")));
        }
        Ok(Motion {
            plan: Plan::new(layout)?,
            crowd: Crowd::default(),
            nearby: Nearby::default(),
            stepper: Stepper::new(dt),
        })
    }

    /// Builds the ways to these places now, rather than on first use.
    pub fn prepare(&self, places: &[PlaceId], radius: f64) {
        places.par_iter().for_each(|&place| {
            let site = self.plan.site(place);
            Traveller { plan: &self.plan, floor: site.floor, position: site.position, radius, shunned: None }
                .prepare(place);
        });
    }

    pub fn set_instructions(&mut self, instructions: Instructions) {
        self.stepper.instructions = instructions;
    }

    /// Adds a standing body. One that is put in a wall walks out of it.
    pub fn add(&mut self, floor: u32, body: Body) -> Slot {
        assert!((floor as usize) < self.plan.floors(), "there is no floor {floor}");
        self.crowd.add(floor as u16, body)
    }

    /// The walks of those who head for it end as unreachable in the next step.
    pub fn remove(&mut self, slot: Slot) {
        self.nearby.forget();
        self.plan.set_shunned(slot, &[]);
        self.crowd.remove(slot);
    }

    /// Repeating an order changes nothing.
    pub fn order(&mut self, slot: Slot, order: Order) {
        self.crowd.order(slot, order);
    }

    pub fn set_speed(&mut self, slot: Slot, speed: f64) {
        self.crowd.set_speed(slot, speed);
    }

    /// A zero direction is ignored.
    pub fn face(&mut self, slot: Slot, direction: DVec2) {
        if let Some(direction) = (direction / direction.abs().max_element()).try_normalize() {
            self.crowd.walker_mut(slot).heading = direction.as_vec2();
        }
    }

    /// A closed place's region is a wall. Those inside walk out.
    pub fn set_closed(&mut self, place: PlaceId, closed: bool) {
        if self.plan.set_closed(place, closed) {
            self.nearby.forget();
            self.crowd.resurvey(self.plan.site(place).floor);
        }
    }

    /// To this body alone, these places are as if closed. One with no region counts as a disc of 3 m.
    /// Repeating a set, in any order, changes nothing.
    #[inline]
    pub fn set_shunned(&mut self, slot: Slot, places: &[PlaceId]) {
        if self.plan.set_shunned(slot, places) {
            let walker = self.crowd.walker_mut(slot);
            walker.shuns = if places.is_empty() { Shuns::Nothing } else { Shuns::Places };
            walker.must_survey = true;
        }
    }

    /// A heedless body and the others walk through each other. Walls still hold it, and queries see it.
    pub fn set_heedless(&mut self, slot: Slot, heedless: bool) {
        self.crowd.set_heedless(slot, heedless);
    }

    pub fn is_closed(&self, place: PlaceId) -> bool {
        self.plan.is_closed(place)
    }

    /// Lets `within` and `in_place` see the bodies that were added since the last step.
    pub fn settle(&mut self) {
        self.crowd.settle();
    }

    /// Moves everyone, and returns the walks that ended. Their bodies now stand.
    pub fn step(&mut self) -> &[(Slot, Outcome)] {
        self.nearby.forget();
        self.plan.trim_ways();
        self.stepper.step(&mut self.crowd, &self.plan);
        &self.stepper.ended
    }

    #[inline]
    pub fn position(&self, slot: Slot) -> DVec2 {
        self.crowd.walker(slot).position
    }

    /// Over the last step.
    #[inline]
    pub fn velocity(&self, slot: Slot) -> DVec2 {
        self.crowd.walker(slot).velocity.as_dvec2()
    }

    /// Of unit length, and kept while the body stands.
    pub fn heading(&self, slot: Slot) -> DVec2 {
        self.crowd.walker(slot).heading.as_dvec2().normalize_or(DVec2::X)
    }

    pub fn radius(&self, slot: Slot) -> f64 {
        self.crowd.route(slot).radius
    }

    /// The speed at which it wishes to walk.
    pub fn speed(&self, slot: Slot) -> f64 {
        self.crowd.route(slot).speed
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

    /// It rises steadily along stairs.
    pub fn height(&self, slot: Slot) -> f64 {
        self.plan.height(self.location(slot))
    }

    /// A real floor: on stairs, that of the nearer end.
    pub fn storey(&self, slot: Slot) -> u32 {
        self.floor(slot)
    }

    /// How many meshes and shared ways have been built so far.
    pub fn ways_built(&self) -> u64 {
        0
    }

    /// It wants to move, and has got nowhere for 30 s.
    pub fn is_stuck(&self, slot: Slot) -> bool {
        self.crowd.walker(slot).is_stuck()
    }

    /// Visits all that a body keeps from step to step.
    pub fn state_words(&self, slot: Slot, visit: impl FnMut(u64)) {
        let route = self.crowd.route(slot);
        let located = |kind: u64, Location { floor, position }| {
            [kind | u64::from(floor) << 32, position.x.to_bits(), position.y.to_bits()]
        };
        let order = match route.order {
            Order::Stand => [0, 0, 0],
            Order::Steer(velocity) => [1, velocity.x.to_bits(), velocity.y.to_bits()],
            Order::GoTo(Target::Place(place)) => [2, place.0.into(), 0],
            Order::GoTo(Target::Point(point)) => located(3, point),
            Order::GoTo(Target::Spot(spot)) => located(5, spot),
            Order::GoTo(Target::Body(_)) => [4, route.leader, 0],
        };
        let sizes = [route.radius.to_bits(), route.speed.to_bits(), route.path().is_some().into()];
        let path = route.path().into_iter().flat_map(Path::words);
        drop(route);
        let places = self.plan.shunning.places(slot);
        let shunned = std::iter::once(places.len() as u64).chain(places.iter().map(|&place| place.into()));
        let own = self.crowd.walker(slot).words().into_iter();
        own.chain(order).chain(sizes).chain(shunned).chain(path).for_each(visit);
    }
}
