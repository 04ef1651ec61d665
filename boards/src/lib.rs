//! Builds programs for the four cores that Spinney is tested on, and runs them in QEMU.
//!
//! A [`Program`] is `no_std` Rust, perhaps with C objects. It starts, prints and reads its input
//! through the `spinney-device` crate in `boards/device`.
//!
//! ```no_run
//! use spinney_boards::{Board, Program};
//!
//! let source = r#"
//!     #![no_std]
//!     #![no_main]
//!     spinney_device::entry!(main);
//!     fn main() {
//!         spinney_device::println!("{}", spinney_device::input().len());
//!     }
//! "#;
//! for board in Board::ALL {
//!     let elf = Program::new("length", source).build(board)?;
//!     assert_eq!(board.run(&elf, b"four")?, "4\n");
//! }
//! # anyhow::Ok(())
//! ```

mod board;
mod example;
mod footprint;
mod measure;
mod program;
mod qemu;
mod replay;
mod stream;

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub use board::Board;
pub use example::copy_example;
pub use footprint::Footprint;
pub use measure::{Cost, Costs};
pub use program::Program;
pub use qemu::{MAX_INPUT, join};
pub use replay::Trial;
pub use stream::Streamed;

/// The root of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this package is a folder of the checkout")
}

/// Where `cargo xtask` leaves QEMU's programs on a machine that cannot have them installed.
pub fn unpacked_qemu() -> PathBuf {
    root().join("target/qemu/bin")
}

/// `PATH`, and then [`unpacked_qemu`].
pub fn search_path() -> OsString {
    let given = env::var_os("PATH").unwrap_or_default();
    env::join_paths(env::split_paths(&given).chain([unpacked_qemu()])).unwrap_or(given)
}

/// A command that finds QEMU, wherever it is, as do the programs that it starts.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    // With a `PATH` of its own, a program starts by a fork, which is slow from a large process.
    if unpacked_qemu().exists() {
        command.env("PATH", search_path());
    }
    command
}

/// Cargo, in `folder`. All firmware shares one target folder, so that its dependencies are built once.
pub fn cargo(folder: &Path) -> Command {
    let mut command = command("cargo");
    command.current_dir(folder).env("CARGO_TARGET_DIR", root().join("target/boards"));
    // Flags that are meant for the host, such as `target-cpu=native`, break a cross build.
    command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    command
}

/// Runs a command and gives its standard output. A failure's error holds all that it printed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    ensure!(output.status.success(), "{command:?} failed ({}):\n{out}{errors}", output.status);
    Ok(out.into_owned())
}
