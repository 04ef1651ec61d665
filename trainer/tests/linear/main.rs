//! The linear learners against closed forms, their optimality conditions and awkward data.

mod awkward;
mod omp;
mod penalised;

use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use spinney_trainer::Dataset;
use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::Target;
use spinney_trainer::learn::linear::{Penalty, Scaling};
use spinney_trainer::learn::{Learner, Run};
use spinney_trainer::model::fitted::FittedBody;
use spinney_trainer::model::{Body, Findings, Linear};
use spinney_trainer::support::random;

/// No intercept and no standardisation, as the closed forms assume.
const PLAIN: Scaling = Scaling { intercept: false, standardize: false };

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(0), cases: 48, failure_persistence: None, ..Config::default() }
}

fn penalty(l1_ratio: f64, lambda: f64) -> Penalty {
    Penalty { lambda: Some(lambda), l1_ratio: Some(l1_ratio), ..Penalty::default() }
}

fn fit(learner: &dyn Learner, data: &Dataset) -> (Linear, Findings) {
    let fit = learner.fit(data, Run::quiet(0)).unwrap();
    let FittedBody::Rounded(Body::Linear(linear)) = fit.fitted.body else { panic!("not a linear model") };
    (linear, fit.findings)
}

fn refusal(learner: &dyn Learner, data: &Dataset) -> String {
    sentence(&learner.fit(data, Run::quiet(0)).unwrap_err().note)
}

/// Columns that are uniform in -1..1.
fn noise(seed: u64, rows: usize, columns: usize) -> Vec<Vec<f32>> {
    let mut random = random::stream(seed, "test", 0);
    (0..columns).map(|_| (0..rows).map(|_| random.random_range(-1.0..1.0)).collect()).collect()
}

fn identity(size: usize) -> Vec<Vec<f32>> {
    (0..size).map(|column| (0..size).map(|row| f32::from(row == column)).collect()).collect()
}

/// The sum of `weight * column` over `signal`, with uniform noise of up to `jitter`.
fn mix(columns: &[Vec<f32>], signal: &[(usize, f64)], jitter: f64) -> Vec<f64> {
    let errors = noise(u64::MAX, columns[0].len(), 1).remove(0);
    let clean = |row: usize| signal.iter().map(|&(j, w)| w * f64::from(columns[j][row])).sum::<f64>();
    errors.iter().enumerate().map(|(row, &error)| clean(row) + jitter * f64::from(error)).collect()
}

fn values(columns: Vec<Vec<f32>>, values: Vec<f64>) -> Dataset {
    Dataset::from_columns(columns, Target::Values(values))
}

fn classes(columns: Vec<Vec<f32>>, count: usize, indices: Vec<u16>) -> Dataset {
    let labels = (0..count).map(|class| class.to_string()).collect();
    Dataset::from_columns(columns, Target::Classes { labels, indices })
}

/// The features that have a term.
fn support(model: &Linear) -> Vec<usize> {
    model.terms.iter().map(|term| term.feature.into()).collect()
}

/// A numeric feature's weight in one score.
fn weight(model: &Linear, feature: usize, score: usize) -> f64 {
    let term = model.terms.iter().find(|term| usize::from(term.feature) == feature);
    term.map_or(0.0, |term| term.weights[score].into())
}

/// The scores in `f32`, as the documentation of [`Linear`] defines them.
fn scores(model: &Linear, row: &[f32]) -> Vec<f64> {
    let mut scores = model.bias.clone();
    for term in model.terms.iter().filter(|term| !row[usize::from(term.feature)].is_nan()) {
        let cell = row[usize::from(term.feature)];
        let x = term.category.map_or(cell, |code| f32::from(cell == f32::from(code)));
        scores.iter_mut().zip(&term.weights).for_each(|(score, weight)| *score += weight * (x - term.mean));
    }
    scores.into_iter().map(f64::from).collect()
}

fn probabilities(model: &Linear, row: &[f32]) -> Vec<f64> {
    let mut odds: Vec<f64> = scores(model, row).into_iter().map(f64::exp).collect();
    if odds.len() == 1 {
        odds.insert(0, 1.0);
    }
    odds.iter().map(|own| own / odds.iter().sum::<f64>()).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
