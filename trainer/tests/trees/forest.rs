use spinney_trainer::learn::trees::Forest;
use spinney_trainer::model::Body;

use super::*;

fn forest(trees: usize) -> Forest {
    Forest { trees: Some(trees), ..Forest::default() }
}

fn share_out_of_bag(fit: &Fit) -> f64 {
    let rows = fit.out_of_bag.as_ref().unwrap();
    rows.iter().flatten().count() as f64 / rows.len() as f64
}

#[test]
fn a_sample_leaves_out_the_share_that_theory_gives() {
    let data = noisy_step(5000);
    assert_near(share_out_of_bag(&fit(&forest(1), &data)), 1.0 - 0.632, 0.02);
    let half = Forest { sample_size: Some(2500), ..forest(1) };
    assert_near(share_out_of_bag(&fit(&half, &data)), (-0.5_f64).exp(), 0.02);
}

#[test]
fn the_out_of_bag_error_foretells_the_test_error() {
    let data = shipped("pendigits");
    let accuracy = score(&forest(30), &data);
    // scikit-learn's 100 trees reach 0.9945.
    assert!(accuracy > 0.988, "{accuracy}");
    let fit = fit(&forest(30), &data[0]);
    assert_near(curve(&fit, "out_of_bag").points.last().unwrap().1, 1.0 - accuracy, 0.01);
}

#[test]
fn soft_votes_and_random_cuts_classify_as_well() {
    let data = shipped("pendigits");
    for forest in [Forest { soft_votes: true, ..forest(15) }, Forest { extra_random: true, ..forest(15) }] {
        assert!(score(&forest, &data) > 0.98, "{forest:?}");
    }
}

#[test]
fn an_ordinary_forest_of_values_gets_sixteen_bit_leaves() {
    let [train, _] = shipped("power_plant");
    let Body::Ensemble(ensemble) = model(&Forest { limits: depth(5), ..forest(100) }, &train).body else {
        panic!("not an ensemble")
    };
    assert!(
        ensemble
            .trees
            .iter()
            .flat_map(|member| member.tree.leaves())
            .all(|&leaf| i16::try_from(leaf).is_ok())
    );
}

#[test]
fn groups_keep_copies_of_a_row_from_flattering_the_score() {
    let copies = |seed| noise(seed, 100).into_iter().flat_map(|value| [value; 8]).collect::<Vec<_>>();
    let mut data = classes(vec![copies(0)], copies(1).iter().map(|&coin| u16::from(coin > 0.0)).collect());
    let error = |data: &Dataset| curve(&fit(&forest(30), data), "out_of_bag").points.last().unwrap().1;
    assert_near(error(&data), 0.0, 0.01);
    data.groups = Some((0..800).map(|row| row / 8).collect());
    assert_near(error(&data), 0.5, 0.15);
    data.groups = Some(vec![7; 800]);
    assert_eq!(fit(&forest(30), &data).out_of_bag, None);
}

#[test]
fn the_variance_of_trees_that_memorise_noise_is_split_in_two() {
    // A whole tree answers with another row's noise, so its error is twice the noise's variance of 1/3.
    let data =
        values(vec![noise(0, 2000), noise(1, 2000)], noise(2, 2000).into_iter().map(f64::from).collect());
    let fit = fit(&forest(40), &data);
    let (variance, rho) = (fact(&fit, "tree_variance"), fact(&fit, "tree_correlation"));
    assert_near(variance, 2.0 / 3.0, 0.05);
    assert_near(fact(&fit, "removable_variance"), (1.0 - rho) * variance / 40.0, 1e-12);
    // About 36.8% of the trees miss each row.
    let expected = rho * variance + (1.0 - rho) * variance / (0.368 * 40.0);
    assert_near(curve(&fit, "out_of_bag").points.last().unwrap().1, expected, 0.01);
}

#[test]
fn noisier_data_gets_more_trees() {
    let clear = fit(&Forest::default(), &noisy_step(300));
    let noisy = fit(
        &Forest::default(),
        &values(vec![noise(0, 300)], noise(1, 300).into_iter().map(f64::from).collect()),
    );
    assert!(fact(&clear, "trees") * 2.0 < fact(&noisy, "trees"));
    assert_eq!(curve(&clear, "out_of_bag").chosen, Some(number_trees(&clear).len() as f64));
    assert!(clear.findings.importance[0] > 0.95);
}

#[test]
fn bagging_sees_every_feature_and_a_forest_draws_some() {
    let columns: Vec<_> = (0..9).map(|seed| noise(seed, 100)).collect();
    let data = classes(columns.clone(), columns[4].iter().map(|&x| u16::from(x > 0.0)).collect());
    assert_eq!(fit(&Forest { bagging: true, ..forest(20) }, &data).findings.importance[4], 1.0);
    let drawn = fit(&forest(20), &data);
    assert!(fact(&drawn, "max_features") == 3.0 && drawn.findings.importance[4] < 0.95);
}
