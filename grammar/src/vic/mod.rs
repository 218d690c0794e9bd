//! The `.vic` language: the scene and the crowd.

pub mod tree;

use crate::{Diagnostic, FileId};

/// Parses one file. Its mistakes are added to `diagnostics`.
pub fn parse(_file: FileId, _text: &str, _diagnostics: &mut Vec<Diagnostic>) -> tree::Module {
    todo!()
}
