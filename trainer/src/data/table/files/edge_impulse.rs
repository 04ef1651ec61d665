//! Edge Impulse's samples, as JSON or CBOR, and the files of labels in its exports.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::intervals::add_labels;
use super::source::{check_size, load};
use crate::data::table::sheet::clock::Pace;
use crate::data::table::sheet::{Field, Sheet, Values};
use crate::{Error, Result};

#[derive(Deserialize)]
struct Sample {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    interval_ms: Entry,
    sensors: Vec<Sensor>,
    values: Vec<Entry>,
    #[serde(default)]
    structured_labels: Vec<Stretch>,
}

/// A list of numbers for each instant, or with one sensor just a number.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number or a list of numbers")]
enum Entry {
    One(Option<f64>),
    List(Vec<Option<f64>>),
}

#[derive(Deserialize)]
struct Sensor {
    name: String,
}

/// It includes the sample at its end.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stretch {
    start_index: usize,
    end_index: usize,
    label: String,
}

/// What `info.labels` or `structured_labels.labels` holds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Index {
    files: Vec<Listed>,
    structured_labels: HashMap<PathBuf, Vec<Stretch>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    path: PathBuf,
    category: String,
    label: Label,
}

/// A file with neither is unlabelled.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Label {
    label: String,
    labels: Vec<Stretch>,
}

/// Whether the text means to be a sample.
pub fn is_sample(text: &str) -> bool {
    text.trim_start().starts_with('{') && text.contains("\"payload\"") && text.contains("\"sensors\"")
}

pub fn from_json(name: &str, text: &str) -> Result<Sheet> {
    rows(name, serde_json::from_str(text).map_err(|error| error.to_string()))
}

pub fn from_cbor(name: &str, bytes: &[u8]) -> Result<Sheet> {
    rows(
        name,
        ciborium::from_reader(bytes).map_err(|error| match error {
            ciborium::de::Error::Io(_) => "it claims more than it holds".to_owned(),
            other => other.to_string(),
        }),
    )
}

fn rows(name: &str, sample: std::result::Result<Sample, String>) -> Result<Sheet> {
    let damaged =
        |problem: String| Error::data(format!("{name} is a damaged Edge Impulse sample: {problem}"));
    let Payload { interval_ms, sensors, values, structured_labels } = sample.map_err(damaged)?.payload;
    check_size(name, values.len(), sensors.len())?;
    let mut columns = vec![Vec::new(); sensors.len()];
    for (entry, place) in values.iter().zip(1..) {
        let numbers = match entry {
            Entry::One(number) => std::slice::from_ref(number),
            Entry::List(numbers) => numbers,
        };
        if numbers.len() != sensors.len() {
            return Err(damaged(format!(
                "entry {place} of its values has {} numbers for {} sensors",
                numbers.len(),
                sensors.len()
            )));
        }
        columns.iter_mut().zip(numbers).for_each(|(column, number)| column.push(number.unwrap_or(f64::NAN)));
    }
    let fields =
        sensors.iter().zip(columns).map(|(sensor, values)| Field::new(&sensor.name, Values::numbers(values)));
    let mut sheet = Sheet::of_numbers(name, fields.collect());
    if let Entry::One(Some(interval @ 1e-9..1e12)) = interval_ms {
        sheet.about.pace = Some(Pace::stated(interval / 1000.0));
    }
    label_stretches(&mut sheet, &structured_labels);
    Ok(sheet)
}

fn label_stretches(sheet: &mut Sheet, stretches: &[Stretch]) {
    if !stretches.is_empty() && sheet.added().is_none() {
        let spans = stretches
            .iter()
            .map(|one| (one.start_index..one.end_index.saturating_add(1), one.label.as_str()));
        add_labels(sheet, spans, "", "the structured labels");
    }
}

fn index(path: &Path) -> Result<Index> {
    let Some((name, bytes)) = path.is_file().then(|| load(path)).transpose()? else {
        return Ok(Index::default());
    };
    serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)
        .map_err(|error| Error::data(format!("{name} is damaged: {error}")))
}

/// Gives the files of an export their labels, and marks those that it keeps for testing.
pub fn label_export(sheets: &mut [Sheet]) -> Result<()> {
    let mut indexes = HashMap::<PathBuf, (HashMap<PathBuf, Listed>, HashMap<PathBuf, Vec<Stretch>>)>::new();
    for sheet in sheets {
        let Some(path) = sheet.about.path.as_deref().and_then(|path| std::path::absolute(path).ok()) else {
            continue;
        };
        // Early exports have no index, and name a file after its label and an identifier.
        let is_in_testing = path
            .parent()
            .is_some_and(|folder| folder.ends_with("testing") && folder.with_file_name("training").is_dir());
        sheet.about.is_for_testing = is_in_testing && path.with_extension("").extension().is_some();
        for folder in path.ancestors().skip(1).take(2) {
            if !indexes.contains_key(folder) {
                let files = index(&folder.join("info.labels"))?.files;
                let stretches = index(&folder.join("structured_labels.labels"))?.structured_labels;
                let files = files.into_iter().map(|file| (folder.join(&file.path), file)).collect();
                indexes.insert(
                    folder.to_owned(),
                    (files, stretches.into_iter().map(|(file, list)| (folder.join(file), list)).collect()),
                );
            }
            let (files, stretches) = &indexes[folder];
            stretches.get(&path).into_iter().for_each(|stretches| label_stretches(sheet, stretches));
            let Some(Listed { category, label, .. }) = files.get(&path) else { continue };
            sheet.about.is_for_testing = is_in_testing || category == "testing";
            label_stretches(sheet, &label.labels);
            if sheet.added().is_none() {
                add_labels(sheet, [].into_iter(), &label.label, "`info.labels`");
            }
        }
    }
    Ok(())
}
