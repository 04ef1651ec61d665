//! The familiar region: how far a row is from all that training saw. `docs/anomalies.md` gives the method.

pub(crate) mod baseline;
mod guarded;
pub(crate) mod tally;

use core::mem::MaybeUninit;
use core::ops::Range;

use crate::Sample;
use crate::body::{require, some};
use crate::cast::split;
use crate::inputs::Inputs;
use crate::quantise::{MAX_LEVELS, Quantisers, saturate};
pub use baseline::Moves;
pub use guarded::Guarded;
pub use tally::Learning;

/// The highest level of a region's input.
pub const TOP_LEVEL: u16 = u16::MAX;
/// Deviations count in 64ths of a spread, up to this, so that no sum of their squares can overflow.
pub const MAX_DEVIATION: u32 = 2047;
/// A level's distance from a centre, times its gain, is shifted right by this to give the deviation.
pub const GAIN_BITS: u32 = 10;
/// The levels that a residual weighs: the one that it is about, and two that foretell it.
pub const TERMS: usize = 3;
/// A term's weight has so many bits after the binary point.
pub const WEIGHT_BITS: u32 = 12;
/// An input that deviates by this much throws residuals out too, so one has to be twice as far out to be the cause.
pub const PLAINLY_OUT: u32 = 6 * 64;

/// How strange a row is. [`Loaded::examine`](crate::Loaded::examine) gives one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Finding {
    /// Higher is stranger. [`Finding::THRESHOLD`] stands for 1.
    pub score: u32,
    /// The index of the feature that is furthest out, by itself or for the features that it goes with.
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

/// Gaussians, each with its own spread for each of up to `LEVELS` levels: those of the inputs, and then the residuals.
#[derive(Clone, Copy, Debug)]
pub struct Region<'a, const LEVELS: usize = MAX_LEVELS> {
    /// The counts, the unit and the least lead. They are read in place, which takes less code than a copy.
    head: &'a [u32; 3],
    quantisers: Quantisers<'a>,
    /// Each term is the index of an input's level, under a signed weight.
    residuals: &'a [[u32; TERMS]],
    /// Each centre is a distance to start from, and then for each level a mean with a gain above it.
    centres: &'a [u32],
}

/// The centre that a row is nearest to.
struct Nearest<'a> {
    distance: u32,
    centre: &'a [u32],
}

/// The level that an alarm would be blamed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blame {
    /// Its index. The residuals come after the inputs.
    pub level: usize,
    /// Whether it is above its mean.
    pub is_high: bool,
}

impl<'a, const LEVELS: usize> Region<'a, LEVELS> {
    const ROOM: [MaybeUninit<u16>; LEVELS] = [MaybeUninit::uninit(); LEVELS];

    /// Checks a blob's section, for a model of so many inputs.
    #[inline(always)]
    pub const fn new(section: &'a [u32], inputs: usize) -> Option<Self> {
        let (head @ &[counts, unit, _], mut centres) = some!(section.split_first_chunk());
        let quantisers = some!(Quantisers::take(&mut centres, counts & 0xffff, inputs));
        let count = (counts >> 16 & 255) as usize;
        let terms = some!(split(&mut centres, TERMS * count));
        let (levels, mut rest) = (quantisers.len() + count, terms);
        while let [term, others @ ..] = rest {
            some!(require((*term as u16 as usize) < quantisers.len()));
            rest = others;
        }
        some!(require(unit > 0 && centres.len() > levels && levels <= LEVELS));
        // SAFETY: there are so many terms. Unlike `as_chunks`, this takes no division.
        let residuals = unsafe { core::slice::from_raw_parts(terms.as_ptr().cast(), count) };
        Some(Self { head, quantisers, residuals, centres })
    }

    /// The distance that one step of a score stands for.
    #[inline(always)]
    fn unit(&self) -> u32 {
        self.head[1]
    }

    /// The least by which the winning class must lead the next.
    #[inline(always)]
    pub fn least_lead(&self) -> u32 {
        self.head[2]
    }

    /// How many more times the greatest deviation counts, so that it does not drown among the others.
    #[inline(always)]
    fn emphasis(&self) -> u32 {
        self.head[0] >> 24
    }

    #[inline(always)]
    const fn levels(&self) -> usize {
        self.quantisers.len() + self.residuals.len()
    }

    /// Whether the row's score is above the threshold. It takes no division, and finds no cause.
    #[inline(always)]
    pub fn is_strange<S: Sample>(&self, row: Inputs<'_, S>, moves: &Moves) -> bool {
        let distance = self.nearest(self.levels_of(row, moves, &mut { Self::ROOM }), moves).distance;
        let unit = self.unit_by(moves);
        // This is one unit more than the threshold, with no product to overflow.
        distance.saturating_sub(unit) / Finding::THRESHOLD >= unit
    }

    /// How strange the row is, and why.
    #[inline(always)]
    pub fn examine<S: Sample>(&self, row: Inputs<'_, S>, moves: &Moves) -> Finding {
        let (distance, Blame { level, .. }) = self.blame(row, moves);
        let residual = self.residuals.get(level.wrapping_sub(self.quantisers.len()));
        Finding {
            score: distance.checked_div(self.unit_by(moves)).unwrap_or(0),
            cause: self.quantisers.input(residual.map_or(level, |terms| (terms[0] as u16).into())),
        }
    }

    /// The row's distance, and what adds most to it.
    #[inline(always)]
    fn blame<S: Sample>(&self, row: Inputs<'_, S>, moves: &Moves) -> (u32, Blame) {
        let mut room = Self::ROOM;
        let levels = self.levels_of(row, moves, &mut room);
        let Nearest { distance, centre } = self.nearest(levels, moves);
        let (mut blame, mut most) = (Blame { level: 0, is_high: false }, 0);
        for (index, (&level, &part)) in levels.iter().zip(centre).enumerate() {
            if index == self.quantisers.len() && most >= PLAINLY_OUT {
                most *= 2;
            }
            let deviation = deviation(level, part, moves.get(index));
            if deviation > most {
                (blame, most) = (Blame { level: index, is_high: level > part as u16 }, deviation);
            }
        }
        (distance, blame)
    }

    /// The baseline's own unit if it has one, and else the model's.
    #[inline(always)]
    fn unit_by(&self, moves: &Moves) -> u32 {
        match moves.get(self.levels()) {
            Some(&[unit @ 1..=u32::MAX, _]) => unit,
            _ => self.unit(),
        }
    }

    /// The row's levels, each less its shift in the baseline.
    #[inline(always)]
    fn levels_of<'r, S: Sample>(
        &self,
        row: Inputs<'_, S>,
        moves: &Moves,
        room: &'r mut [MaybeUninit<u16>; LEVELS],
    ) -> &'r [u16] {
        const MIDDLE: i32 = TOP_LEVEL as i32 / 2 + 1;
        let room = room.as_mut_ptr().cast::<u16>();
        // SAFETY: `new` found a level at least and room for each, and that each term names an input's. Those are written first.
        let levels = unsafe {
            self.quantisers.for_each(row, TOP_LEVEL, |place, level| *room.add(place) = level);
            let mut place = room.add(self.quantisers.len());
            for terms in self.residuals {
                let weighed = |&term: &u32| {
                    ((i32::from(*room.add((term as u16).into())) - MIDDLE) * (term as i32 >> 16))
                        >> WEIGHT_BITS
                };
                *place = saturate(terms.iter().map(weighed).fold(MIDDLE, i32::wrapping_add), TOP_LEVEL);
                place = place.add(1);
            }
            core::slice::from_raw_parts_mut(room, self.levels())
        };
        levels.iter_mut().zip(moves).for_each(|(level, &moved)| *level = baseline::shifted(*level, moved));
        levels
    }

    /// The centre that is nearest to what [`levels_of`](Self::levels_of) gave.
    #[inline(always)]
    fn nearest(&self, levels: &[u16], moves: &Moves) -> Nearest<'a> {
        let mut nearest = Nearest { distance: u32::MAX, centre: self.centres.get(1..).unwrap_or(&[]) };
        // Where there are never moves, the compiler sees that there is none for the last level, and links one loop.
        let is_moved = moves.get(levels.len().wrapping_sub(1)).is_some();
        let (mut rest, Range { start: first, end }) = (self.centres, levels.as_ptr_range());
        while let Some(&[start, ref centre @ ..]) = rest.split_off(..=levels.len()) {
            // SAFETY: the centre was cut to the length of the levels, of which `new` found one at least.
            let (total, most) = unsafe {
                if is_moved {
                    squares::<true>(first, end, centre.as_ptr(), moves.as_ptr())
                } else {
                    squares::<false>(first, end, centre.as_ptr(), moves.as_ptr())
                }
            };
            let distance = start.saturating_add(total + self.emphasis() * most);
            if distance < nearest.distance {
                nearest = Nearest { distance, centre };
            }
        }
        nearest
    }
}

/// The sum of the squares of each level's deviation from a centre, and the greatest of them.
///
/// # Safety
/// There is a part for each level, and at least one. So there is a move, if it is `MOVED`.
#[inline(never)]
unsafe fn squares<const MOVED: bool>(
    mut level: *const u16,
    end: *const u16,
    mut part: *const u32,
    mut moved: *const [u32; 2],
) -> (u32, u32) {
    let (mut total, mut most) = (0, 0);
    // SAFETY: the caller's promise.
    unsafe {
        loop {
            let square = deviation(*level, *part, MOVED.then(|| &*moved)).pow(2);
            (total, most) = (total + square, square.max(most));
            (level, part, moved) = (level.add(1), part.add(1), moved.wrapping_add(1));
            if level == end {
                return (total, most);
            }
        }
    }
}

/// How far a level is from its part of a centre.
#[inline(always)]
fn deviation(level: u16, part: u32, moved: Option<&[u32; 2]>) -> u32 {
    let distance = (i32::from(level) - i32::from(part as u16)).unsigned_abs();
    let deviation = (distance * (part >> 16)) >> GAIN_BITS;
    moved.map_or(deviation, |&moved| baseline::narrowed(deviation, moved)).min(MAX_DEVIATION)
}
