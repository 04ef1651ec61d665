//! Recognises the rows and windows that a model learned from, by short hashes of them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::Dataset;
use crate::model::Digest;

/// A hash of a row has this many bits beyond those that would number the rows. One new row in a hundred then passes for
/// a known one, which only leaves it out of a comparison.
const SPARE_BITS_A_ROW: u32 = 6;

/// Takes one more value into a hash. Stored models depend on it, so it never changes.
pub(super) fn mix(hash: u64, value: f32) -> u64 {
    (hash.rotate_left(29) ^ u64::from((value + 0.0).to_bits())).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// A hash of each row of these columns, which does not depend on their order.
pub(super) fn row_hashes<'a>(columns: impl Iterator<Item = (&'a str, &'a [f32])>) -> Vec<u64> {
    let mut columns: Vec<_> = columns.collect();
    columns.sort_by_key(|&(name, _)| name);
    let mut hashes = vec![1; columns.first().map_or(0, |(_, values)| values.len())];
    for (_, values) in columns {
        let canonical = values.iter().map(|&value| if value.is_nan() { f32::NAN } else { value });
        hashes.iter_mut().zip(canonical).for_each(|(hash, value)| *hash = mix(*hash, value));
    }
    // One more round carries the last value's low bits to the top, which is the part that is kept.
    hashes.into_iter().map(|hash| mix(hash, 0.0)).collect()
}

impl Digest {
    /// Keeps the top bits of each hash: as many as would number them, and `spare` more.
    pub(super) fn new(hashes: &[u64], spare: u32) -> Self {
        let bits = (hashes.len().next_power_of_two().ilog2() + spare).min(u64::BITS);
        let mut kept: Vec<_> = hashes.iter().map(|hash| hash >> (u64::BITS - bits)).collect();
        kept.sort_unstable();
        kept.dedup();
        let gaps: Vec<_> =
            kept.iter().scan(0, |last, &hash| Some(hash - std::mem::replace(last, hash))).collect();
        Self { bits, gaps: STANDARD.encode(postcard::to_stdvec(&gaps).expect("numbers serialise")) }
    }

    /// For each hash, whether it is one of those. It gives `None` for a digest that was damaged.
    pub(super) fn holds(&self, hashes: &[u64]) -> Option<Vec<bool>> {
        let shift = u64::BITS.checked_sub(self.bits).filter(|&shift| shift < u64::BITS)?;
        let mut kept: Vec<u64> = postcard::from_bytes(&STANDARD.decode(&self.gaps).ok()?).ok()?;
        (1..kept.len()).for_each(|place| kept[place] = kept[place].wrapping_add(kept[place - 1]));
        Some(hashes.iter().map(|hash| kept.binary_search(&(hash >> shift)).is_ok()).collect())
    }
}

/// Whether a model learned from an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novel {
    /// It never saw it.
    Yes,
    /// It learned from it, or from a window that overlaps it.
    No,
    /// The example is a window that never moves, which any recording may have.
    CannotTell,
}

impl Dataset {
    /// A record of the rows. The target is no part of it, since a row is not new for having a new label.
    pub fn digest(&self) -> Digest {
        Digest::new(&self.hashes(), SPARE_BITS_A_ROW)
    }

    /// For each row, whether it is new to a model that has this digest.
    pub fn novel_to(&self, digest: &Digest) -> Option<Vec<Novel>> {
        let novel = |is_known| if is_known { Novel::No } else { Novel::Yes };
        Some(digest.holds(&self.hashes())?.into_iter().map(novel).collect())
    }

    fn hashes(&self) -> Vec<u64> {
        row_hashes(
            self.features.iter().zip(&self.columns).map(|(feature, column)| (&*feature.name, &column[..])),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Target;

    fn rows(numbers: std::ops::Range<u16>) -> Dataset {
        let column = |step: u16| numbers.clone().map(|number| f32::from(number / step % 100)).collect();
        Dataset::from_columns(vec![column(1), column(100)], Target::Values(vec![0.0; numbers.len()]))
    }

    #[test]
    fn every_old_row_is_known_in_any_order_of_columns_and_few_new_ones_are() {
        let digest = rows(0..4000).digest();
        let found = rows(0..10_000).with_features(&[1, 0]).novel_to(&digest).unwrap();
        assert!(found[..4000].iter().all(|&novel| novel == Novel::No));
        // 4,000 of the 2^18 short hashes are taken, so 92 of the new rows are expected to meet one.
        assert!(found[4000..].iter().filter(|&&novel| novel == Novel::No).count() < 130);
        assert!(digest.gaps.len() < 2 * 4000);
    }

    #[test]
    fn a_damaged_digest_tells_nothing() {
        for (bits, gaps) in [(0, "AA=="), (65, "AA=="), (20, "?"), (20, "/////w8=")] {
            assert_eq!(rows(0..3).novel_to(&Digest { bits, gaps: gaps.into() }), None);
        }
    }
}
