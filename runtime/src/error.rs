use core::fmt;

/// Why a blob was refused, or a prediction was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start at a multiple of four. [`include_model!`](crate::include_model) aligns them.
    Misaligned,
    /// The bytes do not start as this kind of file does.
    Magic,
    /// The file needs a newer runtime.
    Version,
    /// The bytes end before the file does.
    Truncated,
    /// The file's checksum does not match: it is damaged.
    Checksum,
    /// The checksum matches, but the contents contradict each other.
    Malformed,
    /// The model is of a kind that this type does not load. [`Model`](crate::Model) loads all kinds.
    OtherKind,
    /// The model has other features, categories or labels than the firmware or the vectors expect.
    Fingerprint,
    /// The row does not have one value for each of the model's features, or the sample for each channel.
    RowLength,
    /// There is not room for a number for each class.
    TooManyClasses,
    /// A class was asked of a model that predicts a value.
    NotAClassifier,
    /// A value was asked of a model that predicts a class.
    NotARegressor,
    /// A stream was asked of a model that was trained on a table, without `--window`.
    NoWindow,
    /// A stream's storage or a baseline is too small for the model. `trainer inspect` prints the size that it needs.
    Storage,
    /// An `i16` sample was pushed, and training was not told what a count stands for. Push `f32`, or train with `--scale`.
    NoScale,
    /// A finding or a baseline was asked of a model that was trained without `--anomaly` or `--unknown`.
    NoRegion,
    /// An [`OwnedStream`](crate::OwnedStream) has no model.
    NotStarted,
    /// A test vector's answer differs from the host's.
    Mismatch {
        /// The first vector that differs, counted from 0.
        case: u32,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Misaligned => "the bytes do not start at a multiple of four",
            Self::Magic => "the bytes are not this kind of Spinney file",
            Self::Version => "the file's format version needs a newer runtime",
            Self::Truncated => "the file is cut short",
            Self::Checksum => "the file is damaged: its checksum does not match",
            Self::Malformed => "the file's contents contradict each other",
            Self::OtherKind => "the model is of a kind that this type does not load",
            Self::Fingerprint => "the model has other features, categories or labels than expected",
            Self::RowLength => "the row's length is not the model's number of features or channels",
            Self::TooManyClasses => "there is not room for a number for each class",
            Self::NotAClassifier => "the model predicts a value, not a class",
            Self::NotARegressor => "the model predicts a class, not a value",
            Self::NoWindow => "the model takes rows, not a stream of samples",
            Self::Storage => "the storage is too small for the model's window",
            Self::NoScale => "the model takes no i16 samples: push f32, or train it with --scale",
            Self::NoRegion => "the model does not know what is familiar",
            Self::NotStarted => "the stream has not been started with a model",
            Self::Mismatch { case } => return write!(f, "test vector {case} differs from the host's answer"),
        })
    }
}

impl core::error::Error for Error {}
