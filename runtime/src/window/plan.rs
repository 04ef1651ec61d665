//! How a blob describes a window.

use core::ops::RangeInclusive;

use super::{Frames, SUMMARIES, frame};
use crate::body::{Links, require};
use crate::cast::{recast, split};
use crate::format::{Header, Sections, layout, tag};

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
/// Carrying a sum from one window to the next is worth its upkeep where it spares this many samples.
pub const LEAST_SPARED: u16 = 48;
/// A sample with up to so many channels has a quick way into its window.
pub const QUICK_CHANNELS: usize = 9;
/// From this hop on, that is worth its flash in compiled code.
const QUICK_HOP: u16 = 8;
/// A model of fewer features is short of flash, and its compiled code carries none.
const MANY_FEATURES: usize = 32;
/// The most sums that compiled code carries, which take 1 KiB.
const MOST_CARRIED: u32 = 128;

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

    /// A bit for each kind that needs its channel's sum and spread.
    pub const SUMMING: u32 = (2 << SPECTRUM) - (1 << MEAN);
    /// A bit for each kind that needs its channel's least and greatest sample, or those above its mean.
    pub const SPANNING: u32 =
        1 << MINIMUM | 1 << MAXIMUM | 1 << RANGE | 1 << PEAK | 1 << TROUGH | 1 << ABOVE | 1 << SPECTRUM;
    /// The same for its mean.
    pub const CENTRING: u32 = 1 << MEAN | 1 << CROSSINGS | 1 << ABOVE | 1 << SLICE | 1 << SPECTRUM;
    /// The same for the logarithm of its deviation.
    pub const LOGGING: u32 = 1 << INTENSITY | 1 << BALANCE | 1 << ROUGHNESS;
    /// A bit for each kind that comes in runs.
    pub const RUNNING: u32 = 1 << ROUGHNESS | 1 << SLICE | 1 << SPECTRUM;
    /// A bit for each kind that is a distance in deviations.
    pub const SCALING: u32 = 1 << PEAK | 1 << TROUGH | 1 << SLICE;
}

/// The bits of [`Plan::cases`]. Each needs code of its own.
pub mod case {
    /// A transform's segment is longer than the window.
    pub const SHORT_SEGMENT: u32 = 1;
    /// The window has a whole segment.
    pub const WHOLE_SEGMENT: u32 = 2;
    /// It has several.
    pub const SEVERAL_SEGMENTS: u32 = 4;
    /// A segment has only four points.
    pub const TINY_SEGMENT: u32 = 8;
    /// Three roughnesses come in a run, so that one pass for blocks of all sizes is worth its flash.
    pub const RUN_OF_BLOCKS: u32 = 16;
    /// A roughness has longer blocks than that pass knows.
    pub const LONG_BLOCK: u32 = 32;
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

impl Recipe {
    /// Whether `next` goes on a run of features that share their work with this one. Only the last three kinds have runs.
    #[inline(always)]
    pub const fn runs_on_to(&self, next: &Self) -> bool {
        next.kind == self.kind
            && next.channel == self.channel
            && (self.kind == kind::ROUGHNESS || self.kind > kind::ROUGHNESS && next.segment == self.segment)
    }

    #[inline(always)]
    const fn is_valid(&self, channels: usize, length: u16) -> bool {
        let &Self { kind, channel, fraction, detail, segment } = self;
        let (blocks, is_segment) = (length >> (segment & 15), segment.wrapping_sub(2) <= 6);
        (channel as usize) < channels
            && match kind {
                kind::SPECTRUM => is_segment && detail <= fraction && fraction as u32 <= 1 << (segment - 1),
                _ if fraction > MAX_FRACTION => false,
                kind::BAND => is_segment && blocks > 0,
                kind::CORRELATION => (detail as usize) < channels,
                kind::ROUGHNESS => segment <= 8 && blocks > 1,
                kind::SLICE => detail < segment && segment >= 4 && segment as u16 <= length,
                _ => kind < kind::SPECTRUM,
            }
    }
}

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
    /// What the features are measured on.
    pub frames: Frames,
    /// For each channel: an `f32` sample times 2 to the power of this is its count.
    pub exponents: &'a [i8],
    /// The features, in row order. Frames of motion have features of their own, and none of these.
    pub recipes: &'a [Recipe],
}

impl<'a> Plan<'a> {
    /// The plan in a blob's bytes, if it is whole.
    #[inline(always)]
    pub(crate) fn decode<L: Links>(
        section: &'a [u8],
        header: &Header,
        sections: Sections<'a>,
    ) -> Option<Self> {
        let (&[channels, vote, l0, l1, h0, h1], mut rest) = section.split_first_chunk()?;
        let exponents = recast(split(&mut rest, channels.into())?);
        let (length, hop) = (u16::from_le_bytes([l0, l1]), u16::from_le_bytes([h0, h1]));
        let [first, second] = match *sections.get(tag::FRAMES) {
            [first, second, ..] if first as u16 != frame::SAMPLE => [first, second],
            _ => [1 << 16, u32::from_le_bytes([l0, l1, h0, h1])],
        };
        let frames = Frames {
            kind: first as u16,
            samples: (first >> 16) as u16,
            count: second as u16,
            advance: (second >> 16) as u16,
        };
        // Only a convolution reads frames of motion, so no other body links their code.
        let has_motion =
            !L::RECIPES || L::FRAMES >> frame::MOTION != 0 && header.layout == layout::CONVOLUTION;
        require(has_motion == (frames.kind == frame::MOTION))?;
        let count = if has_motion { 0 } else { usize::from(header.features) };
        let bytes = rest.get(..count.checked_mul(size_of::<Recipe>())?)?;
        // SAFETY: recipes are plain bytes, and so many were just found. Counting them again would link a division.
        let recipes = unsafe { core::slice::from_raw_parts(bytes.as_ptr().cast(), count) };
        let plan = Self { length, hop, vote, scores: header.scores, frames, exponents, recipes };
        (!has_motion || plan.features() == header.features.into()).then_some(plan)
    }

    /// Whether every number is in its range.
    pub const fn is_valid(&self) -> bool {
        self.is_valid_with::<true>()
    }

    /// The same, in a type that links what `L` says.
    #[inline(always)]
    pub(crate) const fn is_valid_in<L: Links>(&self) -> bool {
        if L::RECIPES { self.is_valid_with::<true>() } else { self.is_valid_with::<false>() }
    }

    #[inline(never)]
    const fn is_valid_with<const RECIPES: bool>(&self) -> bool {
        let (mut exponents, mut recipes) = (self.exponents, self.recipes);
        while let [exponent, rest @ ..] = exponents
            && *exponent >= *EXPONENTS.start()
            && *exponent <= *EXPONENTS.end()
        {
            exponents = rest;
        }
        while RECIPES
            && let [recipe, rest @ ..] = recipes
            && recipe.is_valid(self.exponents.len(), self.frames.count)
        {
            recipes = rest;
        }
        exponents.is_empty()
            && recipes.is_empty()
            && self.recipes.len() <= u16::MAX as usize
            && self.frames.are_valid(self.length)
            && self.length <= *LENGTHS.end()
            && self.hop > 0
            && self.vote.wrapping_sub(1) < MAX_VOTE
            && self.exponents.len().wrapping_sub(1) < MAX_CHANNELS
    }

    /// What a valid plan's recipes need between them.
    #[inline(always)]
    const fn needs(&self) -> Needs {
        let (mut needs, mut recipes) = (Needs { kinds: 0, summed: 0, points: 0 }, self.recipes);
        while let [Recipe { kind, channel, detail, segment, .. }, rest @ ..] = recipes {
            needs.kinds |= 1_u32.wrapping_shl(*kind as u32);
            needs.summed |= ((*kind >= kind::MEAN) as u32).wrapping_shl(*channel as u32);
            match *kind {
                kind::CORRELATION => needs.summed |= 1_u32.wrapping_shl(*detail as u32),
                kind::BALANCE => {
                    needs.summed = u32::MAX.wrapping_shr(32_u32.wrapping_sub(self.exponents.len() as u32))
                }
                kind::SPECTRUM if 1 << (*segment & 15) > needs.points => needs.points = 1 << (*segment & 15),
                _ => {}
            }
            recipes = rest;
        }
        needs
    }

    /// A bit for each kind of feature that it has.
    pub const fn kinds(&self) -> u32 {
        self.needs().kinds
    }

    /// A bit for each [`case`] that it has.
    pub const fn cases(&self) -> u32 {
        let (mut cases, mut recipes) = (0, self.recipes);
        while let [Recipe { kind, segment, .. }, rest @ ..] = recipes {
            cases |= match (*kind, self.frames.count >> (*segment & 15)) {
                (kind::SPECTRUM, 0) => case::SHORT_SEGMENT,
                (kind::SPECTRUM, 1) => case::WHOLE_SEGMENT,
                (kind::SPECTRUM, _) => case::WHOLE_SEGMENT | case::SEVERAL_SEGMENTS,
                _ => 0,
            };
            cases |= match (*kind, *segment) {
                (kind::SPECTRUM, 2) => case::TINY_SEGMENT,
                (kind::ROUGHNESS, 5..) => case::LONG_BLOCK,
                _ => 0,
            };
            if let [first, second, third, ..] = recipes
                && *kind == kind::ROUGHNESS
                && first.runs_on_to(second)
                && first.runs_on_to(third)
            {
                cases |= case::RUN_OF_BLOCKS;
            }
            recipes = rest;
        }
        cases
    }

    /// A bit for each channel whose sum and spread some feature needs.
    #[inline(always)]
    pub const fn summed(&self) -> u32 {
        self.needs().summed
    }

    /// Whether a stream makes each frame as its samples come, and keeps no others. That takes a window and a hop of
    /// whole frames. Otherwise it keeps the window's samples, and makes all of its frames anew.
    #[inline(always)]
    pub const fn keeps_frames(&self) -> bool {
        let Frames { kind, samples, count, advance } = self.frames;
        kind != frame::SAMPLE
            && samples as u32 * count as u32 == self.length as u32
            && samples as u32 * advance as u32 == self.hop as u32
    }

    /// The samples of each channel that a stream takes in before it works on them, and those from one such time to the next.
    #[inline(always)]
    pub const fn intake(&self) -> [u16; 2] {
        if self.keeps_frames() { [self.frames.samples; 2] } else { [self.length, self.hop] }
    }

    /// The numbers in a frame, which are none where there are only samples.
    #[inline(always)]
    pub const fn tracks(&self) -> u32 {
        (self.exponents.len() as u32).wrapping_mul(match self.frames.kind {
            frame::SAMPLE => 0,
            frame::MEANS => 1,
            _ => 2,
        })
    }

    /// The length of a row.
    #[inline(always)]
    pub const fn features(&self) -> u32 {
        if self.frames.kind != frame::MOTION {
            return self.recipes.len() as u32;
        }
        (self.exponents.len() as u32).wrapping_mul(SUMMARIES as u32 + 2 * self.frames.count as u32)
    }

    /// The places before the row: those of the samples that are taken in, and of the frames.
    #[inline(always)]
    pub const fn before_row(&self) -> u32 {
        let samples = (self.exponents.len() as u32).wrapping_mul(self.intake()[0] as u32);
        samples.wrapping_add(self.tracks().wrapping_mul(self.frames.count as u32))
    }

    /// The places that a stream keeps between two windows: those, the row and the votes. It counts in 32 bits, since
    /// those of a valid plan can pass the `usize` of a 16-bit core.
    #[inline(always)]
    pub const fn kept(&self) -> u32 {
        self.before_row().wrapping_add(self.features()).wrapping_add(self.vote as u32)
    }

    /// The least `N` for a [`Storage`](super::Storage), which takes two bytes for each.
    /// Where `usize` cannot count so far, it is `usize::MAX`, which no storage has.
    #[inline(always)]
    pub fn storage(&self) -> usize {
        self.storage_as().unwrap_or(usize::MAX)
    }

    /// The words that measuring by recipes works in: two sums for each channel, and room for any transform. One that has
    /// several segments adds up their bins after its points.
    #[inline(always)]
    pub const fn scratch(&self) -> u32 {
        let points = self.needs().points;
        self.scratch_for(points, self.frames.count as u32 >= 2 * points)
    }

    #[inline(always)]
    const fn scratch_for(&self, points: u32, has_bins: bool) -> u32 {
        (if self.frames.kind == frame::MOTION { 0 } else { 2 * self.exponents.len() as u8 as u32 })
            + points
            + if has_bins && points > 0 { points / 2 + 1 } else { 0 }
    }

    /// It always counts room for bins, where sums are carried if no transform needs it.
    #[inline(always)]
    fn storage_as<Size: TryFrom<u32>>(&self) -> Option<Size> {
        // The scores take the place of the scratch space later, and one more place aligns them.
        let words = self.scratch_for(self.needs().points, true).max(self.scores.into());
        self.kept().wrapping_add(2 * words + 1).try_into().ok()
    }

    /// Whether windows overlap so far that it pays to carry sums from one to the next. Frames are too few for that.
    #[inline(always)]
    pub const fn overlaps(&self) -> bool {
        let Frames { kind, count, advance, .. } = self.frames;
        let overlap = count.saturating_sub(advance);
        // A sum over more than a hop is kept up to date, by a pass over each end.
        (if overlap > advance { overlap - advance } else { overlap }) >= LEAST_SPARED && kind == frame::SAMPLE
    }

    /// Whether compiled code has that quick way for its samples, if they need at most a shift.
    pub const fn copies(&self) -> bool {
        self.intake()[1] >= QUICK_HOP && self.exponents.len() <= QUICK_CHANNELS
    }

    /// Whether each window has the same segments of 2 to the power of `bits` samples as the one before.
    #[inline(always)]
    pub const fn keeps_segments(&self, bits: u8) -> bool {
        (self.frames.count | self.frames.advance).wrapping_shl(16_u32.wrapping_sub(bits as u32)) == 0
    }

    /// The sums that compiled code carries: two for each summed channel, and one for each correlation and band.
    pub const fn carried(&self) -> u32 {
        let (mut count, mut recipes) = (2 * self.summed().count_ones(), self.recipes);
        while let [Recipe { kind, segment, .. }, rest @ ..] = recipes {
            count +=
                (*kind == kind::CORRELATION || *kind == kind::BAND && self.keeps_segments(*segment)) as u32;
            recipes = rest;
        }
        match count {
            _ if !self.overlaps() || self.recipes.len() < MANY_FEATURES => 0,
            MOST_CARRIED.. => MOST_CARRIED,
            _ => count,
        }
    }
}

struct Needs {
    kinds: u32,
    summed: u32,
    /// The points of the largest transform.
    points: u32,
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_size_that_would_wrap_in_16_bits_is_refused() {
        let frames = super::Frames { kind: super::frame::SAMPLE, samples: 1, count: 4096, advance: 1 };
        let plan = |exponents| super::Plan {
            length: 4096,
            hop: 1,
            vote: 1,
            scores: 1,
            frames,
            exponents,
            recipes: &[],
        };
        assert_eq!(plan(&[0; 15]).storage_as::<u16>(), Some(15 * 4096 + 62));
        assert_eq!(plan(&[0; 16]).storage_as::<u16>(), None);
    }
}
