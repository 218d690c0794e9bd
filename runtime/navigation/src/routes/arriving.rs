//! Whether a traveller has arrived at its goal.

use crowdc_geometry::TOLERANCE;

use super::traveller::{Goal, Traveller};
use crate::layout::PlaceId;
use crate::plan::arrival;

/// A traveller is at a spot within this many metres of it. It is also there within half of that of the nearest point
/// where it can stand.
const SPOT_REACH: f64 = 0.1;

/// A traveller touches a region that is within this gap, in metres.
const TOUCH: f64 = 0.05;

impl Traveller<'_> {
    pub fn is_at(&self, goal: Goal) -> bool {
        if !self.shares_floor(goal) {
            return false;
        }
        if let Goal::Place(place) = goal
            && self.plan.site(place).has_region()
        {
            let site = self.plan.site(place);
            let is_beside = || site.bounds.grown(self.radius + TOUCH).contains(self.position);
            return site.region_contains(self.position) || is_beside() && self.has_touched(place);
        }
        let point = self.centre(goal);
        let distance = self.position.distance(point);
        // A traveller that stands on an arrival spot at the very edge of its reach must count as there.
        let slop = if self.terrain().is_bare() { 0.0 } else { 10.0 * TOLERANCE };
        distance <= self.widest_reach(goal) + slop
            && distance <= self.reach(goal) + slop
            && arrival::is_beside(self.terrain(), self.position, point)
            && (distance <= SPOT_REACH || !matches!(goal, Goal::Spot(_)) || self.can_get_no_nearer(goal))
    }

    /// Whether the traveller touches a region that it has no room to stand in, such as one that lies mostly in a
    /// wall.
    #[inline(never)]
    fn has_touched(&self, place: PlaceId) -> bool {
        let site = self.plan.site(place);
        let terrain = self.terrain();
        let Some(edge) = site.nearest_edge(self.position).filter(|_| !terrain.is_bare()) else {
            return false;
        };
        let nearest = edge.closest(self.position);
        let inside = nearest + (nearest - self.position).normalize_or_zero() * (10.0 * TOLERANCE);
        let is_cramped = |here| {
            let room = terrain.rooms(self.clearance()).label(here);
            if self.is_in_large_room(place, here) {
                return self.read_beacon(place, |beacon| beacon.cramped_rooms.contains(&room));
            }
            self.read_path_map(place, |map| map.cramped_rooms.contains(&room))
        };
        self.position.distance(nearest) <= self.radius + TOUCH
            && terrain.sees(self.position, inside)
            && terrain.navmesh.locate(self.position).is_some_and(is_cramped)
    }

    #[cold]
    fn can_get_no_nearer(&self, goal: Goal) -> bool {
        let terrain = self.terrain();
        let point = self.centre(goal);
        let arrival_spot =
            terrain.navmesh.locate(self.position).and_then(|here| self.arrival_spot(goal, here));
        arrival_spot
            .is_some_and(|(spot, _)| self.position.distance(point) <= spot.distance(point) + SPOT_REACH / 2.0)
    }

    /// A lower bound on how far the traveller must walk before it can have arrived.
    pub fn distance_bound(&self, goal: Goal) -> f64 {
        match goal {
            Goal::Place(place) if self.plan.site(place).has_region() => {
                self.plan.site(place).distance_bound(self.position)
            }
            _ => self.position.distance(self.centre(goal)) - self.widest_reach(goal) - 10.0 * TOLERANCE,
        }
    }
}
