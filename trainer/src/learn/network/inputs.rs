//! How the values of a row become a network's levels.

use spinney_runtime::format::{MAX_LEVELS, TOP_ACTIVATION};

use crate::Dataset;
use crate::learn::quantise::{for_categories, for_crowds, for_numbers};
use crate::learn::stepwise::Stepwise;
use crate::model::{Quantiser, Source};

/// The levels in one deviation of an input, at least. So 12 bits hold eight deviations either way.
pub(super) const LEVELS_A_DEVIATION: f64 = 128.0;

/// A network's inputs, most telling first where some may have to go.
pub(crate) struct Inputs(Vec<Quantiser>);

fn for_a_number(data: &Dataset, feature: usize) -> Quantiser {
    for_numbers(feature, &data.columns[feature], TOP_ACTIVATION, LEVELS_A_DEVIATION)
}

impl Inputs {
    pub fn new(data: &Dataset) -> Self {
        let mut features = Stepwise::new(data).ranking(MAX_LEVELS);
        if features.is_empty() {
            features.push(0);
        }
        let quantisers = |feature: usize| match data.features[feature].categories.len() {
            0..=2 => [
                vec![for_a_number(data, feature)],
                for_crowds(feature, &data.columns[feature], TOP_ACTIVATION),
            ]
            .concat(),
            count => for_categories(feature, count).collect(),
        };
        Self(features.into_iter().flat_map(quantisers).take(MAX_LEVELS).collect())
    }

    /// One for each feature of a row of frames. Only the first so many have scales of their own on a device.
    pub(super) fn of_frames(data: &Dataset, summaries: usize) -> Vec<Quantiser> {
        let middle = i32::from(TOP_ACTIVATION / 2 + 1);
        let of_a_frame = |feature| Quantiser {
            feature: feature as u16,
            source: Source::Number,
            exponent: 0,
            offset: -middle,
        };
        let frames = (summaries..data.columns.len()).map(of_a_frame);
        (0..summaries).map(|feature| for_a_number(data, feature)).chain(frames).collect()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The first so many, in row order.
    pub(super) fn first(&self, count: usize) -> Vec<Quantiser> {
        let mut inputs = self.0[..count.clamp(1, self.0.len())].to_vec();
        inputs.sort_by_key(|input| input.feature);
        inputs
    }
}
