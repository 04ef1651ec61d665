//! Hides values from the optimiser on a Cortex-M0.
//!
//! That core has few registers and no conditional moves. LLVM still rewrites a loop to count with further variables,
//! and works out both sides of a short branch, which there takes more flash and more cycles than the code as written.

/// Numbers and pointers that fit a register.
pub(crate) trait Opaque: Copy {
    /// The same value, by way of no instruction. What is computed from it cannot be reordered with what it came from,
    /// and a branch that holds it stays a branch.
    fn opaque(self) -> Self;
}

macro_rules! opaque {
    ($($(<$generic:ident>)? => $type:ty;)*) => {$(
        impl$(<$generic>)? Opaque for $type {
            #[inline(always)]
            #[allow(unused_mut, reason = "only the assembly changes it")]
            fn opaque(mut self) -> Self {
                // SAFETY: it is only a comment.
                #[cfg(all(cortex_m, not(thumb2)))]
                #[allow(clippy::pointers_in_nomem_asm_block, reason = "nothing is read through it")]
                unsafe { core::arch::asm!("/* {} */", inout(reg) self, options(nomem, nostack, preserves_flags)) };
                self
            }
        }
    )*};
}
opaque! {
    => i32;
    => u32;
    => usize;
    <T> => *const T;
    <T> => *mut T;
}
