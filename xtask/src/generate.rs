//! `cargo xtask prices` and `cargo xtask constants`, which write source files.

use anyhow::Result;
use spinney_boards::root;
use spinney_trainer::export::code::c_constants;

use crate::{shell, tools};

/// The meter is a program of its own, since it cannot be built before its tools are installed.
pub fn prices() -> Result<()> {
    tools::install(tools::FOR_TESTS)?;
    shell::run(shell::command("cargo run --package spinney-meter -- prices").current_dir(root()))
}

pub fn constants() -> Result<()> {
    for (path, text) in c_constants() {
        std::fs::write(root().join("trainer/c").join(path), text)?;
        eprintln!("Wrote trainer/c/{path}.");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_constants_in_c_are_the_runtimes() {
        for (path, text) in c_constants() {
            let committed = std::fs::read_to_string(root().join("trainer/c").join(path)).unwrap();
            assert!(committed == text, "{path} is out of date; run `cargo xtask constants`");
        }
    }
}
