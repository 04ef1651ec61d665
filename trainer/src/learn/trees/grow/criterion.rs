//! How good a split is, judged from running sums.

/// Scores splits from sums over rows.
///
/// A node's sums are [`width`](Self::width) numbers that add up over its rows. The first counts the rows.
pub trait Criterion: Sync {
    /// What one row adds.
    type Sample: Copy + Sync;
    /// Whether a split that gains nothing is still made, since those below it may gain.
    const SPLITS_WITHOUT_GAIN: bool;

    /// How many sums a node has.
    fn width(&self) -> usize;
    /// Adds one row to `sums`.
    fn add(&self, sums: &mut [f64], sample: Self::Sample);
    /// The fall in loss from splitting `left` off `total`, plus [`baseline`](Self::baseline).
    fn merit(&self, left: &[f64], total: &[f64]) -> f64;
    /// The merit of leaving `total` whole.
    fn baseline(&self, total: &[f64]) -> f64;
    /// Whether two rows want the same answer, so that nothing is won by parting them.
    fn agree(&self, a: Self::Sample, b: Self::Sample) -> bool;
}

/// The right side is found by subtraction, so a share of the weight under this is rounding noise.
const NOISE: f64 = 1e-14;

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
pub struct Classes {
    /// The number of classes.
    pub count: usize,
    /// What is minimised.
    pub impurity: Impurity,
}

impl Criterion for Classes {
    type Sample = Weighted<u16>;
    const SPLITS_WITHOUT_GAIN: bool = true;

    fn width(&self) -> usize {
        1 + self.count
    }

    #[inline]
    fn add(&self, sums: &mut [f64], sample: Self::Sample) {
        sums[0] += 1.0;
        sums[1 + usize::from(sample.answer)] += sample.weight;
    }

    #[inline(always)]
    fn merit(&self, left: &[f64], total: &[f64]) -> f64 {
        // The commonest case, spelled out so that it compiles without loops.
        if let (Impurity::Gini, &[_, a, b], &[_, all_a, all_b]) = (self.impurity, left, total) {
            let purity = |weights: [f64; 2]| Impurity::Gini.purity(weights.into_iter());
            return purity([a, b]) + purity([all_a - a, all_b - b]);
        }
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
}

/// The residual sum of squares. The sums are the rows, their weight, and their weighted values.
pub struct Squares;

impl Criterion for Squares {
    type Sample = Weighted<f64>;
    const SPLITS_WITHOUT_GAIN: bool = true;

    fn width(&self) -> usize {
        3
    }

    #[inline]
    fn add(&self, sums: &mut [f64], sample: Self::Sample) {
        sums[0] += 1.0;
        sums[1] += sample.weight;
        sums[2] += sample.weight * sample.answer;
    }

    #[inline]
    fn merit(&self, left: &[f64], total: &[f64]) -> f64 {
        // Subtracting before squaring keeps small differences between large values.
        let excess = left[2] - left[1] * (total[2] / total[1]);
        excess * excess * total[1] / (left[1] * ((total[1] - left[1]).abs() + NOISE * total[1]))
    }

    fn baseline(&self, _total: &[f64]) -> f64 {
        0.0
    }

    fn agree(&self, a: Self::Sample, b: Self::Sample) -> bool {
        a.answer == b.answer
    }
}

/// The slope and curvature of a row's weighted loss at its present score.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Derivatives {
    /// The first derivative.
    pub gradient: f32,
    /// The second derivative.
    pub hessian: f32,
}

/// A second-order estimate of any loss. The sums are the rows, their hessians and their gradients.
pub struct Newton {
    /// Each leaf costs `l2 · value² / 2`.
    pub l2: f64,
}

impl Newton {
    /// Keeps the step finite where the loss has no curvature left.
    const DAMPING: f64 = 1e-6;

    /// The leaf value that minimises the estimate.
    pub fn step(&self, sums: &[f64]) -> f64 {
        -sums[2] / (sums[1] + (self.l2 + Self::DAMPING))
    }
}

impl Criterion for Newton {
    type Sample = Derivatives;
    const SPLITS_WITHOUT_GAIN: bool = false;

    fn width(&self) -> usize {
        3
    }

    #[inline]
    fn add(&self, sums: &mut [f64], sample: Self::Sample) {
        let sums = &mut sums[..3];
        sums[0] += 1.0;
        sums[1] += f64::from(sample.hessian);
        sums[2] += f64::from(sample.gradient);
    }

    #[inline]
    fn merit(&self, left: &[f64], total: &[f64]) -> f64 {
        self.baseline(left) + self.baseline(&[0.0, total[1] - left[1], total[2] - left[2]])
    }

    #[inline]
    fn baseline(&self, total: &[f64]) -> f64 {
        -total[2] * self.step(total)
    }

    fn agree(&self, a: Self::Sample, b: Self::Sample) -> bool {
        a == b
    }
}
