//! All that stands between the device's row and a source's model.

use std::collections::HashMap;

use super::column::{Column, Step, Values, after, first_change};
use super::{damaged, unsupported};
use crate::model::{CategorySet, Feature, MAX_FEATURES, MAX_SENTINELS};
use crate::{Error, Result};

/// The columns that a source's model reads, and what the device needs to make them of its row.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub columns: Vec<Column>,
    /// The row, with the names `x0`, `x1` and so on.
    pub features: Vec<Feature>,
    pub sentinels: Vec<f32>,
    pub sets: Vec<CategorySet>,
    places_of_sets: HashMap<(usize, Vec<u16>), u16>,
}

impl Inputs {
    pub fn new(features: usize, columns: Vec<Column>) -> Result<Self> {
        let mut categories: Vec<Option<&[String]>> = vec![None; features];
        let mut sentinels = Vec::new();
        for column in &columns {
            let own: &[String] = match &column.values {
                Values::Categories(categories, _) => categories,
                Values::Numbers(steps) => {
                    add_sentinels(steps, &mut sentinels)?;
                    &[]
                }
            };
            let known = *categories[column.feature].get_or_insert(own);
            if !std::ptr::eq(known, own) && known != own {
                return Err(unsupported(format!(
                    "column {} both as categories and in another way; give the model a copy of that column",
                    column.feature + 1
                )));
            }
        }
        let feature = |(index, categories): (usize, Option<&[String]>)| Feature {
            categories: categories.unwrap_or_default().to_vec(),
            ..Feature::numeric(format!("x{index}"))
        };
        let features = categories.into_iter().enumerate().map(feature).collect();
        Ok(Self { columns, features, sentinels, sets: Vec::new(), places_of_sets: HashMap::new() })
    }

    pub fn column(&self, index: i64) -> Result<&Column> {
        (usize::try_from(index).ok().and_then(|index| self.columns.get(index)))
            .ok_or_else(|| damaged(format!("a split reads feature {index} of {}", self.columns.len())))
    }

    /// The input that says whether a feature is one of some codes, which are in order.
    pub fn set(&mut self, feature: usize, members: Vec<u16>) -> Result<u16> {
        let key = (feature, members);
        if let Some(&place) = self.places_of_sets.get(&key) {
            return Ok(place);
        }
        let place = self.features.len() + self.sets.len();
        if place >= MAX_FEATURES {
            return Err(Error::model(format!(
                "the features and the different sets of categories that the trees ask for pass the limit of \
                 {MAX_FEATURES}; train fewer or smaller trees, or with a higher `max_cat_to_onehot`"
            )));
        }
        self.sets.push(CategorySet { feature: feature as u16, members: key.1.clone() });
        self.places_of_sets.insert(key, place as u16);
        Ok(place as u16)
    }
}

/// Adds the features' values that `steps` take for missing.
fn add_sentinels(steps: &[Step], sentinels: &mut Vec<f32>) -> Result<()> {
    for (index, step) in steps.iter().enumerate().take_while(|(_, step)| **step != Step::IsMissing) {
        let (&Step::Missing(sentinel), before) = (step, &steps[..index]) else { continue };
        if before.iter().all(Step::keeps_values) {
            sentinels.extend((!sentinels.contains(&sentinel)).then_some(sentinel));
            continue;
        }
        let before: Vec<_> =
            before.iter().filter(|step| !matches!(step, Step::Missing(_))).cloned().collect();
        let value = |x: f32| after(&before, x) as f32;
        let edges = [first_change(|x| value(x) < sentinel), first_change(|x| value(x) > sentinel)];
        if edges.into_iter().flatten().any(|x| value(x) == sentinel) {
            return Err(unsupported(format!(
                "a model that takes {sentinel} for missing after a scaler. {SPARSE}; trees need no scaler"
            )));
        }
    }
    if sentinels.len() > MAX_SENTINELS {
        return Err(unsupported(format!("more than {MAX_SENTINELS} numbers that stand for a missing value")));
    }
    Ok(())
}

const SPARSE: &str = "XGBoost does that with the zeros of a sparse matrix, so train on a dense one \
    (`sparse_threshold=0` in a ColumnTransformer)";

/// The refusal of a sentinel that one feature does not share.
pub fn unshared_sentinel(sentinel: f32, feature: usize) -> Error {
    let way_on = if sentinel == 0.0 { SPARSE } else { "Train with NaN in its place" };
    unsupported(format!(
        "a model in which {sentinel} means missing, but is not the same as NaN in column {}. {way_on}",
        feature + 1
    ))
}
