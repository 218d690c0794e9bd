//! The `crowdc` command. It is a crate of its own, so it can use only what the library gives to every host.

mod cli;
mod disk;

#[global_allocator]
static ALLOCATOR: cli::Allocator = cli::Allocator;

fn main() -> std::process::ExitCode {
    cli::main(std::env::args_os()).into()
}
