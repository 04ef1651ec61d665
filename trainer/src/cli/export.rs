use std::io::Write;
use std::path::PathBuf;

use crate::export::{self, Kind, Layout, Optimize, vectors};
use crate::inspect::Costs;
use crate::support::files;
use crate::support::phrases::listed;
use crate::{Error, Model, Result};
use clap::Args;

use super::budget_flags::CoreFlags;
use super::console::Console;
use super::outputs::{Overwrite, Written};
use super::table_flags::TableFlags;

/// Write a model for a device
#[derive(Args)]
#[command(
    after_help = "Example:\n  trainer export model.bin\n  trainer export model.h --optimize speed\n  trainer export model.vectors --rows readings.csv\n  trainer export update.bin --with-vectors"
)]
pub struct Export {
    /// The file to write: .bin for the runtime, .rs for Rust, .h for C, or .vectors for a self-test
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
    /// The model
    #[arg(long, value_name = "MODEL", default_value = "model.json")]
    from: PathBuf,
    /// Whether trees and linear models are laid out for speed or for size [default: the layout that the model's budget holds for, or else speed]
    #[arg(long, value_name = "FOR")]
    optimize: Option<Optimize>,
    /// Put test vectors after the model in a .bin, so that firmware can test an update before it uses it
    #[arg(long)]
    with_vectors: bool,
    /// Write a .h with the constants and the fingerprint and no model, for firmware that uses the C library
    #[arg(long, conflicts_with_all = ["with_vectors", "count", "rows"])]
    names: bool,
    /// The number of generated test vectors [default: 48, or with --with-vectors as many as add a quarter of the blob or 1K]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// Add this table's rows, or for a window model its recordings, to the test vectors
    #[arg(long, value_name = "DATA")]
    rows: Option<PathBuf>,
    #[command(flatten)]
    core: CoreFlags,
    #[command(flatten)]
    table: TableFlags,
}

impl Export {
    pub fn run(self, console: &Console) -> Result<()> {
        let kind = Kind::of(&self.out)?;
        if self.names && kind != Kind::Header {
            return Err(Error::settings("--names writes a header, whose name must end in .h".into()));
        }
        if self.with_vectors && kind != Kind::Blob {
            return Err(Error::settings("--with-vectors writes a blob, whose name must end in .bin".into()));
        }
        let has_vectors = self.with_vectors || matches!(kind, Kind::Header | Kind::Vectors);
        if !has_vectors && (self.count.is_some() || self.rows.is_some()) {
            return Err(Error::settings(
                "--count and --rows choose test vectors, which only .vectors and .h files hold, and a .bin --with-vectors".into(),
            ));
        }
        self.overwrite.check(
            &self.out,
            Written::Export(kind),
            self.rows.iter().chain([&self.from]).map(PathBuf::as_path),
        )?;
        let mut model = Model::load(&self.from)?;
        model.budget = self.core.over(model.budget);
        let mut vectors = vectors::Options { count: self.count, rows: Vec::new() };
        if let Some(path) = self.rows {
            vectors.rows = console.noted(model.rows_from(&self.table.read_for(&model, &[path])?)?);
        }
        let options = export::Options { optimize: self.optimize, vectors };
        let layout = options.layout(&model);
        let write =
            |bytes: &[u8]| files::replace(&self.out, |out| out.write_all(bytes)).map(|()| bytes.len());
        let bytes = if self.names {
            let stem = self.out.file_stem().unwrap_or_default().to_string_lossy();
            write(export::code::c_names(&model, &stem, layout)?.as_bytes())?
        } else if self.with_vectors {
            write(&export::update(&model, &options)?)?
        } else {
            export::to_file(&model, &self.out, &options)?
        };
        console.note(format_args!("Wrote {}: {bytes} bytes.", self.out.display()));
        if kind == Kind::Vectors || self.names {
            return Ok(());
        }
        console.note(Costs::of(&model, [layout])?.to_string().trim_end());
        if kind == Kind::Header {
            let added = export::code::self_test_flash(
                &model,
                layout,
                &vectors::Rows::choose(&model, &options.vectors)?,
            )?;
            console.note(format_args!(
                "The self-test adds about {added} bytes of flash to a program that calls it."
            ));
        } else if kind == Kind::Blob {
            super::wording::newer_runtime(&model, layout).iter().for_each(|note| console.note(note));
        }
        if model.budget.needs_search()
            && !model.budget.needs_in(&model, layout)?.fits()
            && layout != Layout::shipped(&model)
        {
            console.note("That is over the budget, which holds without --optimize.");
        }
        let lost = model.features_beyond_i16();
        if !lost.is_empty() {
            console.note(format_args!(
                "A row of i16 cannot carry {}, whose values have fractions or pass 16 bits. Pass f32.",
                listed(lost)
            ));
        }
        Ok(())
    }
}
