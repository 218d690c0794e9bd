//! Agent types and patterns. Each mix of types that an agent can have, an *archetype*, becomes a root machine.

mod archetype_code;
pub mod archetypes;
pub mod attribute_layout;
mod attribute_values;
mod groups;
mod lineage;
pub mod patterns;
mod question;
mod queue;
