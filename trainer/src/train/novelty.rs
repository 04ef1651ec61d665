//! Gives a model its familiar region: alone, to detect anomalies, or beside a body, to answer "unknown".

use super::examples::Prepared;
use super::features::{Size, watched};
use crate::data::Target;
use crate::export::{Answer, Predictor};
use crate::learn::network::Convolution;
use crate::learn::region::{self, threshold};
use crate::learn::stepwise::Stepwise;
use crate::model::window::{Motion, Statistic};
use crate::model::{Body, Budget, Layout, Learning, Link, Model, Output, Region};
use crate::score::Validation;
use crate::search::{Blank, Spare};
use crate::support::error::Note;
use crate::support::phrases::listed;
use crate::support::statistics::median;
use crate::{Dataset, Error, Result};

/// The label of a detector's rows inside the region, and outside it.
pub const NORMAL: &str = "normal";
const ANOMALY: &str = "anomaly";
/// What a model with a body calls the rows outside it.
pub const UNKNOWN: &str = "unknown";

/// The most regimes, unless there are more classes. More gain little, and each costs as much as the first.
pub(super) const MOST_CENTRES: usize = 8;
/// The most inputs of the region beside a body, and the share that it may take of what the limits leave.
const BESIDE_A_BODY: (usize, f64) = (64, 0.3);
/// The regimes that room is kept for while its inputs are chosen.
pub(super) const USUAL_CENTRES: usize = 4;
/// A model of values goes wrong where just one input is out of its range.
const EMPHASIS_FOR_VALUES: u8 = 4;
const FOLDS: usize = 5;
/// The final centres are the best of so many fits.
const ATTEMPTS: usize = 3;

/// What a model is to notice beside its answers.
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

    pub(super) fn check(self) -> Result<()> {
        if !(self.false_alarms > 0.0 && self.false_alarms <= 0.5) {
            return Err(Error::setting(
                "false_alarms",
                format!("must be above 0 and at most 0.5, not {}", self.false_alarms),
            ));
        }
        Ok(())
    }

    /// The share that each of its tests may take. A classifier has two: its region, and the lead of its class.
    pub(super) fn share_of_a_test(self, target: &Target) -> f64 {
        if self.alone || target.labels().is_none() { self.false_alarms } else { self.false_alarms / 2.0 }
    }
}

/// Adds the label for what lies outside the region, and says so, unless it is the last already.
pub(super) fn add_label(labels: &mut Vec<String>, alone: bool) -> bool {
    let label = if alone { ANOMALY } else { UNKNOWN };
    let is_new = labels.last().is_none_or(|last| last != label);
    labels.extend(is_new.then(|| label.to_owned()));
    is_new
}

/// Gives a model a region, and a classifier the class for what lies outside it, unless it has that already.
pub(super) fn attach(region: &Region, model: &mut Model) {
    let adds_class = match &mut model.output {
        Output::Classes { labels, .. } => add_label(labels, model.body == Body::Empty),
        Output::Value => false,
    };
    model.region = Some(Region { adds_class, ..region.clone() });
}

/// A model of these rows that has only a region.
pub(super) fn bare(data: &Dataset, region: &Region) -> Model {
    let output = Output::Classes { labels: vec![NORMAL.to_owned()], link: Link::Softmax };
    let mut model = Model::new(data.features.clone(), &data.target_name, output, Body::Empty);
    attach(region, &mut model);
    model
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
    let has_classes = data.target.labels().is_some();
    let classes = Target::Classes { labels: vec![NORMAL.to_owned()], indices: Vec::new() };
    let blank = Blank::new(data.features.clone(), if has_classes { &classes } else { &data.target });
    let (emphasis, learning) =
        (if has_classes { 0 } else { EMPHASIS_FOR_VALUES }, learning(prepared, false_alarms));
    // Frames of motion are never without a convolution.
    let body = match prepared.window().filter(|window| window.has_motion()) {
        Some(window) => data.round(&Convolution::least(window.channels.len()).blank(&data)?)?,
        None if has_classes => blank.empty(),
        None => blank.trees(1, 1, 1),
    };
    let model = |(inputs, centres)| {
        let mut model =
            Model { window: prepared.window().cloned(), missing: data.missing.clone(), ..body.clone() };
        attach(&Region { emphasis, learning, ..blank.region(inputs, centres) }, &mut model);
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
    let inputs = region::inputs(&data, &features, prepared.style(false), false_alarms / 2.0);
    let region = Region { emphasis, learning, ..Region::new(inputs, Vec::new()) };
    with_threshold(&region, prepared, centres, false, seed)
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

/// `region` with its centres around all rows, and with the threshold that rows which were held out ask for.
/// Those are short stretches, so that no regime is held out whole, if it is `alone`. A body is for new groups, such as new wearers.
pub(super) fn with_threshold(
    region: &Region,
    prepared: &Prepared,
    centres: usize,
    alone: bool,
    seed: u64,
) -> Result<Region> {
    /// The rows that show where a region's distances usually are.
    const ENOUGH_ROWS: usize = 400;
    let (style, is_for_new_groups) = (prepared.style(alone), !alone && !prepared.grouping.is_a_log());
    let mut rows = region::complete_rows(&prepared.data, &region.inputs);
    rows.retain(|&row| row < prepared.recorded);
    let (data, all) = (&prepared.data.subset(&rows), (0..rows.len()).collect::<Vec<_>>());
    let distances = |region: &Region, rows: &[usize]| -> Result<Vec<f64>> {
        let answers = Predictor::new(&bare(data, region))?.answers_by_column(&data.subset(rows).columns)?;
        Ok(answers.iter().filter_map(Answer::finding).map(|finding| finding.score.into()).collect())
    };
    let usual_of = |region: &Region, rows: &[usize]| {
        let some: Vec<_> = rows.iter().copied().step_by(rows.len().div_ceil(ENOUGH_ROWS)).collect();
        Result::Ok(median(distances(region, &some)?.into_iter()).unwrap_or(0.0))
    };
    let whole = region::fit(region, data, &all, style, centres, ATTEMPTS, seed);
    let usual = usual_of(&whole, &all)?;
    let held_out = |validation: Validation| -> Result<Vec<f64>> {
        let mut found = if validation.is_empty() { distances(&whole, &all)? } else { vec![0.0; all.len()] };
        // Each fit counts from its own tightest regime, so its distances are moved to where the final fit has its own.
        let by_fold = validation.map(|fold| {
            let region = region::fit(region, data, &fold.train, style, centres, 1, seed);
            Result::Ok((usual - usual_of(&region, &fold.train)?, distances(&region, &fold.test)?))
        });
        for (fold, own) in validation.folds().iter().zip(by_fold) {
            let (shift, own) = own?;
            fold.test.iter().zip(own).for_each(|(&row, distance)| found[row] = (distance + shift).max(0.0));
        }
        Ok(found)
    };
    let by_groups = || held_out(Validation::k_fold(data, FOLDS, seed));
    let by_stretches = || held_out(Validation::by_stretches(all.len(), prepared.overlap()));
    let (groups, share) = (data.units(), region.learning.share());
    let threshold = if !prepared.grouping.is_of_runs() || is_for_new_groups && groups.len() > 1 {
        threshold::covering(&by_groups()?, share)
    } else if groups.len() > 1 && all.len() < region::FEWEST_ROWS * groups.len() {
        // More running brings new groups, where each is too short to be a regime.
        threshold::covering_groups(&by_stretches()?, &by_groups()?, &groups, share)
    } else {
        threshold::covering(&by_stretches()?, share)
    };
    Ok(Region { unit: threshold::unit(threshold, usual, region.emphasis), ..whole })
}

/// What a region of these rows aims at. One glitch reaches each window that has its sample, and one more if it lasts.
pub(super) fn learning(prepared: &Prepared, false_alarms: f64) -> Learning {
    Learning::new(false_alarms, prepared.overlap().max(2) + 1)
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
