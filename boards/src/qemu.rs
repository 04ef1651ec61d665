//! Runs an ELF file on a board.

use std::fs::{self, File};
use std::path::{self, Path};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use wait_timeout::ChildExt;

use crate::board::{Board, command};

/// The most bytes that a program can be given: the MPS2's spare RAM, less a word for the length.
pub const MAX_INPUT: usize = (16 << 20) - 4;
/// Far longer than any program needs, even on a busy host.
const TIMEOUT: Duration = Duration::from_secs(300);

impl Board {
    /// Runs a program to its end, and gives what it printed through semihosting.
    ///
    /// The program gets `input` from `spinney_device::input`. A panic, a fault, a hang and any exit
    /// status but 0 are errors.
    pub fn run(self, elf: &Path, input: &[u8]) -> Result<String> {
        self.run_within(TIMEOUT, elf, input)
    }

    /// [`Board::run`] with another limit on the time.
    pub fn run_within(self, timeout: Duration, elf: &Path, input: &[u8]) -> Result<String> {
        ensure!(input.len() <= MAX_INPUT, "{} bytes of input exceed the limit of {MAX_INPUT}", input.len());
        let folder = tempfile::tempdir()?;
        let file = |name| folder.path().join(name);
        fs::write(file("input"), [&(input.len() as u32).to_le_bytes(), input].concat())?;
        let mut qemu = command(self.qemu)
            .current_dir(&folder)
            .args(["-display", "none", "-monitor", "none", "-serial", "none", "-nic", "none"])
            .args(["-semihosting-config", "enable=on,target=native"])
            // The board's clock then advances by instructions, so a program can count its own.
            .args(["-icount", "shift=7"])
            .args(["-device", &format!("loader,file=input,addr={:#x},force-raw=on", self.input_address)])
            .arg("-kernel")
            .arg(path::absolute(elf)?)
            .stdin(Stdio::null())
            .stdout(File::create(file("out"))?)
            .stderr(File::create(file("errors"))?)
            .spawn()
            .with_context(|| format!("cannot start {}; `cargo xtask test` installs it", self.qemu[0]))?;
        let status = qemu.wait_timeout(timeout)?;
        if status.is_none() {
            qemu.kill()?;
            qemu.wait()?;
        }
        let text = |name| fs::read(file(name)).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let problem = match status {
            Some(status) if status.success() => return Ok(text("out")?),
            Some(status) => format!("failed ({status})"),
            None => format!("did not end within {timeout:?}"),
        };
        bail!("on {self}, {} {problem}:\n{}{}", elf.display(), text("out")?, text("errors")?)
    }
}

/// Makes one input of several parts, which a program gets back from `spinney_device::parts`.
pub fn join(parts: &[&[u8]]) -> Vec<u8> {
    let mut input = Vec::new();
    for &part in parts {
        input.extend((part.len() as u32).to_le_bytes());
        input.extend(part);
        input.resize(input.len().next_multiple_of(4), 0);
    }
    input
}
