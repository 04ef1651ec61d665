/// `score = bias + Σ weight * (x - mean)`, in `f32`, summed in the order of the terms, never fused.
///
/// A missing `x` adds nothing, and neither does a weight of zero, even where `x` is infinite. A NaN
/// value is made `f32::NAN`, and among classes a NaN score counts as -∞.
#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    /// Where each score starts.
    pub bias: Vec<f32>,
    /// The terms, in feature order.
    pub terms: Vec<Term>,
}

/// What one feature, or one category of it, adds to every score.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// The index into the row.
    pub feature: u16,
    /// With a category's code here, `x` is 1 where the row holds that code, and else 0.
    pub category: Option<u16>,
    /// Taken from `x` first, so that a feature with a large offset keeps its accuracy.
    pub mean: f32,
    /// One for each score.
    pub weights: Vec<f32>,
}
