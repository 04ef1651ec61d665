//! How good an exact split is, judged from running sums.

use super::Answers;
use crate::model::MAX_CLASSES;

/// Scores splits from sums over rows.
///
/// A node's sums are [`width`](Self::width) numbers that add up over its rows. The first counts the rows.
pub trait Criterion: Copy {
    /// What one row adds.
    type Sample: Copy;
    /// Whether there are three sums, whose merit is so cheap that it is not worth a branch to skip it.
    const IS_SMALL: bool = true;

    /// How many sums a node has.
    fn width(&self) -> usize {
        SMALL
    }
    /// Adds one row to `sums`.
    #[inline(always)]
    fn add(&self, sums: &mut [f64], sample: Self::Sample) {
        sums[0] += 1.0;
        self.add_weight(sums, sample);
    }
    /// Adds one row to all of `sums` but the first.
    fn add_weight(&self, sums: &mut [f64], sample: Self::Sample);
    /// The fall in loss from splitting `left` off `total`, plus [`baseline`](Self::baseline).
    fn merit(&self, left: &[f64], total: &[f64]) -> f64;
    /// The merit of leaving `total` whole.
    fn baseline(&self, total: &[f64]) -> f64;
    /// Whether two rows want the same answer, so that nothing is won by parting them.
    fn agree(&self, a: Self::Sample, b: Self::Sample) -> bool;

    /// A criterion with the same merits from fewer sums, for a node whose samples and sums are changed to suit it.
    fn narrowed(&self, _samples: &mut [Self::Sample], _total: &mut Vec<f64>) -> Self {
        *self
    }
    /// How far a node's answers lie from their mean at most, or `None` if the criterion has no ceiling.
    fn reach(&self, _samples: &[Self::Sample], _total: &[f64]) -> Option<f64> {
        None
    }
    /// A merit that no cut can pass which has `left` and any part of `bin` on its left.
    fn ceiling(&self, _left: &[f64], _bin: &[f64], _total: &[f64], _reach: f64) -> f64 {
        f64::INFINITY
    }
}

/// A criterion, with what each row of the data adds to its sums.
pub struct Samples<C: Criterion>(pub C, pub Vec<C::Sample>);

impl<C: Criterion> Answers for Samples<C> {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn sum(&self, rows: &[u32], sums: &mut [f64]) {
        let Self(criterion, samples) = self;
        in_registers::<C, _>(sums, |sums| {
            rows.iter().for_each(|&row| criterion.add_weight(sums, samples[row as usize]))
        });
        sums[0] = rows.len() as f64;
    }

    fn agree(&self, rows: &[u32]) -> bool {
        let Self(criterion, samples) = self;
        rows[1..].iter().all(|&row| criterion.agree(samples[row as usize], samples[rows[0] as usize]))
    }
}

/// The right side is found by subtraction, so a share of the weight under this is rounding noise.
const NOISE: f64 = 1e-14;

/// The width of most criteria, whose sums then fit in registers.
const SMALL: usize = 3;

#[inline(always)]
fn add_small(sums: &mut [f64], [a, b]: [f64; 2]) {
    let [first, second] = [sums[1], sums[2]];
    sums[1..SMALL].copy_from_slice(&[first + a, second + b]);
}

/// Adds the sums of some rows to those of others.
#[inline(always)]
pub fn add_sums(sums: &mut [f64], parts: &[f64]) {
    sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
}

/// Lets a loop update `sums`. Where they are few it gets a local copy, which stays in registers.
#[inline(always)]
pub fn in_registers<C: Criterion, T>(sums: &mut [f64], update: impl FnOnce(&mut [f64]) -> T) -> T {
    if !C::IS_SMALL {
        return update(sums);
    }
    let mut local = [sums[0], sums[1], sums[2]];
    let result = update(&mut local);
    sums[..SMALL].copy_from_slice(&local);
    result
}

/// How mixed a node's classes are, with `p` from weighted counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Impurity {
    /// `Σ p(1 - p)`.
    #[default]
    Gini,
    /// `-Σ p ln p`.
    Entropy,
    /// `1 - max p`. Gini decides among the many splits that tie.
    Misclassification,
}

impl Impurity {
    /// The impurity of a node with these class weights.
    pub fn of(self, weights: &[f64]) -> f64 {
        let purity = self.purity(weights.iter().copied()) / weights.iter().sum::<f64>();
        if self == Self::Entropy { -purity } else { 1.0 - purity }
    }

    /// The node's weight times its negated impurity, up to a term that no split changes.
    #[inline(always)]
    fn purity(self, weights: impl Iterator<Item = f64> + Clone) -> f64 {
        let gini = || {
            let (sum, squares) =
                weights.clone().fold((0.0, 0.0), |(sum, squares), w| (sum + w.abs(), squares + w * w));
            squares / (sum + f64::MIN_POSITIVE)
        };
        match self {
            Self::Gini => gini(),
            Self::Entropy => {
                let spread = |w: f64| if w > 0.0 { w * libm::log(w) } else { 0.0 };
                weights.clone().map(spread).sum::<f64>() - spread(weights.sum())
            }
            Self::Misclassification => {
                const TIE_BREAK: f64 = 1e-9;
                (1.0 - TIE_BREAK) * weights.clone().fold(0.0, f64::max) + TIE_BREAK * gini()
            }
        }
    }
}

/// A row's answer and weight.
#[derive(Clone, Copy)]
pub struct Weighted<T> {
    /// The class or the value.
    pub answer: T,
    /// The weight.
    pub weight: f64,
}

/// Weighted impurity. The sums are the rows, then each class's weight.
#[derive(Clone, Copy)]
pub struct Classes {
    /// The number of classes.
    pub count: usize,
    /// What is minimised.
    pub impurity: Impurity,
}

impl Criterion for Classes {
    type Sample = Weighted<u16>;
    const IS_SMALL: bool = false;

    fn width(&self) -> usize {
        1 + self.count
    }

    #[inline]
    fn add_weight(&self, sums: &mut [f64], sample: Self::Sample) {
        sums[1 + usize::from(sample.answer)] += sample.weight;
    }

    #[inline(always)]
    fn merit(&self, left: &[f64], total: &[f64]) -> f64 {
        let right = total[1..].iter().zip(&left[1..]).map(|(total, left)| total - left);
        self.baseline(left) + self.impurity.purity(right)
    }

    #[inline(always)]
    fn baseline(&self, total: &[f64]) -> f64 {
        self.impurity.purity(total[1..].iter().copied())
    }

    fn agree(&self, a: Self::Sample, b: Self::Sample) -> bool {
        a.answer == b.answer
    }

    /// Deep in a tree few classes are left, and the others only add zeros.
    fn narrowed(&self, samples: &mut [Self::Sample], total: &mut Vec<f64>) -> Self {
        let (mut places, mut count) = ([0_u8; MAX_CLASSES], 0);
        for class in 0..self.count {
            (places[class], total[1 + count]) = (count as u8, total[1 + class]);
            count += usize::from(total[1 + class] > 0.0);
        }
        if count < self.count {
            samples.iter_mut().for_each(|sample| sample.answer = places[usize::from(sample.answer)].into());
            total.truncate(1 + count);
        }
        Self { count, ..*self }
    }

    fn reach(&self, _samples: &[Self::Sample], _total: &[f64]) -> Option<f64> {
        (self.impurity == Impurity::Gini).then_some(1.0)
    }

    /// Gini impurity is the residual sum of squares of each class's indicator.
    fn ceiling(&self, left: &[f64], bin: &[f64], total: &[f64], _reach: f64) -> f64 {
        let [left_weight, bin_weight, weight] = [left, bin, total].map(|sums| sums[1..].iter().sum::<f64>());
        let of_class =
            |k: usize| indicator_ceiling([left_weight, left[k]], [bin_weight, bin[k]], [weight, total[k]]);
        self.baseline(total) + (1..=self.count).map(of_class).sum::<f64>()
    }
}

/// Gini impurity of two classes, with the sums of [`Classes`] and several times its speed.
#[derive(Clone, Copy)]
pub struct TwoClasses;

impl Criterion for TwoClasses {
    /// The row's weight in its class's place, and 0 in the other.
    type Sample = [f64; 2];

    #[inline]
    fn add_weight(&self, sums: &mut [f64], sample: Self::Sample) {
        add_small(sums, sample);
    }

    #[inline]
    fn merit(&self, left: &[f64], total: &[f64]) -> f64 {
        2.0 * squares_gain([left[1] + left[2], left[2]], [total[1] + total[2], total[2]])
    }

    fn baseline(&self, _total: &[f64]) -> f64 {
        0.0
    }

    fn agree(&self, a: Self::Sample, b: Self::Sample) -> bool {
        (a[0] == 0.0) == (b[0] == 0.0)
    }

    fn reach(&self, _samples: &[Self::Sample], _total: &[f64]) -> Option<f64> {
        Some(1.0)
    }

    #[inline]
    fn ceiling(&self, left: &[f64], bin: &[f64], total: &[f64], _reach: f64) -> f64 {
        let second = |sums: &[f64]| [sums[1] + sums[2], sums[2]];
        2.0 * indicator_ceiling(second(left), second(bin), second(total))
    }
}

/// The fall in the residual sum of squares, from the weight and the weighted sum of the values.
#[inline]
fn squares_gain([left_weight, left_sum]: [f64; 2], [weight, sum]: [f64; 2]) -> f64 {
    // Subtracting before squaring keeps small differences between large values.
    let excess = left_sum - left_weight * (sum / weight);
    excess * excess * weight / (left_weight * (weight * (1.0 + NOISE) - left_weight))
}

/// The most that [`squares_gain`] can be inside a bin whose weighted distances from the mean add up to `travel`.
#[inline]
fn squares_ceiling(left: [f64; 2], bin: [f64; 2], [weight, sum]: [f64; 2], travel: f64) -> f64 {
    // The excess goes from its value before the bin to its value after it, by a path of that length.
    let ends = (2.0 * left[1] + bin[1]) - (2.0 * left[0] + bin[0]) * (sum / weight);
    let peak = (ends.abs() + travel) / 2.0;
    let balance = |left_weight: f64| left_weight * (weight - left_weight);
    peak * peak * weight / balance(left[0]).min(balance(left[0] + bin[0])).max(0.0)
}

/// [`squares_ceiling`] for values that are 0 or 1.
#[inline]
fn indicator_ceiling(left: [f64; 2], bin: [f64; 2], total: [f64; 2]) -> f64 {
    let mean = total[1] / total[0];
    squares_ceiling(left, bin, total, bin[1] * (1.0 - mean) + (bin[0] - bin[1]) * mean)
}

/// The residual sum of squares. The sums are the rows, their weight, and their weighted values.
#[derive(Clone, Copy)]
pub struct Squares;

impl Criterion for Squares {
    type Sample = Weighted<f64>;

    #[inline]
    fn add_weight(&self, sums: &mut [f64], sample: Self::Sample) {
        add_small(sums, [sample.weight, sample.weight * sample.answer]);
    }

    #[inline]
    fn merit(&self, left: &[f64], total: &[f64]) -> f64 {
        squares_gain([left[1], left[2]], [total[1], total[2]])
    }

    fn baseline(&self, _total: &[f64]) -> f64 {
        0.0
    }

    fn agree(&self, a: Self::Sample, b: Self::Sample) -> bool {
        a.answer == b.answer
    }

    fn reach(&self, samples: &[Self::Sample], total: &[f64]) -> Option<f64> {
        let mean = total[2] / total[1];
        Some(samples.iter().fold(0.0, |reach, sample| (sample.answer - mean).abs().max(reach)))
    }

    #[inline]
    fn ceiling(&self, left: &[f64], bin: &[f64], total: &[f64], reach: f64) -> f64 {
        squares_ceiling([left[1], left[2]], [bin[1], bin[2]], [total[1], total[2]], bin[1] * reach)
    }
}
