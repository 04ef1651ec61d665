//! Counts the instructions and the stack that a call takes.

use core::hint::black_box;

use crate::cpu;

/// The words of stack that are watched: half of the RAM.
const WATCHED: usize = 2048;
const PAINT: u32 = 0xA5C3_5A3C;

/// Counts instructions by the board's clock, which QEMU advances by the same time for each.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    idle_ticks: u64,
    ticks_per_million: u64,
}

impl Counter {
    /// Times a loop of known length, since the clock's rate depends on the board and on QEMU's version.
    pub fn calibrate() -> Self {
        let spin = |turns| ticks(&mut || cpu::spin(turns));
        Self { idle_ticks: ticks(&mut || {}), ticks_per_million: spin(500_001) - spin(1) }
    }

    /// The instructions that `work` takes beyond those of an empty call.
    pub fn instructions(self, work: &mut dyn FnMut()) -> u64 {
        (ticks(work).saturating_sub(self.idle_ticks) * 1_000_000 + self.ticks_per_million / 2)
            / self.ticks_per_million
    }
}

#[inline(never)]
fn ticks(work: &mut dyn FnMut()) -> u64 {
    cpu::ticks(black_box(work))
}

/// The bytes of stack that `work` writes to, from its caller's frame down to the lowest.
#[inline(never)]
pub fn stack(work: &mut dyn FnMut()) -> usize {
    let top = cpu::stack_pointer();
    for depth in 1..=WATCHED {
        // SAFETY: this is RAM below the stack pointer, and far above the few statics.
        unsafe { top.wrapping_sub(depth).write_volatile(PAINT) };
    }
    black_box(work)();
    let mut depth = WATCHED;
    // SAFETY: as above.
    while depth > 0 && unsafe { top.wrapping_sub(depth).read_volatile() } == PAINT {
        depth -= 1;
    }
    depth * 4
}
