//! The parts of a blob beside its labels and its body, and which of them need version 2 of the format.

use spinney_runtime::format::{float_key, tag};
use spinney_runtime::window::Recipe;

use crate::model::window::{Channel, Measure, Window};
use crate::{Error, Model, Result};

/// A section's length has 24 bits.
const MOST_WORDS: usize = (1 << 24) - 1;

/// One part of a blob of version 2.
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

/// What the model has that version 1 cannot hold, whatever its layout, in the user's words.
pub(super) fn novelties(model: &Model) -> Vec<&'static str> {
    let window = model.window.as_ref();
    let reasons = [
        (!model.sentinels().is_empty(), "numbers that stand for missing values"),
        (!model.sets.is_empty(), "splits on sets of categories"),
        (window.is_some_and(|window| !window.takes_counts()), "channels that take only f32"),
        (window.is_some_and(Window::has_multipliers), "scales that are no powers of two"),
    ];
    reasons.into_iter().filter_map(|(holds, reason)| holds.then_some(reason)).collect()
}

/// The sections that say how the values of a row or a sample are read.
pub(super) fn for_reading(model: &Model) -> Vec<Section> {
    let scales = model.window.as_ref().and_then(scales).map(|words| Section::required(tag::SCALES, words));
    scales.into_iter().chain(inputs(model).map(|words| Section::required(tag::INPUTS, words))).collect()
}

/// Every section of a model's blob.
pub(super) fn all(model: &Model) -> Vec<Section> {
    let mut sections = for_reading(model);
    if let Some(window) = &model.window {
        sections.push(Section::required(tag::WINDOW, words_of(&window.plan_bytes())));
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

fn words_of(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks(4).map(|word| word.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte))).collect()
}

fn scales(window: &Window) -> Option<Vec<u32>> {
    let multipliers = window.channels.iter().map(|channel| Channel::split(channel.scale).1.into());
    let multipliers = multipliers.filter(|_| window.has_multipliers());
    (window.has_multipliers() || !window.takes_counts())
        .then(|| [window.takes_counts().into()].into_iter().chain(multipliers).collect())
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
        let mut marks = vec![false; set.members.iter().max().map_or(0, |&most| usize::from(most) + 1)];
        set.members.iter().for_each(|&code| marks[usize::from(code)] = true);
        words.extend([
            (marks.len().div_ceil(32) as u32) << 16 | u32::from(set.feature),
            (first + members.len()) as u32,
        ]);
        members.extend(bits(&marks));
    }
    Some([words, members].concat())
}

fn bits(marks: &[bool]) -> impl Iterator<Item = u32> {
    marks.chunks(32).map(|marks| marks.iter().rfold(0, |word, &mark| word << 1 | u32::from(mark)))
}

impl Window {
    fn has_multipliers(&self) -> bool {
        self.channels.iter().any(|channel| !Channel::split(channel.scale).1.is_power_of_two())
    }

    /// The bytes that the runtime reads its plan from.
    pub(crate) fn plan_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![self.channels.len() as u8, self.vote];
        bytes.extend([self.length, self.hop].into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(self.channels.iter().map(|channel| Channel::split(channel.scale).0 as u8));
        for Recipe { kind, channel, fraction, detail, segment } in self.measures.iter().map(Measure::recipe) {
            bytes.extend([kind, channel, fraction, detail, segment]);
        }
        bytes
    }

    /// The most that the section adds to a blob: a longer count of bytes and the padding come on top.
    pub(crate) fn blob_bytes(&self) -> usize {
        (self.plan_bytes().len() + 3).next_multiple_of(4)
    }
}
