//! The familiar region: how far a row is from all that training saw. `docs/anomalies.md` gives the method.

mod baseline;
mod guarded;

use core::mem::MaybeUninit;

use crate::Sample;
use crate::body::{require, some};
use crate::inputs::Inputs;
use crate::quantise::{MAX_LEVELS, Quantisers};
pub use baseline::{BASELINE_MAGIC, Moves, moves_of};
pub use guarded::Guarded;

/// The highest level of a region's input.
pub const TOP_LEVEL: u16 = u16::MAX;
/// Deviations count in 64ths of a spread, up to this, so that no sum of their squares can overflow.
pub const MAX_DEVIATION: u32 = 2047;
/// A level's distance from a centre, times its gain, is shifted right by this to give the deviation.
pub const GAIN_BITS: u32 = 10;

/// How strange a row is. [`Loaded::examine`](crate::Loaded::examine) gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Finding {
    /// Higher is stranger. [`Finding::THRESHOLD`] stands for 1.
    pub score: u32,
    /// The index of the feature that is furthest out.
    pub cause: usize,
}

impl Finding {
    /// The score above which a row is an anomaly.
    pub const THRESHOLD: u32 = 256;

    /// Whether the row is outside the familiar region.
    pub fn is_anomaly(self) -> bool {
        self.score > Self::THRESHOLD
    }
}

/// Gaussians, each with its own spread for each of up to `LEVELS` inputs.
#[derive(Clone, Copy, Debug)]
pub struct Region<'a, const LEVELS: usize = MAX_LEVELS> {
    /// The distance that one step of a score stands for.
    unit: u32,
    /// The least by which the winning class must lead the next.
    pub least_lead: u32,
    quantisers: Quantisers<'a>,
    /// Each centre is a distance to start from, and then for each input a mean with a gain above it.
    centres: &'a [u32],
}

/// The centre that a row is nearest to.
struct Nearest<'a> {
    distance: u32,
    centre: &'a [u32],
}

impl<'a, const LEVELS: usize> Region<'a, LEVELS> {
    /// Checks a blob's section, for a model of so many inputs.
    #[inline(always)]
    pub const fn new(section: &'a [u32], inputs: usize) -> Option<Self> {
        let (&[count, unit, least_lead], mut centres) = some!(section.split_first_chunk());
        let quantisers = some!(Quantisers::take(&mut centres, count, inputs));
        some!(require(unit > 0 && centres.len() > quantisers.len() && quantisers.len() <= LEVELS));
        Some(Self { unit, least_lead, quantisers, centres })
    }

    /// Whether the row's score is above the threshold. It takes no division, and finds no cause.
    #[inline(always)]
    pub fn is_strange<S: Sample>(&self, row: Inputs<'_, S>, moves: &Moves) -> bool {
        let (distance, step) =
            (self.around(row, moves, |_, nearest| nearest.distance), Finding::THRESHOLD + 1);
        self.unit <= u32::MAX / step && distance >= self.unit * step
    }

    /// How strange the row is, and why.
    #[inline(always)]
    pub fn examine<S: Sample>(&self, row: Inputs<'_, S>, moves: &Moves) -> Finding {
        self.around(row, moves, |levels, Nearest { distance, centre }| {
            let (mut furthest, mut most) = (0, 0);
            for (index, (&level, &part)) in levels.iter().zip(centre).enumerate() {
                let deviation = deviation(level, part, moves.get(index));
                if deviation > most {
                    (furthest, most) = (index, deviation);
                }
            }
            Finding {
                score: distance.checked_div(self.unit).unwrap_or(0),
                cause: self.quantisers.input(furthest),
            }
        })
    }

    /// Calls `work` with the row's levels, each less its shift in the baseline, and the centre nearest to them.
    #[inline(always)]
    fn around<S: Sample, T>(
        &self,
        row: Inputs<'_, S>,
        moves: &Moves,
        work: impl FnOnce(&[u16], Nearest<'a>) -> T,
    ) -> T {
        let mut room = [MaybeUninit::<u16>::uninit(); LEVELS];
        let (room, count) = (room.as_mut_ptr().cast::<u16>(), self.quantisers.len());
        // SAFETY: `new` found room for each level, and each is written before any is read.
        let levels = unsafe {
            self.quantisers.for_each(row, TOP_LEVEL, |place, level| {
                *room.add(place) = moves.get(place).map_or(level, |&moved| baseline::shifted(level, moved));
            });
            core::slice::from_raw_parts(room, count)
        };
        let mut nearest = Nearest { distance: u32::MAX, centre: self.centres.get(1..).unwrap_or(&[]) };
        let mut rest = self.centres;
        while let Some(&[start, ref centre @ ..]) = rest.split_off(..=count) {
            let distance = start.saturating_add(squares(levels, centre, moves));
            if distance < nearest.distance {
                nearest = Nearest { distance, centre };
            }
        }
        work(levels, nearest)
    }
}

/// The sum of the squares of each level's deviation from a centre.
#[inline(always)]
fn squares(levels: &[u16], centre: &[u32], moves: &Moves) -> u32 {
    /// # Safety
    /// There is a part for each level, and at least one. So there is a move, unless `moved` is null.
    #[inline(never)]
    unsafe fn sum(
        mut level: *const u16,
        end: *const u16,
        mut part: *const u32,
        mut moved: *const [u32; 2],
    ) -> u32 {
        let mut total = 0;
        macro_rules! add_each {
            ($moved:expr) => {
                // SAFETY: the caller's promise.
                unsafe {
                    loop {
                        total += deviation(*level, *part, $moved).pow(2);
                        (level, part, moved) = (level.add(1), part.add(1), moved.wrapping_add(1));
                        if level == end {
                            return total;
                        }
                    }
                }
            };
        }
        if moved.is_null() { add_each!(None) } else { add_each!(Some(&*moved)) }
    }
    if levels.is_empty() || centre.len() < levels.len() {
        return 0;
    }
    let moved = if moves.len() < levels.len() { core::ptr::null() } else { moves.as_ptr() };
    // SAFETY: the lengths were just checked.
    unsafe { sum(levels.as_ptr(), levels.as_ptr_range().end, centre.as_ptr(), moved) }
}

/// How far a level is from its part of a centre.
#[inline(always)]
fn deviation(level: u16, part: u32, moved: Option<&[u32; 2]>) -> u32 {
    let distance = (i32::from(level) - i32::from(part as u16)).unsigned_abs();
    let deviation = (distance * (part >> 16)) >> GAIN_BITS;
    moved.map_or(deviation, |&moved| baseline::narrowed(deviation, moved)).min(MAX_DEVIATION)
}
