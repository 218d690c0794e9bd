//! The `crowdc` command.

mod cli;

use crowdc::{disk, lsp, session, viewer};

fn main() -> std::process::ExitCode {
    cli::main()
}
