//! Small dense networks in integers: weights of 8 bits, activations of 12, and sums of 32.

mod convolution;
mod dot;

use core::mem::MaybeUninit;

use crate::Sample;
use crate::assembly::inner_loop;
use crate::body::{Links, Scorer, Unchecked, Work, require, some};
use crate::cast::split;
use crate::format::layout;
use crate::inputs::Inputs;
use crate::quantise::{MAX_LEVELS, Quantisers, saturate};
pub use convolution::{Filters, MAX_FILTERS, MAX_POOLING};
use dot::Activations;

/// The highest activation, and the highest level of an input.
pub const TOP_ACTIVATION: u16 = 4095;
/// The most units in a hidden layer.
pub const MAX_UNITS: usize = 128;
/// The most hidden layers.
pub const MAX_HIDDEN: u32 = 2;

/// A checked network. Its layers write by turns to two buffers, of `FIRST` and `SECOND` activations.
/// The weights of `UNITS` units, two or four, are stored together.
#[derive(Clone, Copy, Debug)]
pub struct Layers<
    'a,
    const FIRST: usize = MAX_LEVELS,
    const SECOND: usize = MAX_UNITS,
    const IN_ORDER: bool = false,
    const UNITS: usize = 2,
> {
    quantisers: Quantisers<'a, IN_ORDER>,
    /// Each hidden layer is its number of units, its shift, its bias and its weights. Then come the scores' weights.
    layers: &'a [u32],
    hidden: u32,
    scores: usize,
    /// Whether the quantisers [are plain](Quantisers::are_plain).
    is_plain: bool,
}

/// Aligned as words, so that two activations can be loaded at once.
#[repr(C, align(4))]
struct Buffer<const LENGTH: usize>([MaybeUninit<u16>; LENGTH]);

impl<'a, const FIRST: usize, const SECOND: usize, const IN_ORDER: bool, const UNITS: usize>
    Layers<'a, FIRST, SECOND, IN_ORDER, UNITS>
{
    /// Checks that each layer has its weights, and room for its activations up to a multiple of four.
    #[inline(always)]
    pub const fn new(
        quantisers: Quantisers<'a, IN_ORDER>,
        layers: &'a [u32],
        hidden: u32,
        scores: u16,
    ) -> Option<Self> {
        const { assert!(FIRST.is_multiple_of(4) && SECOND.is_multiple_of(4) && FIRST <= MAX_LEVELS) };
        const { assert!(UNITS == 2 || UNITS == 4) };
        let (mut rest, mut width, mut layer) = (layers, quantisers.len(), 0);
        some!(require(width <= FIRST && hidden <= MAX_HIDDEN));
        loop {
            let mut units = (scores as u32).next_multiple_of(UNITS as u32);
            if layer < hidden {
                let head = *some!(rest.first());
                let room = if layer == 0 { SECOND } else { FIRST };
                let most = if room < MAX_UNITS { room } else { MAX_UNITS };
                units = head & 0xFFFF;
                some!(require(
                    units.wrapping_sub(1) < most as u32
                        && units.is_multiple_of(UNITS as u32)
                        && head >> 16 < 32
                ));
                some!(split(&mut rest, 1 + units as usize));
            }
            // A pair of units reads its activations in fours, so six more bytes must follow.
            let (bytes, spare) = (weighted::<UNITS>(width) as u32 * units, if UNITS == 2 { 6 } else { 0 });
            some!(require((bytes as u64 + spare + 3) >> 2 <= rest.len() as u64));
            if layer == hidden {
                let is_plain = quantisers.are_plain();
                return Some(Self { quantisers, layers, hidden, scores: scores as usize, is_plain });
            }
            some!(split(&mut rest, ((bytes + 3) >> 2) as usize));
            (width, layer) = (units as usize, layer + 1);
        }
    }

    /// Adds the last layer's sums to the scores.
    #[inline(always)]
    pub fn add_to<S: Sample>(&self, row: Inputs<'_, S>, scores: &mut [i32]) {
        let mut first = Buffer([MaybeUninit::uninit(); FIRST]);
        let mut second = Buffer([MaybeUninit::uninit(); SECOND]);
        let (mut from, mut to) = (first.0.as_mut_ptr().cast::<u16>(), second.0.as_mut_ptr().cast::<u16>());
        let (mut layer, width) = (self.layers.as_ptr(), self.quantisers.len());
        let Some(scores) = scores.get_mut(..self.scores) else { return };
        // SAFETY: `new` found room for each layer's activations, its weights, and the bytes that are read past them.
        unsafe {
            let mut total = 0;
            if S::WHOLE && self.is_plain && row.rules.is_empty() && row.values.len() >= width {
                total =
                    plain_levels(row.values.as_ptr().cast(), self.quantisers.scales.as_ptr(), from, width);
            } else {
                self.quantisers.for_each(row, TOP_ACTIVATION, |place, level| {
                    *from.add(place) = level;
                    total += u32::from(level);
                });
            }
            let mut input = Activations::filled::<UNITS>(from, width, total);
            for _ in 0..self.hidden {
                layer = hidden::<UNITS>(&mut input, layer, to);
                (from, to) = (to, from);
            }
            output::<UNITS>(&input, layer.cast(), scores);
        }
    }
}

inner_loop! {
    /// Writes the levels of so many counts, which are at least one, by plain scales. Gives their total.
    unsafe fn plain_levels(counts: *const i16, scales: *const u32, levels: *mut u16, count: usize) -> u32 {
        let level = |place: usize| {
            // SAFETY: the caller's promise.
            unsafe {
                let (value, scale) = (i32::from(*counts.add(place)), *scales.add(place) as i32);
                let shift = (8 - i32::from(scale as i8)).min(31) as u32;
                *levels.add(place) = saturate((value << 8).wrapping_shr(shift) - (scale >> 8), TOP_ACTIVATION);
                u32::from(*levels.add(place))
            }
        };
        (0..count).map(level).sum()
    }
}

/// How many weights a unit has for so many activations.
#[inline(always)]
const fn weighted<const UNITS: usize>(width: usize) -> usize {
    if UNITS == 2 { width } else { width.next_multiple_of(4) }
}

impl Links for Layers<'_> {}

impl<'a> Scorer<'a> for Layers<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::NETWORK
    }

    #[inline(always)]
    fn load(Unchecked { header, inputs, arrays, .. }: Unchecked<'a>) -> Option<Self> {
        let (&count, mut rest) = arrays.split_first()?;
        let quantisers = Quantisers::take(&mut rest, count, inputs)?;
        Self::new(quantisers, rest, header.members, header.scores)
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()> {
        network::<L, S>(self, &work.row, work.scores);
        Some(())
    }
}

#[inline(never)]
fn network<L: Links, S: Sample>(layers: &Layers<'_>, row: &Inputs<'_, S>, scores: &mut [i32]) {
    layers.add_to(row.for_type::<L>(), scores);
}

/// Writes a hidden layer's activations, makes them the input, and gives the next layer.
///
/// # Safety
/// `layer` is a checked one for this input, and `to` has room for its activations up to a multiple of four.
#[inline(never)]
unsafe fn hidden<const UNITS: usize>(input: &mut Activations, layer: *const u32, to: *mut u16) -> *const u32 {
    // SAFETY: the caller's promise.
    unsafe {
        let (shift, mut bias, mut next, mut total) = (*layer >> 16, layer.add(1), to, 0);
        let end = bias.add(usize::from(*layer as u16));
        let mut weights = end.cast::<u8>();
        loop {
            let sums = input.sums::<UNITS>(&mut weights);
            macro_rules! activate {
                ($($unit:literal)*) => {$(if let Some(sum) = sums.get($unit) {
                    let level = (sum.wrapping_add(*bias.add($unit)) as i32).wrapping_shr(shift);
                    let level = saturate(level, TOP_ACTIVATION);
                    *next.add($unit) = level;
                    total += u32::from(level);
                })*};
            }
            activate!(0 1 2 3);
            (next, bias) = (next.add(UNITS), bias.add(UNITS));
            if bias == end {
                break;
            }
        }
        if UNITS == 2 && *layer & 2 != 0 {
            *next.cast::<u32>() = 0;
        }
        *input = Activations { start: to, end: next, excess: total << 7 };
        weights.add(weights.addr() & 2).cast()
    }
}

/// Adds the sums of the last layer to the scores.
///
/// # Safety
/// `weights` were checked for this input and so many scores.
#[inline(never)]
unsafe fn output<const UNITS: usize>(input: &Activations, mut weights: *const u8, scores: &mut [i32]) {
    let mut scores = scores.iter_mut();
    while scores.len() > 0 {
        // SAFETY: the caller's promise.
        let sums = unsafe { input.sums::<UNITS>(&mut weights) };
        macro_rules! add {
            ($($unit:literal)*) => {$(if let Some(&sum) = sums.get($unit) {
                let Some(score) = scores.next() else { return };
                *score = score.wrapping_add(sum as i32);
            })*};
        }
        add!(0 1 2 3);
    }
}
