//! Values that must be known before the run, and the ranges that they must keep to.

use std::ops::RangeInclusive;

use crowdc_grammar::expression::{ExprId, ExprKind};
use crowdc_grammar::vic::tree::Points;
use crowdc_grammar::{Diagnostic, crossing};

use super::Code;
use crate::ir::Expr;
use crate::lower::context::value::{Expected, Value};
use crate::scene::Point;
use crate::{Type, limits};

impl Code<'_, '_> {
    /// A value that is known without running anything. After an error its type is `Invalid`.
    pub fn constant(&mut self, id: ExprId, expected: Expected) -> Value {
        let (statements, value) = self.captured(|code| code.expression(id, expected));
        let span = self.syntax(id).span;
        if value.ty == Type::Invalid || !expected.accepts(value.ty) {
            self.convert(value, expected, span);
            return Value::invalid();
        }
        if statements.is_empty() && value.words.iter().all(|word| word.constant().is_some()) {
            return self.convert(value, expected, span);
        }
        self.fail(match value.words.iter().find_map(Expr::certain_failure) {
            Some(failure) => Diagnostic::error("bad-value", span, failure),
            None => Diagnostic::error("not-constant", span, "this must be known before the run").help(
                "use numbers, constants and the built-in maths; a GLOBAL can hold what is drawn or changes",
            ),
        })
    }

    /// A constant number within a range. Gives `None` after reporting an error.
    pub fn number_in(&mut self, id: ExprId, what: &str, range: RangeInclusive<f64>) -> Option<f64> {
        let Expr::Float(number) = self.constant(id, Expected::Type(Type::Float)).word() else { return None };
        self.check_range(id, number, what, range).then_some(number)
    }

    pub fn check_range(&mut self, id: ExprId, number: f64, what: &str, range: RangeInclusive<f64>) -> bool {
        let fits = range.contains(&number);
        if !fits {
            let wanted = range_text(&range);
            let shown = if number.abs() < 1e15 { number.to_string() } else { format!("{number:e}") };
            self.fail(Diagnostic::error(
                "bad-value",
                self.syntax(id).span,
                format!("{what} must be {wanted}, not {shown}"),
            ));
        }
        fits
    }

    /// A constant whole number within a range, which may be written as `1e6`. Gives `None` after reporting an error.
    pub fn count_in(&mut self, id: ExprId, what: &str, range: RangeInclusive<u64>) -> Option<u64> {
        let value = self.constant(id, Expected::Number);
        let (number, count) = match (value.ty, value.word()) {
            (Type::Integer, Expr::Integer(count)) => (count as f64, count as u64),
            (_, Expr::Float(number)) if number.fract() == 0.0 => (number, number as u64),
            (_, Expr::Float(number)) => {
                let message = format!("{what} must be a whole number, not {number}");
                self.fail(Diagnostic::error("bad-value", self.syntax(id).span, message));
                return None;
            }
            _ => return None,
        };
        self.check_range(id, number, what, *range.start() as f64..=*range.end() as f64).then_some(count)
    }

    /// A value that is drawn for each member.
    pub fn drawn(
        &mut self,
        id: Option<ExprId>,
        default: f64,
        what: &str,
        range: RangeInclusive<f64>,
    ) -> Expr {
        let Some(id) = id else { return Expr::Float(default) };
        let value = self.value(id, Expected::Number);
        if value.ty == Type::Invalid {
            return Expr::Float(default);
        }
        let word = value.widened(Type::Float).word();
        if let Expr::Float(number) = word {
            self.check_range(id, number, what, range);
        }
        self.kept(Type::Float, word)
    }

    /// A constant point. Gives `None` after reporting an error.
    pub fn fixed_point(&mut self, id: ExprId) -> Option<Point> {
        let [Expr::Float(x), Expr::Float(y)] = self.constant(id, Expected::Type(Type::Vec)).words[..] else {
            return None;
        };
        let range = -limits::COORDINATE..=limits::COORDINATE;
        [x, y].iter().all(|&part| self.check_range(id, part, "a coordinate", range.clone())).then_some([x, y])
    }

    /// A point's x, y and height. Gives `None` after reporting an error.
    pub fn fixed_spot(&mut self, id: ExprId) -> Option<[f64; 3]> {
        let [x, y] = self.fixed_point(id)?;
        let height = self.as_written(id, |code, id| match code.syntax(id).kind {
            ExprKind::Point { height: Some(id), .. } => code
                .number_in(id, "a coordinate", -limits::COORDINATE..=limits::COORDINATE)
                .map(|it| it / code.script.per_metre),
            _ => Some(0.0),
        });
        Some([x, y, height?])
    }

    /// The height of a constant point, if one is written.
    pub fn written_height(&mut self, id: ExprId) -> Option<f64> {
        let ExprKind::Point { height: Some(_), .. } = self.syntax(id).kind else { return None };
        Some(self.fixed_spot(id)?[2])
    }

    /// A constant polygon. Two points are the corners of a box. Gives `None` after reporting an error.
    pub fn outline(&mut self, list: &Points) -> Option<Vec<Point>> {
        let points: Vec<_> = list.points.iter().map(|&id| self.fixed_point(id)).collect();
        let mut points: Vec<_> = points.into_iter().collect::<Option<_>>()?;
        if let [one, opposite] = points[..] {
            points = corners(one, opposite);
        }
        points.dedup();
        if points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        let origin = *points.first()?;
        let turns = |pair: &[Point]| {
            let [[ax, ay], [bx, by]] = [pair[0], pair[1]].map(|[x, y]| [x - origin[0], y - origin[1]]);
            ax * by != ay * bx
        };
        if !points.windows(2).any(turns) {
            let error = Diagnostic::error("bad-value", list.span, "these points enclose no area");
            self.fail(error.help("give two opposite corners of a box, or the corners of a polygon in order"));
            return None;
        }
        let checked = crossing::check(&points, self.script.per_metre, list.span);
        checked.map_err(|error| self.fail(*error)).ok().map(|()| points)
    }
}

pub fn range_text(range: &RangeInclusive<f64>) -> String {
    match (*range.start(), *range.end()) {
        (least, f64::INFINITY) => format!("at least {least}"),
        (f64::NEG_INFINITY, most) => format!("at most {most}"),
        (least, most) => format!("from {least} to {most}"),
    }
}

pub fn corners([x0, y0]: Point, [x1, y1]: Point) -> Vec<Point> {
    let left = x0.min(x1);
    let right = x0.max(x1);
    let bottom = y0.min(y1);
    let top = y0.max(y1);
    vec![[left, bottom], [right, bottom], [right, top], [left, top]]
}
