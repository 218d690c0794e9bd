//! The library's one error type.

use std::sync::Arc;
use std::{fmt, io};

use crowdc_compiler::{self as compiler, Source};
use crowdc_runtime::{Denial, Fault, StartError};

use super::Diagnostic;
use crate::disk;

/// What sort of [`Error`] it is. A call that fails with any kind but `RunTime` or `Output` has changed nothing.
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
    /// An `EXTERN FUNCTION` has not been provided, or has been provided with another signature.
    Extern,
    /// A script or a function of the host's has failed while it ran.
    RunTime,
    /// No agent has that id, or the agent has left.
    NoAgent,
    /// The scripts have nothing of that name.
    NoName,
    /// A value has the wrong type, or is out of range.
    Argument,
    /// A file or snapshot cannot be read, a limit is reached, an edit does not fit the world, or precompiled code
    /// does not fit the scripts.
    Refused,
    /// A [`Recorder`](crate::Recorder) cannot write its output.
    Output,
}

/// Why a call has failed. It displays as its diagnostics and its message, one on each line.
///
/// ```
/// let error = crowdc::Scripts::new().text("a.vic", "GROUP g IN hall").compile().unwrap_err();
/// assert_eq!(error.kind(), crowdc::ErrorKind::Scripts);
/// assert!(error.to_string().starts_with("a.vic:1:12: error[unknown-place]"));
/// ```
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: Option<String>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Makes an error of the host's own, such as for a [`Recorder`](crate::Recorder) to return.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: Some(message.into()), diagnostics: Vec::new() }
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The places in the scripts that are to blame, if any are. After `compile` the warnings are among them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// What has gone wrong outside the scripts. It is `None` when the diagnostics say everything.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// Adds the diagnostics of an earlier error, which would otherwise be lost.
    pub(crate) fn after(mut self, earlier: Error) -> Error {
        self.diagnostics.splice(..0, earlier.diagnostics);
        self
    }

    pub(super) fn refused(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Refused, message)
    }

    pub(super) fn in_scripts(sources: &Arc<[Source]>, found: &[compiler::Diagnostic]) -> Error {
        let is_hosts_mistake = found.iter().all(|diagnostic| diagnostic.code == "missing-extern");
        let kind = if is_hosts_mistake { ErrorKind::Extern } else { ErrorKind::Scripts };
        Error { kind, message: None, diagnostics: Diagnostic::list(sources, found) }
    }

    pub(super) fn from_fault(sources: &Arc<[Source]>, fault: &Fault) -> Error {
        let diagnostics = Diagnostic::list(sources, &[fault.diagnostic()]);
        Error { kind: ErrorKind::RunTime, message: None, diagnostics }
    }

    pub(super) fn from_start(sources: &Arc<[Source]>, error: StartError) -> Error {
        match error {
            StartError::Scene(diagnostics) => Error::in_scripts(sources, &diagnostics),
            StartError::Fault(fault) => Error::from_fault(sources, &fault),
            StartError::System(why) | StartError::Refused(why) => Error::refused(why),
        }
    }

    pub(super) fn from_denial(sources: &Arc<[Source]>, denial: Denial) -> Error {
        match denial {
            Denial::NoAgent(why) => Error::new(ErrorKind::NoAgent, why),
            Denial::NoName(why) => Error::new(ErrorKind::NoName, why),
            Denial::Argument(why) => Error::new(ErrorKind::Argument, why),
            Denial::Refused(why) => Error::refused(why),
            Denial::Fault(fault) => Error::from_fault(sources, &fault),
        }
    }
}

/// Gives an error of the kind [`ErrorKind::Output`], so that a recorder can use `?` on its writes.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        Error::new(ErrorKind::Output, disk::reason(&error))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        lines.extend(self.message.clone());
        f.write_str(&lines.join("\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl std::error::Error for Error {}
