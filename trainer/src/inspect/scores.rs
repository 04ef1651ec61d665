//! [`Metrics`] as text.

use std::fmt::{self, Display};
use std::iter::once;

use super::text::write_table;
use crate::model::{ClassMetrics, EventMetrics, Metrics, ValueMetrics};
use crate::support::phrases::{figure, percent};

impl Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Rows: {}", self.rows())?;
        match self {
            Self::Classification(classes) => write_classes(f, classes),
            Self::Regression(values) => {
                writeln!(
                    f,
                    "RMSE: {}\nMAE: {}\nR²: {:.4}",
                    figure(values.rmse),
                    figure(values.mae),
                    values.r2
                )?;
                write_range(f, values.range)?;
                write_unknown(f, values)
            }
        }
    }
}

impl Display for EventMetrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { hits, misses, false_events, f1 } = self;
        write!(f, "Events: {hits} hits, {misses} misses, {false_events} false events; F1 {f1:.4}.")
    }
}

/// Says so if some rows got no value.
pub(super) fn write_unknown(
    f: &mut fmt::Formatter<'_>,
    ValueMetrics { rows, unknown, .. }: &ValueMetrics,
) -> fmt::Result {
    let share = percent(*unknown as f64 / (rows + unknown) as f64);
    if *unknown == 0 {
        Ok(())
    } else {
        writeln!(f, "That leaves out {unknown} more, {share} of all, whose value is unknown.")
    }
}

fn write_classes(f: &mut fmt::Formatter<'_>, metrics: &ClassMetrics) -> fmt::Result {
    writeln!(f, "Accuracy: {:.4} (always guessing one class: {:.4})", metrics.accuracy, metrics.baseline)?;
    write_range(f, metrics.range)?;
    metrics.auc.iter().try_for_each(|auc| writeln!(f, "ROC AUC: {auc:.4}"))?;
    if let [normal, anomaly] = &metrics.classes[..]
        && (&*normal.label, &*anomaly.label) == ("normal", "anomaly")
    {
        anomaly.recall.iter().try_for_each(|recall| writeln!(f, "Detection rate: {recall:.4}"))?;
        normal.recall.iter().try_for_each(|recall| writeln!(f, "False alarms: {:.4}", 1.0 - recall))?;
    }
    metrics.events.iter().try_for_each(|events| writeln!(f, "{events} The rest is about single windows."))?;
    writeln!(f)?;
    let share = |share: Option<f64>| share.map_or("-".to_owned(), |share| format!("{share:.4}"));
    let heading = ["class", "rows", "precision", "recall"].map(String::from);
    let classes = metrics.classes.iter();
    let rows = classes.map(|class| {
        [class.label.clone(), class.rows.to_string(), share(class.precision), share(class.recall)]
    });
    write_table(f, once(heading).chain(rows))?;

    writeln!(f, "\nConfusion matrix, with the actual class down and the predicted one across:")?;
    let labels = || metrics.classes.iter().map(|class| class.label.clone());
    let heading: Vec<_> = once(String::new()).chain(labels()).collect();
    let counts = labels()
        .zip(&metrics.confusion)
        .map(|(label, row)| once(label).chain(row.iter().map(usize::to_string)).collect());
    write_table(f, once(heading).chain(counts))
}

fn write_range(f: &mut fmt::Formatter<'_>, range: Option<[f64; 2]>) -> fmt::Result {
    range.iter().try_for_each(|[least, most]| writeln!(f, "Its 95% range: {least:.4} to {most:.4}"))
}
