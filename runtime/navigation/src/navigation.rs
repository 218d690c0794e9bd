//! A plan together with its path cache. Walls are changed here, so that the cache always matches the plan.

use crowdc_geometry::Shape;
use glam::DVec2;

use crate::cache::PathCache;
use crate::error::PlanError;
use crate::layout::{Layout, PlaceId};
use crate::plan::{Change, Plan, WallSet};
use crate::routes::traveller::Traveller;

/// Every `&self` method may be called from many threads.
pub struct Navigation {
    pub plan: Plan,
    cache: PathCache,
}

impl Navigation {
    pub fn new(layout: &Layout) -> Result<Navigation, PlanError> {
        Ok(Navigation { plan: Plan::new(layout)?, cache: PathCache::default() })
    }

    /// A traveller that avoids no places, and sees the walls as they are today.
    #[inline]
    pub fn traveller(&self, floor: u16, position: DVec2, radius: f64) -> Traveller<'_> {
        Traveller {
            plan: &self.plan,
            cache: &self.cache,
            floor,
            position,
            radius,
            avoided: None,
            bypassed: &[],
            walls: WallSet::Today,
        }
    }

    /// Says how many people the scene has in all. The more there are, the larger the rooms that are worth path maps.
    pub fn expect_people(&mut self, people: usize) {
        if self.plan.expect_people(people) {
            self.cache.clear();
        }
    }

    /// Builds what the paths to `places` need now, rather than on first use. So it does for the `likely` places and
    /// the ends of links, as far as that is quick.
    pub fn prepare(&self, places: &[PlaceId], likely: &[PlaceId], radius: f64) {
        /// The triangles that the optional maps may cover together. Each takes about a microsecond.
        const MOST_COVERED: usize = 1 << 20;
        let at = |place| self.traveller(self.plan.site(place).floor, self.plan.site(place).position, radius);
        let ends = self.plan.links.iter().flat_map(|link| [link.entry, link.exit]);
        let mut wanted = places.to_vec();
        let mut covered = 0;
        for place in likely.iter().copied().chain(ends) {
            covered += at(place).triangles_to_map(place);
            if covered > MOST_COVERED {
                break;
            }
            wanted.push(place);
        }
        crowdc_jobs::for_each(wanted, |_, place| at(place).prepare_paths(place));
    }

    /// Closes or opens a place, and returns whether the walls changed.
    pub fn set_closed(&mut self, place: PlaceId, closed: bool) -> bool {
        let has_changed = self.plan.set_closed(place, closed);
        if has_changed {
            self.note_new_walls();
        }
        has_changed
    }

    /// Makes a footprint solid with this shape, or not solid. Returns `None` if the footprint cannot change or is
    /// already so.
    pub fn set_footprint(&mut self, index: u32, shape: Option<Shape>) -> Option<Change> {
        let change = self.plan.set_footprint(index, shape)?;
        if change.rebuilt.iter().any(Option::is_some) {
            self.note_new_walls();
        }
        Some(change)
    }

    /// Keeps the cache within its memory. Call it once in each step.
    pub fn trim_cache(&mut self) {
        self.cache.tidy(&self.plan);
        self.cache.trim();
    }

    /// How many navmeshes and path maps have been built so far.
    pub fn builds(&self) -> u64 {
        self.plan.navmeshes_built() + self.cache.maps_built()
    }

    fn note_new_walls(&mut self) {
        self.cache.links.clear();
        self.cache.tidy(&self.plan);
    }
}
