//! The flags that say how a table is written.

use std::path::PathBuf;

use crate::data::table::{DecimalMark, Format, Sampling, Table, TimeColumn, TimeUnit};
use crate::{Model, Result};
use clap::Args;
use clap::builder::BoolishValueParser;

#[derive(Args)]
#[command(next_help_heading = "Reading tables")]
pub struct TableFlags {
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
    /// Reads rows or samples, whichever the model takes.
    pub fn read_for(&self, model: &Model, paths: &[PathBuf]) -> Result<Table> {
        Table::read(paths, &self.format().for_model(model))
    }

    /// As [`Self::read_for`], where each row is to get an answer.
    pub fn read_every_row(&self, model: &Model, paths: &[PathBuf]) -> Result<Table> {
        Table::read(paths, &Format { every_row: true, ..self.format() }.for_model(model))
    }

    pub fn read(&self, paths: &[PathBuf]) -> Result<Table> {
        Table::read(paths, &self.format())
    }

    /// Reads samples, for windows of this length if that is known.
    pub fn read_samples(&self, window: Option<usize>, paths: &[PathBuf]) -> Result<Table> {
        let format = self.format();
        Table::read(
            paths,
            &Format { samples: true, sampling: Sampling { window, ..format.sampling }, ..format },
        )
    }

    fn format(&self) -> Format {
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
