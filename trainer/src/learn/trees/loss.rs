//! The losses that gradient boosting descends.

use super::answer::{LOG_ODDS_TOLERANCE, value_tolerance};
use super::grow::Derivatives;
use crate::data::Target;
use crate::model::Link;

/// Newton's step on log-odds overshoots without bound where a row is confidently wrong.
const LONGEST_STEP: f64 = 10.0;
/// Scores further apart give probabilities too small to matter, and subnormal `f32`s are slow.
const WIDEST_MARGIN: f64 = 40.0;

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
        let weighted = |row: usize, gradient: f64, hessian: f64| Derivatives {
            gradient: (weights[row] * gradient) as f32,
            hessian: (weights[row] * hessian) as f32,
        };
        match *self {
            Self::Squared { values, unit } => {
                for (row, slot) in derivatives[0].iter_mut().enumerate() {
                    *slot = weighted(row, (scores[0][row] - values[row]) / unit, 1.0);
                }
            }
            Self::Logistic(classes) => {
                for (row, slot) in derivatives[0].iter_mut().enumerate() {
                    let p = 1.0 / (1.0 + odds(-scores[0][row]));
                    *slot = weighted(row, p - f64::from(classes[row]), p * (1.0 - p));
                }
            }
            Self::Softmax { classes, count } => {
                // Friedman's correction for having one more score than the probabilities need.
                let redundancy = count as f64 / (count.max(2) - 1) as f64;
                let mut shares = vec![0.0; count];
                for (row, &truth) in classes.iter().enumerate() {
                    softmax(scores, row, &mut shares);
                    for (class, (&p, slots)) in shares.iter().zip(derivatives.iter_mut()).enumerate() {
                        let wanted = f64::from(u8::from(class == usize::from(truth)));
                        slots[row] = weighted(row, p - wanted, redundancy * p * (1.0 - p));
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
        let mut shares = vec![0.0; scores.len()];
        let mut loss = |row: usize| match *self {
            Self::Squared { values, .. } => (scores[0][row] - values[row]) * (scores[0][row] - values[row]),
            Self::Logistic(classes) => {
                libm::log1p(odds(scores[0][row] * (1.0 - 2.0 * f64::from(classes[row]))))
            }
            Self::Softmax { classes, .. } => {
                softmax(scores, row, &mut shares);
                -libm::log(shares[usize::from(classes[row])])
            }
        };
        rows.iter().map(|&row| weights[row as usize] * loss(row as usize)).sum()
    }
}

fn odds(log_odds: f64) -> f64 {
    libm::expf(log_odds.clamp(-WIDEST_MARGIN, WIDEST_MARGIN) as f32).into()
}

fn softmax(scores: &[Vec<f64>], row: usize, shares: &mut [f64]) {
    let top = scores.iter().map(|scores| scores[row]).fold(f64::NEG_INFINITY, f64::max);
    shares.iter_mut().zip(scores).for_each(|(share, scores)| *share = odds(scores[row] - top));
    let scale = 1.0 / shares.iter().sum::<f64>();
    shares.iter_mut().for_each(|share| *share *= scale);
}
