//! Gives the columns of a table's files their roles, and reads them as a [`Dataset`](crate::Dataset).

mod answers;
mod datasets;
mod features;
mod giveaway;
mod levels;
mod precision;

use std::collections::BTreeSet;

pub use datasets::Samples;
pub use levels::Levels;

use super::Table;
use super::sheet::missing::NOTHING_MISSING;
use super::sheet::number::{self, DecimalMark, Float};
use super::sheet::{Field, Missing, Origin, Sheet, words};
use crate::support::error::Reading;
use crate::support::phrases::{numbered_lines, quoted};
use crate::{Error, Result};

/// One column across all of a table's files.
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
    sheet: &'a Sheet,
    field: &'a Field,
    row: usize,
}

impl Cell<'_> {
    #[inline]
    pub fn number<T: Float>(&self) -> Option<T> {
        number::parse(self.text, self.field.mark())
    }

    /// An error that shows this cell, followed by `problem`.
    pub fn error(&self, problem: &str) -> Error {
        let shown = if self.text.is_empty() { "an empty cell".to_owned() } else { quoted(self.text) };
        let (file, line, column) =
            (&self.sheet.about.name, self.sheet.lines[self.row], quoted(&self.field.name));
        Error::data(format!("{file}, line {line}, column {column}: {shown} {problem}"))
    }

    /// Says why the cell cannot be read as a number. `advice` is for a cell that is plain text.
    pub fn not_a_number(&self, advice: Reading) -> Error {
        let rest = self.field.cells().iter().zip(&self.sheet.lines).skip(self.row + 1);
        let others: Vec<_> = rest.filter(|(cell, _)| words::is_word(cell)).map(|(_, &line)| line).collect();
        let are_few = others.len() * 4 <= self.sheet.rows();
        match (number::is_number(self.text), self.field.mark()) {
            (true, None) => {
                self.error("may have a decimal mark or a thousands mark").advise(Reading::DecimalMark)
            }
            (true, Some(DecimalMark::Point)) => {
                self.error("is not a number, as this column has decimal points")
            }
            (true, Some(DecimalMark::Comma)) => {
                self.error("is not a number, as this column has decimal commas")
            }
            _ if self.text.contains(char::REPLACEMENT_CHARACTER) && !are_few => self.not_text(),
            _ if others.is_empty() || !are_few => self.error("is not a number").advise(advice),
            _ => self
                .error(&format!("is not a number, nor is there one in {}", numbered_lines(&others)))
                .advise(advice),
        }
    }

    fn not_text(&self) -> Error {
        self.error("is not valid text").advise(Reading::EncodingOrSkip)
    }
}

impl Table {
    pub(super) fn column(&self, name: &str) -> Result<Column<'_>> {
        Ok(self.column_at(self.sheets.iter().map(|sheet| sheet.find(name)).collect::<Result<_>>()?))
    }

    fn column_at(&self, places: Vec<usize>) -> Column<'_> {
        Column { table: self, places, shown: None }
    }
}

impl<'a> Column<'a> {
    /// What each file has of it.
    fn fields(&self) -> impl Iterator<Item = (&'a Sheet, &'a Field)> + Clone {
        self.table.sheets.iter().zip(&self.places).map(|(sheet, &place)| (sheet, &sheet.fields()[place]))
    }

    /// What the first file has of it.
    pub fn first(&self) -> &'a Field {
        &self.table.sheets[0].fields()[self.places[0]]
    }

    pub fn name(&self) -> &'a str {
        &self.first().name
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
        let cells = |(sheet, field): (&'a Sheet, &'a Field)| {
            field.cells().iter().zip(0..).map(move |(text, row)| Cell { text, sheet, field, row })
        };
        let (all, shown) = (self.fields().flat_map(cells).enumerate(), self.shown);
        all.filter(move |(row, _)| shown.is_none_or(|shown| shown[*row])).map(|(_, cell)| cell)
    }

    /// Its distinct cells, if there are no more than so many.
    pub fn few_values(&self, most: usize) -> Option<BTreeSet<&'a str>> {
        // A signal from a binary file is found out before it is spelled out.
        let (mut numbers, mut values) = (BTreeSet::new(), BTreeSet::new());
        let binary = self.fields().filter(|(_, field)| field.written().is_none());
        let mut stored =
            binary.flat_map(|(_, field)| (0..field.len()).map(|row| field.number(row).to_bits()));
        let are_many = stored.any(|number| numbers.insert(number) && numbers.len() > most)
            || self.cells().any(|cell| values.insert(cell.text) && values.len() > most);
        (!are_many).then_some(values)
    }

    pub fn missing(&self) -> &'a Missing {
        if self.first().origin == Origin::Added { &NOTHING_MISSING } else { &self.table.missing }
    }

    /// Why it is the logger's own business, if a file shows that.
    pub fn no_channel(&self) -> Option<&'static str> {
        self.fields().find_map(|(_, field)| field.no_channel)
    }

    /// Whether it stands where pandas and R write the names of rows.
    pub fn is_index(&self) -> bool {
        let is_unnamed =
            self.first().origin == Origin::Unnamed && !self.table.sheets[0].about.header.is_empty();
        self.places[0] == 0 && is_unnamed || self.name().starts_with("Unnamed: 0")
    }

    /// Refuses it if its name, or one of these values of it, has bytes that are no text. A model would keep them.
    pub fn check_text(&self, values: &[String]) -> Result<()> {
        let is_spoilt = |text: &str| text.contains(char::REPLACEMENT_CHARACTER);
        if is_spoilt(self.name()) {
            return Err(self.error("its name is not valid text").advise(Reading::Encoding));
        }
        let spoilt = values.iter().find(|value| is_spoilt(value));
        spoilt
            .and_then(|value| self.cells().find(|cell| cell.text == value))
            .map_or(Ok(()), |cell| Err(cell.not_text()))
    }

    /// Each row's number, with NaN for the missing ones, and with no and yes as 0 and 1.
    pub fn numbers<T: Float>(&self) -> Result<Vec<T>> {
        self.try_numbers()?
            .or_else(|word| self.unwrapped().ok_or_else(|| word.not_a_number(Reading::CorrectNumber)))
    }

    /// As [`Self::numbers`], for a column of answers.
    pub fn answers(&self) -> Result<Vec<f64>> {
        let keeps_zero = self.table.format.zero_is_an_answer;
        let answer =
            |(value, cell): (f64, Cell)| cell.number().filter(|&x| keeps_zero && x == 0.0).unwrap_or(value);
        Ok(self.numbers()?.into_iter().zip(self.cells()).map(answer).collect())
    }

    /// The numbers of these fields, one for each file, or else the file and the row that has none.
    fn parse<'f, T: Float>(
        &self,
        fields: impl Iterator<Item = &'f Field>,
    ) -> std::result::Result<Vec<T>, (usize, usize)> {
        let mut values = Vec::with_capacity(self.table.rows());
        for (file, (field, (_, rows))) in fields.zip(self.table.files()).enumerate() {
            let is_shown = |row| self.shown.is_none_or(|shown| shown[rows.start + row]);
            field.parse_into(&mut values, self.missing(), is_shown).map_err(|row| (file, row))?;
        }
        Ok(values)
    }

    /// As [`Self::numbers`], but gives the first word of a column that has one.
    pub fn try_numbers<T: Float>(&self) -> Result<std::result::Result<Vec<T>, Cell<'a>>> {
        let (file, row) = match self.parse(self.fields().map(|(_, field)| field)) {
            Ok(values) => return Ok(Ok(values)),
            Err(place) => place,
        };
        let (sheet, field) = (&self.table.sheets[file], &self.table.sheets[file].fields()[self.places[file]]);
        let cell = Cell { text: field.cells().get(row), sheet, field, row };
        if cell.number::<T>().is_none() {
            return Ok(self.booleans().ok_or(cell));
        }
        // A hash such as 12e4567 is no reason to refuse a column of text.
        let word = self
            .cells()
            .find(|cell| cell.number::<f64>().is_none() && !self.missing().among_numbers(cell.text));
        word.map(Err).ok_or_else(|| cell.error("is too large for a 32-bit float, which ends at 3.4e38"))
    }

    /// The numbers within the cells, if those repeat one text around them, as `12.5 mm` and `7 mm` do.
    pub fn unwrapped<T: Float>(&self) -> Option<Vec<T>> {
        let bare: Vec<_> = self.fields().map(|(_, field)| field.unwrapped(self.missing())).collect();
        let texts: BTreeSet<_> = bare.iter().flatten().map(|(_, text)| text.map(str::trim)).collect();
        let fields =
            self.fields().zip(&bare).map(|((_, field), bare)| bare.as_ref().map_or(field, |(bare, _)| bare));
        (texts.len() == 1).then(|| self.parse(fields).ok())?
    }

    /// The column as 0 and 1, if every cell says no or yes.
    fn booleans<T: Float>(&self) -> Option<Vec<T>> {
        let has = |letters: &str| self.cells().any(|cell| words::among(letters, cell.text));
        let value = |cell: Cell| match words::truth(cell.text) {
            Some(truth) => Some(f64::from(truth)),
            None if self.missing().among_numbers(cell.text) => Some(f64::NAN),
            None => Some(self.missing().unless_sentinel(cell.number::<f64>()?))
                .filter(|&x| x.is_nan() || x == 0.0 || x == 1.0),
        };
        let values = self.cells().map(|cell| value(cell).map(T::narrow)).collect::<Option<_>>()?;
        // `N` and `F` in one column are two categories, not two ways to say no.
        (!(has("t f") && has("y n"))).then_some(values)
    }
}
