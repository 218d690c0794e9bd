//! A traveller and its goal: who asks for a route, and where to.

use crowdc_geometry::{Bounds, Clearance, Location};
use glam::DVec2;

use crate::cache::PathCache;
use crate::layout::{PlaceId, PlaceSetId};
use crate::link_graph::Foothold;
use crate::navmesh::triangle::Portal;
use crate::plan::arrival::ARRIVAL;
use crate::plan::avoid_sets::AvoidSet;
use crate::plan::terrain::Terrain;
use crate::plan::{Plan, WallSet, arrival};

/// Where a traveller is going, as things stand now.
#[derive(Copy, Clone)]
pub enum Goal {
    Place(PlaceId),
    Point(Location),
    /// A point that the traveller must come very near to.
    Spot(Location),
    /// Something that moves and has a radius, such as another traveller.
    Disc {
        floor: u16,
        position: DVec2,
        radius: f64,
    },
}

/// A disc that asks for a route. It is cheap to copy and change.
#[derive(Copy, Clone)]
pub struct Traveller<'a> {
    pub plan: &'a Plan,
    pub(crate) cache: &'a PathCache,
    pub floor: u16,
    pub position: DVec2,
    pub radius: f64,
    pub avoided: Option<&'a AvoidSet>,
    /// Portals of its terrain that its paths must not go through.
    pub bypassed: &'a [Portal],
    pub walls: WallSet,
}

impl<'a> Traveller<'a> {
    /// The same traveller, on paths that go through none of these portals.
    #[inline]
    pub fn bypassing(self, bypassed: &'a [Portal]) -> Self {
        Traveller { bypassed, ..self }
    }

    /// The same traveller, on the floor as it was drawn.
    #[inline]
    pub fn through_footprints(self) -> Self {
        Traveller { avoided: None, bypassed: &[], walls: WallSet::Drawn, ..self }
    }

    /// The same traveller, on the floor with nothing closed or avoided.
    pub(super) fn unbarred(self) -> Self {
        Traveller { avoided: None, bypassed: &[], walls: WallSet::Unbarred, ..self }
    }

    #[inline(always)]
    pub fn terrain(&self) -> &'a Terrain {
        match self.walls {
            WallSet::Today => self.plan.terrain_for(self.floor, self.avoided),
            WallSet::Drawn => self.plan.drawn(self.floor),
            WallSet::Unbarred => self.plan.unbarred(self.floor),
        }
    }

    /// The same traveller, standing elsewhere.
    pub(super) fn at(self, foothold: Foothold) -> Self {
        Traveller { floor: foothold.room.0, position: foothold.position, bypassed: &[], ..self }
    }

    pub(super) fn foothold_at(&self, position: DVec2, triangle: u32) -> Foothold {
        Foothold {
            position,
            triangle,
            room: (self.floor, self.terrain().rooms(self.clearance()).label(triangle)),
        }
    }

    #[inline]
    pub fn clearance(&self) -> Clearance {
        Clearance::of(self.radius)
    }

    #[inline]
    pub fn floor_of(&self, goal: Goal) -> u32 {
        match goal {
            Goal::Place(place) => self.plan.site(place).floor.into(),
            Goal::Point(point) | Goal::Spot(point) => point.floor,
            Goal::Disc { floor, .. } => floor.into(),
        }
    }

    #[inline]
    pub fn shares_floor(&self, goal: Goal) -> bool {
        self.floor_of(goal) == u32::from(self.floor)
    }

    /// The places of a set with their `distance_bound`, the nearest first.
    pub fn places_by_distance(self, set: PlaceSetId) -> impl Iterator<Item = (f64, PlaceId)> + 'a {
        let slack = arrival::reach_by_a_wall(self.clearance()) + 0.01;
        let bound = move |place| self.distance_bound(Goal::Place(PlaceId(place)));
        let tree = self.plan.tree_of(set).into_iter();
        tree.flat_map(move |tree| tree.nearest_first(self.position, slack, bound))
            .map(|(bound, place)| (bound, PlaceId(place)))
    }

    /// Whether the traveller avoids any place on this floor, and so has a terrain of its own.
    pub fn avoids_here(&self) -> bool {
        self.avoided.is_some() && !std::ptr::eq(self.terrain(), self.plan.terrain(self.floor))
    }

    /// Of the spots in the room of `here` from which the traveller would be at the goal, the one nearest to the goal.
    pub(super) fn arrival_spot(&self, goal: Goal, here: u32) -> Option<(DVec2, u32)> {
        let rooms = self.terrain().rooms(self.clearance());
        self.arrival_spot_where(goal, |triangle| rooms.joins(here, triangle))
    }

    pub(super) fn arrival_spot_where(
        &self,
        goal: Goal,
        admits: impl Fn(u32) -> bool,
    ) -> Option<(DVec2, u32)> {
        let terrain = self.terrain();
        let point = self.centre(goal);
        let mut best: Option<(DVec2, u32)> = None;
        arrival::arrival_spots(terrain, point, self.clearance(), self.reach(goal), |spot, triangle| {
            let is_nearer =
                best.is_none_or(|(best, _)| spot.distance_squared(point) < best.distance_squared(point));
            if is_nearer && admits(triangle) {
                best = Some((spot, triangle));
            }
        });
        best
    }

    #[inline]
    pub fn centre(&self, goal: Goal) -> DVec2 {
        match goal {
            Goal::Place(place) => self.plan.site(place).position,
            Goal::Point(Location { position, .. })
            | Goal::Spot(Location { position, .. })
            | Goal::Disc { position, .. } => position,
        }
    }

    /// A box round all spots at which a path to the goal may end.
    pub(super) fn bounds_of(&self, goal: Goal) -> Bounds {
        let bounds = match goal {
            Goal::Place(place) if self.plan.site(place).has_region() => {
                self.plan.site(place).bounds.grown(self.clearance().radius())
            }
            _ => Bounds::of(&[self.centre(goal)]).grown(self.widest_reach(goal)),
        };
        bounds.grown(0.01)
    }

    pub(super) fn reach(&self, goal: Goal) -> f64 {
        match goal {
            Goal::Disc { .. } => self.widest_reach(goal),
            _ => arrival::reach(self.terrain(), self.centre(goal), self.clearance()),
        }
    }

    /// The greatest distance from the goal's centre at which the traveller can have arrived.
    pub(super) fn widest_reach(&self, goal: Goal) -> f64 {
        match goal {
            Goal::Disc { radius, .. } => ARRIVAL + self.radius + radius,
            _ => arrival::reach_by_a_wall(self.clearance()),
        }
    }
}
