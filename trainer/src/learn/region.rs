//! Fits the familiar region: a mixture of Gaussians, each with its own spread for each input.

use rand::RngExt;
use rayon::prelude::*;
use spinney_runtime::Finding;
use spinney_runtime::format::{GAIN_BITS, MAX_DEVIATION, TOP_LEVEL};

use super::quantise::for_numbers;
use crate::Dataset;
use crate::model::{Centre, Quantiser, Region, Source};
use crate::support::random::{self, Random};
use crate::support::statistics::moments;

/// The levels in one deviation of an input, at least. So 16 bits hold 64 deviations either way.
const LEVELS_A_DEVIATION: f64 = 256.0;
/// A deviation counts in this many steps a spread.
const STEPS: f64 = 64.0;
/// The rows that the centres are fitted on.
const ENOUGH_ROWS: usize = 6000;
const ROUNDS: usize = 25;
const RESTARTS: usize = 3;
/// A centre needs this many rows, and this share of them. A few bad rows must not become a regime of their own.
const FEWEST_ROWS: usize = 12;
const LEAST_SHARE: f64 = 0.025;
/// The share of the rows, furthest from their centres, that moves none.
const TRIMMED: f64 = 0.02;
/// No spread is under this share of its input's spread over all rows.
const LEAST_SPREAD: f64 = 0.2;

/// A centre in floats.
#[derive(Clone)]
struct Gaussian {
    share: f64,
    means: Vec<f64>,
    spreads: Vec<f64>,
    /// Twice the negative logarithm of its density at its mean, but for a constant.
    start: f64,
}

impl Gaussian {
    fn of(rows: &[&Vec<f64>], total: usize, floors: &[f64]) -> Self {
        let (means, spreads): (Vec<_>, Vec<_>) = (floors.iter().enumerate())
            .map(|(input, &floor)| {
                let (mean, deviation) = moments(rows.iter().map(|row| row[input]));
                (mean, libm::hypot(deviation, floor))
            })
            .unzip();
        let share = rows.len() as f64 / total as f64;
        Self {
            share,
            start: 2.0 * (spreads.iter().map(|&spread| libm::log(spread)).sum::<f64>() - libm::log(share)),
            means,
            spreads,
        }
    }

    fn distance(&self, row: &[f64]) -> f64 {
        let deviations = row
            .iter()
            .zip(&self.means)
            .zip(&self.spreads)
            .map(|((level, mean), spread)| (level - mean) / spread);
        self.start + deviations.map(|deviation| deviation * deviation).sum::<f64>()
    }
}

/// How these features of the rows become levels.
pub fn inputs(data: &Dataset, features: &[usize]) -> Vec<Quantiser> {
    let input = |&feature: &usize| {
        let column = &data.columns[feature];
        let source =
            if column.iter().any(|value| value.is_nan()) { Source::Number } else { Source::NeverMissing };
        Quantiser { source, ..for_numbers(feature, column, TOP_LEVEL, LEVELS_A_DEVIATION) }
    };
    features.iter().map(input).collect()
}

fn levels(inputs: &[Quantiser], data: &Dataset, row: usize) -> impl Iterator<Item = u16> {
    inputs.iter().map(move |input| input.level(data.columns[usize::from(input.feature)][row], TOP_LEVEL))
}

/// A region of up to `most` centres around these rows. Its threshold is still to be set.
pub fn fit(data: &Dataset, rows: &[usize], inputs: &[Quantiser], most: usize, seed: u64) -> Region {
    let sampled = rows.iter().step_by(rows.len().div_ceil(ENOUGH_ROWS));
    let rows: Vec<Vec<f64>> =
        sampled.map(|&row| levels(inputs, data, row).map(f64::from).collect()).collect();
    let floor = |input: usize| {
        (LEAST_SPREAD * moments(rows.iter().map(|row| row[input])).1.min(2.0 * LEVELS_A_DEVIATION)).max(1.0)
    };
    let floors: Vec<_> = (0..inputs.len()).map(floor).collect();
    let attempts = (0..RESTARTS)
        .into_par_iter()
        .map(|attempt| mixture(&rows, &floors, most, &mut random::stream(seed, "region", attempt)));
    let (_, gaussians) = attempts
        .collect::<Vec<_>>()
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .expect("there is an attempt");
    let least = gaussians.iter().map(|gaussian| gaussian.start).fold(f64::INFINITY, f64::min);
    let centre = |Gaussian { means, spreads, start, .. }: Gaussian| Centre {
        start: ((start - least) * STEPS * STEPS) as u32,
        means: means.iter().map(|&mean| libm::round(mean) as u16).collect(),
        gains: spreads
            .iter()
            .map(|spread| libm::round(libm::ldexp(STEPS, GAIN_BITS as i32) / spread) as u16)
            .collect(),
    };
    Region::new(inputs.to_vec(), gaussians.into_iter().map(centre).collect())
}

/// Gaussians that each take the rows that are likeliest under them, and the total distance of those rows.
fn mixture(rows: &[Vec<f64>], floors: &[f64], most: usize, random: &mut Random) -> (f64, Vec<Gaussian>) {
    let fewest = FEWEST_ROWS.max((LEAST_SHARE * rows.len() as f64) as usize);
    let whole = Gaussian::of(&rows.iter().collect::<Vec<_>>(), rows.len(), floors);
    let seed = |_| Gaussian {
        means: rows[random.random_range(0..rows.len() as u32) as usize].clone(),
        ..whole.clone()
    };
    let (mut gaussians, mut total) =
        ((0..most.min(rows.len() / (2 * fewest)).max(1)).map(seed).collect::<Vec<_>>(), f64::INFINITY);
    for _ in 0..ROUNDS {
        let nearest = |row| {
            let distances = gaussians.iter().map(|gaussian| gaussian.distance(row)).zip(0..);
            let (distance, place) = distances.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            (distance - gaussians[place].start, distance, place)
        };
        let mut placed: Vec<_> = rows.iter().map(|row| (nearest(row), row)).collect();
        placed.sort_by(|a, b| a.0.0.total_cmp(&b.0.0));
        placed.truncate(rows.len() - (TRIMMED * rows.len() as f64) as usize);
        let mut members = vec![Vec::new(); gaussians.len()];
        placed.iter().for_each(|&((_, _, place), row)| members[place].push(row));
        let largest = members.iter().map(Vec::len).max().unwrap_or(0);
        members.retain(|rows| rows.len() >= fewest.min(largest));
        gaussians = members.iter().map(|own| Gaussian::of(own, rows.len(), floors)).collect();
        if std::mem::replace(&mut total, placed.iter().map(|((_, distance, _), _)| distance).sum()) == total {
            break;
        }
    }
    gaussians.sort_by(|a, b| b.share.total_cmp(&a.share));
    (total, gaussians)
}

/// Sets the threshold above all but a share of the distances of normal rows that the region was not fitted on.
pub fn set_threshold(region: &mut Region, mut distances: Vec<u32>, false_alarms: f64) {
    /// A row that is this many times further beyond the 95th percentile than that is beyond the median is a bad one.
    const GROSS: f64 = 8.0;
    distances.sort_unstable();
    let at = |distances: &[u32], share: f64| {
        f64::from(distances[(((distances.len() + 1) as f64 * share) as usize).clamp(1, distances.len()) - 1])
    };
    let fence = at(&distances, 0.95) + GROSS * (at(&distances, 0.95) - at(&distances, 0.5));
    distances.truncate(distances.partition_point(|&distance| f64::from(distance) <= fence));
    // One input that is as far out as can be always raises the alarm, and rows that never vary leave a little room.
    let threshold = at(&distances, 1.0 - false_alarms)
        .clamp(STEPS * STEPS, 0.9 * f64::from(MAX_DEVIATION * MAX_DEVIATION).max(at(&distances, 0.5) * 4.0));
    region.unit = (threshold / f64::from(Finding::THRESHOLD)).ceil() as u32;
}
