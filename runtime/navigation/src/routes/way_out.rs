//! The nearest free ground for a traveller that stands in a wall, a footprint, or a closed or avoided place.

use std::sync::Arc;

use crowdc_geometry::{Bounds, Segment, edges};
use glam::DVec2;

use super::traveller::Traveller;
use crate::cache::path_maps::Destination;
use crate::paths::path_map::PathMap;
use crate::paths::seeds;
use crate::paths::window::Window;
use crate::plan::arrival::ARRIVAL;
use crate::plan::site::Site;
use crate::plan::terrain::Terrain;

/// The ground that a traveller crosses to get out. If it is only in an avoided place, closed places are still walls
/// to it.
#[derive(Copy, Clone)]
pub struct Crossing<'a> {
    pub is_only_avoided: bool,
    pub ground: &'a Terrain,
    /// The traveller's triangle on that ground.
    pub here: u32,
}

impl<'a> Traveller<'a> {
    /// Whether the traveller's centre is in a place that is closed, or that it avoids.
    pub fn is_in_barred_place(&self) -> bool {
        self.plan.barred_sites(self.floor, self.avoided).any(|site| site.region_contains(self.position))
    }

    /// Where a walk begins, with its triangle. For a traveller in a wall, that is where it will come out.
    pub(super) fn start(&self) -> Option<(DVec2, u32)> {
        let terrain = self.terrain();
        let common = || self.plan.terrain(self.floor).navmesh.locate(self.position);
        if self.avoids_here() && terrain.navmesh.locate(self.position).is_none() && common().is_some() {
            // The nearest free ground may lie behind a wall, since an avoided disc can reach into other rooms.
            return self.nearest_way_out();
        }
        let here = terrain.navmesh.locate(self.position).map(|triangle| (self.position, triangle));
        (here.or_else(|| self.spot_off_footprint()))
            .or_else(|| terrain.nearest_footing(self.position, self.clearance().radius()))
    }

    /// For a traveller that stands in a footprint: the nearest free ground that is not behind a lasting wall or a
    /// closed place.
    pub(super) fn spot_off_footprint(&self) -> Option<(DVec2, u32)> {
        let (plan, point, radius) = (self.plan, self.position, self.clearance().radius());
        let mut footprints = plan.footprints.near(self.floor, Bounds::of(&[point]).grown(0.01));
        footprints.find(|footprint| footprint.is_fixed_wall() || footprint.is_wall_today())?;
        let grounds = [plan.all_open(self.floor), plan.drawn(self.floor)];
        let ground = grounds.into_iter().find(|ground| ground.navmesh.locate(point).is_some())?;
        let terrain = plan.terrain(self.floor);
        let wall = terrain.walls.nearest(point)?.distance(point);
        let is_beyond_closed = |spot| {
            let mut closed = plan.barred_sites(self.floor, None).filter(|site| !site.region_contains(point));
            closed.any(|site| site.border.iter().any(|edge| edge.crosses(Segment::new(point, spot))))
        };
        [1.0, 4.0, 16.0].into_iter().find_map(|margins| {
            let mut best: Option<(DVec2, u32)> = None;
            terrain.footings_near(point, radius, wall + margins * (2.0 * radius + 0.5), |spot, triangle| {
                let is_nearer = best.is_none_or(|(best, _)| spot.distance(point) < best.distance(point));
                if is_nearer && ground.sees(point, spot) && !is_beyond_closed(spot) {
                    best = Some((spot, triangle));
                }
            });
            let (spot, _) = best?;
            Some((spot, self.terrain().navmesh.locate(spot)?))
        })
    }

    /// Where the shortest way out ends, with its triangle.
    pub(super) fn nearest_way_out(&self) -> Option<(DVec2, u32)> {
        let crossing = self.crossing()?;
        let end = self.read_map_out(crossing, |map| map.end(crossing.here, self.position))?;
        Some((end, self.terrain().navmesh.locate(end)?))
    }

    pub(super) fn crossing(&self) -> Option<Crossing<'a>> {
        let common = self.plan.terrain(self.floor);
        let is_only_avoided = self.avoids_here() && common.navmesh.locate(self.position).is_some();
        let ground = if is_only_avoided { common } else { self.plan.all_open(self.floor) };
        Some(Crossing { is_only_avoided, ground, here: ground.navmesh.locate(self.position)? })
    }

    /// Reads the path map to the nearest free ground.
    pub(super) fn read_map_out<T>(&self, crossing: Crossing, read: impl FnOnce(&Arc<PathMap>) -> T) -> T {
        let build = || {
            self.cache.count_map();
            let sites: Vec<_> = self.plan.barred_sites(self.floor, self.avoided).collect();
            PathMap::new(&crossing.ground.navmesh, self.clearance(), self.seeds_round(&sites, crossing))
        };
        let destination =
            if crossing.is_only_avoided { Destination::OutOfAvoided } else { Destination::OutOfClosed };
        self.cache
            .with_terrain(self.terrain(), |paths| paths.maps.read(destination, self.clearance(), build, read))
    }

    /// The spots just outside some barred places. A door in the border of a closed room is left on its far side.
    pub(super) fn seeds_round(&self, sites: &[&Site], crossing: Crossing) -> Vec<Window> {
        let reach = 2.0 * self.clearance().radius() + ARRIVAL;
        let doors = (self.plan.footprints.on(self.floor).filter(|footprint| footprint.is_wall_today()))
            .filter(|footprint| {
                sites.iter().any(|site| site.bounds.grown(reach).touches(footprint.shape.bounds))
            });
        let borders = (sites.iter().flat_map(|site| site.border.iter().copied()))
            .chain(doors.flat_map(|footprint| edges(&footprint.shape.ring)));
        seeds::escape_seeds(crossing.ground, self.terrain(), borders, self.clearance())
    }
}
