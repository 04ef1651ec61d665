//! Views of the same memory as other plain numbers, so that arrays are used in place.

use core::mem::MaybeUninit;
use core::slice;

use crate::body::some;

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
plain!(i8 u8 i16 u16 i32 u32 f32);

/// Takes `count` values off the front of `bytes`.
#[inline(always)]
pub(crate) fn take<'a, T: Plain>(bytes: &mut &'a [u8], count: usize) -> Option<&'a [T]> {
    let taken = view(bytes)?.get(..count)?;
    // SAFETY: what was taken lies within the bytes.
    *bytes = unsafe { bytes.get_unchecked(size_of_val(taken)..) };
    Some(taken)
}

/// Takes one value off the front of `bytes`.
#[inline(always)]
pub(crate) fn take_one<'a, T: Plain>(bytes: &mut &'a [u8]) -> Option<&'a T> {
    let taken;
    (taken, *bytes) = bytes.split_at_checked(size_of::<T>())?;
    view(taken)?.first()
}

/// As many values as `bytes` holds, if it is aligned for them.
#[inline(always)]
pub(crate) fn view<T: Plain>(bytes: &[u8]) -> Option<&[T]> {
    let start = bytes.as_ptr().cast::<T>();
    // SAFETY: the start is aligned, the length is within `bytes`, and `T` is plain.
    start.is_aligned().then(|| unsafe { slice::from_raw_parts(start, bytes.len() / size_of::<T>()) })
}

/// Plain numbers as others that need no more alignment.
#[inline(always)]
pub(crate) const fn recast<A: Plain, B: Plain>(values: &[A]) -> &[B] {
    const { assert!(align_of::<B>() <= align_of::<A>()) };
    // SAFETY: both types are plain, the start is aligned, and the length is within `values`.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values) / size_of::<B>()) }
}

/// Splits `count` items off the front.
#[inline(always)]
pub(crate) const fn split<'a, T>(items: &mut &'a [T], count: usize) -> Option<&'a [T]> {
    let front;
    (front, *items) = some!(items.split_at_checked(count));
    Some(front)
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
