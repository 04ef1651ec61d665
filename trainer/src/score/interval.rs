//! 95% intervals for the scores.

use rand::RngExt;
use rayon::prelude::*;

use crate::model::ValueMetrics;
use crate::support::random;

/// The standard normal's 97.5th percentile.
const Z: f64 = 1.959_964;

/// Wilson's interval for a share of some rows. It holds up for few rows, and for a share of 0 or 1.
pub(crate) fn wilson(share: f64, rows: usize) -> [f64; 2] {
    let (rows, z2) = (rows as f64, Z * Z);
    let middle = (share * rows + z2 / 2.0) / (rows + z2);
    let half = Z * (share * (1.0 - share) * rows + z2 / 4.0).sqrt() / (rows + z2);
    [(middle - half).max(0.0), (middle + half).min(1.0)]
}

/// The figures of many samples that are drawn from the rows with replacement.
pub(crate) struct Bootstrap(Vec<ValueMetrics>);

impl Bootstrap {
    /// From pairs of the actual and the predicted value, of which there is at least one.
    pub fn new(pairs: &[(f64, f64)]) -> Self {
        let resample = |index| {
            let mut random = random::stream(0, "bootstrap", index);
            let drawn: Vec<_> = pairs.iter().map(|_| pairs[random.random_range(0..pairs.len())]).collect();
            ValueMetrics::new(&drawn)
        };
        let samples = (20_000_000 / pairs.len()).clamp(200, 1000);
        Self((0..samples).into_par_iter().map(resample).collect())
    }

    /// The middle 95% of one figure.
    pub fn interval(&self, figure: fn(&ValueMetrics) -> f64) -> [f64; 2] {
        let mut figures: Vec<_> = self.0.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        let tail = figures.len() / 40;
        [figures[tail], figures[figures.len() - 1 - tail]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(found: [f64; 2], expected: [f64; 2], tolerance: f64) {
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{found:?}");
    }

    #[test]
    fn wilson_agrees_with_scipy() {
        // scipy.stats.binomtest(k, n).proportion_ci(method="wilson")
        assert_near(wilson(81.0 / 263.0, 263), [0.2553, 0.3662], 1e-4);
        assert_near(wilson(0.0, 20), [0.0, 0.1611], 1e-4);
    }

    #[test]
    fn the_bootstrap_of_a_mean_agrees_with_its_standard_error() {
        // Errors of 0 and 2 have mean 1 and deviation 1, so 400 of them give 1 ± 1.96 / 20.
        let pairs: Vec<_> = (0..400).map(|row| (0.0, f64::from(row % 2 * 2))).collect();
        assert_near(Bootstrap::new(&pairs).interval(|metrics| metrics.mae), [0.902, 1.098], 0.015);
    }
}
