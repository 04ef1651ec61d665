//! The common case of a prediction: short links, no vectors and no rules.
//!
//! A short row is turned into keys first. A wide one has more values than a prediction reads, so its floats are
//! compared where they lie. So are those of a row with a value missing.

use core::mem::MaybeUninit;

use super::Fixed;
#[cfg(not(cortex_m))]
use super::portable::walk;
#[cfg(cortex_m)]
use super::thumb::walk;
use crate::Sample;
use crate::body::{Links, Work, require};

/// So many whole keys take about as long to make as keys save in one tree. So does one float key.
const WHOLE_KEYS: usize = if cfg!(cortex_m) { 2 } else { 4 };

/// Adds all trees to the scores, or gives `None` and adds nothing for a model or row that does not suit.
///
/// # Safety
/// As for [`Scorer::add`](crate::body::Scorer::add).
#[inline(always)]
pub(super) unsafe fn add<L: Links, S: Sample>(trees: &Fixed<'_>, work: &mut Work<'_, S>) -> Option<()> {
    let Work { may_stop, row, scores, spare } = work;
    require(trees.simple && row.for_type::<L>().is_as_given())?;
    let (values, size) = (row.values, trees.sizes.threshold);
    let (features, count) = (values.len(), trees.trees.len());
    let wants_keys =
        if S::WHOLE { size == 4 } else { features <= WHOLE_KEYS * count && (size == 2 || features <= count) };
    let has_keys = wants_keys && write_keys(values, size, spare).is_some();
    require(!S::WHOLE || has_keys == wants_keys)?;
    let keys = if has_keys { spare.as_ptr().cast() } else { values.as_ptr().cast() };
    // SAFETY: there is a key or a float for each feature, and the check found every vote and every tree's score in range.
    unsafe { walk::<S>(trees, keys, !has_keys, scores, if *may_stop { trees.majority } else { i32::MAX }) };
    Some(())
}

/// Writes a key of `size` bytes for each value, unless one is missing or there is no room.
#[inline(always)]
fn write_keys<S: Sample>(values: &[S], size: u8, room: &mut [MaybeUninit<i32>]) -> Option<()> {
    require(values.len().wrapping_mul(size.into()) <= size_of_val(room))?;
    let mut key = room.as_mut_ptr().cast::<u8>();
    for &value in values {
        // SAFETY: there is room for each key, as was just checked.
        unsafe {
            if size == 4 {
                require(!value.is_missing())?;
                key.cast::<i32>().write(value.float_key());
            } else {
                key.cast::<i16>()
                    .write(value.count().or_else(|| (!value.is_missing()).then(|| value.whole_key()))?);
            }
            key = key.add(size.into());
        }
    }
    Some(())
}
