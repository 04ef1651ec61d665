//! Learning in place: a record that moves a model's region to the machine that it runs on.
//!
//! A record is a magic word, the checksum of its model's region, the number of rows that it has seen,
//! two words for each input, and its own checksum. The first of the two is the mean shift of the input's
//! level, in 256ths. The second is its mean deviation in 4096ths, over a byte that narrows it.

use super::{GAIN_BITS, MAX_DEVIATION, Nearest, TOP_LEVEL};
use crate::format::{crc32, tag};
use crate::{Body, Error, Loaded, Sample, cast};

/// The first word of a baseline: `SPB` and the version of its format.
pub const BASELINE_MAGIC: u32 = u32::from_le_bytes(*b"SPB\x01");
/// The words before the inputs'.
const HEAD: usize = 3;
/// A mean deviation up to this, one spread, needs no narrowing.
const USUAL_DEVIATION: u32 = 4096;
/// From so many rows on, each new one weighs the same, so that learning never quite stops.
const MOST_SEEN: u32 = 4096;

#[inline(always)]
pub(super) fn shifted(level: u16, [shift, _]: [u32; 2]) -> u16 {
    (i32::from(level) - (shift as i32 >> 8)).max(0).min(TOP_LEVEL.into()) as u16
}

#[inline(always)]
pub(super) fn narrowed(deviation: u32, [_, spread]: [u32; 2]) -> u32 {
    (deviation * (256 - (spread & 255))) >> 8
}

impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// The number of words in this model's baseline.
    pub fn baseline_words(&self) -> Result<usize, Error> {
        Ok(HEAD + 2 * self.region()?.quantisers.len() + 1)
    }

    /// Makes the front of `baseline` a record that has seen nothing.
    pub fn start_baseline(&self, baseline: &mut [u32]) -> Result<(), Error> {
        let record = baseline.get_mut(..self.baseline_words()?).ok_or(Error::Storage)?;
        let words = [BASELINE_MAGIC, self.region_checksum()].into_iter().chain(core::iter::repeat(0));
        record.iter_mut().zip(words).for_each(|(place, word)| *place = word);
        seal(record);
        Ok(())
    }

    /// Adds a row of normal running to a baseline, which is whole after every call.
    pub fn learn<S: Sample>(&self, row: &[S], baseline: &mut [u32]) -> Result<(), Error> {
        let (region, row, length) = (self.region()?, self.inputs(row)?, self.check_baseline(baseline)?.len());
        let record = baseline.get_mut(..length).ok_or(Error::Storage)?;
        let [_, _, seen, moves @ .., _] = record else { return Err(Error::Storage) };
        *seen = (*seen).min(MOST_SEEN - 1) + 1;
        let moves = moves.as_chunks_mut().0;
        let centre = region.around(row, moves, |_, Nearest { centre, .. }| centre);
        update(region.quantisers.levels(row, TOP_LEVEL), centre, moves, *seen as i32);
        seal(record);
        Ok(())
    }

    /// The same model, judging rows by a baseline. It refuses one that is damaged or another model's.
    pub fn with_baseline(mut self, baseline: &'a [u32]) -> Result<Self, Error> {
        self.moves = self.check_baseline(baseline)?.get(HEAD..).unwrap_or(&[]).as_chunks().0;
        Ok(self)
    }

    /// The record at the front of `baseline`.
    fn check_baseline<'b>(&self, baseline: &'b [u32]) -> Result<&'b [u32], Error> {
        let length = self.baseline_words()?;
        let &[magic, owner] = baseline.first_chunk().ok_or(Error::Truncated)?;
        if magic != BASELINE_MAGIC {
            return Err(Error::Magic);
        }
        if owner != self.region_checksum() {
            return Err(Error::Fingerprint);
        }
        let record = baseline.get(..length).ok_or(Error::Truncated)?;
        let (&checksum, contents) = record.split_last().ok_or(Error::Truncated)?;
        if checksum == crc32(cast::bytes_of(contents)) { Ok(record) } else { Err(Error::Checksum) }
    }

    fn region_checksum(&self) -> u32 {
        crc32(cast::bytes_of(self.sections.get(tag::REGION)))
    }
}

/// Moves each running mean towards this row, which is the `seen`th.
#[inline(always)]
fn update(levels: impl Iterator<Item = u16>, centre: &[u32], moves: &mut [[u32; 2]], seen: i32) {
    let towards =
        |mean: i32, value: i32| mean.wrapping_add(value.wrapping_sub(mean).checked_div(seen).unwrap_or(0));
    for ((level, &part), moved) in levels.zip(centre).zip(moves) {
        moved[0] = towards(moved[0] as i32, (i32::from(level) - i32::from(part as u16)) * 256) as u32;
        let deviation = (u32::from(shifted(level, *moved).abs_diff(part as u16)) * (part >> 16)) >> GAIN_BITS;
        let spread = towards((moved[1] >> 8) as i32, deviation.min(MAX_DEVIATION) as i32 * 64) as u32;
        moved[1] = spread << 8 | (256 - (256 * USUAL_DEVIATION / spread.max(USUAL_DEVIATION)).max(1));
    }
}

fn seal(record: &mut [u32]) {
    if let Some((checksum, contents)) = record.split_last_mut() {
        *checksum = crc32(cast::bytes_of(contents));
    }
}
