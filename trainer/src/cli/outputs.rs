//! Which files a command may write.

use std::fs;
use std::io::Read;
use std::path::Path;

use clap::Args;

use crate::export::Kind;
use crate::support::error::Exporting;
use crate::support::files;
use crate::{Error, Model, Result};

/// Room for every mark of [`Written::is_at`], even after a long target name.
const HEAD_BYTES: u64 = 1 << 12;

#[derive(Args, Clone, Copy)]
pub struct Overwrite {
    /// Replace the output file even if Spinney did not write it
    #[arg(long)]
    force: bool,
}

/// What a command writes.
#[derive(Clone, Copy)]
pub enum Written {
    Model,
    Export(Kind),
    Report,
    Library,
    Baseline,
}

impl Overwrite {
    /// Refuses an output path that cannot be written, or where writing would lose something.
    pub fn check<'a>(
        self,
        output: &Path,
        written: Written,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let refuse =
            |reason: &str| Err(Error::settings(format!("cannot write {}: {reason}", output.display())));
        if let Some(folder) = output.parent().filter(|folder| *folder != Path::new("") && !folder.is_dir()) {
            return refuse(&format!("there is no folder {}", folder.display()));
        }
        let existing = fs::canonicalize(output).ok();
        if existing.is_some() && inputs.into_iter().any(|input| fs::canonicalize(input).ok() == existing) {
            return refuse("this command reads it; choose another name");
        }
        if let (Written::Model, Some(reason)) = (written, unfit_for_a_model(output)) {
            return refuse(&format!("{reason}; end the model's name in .json"));
        }
        let Ok(old) = fs::metadata(output) else { return Ok(()) };
        if old.is_dir() {
            return refuse("it is a folder");
        }
        files::check_writable(&old).map_err(Error::io(output))?;
        // A pipe, a device and an empty file hold nothing to lose.
        if old.is_file() && old.len() > 0 && !self.force && !written.is_at(output)? {
            let what = written.name();
            return refuse(&format!("it exists, and is not {what} that Spinney wrote"))
                .map_err(|error: Error| error.advise(Exporting::OtherNameOrForce));
        }
        Ok(())
    }
}

fn unfit_for_a_model(output: &Path) -> Option<&'static str> {
    match output.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "csv" | "tsv" | "txt" | "log" => Some("that is a table's name"),
        _ => Kind::of(output).is_ok().then_some("`trainer export` makes such a file from the model"),
    }
}

impl Written {
    fn name(self) -> &'static str {
        match self {
            Self::Model => "a model",
            Self::Export(_) => "an export",
            Self::Report => "a report",
            Self::Library => "a file of the C library",
            Self::Baseline => "a baseline",
        }
    }

    /// Whether the file is one of this kind, from any release.
    fn is_at(self, path: &Path) -> Result<bool> {
        let mut head = Vec::new();
        let read = fs::File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        read.map_err(Error::io(path))?;
        let text = String::from_utf8_lossy(&head);
        Ok(match self {
            // An editor may have sorted the keys, and then only loading tells.
            Self::Model => {
                text.split_whitespace().collect::<String>().starts_with("{\"spinney\":")
                    || Model::load(path).is_ok()
            }
            // The magic ends in the format's version.
            Self::Export(Kind::Blob) => matches!(head[..], [b'S', b'P', b'N', 1..b'\t', ..]),
            Self::Export(Kind::Vectors) => matches!(head[..], [b'S', b'P', b'V' | b'S', 1..b'\t', ..]),
            Self::Export(Kind::Rust | Kind::Header) => {
                text.starts_with('/') && text.lines().take(3).any(|line| line.contains("Written by Spinney"))
            }
            Self::Library => text.lines().take(4).any(|line| line.contains("Spinney's C library")),
            Self::Baseline => matches!(head[..], [b'S', b'P', b'B', 1..b'\t', ..]),
            Self::Report => text.starts_with("<!DOCTYPE html>") && text.contains(" · Spinney</title>"),
        })
    }
}
