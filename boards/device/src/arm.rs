//! What is particular to Cortex-M.

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_rt::{ExceptionFrame, entry, exception};

/// SysTick counts down through this many values.
const PERIOD: u32 = 1 << 24;
static PERIODS: AtomicU32 = AtomicU32::new(0);

#[entry]
fn reset() -> ! {
    crate::start()
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("fault at {:#x}", frame.pc())
}

#[exception]
fn SysTick() {
    PERIODS.store(PERIODS.load(Relaxed) + 1, Relaxed);
}

/// Has the FPU read and write subnormal numbers as zero from now on.
#[cfg(target_abi = "eabihf")]
pub fn flush_subnormals() {
    // SAFETY: this sets the FZ bit, and leaves the other modes at their defaults.
    unsafe { asm!("vmsr fpscr, {}", in(reg) 1 << 24) };
    let tiny = core::hint::black_box(1e-42_f32);
    assert_eq!((tiny + tiny).to_bits(), 0);
}

/// The ticks of the board's clock that `work` takes.
#[inline(always)]
pub fn ticks(work: impl FnOnce()) -> u64 {
    // SAFETY: nothing else uses SysTick.
    let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload(PERIOD - 1);
    timer.clear_current();
    timer.enable_interrupt();
    PERIODS.store(0, Relaxed);
    timer.enable_counter();
    work();
    timer.disable_counter();
    u64::from(PERIODS.load(Relaxed)) * u64::from(PERIOD) + u64::from((PERIOD - SYST::get_current()) % PERIOD)
}

/// Takes two instructions for each of `turns`, which is not 0.
#[inline(always)]
pub fn spin(turns: u32) {
    // SAFETY: it changes only its register and the flags.
    unsafe { asm!("2: subs {0}, #1", "bne 2b", inout(reg) turns => _, options(nostack)) }
}

#[inline(always)]
pub fn stack_pointer() -> *mut u32 {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack)) };
    pointer
}
