//! Where the log goes, and how the program ends: through QEMU or, with the feature `real-board`, a debug probe.

#[cfg(feature = "real-board")]
use defmt_rtt as _;
#[cfg(not(feature = "real-board"))]
use defmt_semihosting as _;
#[cfg(all(feature = "real-board", target_arch = "riscv32"))]
use panic_halt as _;
#[cfg(all(feature = "real-board", target_arch = "arm"))]
use panic_probe as _;

/// Logs any error, and stops.
pub fn finish(result: Result<(), spinney_runtime::Error>) -> ! {
    if let Err(error) = result {
        defmt::error!("{}", error);
    }
    #[cfg(not(feature = "real-board"))]
    semihosting::process::exit(result.is_err().into());
    #[cfg(feature = "real-board")]
    loop {
        core::hint::spin_loop();
    }
}
