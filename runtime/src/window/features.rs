//! The features, in integers. Per sample they take no division and no 64-bit multiplication, which
//! a Cortex-M0 lacks. The bounds in the comments are for 4,096 samples at full scale.
//!
//! Each kind of feature is a function of its own, so that it has a cost of its own.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice;

use super::arithmetic::{Divisor, divide, divide_by_size, log, root, saturated, square};
use super::band::{self, band_power};
use super::carry::Carry;
use super::front::Source;
use super::passes::{Span, product_total, sample_total};
use super::spectrum::Transform;
use super::travel::{climb, travel};
use super::{MAX_FRACTION, Recipe, case, kind};
use crate::opaque::Opaque;

/// A window while it is measured, with what the features of one channel share.
struct Measuring<'s, F> {
    source: &'s F,
    /// The channel's.
    samples: *const i16,
    own: Moments,
    /// With all fraction bits, rounded down. Where no feature needs it, any sample stands in.
    mean: i32,
    /// The logarithm of the floored spread, and that spread as a divisor.
    log: i32,
    divisor: Divisor,
    /// Its least is over its greatest until it has been found.
    span: Span,
    /// Each channel's, and then room for a transform.
    moments: *mut Moments,
    /// What a deviation of one count has for `log`.
    log_of_one: i32,
    /// The mean of `log` over all channels, or 0 until it has been found.
    mean_log: i32,
    carry: Carry,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Moments {
    /// At most 2^27 either way.
    sum: i32,
    /// The deviation times the length, with all fraction bits: under 2^31.
    spread: u32,
}

/// The recipes that are left, which are at least one, and the first one's place in the row.
struct Left {
    recipes: Range<*const Recipe>,
    place: *mut i16,
}

impl Left {
    #[inline(always)]
    unsafe fn first<'r>(&self) -> &'r Recipe {
        // SAFETY: one is left.
        unsafe { &*self.recipes.start }
    }

    /// Writes the first one's feature, and says whether any are left.
    #[inline(always)]
    unsafe fn write(&mut self, feature: i16) -> bool {
        // SAFETY: the row has a place for each recipe.
        unsafe {
            *self.place = feature;
            (self.recipes.start, self.place) = (self.recipes.start.add(1).opaque(), self.place.add(1));
        }
        self.recipes.start != self.recipes.end
    }

    /// Writes the features of the run that starts here, which is of this kind.
    #[inline(always)]
    fn write_run(&mut self, kind: u8, feature: impl Fn(&Recipe) -> i16) {
        let mut left = Self { recipes: self.recipes.clone(), place: self.place };
        // SAFETY: it goes on only while one is left.
        unsafe {
            let first = Recipe { kind, ..*left.first() };
            while left.write(feature(left.first())) && first.runs_on_to(left.first()) {}
        }
        *self = left;
    }
}

/// Writes each feature, saturated to 16 bits.
///
/// # Safety
/// `storage` has a track for each channel and then the row, and `scratch` has the plan's number of words.
#[inline(never)]
pub(super) unsafe fn measure<F: Source>(source: &F, storage: *mut i16, scratch: *mut i32, carry: &Carry) {
    let length = source.length();
    // The ones stand for what is set before it is read. Zeros would link `memset`.
    let mut window = Measuring {
        source,
        samples: storage,
        own: Moments { sum: 1, spread: 1 },
        mean: 1,
        log: 1,
        divisor: Divisor::ONE,
        span: Span { least: 1, greatest: 1, above: 1 },
        moments: scratch.cast(),
        log_of_one: if Measuring::<F>::has(kind::LOGGING) { log((length as u32) << MAX_FRACTION) } else { 1 },
        mean_log: 0,
        carry: *carry,
    };
    // SAFETY: the caller's promise. The plan is valid, so each recipe names channels that exist.
    unsafe {
        let (mut summed, mut place) = (source.front().summed, window.moments);
        while Measuring::<F>::has(kind::SUMMING) && summed != 0 {
            if summed & 1 != 0 {
                *place = window.sum_up();
            }
            (summed, window.samples, place) =
                ((summed >> 1).opaque(), window.samples.add(length), place.add(1));
        }
        let (recipes, mut entered) = (source.front().plan.recipes.as_ptr_range(), usize::MAX);
        let mut left = Left { recipes, place: storage.add(source.channels() * length) };
        while left.recipes.start != left.recipes.end {
            let recipe = left.first();
            let channel = usize::from(recipe.channel);
            if channel != entered {
                (entered, window.samples) = (channel, storage.add(channel * length));
                if Measuring::<F>::has(kind::SPANNING) {
                    (window.span.least, window.mean) = (i32::MAX, i32::from(*window.samples) << MAX_FRACTION);
                }
                if Measuring::<F>::has(kind::SUMMING)
                    && source.front().summed.wrapping_shr(channel as u32) & 1 != 0
                {
                    window.enter(channel);
                }
            }
            if Measuring::<F>::has(1 << kind::ROUGHNESS) && recipe.kind == kind::ROUGHNESS {
                window.roughness(&mut left);
            } else if Measuring::<F>::has(1 << kind::SLICE) && recipe.kind == kind::SLICE {
                window.slices(&mut left);
            } else if Measuring::<F>::has(1 << kind::SPECTRUM) && recipe.kind == kind::SPECTRUM {
                window.spectrum(&mut left);
            } else {
                left.write(if Measuring::<F>::SINGLES == 0 { 0 } else { saturated(window.single(recipe)) });
            }
            if F::IS_ALONE {
                return;
            }
        }
    }
}

impl<F: Source> Measuring<'_, F> {
    /// A bit for each kind that has code and has no runs.
    const SINGLES: u32 = F::KINDS & ((1 << kind::SPECTRUM) - 1) & !kind::RUNNING;
    const LEAST_KIND: usize = (Self::SINGLES | 1 << kind::ABOVE).trailing_zeros() as usize;
    /// The function of each of those, in the order of their numbers.
    const FEATURES: [fn(&mut Self, &Recipe) -> i32; kind::ROUGHNESS as usize] = {
        let mut all: [fn(&mut Self, &Recipe) -> i32; _] = [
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

    #[inline(always)]
    const fn has(kinds: u32) -> bool {
        F::KINDS & kinds != 0
    }

    #[inline(always)]
    fn single(&mut self, recipe: &Recipe) -> i32 {
        // With one kind or two, a test is smaller than the table.
        let feature = match usize::from(recipe.kind) {
            kind if Self::SINGLES.count_ones() > 2 => Self::FEATURES[kind.min(kind::ABOVE.into())],
            kind if kind == Self::LEAST_KIND => return Self::FEATURES[Self::LEAST_KIND](self, recipe),
            _ => Self::FEATURES[(Self::SINGLES | 1).ilog2() as usize % Self::FEATURES.len()],
        };
        feature(self, recipe)
    }

    #[inline(always)]
    fn length(&self) -> u32 {
        self.source.length() as u32
    }

    #[inline(never)]
    fn sum_up(&mut self) -> Moments {
        // SAFETY: the channel has a whole window.
        let (sum, squares) = unsafe {
            let sum = self.carry.total(self.source, sample_total, self.samples, 0) as i32;
            (sum, self.carry.total(self.source, product_total, self.samples, 0))
        };
        // The variance times the length squared, exactly: under 2^54.
        let scatter = squares * u64::from(self.length()) - square(sum);
        Moments { sum, spread: root(scatter << (2 * MAX_FRACTION)) }
    }

    /// Works out what the features of a summed channel share.
    #[inline(never)]
    unsafe fn enter(&mut self, channel: usize) {
        // SAFETY: the caller's promise.
        self.own = unsafe { *self.moments.add(channel) };
        if Self::has(kind::CENTRING) {
            // With no sample under zero, division rounds down.
            let raised = (self.length() << 15).wrapping_add_signed(self.own.sum);
            self.mean =
                divide_by_size::<F>(raised << MAX_FRACTION, self.length()) as i32 - (1 << 15 << MAX_FRACTION);
        }
        if Self::has(kind::LOGGING) {
            self.log = log(self.floored(self.own));
        }
        if Self::has(kind::SCALING) {
            self.divisor = Divisor::new(self.floored(self.own));
        }
    }

    /// The spread of a deviation that is half a count greater, so that a still channel has one too.
    #[inline(always)]
    fn floored(&self, moments: Moments) -> u32 {
        moments.spread + (self.length() << (MAX_FRACTION - 1))
    }

    /// The mean, rounded down to a count.
    #[inline(always)]
    fn level(&self) -> i32 {
        self.mean >> MAX_FRACTION
    }

    /// It is found once for a channel.
    #[inline(always)]
    fn span(&mut self) -> Span {
        if self.span.least > self.span.greatest {
            self.find_span();
        }
        self.span
    }

    #[inline(never)]
    fn find_span(&mut self) {
        // SAFETY: the channel has a whole window.
        self.span = unsafe { Span::of(self.samples, self.source.length(), self.level()) };
    }

    #[inline(never)]
    fn extreme(&mut self, recipe: &Recipe) -> i32 {
        let Span { least, greatest, .. } = self.span();
        match recipe.kind {
            kind::MINIMUM => least,
            kind::MAXIMUM => greatest,
            _ => greatest - least,
        }
    }

    #[inline(never)]
    fn difference(&mut self, recipe: &Recipe) -> i32 {
        // SAFETY: the channel has a whole window.
        let total = unsafe { travel(self.samples, self.source.length(), 1) };
        divide_by_size::<F>(total << recipe.fraction, self.length() - 1) as i32
    }

    #[inline(never)]
    fn band(&mut self, &Recipe { fraction, detail, segment, .. }: &Recipe) -> i32 {
        let (length, setting) = (self.source.length(), band::setting(segment, detail));
        let (segments, taken) = (length >> segment, length >> segment << segment);
        // SAFETY: a valid recipe has a whole segment or more, and sums are carried only over whole ones.
        let power = unsafe {
            if F::MAY_CARRY && self.source.front().plan.keeps_segments(segment) {
                self.carry.total(self.source, band_power, self.samples, setting)
            } else {
                band_power(self.samples.add(length - taken), taken, setting)
            }
        };
        // The amplitude with all fraction bits, times half of the samples.
        let (total, half) = (root(power * segments as u64) >> (MAX_FRACTION - fraction), taken as u32 / 2);
        (if F::IS_ALONE { divide_by_size::<F>(total, half) } else { divide(total, half) }) as i32
    }

    #[inline(never)]
    fn mean(&mut self, recipe: &Recipe) -> i32 {
        self.mean >> (MAX_FRACTION - recipe.fraction)
    }

    #[inline(never)]
    fn deviation(&mut self, recipe: &Recipe) -> i32 {
        divide_by_size::<F>(self.own.spread >> (MAX_FRACTION - recipe.fraction), self.length()) as i32
    }

    #[inline(never)]
    fn rms(&mut self, recipe: &Recipe) -> i32 {
        let total = root(square(self.own.spread as i32) + (square(self.own.sum) << (2 * MAX_FRACTION)));
        divide_by_size::<F>(total >> (MAX_FRACTION - recipe.fraction), self.length()) as i32
    }

    /// The neighbours of which just one is above the mean.
    #[inline(never)]
    fn crossings(&mut self, _: &Recipe) -> i32 {
        let (level, mut next, end) =
            (self.level(), self.samples, self.samples.wrapping_add(self.source.length()));
        // SAFETY: the channel has a whole window.
        let below = |sample: *const i16| level - i32::from(unsafe { *sample });
        let (mut previous, mut count) = (below(next), 0);
        while next != end {
            (count, previous) = (count - ((below(next) ^ previous) >> 31), below(next));
            next = next.wrapping_add(1).opaque();
        }
        count
    }

    /// In thousandths, and 0 where a channel is constant.
    #[inline(never)]
    fn correlation(&mut self, &Recipe { channel, detail, .. }: &Recipe) -> i32 {
        let apart = (isize::from(detail) - isize::from(channel)) * self.source.length() as isize;
        // SAFETY: the other channel exists, and was summed.
        let (products, other) = unsafe {
            (
                self.carry.total(self.source, product_total, self.samples, apart),
                *self.moments.add(detail.into()),
            )
        };
        let covariance =
            products as i64 * i64::from(self.length()) - i64::from(self.own.sum) * i64::from(other.sum);
        let mut above = covariance.unsigned_abs() << (2 * MAX_FRACTION);
        let mut below = u64::from(self.own.spread) * u64::from(other.spread);
        // Both lose four bits at a time, until the lower has 21 at most.
        while below >> 33 != 0 {
            (above, below) = (above >> 16, below >> 16);
        }
        while below >> 21 != 0 {
            (above, below) = (above >> 4, below >> 4);
        }
        let size = divide(above.min(below) as u32 * 1000, below as u32) as i32;
        if covariance < 0 { -size } else { size }
    }

    #[inline(never)]
    fn intensity(&mut self, _: &Recipe) -> i32 {
        self.log - self.log_of_one
    }

    #[inline(never)]
    fn balance(&mut self, _: &Recipe) -> i32 {
        if self.mean_log == 0 {
            // SAFETY: every channel was summed.
            let all = unsafe { slice::from_raw_parts(self.moments, self.source.channels()) };
            let total: i32 = all.iter().map(|&moments| log(self.floored(moments))).sum();
            self.mean_log = divide_by_size::<F>(total as u32, all.len() as u32) as i32;
        }
        self.log - self.mean_log
    }

    /// A peak or a trough.
    #[inline(never)]
    fn peak(&mut self, recipe: &Recipe) -> i32 {
        let (Span { least, greatest, .. }, length, sum) = (self.span(), self.length() as i32, self.own.sum);
        let distance = if recipe.kind == kind::PEAK { greatest * length - sum } else { sum - least * length };
        self.divisor.in_deviations(distance)
    }

    #[inline(never)]
    fn above(&mut self, _: &Recipe) -> i32 {
        divide_by_size::<F>(self.span().above << 10, self.length()) as i32
    }

    #[inline(never)]
    fn roughness(&self, left: &mut Left) {
        let (mut blocks, length, intensity) =
            (MaybeUninit::uninit(), self.source.length(), self.log - self.log_of_one);
        let has = |case: u32| F::CASES & case != 0;
        // SAFETY: the channel has a whole window.
        let blocks = has(case::RUN_OF_BLOCKS).then(|| unsafe {
            climb(self.samples, length, blocks.as_mut_ptr());
            blocks.assume_init_ref()
        });
        left.write_run(kind::ROUGHNESS, |&Recipe { segment, .. }| {
            let size = 1_usize.wrapping_shl(segment.into());
            let total = match blocks.map(|blocks| blocks.travel(segment)) {
                Some(total) if !has(case::LONG_BLOCK) => total.unwrap_or(0),
                // SAFETY: a valid recipe has two blocks at least.
                known => known.flatten().unwrap_or_else(|| unsafe { travel(self.samples, length, size) }),
            };
            // The mean step, raised as the deviation is.
            let steps = ((length & size.wrapping_neg()) - size) as u32;
            (log(2 * total + steps) - log(2 * steps) - intensity) as i16
        });
    }

    #[inline(never)]
    fn slices(&self, left: &mut Left) {
        // SAFETY: one is left.
        let slices = u32::from(unsafe { left.first() }.segment);
        let size = divide(self.length(), slices) as usize;
        let first = self.samples.wrapping_add(self.source.length() - size * slices as usize);
        let (expected, divisor) = ((self.mean * size as i32) >> MAX_FRACTION, self.divisor);
        // No slice's mean is more deviations from the window's than the root of their number, so none saturates.
        left.write_run(kind::SLICE, |recipe| {
            // SAFETY: a valid recipe names one of the slices, and each has a sample at least.
            let sum = unsafe { sample_total(first.add(size * usize::from(recipe.detail)), size, 0) } as i32;
            divisor.in_deviations((sum - expected) * slices as i32) as i16
        });
    }

    #[inline(never)]
    fn spectrum(&mut self, left: &mut Left) {
        let (Span { least, greatest, .. }, level) = (self.span(), self.level());
        let swing = (greatest - level).max(level - least) as u32;
        let work = self.moments.wrapping_add(self.source.channels()).cast();
        // SAFETY: the plan's scratch space has room for each of its transforms, and a valid recipe's bins are its own.
        unsafe {
            let transform = Transform::new(work, left.first().segment, level, swing);
            let power = transform.power::<F>(self.samples, self.source.length());
            left.write_run(kind::SPECTRUM, |recipe| power.share(recipe.detail, recipe.fraction) as i16);
        }
    }
}
