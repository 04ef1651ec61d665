//! Models made for a budget.

mod promise;
mod rare;
mod search;

use rand::RngExt;
use spinney_trainer::data::Target;
use spinney_trainer::export::{Layout, blob};
use spinney_trainer::learn::{Learner, Run};
use spinney_trainer::model::Budget;
use spinney_trainer::search::{Family, Search};
use spinney_trainer::support::random;
use spinney_trainer::train::{Options, Scoring, train};
use spinney_trainer::{Dataset, Model, Result};

/// Four features in 0..1, a twentieth of the last missing, and a target that `answer` makes of a row and of noise in 0..1.
fn generated(rows: usize, classes: usize, seed: u64, answer: impl Fn(&[f32], f64) -> f64) -> Dataset {
    let mut random = random::stream(seed, "test data", 0);
    let mut columns: Vec<Vec<f32>> = (0..4).map(|_| (0..rows).map(|_| random.random()).collect()).collect();
    let row = |index: usize| columns.iter().map(|column| column[index]).collect::<Vec<_>>();
    let answers: Vec<f64> = (0..rows).map(|index| answer(&row(index), random.random())).collect();
    columns[3].iter_mut().step_by(20).for_each(|cell| *cell = f32::NAN);
    let target = if classes == 0 {
        Target::Values(answers)
    } else {
        let indices =
            answers.iter().map(|answer| (answer * classes as f64).clamp(0.0, classes as f64 - 1.0) as u16);
        Target::Classes {
            labels: (0..classes).map(|class| format!("class {class}")).collect(),
            indices: indices.collect(),
        }
    };
    Dataset::from_columns(columns, target)
}

/// A smooth surface in about 0..1.
fn wave(row: &[f32], noise: f64) -> f64 {
    f64::from(0.45 + 0.3 * libm::sinf(7.0 * row[0] * row[1]) + 0.3 * (row[2] - 0.5)) + 0.05 * noise
}

/// The size of the blob that `trainer export model.bin` writes.
fn bytes(model: &Model) -> usize {
    blob::encode(model, Layout::shipped(model)).unwrap().len()
}

/// With less effort than a user's search, since what is tested holds at any.
fn brief() -> Run<'static> {
    Run { effort: 0.05, ..Run::quiet(0) }
}

fn fit(data: &Dataset, learner: &dyn Learner) -> Result<Model> {
    train(data, learner, &Options { scoring: Scoring::Skip, ..Options::default() }, brief())
}

fn within(flash: usize, family: Option<Family>) -> Search {
    Search { family, budget: Budget::of_blob(flash), ..Search::default() }
}
