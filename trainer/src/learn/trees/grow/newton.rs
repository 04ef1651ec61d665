//! A second-order estimate of any loss, which is what boosted trees are grown on.

use super::Answers;

/// The slope and curvature of a row's weighted loss at its present score.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Derivatives {
    /// The first derivative.
    pub gradient: f32,
    /// The second derivative.
    pub hessian: f32,
}

/// The step to the least of the estimate.
#[derive(Clone, Copy)]
pub struct Newton {
    /// Each leaf costs `l2 · value² / 2`.
    pub l2: f64,
}

impl Newton {
    /// Keeps the step finite where the loss has no curvature left.
    const DAMPING: f64 = 1e-6;

    /// What a leaf has beside its rows' hessians.
    pub(super) fn penalty(self) -> f64 {
        self.l2 + Self::DAMPING
    }

    /// The value of a leaf with these sums, for each score.
    pub fn steps(self, sums: &[f64]) -> impl Iterator<Item = f64> {
        sums[1..].as_chunks().0.iter().map(move |[hessian, gradient]| -gradient / (hessian + self.penalty()))
    }
}

/// `derivatives[score][row]`, for the scores that share a tree. The sums are the rows, then each score's hessian and
/// gradient.
impl Answers for &[Vec<Derivatives>] {
    fn width(&self) -> usize {
        1 + 2 * self.len()
    }

    fn sum(&self, rows: &[u32], sums: &mut [f64]) {
        sums[0] = rows.len() as f64;
        for (pair, derivatives) in sums[1..].as_chunks_mut().0.iter_mut().zip(*self) {
            *pair = rows.iter().map(|&row| derivatives[row as usize]).fold(
                [0.0; 2],
                |[hessian, gradient], row| {
                    [hessian + f64::from(row.hessian), gradient + f64::from(row.gradient)]
                },
            );
        }
    }

    fn agree(&self, rows: &[u32]) -> bool {
        self.iter().all(|score| rows[1..].iter().all(|&row| score[row as usize] == score[rows[0] as usize]))
    }
}
