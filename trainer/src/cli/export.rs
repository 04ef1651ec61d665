use std::path::PathBuf;

use crate::export::{self, Kind, Optimize, vectors};
use crate::{Error, Model, Result};
use clap::Args;

use super::console::Console;
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;

/// Write a model for a device
#[derive(Args)]
#[command(
    after_help = "Example:\n  trainer export model.bin\n  trainer export model.h --optimize speed\n  trainer export model.vectors --rows readings.csv"
)]
pub struct Export {
    /// The file to write: .bin for the runtime, .rs for Rust, .h for C, or .vectors for a self-test
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// The model
    #[arg(long, value_name = "MODEL", default_value = "model.json")]
    from: PathBuf,
    /// [default: size for a model that was fitted to a flash budget and has no window, else speed]
    #[arg(long, value_name = "FOR")]
    optimize: Option<Optimize>,
    /// The number of generated test vectors [default: 48]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// Add this table's rows, or for a window model its recordings, to the test vectors
    #[arg(long, value_name = "DATA")]
    rows: Option<PathBuf>,
    #[command(flatten)]
    table: TableFlags,
}

impl Export {
    pub fn run(self, console: &Console) -> Result<()> {
        let kind = Kind::of(&self.out)?;
        if matches!(kind, Kind::Blob | Kind::Rust) && (self.count.is_some() || self.rows.is_some()) {
            return Err(Error::settings(
                "--count and --rows choose test vectors, which only .vectors and .h files hold".into(),
            ));
        }
        self.overwrite.check(
            &self.out,
            Written::Export(kind),
            self.rows.iter().chain([&self.from]).map(PathBuf::as_path),
        )?;
        let model = Model::load(&self.from)?;
        let mut vectors = vectors::Options::default();
        vectors.count = self.count.unwrap_or(vectors.count);
        if let Some(path) = self.rows {
            vectors.rows = console.noted(model.rows_from(&self.table.read_for(&model, &[path])?)?);
        }
        let bytes =
            export::to_file(&model, &self.out, &export::Options { optimize: self.optimize, vectors })?;
        console.note(format_args!("Wrote {}: {bytes} bytes.", self.out.display()));
        if let Some(budget) = model.budget.flash.filter(|&budget| kind == Kind::Blob && bytes > budget) {
            console
                .note(format_args!("That is over the budget of {budget}, which holds without --optimize."));
        }
        Ok(())
    }
}
