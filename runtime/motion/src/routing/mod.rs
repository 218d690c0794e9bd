//! Routing: turns each body's order into a point to aim at. It is the only code that knows both routes and bodies.

mod by_slot;
pub mod choice;
pub mod comers;
pub mod itinerary;
mod keeping_right;
pub mod navigator;
pub mod new_walls;
pub mod orders;
pub mod prospects;
pub mod queueing;
pub mod router;
pub mod state;
mod steering;
pub mod trips;
mod weighing;
