//! Columns as small ordered integers, prepared once for any number of trees.

use rayon::prelude::*;

use super::sort::{Entry, Sorter};
use crate::Dataset;
use crate::learn::threshold;

/// The code of a missing value. Values that are present count up from 1, in order.
pub const MISSING: u32 = 0;
/// The most bins that a column of [`Binned`] data can have, beside the one for missing values.
pub const MAX_BINS: usize = 255;

/// One feature, with each value replaced by the code of its bin.
pub struct Column<Code> {
    /// Each row's code.
    pub codes: Vec<Code>,
    /// The least and the greatest value in each bin, from code 1 on.
    bounds: Vec<(f32, f32)>,
    whole: bool,
    has_gaps: bool,
}

impl<Code> Column<Code> {
    /// The number of bins, which is also the highest code.
    pub fn bins(&self) -> usize {
        self.bounds.len()
    }

    /// Whether any value is missing.
    pub fn has_gaps(&self) -> bool {
        self.has_gaps
    }

    /// A threshold that has the bin `below` on its left and the bin `above` on its right.
    pub fn threshold(&self, below: u32, above: u32) -> f32 {
        if below == MISSING {
            return f32::NEG_INFINITY;
        }
        threshold::between(self.bounds[below as usize - 1].1, self.least(above), self.whole)
    }

    /// The least value that has this code.
    pub fn least(&self, code: u32) -> f32 {
        self.bounds[code as usize - 1].0
    }

    /// The highest code whose bin starts at or under `value`.
    pub fn code_of(&self, value: f32) -> u32 {
        self.bounds.partition_point(|&(least, _)| least <= value) as u32
    }

    fn new(values: &[f32], max_bins: usize, narrow: impl Fn(u32) -> Code) -> Self
    where
        Code: Clone,
    {
        let present = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
        let mut entries: Vec<_> = present.map(|(row, &value)| Entry::new(order_key(value), row)).collect();
        Sorter::default().sort(&mut entries, 0, u32::MAX);
        let counts: Vec<_> = entries.chunk_by(|a, b| a.key() == b.key()).map(<[Entry]>::len).collect();

        let mut codes = vec![narrow(MISSING); values.len()];
        let mut bounds = Vec::new();
        let mut rest = &entries[..];
        for size in bin_sizes(counts, max_bins) {
            let (bin, later) = rest.split_at(size);
            bounds.push((from_order_key(bin[0].key()), from_order_key(bin[size - 1].key())));
            bin.iter().for_each(|entry| codes[entry.position()] = narrow(bounds.len() as u32));
            rest = later;
        }
        Self { codes, bounds, whole: threshold::is_whole(values), has_gaps: entries.len() < values.len() }
    }
}

/// Columns cut into a few bins of about equally many rows, for the histogram finder.
pub struct Binned {
    /// The codes by column.
    pub columns: Vec<Column<u8>>,
}

impl Binned {
    /// Gives each column at most `max_bins` bins, and never more than [`MAX_BINS`].
    pub fn new(data: &Dataset, max_bins: usize) -> Self {
        let column = |values: &Vec<f32>| Column::new(values, max_bins.clamp(1, MAX_BINS), |code| code as u8);
        Self { columns: data.columns.par_iter().map(column).collect() }
    }
}

/// Columns in which every distinct value has a code of its own, for the exact finder.
pub struct Ranked {
    /// The codes by column.
    pub columns: Vec<Column<u32>>,
    by_row: Vec<u32>,
}

impl Ranked {
    /// Ranks each column's values.
    pub fn new(data: &Dataset) -> Self {
        let columns: Vec<_> =
            data.columns.par_iter().map(|values| Column::new(values, usize::MAX, |code| code)).collect();
        let mut by_row = Vec::with_capacity(data.rows() * columns.len());
        (0..data.rows()).for_each(|row| by_row.extend(columns.iter().map(|column| column.codes[row])));
        Self { columns, by_row }
    }

    /// One feature's codes, for each of `rows`, which ascend.
    ///
    /// Rows that lie far apart in a column take a cache line each. They are read by row instead,
    /// where the node's other features and its children find the same lines again.
    pub fn gather(&self, feature: usize, rows: &[u32]) -> impl Iterator<Item = u32> {
        let column = &self.columns[feature].codes;
        let (codes, stride) = if rows.len() * 24 < column.len() {
            (&self.by_row[feature..], self.columns.len())
        } else {
            (&column[..], 1)
        };
        rows.iter().map(move |&row| codes[row as usize * stride])
    }
}

/// An integer that orders as the float does, with -0 equal to +0.
fn order_key(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

fn from_order_key(key: u32) -> f32 {
    f32::from_bits(if key >> 31 == 1 { key ^ 1 << 31 } else { !key })
}

/// The rows in each bin, given the rows that hold each distinct value.
fn bin_sizes(counts: Vec<usize>, max_bins: usize) -> Vec<usize> {
    if counts.len() <= max_bins {
        return counts;
    }
    // A value that would fill a bin gets its own, and the others share the remaining bins evenly.
    let full = counts.iter().sum::<usize>().div_ceil(max_bins);
    let mut common_left = counts.iter().filter(|&&count| count >= full).count();
    let mut rare_rows_left: usize = counts.iter().filter(|&&count| count < full).sum();
    let mut sizes = Vec::new();
    let mut size = 0;
    for (index, &count) in counts.iter().enumerate() {
        size += count;
        if count >= full {
            common_left -= 1;
        } else {
            rare_rows_left -= count;
        }
        let bins_left = max_bins - sizes.len();
        let has_its_share = size * bins_left.saturating_sub(common_left) >= rare_rows_left + size;
        let closes = |&next: &usize| bins_left > 1 && (count >= full || next >= full || has_its_share);
        if counts.get(index + 1).is_none_or(closes) {
            sizes.push(std::mem::take(&mut size));
        }
    }
    sizes
}
