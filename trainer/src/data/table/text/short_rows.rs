//! Rows that have fewer cells by their kind, as `12,BARO,999` has beside `10,ACC,1,2,3`.

use std::collections::{BTreeMap, BTreeSet};

use super::records::{Record, Sample};
use crate::data::table::sheet::words::is_word;

/// So many rows of one kind and one length are no accident.
const ENOUGH_ROWS: usize = 8;

#[derive(Default)]
pub struct ShortRows {
    /// The column that names each row's kind.
    column: usize,
    /// The cells that a row of each kind has.
    lengths: BTreeMap<String, usize>,
}

impl ShortRows {
    /// Finds them in a sample, and gives them empty cells up to the length of the longest kind.
    pub fn fill(sample: &mut Sample) -> Self {
        let later = &sample.records[sample.records.len() / 2..];
        if later.iter().all(|row| row.cells.len() == later[0].cells.len()) {
            return Self::default();
        }
        let by_column = |column: usize| {
            let mut kinds = BTreeMap::<_, Vec<_>>::new();
            let named = sample.unmarked().filter(|row| is_word(row.cells.get(column)));
            let rows =
                named.filter(|row| row.cells.len() > column + 1 && !is_word(row.cells.get(column + 1)));
            rows.for_each(|row| kinds.entry(row.cells.get(column)).or_default().push(row.cells.len()));
            let usual = |(kind, mut lengths): (&str, Vec<usize>)| {
                lengths.sort_unstable();
                let (length, count) = (lengths[lengths.len() / 2], lengths.len());
                (count >= ENOUGH_ROWS && lengths[count / 10] == length).then(|| (kind.to_owned(), length))
            };
            let lengths: BTreeMap<_, _> = kinds.into_iter().filter_map(usual).collect();
            (BTreeSet::from_iter(lengths.values()).len() > 1).then_some(Self { column, lengths })
        };
        let found = (0..3).find_map(by_column).unwrap_or_default();
        let longest = found.lengths.values().copied().max().unwrap_or(0);
        for row in sample.records.iter_mut().filter(|row| found.includes(row)) {
            (row.cells.len()..longest).for_each(|_| row.cells.push(""));
        }
        found
    }

    /// Whether a row is whole for its kind.
    pub fn includes(&self, row: &Record) -> bool {
        self.lengths.get(row.cells.get(self.column)) == Some(&row.cells.len())
    }
}
