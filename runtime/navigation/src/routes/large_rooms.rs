//! Paths in a room that is too large for path maps, and for a search from end to end.
//!
//! The hierarchy names a waypoint a few dozen triangles ahead, and a search finds the exact path to that. The traveller
//! keeps the channel, and asks again well before the waypoint. Near the goal, the search goes all the way.

use crowdc_geometry::Segment;
use glam::DVec2;

use super::traveller::Traveller;
use crate::layout::PlaceId;
use crate::paths::channel::Channel;
use crate::paths::hierarchy::{Distances, Stride};
use crate::paths::search::Search;
use crate::paths::window::Window;
use crate::plan::map_limits::ALWAYS_MAPPED;

/// The waypoint lies this many triangles ahead, or past the last bypassed portal.
const LOOKAHEAD: u32 = 48;
/// A channel looks up to so many less ahead, or all who set off together would ask again in the same few steps.
const STAGGER: u32 = 29;
/// A way round is given up after so many windows. If there is none, the search would flood the whole room.
const MOST_WINDOWS_ROUND: usize = 20_000;
/// A point is far if the square of its distance covers about so many triangles. A search would visit a good share of them.
const FAR_TRIANGLES: f64 = 4000.0;

#[derive(Copy, Clone)]
pub(super) enum FarGoal {
    Place(PlaceId),
    /// A point in the traveller's room, and its triangle.
    Spot(DVec2, u32),
}

impl Traveller<'_> {
    /// Whether the paths from this triangle to the place come from the hierarchy rather than from a path map.
    #[inline]
    pub(super) fn is_in_large_room(&self, place: PlaceId, here: u32) -> bool {
        self.room_exceeds(self.plan.map_limits.of(self.floor, place), here)
    }

    /// Whether the path to a point comes from the hierarchy rather than from a search of all the way.
    pub(super) fn is_far(&self, point: DVec2, here: u32) -> bool {
        let terrain = self.terrain();
        let covered = self.position.distance_squared(point) * terrain.navmesh.triangles.len() as f64;
        covered > FAR_TRIANGLES * terrain.walls.bounds.size().element_product()
            && self.room_exceeds(ALWAYS_MAPPED, here)
    }

    #[inline]
    fn room_exceeds(&self, triangles: usize, here: u32) -> bool {
        let terrain = self.terrain();
        terrain.navmesh.triangles.len() > triangles
            && terrain.rooms(self.clearance()).of(here).triangles > triangles
    }

    pub(super) fn far_length(&self, goal: FarGoal, here: u32, from: DVec2) -> Option<f64> {
        let length = self.with_guide(goal, here, |seeds, mut distances| {
            let waypoint =
                distances.as_mut().and_then(|distances| self.waypoint(distances, here, from, LOOKAHEAD));
            let walked = self.search_ahead(seeds, waypoint, here, from, |windows, last| {
                let window = &windows[last as usize];
                window.cost_from(from) - f64::from(window.penalty)
            })?;
            Some(walked + distances.zip(waypoint).map_or(0.0, |(mut distances, it)| distances.length(it)))
        })?;
        if self.bypassed.is_empty() {
            return Some(length);
        }
        // A way round has a longer exact part, which must not make it seem shorter than the direct way.
        Some(length.max(self.bypassing(&[]).far_length(goal, here, from)?))
    }

    pub(super) fn far_channel(&self, goal: FarGoal, here: u32) -> Option<Channel> {
        self.with_guide(goal, here, |seeds, distances| {
            let waypoint = distances.and_then(|mut distances| {
                self.waypoint(&mut distances, here, self.position, LOOKAHEAD - here % STAGGER)
            });
            let channel = self.search_ahead(seeds, waypoint, here, self.position, |windows, last| {
                Channel::along(windows, last, self.position)
            })?;
            Some(if waypoint.is_some() { channel.cut_short(channel.end) } else { channel })
        })
    }

    /// Lends the goal's seeds, and the distances to it if the terrain has a hierarchy. Returns `None` if the goal cannot
    /// be reached.
    fn with_guide<T>(
        &self,
        goal: FarGoal,
        here: u32,
        read: impl FnOnce(&[Window], Option<Distances>) -> Option<T>,
    ) -> Option<T> {
        let navmesh = &self.terrain().navmesh;
        self.with_hierarchies(|cache| match goal {
            FarGoal::Place(place) if !self.reaches_beacon(place, here) => None,
            FarGoal::Place(place) => read(&self.beacon(cache, place).seeds, self.distances(cache, place)),
            FarGoal::Spot(point, triangle) => {
                let seeds = [Window::seed(triangle, Segment::point(point))];
                let labelled = self.hierarchy(cache).map(|it| (it, it.label(navmesh, &seeds)));
                read(
                    &seeds,
                    labelled.as_ref().map(|(hierarchy, labels)| hierarchy.distances(navmesh, labels)),
                )
            }
        })
    }

    /// Returns `None` if the search must go all the way to the goal.
    fn waypoint(&self, distances: &mut Distances, here: u32, from: DVec2, ahead: u32) -> Option<Stride> {
        let terrain = self.terrain();
        let stride = distances.set_out(here, from)?;
        // No path that begins this near to the goal can go through a bypassed portal.
        let mut past = f64::INFINITY;
        for portal in self.bypassed.iter().filter(|portal| portal.side() < 3) {
            // A portal may be left over from another navmesh.
            let Some(triangle) = terrain.navmesh.triangles.get(portal.triangle() as usize) else { continue };
            if terrain.rooms(self.clearance()).joins(here, portal.triangle()) {
                let edge = triangle.side(portal.side());
                let cost = distances.set_out(portal.triangle(), edge.at(0.5))?.cost();
                past = past.min(cost - edge.along().length() / 2.0);
            }
        }
        distances.advance(stride, past, ahead)
    }

    fn search_ahead<T>(
        &self,
        seeds: &[Window],
        waypoint: Option<Stride>,
        here: u32,
        from: DVec2,
        read: impl FnOnce(&[Window], u32) -> T,
    ) -> Option<T> {
        let navmesh = &self.terrain().navmesh;
        let most_windows = if self.bypassed.is_empty() { usize::MAX } else { MOST_WINDOWS_ROUND };
        Search::with(|search| {
            search.start(navmesh, self.clearance(), Some(from), false);
            search.bypass(self.bypassed);
            match waypoint {
                Some(waypoint) => search.seed(waypoint.seed()),
                None => seeds.iter().for_each(|&seed| search.seed(seed)),
            }
            let last = search.advance_to(navmesh, here, most_windows)?;
            Some(read(&search.windows, last))
        })
    }
}
