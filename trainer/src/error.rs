use std::path::{Path, PathBuf};

/// What went wrong, in words meant for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or does not fit the data or the other settings.
    #[error("{0}")]
    Settings(String),
    /// A table cannot be read, or cannot be learned from.
    #[error("{0}")]
    Data(String),
    /// A model is damaged, unsupported or past a limit.
    #[error("{0}")]
    Model(String),
    /// A file cannot be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
}

impl Error {
    /// For `map_err`: names the file that an I/O error is about.
    pub fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self + '_ {
        |source| Self::Io { path: path.to_owned(), source }
    }

    /// Names the file that a faulty model came from.
    pub fn about(self, path: &Path) -> Self {
        match self {
            Self::Model(problem) => Self::Model(format!("{}: {problem}", path.display())),
            other => other,
        }
    }
}

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;
