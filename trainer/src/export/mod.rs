//! Writes a model for a device. Every export gives exactly the model's answers.

pub mod blob;
pub mod code;
pub mod cost;
mod predictor;
mod streamer;
pub mod streams;
pub mod vectors;

use std::io::Write;
use std::path::Path;

use crate::support::files;
use crate::{Error, Model, Result};
pub use predictor::{Answer, Predictor};
pub use streamer::{Decision, Streamer};

/// What an export spends to save the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Optimize {
    /// The fewest instructions: fixed-width nodes, or branches.
    Speed,
    /// The least flash: bit-packed nodes.
    Size,
}

impl Optimize {
    /// Size for a model that was fitted to a flash budget, and speed for any other. A window model
    /// decides every hop, so it is fitted to its budget in the fast form.
    pub fn default_for(model: &Model) -> Self {
        if model.training.budget.is_some() && model.window.is_none() { Self::Size } else { Self::Speed }
    }
}

/// The kinds of file that a model is exported to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `.bin`, for the runtime.
    Blob,
    /// `.rs`, a Rust module.
    Rust,
    /// `.h`, a C header.
    Header,
    /// `.vectors`, rows with the host's answers.
    Vectors,
}

impl Kind {
    /// The kind that a file name's extension asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
            "bin" => Ok(Self::Blob),
            "rs" => Ok(Self::Rust),
            "h" => Ok(Self::Header),
            "vectors" => Ok(Self::Vectors),
            _ => Err(Error::settings(format!(
                "cannot export to {}: the name must end in .bin, .rs, .h or .vectors",
                path.display()
            ))),
        }
    }
}

/// The choices that an export leaves open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `None` means [`Optimize::default_for`] the model.
    pub optimize: Option<Optimize>,
    /// The rows of the test vectors, and of a header's self-test.
    pub vectors: vectors::Options,
}

/// Exports to the [`Kind`] of file that `path` names, and gives the number of bytes written.
pub fn to_file(model: &Model, path: impl AsRef<Path>, options: &Options) -> Result<usize> {
    let path = path.as_ref();
    let optimize = options.optimize.unwrap_or_else(|| Optimize::default_for(model));
    let rows = || vectors::Rows::choose(model, &options.vectors);
    let bytes = match Kind::of(path)? {
        Kind::Blob => blob::encode(model, optimize)?.to_vec(),
        Kind::Rust => code::rust_module(model, optimize)?.into_bytes(),
        Kind::Header => {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            code::c_header(model, &stem, optimize, &rows()?)?.into_bytes()
        }
        Kind::Vectors => vectors::encode(model, &rows()?)?.to_vec(),
    };
    files::replace(path, |out| out.write_all(&bytes))?;
    Ok(bytes.len())
}
