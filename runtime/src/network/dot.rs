//! The sums of a few units at once, which read each activation once between them.
//!
//! Weights are stored 128 too high, so that a Cortex-M0 needs no sign extension. In a blob those of two units take
//! turns. Wide layers that are compiled in have four units in a word.

use crate::assembly::inner_loop;

/// A layer's input. It is aligned as words, and filled up with zeros to a multiple of four.
#[repr(C)]
pub(super) struct Activations {
    pub start: *const u16,
    /// Where the weights of a unit end: after the last activation in pairs, and after the zeros in fours.
    pub end: *const u16,
    /// What the weights' being too high adds to every sum.
    pub excess: u32,
}

impl Activations {
    /// So many activations that add up to `total`, for units whose weights are stored in twos or in fours.
    ///
    /// # Safety
    /// There is room for the zeros, which this writes.
    #[inline(always)]
    pub unsafe fn filled<const UNITS: usize>(start: *mut u16, count: usize, total: u32) -> Self {
        // SAFETY: the caller's promise. Volatile keeps the zeros from linking `memset`.
        unsafe {
            (count..count.next_multiple_of(4)).for_each(|place| start.add(place).write_volatile(0));
            Self { start, end: start.add(super::weighted::<UNITS>(count)), excess: total << 7 }
        }
    }

    /// The sums of the next two or four units.
    ///
    /// # Safety
    /// There is an activation at least. `weights` has so many units', and in pairs six more bytes follow them.
    #[inline(always)]
    pub unsafe fn sums<const UNITS: usize>(&self, weights: &mut *const u8) -> [u32; UNITS] {
        let mut sums = core::mem::MaybeUninit::<[u32; UNITS]>::uninit();
        let place = sums.as_mut_ptr().cast::<u32>();
        // SAFETY: the caller's promise. Either loop gives as many sums as it has units.
        unsafe {
            if UNITS == 4 {
                *weights = dot_of_four(self, *weights, place);
            } else {
                let both = dot_of_two(self.start, self.end, *weights);
                *place = (both as u32).wrapping_sub(self.excess);
                *place.add(1) = ((both >> 32) as u32).wrapping_sub(self.excess);
                *weights = weights.add(self.end.byte_offset_from_unsigned(self.start));
            }
            sums.assume_init()
        }
    }
}

/// The portable loop: for each activation, a weight of each unit.
#[cfg(not(cortex_m))]
#[inline(always)]
unsafe fn dot<const UNITS: usize>(mut next: *const u16, end: *const u16, weights: *const u8) -> [u32; UNITS] {
    let (mut sums, mut weights) = ([0; UNITS], weights.cast::<[u8; UNITS]>());
    loop {
        macro_rules! add {
            ($($at:literal)*) => {$(
                // SAFETY: the caller's promise.
                let (activation, own) = unsafe { (u32::from(*next.add($at)), &*weights.add($at)) };
                sums[0] += activation * u32::from(own[0]);
                sums[1] += activation * u32::from(own[1]);
                if let ([_, _, third, fourth], [_, _, c, d]) = (&mut sums[..], &own[..]) {
                    *third += activation * u32::from(*c);
                    *fourth += activation * u32::from(*d);
                }
            )*};
        }
        add!(0 1 2 3);
        (next, weights) = (next.wrapping_add(4), weights.wrapping_add(4));
        if next >= end {
            return sums;
        }
    }
}

inner_loop! {
    /// The sums of two units, with the excess, in the low and the high half. Each is under 2^28.
    unsafe fn dot_of_two(start: *const u16, end: *const u16, weights: *const u8) -> u64 {
        // SAFETY: the caller's promise.
        let [first, second] = unsafe { dot(start, end, weights) };
        u64::from(second) << 32 | u64::from(first)
    }
}

inner_loop! {
    /// Writes the sums of four units, and gives the weights of the next four.
    ///
    /// With the DSP extension a word has two units' weights for two activations, and the second unit's are signed.
    unsafe fn dot_of_four(input: &Activations, weights: *const u8, sums: *mut u32) -> *const u8 {
        // SAFETY: the caller's promise.
        unsafe {
            for (unit, sum) in dot::<4>(input.start, input.end, weights).into_iter().enumerate() {
                *sums.add(unit) = sum.wrapping_sub(input.excess);
            }
            weights.add(2 * input.end.byte_offset_from_unsigned(input.start))
        }
    }
}
