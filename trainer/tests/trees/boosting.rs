use proptest::collection::vec;
use proptest::prelude::*;
use spinney_trainer::learn::trees::Boosting;
use spinney_trainer::learn::trees::grow::Binned;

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
}
