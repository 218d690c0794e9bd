//! Plans in WKT: geometries one after another, or a table with a column of them.

mod geometry;
mod table;

use geometry::{Content, content_of};
use table::Table;

use super::Feature;
use crate::diagnostic::Report;
use crate::{Diagnostic, FileId, Span};

const EXAMPLE: &str = "a plan is made of polygons such as `POLYGON ((0 0, 8 0, 8 5, 0 5, 0 0))`";

/// Reads one file of WKT. Its mistakes are added to `diagnostics`.
pub fn parse(file: FileId, text: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Feature> {
    let whole = Span::new(file, 0, text.len() as u32);
    let mut features = Vec::new();
    let mut report = Report::default();
    // Plain geometries may each take several lines.
    if !geometry::read(text, whole, &mut features, &mut report)
        && let Some(table) = Table::find(text, whole)
        && (table.is_whole() || content_of(text) == Content::Text)
    {
        features.clear();
        report = Report::default();
        for (cell, properties) in table.geometries(&mut report) {
            let before = features.len();
            geometry::read(text, cell, &mut features, &mut report);
            for feature in &mut features[before..] {
                feature.properties.clone_from(&properties);
            }
        }
    }
    if features.iter().all(|it| it.figures.is_empty()) && report.errors().is_empty() {
        let first_word =
            text.split_whitespace().next().filter(|word| text.starts_with(word)).unwrap_or_default();
        let start = Span { end: first_word.len() as u32, ..whole };
        report.add(Diagnostic::error("bad-plan", start, "this plan has no polygon").help(EXAMPLE));
    }
    report.deliver(diagnostics);
    features
}
