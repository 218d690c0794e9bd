//! The path cache: results that travellers share. No answer depends on what the cache holds.
//!
//! The cache stores what its callers compute, and can be filled from many threads at once.

pub mod bypass_maps;
pub mod hierarchies;
pub mod links;
pub mod path_maps;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crowdc_geometry::Clearance;
use rustc_hash::{FxHashMap, FxHashSet};

use self::bypass_maps::BypassMaps;
use self::hierarchies::Hierarchies;
use self::links::LinkCache;
use self::path_maps::PathMaps;
use crate::link_graph::Foothold;
use crate::paths::path_map::PathMap;
use crate::paths::window::Window;
use crate::plan::Plan;
use crate::plan::terrain::{Terrain, TerrainId};

/// A room that borders on some barred places, as a way out of them.
pub struct Exit {
    /// A spot in that room.
    pub foothold: Foothold,
    pub seeds: Vec<Window>,
    pub map: OnceLock<PathMap>,
}

/// All that a list of exits depends on, besides the terrain.
#[derive(PartialEq, Eq, Hash)]
pub struct ExitsKey {
    pub is_only_avoided: bool,
    pub clearance: Clearance,
    /// The places that are being left, as indices among the floor's barred places.
    pub cluster: Vec<usize>,
}

/// What is cached for one terrain.
pub struct TerrainPaths {
    pub maps: PathMaps,
    pub bypass_maps: BypassMaps,
    pub hierarchies: Hierarchies,
    exits: Mutex<FxHashMap<ExitsKey, Arc<Vec<Exit>>>>,
}

impl TerrainPaths {
    pub fn exits(&self, key: ExitsKey, find: impl FnOnce() -> Vec<Exit>) -> Arc<Vec<Exit>> {
        let mut exits = self.exits.lock().unwrap_or_else(PoisonError::into_inner);
        exits.entry(key).or_insert_with(|| Arc::new(find())).clone()
    }
}

#[derive(Default)]
pub struct PathCache {
    /// It changes only in `tidy`, so threads read it without a lock.
    terrains: FxHashMap<TerrainId, Arc<TerrainPaths>>,
    /// The terrains that were first used since `tidy` was last called.
    new_terrains: Mutex<FxHashMap<TerrainId, Arc<TerrainPaths>>>,
    pub links: LinkCache,
    maps_built: AtomicU64,
}

impl PathCache {
    #[inline]
    pub fn with_terrain<T>(&self, terrain: &Terrain, read: impl FnOnce(&TerrainPaths) -> T) -> T {
        let new;
        let paths = match self.terrains.get(&terrain.id) {
            Some(paths) => paths,
            None => {
                new = self.new_terrain(terrain);
                &new
            }
        };
        read(paths)
    }

    /// Returns `None` for a terrain that is new since the last `tidy`.
    #[inline]
    pub fn known_terrain(&self, terrain: &Terrain) -> Option<&TerrainPaths> {
        self.terrains.get(&terrain.id).map(|paths| &**paths)
    }

    #[cold]
    fn new_terrain(&self, terrain: &Terrain) -> Arc<TerrainPaths> {
        let empty = || {
            Arc::new(TerrainPaths {
                maps: PathMaps::new(terrain.places()),
                bypass_maps: BypassMaps::default(),
                hierarchies: Hierarchies::new(terrain.places()),
                exits: Mutex::default(),
            })
        };
        let mut new_terrains = self.new_terrains.lock().unwrap_or_else(PoisonError::into_inner);
        new_terrains.entry(terrain.id).or_insert_with(empty).clone()
    }

    pub fn count_map(&self) {
        self.maps_built.fetch_add(1, Relaxed);
    }

    pub fn maps_built(&self) -> u64 {
        self.maps_built.load(Relaxed)
    }

    /// If any terrain is new to the cache, drops the paths of the terrains that the plan no longer keeps.
    pub fn tidy(&mut self, plan: &Plan) {
        let new_terrains = self.new_terrains.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !new_terrains.is_empty() {
            self.terrains.extend(new_terrains.drain());
            let kept: FxHashSet<TerrainId> = plan.terrains().map(|terrain| terrain.id).collect();
            self.terrains.retain(|id, _| kept.contains(id));
        }
    }

    /// Drops all that is cached.
    pub fn clear(&mut self) {
        *self = PathCache { maps_built: AtomicU64::new(self.maps_built()), ..PathCache::default() };
    }

    /// Keeps each terrain's path maps under their memory cap.
    pub fn trim(&mut self) {
        for paths in self.terrains.values_mut().filter_map(Arc::get_mut) {
            paths.maps.trim();
        }
    }
}
