//! The finder that sums rows into a few bins per feature, and cuts between bins.

use std::ops::Range;

use super::coded::Binned;
use super::criterion::{Criterion, add_sums};
use super::sweep::{Sweep, next_filled};
use super::{Finder, Problem, Split};

/// Searches binned columns. Only the smaller child of a split is summed: the other is what remains.
pub struct Histograms<'a, C: Criterion> {
    problem: &'a Problem<'a, C, u8>,
    binned: &'a Binned,
    features: &'a [usize],
    left: Vec<f64>,
    spare: &'a mut Vec<Vec<f64>>,
}

/// The bins set aside for each feature: one for any `u8`, so that no index needs a check, and one
/// more, so that the features do not compete for the same lines of the cache.
const STRIDE: usize = 257;
/// Data of more rows than this does not stay in the cache, and is read ahead by blocks of rows.
const CACHED_ROWS: usize = 1 << 16;
const BLOCK: usize = 64;

impl<'a, C: Criterion> Histograms<'a, C> {
    /// Searches only `features`, which ascend. `spare` keeps the histograms' memory from one tree to the next.
    pub fn new(
        problem: &'a Problem<'a, C, u8>,
        binned: &'a Binned,
        features: &'a [usize],
        spare: &'a mut Vec<Vec<f64>>,
    ) -> Self {
        Self { problem, binned, features, left: vec![0.0; problem.criterion.width()], spare }
    }

    /// Each feature, with the part of a histogram that it uses.
    pub(super) fn parts(&self) -> impl Iterator<Item = (usize, Range<usize>)> + use<'a, C> {
        let (width, columns) = (self.problem.criterion.width(), self.problem.columns);
        let starts = (0..).step_by(STRIDE * width);
        let part = move |(&feature, start): (&usize, usize)| {
            (feature, start..start + (columns[feature].bins() + 1) * width)
        };
        self.features.iter().zip(starts).map(part)
    }

    /// The best of the cuts that `allowed` admits, given a feature and the highest code that goes left.
    pub(super) fn best_among(
        &mut self,
        histogram: &[f64],
        sums: &[f64],
        allowed: impl Fn(usize, usize) -> bool,
    ) -> Option<Split> {
        let (width, parts) = (self.problem.criterion.width(), self.parts());
        let mut sweep = Sweep::new(self.problem.criterion, self.problem.min_leaf, sums, &mut self.left);
        let mut best = None;
        for (feature, part) in parts {
            let (missing, bins) = histogram[part].split_at(width);
            let steps = bins.chunks_exact(width).zip(1..bins.len() / width);
            let place = sweep.over(missing, steps, |left, (bin, below)| {
                if C::IS_SMALL || bin[0] > 0.0 {
                    add_sums(left, bin);
                }
                allowed(feature, below)
            });
            best = place.map(|place| (feature as u16, place)).or(best);
        }
        let (feature, place) = best?;
        let below = place.steps as u32;
        Some(Split { feature, below, above: below + 1, missing: place.missing, gain: sweep.gain() })
    }

    fn add_rows(&self, rows: &[u32], histogram: &mut [f64]) {
        let Problem { criterion, samples, .. } = *self.problem;
        let width = criterion.width();
        let add = |bins: &mut [f64], code: u8, sample| {
            criterion.add(&mut bins[usize::from(code) * width..][..width], sample)
        };
        for (index, &row) in rows.iter().enumerate() {
            // Reading a block of scattered rows at once lets their waits for memory overlap.
            if index % BLOCK == 0 && samples.len() > CACHED_ROWS {
                for &row in rows[index..].iter().take(BLOCK) {
                    let codes = self.binned.row(row);
                    std::hint::black_box((codes[0], codes[codes.len() - 1], samples[row as usize]));
                }
            }
            let (codes, sample) = (self.binned.row(row), samples[row as usize]);
            let parts = histogram.chunks_exact_mut(STRIDE * width);
            if self.features.len() == codes.len() {
                parts.zip(codes).for_each(|(bins, &code)| add(bins, code, sample));
            } else {
                parts.zip(self.features).for_each(|(bins, &feature)| add(bins, codes[feature], sample));
            }
        }
    }
}

impl<C: Criterion> Finder for Histograms<'_, C> {
    type Memo = Vec<f64>;

    fn root(&mut self, rows: &[u32]) -> Vec<f64> {
        let mut histogram = self.spare.pop().unwrap_or_default();
        histogram.resize(self.features.len() * STRIDE * self.problem.criterion.width(), 0.0);
        self.parts().for_each(|(_, part)| histogram[part].fill(0.0));
        self.add_rows(rows, &mut histogram);
        histogram
    }

    fn divide(&mut self, parent: &mut Vec<f64>, smaller: &[u32]) -> Vec<f64> {
        let histogram = self.root(smaller);
        for (_, part) in self.parts() {
            parent[part.clone()].iter_mut().zip(&histogram[part]).for_each(|(sum, taken)| *sum -= taken);
        }
        histogram
    }

    fn best(&mut self, histogram: &Vec<f64>, _rows: &[u32], sums: &[f64]) -> Option<Split> {
        let (width, parts) = (self.problem.criterion.width(), self.parts());
        let mut sweep = Sweep::new(self.problem.criterion, self.problem.min_leaf, sums, &mut self.left);
        let mut best = None;
        for (feature, part) in parts {
            let bins = &histogram[part];
            best = sweep.over_bins(bins).map(|place| (feature, bins, place)).or(best);
        }
        let (feature, bins, place) = best?;
        // Cutting at a bin's edge, amid any empty bins, lets all trees share a few thresholds.
        let below = if place.steps == 0 {
            0
        } else {
            (place.steps + next_filled(bins, width, place.steps)) as u32 / 2
        };
        Some(Split {
            feature: feature as u16,
            below,
            above: below + 1,
            missing: place.missing,
            gain: sweep.gain(),
        })
    }

    fn recycle(&mut self, histogram: Vec<f64>) {
        self.spare.push(histogram);
    }
}
