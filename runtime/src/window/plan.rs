//! How a blob describes a window.

use core::ops::RangeInclusive;

use crate::cast::{self, Plain};
use crate::format::Header;

/// In version 1, this byte and then the window follow the labels, where a table model has only zeros.
pub const MARKER: u8 = 1;
/// The samples that a window can have. No sum over so few can overflow.
pub const LENGTHS: RangeInclusive<u16> = 4..=4096;
/// The most channels.
pub const MAX_CHANNELS: usize = 32;
/// The most decisions in a vote.
pub const MAX_VOTE: u8 = 64;
/// The most bits that a feature has after the binary point.
pub const MAX_FRACTION: u8 = 4;
/// The powers of two that a channel can be scaled by.
pub const EXPONENTS: RangeInclusive<i8> = -100..=100;

/// The values of [`Recipe::kind`].
pub mod kind {
    /// The least sample.
    pub const MINIMUM: u8 = 0;
    /// The greatest sample.
    pub const MAXIMUM: u8 = 1;
    /// The greatest less the least.
    pub const RANGE: u8 = 2;
    /// The mean absolute difference between neighbours.
    pub const DIFFERENCE: u8 = 3;
    /// The amplitude in a frequency band.
    pub const BAND: u8 = 4;
    /// The mean.
    pub const MEAN: u8 = 5;
    /// The standard deviation.
    pub const DEVIATION: u8 = 6;
    /// The root of the mean square.
    pub const RMS: u8 = 7;
    /// How often the samples cross their mean.
    pub const CROSSINGS: u8 = 8;
    /// The correlation with another channel, in thousandths.
    pub const CORRELATION: u8 = 9;
    /// The logarithm of the deviation. This kind and those after it need version 2 of the format.
    pub const INTENSITY: u8 = 10;
    /// That logarithm less its mean over all channels.
    pub const BALANCE: u8 = 11;
    /// How many deviations the greatest sample is above the mean.
    pub const PEAK: u8 = 12;
    /// How many deviations the least sample is under it.
    pub const TROUGH: u8 = 13;
    /// The share of the samples that are above the mean.
    pub const ABOVE: u8 = 14;
    /// The logarithm of the mean step between blocks of samples, in deviations.
    pub const ROUGHNESS: u8 = 15;
    /// How many deviations the mean of one slice is above the window's.
    pub const SLICE: u8 = 16;
    /// The logarithm of the share of the energy in some bins of the spectrum.
    pub const SPECTRUM: u8 = 17;
}

/// How to compute one feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Recipe {
    /// One of [`kind`].
    pub kind: u8,
    /// The channel that it measures.
    pub channel: u8,
    /// The bits after the binary point, for the kinds that average. For the spectrum, the last bin.
    pub fraction: u8,
    /// A correlation's other channel, a band's cycles in 256 samples, a slice's index, or the first bin.
    pub detail: u8,
    /// Segments and blocks have 2 to the power of this many samples. For a slice, the number of slices.
    pub segment: u8,
}

// SAFETY: five bytes.
unsafe impl Plain for Recipe {}

/// How samples become a model's row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan<'a> {
    /// The samples in a window.
    pub length: u16,
    /// The samples from one window's start to the next one's.
    pub hop: u16,
    /// The decisions in the vote, which 1 turns off.
    pub vote: u8,
    /// The model's number of scores, which the storage has room for.
    pub scores: u16,
    /// For each channel: an `f32` sample times 2 to the power of this is its count.
    pub exponents: &'a [i8],
    /// The features, in row order.
    pub recipes: &'a [Recipe],
}

impl<'a> Plan<'a> {
    #[inline(always)]
    pub(crate) fn decode(section: &'a [u8], header: &Header) -> Option<Self> {
        let (&[channels, vote, l0, l1, h0, h1], mut rest) = section.split_first_chunk()?;
        let exponents = cast::take(&mut rest, channels.into())?;
        let mut recipes = rest.get(..usize::from(header.features) * size_of::<Recipe>())?;
        let recipes = cast::take(&mut recipes, header.features.into())?;
        let (length, hop) = (u16::from_le_bytes([l0, l1]), u16::from_le_bytes([h0, h1]));
        Some(Self { length, hop, vote, scores: header.scores, exponents, recipes })
    }

    /// Whether every number is in its range.
    #[inline]
    pub fn is_valid(&self) -> bool {
        let channels = self.exponents.len();
        let is_valid = |&Recipe { kind, channel, fraction, detail, segment }: &Recipe| {
            let blocks = self.length >> (segment & 15);
            usize::from(channel) < channels
                && (fraction <= MAX_FRACTION || kind == kind::SPECTRUM)
                && match kind {
                    kind::BAND => (2..=8).contains(&segment) && blocks > 0,
                    kind::CORRELATION => usize::from(detail) < channels,
                    kind::ROUGHNESS => segment <= 8 && blocks > 1,
                    kind::SLICE => detail < segment && (4..=self.length).contains(&segment.into()),
                    kind::SPECTRUM => {
                        (2..=8).contains(&segment) && detail <= fraction && fraction <= 1 << (segment - 1)
                    }
                    other => other < kind::SPECTRUM,
                }
        };
        LENGTHS.contains(&self.length)
            && self.hop > 0
            && (1..=MAX_VOTE).contains(&self.vote)
            && (1..=MAX_CHANNELS).contains(&channels)
            && self.exponents.iter().all(|exponent| EXPONENTS.contains(exponent))
            && self.recipes.iter().all(is_valid)
    }

    /// The least `N` for a [`Storage`](super::Storage), which takes two bytes for each.
    /// Where `usize` cannot count so far, it is `usize::MAX`, which no storage has.
    pub fn storage(&self) -> usize {
        self.storage_as().unwrap_or(usize::MAX)
    }

    /// The words that measuring a window works in: two sums for each channel, and room for any transform.
    #[inline(always)]
    pub fn scratch(&self) -> u32 {
        let spectra = self.recipes.iter().filter(|recipe| recipe.kind == kind::SPECTRUM);
        2 * u32::from(self.exponents.len() as u8)
            + spectra.map(|recipe| (3 << (recipe.segment & 15) >> 1) + 1).max().unwrap_or(0)
    }

    /// Counts in 32 bits, since the places of a valid plan can pass the `usize` of a 16-bit core.
    #[inline(always)]
    fn storage_as<Size: TryFrom<u32>>(&self) -> Option<Size> {
        let channels = u32::from(u8::try_from(self.exponents.len()).ok()?);
        let features = u32::from(u16::try_from(self.recipes.len()).ok()?);
        // The scores take its place later, and one more place aligns them.
        let scratch = 2 * self.scratch().max(self.scores.into()) + 1;
        (channels * u32::from(self.length) + features + u32::from(self.vote) + scratch).try_into().ok()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_size_that_would_wrap_in_16_bits_is_refused() {
        let plan =
            |exponents| super::Plan { length: 4096, hop: 1, vote: 1, scores: 1, exponents, recipes: &[] };
        assert_eq!(plan(&[0; 15]).storage_as::<u16>(), Some(15 * 4096 + 62));
        assert_eq!(plan(&[0; 16]).storage_as::<u16>(), None);
    }
}
