//! The command line: its arguments, and how a command ends.

mod allocator;
mod atomic_file;
#[cfg(feature = "aot")]
mod build;
mod check;
mod explain;
mod fmt;
mod graph;
mod importers;
mod ir;
mod lsp;
mod man;
mod new;
mod outputs;
mod plan;
mod progress;
mod report;
mod run;
mod shell;
mod signals;
mod snapshots;
mod study;
mod test;
mod view;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand};
use crowdc::{Error, ErrorKind, Scripts};
use crowdc_grammar::source::normalised;

pub use allocator::Allocator;

use crate::disk;

/// A compiler and real-time runtime for crowd behaviour.
#[derive(Parser)]
#[command(
    name = "crowdc",
    version,
    after_help = "Exit status: 0 done; 1 the scripts have errors; 2 a wrong call, or a file that \
                                 cannot be read or written; 3 a run-time error; 129 a hang-up; 143 SIGTERM."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report every problem in the scripts
    Check(check::Arguments),
    /// Check, compile and simulate
    Run(Box<study::Arguments>),
    /// Run the scripts' TESTs
    Test(test::Arguments),
    /// Change a running crowd from a shell
    Repl(Box<shell::Arguments>),
    /// Compile the scripts to an object file, for a host with no JIT
    #[cfg(feature = "aot")]
    Build(build::Arguments),
    /// Say more about an error or a warning
    Explain(explain::Arguments),
    /// Print the typed IR that the scripts become
    Ir(ScriptArguments),
    /// Serve an editor, by the Language Server Protocol
    Lsp(lsp::Arguments),
    /// Lay scripts out, in place
    Fmt(fmt::Arguments),
    /// Draw the machines and event chains, as DOT or Mermaid
    Graph(graph::Arguments),
    /// Draw the scene as SVG, with the ground that is cut off marked
    Plan(plan::Arguments),
    /// Write a project that runs
    New(new::Arguments),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, as roff
    Man,
}

#[derive(Args)]
pub struct ScriptArguments {
    /// `.hpts`, `.vic` and `.sobj` files, or a folder of them
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Give a CONST another value
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((normalised(name.trim()).into(), value.into()))
}

/// Why a command did not succeed.
enum Failure {
    /// The scripts or their data have errors, which have been reported.
    Scripts,
    /// A wrong call, or a file that cannot be read or written.
    Call(String),
    /// A run-time error, which has been reported.
    Fault,
}

impl Failure {
    fn file(verb: &str, path: &Path, error: &io::Error) -> Failure {
        file_error(verb, path, error).into()
    }

    fn stdout(error: io::Error) -> Failure {
        stdout_error(error).into()
    }
}

/// Shows the error's diagnostics at once. Its message is shown when the command ends.
impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        report::show_diagnostics(error.diagnostics());
        match (error.message(), error.kind()) {
            (Some(message), _) => Failure::Call(message.into()),
            (None, ErrorKind::RunTime) => Failure::Fault,
            (None, _) => Failure::Scripts,
        }
    }
}

fn output_error(message: String) -> Error {
    Error::new(ErrorKind::Output, message)
}

fn file_error(verb: &str, path: &Path, error: &io::Error) -> Error {
    output_error(format!("cannot {verb} {}: {}", path.display(), disk::reason(error)))
}

fn stdout_error(error: io::Error) -> Error {
    file_error("write to", Path::new("the standard output"), &error)
}

/// Runs the command, and returns its exit status. The first argument is the command's name.
pub fn main(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    let ending = match Cli::parse_from(arguments).command {
        Command::Check(arguments) => check::check(&arguments),
        Command::Run(arguments) => study::run(*arguments),
        Command::Test(arguments) => test::test(&arguments),
        Command::Repl(arguments) => shell::repl(&arguments),
        #[cfg(feature = "aot")]
        Command::Build(arguments) => build::build(&arguments),
        Command::Explain(arguments) => explain::explain(&arguments),
        Command::Ir(scripts) => ir::print_ir(&scripts),
        Command::Lsp(_) => lsp::serve(),
        Command::Fmt(arguments) => fmt::fmt(&arguments),
        Command::Graph(arguments) => graph::graph(&arguments),
        Command::Plan(arguments) => plan::plan(&arguments),
        Command::New(arguments) => new::new(&arguments),
        Command::Completions { shell } => man::completions(shell),
        Command::Man => man::manual(),
    };
    let status = match ending {
        Ok(()) => 0,
        Err(Failure::Scripts) => 1,
        Err(Failure::Call(message)) => {
            for line in message.lines() {
                tell(format_args!("error: {line}"));
            }
            2
        }
        Err(Failure::Fault) => 3,
    };
    signals::termination().map_or(status, |signal| 128 + signal)
}

/// Writes a line to stderr. If that is closed, there is nobody left to tell.
fn tell(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// `1 step`, `2 steps`
fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

impl ScriptArguments {
    /// The files, with each folder replaced by its scripts.
    fn entries(&self) -> Result<Vec<PathBuf>, Failure> {
        disk::scripts_among(&self.files).map_err(Failure::Call)
    }

    /// Those files, with the constants from `--set`.
    fn scripts_of(&self, files: &[PathBuf]) -> Scripts {
        let mut scripts = Scripts::new();
        for file in files {
            scripts = scripts.file(file);
        }
        for (name, value) in &self.set {
            scripts = scripts.constant(name, value);
        }
        scripts
    }
}
