//! Smart objects. A type's declarations become the layout of its state, and its behaviours become routines.

mod behavior;
pub mod blueprint;
mod commands;
mod deadlocks;
mod debug_info;
mod hands;
pub mod layout;
mod long_commands;
mod parts;
mod ranges;
pub mod routine;
mod spots;
mod state_commands;
