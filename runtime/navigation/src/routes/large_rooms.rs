//! Paths to a place in a room that is too large for path maps.
//!
//! The hierarchy names a waypoint a few dozen triangles ahead, and a search finds the exact path to that. The traveller
//! keeps the channel, and asks again well before the waypoint. Near the place, the search goes all the way.

use std::sync::OnceLock;

use crowdc_geometry::Segment;
use glam::DVec2;

use super::traveller::Traveller;
use crate::cache::hierarchies::{Beacon, Hierarchies};
use crate::layout::PlaceId;
use crate::paths::channel::Channel;
use crate::paths::hierarchy::{Distances, Hierarchy, Waypoint};
use crate::paths::search::Search;
use crate::paths::window::Window;

/// The waypoint lies this many triangles ahead, or past the last bypassed portal.
const LOOKAHEAD: u32 = 48;
/// A way round is given up after so many windows. If there is none, the search would flood the whole room.
const MOST_WINDOWS_ROUND: usize = 20_000;

/// What the hierarchy says of the path from one point.
#[derive(Copy, Clone)]
struct Heading {
    cost: f64,
    waypoint: Waypoint,
}

impl Traveller<'_> {
    /// Whether the paths from this triangle to the place come from the hierarchy rather than from a path map.
    #[inline]
    pub(super) fn is_in_large_room(&self, place: PlaceId, here: u32) -> bool {
        let terrain = self.terrain();
        let limit = self.plan.map_limits.of(self.floor, place);
        terrain.navmesh.triangles.len() > limit && terrain.rooms(self.clearance()).of(here).triangles > limit
    }

    /// About how many triangles the path map to a place covers, for a traveller that stands there.
    pub(crate) fn triangles_to_map(&self, place: PlaceId) -> usize {
        let terrain = self.terrain();
        let room = terrain.navmesh.locate(self.position).map(|here| terrain.rooms(self.clearance()).of(here));
        let triangles = room.map_or(terrain.navmesh.triangles.len(), |room| room.triangles);
        if triangles > self.plan.map_limits.of(self.floor, place) { 0 } else { triangles }
    }

    /// Builds the path map to a place, and its beacon if the floor may have large rooms.
    pub(crate) fn prepare_paths(&self, place: PlaceId) {
        self.read_path_map(place, |_| ());
        if self.terrain().navmesh.triangles.len() > self.plan.map_limits.of(self.floor, place) {
            self.with_hierarchies(|cache| _ = self.distances(cache, place));
        }
    }

    pub(super) fn read_beacon<T>(&self, place: PlaceId, read: impl FnOnce(&Beacon) -> T) -> T {
        self.with_hierarchies(|cache| read(self.beacon(cache, place)))
    }

    pub(super) fn reaches_in_large_room(&self, place: PlaceId, here: u32) -> bool {
        let room = self.terrain().rooms(self.clearance()).label(here);
        self.read_beacon(place, |beacon| beacon.rooms.binary_search(&room).is_ok())
    }

    pub(super) fn length_in_large_room(&self, place: PlaceId, here: u32, from: DVec2) -> Option<f64> {
        if !self.reaches_in_large_room(place, here) {
            return None;
        }
        let heading = self.heading(place, here, from);
        if let Some(heading) = heading.filter(|_| self.bypassed.is_empty()) {
            return Some(heading.cost);
        }
        let walked = self.search_ahead(place, heading, here, from, |windows, last| {
            let window = &windows[last as usize];
            window.cost_from(from) - f64::from(window.penalty)
        })?;
        // The exact part must not make a way round seem shorter than the direct way.
        Some(heading.map_or(walked, |heading| heading.cost.max(walked + heading.waypoint.rest)))
    }

    pub(super) fn channel_in_large_room(&self, place: PlaceId, here: u32) -> Option<Channel> {
        if !self.reaches_in_large_room(place, here) {
            return None;
        }
        let heading = self.heading(place, here, self.position);
        let channel = self.search_ahead(place, heading, here, self.position, |windows, last| {
            Channel::along(windows, last, self.position)
        })?;
        Some(if heading.is_some() { channel.cut_short(channel.end) } else { channel })
    }

    /// Returns `None` if the search must go all the way to the place.
    fn heading(&self, place: PlaceId, here: u32, from: DVec2) -> Option<Heading> {
        self.with_hierarchies(|cache| {
            let mut distances = self.distances(cache, place)?;
            let stride = distances.set_out(here, from)?;
            // No path that begins this near to the place can go through a bypassed portal.
            let mut past = f64::INFINITY;
            for portal in self.bypassed {
                // A portal may be left over from another navmesh.
                let triangles = &self.terrain().navmesh.triangles;
                let Some(triangle) = triangles.get(portal.triangle() as usize) else { continue };
                if self.terrain().rooms(self.clearance()).joins(here, portal.triangle()) {
                    let edge = triangle.side(portal.side());
                    let cost = distances.set_out(portal.triangle(), edge.at(0.5))?.cost();
                    past = past.min(cost - edge.along().length() / 2.0);
                }
            }
            Some(Heading { cost: stride.cost(), waypoint: distances.waypoint(stride, past, LOOKAHEAD)? })
        })
    }

    fn search_ahead<T>(
        &self,
        place: PlaceId,
        heading: Option<Heading>,
        here: u32,
        from: DVec2,
        read: impl FnOnce(&[Window], u32) -> T,
    ) -> Option<T> {
        let navmesh = &self.terrain().navmesh;
        let most_windows = if self.bypassed.is_empty() { usize::MAX } else { MOST_WINDOWS_ROUND };
        let search_from = |seeds: &[Window]| {
            Search::with(|search| {
                search.start(navmesh, self.clearance(), Some(from), false);
                search.bypass(self.bypassed);
                for &seed in seeds {
                    search.seed(seed);
                }
                let last = search.advance_to(navmesh, here, most_windows)?;
                Some(read(&search.windows, last))
            })
        };
        match heading {
            Some(Heading { waypoint, .. }) => {
                search_from(&[Window::seed(waypoint.triangle, Segment::point(waypoint.point))])
            }
            None => self.read_beacon(place, |beacon| search_from(&beacon.seeds)),
        }
    }

    fn with_hierarchies<T>(&self, read: impl FnOnce(&Hierarchies) -> T) -> T {
        self.cache.with_terrain(self.terrain(), |paths| read(&paths.hierarchies))
    }

    fn beacon<'c>(&self, cache: &'c Hierarchies, place: PlaceId) -> &'c Beacon {
        cache.beacon(place, self.clearance(), || {
            let (mut seeds, cramped_rooms) = self.seeds_of(place);
            seeds.retain(|seed| self.is_in_large_room(place, seed.entry.triangle()));
            let all = self.terrain().rooms(self.clearance());
            let mut rooms: Vec<u32> = seeds.iter().map(|seed| all.label(seed.entry.triangle())).collect();
            rooms.sort_unstable();
            rooms.dedup();
            Beacon { seeds, rooms, cramped_rooms, labels: OnceLock::new() }
        })
    }

    fn distances<'c>(&'c self, cache: &'c Hierarchies, place: PlaceId) -> Option<Distances<'c>> {
        let terrain = self.terrain();
        let beacon = Some(self.beacon(cache, place)).filter(|beacon| !beacon.seeds.is_empty())?;
        let hierarchy = cache.hierarchy(self.clearance(), || {
            self.cache.count_map();
            let rooms = terrain.rooms(self.clearance());
            let limit = self.plan.map_limits.least(self.floor);
            let all = 0..terrain.navmesh.triangles.len() as u32;
            let triangles: Vec<u32> = all.filter(|&triangle| rooms.of(triangle).triangles > limit).collect();
            Hierarchy::new(&terrain.navmesh, self.clearance(), &triangles)
        })?;
        let labels = beacon.labels.get_or_init(|| hierarchy.label(&terrain.navmesh, &beacon.seeds));
        Some(hierarchy.distances(&terrain.navmesh, labels))
    }
}
