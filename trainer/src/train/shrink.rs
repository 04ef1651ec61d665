//! Fits an existing model to a budget.
//!
//! Where packing it, or rounding its leaves, is enough, its trees stay. Otherwise it teaches a new
//! model: a search learns its answers on the user's rows, and on further rows made up between them.

use rand::RngExt;
use rayon::prelude::*;

use super::{FEWEST_ROWS_TO_SCORE, novelty};
use crate::data::Target;
use crate::export::{Predictor, vectors};
use crate::learn::{Learner, Run};
use crate::model::{Body, Metrics, Output, Region, Score, Training};
use crate::score::Validation;
use crate::search::Search;
use crate::support::phrases::listed;
use crate::support::random;
use crate::{Dataset, Error, Model, Result};

/// Rows are made up until there are this many, or sixty for each real one.
const TEACHING_ROWS: usize = 12_000;
/// A made-up row lies between a real one and the nearest of this many others, by turns. Few real
/// rows get many turns, and so reach into the space that they leave empty.
const NEIGHBOURS_TRIED: [usize; 6] = [64, 32, 16, 8, 4, 2];

/// The generated rows that show which classes the old model can give at all.
const PROBES: usize = 1000;

/// A model within a budget, and what that cost.
#[derive(Clone, Debug)]
pub struct Shrunk {
    /// The new model, with the old one's features, labels and fingerprint.
    pub model: Model,
    /// How it was made.
    pub method: &'static str,
    /// How well it predicts the old model's answers, on rows that it did not learn from.
    pub agreement: Option<Metrics>,
    /// How well the old and the new model predict the target on those rows, where they have one.
    pub before_and_after: Option<[Metrics; 2]>,
}

/// Fits `original` to the limits of `search`, on rows of its features, with the true `target` if it is known.
/// `group` gives the rows' groups, if they have any, from the old model's answers.
pub fn shrink(
    original: &Model,
    columns: Vec<Vec<f32>>,
    target: Option<Target>,
    group: impl FnOnce(&Target) -> Result<Option<Vec<u32>>>,
    search: &Search,
    run: Run<'_>,
) -> Result<Shrunk> {
    super::limits::check(&search.budget, original.window.as_ref(), original.features_beyond_i16())?;
    let plain = without_region(original);
    let teacher = Predictor::new(&plain)?;
    let mut lessons = with_answers(&plain, &teacher, columns)?;
    lessons.groups = group(&lessons.target)?;
    lessons.keep_related_rows_together();
    let (mut model, method, unseen) = if let Some((model, method)) = with_the_same_body(original, search)? {
        (model, method, (0..lessons.rows()).collect())
    } else {
        require_every_class(&plain, &teacher, &lessons, target.as_ref())?;
        let fold = Validation::hold_out(&lessons, run.seed).folds().first().cloned().filter(|fold| {
            let keeps_classes = lessons.target.labels_absent_from(fold.train.iter().copied())
                == lessons.target.absent_labels();
            lessons.rows() >= FEWEST_ROWS_TO_SCORE && keeps_classes
        });
        let seen = fold.as_ref().map_or_else(|| lessons.clone(), |fold| lessons.subset(&fold.train));
        let (columns, groups) = with_rows_between(&seen, run.seed);
        let taught = Dataset { groups: Some(groups), ..with_answers(&plain, &teacher, columns)? };
        (
            pupil_of(original, &taught, search, run)?,
            "trained on the old model's answers",
            fold.map(|fold| fold.test).unwrap_or_default(),
        )
    };
    let (mut agreement, mut before_and_after) = (None, None);
    if !unseen.is_empty() {
        let pupil = Predictor::new(&without_region(&model))?;
        agreement = Some(pupil.evaluate(&lessons.subset(&unseen))?);
        let truth = target.map(|target| Dataset { target, ..lessons }.subset(&unseen));
        before_and_after = truth
            .map(|truth| Result::Ok([teacher.evaluate(&truth)?, pupil.evaluate(&truth)?]))
            .transpose()?;
    }
    if model.body != original.body {
        // The old model may have been trained on these rows, so they are not called held out.
        let score = |[_, after]: &[Metrics; 2]| Score {
            source: "comparison".into(),
            held_out: String::new(),
            metrics: after.clone(),
            last_stretch: None,
        };
        model.training.score = before_and_after.as_ref().map(score);
    }
    if let Some(window) = model.window.take() {
        window.attach_to(&mut model);
    }
    (model.layout, model.budget) = (search.layout_for(&model)?, search.budget);
    Ok(Shrunk { model, method, agreement, before_and_after })
}

/// The model's body alone, which is all that a smaller one learns from.
fn without_region(model: &Model) -> Model {
    let mut plain = model.clone();
    plain.region.take_if(|_| !model.is_detector());
    if let (Output::Classes { labels, .. }, None) = (&mut plain.output, &plain.region) {
        labels.truncate(model.scored_classes());
    }
    plain
}

/// The best new body for these answers, with all else that the old model has.
fn pupil_of(original: &Model, taught: &Dataset, search: &Search, run: Run<'_>) -> Result<Model> {
    let inherit = |model: &mut Model| {
        // A lead counts in the old body's units, so only the distance is kept.
        original
            .region
            .iter()
            .for_each(|region| novelty::attach(&Region { least_lead: 0, ..region.clone() }, model));
        (model.missing, model.window) = (original.missing.clone(), original.window.clone());
        model.fingerprints_target = original.fingerprints_target;
    };
    let complete = |model: &mut Model| {
        inherit(model);
        model.window.take().into_iter().for_each(|window| window.attach_to(model));
    };
    let fit = search.for_rows_of(original.window.as_ref()).fit(taught, Run { complete: &complete, ..run })?;
    let mut model = taught.round(&fit.fitted)?;
    inherit(&mut model);
    let (learner, group) = (search.name().to_owned(), original.training.group.clone());
    model.training = Training {
        learner,
        group,
        read_as: original.training.read_as.clone(),
        beyond_i16: original.training.beyond_i16.clone(),
        rows: taught.rows(),
        learned_from: original.training.learned_from.clone(),
        seed: run.seed,
        score: None,
        alarms: None,
        findings: fit.findings,
    };
    model
        .training
        .findings
        .notes
        .push("The validation scores are those of predicting the old model's answers.".into());
    Ok(model)
}

/// Refuses rows that lack a class which the old model knows, since the new one would silently lose it.
fn require_every_class(
    original: &Model,
    teacher: &Predictor,
    lessons: &Dataset,
    truth: Option<&Target>,
) -> Result<()> {
    let mut lacking = lessons.target.absent_labels();
    // Where the rows have a class and the old model misses it, there is nothing to lose.
    if let Some(absent) = truth.map(Target::absent_labels) {
        lacking.retain(|label| absent.contains(label));
    }
    if lacking.is_empty() {
        return Ok(());
    }
    let probes =
        vectors::Rows::choose(original, &vectors::Options { count: Some(PROBES), rows: Vec::new() })?;
    let (answers, labels) = (teacher.answers(&probes.floats)?, original.output.labels());
    lacking.retain(|&label| answers.iter().any(|answer| &labels[answer.number() as usize] == label));
    if lacking.is_empty() {
        return Ok(());
    }
    Err(Error::data(format!(
        "the model says {} for none of these rows, so a smaller one could not learn that; add rows of every class",
        listed(lacking)
    )))
}

fn with_the_same_body(original: &Model, search: &Search) -> Result<Option<(Model, &'static str)>> {
    let needs = search.budget.needs(original, true)?;
    if needs.fits() {
        return Ok(Some((
            original.clone(),
            if needs.layout == crate::model::Layout::Packed { "packed as it was" } else { "kept as it was" },
        )));
    }
    if original.is_detector() {
        return Err(needs
            .refusal(&search.budget, "a detector cannot be shrunk, only trained again within the budget"));
    }
    // A least lead counts in the units that narrower leaves would change.
    for bits in [16, 12].into_iter().filter(|_| original.region.is_none()) {
        let mut model = original.clone();
        let Body::Ensemble(ensemble) = &mut model.body else { break };
        ensemble.narrow_leaves(bits);
        if model.check().is_ok() && search.budget.needs(&model, true)?.fits() {
            return Ok(Some((model, "packed with narrower leaves")));
        }
    }
    Ok(None)
}

/// The rows, with what the teacher says about them as their target.
fn with_answers(original: &Model, teacher: &Predictor, columns: Vec<Vec<f32>>) -> Result<Dataset> {
    let answers = teacher.answers_by_column(&columns)?;
    let answers = answers.iter().map(|answer| answer.number());
    let target = match original.output.labels() {
        [] => Target::Values(answers.collect()),
        labels => {
            Target::Classes { labels: labels.to_vec(), indices: answers.map(|class| class as u16).collect() }
        }
    };
    Ok(Dataset {
        features: original.features.clone(),
        target_name: original.target.clone(),
        missing: original.missing.clone(),
        ..Dataset::from_columns(columns, target)
    })
}

/// The real rows and made-up ones, by column, with the group of the real row that each came from.
fn with_rows_between(real: &Dataset, seed: u64) -> (Vec<Vec<f32>>, Vec<u32>) {
    let (rows, total) = (real.rows(), TEACHING_ROWS.min(61 * real.rows()).max(real.rows()));
    let spread = |column: &Vec<f32>| {
        let steps = column
            .iter()
            .zip(column.iter().rev())
            .map(|(a, b)| f64::from((a - b).abs()))
            .filter(|step| step.is_finite());
        steps.sum::<f64>().max(f64::MIN_POSITIVE) / rows as f64
    };
    let spreads: Vec<_> = real.columns.iter().map(spread).collect();
    let distance = |a: usize, b: usize| {
        // `min` also turns the NaN of a missing value into a long way.
        real.columns
            .iter()
            .zip(&spreads)
            .map(|(column, spread)| (f64::from((column[a] - column[b]).abs()) / spread).min(3.0))
            .sum::<f64>()
    };
    let whole: Vec<_> = real.columns.iter().map(|column| crate::learn::threshold::is_whole(column)).collect();
    let make_up = |index: usize| {
        let (mut random, from) = (random::stream(seed, "shrink", index), index % rows);
        let others = (0..NEIGHBOURS_TRIED[(index / rows - 1) % NEIGHBOURS_TRIED.len()])
            .map(|_| random.random_range(0..rows as u32) as usize)
            .filter(|&other| other != from);
        let (_, to) = others
            .map(|other| (distance(from, other), other))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or((0.0, from));
        let between = |(feature, column): (usize, &Vec<f32>)| {
            let share = random.random::<f32>();
            match column[from] + share * (column[to] - column[from]) {
                value if value.is_finite() && real.features[feature].categories.is_empty() => {
                    if whole[feature] { value.round() } else { value }
                }
                _ => column[if share < 0.5 { from } else { to }],
            }
        };
        real.columns.iter().enumerate().map(between).collect::<Vec<_>>()
    };
    let made_up: Vec<_> = (rows..total).into_par_iter().map(make_up).collect();
    let extended = |(feature, column): (usize, &Vec<f32>)| {
        column.iter().copied().chain(made_up.iter().map(|row| row[feature])).collect()
    };
    (
        real.columns.iter().enumerate().map(extended).collect(),
        (0..total)
            .map(|index| real.groups.as_ref().map_or((index % rows) as u32, |groups| groups[index % rows]))
            .collect(),
    )
}
