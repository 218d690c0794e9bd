//! Shortest paths on one navmesh, and where to aim in order to follow one.

pub mod channel;
pub mod funnel;
pub mod hierarchy;
pub mod path_map;
pub mod search;
pub mod seeds;
mod trimming;
pub mod window;
