//! 95% intervals for scores. The rows of a group are alike, so it is the groups that count.

use crate::Dataset;

/// The standard normal's 97.5th percentile.
const Z: f64 = 1.959_964;
/// Groups that happen to agree do not prove that their rows are independent. They count as at least this alike.
const LEAST_CORRELATION: f64 = 0.1;

/// One sum over another, both over the same rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ratio {
    pub value: f64,
    pub standard_error: f64,
    rows: usize,
    /// The number of rows of equal weight that would say as much (Kish).
    effective_rows: f64,
    groups: usize,
}

impl Ratio {
    /// `parts` gives what a row adds to the numerator and the denominator, if it counts.
    pub fn of(data: &Dataset, parts: impl Fn(usize) -> Option<(f64, f64)>) -> Self {
        let mut squared_weights = 0.0;
        let (mut rows, add) = (0, |a: (f64, f64), b: (f64, f64)| (a.0 + b.0, a.1 + b.1));
        let mut count = |&(_, weight): &(f64, f64)| {
            (rows, squared_weights) = (rows + 1, squared_weights + weight * weight)
        };
        let of_unit = |unit: Vec<usize>| unit.into_iter().filter_map(&parts).inspect(&mut count).reduce(add);
        let sums: Vec<_> = data.units().into_iter().filter_map(of_unit).collect();
        let (above, below) = sums.iter().copied().fold((0.0, 0.0), add);
        // A constant target has no deviations to compare with.
        let below = if below > 0.0 { below } else { 1.0 };
        let (value, count) = (above / below, sums.len() as f64);
        let squares: f64 = sums.iter().map(|sum| (sum.0 - value * sum.1) * (sum.0 - value * sum.1)).sum();
        Self {
            value,
            standard_error: (squares * count / (count - 1.0).max(1.0)).sqrt() / below,
            rows,
            effective_rows: below * below / squared_weights,
            groups: sums.len(),
        }
    }

    /// Wilson's interval, for a share. It holds up for few rows, and for a share of 0 or 1.
    pub fn share_interval(self) -> [f64; 2] {
        let (share, mut rows) = (self.value, self.effective_rows);
        if self.groups < self.rows {
            let by_size = rows / (1.0 + (self.rows as f64 / self.groups as f64 - 1.0) * LEAST_CORRELATION);
            let by_spread = share * (1.0 - share) / (self.standard_error * self.standard_error);
            rows = (by_size.min(by_spread) * (Z / student(self.groups)).powi(2)).max(1.0);
        }
        let middle = (share * rows + Z * Z / 2.0) / (rows + Z * Z);
        let half = Z * (share * (1.0 - share) * rows + Z * Z / 4.0).sqrt() / (rows + Z * Z);
        [(middle - half).max(0.0), (middle + half).min(1.0)]
    }

    /// The interval of a ratio that cannot be negative, which is even on a logarithmic scale.
    pub fn interval(self) -> [f64; 2] {
        let spread = if self.value > 0.0 {
            (student(self.groups) * self.standard_error / self.value).min(20.0)
        } else {
            0.0
        };
        [-spread, spread].map(|spread| (self.value * libm::exp(spread)).min(f64::MAX))
    }
}

/// The 97.5th percentile of Student's t for a mean of so many.
fn student(count: usize) -> f64 {
    let freedom = count.saturating_sub(1).max(1);
    let series = |n: f64| {
        Z + (Z.powi(3) + Z) / (4.0 * n) + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * n * n)
    };
    [12.706, 4.303, 3.182, 2.776].get(freedom - 1).copied().unwrap_or_else(|| series(freedom as f64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Target;

    fn rows(count: usize) -> Dataset {
        Dataset::from_columns(Vec::new(), Target::Values(vec![0.0; count]))
    }

    fn assert_near(found: [f64; 2], expected: [f64; 2], tolerance: f64) {
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{found:?}");
    }

    #[test]
    fn wilson_and_student_agree_with_scipy() {
        // scipy.stats.binomtest(k, n).proportion_ci(method="wilson"), and scipy.stats.t.ppf(0.975, n)
        let interval = |right, count| {
            Ratio::of(&rows(count), |row| Some((f64::from(row < right), 1.0))).share_interval()
        };
        assert_near(interval(81, 263), [0.2553, 0.3662], 1e-4);
        assert_near(interval(0, 20), [0.0, 0.1611], 1e-4);
        assert_near([student(6), student(31)], [2.5706, 2.0423], 0.03);
    }

    #[test]
    fn a_mean_has_its_standard_error() {
        // Errors of 0 and 2 have mean 1 and deviation 1, so 400 of them give 1 ± 1.96 / 20.
        assert_near(
            Ratio::of(&rows(400), |row| Some(((row % 2 * 2) as f64, 1.0))).interval(),
            [0.902, 1.098],
            0.006,
        );
    }

    #[test]
    fn rows_that_go_with_their_group_count_as_one() {
        let data = Dataset { groups: Some((0..4000).map(|row| row / 100).collect()), ..rows(4000) };
        let as_rows = Ratio::of(&rows(40), |row| Some((f64::from(row < 30), 1.0))).share_interval();
        assert_near(
            Ratio::of(&data, |row| Some((f64::from(row < 3000), 1.0))).share_interval(),
            as_rows,
            0.01,
        );
    }
}
