//! How a world is to run, with the host's functions.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crowdc::{Error, Value};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use pyo3::{PyTraverseError, PyVisit};

use crate::errors::exception;
use crate::values;

/// Each world keeps its settings alive, so the garbage collector sees the functions through them.
#[pyclass(frozen, module = "crowdc._native")]
pub struct Settings {
    pub settings: crowdc::Settings,
    functions: Vec<Arc<Py<PyAny>>>,
    /// What the functions have raised, each with the words in which the script was told.
    raised: Arc<Mutex<Vec<(String, PyErr)>>>,
}

#[pymethods]
impl Settings {
    #[new]
    fn new(
        py: Python,
        seed: Option<u64>,
        threads: usize,
        interpreted: bool,
        switches: (bool, bool),
        budget: (u64, f64),
        functions: Vec<(String, Py<PyAny>)>,
    ) -> PyResult<Settings> {
        let time = Duration::try_from_secs_f64(budget.1).unwrap_or(Duration::MAX);
        let plain = crowdc::Settings::new().threads(threads).interpreted(interpreted);
        let (tracing, isolate_errors) = switches;
        let plain = plain.tracing(tracing).isolate_errors(isolate_errors);
        let mut settings = seed.into_iter().fold(plain.budget(budget.0, time), crowdc::Settings::seed);
        let raised = Arc::<Mutex<Vec<_>>>::default();
        let mut kept = Vec::new();
        for (signature, function) in functions {
            let (function, raised) = (Arc::new(function), raised.clone());
            kept.push(function.clone());
            let call = move |arguments: &[Value]| {
                Python::attach(|py| {
                    call(function.bind(py), arguments).map_err(|error| {
                        let words = error.to_string();
                        raised.lock().unwrap_or_else(PoisonError::into_inner).push((words.clone(), error));
                        words
                    })
                })
            };
            settings = settings.function(&signature, call).map_err(|error| exception(py, &error))?;
        }
        Ok(Settings { settings, functions: kept, raised })
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        self.functions.iter().try_for_each(|function| visit.call(&**function))
    }
}

fn call(function: &Bound<PyAny>, arguments: &[Value]) -> PyResult<Value<'static>> {
    let py = function.py();
    values::from_python(&function.call1(PyTuple::new(py, values::all_to_python(py, arguments)?)?)?)
}

impl Settings {
    /// Drops what the functions have raised, once the errors that it led to have been reported.
    pub fn forget_raised(&self) {
        let raised = std::mem::take(&mut *self.raised.lock().unwrap_or_else(PoisonError::into_inner));
        drop(raised);
    }

    /// The exception for an error of a world. If a host function is to blame, what it has raised is the cause.
    pub fn exception(&self, py: Python, error: &Error) -> PyErr {
        let raised = std::mem::take(&mut *self.raised.lock().unwrap_or_else(PoisonError::into_inner));
        let is_told = |words: &str| error.diagnostics().iter().any(|found| found.message.contains(words));
        let exception = exception(py, error);
        if let Some((_, cause)) = raised.into_iter().find(|(words, _)| is_told(words)) {
            exception.set_cause(py, Some(cause));
        }
        exception
    }

    /// Does the work without the GIL, which a host function needs on the world's threads.
    pub fn detached<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(work).map_err(|error| self.exception(py, &error))
    }
}
