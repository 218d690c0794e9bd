//! Locomotion for crowdc: bodies, the neighbour grid, and the models that move bodies. This crate is internal,
//! and has no stable API.
//!
//! It knows nothing of routes or plans. The caller gives each [`Walker`] a point to aim at, and describes the walls
//! and stairs through [`Ground`]. A [`Stepper`] then moves a [`Crowd`] by one substep with a [`Model`], such as
//! [`Walking`].

mod body;
mod chunks;
mod contacts;
mod crowd;
mod gait;
mod grid;
mod ground;
mod model;
mod neighbour_counts;
mod showing;
mod simd;
mod stepper;
mod view;
mod walker;
mod walking;
mod zones;

pub use body::{Body, Slot, Style};
pub use chunks::Chunks;
pub use contacts::{Contacts, least_wall_distance};
pub use crowd::Crowd;
pub use gait::{Gait, cadence};
pub use grid::neighbourhood::Neighbourhood;
pub use ground::{Ground, Stairway, WallQuery};
pub use model::{Chunk, Ends, LONGEST_STRIDE, Model, Substep, Surroundings};
pub use neighbour_counts::NeighbourCounts;
pub use simd::Instructions;
pub use stepper::Stepper;
pub use view::{View, Want};
pub use walker::{Avoids, Flags, Mode, Retreat, TOP_SPEED, Walker};
pub use walking::Walking;
pub use walking::yielding::step_aside;
pub use zones::Zones;
