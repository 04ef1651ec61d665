//! What a window model asks of firmware.

use std::fmt::{self, Display};

use serde::Serialize;
use spinney_runtime::window::Plan;

use super::text::write_table;
use crate::Result;
use crate::model::window::{Statistic, Window};
use crate::support::phrases::figure;

/// About what a stream adds to the runtime's code on a Cortex-M0.
pub(super) const CODE_BYTES: usize = 3600;
/// The size of a `Stream` on a 32-bit core, whatever its model, and of its storage's own length.
const STREAM_BYTES: usize = 96;

/// What a blob's window section says.
#[derive(Clone, Debug, Serialize)]
pub struct WindowFacts {
    /// The samples in a window.
    pub length: u16,
    /// The samples between decisions.
    pub hop: u16,
    /// The decisions in the vote, which 1 turns off.
    pub vote: u8,
    /// For each channel, the counts in one unit of the training data.
    pub scales: Vec<f64>,
    /// The least `N` for the runtime's `Storage<N>`.
    pub storage: usize,
    /// The RAM that the storage and the stream take on a 32-bit core, without the stack.
    pub ram_bytes: usize,
}

impl WindowFacts {
    pub(super) fn new(plan: Plan<'_>) -> Result<Self> {
        if !plan.is_valid() {
            return Err(spinney_runtime::Error::Malformed.into());
        }
        let Plan { length, hop, vote, .. } = plan;
        let scales = plan.exponents.iter().map(|&exponent| libm::ldexp(1.0, exponent.into())).collect();
        let storage = plan.storage();
        Ok(Self {
            length,
            hop,
            vote,
            scales,
            storage,
            ram_bytes: (2 * storage).next_multiple_of(4) + STREAM_BYTES,
        })
    }
}

impl Display for WindowFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { length, hop, vote, storage, ram_bytes, .. } = self;
        let channels = self.scales.len();
        let plural = if channels == 1 { "" } else { "s" };
        let vote = if *vote > 1 { format!(", by a vote of the last {vote}") } else { String::new() };
        writeln!(
            f,
            "Window: {length} samples of {channels} channel{plural}, and a decision every {hop}{vote}."
        )?;
        writeln!(f, "RAM: {ram_bytes} bytes with Storage<{storage}>, and about 300 of stack.")
    }
}

pub(super) fn write_channels(f: &mut fmt::Formatter<'_>, window: &Window) -> fmt::Result {
    writeln!(f, "\nChannels, in sample order. Push an f32 as it is, or an i16 count:")?;
    let rows = window.channels.iter().zip(0..).map(|(channel, index)| {
        let is_read = window.measures.iter().any(|measure| {
            measure.channel == index || measure.statistic == Statistic::Correlation { with: index }
        });
        let remark = if is_read { "" } else { "never read, so dropping it would save its RAM" };
        [
            index.to_string(),
            channel.name.clone(),
            format!("count = value x {}", channel.scale),
            remark.to_owned(),
        ]
    });
    write_table(f, rows)
}

/// What one step of a feature stands for.
pub(super) fn unit(window: &Window, feature: usize) -> String {
    let measure = window.measures[feature];
    match measure.statistic {
        Statistic::Crossings => String::new(),
        Statistic::Correlation { .. } => "in steps of 0.001".to_owned(),
        _ => {
            let steps =
                window.channels[usize::from(measure.channel)].scale * f64::from(1 << measure.fraction);
            format!("in steps of {}", figure(1.0 / steps))
        }
    }
}
