//! One dense layer that is applied at several positions along a window's frames, then pooled, then one more dense layer.

use core::mem::MaybeUninit;

use super::dot::Activations;
use super::{Buffer, TOP_ACTIVATION, output, weighted};
use crate::Sample;
use crate::body::{Links, Scorer, Unchecked, Work, require, some};
use crate::cast::split;
use crate::format::layout;
use crate::inputs::Inputs;
use crate::opaque::Opaque;
use crate::quantise::{MAX_LEVELS, Quantisers, saturate};
use crate::window::frame;

/// The most units of a convolution.
pub const MAX_FILTERS: usize = 64;
/// A part that is pooled has up to 2 to the power of this many positions.
pub const MAX_POOLING: u32 = 7;

/// A checked convolution. It has room for `LEVELS` levels at a position, for `FILTERS` units and for `POOLED` pooled
/// activations. The weights of `UNITS` units, two or four, are stored together.
#[derive(Clone, Copy, Debug)]
pub struct Filters<
    'a,
    const LEVELS: usize = MAX_LEVELS,
    const FILTERS: usize = MAX_FILTERS,
    const POOLED: usize = MAX_LEVELS,
    const UNITS: usize = 2,
> {
    /// Three words of sizes. Then the scales of the first features, the units' bias, and the weights of those features,
    /// of the frames at a position and of the scores.
    shape: &'a [u32; 3],
    quantisers: Quantisers<'a, true>,
    arrays: &'a [u32],
    features: u16,
    scores: u16,
}

/// The sizes of a convolution.
struct Shape {
    /// The first features of a row, which every position reads.
    summaries: usize,
    /// The features that one position reads, and those from it to the next. The last ends with the row.
    span: usize,
    stride: usize,
    positions: usize,
    units: usize,
    shift: u32,
    /// Each part has 2 to the power of this many positions.
    pooling: u32,
}

impl Shape {
    #[inline(always)]
    const fn of(&[first, second, third]: &[u32; 3]) -> Self {
        Self {
            summaries: first as u16 as usize,
            span: (first >> 16) as usize,
            stride: second as u16 as usize,
            positions: (second >> 16) as usize,
            units: third as u16 as usize,
            shift: third >> 16 & 0xFF,
            pooling: third >> 24,
        }
    }

    /// The features that the positions read between them.
    #[inline(always)]
    const fn reach(&self) -> u32 {
        (self.positions as u32 - 1) * self.stride as u32 + self.span as u32
    }

    /// Each unit has its maximum, and its mean over each part.
    #[inline(always)]
    const fn pooled(&self) -> u32 {
        (((self.positions as u32 - 1) >> self.pooling) + 2) * self.units as u32
    }
}

impl<'a, const LEVELS: usize, const FILTERS: usize, const POOLED: usize, const UNITS: usize>
    Filters<'a, LEVELS, FILTERS, POOLED, UNITS>
{
    /// Checks that it reads within a row of so many features, and that it has its weights and room for its activations.
    #[inline(always)]
    pub const fn new(words: &'a [u32], features: u16, scores: u16) -> Option<Self> {
        const { assert!(LEVELS.is_multiple_of(4) && LEVELS <= MAX_LEVELS && POOLED <= MAX_LEVELS) };
        const { assert!(UNITS == 2 || UNITS == 4) };
        let (shape, mut arrays) = some!(words.split_first_chunk());
        let sizes @ Shape { summaries, span, positions, units, shift, pooling, .. } = Shape::of(shape);
        some!(require(summaries <= LEVELS && span.wrapping_sub(1) < LEVELS && positions > 0));
        some!(require(units.wrapping_sub(1) < FILTERS && units.is_multiple_of(4)));
        some!(require(shift < 32 && pooling <= MAX_POOLING));
        some!(require(sizes.reach() <= features as u32 && sizes.pooled() <= POOLED as u32));
        let quantisers = some!(Quantisers::take(&mut arrays, summaries as u32, features as usize));
        let (mut rest, weights) = (arrays, weighted::<UNITS>(summaries) + weighted::<UNITS>(span));
        some!(split(&mut rest, units + units / 4 * weights));
        // A pair of units reads its activations in fours, and those that are pooled fill them.
        let words = sizes.pooled() / 4 * (scores as u32).next_multiple_of(UNITS as u32);
        some!(require(words as u64 <= rest.len() as u64));
        Some(Self { shape, quantisers, arrays, features, scores })
    }

    /// Adds the last layer's sums to the scores.
    #[inline(always)]
    pub fn add_to<S: Sample>(&self, row: &[S], scores: &mut [i32]) {
        let shape @ Shape { summaries, span, stride, positions, units, .. } = Shape::of(self.shape);
        let (Some(row), Some(scores)) =
            (row.get(..self.features.into()), scores.get_mut(..self.scores.into()))
        else {
            return;
        };
        let mut levels = Buffer([MaybeUninit::uninit(); LEVELS]);
        let mut pooled = Buffer([MaybeUninit::uninit(); POOLED]);
        let mut starts = [MaybeUninit::<u32>::uninit(); FILTERS];
        let (levels, pooled) = (levels.0.as_mut_ptr().cast::<u16>(), pooled.0.as_mut_ptr().cast::<u16>());
        let (starts, count) = (starts.as_mut_ptr().cast::<u32>(), shape.pooled() as usize);
        // SAFETY: `new` found the row long enough, room for all activations, and every weight.
        unsafe {
            let mut total = 0;
            self.quantisers.for_each(Inputs { values: row, rules: &[] }, TOP_ACTIVATION, |place, level| {
                *levels.add(place) = level;
                total += u32::from(level);
            });
            let input = Activations::filled::<UNITS>(levels, summaries, total);
            let weights = start_units::<UNITS>(&input, self.arrays.as_ptr(), starts, units);
            // Volatile keeps the zeros from linking `memset`.
            (0..count / 2).for_each(|pair| pooled.cast::<u32>().add(pair).write_volatile(0));
            let mut frames = row.as_ptr().add(row.len() - shape.reach() as usize);
            for position in 0..positions {
                let input = Activations::filled::<UNITS>(levels, span, frame_levels(frames, levels, span));
                let pool =
                    Pool { tops: pooled, means: pooled.add(((position >> shape.pooling) + 1) * units) };
                pool.add::<UNITS>(&input, weights, starts, &shape);
                frames = frames.wrapping_add(stride);
            }
            let total = (0..count).fold(0, |total, place| (total + u32::from(*pooled.add(place))).opaque());
            let input = Activations { start: pooled, end: pooled.add(count), excess: total << 7 };
            output::<UNITS>(&input, weights.add(units * weighted::<UNITS>(span)), scores);
        }
    }
}

/// Writes what each unit's sum starts from at every position: its bias, and what the first features add. It gives the
/// weights after theirs.
#[inline(always)]
unsafe fn start_units<const UNITS: usize>(
    input: &Activations,
    bias: *const u32,
    starts: *mut u32,
    units: usize,
) -> *const u8 {
    // SAFETY: the caller's promise.
    unsafe {
        let (mut weights, mut first) = (bias.add(units).cast::<u8>(), 0);
        while first != units {
            for (unit, sum) in (first..).zip(&input.sums::<UNITS>(&mut weights)) {
                *starts.add(unit) = sum.wrapping_add(*bias.add(unit));
            }
            first = (first + UNITS).opaque();
        }
        weights
    }
}

/// Writes the levels of so many features of the frames, and gives their total. All have one scale, with 0 in the middle.
#[inline(never)]
unsafe fn frame_levels<S: Sample>(mut features: *const S, mut levels: *mut u16, count: usize) -> u32 {
    let (end, mut total) = (levels.wrapping_add(count), 0);
    loop {
        // SAFETY: the caller's promise.
        unsafe {
            let value = if (*features).is_missing() { 0 } else { (*features).fixed(0) };
            *levels = saturate(value + i32::from(TOP_ACTIVATION / 2 + 1), TOP_ACTIVATION);
            total += u32::from(*levels);
        }
        (features, levels) = (features.wrapping_add(1), levels.wrapping_add(1).opaque());
        if levels == end {
            return total;
        }
    }
}

/// Where one position's activations go.
struct Pool {
    tops: *mut u16,
    means: *mut u16,
}

impl Pool {
    #[inline(always)]
    unsafe fn add<const UNITS: usize>(
        mut self,
        input: &Activations,
        mut weights: *const u8,
        mut starts: *const u32,
        &Shape { units, shift, pooling, .. }: &Shape,
    ) {
        let end = starts.wrapping_add(units);
        while starts != end {
            // SAFETY: the caller's promise.
            unsafe {
                for sum in &input.sums::<UNITS>(&mut weights) {
                    let level =
                        saturate((sum.wrapping_add(*starts) as i32).wrapping_shr(shift), TOP_ACTIVATION);
                    *self.tops = level.max(*self.tops);
                    *self.means += level.wrapping_shr(pooling);
                    (starts, self.tops, self.means) =
                        (starts.add(1).opaque(), self.tops.add(1).opaque(), self.means.add(1).opaque());
                }
            }
        }
    }
}

impl Links for Filters<'_> {
    const FRAMES: u8 = 1 << frame::MOTION;
}

impl<'a> Scorer<'a> for Filters<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::CONVOLUTION
    }

    #[inline(always)]
    fn load(Unchecked { header, arrays, .. }: Unchecked<'a>) -> Option<Self> {
        Self::new(arrays, header.features, header.scores)
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()> {
        convolution(self, work.row.values, work.scores);
        Some(())
    }
}

#[inline(never)]
fn convolution<S: Sample>(filters: &Filters<'_>, row: &[S], scores: &mut [i32]) {
    filters.add_to(row, scores);
}
