//! Views of the same memory as other plain numbers, so that arrays are used in place.

use core::mem::MaybeUninit;
use core::slice;

use crate::Error;

/// A type without padding, for which any bits are a value.
///
/// # Safety
/// The type must be as described.
pub(crate) unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($number:ty)*) => {$(
        // SAFETY: a primitive number.
        unsafe impl Plain for $number {}
    )*};
}
plain!(u8 i16 u16 i32 u32 f32);

/// Takes `count` values off the front of `bytes`.
pub(crate) fn take<'a, T: Plain>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [T], Error> {
    let taken = view(bytes)?.get(..count).ok_or(Error::Malformed)?;
    *bytes = bytes.get(size_of_val(taken)..).ok_or(Error::Malformed)?;
    Ok(taken)
}

/// As many values as `bytes` holds.
pub(crate) fn view<T: Plain>(bytes: &[u8]) -> Result<&[T], Error> {
    let start = bytes.as_ptr().cast::<T>();
    if !start.is_aligned() {
        return Err(Error::Malformed);
    }
    // SAFETY: the start is aligned, the length is within `bytes`, and `T` is plain.
    Ok(unsafe { slice::from_raw_parts(start, bytes.len() / size_of::<T>()) })
}

/// The bits of floats, so that one buffer can hold scores and then probabilities.
pub(crate) fn bits_mut(floats: &mut [f32]) -> &mut [i32] {
    // SAFETY: both types are plain, with one size and alignment.
    unsafe { slice::from_raw_parts_mut(floats.as_mut_ptr().cast(), floats.len()) }
}

/// A place that a score can be written to, whether or not it holds one yet.
///
/// # Safety
/// The type must have the layout of `i32`, and hold any `i32`.
pub(crate) unsafe trait Slot {}
// SAFETY: it is `i32`.
unsafe impl Slot for i32 {}
// SAFETY: `MaybeUninit` has the layout of what it wraps.
unsafe impl Slot for MaybeUninit<i32> {}

/// Copies `values` to the front of `room`, if they fit.
#[inline(always)]
pub(crate) fn fill<'r>(room: &'r mut [impl Slot], values: &[i32]) -> Option<&'r mut [i32]> {
    let start = room.get_mut(..values.len())?.as_mut_ptr().cast::<i32>();
    for (index, &value) in values.iter().enumerate() {
        // SAFETY: there are `values.len()` slots. Volatile keeps this loop from becoming a call to
        // `memcpy`, which would add some 400 bytes to a Cortex-M0 program.
        unsafe { start.add(index).write_volatile(value) };
    }
    // SAFETY: each of these slots was just written.
    Some(unsafe { slice::from_raw_parts_mut(start, values.len()) })
}
