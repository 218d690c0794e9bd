//! `crowdc build`: the scripts' native code as an object file, for a host to link.

use std::path::PathBuf;

use clap::Args;
use crowdc::Scripts;

use super::atomic_file::Draft;
use super::outputs::check_names;
use super::run::seconds;
use super::{Failure, ScriptArguments, report};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    scripts: ScriptArguments,
    /// The object file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The system that will run the code, such as aarch64-unknown-linux-gnu [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The name by which the host finds the code
    #[arg(long, value_name = "NAME", default_value = "crowdc_code")]
    symbol: String,
    /// The length of a step, if the host sets one [default: the scene's STEP, or 0.1]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    #[arg(value_parser = |text: &str| seconds(text, *Scripts::DT_RANGE.start(), *Scripts::DT_RANGE.end()))]
    dt: Option<f64>,
}

pub fn build(arguments: &Arguments) -> Result<(), Failure> {
    let mut scripts = arguments.scripts.scripts_of(&arguments.scripts.entries()?);
    if let Some(dt) = arguments.dt {
        scripts = scripts.dt(dt);
    }
    let program = scripts.compile()?;
    report::show_diagnostics(&program.warnings());
    let path = &arguments.output;
    check_names(std::slice::from_ref(path), &Vec::from_iter(program.files()))?;
    let bytes = program.object_file(arguments.target.as_deref(), &arguments.symbol)?;
    Draft::of(path)
        .and_then(|draft| draft.commit(&bytes))
        .map_err(|error| Failure::file("write", path, &error))
}
