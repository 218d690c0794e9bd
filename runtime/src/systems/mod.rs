//! The systems that change the state. Each is a struct of borrows, whose fields say what it reads and writes.
//! `world/step.rs` puts them in order.

pub mod commit;
pub mod deciding;
pub mod events;
pub mod failed_turns;
pub mod groups;
pub mod list_changes;
pub mod lookouts;
pub mod movement;
pub mod objects;
pub mod orders;
pub mod queueing;
pub mod spawning;
