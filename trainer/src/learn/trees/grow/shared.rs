//! The criterion for a tree that all classes share.

use super::{Criterion, Derivatives, Newton};
use std::marker::PhantomData;

/// [`Newton`] for several scores at once. The sums are the rows, then each score's hessian and gradient.
pub struct SharedNewton<'a> {
    each: Newton,
    scores: usize,
    samples: PhantomData<&'a [Derivatives]>,
}

impl SharedNewton<'_> {
    /// For samples that hold the derivatives of this many scores.
    pub fn new(each: Newton, scores: usize) -> Self {
        Self { each, scores, samples: PhantomData }
    }
}

/// Each score's part of a node's sums, in the form that [`Newton`] takes.
pub fn by_score(sums: &[f64]) -> impl Iterator<Item = [f64; 3]> {
    sums[1..].chunks_exact(2).map(|pair| [sums[0], pair[0], pair[1]])
}

impl<'a> Criterion for SharedNewton<'a> {
    type Sample = &'a [Derivatives];
    const SPLITS_WITHOUT_GAIN: bool = false;
    const IS_SMALL: bool = false;

    fn width(&self) -> usize {
        1 + 2 * self.scores
    }

    #[inline]
    fn add(&self, sums: &mut [f64], sample: Self::Sample) {
        sums[0] += 1.0;
        for (pair, derivatives) in sums[1..].chunks_exact_mut(2).zip(sample) {
            pair[0] += f64::from(derivatives.hessian);
            pair[1] += f64::from(derivatives.gradient);
        }
    }

    #[inline]
    fn merit(&self, left: &[f64], total: &[f64]) -> f64 {
        by_score(left).zip(by_score(total)).map(|(left, total)| self.each.merit(&left, &total)).sum()
    }

    fn baseline(&self, total: &[f64]) -> f64 {
        by_score(total).map(|total| self.each.baseline(&total)).sum()
    }

    fn agree(&self, a: Self::Sample, b: Self::Sample) -> bool {
        a == b
    }
}
