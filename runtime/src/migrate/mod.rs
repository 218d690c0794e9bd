//! Snapshots, and the migration of a state from one program to another.
//!
//! An edit, a restored file and a rewind are one operation. A snapshot holds the state and a schema, which names
//! all that the state refers to by number. An id map pairs that schema with the new program's.

pub mod agents;
mod body_language;
pub mod format_1;
pub mod frames;
pub mod groups;
pub mod id_map;
mod in_place;
pub mod locations;
pub mod losses;
mod messagepack;
pub mod objects;
pub mod population;
pub mod schema;
pub mod snapshot;
pub mod validation;
mod values;
