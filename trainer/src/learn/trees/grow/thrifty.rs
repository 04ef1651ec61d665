//! The finder for trees that will be packed, where a cut costs less if some tree has made it before.

use rand_core::Rng;

use super::{Criterion, Finder, Histograms, MAX_BINS, Split};
use crate::support::random::Random;

/// How many times the gain of the best known cut a new one must have. It takes twice the bits at first, but is then shared.
const NEW_CUT_PREMIUM: f64 = 1.35;

/// The cuts that an ensemble's table holds so far.
pub struct KnownCuts {
    /// `known[feature][highest code that goes left]`.
    known: Vec<[bool; MAX_BINS + 1]>,
    count: usize,
    /// The most cuts that the table may hold.
    capacity: usize,
}

impl KnownCuts {
    /// An empty table.
    pub fn new(features: usize, capacity: usize) -> Self {
        Self { known: vec![[false; MAX_BINS + 1]; features], count: 0, capacity }
    }

    /// Adds a cut, if it is new.
    pub fn insert(&mut self, feature: usize, below: usize) {
        self.count += usize::from(!std::mem::replace(&mut self.known[feature][below], true));
    }
}

/// Searches histograms, and prefers the cuts that are known.
pub struct Thrifty<'a, C: Criterion> {
    histograms: Histograms<'a, C>,
    cuts: &'a KnownCuts,
    new_cuts_left: usize,
    /// Each node sees one cut in 2 to the power of this, at random.
    thinning: u32,
    /// Splits below the root that gain less are not worth their bits.
    least_gain: f64,
    at_root: bool,
    random: &'a mut Random,
}

impl<'a, C: Criterion> Thrifty<'a, C> {
    /// A finder for one tree.
    pub fn new(
        histograms: Histograms<'a, C>,
        cuts: &'a KnownCuts,
        thinning: u32,
        least_gain: f64,
        random: &'a mut Random,
    ) -> Self {
        let new_cuts_left = cuts.capacity.saturating_sub(cuts.count);
        Self { histograms, cuts, new_cuts_left, thinning, least_gain, at_root: true, random }
    }
}

impl<C: Criterion> Finder for Thrifty<'_, C> {
    type Memo = Vec<f64>;

    fn root(&mut self, rows: &[u32]) -> Vec<f64> {
        self.histograms.root(rows)
    }

    fn divide(&mut self, parent: &mut Vec<f64>, smaller: &[u32]) -> Vec<f64> {
        self.histograms.divide(parent, smaller)
    }

    fn best(&mut self, histogram: &Vec<f64>, _rows: &[u32], sums: &[f64]) -> Option<Split> {
        let at_root = std::mem::take(&mut self.at_root);
        let (salt, thinning, known) = (self.random.next_u64() | 1, self.thinning, &self.cuts.known);
        // A root sees every cut, so that no round is lost to chance.
        let seen = |feature: usize, below: usize| {
            let hash = ((feature << 8 | below) as u64).wrapping_add(salt >> 32).wrapping_mul(salt);
            at_root || hash.leading_zeros() >= thinning
        };
        let mut best = self
            .histograms
            .best_among(histogram, sums, |feature, below| known[feature][below] && seen(feature, below));
        if self.new_cuts_left > 0 {
            let to_beat = best.map_or(0.0, |known| known.gain * NEW_CUT_PREMIUM);
            if let Some(new) =
                self.histograms.best_among(histogram, sums, seen).filter(|new| new.gain > to_beat)
            {
                // Counted when it is offered, since the grower does not say which offers it takes.
                self.new_cuts_left -= 1;
                best = Some(new);
            }
        }
        best.filter(|split| at_root || split.gain >= self.least_gain)
    }

    fn recycle(&mut self, histogram: Vec<f64>) {
        self.histograms.recycle(histogram);
    }
}
