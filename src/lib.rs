//! The parts of the `crowdc` command that its tests and its benchmark call. Internal: there is no stable API.

#[doc(hidden)]
pub mod disk;
#[doc(hidden)]
pub mod explain;
#[doc(hidden)]
pub mod lsp;
#[doc(hidden)]
pub mod replacing;
#[doc(hidden)]
pub mod session;
#[doc(hidden)]
pub mod viewer;
