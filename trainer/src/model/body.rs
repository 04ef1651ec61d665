//! What computes a model's scores.

use super::{Convolution, Ensemble, Linear, Network};

/// What computes a model's scores.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// Trees that add integers.
    Ensemble(Ensemble),
    /// A weighted sum of features.
    Linear(Linear),
    /// A small network in integers.
    Network(Network),
    /// Nothing: the model has no target, and only a familiar region.
    Empty,
}

impl Body {
    /// The trees, if it is trees.
    pub fn ensemble(&self) -> Option<&Ensemble> {
        match self {
            Self::Ensemble(ensemble) => Some(ensemble),
            Self::Linear(_) | Self::Network(_) | Self::Empty => None,
        }
    }

    /// The shape of its convolution, if it is one.
    pub fn convolution(&self) -> Option<Convolution> {
        if let Self::Network(network) = self { network.convolution } else { None }
    }

    /// The power of two that one unit of a score stands for, or `None` where scores are floats.
    pub fn exponent(&self) -> Option<i8> {
        match self {
            Self::Ensemble(Ensemble { exponent, .. }) | Self::Network(Network { exponent, .. }) => {
                Some(*exponent)
            }
            Self::Linear(_) => None,
            Self::Empty => Some(0),
        }
    }

    /// The input of each split, term or level.
    pub fn reads(&self) -> Vec<u16> {
        match self {
            Self::Ensemble(ensemble) => ensemble.cuts().map(|cut| cut.feature).collect(),
            Self::Linear(linear) => linear.terms.iter().map(|term| term.feature).collect(),
            Self::Network(network) => network.inputs.iter().map(|input| input.feature).collect(),
            Self::Empty => Vec::new(),
        }
    }

    pub(super) fn renumber(&mut self, renumber: impl Fn(&mut u16)) {
        match self {
            Self::Ensemble(ensemble) => {
                let cuts = ensemble.trees.iter_mut().flat_map(|member| member.tree.cuts_mut());
                cuts.for_each(|cut| renumber(&mut cut.feature));
            }
            Self::Linear(linear) => {
                linear.terms.iter_mut().for_each(|term| renumber(&mut term.feature));
                linear.terms.sort_by_key(|term| term.feature);
            }
            // Frames have their own order.
            Self::Network(Network { convolution: Some(_), .. }) | Self::Empty => {}
            Self::Network(network) => {
                network.inputs.iter_mut().for_each(|input| renumber(&mut input.feature));
                // Inputs in row order need no table of their features in a header.
                let mut order: Vec<_> = (0..network.inputs.len()).collect();
                order.sort_by_key(|&input| network.inputs[input].feature);
                network.inputs = order.iter().map(|&input| network.inputs[input]).collect();
                for weights in network.layers.iter_mut().take(1).flat_map(|layer| &mut layer.weights) {
                    *weights = order.iter().map(|&input| weights[input]).collect();
                }
            }
        }
    }
}
