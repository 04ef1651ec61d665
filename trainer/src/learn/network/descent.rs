//! Adam with decoupled weight decay (Loshchilov and Hutter, 2019) and a cosine schedule.

use fearless_simd::{Level, Simd, dispatch};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::batch::{BATCH, Batch, Finish, combine, dots};
use super::sweep::Sweep;
use crate::model::{Convolution, Link};
use crate::support::random::{self, Random};

const PEAK_RATE: f32 = 0.01;
/// The share of the steps over which the rate rises to its peak.
const WARM_UP: f32 = 0.03;
/// How much of Adam's running means of the gradient and of its square each step keeps.
const MOMENTUM: [f32; 2] = [0.9, 0.99];
/// The random numbers that noise is cut from.
const NOISE_POOL: usize = 4096;

/// Standardised rows.
pub struct Examples {
    /// One row after another.
    pub inputs: Vec<f32>,
    /// Each row's class index, or its standardised value.
    pub targets: Vec<f32>,
    pub weights: Vec<f32>,
    pub link: Option<Link>,
}

pub struct Schedule {
    pub epochs: usize,
    pub weight_decay: f32,
    /// For each input, in its deviations.
    pub noise: Vec<f32>,
    pub seed: u64,
}

/// A layer in floats.
pub struct Dense {
    /// Each unit's weights, one unit after another.
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Dense {
    /// Writes each unit's output, which is no less than `least`.
    #[inline(always)]
    pub fn apply(&self, simd: impl Simd, inputs: &[Batch], outputs: &mut [Batch], least: f32) {
        let (weights, width) = (&self.weights[..], inputs.len());
        let weight = |unit: usize, input: usize| weights[unit * width + input];
        combine(simd, outputs, |unit| self.bias[unit], inputs, weight, Finish::AtLeast(least));
    }
}

/// The gradient of some numbers, with Adam's running means of it.
struct Slopes([Vec<f32>; 3]);

impl Slopes {
    fn new(count: usize) -> Self {
        Self([(); 3].map(|()| vec![0.0; count]))
    }

    #[inline(always)]
    fn step(&mut self, numbers: &mut [f32], rate: f32, decay: f32) {
        let [slopes, means, squares] = &mut self.0;
        for (((number, &slope), mean), square) in numbers.iter_mut().zip(&*slopes).zip(means).zip(squares) {
            // The tiny terms keep a dead unit's numbers from becoming subnormal, which is slow.
            *mean = MOMENTUM[0] * *mean + (1.0 - MOMENTUM[0]) * slope + 1e-20;
            *square = MOMENTUM[1] * *square + (1.0 - MOMENTUM[1]) * (slope * slope + 1e-12);
            *number -= rate * (*mean / square.sqrt() + decay * *number);
        }
    }
}

/// Layers, with room for a batch on its way through them.
pub struct Net {
    pub layers: Vec<Dense>,
    /// The inputs, and then what each layer gives.
    values: Vec<Vec<Batch>>,
    /// For a first layer that is a convolution.
    sweep: Option<Sweep>,
}

impl Net {
    /// Trains layers of these inputs and units. A convolution comes with the number of the row's summaries.
    pub fn train(
        sizes: &[(usize, usize)],
        convolution: Option<(usize, Convolution)>,
        examples: &Examples,
        schedule: Schedule,
    ) -> Self {
        let (mut random, rows) = (random::stream(schedule.seed, "network", 0), examples.targets.len());
        let (width, scores) = (schedule.noise.len(), sizes[sizes.len() - 1].1);
        let widths = [width].into_iter().chain(sizes[1..].iter().map(|&(inputs, _)| inputs)).chain([scores]);
        let mut net = Self {
            layers: sizes.iter().map(|&(inputs, units)| initial(inputs, units, &mut random)).collect(),
            values: widths.map(|width| vec![[0.0; BATCH]; width]).collect(),
            sweep: convolution.map(|shape| Sweep::new(shape, width, sizes[0].1)),
        };
        let mut slopes: Vec<_> =
            net.layers.iter().map(|layer| [layer.weights.len(), layer.bias.len()].map(Slopes::new)).collect();
        // Uniform noise with a deviation of one.
        let noise: Vec<f32> =
            (0..NOISE_POOL + width).map(|_| 12_f32.sqrt() * (random.random::<f32>() - 0.5)).collect();
        let (mut order, steps) =
            ((0..rows as u32).collect::<Vec<_>>(), (schedule.epochs * rows).div_ceil(BATCH));
        let (mut next, level) = (rows, Level::new());
        for step in 0..steps {
            let batch: [usize; BATCH] = std::array::from_fn(|_| {
                if next == rows {
                    order.shuffle(&mut random);
                    next = 0;
                }
                next += 1;
                order[next - 1] as usize
            });
            for (place, row) in batch.into_iter().enumerate() {
                let noise =
                    noise[random.random_range(0..NOISE_POOL as u32) as usize..].iter().zip(&schedule.noise);
                let inputs = examples.inputs[row * width..].iter().zip(noise);
                net.take(place, inputs.map(|(input, (noise, size))| input + size * noise));
            }
            let progress = (step as f32 + 0.5) / steps as f32;
            let rate =
                PEAK_RATE * (progress / WARM_UP).min(0.5 + 0.5 * libm::cosf(progress * std::f32::consts::PI));
            dispatch!(level, simd => net.forward(simd));
            to_errors(&mut net.values[sizes.len()], examples, batch);
            dispatch!(level, simd => net.backward(simd, &mut slopes, rate, schedule.weight_decay));
        }
        net
    }

    /// The scores of these examples.
    pub fn scores(&mut self, examples: &Examples, rows: &[usize]) -> Vec<Vec<f32>> {
        let (width, mut scores) = (self.values[0].len(), Vec::new());
        for batch in rows.chunks(BATCH) {
            (0..)
                .zip(batch)
                .for_each(|(place, row)| self.take(place, examples.inputs[row * width..].iter().copied()));
            dispatch!(Level::new(), simd => self.forward(simd));
            let last = &self.values[self.layers.len()];
            scores.extend((0..batch.len()).map(|place| last.iter().map(|score| score[place]).collect()));
        }
        scores
    }

    /// Puts a row into a place of the batch.
    #[inline(always)]
    fn take(&mut self, place: usize, inputs: impl Iterator<Item = f32>) {
        self.values[0].iter_mut().zip(inputs).for_each(|(values, input)| values[place] = input);
    }

    #[inline(always)]
    fn forward(&mut self, simd: impl Simd) {
        for (number, layer) in self.layers.iter().enumerate() {
            let [inputs, outputs] =
                self.values.get_disjoint_mut([number, number + 1]).expect("a layer lies between two widths");
            match self.sweep.as_mut().filter(|_| number == 0) {
                Some(sweep) => sweep.forward(simd, layer, inputs, outputs),
                None => layer.apply(
                    simd,
                    inputs,
                    outputs,
                    if number + 1 < self.layers.len() { 0.0 } else { f32::MIN },
                ),
            }
        }
    }

    /// Takes one step down the errors that the last of the values holds.
    #[inline(always)]
    fn backward(&mut self, simd: impl Simd, slopes: &mut [[Slopes; 2]], rate: f32, decay: f32) {
        for (number, (layer, [of_weights, of_bias])) in self.layers.iter_mut().zip(slopes).enumerate().rev() {
            let [inputs, errors] =
                self.values.get_disjoint_mut([number, number + 1]).expect("a layer lies between two widths");
            if let Some(sweep) = self.sweep.as_mut().filter(|_| number == 0) {
                sweep.backward(simd, inputs, errors, [&mut of_weights.0[0], &mut of_bias.0[0]]);
            } else {
                dots(simd, errors, inputs, &mut of_weights.0[0]);
                dots(simd, &[[1.0; BATCH]], errors, &mut of_bias.0[0]);
            }
            if number > 0 {
                // The activations of a hidden layer give way to their errors.
                let (weights, width) = (&layer.weights[..], inputs.len());
                let weight = |input: usize, unit: usize| weights[unit * width + input];
                combine(simd, inputs, |_| 0.0, errors, weight, Finish::WhereActive);
            }
            of_weights.step(&mut layer.weights, rate, decay);
            of_bias.step(&mut layer.bias, rate, 0.0);
        }
    }
}

/// Weights that keep the size of the signal from layer to layer.
fn initial(inputs: usize, units: usize, random: &mut Random) -> Dense {
    let bound = (3.0 / inputs as f32).sqrt();
    let mut draw = |count: usize| (0..count).map(|_| bound * (2.0 * random.random::<f32>() - 1.0)).collect();
    Dense { weights: draw(inputs * units), bias: draw(units) }
}

/// Turns the scores into the loss's derivatives by them.
///
/// Adam takes full steps along the faintest gradient that keeps its sign. So a row that is right by a wide margin
/// must add exactly nothing, and a row's derivatives must be alike for every class: `1 - p` rounds to zero long before
/// `p` does, and the side that never reaches zero would drive its weights up without end.
fn to_errors(scores: &mut [Batch], examples: &Examples, batch: [usize; BATCH]) {
    const WIDEST_MARGIN: f32 = 20.0;
    let odds = |log_odds: f32| if log_odds < -WIDEST_MARGIN { 0.0 } else { libm::expf(log_odds) };
    let (targets, weights) = (batch.map(|row| examples.targets[row]), batch.map(|row| examples.weights[row]));
    let rows = targets.into_iter().zip(weights);
    match examples.link {
        None => scores[0]
            .iter_mut()
            .zip(rows)
            .for_each(|(score, (target, weight))| *score = weight * (*score - target)),
        Some(Link::Sigmoid) => {
            for (score, (target, weight)) in scores[0].iter_mut().zip(rows) {
                let towards_wrong = 1.0 - 2.0 * target;
                let wrong = odds((towards_wrong * *score).min(WIDEST_MARGIN));
                *score = towards_wrong * weight * wrong / (1.0 + wrong);
            }
        }
        Some(_) => {
            let tops = over_classes(scores, f32::MIN, |top, score| if score > top { score } else { top });
            for scores in scores.iter_mut() {
                // The rows that have odds are listed first, which avoids a branch that no processor could predict.
                let (mut log_odds, mut places, mut count) = ([0.0; BATCH], [0; BATCH], 0);
                for (place, (score, top)) in std::mem::take(scores).into_iter().zip(tops).enumerate() {
                    (log_odds[count], places[count]) = (score - top, place);
                    count += usize::from(score - top >= -WIDEST_MARGIN);
                }
                places[..count]
                    .iter()
                    .zip(log_odds)
                    .for_each(|(&place, log_odds)| scores[place] = odds(log_odds));
            }
            let mut shares = over_classes(scores, 0.0, |sum, odds| sum + odds);
            shares.iter_mut().zip(weights).for_each(|(share, weight)| *share = weight / *share);
            targets.iter().enumerate().for_each(|(place, &target)| scores[target as usize][place] = 0.0);
            for scores in scores.iter_mut() {
                scores.iter_mut().zip(shares).for_each(|(score, share)| *score *= share);
            }
            let wrong = over_classes(scores, 0.0, |sum, share| sum + share);
            targets
                .iter()
                .enumerate()
                .for_each(|(place, &target)| scores[target as usize][place] = -wrong[place]);
        }
    }
}

/// Folds each row's numbers, class by class.
fn over_classes(scores: &[Batch], start: f32, fold: impl Fn(f32, f32) -> f32) -> Batch {
    let mut folded = [start; BATCH];
    for scores in scores {
        folded.iter_mut().zip(scores).for_each(|(folded, &score)| *folded = fold(*folded, score));
    }
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The derivatives for one row.
    fn errors<const N: usize>(scores: [f32; N], target: f32, link: Link) -> [f32; N] {
        let examples =
            Examples { inputs: vec![], targets: vec![target], weights: vec![1.0], link: Some(link) };
        let mut batches = scores.map(|score| [score; BATCH]);
        to_errors(&mut batches, &examples, [0; BATCH]);
        batches.map(|batch| batch[0])
    }

    #[test]
    fn no_class_is_pushed_further_than_another() {
        for margin in [-50.0, 0.5, 17.0, 19.0, 21.0, 1e6] {
            let exact = if margin > 20.0 { 0.0 } else { 1.0 / (1.0 + libm::expf(margin)) };
            let [of_first] = errors([-margin], 0.0, Link::Sigmoid);
            assert!((of_first - exact).abs() <= 1e-6 * exact, "{of_first} at {margin}");
            assert_eq!(errors([margin], 1.0, Link::Sigmoid), [-of_first], "{margin}");
            let [right, wrong] = errors([margin, 0.0], 0.0, Link::Softmax);
            assert!(right == -wrong && (wrong - exact).abs() <= 1e-6 * exact, "{right}, {wrong} at {margin}");
        }
    }
}
