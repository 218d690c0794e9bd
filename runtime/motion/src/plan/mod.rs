//! The ground: walls, the navigation mesh, places, and which of them are closed or shunned.

mod buckets;
mod cells;
pub mod clearance;
pub mod mesh;
mod necks;
mod outline;
pub mod rooms;
pub mod shunning;
mod simplify;
pub mod site;
pub mod terrain;
mod triangulate;
mod variants;
pub mod walls;
mod weld;

use glam::DVec2;

use crate::geometry::Bounds;
use crate::layout::{PLAN_LIMIT, check_points};
use crate::{Floor, Layout, Location, PlaceId, PlanError, Polygon, Slot};
use outline::Outline;
use shunning::{Shunned, Shunning};
use site::Site;
use terrain::Terrain;
use variants::Variants;

pub struct Plan {
    storeys: Vec<Storey>,
    sites: Vec<Site>,
    pub shunning: Shunning,
}

struct Storey {
    height: f64,
    outline: Outline,
    all_open: Terrain,
    /// In rising order.
    closed: Vec<u32>,
    variants: Variants,
}

impl Plan {
    pub fn new(layout: &Layout) -> Result<Plan, PlanError> {
        let open_plane = [Floor::default()];
        let floors = if layout.floors.is_empty() { &open_plane } else { &layout.floors[..] };
        if floors.len() > usize::from(u16::MAX) {
            return Err(PlanError::new(format!("a scene may have at most {} floors", u16::MAX)));
        }
        let storeys =
            floors.iter().map(|floor| Storey::new(floor, layout.places.len())).collect::<Result<_, _>>()?;
        let sites =
            layout.places.iter().map(|place| Site::new(place, floors.len())).collect::<Result<_, _>>()?;
        Ok(Plan { storeys, sites, shunning: Shunning::default() })
    }

    pub fn floors(&self) -> usize {
        self.storeys.len()
    }

    pub fn height(&self, at: Location) -> f64 {
        self.storeys[at.floor as usize].height
    }

    pub fn site(&self, place: PlaceId) -> &Site {
        &self.sites[place.0 as usize]
    }

    /// The floor with today's closed places as walls.
    #[inline]
    pub fn terrain(&self, floor: u16) -> &Terrain {
        let storey = &self.storeys[usize::from(floor)];
        if storey.closed.is_empty() {
            return &storey.all_open;
        }
        let built = storey.variants.today.get_or_init(|| self.build(floor, None));
        built.as_ref().unwrap_or(&storey.all_open)
    }

    /// The same, with a set of shunned places as walls too.
    #[inline]
    pub fn terrain_for<'a>(&'a self, floor: u16, shunned: Option<&'a Shunned>) -> &'a Terrain {
        shunned
            .and_then(|shunned| self.shunned_terrain(floor, shunned))
            .unwrap_or_else(|| self.terrain(floor))
    }

    #[inline(never)]
    fn shunned_terrain<'a>(&self, floor: u16, shunned: &'a Shunned) -> Option<&'a Terrain> {
        shunned.on(floor)?.today.get_or_init(|| self.build(floor, Some(shunned))).as_ref()
    }

    fn build(&self, floor: u16, shunned: Option<&Shunned>) -> Option<Terrain> {
        let regions: Vec<_> = self.barred_sites(floor, shunned).map(Site::ring).collect();
        Terrain::new(&self.storeys[usize::from(floor)].outline.without(&regions), self.sites.len()).ok()
    }

    /// The floor as it was drawn.
    pub fn all_open(&self, floor: u16) -> &Terrain {
        &self.storeys[usize::from(floor)].all_open
    }

    /// The closed places of a floor, then the shunned ones.
    pub fn barred_sites(&self, floor: u16, shunned: Option<&Shunned>) -> impl Iterator<Item = &Site> {
        let site = |&place: &u32| self.site(PlaceId(place));
        let shunned = shunned.into_iter().flat_map(|shunned| &shunned.places).map(site);
        let shunned = shunned.filter(move |site| site.floor == floor).filter_map(Site::shunned_area);
        self.storeys[usize::from(floor)].closed.iter().map(site).chain(shunned)
    }

    /// Returns whether the body's set changed.
    #[inline]
    pub fn set_shunned(&mut self, slot: Slot, places: &[PlaceId]) -> bool {
        self.shunning.set(slot, places, &self.sites)
    }

    pub fn is_closed(&self, place: PlaceId) -> bool {
        self.storeys[usize::from(self.site(place).floor)].closed.binary_search(&place.0).is_ok()
    }

    /// Returns whether the walls changed.
    pub fn set_closed(&mut self, place: PlaceId, closed: bool) -> bool {
        let site = &self.sites[place.0 as usize];
        let storey = &mut self.storeys[usize::from(site.floor)];
        let found = storey.closed.binary_search(&place.0);
        if found.is_ok() == closed || !site.has_region() {
            return false;
        }
        let before = storey.closed.clone();
        match found {
            Err(index) => storey.closed.insert(index, place.0),
            Ok(index) => _ = storey.closed.remove(index),
        }
        storey.variants.switch(&before, &storey.closed);
        for (_, variants) in self.shunning.variants().filter(|(floor, _)| *floor == site.floor) {
            variants.switch(&before, &storey.closed);
        }
        true
    }

    /// Keeps the stored ways under their memory cap.
    pub fn trim_ways(&mut self) {
        for storey in &mut self.storeys {
            storey.all_open.atlas.trim();
            storey.variants.trim_ways();
        }
        self.shunning.variants().for_each(|(_, variants)| variants.trim_ways());
    }
}

impl Storey {
    fn new(floor: &Floor, places: usize) -> Result<Storey, PlanError> {
        fn points(polygons: &[Polygon]) -> impl Iterator<Item = &DVec2> {
            polygons.iter().flat_map(Polygon::rings).flatten()
        }
        check_points(points(&floor.walkable).chain(points(&floor.obstacles)))?;
        let bounds =
            Bounds::of(points(if floor.walkable.is_empty() { &floor.obstacles } else { &floor.walkable }));
        let side = bounds.size().max_element();
        if side > PLAN_LIMIT {
            return Err(PlanError::new(format!(
                "the plan is {side:.0} m across, and the limit is {PLAN_LIMIT} m"
            )));
        }
        let outline = Outline::new(floor, bounds);
        if outline.rings.is_empty() && !outline.is_open {
            return Err(PlanError::new(if floor.obstacles.is_empty() {
                "the walkable area is empty: its outline encloses nothing"
            } else {
                "the walkable area is empty once the obstacles are taken out"
            }));
        }
        let all_open = Terrain::new(&outline, places)?;
        Ok(Storey {
            height: floor.height,
            outline,
            all_open,
            closed: Vec::new(),
            variants: Variants::default(),
        })
    }
}
