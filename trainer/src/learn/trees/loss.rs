//! The losses that gradient boosting descends.

use std::f64::consts::{LN_2, LOG2_E};

use rayon::prelude::*;

use super::answer::{LOG_ODDS_TOLERANCE, value_tolerance};
use super::grow::Derivatives;
use crate::data::Target;
use crate::model::Link;
use crate::support::simd::{self, NO_FRACTIONS};

/// Newton's step on log-odds overshoots without bound where a row is confidently wrong.
const LONGEST_STEP: f64 = 10.0;
/// Scores further apart give probabilities too small to matter, and subnormal `f32`s are slow.
const WIDEST_MARGIN: f64 = 40.0;
/// Probabilities are worked out for so many rows side by side.
const BLOCK: usize = 64;
/// A thread is worth waking for so many derivatives.
const WORK_A_THREAD: usize = 1 << 15;

/// A loss, with the rows' answers.
pub enum Loss<'a> {
    /// Half the squared error.
    Squared {
        values: &'a [f64],
        /// Gradients are in this unit, so that `f32` holds them whatever the target's own.
        unit: f64,
    },
    /// Cross-entropy of two classes, from the log-odds of the second.
    Logistic(&'a [u16]),
    /// Cross-entropy of the softmax of one score for each class.
    Softmax { classes: &'a [u16], count: usize },
}

impl<'a> Loss<'a> {
    pub fn new(target: &'a Target) -> Self {
        match target {
            Target::Values(values) => {
                let unit =
                    values.iter().map(|value| (value - values[0]).abs()).fold(f64::MIN_POSITIVE, f64::max);
                Self::Squared { values, unit }
            }
            Target::Classes { labels, indices } if labels.len() == 2 => Self::Logistic(indices),
            Target::Classes { labels, indices } => Self::Softmax { classes: indices, count: labels.len() },
        }
    }

    pub fn link(&self) -> Option<Link> {
        match self {
            Self::Squared { .. } => None,
            Self::Logistic(_) => Some(Link::Sigmoid),
            Self::Softmax { .. } => Some(Link::Softmax),
        }
    }

    /// How far rounding may move a score.
    pub fn tolerance(&self) -> f64 {
        match self {
            Self::Squared { values, .. } => value_tolerance(values),
            _ => LOG_ODDS_TOLERANCE,
        }
    }

    /// The constant scores with the least loss on `rows`.
    pub fn prior(&self, rows: &[u32], weights: &[f64]) -> Vec<f64> {
        let rows = rows.iter().map(|&row| row as usize);
        let total: f64 = rows.clone().map(|row| weights[row]).sum();
        let log_shares = |classes: &[u16], count: usize| {
            let mut shares = vec![0.0; count];
            rows.clone().for_each(|row| shares[usize::from(classes[row])] += weights[row] / total);
            // A class with no rows still needs a finite score.
            shares.into_iter().map(|share| libm::log(share.max(1e-9))).collect::<Vec<_>>()
        };
        match *self {
            Self::Squared { values, .. } => {
                vec![
                    values[0] + rows.map(|row| weights[row] * (values[row] - values[0])).sum::<f64>() / total,
                ]
            }
            Self::Logistic(classes) => {
                let logs = log_shares(classes, 2);
                vec![logs[1] - logs[0]]
            }
            Self::Softmax { classes, count } => log_shares(classes, count),
        }
    }

    /// Fills `derivatives[score][row]` from `scores[score][row]`.
    pub fn differentiate(&self, scores: &[Vec<f64>], weights: &[f64], derivatives: &mut [Vec<Derivatives>]) {
        let rows = WORK_A_THREAD.div_ceil(scores.len()).next_multiple_of(BLOCK);
        let mut by_score: Vec<_> = derivatives.iter_mut().map(|score| score.chunks_mut(rows)).collect();
        let next_part = || by_score.iter_mut().map(Iterator::next).collect::<Option<Vec<_>>>();
        let parts: Vec<_> = std::iter::from_fn(next_part).collect();
        parts.into_par_iter().enumerate().for_each(|(part, mut derivatives)| {
            simd::widest(
                #[inline(always)]
                || self.differentiate_from(part * rows, scores, weights, &mut derivatives),
            );
        });
    }

    /// [`Loss::differentiate`] for the rows from `first` on.
    #[inline(always)]
    fn differentiate_from(
        &self,
        first: usize,
        scores: &[Vec<f64>],
        weights: &[f64],
        derivatives: &mut [&mut [Derivatives]],
    ) {
        let weighted = |weight: f64, gradient: f64, hessian: f64| Derivatives {
            gradient: (weight * gradient) as f32,
            hessian: (weight * hessian) as f32,
        };
        let rows = scores[0][first..].iter().zip(&weights[first..]);
        match *self {
            Self::Squared { values, unit } => {
                for ((slot, (score, &weight)), value) in
                    derivatives[0].iter_mut().zip(rows).zip(&values[first..])
                {
                    *slot = weighted(weight, (score - value) / unit, 1.0);
                }
            }
            Self::Logistic(classes) => {
                for ((slot, (score, &weight)), &class) in
                    derivatives[0].iter_mut().zip(rows).zip(&classes[first..])
                {
                    let p = 1.0 / (1.0 + odds(-score));
                    *slot = weighted(weight, p - f64::from(class), p * (1.0 - p));
                }
            }
            Self::Softmax { classes, count } => {
                // Friedman's correction for having one more score than the probabilities need.
                let redundancy = count as f64 / (count.max(2) - 1) as f64;
                let (mut shares, length) = (vec![[0.0; BLOCK]; count], derivatives[0].len());
                for start in (0..length).step_by(BLOCK) {
                    let rows = first + start..first + length.min(start + BLOCK);
                    for (shares, scores) in shares.iter_mut().zip(scores) {
                        shares[..rows.len()].copy_from_slice(&scores[rows.clone()]);
                    }
                    softmax(&mut shares);
                    for ((class, shares), slots) in (0..).zip(&shares).zip(derivatives.iter_mut()) {
                        let rows = classes[rows.clone()].iter().zip(&weights[rows.clone()]);
                        for ((slot, &p), (&truth, &weight)) in slots[start..].iter_mut().zip(shares).zip(rows)
                        {
                            let wanted = if truth == class { 1.0 } else { 0.0 };
                            *slot = weighted(weight, p - wanted, redundancy * p * (1.0 - p));
                        }
                    }
                }
            }
        }
    }

    /// The change in a score for a Newton step on the derivatives.
    pub fn change(&self, step: f64) -> f64 {
        match self {
            Self::Squared { unit, .. } => step * unit,
            _ => step.clamp(-LONGEST_STEP, LONGEST_STEP),
        }
    }

    /// The weighted sum over `rows` of the squared error or the cross-entropy.
    pub fn total(&self, scores: &[Vec<f64>], weights: &[f64], rows: &[u32]) -> f64 {
        let (mut block, mut total) = (vec![[0.0; BLOCK]; scores.len()], 0.0);
        for rows in rows.chunks(BLOCK) {
            for (block, scores) in block.iter_mut().zip(scores) {
                block.iter_mut().zip(rows).for_each(|(score, &row)| *score = scores[row as usize]);
            }
            if let Self::Softmax { .. } = self {
                simd::widest(
                    #[inline(always)]
                    || softmax(&mut block),
                );
            }
            for (place, row) in rows.iter().map(|&row| row as usize).enumerate() {
                let score = block[0][place];
                total += weights[row]
                    * match *self {
                        Self::Squared { values, .. } => (score - values[row]) * (score - values[row]),
                        Self::Logistic(classes) => {
                            libm::log1p(odds(score * (1.0 - 2.0 * f64::from(classes[row]))))
                        }
                        Self::Softmax { classes, .. } => -libm::log(block[usize::from(classes[row])][place]),
                    };
            }
        }
        total
    }
}

/// The exponential, as closely as an `f32` holds it. Unlike `libm`'s it has no branch, so loops over it use vectors.
#[inline(always)]
fn odds(log_odds: f64) -> f64 {
    const TAYLOR: [f32; 7] = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let log_odds = log_odds.clamp(-WIDEST_MARGIN, WIDEST_MARGIN);
    let doublings = log_odds * LOG2_E + NO_FRACTIONS;
    let rest = (log_odds - (doublings - NO_FRACTIONS) * LN_2) as f32;
    let series = TAYLOR.iter().fold(1.0 / 5040.0, |sum, term| sum * rest + term);
    f32::from_bits(series.to_bits().wrapping_add((doublings.to_bits() as u32) << 23)).into()
}

/// Turns each class's scores into its probabilities.
#[inline(always)]
fn softmax(scores: &mut [[f64; BLOCK]]) {
    let (mut tops, mut sums) = (scores[0], [0.0; BLOCK]);
    for scores in &*scores {
        for (top, &score) in tops.iter_mut().zip(scores) {
            *top = if score > *top { score } else { *top };
        }
    }
    for scores in &mut *scores {
        for ((score, top), sum) in scores.iter_mut().zip(&tops).zip(&mut sums) {
            *score = odds(*score - top);
            *sum += *score;
        }
    }
    sums.iter_mut().for_each(|sum| *sum = 1.0 / *sum);
    for shares in scores {
        shares.iter_mut().zip(&sums).for_each(|(share, scale)| *share *= scale);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odds_are_the_exponential_to_the_precision_of_an_f32() {
        for log_odds in (-40_000..=40_000).map(|step| f64::from(step) / 1000.0) {
            assert!((odds(log_odds) / libm::exp(log_odds) - 1.0).abs() < 1.2e-7, "{log_odds}");
        }
        assert_eq!([odds(0.0), odds(f64::INFINITY), odds(-1e300)], [1.0, odds(40.0), odds(-40.0)]);
    }
}
