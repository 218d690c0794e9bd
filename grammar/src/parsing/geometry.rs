//! Builds the points and units that `.vic` and `.sobj` files share.

use super::builder::Builder;
use super::wording::{decimal_comma, quoted};
use crate::expression::{ExprId, ExprKind};
use crate::{Diagnostic, Name};

impl Builder<'_> {
    /// How many of the unit make a metre.
    pub fn per_metre(&mut self, unit: &Name) -> Option<f64> {
        match unit.text.to_uppercase().as_str() {
            "METERS" | "METRES" | "M" => Some(1.0),
            "CM" => Some(100.0),
            "MM" => Some(1000.0),
            "FEET" => Some(1.0 / 0.3048),
            "INCHES" => Some(1.0 / 0.0254),
            _ => {
                let message = format!(
                    "expected `METERS`, `CM`, `MM`, `FEET` or `INCHES`, found {}",
                    quoted(&unit.text)
                );
                self.report.add(Diagnostic::error("syntax", unit.span, message));
                None
            }
        }
    }

    pub fn point(&mut self, from: usize, coordinates: Vec<ExprId>, to: usize) -> ExprId {
        let input = self.input;
        let span = |id: ExprId| self.expressions[id].span;
        let gap = |pair: &[ExprId]| &input.text[span(pair[0]).end as usize..span(pair[1]).start as usize];
        // `(1,5 2)` is not `(1 5 2)`: a comma among spaces, with a digit on each side, is a decimal one.
        let is_number = |id| matches!(self.expressions[id].kind, ExprKind::Integer(_));
        let is_tight = |pair: &&[ExprId]| gap(pair) == "," && is_number(pair[0]) && is_number(pair[1]);
        let is_mixed = coordinates.len() > 3 || coordinates.windows(2).any(|pair| gap(pair) != ",");
        let decimal = coordinates.windows(2).find(is_tight).filter(|_| is_mixed);
        let kind = match (decimal, coordinates.as_slice()) {
            (Some(pair), _) => {
                let number = span(pair[0]).to(span(pair[1]));
                self.report
                    .add(decimal_comma(&input.text[number.start as usize..number.end as usize], number));
                ExprKind::Invalid
            }
            (_, &[x, y]) => ExprKind::Point { x, height: None, y },
            (_, &[x, height, y]) => ExprKind::Point { x, height: Some(height), y },
            (_, all) => {
                if !all.iter().any(|&id| matches!(self.expressions[id].kind, ExprKind::Invalid)) {
                    let message = format!("a point has 2 or 3 coordinates, but this one has {}", all.len());
                    let error = Diagnostic::error("bad-point", input.span_of(from, to), message);
                    self.report.add(error.help("write `(x y)` or `(x height y)`"));
                }
                ExprKind::Invalid
            }
        };
        self.expression(from, kind, to)
    }
}
