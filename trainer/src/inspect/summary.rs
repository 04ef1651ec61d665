use std::fmt::{self, Display};

use super::text::{fact, list, write_table};
use super::{BlobFacts, Costs, feature_name};
use crate::Result;
use crate::export::Layout;
use crate::model::{ClassMetrics, Metrics, Model, Tradeoff};
use crate::support::phrases::figure;
use crate::support::phrases::{counted, printable};

/// A detector's faults are shown for so many channels.
const MOST_CHANNELS: usize = 10;

/// The few lines that sum up a new model.
#[derive(Debug)]
pub struct Summary<'m> {
    model: &'m Model,
    blob: BlobFacts,
    costs: Costs,
}

impl<'m> Summary<'m> {
    /// Sums up a model.
    pub fn new(model: &'m Model) -> Result<Self> {
        let (blob, costs) =
            rayon::join(|| BlobFacts::of(model), || Costs::of(model, [Layout::shipped(model)]));
        Ok(Self { model, blob: blob?, costs: costs? })
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Firmware never names a window's features.
        let shown = if self.model.window.is_some() { 8 } else { 40 };
        let (features, training) = (&self.model.features, &self.model.training);
        let rest = (features.len() > shown).then(|| format!("and {} more", features.len() - shown));
        let names =
            (0..features.len().min(shown)).map(|feature| feature_name(self.model, feature)).chain(rest);
        if let Some(window) = &self.model.window {
            writeln!(f, "Channels: {}", list(window.channels.iter().map(|channel| &channel.name)))?;
        }
        writeln!(f, "Features: {}", list(names))?;
        let facts =
            training.findings.facts.iter().filter(|(_, value)| !value.is_array() && !value.is_object());
        let facts = facts.map(|(name, value)| format!("{} {}", name.replace('_', " "), fact(value)));
        writeln!(f, "Model: {}", list([training.learner.clone()].into_iter().chain(facts)))?;
        write_tradeoffs(f, self.model)?;
        write_score(f, self.model)?;
        super::alarms::write(f, self.model, MOST_CHANNELS)?;
        self.blob.write_cost(f)?;
        self.costs.fmt(f)
    }
}

/// What less and more would buy: the models around the chosen one.
pub(super) fn write_tradeoffs(f: &mut fmt::Formatter<'_>, model: &Model) -> fmt::Result {
    let (tradeoffs, budget) = (&model.training.findings.tradeoffs, model.budget);
    let cycles_a_hop = model.window.as_ref().and_then(|window| budget.cycles_a_hop(window));
    let Some(chosen) = tradeoffs.iter().position(|row| row.chosen) else { return Ok(()) };
    // Of the smaller ones, only those that no smaller one beats.
    let is_shown = |&(place, row): &(usize, &Tradeoff)| {
        place >= chosen || tradeoffs[..place].iter().all(|smaller| smaller.score < row.score)
    };
    let shown: Vec<_> = tradeoffs.iter().enumerate().filter(is_shown).map(|(_, row)| row).collect();
    let heading = ["blob", "whole flash", "cycles", "validation score", "model", ""].map(String::from);
    let rows = shown
        .iter()
        .skip(shown.iter().position(|row| row.chosen).unwrap_or(0).saturating_sub(3))
        .take(6)
        .map(|row| {
            let is_over = [
                (budget.flash, row.flash),
                (budget.blob, row.bytes),
                (budget.cycles, row.cycles),
                (cycles_a_hop, row.cycles),
            ]
            .iter()
            .any(|&(limit, need)| limit.is_some_and(|limit| need > limit));
            let mark = if row.chosen {
                "<- chosen"
            } else if is_over {
                "over budget"
            } else {
                ""
            };
            let known = |figure: usize| if figure == 0 { "-".to_owned() } else { figure.to_string() };
            [
                row.bytes.to_string(),
                known(row.flash),
                known(row.cycles),
                format!("{:.4}", row.score),
                if row.reads.is_empty() {
                    row.learner.clone()
                } else {
                    format!("{} on {}", row.learner, row.reads)
                },
                mark.into(),
            ]
        });
    write_table(f, [heading].into_iter().chain(rows))
}

pub(super) fn write_score(f: &mut fmt::Formatter<'_>, model: &Model) -> fmt::Result {
    let Some(score) = &model.training.score else { return Ok(()) };
    if !score.held_out.is_empty() {
        writeln!(f, "Held out: {}.", printable(&score.held_out))?;
    }
    write!(
        f,
        "Score on {} {} {}: ",
        score.metrics.rows(),
        printable(&score.source),
        if model.window.is_some() { "windows" } else { "rows" }
    )?;
    let range = score.metrics.range();
    match &score.metrics {
        Metrics::Regression(values) => {
            write!(f, "R² {:.4}, RMSE {}, MAE {}.", values.r2, figure(values.rmse), figure(values.mae))?
        }
        Metrics::Classification(classes) if model.is_detector() && classes.auc.is_none() => {
            let range = range.map_or(String::new(), |[least, most]| {
                format!(" Its 95% range is {:.4} to {:.4}.", 1.0 - most, 1.0 - least)
            });
            return writeln!(f, "false alarms {:.4}.{range}", 1.0 - classes.accuracy);
        }
        Metrics::Classification(classes) => write!(
            f,
            "accuracy {:.4}; always guessing one class scores {:.4}.",
            classes.accuracy, classes.baseline
        )?,
    }
    let name = score.metrics.score_name();
    range.iter().try_for_each(|[least, most]| {
        write!(f, "\nThe 95% range of that {name} is {least:.4} to {most:.4}.")
    })?;
    writeln!(f)?;
    if let Some(last) = score.last_stretch {
        writeln!(f, "On the last stretch of the log, from the earlier ones alone: {name} {last:.4}.")?;
    }
    let classes = match &score.metrics {
        Metrics::Classification(classes) => classes,
        Metrics::Regression(values) => return super::scores::write_unknown(f, values),
    };
    classes.events.iter().try_for_each(|events| writeln!(f, "{events}"))?;
    write_rare_class(f, classes)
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
