//! What a column's name says, and which column a name means.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::Sheet;
use super::field::{Field, Origin};
use super::words::among;
use crate::support::error::Reading;
use crate::support::phrases::{listed, quoted};
use crate::{Error, Result};

/// Words that end the name of a column of labels.
const LABELS: &str = "label labels class classes target category activity gesture state status condition fault \
    annotation outcome klasse zustand";
/// What is measured many times over.
const SUBJECTS: &str = "subject subj participant person user patient volunteer wearer operator driver speaker animal \
    machine device unit serial specimen batch lot recording session run trial take experiment exp capture clip file \
    filename group";
/// What follows one of those in a column's name.
const NUMBERING: &str = "id no nr num number name idx index code";
/// Loggers give each of these a file or a row of its own, often with the same columns.
pub const SENSORS: &str = "acc accel accelerometer acceleration gyr gyro gyroscope mag magn magnetometer gravity \
    orientation baro barometer uncalibrated";

/// What is left of a name without letter case, spaces, underscores and commas.
fn key(name: &str) -> String {
    let kept = name.nfkc().filter(|&c| !c.is_whitespace() && !"_,".contains(c));
    kept.flat_map(char::to_lowercase).flat_map(char::to_uppercase).collect()
}

/// Whether two spellings name the same column.
pub fn same_name(first: &str, second: &str) -> bool {
    key(first) == key(second)
}

/// The words of a name, in lower case: `sampleNo_2` has `sample` and `no`.
pub fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in name.chars() {
        spaced.extend((after_lower && c.is_uppercase()).then_some(' ').into_iter().chain(c.to_lowercase()));
        after_lower = c.is_lowercase();
    }
    spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether any word of a name is in a list.
pub fn has_word(list: &str, name: &str) -> bool {
    words(name).iter().any(|word| among(list, word))
}

/// Whether a name's [`words`] have one of the first list, and none that is in neither.
pub fn is_made_of(list: &str, others: &str, words: &[String]) -> bool {
    words.iter().any(|word| among(list, word))
        && words.iter().all(|word| among(list, word) || among(others, word))
}

/// Whether a name is such as `label`, `Activity` or `class_id`.
pub fn names_labels(name: &str) -> bool {
    words(name).iter().rfind(|word| !among("id name code no", word)).is_some_and(|word| among(LABELS, word))
}

/// Whether a name is one such as `subject`, `RunNo` or `pump_id`.
pub fn names_a_subject(name: &str) -> bool {
    match &words(name)[..] {
        [only] => only == "id" || among(SUBJECTS, only.strip_suffix("id").unwrap_or(only)),
        [first, second] => second == "id" || among(SUBJECTS, first) && among(NUMBERING, second),
        _ => false,
    }
}

/// The place, from 0, that a name such as `3` or `column3` stands for.
pub fn place_in(name: &str) -> Option<usize> {
    name.strip_prefix("column").unwrap_or(name).parse::<usize>().ok()?.checked_sub(1)
}

impl Sheet {
    /// The columns that a name can mean: those spelled just so, or else those with the same key.
    /// A column with no name answers to its number too.
    pub fn matches(&self, name: &str) -> Vec<usize> {
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::<_, Vec<_>>::new();
            self.fields
                .iter()
                .zip(0..)
                .for_each(|(field, place)| index.entry(key(&field.name)).or_default().push(place));
            index
        });
        let Some(alike) = index.get(&key(name)) else {
            let is_unnamed =
                |&place: &usize| self.fields.get(place).is_some_and(|field| field.origin == Origin::Unnamed);
            return place_in(name).filter(is_unnamed).into_iter().collect();
        };
        let exact: Vec<_> = alike.iter().copied().filter(|&place| self.fields[place].name == name).collect();
        if exact.is_empty() { alike.clone() } else { exact }
    }

    pub fn has(&self, name: &str) -> bool {
        !self.matches(name).is_empty()
    }

    /// The one column that a name means.
    pub fn find(&self, name: &str) -> Result<usize> {
        match self.matches(name)[..] {
            [place] => Ok(place),
            [] => Err(self.no_column(name)),
            [first, second, ..] => Err(self.error_in_header(format!(
                "columns {} and {} are both called {}; rename one of them",
                first + 1,
                second + 1,
                quoted(name)
            ))),
        }
    }

    /// The names of the file's own columns.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &String> + Clone {
        self.own().iter().map(|field| &field.name)
    }

    pub fn error_in_header(&self, problem: String) -> Error {
        Error::data(format!("{}, line {}: {problem}", self.about.name, self.about.first_line))
    }

    pub fn no_column(&self, name: &str) -> Error {
        if let Some(error) = self.about.no_header.clone().filter(|_| place_in(name).is_none()) {
            return error;
        }
        let wanted = key(name);
        let likeness =
            |other: &str| strsim::jaro_winkler(&wanted, &key(&other.chars().take(200).collect::<String>()));
        let nearest =
            self.names().rev().map(|other| (likeness(other), other)).max_by(|a, b| a.0.total_cmp(&b.0));
        let hint = match nearest {
            Some((likeness, other)) if likeness > 0.8 => format!("; did you mean {}?", quoted(other)),
            _ => ".".to_owned(),
        };
        let names = listed(self.names());
        let error =
            self.error_in_header(format!("there is no column {}{hint} The file has {names}", quoted(name)));
        let mut texts = self.fields.iter().filter_map(Field::written).peekable();
        let advice = match () {
            () if names.contains(char::REPLACEMENT_CHARACTER) => Reading::Encoding,
            () if texts.peek().is_none() => return error,
            () if !self.about.header.is_empty() && place_in(name).is_some() => Reading::NotTheHeader,
            () if self.own().len() == 1 => Reading::Delimiter,
            () if texts.any(|cells| cells.iter().take(20).any(|cell| key(cell) == wanted)) => {
                Reading::HeaderLine
            }
            () if !self.about.notes.is_empty() => Reading::HeaderLine,
            () => return error,
        };
        error.advise(advice)
    }
}
