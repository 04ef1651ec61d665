//! How a split becomes one comparison of integers.
//!
//! A float's key is never negative, except that a missing value's is -1. A signed comparison then
//! sends missing values left and an unsigned one sends them right, at no cost in either case.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;
use spinney_runtime::format::float_key;

use super::gains::{Gains, visits};
use crate::model::tree::{Cut, Side};

/// An `i16` that a row is expected to read this often is loaded once. Cortex-M0 takes two
/// instructions for each load from the row, and at most one for a key.
const OFTEN: f64 = 6.0;

/// A number that is made once from a feature. For floats it is `(max(float_key, base) - base) >> shift`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Key {
    pub feature: u16,
    pub base: i32,
    shift: u32,
    /// Whether its limits are too large for a byte, and it has a byte to spare: see `STEP` in `branches.rs`.
    pub spread: bool,
}

/// The left side of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operand {
    Row(u16),
    Key(usize),
    UnsignedKey(usize),
    /// A float of the row that has no key, and the side that it takes if it is missing. Its limit is a `float_key`.
    Float(u16, Side),
}

/// `operand < limit`, or without `under` its opposite.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub operand: Operand,
    pub under: bool,
    pub limit: i32,
}

/// The bits of the float with this `float_key`. Zero is given a sign, since it is compared as negative thresholds are.
pub fn bits_of_limit(limit: i32) -> u32 {
    limit.unsigned_abs() | u32::from(limit <= 0) << 31
}

/// The range that a test leaves for its operand, on one of its sides.
pub type Bound = (Operand, Range<i64>);

impl Test {
    /// The bounds under and over the limit, or the side that all rows go to which came by this path.
    pub fn split(self, path: &[Bound]) -> Result<[Bound; 2], Side> {
        let last = path.iter().rfind(|bound| bound.0 == self.operand);
        let Range { start, end } = last.map_or(i64::MIN..i64::MAX, |bound| bound.1.clone());
        let limit = i64::from(self.limit);
        if limit >= end {
            Err(Side::Left)
        } else if limit <= start {
            Err(Side::Right)
        } else {
            Ok([(self.operand, start..limit), (self.operand, limit..end)])
        }
    }
}

/// The keys for one type of row, in the order of their features.
pub struct Keys {
    pub keys: Vec<Key>,
    floats: bool,
    /// Whether some floats have none.
    pub leave_some_in_place: bool,
}

impl Keys {
    pub fn for_integers(gains: &Gains) -> Self {
        let mut uses = Vec::<(f64, bool)>::new();
        for (cut, share) in gains.stages.iter().flat_map(|stage| visits(&stage.tree)) {
            let (reads, spread) = cut.entry(&mut uses);
            *reads += share;
            *spread |= cut.threshold.is_finite() && cut.threshold.abs() > 255.0;
        }
        let often = (0..=u16::MAX).zip(uses).filter(|&(_, (reads, _))| reads >= OFTEN);
        let keys = often.map(|(feature, (_, spread))| Key { feature, base: 0, shift: 0, spread });
        Self { keys: keys.collect(), floats: false, leave_some_in_place: false }
    }

    pub fn for_floats(gains: &Gains, in_place: &BTreeSet<u16>) -> Self {
        Self {
            keys: float_keys(gains.cuts().filter(|cut| !in_place.contains(&cut.feature))),
            floats: true,
            leave_some_in_place: !in_place.is_empty(),
        }
    }

    /// The test that holds for the rows that go left, or the side that all rows of this type go to.
    pub fn test(&self, cut: Cut) -> Result<Test, Side> {
        let first = self.keys.partition_point(|key| key.feature < cut.feature);
        let has_key = self.keys.get(first).is_some_and(|key| key.feature == cut.feature);
        let (operand, limit) = if self.floats {
            match (cut.missing, has_key.then(|| self.float_limit(first, cut.threshold))) {
                (Side::Right, _) if cut.threshold == f32::NEG_INFINITY => return Err(Side::Right),
                (missing, None) => (Operand::Float(cut.feature, missing), float_key(cut.threshold)),
                (Side::Left, Some((index, limit))) => (Operand::Key(index), limit),
                (Side::Right, Some((index, limit))) => (Operand::UnsignedKey(index), limit),
            }
        } else {
            match cut.threshold.ceil() as i32 {
                ..=-32768 => return Err(Side::Right),
                32768.. => return Err(Side::Left),
                limit => (if has_key { Operand::Key(first) } else { Operand::Row(cut.feature) }, limit),
            }
        };
        Ok(Test { operand, under: true, limit })
    }

    /// Which of a feature's keys, from `first` on, tells `threshold` apart, and the threshold in its terms.
    fn float_limit(&self, first: usize, threshold: f32) -> (usize, i32) {
        if threshold == f32::NEG_INFINITY {
            return (first, 0);
        }
        let offset = |index: usize| float_key(threshold).abs_diff(self.keys[index].base);
        let index = first + usize::from(offset(first).trailing_zeros() < self.keys[first].shift);
        (index, (offset(index) >> self.keys[index].shift) as i32)
    }
}

/// The keys that serve these cuts, in the order of their features.
pub fn float_keys<'c>(cuts: impl Iterator<Item = &'c Cut>) -> Vec<Key> {
    let mut thresholds = Vec::<Option<Vec<i32>>>::new();
    for cut in cuts {
        let finite = (cut.threshold != f32::NEG_INFINITY).then(|| float_key(cut.threshold));
        cut.entry(&mut thresholds).get_or_insert_default().extend(finite);
    }
    let of_feature =
        |(feature, thresholds): (u16, Option<Vec<_>>)| Some(keys_of_feature(feature, &thresholds?));
    (0..=u16::MAX).zip(thresholds).filter_map(of_feature).flatten().collect()
}

/// The one or two keys that serve a feature's thresholds.
fn keys_of_feature(feature: u16, thresholds: &[i32]) -> Vec<Key> {
    let key = |base, shift| Key { feature, base, shift, spread: shift >= 9 };
    let (Some(&least), Some(&most)) = (thresholds.iter().min(), thresholds.iter().max()) else {
        return vec![key(0, 0)];
    };
    let shift = thresholds.iter().fold(1 << 23, |bits, threshold| bits | threshold).trailing_zeros();
    let base = least - (1 << shift);
    // Limits of 16 bits take one instruction to load, and often none.
    let short = |base: i32| most.abs_diff(base) >> shift <= u16::MAX.into();
    match (least > 0, shift > 0) {
        (true, _) if short(0) => vec![key(0, shift)],
        (true, _) | (_, true) if short(base) => vec![key(base, shift)],
        (true, _) => vec![key(0, 0)],
        // Floats of both signs need all 32 bits, so one must go to make room for missing values.
        (false, true) => vec![key(i32::MIN, 1)],
        (false, false) => vec![key(i32::MIN, 1), key(i32::MIN + 1, 1)],
    }
}
