//! The warnings that a script's comments switch off.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Diagnostic, FileId, Severity, Span};

/// The code of every warning, whichever stage gives it.
pub const WARNINGS: [&str; 24] = [
    "bad-model",
    "bad-value",
    "deadlock",
    "empty-case",
    "in-wall",
    "misplaced",
    "missing-attribute",
    "missing-case",
    "moved",
    "never-awaited",
    "never-fires",
    "never-raised",
    "never-true",
    "no-effect",
    "no-timegate",
    "passed-over",
    "plan-size",
    "unclear-event",
    "unknown-code",
    "unknown-status",
    "unreachable-goal",
    "unreachable-state",
    "unused-name",
    "unused-value",
];

/// The stretches of text in which each code is allowed.
#[derive(Clone, Debug, Default)]
pub struct Allowed {
    /// The end of a line, by the code and the line's start.
    pub(crate) lines: BTreeMap<(&'static str, FileId, u32), u32>,
    pub(crate) files: BTreeSet<(&'static str, FileId)>,
}

pub(crate) fn known(word: &str) -> Option<&'static str> {
    WARNINGS.into_iter().find(|code| *code == word)
}

impl Allowed {
    pub(crate) fn has(&self, code: &str, span: Span) -> bool {
        let Some(code) = known(code) else { return false };
        let line = self.lines.range((code, span.file, 0)..=(code, span.file, span.start)).next_back();
        self.files.contains(&(code, span.file)) || line.is_some_and(|(_, &end)| span.start < end)
    }

    pub fn covers(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.severity == Severity::Warning && self.has(diagnostic.code, diagnostic.span)
    }
}
