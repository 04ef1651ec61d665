//! Refuses settings and data that nothing can be learned from.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::trees::Limits;
use crate::data::{Dataset, Target};
use crate::model::{MAX_CLASSES, MAX_FEATURES};
use crate::support::error::Training;
use crate::{Error, Result};

/// The most trees that can be asked for.
const MAX_TREES: usize = 100_000;

/// Refuses a given value that is not `valid`, saying that it must be as `expected`.
pub fn setting<T: Display + Copy>(
    field: &'static str,
    value: Option<T>,
    expected: &str,
    valid: impl Fn(T) -> bool,
) -> Result<()> {
    match value {
        Some(value) if !valid(value) => {
            Err(Error::setting(field, format!("must be {expected}, but is {value}")))
        }
        _ => Ok(()),
    }
}

pub fn within(field: &'static str, value: Option<usize>, range: RangeInclusive<usize>) -> Result<()> {
    setting(field, value, &format!("from {} to {}", range.start(), range.end()), |value| {
        range.contains(&value)
    })
}

pub fn fraction(field: &'static str, value: Option<f64>) -> Result<()> {
    setting(field, value, "above 0 and at most 1", |value| value > 0.0 && value <= 1.0)
}

pub fn trees(count: Option<usize>) -> Result<()> {
    within("trees", count, 1..=MAX_TREES)
}

pub fn limits(limits: Limits) -> Result<()> {
    setting("max_depth", limits.max_depth, "at least 1", |depth| depth >= 1)?;
    setting("max_leaves", limits.max_leaves, "at least 2", |leaves| leaves >= 2)?;
    setting("min_leaf", limits.min_leaf, "at least 1", |rows| rows >= 1)
}

/// Refuses a setting, if it is `used`, unless the target is classes.
pub fn needs_classes(field: &'static str, used: bool, data: &Dataset) -> Result<()> {
    if used && data.target.labels().is_none() { Err(not_classes(field, "", data)) } else { Ok(()) }
}

/// The error for a setting, with its value and a space if it has one, that needs classes.
pub fn not_classes(field: &'static str, value: &str, data: &Dataset) -> Error {
    Error::setting(field, format!("{value}is for classes, but `{}` is read as values", data.target_name))
        .advise(Training::TakeAsClasses)
}

pub fn data(data: &Dataset) -> Result<()> {
    let size = |what: &str, count: usize, most: usize| match count {
        0 => Err(Error::data(format!("the data has no {what} to learn from"))),
        _ if count > most => {
            Err(Error::data(format!("the data has {count} {what}, but the limit is {most}")))
        }
        _ => Ok(()),
    };
    size("rows", data.rows(), i32::MAX as usize)?;
    size("features", data.columns.len(), MAX_FEATURES)?;
    match &data.target {
        Target::Classes { labels, .. } => size("classes", labels.len(), MAX_CLASSES),
        Target::Values(values) => match values.iter().find(|&&value| !(value as f32).is_finite()) {
            Some(value) => Err(Error::data(format!(
                "`{}` holds {value:e}, which is beyond the f32 that a model predicts; scale the column down",
                data.target_name
            ))),
            None => Ok(()),
        },
    }
}
