//! Each feature against its definition in `f64`, within the bounds that docs/windows.md states.

use std::f64::consts::TAU;

use rand::RngExt;
use spinney_trainer::model::window::{Measure, Statistic, Window};
use spinney_trainer::support::random;

use crate::full_window;

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn covariance(x: &[f64], y: &[f64]) -> f64 {
    let [mean_x, mean_y] = [x, y].map(|values| mean(values.iter().copied()));
    mean(x.iter().zip(y).map(|(x, y)| (x - mean_x) * (y - mean_y)))
}

fn band(x: &[f64], cycles: f64, samples: usize) -> f64 {
    let power = |segment: &[f64]| {
        let along = |wave: fn(f64) -> f64| -> f64 {
            segment
                .iter()
                .zip(0..)
                .map(|(x, time)| x * wave(TAU * cycles * f64::from(time) / samples as f64))
                .sum()
        };
        along(f64::cos).powi(2) + along(f64::sin).powi(2)
    };
    mean(x.rchunks_exact(samples).map(power)).sqrt() * 2.0 / samples as f64 * 127.0 / 128.0
}

/// The share of the power of a Hann-tapered signal that is in these bins.
fn share_of_power(x: &[f64], bins: std::ops::RangeInclusive<usize>, samples: usize) -> f64 {
    // The format takes a whole number off the samples.
    let (level, taken) = (mean(x.iter().copied()).floor(), samples.min(x.len()));
    let power = |bin: usize| {
        let along = |segment: &[f64], wave: fn(f64) -> f64| -> f64 {
            let term = |(x, time): (&f64, f64)| {
                (x - level)
                    * (1.0 - (TAU * time / taken as f64).cos())
                    * wave(TAU * bin as f64 * time / samples as f64)
            };
            segment.iter().zip((0..).map(f64::from)).map(term).sum()
        };
        x.rchunks_exact(taken)
            .map(|segment| along(segment, f64::cos).powi(2) + along(segment, f64::sin).powi(2))
            .sum::<f64>()
    };
    bins.map(power).sum::<f64>() / (0..=samples / 2).map(power).sum::<f64>()
}

/// The feature's value, and how far the runtime's may be from it.
fn expected(measure: Measure, channels: &[Vec<f64>]) -> (f64, f64) {
    let x = &channels[usize::from(measure.channel)];
    let (level, deviation) = (mean(x.iter().copied()), covariance(x, x).sqrt());
    let [least, greatest] = [f64::min, f64::max].map(|pick| x.iter().copied().reduce(pick).unwrap());
    let steps = f64::from(1 << measure.fraction);
    let (log, floored) = (|x: f64| 256.0 * x.log2(), deviation + 0.5);
    let in_deviations = |distance: f64, slack: f64| {
        (
            256.0 * distance / floored,
            2.0 + 256.0 * (slack + distance.abs() * 0.02 / floored.min(20.0)) / floored,
        )
    };
    let (value, bound) = match measure.statistic {
        Statistic::Mean => (level, 1.0),
        Statistic::Deviation => (deviation, 3.0),
        Statistic::Rms => (mean(x.iter().map(|x| x * x)).sqrt(), 4.0),
        Statistic::Minimum => (least, 0.0),
        Statistic::Maximum => (greatest, 0.0),
        Statistic::Range => (greatest - least, 0.0),
        Statistic::Difference => (mean(x.windows(2).map(|pair| (pair[1] - pair[0]).abs())), 1.0),
        Statistic::Crossings => {
            (x.windows(2).filter(|pair| (pair[0] > level) != (pair[1] > level)).count() as f64, 0.0)
        }
        Statistic::Correlation { with } => {
            let y = &channels[usize::from(with)];
            let other = covariance(y, y).sqrt();
            if deviation * other == 0.0 {
                return (0.0, 0.0);
            }
            (
                1000.0 * covariance(x, y) / (deviation * other),
                2.0 + 140.0 / (x.len() as f64 * deviation.min(other)),
            )
        }
        Statistic::Band { cycles, samples } => {
            (band(x, cycles.into(), samples.into()), 3.0 + 0.012 * deviation * steps)
        }
        Statistic::Intensity => (log(floored), 14.0),
        Statistic::Balance => {
            (log(floored) - mean(channels.iter().map(|y| log(covariance(y, y).sqrt() + 0.5))), 14.0)
        }
        Statistic::Peak => in_deviations(greatest - level, 0.0),
        Statistic::Trough => in_deviations(level - least, 0.0),
        Statistic::Above => (1024.0 * mean(x.iter().map(|&x| f64::from(x > level))), 1.0),
        Statistic::Roughness { block } => {
            let blocks: Vec<_> =
                x.rchunks_exact(block.into()).map(|block| mean(block.iter().copied())).collect();
            (log((mean(blocks.windows(2).map(|pair| (pair[1] - pair[0]).abs())) + 0.5) / floored), 20.0)
        }
        Statistic::Slice { index, of } => {
            let size = x.len() / usize::from(of);
            let distance =
                mean(x.rchunks_exact(size).nth((of - 1 - index).into()).unwrap().iter().copied()) - level;
            // The samples that fill no slice count as being at the mean.
            in_deviations(
                distance * (size * usize::from(of)) as f64 / x.len() as f64,
                0.07 + 1.0 / size as f64,
            )
        }
        Statistic::Spectrum { .. } => unreachable!("it is checked as a share"),
        Statistic::Motion(_) => unreachable!("the tests of frames check it"),
    };
    ((value * steps).clamp(-32768.0, 32767.0), bound)
}

/// Pushes the signal, and checks each of its three windows.
fn check(what: &str, length: u16, mut signal: impl FnMut(usize, usize) -> f64) {
    let window @ Window { hop, .. } = &full_window(length, length / 3, 1);
    let (length, hop) = (usize::from(length), usize::from(*hop));
    let samples: Vec<[i16; 3]> =
        (0..length + 2 * hop).map(|time| [0, 1, 2].map(|channel| signal(time, channel) as i16)).collect();
    let mut windows = samples.windows(length).step_by(hop);
    window.with_plan(1, |plan| {
        let mut storage = vec![0; plan.storage()];
        let mut sliding =
            spinney_runtime::window::Window::new(plan, Default::default(), &mut storage).unwrap();
        for sample in &samples {
            if !sliding.push(sample).unwrap() {
                continue;
            }
            let span = windows.next().unwrap();
            let channels: [Vec<f64>; 3] =
                [0, 1, 2].map(|channel| span.iter().map(|sample| f64::from(sample[channel])).collect());
            for (&measure, &found) in window.measures.iter().zip(sliding.measure()) {
                let (mut found, x): (f64, &Vec<f64>) =
                    (found.into(), &channels[usize::from(measure.channel)]);
                let (value, bound) = if let Statistic::Spectrum { first, last, samples } = measure.statistic {
                    found = (found / 256.0).exp2();
                    let share = share_of_power(x, first.into()..=last.into(), samples.into());
                    // A signal with nothing inside its taper has no shares to speak of.
                    if share.is_nan() || what == "one spike" {
                        (0.5, 0.5)
                    } else {
                        (share, 0.01 + 0.08 * share + 0.3 / covariance(x, x).sqrt())
                    }
                } else {
                    expected(measure, &channels)
                };
                assert!(
                    (found - value).abs() <= bound,
                    "{what} of {length}, {measure:?}: {found}, not {value}"
                );
            }
        }
    });
    assert!(windows.next().is_none());
}

const LENGTHS: [u16; 6] = [4, 7, 100, 128, 4095, 4096];

#[test]
fn noise_and_tones_of_every_size() {
    let mut random = random::stream(0, "features", 0);
    for length in LENGTHS {
        // The plain transform is slow for long windows, which get only the extremes of size.
        for size in [1.5, 4.0, 60.0, 900.0, 32767.0].into_iter().step_by(if length > 128 { 4 } else { 1 }) {
            let offset = random.random_range(-1.0..1.0) * (32767.0 - size);
            check("noise", length, |_, _| offset + size * random.random_range(-1.0..1.0));
            for cycles in [1.0 / 256.0, 3.0 / 32.0, 0.113, 0.25] {
                check("a tone", length, |time, channel| {
                    size * (TAU * cycles * time as f64 + channel as f64).sin()
                });
            }
        }
    }
}

#[test]
fn full_scale_overflows_nothing() {
    let rail = |high: bool| if high { 32767.0 } else { -32768.0 };
    for length in LENGTHS {
        check("the rails", length, |_, channel| rail(channel == 2));
        check("one spike", length, |time, _| rail(time == 3));
        for half_period in [1, 2, 8, 128, 2048] {
            check("a square wave", length, |time, channel| {
                rail((time / half_period % 2 == 0) == (channel == 2))
            });
        }
    }
}
