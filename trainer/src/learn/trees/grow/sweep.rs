//! Moves a cut across one feature's values and keeps the best place.

use std::hint::select_unpredictable;

use super::criterion::{Criterion, add_sums, in_registers};
use crate::model::tree::Side;

const LARGE_NODE: f64 = 1024.0;

/// The search for one node's best cut, over any number of features.
pub struct Sweep<'a, C> {
    criterion: &'a C,
    min_leaf: f64,
    total: &'a [f64],
    left: &'a mut [f64],
    /// The merit that a cut must beat.
    best: f64,
}

/// A cut that beats all before it.
#[derive(Clone, Copy)]
pub struct Place {
    /// How many steps lie to its left. With none, it parts the missing values from the rest.
    pub steps: usize,
    /// Where missing values go, if the node has any.
    pub missing: Option<Side>,
}

impl<'a, C: Criterion> Sweep<'a, C> {
    /// Starts on a node whose sums are `total`. `scratch` has the same length.
    pub fn new(criterion: &'a C, min_leaf: usize, total: &'a [f64], scratch: &'a mut [f64]) -> Self {
        // A split that gains nothing is still made, since those below it may gain.
        Self { criterion, min_leaf: min_leaf as f64, total, left: scratch, best: f64::NEG_INFINITY }
    }

    /// The fall in loss at the best cut so far.
    pub fn gain(&self) -> f64 {
        (self.best - self.criterion.baseline(self.total)).max(0.0)
    }

    /// Tries the cuts between `steps`, with the rows summed in `missing` on either side.
    ///
    /// `advance` adds a step's rows to the left sums, and says whether a cut may follow. The last
    /// step, which no cut follows, is left out.
    #[inline]
    pub fn over<T>(
        &mut self,
        missing: &[f64],
        steps: impl Iterator<Item = T> + Clone,
        advance: impl Fn(&mut [f64], T) -> bool,
    ) -> Option<Place> {
        self.left[..self.criterion.width()].fill(0.0);
        let any_missing = missing[0] > 0.0;
        let place = self.pass(steps.clone(), &advance);
        let place = place.map(|steps| Place { steps, missing: any_missing.then_some(Side::Right) });
        if !any_missing {
            return place;
        }
        self.left.copy_from_slice(missing);
        let alone = self.pass(std::iter::once(()), |_, ()| true).map(|_| 0);
        self.pass(steps, &advance).or(alone).map(|steps| Place { steps, missing: Some(Side::Left) }).or(place)
    }

    /// [`Sweep::over`] the bins of a histogram, whose first holds the missing values.
    pub fn over_bins(&mut self, histogram: &[f64]) -> Option<Place> {
        let width = self.criterion.width();
        let (missing, bins) = histogram.split_at(width);
        let last = bins.chunks_exact(width).rposition(|bin| bin[0] > 0.0)?;
        self.over(missing, bins[..last * width].chunks_exact(width), |left, bin| {
            let filled = bin[0] > 0.0;
            if C::IS_SMALL || filled {
                add_sums(left, bin);
            }
            filled
        })
    }

    /// [`Sweep::over`] some of the steps of a node with nothing missing, with `start` to their left.
    #[inline]
    pub fn over_part<T>(
        &mut self,
        start: &[f64],
        steps: impl Iterator<Item = T>,
        advance: impl Fn(&mut [f64], T) -> bool,
    ) -> Option<usize> {
        self.left.copy_from_slice(start);
        self.pass(steps, advance)
    }

    /// Marks the bins in or beside which the best cut may lie, and those that are empty.
    pub fn screen(&mut self, bins: &[f64], reach: f64, marks: &mut Vec<bool>) {
        let (bins, before) = (bins.chunks_exact(self.criterion.width()), self.best);
        self.left.fill(0.0);
        self.pass(bins.clone(), |left, bin| {
            add_sums(left, bin);
            true
        });
        // The cuts between bins only set the bar. The best of them is found again among the marked ones.
        let bar = std::mem::replace(&mut self.best, before) * (1.0 - 1e-6);
        self.left.fill(0.0);
        marks.clear();
        marks.extend(bins.map(|bin| {
            let is_hopeless = bin[0] > 0.0 && self.criterion.ceiling(self.left, bin, self.total, reach) < bar;
            add_sums(self.left, bin);
            !is_hopeless
        }));
    }

    #[inline(always)]
    fn pass<T>(
        &mut self,
        steps: impl Iterator<Item = T>,
        advance: impl Fn(&mut [f64], T) -> bool,
    ) -> Option<usize> {
        let width = self.criterion.width();
        let (criterion, total) = (self.criterion, &self.total[..width]);
        let (fewest, most) = (self.min_leaf, total[0] - self.min_leaf);
        // In a large node a better cut is rare, and a branch is quickest. In a small one no processor could predict it.
        let is_large = total[0] >= LARGE_NODE;
        let (best, found) = in_registers::<C, _>(
            &mut self.left[..width],
            #[inline(always)]
            |left| {
                let (mut best, mut found) = (self.best, 0);
                for (index, step) in steps.enumerate() {
                    let may_cut = advance(left, step);
                    if C::IS_SMALL || may_cut {
                        let merit = criterion.merit(left, total);
                        if is_large && merit <= best {
                            continue;
                        }
                        let merit = select_unpredictable(
                            may_cut & (fewest <= left[0]) & (left[0] <= most),
                            merit,
                            f64::NEG_INFINITY,
                        );
                        found = select_unpredictable(merit > best, index + 1, found);
                        best = if merit > best { merit } else { best };
                    }
                }
                (best, found)
            },
        );
        self.best = best;
        (found > 0).then_some(found)
    }
}

/// The first bin after `below` that holds rows.
pub fn next_filled(histogram: &[f64], width: usize, below: usize) -> usize {
    below + 1 + histogram[(below + 1) * width..].chunks_exact(width).take_while(|bin| bin[0] == 0.0).count()
}
