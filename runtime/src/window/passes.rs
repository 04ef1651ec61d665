//! Single passes over a channel. The bounds in the comments are for 4,096 samples at full scale.

use core::marker::PhantomData;

use crate::opaque::Opaque;

/// The sum of the samples, and of their squares.
#[inline(always)]
pub(super) fn sums(samples: &[i16]) -> (i32, u64) {
    // Two squares still fit 32 bits, which spares half of the long additions.
    let (pairs, rest) = samples.as_chunks();
    let mut sum = rest.first().map_or(0, |&x| i32::from(x));
    let mut squares = u64::from((sum * sum) as u32);
    for &[a, b] in pairs {
        let (a, b) = (i32::from(a), i32::from(b));
        sum += a + b;
        squares += u64::from((a * a) as u32 + (b * b) as u32);
    }
    (sum, squares)
}

#[inline(always)]
pub(super) fn products(first: &[i16], second: &[i16]) -> i64 {
    first.iter().zip(second).map(|(&x, &y)| i64::from(i32::from(x) * i32::from(y))).sum()
}

/// The least and the greatest sample.
#[inline(never)]
pub(super) fn extremes(samples: &[i16]) -> (i32, i32) {
    samples.iter().fold((i32::MAX, i32::MIN), |span, &x| widened(span, x.into()))
}

/// The least and the greatest of these and of `x`.
#[inline(always)]
pub(super) fn widened((least, greatest): (i32, i32), x: i32) -> (i32, i32) {
    (if x < least { x.opaque() } else { least }, if x > greatest { x.opaque() } else { greatest })
}

/// The sum of the distances between the sums of neighbouring blocks, up to `end`: under 2^28.
#[inline(never)]
pub(super) fn travel(reader: &Reader<'_>, end: *const i16, size: usize) -> u32 {
    let mut reader = *reader;
    let (mut previous, mut total) = (reader.sum(size), 0);
    loop {
        let sum = reader.sum(size);
        (total, previous) = (total + (sum - previous).unsigned_abs(), sum);
        if reader.at == end {
            return total;
        }
    }
}

/// Reads a ring from some place on, and round again.
#[derive(Clone, Copy)]
pub(super) struct Reader<'s> {
    /// Always at one of the ring's samples.
    at: *const i16,
    start: *const i16,
    end: *const i16,
    borrow: PhantomData<&'s [i16]>,
}

impl<'s> Reader<'s> {
    /// # Safety
    /// `place` is under twice the ring's length.
    #[inline(always)]
    pub unsafe fn new(ring: &'s [i16], place: usize) -> Self {
        let (start, end) = (ring.as_ptr(), ring.as_ptr_range().end);
        let at = start.wrapping_add(if place < ring.len() { place } else { place - ring.len() });
        Self { at, start, end, borrow: PhantomData }
    }

    /// Where the next sample is.
    #[inline(always)]
    pub fn place(&self) -> *const i16 {
        self.at
    }

    #[inline(always)]
    pub fn next(&mut self) -> i32 {
        // SAFETY: it is at a sample, and moves to another.
        let sample = unsafe { *self.at };
        self.at = self.at.wrapping_add(1);
        if self.at == self.end {
            self.at = self.start.opaque();
        }
        sample.into()
    }

    /// The sum of the next so many samples, which are at least one.
    #[inline(always)]
    pub fn sum(&mut self, mut count: usize) -> i32 {
        let mut sum = 0;
        loop {
            (sum, count) = (sum + self.next(), count - 1);
            if count == 0 {
                return sum;
            }
        }
    }
}
