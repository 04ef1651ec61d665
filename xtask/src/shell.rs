//! Runs commands where the user can see them.

use std::iter;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// A command from words that are separated by spaces. Add paths to it as arguments of their own.
pub fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

/// The command as one would type it.
fn typed(command: &Command) -> String {
    let words = iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    shlex::try_join(words.iter().map(AsRef::as_ref)).expect("no argument holds a NUL")
}

/// Shows a command, then runs it.
pub fn run(command: &mut Command) -> Result<()> {
    let line = typed(command);
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}
