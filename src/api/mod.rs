//! The library that hosts embed, and on which the command stands.

mod changing;
mod error;
mod events;
pub(crate) mod project;
mod reading;
mod scripts;
mod settings;
mod steering;
mod world;
pub(crate) mod wrapping;

pub use changing::Report;
pub use error::{Diagnostic, Error, ErrorKind, Problem};
pub use events::{Event, Happening};
pub use reading::{Activity, Agent, Object, Part};
pub use scripts::{Program, Scripts};
pub use settings::Settings;
pub use world::World;
