//! Chooses the length of a window.

use super::{Examples, Options, Scoring, train};
use crate::Result;
use crate::data::table::{Noted, Roles, Table};
use crate::data::window::{Settings, Windows};
use crate::learn::Run;
use crate::learn::network::Network;
use crate::model::Budget;
use crate::support::phrases::lasting;

const LENGTHS: [usize; 6] = [16, 32, 64, 128, 256, 512];
/// The length for data that has no labels, or too few groups, to choose by.
const USUAL_LENGTH: usize = 128;
/// With no limit on RAM, the bytes that a window's samples may take. With one, they may take half of it.
const RING_BYTES: usize = 3 << 10;
/// The windows that each length is judged on.
const ENOUGH_WINDOWS: usize = 1500;
/// A window that is twice as long answers later and takes twice the RAM, so it has to score this much more.
const LEAST_GAIN: f64 = 0.01;

/// The clips' own length if the recordings are clips, and else the length at which a small network does best on
/// held-out groups. Without `labels` it is a usual one. `settings` has all but the length.
pub fn choose_length(
    table: &Table,
    roles: &Roles,
    settings: &Settings,
    labels: bool,
    budget: &Budget,
    run: Run<'_>,
) -> Result<Noted<usize>> {
    let noted = |length: usize, why: &str| Noted {
        value: length,
        notes: vec![
            format!("The window is {length} samples{}: {why}.", lasting(length, table.rate())).into(),
        ],
    };
    if let Some(length) = Windows::clip_length(table, settings.recording.as_deref())? {
        return Ok(noted(length, "the length of the clips"));
    }
    let cut = |length: usize| {
        let hop = Some((length / 2).max(table.rows() / ENOUGH_WINDOWS).min(u16::MAX.into()));
        Windows::cut(
            table,
            roles,
            &Settings { length, hop, vote: None, background: Vec::new(), ..settings.clone() },
        )
        .map(|windows| windows.value)
    };
    let shortest = cut(LENGTHS[0])?;
    let longest = budget.ram.map_or(RING_BYTES, |ram| ram / 2) / (2 * shortest.window.channels.len());
    let keeps_classes =
        |windows: &Windows| windows.answers.target.absent_labels() == shortest.answers.target.absent_labels();
    let longer = LENGTHS[1..]
        .iter()
        .filter(|&&length| length <= longest)
        .map_while(|&length| cut(length).ok().filter(keeps_classes));
    let candidates: Vec<_> = [shortest.clone()].into_iter().chain(longer).collect();
    let usual = candidates
        .iter()
        .map(|windows| usize::from(windows.window.length))
        .rfind(|&length| length <= USUAL_LENGTH)
        .unwrap_or(LENGTHS[0]);
    if !labels {
        return Ok(noted(usual, "a usual length, since there are no labels to choose by"));
    }
    run.progress.begin("Choosing the window", candidates.len());
    let (probe, mut best, mut scores) =
        (Network { hidden: vec![16], noise: 0.3, ..Network::default() }, None::<(usize, f64)>, Vec::new());
    for windows in candidates {
        let (length, options) = (
            usize::from(windows.window.length),
            Options { scoring: Scoring::Estimate, ..Options::default() },
        );
        let model = train(
            Examples::Windows(windows),
            &probe,
            &options,
            Run { effort: 0.03, ..Run::quiet(run.seed) },
        )?;
        run.progress.step();
        let Some(score) = model.training.score.map(|score| score.metrics.score()) else { continue };
        scores.push(format!("{length}: {score:.3}"));
        if best.is_none_or(|(shorter, to_beat)| {
            score > to_beat + LEAST_GAIN * f64::from((length / shorter).ilog2())
        }) {
            best = Some((length, score));
        }
    }
    Ok(match best {
        Some((length, _)) => {
            noted(length, &format!("the best for its delay on held-out groups ({})", scores.join(", ")))
        }
        None => noted(usual, "a usual length, since there is too little data to choose by"),
    })
}
