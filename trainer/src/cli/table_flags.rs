//! The flags that say how a table is written.

use std::path::{Path, PathBuf};

use crate::data::table::{DecimalMark, Format, Normal, PathPart, Sampling, Table, TimeColumn, TimeUnit};
use crate::{Dataset, Error, Model, Result};
use clap::Args;
use clap::builder::BoolishValueParser;

#[derive(Args)]
#[command(next_help_heading = "Reading tables")]
pub struct TableFlags {
    /// Where in its path a file's label is: file, folder, or a pattern such as '{}_*' [default: with no
    /// target column, the sub-folder's name or else the file's]
    #[arg(long, value_name = "PART")]
    label_from: Option<PathPart>,
    /// The first row is data. The columns are called column1, column2 and so on, or just 1, 2
    #[arg(long)]
    no_header: bool,
    /// Names for the columns of a file with no header
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Option<Vec<String>>,
    /// The line that holds the column names [default: found below any title or comments]
    #[arg(long, value_name = "N", conflicts_with_all = ["no_header", "columns"])]
    header_line: Option<std::num::NonZeroUsize>,
    /// What stands between cells: one character, tab or space [default: found from the file]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The decimal mark [default: found from the file]
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// What means a missing value, such as -999, which the model remembers [default: NA, ?, NaN, null and the like]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Option<Vec<String>>,
    /// Skip lines that lost bytes or ran together. In a recording they are missing samples
    #[arg(long)]
    skip_bad_lines: bool,
    /// The clock of a recording, whose gaps end it, or none [default: found by its name or form]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// What the clock counts [default: found from its name or form]
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnit>,
    /// The samples in a second [default: measured by the clock]
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    /// Whether empty rows and lines end takes [default: if the takes are of about one length]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    takes: Option<bool>,
}

impl TableFlags {
    /// Reads rows or samples, whichever the model takes, with any labels that are in their paths.
    pub fn read_for(&self, model: &Model, paths: &[PathBuf]) -> Result<Table> {
        self.read_known(paths, &self.format().for_model(model), &model.target, model.output.labels())
    }

    /// Reads rows or samples to score a model on, and gives the column of their answers. A detector's rows that have
    /// none, in a column or in their paths, count as normal.
    pub fn read_scored(
        &self,
        model: &Model,
        paths: &[PathBuf],
        target: Option<&str>,
    ) -> Result<(Table, String)> {
        let mut table = self.read_for(model, paths)?;
        let mut column = target.unwrap_or(&model.target).to_owned();
        if model.is_detector() && target.is_none() && !table.has_column(&column) {
            column = table.label_for_a_detector(&Normal::of(model));
        }
        Ok((table, column))
    }

    /// Reads rows or samples, whichever the model takes, where each row is to get an answer.
    pub fn read_every_row(&self, model: &Model, paths: &[PathBuf]) -> Result<Table> {
        Table::read(paths, &Format { every_row: true, ..self.format() }.for_model(model))
    }

    /// Reads rows to learn from, or with a `window` samples. With no `target`, the files need no header.
    pub fn read_new(&self, paths: &[PathBuf], window: Option<usize>, target: Option<&str>) -> Result<Table> {
        let mut format =
            Format { header_optional: target.is_none(), samples: window.is_some(), ..self.format() };
        if window.is_none() && format.sampling != Sampling::default() {
            return Err(Error::settings(
                "--rate, --time, --time-unit and --takes are for recordings, and need --window".into(),
            ));
        }
        format.sampling.window = window;
        Table::read(paths, &format)
    }

    /// The name of the column to learn, which is added from the paths if the user names none.
    pub fn target(&self, table: &mut Table, target: Option<String>) -> Result<String> {
        match (target, &self.label_from) {
            (Some(_), Some(_)) => Err(Error::settings(
                "--target and --label-from both say where the labels are; pass one".into(),
            )),
            (Some(target), None) => Ok(target),
            (None, part) => table.label_by_path(part.as_ref()),
        }
    }

    /// Reads a file or folder to score on, as `table` was read, whose answers are `data`.
    pub fn read_like(&self, table: &Table, data: &Dataset, path: &Path) -> Result<Table> {
        self.read_known(
            &[path.to_owned()],
            table.format(),
            &data.target_name,
            data.target.labels().unwrap_or_default(),
        )
    }

    fn read_known(
        &self,
        paths: &[PathBuf],
        format: &Format,
        target: &str,
        labels: &[String],
    ) -> Result<Table> {
        let mut table = Table::read(paths, format)?;
        table.label_by_path_as(target, labels, self.label_from.as_ref())?;
        Ok(table)
    }

    /// Where in the paths the labels are, if the user says.
    pub fn label_part(&self) -> Option<&PathPart> {
        self.label_from.as_ref()
    }

    pub fn format(&self) -> Format {
        let time = match self.time.as_deref() {
            None => TimeColumn::Found,
            Some("none") => TimeColumn::Ignored,
            Some(name) => TimeColumn::Named(name.to_owned()),
        };
        Format {
            no_header: self.no_header,
            columns: self.columns.clone(),
            header_line: self.header_line.map(usize::from),
            delimiter: self.delimiter,
            decimal: self.decimal,
            missing: self.missing.clone(),
            skip_bad_lines: self.skip_bad_lines,
            sampling: Sampling {
                takes: self.takes,
                time,
                time_unit: self.time_unit,
                rate: self.rate,
                ..Sampling::default()
            },
            ..Format::default()
        }
    }
}

fn delimiter(text: &str) -> std::result::Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, tab or space"),
    }
}
