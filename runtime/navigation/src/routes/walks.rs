//! Walks that stay on one floor and use no link: whether there is one, how long it is, and its channel.

use crowdc_geometry::Segment;
use glam::DVec2;

use super::large_rooms::FarGoal;
use super::traveller::{Goal, Traveller};
use crate::layout::PlaceId;
use crate::paths::channel::Channel;
use crate::paths::search::Search;
use crate::paths::seeds;
use crate::paths::window::Window;

impl Traveller<'_> {
    pub fn can_reach(&self, goal: Goal) -> bool {
        if !self.shares_floor(goal) {
            return false;
        }
        if self.terrain().is_bare() || self.is_at(goal) {
            return true;
        }
        let Some((_, here)) = self.start() else { return false };
        match goal {
            Goal::Place(place) if self.is_in_large_room(place, here) => self.reaches_beacon(place, here),
            Goal::Place(place) => self.read_path_map(place, |map| map.reaches(here)),
            _ => self.arrival_spot(goal, here).is_some(),
        }
    }

    /// The length of the shortest path to the goal's point, or to the edge of its region.
    pub fn path_length(&self, goal: Goal) -> Option<f64> {
        if !self.shares_floor(goal) {
            return None;
        }
        if let Goal::Place(place) = goal
            && self.plan.site(place).has_region()
        {
            return self.length_to_region(place);
        }
        let point = self.centre(goal);
        if self.terrain().is_bare() {
            return Some(self.position.distance(point));
        }
        let (start, here) = self.start()?;
        let from_start = Traveller { position: start, ..*self };
        let (arrival_spot, there) = self.arrival_spot(goal, here)?;
        let line = Segment::new(start, arrival_spot);
        let length = if self.straight_channel(line, here, there).is_some() {
            line.along().length()
        } else if let Goal::Place(place) = goal {
            self.length_to_seeds(place, here, start)?
        } else if from_start.is_far(arrival_spot, here) {
            self.far_length(FarGoal::Spot(arrival_spot, there), here, start)?
        } else {
            from_start.search(true, here, arrival_spot, there, |windows, last| {
                windows[last as usize].cost_from(start)
            })?
        };
        Some(self.position.distance(start) + length + arrival_spot.distance(point))
    }

    /// A channel for this traveller alone. It costs a search, unless the point is in plain sight.
    pub(super) fn own_channel(&self, here: u32, arrival_spot: DVec2, there: u32) -> Option<Channel> {
        let line = Segment::new(self.position, arrival_spot);
        self.straight_channel(line, here, there).or_else(|| {
            if self.is_far(arrival_spot, here) {
                return self.far_channel(FarGoal::Spot(arrival_spot, there), here);
            }
            self.search(false, here, arrival_spot, there, |windows, last| {
                Channel::along(windows, last, self.position)
            })
        })
    }

    fn straight_channel(&self, line: Segment, here: u32, there: u32) -> Option<Channel> {
        let navmesh = &self.terrain().navmesh;
        Channel::straight(navmesh, self.clearance(), line, here, there).filter(|channel| {
            self.bypassed.is_empty() || !channel.exits(navmesh).any(|exit| self.bypassed.contains(&exit))
        })
    }

    fn search<T>(
        &self,
        ignores_penalties: bool,
        here: u32,
        arrival_spot: DVec2,
        there: u32,
        read: impl FnOnce(&[Window], u32) -> T,
    ) -> Option<T> {
        let navmesh = &self.terrain().navmesh;
        Search::with(|search| {
            search.start(navmesh, self.clearance(), Some(self.position), ignores_penalties);
            search.bypass(self.bypassed);
            search.seed(Window::seed(there, Segment::point(arrival_spot)));
            let last = search.advance_to(navmesh, here, usize::MAX)?;
            Some(read(&search.windows, last))
        })
    }

    fn length_to_seeds(&self, place: PlaceId, here: u32, from: DVec2) -> Option<f64> {
        if self.is_in_large_room(place, here) {
            return self.far_length(FarGoal::Place(place), here, from);
        }
        self.read_path_map(place, |map| map.length(here, from))
    }

    fn length_to_region(&self, place: PlaceId) -> Option<f64> {
        if self.plan.site(place).region_contains(self.position) {
            return Some(0.0);
        }
        let (start, here) = self.start()?;
        let length = self.length_to_seeds(place, here, start)?;
        Some(self.position.distance(start) + (length - seeds::OVERSHOOT).max(0.0))
    }
}
