//! Turns other libraries' comparisons into the device's one kind of split, and their nodes into trees.

use super::column::{Lookup, Step, Values, after, first_change};
use super::inputs::{Inputs, unshared_sentinel};
use super::{damaged, unsupported};
use crate::model::Link;
use crate::model::fitted::{Fitted, FittedBody, FittedEnsemble, FittedTrees};
use crate::model::tree::{Branch, Cut, Side};
use crate::{Error, Result};

/// The most splits, and the most trees, that an imported model may have.
pub const MAX_SPLITS: usize = 2_000_000;

/// The first code that a set of categories cannot hold.
const MAX_CODE: u32 = i16::MAX as u32;

/// Which values take a split's low branch.
#[derive(Clone, Debug)]
pub enum Low {
    /// `x < bound`.
    Under(f64),
    /// `x <= bound`.
    UpTo(f64),
    /// These codes, which are in order.
    Among(Vec<u32>),
}

impl Low {
    pub fn among(mut codes: Vec<u32>) -> Self {
        codes.sort_unstable();
        Self::Among(codes)
    }
}

/// A split in a source's own terms, on one of the columns that its model reads.
#[derive(Clone)]
pub struct Split<Id> {
    pub feature: i64,
    pub test: Low,
    pub missing_goes_low: bool,
    pub low: Id,
    pub high: Id,
}

impl<Id> Split<Id> {
    fn goes_low(&self, value: f64) -> bool {
        match &self.test {
            _ if value.is_nan() => self.missing_goes_low,
            Low::Under(bound) => value < *bound,
            Low::UpTo(bound) => value <= *bound,
            Low::Among(codes) => value > -1.0 && codes.binary_search(&(value as u32)).is_ok(),
        }
    }
}

/// What a split comes to on the device's row, and whether what is under or outside that goes low.
enum Question {
    Under(f32, bool),
    Among(Vec<u16>, bool),
}

/// Counts the splits of one model as they are converted.
pub struct Splits {
    count: usize,
}

impl Splits {
    pub fn new(trees: usize) -> Result<Self> {
        if trees > MAX_SPLITS { Err(too_many("trees")) } else { Ok(Self { count: 0 }) }
    }

    /// The one cut that sends every value of a feature the way that `split` does after the steps in front of it.
    pub fn convert<Id, L>(&mut self, inputs: &mut Inputs, split: Split<Id>) -> Result<Branch<Id, L>> {
        self.count += 1;
        if self.count > MAX_SPLITS {
            return Err(too_many("splits"));
        }
        if matches!(split.test, Low::Under(bound) | Low::UpTo(bound) if bound.is_nan()) {
            return Err(damaged("a threshold is NaN"));
        }
        let column = inputs.column(split.feature)?;
        let feature = column.feature;
        let (question, missing_goes_low) = match &column.values {
            Values::Categories(_, lookup) => (on_categories(&split, lookup), split.goes_low(lookup.missing)),
            Values::Numbers(steps) => {
                let missing_goes_low = split.goes_low(after(steps, f32::NAN));
                let differs = |sentinel: &&f32| split.goes_low(after(steps, **sentinel)) != missing_goes_low;
                if let Some(&sentinel) = inputs.sentinels.iter().find(differs) {
                    return Err(unshared_sentinel(sentinel, feature));
                }
                (on_numbers(&split, steps, &inputs.sentinels)?, missing_goes_low)
            }
        };
        let (feature, threshold, left_is_low) = match question {
            Question::Under(threshold, is_low) => (feature as u16, threshold, is_low),
            Question::Among(members, is_low) => (inputs.set(feature, members)?, 1.0, is_low),
        };
        let missing = if missing_goes_low == left_is_low { Side::Left } else { Side::Right };
        let (left, right) = if left_is_low { (split.low, split.high) } else { (split.high, split.low) };
        Ok(Branch::Split(Cut { feature, threshold, missing }, left, right))
    }
}

fn on_categories<Id>(split: &Split<Id>, lookup: &Lookup) -> Question {
    let codes = (0..=u16::MAX).zip(&lookup.by_code);
    let (low, high): (Vec<_>, Vec<_>) = codes.partition(|(_, value)| split.goes_low(**value));
    let codes = |side: Vec<(u16, _)>| side.into_iter().map(|(code, _)| code).collect();
    match split.test {
        // As in the source, a code that it does not know is not among those that it lists.
        Low::Among(_) => Question::Among(codes(low), false),
        _ if lookup.by_code.is_sorted() && lookup.by_code.iter().all(|value| !value.is_nan()) => {
            Question::Under(low.len() as f32, true)
        }
        _ if low.len() < high.len() => Question::Among(codes(low), false),
        _ => Question::Among(codes(high), true),
    }
}

fn on_numbers<Id>(split: &Split<Id>, steps: &[Step], sentinels: &[f32]) -> Result<Question> {
    if let Low::Among(codes) = &split.test {
        if !steps.iter().all(Step::keeps_values) {
            return Err(unsupported("a categorical split after a scaler; leave that column unscaled"));
        }
        return Ok(Question::Among(
            codes.iter().map(|&code| small_code(code)).collect::<Result<_>>()?,
            false,
        ));
    }
    let goes_low = |mut x: f32| {
        // A sentinel never reaches the cut, so it may count as its neighbour.
        for _ in sentinels {
            if sentinels.contains(&x) {
                x = if x == f32::INFINITY { f32::MAX } else { x.next_up() };
            }
        }
        split.goes_low(after(steps, x))
    };
    let least_goes_low = goes_low(f32::NEG_INFINITY);
    Ok(match first_change(goes_low) {
        Some(threshold) => Question::Under(threshold, least_goes_low),
        // No threshold has every number under it, but -∞ has every number on its other side.
        None => Question::Under(f32::NEG_INFINITY, !least_goes_low),
    })
}

fn small_code(code: u32) -> Result<u16> {
    if code < MAX_CODE {
        return Ok(code as u16);
    }
    Err(Error::model(format!(
        "a split asks for the category {code}, and codes must be under {MAX_CODE}; number the categories from 0"
    )))
}

/// The codes whose bits are set, lowest first.
pub fn set_bits(words: &[u32]) -> Result<Vec<u32>> {
    let words = (0..).step_by(32).zip(words).filter(|(_, word)| **word != 0);
    let codes = words.flat_map(|(first, word)| {
        (0..32).filter(move |bit| word >> bit & 1 != 0).map(move |bit| first + bit)
    });
    codes.map(|code| small_code(code).map(u32::from)).collect()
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
    use crate::import::column::Column;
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
            scaler in prop::option::of((-1e3..1e3_f64, prop_oneof![0.001..1e3_f64, -10.0..-0.1_f64], any::<bool>())),
        ) {
            let mut columns = Column::raw(1);
            if let Some((offset, divisor, narrow)) = scaler {
                let steps = [Step::Add(-offset), Step::Narrow, Step::Divide(divisor), Step::Narrow];
                steps.into_iter().filter(|step| narrow || *step != Step::Narrow).try_for_each(|step| columns[0].then(step))?;
            }
            let scaled = |x: f32| match scaler {
                None => f64::from(x),
                Some((offset, divisor, false)) => (f64::from(x) - offset) / divisor,
                Some((offset, divisor, true)) => f64::from((f64::from((f64::from(x) - offset) as f32) / divisor) as f32),
            };
            let bound = scaled(near) * stretch;
            let test = if inclusive { Low::UpTo(bound) } else { Low::Under(bound) };
            let split = Split { feature: 0, test, missing_goes_low, low: true, high: false };
            let branch = Splits::new(1)?.convert::<_, ()>(&mut Inputs::new(1, columns)?, split)?;
            let Branch::Split(cut, left, right) = branch else { panic!("not a split") };
            let goes_low = |x: f32| if cut.side(x) == Side::Left { left } else { right };
            prop_assert_eq!(goes_low(f32::NAN), missing_goes_low);
            let beside = [near, cut.threshold].map(|x| [x.next_down(), x, x.next_up()]);
            for x in beside.into_iter().flatten().chain(EDGES) {
                prop_assert_eq!(goes_low(x), scaled(x) < bound || (inclusive && scaled(x) == bound));
            }
        }
    }
}
