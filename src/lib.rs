//! A compiler and real-time runtime for crowd behaviour, to run inside your own loop.
//!
//! [`Scripts`] compile to a [`Program`], of which any number of [`World`]s can be made.
//!
//! ```
//! use crowdc::{Scripts, Settings, World};
//!
//! let program = Scripts::new()
//!     .text("hall.vic", "WALKABLE (0 0) (20 10)  exit REGION (19 4) (20 6)
//!                        GROUP visitors SIZE 50 GOES TO exit LEAVES")
//!     .compile()?;
//! let mut world = World::new(&program, &Settings::new())?;
//! while !world.is_over() {
//!     world.step()?;
//!     for agent in world.agents() {
//!         assert!(agent.position[0] <= 20.0);
//!     }
//! }
//! # Ok::<(), crowdc::Error>(())
//! ```
//!
//! Lengths are in metres and times in seconds. A position is x, y and height. An agent goes by its id, which counts
//! from 1 and is never used again.
//!
//! | To | Use |
//! |---|---|
//! | Draw the plan, the agents and the objects | [`Scene`], [`AgentView`], [`Object`] |
//! | Animate people | [`BodyState`], and the module `figures` |
//! | Draw them between two steps | [`Interpolator`] |
//! | Add, move and remove parts of the level | [`LevelChange`], [`Preparation`], [`Loss`] |
//! | Write a trajectory, a trace, measures or a summary | [`Recording`], with a [`Recorder`] for each output |
//! | Run many seeds, and estimate what they record | [`Study`] |
//! | Compare options | [`Sweep`], [`Comparison`] |
//! | Edit by typing, and rewind | [`Session`] |
//!
//! | Feature | Default | |
//! |---|---|---|
//! | `jit` | on | Native code, by Cranelift. Without it the interpreter runs, and gives the same results. |
//! | `aot` | on | [`Program`]'s `object_file`, and `crowdc build`. A host needs no feature to run [`Precompiled`] code. |
//! | `figures` | on | The module `figures`: poses, and shots in glTF and USD. |
//! | `viewer` | on | The module `viewer`: a replay as one HTML page, and the server of the live page. |
//! | `report` | on | The module `report`: the plan as SVG, and a study's report as one HTML page. |
//! | `cli` | on | The `crowdc` command, and the modules `lsp` and `explain`. It turns `viewer` and `report` on. A host needs none of it. |
//!
//! What these pages show keeps working in later releases. The `crowdc-*` crates are internal.
#![warn(missing_docs)]

mod api;
mod disk;
#[cfg(feature = "cli")]
pub mod explain;
#[cfg(feature = "figures")]
pub mod figures;
mod interpolator;
#[cfg(feature = "cli")]
pub mod lsp;
mod recorders;
#[cfg(feature = "report")]
pub mod report;
mod spreadsheet;
mod studies;
#[cfg(feature = "viewer")]
pub mod viewer;

// The Python package holds the command in its one copy of the engine. `src/cli/` names the library as any host does.
#[cfg(feature = "command")]
extern crate self as crowdc;
#[cfg(feature = "command")]
mod cli;
#[cfg(feature = "command")]
#[doc(hidden)]
pub use cli::{Allocator as CommandAllocator, main as command};

/// The manual's examples run as tests.
#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../docs/player.md")]
struct PlayerManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/games.md")]
struct Games;

pub use api::{
    Activity, Agent, AgentView, Attendance, Building, Check, Control, Diagnostic, Drawing, Ending, Error,
    ErrorKind, Event, Fleet, Floor, Footprint, Group, Happening, HeightMap, Island, Label, Language,
    LevelChange, Light, Loss, LossKind, Machine, Membership, Object, Paint, Part, Place, Player, Polygon,
    Preparation, Program, Purpose, Reading, Report, Revision, RunningMachine, Scene, Scripts, Session,
    Settings, Shape, Snapshot, Stairs, Statistics, StopLine, Stopped, Streets, Stripe, Summary, Test,
    Timings, Trouble, Vehicle, VehicleKind, VehicleView, Venue, World, mesh_file,
};
#[doc(inline)]
pub use crowdc_compiler::ir::HandShape;
#[doc(inline)]
pub use crowdc_runtime::{BodyState, Clip, Hand, HandTarget, Held, Reach};
pub use interpolator::Interpolator;
pub use recorders::{
    Measure, People, Person, Recorder, Recording, SummaryJson, Trace, Trajectory, Update, VehicleTrajectory,
};
pub use studies::{
    Alternative, Comparison, Constants, Difference, Estimate, Interval, Outcome, Percentile, Study, Sweep,
};

/// A value of a script: an argument, a result, or what a variable holds.
///
/// ```
/// use crowdc::Value;
///
/// assert_eq!(Value::from(1.5), Value::Float(1.5));
/// assert_eq!(Value::from("exit"), Value::Text("exit".into()));
/// ```
#[doc(inline)]
pub use crowdc_runtime::Value;

/// Native code that was compiled ahead of time, for [`Settings::precompiled`]. A host links the object file from
/// `crowdc build`, and declares its symbol:
///
/// ```
/// unsafe extern "C" {
///     safe static crowdc_code: crowdc::Precompiled;
/// }
/// ```
#[doc(inline)]
pub use crowdc_runtime::Precompiled;
