//! A window: the part of a portal through which one stretch of shortest paths runs straight.

use crowdc_geometry::Segment;
use glam::DVec2;

use crate::navmesh::triangle::Portal;

/// The parallel paths to a line are taken to meet this many metres behind it, so that they need no code of their own.
const FAR_BEHIND: f64 = 1e6;

/// Left and right are as seen from the root, looking into the window's triangle.
#[derive(Copy, Clone, PartialEq)]
pub struct Window {
    /// Where the paths next turn, or end.
    pub root: DVec2,
    /// The cost of the path from the root to the goal.
    pub cost: f64,
    pub left: DVec2,
    pub right: DVec2,
    /// The side of its triangle that the window lies on. A *seed* is a piece of the goal, and lies on no side.
    pub entry: Portal,
    /// The window in the next triangle toward the goal.
    pub parent: u32,
    /// The part of the cost that is for squeezing through gaps, not for walking.
    pub penalty: f32,
}

impl Window {
    /// The goal's piece in one triangle: a point, or a line that is approached from its right.
    pub fn seed(triangle: u32, piece: Segment) -> Window {
        let behind = if piece.from == piece.to { 0.0 } else { FAR_BEHIND.max(1e3 * piece.along().length()) };
        Window {
            root: piece.at(0.5) + piece.left_normal() * behind,
            cost: -behind,
            left: piece.to,
            right: piece.from,
            entry: Portal::new(triangle, 3),
            parent: u32::MAX,
            penalty: 0.0,
        }
    }

    #[inline]
    pub fn is_seed(&self) -> bool {
        self.entry.side() == 3
    }

    pub fn opening(&self) -> Segment {
        Segment::new(self.right, self.left)
    }

    #[inline]
    pub fn cost_at(&self, point: DVec2) -> f64 {
        self.cost + point.distance(self.root)
    }

    /// The length of the shortest path to the goal through this window, from a point beyond it.
    #[inline]
    pub fn cost_from(&self, point: DVec2) -> f64 {
        let ray = point - self.root;
        if self.is_seed() {
            self.opening().distance_squared(point).sqrt()
        } else if (self.left - self.root).perp_dot(ray) > 0.0 {
            self.cost_at(self.left) + self.left.distance(point)
        } else if (self.right - self.root).perp_dot(ray) < 0.0 {
            self.cost_at(self.right) + self.right.distance(point)
        } else {
            self.cost + ray.length()
        }
    }

    /// Like `cost_from`, for a point on either side of the window. A point behind it counts as its mirror image.
    pub fn cost_bound(&self, point: DVec2) -> f64 {
        let opening = self.opening();
        let depth = opening.side(point);
        if depth <= 0.0 || self.is_seed() {
            return self.cost_from(point);
        }
        self.cost_from(point - opening.along().perp() * (2.0 * depth / opening.along().length_squared()))
    }
}
