//! The features, in integers. Per sample they take no division and no 64-bit multiplication, which
//! a Cortex-M0 lacks. The bounds in the comments are for 4,096 samples at full scale.

use core::num::NonZeroU32;

use super::{MAX_FRACTION, Recipe, band, kind};

/// One window while it is measured. Features that need the same pass over a channel share it.
pub(super) struct Frame<'s> {
    rings: &'s [i16],
    length: NonZeroU32,
    /// Where in each ring the window starts.
    oldest: usize,
    /// Each channel's [`Moments`], once its bit in `summed` is set.
    moments: &'s mut [i32],
    summed: u32,
    /// The channel whose least and greatest sample were found last, and those.
    extremes: (u8, i16, i16),
}

#[derive(Clone, Copy)]
struct Moments {
    /// At most 2^27 either way.
    sum: i32,
    /// The deviation times the length, with all fraction bits: under 2^31.
    spread: u32,
}

impl<'s> Frame<'s> {
    #[inline(always)]
    pub fn new(rings: &'s [i16], length: u16, oldest: usize, moments: &'s mut [i32]) -> Option<Self> {
        let length = NonZeroU32::new(length.into())?;
        Some(Self { rings, length, oldest, moments, summed: 0, extremes: (u8::MAX, 0, 0) })
    }

    /// A feature, before it is saturated to 16 bits.
    #[inline(always)]
    pub fn feature(&mut self, recipe: &Recipe) -> Option<i32> {
        let (ring, length) = (self.ring(recipe.channel)?, self.length);
        let (newer, older) = ring.split_at_checked(self.oldest)?;
        // The average's numerator has all fraction bits, and this drops those that are not wanted.
        let (total, count) = match recipe.kind {
            kind::MINIMUM..=kind::RANGE => {
                if self.extremes.0 != recipe.channel {
                    let (least, greatest) = extremes(ring);
                    self.extremes = (recipe.channel, least as i16, greatest as i16);
                }
                let (least, greatest) = (i32::from(self.extremes.1), i32::from(self.extremes.2));
                return Some(match recipe.kind {
                    kind::MINIMUM => least,
                    kind::MAXIMUM => greatest,
                    _ => greatest - least,
                });
            }
            kind::DIFFERENCE => (travel(&[older, newer]) << MAX_FRACTION, length.get() - 1),
            kind::BAND => band::amplitude(ring, self.oldest, recipe)?,
            _ => {
                let own = self.moments(recipe.channel)?;
                match recipe.kind {
                    kind::MEAN => return Some(own.mean(length, recipe.fraction)),
                    kind::DEVIATION => (own.spread, length.get()),
                    kind::RMS => (
                        root(square(own.spread) + square(own.sum.unsigned_abs() << MAX_FRACTION)),
                        length.get(),
                    ),
                    kind::CROSSINGS => return Some(crossings(&[older, newer], own.mean(length, 0))),
                    _ => {
                        let other = self.moments(recipe.detail)?;
                        let products = products(ring, self.ring(recipe.detail)?);
                        return Some(correlation(products * i64::from(length.get()), own, other));
                    }
                }
            }
        };
        Some(divide(total >> (MAX_FRACTION - recipe.fraction), NonZeroU32::new(count)?) as i32)
    }

    #[inline(always)]
    fn ring(&self, channel: u8) -> Option<&'s [i16]> {
        let length = self.length.get() as usize;
        self.rings.get(usize::from(channel) * length..)?.get(..length)
    }

    #[inline(never)]
    fn moments(&mut self, channel: u8) -> Option<Moments> {
        let ring = self.ring(channel)?;
        let [sum, spread] = self.moments.get_mut(2 * usize::from(channel)..)?.first_chunk_mut()?;
        if self.summed >> channel & 1 == 0 {
            self.summed |= 1 << channel;
            let squares;
            (*sum, squares) = sums(ring);
            // The variance times the length squared, exactly: under 2^54.
            let scatter = squares * u64::from(self.length.get()) - square(sum.unsigned_abs());
            *spread = root(scatter << (2 * MAX_FRACTION)) as i32;
        }
        Some(Moments { sum: *sum, spread: *spread as u32 })
    }
}

impl Moments {
    #[inline(always)]
    fn mean(self, length: NonZeroU32, fraction: u8) -> i32 {
        // With no sample under zero, division rounds down.
        let raised = (length.get() << 15).wrapping_add_signed(self.sum);
        divide(raised << fraction, length) as i32 - (1 << 15 << fraction)
    }
}

/// Most windows are a power of two long, which spares a Cortex-M0 its long division.
#[inline(always)]
fn divide(total: u32, count: NonZeroU32) -> u32 {
    if count.is_power_of_two() { total >> count.ilog2() } else { total / count }
}

/// The sum of the samples, and of their squares.
#[inline(always)]
fn sums(samples: &[i16]) -> (i32, u64) {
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
fn products(first: &[i16], second: &[i16]) -> i64 {
    first.iter().zip(second).map(|(&x, &y)| i64::from(i32::from(x) * i32::from(y))).sum()
}

#[inline(never)]
fn extremes(samples: &[i16]) -> (i32, i32) {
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
fn travel(parts: &[&[i16]; 2]) -> u32 {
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
fn crossings(parts: &[&[i16]; 2], level: i32) -> i32 {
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

/// In thousandths, and 0 where a channel is constant. `products` is their sum times the length.
#[inline(always)]
fn correlation(products: i64, own: Moments, other: Moments) -> i32 {
    let covariance = products - i64::from(own.sum) * i64::from(other.sum);
    let mut above = covariance.unsigned_abs() << (2 * MAX_FRACTION);
    let mut below = u64::from(own.spread) * u64::from(other.spread);
    while below >> 21 != 0 {
        (above, below) = (above >> 4, below >> 4);
    }
    let size = (above.min(below) as u32 * 1000).checked_div(below as u32).unwrap_or(0) as i32;
    if covariance < 0 { -size } else { size }
}

#[inline(always)]
pub(super) fn square(x: u32) -> u64 {
    u64::from(x) * u64::from(x)
}

/// The square root, rounded down to 16 significant bits. `isqrt` would link a table of 512 bytes.
#[inline(never)]
pub(super) fn root(square: u64) -> u32 {
    let shift = (33 - ((square >> 32) as u32).leading_zeros()) / 2;
    let square = (square >> (2 * shift)) as u32;
    // The first of Newton's steps is a shift, and comes within 6%. Two more end on the floor or one above.
    let half = (32 - square.leading_zeros()) / 2;
    let step = |guess: u32| (guess + square.checked_div(guess).unwrap_or(0)) / 2;
    let guess = step(step(((1 << half) + (square >> half)) / 2)).min(u16::MAX.into());
    (guess - u32::from(guess * guess > square)) << shift
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_root_is_exact_in_32_bits_and_has_16_bits_beyond() {
        for square in (0..=1_u64 << 16).flat_map(|x| [(x * x).saturating_sub(1), x * x, (x * x) << 29]) {
            let (found, exact) = (u64::from(super::root(square)), square.isqrt());
            let slack = if square >> 32 == 0 { 0 } else { exact >> 15 };
            assert!((exact - slack..=exact).contains(&found), "{square}");
        }
    }
}
