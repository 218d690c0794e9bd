//! The language server, as an editor meets it.

mod bad_input;
mod built_ins;
mod completion;
mod data;
mod diagnostics;
mod editor;
mod fixes;
mod loops;
mod navigation;
mod plans;
mod protocol;
mod reading;
mod renaming;
mod town;
