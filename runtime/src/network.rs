//! Small dense networks in integers: weights of 8 bits, activations of 12, and sums of 32.
//!
//! Weights are stored 128 too high, and those of two units take turns. A Cortex-M0 then loads each with
//! one instruction, and loads an activation once for both units.

use core::mem::MaybeUninit;

use crate::Sample;
use crate::body::{Links, Scorer, Unchecked, Work, require, some};
use crate::cast::split;
use crate::format::layout;
use crate::inputs::Inputs;
use crate::quantise::{MAX_LEVELS, Quantisers, saturate};

/// The highest activation, and the highest level of an input.
pub const TOP_ACTIVATION: u16 = 4095;
/// The most units in a hidden layer.
pub const MAX_UNITS: usize = 128;
/// The most hidden layers.
pub const MAX_HIDDEN: u32 = 2;

/// A checked network. Its layers write by turns to two buffers, of `FIRST` and `SECOND` activations.
#[derive(Clone, Copy, Debug)]
pub struct Layers<
    'a,
    const FIRST: usize = MAX_LEVELS,
    const SECOND: usize = MAX_UNITS,
    const IN_ORDER: bool = false,
> {
    quantisers: Quantisers<'a, IN_ORDER>,
    /// Each hidden layer is its number of units, its shift, its bias and its weights. Then come the scores' weights.
    layers: &'a [u32],
    hidden: u32,
    scores: usize,
}

/// Aligned as words, so that two activations can be loaded at once.
#[repr(C, align(4))]
struct Buffer<const LENGTH: usize>([MaybeUninit<u16>; LENGTH]);

impl<'a, const FIRST: usize, const SECOND: usize, const IN_ORDER: bool> Layers<'a, FIRST, SECOND, IN_ORDER> {
    /// Checks that each layer has its weights, and room for its activations up to a multiple of four.
    #[inline(always)]
    pub const fn new(
        quantisers: Quantisers<'a, IN_ORDER>,
        layers: &'a [u32],
        hidden: u32,
        scores: u16,
    ) -> Option<Self> {
        const { assert!(FIRST.is_multiple_of(4) && SECOND.is_multiple_of(4) && FIRST <= MAX_LEVELS) };
        let (mut rest, mut width, mut layer) = (layers, quantisers.len(), 0);
        some!(require(width <= FIRST && hidden <= MAX_HIDDEN));
        loop {
            let mut units = (scores as u32 + 1) & !1;
            if layer < hidden {
                let head = *some!(rest.first());
                let room = if layer == 0 { SECOND } else { FIRST };
                let most = if room < MAX_UNITS { room } else { MAX_UNITS };
                units = head & 0xFFFF;
                some!(require(
                    units.wrapping_sub(1) < most as u32 && units.is_multiple_of(2) && head >> 16 < 32
                ));
                some!(split(&mut rest, 1 + units as usize));
            }
            // A pair of units reads its activations in fours, so six more bytes must follow.
            let bytes = width as u32 * units;
            some!(require((bytes as u64 + 9) >> 2 <= rest.len() as u64));
            if layer == hidden {
                return Some(Self { quantisers, layers, hidden, scores: scores as usize });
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
        let (mut layer, mut width) = (self.layers.as_ptr(), self.quantisers.len());
        let Some(scores) = scores.get_mut(..self.scores) else { return };
        // SAFETY: `new` found room for each layer's activations, its weights, and the bytes that are read past them.
        unsafe {
            self.quantisers.for_each(row, TOP_ACTIVATION, |place, level| *from.add(place) = level);
            for _ in 0..self.hidden {
                let units = usize::from(*layer as u16);
                layer = hidden(from, width, layer, to);
                (from, to, width) = (to, from, units);
            }
            output(from, width, layer.cast(), scores);
        }
    }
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

/// Writes a hidden layer's activations, and gives the next layer.
///
/// # Safety
/// As for [`excess`]. `layer` is a checked one for so many activations, and `to` has room for its own.
#[inline(never)]
unsafe fn hidden(from: *mut u16, width: usize, layer: *const u32, mut to: *mut u16) -> *const u32 {
    // SAFETY: the caller's promise.
    unsafe {
        let (excess, shift, mut bias) = (excess(from, width), *layer >> 16, layer.add(1));
        let end = bias.add(usize::from(*layer as u16));
        let mut weights = end.cast::<u8>();
        let activation = |sum: u32, bias: u32| {
            saturate((sum.wrapping_sub(excess).wrapping_add(bias) as i32).wrapping_shr(shift), TOP_ACTIVATION)
        };
        loop {
            let sums = dot(from, from.add(width), weights);
            *to = activation(sums as u32, *bias);
            *to.add(1) = activation((sums >> 32) as u32, *bias.add(1));
            (to, bias, weights) = (to.add(2), bias.add(2), weights.add(2 * width));
            if bias == end {
                return weights.add(weights.addr() & 2).cast();
            }
        }
    }
}

/// Adds the sums of the last layer to the scores.
///
/// # Safety
/// As for [`excess`], and `weights` were checked for so many activations and scores.
#[inline(never)]
unsafe fn output(from: *mut u16, width: usize, mut weights: *const u8, scores: &mut [i32]) {
    // SAFETY: the caller's promise.
    unsafe {
        let (excess, mut scores) = (excess(from, width), scores.iter_mut());
        while let Some(first) = scores.next() {
            let sums = dot(from, from.add(width), weights);
            *first = first.wrapping_add((sums as u32).wrapping_sub(excess) as i32);
            let Some(second) = scores.next() else { return };
            *second = second.wrapping_add(((sums >> 32) as u32).wrapping_sub(excess) as i32);
            weights = weights.add(2 * width);
        }
    }
}

/// Fills the activations up to a multiple of four, and gives what the weights' being too high adds to every sum.
///
/// # Safety
/// There are `width` activations, at least one, aligned as words and with room up to a multiple of four.
#[inline(never)]
unsafe fn excess(mut activation: *mut u16, width: usize) -> u32 {
    let (end, mut total) = (activation.wrapping_add(width), 0);
    // SAFETY: the caller's promise. Volatile keeps the zeros from linking `memset`.
    unsafe {
        loop {
            total += u32::from(*activation);
            activation = activation.add(1);
            if activation == end {
                break;
            }
        }
        (0..width.wrapping_neg() % 4).for_each(|place| end.add(place).write_volatile(0));
    }
    total << 7
}

/// The sums of two units, in the low and the high half. Each is under 2^28.
///
/// # Safety
/// There are activations up to `end`, at least one, and on to a multiple of four, and two weights for each.
#[inline(never)]
unsafe fn dot(mut activations: *const u16, end: *const u16, mut weights: *const u8) -> u64 {
    let (mut first, mut second) = (0_u32, 0_u32);
    loop {
        // SAFETY: the caller's promise.
        unsafe {
            add_two(&mut first, &mut second, activations, weights);
            add_two(&mut first, &mut second, activations.add(2), weights.add(4));
            (activations, weights) = (activations.add(4), weights.wrapping_add(8));
        }
        if activations >= end {
            return u64::from(second) << 32 | u64::from(first);
        }
    }
}

/// Adds the products of two activations and their four weights.
#[cfg(not(dsp))]
#[inline(always)]
unsafe fn add_two(first: &mut u32, second: &mut u32, activations: *const u16, weights: *const u8) {
    macro_rules! step {
        ($($at:literal)*) => {$(
            // SAFETY: the caller's promise. The assembly is no instruction, but it keeps the work in an order that
            // needs few registers.
            unsafe {
                let activation = u32::from(*activations.add($at));
                *first += activation * u32::from(*weights.add(2 * $at));
                *second += activation * u32::from(*weights.add(2 * $at + 1));
                #[cfg(cortex_m)]
                core::arch::asm!("/* {} {} */", inout(reg) *first, inout(reg) *second, options(nostack, preserves_flags));
            }
        )*};
    }
    step!(0 1);
}

/// The same, with the instructions of a Cortex-M4 that multiply two pairs at once.
#[cfg(dsp)]
#[inline(always)]
unsafe fn add_two(first: &mut u32, second: &mut u32, activations: *const u16, weights: *const u8) {
    // SAFETY: the caller's promise. Activations are aligned as words.
    unsafe {
        core::arch::asm!(
            "uxtb16 {own}, {weights}",
            "smlad {first}, {own}, {pair}, {first}",
            "uxtb16 {own}, {weights}, ror #8",
            "smlad {second}, {own}, {pair}, {second}",
            own = out(reg) _,
            first = inout(reg) *first,
            second = inout(reg) *second,
            pair = in(reg) *activations.cast::<u32>(),
            weights = in(reg) weights.cast::<u32>().read_unaligned(),
            options(pure, nomem, nostack),
        );
    }
}
