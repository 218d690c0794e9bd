//! Gets a traveller the hierarchy of its terrain, and the beacons of places in large rooms.

use std::sync::OnceLock;

use super::traveller::Traveller;
use crate::cache::hierarchies::{Beacon, Hierarchies};
use crate::layout::PlaceId;
use crate::paths::hierarchy::{Distances, Hierarchy};
use crate::plan::map_limits::ALWAYS_MAPPED;

impl Traveller<'_> {
    /// About how many triangles the path map to a place covers, for a traveller that stands there.
    pub(crate) fn triangles_to_map(&self, place: PlaceId) -> usize {
        let terrain = self.terrain();
        let room = terrain.navmesh.locate(self.position).map(|here| terrain.rooms(self.clearance()).of(here));
        let triangles = room.map_or(terrain.navmesh.triangles.len(), |room| room.triangles);
        if triangles > self.plan.map_limits.of(self.floor, place) { 0 } else { triangles }
    }

    /// Builds the beacon of a place that is in a large room, and else its path map.
    pub(crate) fn prepare_paths(&self, place: PlaceId) {
        let may_be_large =
            self.terrain().navmesh.triangles.len() > self.plan.map_limits.of(self.floor, place);
        if !may_be_large || self.with_hierarchies(|cache| self.distances(cache, place).is_none()) {
            self.read_path_map(place, |_| ());
        }
    }

    pub(super) fn with_hierarchies<T>(&self, read: impl FnOnce(&Hierarchies) -> T) -> T {
        self.cache.with_terrain(self.terrain(), |paths| read(&paths.hierarchies))
    }

    pub(super) fn read_beacon<T>(&self, place: PlaceId, read: impl FnOnce(&Beacon) -> T) -> T {
        self.with_hierarchies(|cache| read(self.beacon(cache, place)))
    }

    /// Whether the place can be reached from a triangle of a large room.
    pub(super) fn reaches_beacon(&self, place: PlaceId, here: u32) -> bool {
        let room = self.terrain().rooms(self.clearance()).label(here);
        self.read_beacon(place, |beacon| beacon.rooms.binary_search(&room).is_ok())
    }

    pub(super) fn beacon<'c>(&self, cache: &'c Hierarchies, place: PlaceId) -> &'c Beacon {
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

    /// Returns `None` if the place is in no large room, or the terrain has no hierarchy.
    pub(super) fn distances<'c>(&'c self, cache: &'c Hierarchies, place: PlaceId) -> Option<Distances<'c>> {
        let navmesh = &self.terrain().navmesh;
        let beacon = Some(self.beacon(cache, place)).filter(|beacon| !beacon.seeds.is_empty())?;
        let hierarchy = self.hierarchy(cache)?;
        Some(
            hierarchy
                .distances(navmesh, beacon.labels.get_or_init(|| hierarchy.label(navmesh, &beacon.seeds))),
        )
    }

    pub(super) fn hierarchy<'c>(&self, cache: &'c Hierarchies) -> Option<&'c Hierarchy> {
        cache.hierarchy(self.clearance(), || {
            self.cache.count_map();
            let navmesh = &self.terrain().navmesh;
            if let Some(changed) = &navmesh.changed {
                let whole = self.unbarred();
                let before = &whole.terrain().navmesh;
                return whole
                    .with_hierarchies(|cache| whole.hierarchy(cache)?.repaired(before, navmesh, changed));
            }
            let rooms = self.terrain().rooms(self.clearance());
            let large =
                (0..navmesh.triangles.len() as u32).filter(|&it| rooms.of(it).triangles > ALWAYS_MAPPED);
            Hierarchy::new(navmesh, self.clearance(), large.collect())
        })
    }
}
