//! The geometry of one floor: its outline, its walls, and the navmesh of triangles that covers it.

pub mod alignment;
mod bottlenecks;
pub mod buckets;
mod cells;
mod fans;
pub mod mesh;
pub mod outline;
pub mod rooms;
mod simplify;
pub mod triangle;
pub mod triangulate;
pub mod walls;
mod weld;
