//! What a forest's trees say about the rows that they did not see.

use super::answer::LeafValue;
use crate::data::Target;
use crate::model::fitted::winner;

/// Running sums of the trees' out-of-bag answers. A class counts as a vector with a single 1.
pub struct OutOfBag<'a> {
    target: &'a Target,
    weights: &'a [f64],
    scores: usize,
    /// For each row: the trees that missed it, their summed squared errors, and their summed scores.
    tallies: Vec<f64>,
}

/// The squared error of B trees is about `shared + own / B`.
#[derive(Clone, Copy)]
pub struct Variance {
    /// ρσ²: the mean product of two trees' errors on one row, which no averaging removes.
    pub shared: f64,
    /// (1 - ρ)σ²: the rest of one tree's mean squared error.
    pub own: f64,
}

impl<'a> OutOfBag<'a> {
    pub fn new(target: &'a Target, weights: &'a [f64]) -> Self {
        let scores = target.labels().map_or(1, <[String]>::len);
        Self { target, weights, scores, tallies: vec![0.0; weights.len() * (2 + scores)] }
    }

    /// Counts one tree's answer for a row that it did not see.
    pub fn add(&mut self, row: usize, answer: &impl LeafValue) {
        let tally = &mut self.tallies[row * (2 + self.scores)..][..2 + self.scores];
        tally[0] += 1.0;
        tally[1] += squared_error(self.target, row, answer.scores());
        answer.scores().for_each(|(score, part)| tally[2 + score] += part);
    }

    fn tallies(&self) -> impl Iterator<Item = &[f64]> {
        self.tallies.chunks_exact(2 + self.scores)
    }

    /// Each row's class index or value, if any tree missed it.
    pub fn predictions(&self) -> impl Iterator<Item = Option<f64>> {
        self.tallies().map(|tally| {
            (tally[0] > 0.0).then(|| match self.target {
                Target::Classes { .. } => winner(&tally[2..]) as f64,
                Target::Values(_) => tally[2] / tally[0],
            })
        })
    }

    /// The error rate or the mean squared error, over the rows that have a prediction.
    pub fn error(&self) -> Option<f64> {
        self.mean(self.predictions().enumerate().map(|(row, prediction)| {
            prediction.map(|prediction| match self.target {
                Target::Classes { indices, .. } => f64::from(u8::from(prediction != f64::from(indices[row]))),
                Target::Values(values) => (prediction - values[row]) * (prediction - values[row]),
            })
        }))
    }

    /// Splits one tree's error in two, from the rows that at least two trees missed.
    pub fn variance(&self) -> Option<Variance> {
        let mean = |figure: &dyn Fn(usize, &[f64]) -> f64| {
            self.mean(
                self.tallies().enumerate().map(|(row, tally)| (tally[0] >= 2.0).then(|| figure(row, tally))),
            )
        };
        let total = mean(&|_, tally| tally[1] / tally[0])?;
        let shared = mean(&|row, tally| {
            let trees = tally[0];
            let of_mean =
                squared_error(self.target, row, tally[2..].iter().map(|sum| sum / trees).enumerate());
            (trees * of_mean - tally[1] / trees) / (trees - 1.0)
        })?;
        let shared = shared.max(0.0).min(total);
        Some(Variance { shared, own: total - shared })
    }

    /// The mean squared error of the best constant answer.
    pub fn baseline(&self) -> f64 {
        let total = self.weights.len() as f64;
        match self.target {
            Target::Classes { indices, .. } => {
                let mut shares = vec![0.0; self.scores];
                indices
                    .iter()
                    .zip(self.weights)
                    .for_each(|(&class, weight)| shares[usize::from(class)] += weight / total);
                1.0 - shares.iter().map(|share| share * share).sum::<f64>()
            }
            Target::Values(values) => {
                let mean = self.mean(values.iter().copied().map(Some)).unwrap_or(0.0);
                self.mean(values.iter().map(|value| Some((value - mean) * (value - mean)))).unwrap_or(0.0)
            }
        }
    }

    /// The weighted mean of a figure, over the rows that have one.
    fn mean(&self, figures: impl Iterator<Item = Option<f64>>) -> Option<f64> {
        let present = figures.zip(self.weights).filter_map(|(figure, weight)| Some((figure?, weight)));
        let (sum, total) = present
            .fold((0.0, 0.0), |(sum, total), (figure, weight)| (sum + figure * weight, total + weight));
        (total > 0.0).then(|| sum / total)
    }
}

/// The squared distance from a row's target to an answer whose other scores are zero.
fn squared_error(target: &Target, row: usize, scores: impl Iterator<Item = (usize, f64)>) -> f64 {
    match target {
        Target::Classes { indices, .. } => {
            let truth = |score: usize| f64::from(u8::from(score == usize::from(indices[row])));
            (1.0 + scores.map(|(score, part)| part * (part - 2.0 * truth(score))).sum::<f64>()).max(0.0)
        }
        Target::Values(values) => {
            scores.map(|(_, value)| (value - values[row]) * (value - values[row])).sum()
        }
    }
}
