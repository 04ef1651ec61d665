//! Runs loops on the widest vectors that the host has.

use fearless_simd::{Level, dispatch};

/// Adding this rounds a number to a whole one, and leaves that in the lowest bits. Unlike `as`, it works on vectors.
pub const NO_FRACTIONS: f64 = (3_u64 << 51) as f64;

/// Does `work` in a copy that was compiled for this processor. Only code that is inlined into it gains, so the
/// closure and its hot callees are `#[inline(always)]`.
///
/// Rust neither fuses nor reorders operations on floats, so every copy gives the same bits.
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    dispatch!(Level::new(), _simd => work())
}
