//! The ways on from a problem in reading data.

use super::{Advice, Setting};

/// What the user can do about a problem in reading data.
#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    /// Say that there is no header, or that it is on this line.
    NoHeaderOrHeaderAt(usize),
    /// Say which line holds the header.
    HeaderLine,
    /// Name the columns of a file with no header.
    NameColumns,
    /// Say that what was taken for the header is none.
    NotTheHeader,
    /// Name the channels that take turns in a buffer.
    NameChannels,
    /// Pick one of several readings that all fit.
    Choose(Vec<Choice>),
    /// Say how the text is encoded.
    Encoding,
    /// Say that, or have the lines with stray bytes skipped.
    EncodingOrSkip,
    /// Learn from windows of samples.
    Window,
    /// Say that each row is one whole sample.
    EachRowIsASample,
    /// Label the samples by the intervals in this file.
    Intervals(String),
    /// Have the recordings resampled to this rate.
    Resample(f64),
    /// State the clock's unit, and a rate to resample to.
    TimeUnitAndRate,
    /// Leave a column out, or take it.
    DropOrFeatures,
    /// Make categories of a column that was taken for numbers.
    CategoriesOverrule,
    /// Name the target.
    Target,
    /// Name this column as the target, or say where in the paths the labels are.
    TargetOrLabelFrom(String),
    /// Say where in the paths the labels are, or name the target.
    LabelFromOrTarget,
    /// Learn what is normal from rows of one class.
    Anomaly,
    /// Find other labels, or learn what is normal.
    OtherLabelsOrAnomaly,
    /// Take the labels from the files' names.
    LabelFromFile,
    /// Take one of these patterns, which pick the short and the long reading of another.
    EitherPattern([String; 2]),
    /// Say which labels are normal.
    NameNormal {
        /// Those that seem to be.
        likely: Vec<String>,
        /// Every label, where none of them says what it is.
        may_all_be: Option<Vec<String>>,
        /// Whether they are in a column, which may instead hold no labels at all.
        is_column: bool,
    },
    /// Take the level out of a channel, or accept the loss of its detail.
    NarrowChannel,
    /// Say what stands between cells.
    Delimiter,
    /// Say which the decimal mark is.
    DecimalMark,
    /// Have damaged lines skipped.
    SkipBadLines,
    /// Mend a cell of a column that must hold numbers.
    CorrectNumber,
    /// Mend a cell of a column that need not hold numbers.
    CorrectFeature,
    /// Leave a column out, or make categories of it.
    DropOrCategories,
    /// Leave out a column that measures nothing.
    DropIfNoSensor,
    /// Take a column that was left out.
    FeaturesOverrule,
    /// Take fewer columns.
    FewerFeatures,
    /// Hold out whole values of this column.
    GroupBy(String),
    /// Take a learner that classifies.
    TakeClassifier,
    /// Ask for classes.
    TaskClassification,
    /// Ask for values.
    TaskRegression,
    /// Keep text that looks missing as a label.
    KeepAsLabel,
    /// Say whether these spellings are labels or missing values.
    LabelOrMissing(Vec<String>),
    /// Say that breaks between rows end takes, or that they do not.
    Takes(bool),
    /// Have the clock ignored.
    IgnoreClock,
    /// State the clock's unit, or the rate.
    TimeUnitOrRate,
}

/// One way to read some files.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// The setting that picks it.
    pub setting: Setting,
    /// That setting's value.
    pub value: String,
    /// What comes of it.
    pub gives: String,
}

impl Choice {
    /// The reading that this value of the setting with this field picks.
    pub fn new(field: &'static str, value: &str, gives: String) -> Self {
        Self { setting: Setting(field), value: value.to_owned(), gives }
    }
}

impl From<Reading> for Advice {
    fn from(advice: Reading) -> Self {
        Self::Reading(advice)
    }
}
