//! The familiar region: how far a row is from all that training saw. `docs/anomalies.md` gives the method.

mod baseline;

use core::mem::MaybeUninit;

use crate::body::{Scorer, Work, require};
use crate::format::{Header, tag};
use crate::inputs::Inputs;
use crate::quantise::{MAX_LEVELS, Quantisers};
use crate::{Body, Error, Loaded, Sample, cast};
pub use baseline::BASELINE_MAGIC;

/// The highest level of a region's input.
pub const TOP_LEVEL: u16 = u16::MAX;
/// Deviations count in 64ths of a spread, up to this, so that no sum of their squares can overflow.
pub const MAX_DEVIATION: u32 = 2047;
/// A level's distance from a centre, times its gain, is shifted right by this to give the deviation.
pub const GAIN_BITS: u32 = 10;

/// How strange a row is.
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

/// A body that may have a familiar region beside it. Other bodies link none of this code.
#[derive(Clone, Copy, Debug)]
pub struct Guarded<B>(B);

impl<'a, B: Scorer<'a>> Scorer<'a> for Guarded<B> {
    const GUARDED: bool = true;

    #[inline(always)]
    fn reads(layout: u8) -> bool {
        B::reads(layout)
    }

    #[inline(always)]
    fn load(header: &Header, inputs: usize, arrays: &'a [u8]) -> Option<Self> {
        B::load(header, inputs, arrays).map(Self)
    }

    #[inline(always)]
    unsafe fn add<S: Sample>(&self, work: &mut Work<'_, S>) -> Option<()> {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.0.add(work) }
    }
}

/// Gaussians, each with its own spread for each input.
#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    /// The distance that one step of a score stands for.
    unit: u32,
    /// The least by which the winning class must lead the next.
    pub least_lead: u32,
    pub quantisers: Quantisers<'a>,
    /// Each centre is a distance to start from, and then for each input a mean with a gain above it.
    centres: &'a [u32],
}

/// The centre that a row is nearest to.
struct Nearest<'a> {
    distance: u32,
    centre: &'a [u32],
}

impl<'a> Region<'a> {
    #[inline(never)]
    pub fn read(section: &'a [u32]) -> Option<Self> {
        let (&[count, unit, least_lead], rest) = section.split_first_chunk()?;
        let mut rest = cast::bytes_of(rest);
        let quantisers = Quantisers::take(&mut rest, count.try_into().ok()?)?;
        let centres = cast::view(rest)?;
        (unit > 0 && centres.len() > quantisers.len()).then_some(Self {
            unit,
            least_lead,
            quantisers,
            centres,
        })
    }

    /// Calls `work` with the row's levels, each less its shift in the baseline, and the centre nearest to them.
    #[inline(always)]
    fn around<S: Sample, T>(
        &self,
        row: Inputs<'_, S>,
        moves: &[[u32; 2]],
        work: impl FnOnce(&[u16], Nearest<'a>) -> T,
    ) -> T {
        let mut room = [const { MaybeUninit::<u16>::uninit() }; MAX_LEVELS];
        let mut filled = 0;
        for (place, level) in room.iter_mut().zip(self.quantisers.levels(row, TOP_LEVEL)) {
            place.write(moves.get(filled).map_or(level, |&moved| baseline::shifted(level, moved)));
            filled += 1;
        }
        // SAFETY: so many were just written.
        let levels = unsafe { core::slice::from_raw_parts(room.as_ptr().cast(), filled) };
        work(levels, self.nearest(levels, moves))
    }

    #[inline(never)]
    fn nearest(&self, levels: &[u16], moves: &[[u32; 2]]) -> Nearest<'a> {
        let (mut nearest, mut rest) =
            (Nearest { distance: u32::MAX, centre: self.centres.get(1..).unwrap_or(&[]) }, self.centres);
        while let Some(&[start, ref centre @ ..]) = rest.split_off(..=levels.len()) {
            let squares: u32 = deviations(levels, centre, moves).map(|deviation| deviation * deviation).sum();
            let distance = start.saturating_add(squares);
            if distance < nearest.distance {
                nearest = Nearest { distance, centre };
            }
        }
        nearest
    }

    #[inline(never)]
    pub fn examine<S: Sample>(&self, row: Inputs<'_, S>, moves: &[[u32; 2]]) -> Finding {
        self.around(row, moves, |levels, Nearest { distance, centre }| {
            let (mut furthest, mut most) = (0, 0);
            for (level, deviation) in deviations(levels, centre, moves).enumerate() {
                if deviation > most {
                    (furthest, most) = (level, deviation);
                }
            }
            Finding {
                score: distance.checked_div(self.unit).unwrap_or(0),
                cause: self.quantisers.input(furthest),
            }
        })
    }
}

/// How far each level is from a centre.
#[inline(always)]
fn deviations(levels: &[u16], centre: &[u32], moves: &[[u32; 2]]) -> impl Iterator<Item = u32> {
    levels.iter().zip(centre).enumerate().map(move |(index, (&level, &part))| {
        let deviation = (u32::from(level.abs_diff(part as u16)) * (part >> 16)) >> GAIN_BITS;
        moves.get(index).map_or(deviation, |&moved| baseline::narrowed(deviation, moved)).min(MAX_DEVIATION)
    })
}

impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// How strange a row is to a model that was trained with `--anomaly` or `--unknown`.
    pub fn examine<S: Sample>(&self, row: &[S]) -> Result<Finding, Error> {
        Ok(self.region()?.examine(self.inputs(row)?, self.moves))
    }

    #[inline(always)]
    pub(crate) fn region(&self) -> Result<Region<'a>, Error> {
        require(self.is_guarded())
            .and_then(|()| Region::read(self.sections.get(tag::REGION)))
            .ok_or(Error::NoRegion)
    }
}
