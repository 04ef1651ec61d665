//! The tree learners against closed forms, exhaustive search and awkward data.

mod adaboost;
mod awkward;
mod boosting;
mod forest;
mod single;

use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use spinney_trainer::data::Target;
use spinney_trainer::data::table::{Format, Roles, Table};
use spinney_trainer::export::{Answer, Predictor};
use spinney_trainer::learn::trees::{Limits, SingleTree};
use spinney_trainer::learn::{Fit, Learner, Run};
use spinney_trainer::model::Curve;
use spinney_trainer::model::fitted::{FittedBody, FittedTrees};
use spinney_trainer::model::tree::Tree;
use spinney_trainer::support::random;
use spinney_trainer::{Dataset, Model};

const NAN: f32 = f32::NAN;

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(0), cases: 200, failure_persistence: None, ..Config::default() }
}

fn values(columns: Vec<Vec<f32>>, values: Vec<f64>) -> Dataset {
    Dataset::from_columns(columns, Target::Values(values))
}

fn classes(columns: Vec<Vec<f32>>, indices: Vec<u16>) -> Dataset {
    let labels = (0..=indices.iter().fold(1, |most, &class| class.max(most))).map(|class| class.to_string());
    Dataset::from_columns(columns, Target::Classes { labels: labels.collect(), indices })
}

/// The training rows and the test rows of a data set that ships with the project.
fn shipped(name: &str) -> [Dataset; 2] {
    ["train", "test"].map(|part| {
        let path = format!("{}/../data/{name}/{part}.csv", env!("CARGO_MANIFEST_DIR"));
        let table = Table::read(&[path.into()], &Format::default()).unwrap();
        table.dataset(&Roles { target: "target".into(), ..Roles::default() }).unwrap().value
    })
}

/// A column that is uniform in -1..1.
fn noise(seed: u64, rows: usize) -> Vec<f32> {
    let mut random = random::stream(seed, "test", 0);
    (0..rows).map(|_| random.random_range(-1.0..1.0)).collect()
}

fn counting(rows: u16) -> Vec<f32> {
    (0..rows).map(f32::from).collect()
}

/// A step from 0 to 10 in the first of three features, with noise of variance 1/3.
fn noisy_step(rows: usize) -> Dataset {
    let columns: Vec<_> = (0..3).map(|seed| noise(seed, rows)).collect();
    let step = |(&x, error): (&f32, f32)| f64::from(10.0 * f32::from(x > 0.0) + error);
    let target = columns[0].iter().zip(noise(9, rows)).map(step).collect();
    values(columns, target)
}

fn depth(most: usize) -> Limits {
    Limits { max_depth: Some(most), ..Limits::default() }
}

fn whole_tree(limits: Limits) -> SingleTree {
    SingleTree { limits, prune: Some(0.0), ..SingleTree::default() }
}

fn fit(learner: &dyn Learner, data: &Dataset) -> Fit {
    learner.fit(data, Run::quiet(0)).unwrap()
}

fn model(learner: &dyn Learner, data: &Dataset) -> Model {
    let labels = data.target.labels().unwrap_or_default();
    fit(learner, data).fitted.round(&data.features, &data.target_name, labels).unwrap()
}

/// The runtime's answers for rows that are given by column.
fn answers(learner: &dyn Learner, data: &Dataset, columns: &[Vec<f32>]) -> Vec<Answer> {
    Predictor::new(&model(learner, data)).unwrap().answers_by_column(columns).unwrap()
}

fn predictions(learner: &dyn Learner, data: &Dataset, columns: &[Vec<f32>]) -> Vec<f64> {
    answers(learner, data, columns).iter().map(Answer::number).collect()
}

fn score(learner: &dyn Learner, [train, test]: &[Dataset; 2]) -> f64 {
    Predictor::new(&model(learner, train)).unwrap().evaluate(test).unwrap().score()
}

fn trees(fit: &Fit) -> &FittedTrees {
    let FittedBody::Ensemble(ensemble) = &fit.fitted.body else { panic!("not an ensemble") };
    &ensemble.trees
}

fn number_trees(fit: &Fit) -> Vec<&Tree<f64>> {
    let FittedTrees::Numbers(trees) = trees(fit) else { panic!("the leaves are not numbers") };
    trees.iter().map(|(_, tree)| tree).collect()
}

fn fact(fit: &Fit, name: &str) -> f64 {
    fit.findings.facts[name].as_f64().unwrap()
}

fn curve<'a>(fit: &'a Fit, name: &str) -> &'a Curve {
    fit.findings.curves.iter().find(|curve| curve.name == name).unwrap()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
fn assert_all_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(actual.len(), expected.len());
    actual.iter().zip(expected).for_each(|(&actual, &expected)| assert_near(actual, expected, tolerance));
}
