//! The families of models that a search looks through.

use crate::learn::Learner;
use crate::learn::linear::{ElasticNet, Logistic, Omp, Penalty};
use crate::learn::network::{Convolution, Network};
use crate::learn::trees::{AdaBoost, Boosting, Forest, SingleTree};
use crate::model::Budget;

/// A learner with the settings that the user gave. The search chooses those that are open.
#[derive(Clone, Debug)]
pub enum Family {
    /// Gradient boosting.
    Boosting {
        /// The settings.
        settings: Boosting,
        /// Whether the trees are trained to a regular shape.
        regular: bool,
        /// Whether the search may change the learning rate.
        open_rate: bool,
        /// Whether the search may change the shares of rows and features.
        open_sampling: bool,
    },
    /// One tree.
    Tree(SingleTree),
    /// A forest, or bagging.
    Forest(Forest),
    /// AdaBoost.
    AdaBoost(AdaBoost),
    /// A network.
    Network(OpenNetwork),
    /// A convolution, which only a window model can have.
    Convolution(OpenConvolution),
    /// OMP.
    Omp(Omp),
    /// Ridge, LASSO or the elastic net.
    ElasticNet(ElasticNet),
    /// Logistic regression.
    Logistic(Logistic),
}

/// The settings of a [`Network`] that the user gave.
#[derive(Clone, Debug, Default)]
pub struct OpenNetwork {
    /// The units in each hidden layer.
    pub hidden: Option<Vec<usize>>,
    /// The passes over the rows.
    pub epochs: Option<usize>,
    /// How hard the weights are pulled towards zero.
    pub weight_decay: Option<f64>,
    /// The most units in a layer, where they are open.
    pub most_units: Option<usize>,
    /// What is added to each input in training, in its deviations within a class.
    pub noise: Option<f64>,
}

/// The settings of a [`Convolution`] that are given.
#[derive(Clone, Debug, Default)]
pub struct OpenConvolution {
    /// Those that the user gave, as for any network.
    pub network: OpenNetwork,
    /// The channels of the window whose frames the rows are, once that is known.
    pub channels: usize,
    /// About how many positions there are.
    pub positions: usize,
}

impl Family {
    /// Boosting's defaults in a search, whose large steps need a stronger penalty.
    pub fn boosting_defaults() -> Boosting {
        Boosting { l2: 1.0, ..Boosting::default() }
    }

    /// Boosting with all of its settings open.
    pub fn boosting(regular: bool) -> Self {
        Self::Boosting { settings: Self::boosting_defaults(), regular, open_rate: true, open_sampling: true }
    }

    /// Those that a search looks through by default. Each wins on some data.
    ///
    /// Trees of a free shape score no better than regular ones in ten times the cycles. They take part where regular
    /// ones cannot: in format 1, and where the data `is_fine` beyond a regular tree's thresholds. Logistic regression takes
    /// too long unless the data `is_small` in classes and features, and OMP classifies too.
    pub(super) fn all_for(budget: &Budget, is_fine: bool, is_small: bool) -> Vec<Self> {
        let (is_new, may_compute) = (budget.allows_format_2(), budget.comparisons.is_none());
        let linear = if is_small {
            let penalty = Penalty { lambda: Some(1e-3), l1_ratio: Some(0.5), ..Penalty::default() };
            Self::Logistic(Logistic { penalty, ..Logistic::default() })
        } else {
            Self::Omp(Omp { folds: 3, ..Omp::default() })
        };
        let families = [
            (is_new, Self::boosting(true)),
            (!is_new || is_fine, Self::boosting(false)),
            (is_new && may_compute, Self::Network(OpenNetwork::default())),
            (true, Self::Tree(SingleTree::default())),
            (true, Self::Forest(Forest { extra_random: true, ..Forest::default() })),
            (may_compute, linear),
        ];
        families.into_iter().filter_map(|(takes_part, family)| takes_part.then_some(family)).collect()
    }

    /// The family's learner, as it is without a budget.
    pub fn learner(&self) -> Box<dyn Learner> {
        match self.clone() {
            Self::Boosting { settings, .. } => Box::new(settings),
            Self::Tree(tree) => Box::new(tree),
            Self::Forest(forest) => Box::new(forest),
            Self::AdaBoost(adaboost) => Box::new(adaboost),
            Self::Network(open) => Box::new(open.over(Network::default())),
            Self::Convolution(open) => Box::new(open.with_units(Convolution::default().units)),
            Self::Omp(omp) => Box::new(omp),
            Self::ElasticNet(net) => Box::new(net),
            Self::Logistic(logistic) => Box::new(logistic),
        }
    }
}

impl OpenNetwork {
    /// These settings, and those of `defaults` where they are open.
    pub(super) fn over(&self, defaults: Network) -> Network {
        let weight_decay = self.weight_decay.unwrap_or(defaults.weight_decay);
        Network {
            hidden: self.hidden.clone().unwrap_or(defaults.hidden),
            epochs: self.epochs,
            weight_decay,
            noise: self.noise.unwrap_or(defaults.noise),
            ..defaults
        }
    }
}

impl OpenConvolution {
    /// These settings, with so many units unless the user gave a number.
    pub(super) fn with_units(&self, units: usize) -> Convolution {
        let (Self { network, channels, positions }, defaults) = (self, Convolution::default());
        Convolution {
            channels: *channels,
            positions: *positions,
            units: network.hidden.iter().flatten().copied().next().unwrap_or(units),
            epochs: network.epochs,
            weight_decay: network.weight_decay.unwrap_or(defaults.weight_decay),
        }
    }
}
