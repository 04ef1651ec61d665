//! The flags of the network.

use clap::Args;
use serde::Serialize;

use crate::search::{Family, OpenNetwork};

#[derive(Args, Clone, Serialize)]
#[command(next_help_heading = "Networks")]
pub struct NetworkFlags {
    /// The units in each of up to two hidden layers, or 0 for none [default: the best that fits the budget]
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

    /// Takes the flags.
    pub fn take_family(&mut self) -> Family {
        let hidden = self.hidden.take().map(|layers| {
            layers.into_iter().filter(|&units| units > 0).map(|units| units.next_multiple_of(2)).collect()
        });
        Family::Network(OpenNetwork {
            max_inputs: None,
            hidden,
            epochs: self.epochs.take(),
            weight_decay: self.weight_decay.take(),
        })
    }
}
