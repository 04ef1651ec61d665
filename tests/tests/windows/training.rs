//! What training finds, and what its score claims.

use rand::RngExt;
use spinney_trainer::data::window::Settings;
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::learn::Run;
use spinney_trainer::learn::trees::Forest;
use spinney_trainer::model::window::Statistic;
use spinney_trainer::search::Search;
use spinney_trainer::support::random;
use spinney_trainer::train::shrink::shrink;

use spinney_trainer::model::Budget;
use spinney_trainer::train::Scoring;

use crate::{cut, fit, forest, settings, table, vibration};

const TONES: [f64; 2] = [0.2, 0.22];

fn by_run() -> Settings {
    Settings { recording: Some("run".into()), ..settings(128, 64) }
}

#[test]
fn a_fault_that_differs_only_in_frequency_is_found_by_a_band() {
    let accuracy = |settings| {
        let model = fit(cut(&vibration(1, TONES), &settings).value, &forest(), Scoring::Skip);
        assert!(!model.features_read().contains(&false), "{:?}", model.features);
        model.evaluate(&table(&vibration(2, TONES)), "state").unwrap().value.score()
    };
    assert!(accuracy(by_run()) > 0.97);
    let others = ["mean", "deviation", "rms", "range"].map(String::from).to_vec();
    assert!(accuracy(Settings { statistics: Some(others), ..by_run() }) < 0.7);
}

#[test]
fn a_cheap_feature_is_taken_where_time_is_short() {
    let mut random = random::stream(0, "loudness", 0);
    let row = |row: usize| {
        format!("{},{}\n", random.random_range(-100..100) * [1, 4][row / 500 % 2], row / 500 % 2)
    };
    let csv = "x,state\n".to_owned() + &(0..10_000).map(row).collect::<String>();
    let search =
        Search { budget: Budget { cycles: Some(12_000), ..Budget::of_blob(1024) }, ..Search::default() };
    let model = fit(cut(&csv, &settings(50, 50)).value, &search, Scoring::Estimate);
    assert_eq!(model.training.score.unwrap().metrics.score(), 1.0);
    let measures = model.window.unwrap().measures;
    assert!(measures.iter().all(|one| !matches!(one.statistic, Statistic::Spectrum { .. })), "{measures:?}");
}

/// A random split of these windows scores over 0.9, since neighbours share 15 of their 16 parts.
#[test]
fn labels_that_nothing_predicts_get_no_good_score() {
    let (mut random, mut csv) = (random::stream(0, "chance", 0), "x,y,state\n".to_owned());
    for _ in 0..100 {
        let state = random.random_range(0..2);
        for _ in 0..128 {
            csv +=
                &format!("{},{},{state}\n", random.random_range(-999..999), random.random_range(-999..999));
        }
    }
    let learner = Forest { trees: Some(20), ..Forest::default() };
    let settings = Settings {
        statistics: Some(vec!["minimum".into(), "maximum".into(), "rms".into()]),
        ..settings(128, 8)
    };
    let model = fit(cut(&csv, &settings).value, &learner, Scoring::Estimate);
    assert!(model.evaluate(&table(&csv), "state").unwrap().value.score() > 0.85);
    assert!(model.training.score.unwrap().metrics.score() < 0.7);
}

#[test]
fn a_budget_holds_with_the_window_included_and_when_shrinking() {
    let (csv, search) =
        (vibration(1, [0.2, 0.202]), |flash| Search { budget: Budget::of_blob(flash), ..Search::default() });
    let bytes = |model: &_| blob::encode(model, Layout::shipped(model)).unwrap().len();
    let windows = cut(&csv, &by_run()).value;
    for flash in [120, 300] {
        assert!(bytes(&fit(windows.clone(), &search(flash), Scoring::Skip)) <= flash);
    }
    let large = fit(windows.clone(), &forest(), Scoring::Skip);
    let data = large.answers_for(&table(&csv), "state").unwrap().value.data;
    let small =
        shrink(&large, data.columns, Some(data.target), |_| Ok(data.groups), &search(200), Run::quiet(0))
            .unwrap()
            .model;
    assert!(bytes(&large) > 200 && bytes(&small) <= 200);
    assert_eq!(small.fingerprint(), large.fingerprint());
}
