//! Columns in which a logger keeps its own books: the parts of a clock, the clock's step, and status bytes.

use crate::data::table::sheet::clock::steps;
use crate::data::table::sheet::names::{is_made_of, words};
use crate::data::table::sheet::{Field, Missing, Sheet, left_out};

/// The names of each part of a time of day, the value that it stays under, and its seconds.
const TIME_PARTS: [(&str, f64, f64); 6] = [
    ("h hh hr hrs hour hours", 25.0, 3600.0),
    ("m mm min mins minute minutes", 60.0, 60.0),
    ("s ss sec secs second seconds", f64::MAX, 1.0),
    ("ms msec milli millis millisecond milliseconds", 1e3, 1e-3),
    ("us usec micro micros microsecond microseconds", 1e6, 1e-6),
    ("ns nsec nsecs nanosec nanosecond nanoseconds", 1e9, 1e-9),
];
const DATE_PARTS: &str = "year yr yyyy month mon day dd weekday doy hour minute";
/// Words that may stand beside those.
const OF_A_CLOCK: &str = "time rtc gps utc stamp header of";
const STEPS: &str = "dt delta deltat deltatime diff interval period step elapsed loop";
const OF_A_STEP: &str = "t time timestamp sample sampling s sec ms us ns millis micros ticks";
const STATUS: &str = "status stat flags crc checksum chksum sync drdy overrun";

fn is_whole_below(field: &Field, limit: f64) -> bool {
    field.is_numeric()
        && (0..field.len())
            .map(|row| field.number(row))
            .all(|value| value.is_nan() || value.fract() == 0.0 && (0.0..limit).contains(&value))
}

/// The columns that are parts of a time, each with its seconds. One alone may be a height or a mass.
fn time_parts(sheet: &Sheet) -> Vec<(usize, f64)> {
    let named: Vec<_> = sheet.own().iter().map(|field| (field, words(&field.name))).collect();
    let find = |&(names, limit, seconds): &(&str, f64, f64)| {
        let is_part = |(field, words): &(&Field, Vec<_>)| {
            is_made_of(names, OF_A_CLOCK, words) && is_whole_below(field, limit)
        };
        Some((named.iter().position(is_part)?, seconds))
    };
    Some(TIME_PARTS.iter().filter_map(find).collect::<Vec<_>>())
        .filter(|parts| parts.len() > 1)
        .unwrap_or_default()
}

/// The seconds that those parts add up to, if they go on as a clock does.
pub fn time_of_day(sheet: &Sheet) -> Option<Vec<f64>> {
    let parts = Some(time_parts(sheet)).filter(|parts| !parts.is_empty())?;
    let sum =
        |row: usize| parts.iter().map(|&(place, seconds)| sheet.own()[place].number(row) * seconds).sum();
    let times: Vec<f64> = (0..sheet.rows()).map(sum).collect();
    (steps(&times).filter(|&step| step < 0.0).count() * 10 <= times.len()).then_some(times)
}

/// The sheet with those columns marked as no channels.
pub fn mark(mut sheet: Sheet, missing: &Missing) -> Sheet {
    let parts = time_of_day(&sheet).map_or(Vec::new(), |_| time_parts(&sheet));
    let is_step = |field: &Field| {
        let values: Vec<_> = field.numbers(missing).collect();
        // It may be in another unit than the clock, and be the step before its row or after it.
        let agrees = |(lag, scale): (usize, f64)| {
            let is_equal = |(step, value): &(f64, &f64)| (step * scale - **value).abs() <= 0.05 * value.abs();
            steps(&sheet.times).zip(&values[lag..]).filter(is_equal).count() * 5 > values.len() * 4
        };
        let is_only_a_step = field.name == "dt" || is_made_of(OF_A_STEP, "dt delta", &words(&field.name));
        [1.0, 1e3, 1e6, 1e-3, 1e-6].into_iter().flat_map(|scale| [(1, scale), (0, scale)]).any(agrees)
            || is_only_a_step && !values.iter().any(|&value| value < 0.0)
    };
    let reason = |(place, field): (usize, &Field)| match &words(&field.name) {
        name if parts.iter().any(|&(part, _)| part == place)
            || is_made_of(DATE_PARTS, OF_A_CLOCK, name) && is_whole_below(field, 2200.0) =>
        {
            Some("a part of a clock")
        }
        name if is_made_of(STEPS, OF_A_STEP, name) && field.is_numeric() && is_step(field) => {
            Some("the clock's step")
        }
        name if is_made_of(STATUS, "byte bits reg register word code sensor imu fifo", name)
            && is_whole_below(field, 65_536.0) =>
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
