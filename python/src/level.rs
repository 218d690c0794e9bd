//! Changes of the level.

use pyo3::prelude::*;

use crate::errors::{detached, exception};
use crate::world::World;

#[pyclass(frozen, module = "crowdc._native")]
pub struct LevelChange(crowdc::LevelChange);

#[pymethods]
impl LevelChange {
    #[new]
    fn new() -> LevelChange {
        LevelChange(crowdc::LevelChange::new())
    }

    fn piece(&self, name: &str, text: &str) -> LevelChange {
        LevelChange(self.0.clone().piece(name, text))
    }

    fn file(&self, piece: &str, name: &str, data: &[u8]) -> LevelChange {
        LevelChange(self.0.clone().file(piece, name, data))
    }

    fn obstacle(&self, name: &str, outline: Vec<[f64; 2]>, height: f64) -> LevelChange {
        LevelChange(self.0.clone().obstacle(name, &outline, height))
    }

    fn object(&self, name: &str, kind: &str, position: [f64; 3], axis: [f64; 2]) -> LevelChange {
        LevelChange(self.0.clone().object(name, kind, position, axis))
    }

    fn remove(&self, name: &str) -> LevelChange {
        LevelChange(self.0.clone().remove(name))
    }

    fn schedule(&self, py: Python, world: &World, step: u64) -> PyResult<Preparation> {
        let scheduled = world.lock(py)?.world().schedule(self.0.clone(), step);
        scheduled.map(Preparation).map_err(|error| exception(py, &error))
    }
}

#[pyclass(frozen, module = "crowdc._native")]
pub struct Preparation(crowdc::Preparation);

#[pymethods]
impl Preparation {
    fn run(&self, py: Python) -> PyResult<()> {
        detached(py, || self.0.run())
    }
}
