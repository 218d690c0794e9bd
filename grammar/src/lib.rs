//! Lexers, grammars and syntax trees of crowdc's languages. Internal: this crate has no stable API.
//!
//! Nothing here knows of types or touches a file. A parser always returns a tree, with `Invalid`
//! nodes where the text was wrong, so that checking can go on.
#![forbid(unsafe_code)]

pub mod diagnostic;
pub mod expression;
pub mod hpts;
pub mod plan;
pub mod source;
pub mod vic;

pub use diagnostic::{Diagnostic, Severity};
pub use source::{FileId, Name, Source, Span};
