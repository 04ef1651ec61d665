//! Finds the rows that are no test of each other: neighbours in a log, and copies. `docs/scores.md` gives the rules.

mod copies;
mod log;

use std::fmt;

use super::{Dataset, Target};
use crate::support::phrases::quoted;

/// Blocks are few and long, since drifting signals stay alike for a long time.
const BLOCKS: usize = 5;
/// A class follows another where it fills this share of its stretch of the log, or has as much in one block.
const NEARLY_ALL: f64 = 0.9;

/// What stays on one side of every split.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// Nothing: the rows are independent.
    Rows,
    /// A row and its copies.
    Copies,
    /// The rows that share a value of this column, or a group that the caller gave.
    Given(Option<String>),
    /// The windows of a recording.
    Recordings,
    /// Long blocks of a log.
    Blocks,
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rows => f.write_str("rows"),
            Self::Copies => f.write_str("distinct rows, with their copies"),
            Self::Given(Some(column)) => write!(f, "values of {}", quoted(column)),
            Self::Given(None) => f.write_str("groups"),
            Self::Recordings => f.write_str("recordings"),
            Self::Blocks => f.write_str("blocks of time"),
        }
    }
}

impl Dataset {
    /// Groups the rows that belong together, within any groups that it has, and says what those are.
    pub fn keep_related_rows_together(&mut self) -> Grouping {
        let originals = copies::originals(self);
        let mut grouping = if self.groups.is_some() { Grouping::Given(None) } else { Grouping::Rows };
        if self.groups.is_none() {
            // Copies that stand next to each other would look like a log.
            let distinct: Vec<_> =
                (0..self.rows()).filter(|&row| originals.as_ref().is_none_or(|of| of[row] == row)).collect();
            let answers = Dataset::from_columns(Vec::new(), self.target.clone()).subset(&distinct);
            if log::is_log(self, &distinct) {
                let mut groups = vec![0; self.rows()];
                distinct.iter().zip(blocks(&answers.target)).for_each(|(&row, block)| groups[row] = block);
                (self.groups, grouping) = (Some(groups), Grouping::Blocks);
            }
        }
        if let Some(originals) = originals {
            let group_of = |row: usize| self.groups.as_ref().map_or(row as u32, |groups| groups[row]);
            self.groups = Some(originals.into_iter().map(group_of).collect());
            if grouping == Grouping::Rows {
                grouping = Grouping::Copies;
            }
        }
        grouping
    }
}

/// The block of each row of a log. A class that would be missing from the other blocks is cut into its own.
pub(in crate::data) fn blocks(target: &Target) -> Vec<u32> {
    let classes = target.rows_by_class();
    let total: usize = classes.iter().map(Vec::len).sum();
    let mut blocks: Vec<_> = (0..total).map(|row| (row * BLOCKS / total) as u32).collect();
    for rows in classes.iter().filter(|rows| !rows.is_empty()) {
        let fullest = rows.chunk_by(|&a, &b| blocks[a] == blocks[b]).map(<[_]>::len).max().unwrap_or(0);
        let (count, stretch) = (rows.len() as f64, (rows[rows.len() - 1] - rows[0] + 1) as f64);
        if count >= NEARLY_ALL * stretch || fullest as f64 > NEARLY_ALL * count {
            rows.iter()
                .enumerate()
                .for_each(|(rank, &row)| blocks[row] = (rank * BLOCKS / rows.len()) as u32);
        }
    }
    blocks
}
