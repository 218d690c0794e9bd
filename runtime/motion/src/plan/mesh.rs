//! The navigation mesh of one floor: triangles whose corners all lie on walls.

use glam::DVec2;

use super::buckets::Buckets;
use super::necks::mark_necks;
use super::outline::Outline;
use super::triangulate::triangulate;
use super::walls::Walls;
use crate::PlanError;
use crate::geometry::{Bounds, Segment, edges};
use crate::layout::WORLD_LIMIT;

const CELLS_PER_TRIANGLE: usize = 8;

/// One side of one triangle. Side `k` runs from corner `k` to the next.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Portal(u32);

impl Portal {
    pub const NONE: Portal = Portal(u32::MAX);

    pub fn new(triangle: u32, side: usize) -> Portal {
        Portal(triangle << 2 | side as u32)
    }

    pub fn triangle(self) -> u32 {
        self.0 >> 2
    }

    pub fn side(self) -> usize {
        (self.0 & 3) as usize
    }

    /// Below four times the number of triangles.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Triangle {
    /// Counter-clockwise.
    pub corners: [DVec2; 3],
    /// The same side, as the neighbour knows it.
    pub across: [Portal; 3],
    /// The widest body that can cross each side. A wall, or a side that is shut, has none.
    pub widths: [f32; 3],
    /// The narrowest passage that each corner borders.
    pub elbow_room: [f32; 3],
    /// No other corner juts into that passage, so those who round this one may use all its width.
    pub is_alone: [bool; 3],
}

impl Triangle {
    /// To one who leaves through it, a side runs from right to left.
    #[inline]
    pub fn side(&self, side: usize) -> Segment {
        Segment::new(self.corners[side], self.corners[next(side)])
    }

    #[inline]
    pub fn contains(&self, point: DVec2) -> bool {
        // Differences from the point give both triangles of a side the same product, so none falls between
        // them.
        let [a, b, c] = self.corners.map(|corner| corner - point);
        (a.perp_dot(b) >= 0.0) & (b.perp_dot(c) >= 0.0) & (c.perp_dot(a) >= 0.0)
    }
}

#[inline]
pub fn next(side: usize) -> usize {
    if side >= 2 { 0 } else { side + 1 }
}

pub struct Mesh {
    pub triangles: Vec<Triangle>,
    buckets: Buckets,
}

impl Mesh {
    pub fn new(outline: &Outline, walls: &Walls) -> Result<Mesh, PlanError> {
        let cut = |mut rings: Vec<Vec<DVec2>>| {
            if outline.is_open {
                rings.push(Bounds::of(&[DVec2::ZERO]).grown(2.0 * WORLD_LIMIT).corners().to_vec());
            }
            triangulate(&rings)
        };
        // A neck's foot is rounded, and might cross a wall that is thinner than the rounding.
        let triangles = cut(mark_necks(&outline.rings, walls)).or_else(|_| cut(outline.rings.clone()))?;
        let shapes = triangles.iter().map(|triangle| triangle.corners);
        let buckets = Buckets::new(walls.bounds, triangles.len() * CELLS_PER_TRIANGLE, shapes);
        Ok(Mesh { triangles, buckets })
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

    /// The part of a counter-clockwise triangle that lies in one of the mesh's.
    pub fn overlap(&self, index: u32, shape: [DVec2; 3]) -> Vec<DVec2> {
        edges(&self.triangle(index).corners)
            .fold(shape.to_vec(), |ring, line| crate::geometry::clip_left(&ring, line))
    }
}
