//! Runs a compiled program: the two engines and the world. Internal: this crate has no stable API.
//!
//! Agents decide in parallel on a still world, and their effects land in the order of their ids. No
//! result depends on the engine, the number of threads, sleep or the clock.

mod context;
mod effects;
mod engine;
mod focus;
mod groups;
mod host;
mod kin;
mod listed;
mod mail;
mod mind;
mod orders;
mod random;
mod resources;
mod stage;
mod things;
mod world;

pub use effects::{Control, Happening, Phase};
pub use engine::Backend;
pub use groups::GroupName;
pub use things::{ObjectState, PartState};
pub use world::{AgentSight, MachineSight};
pub use world::{AgentState, Budget, Fault, GroupState, Settings, Snapshot, StartError, Tally, Whom, World};
