//! The one way from rows or windows to a finished model with an honest score.

mod advice;
mod alarms;
mod comparison;
mod contest;
mod detector;
mod examples;
mod features;
mod job;
mod length;
pub mod like;
mod limits;
mod maker;
mod novelty;
pub mod operating_point;
mod planted;
mod recipe;
pub mod shrink;

use crate::data::table::{Normal, Table};
use crate::data::{Scored, Target};
use crate::export::Answer;
use crate::learn::{Learner, Run};
use crate::model::Score;
use crate::support::error::{self, Note};
use crate::support::phrases::listed;
use crate::{Dataset, Error, Model, Result};
pub use examples::Examples;
use job::{HeldOut, Job};
pub use length::choose_length;
use maker::Maker;
pub use novelty::{NORMAL, Novelty, UNKNOWN};
use operating_point::Aim;

/// With fewer rows, a fifth of them says too little to be worth printing.
pub(crate) const FEWEST_ROWS_TO_SCORE: usize = 25;

/// Where a model's score comes from.
#[derive(Clone, Copy, Debug, Default)]
pub enum Scoring<'a> {
    /// Out-of-bag rows where the learner has them, and else further fits with rows held out.
    #[default]
    Estimate,
    /// Further fits with rows held out, whose answers have probabilities, as a report needs.
    HoldOut,
    /// This table, which the learner never sees.
    On(&'a Table),
    /// There is none.
    Skip,
}

/// The choices that apply to every learner.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// Gives each class the same total weight.
    pub balance: bool,
    /// Where the score comes from.
    pub scoring: Scoring<'a>,
    /// Moves the point at which a model of two classes says yes.
    pub aim: Option<Aim>,
    /// Has the model notice what it never saw.
    pub novelty: Option<Novelty>,
    /// What a detector is to remember of its labels. Its score goes by them too.
    pub normal: Option<&'a Normal>,
    /// The most places that a window model's storage may have.
    pub storage: Option<usize>,
    /// The most inputs and residuals that a detector may have.
    pub region_levels: Option<usize>,
}

/// A model, and what its score was worked out from.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// The answers behind its score, if it has one. Unless a table gave them, they are of models that never saw those rows,
    /// from before any vote, and come without features.
    pub scored: Option<Scored>,
}

/// Fits on all examples, rounds to device numbers, and scores. Every choice is made again for the score, without the
/// rows that give it. A model that falls clearly short of its fit or of that score is an error.
pub fn train(
    examples: impl Into<Examples>,
    learner: &dyn Learner,
    options: &Options<'_>,
    run: Run<'_>,
) -> Result<Model> {
    train_with_answers(examples.into(), learner, options, run).map(|trained| trained.model)
}

/// [`train`], which also gives the answers behind the score.
pub fn train_with_answers(
    mut examples: Examples,
    learner: &dyn Learner,
    options: &Options<'_>,
    run: Run<'_>,
) -> Result<Trained> {
    let notes = settle(&mut examples, learner, options)?;
    train_by(&Job::new(&examples, learner, options, run)?, notes, run)
}

fn train_by(job: &Job<'_>, mut notes: Vec<Note>, run: Run<'_>) -> Result<Trained> {
    let Maker { examples, learner, options } = job.maker;
    let all = examples.all_rows();
    let is_as_learned =
        matches!(examples, Examples::Rows(..)) && options.aim.is_none() && options.novelty.is_none();
    let wants_estimate = matches!(options.scoring, Scoring::Estimate | Scoring::HoldOut);
    let takes_out_of_bag =
        matches!(options.scoring, Scoring::Estimate) && is_as_learned && learner.scores_out_of_bag();
    let holds_out = wants_estimate && all.len() >= FEWEST_ROWS_TO_SCORE && !takes_out_of_bag;
    let (fit, held_out) = rayon::join(|| job.fit(&all, run), || holds_out.then(|| job.estimate(run)));
    let (mut model, out_of_bag) = fit?;
    limits::check_model(&model)?;
    let held_out = wants_estimate.then(|| match (held_out, out_of_bag) {
        (Some(held_out), _) => held_out,
        _ if all.len() < FEWEST_ROWS_TO_SCORE => Err(Error::data(format!(
            "it takes {FEWEST_ROWS_TO_SCORE} {}s, and there are {}",
            examples.noun(),
            all.len()
        ))),
        (None, Some(numbers)) if numbers.iter().any(Option::is_some) => {
            let answer = |number: f64| match model.output.labels() {
                [] => Answer::Value(number as f32),
                _ => Answer::Class { index: number as usize, probabilities: Vec::new(), finding: None },
            };
            let answers = numbers.into_iter().map(|number| number.map(answer)).collect();
            HeldOut::new(
                "out-of-bag",
                job.describe("from each tree, about a third of the", ""),
                examples.answers(),
                answers,
            )
        }
        (None, _) => job.estimate(run),
    });
    if model.is_detector() && !matches!(options.scoring, Scoring::Skip) && all.len() >= FEWEST_ROWS_TO_SCORE {
        alarms::record(job, held_out.as_ref().and_then(|held_out| held_out.as_ref().ok()), &mut model, run)?;
    }
    let mut scored = None;
    match held_out {
        Some(Ok(held_out)) => {
            model = job.held_to(&held_out, model, run)?;
            let HeldOut { score, rows, data, answers, .. } = held_out;
            let recorded = examples.windows().map(|windows| windows.recorded(&rows));
            let own =
                scored.insert(Scored { data, answers, grouping: examples.grouping().clone(), recorded });
            model.training.score = Some(Score { last_stretch: advice::last_stretch(own), ..score });
        }
        Some(Err(reason)) => notes.push(format!("There is no score: {reason}.").into()),
        None => {}
    }
    options.normal.iter().for_each(|normal| normal.record(&mut model.training.findings));
    if let Scoring::On(table) = options.scoring {
        let answers = model.answers_for(table, &model.target)?;
        notes.extend(answers.notes);
        let (source, metrics) = ("validation-file".to_owned(), scored.insert(answers.value).metrics(&model)?);
        model.training.score = Some(Score { source, held_out: String::new(), metrics, last_stretch: None });
    }
    if let Some(scored) = &scored {
        let advice = advice::from(scored, &model, examples)?;
        model.training.findings.advice.extend(advice);
    }
    model.training.learned_from = Some(examples.digest());
    if let Some(novelty) = options.novelty.filter(|novelty| novelty.false_alarms != Novelty::FALSE_ALARMS) {
        model.training.findings.record("false_alarms", novelty.false_alarms);
    }
    model.training.findings.notes.extend(notes);
    Ok(Trained { model, scored })
}

/// Makes the examples what the options and the format ask for, and says what the user should know of that.
fn settle(examples: &mut Examples, learner: &dyn Learner, options: &Options<'_>) -> Result<Vec<Note>> {
    if let Some(novelty) = options.novelty {
        novelty.check()?;
        let mut labels = examples.answers().target.labels().unwrap_or_default().to_vec();
        labels.sort_by_key(|label| label == UNKNOWN);
        examples.reorder_labels(labels);
        if novelty.alone {
            let answers = examples.answers_mut();
            answers.target =
                Target::Classes { labels: vec![NORMAL.to_owned()], indices: vec![0; answers.rows()] };
        }
    }
    let Examples::Windows(windows) = examples else { return Ok(Vec::new()) };
    if windows.window.has_offsets() {
        // No stated scale could take the place of an offset.
        let shifted = windows.window.channels.iter().filter(|channel| channel.offset != 0);
        let names = listed(shifted.map(|channel| &channel.name));
        let text = format!(
            "The model takes f32 samples and no i16, since it takes a large level off {names} to keep the detail."
        );
        return Ok(vec![text.into()]);
    }
    let picked = windows.window.channels.iter_mut().filter(|channel| channel.picked);
    let is_format_1 = !learner.budget().allows_format_2();
    let scales: Vec<_> = picked
        .map(|channel| {
            channel.picked = !is_format_1;
            (channel.name.clone(), channel.scale)
        })
        .collect();
    let text = if is_format_1 {
        "Format 1 cannot refuse i16 samples, so they must be counts at the scales that training picked."
    } else {
        "The channels are not whole numbers of 16 bits, so the model takes f32 samples and no i16."
    };
    Ok((!scales.is_empty())
        .then(|| Note::advising(text.into(), error::Training::StateScales(scales)))
        .into_iter()
        .collect())
}

/// The same rows, weighted so that every class that occurs has the same total and the sum is as before.
pub(crate) fn balanced(data: &Dataset) -> Result<Dataset> {
    let Target::Classes { labels, indices } = &data.target else {
        return Err(Error::setting("balance", "weighs classes, but the target holds values".into()));
    };
    let mut totals = vec![0.0; labels.len()];
    for (row, &class) in indices.iter().enumerate() {
        totals[usize::from(class)] += data.weight(row);
    }
    let each = totals.iter().sum::<f64>() / totals.iter().filter(|&&total| total > 0.0).count() as f64;
    let weight = |(row, &class): (usize, &u16)| data.weight(row) / totals[usize::from(class)] * each;
    Ok(Dataset { weights: Some(indices.iter().enumerate().map(weight).collect()), ..data.clone() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn balancing_gives_each_class_half_of_the_weight() {
        let target =
            Target::Classes { labels: vec!["ok".into(), "fault".into()], indices: vec![0, 0, 0, 0, 1] };
        let weights = balanced(&Dataset::from_columns(vec![], target)).unwrap().weights;
        assert_eq!(weights, Some(vec![0.625, 0.625, 0.625, 0.625, 2.5]));
    }
}
