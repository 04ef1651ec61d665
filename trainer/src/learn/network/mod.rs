//! Small dense networks. They are trained in floats on the device's own levels, and then rounded to 8-bit weights.

mod batch;
mod convolution;
mod descent;
mod inputs;
mod round;
mod sweep;

use spinney_runtime::format::{MAX_HIDDEN, MAX_LEVELS, MAX_UNITS, TOP_ACTIVATION};

use super::trees::unit_weights;
use super::{Fit, Learner, Run, check, stepwise};
use crate::data::Target;
use crate::model::fitted::{Fitted, FittedBody, answer};
use crate::model::{self, Body, Findings, Layer, Link, Quantiser};
use crate::score::Promise;
use crate::support::statistics::moments;
use crate::{Dataset, Result};
pub use convolution::Convolution;
use descent::{Examples, Net, Schedule};
pub(crate) use inputs::Inputs;
use inputs::LEVELS_A_DEVIATION;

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
    /// The noise that is added to each input in training, in its deviations within a class.
    pub noise: f64,
    /// The most inputs. Where there are more, the most telling are kept.
    pub max_inputs: usize,
}

impl Default for Network {
    fn default() -> Self {
        Self { hidden: vec![32], epochs: None, weight_decay: 0.02, noise: 0.0, max_inputs: MAX_LEVELS }
    }
}

/// What a network makes of a row.
struct Shape {
    /// For a convolution, there is one for each feature.
    inputs: Vec<Quantiser>,
    /// What is added to each in training, in its deviations within a class.
    noise: Vec<f32>,
    /// With the number of the row's summaries, which are all that a model keeps of the inputs.
    convolution: Option<(usize, model::Convolution)>,
}

impl Shape {
    /// The inputs that each use of the first layer reads: its one use, or that at each position.
    fn reads(&self) -> Vec<Vec<usize>> {
        match self.convolution {
            None => vec![(0..self.inputs.len()).collect()],
            Some((summaries, shape)) => {
                shape.spans(self.inputs.len()).map(|span| (0..summaries).chain(span).collect()).collect()
            }
        }
    }

    /// For each input, the level of its zero and the levels in its unit. Those that meet the same weights have the same.
    fn scales(&self, levels: &[Vec<u16>]) -> Vec<(f64, f64)> {
        let (first, period) =
            self.convolution.map_or((levels.len(), 1), |(summaries, shape)| (summaries, shape.stride.into()));
        let scale = |input: usize| {
            let alike = levels[input..].iter().step_by(if input < first { levels.len() } else { period });
            let (mean, deviation) = moments(alike.flatten().map(|&level| level.into()));
            // A floor, or a rare category would get a weight that leaves the others no bits.
            (mean, deviation.max(LEVELS_A_DEVIATION / 2.0))
        };
        let own: Vec<_> = (0..levels.len().min(first + period)).map(scale).collect();
        (0..levels.len())
            .map(|input| own[if input < first { input } else { first + (input - first) % period }])
            .collect()
    }

    /// The noise for each input, in its unit. It follows the deviation within a class, so that it never hides an input
    /// that parts the classes by itself. A frame says little alone, and keeps the noise that its like have.
    fn noise_for(&self, levels: &[Vec<u16>], scales: &[(f64, f64)], data: &Dataset) -> Vec<f32> {
        let (classes, mut noise) = (stepwise::classes(data), self.noise.clone());
        let own = self.convolution.map_or(noise.len(), |(summaries, _)| summaries);
        for ((noise, levels), (_, unit)) in noise[..own].iter_mut().zip(levels).zip(scales) {
            let scatter = |rows: &Vec<usize>| {
                moments(rows.iter().map(|&row| levels[row].into())).1.powi(2) * rows.len() as f64
            };
            *noise *= ((classes.iter().map(scatter).sum::<f64>() / data.rows() as f64).sqrt() / unit) as f32;
        }
        noise
    }

    fn network(&self, exponent: i8, layers: Vec<Layer>) -> Body {
        let inputs =
            self.inputs[..self.convolution.map_or(self.inputs.len(), |(summaries, _)| summaries)].to_vec();
        Body::Network(model::Network {
            exponent,
            inputs,
            layers,
            convolution: self.convolution.map(|(_, shape)| shape),
        })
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

    fn shape(&self, inputs: &Inputs) -> Shape {
        let inputs = inputs.first(self.max_inputs);
        Shape { noise: vec![self.noise as f32; inputs.len()], inputs, convolution: None }
    }

    /// The inputs and the units of each layer.
    fn sizes(&self, shape: &Shape, target: &Target) -> Vec<(usize, usize)> {
        let pooled = shape.convolution.map_or(1, |(_, shape)| shape.pooled_of_a_unit());
        let inputs =
            [shape.reads()[0].len()].into_iter().chain(self.hidden.iter().map(|units| pooled * units));
        inputs.zip(self.hidden.iter().copied().chain([outputs(target).1])).collect()
    }

    /// An untrained network of this shape, which costs what the trained one will.
    pub(crate) fn blank(&self, data: &Dataset, inputs: &Inputs) -> Fitted {
        self.blank_of(&self.shape(inputs), &data.target)
    }

    fn blank_of(&self, shape: &Shape, target: &Target) -> Fitted {
        let layer = |(inputs, units): (usize, usize)| Layer {
            shift: 0,
            bias: (0..units as i32).collect(),
            weights: vec![vec![0; inputs]; units],
        };
        let layers = self.sizes(shape, target).into_iter().map(layer).collect();
        Fitted { link: outputs(target).0, body: FittedBody::Rounded(shape.network(0, layers)) }
    }

    /// [`Learner::fit`], with inputs that several fits share.
    pub(crate) fn fit_on(&self, data: &Dataset, inputs: &Inputs, run: Run<'_>) -> Result<Fit> {
        self.fit_of(self.shape(inputs), data, run)
    }

    fn fit_of(&self, shape: Shape, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        self.check(data)?;
        let level = |input: &Quantiser| {
            data.columns[usize::from(input.feature)]
                .iter()
                .map(|&value| input.level(value, TOP_ACTIVATION))
                .collect::<Vec<_>>()
        };
        let levels: Vec<_> = shape.inputs.iter().map(level).collect();
        let scales = shape.scales(&levels);
        let standard = |row: usize| {
            levels
                .iter()
                .zip(&scales)
                .map(move |(levels, (mean, deviation))| ((f64::from(levels[row]) - mean) / deviation) as f32)
        };
        let (link, numbers) = (outputs(&data.target).0, (0..data.rows()).map(|row| data.target.number(row)));
        let (mean, deviation) = if link.is_some() { (0.0, 1.0) } else { moments(numbers.clone()) };
        let target = (mean, deviation.max(1e-30));
        let examples = Examples {
            inputs: (0..data.rows()).flat_map(standard).collect(),
            targets: numbers.map(|number| ((number - target.0) / target.1) as f32).collect(),
            weights: unit_weights(data).into_iter().map(|weight| weight as f32).collect(),
            link,
        };
        let (sizes, reads) = (self.sizes(&shape, &data.target), shape.reads());
        let weights: usize = sizes.iter().map(|(inputs, units)| inputs * units).sum();
        let products = weights + (reads.len() - 1) * sizes[0].0 * sizes[0].1;
        let affordable = (WORK * run.effort / ((products + OVERHEAD) * data.rows()) as f64) as usize;
        // Small data needs many steps, and so many epochs.
        let epochs = self.epochs.unwrap_or(
            affordable
                .clamp(2, (((1 << 20) as f64 * run.effort.sqrt()) as usize / data.rows()).clamp(30, 1000)),
        );
        let noise = shape.noise_for(&levels, &scales, data);
        let schedule = Schedule { epochs, weight_decay: self.weight_decay as f32, noise, seed: run.seed };
        let mut net = Net::train(&sizes, shape.convolution, &examples, schedule);

        let (mut findings, mut credit) = (Findings::default(), vec![0.0; data.columns.len()]);
        for (weights, read) in net.layers[0]
            .weights
            .chunks(sizes[0].0)
            .flat_map(|weights| reads.iter().map(move |read| (weights, read)))
        {
            let features = read.iter().map(|&input| usize::from(shape.inputs[input].feature));
            features.zip(weights).for_each(|(feature, weight)| credit[feature] += f64::from(weight * weight));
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
        let sample = Promise::sample(data);
        let unrounded = net.scores(&examples, &sample).into_iter().map(|scores| {
            answer(
                link,
                &scores.into_iter().map(|score| target.0 + target.1 * f64::from(score)).collect::<Vec<_>>(),
            )
        });
        let promise = Promise::of_sample(data, unrounded.collect());
        let (exponent, layers) = round::round(&net.layers, &shape, levels, scales, target)?;
        Ok(Fit {
            fitted: Fitted { link, body: FittedBody::Rounded(shape.network(exponent, layers)) },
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
