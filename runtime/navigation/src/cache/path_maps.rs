//! Caches the path maps of one terrain, under a memory cap.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crowdc_geometry::Clearance;

use crate::layout::PlaceId;
use crate::paths::path_map::PathMap;

const MEMORY_CAP: usize = 1 << 30;

struct Entry {
    /// It is `None` if there was no room to keep the map.
    map: Option<Arc<PathMap>>,
    is_read: AtomicBool,
}

/// The last two are for the ways out of closed and of avoided places.
type ByPlace = Box<[OnceLock<Entry>]>;

#[derive(Copy, Clone)]
pub enum Destination {
    Place(PlaceId),
    /// The nearest free ground. The map lies on the navmesh in which nothing is closed.
    OutOfClosed,
    /// The nearest free ground. The map lies on the navmesh that has the closed places as walls, but not the avoided
    /// ones.
    OutOfAvoided,
}

pub struct PathMaps {
    /// By clearance.
    entries: Vec<OnceLock<ByPlace>>,
    places: usize,
    bytes: AtomicUsize,
    is_full: AtomicBool,
    cap: usize,
}

impl PathMaps {
    pub fn new(places: usize) -> PathMaps {
        let entries = (0..Clearance::COUNT).map(|_| OnceLock::new()).collect();
        PathMaps {
            entries,
            places,
            bytes: AtomicUsize::new(0),
            is_full: AtomicBool::new(false),
            cap: MEMORY_CAP,
        }
    }

    /// Reads a map, and builds it first if it is not cached. A map that finds no room is built for each read.
    pub fn read<T>(
        &self,
        destination: Destination,
        clearance: Clearance,
        build: impl Fn() -> PathMap,
        read: impl FnOnce(&Arc<PathMap>) -> T,
    ) -> T {
        let index = match destination {
            Destination::Place(place) => place.0 as usize,
            Destination::OutOfClosed => self.places,
            Destination::OutOfAvoided => self.places + 1,
        };
        let entries = self.entries[clearance.index()]
            .get_or_init(|| (0..self.places + 2).map(|_| OnceLock::new()).collect());
        let entry = entries[index].get_or_init(|| {
            let map = (self.bytes.load(Relaxed) < self.cap).then(|| Arc::new(build()));
            self.bytes.fetch_add(map.as_deref().map_or(0, PathMap::bytes), Relaxed);
            Entry { map, is_read: AtomicBool::new(true) }
        });
        let Some(map) = &entry.map else {
            self.is_full.store(true, Relaxed);
            return read(&Arc::new(build()));
        };
        // Testing first keeps the cache line shared between the threads.
        if !entry.is_read.load(Relaxed) {
            entry.is_read.store(true, Relaxed);
        }
        read(map)
    }

    /// The map to a place, if it is cached and `read` need not note that it is in use.
    #[inline]
    pub fn peek(&self, place: PlaceId, clearance: Clearance) -> Option<&PathMap> {
        let entry = self.entries[clearance.index()].get()?[place.0 as usize].get()?;
        entry.map.as_deref().filter(|_| entry.is_read.load(Relaxed))
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// If a map has found no room, drops the maps that nobody has read since the last time that happened.
    pub fn trim(&mut self) {
        if !std::mem::take(self.is_full.get_mut()) {
            return;
        }
        for slot in self.entries.iter_mut().filter_map(OnceLock::get_mut).flatten() {
            let Some(entry) = slot.get_mut() else { continue };
            if !std::mem::take(entry.is_read.get_mut()) || entry.map.is_none() {
                *self.bytes.get_mut() -= entry.map.as_deref().map_or(0, PathMap::bytes);
                slot.take();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crowdc_geometry::Segment;
    use glam::DVec2;

    use super::*;
    use crate::layout::Layout;
    use crate::paths::window::Window;
    use crate::plan::Plan;

    #[test]
    fn a_full_cache_gives_the_same_answers_and_makes_room_for_what_is_read() {
        let plan = Plan::new(&Layout::default()).unwrap();
        let navmesh = &plan.terrain(0).navmesh;
        let clearance = Clearance::of(0.2);
        let here = navmesh.locate(DVec2::ZERO).unwrap();
        let mut maps = PathMaps { cap: 1, ..PathMaps::new(2) };
        let builds = std::cell::Cell::new(0);
        for place in [0, 1, 1, 1, 1, 1, 1] {
            let goal = DVec2::new(f64::from(place) + 1.0, 0.0);
            let build = || {
                builds.set(builds.get() + 1);
                PathMap::new(
                    navmesh,
                    clearance,
                    vec![Window::seed(navmesh.locate(goal).unwrap(), Segment::point(goal))],
                )
            };
            let length = maps.read(Destination::Place(PlaceId(place)), clearance, build, |map| {
                map.length(here, DVec2::ZERO)
            });
            assert!((length.unwrap() - goal.x).abs() < 1e-5);
            maps.trim();
        }
        assert_eq!(builds.get(), 4);
    }
}
