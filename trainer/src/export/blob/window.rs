//! The part of a blob that describes a window.

use spinney_runtime::window::{MARKER, Recipe};

use crate::model::window::{Measure, Window};

impl Window {
    /// The blob's window section.
    pub(crate) fn section(&self) -> Vec<u8> {
        let mut bytes = vec![MARKER, self.channels.len() as u8, self.vote];
        bytes.extend([self.length, self.hop].into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(self.channels.iter().map(|channel| channel.exponent as u8));
        for Recipe { kind, channel, fraction, detail, segment } in self.measures.iter().map(Measure::recipe) {
            bytes.extend([kind, channel, fraction, detail, segment]);
        }
        bytes
    }

    /// The most that the section adds to a blob: a longer count of bytes and the padding come on top.
    pub(crate) fn blob_bytes(&self) -> usize {
        (self.section().len() + 2).next_multiple_of(4)
    }
}
