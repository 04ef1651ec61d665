//! The `trainer` command: a thin front for the library.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
