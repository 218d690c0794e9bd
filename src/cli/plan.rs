//! `crowdc plan`: draws the scene as crowdc understands it.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use crowdc::report::plan_svg;
use crowdc::{ErrorKind, Settings, World};

use super::atomic_file::Draft;
use super::outputs::check_names;
use super::{Failure, ScriptArguments, report, tell};

/// The notes name this many pieces of ground that are cut off.
const MAX_ISLANDS: usize = 8;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    scripts: ScriptArguments,
    /// The SVG file to write [default: the standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn plan(arguments: &Arguments) -> Result<(), Failure> {
    let program = arguments.scripts.scripts_of(&arguments.scripts.entries()?).compile()?;
    report::show_diagnostics(&program.warnings());
    check_names(arguments.output.as_slice(), &Vec::from_iter(program.files()))?;
    // The picture is most needed when the people do not fit.
    let (world, ending) = match World::new(&program, &Settings::new().interpreted(true)) {
        Ok(world) => (world, Ok(())),
        Err(error) => match World::without_people(&program) {
            Ok(world) if error.kind() == ErrorKind::Extern => (world, Ok(())),
            Ok(world) => (world, Err(Failure::from(error))),
            Err(_) => return Err(error.into()),
        },
    };
    report::show_diagnostics(&world.warnings());
    let svg = plan_svg(&world);
    match &arguments.output {
        Some(path) => Draft::of(path)
            .and_then(|draft| draft.commit(svg.as_bytes()))
            .map_err(|error| Failure::file("write", path, &error))?,
        None => io::stdout().write_all(svg.as_bytes()).map_err(Failure::stdout)?,
    }
    note_islands(&world);
    if ending.is_err() {
        tell("note: the plan is drawn without its people");
    }
    ending
}

fn note_islands(world: &World) {
    let floors: Vec<_> = world.scene().floors().collect();
    let mut islands = world.scene().islands();
    islands.retain(|island| !floors[island.floor].is_apart);
    islands.sort_by(|a, b| b.area.total_cmp(&a.area));
    for island in islands.iter().take(MAX_ISLANDS) {
        let Some([x, y]) = island.rings.iter().flatten().next() else { continue };
        let floor = if floors.len() > 1 {
            format!(" of floor {}", floors[island.floor].number)
        } else {
            String::new()
        };
        tell(format_args!(
            "note: {:.1} m²{floor} are cut off, with a corner at ({x:.1} {y:.1})",
            island.area
        ));
    }
    if islands.len() > MAX_ISLANDS {
        tell(format_args!("note: and {} smaller pieces", islands.len() - MAX_ISLANDS));
    }
}
