//! What every linear learner does with data that is not a tidy matrix.

use spinney_trainer::learn::linear::{ElasticNet, Logistic, Omp};

use super::*;

fn regressors() -> [Box<dyn Learner>; 4] {
    let nets = [ElasticNet::ridge(), ElasticNet::lasso(), ElasticNet::default()];
    let [ridge, lasso, net] = nets.map(Box::new);
    [Box::new(Omp::default()), ridge, lasso, net]
}

fn classifiers() -> [Box<dyn Learner>; 2] {
    [Box::new(Omp::default()), Box::new(Logistic::default())]
}

#[test]
fn a_large_offset_costs_no_accuracy() {
    let pressure: Vec<f32> = noise(1, 200, 1)[0].iter().map(|swing| 101_325.0 + 5.0 * swing).collect();
    let y: Vec<f64> = pressure.iter().map(|&p| 0.37 * (f64::from(p) - 101_325.0)).collect();
    for learner in regressors() {
        let (model, _) = fit(&*learner, &values(vec![pressure.clone()], y.clone()));
        // One step of an `f32` at this pressure is worth 0.003.
        pressure.iter().zip(&y).for_each(|(&p, &y)| assert_near(scores(&model, &[p])[0], y, 5e-5));
    }
}

#[test]
fn a_missing_value_counts_as_the_mean() {
    let data = values(vec![vec![1.0, 2.0, 6.0, f32::NAN], vec![f32::NAN; 4]], vec![2.0, 4.0, 12.0, 6.0]);
    let (model, _) = fit(&Omp { sparsity: Some(2), ..Omp::default() }, &data);
    assert_eq!((support(&model), model.terms[0].mean, weight(&model, 0, 0)), (vec![0], 3.0, 2.0));
    assert_near(scores(&model, &[f32::NAN, 1.0])[0], 6.0, 1e-6);
}

#[test]
fn categories_get_an_indicator_each_and_need_no_order() {
    let levels = [5.0, -1.0, 9.0];
    let codes: Vec<f32> = (0..30_u8).map(|row| f32::from(row % 3)).collect();
    let mut data = values(vec![codes.clone()], codes.iter().map(|&code| levels[code as usize]).collect());
    data.features[0].categories = ["a", "b", "c"].map(String::from).to_vec();
    for learner in regressors() {
        let (model, findings) = fit(&*learner, &data);
        (0..3).for_each(|code| assert_near(scores(&model, &[code as f32])[0], levels[code], 1e-3));
        assert_eq!(findings.importance, [1.0]);
    }
    assert_eq!(fit(&Omp::default(), &data).1.facts["selection_order"][0], "x0=b");
}

#[test]
fn a_weight_of_two_is_a_row_written_twice() {
    let x = noise(2, 30, 4);
    let y = mix(&x, &[(0, 1.0), (2, -2.0)], 1.0);
    let signs = classes(x.clone(), 2, y.iter().map(|&y| u16::from(y > 0.0)).collect());
    let cases: [(&dyn Learner, _); 3] = [
        (&Omp { sparsity: Some(2), ..Omp::default() }, values(x.clone(), y.clone())),
        (&ElasticNet { penalty: penalty(0.5, 0.1), ..ElasticNet::default() }, values(x, y)),
        (&Logistic { penalty: penalty(0.5, 0.02), ..Logistic::default() }, signs),
    ];
    for (learner, mut data) in cases {
        let (repeated, _) = fit(learner, &data.subset(&(0..30).chain(0..10).collect::<Vec<_>>()));
        data.weights = Some((0..30).map(|row| if row < 10 { 2e307 } else { 1e307 }).collect());
        let (weighted, _) = fit(learner, &data);
        assert_near(scores(&weighted, &[1.0; 4])[0], scores(&repeated, &[1.0; 4])[0], 1e-5);
    }
}

#[test]
fn constant_and_repeated_columns_change_no_prediction() {
    let x = noise(3, 40, 1).remove(0);
    let data = values(vec![vec![0.1; 40], x.clone(), x.clone()], mix(&[x], &[(0, 2.0)], 0.0));
    for learner in regressors() {
        let (model, findings) = fit(&*learner, &data);
        assert!(!support(&model).contains(&0) && findings.notes.is_empty());
        assert_near(scores(&model, &[7.0, 0.5, 0.5])[0], 1.0, 1e-3);
    }
    assert_eq!(support(&fit(&ElasticNet::lasso(), &data).0), [1]);
}

#[test]
fn a_constant_target_or_no_usable_column_gives_the_mean() {
    for (x, y) in [(noise(4, 3, 2), vec![0.1; 3]), (vec![vec![1.0; 3]], vec![0.0, 0.1, 0.2])] {
        for learner in regressors() {
            let (model, findings) = fit(&*learner, &values(x.clone(), y.clone()));
            assert_eq!(model, Linear { bias: vec![0.1], terms: vec![] });
            assert!(findings.notes[0].text.contains("one answer"));
        }
    }
}

#[test]
fn separable_classes_with_one_row_or_none_get_a_finite_model() {
    let x = vec![[vec![0.0; 6], vec![5.0; 6], vec![9.0]].concat()];
    let data = classes(x, 4, [vec![0; 6], vec![1; 6], vec![3]].concat());
    let unpenalised = Box::new(Logistic { penalty: penalty(1.0, 0.0), ..Logistic::default() });
    for learner in classifiers().into_iter().chain([unpenalised as Box<dyn Learner>]) {
        let (model, findings) = fit(&*learner, &data);
        assert!(probabilities(&model, &[0.0])[0] > 0.5 && probabilities(&model, &[5.0])[1] > 0.5);
        assert!(findings.curves.iter().flat_map(|curve| &curve.points).all(|point| point.1.is_finite()));
    }
}

#[test]
fn two_rows_are_enough_for_five_folds_but_one_is_not() {
    for learner in classifiers() {
        let (model, _) = fit(&*learner, &classes(vec![vec![0.0, 1.0]], 2, vec![0, 1]));
        assert_near(probabilities(&model, &[0.5])[0], 0.5, 1e-6);
    }
    let data = Dataset { groups: Some(vec![7, 7]), ..values(vec![vec![0.0, 1.0]], vec![0.0, 1.0]) };
    for learner in regressors() {
        assert!(refusal(&*learner, &data).starts_with("one group is too little"));
    }
}

#[test]
fn what_cannot_be_fitted_is_refused_by_name() {
    let line = |x: [f32; 3], top: f64| values(vec![x.to_vec()], vec![0.0, top / 2.0, top]);
    for learner in regressors() {
        assert!(refusal(&*learner, &line([0.0, 1.0, f32::INFINITY], 1.0)).contains("`x0` holds inf"));
        assert!(refusal(&*learner, &line([0.0, 1.0, 2.0], 1e200)).contains("`target` holds 5e199"));
        assert!(refusal(&*learner, &line([0.0, 1e-42, 2e-42], 1.0)).contains("weight of `x0`"));
    }
    let (numbers, labels) = (line([0.0, 1.0, 2.0], 1.0), classes(noise(0, 2, 20), 256, vec![0, 1]));
    let net = |penalty| ElasticNet { penalty, ..ElasticNet::default() };
    let cases: [(&dyn Learner, _, _); 8] = [
        (&ElasticNet::lasso(), &labels, "--model logistic"),
        (&Logistic::default(), &numbers, "--task classification"),
        (&Logistic::default(), &labels, "5120 weights"),
        (&net(penalty(1.5, 1.0)), &numbers, "--l1-ratio must be from 0 to 1, but is 1.5"),
        (&net(penalty(1.0, f64::NAN)), &numbers, "--lambda must be"),
        (&Omp { sparsity: Some(0), ..Omp::default() }, &numbers, "--sparsity must be at least 1, but is 0"),
        (&Omp { residual: Some(-1.0), ..Omp::default() }, &numbers, "--residual must be"),
        (&Omp { folds: 1, ..Omp::default() }, &numbers, "--folds must be at least 2, but is 1"),
    ];
    for (learner, data, cause) in cases {
        assert!(refusal(learner, data).contains(cause), "{cause}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let x = noise(5, 150, 6);
    let labels = mix(&x, &[(0, 1.0)], 0.4).iter().map(|y| (y + 1.5) as u16).collect();
    let data = classes(x, 3, labels);
    for learner in classifiers() {
        let on = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| fit(&*learner, &data))
        };
        assert_eq!(on(1), on(2));
    }
}
