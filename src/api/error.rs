//! What goes wrong, as data.

use std::fmt;
use std::sync::Arc;

use crowdc_compiler::{self as compiler, Severity, Source};
use crowdc_runtime::{Denial, Fault, StartError};

/// An error or a warning at a place in a script. It displays as `file:line:column: error[code]: message`.
///
/// ```
/// let error = crowdc::Scripts::new().text("a.vic", "GROUP g IN hall").compile().unwrap_err();
/// let found = &error.diagnostics()[0];
/// assert_eq!((found.code, found.line, found.column), ("unknown-place", 1, 12));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// As it was given or imported.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// Otherwise it is a warning.
    pub is_error: bool,
    /// It stays the same from release to release, and `crowdc explain` says more about it.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The way out.
    pub help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn list(sources: &[Source], all: &[compiler::Diagnostic]) -> Vec<Diagnostic> {
        all.iter().map(|found| Diagnostic::new(sources, found)).collect()
    }

    pub(crate) fn new(sources: &[Source], found: &compiler::Diagnostic) -> Diagnostic {
        let source = sources.get(found.span.file.0 as usize);
        let (line, column) = source.map_or((1, 1), |source| source.line_and_column(found.span.start));
        Diagnostic {
            file: source.map(|source| source.name.clone()).unwrap_or_default(),
            line,
            column,
            is_error: found.severity == Severity::Error,
            code: found.code,
            message: found.message.clone(),
            help: found.help.clone(),
        }
    }

    pub(crate) fn severity(&self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Diagnostic { file, line, column, code, message, .. } = self;
        write!(f, "{file}:{line}:{column}: {}[{code}]: {}", self.severity(), message.replace('\n', " "))
    }
}

/// What sort of [`Error`] it is. After any but `RunTime`, nothing has changed.
///
/// ```
/// use crowdc::{ErrorKind, Scripts, Settings, World};
///
/// let program = Scripts::new().text("a.vic", "GROUP g SIZE 2").compile()?;
/// let mut world = World::new(&program, &Settings::new())?;
/// assert_eq!(world.remove_agent(3).unwrap_err().kind(), ErrorKind::NoAgent);
/// # Ok::<(), crowdc::Error>(())
/// ```
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The scripts or their plan have errors.
    Scripts,
    /// An `EXTERN FUNCTION` has not been provided, or with another signature.
    Extern,
    /// A script or a function of the host's has failed while it ran.
    RunTime,
    /// No agent has that id, or it has left.
    NoAgent,
    /// The scripts have nothing of that name.
    NoName,
    /// A value has the wrong type, or is out of range.
    Argument,
    /// It cannot be done: a file or snapshot cannot be read, a limit is reached, or an edit does not fit the world.
    Refused,
}

/// Why a call has failed. It displays as its message, or as its diagnostics, one on each line.
///
/// ```
/// let error = crowdc::Scripts::new().text("a.vic", "GROUP g IN hall").compile().unwrap_err();
/// assert_eq!(error.kind(), crowdc::ErrorKind::Scripts);
/// assert!(error.to_string().starts_with("a.vic:1:12: error[unknown-place]"));
/// ```
pub struct Error {
    kind: ErrorKind,
    diagnostics: Vec<Diagnostic>,
    pub(crate) problem: Problem,
}

/// An error with all that it takes to show it with its source.
#[doc(hidden)]
pub enum Problem {
    Scripts(Arc<[Source]>, Vec<compiler::Diagnostic>),
    Fault(Arc<[Source]>, Box<Fault>),
    Other(String),
}

impl Problem {
    pub(crate) fn of(sources: &Arc<[Source]>, error: StartError) -> Problem {
        match error {
            StartError::Scene(diagnostics) => Problem::Scripts(sources.clone(), diagnostics),
            StartError::Fault(fault) => Problem::Fault(sources.clone(), fault.into()),
            StartError::System(why) | StartError::Refused(why) => Problem::Other(why),
        }
    }
}

impl Error {
    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The places in the scripts that are to blame, if any are. After `compile` the warnings are among them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn new(kind: ErrorKind, why: impl Into<String>) -> Error {
        Error { kind, diagnostics: Vec::new(), problem: Problem::Other(why.into()) }
    }

    pub(crate) fn of(problem: Problem) -> Error {
        let (kind, diagnostics) = match &problem {
            Problem::Scripts(sources, found) => {
                let is_the_hosts = found.iter().all(|it| it.code == "missing-extern");
                (
                    if is_the_hosts { ErrorKind::Extern } else { ErrorKind::Scripts },
                    Diagnostic::list(sources, found),
                )
            }
            Problem::Fault(sources, fault) => {
                (ErrorKind::RunTime, Diagnostic::list(sources, &[fault.diagnostic()]))
            }
            Problem::Other(_) => (ErrorKind::Refused, Vec::new()),
        };
        Error { kind, diagnostics, problem }
    }

    pub(crate) fn denied(sources: &Arc<[Source]>, denial: Denial) -> Error {
        match denial {
            Denial::NoAgent(why) => Error::new(ErrorKind::NoAgent, why),
            Denial::NoName(why) => Error::new(ErrorKind::NoName, why),
            Denial::Argument(why) => Error::new(ErrorKind::Argument, why),
            Denial::Refused(why) => Error::new(ErrorKind::Refused, why),
            Denial::Fault(fault) => Error::of(Problem::Fault(sources.clone(), fault)),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.problem {
            Problem::Other(why) => f.write_str(why),
            _ => f.write_str(
                &self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"),
            ),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl std::error::Error for Error {}
