//! Reads models that other libraries trained: ONNX, XGBoost's and LightGBM's files, and what the Python package
//! gathers from a live estimator. A model is reproduced or refused, never approximated.

mod cause;
mod check;
mod column;
mod format;
mod gathered;
mod inputs;
mod json;
mod lightgbm;
mod linear;
mod onnx;
mod probes;
mod scores;
mod splits;
mod xgboost;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::de::IgnoredAny;

use self::column::Column;
use self::format::Format;
use self::inputs::Inputs;
use crate::model::fitted::{Fitted, FittedBody};
use crate::model::{Body, CategorySet, Feature, Link, MAX_CLASSES, MAX_FEATURES, Output};
use crate::support::error::{Importing, Note};
use crate::support::files;
use crate::support::phrases::quoted;
use crate::{Error, Model, Result};

pub use check::{Check, Difference};
pub use probes::Probes;
pub use splits::MAX_SPLITS;

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A model as another library left it.
#[derive(Clone, Debug, PartialEq)]
pub struct Imported {
    /// The format: `onnx`, `xgboost`, `lightgbm` or `scikit-learn`.
    pub format: &'static str,
    /// Whether it was gathered from a live estimator, and so lacks nothing that a file might.
    pub live: bool,
    /// The features in row order: the file's names, or else `x0`, `x1` and so on.
    pub features: Vec<Feature>,
    /// Whether the file or the caller named the features.
    pub named: bool,
    /// The labels in the source's order: the file's, or else 0, 1, 2 and so on. None for a value.
    pub labels: Vec<String>,
    /// The model, with a tolerance of zero.
    pub fitted: Fitted,
    /// The spellings of a missing value, of which the numbers are sentinels.
    pub missing: Option<Vec<String>>,
    /// The sets of categories that the trees ask for.
    pub sets: Vec<CategorySet>,
    /// One of two classes, and the probability from which the source predicts it.
    pub threshold: Option<(usize, f64)>,
    /// Sentences that the user should read.
    pub notes: Vec<String>,
    /// What could change the answers, and a file of this format does not tell. Only a [`Check`] settles these.
    pub unknowns: Vec<Note>,
}

impl Imported {
    /// Reads a model file of any supported format.
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with_categories(path, None)
    }

    /// As [`Self::read`], with the names of the columns that LightGBM was given as pandas categories.
    pub fn read_with_categories(path: &Path, category_names: Option<&[String]>) -> Result<Self> {
        let known = Known { category_names, ..Known::default() };
        Self::parse(&files::read(path, MAX_FILE_BYTES)?, known).map_err(|error| error.about(path))
    }

    /// Reads a model that is in memory, and tells its format from its content.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::parse(bytes, Known::default())
    }

    fn parse(bytes: &[u8], known: Known) -> Result<Self> {
        match Format::of(bytes)? {
            Format::Lightgbm(text) => lightgbm::read(text, known),
            _ if known.category_names.is_some() => {
                Err(Error::setting("categories", "is only for LightGBM's files".to_owned()))
            }
            Format::Onnx => onnx::read(bytes),
            Format::Ubjson => xgboost::read(xgboost::ubjson::to_json(bytes)?.as_bytes(), known),
            Format::Xgboost(text) => xgboost::read(text, known),
            Format::Gathered(text) => gathered::read(text),
        }
    }

    /// Replaces the features' names.
    pub fn name_features(&mut self, names: &[String]) -> Result<()> {
        check_names("features", names, self.features.len())
            .map_err(|fault| Error::setting("features", fault))?;
        self.features.iter_mut().zip(names).for_each(|(feature, name)| feature.name.clone_from(name));
        self.named = true;
        Ok(())
    }

    /// Replaces the labels, which are given in the order of the source's classes.
    pub fn name_classes(&mut self, labels: &[String]) -> Result<()> {
        check_names("classes", labels, self.labels.len()).map_err(|fault| Error::setting("labels", fault))?;
        self.labels = labels.to_vec();
        Ok(())
    }

    /// Adds to the spellings of a missing value.
    pub fn add_missing(&mut self, spellings: &[String]) {
        let all = self.missing.get_or_insert_default();
        all.retain(|own| !spellings.contains(own));
        all.extend_from_slice(spellings);
    }

    /// The model in the device's numbers. `target` is the column that it predicts.
    pub fn round(&self, target: &str) -> Result<Model> {
        let output = self
            .fitted
            .link
            .map_or(Output::Value, |link| Output::Classes { labels: self.labels.clone(), link });
        let mut model =
            Model::new(self.features.clone(), target, output, self.fitted.body.round(self.fitted.link)?);
        (model.missing, model.sets) = (self.missing.clone(), self.sets.clone());
        model.check()?;
        if let Some((positive, threshold)) = self.threshold {
            // A mean of shares that is just at the threshold must still reach it once they are rounded.
            let slack = if self.fitted.link == Some(Link::Share) { 1e-7 } else { 0.0 };
            model.move_to(positive, threshold - slack)?;
            model.operating_point.iter_mut().for_each(|point| point.threshold = threshold);
        }
        model.training.learner = self.format.to_owned();
        model.training.findings.notes = self.notes.iter().map(|note| note.as_str().into()).collect();
        Ok(model)
    }

    /// A model whose features and classes are numbered.
    fn new(format: &'static str, inputs: Inputs, fitted: Fitted) -> Self {
        let classes = match (fitted.link, &fitted.body) {
            (None, _) => 0,
            (Some(Link::Sigmoid), _) => 2,
            (_, FittedBody::Ensemble(ensemble)) => ensemble.bias.len(),
            (_, FittedBody::Rounded(Body::Linear(linear))) => linear.bias.len(),
            (_, FittedBody::Rounded(_)) => unreachable!("only linear models are imported rounded"),
        };
        let sentinels: Vec<_> = inputs.sentinels.iter().map(f32::to_string).collect();
        Self {
            format,
            live: false,
            features: inputs.features,
            named: false,
            labels: (0..classes).map(|class| class.to_string()).collect(),
            fitted,
            missing: (!sentinels.is_empty()).then_some(sentinels),
            sets: inputs.sets,
            threshold: None,
            notes: Vec::new(),
            unknowns: Vec::new(),
        }
    }

    /// Takes the file's names and labels, where it has any.
    fn name_from_file(&mut self, names: &[String], labels: &[String]) -> Result<()> {
        let blame = |error: Error| Error::model(format!("the source {}", error.note.text));
        if !names.is_empty() {
            self.name_features(names).map_err(blame)?;
        }
        if labels.is_empty() { Ok(()) } else { self.name_classes(labels).map_err(blame) }
    }
}

/// The categories of each of a model's columns that pandas numbered.
type Categories = BTreeMap<usize, Vec<String>>;

/// What is known about a booster beside its file.
#[derive(Default)]
struct Known<'a> {
    /// The number of features in the row, and the columns that a pipeline makes of them.
    front: Option<(usize, Vec<Column>)>,
    categories: Option<Categories>,
    category_names: Option<&'a [String]>,
    /// XGBoost's `missing=`, which may be NaN.
    missing: Option<f32>,
    /// Whether the model takes a sparse matrix.
    sparse: bool,
}

impl Known<'_> {
    /// The number of features in the row, and the columns that reach a model of this shape.
    fn columns(&self, shape: Shape, categories: &Categories) -> Result<(usize, Vec<Column>)> {
        let (width, mut columns) =
            self.front.clone().unwrap_or_else(|| (shape.features, Column::raw(shape.features)));
        splits::check_lengths(shape.features, &[columns.len()])?;
        for (&column, categories) in categories {
            columns
                .get_mut(column)
                .ok_or_else(|| damaged("it has categories for a column that it lacks"))?
                .number(categories)?;
        }
        Ok((width, columns))
    }
}

/// A JSON list of the features' names. They are counted first, which takes no memory.
fn names_from_json(list: &str) -> Result<Vec<String>> {
    let count = serde_json::from_str::<Vec<IgnoredAny>>(list).map_err(damaged)?.len();
    Shape::new(count.max(1), 1)?;
    serde_json::from_str(list).map_err(damaged)
}

fn check_names(what: &str, names: &[String], count: usize) -> std::result::Result<(), String> {
    if names.len() != count {
        return Err(format!("names {} {what}, but the model has {count}", names.len()));
    }
    let mut seen = BTreeSet::new();
    match names.iter().find(|name| name.is_empty() || !seen.insert(*name)) {
        Some(name) if name.is_empty() => Err(format!("leaves one of the {what} without a name")),
        Some(name) => Err(format!("gives two {what} the name {}", quoted(name))),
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
        for (count, what, limit) in [(features, "features", MAX_FEATURES), (scores, "classes", MAX_CLASSES)] {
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

/// The error for something that is new to the importer, in a place where it could change an answer.
fn unknown(kind: &str, name: &str, place: &str) -> Error {
    Error::model(format!(
        "{place} has the {kind} {}, which this version does not know, and which could change the answers",
        quoted(name)
    ))
}

fn several_targets(count: usize) -> Error {
    unsupported(format!(
        "a model with several targets ({count}); train one model for each, and import each of them"
    ))
}

/// The refusal of Poisson and its kin, whose value is an exponential of the scores, and of any other objective.
fn other_objective(name: &str) -> Error {
    let is_exponential = ["poisson", "gamma", "tweedie", "survival"].iter().any(|kin| name.contains(kin));
    let way_on = if is_exponential {
        "its value is an exponential. Train with squared error on the target's logarithm, and call `expf` in the firmware"
    } else {
        "train with squared or absolute error for values, or with the logistic or softmax loss for classes"
    };
    unsupported(format!("the objective {}; {way_on}", quoted(name)))
}

/// The refusal of a detector of outliers.
fn detector(name: &str) -> Error {
    unsupported(format!("{name}, which scores outliers")).advise(Importing::Anomaly)
}
