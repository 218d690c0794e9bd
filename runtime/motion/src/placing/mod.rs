//! Finding spots for bodies: at random in a place, near a point, or for a whole group at once.

mod nearby;
mod patch;
mod scatter;

pub use nearby::Nearby;
pub use patch::Patch;
pub use scatter::{scatter, scatter_about};

/// Uniform numbers from 0 up to 1.
pub type Random<'a> = &'a mut dyn FnMut() -> f64;
