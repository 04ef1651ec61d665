//! Descriptions of a model. Each displays as text for people, and most serialise for scripts.

mod alarms;
mod blob;
mod costs;
mod rules;
mod scores;
mod summary;
mod text;
mod window;

use std::fmt::{self, Display};

use serde::Serialize;

use crate::Result;
use crate::model::{Budget, Model, Training};
use crate::support::phrases::printable;
pub use alarms::cause;
pub use blob::BlobFacts;
pub use costs::{Builds, Costs, LayoutCosts};
pub use summary::Summary;
pub(crate) use text::fact;
use text::{list, write_table};
pub use window::{WindowFacts, feature_name};

/// All that there is to know about a model, short of its nodes.
#[derive(Debug, Serialize)]
pub struct Inspection<'m> {
    /// The column that it predicts.
    pub target: &'m str,
    /// The values of a window model's sample, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub channels: Vec<&'m str>,
    /// In row order.
    pub features: Vec<&'m str>,
    /// The values of each feature that is a category, by their codes.
    pub categories: serde_json::Map<String, serde_json::Value>,
    /// The features that no prediction reads.
    pub unused_features: Vec<&'m str>,
    /// The features with their share of the credit, most important first.
    pub importance: Vec<(&'m str, f64)>,
    /// What it costs, as `trainer export model.bin` writes it.
    #[serde(flatten)]
    pub blob: BlobFacts,
    /// What it costs on its core, in each form.
    pub costs: Costs,
    /// The limits that it was trained to keep.
    pub budget: Budget,
    /// A small tree as rules, or a linear model as its formula.
    pub rules: Option<String>,
    /// The score, the chosen settings and the curves behind them.
    pub training: Training,
    #[serde(skip)]
    model: &'m Model,
}

impl<'m> Inspection<'m> {
    /// Describes a model.
    pub fn new(model: &'m Model) -> Result<Self> {
        let blob = BlobFacts::of(model)?;
        let names = || model.features.iter().map(|feature| feature.name.as_str());
        let mut importance: Vec<_> =
            names().zip(model.training.findings.importance.iter().copied()).collect();
        importance.sort_by(|(_, first), (_, second)| second.total_cmp(first));
        let categorical = model.features.iter().filter(|feature| !feature.categories.is_empty());
        Ok(Self {
            target: &model.target,
            channels: model
                .window
                .iter()
                .flat_map(|window| &window.channels)
                .map(|channel| &*channel.name)
                .collect(),
            features: names().collect(),
            categories: categorical
                .map(|feature| (feature.name.clone(), feature.categories.clone().into()))
                .collect(),
            unused_features: names()
                .zip(model.features_read())
                .filter(|(_, read)| !read)
                .map(|(name, _)| name)
                .collect(),
            importance,
            blob,
            costs: Costs::of_all(model)?,
            budget: model.budget,
            rules: rules::describe(model),
            // The hashes of its rows tell a reader nothing.
            training: Training { learned_from: None, ..model.training.clone() },
            model,
        })
    }

    fn write_features(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let window = self.model.window.as_ref();
        if let Some(window) = window {
            window::write_channels(f, window)?;
        }
        writeln!(
            f,
            "\nFeatures, {}:",
            if window.is_some() { "which the device computes" } else { "in row order" }
        )?;
        let rows = self.model.features.iter().enumerate().map(|(index, feature)| {
            let codes =
                feature.categories.iter().enumerate().map(|(code, value)| format!("{code} = {value}"));
            [
                index.to_string(),
                feature_name(self.model, index),
                window.map_or_else(|| list(codes), |window| window::unit(window, index)),
            ]
        });
        write_table(f, rows)?;
        if !self.unused_features.is_empty() {
            writeln!(f, "Never read, so any value will do: {}", list(&self.unused_features))?;
        }
        let credited = self.importance.iter().filter(|(_, share)| *share > 0.0);
        if credited.clone().next().is_some() {
            writeln!(f, "\nImportance:")?;
            write_table(
                f,
                credited.map(|(name, share)| [format!("{:5.1}%", share * 100.0), (*name).to_owned()]),
            )?;
        }
        Ok(())
    }
}

impl Display for Inspection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.model.is_detector() {
            writeln!(f, "Detects anomalies.")?;
        } else {
            writeln!(f, "Predicts {}, by {}.", printable(self.target), printable(self.training.method()))?;
        }
        self.blob.fmt(f)?;
        self.costs.fmt(f)?;
        summary::write_score(f, self.model)?;
        alarms::write(f, self.model, usize::MAX)?;
        summary::write_tradeoffs(f, self.model)?;
        self.write_features(f)?;
        if !self.training.findings.facts.is_empty() {
            writeln!(f, "\nTraining:")?;
            write_table(
                f,
                self.training
                    .findings
                    .facts
                    .iter()
                    .map(|(name, fact)| [name.replace('_', " "), text::fact(fact)]),
            )?;
        }
        self.rules.iter().try_for_each(|rules| write!(f, "\n{rules}"))
    }
}
