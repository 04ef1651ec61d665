//! Puts the sensors of one take side by side, at the instants of the fastest.

use super::resample::{self, Kernel};
use crate::data::table::Sampling;
use crate::data::table::sheet::names::{names_a_subject, names_labels, same_name};
use crate::data::table::sheet::{About, Field, Missing, Origin, Sheet};
use crate::support::error::{Fault, Note, Reading};
use crate::support::phrases::listed;
use crate::{Error, Result};

/// The stamps on either side that even out a sample's own.
const SMOOTHING: usize = 16;

/// For each row, how often the clock has started again before it, and when it was sampled.
fn instants(sheet: &Sheet) -> Vec<(usize, f64)> {
    let Some(pace) = &sheet.about.pace else { return Vec::new() };
    let (mut instants, mut restarts) = (Vec::new(), 0);
    for rows in sheet.pieces() {
        restarts += usize::from(rows.start > 0 && sheet.times[rows.start] < sheet.times[rows.start - 1]);
        let times = &sheet.times[rows];
        let instant = |row: usize| {
            let reach = if pace.is_uneven { 0 } else { SMOOTHING.min(row).min(times.len() - 1 - row) };
            times[row]
                + times[row - reach..=row + reach].iter().map(|time| time - times[row]).sum::<f64>()
                    / (2 * reach + 1) as f64
        };
        instants.extend(
            (0..times.len())
                .map(|row| (restarts, instant(row) * pace.unit.map_or(1.0, |unit| unit.seconds()))),
        );
    }
    instants
}

/// Where each of these instants lies among a sheet's rows, or NaN where the sensor was not running.
fn positions(sheet: &Sheet, wanted: &[(usize, f64)], step: f64) -> Vec<f64> {
    let own = instants(sheet);
    let position = |&(run, time): &(usize, f64)| {
        let next = own.partition_point(|&instant| instant < (run, time));
        let is_near = |&row: &usize| {
            own.get(row).is_some_and(|&(other, at)| other == run && (at - time).abs() <= 0.75 * step)
        };
        match next {
            1.. if next < own.len() && sheet.breaks.binary_search(&next).is_err() => {
                next as f64 - (own[next].1 - time) / (own[next].1 - own[next - 1].1)
            }
            _ => [next, next.wrapping_sub(1)].into_iter().find(is_near).map_or(f64::NAN, |row| row as f64),
        }
    };
    wanted.iter().map(position).collect()
}

/// The seconds from one sample to the next, or the clock's own steps if it has no unit.
fn step(track: &Sheet) -> Option<f64> {
    let pace = track.about.pace.as_ref().filter(|_| !track.times.is_empty())?;
    Some(pace.step * pace.unit.map_or(1.0, |unit| unit.seconds()))
}

/// The sensor that leads, and where each of its rows lies among those of every sensor.
fn align(tracks: &[Sheet]) -> Option<(usize, Vec<Vec<f64>>)> {
    let by_row = |lead: &Sheet, track: &Sheet| {
        (0..lead.rows()).map(|row| if row < track.rows() { row as f64 } else { f64::NAN }).collect()
    };
    let Some(steps) = tracks.iter().map(step).collect::<Option<Vec<_>>>() else {
        // A capture may have ended between the rows of one sample.
        let slack = |track: &Sheet| usize::from(track.about.name == tracks[0].about.name);
        let are_even = tracks.iter().all(|track| track.rows().abs_diff(tracks[0].rows()) <= slack(track));
        return are_even.then(|| (0, tracks.iter().map(|track| by_row(&tracks[0], track)).collect()));
    };
    let shortest = steps.iter().copied().fold(f64::MAX, f64::min);
    let lead = steps.iter().position(|&step| step <= shortest * 1.1)?;
    let wanted = instants(&tracks[lead]);
    let place = |(track, index)| {
        if index == lead { by_row(track, track) } else { positions(track, &wanted, shortest) }
    };
    Some((lead, tracks.iter().zip(0..).map(place).collect()))
}

/// One sheet of all these sensors. With no clocks, they must have the same number of rows.
pub fn join(mut tracks: Vec<Sheet>, sampling: &Sampling, missing: &Missing) -> Result<Sheet> {
    if tracks.len() == 1 {
        return Ok(tracks.remove(0));
    }
    let are_files = tracks[0].about.name != tracks[1].about.name;
    let sensor = |track: &Sheet| {
        track.about.sensor.clone().filter(|_| are_files).map_or(track.about.track.clone(), |(name, _)| name)
    };
    let sensors: Vec<_> = tracks.iter().map(sensor).collect();
    let advised =
        |text: String| Note { advice: (!are_files).then(|| Reading::EachRowIsASample.into()), ..text.into() };
    let refusal = |why: &str| {
        let problem = format!(
            "{}: the sensors {} cannot be joined, since {why}",
            tracks[0].about.name,
            listed(&sensors)
        );
        Error { fault: Fault::Data, note: advised(problem).into() }
    };
    let (lead, places) =
        align(&tracks).ok_or_else(|| refusal("they have no clocks, and different numbers of rows"))?;
    let are_shared: Vec<_> =
        (0..tracks[lead].rows()).map(|row| places.iter().all(|of| !of[row].is_nan())).collect();
    let mut joined =
        tracks[lead].only(&are_shared).ok_or_else(|| refusal("their clocks have no time in common"))?;

    // The clock and the labels are the same for every sensor. Any other name that they share gets the sensor's before it.
    let needs_sensor = |field: &Field| {
        let is_it = |name: &String| same_name(name, &field.name);
        let says_what =
            names_labels(&field.name) || names_a_subject(&field.name) || sampling.kept.iter().any(is_it);
        let is_reading = field.is_own() && field.no_channel.is_none() && field.is_numeric() && !says_what;
        is_reading && tracks.iter().filter(|track| track.names().any(is_it)).count() > 1
    };
    let mut fields = Vec::<Field>::new();
    for ((track, sensor), places) in tracks.iter().zip(&sensors).zip(places) {
        let places: Vec<_> =
            (0..places.len()).filter(|&row| are_shared[row]).map(|row| places[row]).collect();
        let is_uneven = track.about.pace.as_ref().is_some_and(|pace| pace.is_uneven);
        let mut part =
            resample::at(track, &places, if is_uneven { Kernel::Linear } else { Kernel::Sinc(1.0) }, missing);
        for mut field in std::mem::take(part.fields_mut()) {
            if needs_sensor(&field) {
                (field.name, field.origin) = (format!("{sensor}_{}", field.name), Origin::Named);
            }
            fields.extend(fields.iter().all(|other| other.name != field.name).then_some(field));
        }
        joined.add_breaks(part.breaks);
    }
    fields.sort_by_key(|field| (!field.is_own(), field.origin == Origin::Added));
    *joined.fields_mut() = fields;
    let labelled_by = tracks.iter().find_map(|track| track.about.labelled_by);
    joined.about = About { pace: joined.about.pace, labelled_by, ..tracks[0].about.clone() };
    let lost = Some(tracks[lead].rows() - joined.rows()).filter(|&lost| lost > 1);
    let lost =
        lost.map_or(String::new(), |lost| format!(", without {lost} samples that not all of them have"));
    let by = if tracks.iter().all(|track| step(track).is_some()) { "clocks" } else { "rows" };
    joined.note(advised(format!("joined the sensors {} by their {by}{lost}", listed(&sensors))));
    Ok(joined)
}
