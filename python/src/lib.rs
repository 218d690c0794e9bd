//! `crowdc._native`: the public Rust library, as plainly as Python can call it. The package in `crowdc/` gives it
//! Python's idiom, and `crowdc/_native.pyi` has its types.

mod agents;
mod describe;
mod errors;
mod interpolator;
mod level;
mod program;
mod recording;
mod session;
mod settings;
mod study;
mod values;
mod world;

use std::ffi::OsString;
use std::io::{self, Write};

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: crowdc::CommandAllocator = crowdc::CommandAllocator;

/// Runs the `crowdc` command, and returns its exit status. It takes over the process's signals, and may end the process.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = crowdc::command(arguments);
        _ = io::stdout().flush();
        status
    })
}

#[pyfunction]
fn mesh_file(py: Python, vertices: Vec<[f64; 3]>, triangles: Vec<[u32; 3]>) -> PyResult<Vec<u8>> {
    errors::detached(py, || crowdc::mesh_file(&vertices, &triangles))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        command,
        interpolator::Interpolator,
        level::{LevelChange, Preparation},
        mesh_file,
        program::{Program, Scripts},
        session::Session,
        settings::Settings,
        study::{Comparison, options},
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const FINGERPRINT: &str = env!("CROWDC_FINGERPRINT");
}
