//! Replays many blobs in one run of one program, `device/src/bin/replay.rs`.

use anyhow::{Result, ensure};

use crate::{Board, MAX_INPUT, Program, join};

/// What is done with each blob and its vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// They are replayed.
    Plain,
    /// They are replayed while the FPU flushes subnormals to zero. Only the Cortex-M4F can.
    FlushToZero,
    /// The blob is taken from this many bytes on, up to 9, which can misalign it.
    Offset(u8),
    /// Every row is predicted, with the runtime's debug checks on, and the answers are ignored.
    Forged,
}

impl Board {
    /// For each blob and its vectors, the runtime's result as `Debug` prints it, such as `Ok(48)`
    /// for that many rows, or `Err(Checksum)`.
    pub fn replay(self, trial: Trial, pairs: &[[&[u8]; 2]]) -> Result<Vec<String>> {
        let program = Program::new("replay", include_str!("../device/src/bin/replay.rs"));
        let elf = if trial == Trial::Forged { program.checked() } else { program }.build(self)?;
        let mut pending = pairs.iter().map(|pair| join(pair)).peekable();
        let mut results = Vec::new();
        while let Some(first) = pending.next() {
            let mut input = [join(&[format!("{trial:?}").as_bytes()]), first].concat();
            while let Some(pair) = pending.next_if(|pair| input.len() + pair.len() <= MAX_INPUT) {
                input.extend(pair);
            }
            results.extend(self.run(&elf, &input)?.lines().map(str::to_owned));
        }
        ensure!(
            results.len() == pairs.len(),
            "{self} gave {} results for {} blobs",
            results.len(),
            pairs.len()
        );
        Ok(results)
    }
}
