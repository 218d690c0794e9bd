//! The `crowdc` command.

mod cli;
mod disk;

use crowdc::viewer;

fn main() -> std::process::ExitCode {
    cli::main()
}
