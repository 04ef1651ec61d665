//! The flags that say how a table is written.

use std::path::PathBuf;

use clap::Args;
use spinney_trainer::Result;
use spinney_trainer::table::{Format, Table};

#[derive(Args)]
#[command(next_help_heading = "Reading tables")]
pub struct TableFlags {
    /// The first row is data, not column names
    #[arg(long)]
    no_header: bool,
}

impl TableFlags {
    pub fn read(&self, paths: &[PathBuf]) -> Result<Table> {
        Table::read(paths, &Format { no_header: self.no_header, ..Format::default() })
    }
}
