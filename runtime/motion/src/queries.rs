//! What agents ask about their surroundings while they decide.

use glam::DVec2;

use crate::geometry::{Bounds, Segment};
use crate::layout::confine;
use crate::motion::GROUND;
use crate::way::goal::{Goal, Traveller};
use crate::{Motion, PlaceId, Slot, Target};

impl Motion {
    /// The test that ends a walk.
    pub fn is_at(&self, slot: Slot, target: Target) -> bool {
        self.crowd.goal(target).is_some_and(|goal| self.crowd.traveller(&self.plan, slot).is_at(goal))
    }

    pub fn can_reach(&self, slot: Slot, target: Target) -> bool {
        self.crowd.goal(target).is_some_and(|goal| self.crowd.traveller(&self.plan, slot).can_reach(goal))
    }

    /// The length of the shortest way through gaps that admit the radius, to a point or the edge of a region.
    pub fn path_length(&self, from: DVec2, radius: f64, target: Target) -> Option<f64> {
        Traveller { plan: &self.plan, floor: GROUND, position: confine(from), radius, shunned: None }
            .path_length(self.crowd.goal(target)?)
    }

    /// Visits each body whose centre is no further than `range`, with the square of its distance.
    #[inline]
    pub fn within(&self, centre: DVec2, range: f64, mut visit: impl FnMut(Slot, f64)) {
        if range >= 0.0 {
            self.crowd.visit(GROUND, Bounds::of(&[centre]).grown(range), |walker| {
                let squared = walker.position.distance_squared(centre);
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
            if self.contains(place, walker.position) {
                visit(walker.slot);
            }
        });
    }

    /// Whether a point is in a place's region, or within 0.5 m of a place that has none.
    pub fn contains(&self, place: PlaceId, point: DVec2) -> bool {
        let floor = self.plan.site(place).floor;
        Traveller { plan: &self.plan, floor, position: point, radius: 0.0, shunned: None }
            .is_at(Goal::Place(place))
    }

    /// Its position, else a central point of its region.
    pub fn place_position(&self, place: PlaceId) -> DVec2 {
        self.plan.site(place).position
    }

    pub fn nearest_wall(&self, from: DVec2) -> Option<DVec2> {
        self.plan.terrain(GROUND).walls.nearest(confine(from))
    }

    /// Whether a body, or with no radius a ray, can go straight from one point to the other.
    pub fn is_clear(&self, from: DVec2, to: DVec2, radius: f64) -> bool {
        let (terrain, path) = (self.plan.terrain(GROUND), Segment::new(confine(from), confine(to)));
        terrain.is_bare()
            || (terrain.walls.let_pass(path, radius) && terrain.mesh.locate(path.at(0.5)).is_some())
    }

    /// Whether a body here would be clear of the walls.
    pub fn fits(&self, point: DVec2, radius: f64) -> bool {
        point == confine(point) && self.plan.terrain(GROUND).fits(point, radius)
    }
}
