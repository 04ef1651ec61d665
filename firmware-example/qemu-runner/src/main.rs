//! Runs the QEMU command in its arguments, the last of which is the firmware, and prints the defmt log.

use std::io::{IsTerminal, Read, stdout};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use defmt_decoder::{DecodeError, Table};

fn main() -> Result<ExitCode> {
    let words: Vec<_> = env::args_os().skip(1).collect();
    let [program, .., elf] = words.as_slice() else { bail!("usage: qemu-runner QEMU [FLAGS] -kernel ELF") };
    let table = Table::parse(&fs::read(elf)?)?.context("the firmware does not use defmt")?;
    let mut qemu = Command::new(program)
        .args(&words[1..])
        .args(["-display", "none", "-monitor", "none", "-serial", "none"])
        .args(["-semihosting-config", "enable=on,target=native"])
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {}: is QEMU installed?", program.display()))?;

    let mut log = qemu.stdout.take().context("QEMU's output is not a pipe")?;
    let (mut decoder, mut buffer) = (table.new_stream_decoder(), [0; 1024]);
    while let length @ 1.. = log.read(&mut buffer)? {
        decoder.received(&buffer[..length]);
        loop {
            match decoder.decode() {
                Ok(frame) => println!("{}", frame.display(stdout().is_terminal())),
                Err(DecodeError::UnexpectedEof) => break,
                Err(DecodeError::Malformed) => eprintln!("(a log message could not be decoded)"),
            }
        }
    }
    Ok(if qemu.wait()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
