//! The learners. Each takes a [`Dataset`] and gives a [`Fitted`] model with what it found out.

pub mod linear;
mod name_order;
pub mod threshold;
pub mod trees;

pub use name_order::InNameOrder;

use crate::model::Findings;
use crate::model::fitted::Fitted;
use crate::support::progress::Progress;
use crate::{Dataset, Result};

/// An algorithm with its settings.
pub trait Learner: Sync {
    /// The name that `--model` takes.
    fn name(&self) -> &'static str;

    /// Whether the learner predicts values alone, so that a target of whole numbers is not classes.
    fn only_regresses(&self) -> bool {
        false
    }

    /// The flash budget in bytes that the learner's models are made for, if there is one.
    fn budget(&self) -> Option<usize> {
        None
    }

    /// Checks the settings, chooses those left open from `data` alone, and fits on all of `data`.
    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit>;
}

/// What every fit is given beside its data.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// Decides every random choice.
    pub seed: u64,
    /// Where progress goes.
    pub progress: &'a dyn Progress,
    /// Where the rows are a window's features, the bytes that the window will add to the blob.
    pub window_bytes: Option<usize>,
}

impl Run<'static> {
    /// A run that reports no progress.
    pub fn quiet(seed: u64) -> Self {
        Self { seed, progress: &(), window_bytes: None }
    }
}

/// What a learner gives back.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The model.
    pub fitted: Fitted,
    /// The settings it chose, the curves behind them, and the features' importance.
    pub findings: Findings,
    /// From learners that bag: each row's class index or value according to the trees that saw
    /// neither it nor its group, or `None` for a row that every tree saw.
    pub out_of_bag: Option<Vec<Option<f64>>>,
}
