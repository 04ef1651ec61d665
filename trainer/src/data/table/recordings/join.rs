//! Puts the sensors of one take side by side, at the instants of the fastest.

use super::resample::{self, Kernel};
use crate::data::table::Sampling;
use crate::data::table::sheet::Sheet;
use crate::data::table::sheet::field::{Field, Origin};
use crate::data::table::sheet::missing::Missing;
use crate::data::table::sheet::names::{names_a_subject, names_labels, same_name};
use crate::support::error::{Note, Reading};
use crate::support::phrases::{counted, listed};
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
        let is_near =
            |&row: &usize| own.get(row).is_some_and(|&(other, at)| other == run && (at - time).abs() <= step);
        match next {
            1.. if next < own.len() && sheet.breaks.binary_search(&next).is_err() => {
                next as f64 - (own[next].1 - time) / (own[next].1 - own[next - 1].1)
            }
            _ => [next, next.wrapping_sub(1)].into_iter().find(is_near).map_or(f64::NAN, |row| row as f64),
        }
    };
    wanted.iter().map(position).collect()
}

/// One sheet of all these sensors. With no clocks, they must have the same number of rows.
pub fn join(mut tracks: Vec<Sheet>, sampling: &Sampling, missing: &Missing) -> Result<Sheet> {
    if tracks.len() == 1 {
        return Ok(tracks.remove(0));
    }
    let are_files = tracks[0].about.name != tracks[1].about.name;
    let sensor = |track: &Sheet| {
        track
            .about
            .sensor
            .as_ref()
            .filter(|_| are_files)
            .map_or(track.about.track.clone(), |(sensor, _)| sensor.clone())
    };
    let sensors: Vec<_> = tracks.iter().map(sensor).collect();
    let refusal = |problem: &str| {
        let error = Error::data(format!(
            "{}: the sensors {} cannot be joined, since {problem}",
            tracks[0].about.name,
            listed(&sensors)
        ));
        if are_files { error } else { error.advise(Reading::EachRowIsASample) }
    };
    let step = |track: &Sheet| {
        Some(track.about.pace.as_ref().filter(|_| !track.times.is_empty())?)
            .map(|pace| pace.step * pace.unit.map_or(1.0, |unit| unit.seconds()))
    };
    let steps: Option<Vec<_>> = tracks.iter().map(step).collect();
    let shortest = steps.iter().flatten().copied().fold(f64::MAX, f64::min);
    let lead = steps.iter().flatten().position(|&step| step <= shortest * 1.1).unwrap_or(0);
    let [fewest, most] =
        [usize::min, usize::max].map(|pick| tracks.iter().map(Sheet::rows).reduce(pick).unwrap_or(0));
    if steps.is_none() && most > fewest + usize::from(!are_files) {
        return Err(refusal("they have no clocks, and different numbers of rows"));
    }
    let wanted = steps.as_ref().map(|_| instants(&tracks[lead]));
    let place = |(index, track): (usize, &Sheet)| match wanted.as_ref().filter(|_| index != lead) {
        Some(wanted) => positions(track, wanted, shortest),
        None => (0..tracks[lead].rows())
            .map(|row| if row < fewest || wanted.is_some() { row as f64 } else { f64::NAN })
            .collect(),
    };
    let places: Vec<Vec<f64>> = tracks.iter().enumerate().map(place).collect();
    let are_shared: Vec<_> =
        (0..tracks[lead].rows()).map(|row| places.iter().all(|places| !places[row].is_nan())).collect();
    let mut joined =
        tracks[lead].only(&are_shared).ok_or_else(|| refusal("their clocks have no time in common"))?;

    // The clock and the labels are the same for every sensor, and any other name may need the sensor's before it.
    let is_common = |field: &Field| {
        let is_known = |name: &String| same_name(name, &field.name);
        let says_what =
            names_labels(&field.name) || names_a_subject(&field.name) || sampling.kept.iter().any(is_known);
        !field.is_own() || field.no_channel.is_some() || !field.is_numeric() || says_what
    };
    let mut fields = Vec::<Field>::new();
    for (index, track) in tracks.iter().enumerate() {
        let places: Vec<_> = places[index]
            .iter()
            .zip(&are_shared)
            .filter_map(|(&place, &is_shared)| is_shared.then_some(place))
            .collect();
        let is_uneven = track.about.pace.as_ref().is_some_and(|pace| pace.is_uneven);
        let mut part =
            resample::at(track, &places, if is_uneven { Kernel::Linear } else { Kernel::Sinc(1.0) }, missing);
        joined.add_breaks(std::mem::take(&mut part.breaks));
        for mut field in std::mem::take(part.fields_mut()) {
            if !is_common(&field) && tracks.iter().filter(|other| other.has(&field.name)).count() > 1 {
                (field.name, field.origin) = (format!("{}_{}", sensors[index], field.name), Origin::Named);
            }
            if !fields.iter().any(|other| other.name == field.name) {
                fields.push(field);
            }
        }
    }
    fields.sort_by_key(|field| (!field.is_own(), field.origin == Origin::Added));
    *joined.fields_mut() = fields;
    joined.about = tracks[0].about.clone();
    joined.about.pace.clone_from(&tracks[lead].about.pace);
    joined.about.labelled_by = tracks.iter().find_map(|track| track.about.labelled_by);
    let lost = Some(tracks[lead].rows() - joined.rows()).filter(|&lost| lost > 1);
    let lost = lost.map_or(String::new(), |lost| {
        format!(", without {} that not all of them have", counted(lost, "sample"))
    });
    let how = format!(
        "joined the sensors {} by their {}{lost}",
        listed(&sensors),
        if steps.is_some() { "clocks" } else { "rows" }
    );
    joined.note(if are_files { how.into() } else { Note::advising(how, Reading::EachRowIsASample) });
    Ok(joined)
}
