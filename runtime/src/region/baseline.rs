//! Learning in place: a record that moves a model's region to the machine that it runs on.
//!
//! A record is a magic word, the checksum of its model's region, the number of rows that it has seen,
//! two words for each input, and its own checksum. The first of the two is the mean shift of the input's
//! level, in 256ths. The second is its mean deviation in 4096ths, over a byte that narrows it.

use super::{Region, TOP_LEVEL, deviation};
use crate::cast::recast;
use crate::format::crc32;
use crate::inputs::Inputs;
use crate::quantise::saturate;
use crate::{Error, Sample};

/// A baseline's two words for each input, or none where there is no baseline.
pub type Moves = [[u32; 2]];

/// The first word of a baseline: `SPB` and the version of its format.
pub const BASELINE_MAGIC: u32 = u32::from_le_bytes(*b"SPB\x01");
/// The words before the inputs'.
const HEAD: usize = 3;
/// A mean deviation up to this, one spread, needs no narrowing.
const USUAL_DEVIATION: u32 = 4096;
/// From so many rows on, each new one weighs the same, so that learning never quite stops.
const MOST_SEEN: u32 = 4096;

/// What a checked record says about each input.
#[inline(always)]
pub fn moves_of(record: &[u32]) -> &Moves {
    record.get(HEAD..).unwrap_or(&[]).as_chunks().0
}

#[inline(always)]
pub(super) fn shifted(level: u16, [shift, _]: [u32; 2]) -> u16 {
    saturate(i32::from(level) - (shift as i32 >> 8), TOP_LEVEL)
}

#[inline(always)]
pub(super) fn narrowed(deviation: u32, [_, spread]: [u32; 2]) -> u32 {
    (deviation * (256 - (spread & 255))) >> 8
}

/// `owner` is the checksum of the region's section, by which a record is known as its own.
impl<const LEVELS: usize> Region<'_, LEVELS> {
    /// The number of words in a record.
    #[inline(always)]
    pub const fn baseline_words(&self) -> usize {
        HEAD + 2 * self.quantisers.len() + 1
    }

    /// Makes the front of `baseline` a record that has seen nothing.
    #[inline(always)]
    pub fn start_baseline(&self, owner: u32, baseline: &mut [u32]) -> Result<(), Error> {
        let record = baseline.get_mut(..self.baseline_words()).ok_or(Error::Storage)?;
        let words = [BASELINE_MAGIC, owner].into_iter().chain(core::iter::repeat(0));
        record.iter_mut().zip(words).for_each(|(place, word)| *place = word);
        seal(record);
        Ok(())
    }

    /// Checks the record at the front of `baseline`, and gives what it says about each input.
    #[inline(always)]
    pub fn moves_in<'b>(&self, owner: u32, baseline: &'b [u32]) -> Result<&'b Moves, Error> {
        check(baseline, owner, self.baseline_words())?;
        Ok(moves_of(baseline.get(..self.baseline_words()).unwrap_or(&[])))
    }

    /// Moves each of a record's running means towards this row.
    #[inline(always)]
    pub fn learn<S: Sample>(
        &self,
        owner: u32,
        row: Inputs<'_, S>,
        baseline: &mut [u32],
    ) -> Result<(), Error> {
        check(baseline, owner, self.baseline_words())?;
        let record = baseline.get_mut(..self.baseline_words()).ok_or(Error::Storage)?;
        let [_, _, seen, moves @ .., _] = record else { return Err(Error::Storage) };
        *seen = (*seen).min(MOST_SEEN - 1) + 1;
        let (moves, seen) = (moves.as_chunks_mut().0, *seen as i32);
        let centre = self.around(row, moves, |_, nearest| nearest.centre);
        let towards = |mean: i32, value: i32| {
            mean.wrapping_add(value.wrapping_sub(mean).checked_div(seen).unwrap_or(0))
        };
        self.quantisers.for_each(row, TOP_LEVEL, |place, level| {
            let (Some(&part), Some(moved)) = (centre.get(place), moves.get_mut(place)) else { return };
            moved[0] = towards(moved[0] as i32, (i32::from(level) - i32::from(part as u16)) * 256) as u32;
            let deviation = deviation(shifted(level, *moved), part, None);
            let spread = towards((moved[1] >> 8) as i32, deviation as i32 * 64) as u32;
            moved[1] = spread << 8 | (256 - (256 * USUAL_DEVIATION / spread.max(USUAL_DEVIATION)).max(1));
        });
        seal(record);
        Ok(())
    }
}

#[inline(never)]
fn check(baseline: &[u32], owner: u32, length: usize) -> Result<(), Error> {
    let &[magic, found] = baseline.first_chunk().ok_or(Error::Truncated)?;
    if magic != BASELINE_MAGIC {
        return Err(Error::Magic);
    }
    if found != owner {
        return Err(Error::Fingerprint);
    }
    let (&checksum, contents) =
        baseline.get(..length).and_then(<[u32]>::split_last).ok_or(Error::Truncated)?;
    if checksum == crc32(recast(contents)) { Ok(()) } else { Err(Error::Checksum) }
}

fn seal(record: &mut [u32]) {
    if let Some((checksum, contents)) = record.split_last_mut() {
        *checksum = crc32(recast(contents));
    }
}
