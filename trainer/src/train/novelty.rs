//! Gives a model its familiar region: alone, to detect anomalies, or beside a body, to answer "unknown".

use spinney_runtime::format::MAX_LEVELS;

use super::examples::Prepared;
use super::features::{Size, watched};
use crate::data::Target;
use crate::export::{Answer, Predictor};
use crate::learn::network::Convolution;
use crate::learn::region;
use crate::learn::stepwise::Stepwise;
use crate::model::window::{Motion, Statistic};
use crate::model::{Body, Budget, Layout, Link, Model, Output, Quantiser, Region};
use crate::score::Validation;
use crate::search::{Blank, Spare};
use crate::support::error::{Note, Reading};
use crate::support::phrases::listed;
use crate::{Dataset, Error, Result};

/// The label of a detector's rows inside the region, and outside it.
pub const NORMAL: &str = "normal";
const ANOMALY: &str = "anomaly";
/// The label of a classifier's rows outside it.
pub const UNKNOWN: &str = "unknown";

/// The most regimes. More gain little, and each costs as much as the first.
const MOST_CENTRES: usize = 8;
/// The most inputs of the region beside a body, and the share that it may take of what the limits leave.
const BESIDE_A_BODY: (usize, f64) = (64, 0.3);
/// The regimes that room is kept for while its inputs are chosen.
pub(super) const USUAL_CENTRES: usize = 4;
const FOLDS: usize = 5;

/// What a model is to notice beside its classes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Novelty {
    /// Whether it only detects anomalies, and has no classes to learn.
    pub alone: bool,
    /// The share of normal or known inputs that may be taken for strange ones.
    pub false_alarms: f64,
}

impl Novelty {
    /// The share of false alarms unless the user gives another.
    pub const FALSE_ALARMS: f64 = 0.01;

    pub(super) fn check(self, data: &Dataset) -> Result<()> {
        if !(self.false_alarms > 0.0 && self.false_alarms <= 0.5) {
            return Err(Error::setting(
                "false_alarms",
                format!("must be above 0 and at most 0.5, not {}", self.false_alarms),
            ));
        }
        crate::learn::check::needs_classes("unknown", !self.alone, data)
    }
}

/// Adds the label for what lies outside the region, and says so, unless it is the last already.
pub(super) fn add_label(labels: &mut Vec<String>, alone: bool) -> bool {
    let label = if alone { ANOMALY } else { UNKNOWN };
    let is_new = labels.last().is_none_or(|last| last != label);
    labels.extend(is_new.then(|| label.to_owned()));
    is_new
}

/// Gives a model a region, and the class for what lies outside it unless it has that already.
pub(super) fn attach(region: &Region, model: &mut Model) {
    let Output::Classes { labels, .. } = &mut model.output else { return };
    let adds_class = add_label(labels, model.body == Body::Empty);
    model.region = Some(Region { adds_class, ..region.clone() });
}

/// A model of these rows that has only a region.
fn bare(data: &Dataset, region: &Region) -> Model {
    let output = Output::Classes { labels: vec![NORMAL.to_owned()], link: Link::Softmax };
    let mut model = Model::new(data.features.clone(), &data.target_name, output, Body::Empty);
    attach(region, &mut model);
    model
}

/// The most regimes that the budget has room for in a detector of all the features.
pub(super) fn regimes(prepared: &Prepared, budget: &Budget) -> Result<usize> {
    let data = &prepared.data;
    if data.features.len() > MAX_LEVELS {
        let problem =
            format!("there are {} features, and a detector takes up to {MAX_LEVELS}", data.features.len());
        return Err(Error::data(problem).advise(Reading::FewerFeatures));
    }
    let inputs = region::inputs(data, &(0..data.features.len()).collect::<Vec<_>>());
    let needs = |centres: usize| {
        let blank = Blank::new(data.features.clone(), &data.target).region(inputs.len(), centres);
        let mut model = bare(data, &Region { inputs: inputs.clone(), ..blank });
        prepared.attach_front(&mut model);
        budget.needs(&model, false)
    };
    match (1..=MOST_CENTRES).rev().find(|&centres| needs(centres).is_ok_and(|needs| needs.fits())) {
        Some(centres) => Ok(centres),
        None => {
            Err(needs(1)?
                .refusal(budget, "the budget is too small for a detector that watches every channel"))
        }
    }
}

/// A detector with as many regimes as the budget has room for.
pub(super) fn detector(prepared: &Prepared, false_alarms: f64, budget: &Budget, seed: u64) -> Result<Model> {
    let (data, centres) = (&prepared.data, regimes(prepared, budget)?);
    // Of causes that are as far out the first is named, so those that involve other channels come last.
    let mut features: Vec<_> = (0..data.features.len()).collect();
    if let Some(window) = prepared.window() {
        features.sort_by_key(|&feature| {
            matches!(window.measures[feature].statistic, Statistic::Balance | Statistic::Correlation { .. })
        });
    }
    let region = with_threshold(data, &region::inputs(data, &features), centres, false_alarms, seed)?;
    let mut model = bare(data, &region);
    model.training.findings.record("regimes", region.centres.len());
    Ok(model)
}

/// A region to go beside a body. It watches every channel whatever the budget, and then takes its share of what is left.
/// Its class may yet need a least lead.
pub(super) fn beside_a_body(
    prepared: &Prepared,
    false_alarms: f64,
    size: Size,
    budget: &Budget,
    seed: u64,
) -> Result<Region> {
    let data = prepared.data.subset(&(0..prepared.recorded).collect::<Vec<_>>());
    let measures = prepared.window().map_or(&[][..], |window| &window.measures);
    let mut features = watched(measures);
    let fewest =
        if prepared.window().is_some() { features.len() } else { data.features.len().min(BESIDE_A_BODY.0) };
    // A broken sensor shows in its roughness too, whatever tells the classes apart.
    let is_rough =
        |statistic| matches!(statistic, Statistic::Roughness { block: 1 } | Statistic::Motion(Motion::Step));
    let rough = (0..measures.len()).filter(|&place| is_rough(measures[place].statistic));
    for feature in rough.chain(Stepwise::new(&data).ranking(BESIDE_A_BODY.0)).chain(0..data.features.len()) {
        if !features.contains(&feature) {
            features.push(feature);
        }
    }
    let blank = Blank::new(
        data.features.clone(),
        &Target::Classes { labels: vec![NORMAL.to_owned()], indices: Vec::new() },
    );
    // Frames of motion are never without a convolution.
    let body = match prepared.window().filter(|window| window.has_motion()) {
        Some(window) => data.round(&Convolution::least(window.channels.len()).blank(&data)?)?,
        None => blank.empty(),
    };
    let model = |(inputs, centres)| {
        let mut model =
            Model { window: prepared.window().cloned(), missing: data.missing.clone(), ..body.clone() };
        attach(&blank.region(inputs, centres), &mut model);
        model
    };
    // A region of no inputs cannot be priced, so this counts on from one input and one regime.
    let spare = Spare {
        budget: Budget { comparisons: None, ..*budget },
        least: &model((1, 1)),
        layout: Layout::shipped(&body),
    };
    let room_for = |shapes: [(usize, usize); 2]| match size {
        Size::Least => Ok(0),
        Size::Usual => {
            spare.room_for(BESIDE_A_BODY.1, 2, shapes.map(model)).map(|room| room.unwrap_or(usize::MAX))
        }
    };
    features.truncate(room_for([(2, USUAL_CENTRES), (4, USUAL_CENTRES)])?.min(BESIDE_A_BODY.0).max(fewest));
    // Making an input's level takes about as much as two regimes do.
    let centres = room_for([(features.len(), 2), (features.len(), 4)])?.saturating_sub(2);
    let centres = centres.clamp(1, MOST_CENTRES.max(data.target.classes()).min(2 * MOST_CENTRES));
    with_threshold(&data, &region::inputs(&data, &features), centres, false_alarms, seed)
}

/// Names the columns of a table that a model's region does not watch, since there are too many.
pub(super) fn unwatched(model: &Model) -> Option<Note> {
    let region = model.region.as_ref().filter(|_| model.window.is_none())?;
    let is_watched = |place: usize| region.inputs.iter().any(|input| usize::from(input.feature) == place);
    let names: Vec<_> = (0..model.features.len())
        .filter(|&place| !is_watched(place))
        .map(|place| &model.features[place].name)
        .collect();
    let text = || {
        format!(
            "The answer `unknown` watches {} features at most, and so not {}.",
            BESIDE_A_BODY.0,
            listed(&names)
        )
    };
    (!names.is_empty()).then(|| text().into())
}

/// The region around all rows, with the threshold that rows which were held out ask for.
fn with_threshold(
    data: &Dataset,
    inputs: &[Quantiser],
    centres: usize,
    false_alarms: f64,
    seed: u64,
) -> Result<Region> {
    let (all, validation) = ((0..data.rows()).collect::<Vec<_>>(), Validation::k_fold(data, FOLDS, seed));
    let distances = |region: &Region, rows: &[usize]| -> Result<Vec<i64>> {
        let answers = Predictor::new(&bare(data, region))?.answers_by_column(&data.subset(rows).columns)?;
        Ok(answers.iter().filter_map(Answer::finding).map(|finding| finding.score.into()).collect())
    };
    let median = |mut distances: Vec<i64>| {
        distances.sort_unstable();
        distances[distances.len() / 2]
    };
    let mut region = region::fit(data, &all, inputs, centres, seed);
    let usual = median(distances(&region, &all)?);
    // Each fit counts from its own tightest regime, so its distances are moved to where the final fit has its own.
    let held_out = validation.map(|fold| {
        let region = region::fit(data, &fold.train, inputs, centres, seed);
        let shift = usual - median(distances(&region, &fold.train)?);
        Ok(distances(&region, &fold.test)?
            .into_iter()
            .map(|distance| (distance + shift).clamp(0, u32::MAX.into()))
            .collect())
    });
    let held_out: Vec<Vec<_>> = if held_out.is_empty() {
        vec![distances(&region, &all)?]
    } else {
        held_out.into_iter().collect::<Result<_>>()?
    };
    region::set_threshold(
        &mut region,
        held_out.into_iter().flatten().map(|distance| distance as u32).collect(),
        false_alarms,
    );
    Ok(region)
}

/// The lead under which a share of these held-out answers lie, in the units of the model's scores.
pub(super) fn least_lead(model: &Model, answers: &[Option<Answer>], share: f64) -> u32 {
    let (Some(exponent), Some(link)) = (model.body.exponent(), model.output.link()) else { return 0 };
    let lead = |answer: &Answer| {
        let Answer::Class { probabilities, .. } = answer else { return 0.0 };
        let mut sorted: Vec<f64> = probabilities.iter().map(|&share| share.into()).collect();
        sorted.sort_by(|a, b| b.total_cmp(a));
        match link {
            Link::Share => {
                (sorted[0] - sorted[1])
                    * model.body.ensemble().map_or(0.0, crate::model::Ensemble::total_vote)
            }
            Link::Sigmoid | Link::Softmax => {
                libm::ldexp(libm::log(sorted[0] / sorted[1]).min(MOST_LOG_ODDS), -i32::from(exponent))
            }
        }
    };
    /// Odds of twenty to one convince, however sure the model usually is.
    const MOST_LOG_ODDS: f64 = 3.0;
    let mut leads: Vec<_> = answers.iter().flatten().map(lead).collect();
    leads.sort_by(f64::total_cmp);
    leads.get((share * leads.len() as f64) as usize).map_or(0, |&lead| lead as u32)
}
