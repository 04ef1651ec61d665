//! What a model remembers of how its files were read, so that later commands read theirs alike.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What the user said in training. A later file's own header and units, and any new setting, come first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadAs {
    /// The names of the columns of a file with no header. It is empty where they go by their numbers.
    pub columns: Option<Vec<String>>,
    /// The names that those replaced, if the files had any.
    pub renamed: Vec<String>,
    /// Where in a path its label is.
    pub label_from: Option<PathPart>,
    /// Where in a path its group is.
    pub group_from: Option<PathPart>,
    /// Where the clock is.
    pub time: TimeColumn,
    /// What the clock counts.
    pub time_unit: Option<TimeUnit>,
    /// The step of a clock with no unit, at the model's rate.
    pub step: Option<f64>,
    /// Whether breaks between rows end takes.
    pub takes: Option<bool>,
    /// What a row holds.
    pub each_row: Option<EachRow>,
    /// Whether recordings at another rate are resampled to the model's, and not refused.
    pub resamples: bool,
}

impl ReadAs {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// A part of a file's path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum PathPart {
    /// The file's name, without its number or identifier.
    File,
    /// A sub-folder's name.
    Folder,
    /// What stands for `{}` at the end of the path, where `*` stands for any other text within a name.
    Pattern(String),
}

impl PathPart {
    /// In a pattern, the place of the part that is wanted, and the same where it may hold the separator before it.
    pub const MARKS: [&str; 2] = ["{}", "{*}"];
}

impl FromStr for PathPart {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "file" => Ok(Self::File),
            "folder" => Ok(Self::Folder),
            _ if Self::MARKS.iter().flat_map(|mark| text.matches(mark)).count() == 1 => {
                Ok(Self::Pattern(text.replace('\\', "/")))
            }
            _ => Err("give file, folder, or a pattern with one {} in it, such as '{}_*'"),
        }
    }
}

impl fmt::Display for PathPart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::File => "file",
            Self::Folder => "folder",
            Self::Pattern(pattern) => pattern,
        })
    }
}

impl TryFrom<String> for PathPart {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<PathPart> for String {
    fn from(part: PathPart) -> Self {
        part.to_string()
    }
}

/// Which column is a recording's clock.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeColumn {
    /// The one that looks like it, if any.
    #[default]
    Found,
    /// The one of this name.
    Named(String),
    /// None: the samples are evenly spaced, whatever a clock says.
    Ignored,
}

/// What a clock counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[allow(missing_docs)]
pub enum TimeUnit {
    #[cfg_attr(feature = "cli", value(name = "ns"))]
    Nanoseconds,
    #[cfg_attr(feature = "cli", value(name = "us"))]
    Microseconds,
    #[cfg_attr(feature = "cli", value(name = "ms"))]
    Milliseconds,
    #[cfg_attr(feature = "cli", value(name = "s"))]
    Seconds,
    #[cfg_attr(feature = "cli", value(name = "min"))]
    Minutes,
    #[cfg_attr(feature = "cli", value(name = "h"))]
    Hours,
}

impl TimeUnit {
    /// Those that a clock is likely to count, if it does not say.
    pub const DECIMAL: [Self; 4] = [Self::Seconds, Self::Milliseconds, Self::Microseconds, Self::Nanoseconds];

    /// How long it is.
    pub fn seconds(self) -> f64 {
        [1e-9, 1e-6, 1e-3, 1.0, 60.0, 3600.0][self as usize]
    }
}

/// What one row of a file of samples holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum EachRow {
    /// One whole sample
    Sample,
    /// A recording, with its samples one after another
    Recording,
    /// The part of a sample that one sensor gives, which a column names
    Sensor,
    /// All values of one channel
    Channel,
}
