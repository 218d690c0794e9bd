//! Caches the path maps of one terrain that bypass some portals.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use crowdc_geometry::Clearance;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::navmesh::triangle::Portal;
use crate::paths::path_map::PathMap;

const MEMORY_CAP: usize = 256 << 20;

#[derive(PartialEq, Eq, Hash)]
pub struct BypassKey {
    pub place: u32,
    pub clearance: Clearance,
    pub bypassed: SmallVec<[Portal; 8]>,
}

#[derive(Default)]
pub struct BypassMaps {
    /// An entry is filled outside the lock, by the first thread that reads it.
    maps: RwLock<FxHashMap<BypassKey, Arc<OnceLock<Arc<PathMap>>>>>,
    bytes: AtomicUsize,
}

impl BypassMaps {
    pub fn read<T>(
        &self,
        key: BypassKey,
        build: impl Fn() -> PathMap,
        read: impl FnOnce(&Arc<PathMap>) -> T,
    ) -> T {
        let entry = self.entry(key);
        read(entry.get_or_init(|| {
            let map = build();
            self.bytes.fetch_add(map.bytes(), Relaxed);
            Arc::new(map)
        }))
    }

    fn entry(&self, key: BypassKey) -> Arc<OnceLock<Arc<PathMap>>> {
        if let Some(known) = self.maps.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known.clone();
        }
        let mut maps = self.maps.write().unwrap_or_else(PoisonError::into_inner);
        if self.bytes.load(Relaxed) > MEMORY_CAP {
            self.bytes.store(0, Relaxed);
            maps.clear();
        }
        maps.entry(key).or_default().clone()
    }
}
