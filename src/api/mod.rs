//! The core of the library. Only these modules can reach the runtime's world, so the recorders, the viewer and the
//! command need nothing that a host does not have.

mod agents;
mod control;
mod diagnostic;
mod edit;
mod error;
mod events;
mod inspect;
mod objects;
mod project;
mod scene;
mod scripts;
mod session;
mod settings;
mod snapshot;
mod snippet;
mod study;
mod summary;
mod tests;
mod world;

pub use agents::{Activity, Agent, AgentView, Membership, RunningMachine};
pub use diagnostic::{Diagnostic, Label};
pub use edit::Report;
pub use error::{Error, ErrorKind};
pub use events::{Event, Happening};
pub use objects::{Footprint, Object, Part, Reading};
pub use scene::{Floor, Machine, Place, Polygon, Revision, Scene, Stairs};
pub use scripts::{Check, Language, Program, Purpose, Scripts};
pub use session::{Drawing, Session};
pub use settings::Settings;
pub use snapshot::Snapshot;
pub use study::{Estimate, Study};
pub use summary::{Ending, Group, Statistics, Summary, Timings, Trouble};
pub use tests::Test;
pub use world::World;
