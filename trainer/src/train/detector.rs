//! Shapes an anomaly detector to its rows and its budget.

use spinney_runtime::format::MAX_LEVELS;

use super::examples::Prepared;
use super::novelty::{MOST_CENTRES, bare, learning, with_threshold};
use crate::learn::region;
use crate::model::window::Statistic;
use crate::model::{Budget, Centre, Region, Residual};
use crate::support::error::Reading;
use crate::{Error, Model, Result};

/// Each residual is a choice among many, so it takes some rows.
const ROWS_A_RESIDUAL: usize = 8;
/// A missing reading is an anomaly, as long as no more than this share of the rows have one.
const FEW_MISSING: f64 = 0.05;

/// What a detector is to keep to.
#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    pub budget: &'a Budget,
    pub false_alarms: f64,
    /// The most inputs and residuals.
    pub levels: Option<usize>,
}

/// The residuals that a detector of so many inputs may have. Those that come later add little.
pub(super) fn most_residuals(inputs: usize, budget: &Budget) -> usize {
    if budget.allows_format_3() { (inputs / 4).max(16).min(MAX_LEVELS.saturating_sub(inputs)) } else { 0 }
}

/// The region with these residuals, and so many centres that only take their room.
pub(super) fn shaped(region: &Region, residuals: &[Residual], centres: usize, budget: &Budget) -> Region {
    let levels = region.inputs.len() + residuals.len();
    Region {
        residuals: residuals.to_vec(),
        emphasis: if budget.allows_format_3() { region::emphasis(levels) } else { 0 },
        centres: vec![Centre { start: 0, means: vec![0; levels], gains: vec![0; levels] }; centres],
        ..region.clone()
    }
}

/// A region of all the features, with the residuals and the number of centres that the budget has room for.
pub(super) fn shape(
    prepared: &Prepared,
    Limits { budget, false_alarms, levels }: Limits<'_>,
) -> Result<Region> {
    let data = &prepared.data;
    if data.features.len() > MAX_LEVELS {
        let problem =
            format!("there are {} features, and a detector takes up to {MAX_LEVELS}", data.features.len());
        return Err(Error::data(problem).advise(Reading::FewerFeatures));
    }
    let statistic = |feature: usize| prepared.window().map(|window| window.measures[feature].statistic);
    // Of causes that are as far out the first is named, so those that involve other channels come last.
    let mut features = prepared.in_users_order();
    features.sort_by_key(|&feature| {
        matches!(statistic(feature), Some(Statistic::Balance | Statistic::Correlation { .. }))
    });
    let inputs = region::inputs(data, &features, prepared.style(true), FEW_MISSING);
    let plain = Region { learning: learning(prepared, false_alarms), ..Region::new(inputs, Vec::new()) };
    let needs = |residuals: &[Residual], centres| {
        let mut model = bare(data, &shaped(&plain, residuals, centres, budget));
        prepared.attach_front(&mut model);
        budget.needs(&model, false)
    };
    let least = needs(&[], 1)?;
    if !least.fits() {
        return Err(
            least.refusal(budget, "the budget is too small for a detector that watches every channel")
        );
    }
    let fits = |residuals: &[Residual], centres| needs(residuals, centres).is_ok_and(|needs| needs.fits());
    let room = levels.map_or(usize::MAX, |levels| levels.saturating_sub(features.len()));
    // A balance is its intensities by definition.
    let is_subject = |place: usize| statistic(features[place]) != Some(Statistic::Balance);
    let mut residuals =
        region::residuals(data, &region::complete_rows(data, &plain.inputs), &plain.inputs, is_subject);
    residuals.truncate(most_residuals(features.len(), budget).min(room).min(data.rows() / ROWS_A_RESIDUAL));
    // A second regime gains more than the last residuals do.
    let fewest_centres = if fits(&residuals[..residuals.len().min(1)], 2) { 2 } else { 1 };
    while !fits(&residuals, fewest_centres) && residuals.pop().is_some() {}
    let centres = (2..=MOST_CENTRES).rev().find(|&centres| fits(&residuals, centres)).unwrap_or(1);
    Ok(shaped(&plain, &residuals, centres, budget))
}

/// A detector of these rows.
pub(super) fn fit(prepared: &Prepared, limits: Limits<'_>, seed: u64) -> Result<Model> {
    let shape = shape(prepared, limits)?;
    let region = with_threshold(&shape, prepared, shape.centres.len(), true, seed)?;
    let mut model = bare(&prepared.data, &region);
    model.training.findings.record("regimes", region.centres.len());
    model.training.findings.record("residuals", region.residuals.len());
    Ok(model)
}
