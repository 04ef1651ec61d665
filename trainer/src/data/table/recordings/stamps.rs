//! Dates and times of day, as seconds. Only their differences are needed, so zones are ignored.

use jiff::civil::{Date, date};

use crate::data::table::sheet::Cells;
use crate::data::table::sheet::clock::{rises_and_falls, steps};
use crate::data::table::sheet::words::is_month;

const DAY: f64 = 86_400.0;
/// The orders that a date's parts may have. A year is added after them, for a date that has none.
const ORDERS: [&str; 9] =
    ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%Y%m%d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%b %d", "%m %d"];

/// The seconds of each cell, with NaN where it has none. Most cells must have a time of day.
pub fn seconds(cells: &Cells) -> Option<Vec<f64>> {
    let turns = |times: &Vec<f64>| {
        let (rises, falls) = rises_and_falls(times);
        rises.min(falls)
    };
    let plain = with_digits(cells, 0)?;
    // Firmware may print its milliseconds without zeros before them, so that `.90` comes before `.100`.
    let digits = if turns(&plain) > 0 { &[2, 3, 6][..] } else { &[] };
    [plain]
        .into_iter()
        .chain(digits.iter().filter_map(|&digits| with_digits(cells, digits)))
        .min_by_key(turns)
}

/// The same, where a fraction has at least so many digits.
fn with_digits(cells: &Cells, digits: usize) -> Option<Vec<f64>> {
    let stamps: Vec<_> = cells.iter().map(|cell| split(cell, digits)).collect();
    (stamps.iter().flatten().count() * 2 > cells.iter().filter(|cell| !cell.is_empty()).count())
        .then_some(())?;
    let first = stamps.iter().flatten().next()?.0;
    // Of the orders that `01/02/03` may have, the right one makes the shortest log.
    let fitting = ORDERS.into_iter().filter(|order| day_in(first, order).is_some());
    let length = |times: &Vec<f64>| steps(times).map(f64::abs).sum::<f64>();
    let dated = fitting
        .filter_map(|order| in_order(&stamps, Some(order)))
        .min_by(|a, b| length(a).total_cmp(&length(b)));
    dated.or_else(|| in_order(&stamps, None))
}

fn day_in(text: &str, order: &str) -> Option<i32> {
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric()).map(|part| part.trim_end_matches('T'));
    let parts = parts.filter_map(|part| {
        if is_month(part) { part.get(..3) } else { part.parse::<u32>().is_ok().then_some(part) }
    });
    let (text, order) = (parts.collect::<Vec<_>>().join(" "), order.to_owned());
    let (text, order) = if order.contains('Y') { (text, order) } else { (text + " 2024", order + " %Y") };
    Some((Date::strptime(order, text).ok()? - date(2020, 1, 1)).get_days())
}

fn in_order<'a>(stamps: &[Option<(&'a str, f64)>], order: Option<&str>) -> Option<Vec<f64>> {
    let (mut day, mut previous) = (0, ("", 0.0));
    let time = |stamp: &Option<(&'a str, f64)>| {
        let Some((date, seconds)) = *stamp else { return Some(f64::NAN) };
        match order {
            Some(order) if date != previous.0 => day = day_in(date, order)?,
            Some(_) => {}
            // Midnight has passed.
            None => day += i32::from(previous.1 - seconds > DAY / 2.0),
        }
        previous = (date, seconds);
        Some(f64::from(day) * DAY + seconds)
    };
    stamps.iter().map(time).collect()
}

/// A cell's date as written, and its time of day. Loggers write that in ways which no standard has.
fn split(cell: &str, digits: usize) -> Option<(&str, f64)> {
    let is_digit = |c: char| c.is_ascii_digit();
    // Without colons, the time follows a space or a `T`, as in `2024-01-31 10-15-00_250`.
    let (date, time) = cell.split_at(match cell.find(':') {
        Some(colon) => cell[..colon].trim_end_matches(is_digit).len(),
        None => cell.find([' ', 'T'])? + 1,
    });
    let separators = if time.contains(':') { [':', '.', ','] } else { ['-', '_', '.'] };
    let (time, after) =
        time.split_at(time.find(|c| !is_digit(c) && !separators.contains(&c)).unwrap_or(time.len()));
    let fields: Vec<_> = time.split(separators).collect();
    let (whole, fraction) = match fields[..] {
        // A spreadsheet shows 10:15:01.5 as 15:01.5.
        [minutes, seconds, _] if time.matches(':').count() == 1 => (["0", minutes, seconds], &fields[2..]),
        [hours, minutes] if time.contains(':') => ([hours, minutes, "0"], &fields[2..]),
        [hours, minutes, seconds, ..] => ([hours, minutes, seconds], &fields[3..]),
        _ => return None,
    };
    let [hours, minutes, seconds] = whole.map(|field| field.parse::<u32>().ok().map(f64::from));
    let hours = match after.trim_start().get(..2) {
        Some("am" | "AM") => hours? % 12.0,
        Some("pm" | "PM") => hours? % 12.0 + 12.0,
        _ => hours?,
    };
    Some((
        date,
        hours * 3600.0
            + minutes? * 60.0
            + seconds?
            + format!("0.{:0>digits$}", fraction.concat()).parse::<f64>().ok()?,
    ))
}
