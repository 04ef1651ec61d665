//! A price on new cuts, for trees that share a table of them (as in Trees on a Diet, arXiv 2510.26557).

use rand_core::Rng;

use super::{Criterion, Finder, Histograms, MAX_BINS, Split};
use crate::support::random::Random;

/// How many times the gain of the best known cut a new one must have. It takes more bytes at first, but is then shared.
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

/// Chooses among the cuts of one tree, and prefers those that are known.
pub struct CutPrices<'a> {
    cuts: &'a KnownCuts,
    new_cuts_left: usize,
    /// Each node below the root sees one cut in 2 to the power of this, at random.
    thinning: u32,
    /// Splits below the root that gain less are not worth their bits.
    least_gain: f64,
    at_root: bool,
    random: &'a mut Random,
}

impl<'a> CutPrices<'a> {
    /// The prices for one tree.
    pub fn new(cuts: &'a KnownCuts, thinning: u32, least_gain: f64, random: &'a mut Random) -> Self {
        Self {
            cuts,
            new_cuts_left: cuts.capacity.saturating_sub(cuts.count),
            thinning,
            least_gain,
            at_root: true,
            random,
        }
    }

    /// The split to make, of the best that `search` finds among the cuts that it is allowed.
    pub(super) fn choose(&mut self, mut search: impl FnMut(Allowed<'_>) -> Option<Split>) -> Option<Split> {
        // A root sees every cut, so that no round is lost to chance.
        let at_root = std::mem::take(&mut self.at_root);
        let seen = Allowed {
            known: None,
            salt: self.random.next_u64() | 1,
            thinning: if at_root { 0 } else { self.thinning },
        };
        let mut best = search(Allowed { known: Some(&self.cuts.known), ..seen });
        if self.new_cuts_left > 0 {
            let to_beat = best.map_or(0.0, |known| known.gain * NEW_CUT_PREMIUM);
            if let Some(new) = search(seen).filter(|new| new.gain > to_beat) {
                // Counted when it is offered, since the grower does not say which offers it takes.
                self.new_cuts_left -= 1;
                best = Some(new);
            }
        }
        best.filter(|split| at_root || split.gain >= self.least_gain)
    }
}

/// The cuts that one search may make.
#[derive(Clone, Copy)]
pub(super) struct Allowed<'a> {
    known: Option<&'a [[bool; MAX_BINS + 1]]>,
    salt: u64,
    thinning: u32,
}

impl Allowed<'_> {
    #[inline]
    pub fn admits(&self, feature: usize, below: usize) -> bool {
        let hash = ((feature << 8 | below) as u64).wrapping_add(self.salt >> 32).wrapping_mul(self.salt);
        self.known.is_none_or(|known| known[feature][below]) && hash.leading_zeros() >= self.thinning
    }
}

/// Searches histograms at these prices.
pub struct Priced<'a, C: Criterion>(pub Histograms<'a, C>, pub CutPrices<'a>);

impl<C: Criterion> Finder for Priced<'_, C> {
    type Memo = Vec<f64>;

    fn root(&mut self, rows: &[u32]) -> Vec<f64> {
        self.0.root(rows)
    }

    fn divide(&mut self, parent: &mut Vec<f64>, smaller: &[u32]) -> Vec<f64> {
        self.0.divide(parent, smaller)
    }

    fn best(&mut self, histogram: &Vec<f64>, _rows: &[u32], sums: &[f64]) -> Option<Split> {
        self.1.choose(|allowed| {
            self.0.best_among(histogram, sums, |feature, below| allowed.admits(feature, below))
        })
    }

    fn recycle(&mut self, histogram: Vec<f64>) {
        self.0.recycle(histogram);
    }
}
