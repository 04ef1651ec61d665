//! Counts a detector's false alarms as its users will, and says why the asked share cannot be met where it cannot.

use super::Examples;
use super::job::{HeldOut, Job};
use super::planted::smallest_faults;
use crate::data::Grouping;
use crate::export::Answer;
use crate::learn::{Run, region};
use crate::model::window::Window;
use crate::model::{Alarms, FalseAlarms, Region};
use crate::support::error::{Note, Training};
use crate::support::phrases::{counted, listed, percent};
use crate::{Model, Result};

/// The asked share is missed where the held-out one is so many times as much, from at least so many rows.
const MISSED: (f64, usize) = (2.0, 4);
const MOST_NAMED: usize = 3;

/// Records those figures and findings in the detector. `scored` is the job's own estimate, if it made one.
pub(super) fn record(job: &Job<'_>, scored: Option<&HeldOut>, model: &mut Model, run: Run<'_>) -> Result<()> {
    let (examples, grouping) = (job.maker.examples, job.maker.examples.grouping());
    let (Some(region), Some(novelty)) = (&model.region, job.maker.options.novelty) else { return Ok(()) };
    let has_groups = grouping.is_of_runs() && examples.answers().units().len() > 1;
    let (of_same, of_new) =
        if has_groups && !job.scores_by_stretches() { (None, scored) } else { (scored, None) };
    let (own_same, own_new) = rayon::join(
        || {
            of_same
                .is_none()
                .then(|| if grouping.is_of_runs() { job.on_more_running(run) } else { job.estimate(run) })
        },
        || (has_groups && of_new.is_none()).then(|| job.on_new_groups(run)),
    );
    let (own_same, own_new) = (own_same.transpose()?, own_new.transpose()?);
    let (same, new) =
        (of_same.or(own_same.as_ref()).expect("it was given or made"), of_new.or(own_new.as_ref()));
    let asked = novelty.false_alarms;
    let findings = [
        on_the_same(same, examples, region, asked),
        too_few(examples, asked),
        new.and_then(|new| on_new(new, grouping, asked)),
    ];
    model.training.alarms = Some(Alarms {
        same: count(same, examples),
        new: new.map(|new| count(new, examples)),
        is_a_log: grouping.is_a_log(),
        smallest_faults: smallest_faults(examples, &same.folds)?,
    });
    model.training.findings.advice.extend(findings.into_iter().flatten());
    Ok(())
}

fn is_raised(answer: &Answer) -> bool {
    answer.number() > 0.0
}

fn count(HeldOut { rows, answers, .. }: &HeldOut, examples: &Examples) -> FalseAlarms {
    let classes = answers.iter().map(|answer| usize::from(is_raised(answer)));
    let runs = match examples.windows() {
        Some(windows) => {
            let starts: Vec<_> = rows.iter().map(|&row| windows.starts()[row]).collect();
            windows.signals.after_a_vote(&starts, &windows.window, windows.window.vote.into(), classes)
        }
        None => classes.map(|class| vec![class]).collect(),
    };
    FalseAlarms {
        decisions: answers.len(),
        raised: runs.iter().flatten().sum(),
        alarms: runs.iter().flat_map(|run| run.chunk_by(usize::eq)).map(|alike| alike[0]).sum(),
    }
}

/// The share of the answers that are alarms, if that is clearly more than was asked.
fn excess(answers: &[Answer], asked: f64) -> Option<f64> {
    let raised = answers.iter().filter(|answer| is_raised(answer)).count();
    Some(raised as f64 / answers.len() as f64).filter(|&share| share > MISSED.0 * asked && raised >= MISSED.1)
}

fn on_the_same(same: &HeldOut, examples: &Examples, region: &Region, asked: f64) -> Option<Note> {
    let share = excess(&same.answers, asked)?;
    let (data, noun) = (examples.answers(), examples.noun());
    let lacking = if examples.window().is_some() {
        0
    } else {
        data.rows() - region::complete_rows(data, &region.inputs).len()
    };
    let lacking = lacking as f64 / data.rows() as f64;
    let cause = if 2.0 * lacking > share - asked {
        let holed = (0..data.features.len())
            .filter(|&feature| data.columns[feature].iter().any(|value| value.is_nan()));
        let names = listed(holed.map(|feature| &data.features[feature].name));
        format!(
            "{} lack a reading of {names}, which is how a dead sensor shows. Let firmware pass over a lone gap",
            percent(lacking)
        )
    } else {
        "some are far from all the others, and a threshold above those would hide faults. If they are normal, record more like them".to_owned()
    };
    let (asked, share) = (percent(asked), percent(share));
    Some(format!("The {asked} of false alarms cannot be met: {share} of the held-out {noun}s raise one, since {cause}.").into())
}

/// A threshold rests on the few rows beyond it.
fn too_few(examples: &Examples, asked: f64) -> Option<Note> {
    let (rows, overlap) = (examples.answers().rows(), examples.window().map_or(1, Window::overlap));
    let enough = (overlap as f64 / asked).ceil() as usize;
    let (asked, rows_there) = (percent(asked), counted(rows, examples.noun()));
    let text = format!(
        "The {asked} of false alarms cannot be promised from {rows_there}, so the threshold is a guess; record {enough} or more."
    );
    (rows < enough).then(|| text.into())
}

fn on_new(HeldOut { data, answers, .. }: &HeldOut, grouping: &Grouping, asked: f64) -> Option<Note> {
    let share = excess(answers, asked)?;
    let raised = |rows: &Vec<usize>| rows.iter().filter(|&&row| is_raised(&answers[row])).count();
    let mut groups = data.units();
    groups.retain(|rows| raised(rows) as f64 >= share * rows.len() as f64);
    groups.sort_by_key(|rows| std::cmp::Reverse(raised(rows)));
    let names: Vec<_> = groups.iter().filter_map(|rows| grouping.name_of(data, rows[0])).collect();
    let (who, asked, share) = (listed(names.iter().take(MOST_NAMED)), percent(asked), percent(share));
    let unlike = match names.len() {
        0 => "they differ".to_owned(),
        1 => format!("{who} is unlike the others"),
        2..=MOST_NAMED => format!("{who} are unlike the others"),
        more => format!("{who} and {} more are unlike the others", more - MOST_NAMED),
    };
    let place = if grouping.is_a_log() { "in a new stretch of the log" } else { "on a new machine" };
    let text = format!(
        "The {asked} of false alarms cannot be met {place}: held-out {grouping} give {share}, since {unlike}."
    );
    Some(if grouping.is_a_log() {
        format!("{text} Record until the machine has been through every normal state.").into()
    } else {
        Note::advising(text, Training::LearnInPlace)
    })
}
