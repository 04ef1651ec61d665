//! What is particular to RISC-V.

use core::arch::asm;

use riscv::register::{mepc, minstret};

#[riscv_rt::entry]
fn reset() -> ! {
    crate::start()
}

#[unsafe(export_name = "ExceptionHandler")]
extern "C" fn fault(_: &riscv_rt::TrapFrame) -> ! {
    panic!("fault at {:#x}", mepc::read())
}

/// The ticks of the board's clock that `work` takes.
#[inline(always)]
pub fn ticks(work: impl FnOnce()) -> u64 {
    let start = minstret::read64();
    work();
    minstret::read64() - start
}

/// Takes two instructions for each of `turns`, which is not 0.
#[inline(always)]
pub fn spin(turns: u32) {
    // SAFETY: it changes only its register.
    unsafe { asm!("2: addi {0}, {0}, -1", "bnez {0}, 2b", inout(reg) turns => _, options(nostack)) }
}

#[inline(always)]
pub fn stack_pointer() -> *mut u32 {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { asm!("mv {}, sp", out(reg) pointer, options(nomem, nostack)) };
    pointer
}
