//! The finder that sums rows into a few bins per feature, and cuts between bins.

use super::coded::Binned;
use super::criterion::Criterion;
use super::sweep::{Sweep, next_filled};
use super::{Finder, Problem, Split};

/// Searches binned columns. Only the smaller child of a split is summed: the other is what remains.
pub struct Histograms<'a, C: Criterion> {
    problem: &'a Problem<'a, C, u8>,
    binned: &'a Binned,
    /// The features to search, each with the place of its first sum in a node's histogram.
    features: Vec<(usize, usize)>,
    length: usize,
    left: Vec<f64>,
    spare: &'a mut Vec<Vec<f64>>,
}

impl<'a, C: Criterion> Histograms<'a, C> {
    /// Searches only `features`. `spare` keeps the histograms' memory from one tree to the next.
    pub fn new(
        problem: &'a Problem<'a, C, u8>,
        binned: &'a Binned,
        features: &[usize],
        spare: &'a mut Vec<Vec<f64>>,
    ) -> Self {
        let width = problem.criterion.width();
        let mut length = 0;
        let place = |&feature: &usize| {
            let start = length;
            length += (binned.columns[feature].bins() + 1) * width;
            (feature, start)
        };
        let features = features.iter().map(place).collect();
        Self { problem, binned, features, length, left: vec![0.0; width], spare }
    }

    fn add_rows(&self, rows: &[u32], histogram: &mut [f64]) {
        let criterion = self.problem.criterion;
        let width = criterion.width();
        for &row in rows {
            let (codes, sample) = (self.binned.row(row), self.problem.samples[row as usize]);
            for &(feature, start) in &self.features {
                let bin = start + usize::from(codes[feature]) * width;
                criterion.add(&mut histogram[bin..bin + width], sample);
            }
        }
    }
}

impl<C: Criterion> Finder for Histograms<'_, C> {
    type Memo = Vec<f64>;

    fn root(&mut self, rows: &[u32]) -> Vec<f64> {
        let mut histogram = self.spare.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(self.length, 0.0);
        self.add_rows(rows, &mut histogram);
        histogram
    }

    fn divide(&mut self, parent: &mut Vec<f64>, smaller: &[u32]) -> Vec<f64> {
        let histogram = self.root(smaller);
        parent.iter_mut().zip(&histogram).for_each(|(sum, part)| *sum -= part);
        histogram
    }

    fn best(&mut self, histogram: &Vec<f64>, _rows: &[u32], sums: &[f64]) -> Option<Split> {
        let width = self.problem.criterion.width();
        let mut sweep = Sweep::new(self.problem.criterion, self.problem.min_leaf, sums, &mut self.left);
        let mut best = None;
        for &(feature, start) in &self.features {
            let bins = &histogram[start..][..(self.binned.columns[feature].bins() + 1) * width];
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
