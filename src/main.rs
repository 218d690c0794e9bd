//! The `crowdc` command.

mod cli;

use crowdc::{disk, lsp, replacing, session, viewer};

fn main() -> std::process::ExitCode {
    cli::main()
}
