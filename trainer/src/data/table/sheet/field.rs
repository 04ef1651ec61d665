//! One column of one file.

use std::sync::OnceLock;

use super::cells::Cells;
use super::missing::Missing;
use super::number::{self, DecimalMark, Float};
use crate::model::TimeUnit;

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub origin: Origin,
    pub values: Values,
    /// The unit of time that the file gives it, other than in its name.
    pub unit: Option<TimeUnit>,
    /// Why it is the logger's own business and no sensor's, if it is.
    pub no_channel: Option<&'static str>,
}

/// Where a column and its name come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Named,
    Unnamed,
    /// It is the time in each line's wrapping.
    Stamp,
    /// It is from the file's path, or from a file of labels.
    Added,
}

#[derive(Clone, Debug)]
pub enum Values {
    /// As written, since a label must come back so. The mark is `None` where the file does not settle it.
    Text(Cells, Option<DecimalMark>),
    /// With NaN for a missing one. They are spelled out only for those who take them as labels.
    Numbers(Vec<f64>, OnceLock<Cells>),
}

impl Values {
    pub fn numbers(numbers: Vec<f64>) -> Self {
        Self::Numbers(numbers, OnceLock::new())
    }
}

impl Field {
    pub fn new(name: &str, values: Values) -> Self {
        Self { name: name.to_owned(), origin: Origin::Named, values, unit: None, no_channel: None }
    }

    pub fn text(name: &str, cells: Cells) -> Self {
        Self::new(name, Values::Text(cells, Some(DecimalMark::Point)))
    }

    pub fn is_own(&self) -> bool {
        matches!(self.origin, Origin::Named | Origin::Unnamed)
    }

    pub fn len(&self) -> usize {
        match &self.values {
            Values::Text(cells, _) => cells.len(),
            Values::Numbers(numbers, _) => numbers.len(),
        }
    }

    /// Its cells, if it is written as text.
    pub fn written(&self) -> Option<&Cells> {
        if let Values::Text(cells, _) = &self.values { Some(cells) } else { None }
    }

    pub fn cells(&self) -> &Cells {
        let spelled = |number: &f64| if number.is_nan() { String::new() } else { number.to_string() };
        match &self.values {
            Values::Text(cells, _) => cells,
            Values::Numbers(numbers, cells) => cells.get_or_init(|| numbers.iter().map(spelled).collect()),
        }
    }

    pub fn mark(&self) -> Option<DecimalMark> {
        if let Values::Text(_, mark) = self.values { mark } else { Some(DecimalMark::Point) }
    }

    /// A row's number, or NaN if it has none.
    pub fn number(&self, row: usize) -> f64 {
        match &self.values {
            Values::Text(cells, mark) => number::parse(cells.get(row), *mark).unwrap_or(f64::NAN),
            Values::Numbers(numbers, _) => numbers[row],
        }
    }

    /// [`Self::number`] for each row, with NaN for a sentinel too.
    pub fn numbers(&self, missing: &Missing) -> impl Iterator<Item = f64> + Clone {
        (0..self.len()).map(|row| missing.unless_sentinel(self.number(row)))
    }

    /// Whether most of its first values are numbers, under either decimal mark.
    pub fn is_numeric(&self) -> bool {
        let Some(cells) = self.written() else { return true };
        let head = cells.iter().filter(|cell| !super::words::is_missing_number(cell)).take(32);
        head.map(|cell| if number::is_number(cell) { 1 } else { -1 }).sum::<i32>() > 0
    }

    /// Adds the numbers of the rows that are `shown`, with NaN for the missing ones. It stops at the first row that
    /// has a word, or a number past the range of `f32`, and gives that row.
    pub fn parse_into<T: Float>(
        &self,
        out: &mut Vec<T>,
        missing: &Missing,
        shown: impl Fn(usize) -> bool,
    ) -> Result<(), usize> {
        let is_past_range = |value: T| (value.into() as f32).is_infinite();
        match &self.values {
            Values::Text(cells, mark) => {
                for (row, text) in cells.iter().enumerate().filter(|&(row, _)| shown(row)) {
                    out.push(match number::parse(text, *mark).map(|value| missing.unless_sentinel(value)) {
                        Some(value) if !is_past_range(value) || !text.contains(char::is_numeric) => value,
                        None if missing.among_numbers(text) => T::narrow(f64::NAN),
                        _ => return Err(row),
                    });
                }
            }
            Values::Numbers(numbers, _) => {
                for (row, &number) in numbers.iter().enumerate().filter(|&(row, _)| shown(row)) {
                    let value = missing.unless_sentinel(T::narrow(number));
                    (!is_past_range(value) || number.is_infinite()).then(|| out.push(value)).ok_or(row)?;
                }
            }
        }
        Ok(())
    }

    /// The numbers alone, and the text before and after them, if every cell has one within the same text.
    pub fn unwrapped(&self, missing: &Missing) -> Option<(Self, [&str; 2])> {
        let cells = self.written()?;
        let first = cells.iter().find(|cell| !missing.among_numbers(cell))?;
        (!number::is_number(first) && !super::words::is_date(first)).then_some(())?;
        number::spans(first).take(8).find_map(|span| {
            let (before, after) = (&first[..span.start], &first[span.end..]);
            let bare = |cell| match missing.among_numbers(cell) {
                true => Some(""),
                false => Some(cell.strip_prefix(before)?.strip_suffix(after)?.trim())
                    .filter(|bare| number::is_number(bare)),
            };
            let numbers: Cells = cells.iter().map(bare).collect::<Option<_>>()?;
            let mark = number::marks(std::slice::from_ref(&numbers), b',')[0].or(self.mark());
            Some((Self::new(&self.name, Values::Text(numbers, mark)), [before, after]))
        })
    }

    /// A copy with these rows, where `None` is an empty one.
    pub fn select(&self, rows: impl Iterator<Item = Option<usize>>) -> Self {
        self.with(match &self.values {
            Values::Text(cells, mark) => {
                Values::Text(rows.map(|row| row.map_or("", |row| cells.get(row))).collect(), *mark)
            }
            Values::Numbers(numbers, _) => {
                Values::numbers(rows.map(|row| row.map_or(f64::NAN, |row| numbers[row])).collect())
            }
        })
    }

    /// The same column with other values.
    pub fn with(&self, values: Values) -> Self {
        Self { name: self.name.clone(), values, ..*self }
    }
}
