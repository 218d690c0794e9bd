//! Lexers, grammars and syntax trees of crowdc's languages. Internal: this crate has no stable API.
//!
//! Nothing here knows of types or touches a file. A parser always returns a tree, with `Invalid`
//! nodes where the text was wrong, so that checking can go on.
#![forbid(unsafe_code)]

pub mod crossing;
pub mod diagnostic;
mod encoding;
pub mod expression;
pub mod format;
pub mod hpts;
mod language;
mod parsing;
pub mod plan;
pub mod sobj;
pub mod source;
pub mod table;
pub mod token;
pub mod turns;
pub mod vic;

pub use diagnostic::{Diagnostic, Severity};
pub use language::Language;
pub use source::{FileId, Name, Source, Span};

/// The most characters that a name may have.
pub const MAX_NAME_LENGTH: usize = 256;
