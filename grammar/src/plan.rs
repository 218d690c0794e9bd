//! Floor plans in WKT.

use crate::{Diagnostic, FileId};

/// Rings are open, have no point twice in a row, and keep the winding that they were written in.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    pub outline: Vec<[f64; 2]>,
    pub holes: Vec<Vec<[f64; 2]>>,
}

/// Reads the polygons of one file. Its mistakes are added to `diagnostics`.
pub fn parse(_file: FileId, _text: &str, _diagnostics: &mut Vec<Diagnostic>) -> Vec<Polygon> {
    todo!()
}
