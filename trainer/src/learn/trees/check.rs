//! Refuses settings and data that no tree can be grown from.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::Limits;
use crate::data::{Dataset, Target};
use crate::model::{MAX_CLASSES, MAX_FEATURES};
use crate::{Error, Result};

/// The most that `--trees` takes.
const MAX_TREES: usize = 100_000;

/// Refuses a given value that is not `valid`, saying that it must be as `expected`.
pub fn setting<T: Display + Copy>(
    flag: &str,
    value: Option<T>,
    expected: &str,
    valid: impl Fn(T) -> bool,
) -> Result<()> {
    match value {
        Some(value) if !valid(value) => {
            Err(Error::settings(format!("{flag} must be {expected}, but is {value}")))
        }
        _ => Ok(()),
    }
}

pub fn within(flag: &str, value: Option<usize>, range: RangeInclusive<usize>) -> Result<()> {
    setting(flag, value, &format!("from {} to {}", range.start(), range.end()), |value| {
        range.contains(&value)
    })
}

pub fn fraction(flag: &str, value: Option<f64>) -> Result<()> {
    setting(flag, value, "above 0 and at most 1", |value| value > 0.0 && value <= 1.0)
}

pub fn trees(count: Option<usize>) -> Result<()> {
    within("--trees", count, 1..=MAX_TREES)
}

pub fn limits(limits: Limits) -> Result<()> {
    setting("--max-depth", limits.max_depth, "at least 1", |depth| depth >= 1)?;
    setting("--max-leaves", limits.max_leaves, "at least 2", |leaves| leaves >= 2)?;
    setting("--min-leaf", limits.min_leaf, "at least 1", |rows| rows >= 1)
}

/// Refuses `what`, if it is `used`, unless the target is classes.
pub fn needs_classes(what: &str, used: bool, data: &Dataset) -> Result<()> {
    if used && data.target.labels().is_none() { Err(not_classes(what, data)) } else { Ok(()) }
}

pub fn not_classes(what: &str, data: &Dataset) -> Error {
    Error::settings(format!(
        "{what} is for classes, but `{}` is read as values; if it holds classes, add --task classification",
        data.target_name
    ))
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
