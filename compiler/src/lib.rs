//! Checks scripts and lowers them to the IR. Internal: this crate has no stable API.
//!
//! Meaning is written once, here: machines, `DO` bodies and actions all become plain functions
//! over a flat frame. The crate reads files only through [`Files`], and never prints.
#![forbid(unsafe_code)]

mod analysis;
pub mod builtins;
mod compilation;
pub mod diagram;
mod drawing;
mod input;
pub mod ir;
pub mod limits;
pub mod lints;
mod lower;
mod merged_machine;
pub mod notes;
mod options;
pub mod program;

pub use compilation::{Compilation, compile, compile_again};
pub use crowdc_grammar::source::normalised;
pub use crowdc_grammar::turns::locate as locate_in_loops;
pub use crowdc_grammar::{Diagnostic, FileId, Language, Severity, Source, Span};
pub use input::load::{Files, Texts, imports_of};
pub use input::parsed::Parsed;
pub use input::scripts::Tree;
pub use input::typed;
pub use lower::built_in_fields;
pub use notes::Reference;
pub use options::{Options, Viewpoint};
pub use program::decimal::Decimal;
pub use program::types::{EnumId, NAMED as NAMED_TYPES, Type};
pub use program::{Program, agents, compounds, crowd, frame, objects, scene, streets};
