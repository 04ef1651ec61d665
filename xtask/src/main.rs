//! The tasks behind `cargo xtask`. Each first installs what it lacks.

mod demo;
mod generate;
mod lint;
mod qemu;
mod run;
mod shell;
mod stream;
mod test;
mod tools;

use std::process::ExitCode;

use clap::Parser;

/// Spinney's tasks. Each first installs the Rust targets and the packages that it lacks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Train on handwritten digits, export the model, and run it in QEMU
    Demo,
    Run(run::Run),
    /// Run every test, on the host and in QEMU
    Test,
    /// Check the formatting, lints and documentation of all Rust and Python
    Lint,
    /// Measure each kernel on each core, and write the prices that the trainer states costs by
    Prices,
    /// Write the C side's tags, limits and tables of sines from the runtime's
    Constants,
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo => tools::install_qemu().and_then(|()| demo::run()),
        Task::Run(task) => task.run(),
        Task::Test => test::run(),
        Task::Lint => tools::install(tools::FOR_LINTS).and_then(|()| lint::run()),
        Task::Prices => generate::prices(),
        Task::Constants => generate::constants(),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    match error.downcast_ref::<spinney_trainer::Error>() {
        // The trainer's messages name their cause already.
        Some(error) => eprintln!("error: {error}"),
        None => eprintln!("error: {error:#}"),
    }
    ExitCode::FAILURE
}
