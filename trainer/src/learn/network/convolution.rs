//! A network whose hidden layer is a convolution along a window's frames. It trains and rounds as any other network does.

use spinney_runtime::format::{MAX_FILTERS, MAX_LEVELS};
use spinney_runtime::window::SUMMARIES;

use super::{Inputs, Network, Shape};
use crate::learn::{Fit, Learner, Run, check};
use crate::model::fitted::Fitted;
use crate::support::error::{Setting, Training};
use crate::{Dataset, Error, Result, model};

/// A position reads about one in so many of the frames, or more where there are fewer positions. Narrower ones did worse on held-out groups.
const SHARE_OF_FRAMES: usize = 4;
/// The most parts that the positions are pooled in. They keep the order of events.
const MOST_PARTS: usize = 4;
/// The noise that is added to a channel's summaries and to the frames, in their deviations.
const NOISE: (f32, f32) = (0.3, 0.4);

/// One dense layer that is applied at several positions along frames of motion, then pooled, then one more dense layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Convolution {
    /// The channels of the window whose frames the rows are.
    pub channels: usize,
    /// A multiple of four.
    pub units: usize,
    /// About how many positions there are.
    pub positions: usize,
    /// The passes over the rows; by default, as many as a network of as many products gets.
    pub epochs: Option<usize>,
    /// How hard the weights are pulled towards zero.
    pub weight_decay: f64,
}

impl Default for Convolution {
    fn default() -> Self {
        Self { channels: 0, units: 32, positions: 9, epochs: None, weight_decay: 0.2 }
    }
}

impl Convolution {
    /// The smallest that there is.
    pub(crate) fn least(channels: usize) -> Self {
        Self { channels, units: 4, positions: 2, ..Self::default() }
    }

    /// The error for rows that are not a window's frames.
    fn needs_frames() -> Error {
        Error::settings("a convolution reads the samples of recordings, and not the rows of a table".into())
            .advise(Training::Give(&[Setting("window")]))
    }

    /// The settings that it shares with any network, and its shape on these rows.
    fn shaped(&self, data: &Dataset) -> Result<(Network, Shape)> {
        let (summaries, tracks) = (SUMMARIES * self.channels, 2 * self.channels);
        let frames =
            data.columns.len().saturating_sub(summaries).checked_div(tracks).filter(|&frames| frames > 1);
        let frames = frames.ok_or_else(Self::needs_frames)?;
        let expected = format!("a multiple of four up to {MAX_FILTERS} for a convolution");
        let is_valid = |units: usize| (4..=MAX_FILTERS).contains(&units) && units.is_multiple_of(4);
        check::setting("hidden", Some(self.units), &expected, is_valid)?;

        let width = frames.div_ceil(self.positions.clamp(1, SHARE_OF_FRAMES)).max(2).min(MAX_LEVELS / tracks);
        let steps = self.positions.max(2) - 1;
        let stride = ((frames - width + steps / 2) / steps).max(1);
        let positions = (frames - width) / stride + 1;
        let parts = MOST_PARTS.min(MAX_LEVELS / self.units - 1);
        let convolution = model::Convolution {
            span: (width * tracks) as u16,
            stride: (stride * tracks) as u16,
            positions: positions as u16,
            pooling: positions.div_ceil(parts).next_power_of_two().ilog2() as u8,
        };
        let noise =
            (0..data.columns.len()).map(|feature| if feature < summaries { NOISE.0 } else { NOISE.1 });
        let network = Network {
            hidden: vec![self.units],
            epochs: self.epochs,
            weight_decay: self.weight_decay,
            ..Network::default()
        };
        let inputs = Inputs::of_frames(data, summaries);
        Ok((network, Shape { inputs, noise: noise.collect(), convolution: Some((summaries, convolution)) }))
    }

    /// An untrained one of this shape, which costs what the trained one will.
    pub(crate) fn blank(&self, data: &Dataset) -> Result<Fitted> {
        self.shaped(data).map(|(network, shape)| network.blank_of(&shape, &data.target))
    }
}

impl Learner for Convolution {
    fn name(&self) -> &'static str {
        "convolution"
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        let (network, shape) = self.shaped(data)?;
        network.fit_of(shape, data, run)
    }
}
