//! Indents the rows of code, by the structure of each language.

mod hpts;
mod sobj;
mod vic;

pub use hpts::hpts;
pub use sobj::sobj;
pub use vic::vic;
