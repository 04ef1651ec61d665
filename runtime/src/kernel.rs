//! What a generated `model.rs` calls. It changes with the trainer, so export the file again after an update.
//!
//! Each body is checked by a `const fn` as the firmware is compiled, and its calls are inlined, so that the model's
//! sizes are constants in its code.

use core::mem::MaybeUninit;

pub use crate::assembly::HAS_DSP;
pub use crate::inputs::Inputs;
pub use crate::linear::Terms;
pub use crate::network::{Filters, Layers};
pub use crate::output::convinces;
pub use crate::packed::Packed;
pub use crate::quantise::Quantisers;
pub use crate::region::{Learning, Moves, Region};
pub use crate::regular::Regular;
pub use crate::window::{Compiled, Frames, Front, KnownFront, Plan, Recipe};

/// The source of the function `exp`, for a `model.rs` that does without this crate.
pub const EXP_SOURCE: &str = include_str!("exp.rs");
/// The same for the product of two floats.
pub const PRODUCT_SOURCE: &str = include_str!("product.rs");

/// Gives each score its bias, or all of them the only one.
#[inline(always)]
pub fn start_scores<'r, const SCORES: usize>(
    room: &'r mut [MaybeUninit<i32>; SCORES],
    bias: &[u32],
) -> &'r mut [i32; SCORES] {
    for (index, place) in room.iter_mut().enumerate() {
        let start = bias.get(if bias.len() == 1 { 0 } else { index }).map_or(0, |&start| start as i32);
        // SAFETY: it is a reference. Volatile keeps this loop from becoming a call to `memcpy`.
        unsafe { place.as_mut_ptr().write_volatile(start) };
    }
    // SAFETY: each score was just written.
    unsafe { &mut *core::ptr::from_mut(room).cast() }
}
