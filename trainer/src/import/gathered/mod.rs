//! A live estimator, as the Python package gathers it: its steps and its fitted numbers, in JSON.
//! The package and this program are installed together, so the layout is theirs alone.

mod estimators;
mod steps;
mod trees;

use serde::Deserialize;

use self::estimators::Estimator;
use self::steps::Stage;
use super::column::Column;
use super::json::with_floats_quoted;
use super::{Imported, Known, Shape, damaged, several_targets};
use crate::Result;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Gathered {
    #[serde(rename = "gathered_by")]
    _library: String,
    columns: Vec<Source>,
    steps: Vec<Stage>,
    estimator: Estimator,
    targets: usize,
    /// None for values, and for a booster that knows its classes only by number.
    labels: Vec<String>,
    /// Whether the estimator gives probabilities, and they are to be the same.
    probabilities: bool,
    threshold: Option<Threshold>,
}

/// A column of the user's rows.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Source {
    name: String,
    /// Its usual value, or none if it does not hold numbers.
    centre: Option<f64>,
}

/// Where the class `positive` starts.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Threshold {
    positive: usize,
    value: f64,
    /// Whether it is on `decision_function`, and not on a probability.
    on_margin: bool,
}

pub fn read(text: &[u8]) -> Result<Imported> {
    let gathered: Gathered = serde_json::from_slice(&with_floats_quoted(text)).map_err(damaged)?;
    let Gathered { columns: sources, steps, estimator, targets, labels, probabilities, threshold, .. } =
        gathered;
    if targets > 1 {
        return Err(several_targets(targets));
    }
    let mut columns = steps::run(&steps, Column::raw(Shape::new(sources.len(), 1)?.features))?;

    // Text that nothing reads, such as a serial number, has no place in a device's row.
    let mut kept: Vec<bool> = sources.iter().map(|source| source.centre.is_some()).collect();
    columns.iter().for_each(|column| kept[column.feature] = true);
    columns
        .iter_mut()
        .for_each(|column| column.feature = kept[..column.feature].iter().filter(|&&is| is).count());
    let sources = sources.into_iter().zip(kept).filter(|(_, is_kept)| *is_kept);
    let (names, centres): (Vec<_>, Vec<_>) =
        sources.map(|(source, _)| (source.name, source.centre.unwrap_or(0.0))).unzip();

    let known = Known { front: Some((names.len(), columns)), ..Known::default() };
    let mut imported = estimator.import(known, labels.len(), probabilities, &centres)?;
    imported.name_from_file(&names, &labels)?;
    imported.unknowns.clear();
    imported.live = true;
    if let Some(Threshold { positive, value, on_margin }) = threshold {
        let label = imported.labels.get(positive).filter(|_| imported.labels.len() == 2);
        let label = label.ok_or_else(|| damaged("a threshold belongs to one of two classes"))?;
        imported.notes.push(format!(
            "The model says {label:?} from the estimator's threshold of {value} up. Its probabilities are moved \
             so that this point is 0.5."
        ));
        imported.threshold =
            Some((positive, if on_margin { 1.0 / (1.0 + libm::exp(-value)) } else { value }));
    }
    Ok(imported)
}
