//! The hash by which firmware knows that a model takes its rows and gives its labels.

use spinney_runtime::format::crc32;

use super::window::{Channel, Window};
use super::{Model, Output};

impl Model {
    /// A hash of all that firmware assumes: the names and order of features, categories and labels, or the
    /// target's name. With a window, its settings and channels stand for the features, which firmware never sees.
    pub fn fingerprint(&self) -> u32 {
        let mut assumed = self.window.as_ref().map_or_else(
            || {
                encoded(
                    self.features
                        .iter()
                        .map(|feature| (&feature.name, &feature.categories))
                        .collect::<Vec<_>>(),
                )
            },
            Window::assumed,
        );
        assumed.extend(encoded(self.output.labels()));
        if self.output == Output::Value && self.fingerprints_target {
            assumed.extend(encoded(&self.target));
        }
        crc32(&assumed)
    }
}

impl Window {
    /// A scale that the trainer picked counts as 1, since firmware never sees it.
    fn assumed(&self) -> Vec<u8> {
        let seen = |channel: &Channel| if channel.picked { 1.0 } else { channel.scale };
        let scales: Vec<_> = self.channels.iter().map(|channel| Channel::split(seen(channel))).collect();
        let channels: Vec<_> = self
            .channels
            .iter()
            .zip(&scales)
            .map(|(channel, (exponent, _))| (&channel.name, exponent))
            .collect();
        let mut assumed = encoded((0_u8, self.length, self.hop, self.vote, channels));
        if scales.iter().any(|(_, multiplier)| !multiplier.is_power_of_two()) {
            assumed.extend(encoded(scales));
        }
        assumed.extend(self.events.iter().flat_map(|events| encoded(&events.background)));
        assumed
    }
}

fn encoded(value: impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(&value).expect("strings and numbers serialise")
}
