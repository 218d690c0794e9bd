//! Where one floor goes on as another.

use glam::DVec2;

use crate::segment::Segment;

/// Ground that lies over itself is cut into floors, each of which is flat seen from above. A seam is a piece of such a
/// cut. Both floors have a margin of the other's ground beyond it, so walls and bodies carry on across it.
#[derive(Copy, Clone, Debug, PartialEq)]
pub struct Seam {
    /// The floor to the left of its edge, and the one to the right.
    pub floors: [u32; 2],
    pub edge: Segment,
}

impl Seam {
    /// The most metres of one seam.
    pub const LONGEST: f64 = 2.0;
    /// How many metres a margin reaches beyond its seam, where there is room.
    pub const MARGIN: f64 = 1.5;

    /// The same seam, seen from its other floor.
    pub fn reversed(self) -> Seam {
        Seam { floors: [self.floors[1], self.floors[0]], edge: Segment::new(self.edge.to, self.edge.from) }
    }

    /// The way from the first floor to the second, of unit length.
    pub fn onward(self) -> DVec2 {
        -self.edge.left_normal()
    }
}
