//! People with limbs: their poses, and shots of them in glTF and USD.
//!
//! A pose is worked out from a [`BodyState`](crate::BodyState), and changes nothing in the world.

pub(crate) mod cast;
mod poser;
pub(crate) mod set;
mod shot;
pub(crate) mod stage;
mod terrain;

pub use poser::{Joint, Posed, Poser};
pub use shot::{Format, Shot};
