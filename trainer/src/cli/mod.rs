//! One module for each command, and one for each group of flags.

mod baseline;
mod budget_flags;
mod console;
mod evaluate;
mod export;
mod import;
mod inspect;
mod interrupt;
mod learner_flags;
mod library;
mod like;
mod linear_flags;
mod network_flags;
mod normal;
mod novelty_flags;
mod operating_flags;
mod outputs;
mod predict;
mod report;
mod shrink;
mod table_flags;
mod train;
mod tree_flags;
mod window_flags;
pub mod wording;

use std::io::ErrorKind;
use std::process::ExitCode;

use crate::Result;
use crate::support::error::Fault;
use clap::{CommandFactory, Parser, Subcommand};

use console::Console;

/// Trains small models from CSV, for microcontrollers to evaluate with the same bits as the host.
#[derive(Parser)]
#[command(name = "trainer", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print only results and errors: no progress and no notes
    #[arg(short, long, global = true, help_heading = "Output")]
    quiet: bool,
}

const AFTER_HELP: &str = "\
Example:
  trainer train readings.csv --target state
  trainer export model.bin

Exit codes: 0 success, 2 a wrong flag or setting, 3 bad data, 4 a bad model, 5 a file that cannot be read or written.
RAYON_NUM_THREADS sets the number of threads.";

#[derive(Subcommand)]
enum Command {
    Train(Box<train::Train>),
    Import(import::Import),
    Shrink(shrink::Shrink),
    Export(export::Export),
    Library(library::Library),
    Predict(predict::Predict),
    Evaluate(evaluate::Evaluate),
    Inspect(inspect::Inspect),
    Report(report::Report),
    Baseline(baseline::Baseline),
    /// Print a script that completes commands and flags in a shell
    #[command(
        after_help = "Example:\n  trainer completions bash > ~/.local/share/bash-completion/completions/trainer"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command that this process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.quiet);
    interrupt::watch();
    let outcome = match cli.command {
        Command::Train(train) => train.run(&console),
        Command::Import(import) => import.run(&console),
        Command::Shrink(shrink) => shrink.run(&console),
        Command::Export(export) => export.run(&console),
        Command::Library(library) => library.run(&console),
        Command::Predict(predict) => predict.run(&console),
        Command::Evaluate(evaluate) => evaluate.run(&console),
        Command::Inspect(inspect) => inspect.run(&console),
        Command::Report(report) => report.run(&console),
        Command::Baseline(baseline) => baseline.run(&console),
        Command::Completions { shell } => print_completions(shell, &console),
    };
    interrupt::end_if_signalled();
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    let code = match error.fault {
        // The reader, such as `head`, has all that it wants.
        Fault::Io(ErrorKind::BrokenPipe) => return ExitCode::SUCCESS,
        Fault::Settings => 2,
        Fault::Data => 3,
        Fault::Model => 4,
        Fault::Io(_) => 5,
    };
    console.error(&error);
    code.into()
}

fn print_completions(shell: clap_complete::Shell, console: &Console) -> Result<()> {
    // Through a buffer, since the generator panics when it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "trainer", &mut script);
    console.write(|out| out.write_all(&script))
}
