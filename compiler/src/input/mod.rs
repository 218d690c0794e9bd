//! Reads and parses the scripts of a program, and puts typed text in their place.

pub mod load;
pub(crate) mod maps;
pub mod namespaces;
pub mod parsed;
pub mod plans;
pub mod scripts;
pub mod typed;
pub mod unrolled;
