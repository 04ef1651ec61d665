//! Columns in which a logger keeps its own books: the parts of a clock, the clock's step, and status bytes.

use crate::data::table::sheet::clock::{rises_and_falls, steps};
use crate::data::table::sheet::names::{has_word, is_made_of, words};
use crate::data::table::sheet::{Field, Missing, Origin, Sheet, left_out};

/// The names of each part of a time of day, the value that it stays under, and its seconds.
const TIME_PARTS: [(&str, f64, f64); 6] = [
    ("h hh hr hrs hour hours", 25.0, 3600.0),
    ("m mm min mins minute minutes", 60.0, 60.0),
    ("s ss sec secs second seconds", f64::MAX, 1.0),
    ("ms msec milli millis millisecond milliseconds", 1e3, 1e-3),
    ("us usec micro micros microsecond microseconds", 1e6, 1e-6),
    ("ns nsec nsecs nanosec nanosecond nanoseconds", 1e9, 1e-9),
];
const DATE_PARTS: &str = "year yr yyyy month mon day dd week weekday doy hour minute";
/// Words that may stand beside those.
const OF_A_CLOCK: &str = "time rtc gps utc stamp header of";
const STEPS: &str = "dt delta deltat deltatime diff interval period step elapsed loop hz rate odr fps";
const OF_A_STEP: &str = "t time timestamp sample sampling s sec ms us ns millis micros ticks output log";
const STATUS: &str = "status stat flags crc checksum chksum sync drdy overrun";
const CHECKSUMS: &str = "crc checksum chksum";
/// So many rows show whether a column follows the clock.
const ROWS_LOOKED_AT: usize = 256;

fn is_whole_below(field: &Field, limit: f64) -> bool {
    field.is_numeric()
        && (0..field.len())
            .map(|row| field.number(row))
            .all(|value| value.is_nan() || value.fract() == 0.0 && (0.0..limit).contains(&value))
}

/// The columns that may be these parts of a time, each with its seconds.
fn parts_among(sheet: &Sheet, parts: &[(&str, f64, f64)]) -> Vec<(usize, f64)> {
    let named: Vec<_> = sheet.own().iter().map(|field| (field, words(&field.name))).collect();
    let find = |&(names, limit, seconds): &(&str, f64, f64)| {
        let is_part = |(field, words): &(&Field, Vec<_>)| {
            is_made_of(names, OF_A_CLOCK, words)
                && (is_whole_below(field, limit) || seconds == 1.0 && field.is_numeric())
        };
        Some((named.iter().position(is_part)?, seconds))
    };
    parts.iter().filter_map(find).collect()
}

/// The parts of its time. One alone may be a height or a mass.
fn time_parts(sheet: &Sheet) -> Vec<(usize, f64)> {
    Some(parts_among(sheet, &TIME_PARTS)).filter(|parts| parts.len() > 1).unwrap_or_default()
}

/// A clock of whole seconds, with what a column such as `ms` adds to it.
pub fn with_fractions(sheet: &Sheet, times: &[f64]) -> Option<Vec<f64>> {
    times.iter().all(|time| time.is_nan() || time.fract() == 0.0).then_some(())?;
    let &(place, seconds) = parts_among(sheet, &TIME_PARTS[3..]).first()?;
    Some(times.iter().zip(0..).map(|(time, row)| time + sheet.own()[place].number(row) * seconds).collect())
}

/// The seconds that those parts add up to, if they go on as a clock does.
pub fn time_of_day(sheet: &Sheet) -> Option<Vec<f64>> {
    let parts = Some(time_parts(sheet)).filter(|parts| !parts.is_empty())?;
    let sum =
        |row: usize| parts.iter().map(|&(place, seconds)| sheet.own()[place].number(row) * seconds).sum();
    let times: Vec<f64> = (0..sheet.rows()).map(sum).collect();
    let (_, falls) = rises_and_falls(&times);
    (falls * 10 <= times.len()).then_some(times)
}

/// The share of these values that are the clock's step, to within a `margin` of themselves.
fn agreement(values: &[f64], times: &[f64], margin: f64) -> f64 {
    // They may be in another unit than the clock, a rate, and the step before their row or after it.
    let agreeing = |(lag, scale): (usize, f64)| {
        let is_equal = |&(step, value): &(f64, &f64)| {
            [*value, value.recip()].iter().any(|value| (step * scale / value - 1.0).abs() <= margin)
        };
        steps(times).zip(&values[lag..]).filter(is_equal).count()
    };
    let ways = [1.0, 1e3, 1e6, 1e-3, 1e-6].into_iter().flat_map(|scale| [(1, scale), (0, scale)]);
    ways.map(agreeing).max().unwrap_or(0) as f64 / values.len() as f64
}

/// Whether a column, whose name has these words, is the step of a clock. `times` is empty where there is none.
fn is_step(field: &Field, name: &[String], times: &[f64], missing: &Missing) -> bool {
    let is_unnamed = field.origin == Origin::Unnamed;
    let may_be = if is_unnamed { !times.is_empty() } else { is_made_of(STEPS, OF_A_STEP, name) };
    if !may_be || !field.is_numeric() {
        return false;
    }
    let head: Vec<_> = field.numbers(missing).take(ROWS_LOOKED_AT).collect();
    if is_unnamed {
        // Gravity may be as large as a steady step, but does not jitter with the clock.
        let changes = steps(&head).filter(|&step| step != 0.0).count();
        return changes * 4 >= head.len() && agreement(&head, times, 1e-4) >= 0.95;
    }
    let may_be_heat = name == ["delta", "t"] && (field.name.contains('T') || !times.is_empty());
    let is_only_a_step = field.name == "dt" || is_made_of(OF_A_STEP, "dt delta", name) && !may_be_heat;
    agreement(&head, times, 0.05) > 0.8 || is_only_a_step && !field.numbers(missing).any(|step| step < 0.0)
}

/// The sheet with those columns marked as no channels.
pub fn mark(mut sheet: Sheet, missing: &Missing) -> Sheet {
    let parts = time_of_day(&sheet).map_or(Vec::new(), |_| time_parts(&sheet));
    let reason = |(place, field): (usize, &Field)| match &words(&field.name) {
        name if parts.iter().any(|&(part, _)| part == place)
            || is_made_of(DATE_PARTS, OF_A_CLOCK, name) && is_whole_below(field, 10_000.0) =>
        {
            Some("a part of a clock")
        }
        name if is_step(field, name, &sheet.times, missing) => Some("the clock's step"),
        name if is_made_of(STATUS, "byte bits reg register word code sensor imu fifo", name)
            && (has_word(CHECKSUMS, &field.name) || is_whole_below(field, 65_536.0)) =>
        {
            Some(left_out::STATUS)
        }
        _ => None,
    };
    let reasons: Vec<_> = sheet.own().iter().enumerate().map(reason).collect();
    sheet
        .fields_mut()
        .iter_mut()
        .zip(reasons)
        .for_each(|(field, reason)| field.no_channel = field.no_channel.or(reason));
    sheet
}
