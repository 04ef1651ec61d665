//! Loads a model from flash, tests it against the host's answers, and reads a handwritten digit.

#![no_std]
#![no_main]

mod board;

use spinney_runtime::{Error, Model, include_model};
#[cfg(target_arch = "arm")]
use {cortex_m as _, cortex_m_rt::entry};
#[cfg(target_arch = "riscv32")]
use {riscv as _, riscv_rt::entry};

/// Stands for the features and labels that this program is written for. `trainer inspect` prints it.
const FINGERPRINT: u32 = 0xbc9551b8;

#[entry]
fn main() -> ! {
    board::finish(run())
}

fn run() -> Result<(), Error> {
    let model = Model::from_bytes(include_model!("../model.bin"))?.require_fingerprint(FINGERPRINT)?;

    let passed = model.replay(include_model!("../model.vectors"))?;
    defmt::info!("{} test vectors match the host", passed);

    // Eight points along a pen's stroke, as x and y. A row of `f32` would do as well.
    let row: [i16; 16] = [25, 100, 11, 86, 0, 60, 51, 57, 100, 71, 92, 51, 72, 26, 57, 0];
    let class = model.classify(&row)?;
    defmt::info!("the digit is {}", model.label(class).unwrap_or("?"));
    Ok(())
}
