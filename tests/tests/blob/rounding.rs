//! Rounding keeps a fitted model's answers, in as few bits as that takes.

use proptest::prelude::*;
use spinney_tests::generated::{any_model, stump};
use spinney_tests::seeded;
use spinney_trainer::Model;
use spinney_trainer::export::vectors::Rows;
use spinney_trainer::export::{Answer, Predictor};
use spinney_trainer::model::fitted::{Fitted, FittedBody, FittedEnsemble, FittedTrees};
use spinney_trainer::model::{Body, Feature, Link};

fn round(
    link: Option<Link>,
    bias: Vec<f64>,
    trees: FittedTrees,
    tolerance: f64,
) -> spinney_trainer::Result<Model> {
    let fitted = Fitted { link, body: FittedBody::Ensemble(FittedEnsemble { bias, trees, tolerance }) };
    fitted.round(&[Feature::numeric("x")], "y", &["a".into(), "b".into()])
}

/// A sum of stumps, each of which gives its first number for x = 0 and its second for x = 1.
fn sum_of(pairs: &[[f64; 2]], bias: f64, tolerance: f64) -> spinney_trainer::Result<Model> {
    let trees = pairs.iter().map(|pair| (0, stump(0, 0.5).map(|&side| pair[side as usize]))).collect();
    round(None, vec![bias], FittedTrees::Numbers(trees), tolerance)
}

fn answers(model: &Model) -> Vec<Answer> {
    Predictor::new(model).unwrap().answers(&[vec![0.0], vec![1.0]]).unwrap()
}

fn has_short_leaves(model: &Model) -> bool {
    let Body::Ensemble(ensemble) = &model.body else { unreachable!() };
    ensemble.trees.iter().flat_map(|member| member.tree.leaves()).all(|&leaf| i16::try_from(leaf).is_ok())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn folding_changes_no_answer(seed: u64) {
        let model = any_model(seed);
prop_assume!(model.sets.is_empty());
        let rows = Rows::choose(&model, &Default::default()).unwrap().floats;
        let Body::Ensemble(ensemble) = &model.body else { return Ok(()) };
        for tree in ensemble.trees.iter().map(|member| member.tree.map(|leaf| leaf & 1)) {
            let folded = tree.folded();
            prop_assert!(rows.iter().all(|row| tree.leaf_for(|at| row[at]) == folded.leaf_for(|at| row[at])));
        }
    }

    #[test]
    fn a_sum_stays_within_its_tolerance(
        pairs in prop::collection::vec([-1.0..1.0, -1.0..1.0], 1..50),
        bias in -100.0..100.0_f64,
        scale in (-25..25).prop_map(|power| 10_f64.powi(power)),
        tolerance in prop::sample::select(&[1e-1, 1e-3, 1e-4][..]),
    ) {
        let scaled: Vec<_> = pairs.iter().map(|pair: &[f64; 2]| pair.map(|leaf| leaf * scale)).collect();
        let model = sum_of(&scaled, bias * scale, tolerance * scale).unwrap();
        for (side, answer) in answers(&model).iter().enumerate() {
            let exact = bias + pairs.iter().map(|pair| pair[side]).sum::<f64>();
            prop_assert!((answer.number() / scale - exact).abs() <= tolerance + 2e-5);
        }
    }
}

#[test]
fn leaves_are_short_unless_that_would_show() {
    assert!(has_short_leaves(&sum_of(&[[420.3, 495.7]], 0.0, 0.07).unwrap()));
    let heavy_tailed = sum_of(&[[0.01, 10_000.0]], 0.0, 5e-5).unwrap();
    assert!(!has_short_leaves(&heavy_tailed));
    assert!((answers(&heavy_tailed)[0].number() - 0.01).abs() < 5e-5);
}

#[test]
fn a_large_offset_costs_nothing_and_zero_stays_zero() {
    for pair in [[1_000_000.0, 1_000_000.5], [0.0, 3.0]] {
        assert_eq!(
            answers(&sum_of(&[pair], 0.0, 1e-3).unwrap()),
            pair.map(|value| Answer::Value(value as f32))
        );
    }
}

#[test]
fn numbers_that_no_float_holds_are_refused() {
    for leaf in [1e39, f64::INFINITY, f64::NAN] {
        assert!(sum_of(&[[0.0, leaf]], 0.0, 1.0).unwrap_err().to_string().contains("32-bit floats"));
    }
}

#[test]
fn a_tied_vote_goes_to_the_first_class_unless_the_second_is_asked_for() {
    for (second_wins_ties, winner) in [(false, 0.0), (true, 1.0)] {
        let voters = [0, 1].map(|flip| (0.7, stump(0, 0.5).map(|&side| (side ^ flip) as u16))).into();
        let model =
            round(Some(Link::Softmax), vec![0.0; 2], FittedTrees::Votes { voters, second_wins_ties }, 0.0);
        assert!(answers(&model.unwrap()).iter().all(|answer| answer.number() == winner));
    }
}
