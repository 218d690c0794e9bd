//! What routing keeps for each body. A substep needs it only now and then, so it is stored by slot, apart from the
//! walkers.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crowdc_jobs::prefetch;
use crowdc_locomotion::{Crowd, Slot};
use crowdc_navigation::plan::Plan;
use crowdc_navigation::plan::avoid_sets::AvoidSetId;
use crowdc_navigation::routes::legs::PathFollower;
use crowdc_navigation::{Goal, PlaceId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::itinerary::{Bypassed, Itinerary, Way};
use super::trips::{Trip, Trips};
use crate::hindrances::Hindrances;
use crate::order::{Order, Target};
use crate::streets::kerbs::Kerbs;

/// The serialised names are part of the snapshot format.
#[derive(Clone, Serialize, Deserialize)]
pub struct RouteState {
    pub order: Order,
    /// The id of the body that the order names, since its slot may be reused.
    pub leader: u64,
    /// The radius and the speed as they were given. The walker has them as `f32`.
    pub radius: f64,
    pub speed: f64,
    #[serde(rename = "room_for_path")]
    pub follower: PathFollower,
    /// The body has been in a closed or avoided place, and has not yet come to ground that leads on.
    #[serde(default)]
    pub is_leaving_barred: bool,
    /// The place that the body has chosen, if any of a set will do.
    #[serde(default)]
    pub place: Option<PlaceId>,
    /// How often it has changed its mind on this walk.
    #[serde(default)]
    pub second_thoughts: u8,
    /// It stands firm on a mark, until it gets another order than to stand.
    #[serde(default)]
    pub keeps_mark: bool,
    /// It is set through [`Routes::set_itinerary`].
    #[serde(default)]
    pub itinerary: Option<Box<Itinerary>>,
}

impl RouteState {
    pub fn standing(radius: f64, speed: f64) -> RouteState {
        RouteState {
            order: Order::Stand,
            leader: 0,
            radius,
            speed,
            follower: PathFollower::default(),
            is_leaving_barred: false,
            place: None,
            second_thoughts: 0,
            keeps_mark: false,
            itinerary: None,
        }
    }

    pub fn way(&self, trip: Trip) -> Way {
        let bypassed = self.itinerary.as_ref().map(|itinerary| Bypassed::from_slice(&itinerary.bypassed));
        Way { place: self.place, link: trip.link, bypassed: bypassed.unwrap_or_default() }
    }

    /// Returns `None` if the order is not a walk, or if the body that it heads for has gone.
    #[inline]
    pub fn goal(&self, crowd: &Crowd) -> Option<Goal> {
        match self.order {
            Order::GoTo(Target::Body(slot)) if crowd.living(slot)?.id != self.leader => None,
            Order::GoTo(Target::AnyOf(_)) => self.place.map(Goal::Place),
            Order::GoTo(Target::Place(place)) => Some(Goal::Place(self.place.unwrap_or(place))),
            Order::GoTo(target) => target.goal(crowd),
            _ => None,
        }
    }

    /// Has the processor fetch what the next aim will need.
    #[inline]
    pub fn prefetch(&self, plan: &Plan) {
        self.follower.prefetch();
        if let Order::GoTo(Target::Place(place)) = self.order {
            prefetch(plan.site(place));
        }
    }
}

pub struct Routes {
    /// By slot. Only the thread that routes a body locks its state, so no thread ever waits.
    states: Vec<Mutex<RouteState>>,
    /// By slot, up to the last slot that has avoided any places.
    avoid_sets: Vec<Option<AvoidSetId>>,
    /// By slot, the owner whose footprints the body may walk through.
    passing: FxHashMap<u32, u32>,
    pub trips: Trips,
    pub hindrances: Hindrances,
    /// How many bodies have an itinerary.
    itineraries: usize,
    /// The floors whose walls have changed since the last step.
    pub rebuilt: Vec<u16>,
    pub kerbs: Option<Box<Kerbs>>,
}

impl Routes {
    pub fn new(trips: Trips, hindrances: Hindrances, kerbs: Option<Box<Kerbs>>) -> Routes {
        Routes {
            states: Vec::new(),
            avoid_sets: Vec::new(),
            passing: FxHashMap::default(),
            trips,
            hindrances,
            itineraries: 0,
            rebuilt: Vec::new(),
            kerbs,
        }
    }

    /// This must have no bodies. The caller drops the itineraries, which belong to the hindrances of `old`.
    pub fn take_states(&mut self, old: &mut Routes) {
        self.states = std::mem::take(&mut old.states);
    }

    pub fn insert(&mut self, slot: Slot, state: RouteState) {
        if self.states.len() <= slot.0 as usize {
            self.states.resize_with(slot.0 as usize + 1, || Mutex::new(RouteState::standing(0.0, 0.0)));
        }
        self.itineraries += usize::from(state.itinerary.is_some());
        *self.state_mut(slot) = state;
    }

    pub fn remove(&mut self, plan: &mut Plan, slot: Slot) {
        self.set_avoided(plan, slot, &[]);
        self.set_passing(slot, None);
        self.set_itinerary(slot, None);
        self.trips.forget(slot);
    }

    /// Whether there are hindrances, or any body still reckons with one.
    #[inline]
    pub fn may_be_hindered(&self) -> bool {
        self.itineraries > 0 || self.hindrances.exist()
    }

    /// Moves the body from the queues of its old itinerary to those of the new one. Returns the old one.
    #[inline]
    pub fn set_itinerary(&mut self, slot: Slot, new: Option<Itinerary>) -> Option<Box<Itinerary>> {
        if self.itineraries == 0 && new.is_none() {
            return None;
        }
        let old = self.state_mut(slot).itinerary.take();
        for (itinerary, change) in [(old.as_deref(), -1), (new.as_ref(), 1)] {
            let Some(itinerary) = itinerary else { continue };
            self.itineraries = self.itineraries.saturating_add_signed(change as isize);
            for &(key, distance) in &itinerary.queues {
                self.hindrances.openings.count(key, distance.into(), change);
            }
        }
        self.state_mut(slot).itinerary = new.map(Box::new);
        old
    }

    #[inline]
    pub fn state(&self, slot: Slot) -> MutexGuard<'_, RouteState> {
        self.states[slot.0 as usize].lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        prefetch(self.states.as_ptr().wrapping_add(slot.0 as usize));
    }

    /// A copy of each, by slot.
    pub fn all_states(&self) -> Vec<RouteState> {
        (0..self.states.len() as u32).map(|slot| self.state(Slot(slot)).clone()).collect()
    }

    #[inline]
    pub fn state_mut(&mut self, slot: Slot) -> &mut RouteState {
        self.states[slot.0 as usize].get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub fn avoid_set(&self, slot: Slot) -> Option<AvoidSetId> {
        *self.avoid_sets.get(slot.0 as usize)?
    }

    /// Returns whether the body's set of places changed.
    #[inline]
    pub fn set_avoided(&mut self, plan: &mut Plan, slot: Slot, places: &[PlaceId]) -> bool {
        let mut set = self.avoid_set(slot);
        let has_changed = plan.replace_avoid_set(&mut set, places);
        if has_changed {
            let index = slot.0 as usize;
            self.avoid_sets.resize(self.avoid_sets.len().max(index + 1), None);
            self.avoid_sets[index] = set;
        }
        has_changed
    }

    pub fn passing(&self, slot: Slot) -> Option<u32> {
        self.passing.get(&slot.0).copied()
    }

    #[inline]
    pub fn is_anybody_passing(&self) -> bool {
        !self.passing.is_empty()
    }

    /// Returns whether the owner changed.
    pub fn set_passing(&mut self, slot: Slot, owner: Option<u32>) -> bool {
        let before = match owner {
            Some(owner) => self.passing.insert(slot.0, owner),
            None => self.passing.remove(&slot.0),
        };
        before != owner
    }

    /// The next step goes through the crowd once for each floor, however many changes that floor had.
    pub fn note_new_walls(&mut self, floor: u16) {
        if !self.rebuilt.contains(&floor) {
            self.rebuilt.push(floor);
        }
    }
}
