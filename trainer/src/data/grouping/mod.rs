//! Finds the rows that are no test of each other: those of one file, neighbours in a log, and copies.
//! `docs/scores.md` gives the rules.

mod copies;
mod log;
mod origins;

use std::fmt;

use super::{Dataset, Target};
use crate::support::phrases::{listed, quoted};
pub(in crate::data) use origins::{Origin, group_by_origin};

/// Blocks are few and long, since drifting signals stay alike for a long time.
const BLOCKS: usize = 5;
/// A class follows another where it fills this share of its stretch of the log, or has as much in one block.
const NEARLY_ALL: f64 = 0.9;

/// Something that stays on one side of every split.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unit {
    /// One row, which is independent of the others.
    Rows,
    /// A row and its copies.
    Copies,
    /// The rows that share a value of this column, or a group that the caller gave.
    Given(Option<String>),
    /// All that came from one file.
    Files,
    /// The windows of a recording.
    Recordings,
    /// Long blocks of a log.
    Blocks,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rows => f.write_str("rows"),
            Self::Copies => f.write_str("distinct rows, with their copies"),
            Self::Given(Some(column)) => write!(f, "values of {}", quoted(column)),
            Self::Given(None) => f.write_str("groups"),
            Self::Files => f.write_str("files"),
            Self::Recordings => f.write_str("recordings"),
            Self::Blocks => f.write_str("blocks of time"),
        }
    }
}

/// What the groups of some examples are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grouping {
    /// There are several kinds where only some classes have enough files.
    units: Vec<Unit>,
    /// The classes whose files had to be divided, if any had. It names none where that holds for all.
    same_run: Option<Vec<String>>,
    /// The name of each group, where they have names.
    names: Vec<String>,
}

impl From<Unit> for Grouping {
    fn from(unit: Unit) -> Self {
        let names = if unit == Unit::Blocks { block_names() } else { Vec::new() };
        Self { same_run: (unit == Unit::Blocks).then(Vec::new), units: vec![unit], names }
    }
}

impl Grouping {
    /// The same with these names for the groups, if there are any.
    #[must_use]
    pub(in crate::data) fn named(self, names: Option<Vec<String>>) -> Self {
        Self { names: names.unwrap_or(self.names), ..self }
    }

    /// What the user calls the group of this row, if it has a name.
    pub fn name_of(&self, data: &Dataset, row: usize) -> Option<&str> {
        self.names.get(data.groups.as_ref()?[row] as usize).map(String::as_str)
    }

    /// Whether the groups are wearers, machines, files or stretches of time, and not merely rows.
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// Whether the examples follow each other in time, or come from a few machines, and so are not independent.
    pub fn is_of_runs(&self) -> bool {
        !matches!(self.units[..], [Unit::Rows | Unit::Copies])
    }

    /// Whether the groups are the blocks of one log, in order of time.
    pub fn is_a_log(&self) -> bool {
        self.units == [Unit::Blocks]
    }

    /// The column that gives the groups, if one does.
    pub fn column(&self) -> Option<&String> {
        if let [Unit::Given(column)] = &self.units[..] { column.as_ref() } else { None }
    }

    /// Whether any of the groups are blocks of time.
    pub fn has_blocks(&self) -> bool {
        self.units.contains(&Unit::Blocks)
    }

    /// Why a score on these groups says nothing of a new run, if it does not.
    pub fn caveat(&self) -> Option<String> {
        let scarce = self.same_run.as_ref()?;
        let of = if scarce.is_empty() { String::new() } else { format!(" of {}", listed(scarce)) };
        Some(format!(
            "There are too few separate runs{of} to hold whole ones out, so the score is for more of the same run"
        ))
    }
}

impl fmt::Display for Grouping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.units.iter().map(Unit::to_string).collect::<Vec<_>>().join(" and "))
    }
}

impl Dataset {
    /// Groups the rows that belong together, within any groups that it has, and says what those are.
    pub fn keep_related_rows_together(&mut self) -> Grouping {
        let originals = copies::originals(self);
        let mut unit = if self.groups.is_some() { Unit::Given(None) } else { Unit::Rows };
        if self.groups.is_none() {
            // Copies that stand next to each other would look like a log.
            let distinct: Vec<_> =
                (0..self.rows()).filter(|&row| originals.as_ref().is_none_or(|of| of[row] == row)).collect();
            if log::is_log(self, &distinct) {
                let mut groups = vec![0; self.rows()];
                let blocks = blocks(&self.target.subset(&distinct));
                distinct.iter().zip(blocks).for_each(|(&row, block)| groups[row] = block);
                (self.groups, unit) = (Some(groups), Unit::Blocks);
            }
        }
        if let Some(originals) = originals {
            let group_of = |row: usize| self.groups.as_ref().map_or(row as u32, |groups| groups[row]);
            self.groups = Some(originals.into_iter().map(group_of).collect());
            if unit == Unit::Rows {
                unit = Unit::Copies;
            }
        }
        unit.into()
    }

    /// As [`Self::keep_related_rows_together`], for rows from these files. Any groups that it has are those of `column`.
    pub(in crate::data) fn keep_files_together(
        &mut self,
        files: Vec<&str>,
        column: Option<&str>,
        is_detector: bool,
    ) -> Grouping {
        if self.groups.is_some() {
            self.keep_related_rows_together();
            return Unit::Given(column.map(str::to_owned)).into();
        }
        if files.iter().all(|file| *file == files[0]) {
            return self.keep_related_rows_together();
        }
        let by_file = group_by_origin(self, &[Origin { unit: Unit::Files, names: files }], is_detector);
        if by_file.units.contains(&Unit::Files) {
            self.keep_related_rows_together();
            return by_file;
        }
        // With too few files of every class, the rows themselves show whether they are a log.
        self.groups = None;
        Grouping { same_run: by_file.same_run, ..self.keep_related_rows_together() }
    }
}

fn block_names() -> Vec<String> {
    (1..=BLOCKS).map(|block| format!("block {block}")).collect()
}

/// The block of each row of a log. A class that would be missing from the other blocks is cut into its own.
fn blocks(target: &Target) -> Vec<u32> {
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
