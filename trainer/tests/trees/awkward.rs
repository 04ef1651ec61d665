//! What must hold for every tree learner.

use proptest::collection::vec;
use proptest::prelude::*;
use spinney_trainer::cli::wording::sentence;
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::learn::trees::{AdaBoost, Boosting, Forest};

use super::*;

fn learners(data: &Dataset) -> Vec<Box<dyn Learner>> {
    let mut learners: Vec<Box<dyn Learner>> = vec![
        Box::new(SingleTree::default()),
        Box::new(Forest::default()),
        Box::new(Forest { extra_random: true, trees: Some(9), ..Forest::default() }),
        Box::new(Boosting::default()),
    ];
    if data.target.labels().is_some() {
        learners.push(Box::new(Forest { soft_votes: true, trees: Some(9), ..Forest::default() }));
        learners.push(Box::new(AdaBoost::default()));
    }
    learners
}

fn three_classes(rows: usize) -> Dataset {
    let (a, b) = (noise(0, rows), noise(1, rows));
    let indices = a.iter().zip(noise(2, rows)).map(|(a, error)| (1.5 + a + error / 3.0) as u16).collect();
    classes(vec![a, b], indices)
}

#[test]
fn a_constant_target_is_predicted() {
    let data = values(vec![counting(30)], vec![2.5; 30]);
    for learner in learners(&data) {
        assert_all_near(&predictions(&*learner, &data, &[vec![7.0, NAN]]), &[2.5; 2], 1e-6);
    }
}

#[test]
fn constant_empty_and_duplicate_columns_do_no_harm() {
    let x: Vec<_> = (0..40).map(|row| f32::from(row >= 20)).collect();
    let data = classes(
        vec![vec![1.0; 40], vec![NAN; 40], x.clone(), x.clone()],
        x.iter().map(|&x| x as u16).collect(),
    );
    for learner in learners(&data) {
        assert_eq!(
            predictions(&*learner, &data, &data.columns),
            x.iter().map(|&x| f64::from(x)).collect::<Vec<_>>()
        );
        assert_eq!(fit(&*learner, &data).findings.importance[..2], [0.0; 2]);
    }
}

#[test]
fn heavier_rows_win_and_the_unit_of_weight_changes_nothing() {
    let mut data = classes(vec![vec![0.0; 60]], (0..60).map(|row| u16::from(row % 3 == 0)).collect());
    let weights = |unit: f64| Some((0..60).map(|row| if row % 3 == 0 { 8.0 * unit } else { unit }).collect());
    for learner in learners(&data) {
        data.weights = weights(1.0);
        assert_eq!(predictions(&*learner, &data, &[vec![0.0]]), [1.0], "{}", learner.name());
        let [small, large] =
            [1e-200, 1e200].map(|unit| Dataset { weights: weights(unit), ..three_classes(60) });
        assert_eq!(fit(&*learner, &small).fitted, fit(&*learner, &large).fitted);
    }
}

#[test]
fn the_stated_size_of_a_blob_is_its_length() {
    for data in [noisy_step(300), three_classes(300)] {
        for model in learners(&data).iter().map(|learner| model(&**learner, &data)) {
            for layout in Layout::holding(&model) {
                assert_eq!(layout.blob_bytes(&model).unwrap(), blob::encode(&model, layout).unwrap().len());
            }
        }
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    for data in [three_classes(150), noisy_step(150)] {
        for learner in learners(&data) {
            let [one, three] = [1, 3].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| fit(&*learner, &data))
            });
            assert_eq!(
                (one.fitted, one.findings, one.out_of_bag),
                (three.fitted, three.findings, three.out_of_bag)
            );
        }
    }
}

#[test]
fn bad_settings_are_refused_by_their_flag() {
    let (tree, forest, boosting) = (SingleTree::default, Forest::default, Boosting::default);
    let cases: [(&dyn Learner, &str); 14] = [
        (&SingleTree { prune: Some(f64::NAN), ..tree() }, "--prune"),
        (&SingleTree { folds: Some(1), ..tree() }, "--folds"),
        (&SingleTree { limits: depth(0), ..tree() }, "--max-depth"),
        (&SingleTree { soft_votes: true, ..tree() }, "--soft-votes"),
        (&SingleTree { impurity: Some(Default::default()), ..tree() }, "--criterion"),
        (&Forest { trees: Some(0), ..forest() }, "--trees"),
        (&Forest { max_features: Some(4), ..forest() }, "--max-features must be from 1 to 3"),
        (&Forest { sample_size: Some(0), ..forest() }, "--sample-size"),
        (&AdaBoost::default(), "--task classification"),
        (&Boosting { learning_rate: 0.0, ..boosting() }, "--learning-rate"),
        (&Boosting { row_fraction: 1.5, ..boosting() }, "--row-fraction"),
        (&Boosting { feature_fraction: f64::NAN, ..boosting() }, "--feature-fraction"),
        (&Boosting { l2: -1.0, ..boosting() }, "--l2"),
        (&Boosting { bins: 256, ..boosting() }, "--bins"),
    ];
    for (learner, flag) in cases {
        let message = sentence(&learner.fit(&noisy_step(10), Run::quiet(0)).unwrap_err().note);
        assert!(message.contains(flag), "{message}");
    }
}

#[test]
fn data_that_no_model_can_serve_is_refused() {
    let cases = [
        (values(vec![vec![]], vec![]), "no rows"),
        (values(vec![], vec![1.0]), "no features"),
        (values(vec![counting(2)], vec![0.0, 1e300]), "1e300"),
    ];
    for (data, cause) in cases {
        for learner in learners(&data) {
            assert!(learner.fit(&data, Run::quiet(0)).unwrap_err().to_string().contains(cause));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, ..seeded() })]

    #[test]
    fn small_and_extreme_data_gives_sound_answers(
        rows in vec((0..7_usize, 0..7_usize, 0..4_u16, 0..4_usize, 0..3_u32), 1..30),
        (regression, weighted, grouped) in any::<(bool, bool, bool)>(),
    ) {
        let cell = |index: usize| [NAN, f32::NEG_INFINITY, -3e38, 0.0, 1e-42, 1.0, f32::INFINITY][index];
        let (a, b, y, weights, groups): (Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>) = rows.into_iter().collect();
        let columns = [a, b].map(|column| column.into_iter().map(cell).collect()).to_vec();
        let value = |&y: &u16| [0.0, 1e-30, -7.0, 1e30][usize::from(y)];
        let mut data = if regression { values(columns, y.iter().map(value).collect()) } else { classes(columns, y) };
        data.weights = weighted.then(|| weights.into_iter().map(|index| [1e-300, 1e-9, 1.0, 1e300][index]).collect());
        data.groups = grouped.then_some(groups);
        for learner in learners(&data) {
            let findings = fit(&*learner, &data).findings;
            prop_assert!(findings.facts.values().all(|fact| fact.is_number()), "{findings:?}");
            let points = findings.curves.iter().flat_map(|curve| &curve.points).flat_map(|&(x, y)| [x, y]);
            prop_assert!(points.chain(findings.importance.iter().copied()).all(f64::is_finite), "{findings:?}");
            for answer in answers(&*learner, &data, &data.columns) {
                prop_assert!(answer.number().is_finite());
                if let Answer::Class { index, probabilities, .. } = answer {
                    prop_assert!(probabilities.iter().all(|p| (0.0..=probabilities[index]).contains(p)));
                    assert_near(probabilities.iter().sum::<f32>().into(), 1.0, 1e-5);
                }
            }
        }
    }
}
