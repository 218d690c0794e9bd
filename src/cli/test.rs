//! `crowdc test`: runs each `TEST` in a fresh world.

use std::io::{self, Write};

use clap::Args;
use crowdc::{ErrorKind, Settings, Test};

use super::{Failure, ScriptArguments, report, tell};

/// Of what a failed test has printed, only the end is shown.
const SHOWN_BYTES: usize = 1 << 16;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    scripts: ScriptArguments,
    /// Run only the tests whose names contain this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Fail a test that has not ended after so many simulated seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 3600)]
    duration: u32,
    /// The seed of all chance [default: the scene's SEED, or 1]
    #[arg(long)]
    seed: Option<u64>,
}

pub fn test(arguments: &Arguments) -> Result<(), Failure> {
    let scripts = &arguments.scripts;
    let program = scripts.scripts_of(&scripts.entries()?).compile()?;
    report::show_diagnostics(&program.warnings());
    let only = arguments.only.as_deref().unwrap_or_default();
    let tests: Vec<_> = program.tests().filter(|test| test.name().contains(only)).collect();
    if tests.is_empty() {
        return Err(Failure::Call(match only {
            "" => "the scripts have no test; write one as `TEST \"name\" {{ assert(…); }}`".into(),
            _ => format!("no test has `{only}` in its name"),
        }));
    }
    let mut failed = 0;
    for &test in &tests {
        failed += usize::from(!run_one(test, arguments)?);
    }
    say(&format!("{} passed, {failed} failed\n", tests.len() - failed))?;
    if failed > 0 { Err(Failure::Scripts) } else { Ok(()) }
}

/// Gives whether it has passed.
fn run_one(test: Test, arguments: &Arguments) -> Result<bool, Failure> {
    let mut printed = String::new();
    let settings = arguments.seed.into_iter().fold(Settings::new(), Settings::seed);
    let outcome = test.run(&settings, arguments.duration.into(), |text| {
        printed.push_str(text);
        if printed.len() > 2 * SHOWN_BYTES {
            printed.drain(..printed.floor_char_boundary(printed.len() - SHOWN_BYTES));
        }
    });
    let name = test.name().replace(char::is_control, " ");
    match outcome {
        Ok(()) => say(&format!("ok      {name}\n")).map(|()| true),
        Err(error) if error.kind() == ErrorKind::RunTime => {
            say(&format!("FAILED  {name}\n{printed}"))?;
            report::show_diagnostics(error.diagnostics());
            if let Some(why) = error.message() {
                tell(format_args!("error: {why}"));
            }
            Ok(false)
        }
        Err(error) => Err(error.into()),
    }
}

fn say(text: &str) -> Result<(), Failure> {
    io::stdout().write_all(text.as_bytes()).map_err(Failure::stdout)
}
