//! What a window model asks of firmware.

use std::fmt::{self, Display};

use serde::Serialize;
use spinney_runtime::window::{Plan, frame};

use super::text::write_table;
use crate::Model;
use crate::model::window::{Motion, Statistic, Window};
use crate::support::phrases::{counted, figure, lasting};

/// What a blob's window section says.
#[derive(Clone, Debug, Serialize)]
pub struct WindowFacts {
    /// The samples in a window.
    pub length: u16,
    /// The samples between decisions.
    pub hop: u16,
    /// The decisions in the vote, which 1 turns off.
    pub vote: u8,
    /// The samples a second, where they are known.
    pub rate: Option<f32>,
    /// The values in a sample.
    pub channels: usize,
    /// The samples in a frame, where the features are measured on frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<u16>,
    /// The least `N` for the runtime's `Storage<N>`.
    pub storage: usize,
}

impl WindowFacts {
    pub(super) fn new(plan: Plan<'_>, rate: Option<f32>) -> Self {
        let Plan { length, hop, vote, frames, .. } = plan;
        let frame = (frames.kind != frame::SAMPLE).then_some(frames.samples);
        Self { length, hop, vote, rate, channels: plan.exponents.len(), frame, storage: plan.storage() }
    }
}

impl Display for WindowFacts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { length, hop, vote, storage, channels, frame, rate } = self;
        let [lasts, hop_lasts] = [length, hop].map(|&samples| lasting(samples.into(), rate.map(f64::from)));
        let (channels, rate) = (
            counted(*channels, "channel"),
            rate.map_or(String::new(), |rate| format!(" at {} Hz", figure(rate.into()))),
        );
        let vote = if *vote > 1 { format!(", by a vote of the last {vote}") } else { String::new() };
        let frames = frame.map_or(String::new(), |samples| format!(" in frames of {samples}"));
        writeln!(
            f,
            "Window: {length} samples of {channels}{rate}{lasts}{frames}, and a decision every {hop}{hop_lasts}{vote}. In Rust it needs Storage<{storage}>."
        )
    }
}

/// A feature's name, with any frequencies in Hz where the rate is known.
pub fn feature_name(model: &Model, feature: usize) -> String {
    let Some(window @ Window { rate: Some(rate), measures, channels, .. }) = &model.window else {
        return model.features[feature].name.clone();
    };
    let (measure, rate) = (measures[feature], rate / f64::from(window.frame_samples()));
    let (first, last, samples) = match measure.statistic {
        Statistic::Band { cycles, samples } => (cycles, cycles, samples),
        Statistic::Spectrum { first, last, samples } => (first.into(), last.into(), samples),
        _ => return model.features[feature].name.clone(),
    };
    let hertz = |bin: f64| {
        figure(
            format!("{:.2e}", bin.min(f64::from(samples) / 2.0) * rate / f64::from(samples))
                .parse()
                .unwrap_or(0.0),
        )
    };
    let (name, kind) = (&channels[usize::from(measure.channel)].name, measure.statistic.name());
    format!("{name}.{kind} {}-{} Hz", hertz(f64::from(first) - 0.5), hertz(f64::from(last) + 0.5))
}

pub(super) fn write_channels(f: &mut fmt::Formatter<'_>, window: &Window) -> fmt::Result {
    writeln!(
        f,
        "\nChannels, in sample order. Push an f32 as it is{}:",
        if window.takes_counts() { ", or an i16 count" } else { "" }
    )?;
    let rows = window.channels.iter().zip(0..).map(|(channel, index)| {
        let is_read = window.measures.iter().any(|measure| {
            measure.channel == index
                || measure.statistic == Statistic::Balance
                || measure.statistic == Statistic::Correlation { with: index }
        });
        let remark = if is_read { "" } else { "never read, so dropping it would save its RAM" };
        [
            index.to_string(),
            channel.name.clone(),
            if window.takes_counts() { format!("count = value x {}", channel.scale) } else { String::new() },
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
        Statistic::Above => "in 1024ths".to_owned(),
        Statistic::Peak | Statistic::Trough | Statistic::Slice { .. } => {
            "in 256ths of a deviation".to_owned()
        }
        Statistic::Motion(Motion::FrameMean { .. }) => "in 256ths of a swing".to_owned(),
        Statistic::Motion(Motion::Swing | Motion::Step | Motion::FrameStep { .. })
        | Statistic::Intensity
        | Statistic::Balance
        | Statistic::Roughness { .. }
        | Statistic::Spectrum { .. } => "256 for each doubling".to_owned(),
        _ => {
            let channel = &window.channels[usize::from(measure.channel)];
            let step = figure(1.0 / (channel.scale * f64::from(1 << measure.fraction)));
            let is_level = matches!(
                measure.statistic,
                Statistic::Mean
                    | Statistic::Rms
                    | Statistic::Minimum
                    | Statistic::Maximum
                    | Statistic::Motion(_)
            );
            match f64::from(channel.offset) / channel.scale {
                origin if is_level && origin != 0.0 => format!("in steps of {step} from {origin}"),
                _ => format!("in steps of {step}"),
            }
        }
    }
}
