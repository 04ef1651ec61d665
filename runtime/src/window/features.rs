//! The features, in integers. Per sample they take no division and no 64-bit multiplication, which
//! a Cortex-M0 lacks. The bounds in the comments are for 4,096 samples at full scale.
//!
//! Each pass and each kind of feature is a function of its own, so that it has a cost of its own.

use core::slice;

use super::arithmetic::{divide, divide_by_size, in_deviations, log, root, saturated, square};
use super::front::Source;
use super::passes::{Reader, extremes, products, sums, travel};
use super::{MAX_FRACTION, Recipe, Shared, band, kind, spectrum};
use crate::opaque::Opaque;

/// One channel of a window while it is measured. The passes that a recipe needs have been made.
struct Frame<'s, F> {
    source: &'s F,
    ring: *const i16,
    /// Where in the ring the window starts.
    oldest: usize,
    /// Each channel's, and then room for a transform.
    moments: *mut Moments,
    own: *const Moments,
    least: i32,
    greatest: i32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Moments {
    /// At most 2^27 either way.
    sum: i32,
    /// The deviation times the length, with all fraction bits: under 2^31.
    spread: u32,
}

/// Writes each feature, saturated to 16 bits.
///
/// # Safety
/// `rings` has each channel's, `latest` is under their length, `scratch` has the plan's number of words, and
/// `row` a place for each recipe.
#[inline(never)]
pub(super) unsafe fn measure<F: Source>(
    source: &F,
    rings: *const i16,
    latest: usize,
    scratch: *mut i32,
    row: &mut [i16],
) {
    let (length, moments) = (source.length(), scratch.cast::<Moments>());
    let has = |kinds: u32| F::KINDS & kinds != 0;
    // SAFETY: the caller's promise. The plan is valid, so each recipe names channels that exist.
    unsafe {
        let (mut summed, mut ring, mut place) = (source.front().summed, rings, moments);
        while has(kind::SUMMING) && summed != 0 {
            if summed & 1 != 0 {
                *place = sum_up(source, ring);
            }
            (summed, ring, place) = ((summed >> 1).opaque(), ring.add(length), place.add(1));
        }
        let oldest = if latest + 1 == length { 0 } else { latest + 1 };
        let mut frame = Frame { source, ring: rings, oldest, moments, own: moments, least: 0, greatest: 0 };
        let mut shared = Shared::NOTHING;
        let (mut recipes, mut row) = (source.front().plan.recipes.as_ptr_range(), row.as_mut_ptr());
        while recipes.start != recipes.end {
            let recipe = &*recipes.start;
            let channel = usize::from(recipe.channel);
            (frame.ring, frame.own) = (rings.add(channel * length), moments.add(channel));
            if has(kind::SPANNING) && shared.needs_extremes(recipe) {
                (frame.least, frame.greatest) = extremes(frame.ring());
            }
            if has(1 << kind::SPECTRUM) && shared.needs_transform(recipe) {
                frame.transform(recipe);
            }
            *row = saturated(frame.feature(recipe));
            (recipes.start, row) = (recipes.start.add(1).opaque(), row.add(1));
        }
    }
}

/// # Safety
/// `ring` is a whole one.
#[inline(never)]
unsafe fn sum_up(source: &impl Source, ring: *const i16) -> Moments {
    // SAFETY: the caller's promise.
    let (sum, squares) = sums(unsafe { slice::from_raw_parts(ring, source.length()) });
    // The variance times the length squared, exactly: under 2^54.
    let scatter = squares * source.length() as u64 - square(sum);
    Moments { sum, spread: root(scatter << (2 * MAX_FRACTION)) }
}

impl<F: Source> Frame<'_, F> {
    /// The function of each kind that has code, in the order of their numbers.
    const FEATURES: [fn(&Self, &Recipe) -> i32; kind::SPECTRUM as usize + 1] = {
        let mut all: [fn(&Self, &Recipe) -> i32; _] = [
            Self::extreme,
            Self::extreme,
            Self::extreme,
            Self::difference,
            Self::band,
            Self::mean,
            Self::deviation,
            Self::rms,
            Self::crossings,
            Self::correlation,
            Self::intensity,
            Self::balance,
            Self::peak,
            Self::peak,
            Self::above,
            Self::roughness,
            Self::slice,
            Self::share,
        ];
        let (first, mut kind) = (all[Self::LEAST_KIND], 0);
        while kind < all.len() {
            if F::KINDS >> kind & 1 == 0 {
                all[kind] = first;
            }
            kind += 1;
        }
        all
    };
    const LEAST_KIND: usize = (F::KINDS | 1 << kind::SPECTRUM).trailing_zeros() as usize;

    #[inline(always)]
    fn feature(&self, recipe: &Recipe) -> i32 {
        // With one kind or two, a test is smaller than the table.
        let feature = match usize::from(recipe.kind) {
            kind if F::KINDS.count_ones() > 2 => Self::FEATURES[kind.min(kind::SPECTRUM.into())],
            kind if kind == Self::LEAST_KIND => return Self::FEATURES[Self::LEAST_KIND](self, recipe),
            _ => Self::FEATURES[(F::KINDS | 1).ilog2() as usize % Self::FEATURES.len()],
        };
        feature(self, recipe)
    }

    fn extreme(&self, recipe: &Recipe) -> i32 {
        match recipe.kind {
            kind::MINIMUM => self.least,
            kind::MAXIMUM => self.greatest,
            _ => self.greatest - self.least,
        }
    }

    #[inline(always)]
    fn length(&self) -> u32 {
        self.source.front().plan.length.into()
    }

    #[inline(always)]
    fn ring(&self) -> &[i16] {
        // SAFETY: it is a whole ring.
        unsafe { slice::from_raw_parts(self.ring, self.source.length()) }
    }

    /// Reads the latest so many samples, which are one to a whole window.
    #[inline(always)]
    fn latest(&self, count: usize) -> Reader<'_> {
        // SAFETY: the oldest is under the length, and so is what is added to it.
        unsafe { Reader::new(self.ring(), self.oldest + self.source.length() - count) }
    }

    #[inline(always)]
    fn own(&self) -> Moments {
        // SAFETY: only the kinds in `kind::SUMMING` ask, and their channels were summed.
        unsafe { *self.own }
    }

    /// The spread of a deviation that is half a count greater, so that a still channel has one too.
    #[inline(always)]
    fn floored(&self, moments: Moments) -> u32 {
        moments.spread + (self.length() << (MAX_FRACTION - 1))
    }

    /// The mean, rounded down, with so many fraction bits.
    #[inline(never)]
    fn average(&self, fraction: u8) -> i32 {
        // With no sample under zero, division rounds down.
        let raised = (self.length() << 15).wrapping_add_signed(self.own().sum);
        divide_by_size::<F>(raised << fraction, self.length()) as i32 - (1 << 15 << fraction)
    }

    #[inline(never)]
    fn difference(&self, recipe: &Recipe) -> i32 {
        let reader = self.latest(self.source.length());
        divide_by_size::<F>(travel(&reader, reader.place(), 1) << recipe.fraction, self.length() - 1) as i32
    }

    #[inline(never)]
    fn band(&self, &Recipe { fraction, detail, segment, .. }: &Recipe) -> i32 {
        let segments = self.source.length() >> segment;
        let amplitude = band::amplitude(self.latest(segments << segment), segments, segment, detail);
        divide(amplitude >> (MAX_FRACTION - fraction), (segments << segment) as u32 / 2) as i32
    }

    #[inline(never)]
    fn mean(&self, recipe: &Recipe) -> i32 {
        self.average(recipe.fraction)
    }

    #[inline(never)]
    fn deviation(&self, recipe: &Recipe) -> i32 {
        divide_by_size::<F>(self.own().spread >> (MAX_FRACTION - recipe.fraction), self.length()) as i32
    }

    #[inline(never)]
    fn rms(&self, recipe: &Recipe) -> i32 {
        let total = root(square(self.own().spread as i32) + (square(self.own().sum) << (2 * MAX_FRACTION)));
        divide_by_size::<F>(total >> (MAX_FRACTION - recipe.fraction), self.length()) as i32
    }

    /// The neighbours of which just one is above the mean.
    #[inline(never)]
    fn crossings(&self, _: &Recipe) -> i32 {
        let (level, mut reader) = (self.average(0), self.latest(self.source.length()));
        let (end, mut previous, mut count) = (reader.place(), level - reader.next(), 0);
        while reader.place() != end {
            let below = level - reader.next();
            (count, previous) = (count - ((below ^ previous) >> 31), below);
        }
        count
    }

    /// In thousandths, and 0 where a channel is constant.
    #[inline(never)]
    fn correlation(&self, &Recipe { channel, detail, .. }: &Recipe) -> i32 {
        let (own, apart) = (self.own(), isize::from(detail) - isize::from(channel));
        // SAFETY: the other channel exists, and was summed.
        let (other, ring) = unsafe {
            let ring = self.ring.offset(apart * self.source.length() as isize);
            (*self.own.offset(apart), slice::from_raw_parts(ring, self.source.length()))
        };
        let covariance = products(self.ring(), ring) * i64::from(self.length())
            - i64::from(own.sum) * i64::from(other.sum);
        let mut above = covariance.unsigned_abs() << (2 * MAX_FRACTION);
        let mut below = u64::from(own.spread) * u64::from(other.spread);
        while below >> 21 != 0 {
            (above, below) = (above >> 4, below >> 4);
        }
        let size = divide(above.min(below) as u32 * 1000, below as u32) as i32;
        if covariance < 0 { -size } else { size }
    }

    #[inline(never)]
    fn intensity(&self, _: &Recipe) -> i32 {
        log(self.floored(self.own())) - log(self.length() << MAX_FRACTION)
    }

    #[inline(never)]
    fn balance(&self, _: &Recipe) -> i32 {
        // SAFETY: every channel was summed.
        let all = unsafe { slice::from_raw_parts(self.moments, self.source.channels()) };
        let total: i32 = all.iter().map(|&moments| log(self.floored(moments))).sum();
        log(self.floored(self.own())) - divide_by_size::<F>(total as u32, all.len() as u32) as i32
    }

    /// A peak or a trough.
    #[inline(never)]
    fn peak(&self, recipe: &Recipe) -> i32 {
        let (own, length) = (self.own(), self.length() as i32);
        let distance = if recipe.kind == kind::PEAK {
            self.greatest * length - own.sum
        } else {
            own.sum - self.least * length
        };
        in_deviations(distance, self.floored(own))
    }

    #[inline(never)]
    fn above(&self, _: &Recipe) -> i32 {
        let level = self.average(0);
        let count: u32 = self.ring().iter().map(|&x| (level - i32::from(x)) as u32 >> 31).sum();
        divide_by_size::<F>(count << 10, self.length()) as i32
    }

    #[inline(never)]
    fn roughness(&self, recipe: &Recipe) -> i32 {
        let (size, length) = (1 << recipe.segment, self.source.length());
        let taken = length & !(size - 1);
        let total = travel(&self.latest(taken), self.ring.wrapping_add(self.oldest), size);
        // The mean step, raised as the deviation is.
        let steps = (taken - size) as u32;
        log(2 * total + steps) - log(2 * steps) - log(self.floored(self.own()))
            + log(self.length() << MAX_FRACTION)
    }

    #[inline(never)]
    fn slice(&self, &Recipe { detail, segment, .. }: &Recipe) -> i32 {
        let size = divide(self.length(), segment.into()) as usize;
        let sum = self.latest(size * usize::from(segment - detail)).sum(size);
        let distance = sum - ((self.average(MAX_FRACTION) * size as i32) >> MAX_FRACTION);
        in_deviations(distance * i32::from(segment), self.floored(self.own()))
    }

    #[inline(always)]
    fn work(&self) -> *mut i32 {
        self.moments.wrapping_add(self.source.channels()).cast()
    }

    #[inline(never)]
    fn transform(&self, &Recipe { segment, .. }: &Recipe) {
        let (mean, length) = (self.average(0), self.source.length());
        let swing = (self.greatest - mean).max(mean - self.least) as u32;
        let reader = self.latest(if length >> segment == 0 { length } else { length >> segment << segment });
        // SAFETY: the plan's scratch space has room for each of its transforms.
        unsafe { spectrum::accumulate(reader, length, mean, swing, segment, self.work()) }
    }

    #[inline(never)]
    fn share(&self, &Recipe { fraction, detail, segment, .. }: &Recipe) -> i32 {
        // SAFETY: this transform was the last, and a valid recipe's bins are among its own.
        unsafe { spectrum::share(self.work(), segment, detail, fraction) }
    }
}
