//! The questions that a traveller can ask. Each row of this list uses only itself and those before it.
//!
//! | Module | Answers |
//! |---|---|
//! | `traveller` | Which terrain is mine? |
//! | `maps`, `beacons`, `large_rooms` | Which way is a place: by its path map, or in a large room by the hierarchy? |
//! | `arriving` | Am I at the goal? |
//! | `way_out` | Where is the nearest free ground, if I stand in a wall? |
//! | `walks` | Can I walk to the goal on this floor, and how far is it? |
//! | `legs`, `trace` | Where do I aim next? What line would I walk? |
//! | `course`, `skirting` | Which bottlenecks lie on my path? How do I get round costly ground? |
//! | `links`,  `costs_to_go` | Which stairs and passages can I use, and what is the cost from each to the goal? |
//! | `options` | Which routes can I choose from? |
//! | `approach` | Where do I aim on the way to a link, or through an object? |
//! | `escape`, `barrier` | Which side of a closed place do I leave by? What blocks my route? |

pub mod approach;
mod arriving;
pub mod barrier;
mod beacons;
mod costs_to_go;
pub mod course;
pub mod escape;
mod large_rooms;
pub mod legs;
pub mod links;
mod maps;
pub mod options;
pub mod skirting;
mod trace;
pub(crate) mod traveller;
mod walks;
mod way_out;
