//! Pushes a fan's vibration into a model one sample at a time, and reports when its bearing starts to whine.

#![no_std]
#![no_main]

#[path = "../board.rs"]
mod board;

use spinney_runtime::{Error, FixedTrees, Storage, include_model};
#[cfg(target_arch = "arm")]
use {cortex_m as _, cortex_m_rt::entry};
#[cfg(target_arch = "riscv32")]
use {riscv as _, riscv_rt::entry};

/// Stands for the channels, window and labels that this program is written for. `trainer inspect` prints it.
const FINGERPRINT: u32 = 0x9182081d;
/// `trainer inspect` prints the least. The rest is room for a retrained model with more features.
const STORAGE: usize = 300;

#[entry]
fn main() -> ! {
    board::finish(run())
}

fn run() -> Result<(), Error> {
    let model =
        FixedTrees::from_bytes(include_model!("../../stream.bin"))?.require_fingerprint(FINGERPRINT)?;
    let mut storage = Storage::<STORAGE>::new();
    let mut stream = model.stream(&mut storage)?;

    let passed = stream.replay(include_model!("../../stream.vectors"))?;
    defmt::info!("{} test vectors match the host", passed);

    let mut state = None;
    for time in 0..2000 {
        if let Some(class) = stream.push(&read_accelerometer(time))?
            && state.replace(class) != Some(class)
        {
            defmt::info!("at {} ms the fan is {}", time, model.label(class).unwrap_or("?"));
        }
    }
    Ok(())
}

/// Stands in for a sensor that is read 1,000 times a second: a hum, and after one second a whine too.
fn read_accelerometer(time: i32) -> [i16; 2] {
    let triangle = |hertz: i32, height: i32| ((time * hertz % 1000 - 500).abs() - 250) * height / 250;
    let whine = if time < 1000 { 0 } else { triangle(180, 250) };
    [triangle(50, 1200) + whine, 4096 + triangle(50, 400)].map(|count| count as i16)
}
