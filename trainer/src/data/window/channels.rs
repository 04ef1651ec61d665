//! Which columns are channels, and the scale of each.

use rayon::prelude::*;
use spinney_runtime::window::MAX_CHANNELS;

use super::scale::{self, Stretches};
use super::{Recording, Settings};
use crate::data::table::{Noted, names_a_subject, same_name};
use crate::model::Feature;
use crate::model::window::Channel;
use crate::support::error::{Note, Reading};
use crate::support::phrases::{listed, quoted};
use crate::{Error, Result};

/// A channel that spans fewer counts has lost most of its detail.
const FEW_COUNTS: f64 = 32.0;

/// A channel, with its value in each sample.
type Sampled = (Channel, Vec<f32>);

/// The columns that hold signals, with their scales. `named` says that the user chose all of them.
/// A detector keeps a slow sensor, since it is an anomaly if that starts to move.
pub(super) fn choose(
    columns: Vec<(Feature, Vec<f32>)>,
    named: bool,
    settings: &Settings,
    recordings: &[Recording],
    stretches: &Stretches,
) -> Result<Noted<Vec<Sampled>>> {
    let (stated, length, is_detector) = (&settings.scales, settings.length, stretches.target.is_none());
    let (text, numbers): (Vec<_>, Vec<_>) =
        columns.into_iter().partition(|(feature, _)| !feature.categories.is_empty());
    if let Some((feature, _)) = text.first().filter(|_| named || numbers.is_empty()) {
        return Err(Error::data(format!(
            "column {} holds categories, and a channel takes numbers",
            quoted(&feature.name)
        )));
    }
    let mut notes: Vec<_> = text
        .iter()
        .map(|(feature, _)| format!("Left out {}: a channel takes numbers.", quoted(&feature.name)).into())
        .collect();
    let reason = |(feature, values): &(Feature, Vec<f32>)| {
        why_no_sensor(values, recordings, length, is_detector && !names_a_subject(&feature.name))
    };
    let mut reasons: Vec<_> = numbers.iter().map(reason).collect();
    if named || reasons.iter().all(Option::is_some) {
        reasons.fill(None);
    }
    let mut channels = Vec::new();
    for ((Feature { name, .. }, values), reason) in numbers.into_iter().zip(reasons) {
        if let Some(reason) = reason {
            notes.push(Note::advising(
                format!("Left out {} ({reason}).", quoted(&name)),
                Reading::FeaturesOverrule,
            ));
            continue;
        }
        channels.push((name, values));
    }
    if channels.len() > MAX_CHANNELS {
        let problem = format!("there are {} channels, and the limit is {MAX_CHANNELS}", channels.len());
        return Err(Error::data(problem).advise(Reading::FewerFeatures));
    }
    for (name, scale) in stated {
        if !channels.iter().any(|(channel, _)| same_name(channel, name)) {
            let names = listed(channels.iter().map(|(channel, _)| channel));
            return Err(Error::setting(
                "scale",
                format!("names {}, and the channels are {names}", quoted(name)),
            ));
        }
        if !(1e-30..=1e30).contains(scale) {
            return Err(Error::setting(
                "scale",
                format!("must be a positive number for {}, not {scale}", quoted(name)),
            ));
        }
    }
    let scaled = |(name, values): (String, Vec<f32>)| {
        // `a` and `A` may be two channels, so the very name comes first.
        let given = stated
            .iter()
            .filter(|(stated, _)| same_name(stated, &name))
            .min_by_key(|(stated, _)| *stated != name);
        let channel = match given {
            Some(&(_, scale)) => Channel::new(name, scale),
            None => scale::pick(&name, &values, stretches, settings.format.is_none_or(|format| format >= 3))?,
        };
        Ok((channel, values))
    };
    // Collected before any error is looked at, so that the same one comes first on every run.
    let channels: Vec<Result<Sampled>> = channels.into_par_iter().map(scaled).collect();
    let channels = channels.into_iter().collect::<Result<Vec<_>>>()?;
    notes.extend(channels.iter().filter_map(|(channel, values)| coarseness(channel, values)).map(Note::from));
    Ok(Noted { value: channels, notes })
}

/// Why a column looks like no sensor. A model that learns from a subject's number or a clock fails on a device.
/// Of a column that `may_be_slow`, only a count is none.
fn why_no_sensor(
    values: &[f32],
    recordings: &[Recording],
    length: usize,
    may_be_slow: bool,
) -> Option<&'static str> {
    let (mut runs, mut steps, mut rises) = (Vec::new(), 0, 0);
    for recording in recordings.iter().filter(|recording| recording.rows.len() >= length) {
        let present: Vec<_> = values[recording.rows.clone()].iter().filter(|value| !value.is_nan()).collect();
        runs.extend(present.chunk_by(|a, b| a == b).map(<[_]>::len));
        steps += present.len().saturating_sub(1);
        rises += present.windows(2).filter(|pair| pair[0] < pair[1]).count();
    }
    let long_runs = runs.iter().filter(|&&run| run >= length).count();
    let is_whole = values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    if long_runs * 4 >= runs.len() * 3 && is_whole && !may_be_slow {
        Some("it stays the same for whole windows, as an identifier does")
    } else {
        (rises * 500 > steps * 499 && (is_whole || !may_be_slow)).then_some("it only rises, as a clock does")
    }
}

/// Warns of a stated scale that is too coarse for its channel.
fn coarseness(channel: &Channel, values: &[f32]) -> Option<String> {
    let span = values.iter().copied().reduce(f32::max)? - values.iter().copied().reduce(f32::min)?;
    let counts = f64::from(span) * channel.scale;
    let is_rounded = values.iter().any(|&value| (f64::from(value) * channel.scale).fract().abs() > 0.0);
    (!channel.picked && is_rounded && counts > 0.0 && counts < FEW_COUNTS).then(|| {
        format!(
            "Column {} spans only {counts:.0} of the 16-bit counts, since its scale is coarse.",
            quoted(&channel.name)
        )
    })
}
