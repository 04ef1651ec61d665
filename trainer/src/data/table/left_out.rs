//! Which columns are no features: dates, free text, row counters and the like.
//!
//! A model that learns from these scores well on its own file and badly on a device. Yet a sweep of
//! a sensor looks just like a counter, so numbers are never left out for their values alone.

use super::clock;
use super::column::Column;
use super::levels::Levels;
use super::names::words;
use super::words::is_date;

/// Text with up to this many values is categories, however few the rows.
pub(super) const FEW_VALUES: usize = 8;
/// Text with more values than this is not categories, unless the user says so.
const MANY_VALUES: usize = 64;
/// Fewer rows than this may be in order by chance.
const ENOUGH_ROWS: usize = 20;

/// Names that mean a counter and nothing else.
const IDS: [&str; 8] = ["id", "index", "idx", "row", "rowid", "rownames", "seq", "uid"];
/// Words that make up the name of a counter, but of other things too.
const COUNTING: [&str; 21] = [
    "no",
    "nr",
    "num",
    "number",
    "n",
    "i",
    "sample",
    "record",
    "line",
    "frame",
    "packet",
    "sequence",
    "serial",
    "count",
    "counter",
    "obs",
    "observation",
    "entry",
    "case",
    "item",
    "step",
];

/// Why a column of numbers is no feature, if it is none.
pub(super) fn numbers(column: &Column, values: &[f32]) -> Option<&'static str> {
    let name = column.name();
    let words = words(name);
    let among = |lists: &[&[&str]], word: &String| lists.iter().any(|list| list.contains(&word.as_str()));
    let any = |list: &[&str]| words.iter().any(|word| among(&[list], word));
    let all = |lists: &[&[&str]]| words.iter().all(|word| among(lists, word));
    let mut present = values.iter().filter(|value| !value.is_nan()).peekable();
    if present.peek().is_none() {
        return Some("empty");
    }

    let is_id = name == "#" || (any(&IDS) && all(&[&IDS, &COUNTING]));
    let may_count = !words.is_empty() && all(&[&COUNTING]) || words.last().is_some_and(|word| word == "id");
    if (column.is_index() || name.starts_with("Unnamed: 0"))
        && values.iter().all(|value| value.fract() == 0.0)
        || is_id && are_distinct_and_whole(values)
        || (is_id || may_count) && counts_rows(values)
    {
        return Some("a row counter");
    }

    // As a spreadsheet's serial number, as 20240131 or in Unix time, any date since 1955 is above this.
    let is_dated = any(&["date", "timestamp", "datetime"]) && present.all(|&value| value > 20_000.0);
    // An `f32` is too coarse to show that Unix time rises.
    let is_clock = clock::Name::of(name).is_some_and(|name| {
        let is_enough = |times: &[f64]| times.len() >= ENOUGH_ROWS || clock::rises_steadily(times);
        column.numbers().is_ok_and(|times| name.fits(&times) && is_enough(&times))
    });
    (is_dated || is_clock).then_some("dates or times")
}

/// Whether the values go up by one from row to row, but for some gaps and restarts.
fn counts_rows(values: &[f32]) -> bool {
    values.len() >= ENOUGH_ROWS
        && values[0].fract() == 0.0
        && share_of_steps(values, |step| step == 1.0) >= 0.8
}

fn share_of_steps(values: &[f32], test: impl Fn(f32) -> bool) -> f64 {
    values.windows(2).filter(|pair| test(pair[1] - pair[0])).count() as f64 / (values.len() - 1) as f64
}

fn are_distinct_and_whole(values: &[f32]) -> bool {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    sorted.iter().all(|value| value.fract() == 0.0) && sorted.windows(2).all(|pair| pair[0] < pair[1])
}

/// Why a column of text is no feature, if it is none.
pub(super) fn text(column: &Column, levels: &Levels) -> Option<&'static str> {
    let name = column.name();
    let distinct = levels.values.len();
    let filled = levels.rows.iter().flatten().count();
    let words: usize = levels.values.iter().map(|value| value.split_whitespace().count()).sum();
    let is_remarks = matches!(&*name.to_lowercase(), "comment" | "comments" | "notes" | "remark" | "remarks");
    if levels.count(is_date) * 2 > filled {
        Some("dates or times")
    } else if column.is_index() && distinct == levels.rows.len() {
        Some("the names of the rows")
    } else if is_remarks || (words >= distinct * 5 && distinct > 2) {
        Some("free text")
    } else if distinct > MANY_VALUES || (distinct > FEW_VALUES && distinct * 2 > filled) {
        Some("text with too many different values")
    } else {
        (distinct == 1 && filled == levels.rows.len()).then_some("the same text in every row")
    }
}
