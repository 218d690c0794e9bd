//! Collects the warnings that are to be shown.

use crate::analysis::Analysis;
use crate::program::allowed::Allowed;
use crate::{Diagnostic, Span, limits};

pub struct Warnings<'w> {
    pub analysis: &'w Analysis<'w>,
    pub allowed: &'w Allowed,
    pub found: Vec<Diagnostic>,
}

impl Warnings<'_> {
    /// Whether such a warning would be shown. Some cost more to word than to find.
    pub fn wants(&self, code: &str, span: Span) -> bool {
        self.found.len() < limits::WARNINGS
            && !self.analysis.options.quiet.contains(&code)
            && self.analysis.is_authors(span)
            && !self.allowed.has(code, span)
            && !self.is_repeated(code, span)
    }

    /// Whether an earlier turn of a loop has had this warning.
    fn is_repeated(&self, code: &str, span: Span) -> bool {
        span.turn != 0
            && self.found.iter().any(|it| it.code == code && it.span.as_written() == span.as_written())
    }

    pub fn add(&mut self, warning: Diagnostic) {
        if self.wants(warning.code, warning.span) {
            self.found.push(warning);
        }
    }
}
