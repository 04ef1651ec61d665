use std::fmt::{self, Display};

use super::BlobFacts;
use super::text::{fact, list, write_table};
use crate::Result;
use crate::model::{ClassMetrics, Metrics, Model, Training};
use crate::support::phrases::figure;
use crate::support::phrases::{counted, printable};

/// The few lines that sum up a new model.
#[derive(Debug)]
pub struct Summary<'m> {
    model: &'m Model,
    blob: BlobFacts,
}

impl<'m> Summary<'m> {
    /// Sums up a model.
    pub fn new(model: &'m Model) -> Result<Self> {
        Ok(Self { model, blob: BlobFacts::of(model)? })
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMES_SHOWN: usize = 40;
        let (features, training) = (&self.model.features, &self.model.training);
        let rest =
            (features.len() > NAMES_SHOWN).then(|| format!("and {} more", features.len() - NAMES_SHOWN));
        let names = features.iter().take(NAMES_SHOWN).map(|feature| &feature.name).chain(&rest);
        if let Some(window) = &self.model.window {
            writeln!(f, "Channels: {}", list(window.channels.iter().map(|channel| &channel.name)))?;
        }
        writeln!(f, "Features: {}", list(names))?;
        let facts =
            training.findings.facts.iter().filter(|(_, value)| !value.is_array() && !value.is_object());
        let facts = facts.map(|(name, value)| format!("{} {}", name.replace('_', " "), fact(value)));
        writeln!(f, "Model: {}", list([training.learner.clone()].into_iter().chain(facts)))?;
        write_tradeoffs(f, self.model)?;
        write_score(f, training)?;
        self.blob.write_cost(f)
    }
}

/// The sizes around the chosen one.
pub(super) fn write_tradeoffs(f: &mut fmt::Formatter<'_>, model: &Model) -> fmt::Result {
    let tradeoffs = &model.training.findings.tradeoffs;
    let Some(chosen) = tradeoffs.iter().position(|row| row.chosen) else { return Ok(()) };
    let heading = ["bytes", "comparisons", "validation score", "model", ""].map(String::from);
    let rows = tradeoffs.iter().skip(chosen.saturating_sub(3)).take(6).map(|row| {
        let mark = if row.chosen {
            "<- chosen"
        } else if model.budget.flash.is_some_and(|budget| row.bytes > budget) {
            "over budget"
        } else {
            ""
        };
        [
            row.bytes.to_string(),
            row.comparisons.to_string(),
            format!("{:.4}", row.score),
            row.learner.clone(),
            mark.into(),
        ]
    });
    write_table(f, [heading].into_iter().chain(rows))
}

pub(super) fn write_score(f: &mut fmt::Formatter<'_>, training: &Training) -> fmt::Result {
    let Some(score) = &training.score else { return Ok(()) };
    write!(f, "Score on {} {} rows: ", score.metrics.rows(), printable(&score.source))?;
    match &score.metrics {
        Metrics::Regression(values) => {
            writeln!(f, "R² {:.4}, RMSE {}, MAE {}.", values.r2, figure(values.rmse), figure(values.mae))
        }
        Metrics::Classification(classes) => {
            writeln!(
                f,
                "accuracy {:.4}; always guessing one class scores {:.4}.",
                classes.accuracy, classes.baseline
            )?;
            write_rare_class(f, classes)
        }
    }
}

/// Accuracy hides how a rare class fares, and that is often the one that matters.
fn write_rare_class(f: &mut fmt::Formatter<'_>, metrics: &ClassMetrics) -> fmt::Result {
    let rarest = metrics
        .classes
        .iter()
        .filter_map(|class| Some((class, class.recall?)))
        .min_by_key(|(class, _)| class.rows);
    match rarest {
        Some((class, recall)) if class.rows * metrics.classes.len() * 2 < metrics.rows => {
            writeln!(
                f,
                "The rarest class, {} ({}), has recall {recall:.4}.",
                printable(&class.label),
                counted(class.rows, "row")
            )
        }
        _ => Ok(()),
    }
}
