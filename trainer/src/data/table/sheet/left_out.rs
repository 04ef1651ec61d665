//! Which columns of numbers are no features: dates, clocks and row counters.
//!
//! A model that learns from these scores well on its own file and badly on a device. Yet a sweep of
//! a sensor looks just like a counter, so numbers are never left out for their values alone.

use super::clock::{self, Name};
use super::names::{has_word, is_made_of, words};

pub const TIMES: &str = "dates or times";
pub const RISES: &str = "it only rises, as a clock does";
pub const STATUS: &str = "a status byte";
/// Fewer rows than this may be in order by chance.
const ENOUGH_ROWS: usize = 20;
/// Names that mean a counter and nothing else.
const IDS: &str = "id index idx row rowid rownames seq uid";
/// Words that make up the name of a counter, but of other things too.
const COUNTING: &str = "no nr num number n i sample record line frame packet sequence serial count counter obs \
    observation entry case item step";

/// Why a column is no feature, if its name and its values show that. They are read only if the name leaves a doubt.
pub fn reason(name: &str, values: impl FnOnce() -> Vec<f64>) -> Option<&'static str> {
    let words = words(name);
    let is_id = name == "#" || is_made_of(IDS, COUNTING, &words);
    let may_count =
        is_id || is_made_of(COUNTING, "", &words) || words.last().is_some_and(|word| word == "id");
    let (is_dated, clock) = (has_word("date timestamp datetime", name), Name::of(name));
    let values = (may_count || is_dated || clock.is_some()).then(values)?;
    let is_enough = values.len() >= ENOUGH_ROWS;
    // A counter has some gaps and restarts.
    let counts = clock::steps(&values).filter(|&step| step == 1.0).count() * 5 + 4 >= values.len() * 4;
    if is_id && are_distinct_and_whole(&values)
        || may_count && is_enough && counts && values[0].fract() == 0.0
    {
        return Some("a row counter");
    }
    // As a spreadsheet's serial number, as 20240131 or in Unix time, any date since 1955 is above this.
    let are_dates = is_dated && !values.iter().any(|&value| value <= 20_000.0);
    let is_clock =
        clock.is_some_and(|name| name.fits(&values)) && (is_enough || clock::rises_steadily(&values));
    (are_dates || is_clock).then_some(TIMES)
}

pub fn are_distinct_and_whole(values: &[f64]) -> bool {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted.iter().all(|value| value.fract() == 0.0) && sorted.is_sorted_by(|a, b| a < b)
}
