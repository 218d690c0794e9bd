//! Moves vehicles on a network of lanes. It knows no script, and of people only who wants to cross. This crate is
//! internal, and has no stable API.
//!
//! A vehicle may stand only in a *bay*, a stretch of lane that nothing else sweeps. To go on, it needs a *permit* for
//! the whole *passage* to the next bay that has room for it. Where two permits conflict, the later one yields. So no
//! two vehicles touch, and the holder of the oldest permit can always move.
//!
//! Positions are read on each vehicle's own *odometer*, so that a gap is one subtraction.

mod claims;
mod closures;
mod crossings;
mod detours;
mod driving;
mod following;
mod goal;
mod gridlock;
mod lane_changing;
mod moving;
mod permits;
mod placing;
mod planner;
mod pose;
mod routing;
mod signals;
mod state;
mod traffic;
mod vehicle;

pub use crowdc_streets::{Crossing, Kind, Measures, Network};
pub use goal::{Arrival, Goal, Halt};
pub use placing::{Origin, Spot};
pub use planner::Planner;
pub use pose::Pose;
pub use signals::{Light, SignalState};
pub use state::State;
pub use traffic::{Outcome, Traffic};
pub use vehicle::{Hold, Log, Manner, Vehicle, VehicleId};
