//! The features, in integers. Per sample they take no division and no 64-bit multiplication, which
//! a Cortex-M0 lacks. The bounds in the comments are for 4,096 samples at full scale.

use core::num::NonZeroU32;

use super::arithmetic::{divide, log, root, square, top_bit};
use super::passes::{Reader, above, crossings, extremes, products, sums, travel};
use super::{MAX_FRACTION, Recipe, band, kind, spectrum};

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
    /// Room for a transform, and the channel and the size of the one that it holds.
    transform: &'s mut [i32],
    transformed: (u8, u8),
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
    pub fn new(
        rings: &'s [i16],
        length: u16,
        channels: usize,
        oldest: usize,
        scratch: &'s mut [i32],
    ) -> Option<Self> {
        let (length, (moments, transform)) =
            (NonZeroU32::new(length.into())?, scratch.split_at_mut_checked(2 * channels)?);
        Some(Self {
            rings,
            length,
            oldest,
            moments,
            summed: 0,
            extremes: (u8::MAX, 0, 0),
            transform,
            transformed: (u8::MAX, 0),
        })
    }

    /// A feature, before it is saturated to 16 bits.
    #[inline(always)]
    pub fn feature(&mut self, recipe: &Recipe) -> Option<i32> {
        let (ring, length) = (self.ring(recipe.channel)?, self.length);
        let (newer, older) = ring.split_at_checked(self.oldest)?;
        // The average's numerator has all fraction bits, and this drops those that are not wanted.
        let (total, count) = match recipe.kind {
            kind::MINIMUM..=kind::RANGE => {
                let (least, greatest) = self.extremes(recipe.channel, ring);
                return Some(match recipe.kind {
                    kind::MINIMUM => least,
                    kind::MAXIMUM => greatest,
                    _ => greatest - least,
                });
            }
            kind::DIFFERENCE => (travel(&[older, newer]) << MAX_FRACTION, length.get() - 1),
            kind::BAND => band::amplitude(ring, self.oldest, recipe)?,
            kind::INTENSITY.. => return self.relative(recipe, ring),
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

    /// The features that are relative to the deviation, and so do not depend on how strong the signal is.
    #[inline(never)]
    fn relative(
        &mut self,
        &Recipe { kind, channel, fraction, detail, segment }: &Recipe,
        ring: &[i16],
    ) -> Option<i32> {
        let (own, length) = (self.moments(channel)?, self.length);
        let (count, spread) = (length.get(), own.floored_spread(length));
        Some(match kind {
            kind::INTENSITY => log(spread) - log(count << MAX_FRACTION),
            kind::BALANCE => {
                let (channels, mut total) = (self.moments.len() / 2, 0);
                for other in 0..channels {
                    total += log(self.moments(other as u8)?.floored_spread(length));
                }
                log(spread) - divide(total as u32, NonZeroU32::new(channels as u32)?) as i32
            }
            kind::PEAK => in_deviations(self.extremes(channel, ring).1 * count as i32 - own.sum, spread),
            kind::TROUGH => in_deviations(own.sum - self.extremes(channel, ring).0 * count as i32, spread),
            kind::ABOVE => divide(above(ring, own.mean(length, 0)) << 10, length) as i32,
            kind::ROUGHNESS => {
                let (size, blocks) = (1 << segment, count >> segment);
                let travel =
                    Reader::new(ring, self.oldest + (count & (size - 1)) as usize).block_travel(blocks, size);
                // The mean step, raised as the deviation is.
                let steps = (blocks - 1) << segment;
                log(2 * travel + steps) - log(2 * steps) - log(spread) + log(count << MAX_FRACTION)
            }
            kind::SLICE => {
                let size = divide(count, NonZeroU32::new(segment.into())?);
                let start = count - size * u32::from(segment - detail);
                let sum = Reader::new(ring, self.oldest + start as usize).sum(size);
                in_deviations(
                    (sum - ((own.mean(length, MAX_FRACTION) * size as i32) >> MAX_FRACTION))
                        * i32::from(segment),
                    spread,
                )
            }
            _ => {
                if self.transformed != (channel, segment) {
                    let ((least, greatest), mean) = (self.extremes(channel, ring), own.mean(length, 0));
                    let swing = (greatest - mean).max(mean - least) as u32;
                    spectrum::accumulate(ring, self.oldest, mean, swing, segment, self.transform)?;
                    self.transformed = (channel, segment);
                }
                spectrum::share(self.transform, segment, detail, fraction)?
            }
        })
    }

    #[inline(always)]
    fn extremes(&mut self, channel: u8, ring: &[i16]) -> (i32, i32) {
        if self.extremes.0 != channel {
            let (least, greatest) = extremes(ring);
            self.extremes = (channel, least as i16, greatest as i16);
        }
        (self.extremes.1.into(), self.extremes.2.into())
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
    /// The spread of a deviation that is half a count greater, so that a still channel has one too.
    #[inline(always)]
    fn floored_spread(self, length: NonZeroU32) -> u32 {
        self.spread + (length.get() << (MAX_FRACTION - 1))
    }

    #[inline(always)]
    fn mean(self, length: NonZeroU32, fraction: u8) -> i32 {
        // With no sample under zero, division rounds down.
        let raised = (length.get() << 15).wrapping_add_signed(self.sum);
        divide(raised << fraction, length) as i32 - (1 << 15 << fraction)
    }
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

/// A distance times the length, in 256ths of the deviation. It is at most 64 deviations.
#[inline(never)]
fn in_deviations(distance: i32, spread: u32) -> i32 {
    let shift = top_bit(spread).saturating_sub(14);
    let size = ((distance.unsigned_abs() >> shift) << 12).checked_div(spread >> shift).unwrap_or(0) as i32;
    if distance < 0 { -size } else { size }
}
