//! The `crowdc` command.

mod cli;

use crowdc::{disk, session, viewer};

fn main() -> std::process::ExitCode {
    cli::main()
}
