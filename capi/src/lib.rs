//! The C API. `cbindgen.toml` has the rules that the header begins with.
//!
//! Every function here is unsafe for one reason, and has one contract: each pointer is null, or else points to what
//! its type and its count say, and each handle is one that has been given out and not freed.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

mod bodies;
mod builders;
mod control;
mod interpolator;
mod jobs;
mod level;
mod names;
mod players;
mod queries;
mod status;
mod stopped;
mod value;
mod vehicles;
mod world;

pub use bodies::*;
pub use builders::*;
pub use control::*;
pub use interpolator::*;
pub use level::*;
pub use players::*;
pub use queries::*;
pub use status::*;
pub use stopped::*;
pub use value::*;
pub use world::*;
