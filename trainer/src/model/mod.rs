//! The finished model, in the device's numbers: what `model.json` holds and every export reads.

mod alarms;
mod body;
mod budget;
mod check;
mod core;
mod ensemble;
mod fingerprint;
pub mod fitted;
mod json;
mod layout;
mod linear;
mod metrics;
mod network;
mod operating_point;
mod quantiser;
mod read_as;
mod region;
mod round;
mod stored;
mod training;
pub mod tree;
pub mod window;

use crate::Result;
use crate::model::window::Window;
pub use alarms::{Alarms, FalseAlarms, SmallestFaults};
pub use body::Body;
pub use budget::{Budget, Form, Input};
pub use core::Core;
pub use ensemble::{Ensemble, Leaves, Member};
pub use json::MAX_FILE_BYTES;
pub use layout::Layout;
pub use linear::{Linear, Term};
pub use metrics::{ClassMetrics, EventMetrics, Metrics, PerClass, ValueMetrics};
pub use network::{Convolution, Layer, Network};
pub use quantiser::{Quantiser, Source};
pub use read_as::{EachRow, PathPart, ReadAs, TimeColumn, TimeUnit};
pub use region::{Centre, Learning, Region, Residual};
pub use spinney_runtime::format::EXPONENTS;
pub use training::{Curve, Digest, Findings, Score, Tradeoff, Training};

/// The most classes that a model can have.
pub const MAX_CLASSES: usize = spinney_runtime::format::MAX_CLASSES;
/// The most features that a model can have.
pub const MAX_FEATURES: usize = 4096;
/// The most splits and leaves that a model can have.
pub const MAX_NODES: usize = 20_000_000;

/// The most numbers that can stand for a missing value.
pub const MAX_SENTINELS: usize = 16;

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
    /// For a model that notices what it never saw.
    pub region: Option<Region>,
    /// The user's own spellings of a missing value. Those that are numbers are its [sentinels](Self::sentinels).
    pub missing: Option<Vec<String>>,
    /// Further inputs of the body, which it numbers after the features.
    pub sets: Vec<CategorySet>,
    /// Where a model of two classes was moved to. The move is in the body's bias already.
    pub operating_point: Option<OperatingPoint>,
    /// The limits that it was trained to keep.
    pub budget: Budget,
    /// The layout in which it keeps them.
    pub layout: Option<Layout>,
    /// Whether a model of values has its target's name in its fingerprint. Those of format 1 do not.
    pub fingerprints_target: bool,
    /// How the model came about. No prediction depends on it.
    pub training: Training,
}

/// One value of a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// For a column of text, its values. The row holds an index into these.
    pub categories: Vec<String>,
}

impl Feature {
    /// A feature that is a number.
    pub fn numeric(name: impl Into<String>) -> Self {
        Self { name: name.into(), categories: Vec::new() }
    }
}

/// An input that is 1 where a feature, cut towards zero to a whole number, is one of some codes, and else 0.
/// It is missing where the feature is. A tree asks for a set of categories with one cut on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CategorySet {
    /// The index into the row.
    pub feature: u16,
    /// The codes, each under 32,767.
    pub members: Vec<u16>,
}

/// The point to which a model of two classes was moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OperatingPoint {
    /// The index of the positive class.
    pub positive: usize,
    /// The least probability that counts as positive, according to the model before the move.
    pub threshold: f64,
    /// What was added to the positive class's lead.
    pub offset: f64,
}

/// What a model predicts.
#[derive(Clone, Debug, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// Each class's share of the sum of the scores, none of which is negative. For ensembles only.
    Share,
    /// Two classes from one score, the log-odds of class 1, which wins when the score is above zero.
    Sigmoid,
    /// The softmax of one score for each class.
    Softmax,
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
            region: None,
            missing: None,
            sets: Vec::new(),
            operating_point: None,
            budget: Budget::default(),
            layout: None,
            fingerprints_target: true,
            training: Training::default(),
        }
    }

    /// The numbers that mean a missing value, in every channel and every feature that is no category.
    pub fn sentinels(&self) -> Vec<f32> {
        let numbers =
            self.missing.iter().flatten().filter_map(|spelling| spelling.trim().parse::<f32>().ok());
        numbers.filter(|number| !number.is_nan()).collect()
    }

    /// Whether the body reads its row through sentinels or sets. A window model's sentinels are for its samples.
    pub fn has_row_rules(&self) -> bool {
        self.window.is_none() && !(self.sets.is_empty() && self.sentinels().is_empty())
    }

    /// The types that firmware may pass as rows, or as the samples of a window model, where a budget names `input`.
    pub fn input_types(&self, input: Input) -> &'static [Input] {
        if self.window.as_ref().is_none_or(Window::takes_counts) { input.allowed() } else { &[Input::F32] }
    }

    /// The number of values that the body can read: the features, and then the sets.
    pub fn inputs(&self) -> usize {
        self.features.len() + self.sets.len()
    }

    /// The feature that one of the body's inputs is, or is made from.
    pub fn feature_of(&self, input: u16) -> usize {
        let set = usize::from(input).checked_sub(self.features.len());
        set.map_or(input, |set| self.sets[set].feature).into()
    }

    /// The window, or an error for a model that takes rows.
    pub fn require_window(&self) -> Result<&Window> {
        self.window.as_ref().ok_or_else(|| spinney_runtime::Error::NoWindow.into())
    }

    /// The most comparisons that one prediction can take in trees.
    pub fn comparisons(&self) -> usize {
        self.body
            .ensemble()
            .iter()
            .flat_map(|ensemble| &ensemble.trees)
            .map(|member| member.tree.depth())
            .sum()
    }

    /// The number of scores that the body computes.
    pub fn scores(&self) -> usize {
        match &self.output {
            Output::Value | Output::Classes { link: Link::Sigmoid, .. } => 1,
            Output::Classes { .. } => self.scored_classes(),
        }
    }

    /// The number of classes that the scores stand for, which leaves out one that a region adds.
    pub fn scored_classes(&self) -> usize {
        self.output
            .labels()
            .len()
            .saturating_sub(self.region.as_ref().is_some_and(|region| region.adds_class).into())
    }

    /// Makes it read each feature from another place in the row.
    pub(crate) fn renumber(&mut self, place_of: impl Fn(usize) -> usize) {
        let renumber = |feature: &mut u16| *feature = place_of(usize::from(*feature)) as u16;
        self.body.renumber(renumber);
        self.region
            .iter_mut()
            .flat_map(|region| &mut region.inputs)
            .for_each(|input| renumber(&mut input.feature));
    }

    /// For each feature, how many splits, terms or positions read it.
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.features.len()];
        let watched = self.region.iter().flat_map(|region| &region.inputs).map(|input| input.feature);
        self.body.reads().into_iter().chain(watched).for_each(|input| uses[self.feature_of(input)] += 1);
        let spans = self.body.convolution().into_iter().flat_map(|shape| shape.spans(self.features.len()));
        spans.flatten().for_each(|feature| uses[feature] += 1);
        uses
    }

    /// The features that are read and that a row of `i16` cannot carry: as training saw them or, for a model
    /// from elsewhere, by their thresholds.
    pub fn features_beyond_i16(&self) -> Vec<&str> {
        let mut beyond = vec![false; self.features.len()];
        for cut in self
            .body
            .ensemble()
            .iter()
            .flat_map(|ensemble| ensemble.cuts())
            .filter(|cut| cut.threshold.is_finite())
        {
            // Other libraries cut halfway between two whole numbers, or a hair beside one.
            let is_between_whole = (2.0 * cut.threshold - (2.0 * cut.threshold).round()).abs() < 1e-3
                && cut.threshold.abs() < 32768.0;
            beyond[self.feature_of(cut.feature)] |= !is_between_whole;
        }
        let features = self
            .features
            .iter()
            .zip(beyond)
            .zip(self.features_read())
            .filter(|(_, read)| *read && self.window.is_none());
        let is_beyond = |name: &String, by_cuts: bool| {
            self.training.beyond_i16.as_ref().map_or(by_cuts, |names| names.contains(name))
        };
        features
            .filter(|((feature, by_cuts), _)| is_beyond(&feature.name, *by_cuts))
            .map(|((feature, _), _)| &*feature.name)
            .collect()
    }

    /// For each feature, whether any prediction reads it.
    pub fn features_read(&self) -> Vec<bool> {
        self.uses().into_iter().map(|uses| uses > 0).collect()
    }
}
