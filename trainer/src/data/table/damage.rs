//! Lines that a serial link cut off, ran together or lost bytes of.

use std::collections::BTreeMap;

use super::Format;
use super::body::Other;
use super::layout::Layout;
use super::missing::Missing;
use super::number::is_number;
use super::sheet::Sheet;
use crate::support::error::Reading;
use crate::support::phrases::{counted, quoted};
use crate::{Error, Result};

/// A word that a column has this often is no accident.
const DELIBERATE: usize = 3;

/// `line 4`, or `lines 4, 7 and 9`.
pub(super) fn lines(numbers: &[u32]) -> String {
    const MOST: usize = 100;
    let mut words: Vec<_> = numbers.iter().take(MOST).map(u32::to_string).collect();
    words.extend((numbers.len() > MOST).then(|| format!("{} more", numbers.len() - MOST)));
    match words.split_last() {
        Some((last, others @ [_, ..])) => format!("lines {} and {last}", others.join(", ")),
        _ => format!("line {}", words.concat()),
    }
}

impl Sheet {
    /// Takes off a last line that the end of the capture cut short. `is_open` says that no line end follows it.
    pub fn drop_cut_line(&mut self, others: &mut Vec<(u32, Other)>, is_open: bool) {
        let Some(&last_row) = self.lines.last().filter(|_| is_open) else { return };
        let line = match others.last() {
            Some(&(line, Other::Damaged(cells))) if line > last_row && cells < self.columns.len() => {
                others.pop();
                line
            }
            Some(&(line, _)) if line > last_row => return,
            _ if self.ends_in_part_of_a_word() => {
                self.truncate(self.rows() - 1);
                last_row
            }
            _ => return,
        };
        self.note(format!("skipped line {line}, which is cut short"));
    }

    /// Whether the very last cell is new, and the start of the one above it, as `wa` is of `wave`.
    fn ends_in_part_of_a_word(&self) -> bool {
        const ENOUGH_ROWS: usize = 8;
        let Some(column) = self.columns.last().filter(|_| self.rows() >= ENOUGH_ROWS) else { return false };
        let (last, earlier) = (column.get(self.rows() - 1), column.iter().take(self.rows() - 1));
        !last.is_empty()
            && !is_number(last)
            && earlier.clone().filter(|cell| cell.starts_with(last)).count() >= DELIBERATE
            && earlier.clone().all(|cell| cell != last)
    }

    /// Refuses the damaged lines, or if they are to be skipped, adds to them the rows with a spoilt number.
    pub fn settle_damage(
        &mut self,
        others: &mut Vec<(u32, Other)>,
        layout: &Layout,
        format: &Format,
    ) -> Result<()> {
        let damaged = |others: &[(u32, Other)]| -> Vec<_> {
            others
                .iter()
                .filter_map(
                    |&(line, other)| {
                        if let Other::Damaged(cells) = other { Some((line, cells)) } else { None }
                    },
                )
                .collect()
        };
        let wrong = damaged(others);
        if wrong.is_empty() && !format.skip_bad_lines {
            return Ok(());
        }
        let spoilt = self.spoilt_rows(layout, &Missing::new(format));
        others.extend(spoilt.iter().map(|&row| (self.lines[row], Other::Damaged(self.columns.len()))));
        others.sort_by_key(|&(line, _)| line);
        let all: Vec<_> = damaged(others).into_iter().map(|(line, _)| line).collect();
        // Where most lines are wrong, the fault is the header's or the delimiter's.
        let are_few = wrong.len() <= self.rows();
        if let Some(&(line, cells)) = wrong.first().filter(|_| !(format.skip_bad_lines && are_few)) {
            let mut problem = self.wrong_length(line, cells, layout);
            if !are_few {
                let error = Error::data(problem);
                return Err(if layout.has_header { error.advise(Reading::NotTheHeader) } else { error });
            }
            if all.len() > 1 {
                problem += &format!(". In all, {} are damaged", lines(&all));
            }
            return Err(Error::data(problem).advise(Reading::SkipBadLines));
        }
        if !all.is_empty() {
            let kept = (0..self.rows()).filter(|row| spoilt.binary_search(row).is_err());
            self.rearrange(&kept.map(|row| (self.lines[row], Some(row))).collect::<Vec<_>>());
            let fate = if format.samples || format.every_row { "took as missing" } else { "skipped" };
            self.note(format!("{fate} the damaged {}", lines(&all)));
        }
        Ok(())
    }

    /// The rows, in order, that have a stray word in a column of numbers.
    fn spoilt_rows(&self, layout: &Layout, missing: &Missing) -> Vec<usize> {
        let mut rows = Vec::new();
        for (column, _) in self.columns.iter().zip(&layout.numeric).filter(|(_, numeric)| **numeric) {
            let mut words = BTreeMap::<&str, Vec<usize>>::new();
            for (row, cell) in column.iter().enumerate() {
                if !is_number(cell) && !missing.among_numbers(cell) {
                    words.entry(cell).or_default().push(row);
                }
            }
            words.retain(|word, rows| rows.len() < DELIBERATE || !word.starts_with(char::is_alphabetic));
            if words.values().map(Vec::len).sum::<usize>() * 4 <= self.rows() {
                rows.extend(words.into_values().flatten());
            }
        }
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    fn wrong_length(&self, line: u32, found: usize, layout: &Layout) -> String {
        let detail = match self.names.get(found) {
            Some(name) if !name.is_empty() => format!("the row ends before column {}", quoted(name)),
            Some(_) => format!("the row ends before column {}", found + 1),
            None => format!(
                "two lines have run together, or a cell with {} in it needs quotes",
                quoted(&char::from(layout.delimiter).to_string())
            ),
        };
        let width =
            self.names.iter().rposition(|name| !name.is_empty()).map_or(self.names.len(), |last| last + 1);
        let model = if layout.has_header { "the header" } else { "the table" };
        format!(
            "{}, line {line}: the row has {}, but {model} at line {} has {width}; {detail}",
            self.name,
            counted(found, "cell"),
            self.first_line
        )
    }
}
