//! Experiments on the walking model, and what people did in the same ones. `docs/validation.md` shows them.

pub mod experiments;
pub mod measured;
mod trial;

pub use trial::{Run, mean_over_seeds};
