//! Orthogonal matching pursuit.

use proptest::prelude::*;
use serde_json::json;
use spinney_trainer::learn::linear::Omp;

use super::*;

fn plain(sparsity: usize) -> Omp {
    Omp { sparsity: Some(sparsity), scaling: PLAIN, ..Omp::default() }
}

/// The identity beside a Hadamard matrix: 64 rows, 128 unit columns, and a coherence of 1/8.
fn two_bases() -> Vec<Vec<f32>> {
    let entry =
        |row: u32, column: u32| if (row & column).count_ones().is_multiple_of(2) { 0.125 } else { -0.125 };
    [identity(64), (0..64).map(|column| (0..64).map(|row| entry(row, column)).collect()).collect()].concat()
}

#[test]
fn on_the_identity_it_keeps_the_largest_entries_until_either_stop() {
    let data = values(identity(4), vec![3.0, -12.0, 0.0, 4.0]);
    let (model, findings) = fit(&plain(2), &data);
    assert_eq!((weight(&model, 1, 0), weight(&model, 3, 0), model.terms.len()), (-12.0, 4.0, 2));
    assert_eq!(findings.facts["selection_order"], json!(["x1", "x3"]));
    assert_eq!(findings.curves[0].points, [(0.0, 13.0), (1.0, 5.0), (2.0, 3.0)]);

    for (residual, kept) in [(13.5, vec![]), (5.5, vec![1]), (4.5, vec![1, 3]), (0.0, vec![0, 1, 3])] {
        let learner = Omp { residual: Some(residual), scaling: PLAIN, ..Omp::default() };
        assert_eq!(support(&fit(&learner, &data).0), kept);
    }
    assert!(fit(&plain(4), &data).1.notes[0].text.contains("k = 3"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn under_the_coherence_bound_every_signal_is_recovered(
        signal in prop::collection::btree_map(0..128_usize, prop_oneof![-5.0..-0.1, 0.1..5.0], 1..=4)
    ) {
        let (x, signal) = (two_bases(), Vec::from_iter(signal));
        let (model, findings) = fit(&plain(signal.len()), &values(x.clone(), mix(&x, &signal, 0.0)));
        signal.iter().for_each(|&(feature, expected)| assert_near(weight(&model, feature, 0), expected, 1e-6));
        assert_near(findings.facts["coherence"].as_f64().unwrap(), 0.125, 1e-12);
        prop_assert_eq!(&findings.facts["recovery_guaranteed"], true);
    }

    #[test]
    fn one_term_above_the_noise_bound_is_found(feature in 0..128_usize) {
        // Uniform noise of up to 1 has σ = 1/√3, and the bound is |w|(1 - μ) > 4σ√(ln d).
        let (x, size) = (two_bases(), 4.0 * (128.0_f64.ln() / 3.0).sqrt() / 0.875);
        let data = values(x.clone(), mix(&x, &[(feature, size)], 1.0));
        prop_assert_eq!(support(&fit(&plain(1), &data).0), [feature]);
    }

    #[test]
    fn the_residual_is_orthogonal_to_the_chosen_columns_whatever_their_scale(seed: u64, k in 1..10_usize) {
        let x = noise(seed, 20, 50);
        let y = mix(&x, &[(0, 1.0)], 1.0);
        let mut data = values(x, y.clone());
        let (model, findings) = fit(&plain(k), &data);
        for feature in support(&model) {
            let part = |row: usize| (y[row] - scores(&model, &data.row(row))[0]) * f64::from(data.columns[feature][row]);
            assert_near((0..20).map(part).sum(), 0.0, 1e-5);
        }
        for (column, power) in data.columns.iter_mut().zip(-25..) {
            column.iter_mut().for_each(|cell| *cell *= 2.0_f32.powi(power));
        }
        prop_assert_eq!(&fit(&plain(k), &data).1.facts["selection_order"], &findings.facts["selection_order"]);
    }
}

#[test]
fn beyond_the_bound_nothing_is_promised_and_a_decoy_can_win() {
    let x = vec![vec![1.0, 0.0, 0.0], vec![0.0, 1.0, 0.0], vec![2.0, 2.0, 1.0]];
    let (model, findings) = fit(&plain(2), &values(x, vec![1.0, 1.0, 0.0]));
    assert!(support(&model).contains(&2));
    assert_near(findings.facts["coherence"].as_f64().unwrap(), 2.0 / 3.0, 1e-12);
    assert_eq!(findings.facts["recovery_guaranteed"], false);

    // With μ = 1/8 the guarantee ends at four terms, though these five are still found.
    let (x, signal) = (two_bases(), [(1, 1.0), (9, 2.0), (70, -1.0), (99, 3.0), (120, 1.5)]);
    let (model, findings) = fit(&plain(5), &values(x.clone(), mix(&x, &signal, 0.0)));
    assert_eq!(support(&model), [1, 9, 70, 99, 120]);
    assert_eq!(findings.facts["recovery_guaranteed"], false);
}

#[test]
fn cross_validation_finds_three_of_a_thousand_columns_from_eighty_rows() {
    let x = noise(4, 80, 1000);
    let data = values(x.clone(), mix(&x, &[(5, 3.0), (500, -2.0), (999, 1.5)], 0.05));
    let (model, findings) = fit(&Omp::default(), &data);
    assert_eq!((support(&model), findings.curves[0].chosen), (vec![5, 500, 999], Some(3.0)));
    assert_eq!(support(&fit(&Omp { max_terms: Some(2), ..Omp::default() }, &data).0), [5, 500]);
}

#[test]
fn a_column_that_repeats_others_but_for_rounding_is_passed_over() {
    let mut x = noise(5, 50, 2);
    x.extend([x[0].clone(), x[0].iter().zip(&x[1]).map(|(a, b)| 0.3 * a + 0.7 * b).collect()]);
    let data = values(x.clone(), mix(&x, &[(0, 1.0), (1, -1.0)], 0.3));
    let (model, findings) = fit(&Omp { sparsity: Some(4), ..Omp::default() }, &data);
    assert!(model.terms.len() == 2 && model.terms.iter().all(|term| term.weights[0].abs() < 5.0));
    assert!(findings.notes[0].text.contains("k = 2"));
    assert_eq!(fit(&plain(1), &data).1.facts["recovery_guaranteed"], false);
}

#[test]
fn the_temperature_recovers_the_probabilities_that_drew_the_classes() {
    let x = noise(6, 4000, 3);
    for count in [2, 3] {
        let truth = |row: &[f32]| {
            let odds = [1.0, f64::from(2.0 * row[0]).exp(), f64::from(2.0 * row[1]).exp()];
            odds[..count].iter().map(|own| own / odds[..count].iter().sum::<f64>()).collect::<Vec<_>>()
        };
        let draws = mix(&x, &[], 0.5).into_iter().enumerate().map(|(row, draw)| {
            let shares = truth(&[x[0][row], x[1][row]]);
            (1..count).filter(|&class| draw + 0.5 > shares[..class].iter().sum()).count() as u16
        });
        let (model, _) = fit(&Omp::default(), &classes(x.clone(), count, draws.collect()));
        for row in [[0.8, 0.0, 0.0], [-0.5, 0.5, 0.5], [0.0, -0.7, -0.5]] {
            let pairs = probabilities(&model, &row).into_iter().zip(truth(&row));
            pairs.for_each(|(found, expected)| assert_near(found, expected, 0.06));
        }
    }
}
