//! What went wrong, and what the user should know. Nothing here names a flag: a [`Note`] carries a
//! typed [`Setting`] and [`Advice`], which each front end puts into its own words.

mod exporting;
mod importing;
mod reading;
mod training;

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use exporting::Exporting;
pub use importing::Importing;
pub use reading::{Choice, Reading};
pub use training::Training;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    /// What is at fault.
    pub fault: Fault,
    /// The cause, and the way on.
    pub note: Box<Note>,
}

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A setting is out of range, or does not fit the data or the other settings.
    Settings,
    /// A table cannot be read, or cannot be learned from.
    Data,
    /// A model is damaged, unsupported or past a limit.
    Model,
    /// A file cannot be read or written.
    Io(std::io::ErrorKind),
}

/// A sentence for the user. A model stores it without the advice, which is for whoever trains it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Note {
    /// The setting whose name starts the sentence, if one does.
    pub subject: Option<Setting>,
    /// The sentence, or what follows its subject.
    pub text: String,
    /// What the user can do about it.
    pub advice: Option<Advice>,
}

/// One of the caller's settings, by the name of its field, such as `max_depth`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting(pub &'static str);

/// A way on that takes another setting or command.
#[derive(Clone, Debug, PartialEq)]
pub enum Advice {
    /// From reading data.
    Reading(Reading),
    /// From training.
    Training(Training),
    /// From importing.
    Importing(Importing),
    /// From exporting.
    Exporting(Exporting),
}

impl Error {
    fn new(fault: Fault, note: Note) -> Self {
        Self { fault, note: Box::new(note) }
    }

    /// A [`Fault::Settings`].
    pub fn settings(problem: String) -> Self {
        Self::new(Fault::Settings, problem.into())
    }

    /// A [`Fault::Settings`] in the setting whose field has this name. `problem` goes on from that name.
    pub fn setting(field: &'static str, problem: String) -> Self {
        Self::new(Fault::Settings, Note { subject: Some(Setting(field)), ..problem.into() })
    }

    /// A [`Fault::Data`].
    pub fn data(problem: String) -> Self {
        Self::new(Fault::Data, problem.into())
    }

    /// A [`Fault::Model`].
    pub fn model(problem: String) -> Self {
        Self::new(Fault::Model, problem.into())
    }

    /// For `map_err`: names the file that an I/O error is about.
    pub fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self + use<> {
        let path = PathBuf::from(path);
        move |source| Self::new(Fault::Io(source.kind()), format!("{}: {source}", path.display()).into())
    }

    /// Adds the way on.
    #[must_use]
    pub fn advise(mut self, advice: impl Into<Advice>) -> Self {
        self.note.advice = Some(advice.into());
        self
    }

    /// Names the file that a faulty model came from.
    #[must_use]
    pub fn about(mut self, path: &Path) -> Self {
        if self.fault == Fault::Model {
            self.note.text = format!("{}: {}", path.display(), self.note.text);
        }
        self
    }
}

impl Note {
    /// A sentence, with what the user can do about it.
    pub fn advising(text: String, advice: impl Into<Advice>) -> Self {
        Self { advice: Some(advice.into()), ..text.into() }
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { subject: None, text, advice: None }
    }
}

impl From<Note> for String {
    fn from(note: Note) -> Self {
        note.to_string()
    }
}

impl From<&str> for Note {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.subject {
            Some(Setting(field)) => write!(f, "{field} {}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.note.fmt(f)
    }
}

impl std::error::Error for Error {}
