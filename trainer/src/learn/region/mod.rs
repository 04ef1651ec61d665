//! Fits the familiar region. `docs/anomalies.md` gives the method.

mod mixture;
mod residuals;
pub mod threshold;

use rayon::prelude::*;
use spinney_runtime::format::{GAIN_BITS, TOP_LEVEL};

use super::quantise::for_numbers;
use crate::Dataset;
use crate::model::{Centre, Quantiser, Region, Residual, Source};
use crate::support::random;
use crate::support::statistics::{moments, quantile};
use mixture::{Gaussian, mixture};
pub use residuals::residuals;

/// The levels in one deviation of an input, at least. So 16 bits hold 64 deviations either way.
const LEVELS_A_DEVIATION: f64 = 256.0;
/// A deviation counts in this many steps a spread.
const STEPS: f64 = 64.0;
/// A regime has so many rows at least.
pub const FEWEST_ROWS: usize = 12;
/// Up to this share of the rows may be bad ones, which move neither a centre nor the threshold.
const MOST_BAD: f64 = 0.02;
/// The rows that the centres are fitted on.
const ENOUGH_ROWS: usize = 4000;

/// How a region suits the kind of its rows.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    /// No level has a greater exponent.
    finest: i8,
    /// No spread is under this share of its level's spread over all rows: for an input, and for a residual.
    least_spreads: [f64; 2],
    /// A wide or rare regime starts off by this share of what its likelihood asks for.
    share_of_a_start: f64,
    /// Whether the rows of a regime follow each other.
    has_runs: bool,
}

impl Style {
    /// For a table, whose odd rows tend to lie where few others do.
    pub fn of_a_table(has_runs: bool) -> Self {
        Self { finest: i8::MAX, least_spreads: [0.2, 1.0], share_of_a_start: 1.0, has_runs }
    }

    /// A window's features are whole, so two levels to each lose nothing, and leave a baseline the room to move them far.
    /// To a detector, which is `alone`, a machine's rough state is as normal as its quiet one. A body meets new groups, so its spreads stay wide.
    pub fn of_windows(alone: bool) -> Self {
        let wide = Self { finest: 1, ..Self::of_a_table(true) };
        if alone { Self { least_spreads: [0.12, 0.12], share_of_a_start: 0.5, ..wide } } else { wide }
    }
}

/// How these features of the rows become levels. A missing reading is strange, unless that would make more than
/// `tolerated` of the rows so. Then it is normal in the columns that have most of them.
pub fn inputs(data: &Dataset, features: &[usize], style: Style, tolerated: f64) -> Vec<Quantiser> {
    let input = |&feature: &usize| {
        for_numbers(feature, &data.columns[feature], TOP_LEVEL, LEVELS_A_DEVIATION)
            .no_finer_than(style.finest, TOP_LEVEL)
    };
    let mut inputs: Vec<_> = features.iter().map(input).collect();
    let holes =
        |&feature: &usize| (0..data.rows()).filter(|&row| data.columns[feature][row].is_nan()).collect();
    let mut holes: Vec<(_, Vec<_>)> = inputs.iter_mut().zip(features.iter().map(holes)).collect();
    holes.sort_by_key(|(_, rows)| rows.len());
    let mut strange = std::collections::BTreeSet::new();
    for (input, rows) in holes {
        strange.extend(rows);
        if strange.len() as f64 > tolerated * data.rows() as f64 {
            break;
        }
        input.source = Source::NeverMissing;
    }
    inputs
}

/// The rows that lack no reading which is never missing.
pub fn complete_rows(data: &Dataset, inputs: &[Quantiser]) -> Vec<usize> {
    let watched = || inputs.iter().filter(|input| input.source == Source::NeverMissing);
    let is_whole =
        |&row: &usize| watched().all(|input| !data.columns[usize::from(input.feature)][row].is_nan());
    (0..data.rows()).filter(is_whole).collect()
}

/// How many more times the greatest of so many deviations counts. Among a few it stands out by itself.
pub fn emphasis(levels: usize) -> u8 {
    (levels / 32).min(4) as u8
}

fn levels(inputs: &[Quantiser], data: &Dataset, row: usize) -> Vec<u16> {
    inputs.iter().map(|input| input.level(data.columns[usize::from(input.feature)][row], TOP_LEVEL)).collect()
}

/// The deviation of some values, unless a few stray ones make that much more than the others have.
fn spread(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let at = |share| quantile(values.clone(), share).unwrap_or(0.0);
    // The middle 99% of a normal curve is five deviations wide.
    let (deviation, most) = (moments(values.clone()).1, 1.5 * (at(0.995) - at(0.005)) / 5.0);
    if most > 0.0 { deviation.min(most) } else { deviation }
}

/// Gives `region` up to `most` centres around these rows, from the best of so many attempts. Its threshold is still to be set.
pub fn fit(
    region: &Region,
    data: &Dataset,
    rows: &[usize],
    style: Style,
    most: usize,
    attempts: usize,
    seed: u64,
) -> Region {
    let with_residuals = |&row: &usize| {
        let levels = levels(&region.inputs, data, row);
        let residuals = region.residuals.iter().map(|residual| residual.level(&levels));
        levels.iter().copied().chain(residuals).map(f32::from).collect()
    };
    let rows: Vec<Vec<f32>> =
        rows.iter().step_by(rows.len().div_ceil(ENOUGH_ROWS)).map(with_residuals).collect();
    let roundings = region.inputs.iter().map(|_| 1.0).chain(region.residuals.iter().map(Residual::rounding));
    let floor = |(level, rounding): (usize, f64)| {
        (style.least_spreads[usize::from(level >= region.inputs.len())]
            * spread(rows.iter().map(|row| row[level].into())))
        .max(rounding)
    };
    let floors: Vec<_> = roundings.enumerate().map(floor).collect();
    let attempt =
        |attempt| mixture(&rows, &floors, most, style.has_runs, &mut random::stream(seed, "region", attempt));
    let attempts: Vec<_> = (0..attempts).into_par_iter().map(attempt).collect();
    let (_, gaussians) =
        attempts.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is an attempt");
    let least = gaussians.iter().map(|gaussian| gaussian.start).fold(f64::INFINITY, f64::min);
    let centre = |Gaussian { means, gains, start, .. }: Gaussian| Centre {
        start: (style.share_of_a_start * (start - least) * STEPS * STEPS) as u32,
        means: means.iter().map(|&mean| libm::roundf(mean) as u16).collect(),
        gains: gains
            .iter()
            .map(|&gain| libm::round(libm::ldexp(STEPS * f64::from(gain), GAIN_BITS as i32)) as u16)
            .collect(),
    };
    Region { centres: gaussians.into_iter().map(centre).collect(), ..region.clone() }
}
