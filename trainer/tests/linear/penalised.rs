//! Ridge, LASSO, the elastic net and logistic regression.

use proptest::prelude::*;
use spinney_trainer::learn::linear::{ElasticNet, Logistic};

use super::*;

fn deviation(values: impl Iterator<Item = f64>, shares: &[f64], centred: bool) -> f64 {
    let (mean, square) = values.zip(shares).fold((0.0, 0.0), |(m, s), (v, w)| (m + w * v, s + w * v * v));
    (square - if centred { mean * mean } else { 0.0 }).sqrt()
}

#[test]
fn on_the_identity_ridge_divides_and_lasso_moves_toward_zero() {
    let y = [3.0, -2.0, 0.4, -0.5];
    let data = values(identity(4), y.to_vec());
    // The plain objective, `RSS + λ·penalty`, with λ = 1.5.
    let (plain, n, s) = (1.5, 4.0, deviation(y.into_iter(), &[0.25; 4], true));
    let (ridge, _) = fit(&ElasticNet { penalty: penalty(0.0, plain * s / n), scaling: PLAIN }, &data);
    let (lasso, _) = fit(&ElasticNet { penalty: penalty(1.0, plain / (2.0 * n)), scaling: PLAIN }, &data);
    for (feature, shrunk) in [2.25, -1.25, 0.0, 0.0].into_iter().enumerate() {
        assert_near(weight(&ridge, feature, 0), y[feature] / (1.0 + plain), 1e-6);
        assert_near(weight(&lasso, feature, 0), shrunk, 1e-6);
    }
    assert_eq!((support(&lasso), lasso.bias), (vec![0, 1], vec![0.0]));
}

#[test]
fn two_rows_give_glmnets_slopes() {
    let data = values(vec![vec![29.55, 36.98]], vec![23.7, 7.0]);
    for (l1_ratio, lambda, slope) in
        [(0.3, 5.0, -1.299), (0.7, 5.0, -1.107), (0.3, 20.0, -0.236), (0.7, 20.0, 0.0)]
    {
        let (model, _) =
            fit(&ElasticNet { penalty: penalty(l1_ratio, lambda), ..ElasticNet::default() }, &data);
        assert_near(weight(&model, 0, 0), slope, 5e-4);
    }
}

#[test]
fn unpenalised_logistic_regression_on_one_switch_gives_the_observed_shares() {
    let switch = [vec![0.0; 4], vec![1.0; 5]].concat();
    let learner = Logistic { penalty: penalty(0.0, 0.0), ..Logistic::default() };
    let (two, _) = fit(&learner, &classes(vec![switch.clone()], 2, vec![0, 0, 0, 1, 0, 1, 1, 1, 1]));
    assert_near(weight(&two, 0, 0), 12.0_f64.ln(), 1e-6);
    let (three, _) = fit(&learner, &classes(vec![switch], 3, vec![0, 0, 1, 2, 0, 1, 2, 2, 2]));
    for (x, shares) in [(0.0, [0.5, 0.25, 0.25]), (1.0, [0.2, 0.2, 0.6])] {
        probabilities(&three, &[x])
            .into_iter()
            .zip(shares)
            .for_each(|(p, share)| assert_near(p, share, 1e-6));
    }
}

/// Correlated columns in different units, under uneven weights.
fn correlated(seed: u64, rows: usize, columns: usize) -> (Vec<Vec<f32>>, Vec<f64>, Vec<f64>) {
    let mut own = noise(seed, rows, columns + 2);
    let (shared, weights) = (own.remove(0), own.remove(0));
    let signal = mix(&own, &[(0, 2.0), (1, -1.0)], 0.5);
    for (column, unit) in own.iter_mut().zip([0.5, 1.0, 4.0].into_iter().cycle()) {
        column.iter_mut().zip(&shared).for_each(|(cell, shared)| *cell = (*cell + 2.0 * shared + 1.0) * unit);
    }
    let total: f64 = weights.iter().map(|&weight| f64::from(weight) + 1.5).sum();
    (own, signal, weights.iter().map(|&weight| (f64::from(weight) + 1.5) / total).collect())
}

/// Checks the Karush-Kuhn-Tucker conditions of one score, given each row's prediction less its answer.
fn assert_optimal(data: &Dataset, slopes: &[f64], errors: &[f64], (l1, l2): (f64, f64), scaling: Scaling) {
    let shares = data.weights.as_ref().unwrap();
    let errors = || errors.iter().zip(shares).map(|(error, share)| error * share);
    if scaling.intercept {
        assert_near(errors().sum(), 0.0, 1e-5);
    }
    for (column, slope) in data.columns.iter().zip(slopes) {
        let cells = || column.iter().map(|&cell| f64::from(cell));
        let unit = if scaling.standardize { deviation(cells(), shares, scaling.intercept) } else { 1.0 };
        let gradient = cells().zip(errors()).map(|(cell, error)| cell / unit * error).sum::<f64>();
        if *slope == 0.0 {
            assert_near(gradient, 0.0, l1 + 2e-5);
        } else {
            assert_near(gradient + l2 * slope * unit, -l1 * slope.signum(), 2e-5);
        }
    }
}

fn settings() -> impl Strategy<Value = (f64, f64, Scaling)> {
    let scaling =
        any::<(bool, bool)>().prop_map(|(intercept, standardize)| Scaling { intercept, standardize });
    (prop_oneof![Just(0.0), Just(1.0), 0.0..1.0], (-3.5..0.0).prop_map(|power| 10.0_f64.powf(power)), scaling)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_elastic_net_is_optimal(
        seed: u64, rows in 4..60_usize, columns in 2..30_usize, (ratio, lambda, scaling) in settings()
    ) {
        let (x, y, shares) = correlated(seed, rows, columns);
        let s = deviation(y.iter().copied(), &shares, true);
        let data = Dataset { weights: Some(shares), ..values(x, y.clone()) };
        let (model, _) = fit(&ElasticNet { penalty: penalty(ratio, lambda), scaling }, &data);
        let errors: Vec<f64> = (0..rows).map(|row| scores(&model, &data.row(row))[0] - y[row]).collect();
        let slopes: Vec<f64> = (0..columns).map(|feature| weight(&model, feature, 0)).collect();
        assert_optimal(&data, &slopes, &errors, (lambda * ratio, lambda * (1.0 - ratio) / s), scaling);
    }

    #[test]
    fn logistic_regression_is_optimal(
        seed: u64, rows in 8..80_usize, columns in 2..12_usize, count in 2..6_usize,
        (ratio, lambda, scaling) in settings()
    ) {
        let (x, y, shares) = correlated(seed, rows, columns);
        let labels: Vec<u16> = y.iter().map(|y| ((y + 3.5) / 7.0 * count as f64) as u16).collect();
        let data = Dataset { weights: Some(shares), ..classes(x, count, labels.clone()) };
        let (model, _) = fit(&Logistic { penalty: penalty(ratio, lambda), scaling }, &data);
        for (score, class) in (usize::from(count == 2)..count).enumerate() {
            let error = |row: usize| {
                probabilities(&model, &data.row(row))[class] - f64::from(usize::from(labels[row]) == class)
            };
            let errors: Vec<f64> = (0..rows).map(error).collect();
            let slopes: Vec<f64> = (0..columns).map(|feature| weight(&model, feature, score)).collect();
            assert_optimal(&data, &slopes, &errors, (lambda * ratio, lambda * (1.0 - ratio)), scaling);
        }
    }
}

#[test]
fn cross_validation_finds_a_sparse_signal_and_refits_at_the_curves_lowest_point() {
    let x = noise(1, 60, 40);
    let data = values(x.clone(), mix(&x, &[(3, 2.0), (17, -1.0)], 0.2));
    let (model, findings) = fit(&ElasticNet::default(), &data);
    assert_near(weight(&model, 3, 0), 2.0, 0.15);
    assert_near(weight(&model, 17, 0), -1.0, 0.15);
    assert!(findings.importance[3] > findings.importance[17] && findings.importance[17] > 0.2);

    let chosen = |name: &str| findings.facts[name].as_f64().unwrap();
    let points = findings.curves.iter().flat_map(|curve| &curve.points);
    assert_eq!(points.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0, chosen("lambda"));
    assert!(findings.curves.iter().all(|curve| curve.y.starts_with("validation")));
    let fixed =
        ElasticNet { penalty: penalty(chosen("l1_ratio"), chosen("lambda")), ..ElasticNet::default() };
    assert_eq!(fit(&fixed, &data).0, model);
}

#[test]
fn a_limit_on_terms_keeps_the_strongest() {
    let x = noise(2, 300, 8);
    let y = mix(&x, &[(1, 1.0), (2, 4.0), (5, -3.0), (6, 0.5)], 0.1);
    let limited = Penalty { max_terms: Some(2), ..Penalty::default() };
    let signs = classes(x.clone(), 2, y.iter().map(|&y| u16::from(y > 0.0)).collect());
    assert_eq!(
        support(&fit(&Logistic { penalty: limited.clone(), ..Logistic::default() }, &signs).0),
        [2, 5]
    );
    let data = values(x, y);
    let mut learner = ElasticNet { penalty: limited, ..ElasticNet::default() };
    assert_eq!(support(&fit(&learner, &data).0), [2, 5]);
    learner.penalty.l1_ratio = Some(0.0);
    assert!(refusal(&learner, &data).contains("--max-terms"));
}

#[test]
fn a_limit_on_terms_is_reached_where_many_enter_in_one_step() {
    let signal: Vec<_> = (0..8).map(|feature| (feature, 1.0 + feature as f64 / 10.0)).collect();
    let x = noise(7, 1000, 8);
    let signs = mix(&x, &signal, 0.0).iter().map(|&y| u16::from(y > 0.0)).collect();
    let penalty = Penalty { max_terms: Some(3), ..Penalty::default() };
    assert_eq!(fit(&Logistic { penalty, ..Logistic::default() }, &classes(x, 2, signs)).0.terms.len(), 3);
}

#[test]
fn groups_keep_the_search_from_rewarding_memory() {
    // Twenty subjects, each seen five times, whose features say nothing about their target.
    let rows: Vec<usize> = (0..100).map(|row| row / 5).collect();
    let x = noise(3, 20, 30);
    let mut data = values(x.clone(), mix(&x, &[], 1.0)).subset(&rows);
    let least = |data: &Dataset| {
        let curve = fit(&ElasticNet::ridge(), data).1.curves.remove(0);
        curve.points.iter().map(|point| point.1).fold(f64::INFINITY, f64::min)
    };
    assert!(least(&data) < 0.01);
    data.groups = Some(rows.iter().map(|&subject| subject as u32).collect());
    assert!(least(&data) > 0.1);
}
