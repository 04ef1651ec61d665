//! A detector's false alarms, the faults that it can see, and the causes that it gives.

use std::fmt;

use spinney_runtime::format::Blame;

use super::feature_name;
use super::text::write_table;
use crate::model::{FalseAlarms, Model, SmallestFaults};
use crate::support::phrases::{figure, percent, rounded_up};

/// What an alarm is blamed on: a feature's name, or such as `amps is high for this rpm`.
pub fn cause(model: &Model, Blame { level, is_high }: Blame) -> String {
    let Some(region) = &model.region else { return String::new() };
    let name = |input: u16| feature_name(model, model.feature_of(region.inputs[usize::from(input)].feature));
    let Some(residual) = level.checked_sub(region.inputs.len()).map(|place| region.residuals[place]) else {
        return name(level as u16);
    };
    let terms = residual.inputs.into_iter().zip(residual.weights).skip(1);
    let others: Vec<_> = terms.filter(|&(_, weight)| weight != 0).map(|(input, _)| name(input)).collect();
    let side = if is_high == (residual.weights[0] > 0) { "high" } else { "low" };
    format!("{} is {side} for this {}", name(residual.inputs[0]), others.join(" and "))
}

/// What training found out about a detector, with the faults of up to so many channels.
pub(super) fn write(f: &mut fmt::Formatter<'_>, model: &Model, most_channels: usize) -> fmt::Result {
    let Some(alarms) = &model.training.alarms else { return Ok(()) };
    match model.window.as_ref().filter(|window| window.vote > 1) {
        Some(window) => writeln!(f, "False alarms, after the vote of {}:", window.vote)?,
        None => writeln!(f, "False alarms:")?,
    }
    let new = if alarms.is_a_log { "in a new stretch of the log" } else { "on a new machine" };
    let places = [("in more running of the same machines", alarms.same)]
        .into_iter()
        .chain(alarms.new.map(|count| (new, count)));
    write_table(f, places.map(|(place, count)| [place.to_owned(), how_often(count, model)]))?;

    let (faults, has_tones) = (&alarms.smallest_faults, model.window.is_some());
    let size = |size: Option<f64>, shown: fn(f64) -> String| size.map_or("unseen".to_owned(), shown);
    let row = |SmallestFaults { name, tone, gain, offset, dead }: &SmallestFaults| {
        [
            name.clone(),
            size(*tone, figure),
            size(*gain, percent),
            size(*offset, figure),
            if *dead { "seen" } else { "unseen" }.into(),
        ]
    };
    let heading =
        [if has_tones { "channel" } else { "feature" }, "tone", "gain", "offset", "dead"].map(String::from);
    let rows = [heading].into_iter().chain(faults.iter().take(most_channels).map(row));
    writeln!(f, "The smallest planted faults that it catches nine times in ten, in the data's units:")?;
    write_table(
        f,
        rows.map(|row| {
            row.into_iter().zip(0..).filter(|&(_, place)| has_tones || place != 1).map(|(cell, _)| cell)
        }),
    )?;
    match faults.len().saturating_sub(most_channels) {
        0 => Ok(()),
        more => writeln!(f, "  Inspect the model for {more} more."),
    }
}

fn how_often(FalseAlarms { decisions, raised, alarms }: FalseAlarms, model: &Model) -> String {
    /// Where this many are to be expected, there is one at least 95 times in 100.
    const UNSEEN: f64 = 3.0;
    let window = model.window.as_ref();
    let (noun, rate) = (
        if window.is_some() { "windows" } else { "rows" },
        window.and_then(|window| Some(window.rate? / f64::from(window.hop))),
    );
    let (period, unit) = match rate {
        Some(rate) => (3600.0 * rate, "an hour".to_owned()),
        None => (1000.0, format!("in 1,000 {noun}")),
    };
    let in_a_period = |alarms: f64| figure(rounded_up(alarms * period / decisions as f64));
    if alarms == 0 {
        return format!("none in {decisions} {noun}, so under {} {unit}", in_a_period(UNSEEN));
    }
    format!(
        "{} {unit}, in {} of the {noun}",
        in_a_period(alarms as f64),
        percent(raised as f64 / decisions as f64)
    )
}
