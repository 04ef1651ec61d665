//! The parts of a blob beside its labels and its body, and which version of the format each needs.

use spinney_runtime::format::{float_key, tag};
use spinney_runtime::window::{Frames, Recipe};

use crate::model::window::{Channel, Events, Measure, Window};
use crate::model::{CategorySet, Centre, MAX_CLASSES, Output, Region, Residual};
use crate::{Error, Model, Result};

/// A section's length has 24 bits.
const MOST_WORDS: usize = (1 << 24) - 1;

/// What a model of values with a familiar region has.
pub const UNKNOWN_VALUES: &str = "values that may be unknown";

/// One part of a blob, from version 2 on.
pub(super) struct Section {
    /// With [`tag::REQUIRED`] if a reader must not skip it.
    tag: u8,
    words: Vec<u32>,
}

impl Section {
    fn required(tag: u8, words: Vec<u32>) -> Self {
        Self { tag: tag | tag::REQUIRED, words }
    }
}

/// What the model has that version 1 cannot hold, whatever its layout: the version that can, and the user's words.
pub(super) fn novelties(model: &Model) -> Vec<(u8, &'static str)> {
    let window = model.window.as_ref();
    let reasons = [
        (!model.sentinels().is_empty(), "numbers that stand for missing values"),
        (model.region.is_some(), "a familiar region"),
        (window.is_some_and(|window| window.events.is_some()), "events"),
        (
            window
                .is_some_and(|window| window.measures.iter().any(|measure| measure.statistic.format() == 2)),
            super::NEWER_FEATURES,
        ),
        (!model.sets.is_empty(), "splits on sets of categories"),
        (window.is_some_and(|window| !window.takes_counts()), "channels that take only f32"),
        (window.is_some_and(Window::has_multipliers), "scales that are no powers of two"),
    ];
    let of_version_2 = reasons.into_iter().filter_map(|(holds, reason)| holds.then_some((2, reason)));
    let of_version_3 = [
        window.is_some_and(Window::has_offsets).then_some((3, "a channel's offset")),
        window.is_some_and(|window| window.frames.is_some()).then_some((3, "frames")),
        model
            .region
            .as_ref()
            .is_some_and(|region| !region.is_plain())
            .then_some((3, "a detector's residuals and emphasis")),
        (model.region.is_some() && model.output == Output::Value).then_some((3, UNKNOWN_VALUES)),
    ];
    of_version_2.chain(of_version_3.into_iter().flatten()).collect()
}

/// The sections that say how the values of a row or a sample are read, and how decisions become events.
fn for_reading(model: &Model) -> Vec<Section> {
    let others = [(tag::INPUTS, inputs(model)), (tag::EVENTS, events(model))];
    let others = others.into_iter().filter_map(|(tag, words)| Some(Section::required(tag, words?)));
    model.window.as_ref().and_then(for_scaling).into_iter().chain(others).collect()
}

pub(super) fn for_scaling(window: &Window) -> Option<Section> {
    scales(window).map(|words| Section::required(tag::SCALES, words))
}

pub(super) fn of_region(found: &Region) -> Vec<Section> {
    let learning = Some(found.learning).filter(|&learning| learning != Default::default());
    let learning = learning.map(|learning| Section { tag: tag::LEARNING, words: vec![learning.word()] });
    [Section::required(tag::REGION, region(found))].into_iter().chain(learning).collect()
}

/// Every section of a model's blob.
pub(super) fn all(model: &Model) -> Vec<Section> {
    let mut sections = for_reading(model);
    sections.extend(model.region.iter().flat_map(of_region));
    if let Some(window) = &model.window {
        sections.push(Section::required(tag::WINDOW, words_of(&window.plan_bytes())));
        let Frames { kind, samples, count, advance } = window.runtime_frames();
        let words =
            [[kind, samples], [count, advance]].map(|[low, high]| u32::from(high) << 16 | u32::from(low));
        sections.extend(window.frames.map(|_| Section::required(tag::FRAMES, words.into())));
        sections
            .extend(window.rate.map(|rate| Section { tag: tag::RATE, words: vec![(rate as f32).to_bits()] }));
    }
    sections
}

/// The sections one after another, each after the word that gives its tag and length.
pub(super) fn joined(sections: Vec<Section>) -> Result<Vec<u32>> {
    let mut joined = Vec::new();
    for Section { tag, words } in sections {
        if words.len() > MOST_WORDS {
            return Err(Error::model(
                "a section of the blob would be larger than the limit of 64 MiB".into(),
            ));
        }
        joined.push((words.len() as u32) << 8 | u32::from(tag));
        joined.extend(words);
    }
    Ok(joined)
}

pub(in crate::export) fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks(4).map(|word| word.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte))).collect()
}

pub(in crate::export) fn scales(window: &Window) -> Option<Vec<u32>> {
    let word = |channel: &Channel| {
        (channel.offset_steps().unwrap_or(0) as u32) << 16 | u32::from(Channel::split(channel.scale).1)
    };
    let has_words = !window.has_plain_scales();
    let words = window.channels.iter().map(word).filter(|_| has_words);
    (has_words || !window.takes_counts())
        .then(|| [window.takes_counts().into()].into_iter().chain(words).collect())
}

/// The sentinels and the sets of categories, if there are any.
pub(in crate::export) fn inputs(model: &Model) -> Option<Vec<u32>> {
    let sentinels = model.sentinels();
    if sentinels.is_empty() && model.sets.is_empty() {
        return None;
    }
    let mut words = vec![(model.sets.len() << 16 | sentinels.len()) as u32];
    for sentinel in sentinels {
        // No `i16` equals the stand-in for a number that is not one.
        let whole = if f32::from(sentinel as i16) == sentinel { sentinel as i32 } else { i32::MAX };
        words.extend([float_key(sentinel) as u32, whole as u32]);
    }
    let numeric: Vec<_> = match &model.window {
        Some(window) => vec![true; window.channels.len()],
        None => model.features.iter().map(|feature| feature.categories.is_empty()).collect(),
    };
    words.extend(bits(&numeric));
    let (first, mut members) = (words.len() + 2 * model.sets.len(), Vec::new());
    for set in &model.sets {
        let marks = set.words();
        words.extend([(marks.len() as u32) << 16 | u32::from(set.feature), (first + members.len()) as u32]);
        members.extend(marks);
    }
    Some([words, members].concat())
}

pub(in crate::export) fn region(region: &Region) -> Vec<u32> {
    let counts =
        u32::from(region.emphasis) << 24 | (region.residuals.len() << 16 | region.inputs.len()) as u32;
    let mut words = vec![counts, region.unit, region.least_lead];
    words.extend(words_of(&super::network::quantisers(&region.inputs)));
    for Residual { inputs, weights } in &region.residuals {
        words.extend(
            inputs.iter().zip(weights).map(|(&input, &weight)| (weight as u32) << 16 | u32::from(input)),
        );
    }
    for Centre { start, means, gains } in &region.centres {
        words.push(*start);
        words.extend(means.iter().zip(gains).map(|(&mean, &gain)| u32::from(gain) << 16 | u32::from(mean)));
    }
    words
}

pub(in crate::export) fn events(model: &Model) -> Option<Vec<u32>> {
    let window = model.window.as_ref()?;
    let Events { background, confirmations, pause, still } = window.events.as_ref()?;
    let mut is_background = [false; MAX_CLASSES];
    background.iter().for_each(|&class| is_background[usize::from(class)] = true);
    // An unknown window is no event.
    is_background[model.output.labels().len() - 1] |= model.region.is_some();
    let head = [(*confirmations).into(), (*pause).into(), window.overlap() as u32];
    Some(
        head.into_iter().chain(bits(&is_background)).chain(still.iter().map(|&range| range.into())).collect(),
    )
}

fn bits(marks: &[bool]) -> impl Iterator<Item = u32> {
    marks.chunks(32).map(|marks| marks.iter().rfold(0, |word, &mark| word << 1 | u32::from(mark)))
}

impl Window {
    /// Whether a float becomes a count by a shift alone.
    pub(in crate::export) fn has_plain_scales(&self) -> bool {
        !self.has_multipliers() && !self.has_offsets()
    }

    fn has_multipliers(&self) -> bool {
        self.channels.iter().any(|channel| !Channel::split(channel.scale).1.is_power_of_two())
    }

    /// The bytes that the runtime reads its plan from.
    pub(crate) fn plan_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![self.channels.len() as u8, self.vote];
        bytes.extend([self.length, self.hop].into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(self.channels.iter().map(|channel| Channel::split(channel.scale).0 as u8));
        [bytes, self.recipe_bytes()].concat()
    }

    /// The five bytes of each feature.
    pub(in crate::export) fn recipe_bytes(&self) -> Vec<u8> {
        let bytes =
            |Recipe { kind, channel, fraction, detail, segment }| [kind, channel, fraction, detail, segment];
        self.measures.iter().filter_map(Measure::recipe).flat_map(bytes).collect()
    }
}

impl CategorySet {
    /// A bit for each code up to its highest.
    pub(in crate::export) fn words(&self) -> Vec<u32> {
        let mut marks = vec![false; self.members.iter().max().map_or(0, |&most| usize::from(most) + 1)];
        self.members.iter().for_each(|&code| marks[usize::from(code)] = true);
        bits(&marks).collect()
    }
}
