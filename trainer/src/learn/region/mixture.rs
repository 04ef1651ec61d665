//! A mixture of Gaussians, each with its own spread for each level, that a few bad rows do not move.

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;

use super::{FEWEST_ROWS, MOST_BAD};
use crate::support::random::Random;
use crate::support::statistics::quantile;

const ROUNDS: usize = 25;
const FREE_ROUNDS: usize = 3;
/// A fit ends once a round changes the mean distance by less than this.
const SETTLED: f64 = 0.002;
/// What a regime must take off the total distance for each level, whose mean and spread it has to learn.
const PRICE: f64 = 8.0;
/// A regime needs this share of the rows, unless they come in a run. Bad rows are few and far apart.
const LEAST_SHARE: f64 = 0.025;

/// A centre in floats.
#[derive(Clone)]
pub struct Gaussian {
    share: f64,
    pub means: Vec<f32>,
    /// One over each spread.
    pub gains: Vec<f32>,
    /// Twice the negative logarithm of its density at its mean, but for a constant.
    pub start: f64,
}

/// The rows of one regime: their number, and each level's sum and sum of squares. Levels are whole, so those are exact.
struct Regime {
    count: f64,
    sums: Vec<(f64, f64)>,
}

/// What every regime is measured against: each level's least spread, and the number of all rows.
#[derive(Clone, Copy)]
struct Whole<'a> {
    floors: &'a [f64],
    rows: f64,
}

impl Regime {
    fn of(members: impl ExactSizeIterator<Item = usize>, rows: &[Vec<f32>]) -> Self {
        let (count, mut sums) = (members.len() as f64, vec![(0.0, 0.0); rows[0].len()]);
        for row in members {
            for ((sum, squares), &level) in sums.iter_mut().zip(&rows[row]) {
                (*sum, *squares) = (*sum + f64::from(level), *squares + f64::from(level) * f64::from(level));
            }
        }
        Self { count, sums }
    }

    fn with(&self, other: &Self) -> Self {
        let sums = self.sums.iter().zip(&other.sums).map(|(a, b)| (a.0 + b.0, a.1 + b.1)).collect();
        Self { count: self.count + other.count, sums }
    }

    /// Its Gaussian, and the total distance of its rows from that.
    fn fitted(&self, Whole { floors, rows }: Whole<'_>) -> (Gaussian, f64) {
        let (share, mut gains) = (self.count / rows, Vec::with_capacity(floors.len()));
        let (mut start, mut squares) = (-2.0 * libm::log(share), 0.0);
        for (&(sum, of_squares), floor) in self.sums.iter().zip(floors) {
            let own = ((of_squares - sum * sum / self.count) / self.count).max(0.0);
            let variance = own + floor * floor;
            (start, squares) = (start + libm::log(variance), squares + own / variance);
            gains.push(variance.sqrt().recip() as f32);
        }
        let means = self.sums.iter().map(|(sum, _)| (sum / self.count) as f32).collect();
        (Gaussian { share, means, gains, start }, self.count * (start + squares))
    }
}

/// Joins the two regimes that lose least by it, for as long as that is less than a regime's price.
fn join_alike(regimes: &mut Vec<Regime>, whole: Whole<'_>) {
    loop {
        let totals: Vec<_> = regimes.iter().map(|regime| regime.fitted(whole).1).collect();
        let pairs = (0..regimes.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let loss = |(a, b): (usize, usize)| {
            (regimes[a].with(&regimes[b]).fitted(whole).1 - totals[a] - totals[b], a, b)
        };
        let least = pairs.map(loss).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, first, second)) = least.filter(|least| least.0 < PRICE * whole.floors.len() as f64)
        else {
            return;
        };
        let other = regimes.remove(second);
        regimes[first] = regimes[first].with(&other);
    }
}

impl Gaussian {
    /// The sum of the squares of a row's deviations.
    fn squares(&self, row: &[f32]) -> f64 {
        /// Sums side by side, which a compiler makes one vector.
        const LANES: usize = 8;
        let square = |level: f32, mean: f32, gain: f32| ((level - mean) * gain) * ((level - mean) * gain);
        let [(levels, last_levels), (means, last_means), (gains, last_gains)] =
            [row, &self.means, &self.gains].map(<[f32]>::as_chunks::<LANES>);
        let mut sums = [0.0; LANES];
        for ((levels, means), gains) in levels.iter().zip(means).zip(gains) {
            (0..LANES).for_each(|lane| sums[lane] += square(levels[lane], means[lane], gains[lane]));
        }
        let last = last_levels.iter().zip(last_means).zip(last_gains);
        let last = last.map(|((&level, &mean), &gain)| square(level, mean, gain));
        sums.into_iter().chain(last).sum::<f32>().into()
    }
}

/// Up to `most` Gaussians that each take the rows that are likeliest under them, and the total of their distances and prices.
pub fn mixture(
    rows: &[Vec<f32>],
    floors: &[f64],
    most: usize,
    has_runs: bool,
    random: &mut Random,
) -> (f64, Vec<Gaussian>) {
    let fewest = FEWEST_ROWS.max((LEAST_SHARE * rows.len() as f64) as usize);
    let whole = Whole { floors, rows: rows.len() as f64 };
    let (around_all, _) = Regime::of(0..rows.len(), rows).fitted(whole);
    let mut gaussians =
        seeds(rows, &around_all, most.min(rows.len() / (2 * fewest)).max(1), has_runs, random);
    let mut total = f64::INFINITY;
    for round in 0..ROUNDS {
        let nearest = |row: &Vec<f32>| {
            let squares = gaussians.iter().map(|gaussian| (gaussian.squares(row), gaussian.start)).zip(0..);
            let nearest = squares.min_by(|(a, _), (b, _)| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
            nearest.map(|((squares, _), place)| (squares, place)).expect("there is a centre")
        };
        let placed: Vec<(f64, usize)> = rows.iter().map(nearest).collect();
        let furthest = quantile(placed.iter().map(|&(squares, _)| squares), 1.0 - MOST_BAD);
        let mut members = vec![Vec::new(); gaussians.len()];
        for (row, &(_, place)) in
            placed.iter().enumerate().filter(|(_, (squares, _))| Some(*squares) <= furthest)
        {
            members[place].push(row);
        }
        let largest = members.iter().map(Vec::len).max().unwrap_or(0);
        let has_run =
            |own: &[usize]| own.windows(FEWEST_ROWS).any(|run| run[FEWEST_ROWS - 1] - run[0] < FEWEST_ROWS);
        members.retain(|own| own.len() >= fewest.min(largest) || has_run(own));
        let mut regimes = members.into_iter().map(|own| Regime::of(own.into_iter(), rows)).collect();
        // Seeds first get a few rounds to move apart.
        if round >= FREE_ROUNDS {
            join_alike(&mut regimes, whole);
        }
        let totals: Vec<f64>;
        (gaussians, totals) = regimes.iter().map(|regime| regime.fitted(whole)).unzip();
        let now = totals.iter().map(|total| total + PRICE * floors.len() as f64).sum();
        if (std::mem::replace(&mut total, now) - now).abs() < SETTLED * whole.rows && round >= FREE_ROUNDS {
            break;
        }
    }
    gaussians.sort_by(|a, b| b.share.total_cmp(&a.share));
    (total, gaussians)
}

/// Copies of a `wide` Gaussian at so many rows. Where rows come in runs, one is the likelier the further its run is from the seeds so far, so that a
/// short regime gets one, and a lone bad row does not.
fn seeds(
    rows: &[Vec<f32>],
    wide: &Gaussian,
    count: usize,
    has_runs: bool,
    random: &mut Random,
) -> Vec<Gaussian> {
    const RUN: usize = FEWEST_ROWS / 2;
    let (mut seeds, mut distances) = (Vec::new(), vec![f64::INFINITY; rows.len()]);
    while seeds.len() < count {
        let of_run = |run: &[f64]| run.iter().copied().fold(f64::MAX, f64::min);
        let weight =
            |run: &[f64]| if seeds.is_empty() || !has_runs { 1.0 } else { of_run(run) * of_run(run) };
        let runs = distances.windows(RUN.min(rows.len()));
        let choice =
            WeightedIndex::new(runs.map(|run| weight(run) + f64::EPSILON)).expect("the weights are positive");
        let seed =
            Gaussian { means: rows[choice.sample(random) + RUN.min(rows.len()) / 2].clone(), ..wide.clone() };
        distances
            .iter_mut()
            .zip(rows)
            .for_each(|(distance, row)| *distance = seed.squares(row).min(*distance));
        seeds.push(seed);
    }
    seeds
}
