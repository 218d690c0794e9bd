//! The `.hpts` language: what one agent does.

pub mod tree;

use crate::{Diagnostic, FileId};

/// Parses one file. Its mistakes are added to `diagnostics`.
pub fn parse(_file: FileId, _text: &str, _diagnostics: &mut Vec<Diagnostic>) -> tree::Module {
    todo!()
}
