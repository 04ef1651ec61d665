//! One column across all of a table's files, read as numbers.

use super::Table;
use super::missing::{Missing, NOTHING_MISSING};
use super::number::{self, DecimalMark, Float};
use super::sheet::Sheet;
use super::{damage, words};
use crate::support::error::Reading;
use crate::support::phrases::quoted;
use crate::{Error, Result};

/// A view of a column.
#[derive(Clone)]
pub(super) struct Column<'a> {
    table: &'a Table,
    /// Its index in each file.
    pub places: Vec<usize>,
    /// Which of the table's rows it shows, where not all.
    shown: Option<&'a [bool]>,
}

/// A cell, and where it is.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub mark: Option<DecimalMark>,
    sheet: &'a Sheet,
    column: usize,
    row: usize,
}

impl Cell<'_> {
    #[inline]
    pub fn number<T: Float>(&self) -> Option<T> {
        number::parse(self.text, self.mark)
    }

    pub fn place(&self) -> String {
        let Sheet { name, names, lines, .. } = self.sheet;
        format!("{name}, line {}, column {}", lines[self.row], quoted(&names[self.column]))
    }

    /// An error that shows this cell, followed by `problem`.
    pub fn error(&self, problem: &str) -> Error {
        let shown = if self.text.is_empty() { "an empty cell".to_owned() } else { quoted(self.text) };
        Error::data(format!("{}: {shown} {problem}", self.place()))
    }

    /// Says why the cell cannot be read as a number. `advice` is for a cell that is plain text.
    pub fn not_a_number(&self, advice: Reading) -> Error {
        match (number::is_number(self.text), self.mark) {
            (true, None) => {
                self.error("may have a decimal mark or a thousands mark").advise(Reading::DecimalMark)
            }
            (true, Some(DecimalMark::Point)) => {
                self.error("is not a number, as this column has decimal points")
            }
            (true, Some(DecimalMark::Comma)) => {
                self.error("is not a number, as this column has decimal commas")
            }
            (false, _) => {
                let column = self.sheet.columns[self.column].iter().zip(&self.sheet.lines).skip(self.row + 1);
                let others =
                    column.filter(|(cell, _)| !number::is_number(cell) && !words::is_missing_number(cell));
                let others: Vec<_> = others.map(|(_, &line)| line).collect();
                match others.len() {
                    count if count == 0 || count * 4 > self.sheet.rows() => self.error("is not a number"),
                    _ => self
                        .error(&format!("is not a number, nor is there one in {}", damage::lines(&others))),
                }
                .advise(advice)
            }
        }
    }
}

impl Table {
    pub(super) fn column(&self, name: &str) -> Result<Column<'_>> {
        Ok(self.column_at(self.sheets.iter().map(|sheet| sheet.find(name)).collect::<Result<_>>()?))
    }

    pub(super) fn column_at(&self, places: Vec<usize>) -> Column<'_> {
        Column { table: self, places, shown: None }
    }
}

impl<'a> Column<'a> {
    /// Its name in the first file.
    pub fn name(&self) -> &'a str {
        &self.table.sheets[0].names[self.places[0]]
    }

    /// An error about the column as a whole.
    pub fn error(&self, problem: &str) -> Error {
        Error::data(format!("{}, column {}: {problem}", self.table.name(), quoted(self.name())))
    }

    /// The same column, with only the rows that are marked among all of the table's.
    pub fn only(&self, rows: &'a [bool]) -> Self {
        Self { shown: rows.contains(&false).then_some(rows), ..self.clone() }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'a>> {
        let all = self.table.sheets.iter().zip(&self.places).flat_map(|(sheet, &column)| {
            let mark = sheet.marks[column];
            sheet.columns[column].iter().enumerate().map(move |(row, text)| Cell {
                text,
                mark,
                sheet,
                column,
                row,
            })
        });
        let shown = self.shown;
        all.enumerate().filter(move |(row, _)| shown.is_none_or(|shown| shown[*row])).map(|(_, cell)| cell)
    }

    pub fn missing(&self) -> &'a Missing {
        if self.is_added() { &NOTHING_MISSING } else { &self.table.missing }
    }

    /// Whether it comes from the files' paths.
    pub fn is_added(&self) -> bool {
        self.places[0] >= self.table.sheets[0].own_names().len()
    }

    /// Whether its rows are samples in time.
    pub fn has_samples(&self) -> bool {
        self.table.format.samples
    }

    /// Whether the file gives it no name.
    pub fn is_unnamed(&self) -> bool {
        self.table.sheets[0].unnamed[self.places[0]]
    }

    /// Whether it stands where pandas and R write the names of rows.
    pub fn is_index(&self) -> bool {
        self.places[0] == 0 && self.is_unnamed() && self.table.sheets[0].has_header
    }

    /// The cells that are neither numbers nor missing ones.
    pub fn words(&self) -> impl Iterator<Item = Cell<'a>> {
        self.cells().filter(|cell| cell.number::<f64>().is_none() && !self.missing().among_numbers(cell.text))
    }

    /// Each row's number, with NaN for the missing ones, and with no and yes as 0 and 1.
    pub fn numbers<T: Float>(&self) -> Result<Vec<T>> {
        self.try_numbers()?.map_err(|word| word.not_a_number(Reading::CorrectNumber))
    }

    /// As [`Self::numbers`], for a column of answers.
    pub fn answers(&self) -> Result<Vec<f64>> {
        let keeps_zero = self.table.format.zero_is_an_answer;
        let answer =
            |(value, cell): (f64, Cell)| cell.number().filter(|&x| keeps_zero && x == 0.0).unwrap_or(value);
        Ok(self.numbers()?.into_iter().zip(self.cells()).map(answer).collect())
    }

    /// As [`Self::numbers`], but gives the first word of a column that has one.
    pub fn try_numbers<T: Float>(&self) -> Result<std::result::Result<Vec<T>, Cell<'a>>> {
        let missing = self.missing();
        let mut values = Vec::with_capacity(self.table.rows());
        let mut shown = self.shown.unwrap_or_default().iter();
        // This is `cells`, spelled out for speed.
        let stopped = self.table.sheets.iter().zip(&self.places).try_for_each(|(sheet, &column)| {
            let mark = sheet.marks[column];
            for (row, text) in sheet.columns[column].iter().enumerate() {
                if shown.next() == Some(&false) {
                    continue;
                }
                values.push(match number::parse::<T>(text, mark) {
                    Some(value) if missing.is_sentinel(value.into()) => T::from(f32::NAN),
                    Some(value) if !overflows(value.into(), text) => value,
                    None if missing.among_numbers(text) => T::from(f32::NAN),
                    _ => return Err(Cell { text, mark, sheet, column, row }),
                });
            }
            Ok(())
        });
        match stopped {
            Ok(()) => Ok(Ok(values)),
            // A hash such as 12e4567 is no reason to refuse a column of text.
            Err(cell) if cell.number::<T>().is_some() => match self.words().next() {
                Some(word) => Ok(Err(word)),
                None => Err(cell.error("is too large for a 32-bit float, which ends at 3.4e38")),
            },
            Err(word) => Ok(self.booleans().ok_or(word)),
        }
    }

    /// The column as 0 and 1, if every cell says no or yes.
    fn booleans<T: Float>(&self) -> Option<Vec<T>> {
        let has = |letters: [&str; 2]| {
            self.cells().any(|cell| letters.iter().any(|l| cell.text.eq_ignore_ascii_case(l)))
        };
        let value = |cell: Cell| match words::truth(cell.text) {
            Some(truth) => Some(f32::from(truth)),
            None if self.missing().among_numbers(cell.text) => Some(f32::NAN),
            None => match cell.number::<f32>()? {
                value if self.missing().is_sentinel(value.into()) => Some(f32::NAN),
                value => (value == 0.0 || value == 1.0).then_some(value),
            },
        };
        let values = self.cells().map(|cell| value(cell).map(T::from)).collect::<Option<_>>()?;
        // `N` and `F` in one column are two categories, not two ways to say no.
        (!(has(["t", "f"]) && has(["y", "n"]))).then_some(values)
    }
}

/// Whether a number that is written as finite is past the range of `f32`.
fn overflows(value: f64, text: &str) -> bool {
    (value as f32).is_infinite() && text.contains(|c: char| c.is_ascii_digit())
}
