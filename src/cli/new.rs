//! `crowdc new`: writes out one of the examples that are built into the binary.

use std::fs;
use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use include_dir::{Dir, include_dir};

use super::{Failure, tell};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples");

#[derive(Args)]
pub struct Arguments {
    /// The folder to write it in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The example to start from
    #[arg(long, value_name = "NAME", default_value = "hello", value_parser = example_names())]
    example: String,
}

fn example_names() -> PossibleValuesParser {
    PossibleValuesParser::new(EXAMPLES.dirs().filter_map(|example| example.path().to_str()))
}

pub fn new(Arguments { folder, example }: &Arguments) -> Result<(), Failure> {
    let files = EXAMPLES.get_dir(example).into_iter().flat_map(Dir::files);
    let files: Vec<_> =
        files.filter_map(|file| Some((folder.join(file.path().file_name()?), file.contents()))).collect();
    // A folder runs as one program, so other scripts in it would be in the way too.
    let scripts = crate::disk::scripts_in(folder).unwrap_or_default();
    if let Some(taken) =
        files.iter().map(|(path, _)| path).chain(&scripts).find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Failure::Call(format!("{} is there already; choose another folder", taken.display())));
    }
    fs::create_dir_all(folder).map_err(|error| Failure::file("create", folder, &error))?;
    for (path, contents) in &files {
        fs::write(path, contents).map_err(|error| Failure::file("write", path, &error))?;
        tell(format_args!("wrote {}", path.display()));
    }
    tell(format_args!("run it with: crowdc run {}", folder.display()));
    Ok(())
}
