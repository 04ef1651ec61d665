use proptest::collection::vec;
use proptest::prelude::*;
use spinney_trainer::learn::trees::grow::Binned;
use spinney_trainer::learn::trees::{Boosting, Compaction, Shape};
use spinney_trainer::model::tree::{Cut, Side};

use super::*;

fn rounds(trees: usize) -> Boosting {
    Boosting { trees: Some(trees), ..Boosting::default() }
}

/// Stumps with no penalty and no sampling, as the closed forms assume.
fn plain(trees: usize, learning_rate: f64) -> Boosting {
    let limits = Limits { min_leaf: Some(1), ..depth(1) };
    Boosting { limits, learning_rate, l2: 0.0, row_fraction: 1.0, feature_fraction: 1.0, ..rounds(trees) }
}

#[test]
fn residuals_shrink_geometrically_and_equal_stumps_merge() {
    let data = values(vec![counting(4)], vec![-1.0, -1.0, 1.0, 1.0]);
    let reached = 1.0 - 0.9_f64.powi(10);
    assert_all_near(&predictions(&plain(10, 0.1), &data, &[vec![0.0, 3.0]]), &[-reached, reached], 1e-4);
    assert_eq!(number_trees(&fit(&plain(10, 0.1), &data)).len(), 1);
}

#[test]
fn the_penalty_counts_as_rows_with_no_residual() {
    let data = values(vec![counting(4)], vec![-1.0, -1.0, 1.0, 1.0]);
    assert_all_near(&predictions(&Boosting { l2: 6.0, ..plain(1, 1.0) }, &data, &[vec![3.0]]), &[0.25], 1e-4);
}

#[test]
fn probabilities_converge_to_the_weighted_shares() {
    for shares in [vec![0.2, 0.8], vec![0.1, 0.3, 0.6]] {
        let count = shares.len() as u16;
        let column = (0..2 * count).map(|row| f32::from(row / count)).collect();
        let mut data = classes(vec![column], (0..2 * count).map(|row| row % count).collect());
        data.weights = Some(shares.iter().chain(shares.iter().rev()).copied().collect());
        let Answer::Class { probabilities, .. } = &answers(&plain(60, 0.5), &data, &[vec![0.0]])[0] else {
            panic!("not a class")
        };
        assert_all_near(&probabilities.iter().map(|&p| p.into()).collect::<Vec<_>>(), &shares, 1e-3);
    }
}

#[test]
fn scores_match_lightgbms() {
    assert!(score(&rounds(100), &shipped("power_plant")) > 0.9599 - 0.003);
}

#[test]
fn sampling_still_learns_and_follows_the_seed() {
    let data = shipped("power_plant");
    let sampled = Boosting { row_fraction: 0.5, feature_fraction: 0.5, ..rounds(60) };
    assert!(score(&sampled, &data) > 0.945);
    assert_ne!(sampled.fit(&data[0], Run::quiet(1)).unwrap().fitted, fit(&sampled, &data[0]).fitted);
}

#[test]
fn early_stopping_ends_where_the_noise_begins() {
    let fit = fit(&Boosting::default(), &noisy_step(600));
    let curve = curve(&fit, "rounds");
    assert!((15.0..80.0).contains(&fact(&fit, "rounds")) && curve.y.starts_with("validation"));
    assert_eq!(curve.chosen, Some(number_trees(&fit).len() as f64));
    assert!(fit.findings.importance[0] > 0.95);
}

#[test]
fn a_common_value_wastes_no_bins() {
    let column: Vec<_> = counting(100).into_iter().chain([1000.0; 900]).collect();
    assert_eq!(Binned::new(&values(vec![column], vec![0.0; 1000]), 11).columns[0].bins(), 11);
}

#[test]
fn threads_that_share_the_rows_of_a_node_change_nothing() {
    let (data, threads) = (noisy_step(100_000), |count| rayon::ThreadPoolBuilder::new().num_threads(count));
    let [one, three] = [1, 3].map(|count| threads(count).build().unwrap().install(|| fit(&rounds(3), &data)));
    assert!(one.fitted == three.fitted && one.findings == three.findings);
    assert!(one.findings.importance[0] > 0.99);
}

/// One round of two levels, whose leaves have bits enough to keep every split.
fn compact(shape: Shape, l2: f64) -> Boosting {
    let compaction = Some(Compaction { shape, leaf_bits: 12, weight_bits: 8, cuts: 1000, thinning: 0 });
    Boosting { limits: Limits { min_leaf: Some(1), ..depth(2) }, l2, compaction, ..plain(1, 1.0) }
}

/// The cuts of a model's first tree, in preorder.
fn first_cuts(learner: &Boosting, data: &Dataset) -> Vec<Cut> {
    model(learner, data).body.ensemble().unwrap().trees[0].tree.cuts().copied().collect()
}

/// `Σ G² / (H + l2)` over the leaves of an oblivious tree, for one score's gradients and one hessian.
fn merit(data: &Dataset, cuts: &[Cut], gradients: &[f64], hessian: f64, l2: f64) -> f64 {
    let mut leaves = vec![[0.0, l2]; 1 << cuts.len()];
    for (row, gradient) in gradients.iter().enumerate() {
        let side = |cut: &Cut| cut.side(data.columns[usize::from(cut.feature)][row]) as usize;
        let [slope, curve] = &mut leaves[cuts.iter().fold(0, |leaf, cut| 2 * leaf + side(cut))];
        (*slope, *curve) = (*slope + gradient, *curve + hessian);
    }
    leaves.iter().map(|[slope, curve]| slope * slope / curve).sum()
}

/// The greatest `merit` of any cut.
fn greatest(data: &Dataset, merit: impl Fn(Cut) -> f64) -> f64 {
    let cuts = (0..).zip(&data.columns).flat_map(|(feature, column)| {
        column.iter().map(move |&threshold| Cut { feature, threshold, missing: Side::Left })
    });
    cuts.map(merit).fold(0.0, f64::max)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn bins_keep_the_order_and_the_limit(column in vec(-20..60_i8, 1..200), bins in 2..30_usize) {
        let column: Vec<_> = column.into_iter().map(|value| f32::from(value.max(0))).collect();
        let binned = Binned::new(&values(vec![column.clone()], vec![0.0; column.len()]), bins);
        let coded = &binned.columns[0];
        prop_assert!(coded.bins() <= bins);
        for below in 1..coded.bins() as u32 {
            let threshold = coded.threshold(below, below + 1);
            prop_assert!(column.iter().zip(&coded.codes).all(|(&x, &code)| (x < threshold) == (u32::from(code) <= below)));
        }
    }

    #[test]
    fn one_full_step_fits_as_the_exact_tree_does(seed: u64, rows in 8..150_usize) {
        let holed = |seed| noise(seed, rows).into_iter().map(|x| if x > 0.8 { NAN } else { x }).collect();
        let data = values(vec![holed(seed), holed(seed ^ 1)], noise(seed ^ 2, rows).into_iter().map(f64::from).collect());
        let limits = Limits { max_leaves: Some(6), min_leaf: Some(2), max_depth: None };
        let boosted = predictions(&Boosting { limits, ..plain(1, 1.0) }, &data, &data.columns);
        assert_all_near(&boosted, &predictions(&whole_tree(limits), &data, &data.columns), 1e-3);
    }

    #[test]
    fn both_finders_see_every_one_of_many_features(seed: u64, features in 1..30_u64) {
        let coarse = |feature| noise(seed ^ feature, 200).into_iter().map(|x| (8.0 * x).round()).collect();
        let data = values((1..=features).map(coarse).collect(), noise(seed, 200).into_iter().map(f64::from).collect());
        let limits = Limits { min_leaf: Some(10), ..depth(2) };
        let boosted = predictions(&Boosting { limits, ..plain(1, 1.0) }, &data, &data.columns);
        assert_all_near(&boosted, &predictions(&whole_tree(limits), &data, &data.columns), 1e-3);
    }

    #[test]
    fn an_oblivious_level_takes_the_cut_that_is_best_for_all_its_nodes(seed: u64, l2 in 0.01..3.0) {
        let target: Vec<_> = noise(seed, 60).into_iter().map(f64::from).collect();
        let gradients: Vec<_> = target.iter().map(|value| value - target.iter().sum::<f64>() / 60.0).collect();
        let data = values((1..4).map(|feature| noise(seed ^ feature, 60)).collect(), target);
        let cuts = first_cuts(&compact(Shape::Oblivious, l2), &data);
        for level in 0..2 {
            let merit = |cut| merit(&data, &[&cuts[..level], &[cut]].concat(), &gradients, 1.0, l2);
            assert_near(merit(cuts[level]) / greatest(&data, merit), 1.0, 1e-5);
        }
    }

    #[test]
    fn a_shared_tree_takes_the_cut_that_is_best_for_all_classes(seed: u64, l2 in 0.01..3.0) {
        let columns = (1..4).map(|feature| noise(seed ^ feature, 60)).collect();
        let data = classes(columns, (0..60).map(|row| row % 3).collect());
        // At first each of three equal classes has p = 1/3, and the hessian 3/2 · p(1 - p).
        let gradients = |class| (0..60).map(|row| 1.0 / 3.0 - f64::from(row % 3 == class)).collect::<Vec<_>>();
        let merit = |cut| (0..3).map(|class| merit(&data, &[cut], &gradients(class), 1.0 / 3.0, l2)).sum::<f64>();
        assert_near(merit(first_cuts(&compact(Shape::Shared, l2), &data)[0]) / greatest(&data, merit), 1.0, 1e-5);
    }
}
