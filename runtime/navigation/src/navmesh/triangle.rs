//! The triangles of a navmesh, and the portals between them.

use crowdc_geometry::Segment;
use glam::DVec2;
use serde::{Deserialize, Serialize};

/// One side of one triangle. Side `k` runs from corner `k` to the next.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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

    /// An index for tables by portal. It is below four times the number of triangles.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Copy, Clone)]
pub struct Triangle {
    /// Counter-clockwise.
    pub corners: [DVec2; 3],
    /// For each side, the same side as a portal of the neighbouring triangle.
    pub across: [Portal; 3],
    /// The diameter of the widest disc that can cross each side. It is zero for a wall.
    pub widths: [f32; 3],
    /// For each corner, the width of the narrowest passage that it borders.
    pub bottleneck_widths: [f32; 3],
    /// For each corner, whether no other corner juts into that passage. People who round such a corner may use the
    /// whole width.
    pub is_alone: [bool; 3],
}

impl Triangle {
    /// Fills a number that no triangle has. It has no area and no neighbours, and no point is ever located in it.
    pub const VOID: Triangle = Triangle {
        corners: [DVec2::ZERO; 3],
        across: [Portal::NONE; 3],
        widths: [0.0; 3],
        bottleneck_widths: [0.0; 3],
        is_alone: [true; 3],
    };

    pub fn is_void(&self) -> bool {
        self.corners[0] == self.corners[1]
    }

    /// Seen by a traveller that leaves the triangle through it, a side runs from right to left.
    #[inline]
    pub fn side(&self, side: usize) -> Segment {
        Segment::new(self.corners[side], self.corners[next(side)])
    }

    #[inline]
    pub fn contains(&self, point: DVec2) -> bool {
        // With differences from the point, the two triangles of a side compute the same product. So no point falls
        // between them.
        let [a, b, c] = self.corners.map(|corner| corner - point);
        (a.perp_dot(b) >= 0.0) & (b.perp_dot(c) >= 0.0) & (c.perp_dot(a) >= 0.0)
    }
}

#[inline]
pub fn next(side: usize) -> usize {
    if side >= 2 { 0 } else { side + 1 }
}
