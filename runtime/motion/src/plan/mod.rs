//! The ground: walls, the navigation mesh, places, and which of them are closed.

mod buckets;
mod cells;
pub mod clearance;
pub mod mesh;
mod necks;
mod outline;
pub mod rooms;
mod simplify;
pub mod site;
pub mod terrain;
mod triangulate;
pub mod walls;
mod weld;

use std::sync::OnceLock;

use glam::DVec2;

use crate::geometry::Bounds;
use crate::layout::{PLAN_LIMIT, check_points};
use crate::{Floor, Layout, PlaceId, PlanError, Polygon};
use outline::Outline;
use site::Site;
use terrain::Terrain;

/// How many earlier sets of closed places keep their mesh and ways, so that a door can open and shut for
/// free.
const KEPT_TERRAINS: usize = 4;

pub struct Plan {
    storeys: Vec<Storey>,
    sites: Vec<Site>,
}

struct Storey {
    outline: Outline,
    all_open: Terrain,
    /// In rising order.
    closed: Vec<u32>,
    /// Built on first use, so that closing many doors in one step builds it once.
    today: OnceLock<Option<Terrain>>,
    earlier: Vec<(Vec<u32>, Option<Terrain>)>,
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
        Ok(Plan { storeys, sites })
    }

    pub fn floors(&self) -> usize {
        self.storeys.len()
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
        let build = || {
            let regions: Vec<_> = self.closed_sites(floor).map(Site::ring).collect();
            Terrain::new(&storey.outline.without(&regions), self.sites.len()).ok()
        };
        storey.today.get_or_init(build).as_ref().unwrap_or(&storey.all_open)
    }

    /// The floor as it was drawn.
    pub fn all_open(&self, floor: u16) -> &Terrain {
        &self.storeys[usize::from(floor)].all_open
    }

    pub fn closed_sites(&self, floor: u16) -> impl Iterator<Item = &Site> {
        self.storeys[usize::from(floor)].closed.iter().map(|&place| self.site(PlaceId(place)))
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
        if let Some(terrain) = storey.today.take() {
            storey.earlier.push((before, terrain));
        }
        if let Some(index) = storey.earlier.iter().position(|(closed, _)| *closed == storey.closed) {
            storey.today = OnceLock::from(storey.earlier.remove(index).1);
        }
        if storey.earlier.len() > KEPT_TERRAINS {
            storey.earlier.remove(0);
        }
        true
    }

    /// Keeps the stored ways under their memory cap.
    pub fn trim_ways(&mut self) {
        for storey in &mut self.storeys {
            storey.all_open.atlas.trim();
            if let Some(Some(terrain)) = storey.today.get_mut() {
                terrain.atlas.trim();
            }
        }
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
        Ok(Storey { outline, all_open, closed: Vec::new(), today: OnceLock::new(), earlier: Vec::new() })
    }
}
