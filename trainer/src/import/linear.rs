//! Folds the steps in front of a linear model into its weights.

use std::collections::BTreeMap;

use super::column::{Lookup, Step, Values};
use super::inputs::{Inputs, unshared_sentinel};
use super::unsupported;
use crate::Result;
use crate::model::{Linear, Term};

/// The model with each score's `weights` on the columns. `centres` may hold each feature's usual value, around
/// which its term loses the least accuracy.
pub fn fold(inputs: &Inputs, weights: &[Vec<f64>], mut bias: Vec<f64>, centres: &[f64]) -> Result<Linear> {
    let mut terms = Vec::new();
    // For a feature and a category, what that adds to each score beyond a missing value.
    let mut by_category = BTreeMap::<(usize, usize), Vec<f64>>::new();
    for (index, column) in inputs.columns.iter().enumerate() {
        let own: Vec<f64> = weights.iter().map(|weights| weights[index]).collect();
        if own.iter().all(|&weight| weight == 0.0) {
            continue;
        }
        let when_missing = match &column.values {
            Values::Categories(_, Lookup { by_code, missing }) => {
                let missing = if missing.is_nan() { 0.0 } else { *missing };
                for (code, value) in by_code.iter().enumerate().filter(|(_, value)| **value != missing) {
                    let sums = by_category.entry((column.feature, code)).or_insert(vec![0.0; own.len()]);
                    add_times(sums, &own, value - missing);
                }
                missing
            }
            Values::Numbers(steps) => {
                if let Some(&sentinel) =
                    inputs.sentinels.iter().find(|&&x| !steps.contains(&Step::Missing(x)))
                {
                    return Err(unshared_sentinel(sentinel, column.feature));
                }
                let Line { offset, scale, filled } = Line::of(steps)?;
                let mean = filled.or(centres.get(column.feature).copied()).unwrap_or(offset) as f32 + 0.0;
                terms.push(term(column.feature, None, mean, own.iter().map(|weight| weight * scale)));
                (f64::from(mean) - offset) * scale
            }
        };
        add_times(&mut bias, &own, when_missing);
    }
    let categories = by_category.into_iter();
    terms.extend(
        categories.map(|((feature, code), sums)| term(feature, Some(code as u16), 0.0, sums.into_iter())),
    );
    terms.retain(|term| term.weights.iter().any(|&weight| weight != 0.0));
    terms.sort_by_key(|term| term.feature);
    let bias: Vec<f32> = bias.into_iter().map(|bias| bias as f32 + 0.0).collect();
    if !terms.iter().flat_map(|term| &term.weights).chain(&bias).all(|number| number.is_finite()) {
        return Err(unsupported("a weight or intercept that is not a finite f32"));
    }
    Ok(Linear { bias, terms })
}

fn add_times(sums: &mut [f64], weights: &[f64], factor: f64) {
    sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * factor);
}

/// Adding zero turns -0 into +0.
fn term(feature: usize, category: Option<u16>, mean: f32, weights: impl Iterator<Item = f64>) -> Term {
    Term { feature: feature as u16, category, mean, weights: weights.map(|x| x as f32 + 0.0).collect() }
}

/// `(x - offset) * scale`, with `filled` for an `x` that is missing.
struct Line {
    offset: f64,
    scale: f64,
    filled: Option<f64>,
}

impl Line {
    fn of(steps: &[Step]) -> Result<Self> {
        let mut line = Self { offset: 0.0, scale: 1.0, filled: None };
        for step in steps {
            match *step {
                Step::Add(amount) => line.offset -= amount / line.scale,
                Step::Multiply(factor) => line.scale *= factor,
                Step::Divide(divisor) => line.scale /= divisor,
                Step::Fill(value) => _ = line.filled.get_or_insert(line.offset + value / line.scale),
                Step::Clip(..) => return Err(unsupported("`clip=True` in front of a linear model")),
                Step::IsMissing => {
                    return Err(unsupported("an indicator of missing values in front of a linear model"));
                }
                Step::Narrow | Step::Flush(_) | Step::Missing(_) | Step::FillWord(_) => {}
            }
        }
        Ok(line)
    }
}
