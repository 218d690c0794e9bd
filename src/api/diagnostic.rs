//! Errors and warnings at a place in a script.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crowdc_compiler::{self as compiler, Severity, Source, Span};

/// An error or a warning at a place in a script. It displays as `file:line:column: error[code]: message`.
///
/// ```
/// let error = crowdc::Scripts::new().text("a.vic", "GROUP g IN hall").compile().unwrap_err();
/// let found = &error.diagnostics()[0];
/// assert_eq!((found.code, found.line, found.column), ("unknown-place", 1, 12));
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The script's path, as it was given or imported.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1, in characters.
    pub column: usize,
    /// False for a warning.
    pub is_error: bool,
    /// The code stays the same from release to release, and `crowdc explain` says more about it.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// How to put it right.
    pub help: Option<String>,
    pub(super) sources: Arc<[Source]>,
    /// The compiler's diagnostic, whose spans refer to `sources`.
    pub(super) original: compiler::Diagnostic,
}

/// A piece of a script that a [`Diagnostic`] points at, with the text that is needed to quote it.
///
/// ```
/// let error = crowdc::Scripts::new().text("a.vic", "GROUP g IN hall").compile().unwrap_err();
/// let label = &error.diagnostics()[0].labels()[0];
/// assert_eq!(&label.source[label.bytes.clone()], "hall");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label<'d> {
    /// The script's path.
    pub file: &'d str,
    /// The script's whole text, as it was compiled.
    pub source: &'d str,
    /// Where the piece lies in `source`.
    pub bytes: Range<usize>,
    /// A few words to show beside the piece.
    pub note: Option<&'d str>,
}

impl Diagnostic {
    /// The place of the problem, and then any other places that explain it, in the order of the scripts.
    pub fn labels(&self) -> Vec<Label<'_>> {
        let mut related: Vec<_> = self.original.related.iter().collect();
        related.sort_by_key(|(span, _)| *span);
        let mut labels = Vec::from_iter(self.label(self.original.span, self.original.label.as_deref()));
        labels.extend(related.into_iter().filter_map(|(span, note)| self.label(*span, Some(note))));
        labels
    }

    fn label<'d>(&'d self, span: Span, note: Option<&'d str>) -> Option<Label<'d>> {
        let source = self.sources.get(span.file.0 as usize)?;
        let bytes = span.start as usize..span.end as usize;
        Some(Label { file: &source.name, source: &source.text, bytes, note })
    }

    pub(super) fn list(sources: &Arc<[Source]>, all: &[compiler::Diagnostic]) -> Vec<Diagnostic> {
        let located = compiler::locate_in_loops(sources, all.iter().cloned());
        located.into_iter().map(|found| Diagnostic::new(sources, found)).collect()
    }

    pub(super) fn new(sources: &Arc<[Source]>, original: compiler::Diagnostic) -> Diagnostic {
        let source = sources.get(original.span.file.0 as usize);
        let (line, column) = source.map_or((1, 1), |source| source.line_and_column(original.span.start));
        Diagnostic {
            file: source.map(|source| source.name.clone()).unwrap_or_default(),
            line,
            column,
            is_error: original.severity == Severity::Error,
            code: original.code,
            message: original.message.clone(),
            help: original.help.clone(),
            sources: sources.clone(),
            original,
        }
    }
}

/// Compares the public fields, and not the rest of the scripts' text.
impl PartialEq for Diagnostic {
    fn eq(&self, other: &Diagnostic) -> bool {
        self.file == other.file
            && self.line == other.line
            && self.column == other.column
            && self.is_error == other.is_error
            && self.code == other.code
            && self.message == other.message
            && self.help == other.help
    }
}

impl Eq for Diagnostic {}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Diagnostic")
            .field("file", &self.file)
            .field("line", &self.line)
            .field("column", &self.column)
            .field("is_error", &self.is_error)
            .field("code", &self.code)
            .field("message", &self.message)
            .field("help", &self.help)
            .finish()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Diagnostic { file, line, column, code, message, .. } = self;
        let severity = if self.is_error { "error" } else { "warning" };
        write!(f, "{file}:{line}:{column}: {severity}[{code}]: {}", message.replace('\n', " "))
    }
}
