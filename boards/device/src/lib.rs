//! Start-up, input and output for programs on QEMU's boards. A panic or a fault ends QEMU with an error.

#![no_std]

#[cfg_attr(target_arch = "arm", path = "arm.rs")]
#[cfg_attr(target_arch = "riscv32", path = "riscv.rs")]
mod cpu;
pub mod meter;

#[cfg(target_abi = "eabihf")]
pub use cpu::flush_subnormals;
pub use semihosting::{print, println};

/// Names the program's `fn()`. When that returns, QEMU exits with success.
#[macro_export]
macro_rules! entry {
    ($main:path) => {
        #[unsafe(no_mangle)]
        fn spinney_device_main() {
            $main()
        }
    };
}

fn start() -> ! {
    unsafe extern "Rust" {
        safe fn spinney_device_main();
    }
    spinney_device_main();
    semihosting::process::exit(0)
}

/// The bytes that the host gave to `Board::run`. They start at a multiple of four.
pub fn input() -> &'static [u8] {
    unsafe extern "C" {
        static INPUT: u32;
    }
    let length = &raw const INPUT;
    // SAFETY: QEMU loads a length and that many bytes at this address, and nothing writes there.
    unsafe { core::slice::from_raw_parts(length.wrapping_add(1).cast(), length.read() as usize) }
}

/// The parts of an input that the host made with `spinney_boards::join`. Each starts at a multiple of four.
pub fn parts() -> impl Iterator<Item = &'static [u8]> {
    let mut rest = input();
    core::iter::from_fn(move || {
        let (&length, padded) = rest.split_first_chunk()?;
        let length = u32::from_le_bytes(length) as usize;
        rest = &padded[length.next_multiple_of(4)..];
        Some(&padded[..length])
    })
}
