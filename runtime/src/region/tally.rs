//! How a baseline learns its threshold: it scores each row before it learns from it, and keeps a histogram of the scores.

use super::Finding;
use super::baseline::MOST_SEEN;

/// The bins of the histogram, four to an octave. They reach from an eighth of the model's threshold to 32 times it.
pub const BINS: u32 = 32;
/// The baseline's own unit or 0, the rows that it has counted, those that it has passed over, and two bins to a word.
pub const TALLY_WORDS: usize = 3 + BINS as usize / 2;
/// The scores of so many rows are not counted, since the means are still finding their place.
pub const SETTLED: u32 = 16;
/// What a row adds to its bin, so that it outlasts a few halvings.
pub const ROW_WEIGHT: u32 = 8;
/// A score above this may be a glitch.
pub const GROSS: u32 = 4 * Finding::THRESHOLD;
/// Up to this, a unit times a bin's edge fits 32 bits.
pub const MOST_UNIT: u32 = (1 << 19) - 1;

/// What a baseline aims at: the share of false alarms in 65,536ths, under the number of rows that is enough for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Learning(pub u32);

impl Learning {
    /// For a model that does not say: 1% of false alarms, from 300 rows.
    pub const USUAL: Self = Self(300 << 16 | 656);

    #[inline(always)]
    pub(super) fn enough(self) -> u32 {
        self.0 >> 16
    }

    #[inline(always)]
    fn share_of(self, count: u32) -> u32 {
        count.wrapping_mul(self.0 & 0xffff) >> 16
    }
}

/// The words of a record that its threshold is learned in.
pub(super) struct Tally<'r>(pub &'r mut [u32; TALLY_WORDS]);

/// The least score above a bin.
#[inline(always)]
fn edge(bin: u32) -> u32 {
    (5 + bin % 4) << (bin / 4 + 3)
}

impl Tally<'_> {
    #[inline(always)]
    pub fn clear(&mut self) {
        // SAFETY: it is a reference. Volatile keeps this loop from becoming a call to `memset`.
        self.0.iter_mut().for_each(|word| unsafe { core::ptr::write_volatile(word, 0) });
    }

    /// Whether to take a row for a glitch. One is always forgiven, and more only while they are far rarer than false alarms.
    #[inline(always)]
    pub fn passes_over(&mut self, distance: u32, model_unit: u32, learning: Learning) -> bool {
        let [unit, counted, passed, ..] = self.0;
        let is_gross = distance / GROSS > if *unit == 0 { model_unit } else { *unit };
        let is_glitch = is_gross && *passed < learning.share_of(learning.enough() + *counted / 4);
        *passed += u32::from(is_glitch);
        is_glitch
    }

    /// Counts the last of the `seen` rows, and sets the threshold anew.
    #[inline(always)]
    pub fn count(&mut self, distance: u32, model_unit: u32, seen: u32, learning: Learning) {
        let [unit, counted, passed, bins @ ..] = self.0;
        *counted = if *counted < MOST_SEEN - 1 { *counted + 1 } else { MOST_SEEN / 2 };
        // Means that knew fewer rows gave worse scores, so those fade each time that the rows double.
        let fades = u32::from(*counted & (*counted - 1) == 0);
        if seen == SETTLED || *counted == MOST_SEEN / 2 {
            *passed = 0;
        }
        let (score, mut own) = (distance.checked_div(model_unit).unwrap_or(0), 0);
        while own < BINS - 1 && score >= edge(own) {
            own += 1;
        }
        let mut total = 0;
        for (word, index) in bins.iter_mut().zip(0..) {
            *word = (*word & !(fades << 16)) >> fades;
            if index == own / 2 && seen > SETTLED {
                *word = word.wrapping_add(ROW_WEIGHT << (own % 2 * 16));
            }
            total += (*word >> 16) + (*word & 0xffff);
        }
        let (mut bin, mut above) = (BINS - 1, 0);
        loop {
            above += bins[(bin / 2 % (BINS / 2)) as usize] >> (bin % 2 * 16) & 0xffff;
            if bin == 0 || above > learning.share_of(total) {
                break;
            }
            bin -= 1;
        }
        // From too few rows, a threshold may rise but not fall.
        let is_early = *counted < learning.enough() && edge(bin) <= Finding::THRESHOLD;
        *unit = if is_early { 0 } else { model_unit.min(MOST_UNIT) * edge(bin) / Finding::THRESHOLD + 1 };
    }
}
