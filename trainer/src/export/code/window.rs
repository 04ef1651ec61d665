//! What a window model adds to a header or a module: a stream in front of the row.

use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;
use spinney_runtime::Row;
use spinney_runtime::window::{Recipe, SINE, StreamVectors};

use super::Language;
use super::literal::hex_lines;
use super::names::{Style, identifiers};
use crate::Result;
use crate::model::window::Window;

#[derive(Serialize)]
struct Channel {
    identifier: String,
    quoted: String,
    exponent: i8,
    scale: String,
}

#[derive(Serialize)]
struct Measure {
    statistic: &'static str,
    kind: u8,
    channel: u8,
    fraction: u8,
    detail: u8,
    segment: u8,
}

/// The values of the window's templates, for a model of so many scores.
pub fn values(window: &Window, scores: usize, language: Language) -> Value {
    let names = identifiers(window.channels.iter().map(|channel| &channel.name), Style::Constant);
    let channels = window.channels.iter().zip(names).map(|(channel, identifier)| Channel {
        identifier,
        quoted: language.quoted(&channel.name),
        exponent: crate::model::window::Channel::split(channel.scale).0,
        scale: channel.scale.to_string(),
    });
    let measures = window.measures.iter().map(|measure| {
        let Recipe { kind, channel, fraction, detail, segment } = measure.recipe();
        Measure { statistic: measure.statistic.name(), kind, channel, fraction, detail, segment }
    });
    context! {
        length => window.length,
        hop => window.hop,
        vote => window.vote,
        storage => window.with_plan(scores, |plan| plan.storage()),
        channels => Serde(channels.collect::<Vec<_>>()),
        measures => Serde(measures.collect::<Vec<_>>()),
        sine => hex_lines(&SINE.map(|entry| entry.wrapping_add(127) as u8)),
    }
}

/// A file of test vectors as a table for each stream, with a word for each number.
pub fn cases(vectors: &[u8], features: usize) -> Result<Value> {
    let words = |numbers: &[i16]| numbers.iter().map(|&x| u32::from(x as u16)).collect::<Vec<_>>();
    let mut streams = Vec::new();
    for recorded in StreamVectors::from_bytes(vectors)?.filter(|recorded| !recorded.answers.is_empty()) {
        let (floats, samples) = match recorded.samples {
            Row::Floats(samples) => (true, bytemuck::cast_slice(samples).to_vec()),
            Row::Integers(samples) => (false, words(samples)),
        };
        let windows = recorded.answers.iter().zip(recorded.features.chunks(features));
        let host: Vec<_> = windows.flat_map(|(&answer, row)| [vec![answer], words(row)].concat()).collect();
        streams.push(context! {
            floats,
            values => samples.len(),
            samples => hex_lines(&samples),
            windows => recorded.answers.len(),
            host => hex_lines(&host),
        });
    }
    Ok(context! { streams })
}
