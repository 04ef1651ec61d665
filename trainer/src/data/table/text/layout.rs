//! Finds the header among the titles, comments and units that stand above a file's data.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::delimiter;
use super::records::{Record, Sample};
use super::short_rows::ShortRows;
use super::tokens::is_glued;
use crate::data::table::Format;
use crate::data::table::sheet::clock;
use crate::data::table::sheet::number::{self, DecimalMark, is_number};
use crate::data::table::sheet::words::{among, is_date, is_word, regex, without_numbers};
use crate::model::TimeUnit;
use crate::support::error::Reading;
use crate::support::phrases::{counted, quoted};
use crate::{Error, Result};

/// So many cells running show what a column holds.
const SETTLING_CELLS: usize = 24;
/// What logging libraries call the importance of a line.
pub const LEVELS: &str = "INFO DEBUG TRACE WARN";

/// Where a file's table is.
#[derive(Default)]
pub struct Layout {
    pub delimiter: u8,
    pub decimal: Option<DecimalMark>,
    /// The line of the header, or of the first row where there is none.
    pub first_line: usize,
    pub has_header: bool,
    /// Each column's name, which is empty where it has none.
    pub names: Vec<String>,
    /// The names that the file has, even if the user gives others.
    pub header: Vec<String>,
    /// Why there is no header, where nobody said that there is none.
    pub no_header: Option<Error>,
    /// The lines of the rows of units below the header.
    pub units_lines: Vec<usize>,
    /// The unit of time that stands below or beside each column's values.
    pub units: Vec<Option<TimeUnit>>,
    /// The kinds of row that have fewer cells than others.
    pub short_rows: ShortRows,
    /// How many rows above the table are neither empty nor comments.
    pub titles: usize,
    /// Whether any column mostly holds numbers.
    pub has_numbers: bool,
    /// Which columns hold just a number, a date or a word in each cell.
    pub plain: Vec<bool>,
}

impl Layout {
    pub fn find(file: &str, text: &str, format: &Format) -> Result<Self> {
        let declared = delimiter::declared(text);
        let from = format.header_line.unwrap_or(if declared.is_some() { 2 } else { 1 });
        let delimiter =
            format.delimiter.or(declared).unwrap_or_else(|| delimiter::detect(text, from, format));
        if !delimiter.is_ascii() || b"\"\r\n".contains(&delimiter) {
            return Err(Error::settings("the delimiter must be ASCII, and no quote or line end".to_owned()));
        }
        let mut sample = Sample::new(file, text, delimiter, from);
        let short_rows = ShortRows::fill(&mut sample);
        let (shape, is_known_bare) = (Shape::of(&sample), format.remembered.columns.is_some());
        let found =
            if format.header_line.is_some() { sample.records.first() } else { shape.header(is_known_bare) };
        let sound = found.filter(|header| shape.is_header(header) || format.header_line.is_some());
        let header = sound.filter(|_| format.has_header());
        let Some(first) = header.or_else(|| shape.first_row()) else {
            let from = format
                .header_line
                .map_or(": it has no header and no rows".to_owned(), |line| format!(" from line {line} on"));
            return Err(sample
                .error
                .clone()
                .unwrap_or_else(|| Error::data(format!("{file} is empty{from}"))));
        };
        let names = |header| shape.names_in(header);
        let units = header.map_or(Vec::new(), |header| shape.units_below(header));
        let unit = |cell: &str| clock::unit(cell.trim_matches(['(', ')', '[', ']']));
        let mut layout = Self {
            delimiter,
            first_line: first.line,
            has_header: header.is_some(),
            names: header.map_or_else(|| vec![String::new(); shape.shortest_row()], names),
            header: sound.map(names).unwrap_or_default(),
            units_lines: units.iter().map(|row| row.line).collect(),
            units: units.iter().take(1).flat_map(|row| row.cells.iter()).map(unit).collect(),
            short_rows,
            titles: sample.unmarked().take_while(|record| record.line < first.line).count(),
            has_numbers: shape.numeric.contains(&true),
            plain: (0..shape.width.max(1)).map(|column| shape.is_plain(column, delimiter)).collect(),
            ..Self::default()
        };
        layout.no_header = (header.is_none() && format.has_header() && !is_known_bare).then(|| match found {
            Some(misfit) => {
                let model = Self {
                    delimiter,
                    first_line: misfit.line,
                    has_header: true,
                    names: names(misfit),
                    ..Self::default()
                };
                Error::data(model.wrong_length(file, first.line, first.cells.len()))
                    .advise(Reading::NotTheHeader)
            }
            None => Error::data(format!(
                "{file}, line {}: this looks like data, and no header stands above it",
                first.line
            ))
            .advise(Reading::NoHeaderOrHeaderAt(first.line)),
        });
        Ok(layout)
    }

    pub fn is_plain(&self) -> bool {
        !self.plain.contains(&false)
    }

    /// The fewest cells in a row. A separator at the end of the header need not be matched in the rows.
    pub fn least_cells(&self) -> usize {
        self.names.iter().rposition(|name| !name.is_empty()).map_or(self.names.len(), |last| last + 1)
    }

    /// Says what is wrong with a line of so many cells. One that could not be cut into cells has none.
    pub fn wrong_length(&self, file: &str, line: usize, cells: usize) -> String {
        let detail = match self.names.get(cells) {
            _ if cells == 0 => {
                return format!("{file}, line {line}: the line lacks the form that the others have");
            }
            Some(name) if !name.is_empty() => format!("the row ends before column {}", quoted(name)),
            Some(_) => format!("the row ends before column {}", cells + 1),
            None => {
                let delimiter = quoted(&char::from(self.delimiter).to_string());
                format!("two lines have run together, or a cell with {delimiter} in it needs quotes")
            }
        };
        let (cells, model) =
            (counted(cells, "cell"), if self.has_header { "the header" } else { "the table" });
        format!(
            "{file}, line {line}: the row has {cells}, but {model} at line {} has {}; {detail}",
            self.first_line,
            self.least_cells()
        )
    }
}

/// What a sample's data looks like, as its later rows show.
struct Shape<'a> {
    sample: &'a Sample,
    /// The rows that are not comments.
    rows: Vec<&'a Record>,
    width: usize,
    /// Which columns hold numbers.
    numeric: Vec<bool>,
    /// How many columns hold anything.
    used: usize,
    /// The index in `rows` from which they look like data.
    data_start: usize,
}

impl<'a> Shape<'a> {
    fn of(sample: &'a Sample) -> Self {
        let width = sample.width();
        let is_remark = |row: &Record| {
            row.is_marked() && row.cells.get(0).starts_with(';') && !row.cells.iter().any(is_number)
        };
        let rows: Vec<_> =
            sample.records.iter().filter(|row| !row.is_comment(width) && !is_remark(row)).collect();
        let fitting: Vec<_> = rows.iter().filter(|record| record.fits(width)).collect();
        let later = &fitting[fitting.len() / 2..];
        let cells = |column: usize| later.iter().map(move |record| record.cells.get(column));
        let is_numeric = |column: usize| {
            // Most columns are settled by their first cells.
            let count = |test: fn(&str) -> bool| cells(column).filter(|cell| test(cell)).count();
            cells(column).take(SETTLING_CELLS).filter(|cell| is_number(cell)).count() == SETTLING_CELLS
                || count(is_number) >= count(is_word).max(1)
        };
        let numeric = (0..width).map(is_numeric).collect();
        let used = (0..width).filter(|&column| cells(column).any(|cell| !cell.is_empty())).count();
        let mut shape = Self { sample, rows, width, numeric, used, data_start: 0 };
        shape.data_start = shape.find_data();
        shape
    }

    /// Data starts at two rows running with numbers in place, since `Rate,100` alone may be a title.
    /// A table of nothing but text starts below its first full row.
    fn find_data(&self) -> usize {
        let all = self.rows.len();
        if !self.numeric.contains(&true) {
            let full = |row: &&Record| row.fits(self.width) && filled(row) >= self.used;
            return self.rows.iter().position(full).map_or(all, |header| header + 1);
        }
        let is_data = |row: &&Record| row.fits(self.width) && !self.in_number_columns(row).any(is_word);
        (0..all).find(|&start| self.rows[start..].iter().take(2).all(is_data)).unwrap_or(all)
    }

    /// The cells that every whole row has. The last ones may be empty so far.
    fn shortest_row(&self) -> usize {
        let whole = self.rows.iter().filter(|row| row.fits(self.width));
        whole.map(|row| row.cells.len()).min().unwrap_or(self.width)
    }

    fn in_number_columns<'r>(&self, row: &'r Record) -> impl Iterator<Item = &'r str> {
        row.cells.iter().zip(&self.numeric).filter(|(_, numeric)| **numeric).map(|(cell, _)| cell)
    }

    /// The cells of some later rows in a column.
    fn typical(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let rows = self.rows[self.rows.len() / 2..].iter().filter(|row| row.fits(self.width));
        rows.take(SETTLING_CELLS).map(move |row| row.cells.get(column))
    }

    /// Whether a column's cells are values, and no remnants of text that stands around or between the values.
    fn is_plain(&self, column: usize, delimiter: u8) -> bool {
        static DATE: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"^[^:=]*$|^[^=]*:[0-9][0-9][0-9.,:]* ?[A-Za-z]* ?([-+][0-9][0-9]:?[03]0)?$|^[A-Z].* 20[0-9][0-9]$",
            )
        });
        // A class or a category, such as `class 1`, `1200rpm` or `<=50K`.
        static LEVEL: LazyLock<Regex> =
            LazyLock::new(|| regex(&format!(r"^(?:[<>]=?|[\p{{L}}_ ]*){}[\p{{L}}%°/+ ]*$", number::PATTERN)));
        let (cells, has_spaces) = (self.typical(column), delimiter == b' ');
        let distinct = LazyCell::new(|| BTreeSet::from_iter(cells.clone()).len());
        let is_inner = 0 < column && column + 1 < self.width && !has_spaces;
        let is_text = |cell: &str| {
            let is_in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c) || c == ' ' && column > 0;
            let is_name = cell.starts_with(char::is_alphabetic) && cell.chars().all(is_in_name);
            let is_text =
                is_name || !has_spaces && !cell.contains(char::is_numeric) || is_inner && *distinct == 1;
            let is_wrapping = cell.ends_with([':', '=', ';'])
                || has_spaces && among(LEVELS, cell)
                || is_glued(cell) && *distinct > 8;
            let is_level = || !has_spaces && *distinct * 2 <= SETTLING_CELLS && LEVEL.is_match(cell);
            (is_text || is_level()) && !is_wrapping || is_date(cell) && DATE.is_match(cell)
        };
        let is_value = |cell: &&str| !is_word(cell) || is_text(cell);
        // Every row may start as a comment does.
        let are_marked = !self.numeric.contains(&true) && self.rows.len() * 4 < self.sample.records.len();
        cells.clone().filter(is_value).count() * 4 > cells.clone().count() * 3
            && !are_marked
            && self.sample.error.is_none()
    }

    /// How many columns before and after its own a header leaves unnamed: R's names of rows, or a tag in each row.
    fn margins(&self, header: &Record) -> Option<[usize; 2]> {
        let is_tag = |&column: &usize| {
            self.typical(column).count() > 1
                && self
                    .typical(column)
                    .zip(self.typical(column).skip(1))
                    .all(|(cell, next)| cell == next && is_word(cell))
        };
        let tags =
            [(0..self.width).take_while(is_tag).count(), (0..self.width).rev().take_while(is_tag).count()];
        let fits = |margins: &[usize; 2]| header.cells.len() + margins[0] + margins[1] == self.width;
        (header.cells.len() < self.width).then_some(())?;
        self.has_row_names(header).then_some([1, 0]).or(Some(tags).filter(fits))
    }

    fn is_header(&self, header: &Record) -> bool {
        header.fits(self.width) || header.is_marked() || self.margins(header).is_some()
    }

    fn names_in(&self, header: &Record) -> Vec<String> {
        let [before, after] =
            self.margins(header).unwrap_or_default().map(|count| std::iter::repeat_n("", count));
        let mut names: Vec<_> = before.chain(header.cells.iter()).chain(after).map(str::to_owned).collect();
        if self.has_lone_mark(header) {
            names.remove(0);
        } else if header.is_comment(self.width) || header.is_marked() && names[0].starts_with(';') {
            names[0] = names[0].trim_start_matches(['#', ';', ' ']).to_owned();
        }
        names
    }

    /// The first row of a file with no header. Boot text and a line whose start was cut off come before it.
    fn first_row(&self) -> Option<&'a Record> {
        let is_title = |row: &Record| match self.numeric.contains(&true) {
            true => !(row.fits(self.width) && self.in_number_columns(row).any(|cell| !is_word(cell))),
            false => filled(row) * 2 <= self.used && !is_number(row.cells.get(0)),
        };
        let lead = &self.rows[..self.data_start];
        lead.iter().find(|row| !is_title(row)).or(self.rows.get(self.data_start)).copied()
    }

    /// Whether the rows start with a name of their own that the header has no cell for, as R writes them.
    fn has_row_names(&self, header: &Record) -> bool {
        let rows = || self.rows.iter().filter(|row| row.line > header.line);
        let has_one_more =
            self.width == header.cells.len() + 1 && rows().all(|row| row.cells.len() == self.width);
        let names: BTreeSet<_> = rows().map(|row| row.cells.get(0)).collect();
        let count = rows().zip(1..).all(|(row, number)| row.cells.get(0).parse() == Ok(number));
        has_one_more
            && names.len() == rows().count()
            && names.len() > 2
            && (count || rows().all(|row| row.starts_quoted()))
    }

    /// In a file that `is_known_bare`, a row with numbers is no header.
    fn header(&self, is_known_bare: bool) -> Option<&'a Record> {
        // Of equally good rows, take the one after a gap, as below a title, and else the first.
        let rank = |&index: &usize| {
            let row = self.rows[index];
            let after_gap = index > 0 && self.rows[index - 1].line + 1 < row.line;
            (
                row.fits(self.width) && filled(row) * 2 > self.used,
                distinct_names(row),
                after_gap,
                Reverse(index),
            )
        };
        let best = (0..self.data_start).max_by_key(rank).map(|index| self.rows[index]);
        let first_data = self.rows.get(self.data_start).copied();
        best.filter(|row| filled(row) * 2 > self.used && distinct_names(row) > 0)
            .or_else(|| first_data.filter(|row| !is_known_bare && self.is_numbered_header(row)))
            .or_else(|| self.comment_above(first_data?))
            .or(best.filter(|row| row.cells.len() > 1 || first_data.is_none()))
    }

    /// Whether a row with numbers in it is a header, as `0,1,2` and `400,410,420,label` are.
    fn is_numbered_header(&self, row: &Record) -> bool {
        let mut texts = row.cells.iter().enumerate().filter(|(_, cell)| is_word(cell)).peekable();
        if texts.peek().is_some() {
            return texts.all(|(column, cell)| !is_date(cell) && !self.recurs(row, column));
        }
        let names = row.cells.iter().filter(|cell| !cell.is_empty());
        filled(row) > 1 && names.enumerate().all(|(index, cell)| cell.parse() == Ok(index))
    }

    /// A header written as a comment, as NumPy does.
    fn comment_above(&self, data: &Record) -> Option<&'a Record> {
        let above = self.sample.records.iter().rfind(|record| record.line < data.line)?;
        (above.is_marked() && (above.fits(self.width) || self.has_lone_mark(above))).then_some(above)
    }

    /// Whether such a header's mark has a cell of its own, as in `# x y` and `;Headers,x,y`.
    fn has_lone_mark(&self, header: &Record) -> bool {
        among("# ;headers", header.cells.get(0)) && header.cells.extent() == self.width + 1
    }

    /// The rows right below the header that have units where numbers belong, and no data.
    fn units_below(&self, header: &Record) -> Vec<&'a Record> {
        let below = self.rows.iter().copied().filter(|row| row.line > header.line);
        below.take(2).take_while(|row| self.has_units(row)).collect()
    }

    fn has_units(&self, row: &Record) -> bool {
        let is_data = |(column, cell)| is_number(cell) || (is_word(cell) && self.recurs(row, column));
        let count = |test: fn(&str) -> bool| self.in_number_columns(row).filter(|cell| test(cell)).count();
        // One word alone is more likely a slip, and dashes beside a label are missing values.
        let dashes = if row.cells.iter().any(is_word) && count(is_word) == 0 {
            0
        } else {
            count(|cell| cell.starts_with('-'))
        };
        let is_units = count(is_word) + dashes >= 2 || count(|cell| cell.starts_with(['[', '('])) > 0;
        is_units && !row.cells.iter().enumerate().any(is_data)
    }

    /// Whether a later row has the same text in this column, around whatever number.
    fn recurs(&self, row: &Record, column: usize) -> bool {
        let text = |row: &Record| without_numbers(row.cells.get(column));
        self.rows.iter().any(|later| later.line > row.line && text(later) == text(row))
    }
}

fn filled(row: &Record) -> usize {
    row.cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// How many different cells could be a column's name. `Device:` starts a line of details.
fn distinct_names(row: &Record) -> usize {
    let is_name =
        |cell: &&str| !cell.is_empty() && !is_number(cell) && !is_date(cell) && !cell.ends_with(':');
    row.cells.iter().filter(is_name).collect::<BTreeSet<_>>().len()
}
