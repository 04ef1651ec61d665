//! A price on new cuts, for trees that share a table of them (as in Trees on a Diet, arXiv 2510.26557).

use rand_core::Rng;

use super::gain::greatest;
use super::histogram::{LeftSums, Offer};
use super::{Finder, Histograms, MAX_BINS, Node, Split};
use crate::support::random::Random;
use crate::support::simd;

/// How many times the gain of the best known cut a new one must have. It takes more bytes at first, but is then shared.
const NEW_CUT_PREMIUM: f32 = 1.35;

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
    new_cuts_left: usize,
    /// Each node below the root sees one cut in 2 to the power of this, at random.
    thinning: u32,
    /// Splits below the root that gain less are not worth their bits.
    least_gain: f64,
    at_root: bool,
    random: &'a mut Random,
    /// For each offer: what it is drawn by, and whether the table has it.
    keys: Vec<u32>,
    is_known: Vec<bool>,
    /// The gains of the offers that may be taken, and else 0.
    open_gains: Vec<f32>,
}

impl<'a> CutPrices<'a> {
    /// The prices for the tree that `histograms` are for.
    pub fn new(
        cuts: &'a KnownCuts,
        histograms: &Histograms<'_>,
        thinning: u32,
        least_gain: f64,
        random: &'a mut Random,
    ) -> Self {
        let offers = histograms.offers();
        // Asking whether a value is missing is always allowed, and the key 0 says so.
        let key = |offer: &Offer| {
            if offer.below == 0 { 0 } else { u32::from(offer.feature) << 8 | u32::from(offer.below) }
        };
        let is_known = |offer: &Offer| {
            offer.below == 0 || cuts.known[usize::from(offer.feature)][usize::from(offer.below)]
        };
        Self {
            new_cuts_left: cuts.capacity.saturating_sub(cuts.count),
            thinning,
            least_gain,
            at_root: true,
            random,
            keys: offers.iter().map(key).collect(),
            is_known: offers.iter().map(is_known).collect(),
            open_gains: vec![0.0; offers.len()],
        }
    }

    /// The offer to take, by the gains that `histograms` have rated.
    pub(super) fn choose(&mut self, histograms: &Histograms<'_>, noise: f32) -> Option<usize> {
        // A root sees every cut, so that no round is lost to chance.
        let at_root = std::mem::take(&mut self.at_root);
        let (salt, last_seen) =
            (self.random.next_u64() | 1, u64::MAX >> if at_root { 0 } else { self.thinning });
        let (open, gains) = (&mut self.open_gains[..], histograms.gains());
        simd::widest(
            #[inline(always)]
            || {
                for ((open, &gain), &key) in open.iter_mut().zip(gains).zip(&self.keys) {
                    let hash = (u64::from(key) + (salt >> 32)).wrapping_mul(salt);
                    *open = if (key == 0) | (hash <= last_seen) { gain } else { 0.0 };
                }
            },
        );
        let any = (self.new_cuts_left > 0).then(|| greatest(open, noise)).flatten();
        open.iter_mut()
            .zip(&self.is_known)
            .for_each(|(gain, &is_known)| *gain = if is_known { *gain } else { 0.0 });
        let known = greatest(open, noise);
        let new = any.filter(|&any| gains[any] > known.map_or(0.0, |known| gains[known] * NEW_CUT_PREMIUM));
        // Counted when it is offered, since the grower does not say which offers it takes.
        self.new_cuts_left -= usize::from(new.is_some());
        new.or(known).filter(|&offer| at_root || histograms.split(offer).gain >= self.least_gain)
    }
}

/// Searches histograms at these prices.
pub struct Priced<'a>(pub Histograms<'a>, pub CutPrices<'a>);

impl Finder for Priced<'_> {
    type Memo = LeftSums;
    const READS_SUMS: bool = false;

    fn root(&mut self, rows: &[u32]) -> LeftSums {
        self.0.root(rows)
    }

    fn divide(&mut self, parent: &mut LeftSums, smaller: &[u32]) -> LeftSums {
        self.0.divide(parent, smaller)
    }

    fn best(&mut self, sums: &LeftSums, node: Node<'_>) -> Option<Split> {
        let Self(histograms, prices) = self;
        histograms.clear_gains();
        let noise = histograms.rate(sums, node.min_leaf);
        prices.choose(histograms, noise).map(|offer| histograms.split_of(sums, offer))
    }

    fn recycle(&mut self, sums: LeftSums) {
        self.0.recycle(sums);
    }
}
