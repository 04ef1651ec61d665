//! The common case of a prediction: short links, no vectors, and nothing missing on the way.
//!
//! A short row is turned into keys first. A wide one has more values than a prediction reads, so its keys are
//! made as they are needed.

use super::Fixed;
#[cfg(not(cortex_m))]
use super::portable::walk;
#[cfg(cortex_m)]
use super::thumb::walk;
use crate::Sample;
use crate::body::{Links, Work, require};

/// From this many values on, a row of floats is read in place.
const WIDE: usize = 28;

/// What a walk finds at a feature's place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keys {
    Whole,
    Float,
    /// The bits of a float, which may be NaN.
    Bits,
}

/// Adds all trees to the scores, or gives `None`, with the scores as they were, for a model or row that does not suit.
///
/// # Safety
/// As for [`Scorer::add`](crate::body::Scorer::add).
#[inline(always)]
pub(super) unsafe fn add<L: Links, S: Sample>(trees: &Fixed<'_>, work: &mut Work<'_, S>) -> Option<()> {
    let Work { may_stop, row, scores, spare, bias, .. } = work;
    require(trees.simple && row.for_type::<L>().is_as_given())?;
    let (mut keys, mut kind) = (
        row.values.as_ptr().cast::<u8>(),
        if trees.sizes.threshold == 4 { Keys::Float } else { Keys::Whole },
    );
    let has_room = row.values.len().wrapping_mul(trees.sizes.threshold.into()) <= size_of_val(*spare);
    if !S::WHOLE && kind == Keys::Float && (row.values.len() >= WIDE || !has_room) {
        kind = Keys::Bits;
    } else if kind == Keys::Float || !S::WHOLE {
        require(has_room)?;
        let mut key = spare.as_mut_ptr().cast::<u8>();
        keys = key;
        for &sample in row.values {
            require(!sample.is_missing())?;
            // SAFETY: there is room for a key of the thresholds' size for each sample, as was just checked.
            unsafe {
                if kind == Keys::Float {
                    key.cast::<i32>().write(sample.float_key())
                } else {
                    key.cast::<i16>().write(sample.whole_key())
                }
                key = key.add(trees.sizes.threshold.into());
            }
        }
    }
    // SAFETY: there is a key for each feature, and the check found every vote and every tree's score in range.
    if unsafe { walk::<S>(trees, keys, kind, scores, if *may_stop { trees.majority } else { i32::MAX }) }
        || S::WHOLE
    {
        return Some(());
    }
    crate::cast::fill(scores, bias);
    None
}
