//! Many runs: their seeds and options, and the statistics over them.

mod comparison;
mod estimates;
mod study;
mod sweep;
mod table;

pub use comparison::{Alternative, Comparison, Difference, Outcome};
pub use estimates::{Estimate, Interval, Percentile};
pub use study::Study;
pub use sweep::{Constants, Sweep};
