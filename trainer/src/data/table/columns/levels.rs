//! The distinct values of a column of labels, categories or groups.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};
use unicode_normalization::UnicodeNormalization;

use super::{Cell, Column};
use crate::data::table::sheet::{number, words};
use crate::support::phrases::{listed, quoted};

/// A column's distinct values, and which one each row has.
#[derive(Clone, Debug, PartialEq)]
pub struct Levels {
    /// The values as written, sorted: numbers by value, then text by bytes. Of two spellings of one
    /// value, such as `1` and `1.0`, the commoner stands for both.
    pub values: Vec<String>,
    /// Each row's index into `values`, or `None` where it is missing.
    pub rows: Vec<Option<u32>>,
    /// The number that each value is, if any.
    numbers: Vec<Option<f64>>,
    /// Each spelling that gave way to another, with the index of that one.
    merged: Vec<(String, usize)>,
}

/// One way in which a column writes a value.
struct Spelling<'a> {
    text: &'a str,
    number: Option<f64>,
    count: usize,
}

impl Levels {
    pub(in crate::data::table) fn of(column: &Column) -> Self {
        Self::keeping(column, &[])
    }

    /// As [`Self::of`], where `known` are values even if they look missing.
    pub(super) fn keeping(column: &Column, known: &[String]) -> Self {
        let (spellings, rows) = spellings(column);
        let missing = column.missing();
        let numeric = spellings.iter().any(|spelling| spelling.number.is_some())
            && spellings
                .iter()
                .all(|spelling| spelling.number.is_some() || missing.among_numbered_labels(spelling.text))
            && known.iter().all(|value| number::is_number(value));
        let is_missing = |&Spelling { text, number, .. }: &Spelling| {
            let looks_missing = match number {
                Some(number) => missing.is_sentinel(number) || missing.among_text(text),
                None if numeric => missing.among_numbered_labels(text),
                None => missing.among_text(text),
            };
            looks_missing && !known.iter().any(|value| value == text)
        };

        let mut alike = BTreeMap::<String, Vec<usize>>::new();
        for (index, spelling) in spellings.iter().enumerate().filter(|(_, spelling)| !is_missing(spelling)) {
            alike.entry(identity(spelling.text, spelling.number)).or_default().push(index);
        }
        let mut groups: Vec<_> = alike.into_values().collect();
        for group in &mut groups {
            group.sort_by_key(|&index| (Reverse(spellings[index].count), spellings[index].text));
        }
        groups.sort_by(|a, b| order(&spellings[a[0]], &spellings[b[0]]));

        let mut level_of = vec![None; spellings.len()];
        let mut merged = Vec::new();
        for (level, group) in groups.iter().enumerate() {
            group.iter().for_each(|&index| level_of[index] = Some(level as u32));
            merged.extend(group[1..].iter().map(|&index| (spellings[index].text.to_owned(), level)));
        }
        Self {
            values: groups.iter().map(|group| spellings[group[0]].text.to_owned()).collect(),
            rows: rows.into_iter().map(|index| level_of[index as usize]).collect(),
            numbers: groups.iter().map(|group| spellings[group[0]].number).collect(),
            merged,
        }
    }

    /// The values that are numbers.
    pub(super) fn numbers(&self) -> impl Iterator<Item = f64> {
        self.numbers.iter().flatten().copied()
    }

    /// Each row's index into the values, or NaN.
    pub(super) fn codes(&self) -> Vec<f32> {
        self.rows.iter().map(|level| level.map_or(f32::NAN, |level| level as f32)).collect()
    }

    /// How many rows have each value.
    pub(super) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.values.len()];
        self.rows.iter().flatten().for_each(|&level| counts[level as usize] += 1);
        counts
    }

    /// How many rows have a value that passes a test.
    pub(super) fn count(&self, test: impl Fn(&str) -> bool) -> usize {
        self.values.iter().zip(self.counts()).filter(|(value, _)| test(value)).map(|(_, count)| count).sum()
    }

    /// Says which spellings were taken as one value, and which were kept apart though they look alike.
    pub(super) fn remarks(&self, column: &str) -> Vec<String> {
        let column = quoted(column);
        let mut notes = Vec::new();
        if let Some((spelling, level)) = self.merged.first() {
            let (spelling, value) = (quoted(spelling), quoted(&self.values[*level]));
            let more = if self.merged.len() > 1 { ", and others likewise" } else { "" };
            notes.push(format!("Column {column}: {spelling} is read as {value}{more}."));
        }
        let mut alike = BTreeMap::<String, Vec<&String>>::new();
        for (value, &number) in self.values.iter().zip(&self.numbers) {
            alike.entry(likeness(value, number)).or_default().push(value);
        }
        let twins: Vec<_> = alike.into_values().filter(|values| values.len() > 1).flatten().collect();
        if !twins.is_empty() {
            notes.push(format!(
                "Column {column}: {} look alike, but count as different values.",
                listed(twins)
            ));
        }
        notes
    }

    /// For each value, its index among a model's: the same text, or else the only one that is the
    /// same value, or else the only one that looks like it.
    pub(super) fn find_in(&self, known: &[String]) -> Vec<Option<usize>> {
        let as_written: fn(&str, Option<f64>) -> String = |text, _| text.to_owned();
        let mut found = vec![None; self.values.len()];
        for key in [as_written, identity, likeness] {
            let mut only = HashMap::new();
            for (index, value) in known.iter().enumerate() {
                only.entry(key(value, number::parse_either(value)))
                    .and_modify(|entry| *entry = None)
                    .or_insert(Some(index));
            }
            for (level, found) in found.iter_mut().enumerate().filter(|(_, found)| found.is_none()) {
                *found = only.get(&key(&self.values[level], self.numbers[level])).copied().flatten();
            }
        }
        found
    }
}

/// The column's distinct cells, and each row's index among them.
fn spellings<'a>(column: &Column<'a>) -> (Vec<Spelling<'a>>, Vec<u32>) {
    let mut spellings = Vec::new();
    let mut seen = HashMap::new();
    let index = |cell: Cell<'a>| {
        let index = *seen.entry(cell.text).or_insert_with(|| {
            spellings.push(Spelling { text: cell.text, number: cell.number(), count: 0 });
            spellings.len() - 1
        });
        spellings[index].count += 1;
        index as u32
    };
    let rows = column.cells().map(index).collect();
    (spellings, rows)
}

fn order(a: &Spelling, b: &Spelling) -> Ordering {
    let by_value = match (a.number, b.number) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (a, b) => b.is_some().cmp(&a.is_some()),
    };
    by_value.then(a.text.cmp(b.text))
}

/// Equal for two spellings of one value. A code such as `007` is not the number 7.
fn identity(text: &str, number: Option<f64>) -> String {
    let is_code = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
    match exact(number) {
        Some(number) if !is_code => format!("={number}"),
        _ if words::truth(text).is_some() && text.len() > 1 => text.to_ascii_lowercase(),
        _ => text.nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }).collect(),
    }
}

/// Equal for values that were probably meant to be one. Case tells short ones apart: `Co`, `CO`.
fn likeness(text: &str, number: Option<f64>) -> String {
    if let Some(number) = exact(number).or(words::truth(text).map(f64::from)) {
        return format!("={number}");
    }
    let bare: String = text.trim_end_matches('.').nfkc().filter(|c| !c.is_whitespace()).collect();
    if bare.chars().count() > 2 { bare.to_lowercase() } else { bare }
}

/// The number with zero unsigned, unless it is so large that its neighbours round to it too.
fn exact(number: Option<f64>) -> Option<f64> {
    number.filter(|number| number.abs() < 9e15).map(|number| number + 0.0)
}
