//! A world with a history, which takes edits as text.

use std::path::PathBuf;

use crowdc::{Error, ErrorKind, Language, Report, Snapshot};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

use crate::describe;
use crate::program::Scripts;
use crate::settings::Settings;
use crate::values::Json;
use crate::world::{Held, World};

#[pyclass(frozen, module = "crowdc._native")]
pub struct Session {
    /// It holds the library's session.
    #[pyo3(get)]
    world: Py<World>,
}

impl Session {
    fn work<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut crowdc::Session) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let world = self.world.get();
        let Held::InSession(session) = &mut *world.lock(py)? else { unreachable!("`start` made the world") };
        world.settings().detached(py, || work(session))
    }

    fn change(
        &self,
        py: Python,
        change: impl FnOnce(&mut crowdc::Session) -> Result<Report, Error> + Send,
    ) -> PyResult<Json> {
        self.work(py, change).map(|report| Json(describe::report(&report)))
    }
}

#[pymethods]
impl Session {
    #[staticmethod]
    fn start(
        py: Python,
        scripts: &Scripts,
        settings: Py<Settings>,
        snapshot: Option<&[u8]>,
    ) -> PyResult<(Session, Json)> {
        let given = settings.get();
        let (session, report) = given.detached(py, || match snapshot {
            Some(bytes) => crowdc::Session::resume(&scripts.0, &given.settings, Snapshot::read(bytes)?),
            None => crowdc::Session::new(&scripts.0, &given.settings),
        })?;
        let world = Py::new(py, World::holding(Held::InSession(session.into()), settings))?;
        Ok((Session { world }, Json(describe::report(&report))))
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.world)
    }

    fn files(&self, py: Python) -> PyResult<Vec<PathBuf>> {
        self.work(py, |session| Ok(session.files().map(PathBuf::from).collect()))
    }

    fn rewind(&self, py: Python, steps: u64) -> PyResult<()> {
        self.work(py, |session| session.rewind(steps))
    }

    fn restore(&self, py: Python, snapshot: &[u8]) -> PyResult<Json> {
        self.change(py, |session| session.restore(Snapshot::read(snapshot)?))
    }

    fn evaluate(&self, py: Python, expression: &str, who: Option<&str>) -> PyResult<String> {
        self.work(py, |session| match who {
            Some(who) => session.evaluate_as(who, expression),
            None => session.evaluate(expression),
        })
    }

    fn first_where(
        &self,
        py: Python,
        ids: Vec<u64>,
        machine: &str,
        condition: &str,
    ) -> PyResult<Option<u64>> {
        self.work(py, |session| session.first_where(&ids, machine, condition))
    }

    fn execute(&self, py: Python, statements: &str) -> PyResult<Json> {
        self.change(py, |session| session.execute(statements))
    }

    fn set_variable(&self, py: Python, who: &str, name: &str, expression: &str) -> PyResult<Json> {
        self.change(py, |session| session.set_variable(who, name, expression))
    }

    fn send(&self, py: Python, event: &str) -> PyResult<Json> {
        self.change(py, |session| session.send(event))
    }

    fn guide(&self, py: Python, who: &str, lines: &str) -> PyResult<Json> {
        self.change(py, |session| session.guide(who, lines))
    }

    /// Each text comes with the ending of its language's files.
    fn declare(&self, py: Python, texts: Vec<(String, String)>) -> PyResult<Json> {
        let mut known = Vec::new();
        for (ending, text) in texts {
            let unknown = || PyValueError::new_err(format!("there is no language `{ending}`"));
            known.push((Language::of(format!("typed.{ending}")).ok_or_else(unknown)?, text));
        }
        self.change(py, |session| session.declare(&known))
    }

    fn set_constant(&self, py: Python, name: &str, value: &str) -> PyResult<Json> {
        self.change(py, |session| session.set_constant(name, value))
    }

    fn remove(&self, py: Python, name: &str, machine: Option<&str>) -> PyResult<Json> {
        self.change(py, |session| match machine {
            Some(machine) => session.remove_part(machine, name),
            None => session.remove_declaration(name),
        })
    }

    fn replace_parts(&self, py: Python, machine: &str, parts: &str) -> PyResult<Json> {
        self.change(py, |session| session.replace_parts(machine, parts))
    }

    fn source_of(&self, py: Python, machine: &str) -> PyResult<String> {
        self.work(py, |session| session.source_of(machine))
    }

    fn reload(&self, py: Python, also: Option<PathBuf>) -> PyResult<Option<Json>> {
        let report = self.work(py, |session| match also {
            Some(file) => session.load(file),
            None => session.reload(),
        })?;
        Ok(report.map(|report| Json(describe::report(&report))))
    }

    /// The drawing is JSON, as the live page sends it. Returns the lines for the scene's file too.
    fn draw(&self, py: Python, drawing: &str) -> PyResult<(Vec<String>, Json)> {
        let (lines, report) = self.work(py, |session| {
            let invalid = |why| Error::new(ErrorKind::Argument, format!("cannot draw that: {why}"));
            session.draw(&serde_json::from_str(drawing).map_err(invalid)?)
        })?;
        Ok((lines, Json(describe::report(&report))))
    }

    fn drawn_lines(&self, py: Python) -> PyResult<Vec<String>> {
        self.work(py, |session| Ok(session.drawn_lines()))
    }

    fn scene_file(&self, py: Python) -> PyResult<Option<PathBuf>> {
        self.work(py, |session| Ok(session.scene_file().map(PathBuf::from)))
    }

    fn object_types(&self, py: Python) -> PyResult<Vec<String>> {
        self.work(py, |session| Ok(session.object_types()))
    }

    fn undo(&self, py: Python) -> PyResult<Json> {
        self.change(py, |session| session.undo())
    }

    fn unsaved_edits(&self, py: Python) -> PyResult<Vec<String>> {
        self.work(py, |session| Ok(session.unsaved_edits()))
    }
}
