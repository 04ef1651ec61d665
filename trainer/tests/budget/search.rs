use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spinney_trainer::cli::wording::sentence;
use spinney_trainer::data::Target;
use spinney_trainer::export::Predictor;
use spinney_trainer::learn::linear::{ElasticNet, Logistic, Omp};
use spinney_trainer::learn::trees::{AdaBoost, Boosting, Forest, Limits, SingleTree};
use spinney_trainer::model::{Body, Budget};
use spinney_trainer::search::{Family, Search};
use spinney_trainer::train::shrink::shrink;
use spinney_trainer::{Dataset, Model};

use crate::{brief, bytes, fit, generated, wave, within};

fn score(model: &Model, data: &Dataset) -> f64 {
    Predictor::new(model).unwrap().evaluate(data).unwrap().score()
}

fn boosting(settings: Boosting) -> Option<Family> {
    Some(Family::Boosting { settings, regular: false, open_rate: true, open_sampling: true })
}

fn families(classes: usize) -> Vec<Option<Family>> {
    let mut families = vec![
        Family::Tree(SingleTree::default()),
        Family::Forest(Forest::default()),
        Family::Omp(Omp::default()),
    ];
    families.extend(match classes {
        0 => vec![Family::ElasticNet(ElasticNet::lasso())],
        2 => vec![Family::AdaBoost(AdaBoost::default()), Family::Logistic(Logistic::default())],
        _ => vec![Family::AdaBoost(AdaBoost::default())],
    });
    families.into_iter().map(Some).chain([None, boosting(Family::boosting_defaults())]).collect()
}

/// The number that ends a refusal.
fn least_that_would_do(refusal: &spinney_trainer::Error) -> usize {
    let message = sentence(&refusal.note);
    assert!(message.contains("the least that would do"), "{message}");
    message.rsplit(' ').next().unwrap().parse().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_model_is_over_budget(
        seed: u64,
        rows in 2..120_usize,
        classes in prop::sample::select(&[0, 2, 5][..]),
        family in any::<prop::sample::Index>(),
        flash in 0..700_usize,
        max_comparisons in prop::option::of(1..40_usize),
    ) {
        let data = generated(rows, classes, seed, wave);
        let search = Search { budget: Budget { comparisons: max_comparisons, ..Budget::of_blob(flash) }, ..within(flash, family.get(&families(classes)).clone()) };
        let (model, flash) = match fit(&data, &search) {
            Ok(model) => (model, flash),
            Err(refusal) => {
                let least = least_that_would_do(&refusal);
                prop_assert!(flash < least && least < 250);
                (fit(&data, &Search { budget: Budget { blob: Some(least), ..search.budget }, ..search }).unwrap(), least)
            }
        };
        prop_assert!(bytes(&model) <= flash);
        prop_assert!(model.comparisons() <= max_comparisons.unwrap_or(usize::MAX));
    }
}

#[test]
fn more_flash_buys_a_better_model() {
    let (data, test) = (generated(1500, 0, 0, wave), generated(1000, 0, 1, wave));
    // By 500 bytes a network leaves nothing but the noise.
    let scores = [128, 200, 500].map(|flash| score(&fit(&data, &within(flash, None)).unwrap(), &test));
    assert!(scores.is_sorted() && scores[2] > 0.96, "{scores:?}");
}

#[test]
fn no_bytes_are_spent_that_buy_nothing() {
    let step = generated(400, 2, 0, |row, _| (row[1] * 4.0).floor() as f64 / 3.0);
    let model = fit(&step, &within(32 << 10, None)).unwrap();
    assert!(bytes(&model) < 300 && score(&model, &step) > 0.99, "{} bytes", bytes(&model));

    let plane = generated(400, 0, 0, |row, noise| f64::from(3.0 * row[0] - row[2]) + 0.01 * noise);
    let model = fit(&plane, &within(32 << 10, None)).unwrap();
    assert!(matches!(model.body, Body::Linear(_)) && bytes(&model) < 100);
}

#[test]
fn a_named_family_keeps_the_settings_given() {
    let data = generated(300, 2, 0, wave);
    let limits = Limits { max_depth: Some(2), ..Limits::default() };
    let forest = Some(Family::Forest(Forest { trees: Some(7), limits, ..Forest::default() }));
    for family in [forest, boosting(Boosting { trees: Some(7), limits, ..Family::boosting_defaults() })] {
        let model = fit(&data, &within(2000, family.clone())).unwrap();
        let Body::Ensemble(ensemble) = &model.body else { panic!("not trees") };
        assert_eq!(ensemble.trees.len(), 7);
        assert!(ensemble.trees.iter().all(|member| member.tree.depth() <= 2));
        let bounded = |most| {
            fit(
                &data,
                &Search {
                    budget: Budget { comparisons: Some(most), ..Budget::of_blob(2000) },
                    ..within(2000, family.clone())
                },
            )
        };
        let least = least_that_would_do(&bounded(2).unwrap_err());
        assert!(least <= 7 && bounded(least).unwrap().comparisons() <= least);
    }
}

#[test]
fn a_large_offset_and_a_constant_target_survive() {
    let offset = generated(300, 0, 0, |row, _| 1_000_000.0 + if row[0] < 0.5 { 0.0 } else { 50.0 });
    assert!(
        score(&fit(&offset, &within(600, boosting(Family::boosting_defaults()))).unwrap(), &offset) > 0.97
    );
    let constant = generated(50, 0, 0, |_, _| 0.1);
    for family in families(0) {
        assert_eq!(score(&fit(&constant, &within(600, family)).unwrap(), &constant), 1.0);
    }
}

#[test]
fn the_search_repeats_at_any_thread_count() {
    let data = generated(200, 5, 0, wave);
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&data, &within(800, None)).unwrap())
    });
    assert_eq!(one, two);
}

#[test]
fn a_shrunk_model_fits_and_keeps_most_of_the_score() {
    for classes in [0, 3] {
        let (data, test) = (generated(1500, classes, 0, wave), generated(1000, classes, 1, wave));
        let large = fit(&data, &Forest { trees: Some(30), ..Forest::default() }).unwrap();
        let few_rows = generated(150, classes, 2, wave);
        let run = |flash, target: Option<Target>| {
            shrink(&large, few_rows.columns.clone(), target, |_| Ok(None), &within(flash, None), brief())
                .unwrap()
        };

        let small = run(1000, Some(few_rows.target.clone()));
        assert!(bytes(&small.model) <= 1000 && small.model.fingerprint() == large.fingerprint());
        let (before, after) = (score(&large, &test), score(&small.model, &test));
        assert!(after > before - 0.08, "{classes} classes: from {before} to {after}");
        assert!(small.before_and_after.is_some());

        let roomy = run(bytes(&large), None);
        assert_eq!((&roomy.model.body, roomy.agreement.unwrap().score()), (&large.body, 1.0));
    }
}
