//! Shortest paths on one navmesh, and where to aim in order to follow one.

pub mod batch;
pub mod channel;
pub mod funnel;
pub mod hierarchy;
mod packing;
pub mod path_map;
pub mod repair;
pub mod search;
pub mod seeds;
mod triangle_set;
mod trimming;
pub mod window;
