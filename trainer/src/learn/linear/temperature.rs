//! Turns least-squares class scores into log-probabilities, by the one factor that fits them best.

/// The range of the temperature. It stays positive, so it never changes which class wins.
const COLDEST: f64 = 1e-3;
const HOTTEST: f64 = 1e2;

/// One row's evidence.
pub struct Scored {
    /// One for each class.
    pub scores: Vec<f64>,
    pub class: usize,
    pub weight: f64,
}

/// The `T` at which `softmax(scores / T)` has the least cross-entropy.
///
/// The labels are smoothed as if one more row of each class had been seen, so that rows which are
/// all classified correctly do not drive the probabilities to 0 and 1.
pub fn fit(rows: &[Scored]) -> f64 {
    // The cross-entropy is convex in 1/T: bisect on the sign of its slope.
    let (mut cold, mut hot) = (COLDEST, HOTTEST);
    for _ in 0..20 {
        let middle = (cold * hot).sqrt();
        let slope: f64 = rows.iter().map(|row| row.weight * row.slope(middle, rows.len() as f64)).sum();
        *(if slope > 0.0 { &mut cold } else { &mut hot }) = middle;
    }
    (cold * hot).sqrt()
}

impl Scored {
    /// The derivative of this row's cross-entropy by 1/T: the expected score less the label's.
    fn slope(&self, temperature: f64, rows: f64) -> f64 {
        let top = self.scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let (total, moment) = self.scores.iter().fold((0.0, 0.0), |(total, moment), score| {
            let odds = libm::exp((score - top) / temperature);
            (total + odds, moment + odds * score)
        });
        let smoothed = rows * self.scores[self.class] + self.scores.iter().sum::<f64>();
        moment / total - smoothed / (rows + self.scores.len() as f64)
    }
}
