//! What a window model adds to a header or a module: a stream in front of the row.

use minijinja::value::Serde;
use minijinja::{Value, context};
use serde::Serialize;
use spinney_runtime::window::Recipe;

use super::names::{Style, identifiers};
use super::{Language, literal};
use crate::Model;
use crate::model::window::{self, Window};

#[derive(Serialize)]
struct Channel {
    identifier: String,
    quoted: String,
    exponent: i8,
    scale: String,
}

#[derive(Serialize)]
struct Measure {
    kind: u8,
    channel: u8,
    fraction: u8,
    detail: u8,
    segment: u8,
}

/// The values of the window's templates.
pub fn values(window: &Window, model: &Model, language: Language) -> Value {
    let names = identifiers(window.channels.iter().map(|channel| &channel.name), Style::Constant);
    let channels = window.channels.iter().zip(names).map(|(channel, identifier)| Channel {
        identifier,
        quoted: language.quoted(&channel.name),
        exponent: window::Channel::split(channel.scale).0,
        scale: channel.scale.to_string(),
    });
    let measures = window.measures.iter().filter_map(|measure| {
        let Recipe { kind, channel, fraction, detail, segment } = measure.recipe()?;
        Some(Measure { kind, channel, fraction, detail, segment })
    });
    let (storage, scratch, carried, before_row, [intake, _]) = window.with_plan(model.scores(), |plan| {
        (plan.storage(), plan.scratch(), plan.carried(), plan.before_row(), plan.intake())
    });
    context! {
    length => window.length,
    hop => window.hop,
    vote => window.vote,
    storage,
    before_row,
    intake,
    has_motion => window.has_motion(),
    scratch,
    carried,
    has_plain_scales => window.has_plain_scales(),
    is_quick => window.with_plan(1, |plan| plan.copies()) && model.sentinels().is_empty(),
    rate => window.rate.map(|rate| literal::float(rate as f32)),
    takes_counts => window.takes_counts(),
    events => window.events.is_some(),
    channels => Serde(channels.collect::<Vec<_>>()),
    measures => Serde(measures.collect::<Vec<_>>()),
    }
}
