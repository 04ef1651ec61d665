//! Which columns are channels, and the scale of each.

use spinney_runtime::window::{EXPONENTS, MAX_CHANNELS};

use super::Recording;
use crate::data::table::Noted;
use crate::data::table::names_a_subject;
use crate::model::Feature;
use crate::model::window::Channel;
use crate::support::error::{Note, Reading};
use crate::support::phrases::{listed, quoted};
use crate::{Error, Result};

/// A channel's peak is scaled to at most this, so that twice the peak still fits.
const PEAK_COUNT: f64 = 16383.0;
/// Values this many times beyond all but a thousandth are glitches, and may saturate.
const GLITCH: f32 = 16.0;
/// A channel that spans fewer counts has lost most of its detail.
const FEW_COUNTS: f64 = 32.0;

/// A channel, with its value in each sample.
type Sampled = (Channel, Vec<f32>);

/// The columns that hold signals, with their scales. `named` says that the user chose all of them.
/// A detector keeps a channel that never moves, since it is an anomaly if it starts to.
pub(super) fn choose(
    columns: Vec<(Feature, Vec<f32>)>,
    named: bool,
    is_detector: bool,
    stated: &[(String, f64)],
    recordings: &[Recording],
    length: usize,
) -> Result<Noted<Vec<Sampled>>> {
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
    let is_watched = |(feature, values): &(Feature, Vec<f32>)| {
        is_detector
            && !names_a_subject(&feature.name)
            && values.iter().all(|value| value.is_nan() || *value == values[0])
    };
    let mut reasons: Vec<_> = numbers
        .iter()
        .map(|column| why_no_sensor(&column.1, recordings, length).filter(|_| !is_watched(column)))
        .collect();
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
        let channel =
            match (stated.iter().find(|(stated, _)| stated.eq_ignore_ascii_case(&name)), exponent(&values)) {
                (Some(&(_, scale)), _) => Channel::new(name, scale),
                (None, None) => Channel::new(name, 1.0),
                (None, Some(exponent)) => {
                    Channel { name, scale: libm::ldexp(1.0, exponent.into()), picked: true }
                }
            };
        notes.extend(coarseness(&channel, &values).map(Note::from));
        channels.push((channel, values));
    }
    if channels.len() > MAX_CHANNELS {
        let problem = format!("there are {} channels, and the limit is {MAX_CHANNELS}", channels.len());
        return Err(Error::data(problem).advise(Reading::FewerFeatures));
    }
    for (name, scale) in stated {
        if !channels.iter().any(|(channel, _)| channel.name.eq_ignore_ascii_case(name)) {
            let names = listed(channels.iter().map(|(channel, _)| &channel.name));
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
    Ok(Noted { value: channels, notes })
}

/// Why a column looks like no sensor. A model that learns from a subject's number or a clock fails on a device.
fn why_no_sensor(values: &[f32], recordings: &[Recording], length: usize) -> Option<&'static str> {
    let (mut runs, mut steps, mut rises) = (Vec::new(), 0, 0);
    for recording in recordings.iter().filter(|recording| recording.rows.len() >= length) {
        let present: Vec<_> = values[recording.rows.clone()].iter().filter(|value| !value.is_nan()).collect();
        runs.extend(present.chunk_by(|a, b| a == b).map(<[_]>::len));
        steps += present.len().saturating_sub(1);
        rises += present.windows(2).filter(|pair| pair[0] < pair[1]).count();
    }
    let long_runs = runs.iter().filter(|&&run| run >= length).count();
    if long_runs * 4 >= runs.len() * 3 && values.iter().all(|value| value.is_nan() || value.fract() == 0.0) {
        Some("it stays the same for whole windows, as an identifier does")
    } else {
        (rises * 500 > steps * 499).then_some("it only rises, as a clock does")
    }
}

/// The power of two that makes the values fill 16 bits, or `None` for whole numbers that fit those: they are counts already.
fn exponent(values: &[f32]) -> Option<i8> {
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    let mut sizes: Vec<_> = finite().map(f32::abs).filter(|&size| size > 0.0).collect();
    let last = sizes.len().checked_sub(1)?;
    let usual = *sizes.select_nth_unstable_by(last - last.div_ceil(1000), f32::total_cmp).1;
    let sound = || finite().filter(|value| value.abs() <= usual * GLITCH);
    if sound().all(|value| f32::from(value as i16) == value) {
        return None;
    }
    let peak = sound().map(f32::abs).fold(0.0, f32::max);
    let fits = |exponent: &i8| libm::ldexp(peak.into(), (*exponent).into()) <= PEAK_COUNT;
    Some(EXPONENTS.rev().find(fits).unwrap_or(*EXPONENTS.start()))
}

fn coarseness(channel: &Channel, values: &[f32]) -> Option<String> {
    let span = values.iter().copied().reduce(f32::max)? - values.iter().copied().reduce(f32::min)?;
    let counts = f64::from(span) * channel.scale;
    let is_rounded = values.iter().any(|&value| (f64::from(value) * channel.scale).fract().abs() > 0.0);
    (is_rounded && counts > 0.0 && counts < FEW_COUNTS).then(|| {
        format!(
            "Column {} spans only {counts:.0} of the 16-bit counts, since its scale is coarse or its offset fills them; subtract any offset first.",
            quoted(&channel.name)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::exponent;

    #[test]
    fn counts_stay_and_other_numbers_fill_half_of_the_range() {
        assert_eq!(exponent(&[-32768.0, 32767.0, 20000.0, f32::NAN]), None);
        assert_eq!(exponent(&[0.5, -1.9]), Some(13));
        assert_eq!(exponent(&[100_000.0, 90_000.0]), Some(-3));
    }

    #[test]
    fn a_glitch_does_not_cost_the_other_samples_their_detail() {
        let mut values = vec![1.5; 5000];
        values[..2].copy_from_slice(&[1e9, f32::INFINITY]);
        assert_eq!(exponent(&values), Some(13));
    }
}
