//! What agents ask about their surroundings while they decide.

use glam::DVec2;

use crate::geometry::{Bounds, Segment};
use crate::layout::confine;
use crate::way::goal::{Goal, Traveller};
use crate::{Location, Motion, PlaceId, Slot, Target};

impl Motion {
    /// The test that ends a walk.
    pub fn is_at(&self, slot: Slot, target: Target) -> bool {
        self.crowd.goal(target).is_some_and(|goal| self.crowd.traveller(&self.plan, slot).is_at(goal))
    }

    pub fn can_reach(&self, slot: Slot, target: Target) -> bool {
        self.crowd.goal(target).is_some_and(|goal| self.crowd.traveller(&self.plan, slot).can_reach(goal))
    }

    /// The length of the shortest way through gaps that admit the radius, to a point or the edge of a region.
    pub fn path_length(&self, from: Location, radius: f64, target: Target) -> Option<f64> {
        Traveller {
            plan: &self.plan,
            floor: from.floor as u16,
            position: confine(from.position),
            radius,
            shunned: None,
        }
        .path_length(self.crowd.goal(target)?)
    }

    /// Visits each body whose centre is no further than `range`, with the square of its distance.
    #[inline]
    pub fn within(&self, centre: Location, range: f64, mut visit: impl FnMut(Slot, f64)) {
        if range >= 0.0 {
            self.crowd.visit(centre.floor as u16, Bounds::of(&[centre.position]).grown(range), |walker| {
                let squared = walker.position.distance_squared(centre.position);
                if squared <= range * range {
                    visit(walker.slot, squared);
                }
            });
        }
    }

    /// Visits each body whose centre the place contains.
    pub fn in_place(&self, place: PlaceId, mut visit: impl FnMut(Slot)) {
        let site = self.plan.site(place);
        let bounds = if site.has_region() { site.bounds } else { Bounds::of(&[site.position]).grown(1.0) };
        self.crowd.visit(site.floor, bounds, |walker| {
            if self.contains(place, walker.location()) {
                visit(walker.slot);
            }
        });
    }

    /// Whether a point is in a place's region, or within 0.5 m of a place that has none.
    pub fn contains(&self, place: PlaceId, point: Location) -> bool {
        Traveller {
            plan: &self.plan,
            floor: point.floor as u16,
            position: point.position,
            radius: 0.0,
            shunned: None,
        }
        .is_at(Goal::Place(place))
    }

    /// Its position, else a central point of its region.
    pub fn place_position(&self, place: PlaceId) -> DVec2 {
        self.plan.site(place).position
    }

    pub fn place_location(&self, place: PlaceId) -> Location {
        Location::new(self.plan.site(place).floor.into(), self.place_position(place))
    }

    /// What a bare point means to somebody at `near`.
    pub fn locate(&self, near: Location, point: DVec2) -> Location {
        Location::new(near.floor, point)
    }

    pub fn nearest_wall(&self, from: Location) -> Option<DVec2> {
        self.plan.terrain(from.floor as u16).walls.nearest(confine(from.position))
    }

    /// Whether a body, or with no radius a ray, can go straight from one point to the other.
    pub fn is_clear(&self, from: Location, to: DVec2, radius: f64) -> bool {
        let (terrain, path) =
            (self.plan.terrain(from.floor as u16), Segment::new(confine(from.position), confine(to)));
        terrain.is_bare()
            || (terrain.walls.let_pass(path, radius) && terrain.mesh.locate(path.at(0.5)).is_some())
    }

    /// Whether a body here would be clear of the walls.
    pub fn fits(&self, point: Location, radius: f64) -> bool {
        point == point.confined() && self.plan.terrain(point.floor as u16).fits(point.position, radius)
    }
}
