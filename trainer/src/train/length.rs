//! Chooses the length of a window: every candidate tries every length, in one contest.

use std::collections::BTreeSet;

use super::contest::Contest;
use super::maker::Maker;
use super::recipe::Recipe;
use super::{Examples, Options, settle};
use crate::Result;
use crate::data::table::{Noted, Roles, Table};
use crate::data::window::{Settings, Windows};
use crate::learn::{Learner, Run};
use crate::score::Loss;
use crate::search::choice;
use crate::support::phrases::lasting;

const LENGTHS: [usize; 6] = [16, 32, 64, 128, 256, 512];
/// The length for data that has no labels, or too few groups, to choose by.
const USUAL_LENGTH: usize = 128;
/// With no limit on RAM, the bytes that a window's samples may take. With one, they may take half of it.
const RING_BYTES: usize = 3 << 10;
/// A length has to keep this share of the recordings of every class.
const SHARE_KEPT: f64 = 0.75;

/// The length of the cheapest candidate that is not clearly worse than the best, on the same held-out recordings. A detector
/// has no labels to choose by, and gets the length of the clips or a usual one. `settings` has all but the length.
pub fn choose_length(
    table: &Table,
    roles: &Roles,
    settings: &Settings,
    learner: &dyn Learner,
    options: &Options<'_>,
    run: Run<'_>,
) -> Result<Noted<usize>> {
    let noted = |length: usize, why: &str| Noted {
        value: length,
        notes: vec![
            format!("The window is {length} samples{}: {why}.", lasting(length, table.rate())).into(),
        ],
    };
    let cut = |length: usize| {
        let mut examples =
            Examples::Windows(Windows::cut(table, roles, &Settings { length, ..settings.clone() })?.value);
        settle(&mut examples, learner, options).map(|_| examples)
    };
    let clip = Windows::clip_length(table, settings.recording.as_deref())?;
    let shortest = cut(clip.unwrap_or(usize::MAX).min(LENGTHS[0]))?;
    let windows = shortest.windows().expect("they were cut as windows");
    let lengths = lengths(windows, clip, learner.budget().ram);
    let usual = |why: &str| match clip {
        Some(length) => noted(length, "the length of the clips"),
        None => noted(*lengths.iter().rfind(|&&length| length <= USUAL_LENGTH).unwrap_or(&lengths[0]), why),
    };
    if options.novelty.is_some_and(|novelty| novelty.alone) {
        return Ok(usual("a usual length, since there are no labels to choose by"));
    }
    let is_in_all = |row: usize| recording_length(windows, row) >= lengths[lengths.len() - 1];
    if lengths.len() == 1 {
        return Ok(usual("no longer one fits the RAM and keeps every class"));
    }
    let Some(contest) = Contest::new(windows, is_in_all, run.seed) else {
        return Ok(usual("a usual length, since there is too little data to choose by"));
    };
    let (mut trials, mut leaders) = (Vec::new(), Vec::<(usize, Loss)>::new());
    run.progress.begin("Choosing the window", lengths.len());
    for &length in &lengths {
        let longer = (length > lengths[0]).then(|| cut(length)).transpose();
        let Some(examples) = longer.as_ref().ok().map(|longer| longer.as_ref().unwrap_or(&shortest)) else {
            break;
        };
        if examples.answers().target.absent_labels() != windows.answers.target.absent_labels() {
            break;
        }
        let recipe = Recipe::new(examples, learner, options.novelty);
        let own = contest.hold(
            Maker { examples, learner, options },
            &recipe.candidates,
            Run { progress: &(), ..run },
        );
        leaders.extend(
            own.iter()
                .map(|trial| (length, trial.loss.clone()))
                .min_by(|a, b| a.1.value.total_cmp(&b.1.value)),
        );
        trials.extend(own.into_iter().map(|trial| (length, (trial.loss, trial.cost))));
        run.progress.step();
        let has_peaked = matches!(&leaders[..], [.., (_, early), (_, before), (_, last)] if early.value < before.value.min(last.value));
        if has_peaked || leaders.last().is_some_and(|(_, loss)| loss.leaves_nothing_to_gain()) {
            break;
        }
    }
    let (tried, standings): (Vec<_>, Vec<_>) = trials.into_iter().unzip();
    let scores: Vec<_> =
        leaders.iter().map(|(length, loss)| format!("{length}: {:.3}", loss.score)).collect();
    let measure = if windows.window.events.is_some() { "events in " } else { "" };
    Ok(match choice::ranked(&standings).first() {
        Some(&best) => noted(
            tried[best],
            &format!("the best for its cost on {measure}held-out groups ({})", scores.join(", ")),
        ),
        None => noted(lengths[0], "the shortest, since no candidate could be tried"),
    })
}

/// The samples in the recording of one of the windows.
fn recording_length(windows: &Windows, row: usize) -> usize {
    windows.signals.recording_at(windows.starts()[row]).rows.len()
}

/// The lengths in question, from that of these windows up. Each fits into the RAM and keeps most of every class.
fn lengths(shortest: &Windows, clip: Option<usize>, ram: Option<usize>) -> Vec<usize> {
    let (own, signals) = (usize::from(shortest.window.length), &shortest.signals);
    let longest = clip.unwrap_or(ram.map_or(RING_BYTES, |ram| ram / 2) / (2 * signals.channels.len()));
    let keeps = |rows: &Vec<usize>, length: usize| {
        let recordings = rows.iter().map(|&row| &signals.recording_at(shortest.starts()[row]).rows);
        let recordings: BTreeSet<_> = recordings.map(|rows| (rows.start, rows.len())).collect();
        recordings.iter().filter(|(_, samples)| *samples >= length).count() as f64
            >= SHARE_KEPT * recordings.len() as f64
    };
    let classes = shortest.answers.target.rows_by_class();
    // A window that is nearly a whole clip would only lose its end.
    let longer = LENGTHS
        .into_iter()
        .filter(|&length| length <= if clip.is_some() { longest * 3 / 4 } else { longest });
    let longer =
        longer.chain(clip).filter(|&length| length > own && classes.iter().all(|rows| keeps(rows, length)));
    [own].into_iter().chain(longer).collect()
}
