//! Gets a traveller its path map to a place: from the cache, by repairing another map, or by a search of its own.

use std::sync::Arc;

use super::traveller::Traveller;
use crate::cache::bypass_maps::BypassKey;
use crate::cache::path_maps::Destination;
use crate::layout::PlaceId;
use crate::paths::path_map::PathMap;
use crate::paths::repair::{Damage, repair};
use crate::paths::seeds;
use crate::paths::window::Window;

impl Traveller<'_> {
    /// Reads the shared path map to a place on the traveller's floor. It leaves out the large rooms.
    pub(crate) fn read_path_map<T>(&self, place: PlaceId, read: impl FnOnce(&Arc<PathMap>) -> T) -> T {
        let clearance = self.clearance();
        let build = || self.build_map(place);
        self.cache.with_terrain(self.terrain(), |paths| {
            if self.bypassed.is_empty() {
                return paths.maps.read(Destination::Place(place), clearance, build, read);
            }
            let key = BypassKey { place: place.0, clearance, bypassed: self.bypassed.into() };
            paths.bypass_maps.read(key, build, read)
        })
    }

    /// The seeds of the paths to a place, and the rooms in which a traveller can only touch it.
    pub(super) fn seeds_of(&self, place: PlaceId) -> (Vec<Window>, Vec<u32>) {
        let (terrain, site) = (self.terrain(), self.plan.site(place));
        let mut seeds = seeds::site_seeds(terrain, site, self.clearance());
        let cramped_rooms = seeds::add_touching_seeds(terrain, site, self.clearance(), &mut seeds);
        (seeds, cramped_rooms)
    }

    #[inline(never)]
    fn build_map(&self, place: PlaceId) -> PathMap {
        self.cache.count_map();
        let (seeds, cramped_rooms) = if self.bypassed.is_empty() {
            let (mut seeds, cramped_rooms) = self.seeds_of(place);
            seeds.retain(|seed| !self.is_in_large_room(place, seed.entry.triangle()));
            (seeds, cramped_rooms)
        } else {
            self.bypassing(&[]).read_path_map(place, |map| (map.seeds().to_vec(), map.cramped_rooms.clone()))
        };
        let mut map = self.repaired_map(place, &seeds).unwrap_or_else(|| {
            PathMap::bypassing(self.bypassed, &self.terrain().navmesh, self.clearance(), seeds)
        });
        map.cramped_rooms = cramped_rooms;
        map
    }

    /// A repair always starts from a map of the floor with nothing closed or bypassed. So the result does not depend on
    /// what was closed before.
    fn repaired_map(&self, place: PlaceId, seeds: &[Window]) -> Option<PathMap> {
        let now = &self.terrain().navmesh;
        let (whole, changed) = match &now.changed {
            Some(changed) => (self.unbarred(), &changed[..]),
            None if now.is_worth_repairs() && !self.bypassed.is_empty() => (*self, &[][..]),
            None => return None,
        };
        if seeds.is_empty() || seeds.iter().any(|seed| changed.binary_search(&seed.entry.triangle()).is_ok())
        {
            return None;
        }
        let map = whole.bypassing(&[]).read_path_map(place, Arc::clone);
        let damage = Damage { before: &whole.terrain().navmesh, now, changed, bypassed: self.bypassed };
        (map.seeds() == seeds).then(|| repair(map, damage, self.clearance()))
    }
}
