//! Floor plans in WKT: geometries one after another, or a table with a column of them.

mod geometry;
mod table;

use geometry::{Content, content_of};
use table::Table;

use crate::diagnostic::Report;
use crate::{Diagnostic, FileId, Span};

/// The greatest magnitude of a coordinate.
pub const MAX_COORDINATE: f64 = 1e9;

/// The deepest nesting of collections.
pub const MAX_NESTING: usize = 64;

const EXAMPLE: &str = "a plan is made of polygons such as `POLYGON ((0 0, 8 0, 8 5, 0 5, 0 0))`";

/// Rings are open, have no point twice in a row, and keep the winding that they were written in.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    pub outline: Vec<[f64; 2]>,
    pub holes: Vec<Vec<[f64; 2]>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub polygons: Vec<Polygon>,
    /// The least and the greatest Z value, if there are any.
    pub heights: Option<[f64; 2]>,
}

/// Reads one file. Its mistakes are added to `diagnostics`.
pub fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Plan {
    let whole = Span::new(file, 0, text.len() as u32);
    let mut plan = Plan::default();
    let mut report = Report::default();
    if !geometry::read(text, whole, &mut plan, &mut report)
        && let Some(table) = Table::find(text, whole)
// Plain geometries may each take several lines.
&& (table.is_whole() || content_of(text) == Content::Text)
    {
        plan = Plan::default();
        report = Report::default();
        for cell in table.geometries(&mut report) {
            geometry::read(text, cell, &mut plan, &mut report);
        }
    }
    if plan.polygons.is_empty() && report.errors().is_empty() {
        let first_word =
            text.split_whitespace().next().filter(|word| text.starts_with(word)).unwrap_or_default();
        let start = Span { end: first_word.len() as u32, ..whole };
        report.add(Diagnostic::error("bad-plan", start, "this plan has no polygon").help(EXAMPLE));
    }
    report.deliver(diagnostics);
    plan
}
