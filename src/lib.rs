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
//! | Feature | Default | |
//! |---|---|---|
//! | `jit` | on | Native code, by Cranelift. Without it the interpreter runs, and gives the same results. |
//! | `cli` | on | The `crowdc` command, with its shell, editor server and viewer. A host needs none of it. |
//!
//! What these pages show keeps working in later releases. Hidden items and the `crowdc-*` crates are internal.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]
#![warn(missing_docs)]

mod api;
#[doc(hidden)]
pub mod disk;
#[cfg(feature = "cli")]
mod replacing;

// These are the command's, and are public only for its tests and its benchmark.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod explain;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod lsp;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod session;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod viewer;

/// The manual's example runs as a test.
#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

pub use api::{
    Activity, Agent, Diagnostic, Error, ErrorKind, Event, Happening, Object, Part, Program, Scripts,
    Settings, World,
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
