//! The `crowdc` command.

fn main() -> std::process::ExitCode {
    crowdc::cli::main()
}
