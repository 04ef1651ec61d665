//! How a model that takes raw samples makes its row from them. `docs/windows.md` gives the rules.

mod candidates;
mod frames;
mod measure;

use std::collections::BTreeSet;

use spinney_runtime::window::{EXPONENTS, LENGTHS, MAX_CHANNELS, MAX_VOTE, OFFSET_SHIFT, Plan};

use crate::model::Feature;
use crate::{Error, Model, Result};
pub use frames::{FrameKind, Frames, Motion};
pub use measure::{Measure, STATISTICS, Statistic};

/// How a model's row is made from samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    /// The samples in a window.
    pub length: u16,
    /// The samples from one window's start to the next one's.
    pub hop: u16,
    /// The decisions that vote on the class, which 1 turns off.
    pub vote: u8,
    /// The column that tells a table's recordings apart.
    pub recording: Option<String>,
    /// The samples a second, where they are known.
    pub rate: Option<f64>,
    /// The values of a sample, in order.
    pub channels: Vec<Channel>,
    /// How the samples are cut into frames, if the features are measured on those.
    pub frames: Option<Frames>,
    /// What each of the model's features measures.
    pub measures: Vec<Measure>,
    /// For a model that gives one answer for each gesture, and not for each hop.
    pub events: Option<Events>,
}

/// How decisions become events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Events {
    /// The classes that mean that nothing happened.
    pub background: Vec<u16>,
    /// How many equal decisions in a row make an event.
    pub confirmations: u8,
    /// The hops after an event in which there is no other.
    pub pause: u16,
    /// For each channel, the range in counts under which it is still for a hop.
    pub still: Vec<u16>,
}

/// One value of a sample.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// The column's name.
    pub name: String,
    /// The counts in one unit of the training data. A device keeps 16 significant bits of it.
    pub scale: f64,
    /// The counts that are taken off after scaling, so that a small signal on a large level keeps its detail. It is
    /// a multiple of [`Channel::OFFSET_STEP`], and 0 unless the trainer picked the scale.
    pub offset: i32,
    /// Whether the trainer picked the scale. Firmware cannot know such a one, and so cannot pass counts.
    pub picked: bool,
}

impl Channel {
    /// A device keeps an offset as an `i16` of such steps.
    pub const OFFSET_STEP: i32 = 1 << OFFSET_SHIFT;

    /// A channel whose scale firmware knows.
    pub fn new(name: impl Into<String>, scale: f64) -> Self {
        Self { name: name.into(), scale, offset: 0, picked: false }
    }

    /// A value in counts, before it is rounded and saturated.
    pub fn counts(&self, value: f64) -> f64 {
        value * self.scale - f64::from(self.offset)
    }

    /// The offset as a device has it, if a device can.
    pub fn offset_steps(&self) -> Option<i16> {
        i16::try_from(self.offset / Self::OFFSET_STEP).ok().filter(|_| self.offset % Self::OFFSET_STEP == 0)
    }

    /// A scale as a device has it: a power of two, and a multiplier that counts in 2^-15 from 1 up to 2.
    pub fn split(scale: f64) -> (i8, u16) {
        let (fraction, exponent) = libm::frexp(scale);
        ((exponent - 1).clamp(-128, 127) as i8, libm::round(fraction * 65536.0) as u16)
    }
}

impl Window {
    /// How many windows have a sample in common.
    pub fn overlap(&self) -> usize {
        self.length.div_ceil(self.hop).into()
    }

    /// Whether samples may be `i16` counts.
    pub fn takes_counts(&self) -> bool {
        !self.channels.iter().any(|channel| channel.picked)
    }

    /// The decisions a second, where the sample rate is known.
    pub fn hops_a_second(&self) -> Option<f64> {
        Some(self.rate? / f64::from(self.hop))
    }

    /// Whether it gives events, and this class means that nothing happened.
    pub fn is_background(&self, class: usize) -> bool {
        self.events.as_ref().is_some_and(|events| events.background.contains(&(class as u16)))
    }

    /// Whether any channel has an offset, which takes version 3 of the formats.
    pub fn has_offsets(&self) -> bool {
        self.channels.iter().any(|channel| channel.offset != 0)
    }

    /// The features, named after what they measure.
    pub fn features(&self) -> Vec<Feature> {
        self.measures.iter().map(|measure| Feature::numeric(measure.name(&self.channels))).collect()
    }

    /// Calls `work` with the runtime's form of this window, for a model of so many scores.
    pub fn with_plan<T>(&self, scores: usize, work: impl FnOnce(Plan<'_>) -> T) -> T {
        let exponents: Vec<_> = self.channels.iter().map(|channel| Channel::split(channel.scale).0).collect();
        let recipes: Vec<_> = self.measures.iter().filter_map(Measure::recipe).collect();
        let (&Self { length, hop, vote, .. }, frames) = (self, self.runtime_frames());
        work(Plan {
            length,
            hop,
            vote,
            scores: scores as u16,
            frames,
            exponents: &exponents,
            recipes: &recipes,
        })
    }

    /// The rules that a window keeps with its model.
    pub(crate) fn check(&self, model: &Model) -> Result<()> {
        let names: BTreeSet<_> = self.channels.iter().map(|channel| &channel.name).collect();
        let problem = if !(self.with_plan(1, |plan| plan.is_valid())
            && if self.has_motion() {
                self.measures == self.in_frames(self.frames).measures
            } else {
                self.measures.iter().all(Measure::is_valid)
            }
            && self
                .channels
                .iter()
                .map(|channel| channel.scale)
                .chain(self.rate)
                .all(|x| x > 0.0 && x.is_finite()))
        {
            format!(
                "a window takes a length in {LENGTHS:?}, a hop of 1 or more, a vote in 1..={MAX_VOTE}, 1 to \
                 {MAX_CHANNELS} channels with scales of 2 to a power in {EXPONENTS:?}, and frames and measures that fit those"
            )
        } else if names.len() < self.channels.len() {
            "two of the window's channels have one name".to_owned()
        } else if (self.channels.iter())
            .any(|channel| channel.offset != 0 && !(channel.picked && channel.offset_steps().is_some()))
        {
            let step = Channel::OFFSET_STEP;
            format!(
                "a channel's offset takes a picked scale, and is up to {} steps of {step} counts",
                i16::MAX
            )
        } else if self.features() != model.features {
            "the model's features are not those that its window measures".to_owned()
        } else if self.vote > 1 && model.output.labels().is_empty() {
            "a model that predicts a value cannot have a vote".to_owned()
        } else if self.events.as_ref().is_some_and(|events| {
            let classes = model.output.labels().len();
            classes == 0
                || events.still.len() != self.channels.len()
                || events.background.iter().any(|&class| usize::from(class) >= classes)
        }) {
            "a window's events do not fit its channels or its model's classes".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::model(problem))
    }

    /// Makes this the window of a model that was fitted on its features, less those that the model never reads.
    pub fn attach_to(mut self, model: &mut Model) {
        let mut read = model.features_read();
        // A row has all of its frames, though the positions may leave out the oldest.
        read.iter_mut().for_each(|read| *read |= self.has_motion());
        if !read.contains(&true) {
            // A row cannot be empty.
            read[0] = true;
        }
        model.renumber(|feature| read[..feature].iter().filter(|&&read| read).count());
        let findings = &mut model.training.findings;
        findings.share_importance(&marked(&findings.importance, &read));
        self.measures = marked(&self.measures, &read);
        model.features = self.features();
        model.window = Some(self);
    }
}

fn marked<T: Copy>(items: &[T], marks: &[bool]) -> Vec<T> {
    items.iter().zip(marks).filter_map(|(&item, &mark)| mark.then_some(item)).collect()
}
