//! Which features of a row of floats are compared where they lie, with no key.
//!
//! A key is made for every row, whether or not the row meets its feature. A test without one takes a little
//! longer and nearly twice the flash, since it has to look out for NaN.

use std::collections::BTreeSet;

use super::gains::visits;
use super::keys::{Key, float_keys};
use crate::model::Ensemble;

/// The instructions of a test with a key on a Cortex-M4, and what one without takes more on average.
const TEST: f64 = 4.0;
const LOOK_FOR_NAN: f64 = 0.6;
/// Trees that read no more features than these keep their keys, which then take little time.
const NARROW: usize = 16;
/// The least share of a prediction's time that is worth the flash.
const WORTHWHILE: f64 = 0.2;

/// The features whose keys would take longer to make than they save, or none if that is little in all.
pub fn read_in_place(ensemble: &Ensemble) -> BTreeSet<u16> {
    if ensemble.features_read() <= NARROW {
        return BTreeSet::new();
    }
    let mut reads = Vec::<f64>::new();
    for (cut, share) in ensemble.trees.iter().flat_map(|member| visits(&member.tree)) {
        *cut.entry(&mut reads) += share;
    }
    let mut waste: Vec<_> = reads.iter().map(|reads| -LOOK_FOR_NAN * reads).collect();
    let mut time = TEST * reads.iter().sum::<f64>();
    for key in float_keys(ensemble.cuts()) {
        waste[usize::from(key.feature)] += instructions(key);
        time += instructions(key);
    }
    let wasteful = (0..=u16::MAX).zip(waste).filter(|&(_, waste)| waste > 0.0);
    let is_worthwhile = wasteful.clone().map(|(_, waste)| waste).sum::<f64>() >= WORTHWHILE * time;
    wasteful.map(|(feature, _)| feature).filter(|_| is_worthwhile).collect()
}

/// What it takes to make a key.
fn instructions(key: Key) -> f64 {
    match key.base {
        0 => 5.0,
        1.. => 10.0,
        _ => 13.0,
    }
}
