//! `crowdc check` and `crowdc ir`: all that can be known without taking a step.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use crowdc_compiler::{Compilation, Options, Severity};
use crowdc_runtime::World;

use super::report::{self, Format};
use super::{Failure, Scripts, compile, counted, tell};
use crate::disk;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    scripts: Scripts,
    /// How to write the problems
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

pub fn check(arguments: &Arguments) -> Result<(), Failure> {
    let checked = with_scenes(&arguments.scripts, check_together)?;
    report::diagnostics(&checked.sources, &checked.diagnostics, arguments.format)?;
    let errors = errors_in(&checked);
    let warnings = checked.diagnostics.len() - errors;
    if arguments.format == Format::Human {
        let found = [(errors, "error"), (warnings, "warning")].into_iter().filter(|&(count, _)| count > 0);
        let found: Vec<_> = found.map(|(count, noun)| counted(count as u64, noun)).collect();
        let found = if found.is_empty() { "no problems".into() } else { found.join(" and ") };
        tell(format_args!("{found} in {}", counted(checked.paths.len() as u64, "file")));
    }
    if errors > 0 || arguments.deny_warnings && warnings > 0 { Err(Failure::Scripts) } else { Ok(()) }
}

pub fn print_ir(scripts: &Scripts) -> Result<(), Failure> {
    let compilation = with_scenes(scripts, compile)?;
    report::diagnostics(&compilation.sources, &compilation.diagnostics, Format::Human)?;
    let program = compilation.program.ok_or(Failure::Scripts)?;
    let mut stdout = BufWriter::new(io::stdout().lock());
    write!(stdout, "{program}").and_then(|()| stdout.flush()).map_err(Failure::stdout)
}

fn errors_in(compilation: &Compilation) -> usize {
    compilation.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
}

/// Machines may use a scene's names, so when no scene is given, those that import them are read too.
pub fn with_scenes(
    scripts: &Scripts,
    read: fn(&[PathBuf], &Options) -> Result<Compilation, Failure>,
) -> Result<Compilation, Failure> {
    let (entries, options) = (scripts.entries()?, scripts.options());
    let scenes = disk::scenes_for(&entries);
    let together = read(&[&entries[..], &scenes[..]].concat(), &options)?;
    if scenes.len() < 2 || errors_in(&together) == 0 {
        return Ok(together);
    }
    // They may be alternatives, which clash with each other. Then the worst of them counts.
    let mut apart: Vec<_> = scenes
        .iter()
        .filter_map(|scene| read(&[&entries[..], std::slice::from_ref(scene)].concat(), &options).ok())
        .collect();
    apart.sort_by_key(errors_in);
    let Some(mut worst) = apart.pop().filter(|worst| errors_in(worst) < errors_in(&together)) else {
        return Ok(together);
    };
    // What one of them leaves unused, another may need.
    worst.diagnostics.retain(|found| {
        !matches!(found.code, "unused-name" | "never-raised" | "never-awaited")
            || apart.iter().all(|other| other.diagnostics.iter().any(|it| it.message == found.message))
    });
    Ok(worst)
}

/// Compiles, and sets the scene up too: only that shows whether the plan is sound and the groups fit.
fn check_together(entries: &[PathBuf], options: &Options) -> Result<Compilation, Failure> {
    let mut compilation = compile(entries, options)?;
    if let Some(program) = compilation.program.take() {
        compilation.diagnostics.extend(World::inspect(Arc::new(program), 0).map_err(Failure::Call)?);
        // As after an error in the scripts, what is merely untidy can wait.
        if errors_in(&compilation) > 0 {
            compilation.diagnostics.retain(|found| found.code != "unused-name");
        }
    }
    Ok(compilation)
}
