//! One sample in Edge Impulse's data acquisition format.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::Plain;
use crate::{Error, Result};

#[derive(Deserialize)]
struct Sample<'a> {
    #[serde(borrow)]
    payload: Payload<'a>,
}

#[derive(Deserialize)]
struct Payload<'a> {
    interval_ms: f64,
    sensors: Vec<Sensor>,
    /// A list of numbers for each instant, or with one sensor just a number. As text, so that each is rounded once.
    #[serde(borrow)]
    values: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Sensor {
    name: String,
}

/// Whether the text means to be such a sample.
pub(in crate::data::table) fn is_sample(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains("\"payload\"") && text.contains("\"sensors\"")
}

pub(super) fn read(file: &str, text: &str) -> Result<Option<Plain>> {
    if !is_sample(text) {
        return Ok(None);
    }
    let damaged =
        |problem: String| Error::data(format!("{file} is a damaged Edge Impulse sample: {problem}"));
    let Sample { payload } = serde_json::from_str(text).map_err(|error| damaged(error.to_string()))?;
    let mut rows = String::new();
    for (index, values) in payload.values.iter().enumerate() {
        let cells: Vec<_> = values.get().trim_matches(['[', ']']).split(',').map(str::trim).collect();
        if cells.len() != payload.sensors.len() {
            let (found, sensors) = (cells.len(), payload.sensors.len());
            return Err(damaged(format!(
                "entry {} of its values has {found} numbers for {sensors} sensors",
                index + 1
            )));
        }
        rows += &(cells.join("\t") + "\n");
    }
    Ok(Some(Plain {
        text: rows,
        names: Some(payload.sensors.into_iter().map(|sensor| sensor.name).collect()),
        stamps: Some(
            (0..payload.values.len()).map(|row| row as f64 * payload.interval_ms / 1000.0).collect(),
        ),
        notes: Vec::new(),
    }))
}
