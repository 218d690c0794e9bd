//! Runs a compiled program. Internal: this crate has no stable API.
//!
//! Agents decide in parallel on a world that stands still, and their effects are committed in the order of their
//! ids. No result depends on the engine, the number of threads, sleep or the clock.

mod builtins;
mod engine;
mod error;
mod externs;
mod floats;
mod inspect;
mod layout;
mod migrate;
mod state;
mod systems;
mod text;
mod value;
mod world;

pub use builtins::BUILTINS;
pub use crowdc_motion::{Island, Pose, traffic};
pub use engine::Backend;
#[cfg(feature = "aot")]
pub use engine::codegen::object::object_file;
pub use engine::hosted::HostThreads;
pub use engine::native::precompiled::Precompiled;
pub use error::{Denial, Fault, StartError};
pub use externs::HostFunction;
pub use floats::with_standard_floats;
pub use inspect::activities::Activity;
pub use inspect::agents::{AgentSight, MachineSight};
pub use inspect::body_states::{BodyState, Clip, Hand, HandTarget, Held, Reach};
pub use inspect::delays::{Attendance, Venue};
pub use inspect::objects::{ObjectState, Reading};
pub use inspect::parts::PartState;
pub use inspect::troubles::Trouble;
pub use inspect::vehicles::{FleetSight, VehicleSight};
pub use inspect::viewpoint::Respondent;
pub use inspect::whom::Whom;
pub use migrate::snapshot::{Piece, Snapshot};
pub use state::Tally;
pub use state::groups::GroupName;
pub use state::log::{Control, Happening, Loss, Lost, Phase};
pub use state::records::Figures;
pub use systems::deciding::scheduler::Budget;
pub use value::Value;
pub use world::{AgentPosition, GroupState, PlayerState, Prepared, Preparer, Settings, World};
