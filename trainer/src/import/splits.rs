//! Turns other libraries' comparisons into the device's one kind of split, and their nodes into trees.

use super::{Shape, damaged, unsupported};
use crate::model::Link;
use crate::model::fitted::{Fitted, FittedBody, FittedEnsemble, FittedTrees};
use crate::model::tree::{Branch, Cut, Side};
use crate::{Error, Result};

/// The most splits, and the most trees, that an imported model may have.
pub const MAX_SPLITS: usize = 2_000_000;

/// Which values take a split's low branch.
#[derive(Clone, Copy, Debug)]
pub enum Low {
    /// `x < bound`.
    Under(f64),
    /// `x <= bound`.
    UpTo(f64),
}

/// A split in a source's own terms.
pub struct Split<Id> {
    pub feature: i64,
    pub test: Low,
    pub missing_goes_low: bool,
    pub low: Id,
    pub high: Id,
}

/// Checks the splits of one model as they are converted.
pub struct Splits {
    shape: Shape,
    count: usize,
}

impl Splits {
    pub fn new(shape: Shape, trees: usize) -> Result<Self> {
        if trees > MAX_SPLITS { Err(too_many("trees")) } else { Ok(Self { shape, count: 0 }) }
    }

    /// The branch that sends every `f32` the way that `split` does.
    pub fn convert<Id, L>(&mut self, split: Split<Id>) -> Result<Branch<Id, L>> {
        self.count += 1;
        if self.count > MAX_SPLITS {
            return Err(too_many("splits"));
        }
        let Split { feature, test, missing_goes_low, low, high } = split;
        let feature = (u16::try_from(feature).ok().filter(|&index| usize::from(index) < self.shape.features))
            .ok_or_else(|| damaged(format!("a split reads feature {feature} of {}", self.shape.features)))?;
        let side = |left: bool| if left { Side::Left } else { Side::Right };
        Ok(match test {
            Low::Under(bound) | Low::UpTo(bound) if bound.is_nan() => {
                return Err(damaged("a threshold is NaN"));
            }
            // No threshold has every number under it, but -∞ has every number on its other side.
            Low::UpTo(f64::INFINITY) => {
                let cut = Cut { feature, threshold: f32::NEG_INFINITY, missing: side(!missing_goes_low) };
                Branch::Split(cut, high, low)
            }
            _ => Branch::Split(
                Cut { feature, threshold: test.first_high(), missing: side(missing_goes_low) },
                low,
                high,
            ),
        })
    }
}

impl Low {
    /// Whether `value`, which is not NaN, takes the low branch.
    pub fn holds(self, value: f32) -> bool {
        match self {
            Self::Under(bound) => f64::from(value) < bound,
            Self::UpTo(bound) => f64::from(value) <= bound,
        }
    }

    /// The least `f32` that takes the high branch. Adding zero turns -0 into +0.
    fn first_high(self) -> f32 {
        let (Self::Under(bound) | Self::UpTo(bound)) = self;
        let nearest = bound as f32;
        (if self.holds(nearest) { nearest.next_up() } else { nearest }) + 0.0
    }
}

/// The refusal of a model past [`MAX_SPLITS`].
pub fn too_many(what: &str) -> Error {
    Error::model(format!("the model has more than the limit of {MAX_SPLITS} {what}"))
}

/// Keeps a walk over numbered nodes inside their list, and off any node that it has been to, so
/// that a cycle or a shared subtree cannot make it long.
pub struct Visits(Vec<bool>);

impl Visits {
    pub fn new(nodes: usize) -> Self {
        Self(vec![false; nodes])
    }

    /// The node as an index.
    pub fn enter(&mut self, node: i64) -> Result<usize> {
        let index = (usize::try_from(node).ok().filter(|&index| index < self.0.len()))
            .ok_or_else(|| damaged(format!("a tree refers to node {node}, which it lacks")))?;
        if std::mem::replace(&mut self.0[index], true) {
            return Err(damaged(format!("a tree has a cycle, or reaches node {node} twice")));
        }
        Ok(index)
    }
}

/// Refuses lists that describe the same nodes but differ in length.
pub fn check_lengths(expected: usize, lengths: &[usize]) -> Result<()> {
    match lengths.iter().find(|&&length| length != expected) {
        Some(length) => Err(damaged(format!("a list has {length} entries where {expected} belong"))),
        None => Ok(()),
    }
}

/// The refusal of a split on a set of categories.
pub fn categorical() -> Error {
    unsupported("categorical splits; train with those columns as numeric codes or one-hot columns")
}

/// An ensemble that rounding must keep as exactly as it can.
pub fn ensemble(link: Option<Link>, bias: Vec<f64>, trees: FittedTrees) -> Result<Fitted> {
    let fits = |value: &f64| (*value as f32).is_finite();
    let leaves_fit = match &trees {
        FittedTrees::Votes { .. } => true,
        FittedTrees::Numbers(trees) => trees.iter().flat_map(|(_, tree)| tree.leaves()).all(fits),
        FittedTrees::Vectors(trees) => trees.iter().flat_map(|tree| tree.leaves().flatten()).all(fits),
    };
    if !(leaves_fit && bias.iter().all(fits)) {
        return Err(unsupported("a leaf or base score that is not a finite f32"));
    }
    Ok(Fitted { link, body: FittedBody::Ensemble(FittedEnsemble { bias, trees, tolerance: 0.0 }) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const EDGES: [f32; 7] = [f32::NEG_INFINITY, f32::MIN, -1e-45, -0.0, 0.0, f32::MAX, f32::INFINITY];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..ProptestConfig::default() })]

        #[test]
        fn every_float_goes_the_sources_way(
            near in prop_oneof![any::<f32>(), prop::sample::select(&EDGES)],
            stretch in prop_oneof![Just(1.0), 0.9999998..1.0000002, Just(1e200)],
            inclusive: bool,
            missing_goes_low: bool,
        ) {
            let bound = f64::from(near) * stretch;
            let test = if inclusive { Low::UpTo(bound) } else { Low::Under(bound) };
            let split = Split { feature: 0, test, missing_goes_low, low: true, high: false };
            let branch = Splits::new(Shape::new(1, 1)?, 1)?.convert::<_, ()>(split)?;
            let Branch::Split(cut, left, right) = branch else { panic!("not a split") };
            let goes_low = |x: f32| if cut.side(x) == Side::Left { left } else { right };
            prop_assert_eq!(goes_low(f32::NAN), missing_goes_low);
            for x in [near.next_down(), near, near.next_up()].into_iter().chain(EDGES) {
                prop_assert_eq!(goes_low(x), f64::from(x) < bound || (inclusive && f64::from(x) == bound));
            }
        }
    }
}
