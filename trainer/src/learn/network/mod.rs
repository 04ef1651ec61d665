//! Small dense networks. They are trained in floats on the device's own levels, and then rounded to 8-bit weights.

mod batch;
mod descent;
mod round;

use spinney_runtime::format::{MAX_HIDDEN, MAX_LEVELS, MAX_UNITS, TOP_ACTIVATION};

use super::quantise::{for_categories, for_numbers};
use super::stepwise::Stepwise;
use super::trees::unit_weights;
use super::{Fit, Learner, Run, check};
use crate::data::Target;
use crate::model::fitted::{Fitted, FittedBody, answer};
use crate::model::{self, Body, Findings, Layer, Link, Quantiser};
use crate::score::Promise;
use crate::support::statistics::moments;
use crate::{Dataset, Result};
use descent::{Examples, Schedule};

/// The levels in one deviation of an input, at least. So 12 bits hold eight deviations either way.
const LEVELS_A_DEVIATION: f64 = 128.0;
/// The multiplications of one forward pass over all batches that a fit takes, where its epochs are not given.
const WORK: f64 = 6e9;
/// What a row costs beside its weights, as so many of them.
const OVERHEAD: usize = 400;

/// A network with rectified hidden units.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// The units in each hidden layer: none, one or two even numbers.
    pub hidden: Vec<usize>,
    /// The passes over the rows; by default, as many as about a second allows.
    pub epochs: Option<usize>,
    /// How hard the weights are pulled towards zero.
    pub weight_decay: f64,
    /// The noise that is added to each input in training, in its deviations.
    pub noise: f64,
    /// The most inputs. Where there are more, the most telling are kept.
    pub max_inputs: usize,
}

impl Default for Network {
    fn default() -> Self {
        Self { hidden: vec![32], epochs: None, weight_decay: 0.02, noise: 0.0, max_inputs: MAX_LEVELS }
    }
}

/// How the rows become a network's inputs, most telling first where some may have to go.
pub(crate) struct Inputs(Vec<Quantiser>);

impl Inputs {
    pub fn new(data: &Dataset) -> Self {
        let mut features = Stepwise::new(data).ranking(MAX_LEVELS);
        if features.is_empty() {
            features.push(0);
        }
        let quantisers = |feature: usize| match data.features[feature].categories.len() {
            0..=2 => vec![for_numbers(feature, &data.columns[feature], TOP_ACTIVATION, LEVELS_A_DEVIATION)],
            count => for_categories(feature, count).collect(),
        };
        Self(features.into_iter().flat_map(quantisers).take(MAX_LEVELS).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The first so many, in row order.
    fn first(&self, count: usize) -> Vec<Quantiser> {
        let mut inputs = self.0[..count.clamp(1, self.0.len())].to_vec();
        inputs.sort_by_key(|input| input.feature);
        inputs
    }
}

/// The link for this target, and the number of scores.
fn outputs(target: &Target) -> (Option<Link>, usize) {
    match target.labels().map(<[String]>::len) {
        None => (None, 1),
        Some(2) => (Some(Link::Sigmoid), 1),
        Some(classes) => (Some(Link::Softmax), classes),
    }
}

impl Network {
    fn check(&self, data: &Dataset) -> Result<()> {
        check::setting("hidden", Some(self.hidden.len()), "up to 2 layers", |layers| {
            layers <= MAX_HIDDEN as usize
        })?;
        let expected = format!("even, and from 2 to {MAX_UNITS}");
        let is_valid = |units: usize| (2..=MAX_UNITS).contains(&units) && units.is_multiple_of(2);
        self.hidden
            .iter()
            .try_for_each(|&units| check::setting("hidden", Some(units), &expected, is_valid))?;
        check::within("epochs", self.epochs, 1..=100_000)?;
        check::setting("weight_decay", Some(self.weight_decay), "from 0 to 10", |decay| {
            (0.0..=10.0).contains(&decay)
        })?;
        check::data(data)
    }

    /// The activations that go into each layer, and then the scores.
    fn widths(&self, inputs: usize, target: &Target) -> Vec<usize> {
        [&[inputs], &self.hidden[..], &[outputs(target).1]].concat()
    }

    /// An untrained network of this shape, which costs what the trained one will.
    pub(crate) fn blank(&self, data: &Dataset, inputs: &Inputs) -> Fitted {
        let inputs = inputs.first(self.max_inputs);
        let layer = |pair: &[usize]| Layer {
            shift: 0,
            bias: (0..pair[1] as i32).collect(),
            weights: vec![vec![0; pair[0]]; pair[1]],
        };
        let layers = self.widths(inputs.len(), &data.target).windows(2).map(layer).collect();
        Fitted {
            link: outputs(&data.target).0,
            body: FittedBody::Rounded(Body::Network(model::Network { exponent: 0, inputs, layers })),
        }
    }

    /// [`Learner::fit`], with inputs that several fits share.
    pub(crate) fn fit_on(&self, data: &Dataset, inputs: &Inputs, run: Run<'_>) -> Result<Fit> {
        self.check(data)?;
        let inputs = inputs.first(self.max_inputs);
        let level = |input: &Quantiser| {
            data.columns[usize::from(input.feature)]
                .iter()
                .map(|&value| input.level(value, TOP_ACTIVATION))
                .collect::<Vec<_>>()
        };
        let levels: Vec<_> = inputs.iter().map(level).collect();
        let spread = |(mean, deviation): (f64, f64), least: f64| (mean, deviation.max(least));
        // A floor, or a rare category would get a weight that leaves the others no bits.
        let scales: Vec<_> = levels
            .iter()
            .map(|levels| spread(moments(levels.iter().map(|&level| level.into())), LEVELS_A_DEVIATION / 2.0))
            .collect();
        let standard = |row: usize| {
            levels
                .iter()
                .zip(&scales)
                .map(move |(levels, (mean, deviation))| ((f64::from(levels[row]) - mean) / deviation) as f32)
        };
        let (link, numbers) = (outputs(&data.target).0, (0..data.rows()).map(|row| data.target.number(row)));
        let target = if link.is_some() { (0.0, 1.0) } else { spread(moments(numbers.clone()), 1e-30) };
        let examples = Examples {
            inputs: (0..data.rows()).flat_map(standard).collect(),
            targets: numbers.map(|number| ((number - target.0) / target.1) as f32).collect(),
            weights: unit_weights(data).into_iter().map(|weight| weight as f32).collect(),
            link,
        };
        let widths = self.widths(inputs.len(), &data.target);
        let weights: usize = widths.windows(2).map(|pair| pair[0] * pair[1]).sum();
        let affordable = (WORK * run.effort / ((weights + OVERHEAD) * data.rows()) as f64) as usize;
        // Small data needs many steps, and so many epochs.
        let epochs = self.epochs.unwrap_or(
            affordable
                .clamp(2, (((1 << 20) as f64 * run.effort.sqrt()) as usize / data.rows()).clamp(30, 1000)),
        );
        let schedule = Schedule {
            epochs,
            weight_decay: self.weight_decay as f32,
            noise: self.noise as f32,
            seed: run.seed,
        };
        let layers = descent::train(&widths, &examples, schedule);

        let (mut findings, mut credit) = (Findings::default(), vec![0.0; data.columns.len()]);
        for weights in layers[0].weights.chunks(inputs.len()) {
            inputs
                .iter()
                .zip(weights)
                .for_each(|(input, weight)| credit[usize::from(input.feature)] += f64::from(weight * weight));
        }
        findings.share_importance(&credit);
        findings.record(
            "hidden",
            if self.hidden.is_empty() {
                "none".to_owned()
            } else {
                self.hidden.iter().map(usize::to_string).collect::<Vec<_>>().join(" and ")
            },
        );
        findings.record("epochs", epochs);
        let promise = Promise::of_fit(data, |row| {
            let scores = descent::scores(&layers, &examples.inputs[row * inputs.len()..][..inputs.len()]);
            let scores: Vec<_> =
                scores.into_iter().map(|score| target.0 + target.1 * f64::from(score)).collect();
            answer(link, &scores)
        });
        let network = round::round(&layers, inputs, levels, scales, target)?;
        Ok(Fit {
            fitted: Fitted { link, body: FittedBody::Rounded(Body::Network(network)) },
            findings,
            out_of_bag: None,
            promise: Some(promise),
        })
    }
}

impl Learner for Network {
    fn name(&self) -> &'static str {
        "network"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        self.check(data)?;
        self.fit_on(data, &Inputs::new(data), run)
    }
}
