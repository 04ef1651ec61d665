//! Coordinate descent on a quadratic with an elastic-net penalty (Friedman, Hastie and Tibshirani's
//! covariance updates). Least squares is one such problem, and logistic regression a run of them.

use super::algebra::{add_scaled, dot, solve_definite};

/// Sweeps before the solver gives up.
const MAX_SWEEPS: usize = 10_000;
/// Added to the diagonal in a direct solve, relative to it, so that equal columns have a solution.
const JITTER: f64 = 1e-11;

/// The penalty on one coefficient `b`: `l1·|b| + l2·b²/2`.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub l1: f64,
    pub l2: f64,
}

impl Cost {
    pub fn at(self, b: f64) -> f64 {
        self.l1 * b.abs() + self.l2 * b * b / 2.0
    }

    /// The penalised objective's slope at `b`, given the loss's. It is zero at the optimum.
    fn slope(self, b: f64, gradient: f64) -> f64 {
        if b == 0.0 { shrink(gradient, self.l1) } else { gradient + self.l2 * b + self.l1.copysign(b) }
    }
}

/// Moves `value` toward zero by `amount`, and stops there.
fn shrink(value: f64, amount: f64) -> f64 {
    (value.abs() - amount).max(0.0).copysign(value)
}

/// Coefficients, and the gradient of the loss there.
#[derive(Clone, Debug)]
pub struct Point {
    pub coefficients: Vec<f64>,
    pub gradient: Vec<f64>,
}

impl Point {
    /// The largest violation of the conditions for an optimum.
    pub fn violation(&self, costs: &[Cost]) -> f64 {
        self.slopes(costs).map(f64::abs).fold(0.0, f64::max)
    }

    fn slopes(&self, costs: &[Cost]) -> impl Iterator<Item = f64> {
        (0..costs.len()).map(|i| costs[i].slope(self.coefficients[i], self.gradient[i]))
    }

    /// Minimises the penalised quadratic that has this gradient here, and the given Hessian.
    /// Returns whether the violation came down to `tolerance`.
    pub fn descend(&mut self, hessian: &[Vec<f64>], costs: &[Cost], tolerance: f64) -> bool {
        if costs.iter().all(|cost| cost.l1 == 0.0) {
            self.conjugate_gradients(hessian, costs, tolerance);
        }
        let mut since_solve = 0;
        for _ in 0..MAX_SWEEPS {
            if self.violation(costs) <= tolerance {
                return true;
            }
            // Sweeps find which coefficients are zero quickly, but crawl along correlated columns.
            // So once they have cost as much as a direct solve would, try one.
            let active = self.coefficients.iter().filter(|&&b| b != 0.0).count();
            if since_solve > 2 + active * active / (6 * costs.len()) {
                self.solve_active(hessian, costs);
                since_solve = 0;
            }
            self.sweep(hessian, costs, tolerance);
            since_solve += 1;
        }
        false
    }

    /// Ridge is a linear system. With far more columns than rows its matrix has few distinct
    /// eigenvalues, so this takes a few steps where sweeps take thousands. It stops short once it
    /// has cost as much as a direct solve.
    fn conjugate_gradients(&mut self, hessian: &[Vec<f64>], costs: &[Cost], tolerance: f64) {
        let (mut direction, mut last_size) = (vec![0.0; costs.len()], f64::INFINITY);
        for _ in 0..costs.len() / 6 {
            let slopes: Vec<f64> = self.slopes(costs).collect();
            let scaled: Vec<f64> =
                (0..costs.len()).map(|i| slopes[i] / (hessian[i][i] + costs[i].l2)).collect();
            let size = dot(&slopes, &scaled);
            direction
                .iter_mut()
                .zip(scaled)
                .for_each(|(step, slope)| *step = *step * size / last_size - slope);
            last_size = size;
            let turn: Vec<f64> = hessian.iter().map(|row| dot(row, &direction)).collect();
            let penalty: f64 = costs.iter().zip(&direction).map(|(cost, step)| cost.l2 * step * step).sum();
            let curvature = dot(&turn, &direction) + penalty;
            if self.violation(costs) <= tolerance || curvature <= 0.0 {
                return;
            }
            add_scaled(&mut self.coefficients, size / curvature, &direction);
            add_scaled(&mut self.gradient, size / curvature, &turn);
        }
    }

    fn sweep(&mut self, hessian: &[Vec<f64>], costs: &[Cost], tolerance: f64) {
        for (i, cost) in costs.iter().enumerate() {
            let pull = hessian[i][i] * self.coefficients[i] - self.gradient[i];
            // Where zero is within the tolerance it is taken, or rounding error would buy terms.
            let pull = Some(shrink(pull, cost.l1)).filter(|pull| pull.abs() > tolerance / 2.0);
            self.set(i, pull.map_or(0.0, |pull| pull / (hessian[i][i] + cost.l2)), hessian);
        }
    }

    /// Steps toward the minimum over the non-zero coefficients, as far as their signs hold.
    fn solve_active(&mut self, hessian: &[Vec<f64>], costs: &[Cost]) {
        let active: Vec<usize> = (0..costs.len()).filter(|&i| self.coefficients[i] != 0.0).collect();
        let lower = active.iter().enumerate().map(|(row, &i)| {
            let diagonal = hessian[i][i] * (1.0 + JITTER) + costs[i].l2;
            active[..row].iter().map(|&j| hessian[i][j]).chain([diagonal]).collect()
        });
        let downhill = active.iter().map(|&i| -costs[i].slope(self.coefficients[i], self.gradient[i]));
        let Some(steps) = solve_definite(lower.collect(), downhill.collect()) else { return };
        let to_zero: Vec<f64> = (active.iter().zip(&steps))
            .map(|(&i, step)| Some(-self.coefficients[i] / step).filter(|&t| t > 0.0 && costs[i].l1 > 0.0))
            .map(|length| length.unwrap_or(f64::INFINITY))
            .collect();
        let length = to_zero.iter().copied().fold(1.0, f64::min);
        for ((&i, step), to_zero) in active.iter().zip(steps).zip(to_zero) {
            self.set(i, if to_zero == length { 0.0 } else { self.coefficients[i] + length * step }, hessian);
        }
    }

    fn set(&mut self, i: usize, value: f64, hessian: &[Vec<f64>]) {
        if value != self.coefficients[i] {
            add_scaled(&mut self.gradient, value - self.coefficients[i], &hessian[i]);
            self.coefficients[i] = value;
        }
    }
}
