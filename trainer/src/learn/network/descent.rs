//! Adam with decoupled weight decay (Loshchilov and Hutter, 2019) and a cosine schedule.
//!
//! Vectors run along a batch or across units, and never along a sum, so sums have the same order on any processor.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::model::Link;
use crate::support::random::{self, Random};
use crate::support::simd;

const BATCH: usize = 32;
/// The floats in the widest vector.
const LANES: usize = 16;
const PEAK_RATE: f32 = 0.01;
/// The share of the steps over which the rate rises to its peak.
const WARM_UP: f32 = 0.03;
/// How much of Adam's running means of the gradient and of its square each step keeps.
const MOMENTUM: [f32; 2] = [0.9, 0.99];
/// The random numbers that noise is cut from.
const NOISE_POOL: usize = 4096;

type Batch = [f32; BATCH];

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
    pub noise: f32,
    pub seed: u64,
}

/// A layer in floats.
pub struct Dense {
    /// Each unit's weights, one unit after another.
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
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

/// Each start, plus each batch times its weight for that sum. Sums side by side share their reads, and do not wait for
/// each other.
#[inline(always)]
fn combine<const N: usize>(
    starts: [f32; N],
    batches: &[Batch],
    weight: impl Fn(usize, usize) -> f32,
) -> [Batch; N] {
    let mut sums = [[0.0; BATCH]; N];
    sums.iter_mut().zip(starts).for_each(|(sums, start)| *sums = [start; BATCH]);
    for (term, batch) in batches.iter().enumerate() {
        for (sum, sums) in sums.iter_mut().enumerate() {
            let weight = weight(sum, term);
            sums.iter_mut().zip(batch).for_each(|(sum, value)| *sum += weight * value);
        }
    }
    sums
}

/// Shows `finish` each of `outputs`, with what [`combine`] gives for it.
#[inline(always)]
fn combine_each(
    outputs: &mut [Batch],
    start: impl Fn(usize) -> f32,
    batches: &[Batch],
    weight: impl Fn(usize, usize) -> f32,
    finish: impl Fn(f32, f32) -> f32,
) {
    let finish = |output: &mut Batch, sums: &Batch| {
        output.iter_mut().zip(sums).for_each(|(output, &sum)| *output = finish(*output, sum))
    };
    let (pairs, odd) = outputs.as_chunks_mut::<2>();
    for (pair, first) in pairs.iter_mut().zip((0..).step_by(2)) {
        let sums = combine([start(first), start(first + 1)], batches, |sum, term| weight(first + sum, term));
        pair.iter_mut().zip(&sums).for_each(|(output, sums)| finish(output, sums));
    }
    for (output, last) in odd.iter_mut().zip(2 * pairs.len()..) {
        finish(output, &combine([start(last)], batches, |_, term| weight(last, term))[0]);
    }
}

/// The products of one batch with each of `N` others, which are given place by place.
#[inline(always)]
fn dots<const N: usize>(batch: &Batch, others: &[[f32; N]; BATCH]) -> [f32; N] {
    const PARTS: usize = 8;
    let mut parts = [[0.0; N]; PARTS];
    for (first, part) in parts.iter_mut().enumerate() {
        for place in (0..BATCH / PARTS).map(|step| first + step * PARTS) {
            part.iter_mut().zip(&others[place]).for_each(|(sum, other)| *sum += batch[place] * other);
        }
    }
    let mut sums = [0.0; N];
    for (lane, sum) in sums.iter_mut().enumerate() {
        let half = |part: usize| parts[part][lane] + parts[part + PARTS / 2][lane];
        *sum = (half(0) + half(2)) + (half(1) + half(3));
    }
    sums
}

/// Shows `store` the product of each of `few` with each of `many`, as the index of one, that of the first of some
/// others, and their products.
#[inline(always)]
fn all_dots(few: &[Batch], many: &[Batch], mut store: impl FnMut(usize, usize, &[f32])) {
    let mut by_place = [[0.0; LANES]; BATCH];
    for (others, first) in many.chunks(LANES).zip((0..).step_by(LANES)) {
        for (lane, other) in others.iter().enumerate() {
            by_place.iter_mut().zip(other).for_each(|(values, &value)| values[lane] = value);
        }
        for (index, batch) in few.iter().enumerate() {
            store(index, first, &dots(batch, &by_place)[..others.len()]);
        }
    }
}

/// The slope of each unit's weights, one unit after another. Vectors run across the wider side of the layer.
#[inline(always)]
fn weight_slopes(inputs: &[Batch], errors: &[Batch], slopes: &mut [f32]) {
    let width = inputs.len();
    if width >= errors.len().min(LANES) {
        all_dots(errors, inputs, |unit, first, dots| match <&[f32; LANES]>::try_from(dots) {
            // A copy of a fixed length needs no call.
            Ok(dots) => slopes[unit * width + first..][..LANES].copy_from_slice(dots),
            Err(_) => slopes[unit * width + first..][..dots.len()].copy_from_slice(dots),
        });
    } else {
        all_dots(inputs, errors, |input, first, dots| {
            (first..).zip(dots).for_each(|(unit, &dot)| slopes[unit * width + input] = dot)
        });
    }
}

/// The sum of a batch, in the order of [`dots`].
#[inline(always)]
fn total(batch: &Batch) -> f32 {
    dots(batch, &[[1.0]; BATCH])[0]
}

/// Trains layers between these widths.
pub fn train(widths: &[usize], examples: &Examples, schedule: Schedule) -> Vec<Dense> {
    let (mut random, rows) = (random::stream(schedule.seed, "network", 0), examples.targets.len());
    let mut layers: Vec<_> = widths.windows(2).map(|pair| initial(pair[0], pair[1], &mut random)).collect();
    let mut slopes: Vec<_> =
        layers.iter().map(|layer| [layer.weights.len(), layer.bias.len()].map(Slopes::new)).collect();
    let mut values: Vec<Vec<Batch>> = widths.iter().map(|&width| vec![[0.0; BATCH]; width]).collect();
    // Uniform noise of this deviation.
    let noise: Vec<f32> = (0..NOISE_POOL + widths[0])
        .map(|_| schedule.noise * 12_f32.sqrt() * (random.random::<f32>() - 0.5))
        .collect();
    let (mut order, steps) = ((0..rows as u32).collect::<Vec<_>>(), (schedule.epochs * rows).div_ceil(BATCH));
    let mut next = rows;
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
            let noise = &noise[random.random_range(0..NOISE_POOL as u32) as usize..];
            let inputs = examples.inputs[row * widths[0]..].iter().zip(noise);
            values[0]
                .iter_mut()
                .zip(inputs)
                .for_each(|(values, (input, noise))| values[place] = input + noise);
        }
        let progress = (step as f32 + 0.5) / steps as f32;
        let rate =
            PEAK_RATE * (progress / WARM_UP).min(0.5 + 0.5 * libm::cosf(progress * std::f32::consts::PI));
        simd::widest(
            #[inline(always)]
            || forward(&layers, &mut values),
        );
        to_errors(&mut values[layers.len()], examples, batch);
        simd::widest(
            #[inline(always)]
            || backward(&mut layers, &mut slopes, &mut values, rate, schedule.weight_decay),
        );
    }
    layers
}

/// Takes one step down the errors that the last of `values` holds.
#[inline(always)]
fn backward(
    layers: &mut [Dense],
    slopes: &mut [[Slopes; 2]],
    values: &mut [Vec<Batch>],
    rate: f32,
    decay: f32,
) {
    for (number, (layer, [of_weights, of_bias])) in layers.iter_mut().zip(slopes).enumerate().rev() {
        let [inputs, errors] =
            values.get_disjoint_mut([number, number + 1]).expect("a layer lies between two widths");
        weight_slopes(inputs, errors, &mut of_weights.0[0]);
        of_bias.0[0].iter_mut().zip(&*errors).for_each(|(slope, error)| *slope = total(error));
        if number > 0 {
            // The activations of a hidden layer give way to their errors.
            let (weights, width) = (&layer.weights[..], inputs.len());
            let weight = |input: usize, unit: usize| weights[unit * width + input];
            combine_each(
                inputs,
                |_| 0.0,
                errors,
                weight,
                |activation, error| if activation > 0.0 { error } else { 0.0 },
            );
        }
        of_weights.step(&mut layer.weights, rate, decay);
        of_bias.step(&mut layer.bias, rate, 0.0);
    }
}

/// The scores of one row of standardised inputs.
pub fn scores(layers: &[Dense], inputs: &[f32]) -> Vec<f32> {
    layers.iter().enumerate().fold(inputs.to_vec(), |inputs, (number, layer)| {
        let least = if number + 1 < layers.len() { 0.0 } else { f32::MIN };
        let unit = |(weights, bias): (&[f32], &f32)| {
            (bias + weights.iter().zip(&inputs).map(|(weight, input)| weight * input).sum::<f32>()).max(least)
        };
        layer.weights.chunks_exact(inputs.len()).zip(&layer.bias).map(unit).collect()
    })
}

/// Weights that keep the size of the signal from layer to layer.
fn initial(inputs: usize, units: usize, random: &mut Random) -> Dense {
    let bound = (3.0 / inputs as f32).sqrt();
    let mut draw = |count: usize| (0..count).map(|_| bound * (2.0 * random.random::<f32>() - 1.0)).collect();
    Dense { weights: draw(inputs * units), bias: draw(units) }
}

#[inline(always)]
fn forward(layers: &[Dense], values: &mut [Vec<Batch>]) {
    for (number, layer) in layers.iter().enumerate() {
        let [inputs, outputs] =
            values.get_disjoint_mut([number, number + 1]).expect("a layer lies between two widths");
        let least = if number + 1 < layers.len() { 0.0 } else { f32::MIN };
        let (weights, width) = (&layer.weights[..], inputs.len());
        let weight = |unit: usize, input: usize| weights[unit * width + input];
        combine_each(
            outputs,
            |unit| layer.bias[unit],
            inputs,
            weight,
            |_, sum| if sum > least { sum } else { least },
        );
    }
}

/// Turns the scores into the loss's derivatives by them.
///
/// Adam takes full steps along the faintest gradient that keeps its sign. So a row that is right by a wide margin
/// must add exactly nothing, and a row's derivatives must be alike for every class: `1 - p` rounds to zero long before
/// `p` does, and the side that never reaches zero would drive its weights up without end.
fn to_errors(scores: &mut [Batch], examples: &Examples, batch: [usize; BATCH]) {
    const WIDEST_MARGIN: f32 = 20.0;
    let odds = |log_odds: f32| if log_odds < -WIDEST_MARGIN { 0.0 } else { libm::expf(log_odds) };
    for (place, row) in batch.into_iter().enumerate() {
        let (target, weight) = (examples.targets[row], examples.weights[row]);
        match examples.link {
            None => scores[0][place] = weight * (scores[0][place] - target),
            Some(Link::Sigmoid) => {
                let towards_wrong = 1.0 - 2.0 * target;
                let wrong = odds((towards_wrong * scores[0][place]).min(WIDEST_MARGIN));
                scores[0][place] = towards_wrong * weight * wrong / (1.0 + wrong);
            }
            Some(_) => {
                let top = scores.iter().fold(f32::MIN, |top, scores| top.max(scores[place]));
                scores.iter_mut().for_each(|scores| scores[place] = odds(scores[place] - top));
                let share = weight / scores.iter().map(|scores| scores[place]).sum::<f32>();
                scores[target as usize][place] = 0.0;
                scores.iter_mut().for_each(|scores| scores[place] *= share);
                scores[target as usize][place] = -scores.iter().map(|scores| scores[place]).sum::<f32>();
            }
        }
    }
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
