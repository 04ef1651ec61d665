//! Every layout gives the naive evaluator's answers.

use proptest::prelude::*;
use spinney_runtime::{Model as Loaded, Sample};
use spinney_tests::generated::{
    any_model, awkward_sizes, edges, large_tree, shaped_convolution, stump, vote,
};
use spinney_tests::naive::Naive;
use spinney_tests::seeded;
use spinney_trainer::Model;
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::export::{Answer, Layout, Predictor, blob};

use crate::LAYOUTS;

fn answer<S: Sample>(model: &Loaded, row: &[S]) -> Answer {
    if model.classes() == 0 {
        return Answer::Value(model.regress(row).unwrap());
    }
    let mut probabilities = vec![0.0; model.classes()];
    let index = model.probabilities(row, &mut probabilities).unwrap();
    assert_eq!(model.classify_in(row, &mut [0; 256]), Ok(index), "stopping early changed the class");
    assert!(probabilities.iter().all(|p| (0.0..=probabilities[index]).contains(p)), "{probabilities:?}");
    assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5, "{probabilities:?}");
    Answer::Class { index, probabilities, finding: model.examine(row).ok() }
}

fn assert_agreement(model: &Model, count: usize) {
    let naive = Naive::new(model);
    let rows = spinney_tests::hard_rows(model, count);
    let vectors = vectors::encode(model, &rows).unwrap();
    for layout in Layout::holding(model) {
        let bytes = blob::encode(model, layout).unwrap();
        let loaded = Loaded::from_bytes(&bytes).unwrap();
        for row in &rows.floats {
            naive.assert_agrees(row, &answer(&loaded, row));
        }
        for row in &rows.integers {
            naive.assert_agrees(&row.iter().map(|&x| x.into()).collect::<Vec<_>>(), &answer(&loaded, row));
        }
        assert_eq!(loaded.replay(&vectors), Ok(count + spinney_tests::fpu_rows(model).len()));
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn on_generated_models(seed: u64) {
        assert_agreement(&any_model(seed), 80);
    }
}

#[test]
fn at_awkward_values_with_keys_and_without() {
    for (name, model, rows) in edges() {
        println!("{name}");
        let (naive, bytes) = (Naive::new(&model), blob::encode(&model, Layout::Fixed).unwrap());
        let loaded = Loaded::from_bytes(&bytes).unwrap();
        rows.floats.iter().for_each(|row| naive.assert_agrees(row, &answer(&loaded, row)));
    }
}

#[test]
fn on_generated_convolutions() {
    for seed in 0..60 {
        // The naive evaluator reads rows, and a window's sentinels are for its samples.
        assert_agreement(&Model { window: None, missing: None, ..shaped_convolution(seed) }, 30);
    }
}

#[test]
fn at_awkward_sizes() {
    for (name, model) in awkward_sizes() {
        println!("{name}");
        assert_agreement(&model, 400);
    }
}

#[test]
fn a_million_nodes_give_the_answers_of_the_tree_itself() {
    let model = large_tree(500_000);
    let spinney_trainer::model::Body::Ensemble(ensemble) = &model.body else { unreachable!() };
    let rows = Rows::choose(&model, &vectors::Options::default()).unwrap().floats;
    for layout in LAYOUTS {
        let bytes = blob::encode(&model, layout).unwrap();
        let loaded = Loaded::from_bytes(&bytes).unwrap();
        for row in &rows {
            assert_eq!(
                loaded.classify(row),
                Ok(*ensemble.trees[0].tree.leaf_for(|feature| row[feature]) as usize)
            );
        }
    }
}

#[test]
fn three_hundred_votes_beat_a_hundred() {
    let (_, model) = awkward_sizes().into_iter().find(|(name, _)| *name == "trees_300").unwrap();
    let answers = Predictor::new(&model).unwrap().answers(&[vec![0.0]]).unwrap();
    assert_eq!(answers, [Answer::Class { finding: None, index: 1, probabilities: vec![0.25, 0.75] }]);
}

#[test]
fn a_far_feature_decides() {
    for feature in [128, 256, 1000, 4095] {
        for (layout, threshold) in LAYOUTS.into_iter().flat_map(|layout| [(layout, 1.0), (layout, 0.5)]) {
            let bytes = blob::encode(&vote(4096, 2, vec![stump(feature, threshold)]), layout).unwrap();
            let (loaded, mut row) = (Loaded::from_bytes(&bytes).unwrap(), vec![0_i16; 4096]);
            assert_eq!(loaded.classify(&row), Ok(0));
            row[usize::from(feature)] = 1;
            assert_eq!(loaded.classify(&row), Ok(1));
        }
    }
}
