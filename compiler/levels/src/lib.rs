//! Turns meshes and ramps into floors. This crate is internal, and has no stable API.
//!
//! All ground first becomes small convex *patches*: those of a mesh by Recast, and others as they are. `joints` finds
//! where patches meet, and `sheets` gathers them so that no sheet lies over itself. Each floor is one sheet or several,
//! and seams join the floors.

mod covering;
mod exact;
#[cfg(feature = "meshes")]
mod finding;
mod floors;
#[cfg(feature = "meshes")]
mod gltf;
mod ground;
mod joints;
mod mesh;
mod obj;
mod overlaps;
mod patch;
mod recent;
mod sheets;

pub use floors::{Floor, Level};
pub use ground::{Flat, Input, Ramp, Walker};
pub use mesh::{MAX_TRIANGLES, Mesh, Triangle};
pub use recent::Recent;
pub use sheets::Claim;
