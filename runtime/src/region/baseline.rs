//! Learning in place: a record that moves a model's region, and its threshold, to the machine that it runs on.
//!
//! A record is a magic word, the checksum of its model's region, the number of rows in its means, two words for each
//! level, a [`Tally`], and its own checksum. The first of the two is the level's mean shift, in 256ths. The second is its
//! mean deviation in 4096ths, over a byte that narrows it. A record of version 1 has no tally.

use super::tally::{Learning, SETTLED, TALLY_WORDS, Tally};
use super::{Region, TOP_LEVEL, deviation};
use crate::cast::recast;
use crate::format::crc32;
use crate::inputs::Inputs;
use crate::quantise::saturate;
use crate::{Error, Sample};

/// A baseline's two words for each level, or none where there is no baseline. Any word after those is its own unit.
pub type Moves = [[u32; 2]];

/// The first word of a baseline: `SPB` and the version of its format.
pub const MAGIC: u32 = u32::from_le_bytes(*b"SPB\x02");
/// The same in version 1.
pub const FIRST_MAGIC: u32 = u32::from_le_bytes(*b"SPB\x01");
/// The words before the levels'.
const HEAD: usize = 3;
/// A mean deviation up to this, which a normal curve of one spread has, needs no narrowing.
pub const USUAL_DEVIATION: u32 = 3277;
/// From so many rows on, each new one weighs the same, so that learning never quite stops.
pub const MOST_SEEN: u32 = 4096;
/// Until a record has settled, its means are those of about so many rows. That way it forgets a glitch at its start.
pub const RECENT: u32 = 4;

/// The length of the record of a region with so many levels.
pub const fn words(levels: usize) -> usize {
    HEAD + 2 * levels + TALLY_WORDS + 1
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
        words(self.levels())
    }

    /// Makes the front of `baseline` a record that has seen nothing.
    #[inline(always)]
    pub fn start_baseline(&self, owner: u32, baseline: &mut [u32]) -> Result<(), Error> {
        let record = baseline.get_mut(..self.baseline_words()).ok_or(Error::Storage)?;
        let words = [MAGIC, owner].into_iter().chain(core::iter::repeat(0));
        record.iter_mut().zip(words).for_each(|(place, word)| *place = word);
        seal(record);
        Ok(())
    }

    /// Checks the record at the front of `baseline`, and gives what it says about each level.
    #[inline(always)]
    pub fn moves_in<'b>(&self, owner: u32, baseline: &'b [u32]) -> Result<&'b Moves, Error> {
        check(baseline, owner, self.baseline_words()).map(|()| self.moves_of(baseline))
    }

    /// The same for a record that was checked before.
    #[inline(always)]
    pub fn moves_of<'b>(&self, baseline: &'b [u32]) -> &'b Moves {
        let pairs = self.levels() + usize::from(baseline.first() == Some(&MAGIC));
        baseline.get(HEAD..HEAD + 2 * pairs).unwrap_or(&[]).as_chunks().0
    }

    /// How many more rows the record has to learn from before its threshold holds.
    #[inline(always)]
    pub fn rows_wanted(&self, owner: u32, learning: Learning, baseline: &[u32]) -> Result<u32, Error> {
        let counted = self.moves_in(owner, baseline)?.get(self.levels()).map_or(0, |&[_, counted]| counted);
        Ok(learning.enough().saturating_sub(counted))
    }

    /// Moves each of a record's running means towards this row, and counts its score.
    #[inline(always)]
    pub fn learn<S: Sample>(
        &self,
        owner: u32,
        learning: Learning,
        row: Inputs<'_, S>,
        baseline: &mut [u32],
    ) -> Result<(), Error> {
        check(baseline, owner, self.baseline_words())?;
        let record = baseline.get_mut(..self.baseline_words()).ok_or(Error::Storage)?;
        let [magic, _, seen, rest @ .., _] = record else { return Err(Error::Storage) };
        let (moves, tally) = rest.split_last_chunk_mut().ok_or(Error::Storage)?;
        // A reading that is missing says nothing of the machine.
        if self.quantisers.miss_any(row) {
            return Ok(());
        }
        let (moves, mut tally, mut room) = (moves.as_chunks_mut().0, Tally(tally), Self::ROOM);
        if core::mem::replace(magic, MAGIC) != MAGIC {
            tally.clear();
        }
        let levels = self.levels_of(row, moves, &mut room);
        let nearest = self.nearest(levels, moves);
        if *seen < RECENT || !tally.passes_over(nearest.distance, self.unit(), learning) {
            *seen = (*seen).min(MOST_SEEN - 1) + 1;
            tally.count(nearest.distance, self.unit(), *seen, learning);
            let rows = if *seen < SETTLED { (*seen).min(RECENT) } else { *seen - (SETTLED - RECENT) };
            for ((&level, &part), moved) in levels.iter().zip(nearest.centre).zip(moves) {
                follow(moved, level, part, rows as i32);
            }
        }
        seal(record);
        Ok(())
    }
}

/// Gives a level, which is shifted already, its share in the means of so many rows.
#[inline(always)]
fn follow([shift, spread]: &mut [u32; 2], level: u16, part: u32, rows: i32) {
    let share = |difference: i32| difference.checked_div(rows).unwrap_or(0);
    let step = share((i32::from(level) - i32::from(part as u16)) * 256);
    let (mean, deviation) =
        ((*spread >> 8) as i32, deviation((i32::from(level) - (step >> 8)) as u16, part, None) as i32);
    let mean = (mean + share(deviation * 64 - mean)) as u32;
    *shift = shift.wrapping_add_signed(step);
    *spread = mean << 8 | (256 - (256 * USUAL_DEVIATION / mean.max(USUAL_DEVIATION)).max(1));
}

/// `length` is that of a record with a tally.
#[inline(never)]
fn check(baseline: &[u32], owner: u32, length: usize) -> Result<(), Error> {
    let &[magic, found] = baseline.first_chunk().ok_or(Error::Truncated)?;
    let length = match magic {
        MAGIC => length,
        FIRST_MAGIC => length.wrapping_sub(TALLY_WORDS),
        _ => return Err(Error::Magic),
    };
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
