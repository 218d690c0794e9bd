//! The geometry that crowdc's levels, navigation and locomotion share. This crate is internal, and has no
//! stable API.

mod area_index;
mod bounds;
mod box_tree;
mod clearance;
pub mod fixed_point;
mod relief;
mod ring;
mod seam;
mod segment;
mod shape;
mod solids;
mod world;

pub use area_index::AreaIndex;
pub use bounds::Bounds;
pub use box_tree::BoxTree;
pub use clearance::{Clearance, MAX_RADIUS, MIN_RADIUS, TOLERANCE};
pub use relief::{Facet, Relief, Sample};
pub use ring::{clip_left, ring_contains, triangle_area};
pub use seam::Seam;
pub use segment::{Segment, Span, edges};
pub use shape::{Area, Shape};
pub use solids::Solids;
pub use world::{Location, WORLD_LIMIT, confine};
