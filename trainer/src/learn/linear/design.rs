//! From raw features to the columns that the solvers see, and from their coefficients back.

use super::algebra::{add_scaled, dot};
use crate::data::Target;
use crate::learn::Fit;
use crate::model::fitted::{Fitted, FittedBody, answer};
use crate::model::{Body, Feature, Findings, Linear, Link, Term};
use crate::score::Promise;
use crate::{Dataset, Error, Result};

/// How a linear learner treats the features' offsets and units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scaling {
    /// Whether to fit a constant term, which is never penalised. Without it nothing is centred.
    pub intercept: bool,
    /// Whether a penalty falls on the weights of standardised features, or else of the raw ones.
    pub standardize: bool,
}

impl Default for Scaling {
    fn default() -> Self {
        Self { intercept: true, standardize: true }
    }
}

/// Refuses data that no linear model in `f32` can be fitted to.
pub fn check(data: &Dataset) -> Result<()> {
    if data.rows() == 0 {
        return Err(Error::data("there are no rows to learn from".to_owned()));
    }
    for (feature, column) in data.features.iter().zip(&data.columns) {
        if let Some(value) = column.iter().find(|value| value.is_infinite()) {
            return Err(Error::data(format!(
                "column `{}` holds {value}, which a linear model cannot weigh; \
                 empty such cells to make them missing, or use a tree model",
                feature.name
            )));
        }
    }
    if let Target::Values(values) = &data.target
        && let Some(value) = values.iter().find(|&&value| !(value as f32).is_finite())
    {
        let name = &data.target_name;
        return Err(Error::data(format!("the target `{name}` holds {value:e}, too large for an f32")));
    }
    Ok(())
}

/// Each row's share of the total weight.
pub fn shares(data: &Dataset) -> Vec<f64> {
    let weights = || (0..data.rows()).map(|row| data.weight(row));
    // Dividing by the largest first keeps the total finite.
    let largest = weights().fold(0.0, f64::max);
    let total: f64 = weights().map(|weight| weight / largest).sum();
    weights().map(|weight| weight / largest / total).collect()
}

/// Where some values lie, and how far from there.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    /// The weighted mean of the values that are present, or 0 if they are not to be centred.
    pub centre: f64,
    /// The root mean square about the centre, with a missing value taken to lie on it.
    pub spread: f64,
}

impl Moments {
    pub fn of(values: &[f64], shares: &[f64], centred: bool) -> Self {
        let present = || values.iter().zip(shares).filter(|&(value, &share)| !value.is_nan() && share > 0.0);
        // Summing offsets from one of the values gives a constant column a spread of exactly zero.
        let centre = present().next().filter(|_| centred).map_or(0.0, |(first, _)| {
            let offset: f64 = present().map(|(value, share)| (value - first) * share).sum();
            first + offset / present().map(|(_, share)| share).sum::<f64>()
        });
        let squares: f64 = present().map(|(value, share)| (value - centre) * (value - centre) * share).sum();
        Self { centre, spread: squares.sqrt() }
    }
}

/// Where a column comes from: a numeric feature, or the indicator of one category.
#[derive(Clone, Debug)]
pub struct Source {
    pub feature: usize,
    category: Option<u16>,
    pub moments: Moments,
}

impl Source {
    /// The name to show, such as `pressure` or `mode=idle`.
    pub fn name(&self, features: &[Feature]) -> String {
        let Feature { name, categories } = &features[self.feature];
        self.category.map_or(name.clone(), |code| format!("{name}={}", categories[usize::from(code)]))
    }

    fn column(&self, data: &Dataset) -> Vec<f64> {
        let Moments { centre, spread } = self.moments;
        let values = raw_values(&data.columns[self.feature], self.category);
        values.map(|value| if value.is_nan() { 0.0 } else { (value - centre) / spread }).collect()
    }
}

fn raw_values(cells: &[f32], category: Option<u16>) -> impl Iterator<Item = f64> {
    cells.iter().map(move |&cell| match category {
        Some(code) if !cell.is_nan() => f64::from(cell == f32::from(code)),
        _ => f64::from(cell),
    })
}

/// One score as a function of a [`Design`]'s columns.
#[derive(Clone, Debug)]
pub struct Coefficients {
    pub intercept: f64,
    /// One for each column.
    pub slopes: Vec<f64>,
}

/// The features as columns with a weighted mean square of 1. Those with no spread are left out.
#[derive(Debug)]
pub struct Design {
    pub sources: Vec<Source>,
    pub columns: Vec<Vec<f64>>,
    /// Each row's share of the total weight.
    pub shares: Vec<f64>,
    pub scaling: Scaling,
}

impl Design {
    pub fn new(data: &Dataset, scaling: Scaling) -> Self {
        let shares = shares(data);
        let mut sources = Vec::new();
        for (feature, (about, cells)) in data.features.iter().zip(&data.columns).enumerate() {
            let indicators = (0..about.categories.len()).map(|code| Some(code as u16));
            for category in indicators.chain(about.categories.is_empty().then_some(None)) {
                let values: Vec<f64> = raw_values(cells, category).collect();
                let moments = Moments::of(&values, &shares, scaling.intercept);
                if moments.spread > 0.0 {
                    sources.push(Source { feature, category, moments });
                }
            }
        }
        let columns = sources.iter().map(|source| source.column(data)).collect();
        Self { sources, columns, shares, scaling }
    }

    /// Other rows, centred and scaled as these were.
    pub fn applied_to(&self, data: &Dataset) -> Self {
        let columns = self.sources.iter().map(|source| source.column(data)).collect();
        Self { sources: self.sources.clone(), columns, shares: shares(data), scaling: self.scaling }
    }

    /// One score for every row.
    pub fn scores(&self, intercept: f64, slopes: &[f64]) -> Vec<f64> {
        let mut scores = vec![intercept; self.shares.len()];
        for (column, &slope) in self.columns.iter().zip(slopes).filter(|&(_, &slope)| slope != 0.0) {
            add_scaled(&mut scores, slope, column);
        }
        scores
    }

    /// The weighted mean squared difference between a score and `targets`.
    pub fn squared_error(&self, score: &Coefficients, targets: &[f64]) -> f64 {
        let scores = self.scores(score.intercept, &score.slopes);
        scores.iter().zip(targets).zip(&self.shares).map(|((a, b), share)| (a - b) * (a - b) * share).sum()
    }

    /// For each column, what the penalty multiplies its slope by.
    pub fn penalty_factors(&self) -> impl Iterator<Item = f64> {
        let standardize = self.scaling.standardize;
        self.sources.iter().map(move |source| if standardize { 1.0 } else { 1.0 / source.moments.spread })
    }

    /// The device's model for these scores, with the features' importance added to `findings`.
    pub fn finish(
        &self,
        data: &Dataset,
        scores: &[Coefficients],
        link: Option<Link>,
        mut findings: Findings,
    ) -> Result<Fit> {
        let mut bias: Vec<f64> = scores.iter().map(|score| score.intercept).collect();
        let mut credit = vec![0.0; data.features.len()];
        let mut terms = Vec::new();
        for (index, source) in self.sources.iter().enumerate() {
            let slopes: Vec<f64> = scores.iter().map(|score| score.slopes[index]).collect();
            let Moments { centre, spread } = source.moments;
            let weights = narrow(slopes.iter().map(|slope| slope / spread)).ok_or_else(|| {
                let name = source.name(&data.features);
                Error::data(format!("the weight of `{name}` is too large for an f32; scale that column up"))
            })?;
            if weights.iter().any(|&weight| weight != 0.0) {
                // The bias makes up for the rounding of the mean, which matters at a large offset.
                let mean = centre as f32;
                add_scaled(&mut bias, (f64::from(mean) - centre) / spread, &slopes);
                credit[source.feature] += dot(&slopes, &slopes).sqrt();
                terms.push(Term { feature: source.feature as u16, category: source.category, mean, weights });
            }
        }
        let bias = narrow(bias.into_iter()).ok_or_else(|| {
            Error::data("the intercept is too large for an f32; scale the target down".to_owned())
        })?;
        if terms.is_empty() {
            findings
                .notes
                .push("No feature got a weight, so the model always gives one answer.".to_owned().into());
        }
        findings.record("terms", terms.len());
        findings.share_importance(&credit);
        let body = FittedBody::Rounded(Body::Linear(Linear { bias, terms }));
        let of_rows: Vec<_> =
            scores.iter().map(|score| self.scores(score.intercept, &score.slopes)).collect();
        let promise = Promise::of_fit(data, |row| {
            answer(link, &of_rows.iter().map(|score| score[row]).collect::<Vec<_>>())
        });
        Ok(Fit { fitted: Fitted { link, body }, findings, out_of_bag: None, promise: Some(promise) })
    }
}

/// The values as `f32`, unless one is too large. Adding zero turns -0 into +0.
fn narrow(values: impl Iterator<Item = f64>) -> Option<Vec<f32>> {
    values.map(|value| Some(value as f32 + 0.0).filter(|value| value.is_finite())).collect()
}
