//! Dates and times of day, as seconds. Only their differences are needed, so zones are ignored.

use crate::data::table::words::month;

const DAY: f64 = 86_400.0;

/// What a cell says.
#[derive(Clone, Copy)]
struct Stamp {
    /// As written, if there is one.
    date: Option<[i64; 3]>,
    seconds: f64,
}

/// The seconds of each cell, with NaN where it has none. Most cells must have a time of day.
pub(in crate::data::table) fn seconds<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<Vec<f64>> {
    let stamps: Vec<_> = cells.clone().map(parse).collect();
    if stamps.iter().flatten().count() * 2 <= cells.filter(|cell| !cell.is_empty()).count() {
        return None;
    }
    // Of the orders that `01/02/03` may have, the right one makes the shortest log.
    let orders = [[0, 1, 2], [2, 1, 0], [2, 0, 1]].into_iter().filter_map(|order| in_order(&stamps, order));
    let length = |times: &Vec<f64>| super::steps(times).map(f64::abs).sum::<f64>();
    orders.min_by(|a, b| length(a).total_cmp(&length(b)))
}

/// `order` has the places of the year, the month and the day.
fn in_order(stamps: &[Option<Stamp>], order: [usize; 3]) -> Option<Vec<f64>> {
    let (mut first_day, mut day, mut previous) = (None, 0, 0.0);
    let time = |stamp: &Option<Stamp>| {
        let Some(Stamp { date, seconds }) = *stamp else { return Some(f64::NAN) };
        match date {
            Some(date) => {
                let today = day_number(order.map(|place| date[place]))?;
                day = today - *first_day.get_or_insert(today);
            }
            // Midnight has passed.
            None => day += i64::from(previous - seconds > DAY / 2.0),
        }
        previous = seconds;
        Some(day as f64 * DAY + seconds)
    };
    stamps.iter().map(time).collect()
}

/// Counts days, in years that start in March so that the leap day comes last.
fn day_number([year, month, day]: [i64; 3]) -> Option<i64> {
    let (year, months) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let days = year * 365 + year.div_euclid(4) - year.div_euclid(100)
        + year.div_euclid(400)
        + (153 * months + 2) / 5
        + day;
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(days)
}

fn parse(cell: &str) -> Option<Stamp> {
    let is_digit = |c: char| c.is_ascii_digit();
    // Without colons, the time follows a space or a `T`, as in `2024-01-31 10-15-00_250`.
    let start = match cell.find(':') {
        Some(colon) => cell[..colon].trim_end_matches(is_digit).len(),
        None => cell.find([' ', 'T'])? + 1,
    };
    let (date, time) = cell.split_at(start);
    let separators = if time.contains(':') { &[':', '.', ','][..] } else { &['-', '_', '.'] };
    let (time, after) =
        time.split_at(time.find(|c| !is_digit(c) && !separators.contains(&c)).unwrap_or(time.len()));
    let fields: Vec<_> = time.split(separators).collect();
    let whole = |field: &str| field.parse::<u32>().ok().map(f64::from);
    let (mut hours, minutes, seconds, fraction) = match fields[..] {
        // A spreadsheet shows 10:15:01.5 as 15:01.5.
        [minutes, seconds, fraction] if time.matches(':').count() == 1 => {
            (0.0, whole(minutes)?, whole(seconds)?, fraction.to_owned())
        }
        [hours, minutes] if time.contains(':') => (whole(hours)?, whole(minutes)?, 0.0, String::new()),
        [hours, minutes, seconds, ref fraction @ ..] => {
            (whole(hours)?, whole(minutes)?, whole(seconds)?, fraction.concat())
        }
        _ => return None,
    };
    match after.trim_start().get(..2).map(str::to_ascii_lowercase).as_deref() {
        Some("am") => hours %= 12.0,
        Some("pm") => hours = hours % 12.0 + 12.0,
        _ => {}
    }
    let fraction: f64 = format!("0.{fraction}").parse().ok()?;
    Some(Stamp { date: parse_date(date), seconds: hours * 3600.0 + minutes * 60.0 + seconds + fraction })
}

fn parse_date(text: &str) -> Option<[i64; 3]> {
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse::<u32>().ok());
    let numbers: Vec<_> = numbers.map(i64::from).collect();
    match (&numbers[..], text.split(|c: char| !c.is_alphabetic()).find_map(month)) {
        (&[first, second, third], None) => Some([first, second, third]),
        (&[packed], None) => Some([packed / 10_000, packed / 100 % 100, packed % 100]),
        (&[first, last], Some(month)) => Some([first, month as i64, last]),
        (&[day], Some(month)) => Some([2000, month as i64, day]),
        _ => None,
    }
}
