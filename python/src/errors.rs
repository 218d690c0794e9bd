//! The library's errors as the exceptions of `crowdc/_errors.py`.

use crowdc::{Error, ErrorKind};
use pyo3::prelude::*;

use crate::describe;
use crate::values::Json;

pub fn exception(py: Python, error: &Error) -> PyErr {
    let class = match error.kind() {
        ErrorKind::Scripts => "ScriptError",
        ErrorKind::Extern => "ExternError",
        ErrorKind::RunTime => "RunError",
        ErrorKind::NoAgent => "NoAgentError",
        ErrorKind::NoName => "NoNameError",
        ErrorKind::Argument => "ArgumentError",
        ErrorKind::Refused => "RefusedError",
        ErrorKind::Output => "OutputError",
        _ => "Error",
    };
    let arguments = (error.message(), Json(describe::diagnostics(error.diagnostics())));
    let made =
        py.import("crowdc._errors").and_then(|errors| errors.getattr(class)?.call_method1("_of", arguments));
    made.map_or_else(|failure| failure, PyErr::from_value)
}

/// Does the work without the GIL, and raises its error.
pub fn detached<T: Send>(py: Python, work: impl FnOnce() -> Result<T, Error> + Send) -> PyResult<T> {
    py.detach(work).map_err(|error| exception(py, &error))
}

pub fn refused(why: impl ToString) -> Error {
    Error::new(ErrorKind::Refused, why.to_string())
}
