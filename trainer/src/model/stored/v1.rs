//! Version 1 of `model.json`, and its migration. Where later versions only added to a type, their type serves.

use serde::Deserialize;
use serde_json::Value;

use super::{Stores, v3};
use crate::model::{Budget, Training};

pub const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    #[serde(rename = "spinney")]
    _version: u32,
    window: Option<Window>,
    features: Vec<v3::Feature>,
    target: String,
    output: v3::Output,
    #[serde(default)]
    training: Record,
    body: v3::Body,
}

#[derive(Default, Deserialize)]
struct Record {
    budget: Option<usize>,
    #[serde(flatten)]
    rest: Training,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Window {
    length: u16,
    hop: u16,
    vote: u8,
    recording: Option<String>,
    channels: Vec<Channel>,
    measures: Vec<v3::Measure>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Channel {
    name: String,
    exponent: i8,
}

impl From<Model> for v3::Model {
    fn from(Model { window, features, target, output, training, body, .. }: Model) -> Self {
        // A flash budget held for the small layout, but for a window model the fast one.
        let small = if matches!(body, v3::Body::Linear(_)) { v3::Layout::Terms } else { v3::Layout::Packed };
        Self {
            spinney: *v3::VERSIONS.start(),
            layout: (training.budget.is_some() && window.is_none()).then_some(small),
            budget: Stores::store(&Budget { blob: training.budget, ..Budget::default() }),
            operating_point: operating_point(&training.rest, &output),
            window: window.map(Into::into),
            missing: None,
            region: None,
            sets: Vec::new(),
            fingerprints_target: false,
            training: training.rest,
            features,
            target,
            output,
            body,
        }
    }
}

/// Version 1 kept it among the facts of training.
fn operating_point(training: &Training, output: &v3::Output) -> Option<v3::OperatingPoint> {
    let v3::Output::Classes { labels, .. } = output else { return None };
    let fact = |name: &str| training.findings.facts.get(name).unwrap_or(&Value::Null);
    Some(v3::OperatingPoint {
        positive: labels.iter().position(|label| fact("positive") == label).filter(|_| labels.len() == 2)?,
        threshold: fact("threshold").as_f64()?,
        offset: fact("score_offset").as_f64()?,
    })
}

impl From<Window> for v3::Window {
    fn from(Window { length, hop, vote, recording, channels, measures }: Window) -> Self {
        // Firmware of that time passes counts at these scales, whoever picked them.
        let channel = |Channel { name, exponent }| v3::Channel {
            name,
            scale: libm::ldexp(1.0, exponent.into()),
            offset: 0,
            picked: false,
        };
        Self {
            length,
            hop,
            vote,
            recording,
            rate: None,
            events: None,
            channels: channels.into_iter().map(channel).collect(),
            frames: None,
            measures,
        }
    }
}
