//! Writes a model for a device. Every export gives exactly the model's answers.

mod baseline;
pub mod blob;
pub mod code;
pub mod cost;
pub mod kernels;
mod layout;
mod lower;
mod predictor;
mod probe;
mod streamer;
pub mod streams;
mod update;
pub mod vectors;

use std::io::Write;
use std::path::Path;

pub use crate::model::Layout;
use crate::support::files;
use crate::{Error, Model, Result};
pub use baseline::Baseline;
pub use layout::{ChooseLayout, Optimize, RuntimeType};
pub use predictor::{Answer, Predictor};
pub use streamer::{Decision, Streamer};
pub use update::update;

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
    /// `None` means [`Layout::shipped`].
    pub optimize: Option<Optimize>,
    /// The rows of the test vectors, and of a header's self-test.
    pub vectors: vectors::Options,
}

impl Options {
    /// The layout that the model is exported in.
    pub fn layout(&self, model: &Model) -> Layout {
        self.optimize.map_or_else(|| Layout::shipped(model), |optimize| Layout::optimized(model, optimize))
    }
}

/// Exports to the [`Kind`] of file that `path` names, and gives the number of bytes written.
pub fn to_file(model: &Model, path: impl AsRef<Path>, options: &Options) -> Result<usize> {
    let path = path.as_ref();
    let layout = options.layout(model);
    let rows = || vectors::Rows::choose(model, &options.vectors);
    let bytes = match Kind::of(path)? {
        Kind::Blob => blob::encode(model, layout)?.to_vec(),
        Kind::Rust => code::rust_module(model, layout)?.into_bytes(),
        Kind::Header => {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            code::c_header(model, &stem, layout, &rows()?)?.into_bytes()
        }
        Kind::Vectors => vectors::encode(model, &rows()?)?.to_vec(),
    };
    files::replace(path, |out| out.write_all(&bytes))?;
    Ok(bytes.len())
}
