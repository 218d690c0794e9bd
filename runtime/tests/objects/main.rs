//! Smart objects as a host sees them, and seeded property tests of interruptions and of whole buildings.
//!
//! `CROWDC_SEEDS=500 cargo test --test objects` tries more scenes than the usual run.

mod buildings;
mod interruptions;
mod looks;
mod nearest;
mod watching;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use crowdc_compiler::{Options, Program, Texts, compile};
use crowdc_runtime::BUILTINS;

/// The first file imports the others, and may import the library.
fn program(files: &[(&str, &str)]) -> Arc<Program> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../stdlib");
    let library: Vec<_> = (fs::read_dir(folder).unwrap().map(Result::unwrap))
        .filter(|file| file.path().is_file())
        .map(|file| (format!("std/{}", file.file_name().display()), fs::read_to_string(file.path()).unwrap()))
        .collect();
    let library = library.iter().map(|(name, text)| (name.as_str(), text.as_str()));
    let all: Vec<_> = files.iter().copied().chain(library).collect();
    let compiled = compile(&Texts(&all), &[files[0].0.into()], &Options::new(&BUILTINS));
    assert!(compiled.diagnostics.iter().all(|it| it.code == "unused-name"), "{:?}", compiled.diagnostics);
    Arc::new(compiled.program.unwrap())
}
