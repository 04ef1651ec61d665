//! The report's contents, and the operating point that it helps to choose.

mod operating_point;
mod page;

use rand::RngExt;
use spinney_trainer::data::Target;
use spinney_trainer::learn::trees::{Forest, Limits};
use spinney_trainer::learn::{Learner, Run};
use spinney_trainer::support::random;
use spinney_trainer::train::{Options, Scoring, train};
use spinney_trainer::{Dataset, Model};

/// Two classes that overlap. A fifth of the rows are of class `rare`, and lie higher.
fn overlapping(rows: usize, rare: u16, seed: u64) -> Dataset {
    let mut random = random::stream(seed, "overlapping", 0);
    let mut noise = || (0..3).map(|_| random.random_range(-1.0..1.0)).sum::<f32>();
    let column = |gap| (0..rows).map(|row| noise() + if row % 5 == 0 { gap } else { 0.0 }).collect();
    let indices = (0..rows).map(|row| if row % 5 == 0 { rare } else { 1 - rare }).collect();
    let target = Target::Classes { labels: vec!["a".into(), "b".into()], indices };
    Dataset::from_columns([1.5, 1.0].map(column).into(), target)
}

fn forest(soft_votes: bool) -> Forest {
    let limits = Limits { max_depth: Some(5), ..Limits::default() };
    Forest { trees: Some(20), limits, soft_votes, ..Forest::default() }
}

fn fit(data: &Dataset, learner: &dyn Learner) -> Model {
    train(data, learner, &Options { scoring: Scoring::Skip, ..Options::default() }, Run::quiet(0)).unwrap()
}
