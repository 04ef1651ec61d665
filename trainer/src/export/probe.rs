//! Generates the rows of test vectors: on and beside a model's decisions, and with awkward values.

use rand::RngExt;
use rand::seq::IndexedRandom;
use spinney_runtime::format::{TOP_ACTIVATION, TOP_LEVEL};

use super::Predictor;
use crate::Result;
use crate::model::tree::{Branch, Tree};
use crate::model::{Body, Convolution, Linear, Model, Source};
use crate::support::random::{self, Random};

/// Values that cores and compilers are apt to disagree on. The second NaN is negative, and signals.
pub(super) const AWKWARD_FLOATS: [f32; 9] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    0.0,
    -0.0,
    1e-42,
    -1e-42,
    f32::from_bits(0xFF80_0001),
    f32::MAX,
];
const AWKWARD_INTEGERS: [i16; 3] = [i16::MIN, i16::MAX, 0];

/// Makes rows that reach a model's decisions.
pub(super) struct Probe<'m> {
    model: &'m Model,
    /// For each feature, values around which the model's answer changes.
    landmarks: Vec<Vec<f32>>,
    trees: Vec<&'m Tree<i32>>,
    sentinels: Vec<f32>,
    random: Random,
}

impl<'m> Probe<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut landmarks = vec![Vec::new(); model.features.len()];
        let mut trees = Vec::new();
        match &model.body {
            Body::Ensemble(ensemble) => {
                let of_features =
                    ensemble.cuts().filter(|cut| usize::from(cut.feature) < model.features.len());
                of_features.for_each(|cut| landmarks[usize::from(cut.feature)].push(cut.threshold));
                trees.extend(ensemble.trees.iter().map(|member| &member.tree));
            }
            Body::Linear(linear) => {
                for term in &linear.terms {
                    // A weight next to nothing would ask for values that overflow in the feature's other terms.
                    let unit = 1.0 / term.weights.iter().fold(1e-18, |most, weight| weight.abs().max(most));
                    let near =
                        |step: i8| term.category.map_or(term.mean + unit * f32::from(step) / 7.0, f32::from);
                    landmarks[usize::from(term.feature)].extend((-10..=10).map(near));
                }
            }
            Body::Network(_) | Body::Empty => {}
        }
        let levels = if let Body::Network(network) = &model.body { &network.inputs[..] } else { &[] };
        let middle = |top: u16| f64::from(top / 2 + 1);
        let watched =
            model.region.iter().flat_map(|region| &region.inputs).map(|input| (input, middle(TOP_LEVEL)));
        for (input, middle) in levels.iter().map(|input| (input, middle(TOP_ACTIVATION))).chain(watched) {
            let near = |step: i8| {
                let level =
                    if input.source == Source::Category { 0.0 } else { middle + 23.0 * f64::from(step) };
                libm::ldexp(level + f64::from(input.offset), -i32::from(input.exponent)) as f32
            };
            landmarks[model.feature_of(input.feature)].extend((-10..=10).map(near));
        }
        // A convolution takes the frames' features as they are, as far as they fit a level.
        let of_frames = model.body.convolution().map_or(0, Convolution::reach);
        let level = |step: i16| f32::from(step * step.abs() * 21);
        landmarks.iter_mut().rev().take(of_frames).for_each(|values| values.extend((-10..=10).map(level)));
        for set in &model.sets {
            let codes = set.members.iter().map(|&code| f32::from(code));
            landmarks[usize::from(set.feature)].extend(codes.flat_map(|code| [code, code + 1.0, code - 0.5]));
        }
        let sentinels = if model.window.is_some() { Vec::new() } else { model.sentinels() };
        Self { model, landmarks, trees, sentinels, random: random::stream(0, "vectors", 0) }
    }

    /// A row that follows a random path through a tree, on or just beside each threshold on its way.
    fn ordinary_row(&mut self) -> Vec<f32> {
        let random = &mut self.random;
        let mut row: Vec<f32> =
            self.landmarks.iter().map(|values| values.choose(random).map_or(1.0, |x| *x)).collect();
        let Some(tree) = self.trees.choose(random) else { return row };
        let mut index = 0;
        while let Branch::Split(cut, left, right) = tree.branch(index) {
            let value;
            (index, value) = match random.random_range(0..4_u32) {
                0 | 1 => (left, cut.threshold.next_down()),
                2 => (right, cut.threshold),
                _ => (right, cut.threshold.next_up()),
            };
            // A set of categories has no place in the row.
            if let Some(place) = row.get_mut(usize::from(cut.feature)) {
                *place = value;
            }
        }
        row
    }

    /// So many rows of `f32`, to which a sound device gives the host's answers whatever its FPU's mode.
    pub fn float_rows(&mut self, count: usize) -> Result<Vec<Vec<f32>>> {
        let awkward = [&self.sentinels[..], &AWKWARD_FLOATS].concat();
        let row = |number| {
            let ordinary = self.ordinary_row();
            (self.make_awkward(ordinary.clone(), number, &awkward), ordinary)
        };
        let (mut rows, ordinary): (Vec<_>, Vec<_>) = (0..count).map(row).unzip();
        // Only a linear model computes in floats.
        if let Body::Linear(linear) = &self.model.body {
            let opposite = Model { body: Body::Linear(negated(linear)), ..self.model.clone() };
            let predictors = [Predictor::new(self.model)?, Predictor::new(&opposite)?];
            // Two infinities can make a NaN where one alone does not.
            for kept in [1, 0] {
                for place in depending_on_the_fpu(&predictors, &rows)? {
                    let own = std::mem::replace(&mut rows[place], ordinary[place].clone());
                    let feature = place / 2 % own.len();
                    rows[place][feature..][..kept].copy_from_slice(&own[feature..][..kept]);
                }
            }
        }
        Ok(rows)
    }

    /// So many rows of `i16`.
    pub fn integer_rows(&mut self, count: usize) -> Vec<Vec<i16>> {
        let awkward: Vec<_> =
            self.sentinels.iter().map(|&value| value as i16).chain(AWKWARD_INTEGERS).collect();
        let row = |number| {
            let row = self.ordinary_row().into_iter().map(|value| value.floor() as i16).collect();
            self.make_awkward(row, number, &awkward)
        };
        (0..count).map(row).collect()
    }

    /// Every other row stays as it is. The rest take turns at the awkward values: throughout at first, then here and there.
    fn make_awkward<S: Copy>(&mut self, mut row: Vec<S>, number: usize, awkward: &[S]) -> Vec<S> {
        let turn = number / 2;
        if number % 2 == 1 {
            for value in &mut row {
                if turn < awkward.len() || self.random.random_ratio(1, 3) {
                    *value = awkward[turn % awkward.len()];
                }
            }
        }
        row
    }
}

/// The model whose scores have the other sign.
fn negated(linear: &Linear) -> Linear {
    let mut negated = linear.clone();
    let weights = negated.terms.iter_mut().flat_map(|term| &mut term.weights);
    weights.chain(&mut negated.bias).for_each(|weight| *weight = -*weight);
    negated
}

/// The places of the rows on which a linear model's scores hang on a NaN or a subnormal. Many FPUs are set to take
/// subnormals for zero, and the RP2040's routines give an infinity in place of a NaN.
fn depending_on_the_fpu([own, negated]: &[Predictor; 2], rows: &[Vec<f32>]) -> Result<Vec<usize>> {
    let flushed = |row: &Vec<f32>| row.iter().map(|&x| if x.is_subnormal() { 0.0 } else { x }).collect();
    let (exact, opposite) = (own.scores(rows)?, negated.scores(rows)?);
    let after_flushing = own.scores(&rows.iter().map(flushed).collect::<Vec<Vec<_>>>())?;
    let is_special = |(&bits, &opposite): (&i32, &i32)| {
        let score = f32::from_bits(bits as u32);
        // A classifier turns a NaN into minus infinity, which unlike a true one keeps its sign in the negated model.
        score.is_subnormal() || !score.is_finite() && bits == opposite
    };
    let depends = |&row: &usize| {
        exact[row] != after_flushing[row] || exact[row].iter().zip(&opposite[row]).any(is_special)
    };
    Ok((0..rows.len()).filter(depends).collect())
}
