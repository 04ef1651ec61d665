//! The flags that say how a table is written.

use std::path::PathBuf;

use crate::data::table::{DecimalMark, Format, Table};
use crate::{Model, Result};
use clap::Args;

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
    /// What means a missing value, beside an empty cell [default: NA, ?, NaN, null and the like]
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Option<Vec<String>>,
}

impl TableFlags {
    /// Reads rows or samples, whichever the model takes.
    pub fn read_for(&self, model: &Model, paths: &[PathBuf]) -> Result<Table> {
        self.read_as(model.window.is_some(), paths)
    }

    pub fn read(&self, paths: &[PathBuf]) -> Result<Table> {
        self.read_as(false, paths)
    }

    pub fn read_as(&self, samples: bool, paths: &[PathBuf]) -> Result<Table> {
        let format = Format {
            samples,
            no_header: self.no_header,
            columns: self.columns.clone(),
            header_line: self.header_line.map(usize::from),
            delimiter: self.delimiter,
            decimal: self.decimal,
            missing: self.missing.clone(),
        };
        Table::read(paths, &format)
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
