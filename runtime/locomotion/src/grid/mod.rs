//! The neighbour grid. It is sparse: the bodies are sorted by floor, by row and along the row, so empty ground costs
//! nothing. That order is called *grid order*, and a body's position in it is its *rank*.

pub mod keys;
pub mod neighbourhood;
pub mod newcomers;
pub mod rows;
pub mod scouting;
pub mod sorting;
pub mod sweep;
