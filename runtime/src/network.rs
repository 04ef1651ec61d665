//! Small dense networks in integers: weights of 8 bits, activations of 12, and sums of 32.
//!
//! Weights are stored 128 too high, and those of two units take turns. A Cortex-M0 then loads each with
//! one instruction, and loads an activation once for both units.

use core::mem::MaybeUninit;

use crate::Sample;
use crate::body::{Scorer, Work, require};
use crate::cast;
use crate::format::{Header, layout};
use crate::quantise::{MAX_LEVELS, Quantisers};

/// The highest activation, and the highest level of an input.
pub const TOP_ACTIVATION: u16 = 4095;
/// The most units in a hidden layer.
pub const MAX_UNITS: usize = 128;
/// The most hidden layers.
pub const MAX_HIDDEN: u32 = 2;

/// A checked network.
#[derive(Clone, Copy, Debug)]
pub struct Layers<'a> {
    quantisers: Quantisers<'a>,
    /// Each hidden layer is its number of units, its shift, its bias and its weights. Then come the scores' weights.
    layers: &'a [u8],
}

struct Hidden<'a> {
    shift: u32,
    bias: &'a [i32],
    weights: &'a [u8],
}

/// Takes the weights of so many units. A pair of units reads its activations in fours, so six more bytes must follow.
#[inline(always)]
fn take_weights<'a>(bytes: &mut &'a [u8], inputs: usize, units: usize) -> Option<&'a [u8]> {
    let length = inputs.checked_mul(units.next_multiple_of(2))?;
    require(bytes.len().checked_sub(length)? >= 6)?;
    let weights = *bytes;
    *bytes = bytes.get(length.next_multiple_of(4)..)?;
    Some(weights)
}

#[inline(always)]
fn take_hidden<'a>(bytes: &mut &'a [u8], inputs: usize) -> Option<Hidden<'a>> {
    let &[units, shift] = cast::take::<u16>(bytes, 2)?.first_chunk()?;
    require((2..=MAX_UNITS).contains(&units.into()) && units % 2 == 0 && shift < 32)?;
    let bias = cast::take(bytes, units.into())?;
    Some(Hidden { shift: shift.into(), bias, weights: take_weights(bytes, inputs, bias.len())? })
}

impl<'a> Scorer<'a> for Layers<'a> {
    fn reads(layout: u8) -> bool {
        layout == layout::NETWORK
    }

    #[inline(always)]
    fn load(header: &Header, inputs: usize, mut arrays: &'a [u8]) -> Option<Self> {
        let count = *cast::take_one::<u32>(&mut arrays)?;
        let quantisers = Quantisers::take(&mut arrays, count.try_into().ok()?)?;
        require(quantisers.read_only(inputs) && header.members <= MAX_HIDDEN)?;
        let (layers, mut width) = (arrays, quantisers.len());
        for _ in 0..header.members {
            width = take_hidden(&mut arrays, width)?.bias.len();
        }
        take_weights(&mut arrays, width, header.scores.into()).map(|_| Self { quantisers, layers })
    }

    #[inline(never)]
    unsafe fn add<S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()> {
        // Words, so that two activations can be loaded at once. Layers write to its two parts by turns.
        let mut room = [const { MaybeUninit::<u32>::uninit() }; (MAX_LEVELS + MAX_UNITS) / 2];
        let mut from = room.as_mut_ptr().cast::<u16>();
        let (mut to, mut width, mut rest) =
            (from.wrapping_add(MAX_LEVELS), self.quantisers.len(), self.layers);
        // SAFETY: each part has room for any layer that writes to it, filled up to a multiple of four. Loading
        // found each layer's weights, and the bytes that are read past them.
        unsafe {
            for (place, level) in self.quantisers.levels(work.row, TOP_ACTIVATION).enumerate() {
                *from.add(place) = level;
            }
            for _ in 0..work.header.members {
                let hidden = take_hidden(&mut rest, width)?;
                hidden.activate(Units::new(from, width, hidden.weights), to);
                (from, to, width) = (to, from, hidden.bias.len());
            }
            let mut units = Units::new(from, width, rest);
            for scores in work.scores.chunks_mut(2) {
                scores
                    .iter_mut()
                    .zip(units.next_pair())
                    .for_each(|(score, sum)| *score = score.wrapping_add(sum));
            }
        }
        Some(())
    }
}

impl Hidden<'_> {
    /// # Safety
    /// `units` are this layer's, and `place` has room for an activation of each.
    #[inline(never)]
    unsafe fn activate(&self, mut units: Units, mut place: *mut u16) {
        let activation = |sum: i32, bias: i32| {
            let level = sum.wrapping_add(bias).wrapping_shr(self.shift);
            (if level >> 12 == 0 { level as u32 } else { !(level >> 31) as u32 >> 20 }) as u16
        };
        for bias in self.bias.as_chunks::<2>().0 {
            // SAFETY: the caller's promise.
            unsafe {
                let sums = units.next_pair();
                *place = activation(sums[0], bias[0]);
                *place.add(1) = activation(sums[1], bias[1]);
                place = place.add(2);
            }
        }
    }
}

/// The units of one layer, two at a time.
struct Units {
    activations: *const u16,
    end: *const u16,
    weights: *const u8,
    stride: usize,
    /// What the weights' being too high adds to every sum.
    excess: u32,
}

impl Units {
    /// # Safety
    /// There are `width` activations, at least one, aligned as words and with room up to a multiple of four.
    #[inline(never)]
    unsafe fn new(activations: *mut u16, width: usize, weights: &[u8]) -> Self {
        let (padded, mut total) = (width.next_multiple_of(4), 0);
        // SAFETY: the caller's promise. Volatile keeps the zeros from linking `memset`.
        unsafe {
            (0..width).for_each(|place| total += u32::from(*activations.add(place)));
            (width..padded).for_each(|place| activations.add(place).write_volatile(0));
        }
        Self {
            activations,
            end: activations.wrapping_add(padded),
            weights: weights.as_ptr(),
            stride: 2 * width,
            excess: total << 7,
        }
    }

    /// # Safety
    /// There is another pair's weights, and six bytes after them.
    #[inline(always)]
    unsafe fn next_pair(&mut self) -> [i32; 2] {
        // SAFETY: the caller's promise.
        let sums = unsafe { dot(self.activations, self.end, self.weights) };
        self.weights = self.weights.wrapping_add(self.stride);
        [sums as u32, (sums >> 32) as u32].map(|sum| sum.wrapping_sub(self.excess) as i32)
    }
}

/// The sums of two units, in the low and the high half. Each is under 2^28.
///
/// # Safety
/// There is a positive multiple of four activations up to `end`, and two weights for each.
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
        if activations == end {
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
