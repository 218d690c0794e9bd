//! A terrain: one floor with one set of closed places and solid footprints. It has the walls, the navmesh and the
//! rooms.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crowdc_geometry::{Clearance, Segment, TOLERANCE};
use glam::DVec2;

use super::patch::Patch;
use super::site::Site;
use crate::error::PlanError;
use crate::layout::PlaceId;
use crate::navmesh::mesh::Navmesh;
use crate::navmesh::outline::Outline;
use crate::navmesh::rooms::Rooms;
use crate::navmesh::walls::Walls;

/// Names a terrain in the path cache. Ids are never reused, and no result may depend on them.
#[derive(Copy, Clone, PartialEq, Eq, Hash)]
pub struct TerrainId(u64);

impl TerrainId {
    fn next() -> TerrainId {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        TerrainId(NEXT.fetch_add(1, Relaxed))
    }
}

pub struct Terrain {
    pub id: TerrainId,
    pub is_open: bool,
    pub walls: Walls,
    pub navmesh: Navmesh,

    /// By place.
    patches: Vec<OnceLock<Patch>>,
    rooms: Vec<OnceLock<Rooms>>,
}

impl Terrain {
    /// `base` is the same floor with nothing closed, if this is one with something closed.
    pub(super) fn new(
        outline: &Outline,
        places: usize,
        base: Option<&Terrain>,
    ) -> Result<Terrain, PlanError> {
        let walls = Walls::new(&outline.rings);
        Ok(Terrain {
            id: TerrainId::next(),
            is_open: outline.is_open,
            navmesh: Navmesh::new(outline, &walls, base.map(|base| &base.navmesh))?,
            walls,

            patches: (0..places).map(|_| OnceLock::new()).collect(),
            rooms: (0..Clearance::COUNT).map(|_| OnceLock::new()).collect(),
        })
    }

    /// How many places the plan has, counting the ends of links.
    pub(crate) fn places(&self) -> usize {
        self.patches.len()
    }

    /// Whether it is an open plane with nothing on it.
    #[inline]
    pub fn is_bare(&self) -> bool {
        self.is_open && self.walls.is_empty()
    }

    pub fn rooms(&self, clearance: Clearance) -> &Rooms {
        self.rooms[clearance.index()].get_or_init(|| Rooms::new(&self.navmesh, clearance))
    }

    /// The walkable part of a place's region. `site` must be that place's.
    pub fn patch(&self, place: PlaceId, site: &Site) -> &Patch {
        self.patches[place.0 as usize].get_or_init(|| Patch::of_site(&self.navmesh, site))
    }

    /// The triangle under a point, if a disc there is clear of the walls.
    pub fn footing(&self, point: DVec2, radius: f64) -> Option<u32> {
        if self.walls.any_near(point, radius - TOLERANCE / 2.0) { None } else { self.navmesh.locate(point) }
    }

    #[inline]
    pub fn fits(&self, point: DVec2, radius: f64) -> bool {
        self.is_bare() || self.footing(point, radius).is_some()
    }

    pub fn sees(&self, from: DVec2, to: DVec2) -> bool {
        self.is_bare() || self.walls.let_pass(Segment::new(from, to), 0.0)
    }

    /// Visits spots within `range` of a point where a disc fits, each with its triangle. They include the nearest
    /// spot past each wall.
    pub fn footings_near(&self, point: DVec2, radius: f64, range: f64, mut visit: impl FnMut(DVec2, u32)) {
        let mut try_spot = |spot: DVec2| {
            let spot = self.ease_off_walls(spot, radius);
            if let Some(triangle) = self.footing(spot, radius).filter(|_| spot.distance(point) <= range) {
                visit(spot, triangle);
            }
        };
        for (index, closest) in self.walls.within(point, range + radius) {
            let wall = self.walls.segments[index];
            // Past a corner, the nearest spot lies straight away from it.
            let away = (point - closest).try_normalize().filter(|_| wall.side(point) > 0.0);
            try_spot(closest + away.unwrap_or(wall.left_normal()) * radius);
        }
    }

    /// The nearest spot where a disc fits, with its triangle. A spot in plain sight is preferred.
    pub fn nearest_footing(&self, point: DVec2, radius: f64) -> Option<(DVec2, u32)> {
        if let Some(triangle) = self.footing(point, radius) {
            return Some((point, triangle));
        }
        let on_ground = self.navmesh.locate(point).is_some();
        let wall = self.walls.nearest(point)?.distance(point);
        let mut margin = 2.0 * radius + 0.5;
        loop {
            let mut best: Option<((bool, f64), DVec2, u32)> = None;
            self.footings_near(point, radius, wall + margin, |spot, triangle| {
                let rank = (on_ground && !self.sees(point, spot), spot.distance(point));
                if best.is_none_or(|(best, ..)| rank < best) {
                    best = Some((rank, spot, triangle));
                }
            });
            if best.is_some() || margin > self.walls.bounds.size().length() {
                return best.map(|(_, spot, triangle)| (spot, triangle));
            }
            margin *= 4.0;
        }
    }

    fn ease_off_walls(&self, mut spot: DVec2, radius: f64) -> DVec2 {
        for _ in 0..12 {
            let Some((index, closest)) = self.walls.nearest_within(spot, radius - TOLERANCE / 2.0) else {
                break;
            };
            let away = (spot - closest).try_normalize().unwrap_or(self.walls.segments[index].left_normal());
            spot = closest + away * radius;
        }
        spot
    }
}
