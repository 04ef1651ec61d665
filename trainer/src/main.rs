//! The `trainer` command.

fn main() -> std::process::ExitCode {
    spinney_trainer::cli::main()
}
