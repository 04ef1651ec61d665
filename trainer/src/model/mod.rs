//! The finished model, in the device's numbers: what `model.json` holds and every export reads.

mod check;
mod core;
mod ensemble;
pub mod fitted;
mod json;
mod linear;
mod metrics;
mod round;
mod training;
pub mod tree;
pub mod window;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::model::window::Window;
pub use core::Core;
pub use ensemble::{Ensemble, Leaves, Member};
pub use json::MAX_FILE_BYTES;
pub use linear::{Linear, Term};
pub use metrics::{ClassMetrics, Metrics, PerClass, ValueMetrics};
pub use spinney_runtime::format::EXPONENTS;
pub use training::{Curve, Findings, Score, Tradeoff, Training};

/// The most classes that a model can have.
pub const MAX_CLASSES: usize = spinney_runtime::format::MAX_CLASSES;
/// The most features that a model can have.
pub const MAX_FEATURES: usize = 4096;
/// The most splits and leaves that a model can have.
pub const MAX_NODES: usize = 20_000_000;

/// A model that is ready to export.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The values of a row, in order.
    pub features: Vec<Feature>,
    /// The name of the column that it predicts.
    pub target: String,
    /// How scores become an answer.
    pub output: Output,
    /// What computes the scores.
    pub body: Body,
    /// For a model that takes raw samples, how those become its row.
    pub window: Option<Window>,
    /// How the model came about. No prediction depends on it.
    pub training: Training,
}

/// One value of a row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// For a column of text, its values. The row holds an index into these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
}

impl Feature {
    /// A feature that is a number.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self { name: name.into(), categories: Vec::new() }
    }
}

/// What a model predicts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Output {
    /// The one score is the answer.
    Value,
    /// The highest score's class is the answer, and the lowest index wins a tie.
    Classes {
        /// The labels as written, by class index.
        labels: Vec<String>,
        /// How scores become probabilities.
        link: Link,
    },
}

/// How scores become probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// Each class's share of the sum of the scores, none of which is negative. For ensembles only.
    Share,
    /// Two classes from one score, the log-odds of class 1, which wins when the score is above zero.
    Sigmoid,
    /// The softmax of one score for each class.
    Softmax,
}

/// What computes a model's scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Body {
    /// Trees that add integers.
    Ensemble(Ensemble),
    /// A weighted sum of features.
    Linear(Linear),
}

impl Body {
    /// Makes it read each feature from another place in the row.
    pub(crate) fn renumber(&mut self, place_of: impl Fn(usize) -> usize) {
        let renumber = |feature: &mut u16| *feature = place_of(usize::from(*feature)) as u16;
        match self {
            Self::Ensemble(ensemble) => {
                let cuts = ensemble.trees.iter_mut().flat_map(|member| member.tree.cuts_mut());
                cuts.for_each(|cut| renumber(&mut cut.feature));
            }
            Self::Linear(linear) => {
                linear.terms.iter_mut().for_each(|term| renumber(&mut term.feature));
                linear.terms.sort_by_key(|term| term.feature);
            }
        }
    }
}

impl Output {
    /// The class labels, which are none for a value.
    pub fn labels(&self) -> &[String] {
        match self {
            Self::Value => &[],
            Self::Classes { labels, .. } => labels,
        }
    }

    /// How scores become probabilities, or `None` for a value.
    pub fn link(&self) -> Option<Link> {
        match self {
            Self::Value => None,
            Self::Classes { link, .. } => Some(*link),
        }
    }

    /// The number of scores that the body must compute.
    pub fn scores(&self) -> usize {
        match self {
            Self::Value | Self::Classes { link: Link::Sigmoid, .. } => 1,
            Self::Classes { labels, .. } => labels.len(),
        }
    }
}

impl Model {
    /// A model with no record of its training. It is not checked.
    pub fn new(features: Vec<Feature>, target: &str, output: Output, body: Body) -> Self {
        Self {
            features,
            target: target.to_owned(),
            output,
            body,
            window: None,
            training: Training::default(),
        }
    }

    /// The window, or an error for a model that takes rows.
    pub fn require_window(&self) -> Result<&Window> {
        self.window.as_ref().ok_or_else(|| spinney_runtime::Error::NoWindow.into())
    }

    /// A hash of all that firmware assumes: the names and order of features, categories and labels.
    /// With a window, its settings and channels stand for the features, which firmware never sees.
    pub fn fingerprint(&self) -> u32 {
        let features: Vec<_> =
            self.features.iter().map(|feature| (&feature.name, &feature.categories)).collect();
        let assumed = match &self.window {
            None => postcard::to_stdvec(&(features, self.output.labels())),
            Some(Window { length, hop, vote, channels, .. }) => {
                postcard::to_stdvec(&(0_u8, length, hop, vote, channels, self.output.labels()))
            }
        };
        spinney_runtime::format::crc32(&assumed.expect("strings serialise"))
    }

    /// The most comparisons that one prediction can take in trees.
    pub fn comparisons(&self) -> usize {
        match &self.body {
            Body::Ensemble(ensemble) => ensemble.trees.iter().map(|member| member.tree.depth()).sum(),
            Body::Linear(_) => 0,
        }
    }

    /// For each feature, whether any prediction reads it.
    pub fn features_read(&self) -> Vec<bool> {
        let mut read = vec![false; self.features.len()];
        let mut mark = |feature: u16| read[usize::from(feature)] = true;
        match &self.body {
            Body::Ensemble(ensemble) => ensemble.cuts().for_each(|cut| mark(cut.feature)),
            Body::Linear(linear) => linear.terms.iter().for_each(|term| mark(term.feature)),
        }
        read
    }
}
