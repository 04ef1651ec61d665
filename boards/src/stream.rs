//! Replays and measures window models, with `device/src/bin/stream.rs`.

use anyhow::{Result, ensure};

use crate::{Board, Program, join};

/// What became of one window model's vectors.
#[derive(Clone, Debug, Default)]
pub struct Streamed {
    /// The runtime's result as `Debug` prints it, such as `Ok(60)` for that many rows and windows.
    pub result: String,
    /// The instructions of each hop of `f32` samples, pushes included.
    pub floats: Vec<u64>,
    /// The same for `i16` samples.
    pub integers: Vec<u64>,
}

impl Board {
    /// Runs each blob on its vectors. With `checked`, the runtime's debug checks are on.
    pub fn stream(self, checked: bool, pairs: &[[&[u8]; 2]]) -> Result<Vec<Streamed>> {
        let program = Program::new("stream", include_str!("../device/src/bin/stream.rs"));
        let elf = if checked { program.checked() } else { program }.build(self)?;
        let (mut all, mut current) = (Vec::new(), Streamed::default());
        for line in self.run(&elf, &join(pairs.as_flattened()))?.lines() {
            match line.split_once(' ') {
                Some(("f32", count)) => current.floats.push(count.parse()?),
                Some(("i16", count)) => current.integers.push(count.parse()?),
                _ => all.push(Streamed { result: line.to_owned(), ..std::mem::take(&mut current) }),
            }
        }
        ensure!(all.len() == pairs.len(), "{self} gave {} results for {} blobs", all.len(), pairs.len());
        Ok(all)
    }
}
