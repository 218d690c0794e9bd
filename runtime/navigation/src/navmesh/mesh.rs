//! The navmesh of one floor: triangles whose corners all lie on walls.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use crowdc_geometry::{Bounds, Segment, WORLD_LIMIT, clip_left, edges};
use glam::DVec2;

use super::alignment::{Aligned, Sides, align};
use super::bottlenecks::mark_bottlenecks;
use super::buckets::Buckets;
use super::fans::break_fans;
use super::outline::Outline;
use super::triangle::{Portal, Triangle};
use super::triangulate::triangulate;
use super::walls::Walls;
use crate::error::PlanError;

const CELLS_PER_TRIANGLE: usize = 8;
/// On a navmesh with fewer triangles, a new path map takes hardly longer than a repair.
const FEWEST_REPAIRED: usize = 200;

pub struct Navmesh {
    pub triangles: Vec<Triangle>,
    /// If it is aligned with the navmesh of its floor with nothing closed, the triangles that differ, in rising order.
    pub changed: Option<Vec<u32>>,
    buckets: Buckets,
    /// For aligning others with this one.
    sides: OnceLock<Sides>,
}

impl Navmesh {
    /// It is aligned with `base` if that is worth it, and they differ little.
    pub fn new(outline: &Outline, walls: &Walls, base: Option<&Navmesh>) -> Result<Navmesh, PlanError> {
        let cut = |mut rings: Vec<Vec<DVec2>>| {
            if outline.is_open {
                rings.push(Bounds::of(&[DVec2::ZERO]).grown(2.0 * WORLD_LIMIT).corners().to_vec());
            }
            triangulate(&rings)
        };
        // A vertex that marks a bottleneck is rounded, and might cross a wall that is thinner than the rounding.
        let marked = mark_bottlenecks(&outline.rings, walls);
        let mut triangles = cut(marked.clone()).or_else(|_| cut(outline.rings.clone()))?;
        if let Some(Ok(finer)) = break_fans(&marked, &triangles).map(cut) {
            triangles = finer;
        }
        let aligned = base.filter(|base| base.is_worth_repairs()).and_then(|base| {
            let sides = base.sides.get_or_init(|| Sides::of((0..).zip(&base.triangles)));
            align(&base.triangles, sides, &triangles, base.triangles.len() / 3)
        });
        let (triangles, changed) = match aligned {
            Some(Aligned { triangles, changed }) => (triangles, Some(changed)),
            None => (triangles, None),
        };
        let shapes =
            (0..).zip(&triangles).filter(|(_, it)| !it.is_void()).map(|(index, it)| (index, it.corners));
        let buckets = Buckets::numbered(walls.bounds, triangles.len() * CELLS_PER_TRIANGLE, shapes);
        Ok(Navmesh { triangles, changed, buckets, sides: OnceLock::new() })
    }

    /// Whether its path maps are repaired after a change, rather than built anew.
    pub fn is_worth_repairs(&self) -> bool {
        self.triangles.len() >= FEWEST_REPAIRED
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> &Triangle {
        &self.triangles[index as usize]
    }

    /// The triangle under a point, if it is walkable.
    #[inline]
    pub fn locate(&self, point: DVec2) -> Option<u32> {
        self.buckets.at(point).iter().copied().find(|&index| self.triangle(index).contains(point))
    }

    /// Like `locate`. In a large navmesh it pays to try the triangle in which the point was last.
    #[inline]
    pub fn locate_from(&self, last: Option<u32>, point: DVec2) -> Option<u32> {
        let holds = |it: &Triangle| !it.is_void() && it.contains(point);
        last.filter(|&last| self.is_large() && self.triangles.get(last as usize).is_some_and(holds))
            .or_else(|| self.locate(point))
    }

    /// Whether it is too large for the processor's cache.
    #[inline]
    pub fn is_large(&self) -> bool {
        self.buckets.is_large()
    }

    /// For some calls of `locate`.
    #[inline]
    pub fn prefetch(&self, points: impl Iterator<Item = DVec2>) {
        self.buckets.prefetch(&self.triangles, points);
    }

    /// The triangles that a convex shape may touch, in rising order.
    pub fn touching<const N: usize>(&self, shape: [DVec2; N]) -> Vec<u32> {
        let mut found: Vec<u32> = self.buckets.touching(shape, 0.0).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Cuts a line into the pieces that lie in single triangles.
    pub fn pieces(&self, line: Segment) -> impl Iterator<Item = (u32, Segment)> + '_ {
        self.touching([line.from, line.to]).into_iter().filter_map(move |index| {
            let span = line.span_inside(&self.triangle(index).corners);
            (!span.is_empty()).then(|| (index, line.part(span)))
        })
    }

    /// The rings around some triangles, which are given in rising order. The triangles lie on their left.
    pub fn rings_around(&self, triangles: &[u32]) -> Vec<Vec<DVec2>> {
        let key = |point: DVec2| point.to_array().map(|part| (part + 0.0).to_bits());
        let mut ends = BTreeMap::<_, Vec<DVec2>>::new();
        for triangle in triangles.iter().map(|&index| self.triangle(index)).filter(|it| !it.is_void()) {
            for (side, across) in triangle.across.into_iter().enumerate() {
                if across == Portal::NONE || triangles.binary_search(&across.triangle()).is_err() {
                    let Segment { from, to } = triangle.side(side);
                    ends.entry(key(from)).or_default().push(to);
                }
            }
        }
        let mut rings = Vec::new();
        for first in Vec::from_iter(ends.keys().copied()) {
            let mut take = |from| ends.get_mut(&from)?.pop();
            let ring: Vec<_> = std::iter::successors(take(first), |&corner| take(key(corner))).collect();
            rings.extend((!ring.is_empty()).then_some(ring));
        }
        rings
    }

    /// The part of a counter-clockwise triangle, `shape`, that lies in the navmesh's triangle of this index.
    pub fn overlap(&self, index: u32, shape: [DVec2; 3]) -> Vec<DVec2> {
        edges(&self.triangle(index).corners).fold(shape.to_vec(), |ring, line| clip_left(&ring, line))
    }
}
