use serde::{Deserialize, Serialize};

use crate::model::{Alarms, Metrics, ReadAs};
use crate::support::error::Note;

/// How a model came about. It holds no training rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Training {
    /// The learner's name, or the format that the model was imported from.
    pub learner: String,
    /// The column that says which rows belong together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// How its files were read.
    #[serde(skip_serializing_if = "ReadAs::is_default")]
    pub read_as: ReadAs,
    /// The number of rows that the model was fitted on.
    pub rows: usize,
    /// The features that held a fraction, or a number beyond 16 bits. It is `None` where the rows are not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beyond_i16: Option<Vec<String>>,
    /// Hashes by which those rows can be recognised, so that a successor is compared with it on others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learned_from: Option<Digest>,
    /// The seed of every random choice.
    pub seed: u64,
    /// How well the model does on rows that played no part in making it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Score>,
    /// For a detector, its false alarms and the faults that it can see.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alarms: Option<Alarms>,
    /// What the learner found out.
    pub findings: Findings,
}

impl Training {
    /// The learner that won the search, or else [`learner`](Self::learner).
    pub fn method(&self) -> &str {
        self.findings.facts.get("winner").and_then(|winner| winner.as_str()).unwrap_or(&self.learner)
    }
}

/// A set of short hashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    /// The bits of each.
    pub bits: u32,
    /// The gaps between them in rising order, as a postcard list in Base64.
    pub gaps: String,
}

/// An estimate of how well a model does on new rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// Which rows it comes from: `held-out`, `out-of-bag` or `validation-file`.
    pub source: String,
    /// What was held out together, such as `5 blocks of time, each in turn`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub held_out: String,
    /// The figures.
    pub metrics: Metrics,
    /// For a log, the accuracy or R² on its last block of time, of a model that learned from the earlier ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_stretch: Option<f64>,
}

/// What a learner found out beside the model. Every number is finite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {
    /// Settings that were chosen and figures that were measured, under snake_case names.
    pub facts: serde_json::Map<String, serde_json::Value>,
    /// The curves behind the choices.
    pub curves: Vec<Curve>,
    /// From a search within a budget: the models that none beats in score, flash and cycles at once, smallest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tradeoffs: Vec<Tradeoff>,
    /// Each feature's share of the credit. They sum to 1, or are all 0, or are unknown and empty.
    pub importance: Vec<f64>,
    /// Sentences that the user should read, such as why training stopped early.
    pub notes: Vec<Note>,
    /// What the held-out answers say about how to get a better model, with what matters most first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub advice: Vec<Note>,
}

/// What a model of one size costs, and what it buys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tradeoff {
    /// The size of its blob.
    pub bytes: usize,
    /// The most comparisons that one prediction takes.
    pub comparisons: usize,
    /// Its whole flash in the budget's form, code included. Models of format 1 have 0 here, and for the cycles.
    #[serde(default)]
    pub flash: usize,
    /// The most cycles that it takes in that form.
    #[serde(default)]
    pub cycles: usize,
    /// Its accuracy or R² on the validation rows that chose it.
    #[serde(rename = "validation_score")]
    pub score: f64,
    /// Its family.
    pub learner: String,
    /// For a window model, what it reads, such as `6 features`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reads: String,
    /// Whether it is the model that was saved.
    pub chosen: bool,
}

/// A figure against a setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// What the curve is about, such as `pruning`.
    pub name: String,
    /// The setting, such as `alpha`.
    pub x: String,
    /// The figure and the rows that it comes from, such as `validation error`.
    pub y: String,
    /// The setting and the figure at each point.
    pub points: Vec<(f64, f64)>,
    /// The setting that was chosen, if the curve chose one.
    pub chosen: Option<f64>,
}

impl Findings {
    /// Records a chosen setting or a measured figure.
    pub fn record(&mut self, name: &str, value: impl Into<serde_json::Value>) {
        self.facts.insert(name.to_owned(), value.into());
    }

    /// Sets the importance from any non-negative credit for each feature.
    pub fn share_importance(&mut self, credit: &[f64]) {
        let total: f64 = credit.iter().sum();
        self.importance = credit.iter().map(|part| if total > 0.0 { part / total } else { 0.0 }).collect();
    }
}
