//! The distances between any two spots of a large navmesh, with no map for each goal.
//!
//! The triangles are halved again and again into *cells*, down to *leaves* of a few dozen. This is nested dissection.
//! The portals between leaves carry *nodes*. A leaf knows the exact distances between the nodes on its border, and a
//! larger cell those from the nodes that separate its halves. A question passes up the tree from the goal and down to
//! the asker, so its work grows with the length of the cuts and not with the number of goals. Customisable
//! contraction hierarchies answer on road networks in much the same way.
//!
//! These distances are a little too long, because their paths cross from leaf to leaf only at nodes. So they serve
//! to choose a waypoint some way ahead, and the path to that is then found exactly.

mod cells;
mod dissection;
mod distances;
mod leaf;
mod tables;

pub use cells::Hierarchy;
pub use distances::{Distances, Labels, Stride};
