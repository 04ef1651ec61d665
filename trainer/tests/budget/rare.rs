//! A rare class is found wherever one threshold finds it.

use spinney_trainer::export::Predictor;
use spinney_trainer::learn::Learner;
use spinney_trainer::learn::trees::{Boosting, Forest, Limits, SingleTree};
use spinney_trainer::model::{ClassMetrics, Metrics};
use spinney_trainer::train::shrink::shrink;
use spinney_trainer::{Dataset, Model};

use crate::{brief, fit, generated, within};

fn metrics(model: &Model, data: &Dataset) -> ClassMetrics {
    match Predictor::new(model).unwrap().evaluate(data).unwrap() {
        Metrics::Classification(metrics) => metrics,
        Metrics::Regression(_) => panic!("it has classes"),
    }
}

fn recall_and_precision(metrics: &ClassMetrics, class: usize) -> [f64; 2] {
    [metrics.classes[class].recall, metrics.classes[class].precision].map(|figure| figure.unwrap_or(0.0))
}

/// One row in 500 is a fault, which is half of a histogram's bin.
fn faults(rows: usize, seed: u64) -> Dataset {
    generated(rows, 2, seed, |row, _| f64::from(row[1] > 0.998))
}

fn assert_finds_the_faults(model: &Model, how: &str) {
    let found = recall_and_precision(&metrics(model, &faults(40_000, 100)), 1);
    assert!(found.iter().all(|&figure| figure >= 0.85), "{how}: {found:?}");
}

#[test]
fn the_search_and_the_histograms_reach_the_gap() {
    let learners: [(&str, &dyn Learner); 5] = [
        ("200 bytes", &within(200, None)),
        ("1K", &within(1 << 10, None)),
        ("32K", &within(32 << 10, None)),
        ("boosting", &Boosting::default()),
        ("16 bins", &Boosting { bins: 16, ..Boosting::default() }),
    ];
    for (seed, (how, learner)) in (0..).zip(learners) {
        assert_finds_the_faults(&fit(&faults(10_000, seed), learner).unwrap(), how);
    }
}

#[test]
fn shrinking_keeps_the_faults_even_without_labels() {
    let data = faults(10_000, 0);
    let large = fit(&data, &Forest { trees: Some(20), ..Forest::default() }).unwrap();
    for (how, target) in [("with labels", Some(data.target.clone())), ("without", None)] {
        let small =
            shrink(&large, data.columns.clone(), target, |_| Ok(None), &within(128, None), brief()).unwrap();
        assert_ne!(small.model.body, large.body);
        assert_finds_the_faults(&small.model, how);
    }
}

#[test]
fn the_search_does_not_trade_a_rare_class_for_the_noise_of_the_others() {
    let shapes: [fn(&[f32]) -> bool; 2] =
        [|row| (0.412..0.419).contains(&row[0]), |row| row[0] > 0.9 && row[1] < 0.08];
    for (seed, is_fault) in (0..).zip(shapes) {
        let common = |row: &[f32], noise: f64| f64::from(f64::from(row[2]) + 0.4 * noise > 0.7) / 2.0;
        let answer = |row: &[f32], noise| if is_fault(row) { 1.0 } else { common(row, noise) };
        let (data, new) = (generated(4000, 3, seed, answer), generated(20_000, 3, 100, answer));
        let tree = SingleTree {
            limits: Limits { max_leaves: Some(12), ..Limits::default() },
            ..SingleTree::default()
        };
        let [plain, auto] = [fit(&data, &tree), fit(&data, &within(1 << 10, None))]
            .map(|model| metrics(&model.unwrap(), &new));
        let is_level = |class| {
            let [plain, auto] = [&plain, &auto].map(|metrics| recall_and_precision(metrics, class));
            auto[0] > plain[0] - 0.1 && auto[1] > plain[1] - 0.1
        };
        assert!(auto.accuracy > plain.accuracy - 0.01 && (0..3).all(is_level), "{auto:?} against {plain:?}");
    }
}
