//! Turns `--model` and its flags into a learner.
//!
//! A learner takes the flags that it uses out of these structs. Whatever is left does not apply to it.

use crate::learn::{ForDevice, Learner};
use crate::model::Layout;
use crate::search::{DEFAULT_BLOB, Family, Search};
use crate::train::like::Deployed;
use crate::{Error, Result};
use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::Value;

use super::budget_flags::BudgetFlags;
use super::linear_flags::LinearFlags;
use super::network_flags::NetworkFlags;
use super::tree_flags::TreeFlags;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    /// The best of several families that keeps the limits, with a --blob of 32K by default
    Auto,
    /// One tree, pruned by cross-validation
    Tree,
    /// Trees on bootstrap samples
    Bagging,
    /// Bagged trees that draw features at each split
    Forest,
    /// AdaBoost, for classes
    Adaboost,
    /// Gradient-boosted trees
    Gbdt,
    /// A small network in integers
    Network,
    /// One convolution along the frames of a window, in integers
    Convolution,
    /// A few linear terms, by orthogonal matching pursuit
    Omp,
    /// Linear regression with an L2 penalty
    Ridge,
    /// Linear regression with an L1 penalty
    Lasso,
    /// Linear regression with both penalties
    ElasticNet,
    /// Logistic regression, for classes
    Logistic,
}

#[derive(Args, Clone, Serialize)]
#[command(next_help_heading = "Learner")]
pub struct LearnerFlags {
    /// The kind of model
    #[arg(long, value_name = "KIND", default_value = "auto")]
    #[serde(skip)]
    model: Kind,
    /// The number of cross-validation folds, where a setting is chosen by them
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    #[command(flatten)]
    #[serde(skip)]
    budget: BudgetFlags,
    #[command(flatten)]
    #[serde(flatten)]
    trees: TreeFlags,
    #[command(flatten)]
    #[serde(flatten)]
    network: NetworkFlags,
    #[command(flatten)]
    #[serde(flatten)]
    linear: LinearFlags,
}

impl LearnerFlags {
    /// `graded` says that the operating point will be moved. A `deployed` model gives the layout, and the limits that
    /// no flag does.
    pub fn into_learner(mut self, graded: bool, deployed: Option<&Deployed>) -> Result<Box<dyn Learner>> {
        let (limits, layout) = (deployed.map(Deployed::budget).transpose()?, deployed.map(Deployed::layout));
        let (kind, mut budget) = (self.model, self.budget.over(limits.unwrap_or_default())?);
        let is_open = matches!(kind, Kind::Auto | Kind::Convolution)
            || kind == Kind::Network && !self.network.has_shape();
        if is_open && !budget.limits_size() {
            budget.blob = Some(DEFAULT_BLOB);
        }
        if kind == Kind::Network && budget.format == Some(1) {
            return Err(Error::settings("--format 1 cannot hold a network".into()));
        }
        if kind == Kind::Convolution && !budget.allows_format_3() {
            return Err(Error::setting("format", "must be 3 to hold a convolution".into()));
        }
        let searches = budget.needs_search();
        let mut family = match kind {
            Kind::Auto => None,
            Kind::Network => Some(self.network.take_network()),
            Kind::Convolution => Some(self.network.take_convolution()?),
            Kind::Tree | Kind::Bagging | Kind::Forest | Kind::Adaboost | Kind::Gbdt => {
                Some(self.trees.take_family(kind, &mut self.folds, searches))
            }
            Kind::Omp | Kind::Ridge | Kind::Lasso | Kind::ElasticNet | Kind::Logistic => {
                Some(self.linear.take_family(kind, &mut self.folds))
            }
        };
        if let Some(Family::Boosting { regular, settings, .. }) = &mut family {
            *regular = layout
                .map_or(budget.cycles.is_some() || budget.cpu.is_some(), |layout| layout == Layout::Regular)
                && budget.allows_format_2()
                && settings.limits.max_leaves.is_none();
        }
        let learner: Box<dyn Learner> = match family {
            Some(family) if !searches => Box::new(ForDevice { learner: family.learner(), budget }),
            family => Box::new(Search { family, budget, layout, graded }),
        };
        let hint = if kind == Kind::Auto { ", which chooses its own settings; name a --model" } else { "" };
        match self.first_flag_left() {
            Some(flag) => {
                Err(Error::settings(format!("--{flag} does not apply to --model {}{hint}", learner.name())))
            }
            None => Ok(learner),
        }
    }

    fn first_flag_left(&self) -> Option<String> {
        let Value::Object(flags) = serde_json::to_value(self).ok()? else { return None };
        let (field, _) =
            flags.into_iter().find(|(_, value)| !matches!(value, Value::Null | Value::Bool(false)))?;
        Some(field.replace('_', "-"))
    }
}
