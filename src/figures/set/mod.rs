//! The set: a scene's floors, walls, stairs and objects as meshes, for the viewer and for shots.

mod building;
mod props;
mod solid;
mod streets;
mod vehicles;

pub use building::{Piece, building};
pub use props::{Prop, PropKind, Stance, props_of, stances_of};
pub use solid::{Solid, bounds_of};
pub use vehicles::{colours_of, vehicle_model};
