//! Frames, which stand for short stretches of samples, and the features of those of motion.

use spinney_runtime::window::{self as runtime, FEWEST_FRAMES, MOST_FRAMES_OF_MOTION, frame};

use super::{Measure, Statistic, Window};

/// How a window is cut into frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frames {
    /// What a frame holds.
    pub kind: FrameKind,
    /// The samples in a frame.
    pub samples: u16,
}

/// What a frame holds for each channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// Its mean. The window's features are measured on those, as if they were samples at a lower rate.
    Means,
    /// Its mean and its mean step, for a convolution to read.
    Motion,
}

/// A feature of frames of motion. `docs/convolution.md` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Motion {
    /// The mean of the frames' means.
    Level,
    /// The logarithm of their mean distance from it.
    Swing,
    /// The mean of each frame's [`Motion::FrameStep`].
    Step,
    /// How many swings one frame's mean is above the level.
    FrameMean {
        /// From 0, for the oldest.
        index: u8,
    },
    /// The logarithm of the mean step between one frame's samples, in swings.
    FrameStep {
        /// From 0, for the oldest.
        index: u8,
    },
}

impl Motion {
    /// The features that sum up a channel, in the order of a row.
    pub const SUMMARIES: [Self; runtime::SUMMARIES] = [Self::Level, Self::Swing, Self::Step];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Level => "level",
            Self::Swing => "swing",
            Self::Step => "step",
            Self::FrameMean { .. } => "frame_mean",
            Self::FrameStep { .. } => "frame_step",
        }
    }
}

impl Frames {
    /// Frames of which the window has about so many, unless it is too short for any.
    ///
    /// A stream need keep no samples where the window and the hop are whole frames, which is worth a count that is
    /// up to a half off.
    pub fn about(count: usize, kind: FrameKind, window: &Window) -> Option<Self> {
        const WORTH_OF_WHOLE_FRAMES: f64 = 1.5;
        let off = |samples: &u16| {
            let ratio = f64::from(window.length / samples) / count as f64;
            let is_whole = window.length.is_multiple_of(*samples) && window.hop.is_multiple_of(*samples);
            ratio.max(1.0 / ratio) * if is_whole { 1.0 } else { WORTH_OF_WHOLE_FRAMES }
        };
        let fewest =
            if kind == FrameKind::Motion { window.length.div_ceil(MOST_FRAMES_OF_MOTION) } else { 0 };
        // Of sizes that give the same count, the longest leaves out the fewest samples.
        let sizes = (fewest.max(2)..=window.length / FEWEST_FRAMES).rev();
        sizes.min_by(|a, b| off(a).total_cmp(&off(b))).map(|samples| Self { kind, samples })
    }
}

impl Window {
    /// The same in these frames. Those of motion bring their features, and any others leave it none.
    #[must_use]
    pub fn in_frames(&self, frames: Option<Frames>) -> Self {
        let mut window = Self { frames, measures: Vec::new(), ..self.clone() };
        if window.has_motion() {
            let of_channels = |features: Vec<Motion>| {
                let measure =
                    |channel, motion| Measure { channel, statistic: Statistic::Motion(motion), fraction: 0 };
                let all = (0..self.channels.len() as u8).map(|channel| (channel, features.clone()));
                all.flat_map(|(channel, own)| own.into_iter().map(move |motion| measure(channel, motion)))
                    .collect()
            };
            let frames = (0..=u8::MAX).take(window.track_length().into());
            let frames = frames.map(|index| vec![Motion::FrameMean { index }, Motion::FrameStep { index }]);
            let rows: Vec<Vec<_>> =
                [Motion::SUMMARIES.to_vec()].into_iter().chain(frames).map(of_channels).collect();
            window.measures = rows.concat();
        }
        window
    }

    /// Whether its row is frames of motion, which only a convolution reads.
    pub fn has_motion(&self) -> bool {
        self.frames.is_some_and(|frames| frames.kind == FrameKind::Motion)
    }

    /// The samples in a frame, which is 1 where there are no frames.
    pub fn frame_samples(&self) -> u16 {
        self.frames.map_or(1, |frames| frames.samples)
    }

    /// The frames, or else the samples, that its features are measured on.
    pub fn track_length(&self) -> u16 {
        self.length / self.frame_samples().max(1)
    }

    /// The runtime's form of its frames.
    pub fn runtime_frames(&self) -> runtime::Frames {
        let kind = self.frames.map_or(frame::SAMPLE, |frames| match frames.kind {
            FrameKind::Means => frame::MEANS,
            FrameKind::Motion => frame::MOTION,
        });
        let samples = self.frame_samples();
        runtime::Frames {
            kind,
            samples,
            count: self.track_length(),
            advance: self.hop.div_ceil(samples.max(1)),
        }
    }
}
