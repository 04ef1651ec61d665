//! What the answers behind a score say about how to get a better model. `docs/scores.md` lists the findings.

use super::Examples;
use crate::data::{Scored, Target};
use crate::model::{ClassMetrics, Metrics};
use crate::score::Promise;
use crate::support::error::{Note, Training};
use crate::support::phrases::{counted, figure, lasting, quoted};
use crate::support::statistics::{median, moments, quantile};
use crate::{Model, Result};

const MOST_FINDINGS: usize = 3;
/// A finding has to be about this much of the score.
const LEAST_AT_STAKE: f64 = 0.01;

/// How much of the score a finding is about, and what it says.
type Finding = (f64, Note);

/// The few findings that matter most. A detector has no right answers to go by.
pub(super) fn from(scored: &Scored, model: &Model, examples: &Examples) -> Result<Vec<Note>> {
    if model.is_detector() {
        return Ok(Vec::new());
    }
    let (metrics, noun) = (Metrics::of_answers(&scored.data, &scored.answers)?, examples.noun());
    let numbers: Vec<_> = scored.answers.iter().map(|answer| Some(answer.number())).collect();
    let is_a_guess = Promise::of_validation(&scored.data, &numbers).is_a_guess(&examples.answers().target);
    let (sentinel, more_groups) =
        (sentinel(examples, 1.0 - metrics.score()), more_groups(&metrics, model, examples)?);
    let mut findings = match &metrics {
        // The errors of a guess say nothing.
        _ if is_a_guess => {
            let causes: Vec<_> = sentinel.into_iter().chain(more_groups).collect();
            [vec![(f64::INFINITY, guess(!causes.is_empty(), model))], causes].concat()
        }
        Metrics::Classification(classes) => [
            sentinel,
            confusion(classes, model, noun),
            worst_groups(scored),
            vote(scored, model),
            more_groups,
        ]
        .into_iter()
        .flatten()
        .collect(),
        Metrics::Regression(_) => {
            [sentinel, worst_groups(scored), more_groups].into_iter().flatten().collect()
        }
    };
    findings.retain(|(at_stake, _)| *at_stake >= LEAST_AT_STAKE);
    findings.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(findings.into_iter().take(MOST_FINDINGS).map(|(_, note)| note).collect())
}

/// The score on the last block of a log, whose answers are from a model of the earlier blocks alone.
pub(super) fn last_stretch(scored: &Scored) -> Option<f64> {
    let last = scored.grouping.is_a_log().then(|| scored.data.units().pop())??;
    scored.metrics_of(&last).ok().map(|metrics| metrics.score())
}

fn guess(has_a_cause: bool, model: &Model) -> Note {
    let cause = match &model.window {
        _ if has_a_cause => "",
        Some(_) => {
            " Check that the labels belong to these samples, and that a window is long enough to show them."
        }
        None => " Check that the labels belong to these rows, and that the features can tell of them.",
    };
    format!("The model is no better than guessing.{cause}").into()
}

/// A number that many rows share, far outside all of a column's others, as a logger writes where it has no reading.
fn sentinel(examples: &Examples, left_to_gain: f64) -> Option<Finding> {
    const LEAST_LEFT_TO_GAIN: f64 = 0.05;
    let data = examples.answers();
    let target: Vec<_> = if let Target::Values(values) = &data.target {
        values.iter().map(|&value| value as f32).collect()
    } else {
        Vec::new()
    };
    let columns: Vec<_> = match examples.windows() {
        Some(windows) => windows
            .window
            .channels
            .iter()
            .map(|channel| &channel.name)
            .zip(&windows.signals.channels)
            .collect(),
        None => data.features.iter().map(|feature| &feature.name).zip(&data.columns).collect(),
    };
    let mut columns = [(&data.target_name, &target)]
        .into_iter()
        .chain(columns)
        .filter(|_| left_to_gain >= LEAST_LEFT_TO_GAIN);
    let (name, (number, share)) = columns.find_map(|(name, values)| Some((name, far_and_common(values)?)))?;
    let text = format!(
        "{number} looks like a sentinel: it is {:.1}% of {}, and far from its other values.",
        100.0 * share,
        quoted(name)
    );
    Some((1.0 + left_to_gain, Note::advising(text, Training::NameSentinel(number))))
}

/// The least or the greatest of these values, with its share of them, if it is so. Zero is as often a true reading.
fn far_and_common(values: &[f32]) -> Option<(f32, f64)> {
    const LEAST_SHARE: f64 = 0.005;
    const ENOUGH_VALUES: usize = 20_000;
    let values: Vec<_> = values
        .iter()
        .copied()
        .step_by(values.len().div_ceil(ENOUGH_VALUES).max(1))
        .filter(|value| value.is_finite())
        .collect();
    [f32::min, f32::max].into_iter().find_map(|outer| {
        let number = values.iter().copied().reduce(outer).filter(|&number| number != 0.0)?;
        let others = || values.iter().copied().filter(|&value| value != number);
        let (count, quartile) =
            (values.len() - others().count(), |share| quantile(others().map(f64::from), share));
        let (share, spread) = (count as f64 / values.len() as f64, quartile(0.75)? - quartile(0.25)?);
        let gap = f64::from((number - others().reduce(outer)?).abs());
        (count >= 3 && share >= LEAST_SHARE && spread > 0.0 && gap > 2.0 * spread).then_some((number, share))
    })
}

/// The two classes that are taken for each other most.
fn confusion(
    ClassMetrics { classes, confusion, rows, accuracy, .. }: &ClassMetrics,
    model: &Model,
    noun: &str,
) -> Option<Finding> {
    // The answer "unknown" has its share of false alarms by design.
    let known = model.scored_classes();
    // At the edge of a gesture either answer will do.
    let is_background = |class| model.window.as_ref().is_some_and(|window| window.is_background(class));
    let pairs = (0..known).flat_map(|actual| (0..known).map(move |taken| (actual, taken)));
    let errors = |&(actual, taken): &(usize, usize)| {
        (confusion[actual][taken] + confusion[taken][actual], confusion[actual][taken])
    };
    let (actual, taken) = pairs
        .filter(|&(actual, taken)| actual != taken && !is_background(actual) && !is_background(taken))
        .max_by_key(errors)?;
    let (both_ways, one_way) = errors(&(actual, taken));
    let (at_stake, share) =
        (both_ways as f64 / *rows as f64, 100.0 * one_way as f64 / classes[actual].rows as f64);
    let [actual, taken] = [actual, taken].map(|class| quoted(&classes[class].label));
    let text = format!("{actual} is taken for {taken} in {share:.0}% of its {noun}s");
    Some(match known {
        2 => (at_stake / 2.0, Note::advising(text + ".", Training::TradeErrors)),
        _ => {
            let of_all = 100.0 * at_stake / (1.0 - accuracy);
            (at_stake, format!("{text}, and that pair makes {of_all:.0}% of the errors; record more of both, or give them one label.").into())
        }
    })
}

/// The groups whose errors are far more than the usual group's.
fn worst_groups(scored: &Scored) -> Option<Finding> {
    const FEWEST_ROWS: usize = 8;
    /// A group stands out by twice the usual error, and by this much of an error in every row.
    const LEAST_EXCESS: f64 = 0.1;
    let data = &scored.data;
    let of_group = |rows: Vec<usize>| {
        Some((scored.grouping.name_of(data, rows[0])?, scored.mean_error(rows.iter().copied()), rows.len()))
    };
    let mut groups: Vec<_> =
        data.units().into_iter().filter(|rows| rows.len() >= FEWEST_ROWS).filter_map(of_group).collect();
    let (usual, has_classes) = (
        median(groups.iter().map(|group| group.1)).filter(|_| groups.len() >= 3)?,
        data.target.labels().is_some(),
    );
    let whole =
        if has_classes { 1.0 } else { moments((0..data.rows()).map(|row| data.target.number(row))).1 };
    groups.retain(|&(_, error, _)| {
        error - usual > usual.min(2.0 * LEAST_EXCESS * whole).max(LEAST_EXCESS * whole)
    });
    groups.sort_by(|a, b| b.1.total_cmp(&a.1));
    groups.truncate(MOST_FINDINGS);
    let at_stake = groups.iter().map(|&(_, error, rows)| (error - usual) * rows as f64).sum::<f64>()
        / whole
        / data.rows() as f64;
    let shown = |error: f64| if has_classes { format!("{:.2}", 1.0 - error) } else { figure(error) };
    let worst: Vec<_> =
        groups.iter().map(|&(name, error, _)| format!("{} in {}", shown(error), quoted(name))).collect();
    let (measure, worst, usual) =
        (if has_classes { "accuracy" } else { "mean error" }, worst.join(", "), shown(usual));
    Some((at_stake, format!("The {measure} is {worst}, and {usual} in the usual group; check their labels, and how the sensor sat.").into()))
}

/// The shortest vote that gains most of what any would.
fn vote(Scored { data, answers, recorded, .. }: &Scored, model: &Model) -> Option<Finding> {
    const VOTES: [usize; 3] = [3, 5, 9];
    const MOST_OF_THE_GAIN: f64 = 0.7;
    let (window, recorded) = (
        model.window.as_ref().filter(|window| window.vote == 1 && window.events.is_none())?,
        recorded.as_ref()?,
    );
    let hop = usize::from(window.hop);
    let accuracy = |count: usize| {
        let classes = answers.iter().map(|answer| answer.number() as usize);
        let voted = recorded.signals.after_a_vote(&recorded.starts, window, count, classes).concat();
        (0..data.rows()).filter(|&row| voted[row] == data.target.class(row)).count() as f64
            / data.rows() as f64
    };
    let (alone, voted) = (accuracy(1), VOTES.map(|count| (count, accuracy(count))));
    let most = voted.iter().map(|(_, accuracy)| accuracy - alone).fold(0.0, f64::max);
    let (count, after) =
        voted.into_iter().find(|(_, accuracy)| accuracy - alone >= MOST_OF_THE_GAIN * most)?;
    let delay = counted(count / 2, "hop") + &lasting(count / 2 * hop, window.rate);
    let text = format!(
        "A vote would raise the accuracy from {alone:.2} to {after:.2}, and see a change {delay} later."
    );
    Some((after - alone, Note::advising(text, Training::Vote(count))))
}

/// A model that does far better on its own groups than on new ones has seen too few.
fn more_groups(held_out: &Metrics, model: &Model, examples: &Examples) -> Result<Option<Finding>> {
    const LEAST_GAP: f64 = 0.05;
    const ENOUGH_ROWS: usize = 1000;
    /// More groups close only a part of the gap.
    const SHARE_CLOSED: f64 = 1.0 / 3.0;
    let (data, grouping) = (examples.answers(), examples.grouping());
    if !grouping.has_names() {
        return Ok(None);
    }
    let rows: Vec<_> = (0..data.rows()).step_by(data.rows().div_ceil(ENOUGH_ROWS)).collect();
    let mut own = data.with_features(&[]).subset(&rows);
    if let Target::Classes { labels, .. } = &mut own.target {
        *labels = model.output.labels().to_vec();
    }
    let (own, new) =
        (Metrics::of_answers(&own, &examples.answers_of(model, &rows)?)?.score(), held_out.score());
    let way_on = if grouping.is_a_log() {
        "the log drifts, so record for longer"
    } else {
        "more wearers or machines would help"
    };
    let (name, count) = (held_out.score_name(), data.units().len());
    let text = format!(
        "The {name} is {own:.2} on the {count} {grouping} that it learned from, and {new:.2} on new ones; {way_on}."
    );
    Ok((own - new >= LEAST_GAP).then(|| (SHARE_CLOSED * (own - new).min(1.0), text.into())))
}
