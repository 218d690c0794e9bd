//! The options of a study, and the statistics, the table and the report of its runs.

use crowdc::{Alternative, Error, Outcome};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::json;

use crate::describe;
use crate::errors::detached;
use crate::values::Json;

/// Each constant's name, with its values as they are written in a script.
type Varied = Vec<(String, Vec<String>)>;

fn sweep_of(varied: Varied) -> Result<crowdc::Sweep, Error> {
    varied.into_iter().try_fold(crowdc::Sweep::new(), |sweep, (name, values)| sweep.vary(&name, values))
}

/// Every mix of the values.
#[pyfunction]
pub fn options(py: Python, sweep: Varied) -> PyResult<Vec<Vec<(String, String)>>> {
    detached(py, || Ok(sweep_of(sweep)?.options().into_iter().map(|option| option.0).collect()))
}

#[pyclass(frozen, module = "crowdc._native")]
pub struct Comparison(crowdc::Comparison);

#[pymethods]
impl Comparison {
    /// Each outcome comes with its option's index, because a stored run may have been made for another sweep.
    #[new]
    fn new(
        py: Python,
        sweep: Varied,
        seeds: Vec<u64>,
        outcomes: Vec<(usize, PyBackedBytes)>,
    ) -> PyResult<Comparison> {
        detached(py, || {
            let mut read = Vec::new();
            for (option, bytes) in &outcomes {
                let mut outcome = Outcome::from_bytes(bytes)?;
                outcome.option = *option;
                read.push(outcome);
            }
            Ok(Comparison(crowdc::Comparison::from_outcomes(&sweep_of(sweep)?, seeds, read)))
        })
    }

    /// All that is known of each option, apart from its runs.
    fn figures(&self) -> Json {
        let describe = |Alternative { study, difference, .. }: &Alternative| {
            json!({
                "time": study.time, "records": study.records, "difference": difference,
                "unfinished": study.unfinished, "missing": study.missing,
            })
        };
        Json(self.0.options.iter().map(describe).collect())
    }

    fn summaries(&self) -> Json {
        Json(self.0.options.iter().flat_map(|option| &option.study.runs).map(describe::summary).collect())
    }

    fn table(&self, py: Python) -> PyResult<Vec<u8>> {
        let mut csv = Vec::new();
        detached(py, || self.0.write_table(&mut csv))?;
        Ok(csv)
    }

    fn report(&self, py: Python, title: &str) -> PyResult<Vec<u8>> {
        let mut page = Vec::new();
        detached(py, || self.0.write_report(title, &mut page))?;
        Ok(page)
    }
}
