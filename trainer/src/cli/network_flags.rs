//! The flags of the network.

use clap::Args;
use serde::Serialize;

use crate::search::{Family, OpenConvolution, OpenNetwork};
use crate::{Error, Result};

#[derive(Args, Clone, Serialize)]
#[command(next_help_heading = "Networks and convolutions")]
pub struct NetworkFlags {
    /// The units in each of up to two hidden layers, or 0 for none; a convolution has one layer [default: the best that fits the budget]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    hidden: Option<Vec<usize>>,
    /// The passes over the rows [default: as many as a few seconds allow]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// How hard the weights are pulled towards zero [default: chosen by validation, or 0.02 with --hidden]
    #[arg(long, value_name = "RATE", allow_negative_numbers = true)]
    weight_decay: Option<f64>,
}

impl NetworkFlags {
    /// Whether the shape is given, so that there is a network without a search.
    pub fn has_shape(&self) -> bool {
        self.hidden.is_some()
    }

    /// Takes the flags, for a network.
    pub fn take_network(&mut self) -> Family {
        Family::Network(self.take(2))
    }

    /// Takes the flags, for a convolution.
    pub fn take_convolution(&mut self) -> Result<Family> {
        let network = self.take(4);
        if network.hidden.as_ref().is_some_and(|layers| layers.len() != 1) {
            return Err(Error::setting("hidden", "takes one number above 0 for a convolution".into()));
        }
        Ok(Family::Convolution(OpenConvolution { network, ..OpenConvolution::default() }))
    }

    /// The units are rounded up to a multiple.
    fn take(&mut self, multiple: usize) -> OpenNetwork {
        let hidden = self.hidden.take().map(|layers| {
            layers
                .into_iter()
                .filter(|&units| units > 0)
                .map(|units| units.next_multiple_of(multiple))
                .collect()
        });
        OpenNetwork {
            hidden,
            epochs: self.epochs.take(),
            weight_decay: self.weight_decay.take(),
            ..OpenNetwork::default()
        }
    }
}
