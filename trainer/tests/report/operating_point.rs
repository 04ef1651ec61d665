use std::sync::Mutex;

use spinney_runtime::Model as Blob;
use spinney_trainer::Result;
use spinney_trainer::cli::wording::sentence;
use spinney_trainer::export::{Optimize, Predictor, blob};
use spinney_trainer::learn::Fit;
use spinney_trainer::learn::linear::Logistic;
use spinney_trainer::learn::trees::{AdaBoost, Boosting, SingleTree};
use spinney_trainer::model::fitted::{Fitted, FittedBody, FittedEnsemble, FittedTrees};
use spinney_trainer::model::{Link, Metrics};
use spinney_trainer::score::Validation;
use spinney_trainer::train::operating_point::{Aim, Goal};

use super::*;

fn learners() -> [Box<dyn Learner>; 5] {
    [
        Box::new(forest(false)),
        Box::new(forest(true)),
        Box::new(Boosting::default()),
        Box::new(AdaBoost::default()),
        Box::new(Logistic::default()),
    ]
}

fn aiming(goal: Goal, positive: Option<&str>) -> Options<'static> {
    Options { aim: Some(Aim { goal, positive: positive.map(str::to_owned) }), ..Options::default() }
}

fn aimed(data: &Dataset, learner: &dyn Learner, goal: Goal, positive: Option<&str>) -> Result<Model> {
    train(data, learner, &Options { scoring: Scoring::Skip, ..aiming(goal, positive) }, Run::quiet(0))
}

fn probabilities(model: &Model, data: &Dataset, class: usize) -> Vec<f64> {
    let answers = Predictor::new(model).unwrap().answers_by_column(&data.columns).unwrap();
    answers.iter().map(|answer| answer.probability(class)).collect()
}

#[test]
fn the_runtime_says_positive_just_where_the_plain_model_reaches_the_threshold() {
    for (learner, rare) in learners().iter().flat_map(|learner| [(learner, 0), (learner, 1)]) {
        let (data, test) = (overlapping(300, rare, 1), overlapping(500, rare, 2));
        let plain = probabilities(&fit(&data, &**learner), &test, rare.into());
        for threshold in [0.15, 0.5, 0.55] {
            let model = aimed(&data, &**learner, Goal::Threshold(threshold), None).unwrap();
            for layout in [Optimize::Speed, Optimize::Size] {
                let bytes = blob::encode(&model, layout).unwrap();
                let blob = Blob::from_bytes(&bytes).unwrap();
                for (row, &probability) in plain.iter().enumerate() {
                    let positive = blob.classify(&test.row(row)).unwrap() == usize::from(rare);
                    assert_eq!(
                        positive,
                        probability as f32 >= threshold as f32,
                        "{} at {probability}",
                        learner.name()
                    );
                }
            }
            let moved = model.operating_point.unwrap();
            assert_eq!((moved.positive, moved.threshold), (rare.into(), threshold));
            let undone = probabilities(&model.unmoved().unwrap(), &test, rare.into());
            assert!(undone.iter().zip(&plain).all(|(a, b)| (a - b).abs() < 1e-5));
        }
    }
}

#[test]
fn new_rows_are_found_at_about_the_recall_that_was_asked_for() {
    let (data, test) = (overlapping(1500, 1, 1), overlapping(5000, 1, 2));
    let recall = |model: &Model| match Predictor::new(model).unwrap().evaluate(&test).unwrap() {
        Metrics::Classification(metrics) => metrics.classes[1].recall.unwrap(),
        Metrics::Regression(_) => panic!("not classes"),
    };
    for learner in &learners()[1..] {
        let aimed = aimed(&data, &**learner, Goal::MinRecall(0.9), None).unwrap();
        let (plain, moved) = (recall(&fit(&data, &**learner)), recall(&aimed));
        // 300 positive rows fix a recall of 0.9 to within 0.05, at three standard errors.
        assert!(plain < 0.75 && (0.85..0.95).contains(&moved), "{}: {plain}, {moved}", learner.name());
    }
}

/// Remembers the first column of each data set that it is given.
#[derive(Default)]
struct Spy(Mutex<Vec<Vec<f32>>>);

impl Learner for Spy {
    fn name(&self) -> &'static str {
        "spy"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        self.0.lock().unwrap().push(data.columns[0].clone());
        forest(true).fit(data, run)
    }
}

#[test]
fn the_rows_that_give_the_score_play_no_part_in_choosing_its_threshold() {
    let (data, spy) = (overlapping(200, 1, 1), Spy::default());

    let score = train(&data, &spy, &aiming(Goal::MinRecall(0.8), None), Run::quiet(0))
        .unwrap()
        .training
        .score
        .unwrap();
    assert_eq!((score.source.as_str(), score.metrics.rows()), ("held-out", 40));

    // One fit and five folds make the saved model, and as many the one that is scored.
    let held_out = data.subset(&Validation::for_score(&data, 0).folds()[0].test);
    let seen = spy.0.into_inner().unwrap();
    let blind = seen.iter().filter(|column| column.iter().all(|value| !held_out.columns[0].contains(value)));
    // The folds of the saved model are those of the score, so one of them is blind too.
    assert_eq!((seen.len(), blind.count()), (12, 7));
}

/// Always gives log-odds of 0.001, which rounding spreads over all 32 bits.
struct Constant;

impl Learner for Constant {
    fn name(&self) -> &'static str {
        "constant"
    }

    fn fit(&self, _: &Dataset, _: Run<'_>) -> Result<Fit> {
        let ensemble =
            FittedEnsemble { bias: vec![0.001], trees: FittedTrees::Numbers(vec![]), tolerance: 0.0 };
        let fitted = Fitted { link: Some(Link::Sigmoid), body: FittedBody::Ensemble(ensemble) };
        Ok(Fit { fitted, findings: Default::default(), out_of_bag: None, promise: None })
    }
}

#[test]
fn an_offset_never_overflows_the_scores() {
    let data = overlapping(10, 1, 1);
    let model = aimed(&data, &Constant, Goal::Threshold(0.9), Some("b")).unwrap();
    assert!((probabilities(&model, &data, 1)[0] - 0.1).abs() < 1e-3);
}

#[test]
fn what_cannot_be_moved_is_refused_with_the_cause() {
    let refusal = |learner: &dyn Learner, aim, positive, data: &Dataset| {
        sentence(&aimed(data, learner, aim, positive).unwrap_err().note)
    };
    let (data, half) = (overlapping(100, 1, 1), Goal::Threshold(0.5));
    let values = Dataset::from_columns(vec![vec![1.0]], Target::Values(vec![1.0]));
    for (message, cause) in [
        (refusal(&Constant, Goal::Threshold(f64::NAN), None, &data), "below 1"),
        (refusal(&Constant, Goal::MinRecall(95.0), None, &data), "at most 1"),
        (refusal(&Constant, half, Some("c"), &data), "--positive \"c\""),
        (refusal(&Constant, half, None, &values), "two classes"),
        (refusal(&Constant, Goal::MinRecall(0.9), None, &data), "every row"),
        (refusal(&Constant, Goal::MinRecall(0.9), None, &overlapping(5, 1, 1)), "at least two rows"),
        (refusal(&SingleTree::default(), half, None, &data), "one tree"),
    ] {
        assert!(message.contains(cause), "{message}");
    }
}
