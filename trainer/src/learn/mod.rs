//! The learners. Each takes a [`Dataset`] and gives a [`Fitted`] model with what it found out.

pub(crate) mod check;
pub mod linear;
pub mod network;
mod quantise;
pub mod region;
pub mod stepwise;
pub mod threshold;
pub mod trees;

use crate::model::fitted::{Fitted, FittedBody, answer};
use crate::model::{Budget, Findings, Layout, Model};
use crate::score::Promise;
use crate::support::progress::Progress;
use crate::{Dataset, Result};

/// An algorithm with its settings.
pub trait Learner: Sync {
    /// The name that users know it by.
    fn name(&self) -> &'static str;

    /// Whether the learner predicts values alone, so that a target of whole numbers is not classes.
    fn only_regresses(&self) -> bool {
        false
    }

    /// Whether its fits come with out-of-bag predictions, so that no rows need be held out for a score.
    fn scores_out_of_bag(&self) -> bool {
        false
    }

    /// The limits that the learner's models are made to keep.
    fn budget(&self) -> Budget {
        Budget::default()
    }

    /// The layout in which a finished model of this learner keeps them, if it has any.
    fn layout_for(&self, _model: &Model) -> Result<Option<Layout>> {
        Ok(None)
    }

    /// Refuses rows on which not even the learner's smallest model keeps its limits, in far less time than a fit takes.
    fn check_limits(&self, _data: &Dataset, _run: Run<'_>) -> Result<()> {
        Ok(())
    }

    /// A learner of this body for a window, if it searches and the body is among those that it may make.
    fn for_windows(&self, _sketch: Sketch) -> Option<Box<dyn Learner>> {
        None
    }

    /// Checks the settings, chooses those left open from `data` alone, and fits on all of `data`.
    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit>;
}

/// A body that is tried on a window. It shrinks where the limits have no room for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sketch {
    /// Whichever a search finds best, of those that read features.
    Open,
    /// A forest.
    Forest,
    /// Boosted trees.
    Boosting,
    /// A network with one hidden layer.
    Network {
        /// The units in that layer.
        units: usize,
    },
    /// A convolution along frames of motion.
    Convolution {
        /// The window's channels.
        channels: usize,
        /// The units at each position.
        units: usize,
        /// About how many positions there are.
        positions: usize,
    },
}

/// A learner with a budget that sets no limit on size or time, but names a core or a format.
pub struct ForDevice {
    /// The learner.
    pub learner: Box<dyn Learner>,
    /// The budget.
    pub budget: Budget,
}

impl Learner for ForDevice {
    fn name(&self) -> &'static str {
        self.learner.name()
    }

    fn only_regresses(&self) -> bool {
        self.learner.only_regresses()
    }

    fn scores_out_of_bag(&self) -> bool {
        self.learner.scores_out_of_bag()
    }

    fn budget(&self) -> Budget {
        self.budget
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        self.learner.fit(data, run)
    }
}

/// What every fit is given beside its data.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    /// Decides every random choice.
    pub seed: u64,
    /// Where progress goes.
    pub progress: &'a dyn Progress,
    /// Adds to a model all that it will carry beside its body, such as a window, so that a budget can count that too.
    pub complete: &'a (dyn Fn(&mut Model) + Sync),
    /// Refuses a complete model that the caller would not save, so that a search can take its next candidate.
    pub accept: &'a (dyn Fn(&Model) -> Result<()> + Sync),
    /// The share of its usual work that a search may do. A model that only gives a score needs less.
    pub effort: f64,
}

impl Run<'static> {
    /// A run that reports no progress.
    pub fn quiet(seed: u64) -> Self {
        Self { seed, progress: &(), complete: &|_| (), accept: &|_| Ok(()), effort: 1.0 }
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
    /// From learners that round their own numbers: how the fit did on its rows before that.
    pub promise: Option<Promise>,
}

impl Fit {
    /// Refuses a `model` of `data` that falls clearly short of this fit. `fitted_on` has the same rows as the learner
    /// saw them.
    pub fn check(&self, fitted_on: &Dataset, model: &Model, data: &Dataset) -> Result<()> {
        let promise = match &self.fitted.body {
            FittedBody::Ensemble(trees) => Some(Promise::of_fit_by_rows(fitted_on, |rows| {
                let scores =
                    trees.scores(rows.len(), |place, feature| fitted_on.columns[feature][rows[place]]);
                scores.iter().map(|scores| answer(self.fitted.link, scores)).collect()
            })),
            FittedBody::Rounded(_) => self.promise,
        };
        promise.map_or(Ok(()), |promise| promise.check(model, &data.subset(&Promise::sample(data))))
    }
}
