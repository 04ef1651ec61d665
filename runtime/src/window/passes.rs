//! Single passes over a channel. Those that need the order of the samples take the ring's older part, then its newer.
//! The bounds in the comments are for 4,096 samples at full scale.

/// The sum of the samples, and of their squares.
#[inline(always)]
pub(super) fn sums(samples: &[i16]) -> (i32, u64) {
    let (mut sum, mut squares) = (0, 0);
    // Three squares still fit 32 bits, which spares two in three of the long additions.
    let (threes, rest) = samples.as_chunks();
    for &[a, b, c] in threes {
        let (a, b, c) = (i32::from(a), i32::from(b), i32::from(c));
        sum += a + b + c;
        squares += u64::from((a * a) as u32 + (b * b) as u32 + (c * c) as u32);
    }
    for &x in rest {
        sum += i32::from(x);
        squares += u64::from((i32::from(x) * i32::from(x)) as u32);
    }
    (sum, squares)
}

#[inline(never)]
pub(super) fn products(first: &[i16], second: &[i16]) -> i64 {
    first.iter().zip(second).map(|(&x, &y)| i64::from(i32::from(x) * i32::from(y))).sum()
}

#[inline(never)]
pub(super) fn extremes(samples: &[i16]) -> (i32, i32) {
    let (mut least, mut greatest) = (i32::MAX, i32::MIN);
    let mut width = 0;
    for &x in samples {
        // One comparison passes over the many samples that are between the two.
        if i32::from(x).wrapping_sub(least) as u32 > width {
            (least, greatest) = (least.min(x.into()), greatest.max(x.into()));
            width = (greatest - least) as u32;
        }
    }
    (least, greatest)
}

/// The sum of the distances between neighbours: under 2^28.
#[inline(never)]
pub(super) fn travel(parts: &[&[i16]; 2]) -> u32 {
    let (mut total, mut previous) = (0, first(parts));
    for &part in parts {
        for &x in part {
            total += (i32::from(x) - previous).unsigned_abs();
            previous = x.into();
        }
    }
    total
}

/// The neighbours of which just one is above `level`.
#[inline(never)]
pub(super) fn crossings(parts: &[&[i16]; 2], level: i32) -> i32 {
    let (mut count, mut previous) = (0, level - first(parts));
    for &part in parts {
        for &x in part {
            let below = level - i32::from(x);
            count -= (below ^ previous) >> 31;
            previous = below;
        }
    }
    count
}

#[inline(always)]
fn first([older, newer]: &[&[i16]; 2]) -> i32 {
    older.first().or(newer.first()).map_or(0, |&x| x.into())
}

/// How many samples are above `level`.
#[inline(never)]
pub(super) fn above(samples: &[i16], level: i32) -> u32 {
    samples.iter().map(|&x| (level - i32::from(x)) as u32 >> 31).sum()
}

/// Reads a ring from some place on.
pub(super) struct Reader<'s> {
    ring: &'s [i16],
    ahead: &'s [i16],
}

impl<'s> Reader<'s> {
    /// `start` is under twice the ring's length.
    #[inline(always)]
    pub fn new(ring: &'s [i16], start: usize) -> Self {
        Self { ring, ahead: ring.get(start.checked_sub(ring.len()).unwrap_or(start)..).unwrap_or(&[]) }
    }

    #[inline(always)]
    pub fn next(&mut self) -> i32 {
        if self.ahead.is_empty() {
            self.ahead = self.ring;
        }
        self.ahead.split_off_first().map_or(0, |&x| x.into())
    }

    /// The sum of the next so many samples.
    #[inline(always)]
    pub fn sum(&mut self, count: u32) -> i32 {
        (0..count).map(|_| self.next()).sum()
    }

    /// The sum of the distances between the sums of neighbouring blocks: under 2^28.
    #[inline(never)]
    pub fn block_travel(mut self, blocks: u32, size: u32) -> u32 {
        let (mut previous, mut total) = (self.sum(size), 0);
        for _ in 1..blocks {
            let sum = self.sum(size);
            (total, previous) = (total + sum.abs_diff(previous), sum);
        }
        total
    }
}
