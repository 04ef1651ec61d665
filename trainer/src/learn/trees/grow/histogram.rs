//! The finder that sums rows into a few bins per feature, and cuts between bins.
//!
//! The cuts of all features stand in one list, and a node holds the sums to the left of each. So one plain loop gives
//! all gains, and only the smaller child of a split is summed: the other is what remains.

use super::bins::{Adder, Bin, Pair, Units};
use super::coded::Binned;
use super::gain::{LANES, Rating, greatest};
use super::newton::{Derivatives, Newton};
use super::{Finder, Node, Split};
use crate::model::tree::Side;
use crate::support::simd;

/// A cut that every node is offered.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub feature: u16,
    /// The highest code that goes left, which is 0 where only missing values do.
    pub below: u8,
    /// Where missing values go, if the column has any.
    missing: Option<Side>,
}

/// A node's sums to the left of each offer, then those of the whole node, and then no rows up to a whole vector.
#[derive(Default)]
pub struct LeftSums {
    rows: Vec<i32>,
    /// One score after another.
    pairs: Vec<Pair>,
}

/// The memory that one tree leaves to the next on the same data.
#[derive(Default)]
pub struct Workspace {
    adder: Adder,
    offers: Vec<Offer>,
    gains: Vec<f32>,
    spare: Vec<LeftSums>,
}

/// Searches binned columns.
pub struct Histograms<'a> {
    binned: &'a Binned,
    scores: usize,
    units: Units,
    penalty: f64,
    workspace: &'a mut Workspace,
}

impl<'a> Histograms<'a> {
    /// For a tree on `derivatives[score][row]` that reads only `features`, which ascend.
    pub fn new(
        binned: &'a Binned,
        features: Vec<usize>,
        derivatives: &[Vec<Derivatives>],
        newton: Newton,
        workspace: &'a mut Workspace,
    ) -> Self {
        if workspace.adder.read(&binned.columns, features) {
            workspace.offers = offers(binned, workspace.adder.features());
        }
        let units = workspace.adder.load(derivatives);
        Self { binned, scores: derivatives.len(), units, penalty: newton.penalty(), workspace }
    }

    pub(super) fn offers(&self) -> &[Offer] {
        &self.workspace.offers
    }

    /// Each offer's gain, summed over the nodes that were rated since [`Histograms::clear_gains`].
    pub(super) fn gains(&self) -> &[f32] {
        &self.workspace.gains[..self.offers().len()]
    }

    pub(super) fn clear_gains(&mut self) {
        let length = self.length();
        self.workspace.gains.clear();
        self.workspace.gains.resize(length, 0.0);
    }

    /// That of one score's [`LeftSums`].
    fn length(&self) -> usize {
        (self.offers().len() + 1).next_multiple_of(LANES)
    }

    /// Adds a node's gains for the offers that leave `min_leaf` rows on each side, and gives the most that rounding
    /// could pass off as a gain.
    pub(super) fn rate(&mut self, sums: &LeftSums, min_leaf: usize) -> f32 {
        let (whole, mut noise) = (self.offers().len(), 0.0);
        for pairs in sums.pairs.chunks_exact(self.length()) {
            let rating = Rating::new(sums.rows[whole], pairs[whole], self.units, self.penalty, min_leaf);
            rating.add_gains(&sums.rows, pairs, &mut self.workspace.gains);
            noise += rating.noise;
        }
        noise
    }

    /// The split that an offer makes, with its gain in the loss's own unit.
    pub(super) fn split(&self, offer: usize) -> Split {
        let Offer { feature, below, missing } = self.offers()[offer];
        let gain = f64::from(self.gains()[offer]) * self.units.gradient * self.units.gradient;
        Split { feature, below: below.into(), above: u32::from(below) + 1, missing, gain }
    }

    /// [`Histograms::split`] of a node, which says nothing of missing values unless the node has some.
    pub(super) fn split_of(&self, sums: &LeftSums, offer: usize) -> Split {
        let split = self.split(offer);
        let missing_rows = || sums.rows[self.offers().partition_point(|other| other.feature < split.feature)];
        Split { missing: split.missing.filter(|_| missing_rows() > 0), ..split }
    }
}

/// The cuts of these features. Of those that gain the same, the first is taken.
fn offers(binned: &Binned, features: &[usize]) -> Vec<Offer> {
    let mut offers = Vec::new();
    for &feature in features {
        let column = &binned.columns[feature];
        let offer = |below: usize, missing| Offer { feature: feature as u16, below: below as u8, missing };
        let between_bins = |missing| (1..column.bins()).map(move |below| offer(below, missing));
        if column.has_gaps() {
            offers.push(offer(0, Some(Side::Left)));
            offers.extend(between_bins(Some(Side::Right)).chain(between_bins(Some(Side::Left))));
        } else {
            offers.extend(between_bins(None));
        }
    }
    offers
}

/// The part of one score's [`LeftSums`] that is not filled yet.
struct Unfilled<'a>(&'a mut [i32], &'a mut [Pair]);

impl Unfilled<'_> {
    /// Fills in the running sums of `bins`, and gives the last.
    fn accumulate(&mut self, start: Bin, bins: &[Bin]) -> Bin {
        let places = self.0.split_off_mut(..bins.len()).zip(self.1.split_off_mut(..bins.len()));
        let ((rows, pairs), mut sum) = (places.expect("each offer has a place"), start);
        for ((bin, rows), pair) in bins.iter().zip(rows).zip(pairs) {
            sum = sum.plus(*bin);
            (*rows, *pair) = (sum.rows as i32, sum.pair);
        }
        sum
    }
}

impl Finder for Histograms<'_> {
    type Memo = LeftSums;
    const READS_SUMS: bool = false;

    fn root(&mut self, rows: &[u32]) -> LeftSums {
        let (length, Workspace { adder, spare, .. }) = (self.length(), &mut *self.workspace);
        let mut sums = spare.pop().unwrap_or_default();
        sums.rows.resize(length, 0);
        sums.pairs.resize(self.scores * length, Pair::default());
        for (score, pairs) in sums.pairs.chunks_exact_mut(length).enumerate() {
            let mut unfilled = Unfilled(&mut sums.rows, pairs);
            let (empty, mut total) = (Bin::default(), Bin::default());
            adder.add(&self.binned.columns, score, rows, |column, bins| {
                let (missing, last) = (bins[0], bins[1..].last().copied().unwrap_or(empty));
                let before_last = bins.get(1..bins.len() - 1).unwrap_or_default();
                if column.has_gaps() {
                    unfilled.accumulate(empty, &[missing]);
                    unfilled.accumulate(empty, before_last);
                }
                total = unfilled.accumulate(missing, before_last).plus(last);
            });
            unfilled.accumulate(empty, &[total]);
            unfilled.0.fill(0);
        }
        sums
    }

    fn divide(&mut self, parent: &mut LeftSums, smaller: &[u32]) -> LeftSums {
        let sums = self.root(smaller);
        simd::widest(
            #[inline(always)]
            || {
                parent
                    .rows
                    .iter_mut()
                    .zip(&sums.rows)
                    .for_each(|(rows, taken)| *rows = rows.wrapping_sub(*taken));
                parent.pairs.iter_mut().zip(&sums.pairs).for_each(|(pair, taken)| *pair = pair.minus(*taken));
            },
        );
        sums
    }

    fn best(&mut self, sums: &LeftSums, node: Node<'_>) -> Option<Split> {
        self.clear_gains();
        let noise = self.rate(sums, node.min_leaf);
        let first = greatest(self.gains(), noise)?;
        // Cutting at a bin's edge, amid any empty bins, lets all trees share a few thresholds.
        let later = self.offers()[first + 1..].iter().zip(&sums.rows[first + 1..]);
        let is_same = |(offer, rows): &(&Offer, &i32)| offer.below > 1 && **rows == sums.rows[first];
        let middle = first + later.take_while(is_same).count().div_ceil(2);
        Some(self.split_of(sums, middle))
    }

    fn recycle(&mut self, sums: LeftSums) {
        self.workspace.spare.push(sums);
    }
}
