//! Reads models that other libraries trained: ONNX from scikit-learn, XGBoost's JSON and LightGBM's
//! text. A model is reproduced or refused, never approximated.

mod check;
mod lightgbm;
mod onnx;
mod splits;
mod xgboost;

use std::collections::BTreeSet;
use std::path::Path;

use serde::de::IgnoredAny;

use crate::model::fitted::Fitted;
use crate::model::{Feature, Link, MAX_CLASSES, MAX_FEATURES};
use crate::support::files;
use crate::{Error, Model, Result};

pub use check::{Check, Difference};
pub use splits::MAX_SPLITS;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// The Python that writes a scikit-learn model as ONNX, with nothing lost.
pub const SAVE_ONNX: &str = include_str!("save_onnx.py");

/// A model as another library left it.
#[derive(Clone, Debug, PartialEq)]
pub struct Imported {
    /// The format: `onnx`, `xgboost` or `lightgbm`.
    pub format: &'static str,
    /// The features in row order: the file's names, or else `x0`, `x1` and so on.
    pub features: Vec<Feature>,
    /// Whether the file or the caller named the features.
    pub named: bool,
    /// The labels in the source's order: the file's, or else 0, 1, 2 and so on. None for a value.
    pub labels: Vec<String>,
    /// The model, with a tolerance of zero.
    pub fitted: Fitted,
    /// Sentences that the user should read.
    pub notes: Vec<String>,
}

impl Imported {
    /// Reads a model file of any supported format.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_bytes(&files::read(path, MAX_FILE_BYTES)?).map_err(|error| error.about(path))
    }

    /// Reads a model that is in memory, and tells its format from its content.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let text = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
        match (bytes, text) {
            // Field 1 of an ONNX model is its version.
            ([0x08, ..], _) => onnx::read(bytes),
            ([b'{', b'L' | b'l' | b'I' | b'i' | b'U', ..] | [b'b', b'i', b'n', b'f', ..], _) => {
                Err(Error::model(format!("this is XGBoost's UBJSON or older binary format.\n{TO_JSON}")))
            }
            // Protocols 2 to 5, and joblib's zlib and gzip.
            ([0x80, 2..=5, ..] | [0x78, 0x01 | 0x5E | 0x9C | 0xDA, ..] | [0x1F, 0x8B, ..], _) => {
                Err(pickle())
            }
            (_, [b'{', rest @ ..]) if rest.trim_ascii_start().starts_with(b"\"spinney\"") => Err(
                Error::model("this is a Spinney model already, which every other command takes".to_owned()),
            ),
            (_, [b'{', ..]) => xgboost::read(text),
            (_, [b't', b'r', b'e', b'e', b'\n' | b'\r', ..]) => lightgbm::read(text),
            _ if bytes.starts_with(b"ccopy_reg\n") => Err(pickle()),
            _ => Err(Error::model(
                "this is not an ONNX model, an XGBoost model in JSON or a LightGBM model in text".to_owned(),
            )),
        }
    }

    /// Replaces the features' names.
    pub fn name_features(&mut self, names: &[String]) -> Result<()> {
        check_names("--features", "features", names, self.features.len()).map_err(Error::settings)?;
        self.features = names.iter().map(Feature::numeric).collect();
        self.named = true;
        Ok(())
    }

    /// Replaces the labels, which are given in the order of the source's classes.
    pub fn name_classes(&mut self, labels: &[String]) -> Result<()> {
        check_names("--labels", "classes", labels, self.labels.len()).map_err(Error::settings)?;
        self.labels = labels.to_vec();
        Ok(())
    }

    /// The model in the device's numbers. `target` is the column that it predicts.
    pub fn round(&self, target: &str) -> Result<Model> {
        let mut model = self.fitted.round(&self.features, target, &self.labels)?;
        model.training.learner = self.format.to_owned();
        model.training.findings.notes = self.notes.iter().map(|note| note.as_str().into()).collect();
        Ok(model)
    }

    /// A model with default names where `names` or `labels` is empty.
    fn new(
        format: &'static str,
        shape: Shape,
        names: &[String],
        labels: &[String],
        fitted: Fitted,
    ) -> Result<Self> {
        let classes = match fitted.link {
            None => 0,
            Some(Link::Sigmoid) => 2,
            Some(_) => shape.scores,
        };
        let or_numbered = |given: &[String], what: &str, prefix: &str, count: usize| match given {
            [] => Ok((0..count).map(|index| format!("{prefix}{index}")).collect()),
            _ => check_names("the file", what, given, count).map(|()| given.to_vec()).map_err(Error::model),
        };
        let features = or_numbered(names, "features", "x", shape.features)?.into_iter().map(Feature::numeric);
        let labels = or_numbered(labels, "classes", "", classes)?;
        Ok(Self {
            format,
            features: features.collect(),
            named: !names.is_empty(),
            labels,
            fitted,
            notes: Vec::new(),
        })
    }
}

const TO_JSON: &str = "Write it as JSON in Python, and import that:

import xgboost
xgboost.Booster(model_file=\"THIS_FILE\").save_model(\"xgboost.json\")";

fn pickle() -> Error {
    Error::model(format!(
        "this looks like a pickle or a compressed file. Loading a pickle runs code, so it is never done here.
In Python, write the model in a format that is only data, and import that.

# XGBoost
model.save_model(\"xgboost.json\")

# LightGBM
model.booster_.save_model(\"lightgbm.txt\")

# scikit-learn
{SAVE_ONNX}

save_onnx(model, \"model.onnx\")"
    ))
}

/// A JSON list of the features' names. They are counted first, which takes no memory.
fn names_from_json(list: &str) -> Result<Vec<String>> {
    let count = serde_json::from_str::<Vec<IgnoredAny>>(list).map_err(damaged)?.len();
    Shape::new(count.max(1), 1)?;
    serde_json::from_str(list).map_err(damaged)
}

fn check_names(origin: &str, what: &str, names: &[String], count: usize) -> std::result::Result<(), String> {
    if names.len() != count {
        return Err(format!("{origin} names {} {what}, but the model has {count}", names.len()));
    }
    let mut seen = BTreeSet::new();
    match names.iter().find(|name| name.is_empty() || !seen.insert(*name)) {
        Some(name) if name.is_empty() => Err(format!("{origin} leaves one of the {what} without a name")),
        Some(name) => Err(format!("{origin} gives two {what} the name `{name}`")),
        None => Ok(()),
    }
}

/// How many features a model reads and how many scores it computes, within the limits.
#[derive(Clone, Copy, Debug)]
struct Shape {
    features: usize,
    scores: usize,
}

impl Shape {
    fn new(features: usize, scores: usize) -> Result<Self> {
        for (count, what, limit) in [(features, "features", MAX_FEATURES), (scores, "outputs", MAX_CLASSES)] {
            if !(1..=limit).contains(&count) {
                return Err(Error::model(format!(
                    "the model has {count} {what}, but 1 to {limit} are supported"
                )));
            }
        }
        Ok(Self { features, scores })
    }
}

/// The error for a file that breaks its own format.
fn damaged(fault: impl std::fmt::Display) -> Error {
    Error::model(format!("the model is damaged or cut short: {fault}"))
}

/// The error for something that the device's models cannot express.
fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::model(format!("cannot reproduce {what}"))
}
