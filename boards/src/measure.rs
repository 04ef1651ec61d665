//! What loading and predicting take on a core, as `device/src/bin/measure.rs` counts it.

use anyhow::{Result, bail};

use crate::{Board, Program, join};

/// What one call took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Instructions executed, which are not cycles.
    pub instructions: u64,
    /// The most bytes of stack in use.
    pub stack: u64,
}

/// What a model takes through `Trees` or `Linear`.
#[derive(Clone, Debug, Default)]
pub struct Costs {
    /// To load.
    pub load: Cost,
    /// To give the class or the value of each `f32` row.
    pub floats: Vec<Cost>,
    /// The same for each `i16` row.
    pub integers: Vec<Cost>,
}

impl Board {
    /// Measures a blob on the rows of a file of vectors.
    pub fn measure(self, blob: &[u8], vectors: &[u8]) -> Result<Costs> {
        let elf = Program::new("measure", include_str!("../device/src/bin/measure.rs")).build(self)?;
        let mut costs = Costs::default();
        for line in self.run(&elf, &join(&[blob, vectors]))?.lines() {
            let [what, instructions, stack] = line.split(' ').collect::<Vec<_>>()[..] else {
                bail!("{self} printed `{line}`");
            };
            let cost = Cost { instructions: instructions.parse()?, stack: stack.parse()? };
            match what {
                "load" => costs.load = cost,
                "f32" => costs.floats.push(cost),
                _ => costs.integers.push(cost),
            }
        }
        Ok(costs)
    }
}
