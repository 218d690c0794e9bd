//! Scripts, and the programs that they compile to.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::Instant;

use crowdc::{Purpose, Snapshot};
use pyo3::exceptions::{PyBaseException, PyIndexError};
use pyo3::prelude::*;

use crate::describe;
use crate::errors::{detached, refused};
use crate::settings::Settings;
use crate::values::Json;
use crate::world::SLICE;

#[pyclass(frozen, module = "crowdc._native")]
pub struct Scripts(pub crowdc::Scripts);

#[pymethods]
impl Scripts {
    #[new]
    fn new(paths: Vec<PathBuf>) -> Scripts {
        Scripts(paths.into_iter().fold(crowdc::Scripts::new(), crowdc::Scripts::file))
    }

    fn text(&self, name: PathBuf, text: &[u8]) -> Scripts {
        Scripts(self.0.clone().text(name, text))
    }

    fn constant(&self, name: &str, value: &str) -> Scripts {
        Scripts(self.0.clone().constant(name, value))
    }

    fn dt(&self, seconds: f64) -> Scripts {
        Scripts(self.0.clone().dt(seconds))
    }

    fn purpose(&self, purpose: &str) -> Scripts {
        Scripts(self.0.clone().purpose(match purpose {
            "run" => Purpose::Run,
            "shell" => Purpose::Shell,
            _ => Purpose::Host,
        }))
    }

    #[pyo3(signature = (snapshot=None))]
    fn compile(&self, py: Python, snapshot: Option<&[u8]>) -> PyResult<Program> {
        let compile = || match snapshot {
            Some(bytes) => self.0.compile_for(&Snapshot::read(bytes)?),
            None => self.0.compile(),
        };
        detached(py, compile).map(Program)
    }

    /// The diagnostics, and the files that were read.
    fn check(&self, py: Python) -> PyResult<(Json, Vec<PathBuf>)> {
        let check = detached(py, || self.0.check())?;
        Ok((Json(describe::diagnostics(&check.diagnostics)), check.files))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        detached(py, || rmp_serde::to_vec(&self.0).map_err(refused))
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8]) -> PyResult<Scripts> {
        detached(py, || rmp_serde::from_slice(data).map_err(refused)).map(Scripts)
    }
}

#[pyclass(frozen, module = "crowdc._native")]
pub struct Program(pub crowdc::Program);

#[pymethods]
impl Program {
    fn scripts(&self) -> Scripts {
        Scripts(self.0.scripts())
    }

    fn files(&self) -> Vec<OsString> {
        self.0.files().map(OsString::from).collect()
    }

    fn title(&self) -> String {
        crowdc::viewer::title(&Vec::from_iter(self.0.files().map(PathBuf::from)))
    }

    fn warnings(&self) -> Json {
        Json(describe::diagnostics(&self.0.warnings()))
    }

    fn object_file(&self, py: Python, target: Option<&str>, symbol: &str) -> PyResult<Vec<u8>> {
        detached(py, || self.0.object_file(target, symbol))
    }

    fn tests(&self) -> Vec<&str> {
        self.0.tests().map(|test| test.name()).collect()
    }

    /// What the test has printed, and its error if it has one.
    fn run_test(
        &self,
        py: Python,
        index: usize,
        settings: &Settings,
        seconds: f64,
    ) -> PyResult<(String, Option<Py<PyBaseException>>)> {
        let test = self.0.tests().nth(index).ok_or_else(|| PyIndexError::new_err("there is no such test"))?;
        let (mut printed, mut checked) = (String::new(), Instant::now());
        // The library calls this between two steps. It has no way to stop a test, so Ctrl-C unwinds out of one.
        let between_steps = |text: &str| {
            printed.push_str(text);
            if checked.elapsed() > SLICE {
                checked = Instant::now();
                Python::attach(|py| py.check_signals())
                    .unwrap_or_else(|error| resume_unwind(Box::new(error)));
            }
        };
        let run = || test.run(&settings.settings, seconds, between_steps);
        match py.detach(|| catch_unwind(AssertUnwindSafe(run))) {
            Ok(outcome) => {
                Ok((printed, outcome.err().map(|error| settings.exception(py, &error).into_value(py))))
            }
            Err(payload) => Err(*payload.downcast().unwrap_or_else(|panic| resume_unwind(panic))),
        }
    }
}
