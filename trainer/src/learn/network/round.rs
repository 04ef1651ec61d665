//! From layers of floats to the device's integers.
//!
//! A rectified unit can be scaled freely if the next layer undoes it, so each hidden unit gets all eight bits.

use spinney_runtime::format::TOP_ACTIVATION;

use super::Shape;
use super::descent::Dense;
use crate::model::{Convolution, EXPONENTS, Layer};
use crate::support::simd;
use crate::support::statistics::moments;
use crate::{Error, Result};

/// The rows on which the range of each activation is measured.
const ENOUGH_ROWS: usize = 4000;
/// How far beyond that range an activation may go before it is held.
const HEADROOM: i64 = 2;

/// `levels[input][row]` are the training rows. Each of `scales` is the level of an input's zero, and the levels
/// in its unit. `target` is the value of a score of zero, and of a step of one. It gives the exponent of a score, and the
/// layers.
pub(super) fn round(
    layers: &[Dense],
    shape: &Shape,
    levels: Vec<Vec<u16>>,
    scales: Vec<(f64, f64)>,
    target: (f64, f64),
) -> Result<(i8, Vec<Layer>)> {
    // To the first layer, each position of a convolution is one more row.
    let (reads, mut rounded) = (shape.reads(), Vec::new());
    let every = (levels[0].len() * reads.len()).div_ceil(ENOUGH_ROWS);
    let sampled = |input: usize| {
        reads
            .iter()
            .flat_map(|read| levels[read[input]].iter().step_by(every))
            .map(|&level| level.into())
            .collect()
    };
    let mut activations: Vec<Vec<i64>> = (0..reads[0].len()).map(sampled).collect();
    let mut scales: Vec<_> = reads[0].iter().map(|&input| scales[input]).collect();
    let (output, hidden) = layers.split_last().expect("there is a layer of scores");
    for dense in hidden {
        let units = on_levels(dense, &scales, (0.0, 1.0));
        let steps: Vec<_> = units
            .iter()
            .map(|(weights, bias)| (largest(weights) / 127.0).max(bias.abs() / 1e9).max(f64::MIN_POSITIVE))
            .collect();
        let mut layer = in_steps(&units, &steps, &activations);
        let sums = |(weights, &bias): (&Vec<i8>, &i32)| {
            let mut sums = vec![i64::from(bias); activations[0].len()];
            simd::widest(
                #[inline(always)]
                || {
                    for (&weight, levels) in weights.iter().zip(&activations) {
                        sums.iter_mut()
                            .zip(levels)
                            .for_each(|(sum, level)| *sum += i64::from(weight) * level);
                    }
                },
            );
            sums
        };
        let sums: Vec<_> = layer.weights.iter().zip(&layer.bias).map(sums).collect();
        let most = sums.iter().flatten().copied().max().unwrap_or(0) * HEADROOM;
        layer.shift = (0..31).find(|shift| most >> shift <= TOP_ACTIVATION.into()).unwrap_or(31);
        // Half a step more makes the shift round to the nearest.
        layer.bias.iter_mut().for_each(|bias| *bias = bias.saturating_add(1 << layer.shift >> 1));
        activations = sums
            .into_iter()
            .map(|sums| sums.into_iter().map(|sum| (sum >> layer.shift).max(0)).collect())
            .collect();
        scales = steps.iter().map(|step| (0.0, 1.0 / libm::ldexp(*step, layer.shift.into()))).collect();
        if let Some((_, convolution)) = shape.convolution {
            (activations, scales) =
                (pooled(&activations, convolution), scales.repeat(convolution.pooled_of_a_unit()));
        }
        rounded.push(layer);
    }
    let units = on_levels(output, &scales, target);
    let heaviest = units.iter().map(|(weights, _)| largest(weights)).fold(0.0, f64::max);
    let fitting =
        EXPONENTS.filter(|&exponent| libm::ldexp(127.0, exponent.into()) >= heaviest).find_map(|exponent| {
            let layer = in_steps(&units, &vec![libm::ldexp(1.0, exponent.into()); units.len()], &activations);
            (layer.reach() < i32::MAX.into()).then_some((exponent, layer))
        });
    let (exponent, layer) = fitting.ok_or_else(|| {
        Error::model("the model's outputs do not fit 32-bit floats; rescale the target".into())
    })?;
    rounded.push(layer);
    Ok((exponent, rounded))
}

/// Each unit's maxima, and then its means over each part, from its activations at one position after another.
fn pooled(activations: &[Vec<i64>], shape: Convolution) -> Vec<Vec<i64>> {
    let rows = activations[0].len() / usize::from(shape.positions);
    let over = |positions: &[i64], fold: &dyn Fn(i64, i64) -> i64| {
        (0..rows).map(|row| positions[row..].iter().step_by(rows).copied().fold(0, fold)).collect::<Vec<_>>()
    };
    let means = (0..shape.pooled_of_a_unit() - 1).flat_map(|part| {
        let own = activations.iter().filter_map(move |unit| unit.chunks(rows << shape.pooling).nth(part));
        own.map(|positions| over(positions, &|mean, activation| mean + (activation >> shape.pooling)))
    });
    activations.iter().map(|unit| over(unit, &i64::max)).chain(means).collect()
}

fn largest(weights: &[f64]) -> f64 {
    weights.iter().fold(0.0, |largest, weight| weight.abs().max(largest))
}

/// Each unit's weights and bias, for inputs that are levels and an output that is moved and scaled.
fn on_levels(dense: &Dense, scales: &[(f64, f64)], (offset, factor): (f64, f64)) -> Vec<(Vec<f64>, f64)> {
    let unit = |(weights, &bias): (&[f32], &f32)| {
        let weights: Vec<_> = weights
            .iter()
            .zip(scales)
            .map(|(&weight, (_, levels))| factor * f64::from(weight) / levels)
            .collect();
        let at_zero: f64 = weights.iter().zip(scales).map(|(weight, (zero, _))| weight * zero).sum();
        (weights, offset + factor * f64::from(bias) - at_zero)
    };
    dense.weights.chunks_exact(scales.len()).zip(&dense.bias).map(unit).collect()
}

/// Rounds each unit to its step. The bias makes up for what rounding the weights does to the mean activations.
fn in_steps(units: &[(Vec<f64>, f64)], steps: &[f64], activations: &[Vec<i64>]) -> Layer {
    let means: Vec<_> =
        activations.iter().map(|levels| moments(levels.iter().map(|&level| level as f64)).0).collect();
    let unit = |((weights, bias), step): (&(Vec<f64>, f64), &f64)| {
        let rounded: Vec<_> = weights.iter().map(|weight| libm::round(weight / step) as i8).collect();
        let lost: f64 = weights
            .iter()
            .zip(&rounded)
            .zip(&means)
            .map(|((weight, &rounded), mean)| (weight / step - f64::from(rounded)) * mean)
            .sum();
        (rounded, libm::round(bias / step + lost) as i32)
    };
    let (weights, bias) = units.iter().zip(steps).map(unit).unzip();
    Layer { shift: 0, bias, weights }
}
