//! The tables that the stages of lowering share. Nothing here lowers code.

pub mod agent_types;
pub mod building;
pub mod callables;
pub mod demand;
pub mod fingerprint;
pub mod locks;
pub mod machines;
pub mod object_types;
pub mod pools;
pub mod queries;
pub mod reporter;
pub mod resolution;
pub mod routines;
pub mod scene_data;
pub mod symbols;
pub mod top_values;
pub mod unit;
pub mod value;
