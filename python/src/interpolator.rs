//! Frames of any length over steps of one length.

use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::agents;
use crate::errors::exception;
use crate::world::World;

#[pyclass(module = "crowdc._native")]
pub struct Interpolator(crowdc::Interpolator);

#[pymethods]
impl Interpolator {
    #[new]
    fn new(py: Python, world: &World) -> PyResult<Interpolator> {
        Ok(Interpolator(crowdc::Interpolator::new(world.lock(py)?.world())))
    }

    fn advance(&mut self, py: Python, seconds: f64) -> PyResult<u32> {
        self.0.advance(seconds).map_err(|error| exception(py, &error))
    }

    fn record(&mut self, py: Python, world: &World) -> PyResult<()> {
        world.lock(py).map(|mut held| self.0.record(held.world()))
    }

    fn bodies<'py>(&self, py: Python<'py>, field: &str) -> PyResult<Bound<'py, PyByteArray>> {
        agents::bodies(py, self.0.agents(), field)
    }

    /// Who has appeared, who has departed, and the share of the step.
    fn frame(&self) -> (Vec<u64>, Vec<u64>, f64) {
        (self.0.appeared().into(), self.0.departed().into(), self.0.share())
    }
}
