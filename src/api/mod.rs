//! The core of the library. Only these modules can reach the runtime's world, so the recorders, the viewer and the
//! command need nothing that a host does not have.

mod agents;
mod change;
mod control;
mod diagnostic;
mod edit;
mod error;
mod events;
mod heights;
mod inspect;
mod level;
mod losses;
mod objects;
mod pieces;
mod project;
mod scene;
mod scheduling;
mod scripts;
mod session;
mod settings;
mod snapshot;
mod snippet;
mod stopped;
mod summary;
mod tests;
mod world;

pub use agents::{Activity, Agent, AgentView, Attendance, Membership, RunningMachine, Venue};
pub use change::LevelChange;
pub use diagnostic::{Diagnostic, Label};
pub use edit::Report;
pub use error::{Error, ErrorKind};
pub use events::{Event, Happening};
pub use heights::{HeightMap, mesh_file};
pub use level::Preparation;
pub use losses::{Loss, LossKind};
pub use objects::{Footprint, Object, Part, Reading};
pub use scene::{Floor, Island, Machine, Place, Polygon, Revision, Scene, Stairs};
pub(crate) use scheduling::run_in_order;
pub use scripts::{Check, Language, Program, Purpose, Scripts};
pub use session::{Drawing, Session};
pub use settings::Settings;
pub use snapshot::Snapshot;
pub use stopped::Stopped;
pub use summary::{Ending, Group, Statistics, Summary, Timings, Trouble};
pub use tests::Test;
pub use world::World;
